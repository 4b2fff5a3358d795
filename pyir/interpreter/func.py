"""Calls."""

from __future__ import annotations

from pyir.dialects import func
from pyir.dialects.builtin import FunctionLike
from pyir.ir import lookup_symbol

from . import POISON, CannotRun, Datum, Frame, Kernel, as_results, expect, prepares


@prepares(func.ConstantOp)
def constant(op: func.ConstantOp) -> Kernel:
    function = lookup_symbol(op, op.value)
    return lambda: function


@prepares(func.CallIndirectOp, sees_poison=True)
def call_indirect(op: func.CallIndirectOp) -> Kernel:
    def run(callee: Datum, *arguments: Datum, frame: Frame) -> Datum:
        expect(callee is not POISON, "its callee is poison")
        if not isinstance(callee, FunctionLike):
            raise CannotRun("its callee is not a function of the module")
        return as_results(op, frame.call(op, callee, arguments))

    return run
