"""StableHLO's pass of algebraic identities."""

from __future__ import annotations

from typing import Annotated

from pyir.dialects.stablehlo.rewrites.aggressive import simplifications
from pyir.dialects.stablehlo.rewrites.folding import ELEMENT_LIMIT
from pyir.ir import Operation
from pyir.rewrite import Patterns

from ._definition import Pass


class StablehloPass(Pass):
    fold_op_element_limit: Annotated[int, "Most elements of a new constant, unless a splat"] = (
        ELEMENT_LIMIT
    )

    verifies_itself = True

    def patterns(self) -> Patterns:
        raise NotImplementedError

    def run(self, op: Operation) -> None:
        self.patterns().apply(op, top_down=False)


class AggressiveSimplification(StablehloPass, name="stablehlo-aggressive-simplification"):
    """Simplifies StableHLO ops, even where that changes the sign of a zero."""

    def patterns(self) -> Patterns:
        return simplifications(self.fold_op_element_limit)
