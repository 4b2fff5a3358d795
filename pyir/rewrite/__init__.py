"""Patterns, and the drivers that apply them."""

from .constants import map_elements, number_attribute
from .greedy import REGION_SIMPLIFICATIONS, apply_patterns, fold_op
from .patterns import Pattern, Patterns, Replacement, Rewriter, canonical, defer_rewrites, folds

__all__ = [
    "REGION_SIMPLIFICATIONS", "Pattern", "Patterns", "Replacement", "Rewriter", "apply_patterns",
    "canonical", "defer_rewrites", "fold_op", "folds", "map_elements", "number_attribute",
]  # fmt: skip
