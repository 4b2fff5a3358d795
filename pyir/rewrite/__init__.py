"""Patterns, and the drivers that apply them."""

from .greedy import apply_patterns, fold_op
from .patterns import Pattern, Patterns, Replacement, Rewriter, canonical, defer_rewrites, folds

__all__ = [
    "Pattern", "Patterns", "Replacement", "Rewriter", "apply_patterns", "canonical",
    "defer_rewrites", "fold_op", "folds",
]  # fmt: skip
