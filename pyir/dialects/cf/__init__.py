"""Unstructured control flow."""

from pyir.rewrite import defer_rewrites

from .ops import AssertOp, BranchOp, CondBranchOp, SwitchOp, case_values

defer_rewrites(__name__, "rewrites")

__all__ = [
    "AssertOp", "BranchOp", "CondBranchOp", "SwitchOp", "case_values",
]  # fmt: skip
