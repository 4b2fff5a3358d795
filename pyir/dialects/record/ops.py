"""Ops that build records, read and replace their fields, and view a field in memory."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Any, TypeAlias

from pyir.dialects.builtin import (
    Codec,
    Directive,
    IntegerAttr,
    MemRefType,
    StringAttr,
    TensorType,
    i64,
)
from pyir.dialects.common.indexing import Indices
from pyir.dialects.common.shaped import check_subscripts
from pyir.ir import (
    INFERRED,
    Attribute,
    NoMemoryEffect,
    Op,
    Pure,
    Type,
    TypeVar,
    Value,
    VerifyError,
    isa,
    require,
    types_of,
)
from pyir.printer.quoting import quote

from .types import Aggregate, Key, UnionType, position_of

if TYPE_CHECKING:
    from pyir.parser import Parser
    from pyir.printer import Printer

AggregateT = TypeVar("AggregateT", bound=Aggregate, covariant=True, default=Aggregate)


class _KeyCodec(Codec):
    def to_attribute(self, value: Key) -> Attribute:
        return StringAttr(value) if isinstance(value, str) else IntegerAttr(value, i64)

    def from_attribute(self, attribute: Attribute) -> Key:
        if isinstance(attribute, StringAttr) or isa(attribute, IntegerAttr):
            return attribute.value
        raise VerifyError(f"must be a field's name or position, not '{attribute}'")


StoredKey: TypeAlias = Annotated[Key, _KeyCodec()]


class Subscript(Directive):
    """`["name"]` or `[1]`."""

    def parse(self, parser: Parser) -> Key:
        parser.expect("[")
        position = parser.optional_integer()
        key = parser.string() if position is None else position
        parser.expect("]")
        return key

    def spell(self, printer: Printer, key: Key) -> str:
        return f"[{quote(key) if isinstance(key, str) else key}]"


def _aggregate(type: Type) -> Aggregate:
    if not isinstance(type, Aggregate):
        raise VerifyError(f"needs a struct, a union or a tuple, not '{type}'")
    return type


def field_type(record: Type, key: Key) -> Type:
    whole = _aggregate(record)
    return whole.types[position_of(whole, key)]


def _check_fields(values: Sequence[Value], wanted: Sequence[Type]) -> None:
    if types_of(values) != tuple(wanted):
        raise VerifyError(f"needs fields of types ({', '.join(map(str, wanted))})")


class BuildOp(Op[AggregateT], Pure, name="record.build"):
    """A struct of all its fields, or a union of the one that `key` names, filled up with zeros."""

    values: Sequence[Value]
    type: AggregateT
    key: str | None = None

    assembly_format = "$values (`as` $key^)? attr-dict `:` type($result)"

    @staticmethod
    def type_of_values(result: Type, key: str | None) -> Sequence[Type]:
        is_union = isinstance(result, UnionType)
        require(is_union == (key is not None), 'needs `as "field"` for a union, and only for one')
        return _aggregate(result).types if key is None else [field_type(result, key)]

    def check_types(self) -> None:
        _check_fields(self.values, self.type_of_values(self.type, self.key))


class GetOp(Op[Any], Pure, name="record.get"):
    """One field. That of a union is whatever its bytes mean in the field's type."""

    record: Value[Aggregate]
    key: StoredKey

    assembly_format = "$record `` custom<Subscript>($key) attr-dict `:` type($record)"

    def infer_type(self) -> Type:
        return field_type(self.record.type, self.key)


class SetOp(Op[AggregateT], Pure, name="record.set"):
    """`record` with one field replaced. A union keeps the bytes beyond that field."""

    value: Value
    record: Value[AggregateT]
    key: StoredKey

    assembly_format = "$value `into` $record `` custom<Subscript>($key) attr-dict `:` type($record)"

    type_of_value = staticmethod(field_type)

    def check_types(self) -> None:
        _check_fields([self.value], [field_type(self.type, self.key)])


class FieldOp(Op[MemRefType], NoMemoryEffect, name="record.field"):
    """A view of one field of one element. It has rank 0, or the shape of an array field."""

    memref: Value[MemRefType[Aggregate]]
    indices: Indices
    key: StoredKey
    type: MemRefType = INFERRED

    assembly_format = """
        $memref `[` $indices `]` `` custom<Subscript>($key) attr-dict
        `:` type($memref) `->` type($result)
    """
    result_name = "field"

    def infer_type(self) -> MemRefType:
        whole = self.memref.type
        field = field_type(whole.element_type, self.key)
        element, shape = (
            (field.element_type, field.shape) if isa(field, TensorType) else (field, ())
        )
        return MemRefType(element, shape, None, whole.memory_space)

    def check_types(self) -> None:
        check_subscripts(self.indices, self.memref.type)
