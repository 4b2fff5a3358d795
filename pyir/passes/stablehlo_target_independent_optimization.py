"""StableHLO's two passes as one."""

from __future__ import annotations

from pyir.dialects.stablehlo.rewrites.aggressive import simplifications
from pyir.rewrite import Patterns

from .stablehlo_aggressive_folder import AggressiveFolder


class Optimization(AggressiveFolder, name="stablehlo-target-independent-optimization"):
    """Folds and simplifies StableHLO ops together, so that each helps the other."""

    def patterns(self) -> Patterns:
        return Patterns(super().patterns(), simplifications(self.fold_op_element_limit))
