"""Finds the memrefs within a datum: in its fields, and in its elements."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from pyir.dialects.builtin import BaseMemRefType, ShapedType, TupleType
from pyir.dialects.record import Aggregate, StructType
from pyir.interpreter import POISON, Datum, Tensor, element_for
from pyir.ir import Type, isa

Change: TypeAlias = Callable[[Any, BaseMemRefType], Datum]


def holds_memref(type: Type) -> bool:
    if isa(type, ShapedType):
        return isa(type, BaseMemRefType) or holds_memref(type.element_type)
    return isinstance(type, Aggregate) and any(map(holds_memref, type.types))


def map_memrefs(change: Change, datum: Datum, type: Type) -> Datum:
    """`datum`, with `change` applied to each outermost memref."""
    if datum is POISON:
        return datum
    if isa(type, BaseMemRefType):
        return change(datum, type)
    if isinstance(type, TupleType | StructType):
        return tuple([map_memrefs(change, *pair) for pair in zip(datum, type.types)])
    return map_elements(change, datum, type) if isa(type, ShapedType) else datum


def map_elements(change: Change, tensor: Tensor, type: ShapedType) -> Tensor:
    """As `map_memrefs`, for each element of a tensor, or of the contents of a memref."""
    if not holds_memref(type.element_type):
        return tensor
    element = element_for(type.element_type)
    items = (element.item(tensor, at) for at in np.ndindex(*tensor.shape))
    return element.array((map_memrefs(change, each, element.type) for each in items), tensor.shape)
