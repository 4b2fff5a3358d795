"""Dead code elimination."""

from __future__ import annotations

from pyir.ir import Operation
from pyir.rewrite import apply_patterns

from ._definition import Pass


class DCE(Pass, name="dce"):
    """Erases unused ops that have no effect, unreachable blocks and dead block arguments."""

    verifies_itself = True

    def run(self, op: Operation) -> None:
        apply_patterns(op, (), fold=False, top_down=False)
