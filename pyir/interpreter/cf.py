"""Branches and assertions."""

from __future__ import annotations

from pyir.dialects import cf

from . import POISON, Datum, ExecutionError, expect, runs
from .rules import Kernel, prepares


@runs(cf.AssertOp, sees_poison=True)
def check(op: cf.AssertOp, condition: Datum) -> None:
    if not condition:
        raise ExecutionError(f"fails: {op.message}")


@runs(cf.BranchOp, sees_poison=True)
def branch(op: cf.BranchOp, *_: Datum) -> int:
    return 0


@runs(cf.CondBranchOp, sees_poison=True)
def branch_if(op: cf.CondBranchOp, condition: Datum, *_: Datum) -> int:
    return 0 if condition else 1


@prepares(cf.SwitchOp, sees_poison=True)
def switch(op: cf.SwitchOp) -> Kernel:
    positions = dict(reversed([(case, n) for n, case in enumerate(op.case_values or (), 1)]))

    def choose(flag: Datum, *_: Datum) -> int:
        expect(flag is not POISON, "its flag is poison")
        return positions.get(flag, 0)

    return choose
