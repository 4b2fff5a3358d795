"""StableHLO's arithmetic on arrays of one dtype. Operands broadcast as they do in NumPy."""

from __future__ import annotations

import operator
from collections.abc import Callable

import numpy as np

from pyir.interpreter import Array, CannotRun, Kernel

from .elements import (
    DType,
    bits_of,
    convert,
    from_bits,
    kind_of,
    layout_of,
    limits_of,
    make_complex,
    native,
    parts_of,
    precise,
    total_order,
)


def computed_in(widen: Callable[[Array], Array]) -> Callable[[Kernel], Kernel]:
    """Makes a kernel work in a wider dtype, and round its result back."""

    def wrap(kernel: Kernel) -> Kernel:
        def widened(*operands: Array) -> Array:
            return convert(kernel(*map(widen, operands)), operands[0].dtype)

        return widened

    return wrap


natively, precisely = computed_in(native), computed_in(precise)

add, subtract, negate = natively(np.add), natively(np.subtract), natively(np.negative)
bitwise_and, bitwise_or = natively(np.bitwise_and), natively(np.bitwise_or)
bitwise_xor, bitwise_not = natively(np.bitwise_xor), natively(np.invert)


@natively
def multiply(a: Array, b: Array) -> Array:
    if a.dtype.kind != "c":
        return a * b
    # NumPy fuses these steps on some processors only.
    (p, q), (r, s) = parts_of(a), parts_of(b)
    return make_complex(p * r - q * s, p * s + q * r)


@natively
def square(x: Array) -> Array:
    if x.dtype.kind != "c":
        return x * x
    real, imag = parts_of(x)
    return make_complex((real - imag) * (real + imag), 2 * (real * imag))


@natively
def divide(a: Array, b: Array) -> Array:
    """An integer quotient is rounded toward zero. Dividing by zero sets every bit, as in XLA."""
    match a.dtype.kind:
        case "f":
            return a / b
        case "c":
            return precise(a) / precise(b)
        case _:
            return np.where(b == 0, ~np.zeros((), a.dtype), (a - np.fmod(a, b)) // b)


@natively
def remainder(a: Array, b: Array) -> Array:
    match a.dtype.kind:
        case "f":
            return np.fmod(a, b)
        case "c":
            raise CannotRun("the remainder of complex numbers is not defined")
        case _:
            return np.where(b == 0, a, np.fmod(a, b))


def power(a: Array, b: Array) -> Array:
    if kind_of(a) in "fc":
        return precisely(np.power)(a, b)
    base, exponent = native(a), native(b)
    raised = base ** np.where(exponent < 0, exponent & 1, exponent)
    return np.where((exponent < 0) & (abs(base) != 1), 0, raised).astype(a.dtype)


def compare(relation: Callable[..., Array], a: Array, b: Array, *, is_total: bool = False) -> Array:
    """Complex numbers are ordered by their real parts, and then by their imaginary parts."""
    kind = kind_of(a)
    if kind == "c" and relation not in (operator.eq, operator.ne):
        (a_real, a_imag), (b_real, b_imag) = parts_of(a), parts_of(b)
        return np.where(a_real == b_real, relation(a_imag, b_imag), relation(a_real, b_real))
    if kind == "f" and is_total:
        return relation(total_order(a), total_order(b))
    return relation(native(a), native(b))


def _extremum(choose: Kernel, prefers: Kernel, merge_zeros: Kernel) -> Kernel:
    def extremum(a: Array, b: Array) -> Array:
        if a.dtype.kind == "c":
            return np.where(compare(prefers, a, b), a, b)
        chosen: Array = choose(a, b)
        if a.dtype.kind != "f" or chosen.all():
            return chosen
        # NumPy returns either of two zeros, but -0 must count as less than +0.
        merged: Array = merge_zeros(bits_of(a), bits_of(b))
        return np.where(a == b, merged.view(a.dtype), chosen)

    return natively(extremum)


maximum = _extremum(np.maximum, operator.ge, np.bitwise_and)
minimum = _extremum(np.minimum, operator.le, np.bitwise_or)


def clamp(low: Array, x: Array, high: Array) -> Array:
    return minimum(maximum(x, low), high)


def absolute(x: Array) -> Array:
    if kind_of(x) == "c":
        return np.abs(precise(x)).astype(parts_of(x)[0].dtype)
    return np.abs(native(x)).astype(x.dtype, copy=False)


@natively
def sign(x: Array) -> Array:
    if x.dtype.kind != "c":
        return np.where(x == 0, x, np.sign(x))
    size = np.abs(precise(x))
    return np.where(x == 0, x, make_complex(*(part / size for part in parts_of(x))))


def imaginary_part(x: Array) -> Array:
    return parts_of(x)[1] if kind_of(x) == "c" else np.zeros_like(x)


@natively
def round_half_away(x: Array) -> Array:
    whole = np.trunc(x)
    return np.where(abs(x - whole) >= 0.5, whole + np.sign(x), whole)


def next_after(x: Array, toward: Array) -> Array:
    return np.where(x == toward, toward, np.nextafter(x, toward))


def _shift(shifted: Callable[[Array, Array, int], Array]) -> Kernel:
    """NumPy shifts every bit out when the count passes the width, as StableHLO does."""

    def shift(x: Array, count: Array) -> Array:
        bits = shifted(bits_of(x), bits_of(count), layout_of(x.dtype).width)
        return from_bits(bits, x.dtype)

    return shift


def _extend_sign(bits: Array, width: int) -> Array:
    spare = 8 * bits.itemsize - width
    return (bits << spare).view(f"i{bits.itemsize}") >> spare


shift_left = _shift(lambda bits, count, _: bits << count)
shift_right_logical = _shift(lambda bits, count, _: bits >> count)
shift_right_arithmetic = _shift(
    lambda bits, count, width: _extend_sign(bits, width) >> np.minimum(count, width - 1).astype("b")
)


def count_ones(x: Array) -> Array:
    return np.bitwise_count(bits_of(x)).astype(x.dtype)


def count_leading_zeros(x: Array) -> Array:
    smeared, width = bits_of(x), layout_of(x.dtype).width
    for step in range(width.bit_length() - 1):
        smeared = smeared | smeared >> (1 << step)
    return (width - np.bitwise_count(smeared)).astype(x.dtype)


def multiply_high(a: Array, b: Array) -> Array:
    """The upper half of the full product of two integers."""
    kind, width, _ = layout_of(a.dtype)
    if width < 64:
        return (a.astype(f"{kind}8") * b.astype(f"{kind}8") >> width).astype(a.dtype)
    low = (1 << 32) - 1
    lowest = (bits_of(a & low) * bits_of(b & low) >> 32).view(a.dtype)
    left = (a >> 32) * (b & low) + lowest
    right = (a & low) * (b >> 32) + (left & low)
    return (a >> 32) * (b >> 32) + (left >> 32) + (right >> 32)


def reduce_precision(x: Array, exponent_bits: int, mantissa_bits: int) -> Array:
    """Rounds to nearest even. What is then too small for a normal number becomes zero."""
    limits, result = limits_of(x.dtype), x
    if (dropped := limits.nmant - mantissa_bits) > 0:
        bits = bits_of(x)
        rounded = bits + ((1 << dropped - 1) - 1) + (bits >> dropped & 1)
        result = from_bits(rounded >> dropped << dropped, x.dtype)
    if exponent_bits < limits.nexp:
        bias, wide = (1 << exponent_bits - 1) - 1, precise(result)
        size = np.where(abs(wide) < 2.0 ** (1 - bias), 0, abs(wide))
        result = np.copysign(np.where(size >= 2.0 ** (bias + 1), np.inf, size), wide)
    # A format without a mantissa has no NaN.
    nan = x if mantissa_bits else np.array(np.inf).astype(x.dtype)
    return np.where(np.isnan(x), nan, result.astype(x.dtype))


def bitcast(x: Array, dtype: DType) -> Array:
    """A narrower dtype adds a last dimension, low bits first; a wider one takes it away."""
    source, target = layout_of(x.dtype), layout_of(dtype)
    if source.width == target.width:
        return x.view(dtype)
    is_split = source.width > target.width
    raw = np.ascontiguousarray(x[..., None] if is_split else x).view(np.uint8)
    if min(source.width, target.width) < 8:
        bits = np.unpackbits(raw[..., None], -1, min(source.width, 8), "little")
        per_byte = min(target.width, 8)
        bits = bits.reshape(*raw.shape[:-1], bits.shape[-2] * bits.shape[-1] // per_byte, per_byte)
        raw = np.packbits(bits, -1, "little")[..., 0]
    return raw.view(dtype) if is_split else raw.view(dtype)[..., 0]
