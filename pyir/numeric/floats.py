"""Correctly rounded arithmetic on `Float`s. The operands of an operation share one format.

A NaN operand gives the first such operand, quieted; an invalid operation gives the default NaN.
Where a format lacks a result, `FloatFormat.infinity`, `nan` and `zero` say what stands in for it.
"""

from __future__ import annotations

import math

from pyir.numeric.formats import Float, FloatFormat, Rounding
from pyir.numeric.integers import fits_signed, fits_unsigned


def quiet(a: Float) -> Float:
    """`a`, with the quiet bit set if it is a signalling NaN."""
    return a.format.from_bits(a.bits | a.format.nan.bits) if a.is_signaling else a


def first_nan(*operands: Float) -> Float | None:
    """The first NaN among the operands, quieted."""
    for operand in operands:
        if math.isnan(operand):
            return quiet(operand)
    return None


def _with_sign(a: Float, negative: bool) -> Float:
    format = a.format
    if negative and not format.has_sign:
        return format.nan
    magnitude = a.bits & ~format.sign_bit
    if not magnitude and not format.has_negative_zero:
        return a  # Here the sign bit tells NaN from zero.
    return format.from_bits(magnitude | format.sign_bit * negative)


def negate(a: Float) -> Float:
    return _with_sign(a, not a.is_negative)


def absolute(a: Float) -> Float:
    return _with_sign(a, False)


def copy_sign(a: Float, b: Float) -> Float:
    return _with_sign(a, b.is_negative)


def _align(a: tuple[int, int], b: tuple[int, int]) -> tuple[int, int, int]:
    """Two split values as significands that share an exponent, and that exponent."""
    (x, x_exponent), (y, y_exponent) = a, b
    if x_exponent < y_exponent:
        return x, y << y_exponent - x_exponent, x_exponent
    return x << x_exponent - y_exponent, y, y_exponent


def _round_sum(
    a: Float, term: tuple[int, int], term_is_negative: bool, rounding: Rounding
) -> Float:
    x, y, exponent = _align(a.split(), term)
    total = x + y
    if total:
        negative = total < 0
    elif a.is_negative == term_is_negative:
        negative = term_is_negative
    else:
        negative = rounding is Rounding.DOWNWARD
    return a.format.round_scaled(negative, abs(total), exponent, rounding)


def _add_infinity(a: Float, negative: bool) -> Float:
    if a.is_infinite and a.is_negative != negative:
        return a.format.nan
    return a.format.signed_infinity(negative)


def _add(a: Float, b: Float, subtracts: bool, rounding: Rounding) -> Float:
    negative = b.is_negative != subtracts
    if a.is_finite and b.is_finite:
        y, exponent = b.split()
        return _round_sum(a, (-y if subtracts else y, exponent), negative, rounding)
    if (nan := first_nan(a, b)) is not None:
        return nan
    return _add_infinity(a, negative) if b.is_infinite else a


def add(a: Float, b: Float, rounding: Rounding = Rounding.NEAREST_EVEN) -> Float:
    return _add(a, b, False, rounding)


def subtract(a: Float, b: Float, rounding: Rounding = Rounding.NEAREST_EVEN) -> Float:
    return _add(a, b, True, rounding)


def multiply(a: Float, b: Float, rounding: Rounding = Rounding.NEAREST_EVEN) -> Float:
    negative = a.is_negative != b.is_negative
    if a.is_finite and b.is_finite:
        (x, x_exponent), (y, y_exponent) = a.split(), b.split()
        return a.format.round_scaled(negative, abs(x * y), x_exponent + y_exponent, rounding)
    if (nan := first_nan(a, b)) is not None:
        return nan
    return a.format.nan if a.is_zero or b.is_zero else a.format.signed_infinity(negative)


def fma(a: Float, b: Float, c: Float, rounding: Rounding = Rounding.NEAREST_EVEN) -> Float:
    """`a * b + c`, rounded once."""
    if not (a.is_finite and b.is_finite):
        return add(multiply(a, b), c)
    if not c.is_finite:
        return quiet(c)
    (x, x_exponent), (y, y_exponent) = a.split(), b.split()
    return _round_sum(c, (x * y, x_exponent + y_exponent), a.is_negative != b.is_negative, rounding)


def divide(a: Float, b: Float, rounding: Rounding = Rounding.NEAREST_EVEN) -> Float:
    format = a.format
    negative = a.is_negative != b.is_negative
    if a.is_finite and b.is_finite:
        (x, x_exponent), (y, y_exponent) = a.split(), b.split()
        if y:
            return format.round_quotient(
                negative, abs(x), abs(y), x_exponent - y_exponent, rounding
            )
        return format.signed_infinity(negative) if x else format.nan
    if (nan := first_nan(a, b)) is not None:
        return nan
    if a.is_finite:
        return format.round_scaled(negative, 0, 0)
    return format.signed_infinity(negative) if b.is_finite else format.nan


def remainder(a: Float, b: Float) -> Float:
    """The exact remainder with the sign of `a`, as C's `fmod`."""
    if (nan := first_nan(a, b)) is not None:
        return nan
    if a.is_infinite or b.is_zero:
        return a.format.nan
    if b.is_infinite:
        return a
    x, y, exponent = _align(a.split(), b.split())
    return a.format.round_scaled(a.is_negative, abs(x) % abs(y), exponent)


def sqrt(a: Float, rounding: Rounding = Rounding.NEAREST_EVEN) -> Float:
    if a.is_nan or a.is_zero:
        return quiet(a)
    if a.is_negative:
        return a.format.nan
    if a.is_infinite:
        return a
    x, exponent = a.split()
    # An even exponent, and two spare bits in the root so that the last can mark it inexact.
    scale = 2 * (a.format.precision + 2) + exponent % 2
    x <<= scale
    root = math.isqrt(x)
    return a.format.round_scaled(
        False, root | (root * root != x), (exponent - scale) // 2, rounding
    )


def _rank(a: Float) -> int:
    """An integer that orders the encodings by sign and magnitude, with -0.0 below 0.0."""
    return ~(a.bits ^ a.format.sign_bit) if a.is_negative else a.bits


def compare(a: Float, b: Float) -> int | None:
    """-1, 0 or 1 as `a` is less than, equal to or greater than `b`; `None` if either is a NaN."""
    if math.isnan(a) or math.isnan(b):
        return None
    if a.is_finite and b.is_finite:
        x, y, _ = _align(a.split(), b.split())
        return (x > y) - (x < y)
    return compare_total(a, b)


def compare_total(a: Float, b: Float) -> int:
    """IEEE 754's total order: -NaN < -inf < -0.0 < 0.0 < inf < NaN."""
    x, y = _rank(a), _rank(b)
    return (x > y) - (x < y)


def minimum(a: Float, b: Float) -> Float:
    """The lesser operand, with -0.0 below 0.0; NaN if either is."""
    nan = first_nan(a, b)
    return min(a, b, key=_rank) if nan is None else nan


def maximum(a: Float, b: Float) -> Float:
    """The greater operand, with 0.0 above -0.0; NaN if either is."""
    nan = first_nan(a, b)
    return max(a, b, key=_rank) if nan is None else nan


def _ignoring_quiet_nan(a: Float, b: Float) -> tuple[Float, Float]:
    if a.is_nan and not a.is_signaling:
        return b, b
    if b.is_nan and not b.is_signaling:
        return a, a
    return a, b


def min_number(a: Float, b: Float) -> Float:
    """As `minimum`, but a quiet NaN gives way to the other operand (IEEE 754-2008 minNum)."""
    return minimum(*_ignoring_quiet_nan(a, b))


def max_number(a: Float, b: Float) -> Float:
    """As `maximum`, but a quiet NaN gives way to the other operand (IEEE 754-2008 maxNum)."""
    return maximum(*_ignoring_quiet_nan(a, b))


def _integral_magnitude(a: Float, rounding: Rounding) -> int:
    significand, exponent = a.split()
    return rounding.shift_right(a.is_negative, abs(significand), -exponent)


def round_to_integral(a: Float, rounding: Rounding = Rounding.NEAREST_EVEN) -> Float:
    """Round to a whole number in the same format: floor, ceil, trunc, round or roundeven."""
    if not a.is_finite:
        return quiet(a)
    return a.format.round_scaled(a.is_negative, _integral_magnitude(a, rounding), 0)


def to_integer(
    a: Float, width: int, signed: bool, rounding: Rounding = Rounding.TOWARD_ZERO
) -> int | None:
    """Round to an integer; `None` for a NaN or if the result does not fit."""
    if not a.is_finite:
        return None
    magnitude = _integral_magnitude(a, rounding)
    value = -magnitude if a.is_negative else magnitude
    return value if (fits_signed if signed else fits_unsigned)(value, width) else None


def convert(a: float, format: FloatFormat, rounding: Rounding = Rounding.NEAREST_EVEN) -> Float:
    """Round an int, a float or a `Float` to the format."""
    return format.round(a, rounding)


def convert_exactly(a: Float, format: FloatFormat) -> Float | None:
    """`a` in another format; `None` if its value, its sign or a NaN's payload would change."""
    result = format.round(a)
    if a.is_nan and not a.format.has_infinity:
        return result if result.is_nan else None  # Such a NaN has no payload to lose.
    if a.is_nan and not format.has_infinity:
        return None
    if a.is_finite and result.is_finite:
        same = compare(a, result) == 0 and a.is_negative == result.is_negative
    else:
        same = a.is_finite == result.is_finite and a.format.round(result).bits == a.bits
    return result if same else None
