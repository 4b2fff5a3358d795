"""Hands IR to xDSL."""

from __future__ import annotations

from typing import Annotated

from pyir.ir import Operation, Source

from ._definition import Pass


class Xdsl(Pass, name="xdsl"):
    """Runs passes of xDSL: xdsl[convert-scf-to-cf,cse]."""

    pipeline: Annotated[str, "The passes, as xdsl-opt's -p takes them"]

    verifies_itself = True

    def run(self, op: Operation) -> None:
        try:
            from pyir.interop.xdsl import run_xdsl
        except ImportError as error:
            message = f"pass 'xdsl' needs xDSL ({error}); install pyir with its 'xdsl' extra"
            raise Source(str(self), "<pipeline>").error(0, message) from None
        run_xdsl(op, self.pipeline)
