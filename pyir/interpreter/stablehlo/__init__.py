"""The meaning of every StableHLO op, in whole-array NumPy."""

from . import (
    control,
    custom_calls,
    elementwise,
    indexing,
    movement,
    numerics,
    products,
    randomness,
    reductions,
    sorting,
)
from .expectations import CheckFailed

__all__ = [
    "CheckFailed", "control", "custom_calls", "elementwise", "indexing", "movement", "numerics",
    "products", "randomness", "reductions", "sorting",
]  # fmt: skip
