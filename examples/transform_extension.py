"""A transform op, a set of patterns and a pass for scripts. Use it with `pyir-opt --load`."""

from pyir import Op, Patterns, Value, register_pass
from pyir.dialects import arith, func, scf
from pyir.dialects.builtin import Const, IntegerAttr, i64
from pyir.dialects.transform import (
    SIGNATURE,
    ApplyToEach,
    Inspection,
    OpHandle,
    ParamHandleType,
    PatternsOp,
)


class TripCountOp(Op, ApplyToEach, Inspection, name="transform.mine.trip_count"):
    target: OpHandle
    type: ParamHandleType

    assembly_format = f"$target {SIGNATURE}"

    def apply_to(self, loop: scf.ForOp) -> IntegerAttr:
        if loop.trip_count is None:
            raise self.silenceable("the trip count is not constant", loop)
        return IntegerAttr(loop.trip_count, i64)


def double_by_adding(op: arith.MulIOp) -> Value | None:
    match op.lhs, op.rhs:
        case x, Const(2):
            return arith.AddIOp(x, x)
        case _:
            return None


class DoublingOp(PatternsOp, name="transform.apply_patterns.mine.doubling"):
    def patterns(self) -> Patterns:
        return Patterns(double_by_adding)


@register_pass
def count_ops(function: func.FuncOp, key: str = "ops") -> None:
    function.attributes[key] = IntegerAttr(len(list(function.walk())), i64)
