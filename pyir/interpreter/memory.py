"""Memrefs, which are strided views of buffers of bytes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from math import prod
from operator import mul
from typing import Any

import numpy as np

from pyir.dialects.builtin import AffineMap, MemRefType, StridedLayoutAttr
from pyir.ir import Operation

from .elements import Element, element_for
from .errors import LimitExceeded, UndefinedBehaviour, expect
from .poison import POISON, Array, Datum, PartlyPoison, Tensor, data_of, poisoned

MAX_BYTES = 2**32
_MAX_RANK = 32


class Buffer:
    """One allocation. Each byte is poison until something is stored in it."""

    def __init__(self, size: int, origin: str) -> None:
        self.data = bytearray(size)
        self.poison = bytearray(b"\1") * size
        self.objects: dict[int, Datum] = {}
        """By position, the elements that have no form as bytes."""
        self.origin = origin
        """Where the memory is: "heap", "stack", "global" or "argument"."""
        self.is_freed = False
        self.is_constant = False

    def has_poison(self, position: int, size: int) -> bool:
        return self.poison.find(1, position, position + size) >= 0

    def mark(self, position: int, size: int, is_poison: bool) -> None:
        self.poison[position : position + size] = b"\1" * size if is_poison else bytes(size)

    def view(self, element: Element, shape: Sequence[int], start: int = 0) -> MemRef:
        """The bytes from `start` on, as elements in row-major order."""
        return MemRef(self, element, shape, row_major(shape), 0, start)

    def free(self) -> None:
        self.is_freed = True
        self.data, self.poison, self.objects = bytearray(), bytearray(), {}


def row_major(shape: Sequence[int]) -> list[int]:
    """The strides of the identity layout."""
    return [prod(shape[axis + 1 :]) for axis in range(len(shape))]


def check_size(shape: Sequence[int], element: Element, max_bytes: int) -> None:
    """Refuses a shape that is negative or too large to hold."""
    expect(min(shape, default=0) >= 0, f"a size in {list(shape)} is negative")
    if len(shape) > _MAX_RANK:
        raise LimitExceeded(f"needs {len(shape)} dimensions, and the limit is {_MAX_RANK}")
    # NumPy refuses huge sizes even beside a zero.
    if (size := prod(filter(None, shape)) * element.size) > (max_bytes if all(shape) else 2**62):
        raise LimitExceeded(f"needs {size:,} bytes at once, and the limit is {max_bytes:,}")


def points(ranges: Sequence[range]) -> Iterator[tuple[int, ...]]:
    """As `itertools.product`, but in constant memory however long the ranges are."""
    if not ranges:
        yield ()
    elif all(ranges):
        for outer in points(ranges[:-1]):
            for last in ranges[-1]:
                yield (*outer, last)


def check_indices(indices: Sequence[int], shape: Sequence[int]) -> None:
    for index, size in zip(indices, shape):
        if index is POISON or not 0 <= index < size:
            raise _out_of_bounds(indices, shape)


def _out_of_bounds(indices: Sequence[int], shape: Sequence[int]) -> UndefinedBehaviour:
    listed = list(map(int, indices))
    return UndefinedBehaviour(f"index {listed} is out of bounds for shape {list(shape)}")


def _reach(shape: Sequence[int], strides: Sequence[int], offset: int) -> tuple[int, int]:
    """The lowest element that a layout touches, and the one after the highest."""
    spans = [(size - 1) * stride for size, stride in zip(shape, strides)]
    return offset + sum(s for s in spans if s < 0), offset + sum(s for s in spans if s > 0) + 1


def _layout(type: MemRefType, shape: Sequence[int], symbols: Sequence[int]) -> tuple[Any, int]:
    """Strides and an offset that fit `type`. Without symbols, they are as plain as it allows."""
    layout, static = type.layout, type.strides_and_offset()
    if layout is None or static is None:  # No op can see where such a layout puts an element.
        return row_major(shape), 0
    formula = layout.affine_map() if isinstance(layout, StridedLayoutAttr) else layout
    if symbols and isinstance(formula, AffineMap) and len(formula.results) == 1:
        axes = range(len(shape))
        (offset,) = formula.evaluate([0] * len(shape), symbols)
        units = ([int(axis == other) for other in axes] for axis in axes)
        return [formula.evaluate(unit, symbols)[0] - offset for unit in units], offset
    strides = [stride or 0 for stride in static[0]]
    for axis in reversed(range(len(shape))):
        if static[0][axis] is None:
            low, high = _reach([max(size, 1) for size in shape], strides, 0)
            strides[axis] = high - low
    return strides, static[1] or 0


class MemRef:
    """`start` counts bytes from the start of the buffer; `offset` and `strides` count elements."""

    __slots__ = ("buffer", "element", "offset", "shape", "start", "strides")

    def __init__(
        self,
        buffer: Buffer,
        element: Element,
        shape: Sequence[int],
        strides: Sequence[int],
        offset: int = 0,
        start: int = 0,
    ) -> None:
        self.buffer, self.element, self.offset, self.start = buffer, element, offset, start
        self.shape, self.strides = tuple(shape), tuple(strides)

    @staticmethod
    def allocate(
        type: Any,
        shape: Sequence[int],
        origin: str = "argument",
        symbols: Sequence[int] = (),
        max_bytes: int = MAX_BYTES,
        at: Operation | None = None,
    ) -> MemRef:
        """Fresh memory, all poison, laid out as the ranked or unranked memref `type` says."""
        element = element_for(type.element_type)
        element = element.within(at) if at else element
        check_size(shape, element, max_bytes)
        strides, offset = _layout(type.with_shape(shape), shape, symbols)
        low, high = _reach(shape, strides, offset) if all(shape) else (0, 0)
        low, high = min(low, 0), max(high, 0)
        check_size([high - low], element, max_bytes)
        buffer = Buffer((high - low) * element.size, origin)
        return MemRef(buffer, element, shape, strides, offset, -low * element.size)

    @staticmethod
    def holding(tensor: Tensor, element: Element) -> MemRef:
        """Fresh memory with the elements of `tensor`."""
        memref = Buffer(prod(tensor.shape) * element.size, "heap").view(element, tensor.shape)
        memref.write(tensor)
        return memref

    def view(self, shape: Sequence[int], strides: Sequence[int], offset: int) -> MemRef:
        return MemRef(self.buffer, self.element, shape, strides, offset, self.start)

    def window(self, offsets: Sequence[int], sizes: Sequence[int], steps: Sequence[int]) -> MemRef:
        offset = self.offset + sum(map(mul, offsets, self.strides))
        return self.view(sizes, list(map(mul, steps, self.strides)), offset)

    def retyped(self, element: Element) -> MemRef:
        """The same bytes, as elements of another type of the same size."""
        return MemRef(self.buffer, element, self.shape, self.strides, self.offset, self.start)

    def position(self, indices: Sequence[int]) -> int:
        """The byte at which an element starts."""
        at = self.offset
        for index, size, stride in zip(indices, self.shape, self.strides):
            if index is POISON or not 0 <= index < size:
                raise _out_of_bounds(indices, self.shape)
            at += index * stride
        size = self.element.size
        at = self.start + at * size
        if not 0 <= at <= len(self.buffer.data) - size:
            raise self._outside()
        return at

    def _outside(self) -> UndefinedBehaviour:
        if self.buffer.is_freed:
            return UndefinedBehaviour("it uses memory that has been freed")
        return UndefinedBehaviour("it goes out of bounds of the allocation behind the memref")

    def _check_writable(self) -> None:
        if self.buffer.is_constant:
            raise UndefinedBehaviour("it writes to a constant global")

    def load(self, indices: Sequence[int]) -> Datum:
        return self.element.load(self.buffer, self.position(indices))

    def store(self, indices: Sequence[int], datum: Datum) -> None:
        self._check_writable()
        self.element.store(self.buffer, self.position(indices), datum)

    def _indices(self) -> Iterator[tuple[int, ...]]:
        return points(list(map(range, self.shape)))

    def _arrays(self) -> tuple[Array, Array]:
        """Views of the elements, and of the poison marks of each of their bytes."""
        size = self.element.size
        low, high = _reach(self.shape, self.strides, self.offset)
        if self.start + low * size < 0 or self.start + high * size > len(self.buffer.data):
            raise self._outside()
        first = self.start + self.offset * size
        strides = [stride * size * (count > 1) for stride, count in zip(self.strides, self.shape)]
        return (
            np.ndarray(self.shape, self.element.dtype, self.buffer.data, first, strides),
            np.ndarray((*self.shape, size), bool, self.buffer.poison, first, [*strides, 1]),
        )

    def read(self) -> Tensor:
        """A copy of all the elements."""
        if not (self.element.is_native and all(self.shape)):
            return self.element.array(map(self.load, self._indices()), self.shape)
        data, marks = self._arrays()
        return poisoned(data.copy(), marks.any() and marks.any(-1))

    def write(self, tensor: Tensor) -> None:
        """Replaces all the elements with those of a tensor of the same shape."""
        if not (self.element.is_native and all(self.shape)):
            for at in self._indices():
                self.store(at, self.element.item(tensor, at))
            return
        self._check_writable()
        data, marks = self._arrays()
        data[...] = data_of(tensor)
        marks[...] = tensor.mask[..., None] if isinstance(tensor, PartlyPoison) else False

    def __repr__(self) -> str:
        return f"<MemRef of {self.element.type}, shape {self.shape}, strides {self.strides}>"
