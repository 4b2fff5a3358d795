"""Reads types, attributes and locations, and the aliases that stand for them."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from functools import cache
from typing import Any, TypeAlias, TypeVar

from pyir.dialects.builtin import (
    AffineMap,
    DictionaryAttr,
    NoneType,
    OpaqueAttr,
    OpaqueType,
    TypedAttr,
)
from pyir.ir import Attribute, Location, Source, Type, VerifyError, registry
from pyir.ir.cache import stored_regex
from pyir.ir.limits import MAX_NESTING

from .builder import AttributeBuilder
from .cursor import Cursor
from .lalr import TOO_DEEP, Grammar, TextError, UnexpectedText
from .lexical import body_end
from .resources import ExternalResources, read_file_metadata

_Operand = TypeVar("_Operand")
_MapOfNames: TypeAlias = tuple[AffineMap, list[tuple[str, int]]]
"""A map and the names of its operands, each with its offset from the start of the map."""

GRAMMAR = Grammar(
    [
        os.path.join(os.path.dirname(__file__), f"{part}.lark")
        for part in ("types", "attributes", "affine", "locations")
    ],
    starts=[
        *("type", "attribute", "attribute_of_given_type", "dictionary", "location"),
        *("dimensions", "affine_sum"),
    ],
)

# Guesses at how far a spelling reaches, so that it can be looked up before it is parsed. A wrong
# guess only costs time: a spelling is remembered only if a parse ended just where its guess did,
# and no guess matches where the text after it could make it longer.
_PLAIN = r"[^<>\n]{0,400}+"
_ANGLED = rf"<{_PLAIN}(?:(?:(?<=-)>|<{_PLAIN}(?:(?<=-)>{_PLAIN})?+>){_PLAIN}){{0,9}}+>"
_PARENTHESISED = r"\([^()\n]{0,999}+\)"
_ENDS = r"(?![\w$.<(+-])"
_TYPE = rf"(?:{_PARENTHESISED} -> )?+(?:[\w!.]++(?:{_ANGLED})?+|{_PARENTHESISED})"
_BRACKETED = r"\{[^{}\n]{0,999}+\}|\[[^\[\]\n]{0,999}+\]"
_SIMPLE = rf'(?:"[^"\n]{{0,400}}+"|[\w#@.+-]++(?:{_ANGLED})?+)'
_GUESSES = {
    "type": _TYPE + _ENDS,
    "dictionary": _BRACKETED,
    "attribute": rf"{_BRACKETED}|{_SIMPLE}(?: : \w++(?:<{_PLAIN}>)?+)?+{_ENDS}(?!\s*:)",
    "attribute_of_given_type": rf"{_SIMPLE}{_ENDS}(?!\s*::)",
}
_LONGEST_SUBSCRIPTS = 400

_SYMBOL_NAME = r"(?a)\s*([#!][\w$.-]+)"
_match_location_alias = re.compile(r"\s*loc\s*\(\s*#([\w$-]+)\s*\)", re.ASCII).match


@cache
def _guesser(start: str) -> Callable[[str, int], re.Match[str] | None]:
    return stored_regex(rf"\s*+({_GUESSES[start]})").match


class AttributeParser(Cursor):
    def __init__(self, source: Source, allow_unregistered: bool = False) -> None:
        super().__init__(source)
        self.allow_unregistered = allow_unregistered
        self.aliases: dict[str, Attribute] = {}
        """What each `#name` and `!name` stands for, under its name with that prefix."""
        self.external_resources: ExternalResources = {}
        self.suffix_type: Type | None = None
        """While the body of a dialect's `TypedAttr` is read, the type that follows that body."""
        self._builder = AttributeBuilder(self.text, self._dialect_symbol)
        self._remembered: dict[tuple[str, str, Type | None], Any] = {}
        self._subscripts: dict[str, _MapOfNames] = {}
        self._depth = 0

    def dialect_body(self, cls: type[Attribute]) -> Attribute:
        """Reads what follows the mnemonic of a dialect's type or attribute."""
        raise NotImplementedError

    def _parse(self, start: str) -> Any:
        try:
            value, self.pos = GRAMMAR.parse(start, self.text, self.pos, self._builder, self._depth)
        except UnexpectedText as error:
            self.pos = error.offset
            self.optional_string()  # If a broken string is in the way, that is the better message.
            raise self.missing(_summary(error), error.offset) from None
        except TextError as error:
            raise self.error(error.message, error.offset) from None
        return value

    def _recall(self, start: str, type: Type | None = None) -> Any:
        """Parses a `start`, unless the same spelling has been parsed before."""
        if not (guess := _guesser(start)(self.text, self.pos)):
            return self._parse(start)
        key = start, guess[1], type
        if (value := self._remembered.get(key)) is not None:
            self.pos = guess.end()
            return value
        value = self._parse(start)
        if self.pos == guess.end():
            self._remembered[key] = value
        return value

    def type(self) -> Type:
        return self._recall("type")

    def type_is_next(self) -> bool:
        return GRAMMAR.begins("type", self.text, self.pos)

    def optional_type(self) -> Type | None:
        return self.type() if self.type_is_next() else None

    def attribute(self, type: Type | None = None) -> Attribute:
        """If a `type` is given, a literal takes that one, and no `: type` is read after it."""
        if type is None:
            return self._recall("attribute")
        self._builder.type_from_context = type
        return self._recall("attribute_of_given_type", type)

    def attribute_is_next(self) -> bool:
        return GRAMMAR.begins("attribute", self.text, self.pos)

    def dictionary(self) -> DictionaryAttr:
        return self._recall("dictionary")

    def dimensions(self) -> list[int]:
        """The sizes in `4x?x`, of which there may be none. Each is followed by an `x`."""
        return self._parse("dimensions")

    def location(self) -> Location:
        return self._parse("location")

    def trailing_location(self) -> Location | str:
        """Reads `loc(...)`. An alias that is not defined yet gives its name, to resolve later."""
        if not (found := _match_location_alias(self.text, self.pos)):
            return self.location()
        self.pos, name = found.end(), found[1]
        return (
            self.resolve_location(name, found.start(1) - 1) if "#" + name in self.aliases else name
        )

    def resolve_location(self, name: str, offset: int) -> Location:
        location = self.aliases.get("#" + name)
        if not isinstance(location, Location):
            problem = "was never defined" if location is None else "is not a location"
            raise self.error(f"location alias '#{name}' {problem}", offset)
        return location

    def affine_map_of_values(
        self, operand: Callable[[str, int], _Operand], open: str = "[", close: str = "]"
    ) -> tuple[AffineMap, list[_Operand]]:
        """Reads `[%i + symbol(%n), 2]`, giving the map and its operands, dimensions first.

        `operand` gets each distinct value's name, such as `%i` or `%pair#1`, and its offset.
        """
        start = self.offset()
        key = self.text[start : self.text.find(close, start, start + _LONGEST_SUBSCRIPTS) + 1]
        if known := self._subscripts.get(key):
            self.pos = start + len(key)
        else:
            known = self._affine_values(
                lambda: self.delimited(open, close, lambda: self._parse("affine_sum"))
            )
            if self.pos == start + len(key):
                self._subscripts[key] = known
        return known[0], [operand(name, start + offset) for name, offset in known[1]]

    def affine_expr_of_values(
        self, operand: Callable[[str, int], _Operand]
    ) -> tuple[AffineMap, list[_Operand]]:
        """The same for one expression without brackets, which gives a map with one result."""
        start = self.offset()
        map, values = self._affine_values(lambda: [self._parse("affine_sum")])
        return map, [operand(name, start + offset) for name, offset in values]

    def _affine_values(self, read: Callable[[], list[Any]]) -> _MapOfNames:
        start, values = self.offset(), self._builder.begin_values()
        results = read()
        names = [(name, offset - start) for name, offset in values.dims + values.symbols]
        return AffineMap(len(values.dims), len(values.symbols), results), names

    def alias_definition(self) -> None:
        """Reads `#name = attribute` or `!name = type`."""
        start = self.offset()
        if not (found := re.compile(_SYMBOL_NAME).match(self.text, start)):
            raise self.error("expected an alias name")
        self.pos, name = found.end(), found[1]
        if "." in name:
            raise self.error("names with a '.' are reserved for dialect-defined names", start)
        if name in self.aliases:
            raise self.error(f"redefinition of alias '{name}'", start)
        self.expect("=")
        value = self._parse("attribute" if name[0] == "#" else "type")
        try:
            self._builder.limit_height(value)
        except VerifyError as error:
            raise self.error(error.message, start) from None
        self.aliases[name] = value

    def file_metadata(self) -> None:
        """Reads `{-# ... #-}`."""
        read_file_metadata(self, self._builder.resource, self.external_resources)

    def _dialect_symbol(self, start: int, end: int, depth: int) -> tuple[Attribute, int]:
        """Reads on from a `#name` or `!name`: an alias, `#dialect.name<...>` or `#dialect<...>`."""
        name = self.text[start:end]
        if "." not in name and not self.text.startswith("<", end):
            if name not in self.aliases:
                hint = registry.did_you_mean(name, self.aliases)
                raise self.error(f"undefined symbol alias id '{name[1:]}'{hint}", start)
            return self.aliases[name], end
        if depth >= MAX_NESTING:
            raise self.error(TOO_DEEP, start)
        outer = self._depth, self.suffix_type
        self.pos, self._depth = end, depth + 1
        try:
            dialect = name[1:].partition(".")[0]
            is_registered = registry.is_registered_dialect(dialect)
            read = self._registered_symbol if is_registered else self._opaque_symbol
            return read(name, dialect, start), self.pos
        except VerifyError as error:
            raise self.error(error.message, start) from None
        finally:
            self._depth, self.suffix_type = outer

    def _optional_suffix(self, name: str) -> Type | None:
        return self.type() if name[0] == "#" and self.accept(":") else None

    def _skip_body(self) -> None:
        if self.text.startswith("<", self.pos):
            self.pos = body_end(self.text, self.pos, len(self.text))

    def _registered_symbol(self, name: str, dialect: str, start: int) -> Attribute:
        body, is_wrapped = self.pos, "." not in name
        if is_wrapped:
            self.expect("<")
        mnemonic = f"{dialect}.{self.keyword()}" if is_wrapped else name[1:]
        cls = (registry.find_type if name[0] == "!" else registry.find_attribute)(mnemonic)
        if cls is None and dialect in registry.open_dialects:
            self.pos = body
            return self._opaque_symbol(name, dialect, start)
        if cls is None:
            kind, known = (
                ("type", registry.types) if name[0] == "!" else ("attribute", registry.attributes)
            )
            hint = registry.did_you_mean(mnemonic, known)
            raise self.error(f"unknown {kind} '{mnemonic}' in dialect '{dialect}'{hint}", start)
        if TypedAttr in cls.__mro__:
            resume, self.pos = self.pos, body
            self._skip_body()
            self.suffix_type, self.pos = self._optional_suffix(name), resume
        value = self.dialect_body(cls)
        if is_wrapped:
            self.expect(">")
        suffix = self._optional_suffix(name)
        if suffix and suffix is not (own := getattr(value, "type", suffix)):
            raise self.error(f"this attribute has type '{own}', not '{suffix}'", start)
        return value

    def _opaque_symbol(self, name: str, dialect: str, start: int) -> Attribute:
        if not re.fullmatch(r"[A-Za-z_][\w$]*", dialect):
            raise self.error(f"invalid dialect namespace '{dialect}'", start)
        if not (self.allow_unregistered or dialect in registry.open_dialects):
            hint = registry.did_you_mean(dialect, registry.dialect_names())
            hint = hint or "; pass --allow-unregistered-dialect to keep it as text"
            raise self.error(f"'{name}' is from the unregistered dialect '{dialect}'{hint}", start)
        self._skip_body()
        data = self.source.text[start + len(dialect) + 2 : self.pos - ("." not in name)]
        data = data.replace("\r\n", "\n")
        if name[0] == "!":
            return OpaqueType(dialect, data)
        return OpaqueAttr(dialect, data, self._optional_suffix(name) or NoneType())


def _summary(error: UnexpectedText) -> str:
    """Names a whole construct in place of the many tokens that can start it."""
    for token, construct in (
        ("'unit'", "attribute value"),
        ("'tensor'", "type" if "'('" in error.expected else "non-function type"),
        ("'callsite'", "location"),
        ("symbol keyword", "affine expression"),
    ):
        if token in error.expected:
            return f"expected {construct}"
    return error.message
