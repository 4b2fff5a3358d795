"""Converts between dense attributes and NumPy arrays, and between their element types."""

from __future__ import annotations

from importlib import import_module
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from pyir.dialects.builtin import (
    FLOAT_TYPES,
    ComplexType,
    DenseArrayAttr,
    DenseElementsAttr,
    DenseResourceAttr,
    FloatAttr,
    IndexType,
    IntegerAttr,
    IntegerType,
    ShapedType,
    Signedness,
    SparseElementsAttr,
    TensorType,
    f32,
    f64,
    i1,
    i64,
)
from pyir.ir import Attribute, Type

__all__ = ["dtype_of", "from_numpy", "to_numpy", "type_of"]

_WIDTHS = 2, 4, 8, 16, 32, 64
_NO_DTYPE = "tf32", "f80", "f128"


def _dtype_name(spelling: str) -> str:
    """`f8E4M3FN` is `float8_e4m3fn`, and `bf16` is `bfloat16`."""
    return spelling.replace("f", "float", 1).replace("E", "_e").lower()


_NAMES: dict[Type, str] = {
    i1: "bool",
    **{IntegerType(width): f"int{width}" for width in _WIDTHS},
    **{IntegerType(width, Signedness.UNSIGNED): f"uint{width}" for width in _WIDTHS},
    **{cls(): _dtype_name(name) for name, cls in FLOAT_TYPES.items() if name not in _NO_DTYPE},
    ComplexType(f32): "complex64",
    ComplexType(f64): "complex128",
}
_TYPES = {name: type for type, name in _NAMES.items()}


def library_of(dtype_name: str) -> Any:
    """`numpy`, or else `ml_dtypes`, which takes longer to import than most programs do to run."""
    return np if dtype_name in vars(np) else import_module("ml_dtypes")


def dtype_of(element_type: Type) -> np.dtype[Any]:
    """The dtype with the same values. Signless integers count as signed, and `i1` as `bool`."""
    match element_type:
        case IndexType():
            equivalent = i64
        case IntegerType(width, Signedness.SIGNED) if width > 1:
            equivalent = IntegerType(width)
        case _:
            equivalent = element_type
    if (name := _NAMES.get(equivalent)) is None:
        raise TypeError(f"NumPy has no dtype for '{element_type}'")
    return np.dtype(getattr(library_of(name), name))


def type_of(dtype: DTypeLike) -> Type:
    """The element type with the same values. Signed integers become signless, as in StableHLO."""
    given: np.dtype[Any] = np.dtype(dtype)
    if (found := _TYPES.get(given.name)) is None:
        raise TypeError(f"MLIR has no element type for the dtype '{given}'")
    return found


def _view(data: bytes, type: ShapedType) -> NDArray[Any]:
    elements = np.frombuffer(data, dtype_of(type.element_type))
    if len(elements) == 1 != type.element_count:
        return np.broadcast_to(elements.reshape(()), type.shape)
    return elements.reshape(type.shape)


def to_numpy(attribute: Attribute) -> NDArray[Any]:
    """A read-only array over the attribute's own bytes. A splat is one element, broadcast."""
    match attribute:
        case DenseElementsAttr(data, type):
            return _view(data, type)
        case DenseResourceAttr(resource, type):
            if resource.data is None:
                raise ValueError(f"resource '{resource.name}' has no data")
            return _view(resource.data, type)
        case DenseArrayAttr(data, element_type):
            return _view(data, TensorType(element_type, [len(attribute)]))
        case SparseElementsAttr():
            return to_numpy(attribute.to_dense())
        case IntegerAttr(value, type) | FloatAttr(value, type):
            return to_numpy(DenseElementsAttr(value, TensorType(type, ())))
        case _:
            raise TypeError(f"a {attribute.__class__.__name__} holds no numbers")


def _bytes_of(array: NDArray[Any]) -> bytes:
    """An array can change, so it is copied, unless it is just a view of a whole `bytes`."""
    owner: object = array
    while (base := getattr(owner, "base", None)) is not None:
        owner = base
    if isinstance(owner, bytes) and len(owner) == array.nbytes and array.flags.c_contiguous:
        return owner
    return array.tobytes()


def from_numpy(array: ArrayLike, element_type: Type | None = None) -> DenseElementsAttr:
    """The tensor constant with these elements, converted to `element_type` if one is given."""
    elements: NDArray[Any] = np.asarray(array)
    type = TensorType(element_type or type_of(elements.dtype), elements.shape)
    if elements.size and not any(s for s, n in zip(elements.strides, elements.shape) if n > 1):
        elements = elements[(slice(1),) * elements.ndim + (...,)]
    elements = elements.astype(dtype_of(type.element_type), copy=False)
    # A view can leave stray bits above a narrow element, which would make equal constants differ.
    width = getattr(type.element_type, "width", 8)
    if 1 < width < 8 and (raw := elements.view(np.uint8)).max(initial=0) >> width:
        elements = raw & (1 << width) - 1
    return DenseElementsAttr(_bytes_of(elements), type)
