"""The syntax that structured ops share, such as `ins(...) outs(...)`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from pyir.dialects.builtin import DictionaryAttr
from pyir.ir import Value, require

if TYPE_CHECKING:
    from pyir.parser import Parser
    from pyir.printer import Printer

    from .structured import Structured


def parse_operands(
    parser: Parser,
) -> tuple[DictionaryAttr | None, Sequence[Value[Any]], Sequence[Value[Any]]]:
    """Reads `<{properties}> {attributes} ins(...) outs(...)`, of which any part may be missing."""
    properties = None
    if parser.accept("<"):
        properties = parser.dictionary()
        parser.expect(">")
    attributes = merged(properties, parser.attr_dict())
    return attributes, _parse_group(parser, "ins"), _parse_group(parser, "outs")


def _parse_group(parser: Parser, keyword: str) -> Sequence[Value]:
    if not parser.accept(keyword):
        return ()
    parser.expect("(")
    at, names = parser.offset(), parser.operands()
    parser.expect(":")
    types = parser.types()
    parser.expect(")")
    if len(names) != len(types):
        raise parser.error(f"'{keyword}' has {len(names)} operands but {len(types)} types", at)
    return parser.resolve_all(names, types)


def merged(first: DictionaryAttr | None, second: DictionaryAttr | None) -> DictionaryAttr | None:
    if not (first and second):
        return first or second
    for name in second:
        require(name not in first, f"has the attribute '{name}' more than once")
    return DictionaryAttr([*first.items(), *second.items()])


def spell_operands(printer: Printer, op: Structured) -> str:
    groups = (" ins", op.inputs), (" outs", op.outputs)
    return "".join(
        [f"{word}({printer.values(vs)} : {printer.types_of(vs)})" for word, vs in groups if vs]
    )


def parse_list(parser: Parser, name: str) -> list[int]:
    """Reads `name = [1, 2]`."""
    parser.expect(name)
    parser.expect("=")
    return parser.delimited("[", "]", parser.integer)


def spell_list(op: Structured, name: str) -> str:
    return f" {name} = {list(getattr(op, name))} "
