"""What every dialect's functions and calls share, their syntax included."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Self

from pyir.ir import (
    EMPTY,
    KW_ONLY,
    Argument,
    Block,
    IsolatedFromAbove,
    Operation,
    Region,
    Symbol,
    SymbolRefAttr,
    SymbolUser,
    Type,
    Value,
    VerifyError,
    checks_value_attributes,
    lookup_symbol,
    require,
    types_of,
)

from .attributes import DictionaryAttr
from .types import FunctionType

if TYPE_CHECKING:
    from pyir.parser import Parser
    from pyir.printer import Printer

_VISIBILITIES = ("public", "private", "nested")
_IN_SIGNATURE = ("sym_name", "sym_visibility", "function_type", "arg_attrs", "res_attrs")


class FunctionLike(Symbol, IsolatedFromAbove):
    """A named function. Its body is empty if it is only declared."""

    function_type: FunctionType
    body: Region = EMPTY
    _: KW_ONLY
    arg_attrs: Sequence[DictionaryAttr] | None = None
    res_attrs: Sequence[DictionaryAttr] | None = None

    @property
    def is_declaration(self) -> bool:
        return self.body.is_empty

    @property
    def arguments(self) -> Sequence[Argument]:
        return self.body.arguments

    def add_entry_block(self) -> Block:
        return self.body.append(Block(self.function_type.inputs))

    def argument_attributes(self, position: int) -> DictionaryAttr:
        return self.arg_attrs[position] if self.arg_attrs else DictionaryAttr()

    def check(self) -> None:
        inputs, results = self.function_type.inputs, self.function_type.results
        for side, given, types in (
            ("argument", self.arg_attrs, inputs),
            ("result", self.res_attrs, results),
        ):
            if given is not None and len(given) != len(types):
                raise VerifyError(f"has {len(types)} {side}s, but attributes for {len(given)}")
            for entries, type in zip(given or (), types):
                for name, value in entries.items():
                    require("." in name, f"{side}s may only have dialect attributes")
                    if check := checks_value_attributes.find(name):
                        check(self, name, value, type)
        if not self.is_declaration and (actual := types_of(self.arguments)) != inputs:
            raise VerifyError(
                f"entry block takes ({', '.join(map(str, actual))}), "
                f"which does not match the function signature '{self.function_type}'"
            )

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        visibility = None if parser.peek("@") else next(filter(parser.accept, _VISIBILITIES), None)
        name = parser.symbol_name()
        arguments: list[Argument] = []

        def parameter() -> tuple[Type, DictionaryAttr | None]:
            if not parser.peek("%"):
                entry = parser.type(), parser.attr_dict()
                parser.argument_location(Argument(entry[0]))
                return entry
            arguments.append(argument := parser.argument())
            attributes = parser.attr_dict()
            parser.argument_location(argument)
            return argument.type, attributes

        at = parser.offset()
        inputs = parser.delimited("(", ")", parameter)
        if len(arguments) not in (0, len(inputs)):
            raise parser.error("either every argument has a name, or none has", at)
        results: list[tuple[Type, DictionaryAttr | None]] = []
        if parser.accept("->"):
            if parser.peek("("):
                results = parser.delimited("(", ")", lambda: (parser.type(), parser.attr_dict()))
            else:
                results = [(parser.type(), None)]
        at, attributes = parser.offset(), parser.attr_dict("attributes")
        for reserved in ("sym_name", "function_type", "sym_visibility") if attributes else ():
            if attributes and reserved in attributes:
                raise parser.error(f"'{reserved}' belongs in the signature, not here", at)
        body, at = Region(), parser.offset()
        if parser.peek("{") and (body := parser.region(arguments)).is_empty:
            raise parser.error("expected non-empty function body", at)
        return parser.build(
            cls,
            attributes,
            sym_name=name,
            sym_visibility=visibility,
            function_type=FunctionType([t for t, _ in inputs], [t for t, _ in results]),
            body=body,
            arg_attrs=_dictionaries(inputs),
            res_attrs=_dictionaries(results),
        )

    def spell(self, printer: Printer) -> str:
        inputs, results = self.function_type.inputs, self.function_type.results
        notes, result_notes = (
            [printer.entries(each.items()) for each in given] if given else [""] * len(types)
            for given, types in ((self.arg_attrs, inputs), (self.res_attrs, results))
        )
        if self.is_declaration:
            parameters = [printer.type(type) + note for type, note in zip(inputs, notes)]
        else:
            parameters = list(map(printer.argument, self.arguments, notes))
        text = f" {self.sym_visibility}" if self.sym_visibility else ""
        text += f" {printer.symbol(self.sym_name)}({', '.join(parameters)})"
        if any(result_notes):
            text += f" -> ({', '.join(printer.type(t) + n for t, n in zip(results, result_notes))})"
        elif results:
            text += f" -> {printer.result_types(results)}"
        text += printer.attr_dict(self, _IN_SIGNATURE, "attributes")
        return (
            text if self.is_declaration else f"{text} {printer.region(self.body, arguments=False)}"
        )


def _dictionaries(entries: list[tuple[Type, DictionaryAttr | None]]) -> list[DictionaryAttr] | None:
    if not any(given and len(given) for _, given in entries):
        return None
    return [given or DictionaryAttr() for _, given in entries]


class CallLike(SymbolUser):
    """Calls the function that its `callee` field names, with all its operands."""

    @property
    def callee_reference(self) -> str | SymbolRefAttr:
        call: Any = self
        return call.callee

    @property
    def call_arguments(self) -> Sequence[Value]:
        return self.operands

    def resolve_callee(self) -> FunctionLike | None:
        found: Operation | None = lookup_symbol(self, self.callee_reference)
        return found if isinstance(found, FunctionLike) else None

    def check_symbols(self) -> None:
        callee = self.resolve_callee()
        if callee is None:
            raise VerifyError(f"'{self.callee_reference}' does not reference a valid function")
        signature = callee.function_type
        passed, returned = types_of(self.call_arguments), self.result_types
        if passed != signature.inputs or returned != signature.results:
            raise VerifyError(
                f"has type '{FunctionType(passed, returned)}', but its callee has '{signature}'"
            )
