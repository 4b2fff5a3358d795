"""What each type that involves a record becomes."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import NamedTuple, TypeAlias, TypeGuard

from pyir.conversion import CannotConvert, ConversionRewriter, TypeConverter
from pyir.dialects.builtin import (
    DYNAMIC,
    BaseMemRefType,
    BaseTensorType,
    FunctionType,
    MemRefType,
    TensorType,
    TupleType,
    i8,
    index,
)
from pyir.dialects.dlti import DataLayout
from pyir.dialects.record import Aggregate, RecordType, UnionType, placement_of
from pyir.dialects.record.types import has_fixed_size
from pyir.ir import Operation, Type, Value, isa
from pyir.ir.attributes import attributes_within

Parts: TypeAlias = Sequence[Value]
"""The values that stand for the results of an op."""
MAX_CELLS = 2**16
"""The most scalars that one record may have as a value. In memory it may be of any size."""


class Cell(NamedTuple):
    """One scalar of a record, and the byte at which it lies."""

    type: Type
    offset: int


def holds_records(type: Type) -> TypeGuard[MemRefType[Aggregate]]:
    return isa(type, MemRefType) and isinstance(type.element_type, Aggregate)


def buffer_type(like: MemRefType, size: int = DYNAMIC) -> MemRefType:
    return MemRefType(i8, [size], None, like.memory_space)


def known_extents(type: MemRefType) -> list[int | None]:
    """The offset, sizes and strides, with None for each that only the running program knows.

    The strides of the identity layout follow from the sizes, and are left out.
    """
    if (layout := type.strides_and_offset()) is None:
        raise CannotConvert(f"'{type}' has no strides")
    strides, offset = layout
    sizes = [None if size == DYNAMIC else size for size in type.shape]
    return [offset, *sizes, *(strides if type.layout else ())]


class RecordTypes(TypeConverter):
    """Converts records, and those `tuples` that are used like records, under one layout."""

    def __init__(self, layout: DataLayout, tuples: Collection[Type]) -> None:
        super().__init__(self._refuse_container, self._record, self._tensor, self._memref)
        self.layout, self.tuples = layout, tuples
        self.scratch: dict[tuple[Operation, Type], Value] = {}
        """For each function, the buffers in which the fields of unions turn into bytes."""
        self._cells: dict[Type, Sequence[Cell]] = {}

    @staticmethod
    def of(rewriter: ConversionRewriter) -> RecordTypes:
        assert isinstance(rewriter.types, RecordTypes)
        return rewriter.types

    def size(self, type: Type) -> int:
        if not has_fixed_size(type):
            raise CannotConvert(f"'{type}' has no fixed size")
        return self.layout.stride(type)

    def cells(self, type: Type) -> Sequence[Cell]:
        """The scalars of a value in the order of their offsets. Those of a union are its bytes."""
        if type not in self._cells:
            self._cells[type] = self._find_cells(type)
        return self._cells[type]

    def _find_cells(self, type: Type) -> Sequence[Cell]:
        size = self.size(type)
        if isinstance(type, UnionType):
            return self._repeated(i8, size)
        if isa(type, TensorType):
            return self._repeated(type.element_type, type.element_count)
        if not isinstance(type, Aggregate):
            if not self.keeps(type):
                raise CannotConvert(f"a field cannot refer to records, as '{type}' does")
            return [Cell(type, 0)]
        _check_count(sum(len(self.cells(field)) for field in type.types))
        fields = zip(type.types, placement_of(type, self.layout).offsets)
        return [Cell(t, start + at) for field, start in fields for t, at in self.cells(field)]

    def _repeated(self, element: Type, count: int) -> Sequence[Cell]:
        cells, stride = self.cells(element), self.size(element)
        _check_count(count * len(cells))
        copies = range(count if cells else 0)
        return [Cell(type, copy * stride + at) for copy in copies for type, at in cells]

    def _is_lowered(self, type: object) -> bool:
        return isinstance(type, RecordType) or type in self.tuples

    def _record(self, type: RecordType | TupleType) -> Sequence[Type] | None:
        if self._is_lowered(type) or not all(map(self.keeps, type.types)):
            return [cell.type for cell in self.cells(type)]
        return None

    def _tensor(self, type: BaseTensorType) -> Sequence[Type] | None:
        """One tensor for each scalar of the elements."""
        if not (parts := self.convert(type.element_type)):
            raise CannotConvert(f"the elements of '{type}' are empty")
        if holds_records(type.element_type):
            return [type.with_element_type(self.convert_one(type.element_type))]
        return [type.with_element_type(part) for part in parts]

    def _memref(self, type: BaseMemRefType) -> Sequence[Type] | None:
        """A buffer of bytes, and an index for each `?` in the type."""
        if holds_records(type):
            self.size(type.element_type)
            return [buffer_type(type), *[index] * known_extents(type).count(None)]
        if isinstance(type.element_type, Aggregate):
            raise CannotConvert(f"'{type}' has no rank")
        return [type.with_element_type(self.convert_one(type.element_type))]

    def _refuse_container(self, type: Type) -> None:
        if not isinstance(type, FunctionType) and any(
            map(self._is_lowered, attributes_within([type]))
        ):
            raise CannotConvert(f"'{type}' holds records, and is neither a memref nor a tensor")


def _check_count(count: int) -> None:
    if count > MAX_CELLS:
        raise CannotConvert(
            f"a record of more than {MAX_CELLS} scalars cannot be a value; "
            "use 'record.field' and 'memref.copy'"
        )
