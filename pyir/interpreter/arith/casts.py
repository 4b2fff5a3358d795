"""Conversions between element types."""

from __future__ import annotations

from typing import Any

import numpy as np

from pyir.dialects import arith
from pyir.dialects.arith import Overflow
from pyir.numeric import F8E8M0FNU, Float, floats

from .. import POISON, Array, Datum, Kernel, Tensor, element_of, poisoned
from ..elements import Integer, Real
from ..elementwise import on_arrays, on_scalars
from ..rules import Unary
from .floats import has_arithmetic, rounded

_ZERO_EXTENDING = (arith.ExtUIOp, arith.IndexCastUIOp, arith.UIToFPOp)


def _reader(op: arith.CastOp) -> Any:
    source: Integer = element_of(op.input)
    return source.unsigned if isinstance(op, _ZERO_EXTENDING) else source.signed


@on_scalars(arith.IntExtension, arith.IndexConversion)
def resize(op: arith.CastOp) -> Unary:
    read, width, wrap = op.meaning, element_of(op.input).width, element_of(op).from_bits
    return lambda a: wrap(read(a, width))


@on_arrays(arith.IntExtension, arith.IndexConversion)
def resize_each(op: arith.CastOp) -> Unary:
    read, wrap = _reader(op), element_of(op).wrap
    return lambda a: wrap(read(a))


@on_scalars(arith.TruncIOp)
def truncate(op: arith.TruncIOp) -> Kernel:
    source, target = element_of(op.input), element_of(op)
    half = 1 << target.width >> 1

    def checked(a: int) -> Datum:
        if Overflow.NSW in op.overflow and not -half <= a < max(half, 1):
            return POISON
        if Overflow.NUW in op.overflow and source.to_bits(a) > target.mask:
            return POISON
        return target.from_bits(a)

    return checked if op.overflow else target.from_bits


@on_arrays(arith.TruncIOp)
def truncate_each(op: arith.TruncIOp) -> Kernel:
    source, target = element_of(op.input), element_of(op)

    def run(a: Array) -> Tensor:
        result = target.wrap(source.signed(a))
        lost: Any = False
        if Overflow.NSW in op.overflow:
            lost |= target.signed(result) != source.signed(a)
        if Overflow.NUW in op.overflow:
            lost |= target.unsigned(result) != source.unsigned(a)
        return poisoned(result, lost)

    return run


@on_arrays(arith.ExtFOp, arith.TruncFOp)
def convert_each(op: arith.CastOp) -> Unary | None:
    mode = getattr(op, "rounding_mode", None)
    if not has_arithmetic(op) or mode not in (None, arith.RoundingMode.TO_NEAREST_EVEN):
        return None
    target = element_of(op)
    return lambda a: rounded(a.astype(np.float64), target)


@on_arrays(arith.IntToFloat)
def to_float_each(op: arith.IntToFloat) -> Unary | None:
    read, width, target = _reader(op), element_of(op.input).width, element_of(op)
    if not has_arithmetic(op) or width > (64 if target.width >= 32 else 53):
        return None  # By way of a double, it would be rounded twice.
    if target.width >= 32:
        return lambda a: read(a).astype(target.dtype)
    return lambda a: rounded(read(a).astype(np.float64), target)


@on_arrays(arith.FloatToInt)
def to_integer_each(op: arith.FloatToInt) -> Kernel | None:
    target: Integer = element_of(op)
    if not has_arithmetic(op) or not 0 < target.width <= 64:
        return None
    is_signed = isinstance(op, arith.FPToSIOp)
    low = -(2.0 ** (target.width - 1)) if is_signed else 0.0
    high = 2.0 ** (target.width - is_signed)

    def run(a: Array) -> Tensor:
        whole = np.trunc(a.astype(np.float64))
        fits = (whole >= low) & (whole < high)
        integers = np.where(fits, whole, 0).astype(np.int64 if is_signed else np.uint64)
        return poisoned(target.wrap(integers), ~fits)

    return run


@on_scalars(arith.BitcastOp)
def bitcast(op: arith.BitcastOp) -> Unary:
    source, target = element_of(op.input), element_of(op)
    return lambda a: target.from_bits(source.to_bits(a))


@on_arrays(arith.BitcastOp)
def bitcast_each(op: arith.BitcastOp) -> Unary | None:
    source, target = element_of(op.input), element_of(op)
    if not (source.is_native and target.is_native and source.width >= 8):
        return None
    return lambda a: a.view(target.dtype)


def _power_of_two(scale: float, element: Real) -> Float:
    """Only the exponent of a scale counts."""
    exact = element.format.round(scale)
    return F8E8M0FNU.round(floats.absolute(exact), arith.RoundingMode.TOWARD_ZERO.rounding)


@on_scalars(arith.ScalingExtFOp)
def scale_up(op: arith.ScalingExtFOp) -> Kernel:
    source, scale, target = element_of(op.input), element_of(op.scale), element_of(op).format

    def run(a: float, by: float) -> Float:
        factor = target.round(_power_of_two(by, scale))
        return floats.multiply(target.round(source.format.round(a)), factor)

    return run


@on_scalars(arith.ScalingTruncFOp)
def scale_down(op: arith.ScalingTruncFOp) -> Kernel:
    source, scale, target = element_of(op.input).format, element_of(op.scale), element_of(op).format
    mode = op.rounding_mode or arith.RoundingMode.TO_NEAREST_EVEN

    def run(a: float, by: float) -> Float:
        quotient = floats.divide(source.round(a), source.round(_power_of_two(by, scale)))
        return target.round(quotient, mode.rounding)

    return run
