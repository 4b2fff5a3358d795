"""Between the data of a run on one side, and attributes and plain Python values on the other."""

from __future__ import annotations

from collections.abc import Sequence
from numbers import Integral
from typing import Any

import numpy as np

from pyir.dialects.builtin import (
    DYNAMIC,
    BaseDenseAttr,
    BaseMemRefType,
    DenseElementsAttr,
    DenseResourceAttr,
    FloatAttr,
    IntegerAttr,
    SparseElementsAttr,
    ValueSemantics,
    i1,
)
from pyir.interop.numpy import to_numpy
from pyir.ir import Attribute, Operation, Type, VerifyError
from pyir.numeric import Float

from .elements import Element, Integer, Number, element_for, poison_of
from .errors import CannotRun, expect
from .memory import MemRef
from .poison import POISON, Array, Datum, PartlyPoison, Tensor, data_of, has_poison, moved, poisoned


def from_attribute(attribute: Attribute) -> Datum:
    """The datum of a constant number or container."""
    given: Any = attribute
    if isinstance(attribute, IntegerAttr | FloatAttr):
        return given.value
    if isinstance(attribute, DenseResourceAttr) and given.resource.data is None:
        raise CannotRun(f"the resource '{given.resource.name}' has no data")
    if isinstance(attribute, SparseElementsAttr | DenseResourceAttr):
        try:
            given = given.to_dense()
        except VerifyError as error:
            raise CannotRun(error.message) from None
    elif not isinstance(attribute, BaseDenseAttr):
        raise CannotRun(f"the value of '{attribute}' is not known")
    element = element_for(given.element_type)
    if element.is_native and given.__class__ is DenseElementsAttr:
        return to_numpy(given)
    scalars = [element.convert(value) for value in given.stored_values()]
    if len(scalars) == 1:
        return element.splat(scalars[0], given.shape)
    return element.array(scalars, given.shape)


def fits_shape(shape: Sequence[int], type: Any) -> bool:
    """Whether a value of this shape can have the shaped `type`."""
    if not type.has_rank:
        return True
    wanted = type.shape
    return len(shape) == len(wanted) and all(w in (s, DYNAMIC) for s, w in zip(shape, wanted))


def check_shape(shape: Sequence[int], type: Type) -> None:
    if not fits_shape(shape, type):
        expect(False, f"the shape {list(shape)} does not fit '{type}'")


def _is_shaped(type: Type) -> bool:
    return isinstance(type, ValueSemantics | BaseMemRefType)


def _as_array(value: Any, element: Element) -> Array:
    if hasattr(value, "dtype") or isinstance(element, Number):
        return np.asarray(value, None if hasattr(value, "dtype") else object)
    # Only lists are dimensions here, since a tuple may be one element.
    items, shape = [value], list[int]()
    while items and all(item.__class__ is list and len(item) == len(items[0]) for item in items):
        shape.append(len(items[0]))
        items = [each for item in items for each in item]
    return np.fromiter(items, object, len(items)).reshape(shape)


def _scalar(value: Any, element: Element) -> Datum:
    is_special = value is POISON or _is_shaped(element.type)
    return to_datum(value, element.type) if is_special else element.convert(value)


def to_tensor(value: Any, element: Element) -> Tensor:
    """Any array or nested list in the dtype of `element`. Integers wrap, and floats round."""
    if hasattr(value, "mask"):
        data, mask = np.asarray(value.data), np.broadcast_to(value.mask, value.shape)
        if data.dtype.hasobject:
            data = np.where(mask, np.asarray(POISON), data)
        return poisoned(to_tensor(data, element), mask)
    array = _as_array(value, element)
    if array.dtype.hasobject or not element.is_native:
        items = array.ravel().tolist()
        return element.array((_scalar(item, element) for item in items), array.shape)
    return array.astype(element.dtype, copy=False)


def to_datum(value: Any, type: Type, at: Operation | None = None) -> Datum:
    """What a rule or a hook gave, in the form that values of `type` have where `at` stands."""
    container: Any = type
    if value is POISON:
        return poison_of(type)
    element = element_for(container.element_type if _is_shaped(type) else type)
    element = element.within(at) if at else element
    if isinstance(type, ValueSemantics):
        return to_tensor(value, element)
    if isinstance(type, BaseMemRefType) and not isinstance(value, MemRef):
        tensor = to_tensor(value, element)
        memref = MemRef.allocate(container, tensor.shape, at=at)
        memref.write(tensor)
        return memref
    return value if isinstance(value, MemRef) else element.convert(value)


def from_python(value: Any, type: Type, at: Operation | None = None) -> Datum:
    """As `to_datum`, but raises `TypeError` or `ValueError` for a value that does not fit."""
    container: Any = type
    if value is POISON or isinstance(value, MemRef):
        return to_datum(value, type)
    is_shaped = _is_shaped(type)
    element = element_for(container.element_type if is_shaped else type)
    given = data_of(value) if has_poison(value) else value
    if is_shaped or isinstance(element, Number):
        array = _as_array(given, element)
        if not (fits_shape(array.shape, type) if is_shaped else array.ndim == 0):
            raise ValueError(f"its shape is {list(array.shape)}")
        if isinstance(element, Number):
            _check_numbers(array, element)
    return to_datum(value, type, at)


def _check_numbers(array: Any, element: Number) -> None:
    if array.dtype == element.dtype and element.is_native:
        return
    if array.dtype.kind in "US" or (array.dtype.kind == "c" and element.dtype.kind != "c"):
        raise TypeError(f"it holds {array.dtype}")
    if isinstance(element, Integer):
        items = array.ravel()
        if items.size and items.dtype.kind in "iub":
            items = np.array([items.min(), items.max()])
        for item in items.tolist():
            if item is POISON:
                continue
            if not isinstance(item, Integral):
                raise TypeError(f"{item!r} is not an integer")
            if not -(element.mask + 1 >> 1) <= int(item) <= element.mask:
                raise ValueError(f"{item} is out of range")


def to_python(datum: Datum, type: Type) -> Any:
    """A number or an array that the caller owns. An array with poison is a masked array."""
    if isinstance(datum, MemRef):
        datum = datum.read()
    elif datum.__class__ in (np.ndarray, PartlyPoison):
        datum = moved(np.array, datum)
    if isinstance(datum, PartlyPoison):
        return np.ma.MaskedArray(datum.data, np.array(datum.mask))
    if isinstance(datum, Float) and datum.format.width <= 64:
        return float(datum)
    return bool(datum) if type is i1 and datum is not POISON else datum
