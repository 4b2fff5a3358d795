"""Patterns, and the drivers that apply them."""

from .greedy import apply_patterns, fold_op
from .patterns import Pattern, Patterns, Replacement, Rewriter, canonical, folds

__all__ = [
    "Pattern", "Patterns", "Replacement", "Rewriter", "apply_patterns", "canonical", "fold_op",
    "folds",
]  # fmt: skip
