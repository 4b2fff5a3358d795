"""Computing with constants element by element, for any dialect's folds."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import repeat
from typing import Any

from pyir.dialects.builtin import (
    DenseElementsAttr,
    FloatAttr,
    FloatType,
    IntegerAttr,
    ShapedType,
    SparseElementsAttr,
    TypedAttr,
)
from pyir.ir import Attribute, T, Type, isa


def number_attribute(number: float, type: T) -> TypedAttr[T]:
    """`number`, wrapped or rounded to fit `type`, and repeated if that is a container."""
    return _kind_of_constant(type)(number, type)


def _kind_of_constant(type: Type) -> Callable[[Any, Any], TypedAttr[Any]]:
    if isinstance(type, ShapedType):
        return DenseElementsAttr
    return FloatAttr if isinstance(type, FloatType) else IntegerAttr


def map_elements(
    function: Callable[..., Any], operands: Sequence[Attribute], type: T
) -> TypedAttr[T] | None:
    """The constant of `type` that holds `function` of the operands' matching elements.

    A scalar or a splat counts for every position, and is computed once if all operands are such.
    The result is None if `function` gives None anywhere, or an operand's elements are unknown.
    """
    columns: list[Any] = []
    is_uniform = True
    for operand in operands:
        if isinstance(operand, (IntegerAttr, FloatAttr)):
            columns.append(operand.value)
            continue
        dense: Attribute = operand.to_dense() if isa(operand, SparseElementsAttr) else operand
        if not isinstance(dense, DenseElementsAttr):
            return None
        columns.append(dense.splat_value if dense.is_splat else dense.stored_values())
        is_uniform &= dense.is_splat
    if is_uniform:
        element = function(*columns)
        return None if element is None else number_attribute(element, type)
    rows = [column if column.__class__ is list else repeat(column) for column in columns]
    elements = list(map(function, *rows))
    return None if None in elements else _kind_of_constant(type)(elements, type)
