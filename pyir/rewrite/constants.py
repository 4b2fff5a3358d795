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
from pyir.ir import Attribute, T


def number_attribute(number: float, type: T) -> TypedAttr[T]:
    """`number`, wrapped or rounded to fit `type`, and repeated if that is a container."""
    kind: Any = FloatAttr if isinstance(type, FloatType) else IntegerAttr
    return (DenseElementsAttr if isinstance(type, ShapedType) else kind)(number, type)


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
        dense = operand.to_dense() if isinstance(operand, SparseElementsAttr) else operand
        if not isinstance(dense, DenseElementsAttr):
            return None
        columns.append(dense.splat_value if dense.is_splat else dense.stored_values())
        is_uniform &= dense.is_splat
    if is_uniform:
        element = function(*columns)
        return None if element is None else number_attribute(element, type)
    rows = [column if column.__class__ is list else repeat(column) for column in columns]
    elements = list(map(function, *rows))
    shaped: Any = type
    dense: Any = None if None in elements else DenseElementsAttr(elements, shaped)
    return dense
