"""Unstructured control flow."""

from . import rewrites
from .ops import AssertOp, BranchOp, CondBranchOp, SwitchOp, case_values

__all__ = [
    "AssertOp", "BranchOp", "CondBranchOp", "SwitchOp", "case_values", "rewrites",
]  # fmt: skip
