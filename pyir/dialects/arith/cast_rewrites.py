"""Shortens chains of casts, where no step loses what the shorter chain would keep."""

from __future__ import annotations

from pyir.dialects.builtin import Const
from pyir.ir import Value
from pyir.numeric import Float, FloatFormat, floats
from pyir.rewrite import canonical, folds

from .cast_ops import (
    BitcastOp,
    ExtFOp,
    ExtSIOp,
    ExtUIOp,
    FloatToInt,
    IndexCastOp,
    IndexCastUIOp,
    IndexConversion,
    IntExtension,
    IntToFloat,
    SIToFPOp,
    TruncFOp,
    TruncIOp,
)
from .enums import FastMath, Overflow
from .folding import fold_constants, is_scalar
from .integer_ops import ShRSIOp, ShRUIOp
from .traits import element_of, width_of


@folds
def fold_extension(op: IntExtension) -> Value | None:
    match op.input:
        case IntExtension(x) as inner if type(inner) is type(op):
            return op.update(input=x)
        case _:
            return fold_constants(op)


@canonical
def extend_with_zeros_once(op: ExtSIOp) -> Value | None:
    match op.input:
        case ExtUIOp(x):
            return ExtUIOp(x, op.type)
        case _:
            return None


@folds
def fold_trunci(op: TruncIOp) -> Value | None:
    match op.input:
        case IntExtension(x) if x.type is op.type:
            return x
        case IntExtension(x) if width_of(x) > width_of(op):
            return op.update(input=x)
        case TruncIOp(x, _, inner):
            # The promises of `op` say nothing of the bits that the first step dropped.
            kept = op.overflow if Overflow.NSW in inner else op.overflow & inner
            return op.update(input=x, overflow=kept)
        case _:
            return fold_constants(op)


@canonical
def simplify_trunci(op: TruncIOp) -> Value | None:
    match op.input:
        case IntExtension(x) as extension if 0 < width_of(x) < width_of(op):
            return type(extension)(x, op.type)
        case ShRSIOp(x, Const(count) as amount, exact) if count == width_of(x) - width_of(op):
            # The bits that are shifted in are dropped, but no longer copy the sign.
            return TruncIOp(ShRUIOp(x, amount, exact), op.type, op.overflow & ~Overflow.NSW)
        case _:
            return None


@folds
def fold_extf(op: ExtFOp) -> Value | None:
    match op.input:
        case TruncFOp(x) as inner if x.type is op.type and _contracts(op) and _contracts(inner):
            return x
        case _:
            return _convert_constant(op)


def _contracts(op: ExtFOp | TruncFOp) -> bool:
    return FastMath.CONTRACT in (op.fastmath or FastMath.NONE)


def _convert_constant(op: ExtFOp | TruncFOp) -> Value | None:
    def if_exact(number: Float) -> Float | None:
        return floats.convert_exactly(number, element_of(op).format)

    return fold_constants(op, if_exact)


@folds
def fold_truncf(op: TruncFOp) -> Value | None:
    match op.input:
        case ExtFOp(x) as wide if _includes(element_of(wide).format, element_of(x).format):
            if width_of(x) > width_of(op):
                return op.update(input=x)
            return x if x.type is op.type else None
        case _:
            return _convert_constant(op)


def _includes(wide: FloatFormat, narrow: FloatFormat) -> bool:
    """Whether `wide` has every value of `narrow`, and no normal one as a subnormal."""
    extremes = narrow.largest, narrow.smallest_normal, narrow.zero, floats.negate(narrow.zero)
    return (
        wide.precision >= narrow.precision
        and wide.smallest_normal <= narrow.smallest_normal
        and all(floats.convert_exactly(value, wide) is not None for value in extremes)
    )


@canonical
def round_integer_once(op: TruncFOp) -> Value | None:
    match op.input:
        case IntToFloat(x) as inner if op.rounding_mode is None:
            wide, narrow = element_of(inner).format, element_of(op).format
            # Rounding twice can differ from rounding once, so the first step must be exact for
            # every integer that does not overflow in the end.
            largest = min(1 << width_of(x) >> isinstance(inner, SIToFPOp), narrow.largest)
            is_exact = wide.has_infinity and largest <= min(1 << wide.precision, wide.largest)
            return type(inner)(x, op.type) if is_exact else None
        case _:
            return None


@folds
def fold_conversion(op: IntToFloat | FloatToInt | IndexConversion) -> Value | None:
    return fold_constants(op)


@canonical
def simplify_index_cast(op: IndexConversion) -> Value | None:
    match op, op.input:
        case (IndexCastOp(), ExtSIOp(x)) | (IndexCastUIOp(), ExtUIOp(x)):
            return type(op)(x, op.type)
        case _, IndexConversion(x) as inner if type(inner) is type(op) and x.type is op.type:
            return x if width_of(inner) >= width_of(x) else None
        case _:
            return None


@folds
def fold_bitcast(op: BitcastOp) -> Value | None:
    if op.input.type is op.type:
        return op.input
    return fold_constants(op, spreads_poison=is_scalar(op))


@canonical
def bitcast_once(op: BitcastOp) -> Value | None:
    match op.input:
        case BitcastOp(x) if x is not op:
            return BitcastOp(x, op.type)
        case _:
            return None
