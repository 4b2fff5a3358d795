"""Reads the generic form: `"name"(operands)[successors] <{properties}> (regions) {...} : type`."""

# pyright: reportPrivateUsage=false
from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING, Any

from pyir.dialects.builtin import DictionaryAttr
from pyir.dialects.builtin.properties import OPERAND_SIZES, RESULT_SIZES, size_names, sort_entries
from pyir.ir import (
    Attribute,
    Block,
    Operation,
    PartlyDeclared,
    Region,
    Type,
    UnregisteredOp,
    Value,
    VerifyError,
)
from pyir.ir.cache import stored_regex
from pyir.ir.schema import Arity, Schema

from .format_compiler import STRETCH, VALUE_NAME, VALUE_NAMES, split_names

if TYPE_CHECKING:
    from .operations import Parser

# Most ops have one or two operands, and splitting a list costs more than the regex itself.
_OPERANDS = rf"\s*+\(\s*+(?:({VALUE_NAME})(?:\s*+,\s*+({VALUE_NAME}))?|({VALUE_NAMES}))\s*+\)"
_ONE_LIST = [Arity.MANY]
_Divide = Callable[[Sequence[Value]], Sequence[Any]]


class _Rest:
    """All that follows an op's operand names, in the form that `assemble` takes."""

    __slots__ = ("attributes", "divide", "fields", "length", "types")

    def __init__(self, parser: Parser, cls: type[Operation], count: int) -> None:
        schema, start = cls.schema, parser.pos
        successors, properties, regions, attributes = (), None, (), None
        text = parser.text
        if text.startswith("[", at := parser.offset()):
            successors, at = parser.delimited("[", "]", parser.successor), parser.offset()
        if text.startswith("<", at):
            parser.pos = at + 1
            properties = parser.attribute()
            parser.expect(">")
            at = parser.offset()
        if text.startswith("(", at):
            regions, at = parser.delimited("(", ")", parser.region), parser.offset()
        if text.startswith("{", at):
            attributes = parser.dictionary()
        parser.expect(":")
        at, signature = parser.offset(), parser.function_type()
        if count != len(signature.inputs):
            raise parser.error(f"expected {count} operand types, not {len(signature.inputs)}", at)
        given, self.attributes = _sort(cls, properties, attributes)
        self.types: Sequence[Type] = signature.inputs
        self.divide = _divider(schema, given, count)
        self.fields = _other_fields(schema, given, successors, regions, signature.results)
        self.length = None if successors or regions else parser.pos - start


def assemble_generic(
    cls: type[Operation],
    operands: Sequence[Value],
    successors: Sequence[Block],
    properties: Attribute | None,
    regions: Sequence[Region],
    attributes: DictionaryAttr | None,
    result_types: Sequence[Type],
) -> Operation:
    """The op whose generic form has these parts."""
    given, discardable = _sort(cls, properties, attributes)
    divide = _divider(cls.schema, given, len(operands))
    fields = _other_fields(cls.schema, given, successors, regions, result_types)
    op = cls.assemble(*(divide(tuple(operands)) if divide else operands), *fields)
    op._attributes = discardable or None
    return op


def _other_fields(
    schema: Schema,
    given: dict[str, Any],
    successors: Sequence[Block],
    regions: Sequence[Region],
    result_types: Sequence[Type],
) -> list[Any]:
    return [
        *schema.deal(schema.successors, successors, "successor", None),
        *schema.deal(schema.regions, regions, "region", None),
        *[given.get(field.name, field.fallback) for field in schema.properties],
        *schema.deal(schema.results, result_types, "result", given.get(RESULT_SIZES)),
    ]


def _sort(
    cls: type[Operation], properties: Attribute | None, attributes: DictionaryAttr | None
) -> tuple[dict[str, Any], dict[str, Attribute] | None]:
    if issubclass(cls, UnregisteredOp):
        return {"opaque_properties": properties}, dict(attributes.items()) if attributes else None
    if not isinstance(properties, DictionaryAttr | None):
        raise VerifyError(f"expects a dictionary of properties, not '{properties}'")
    schema = cls.schema
    given, unknown = sort_entries(schema, properties.items() if properties else ())
    if unknown and issubclass(cls, PartlyDeclared):
        given["opaque_properties"] = DictionaryAttr(unknown)
    elif unknown:
        raise VerifyError(f"has no property '{min(unknown)}'")
    more, discardable = sort_entries(schema, attributes.items()) if attributes else ({}, None)
    given |= more
    for key, name in _required(schema):
        if key not in given:
            raise VerifyError(f"requires attribute '{name}'")
    return given, discardable


@lru_cache(1024)
def _required(schema: Schema) -> list[tuple[str, str]]:
    """The properties that must be given: each one's key once sorted, and its name in the text."""
    required = [(f.name, f.mlir_name) for f in schema.properties if f.is_required]
    return required + [(name, name) for name in size_names(schema)]


@lru_cache(1024)
def _checked_arities(schema: Schema, count: int, sizes: Sequence[int] | None) -> list[Arity]:
    """Those of the operand fields, which must fit `count` operands; none if all are single."""
    schema.deal(schema.operands, range(count), "operand", sizes)
    arities = [field.arity for field in schema.operands]
    return [] if set(arities) <= {Arity.ONE} else arities


def _divider(schema: Schema, given: dict[str, Any], count: int) -> _Divide | None:
    """What turns the flat operands into the op's fields; None where each is a field of its own."""
    fields, sizes = schema.operands, given.get(OPERAND_SIZES)
    arities = _checked_arities(schema, count, sizes)
    if arities == _ONE_LIST:
        return lambda values: (values,)
    if not arities:
        return None

    def divide(values: Sequence[Value]) -> Sequence[Any]:
        dealt = schema.deal(fields, values, "operand", sizes)
        for position, field in enumerate(fields):
            if field.arity is Arity.NESTED:
                flat, lengths = dealt[position], given[field.options.segments or ""]
                if sum(lengths) != len(flat) or min(lengths, default=0) < 0:
                    raise VerifyError(f"'{field.options.segments}' does not fit its operands")
                ends = accumulate(lengths, initial=0)
                dealt[position] = tuple([flat[start:end] for start, end in pairwise(ends)])
        return dealt

    return divide


def generic_reader(parser: Parser, cls: type[Operation]) -> Callable[[], Operation]:
    text, assemble, resolve = parser.text, cls.assemble, parser.resolve
    match = stored_regex(_OPERANDS + STRETCH).match
    memo: dict[str, _Rest] = {}

    def read() -> Operation:
        found = match(text, parser.pos)
        if found is None:
            parser.delimited("(", ")", parser.operand)
            raise parser.error("expected a list of operands")
        first, second, many, key, inner = found.groups()
        names = (first, second) if second else (first,) if first else split_names(many)
        rest = memo.get(key)
        if rest is not None and rest.length and len(names) == len(rest.types):
            parser.pos = found.end() + rest.length
        else:
            parser.pos = found.end()
            rest = _Rest(parser, cls, len(names))
            if rest.length and rest.length <= len(inner):
                memo[key] = rest
        values = tuple(map(resolve, names, rest.types))
        op = assemble(*(rest.divide(values) if rest.divide else values), *rest.fields)
        op._attributes = rest.attributes or None
        return op

    return read
