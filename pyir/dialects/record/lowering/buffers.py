"""Finding, reading and writing records in a buffer of bytes."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import reduce
from math import gcd
from typing import Any, NamedTuple

from pyir.conversion import ConversionRewriter
from pyir.dialects import arith, memref
from pyir.dialects.arith import as_value
from pyir.dialects.builtin import MemRefType, i8
from pyir.dialects.common.indexing import Mixed, constant_of, join_mixed, shape_of, split_mixed
from pyir.ir import Builder, Value

from .types import Cell, RecordTypes, buffer_type, known_extents

# The ops that these return are in no block until something uses them.


def plus(x: Mixed, y: Mixed) -> Mixed:
    first, second = constant_of(x), constant_of(y)
    if first is not None and second is not None:
        return first + second
    return x if second == 0 else y if first == 0 else arith.AddIOp(as_value(x), as_value(y))


def times(x: Mixed, y: Mixed) -> Mixed:
    first, second = constant_of(x), constant_of(y)
    if 0 in (first, second) or (first is not None and second is not None):
        return (first or 0) * (second or 0)
    return x if second == 1 else y if first == 1 else arith.MulIOp(as_value(x), as_value(y))


def product(factors: Iterable[Mixed]) -> Mixed:
    return reduce(times, factors, 1)


def if_equal(x: Mixed, number: int, then: Mixed, otherwise: Mixed) -> Mixed:
    if (known := constant_of(x)) is not None:
        return then if known == number else otherwise
    is_equal = arith.CmpIOp(arith.CmpIPredicate.EQ, as_value(x), as_value(number))
    return arith.SelectOp(is_equal, as_value(then), as_value(otherwise))


def row_major(sizes: Sequence[Mixed], last: Mixed = 1) -> list[Mixed]:
    """The strides of dimensions that leave no gaps."""
    strides = [last]
    for size in reversed(sizes):
        strides.append(times(size, strides[-1]))
    return strides[-2::-1]


def view_bytes(buffer: Value[Any], start: Mixed, count: Mixed) -> Value[Any]:
    type = buffer_type(buffer.type, *shape_of([count]))
    return memref.ViewOp(buffer, as_value(start), split_mixed([count])[0], type)


class Records(NamedTuple):
    """A memref of records, taken apart. The offset and the strides count elements."""

    buffer: Value[Any]
    offset: Mixed
    sizes: Sequence[Mixed]
    strides: Sequence[Mixed]

    @classmethod
    def of(cls, old: Value[Any], rewriter: ConversionRewriter) -> Records:
        (buffer, *unknown), rank = rewriter.values(old), old.type.rank
        offset, *rest = join_mixed(unknown, known_extents(old.type))
        return cls(buffer, offset, rest[:rank], rest[rank:] or row_major(rest))

    @classmethod
    def dense(cls, buffer: Value[Any], sizes: Sequence[Mixed]) -> Records:
        return cls(buffer, 0, sizes, row_major(sizes))

    def parts(self, type: Any) -> list[Value]:
        """The values that stand for this as a memref of `type`."""
        buffer, wanted = self.buffer, buffer_type(type)
        extents = zip([self.offset, *self.sizes, *self.strides], known_extents(type))
        return [
            buffer if buffer.type is wanted else memref.CastOp(buffer, wanted),
            *[as_value(extent) for extent, known in extents if known is None],
        ]

    def position(self, indices: Sequence[Mixed]) -> Mixed:
        return reduce(plus, map(times, indices, self.strides), self.offset)


class Bytes(NamedTuple):
    """The memory of one record, whose address is a multiple of `alignment`."""

    builder: Builder
    types: RecordTypes
    buffer: Value[Any]
    alignment: int

    def load(self, cells: Sequence[Cell]) -> list[Value]:
        return [
            self.builder(memref.LoadOp(*self._place(cell), alignment=self._misalignment(cell)))
            for cell in cells
        ]

    def store(self, cells: Sequence[Cell], values: Sequence[Value]) -> None:
        for cell, value in zip(cells, values):
            alignment = self._misalignment(cell)
            self.builder(memref.StoreOp(value, *self._place(cell), alignment=alignment))

    def _place(self, cell: Cell) -> tuple[Value[Any], list[Value[Any]]]:
        if cell.type is i8:
            return self.buffer, [as_value(cell.offset)]
        type = MemRefType(cell.type, (), None, self.buffer.type.memory_space)
        return memref.ViewOp(self.buffer, as_value(cell.offset), (), type), []

    def _misalignment(self, cell: Cell) -> int | None:
        """The alignment that a cell has, if it is less than its type promises."""
        actual = gcd(self.alignment, cell.offset)
        return actual if actual < self.types.layout.abi_alignment(cell.type) else None
