"""The operators whose meaning in Python takes several ops, written for scalars and containers."""

from __future__ import annotations

from math import log
from typing import Any

from pyir.dialects.builtin import Const, element_type_of, f64
from pyir.ir import isa

from .sites import TraceError


def _known(x: Any) -> Any:
    """The number that `x` holds throughout, if it is a constant."""
    return x.value.scalar if isa(x.value, Const) else None


def _overshoots(remainder: Any, divisor: Any) -> Any:
    """Where dividing toward zero did not round down."""
    if known := _known(divisor):
        return remainder < 0 if known > 0 else remainder > 0
    return (remainder != 0) & ((remainder < 0) != (divisor < 0))


def true_divide(a: Any, b: Any) -> Any:
    return a.astype(f64) / b.astype(f64)


def floor_divide(a: Any, b: Any) -> Any:
    quotient = a.apply("quotient", a, b)
    return _overshoots(a - quotient * b, b).select(quotient - 1, quotient)


def modulo(a: Any, b: Any) -> Any:
    return a - a // b * b


def float_modulo(a: Any, b: Any) -> Any:
    remainder = a.apply("fmod", a, b)
    zero = (b < 0).select(b.like(-0.0), 0.0)
    return (remainder == 0).select(zero, _overshoots(remainder, b).select(remainder + b, remainder))


def float_floor_divide(a: Any, b: Any) -> Any:
    # Not floor(a / b): the division can round up to a whole number, as in 1 // 0.1.
    remainder = a.apply("fmod", a, b)
    whole = (a - remainder) / b
    whole = _overshoots(remainder, b).select(whole - 1, whole)
    below = a.apply("floor", whole)
    nearest = (whole - below > 0.5).select(below + 1, below)
    return (b == 0).select(a / b, (whole == 0).select(a / b * 0, nearest))


def power(base: Any, exponent: Any) -> Any:
    if (_known(exponent) or 0) < 0:
        raise TraceError("a negative power of an integer is no integer; cast the base to a float")
    return base.apply("signed power", base, exponent)


def unsigned_power(base: Any, exponent: Any) -> Any:
    # Halved, no exponent reads as negative.
    even = base.apply("signed power", base * base, exponent >> 1)
    return (exponent & 1 == 1).select(even * base, even)


def _is_short(count: Any) -> bool:
    """Whether a shift is known to be by less than the width. Any other gives poison."""
    known = _known(count)
    if known is not None and known < 0 and not count.is_unsigned:
        raise TraceError("negative shift count")
    return known is not None and 0 <= known < _width(count)


def _width(x: Any) -> int:
    element: Any = element_type_of(x.type)
    return element.width


def _shift_in_zeros(name: str, x: Any, count: Any) -> Any:
    is_short, shifted = _is_short(count), x.apply(name, x, count)
    return shifted if is_short else (count <= _width(x) - 1).select(shifted, 0)


def shift_left(x: Any, count: Any) -> Any:
    return _shift_in_zeros("short <<", x, count)


def unsigned_shift_right(x: Any, count: Any) -> Any:
    return _shift_in_zeros("short >>", x, count)


def shift_right(x: Any, count: Any) -> Any:
    if not _is_short(count):
        count = count.apply("minimum", count, _width(x) - 1)
    return x.apply("short >>", x, count)


def negate(x: Any) -> Any:
    return 0 - x


def invert(x: Any) -> Any:
    return x ^ ((1 << _width(x)) - 1 if x.is_unsigned else -1)


def unchanged(x: Any) -> Any:
    return x


def exp2(x: Any) -> Any:
    return 2**x


def logarithm(base: int, x: Any) -> Any:
    return x.apply("log", x) / log(base)


def isnan(x: Any) -> Any:
    return x != x


def trunc(x: Any) -> Any:
    return (x < 0).select(x.apply("ceil", x), x.apply("floor", x))
