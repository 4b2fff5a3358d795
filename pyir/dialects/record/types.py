"""The struct and union types, and where their fields lie."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, Self, TypeAlias

from pyir.dialects.builtin import (
    ComplexType,
    FloatType,
    IndexType,
    IntegerType,
    MemRefElement,
    MemRefType,
    TensorType,
    TupleType,
    VectorType,
)
from pyir.dialects.dlti import DataLayout, HasDataLayout
from pyir.ir import Type, VerifyError, isa, require
from pyir.printer.quoting import keyword_or_string

if TYPE_CHECKING:
    from pyir.dialects.dlti import Placement
    from pyir.parser import Parser
    from pyir.printer import Printer

Key: TypeAlias = str | int
"""Picks a field of a record by its name, or a member of a tuple by its position."""
_Sized: TypeAlias = IntegerType | FloatType | IndexType | ComplexType | MemRefType | HasDataLayout


def has_fixed_size(type: Type) -> bool:
    if isa(type, TensorType):
        return type.has_static_shape and has_fixed_size(type.element_type)
    if isinstance(type, TupleType):
        return all(map(has_fixed_size, set(type.types)))
    return not type.scalable if isa(type, VectorType) else isinstance(type, _Sized)


class RecordType(HasDataLayout, MemRefElement):
    """Named fields. A static tensor among them is a C array; `packed` drops all padding."""

    names: Sequence[str]
    types: Sequence[Type]
    packed: bool = False

    @classmethod
    def of(cls, **fields: Type) -> Self:
        return cls(list(fields), list(fields.values()))

    def check(self) -> None:
        require(len(self.names) == len(self.types), "a record needs one name for each field")
        for name, count in Counter(self.names).items():
            require(count == 1, f"a record cannot have two fields named '{name}'")
        for name, type in zip(self.names, self.types):
            if not has_fixed_size(type):
                raise VerifyError(f"field '{name}' needs a type of fixed size, not '{type}'")

    def offset_of(self, name: str, layout: DataLayout) -> int:
        """In bytes."""
        return placement_of(self, layout).offsets[position_of(self, name)]

    def size_in_bits(self, layout: DataLayout) -> int:
        return 8 * placement_of(self, layout).size

    def abi_alignment(self, layout: DataLayout) -> int:
        return placement_of(self, layout).alignment

    @classmethod
    def check_entries(cls, entries: object) -> None:
        raise VerifyError("the layout of a record follows from that of its fields")

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        def entry() -> tuple[str, Type | None]:
            name = parser.keyword_or_string()
            if name == "packed" and not parser.peek(":"):
                return name, None
            parser.expect(":")
            return name, parser.type()

        entries = parser.delimited("<", ">", entry)
        require(all(type for _, type in entries[1:]), "'packed' must come before the fields")
        fields = [(name, type) for name, type in entries if type]
        names, types = [name for name, _ in fields], [type for _, type in fields]
        return cls(names, types, packed=len(fields) < len(entries))

    def spell(self, printer: Printer) -> str:
        pairs = zip(map(keyword_or_string, self.names), map(printer.type, self.types))
        return f"<{', '.join(['packed'] * self.packed + [*map(': '.join, pairs)])}>"


class StructType(RecordType, name="record.struct"):
    """`!record.struct<tag: i8, value: f64>`, whose fields lie one after another."""


class UnionType(RecordType, name="record.union"):
    """`!record.union<bits: i32, real: f32>`, whose fields share their bytes."""


Aggregate: TypeAlias = RecordType | TupleType
"""A tuple counts as a struct whose fields have no names."""


def position_of(type: Aggregate, key: Key) -> int:
    keys: list[Key] = [*(type.names if isinstance(type, RecordType) else range(len(type.types)))]
    if key not in keys:
        raise VerifyError(f"cannot find field {key!r} in '{type}'")
    return keys.index(key)


def placement_of(type: Aggregate, layout: DataLayout) -> Placement:
    """The offset of each field, and the size and alignment of the whole."""
    packed = isinstance(type, RecordType) and type.packed
    return layout.place(type.types, packed=packed, overlaid=isinstance(type, UnionType))
