"""StableHLO's pass of constant folding."""

from __future__ import annotations

from typing import Annotated

from pyir.dialects.stablehlo.rewrites.aggressive import foldings
from pyir.rewrite import Patterns

from .stablehlo_aggressive_simplification import StablehloPass


class AggressiveFolder(StablehloPass, name="stablehlo-aggressive-folder"):
    """Computes the StableHLO ops whose operands are constants."""

    optimize_float: Annotated[bool, "Compute with floats too"] = True
    assume_no_undeclared_side_effects: Annotated[
        bool, "Erase a loop that never runs even if it holds calls"
    ] = False

    def patterns(self) -> Patterns:
        return foldings(
            self.fold_op_element_limit,
            floats=self.optimize_float,
            calls_are_pure=self.assume_no_undeclared_side_effects,
        )
