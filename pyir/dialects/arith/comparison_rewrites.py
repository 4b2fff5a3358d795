"""Simplifies comparisons and selects."""

from __future__ import annotations

from pyir.dialects.builtin import BaseTensorType, BoolLike, Const, IntegerType, i1
from pyir.dialects.ub import PoisonOp
from pyir.ir import Value
from pyir.numeric import Float, floats, integers
from pyir.rewrite import canonical, folds

from .cast_ops import ExtUIOp, IntExtension, IntToFloat, SIToFPOp
from .comparison_ops import CmpFOp, CmpIOp, SelectOp
from .constants import constant
from .enums import CmpIPredicate
from .folding import fold_constants, is_scalar, splat
from .integer_ops import XOrIOp
from .traits import width_of

EQ, NE = CmpIPredicate.EQ, CmpIPredicate.NE


@folds
def fold_cmpi(op: CmpIOp) -> Value | None:
    match op.predicate, op.lhs, op.rhs:
        case predicate, x, y if x is y:
            return splat(0 in predicate.orderings, like=op)
        case CmpIPredicate.NE, IntExtension(x), Const(0) if x.type is op.type:
            return None if isinstance(x.type, BaseTensorType) else x
        case (CmpIPredicate.NE, x, Const(0)) | (CmpIPredicate.EQ, x, Const(1)) if x.type is op.type:
            return x
        case _, Const(), Const():
            return fold_constants(op, spreads_poison=False)
        case predicate, Const() as x, y:
            return op.update(predicate=predicate.swapped, lhs=y, rhs=x)
        case _:
            return None


@canonical
def compare_before_extending(op: CmpIOp) -> Value | None:
    match op.lhs, op.rhs:
        case IntExtension(x) as lhs, IntExtension(y) as rhs if op.predicate in (EQ, NE):
            is_alike = type(lhs) is type(rhs) and x.type is y.type
            return CmpIOp(op.predicate, x, y) if is_alike else None
        case _:
            return None


@folds
def fold_cmpf(op: CmpFOp) -> Value | None:
    if not is_scalar(op):
        return None
    if _is_nan(op.lhs) or _is_nan(op.rhs):
        return constant(op.predicate.holds_for_nan, like=op)
    return fold_constants(op, spreads_poison=False)


def _is_nan(value: Value) -> bool:
    return isinstance(value, Const) and isinstance(number := value.scalar, Float) and number.is_nan


@canonical
def compare_as_integers(op: CmpFOp) -> Value | None:
    """`sitofp(x) < 4.5` becomes `x <= 4`, unless the conversion could tip the answer."""
    match op.lhs, op.rhs:
        case IntToFloat(x) as conversion, Const(Float() as bound) if is_scalar(op):
            is_signed, width = isinstance(conversion, SIToFPOp), width_of(x)
        case _:
            return None
    least = integers.smallest_signed(width) if is_signed else 0
    low, high = map(conversion.evaluate, (least, least + integers.largest_unsigned(width)))
    if bound.is_nan or _is_blurred(bound, low, high, width, is_signed):
        return None

    orderings = op.predicate.orderings
    if floats.compare(high, bound) == -1:
        return constant(-1 in orderings, like=op)
    if floats.compare(low, bound) == 1:
        return constant(1 in orderings, like=op)
    whole = floats.to_integer(bound, width, is_signed)
    if whole is None:
        return None
    if side := floats.compare(conversion.evaluate(whole), bound):
        # No integer equals the bound, and `whole` counts as one more on its own side of it.
        orderings = tuple(each for each in (-1, 0, 1) if (each or side) in orderings)
    if len(orderings) in (0, 3):
        return constant(bool(orderings), like=op)
    return CmpIOp(CmpIPredicate.of(orderings, is_signed), x, constant(whole, like=x))


def _is_blurred(bound: Float, low: Float, high: Float, width: int, is_signed: bool) -> bool:
    """Whether integers from `low` to `high` may round to `bound` without being equal to it."""
    format = bound.format
    if not format.has_infinity and (
        1 << width >> is_signed > format.largest or not format.has_zero
    ):
        return True
    if bound.is_infinite:
        return low.is_infinite or high.is_infinite
    significand, exponent = bound.split()
    binade = abs(significand).bit_length() - 1 + exponent
    return width > format.precision and format.precision <= binade <= width - is_signed


@folds
def fold_select(op: SelectOp) -> Value | None:
    match op.condition, op.true_value, op.false_value:
        case _, x, y if x is y:
            return x
        case (Const(1), x, _) | (Const(0), _, x) | (_, PoisonOp(), x) | (_, x, PoisonOp()):
            return x
        case condition, Const(1), Const(0) if op.type is i1:
            return condition
        case CmpIOp(predicate, a, b), x, y if predicate in (EQ, NE) and {a, b} == {x, y}:
            return y if predicate is EQ else x
        case _:
            return fold_constants(op, spreads_poison=False)


@canonical
def simplify_select(op: SelectOp) -> Value | None:
    match op.condition, op.true_value, op.false_value:
        case condition, x, SelectOp(same, _, y) as inner if same is condition and inner is not op:
            return SelectOp(condition, x, y)
        case condition, SelectOp(same, x, _) as inner, y if same is condition and inner is not op:
            return SelectOp(condition, x, y)
        case XOrIOp(condition, Const(1)), x, y if is_scalar(condition):
            return SelectOp(condition, y, x)
        case condition, Const(1), Const(0) if isinstance(op.type, IntegerType):
            return _widened(condition, op.type)
        case condition, Const(0), Const(1) if isinstance(op.type, IntegerType):
            return _widened(XOrIOp(condition, constant(1, like=condition)), op.type)
        case _:
            return None


def _widened(bit: Value[BoolLike], type: IntegerType) -> Value:
    return bit if type is i1 else ExtUIOp(bit, type)
