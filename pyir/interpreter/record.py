"""Records. A struct is a Python tuple and a union is its bytes; in memory both lie as in C."""

from __future__ import annotations

from collections.abc import Mapping
from functools import lru_cache, partial
from math import prod
from typing import Any

import numpy as np

from pyir.dialects import record as ops
from pyir.dialects.builtin import IntegerType, TensorType, TupleType, VectorType, index
from pyir.dialects.dlti import DataLayout
from pyir.dialects.record import Aggregate, StructType, UnionType, placement_of, position_of
from pyir.dialects.record.types import has_fixed_size
from pyir.ir import Operation, Type, isa

from . import POISON, Datum, Kernel, MemRef, Tensor, element_for, prepares, to_datum
from .elements import Element, Integer, Number, Real, poison_of, represents
from .memory import Buffer, row_major

_DEFAULT = DataLayout()
_layouts: dict[object, DataLayout] = {}


@lru_cache(maxsize=1024)
def laid_out(type: Type, layout: DataLayout) -> Element:
    """The `Element` that puts a field of this type in memory as `layout` says."""
    if isinstance(type, Aggregate):
        return (Union if isinstance(type, UnionType) else Struct)(type, layout)
    if isa(type, TensorType | VectorType):
        part = laid_out(type.element_type, layout)
        if isinstance(type, TensorType) or layout.size_in_bits(part.type) == 8 * part.size:
            return Array(type, part, layout)
    plain = element_for(IntegerType(layout.size_in_bits(type)) if type is index else type)
    if isinstance(plain, Number) and plain.size == layout.stride(type) and plain.type is type:
        return plain
    if isinstance(plain, Integer | Real):
        return Resized(type, plain, layout)
    opaque = Element(type)
    opaque.size, opaque.is_native = layout.stride(type), False
    return opaque


class Resized(Element):
    """A number that takes more or fewer bytes than it would elsewhere, as f80 does on i386."""

    def __init__(self, type: Type, plain: Number, layout: DataLayout) -> None:
        super().__init__(type)
        self.plain, self.used = plain, layout.size(type)
        self.size, self.is_native = layout.stride(type), False

    def load(self, buffer: Buffer, position: int) -> Datum:
        if buffer.has_poison(position, self.used):
            return POISON
        raw = buffer.data[position : position + self.used]
        return self.plain.from_bits(int.from_bytes(raw, "little"))

    def store(self, buffer: Buffer, position: int, datum: Datum) -> None:
        buffer.mark(position, self.used, datum is POISON)
        if datum is not POISON:
            raw = self.plain.to_bits(datum).to_bytes(self.used, "little")
            buffer.data[position : position + self.used] = raw


class Array(Element):
    """A static tensor, or a vector, whose rows are padded to a power of two of lanes."""

    def __init__(self, type: TensorType | VectorType, part: Element, layout: DataLayout) -> None:
        super().__init__(type)
        self.part, self.size = part, layout.stride(type)
        *rows, self.columns = type.shape or (1,)
        self.row_size = layout.size(type) // (prod(rows) or 1)

    def _offset(self, count: int) -> int:
        row, column = divmod(count, self.columns)
        return row * self.row_size + column * self.part.size

    def load(self, buffer: Buffer, position: int) -> Tensor:
        offsets = map(self._offset, range(self.type.element_count))
        scalars = (self.part.load(buffer, position + offset) for offset in offsets)
        return element_for(self.part.type).array(scalars, self.type.shape)

    def store(self, buffer: Buffer, position: int, datum: Datum) -> None:
        held = element_for(self.part.type)
        for count, at in enumerate(np.ndindex(*self.type.shape)):
            scalar = POISON if datum is POISON else held.item(datum, at)
            self.part.store(buffer, position + self._offset(count), scalar)

    def item(self, tensor: Tensor, at: tuple[int, ...]) -> Datum:
        return element_for(self.type).item(tensor, at)


class Record(Element):
    def __init__(self, type: Aggregate, layout: DataLayout = _DEFAULT) -> None:
        super().__init__(type)
        self.fields: list[tuple[Element, int]] = []
        """How each field is held, and at which offset."""
        if has_fixed_size(type):  # Any other tuple never gets into memory.
            offsets, self.size, _ = placement_of(type, layout)
            self.fields = [(laid_out(each, layout), at) for each, at in zip(type.types, offsets)]

    def _converted(self, position: int, value: Any) -> Datum:
        """A union within must be as large as this layout says."""
        field, _ = self.fields[position]
        if isinstance(field, Record) and value is not POISON:
            return field.convert(value)
        return to_datum(value, self.type.types[position])

    def within(self, op: Operation) -> Any:
        layout = DataLayout(op)
        return laid_out(self.type, _layouts.setdefault(frozenset(layout.entries.items()), layout))


@represents(StructType, TupleType)
class Struct(Record):
    def convert(self, value: Any) -> Datum:
        """A struct may be given as a sequence, or as a mapping from the names of its fields."""
        if not has_fixed_size(self.type):
            return value
        given: Any = value
        if isinstance(value, Mapping):
            given = [value[name] for name in self.type.names if name in value]
        if len(given) != len(self.fields):
            raise ValueError(f"'{self.type}' needs all its {len(self.fields)} fields")
        return tuple([self._converted(*pair) for pair in enumerate(given)])

    def load(self, buffer: Buffer, position: int) -> Datum:
        return tuple([field.load(buffer, position + offset) for field, offset in self.fields])

    def store(self, buffer: Buffer, position: int, datum: Datum) -> None:
        buffer.mark(position, self.size, True)  # As in C, the padding is not defined.
        for (field, offset), part in zip(self.fields, () if datum is POISON else datum):
            field.store(buffer, position + offset, part)

    def get(self, position: int, datum: Datum) -> Datum:
        return poison_of(self.type.types[position]) if datum is POISON else datum[position]

    def set(self, position: int, field: Datum, datum: Datum) -> Datum:
        old = [*map(poison_of, self.type.types)] if datum is POISON else datum
        return (*old[:position], field, *old[position + 1 :])


class UnionBytes(Buffer):
    """The value of a union. It is never changed once an op has returned it."""

    def __init__(self, size: int) -> None:
        super().__init__(size, "stack")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, UnionBytes) and str(self) == str(other)

    def refines(self, old: UnionBytes) -> bool:
        pairs = zip(old.poison, old.data, self.poison, self.data)
        return all(
            was_poison or (a == b and not is_poison) for was_poison, a, is_poison, b in pairs
        )

    def __hash__(self) -> int:
        return hash(str(self))

    def __str__(self) -> str:
        pairs = zip(self.data, self.poison)
        return f"<{' '.join('??' if is_poison else f'{byte:02X}' for byte, is_poison in pairs)}>"

    __repr__ = __str__


def _copy(source: Buffer, start: int, target: Buffer, position: int, size: int) -> None:
    target.data[position : position + size] = source.data[start : start + size]
    target.poison[position : position + size] = source.poison[start : start + size]
    for offset in range(size if source.objects else 0):
        if start + offset in source.objects:
            target.objects[position + offset] = source.objects[start + offset]


@represents(UnionType)
class Union(Record):
    def convert(self, value: Any) -> UnionBytes:
        """A union may be given as a mapping from the name of one field."""
        if isinstance(value, UnionBytes):
            return value
        ((name, field),) = dict(value).items()
        position = self.type.names.index(name)
        return self.set(position, self._converted(position, field), self.zeros())

    def zeros(self) -> UnionBytes:
        datum = UnionBytes(self.size)
        datum.mark(0, self.size, False)
        return datum

    def load(self, buffer: Buffer, position: int) -> UnionBytes:
        _copy(buffer, position, datum := UnionBytes(self.size), 0, self.size)
        return datum

    def store(self, buffer: Buffer, position: int, datum: Datum) -> None:
        buffer.mark(position, self.size, True)
        if datum is not POISON:
            _copy(datum, 0, buffer, position, min(self.size, len(datum.data)))

    def get(self, position: int, datum: Datum) -> Datum:
        self.store(copy := UnionBytes(self.size), 0, datum)
        return self.fields[position][0].load(copy, 0)

    def set(self, position: int, field: Datum, datum: Datum) -> UnionBytes:
        self.store(copy := UnionBytes(self.size), 0, datum)
        self.fields[position][0].store(copy, 0, field)
        return copy


def _record_at(op: Operation, type: Aggregate) -> Any:
    return Record(type).within(op)


def _gather(*fields: Datum) -> Datum:
    return fields


@prepares(ops.BuildOp, sees_poison=True)
def build(op: ops.BuildOp) -> Kernel:
    if op.key is None:
        return _gather
    union, position = _record_at(op, op.type), position_of(op.type, op.key)
    return partial(union.set, position, datum=union.zeros())


@prepares(ops.GetOp, sees_poison=True)
def get(op: ops.GetOp) -> Kernel:
    record, position = _record_at(op, op.record.type), position_of(op.record.type, op.key)
    return partial(record.get, position)


@prepares(ops.SetOp, sees_poison=True)
def replace(op: ops.SetOp) -> Kernel:
    record, position = _record_at(op, op.type), position_of(op.type, op.key)
    return partial(record.set, position)


@prepares(ops.FieldOp)
def view_field(op: ops.FieldOp) -> Kernel:
    position = position_of(op.memref.type.element_type, op.key)
    shape, strides = op.type.shape, row_major(op.type.shape)
    is_array = isinstance(op.memref.type.element_type.types[position], TensorType)

    def view(memref: Any, *indices: int) -> MemRef:
        field, offset = memref.element.fields[position]
        start = memref.position(indices) + offset
        return MemRef(memref.buffer, field.part if is_array else field, shape, strides, 0, start)

    return view
