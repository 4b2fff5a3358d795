"""Checked constants, and the arith ops that convert between element types."""

from __future__ import annotations

from math import inf
from numbers import Complex, Integral, Real
from typing import Any

from pyir.dialects import arith
from pyir.dialects.builtin import f32, i64, index, with_element
from pyir.ir import Type

from .sites import TraceError
from .tables import Kind
from .values import produce, stored_type, wrap


def integer_range(element: Any) -> range:
    if Kind.of(element) is Kind.SIGNED:
        return range(-(1 << element.width >> 1), 1 << element.width >> 1)
    return range(1 << element.width)


def checked_number(number: Any, element: Any) -> Any:
    """`number` as a plain Python one, unless it is out of the range of `element` or not whole."""
    kind = Kind.of(element)
    if not isinstance(number, Complex) or kind is Kind.OTHER:
        raise TraceError(f"{number!r} cannot be a constant of type '{element}'")
    given: Any = number
    if kind is Kind.COMPLEX:
        return complex(*(checked_number(x, element.element_type) for x in (given.real, given.imag)))
    if not isinstance(number, Real if kind is Kind.FLOAT else Integral):
        raise TraceError(f"mixed types: {number!r} is no '{element}'; cast the traced value")
    plain = int(given) if isinstance(number, Integral) else float(given)
    if not (_fits_float(plain, element) if kind is Kind.FLOAT else plain in integer_range(element)):
        raise TraceError(f"{number!r} is out of range for '{element}'")
    return plain


def _fits_float(number: float, element: Any) -> bool:
    format = element.format
    if -format.largest <= number <= format.largest:
        return format.round(number).is_finite
    rounded = format.round(number)
    if number != number or abs(number) == inf:
        return rounded == number or (number != number and rounded.is_nan)
    # A format without infinities or NaNs saturates, however far out the number is.
    return rounded.is_finite and abs(number) / (1 + 2.0**-format.precision) <= format.largest


def convert(x: Any, target: Any) -> Any:
    """The scalar or container `x` with elements of type `target`, as in C, for any but `i1`."""
    source, declared = x.element_type, with_element(x.declared_type, target)
    before, after = Kind.of(source), Kind.of(target)
    if {before, after} & {Kind.COMPLEX, Kind.OTHER}:
        raise TraceError(f"cannot cast '{source}' to '{target}'")
    if stored_type(declared) is x.type:
        return wrap(x.use(), declared, x.scope)
    if halfway := _halfway(source, target):
        return convert(convert(x, halfway), target)
    signed, widens = before is Kind.SIGNED, target.width > source.width
    if before is Kind.FLOAT and after is Kind.FLOAT:
        op = arith.ExtFOp if widens else arith.TruncFOp
    elif before is Kind.FLOAT:
        op = arith.FPToSIOp if after is Kind.SIGNED else arith.FPToUIOp
    elif after is Kind.FLOAT:
        op = arith.SIToFPOp if signed else arith.UIToFPOp
    elif index in (source, target):
        op = arith.IndexCastOp if signed else arith.IndexCastUIOp
    else:
        op = (arith.ExtSIOp if signed else arith.ExtUIOp) if widens else arith.TruncIOp
    return produce(op(x.use(), stored_type(declared)), declared)


def _halfway(source: Any, target: Any) -> Type | None:
    """The type to go through where arith has no op for the pair."""
    floats = [Kind.of(source), Kind.of(target)].count(Kind.FLOAT)
    if floats == 1 and index in (source, target):
        return i64
    if floats == 2 and source.width == target.width:
        return f32
    return None
