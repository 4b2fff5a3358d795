"""Unstructured control flow."""

from .ops import AssertOp, BranchOp, CondBranchOp, SwitchOp, case_values

__all__ = [
    "AssertOp", "BranchOp", "CondBranchOp", "SwitchOp", "case_values",
]  # fmt: skip
