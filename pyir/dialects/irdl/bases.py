"""The classes that the ops, types and attributes of an IRDL dialect derive from."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, Self

from pyir.dialects.builtin import MemRefElement, NoneType, TypedAttr, VectorElement
from pyir.ir import KW_ONLY, Attribute, Block, Operation, PartlyDeclared, Type, Value, require
from pyir.ir.declarations import fields_of
from pyir.ir.schema import Kind

from .variables import Arguments, Blocks, check_together

if TYPE_CHECKING:
    from pyir.parser import Parser
    from pyir.printer import Printer


class DynamicAttr(Attribute):
    """Written with its parameters, each a whole attribute, between angle brackets."""

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        has_list = parser.text.startswith("<", parser.pos)
        given = parser.delimited("<", ">", parser.attribute) if has_list else []
        count = len(fields_of(cls))
        require(len(given) == count, f"expected {count} parameters, but had {len(given)}")
        return cls(*given)

    def spell(self, printer: Printer) -> str:
        parameters = ", ".join(map(printer.attribute, self.field_values().values()))
        return parameters and f"<{parameters}>"

    def check_parameters(self, /, **hints: object) -> None:
        """For `check`: constraints that share variables, or that name classes defined later."""
        check_together((f"'{name}'", hint, getattr(self, name)) for name, hint in hints.items())


class DynamicType(DynamicAttr, Type): ...


class DynamicOp(Operation):
    """Written in the generic form, as mlir-opt writes the ops that it loads from IRDL."""

    properties_as_attributes = True

    def result_names(self) -> Sequence[str | None]:
        return ()


class TableGenOp(DynamicOp, PartlyDeclared):
    """Known only in outline: it may also have successors, and properties that are not declared."""

    _: KW_ONLY
    targets: Sequence[Block] = ()

    properties_as_attributes = False


def _subjects(op: Operation) -> Iterator[tuple[str, Any, Attribute]]:
    schema = op.schema
    for field in (*schema.properties, *schema.operands, *schema.results):
        for member in field.members(op):
            value: Any = member
            what = f"{field.kind.name.lower()} '{field.mlir_name}'"
            yield what, field.hint, value.type if isinstance(member, Value) else value


class SharedConstraints(Operation):
    """Enforces the `Same` marks of its fields."""

    def check_types(self) -> None:
        check_together(_subjects(self))


class RegionConstraints(Operation):
    """Enforces the `Blocks` and `Arguments` of its regions."""

    def check(self) -> None:
        arguments: list[tuple[str, Any, Attribute]] = []
        for field in self.schema.of_kind(Kind.REGION):
            what = f"region '{field.mlir_name}'"
            for region in field.members(self):
                for extra in field.extras:
                    if isinstance(extra, Blocks):
                        extra.check(what, region)
                    elif isinstance(extra, Arguments):
                        arguments += extra.subjects(what, region)
        if arguments:
            shared = _subjects(self) if isinstance(self, SharedConstraints) else ()
            check_together([*shared, *arguments])


def _read_verbatim(parser: Parser, mnemonic: str) -> str:
    """The text after the mnemonic, in `#dialect.mnemonic<...>` or `#dialect<mnemonic ...>`."""
    from pyir.parser.lalr import TextError
    from pyir.parser.lexical import body_end

    text, start = parser.text, parser.pos
    is_wrapped = not text.endswith(mnemonic, 0, start)
    bracket = text.rindex("<", 0, start) if is_wrapped else start
    if text.startswith("<", bracket):
        try:
            parser.pos = body_end(text, bracket, len(text)) - is_wrapped
        except TextError as error:
            raise parser.error(error.message, error.offset) from None

    def tidy(found: re.Match[str]) -> str:
        """Keeps strings, and writes out aliases, whose definitions the printer would drop."""
        return " " if found[0].isspace() else str(parser.aliases.get(found[0], found[0]))

    pattern = r'"(?:[^"\\]|\\.)*+"|\s+|[#!][\w$-]++(?![.<])'
    body = re.sub(pattern, tidy, text[start : parser.pos]).rstrip()
    require(body.isprintable(), "unexpected control character")
    return body


class VerbatimType(MemRefElement, VectorElement):
    """Its syntax is not known, so what follows its mnemonic is kept as text."""

    body: str = ""

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        return cls(_read_verbatim(parser, cls.mnemonic))

    def spell(self, printer: Printer) -> str:
        return self.body


class VerbatimAttr(TypedAttr[Type]):
    """Its syntax is not known, so what follows its mnemonic is kept as text."""

    body: str = ""
    type: Type = NoneType()

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        return cls(_read_verbatim(parser, cls.mnemonic), parser.suffix_type or NoneType())

    def spell(self, printer: Printer) -> str:
        return self.body
