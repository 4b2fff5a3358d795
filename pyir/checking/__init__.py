"""Tests whether IR still does what it did, by running it. It needs NumPy and ml_dtypes."""

from .comparison import Comparison, compare
from .counterexamples import Counterexample
from .rewrites import BadRewrite, RewriteChecker, check_rewrites

__all__ = [
    "BadRewrite", "Comparison", "Counterexample", "RewriteChecker", "check_rewrites", "compare",
]  # fmt: skip
