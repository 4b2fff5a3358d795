"""An op's properties as named attributes, the way the generic form and dictionaries hold them."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache
from typing import Any

from pyir.ir import Attribute, Operation, VerifyError
from pyir.ir.constraints import describe
from pyir.ir.schema import Arity, Field, Schema

from .attributes import DictionaryAttr
from .codecs import Codec, ListCodec, codec_for
from .types import i32

OPERAND_SIZES, RESULT_SIZES = "operandSegmentSizes", "resultSegmentSizes"
_SIZES = ListCodec.dense_array(i32)


@cache
def codec_of(field: Field) -> Codec:
    return codec_for(field.hint)


@cache
def size_names(schema: Schema) -> list[str]:
    """The properties that are not fields, but say how flat lists are divided among fields."""
    names = [field.options.segments for field in schema.operands if field.options.segments]
    names += [OPERAND_SIZES] * schema.has_segments(schema.operands)
    return names + [RESULT_SIZES] * schema.has_segments(schema.results)


def segment_sizes(op: Operation) -> dict[str, tuple[int, ...]]:
    schema, sizes = op.schema, dict[str, tuple[int, ...]]()
    for name, fields in ((OPERAND_SIZES, schema.operands), (RESULT_SIZES, schema.results)):
        if schema.has_segments(fields):
            sizes[name] = tuple([len(field.members(op)) for field in fields])
    for field in schema.operands:
        if field.arity is Arity.NESTED and field.options.segments:
            sizes[field.options.segments] = tuple(map(len, getattr(op, field.name)))
    return sizes


def stored_properties(op: Operation) -> dict[str, Attribute]:
    """The properties of `op`, segment sizes included, as its generic form shows them."""
    stored = {name: _SIZES.to_attribute(sizes) for name, sizes in segment_sizes(op).items()}
    for field in op.schema.properties:
        value = getattr(op, field.name)
        if value is not None and (attribute := codec_of(field).to_attribute(value)) is not None:
            stored[field.mlir_name] = attribute
    if isinstance(undeclared := stored.get("opaque_properties"), DictionaryAttr):
        del stored["opaque_properties"]
        stored.update(undeclared.items())
    return dict(sorted(stored.items()))


def sort_entries(
    schema: Schema, entries: Iterable[tuple[str, Attribute]]
) -> tuple[dict[str, Any], dict[str, Attribute] | None]:
    """Splits named attributes into plain values by field name, and discardable attributes."""
    values: dict[str, Any] = {}
    discardable: dict[str, Attribute] = {}
    sizes = size_names(schema)
    for name, attribute in entries:
        try:
            if field := schema.stored_names.get(name):
                value = values[field.name] = codec_of(field).from_attribute(attribute)
                if not field.admits(value):
                    raise VerifyError(f"must be {describe(field.hint)}, not '{attribute}'")
            elif name in sizes:
                values[name] = _SIZES.from_attribute(attribute)
            else:
                discardable[name] = attribute
        except VerifyError as error:
            raise VerifyError(f"attribute '{name}' {error.message}") from None
    return values, discardable or None
