"""Attributes that hold many elements: dense, sparse, resources and dense arrays."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, repeat
from math import prod
from typing import TYPE_CHECKING, Any, Self, TypeAlias, cast

from pyir.ir import Attribute, Type, VerifyError, require

from .attributes import TypedAttr
from .packing import Number, element_size, pack, unpack
from .types import ComplexType, ElemT, FloatType, IntegerType, ShapedType, i1

ElementsLike: TypeAlias = bytes | complex | Iterable[Any]
"""Packed bytes, one number for a splat, or the elements in a flat or nested list."""


class ElementsAttr(TypedAttr[ShapedType[ElemT]]):
    """A constant of a shaped type."""

    @property
    def element_type(self) -> ElemT:
        return self.type.element_type

    @property
    def shape(self) -> Sequence[int]:
        return self.type.shape


def _require_static(type: Any) -> None:
    static = isinstance(type, ShapedType) and type.has_static_shape
    require(static, "the type of elements must have a static shape")


def _is_row(value: Any, element: Type) -> bool:
    if type(value) is tuple and isinstance(element, ComplexType):
        parts = cast(tuple[object, ...], value)
        return len(parts) != 2 or isinstance(parts[0], tuple | list | complex)
    return isinstance(value, Iterable) and not isinstance(value, str)


def _flatten(given: Any, type: ShapedType) -> list[Any]:
    """One element, or all of them in row-major order."""
    given = given.tolist() if hasattr(given, "tolist") else given
    if not _is_row(given, type.element_type):
        return [given]
    items = list(given)
    shape = [len(items)]
    while items and _is_row(items[0], type.element_type):
        shape.append(len(items[0]))
        even = all(_is_row(row, type.element_type) and len(row) == shape[-1] for row in items)
        require(even, "the rows of elements differ in length")
        items = list(chain.from_iterable(items))
    if len(shape) > 1 and items and tuple(shape) != type.shape:
        raise VerifyError(f"elements of shape {shape} do not fit '{type}'")
    if len(items) not in (1, type.element_count):
        raise VerifyError(f"{len(items)} elements do not fit '{type}'")
    return items


def nest(items: list[Any], shape: Sequence[int]) -> Any:
    """Row-major items as nested lists; with no dimensions, the one item."""
    for axis in reversed(range(len(shape))):
        size = shape[axis]
        items = [items[row * size : (row + 1) * size] for row in range(prod(shape[:axis]))]
    return items[0]


class BaseDenseAttr(ElementsAttr[ElemT]):
    """Stores every element, or one for all. It reads as a flat sequence, in row-major order."""

    def stored_values(self) -> list[Any]:
        """One element for a splat, otherwise all of them."""
        raise NotImplementedError

    def _stored_value(self, position: int) -> Any:
        raise NotImplementedError

    @property
    def is_splat(self) -> bool:
        raise NotImplementedError

    @property
    def splat_value(self) -> Any:
        if not self.is_splat:
            raise ValueError("the elements are not all the same")
        return self._stored_value(0)

    def __len__(self) -> int:
        return self.type.element_count

    def __bool__(self) -> bool:
        return True

    def __iter__(self) -> Iterator[Any]:
        return repeat(self.splat_value, len(self)) if self.is_splat else iter(self.stored_values())

    def __getitem__(self, at: int | tuple[int, ...]) -> Any:
        """The element at a flat position, or at one index for each dimension."""
        indices, shape = (at, self.shape) if isinstance(at, tuple) else ((at,), [prod(self.shape)])
        if len(indices) != len(shape) or not all(-n <= i < n for i, n in zip(indices, shape)):
            raise IndexError(f"{at} is outside '{self.type}'")
        position = 0
        for index, size in zip(indices, shape):
            position = position * size + index % size
        return self._stored_value(0 if self.is_splat else position)

    def tolist(self) -> Any:
        """The elements as nested lists."""
        return nest(list(self), self.shape)

    def reshape(self, shape: Sequence[int] | ShapedType) -> Self:
        """The same elements in another shape, or another container. A splat fits any size."""
        type = shape if isinstance(shape, ShapedType) else self.type.with_shape(shape)
        require(type.element_type is self.element_type, "reshaping keeps the element type")
        return self.replace(type=type)


class DenseElementsAttr(BaseDenseAttr[ElemT], name="dense"):
    """Integers read as `int`, floats as `Float`, and complex numbers as pairs of either."""

    data: bytes
    type: ShapedType[ElemT]

    if TYPE_CHECKING:

        def __init__(self, data: ElementsLike, type: ShapedType[ElemT]) -> None: ...

    @classmethod
    def normalize(cls, data: Any, type: ShapedType) -> tuple[bytes, ShapedType]:
        _require_static(type)
        size = element_size(type.element_type)
        is_packed = isinstance(data, (bytes, bytearray, memoryview))
        data = (
            bytes(cast(Any, data)) if is_packed else pack(_flatten(data, type), type.element_type)
        )
        if len(data) != size and len(data) != size * type.element_count:
            raise VerifyError(f"{len(data)} bytes do not fit '{type}'")
        if type.element_type is i1:
            data = data.translate(b"\0" + b"\1" * 255)
        # The data repeats one element if shifting it by one element changes nothing.
        return data[:size] if data.startswith(memoryview(data)[size:]) else data, type

    @property
    def is_splat(self) -> bool:
        return len(self.data) == element_size(self.element_type)

    def stored_values(self) -> list[Any]:
        return unpack(self.data, self.element_type)

    def _stored_value(self, position: int) -> Any:
        size = element_size(self.element_type)
        return unpack(self.data[position * size : (position + 1) * size], self.element_type)[0]


class DenseStringsAttr(BaseDenseAttr[ElemT]):
    """`dense<["a", "b"]>`, for any element type that is not a number."""

    strings: Sequence[str]
    type: ShapedType[ElemT]

    @classmethod
    def normalize(cls, strings: Any, type: ShapedType) -> tuple[list[str], ShapedType]:
        _require_static(type)
        strings = _flatten(strings, type)
        return strings[:1] if len(set(strings)) == 1 else strings, type

    @property
    def is_splat(self) -> bool:
        return len(self.strings) == 1

    def stored_values(self) -> list[Any]:
        return list(self.strings)

    def _stored_value(self, position: int) -> Any:
        return self.strings[position]


class SparseElementsAttr(ElementsAttr[ElemT], name="sparse"):
    """`values[n]` lies at `indices[n]`, and every other element is zero."""

    indices: DenseElementsAttr[IntegerType]
    values: BaseDenseAttr[ElemT]
    type: ShapedType[ElemT]

    def check(self) -> None:
        _require_static(self.type)
        require(self.values.type.rank == 1, "expected 1-d tensor for sparse element values")
        count, rank = len(self.values), self.type.rank
        if self.indices.shape != (count, rank) and (rank, self.indices.shape) != (1, (count,)):
            raise VerifyError(
                f"sparse indices of shape {list(self.indices.shape)} do not fit "
                f"{count} values in '{self.type}'"
            )
        for number, point in enumerate(self.points()):
            if not all(0 <= index < size for index, size in zip(point, self.shape)):
                raise VerifyError(
                    f"sparse index #{number} is not contained within the value shape, "
                    f"with index={list(point)}, and type='{self.type}'"
                )

    def points(self) -> list[tuple[int, ...]]:
        """Where each of the values lies."""
        flat, rank = list(self.indices), self.type.rank
        return [tuple(flat[n * rank : (n + 1) * rank]) for n in range(len(self.values))]

    def to_dense(self) -> BaseDenseAttr[ElemT]:
        is_text = isinstance(self.values, DenseStringsAttr)
        items: list[Any] = ["" if is_text else 0] * self.type.element_count
        for point, value in reversed(list(zip(self.points(), self.values))):
            items[sum(i * prod(self.shape[axis + 1 :]) for axis, i in enumerate(point))] = value
        return (DenseStringsAttr if is_text else DenseElementsAttr)(items, self.type)


class Resource:
    """A named blob that is written after the IR. Its data is None if the file left it out."""

    __slots__ = ("alignment", "data", "name")

    def __init__(self, name: str, data: bytes | None = None, alignment: int = 1) -> None:
        self.name, self.data, self.alignment = name, data, alignment

    def __repr__(self) -> str:
        return f"<Resource {self.name!r}>"


class DenseResourceAttr(ElementsAttr[ElemT], name="dense_resource"):
    resource: Resource
    type: ShapedType[ElemT]

    def to_dense(self) -> DenseElementsAttr[ElemT]:
        if self.resource.data is None:
            raise VerifyError(f"resource '{self.resource.name}' has no data")
        return DenseElementsAttr(self.resource.data, self.type)


class DenseArrayAttr(Attribute, name="array"):
    """`array<i64: 1, 2>`: a flat sequence of integers or floats."""

    data: bytes
    element_type: IntegerType | FloatType

    if TYPE_CHECKING:

        def __init__(
            self, data: Iterable[float], element_type: IntegerType | FloatType
        ) -> None: ...

    @classmethod
    def normalize(cls, data: Any, element_type: Any) -> tuple[bytes, Type]:
        is_number = isinstance(element_type, Number)
        require(is_number, "a dense array holds integers or floats")
        whole_bytes = element_type.width == 1 or element_type.width % 8 == 0
        require(whole_bytes, "element type bitwidth must be a multiple of 8")
        return data if isinstance(data, bytes) else pack(list(data), element_type), element_type

    def check(self) -> None:
        whole = len(self.data) % element_size(self.element_type) == 0
        require(whole, "the data of a dense array must be a whole number of elements")

    @property
    def values(self) -> tuple[Any, ...]:
        return tuple(unpack(self.data, self.element_type))

    def __len__(self) -> int:
        return len(self.data) // element_size(self.element_type)

    def __bool__(self) -> bool:
        return True

    def __iter__(self) -> Iterator[Any]:
        return iter(self.values)

    def __getitem__(self, position: int) -> Any:
        size = element_size(self.element_type)
        start = range(0, len(self.data), size)[position]
        return unpack(self.data[start : start + size], self.element_type)[0]
