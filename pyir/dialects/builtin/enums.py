"""Python enums and flags as properties and attributes."""

from __future__ import annotations

from collections.abc import Callable
from enum import Enum, Flag
from types import new_class
from typing import TYPE_CHECKING, Any, Generic, Self

from pyir.ir import Attribute, TypeVar, VerifyError

from .attributes import IntegerAttr
from .codecs import Codec
from .types import IntegerType, i64

if TYPE_CHECKING:
    from pyir.parser import Parser
    from pyir.printer import Printer

EnumT = TypeVar("EnumT", bound=Enum, covariant=True, default=Enum)
_EnumClass = TypeVar("_EnumClass", bound=type[Enum])


class EnumAttr(Attribute, Generic[EnumT]):
    """Boxes a member of an enum that has a name, for places that take any attribute."""

    value: EnumT

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        return cls(_by_attribute[cls].parse(parser))

    def spell(self, printer: Printer) -> str:
        codec = codec_of_enum(type(self.value))
        return " " * (not codec.brackets) + codec.spell(printer, self.value)


def _box(_: type, value: Enum) -> Attribute:
    boxed = codec_of_enum(type(value)).attribute_class
    if boxed is None:
        raise TypeError(f"{type(value).__name__} needs @enum_syntax(name) to be an attribute")
    return boxed(value)


type.__setattr__(EnumAttr, "__new__", _box)


class EnumCodec(Codec):
    def __init__(self, enum: Any, uppercase: bool = False) -> None:
        self.enum = enum
        self.attribute_class: Any = None
        self.stored_as, self.separator = i64, ", "
        self.brackets = self.qualified = False
        self.members: dict[str, Any] = {
            m.value if isinstance(m.value, str) else name if uppercase else name.lower(): m
            for name, m in enum.__members__.items()
        }
        self.words = {member: word for word, member in reversed(self.members.items())}

    def styled(self, bare: bool, qualified: bool) -> EnumCodec:
        variant = object.__new__(EnumCodec)
        vars(variant).update(vars(self))
        variant.brackets = self.brackets and not bare
        variant.qualified = qualified and not bare and bool(self.attribute_class)
        return variant

    def to_attribute(self, value: Any) -> Attribute:
        if self.attribute_class:
            return self.attribute_class(value)
        number = value.value if isinstance(value.value, int) else list(self.enum).index(value)
        return IntegerAttr(number, self.stored_as)

    def from_attribute(self, attribute: Any) -> Any:
        if type(attribute) is self.attribute_class:
            return attribute.value
        if not self.attribute_class:
            members = {self.to_attribute(member): member for member in self.words}
            if attribute in members:
                return members[attribute]
            if issubclass(self.enum, Flag) and getattr(attribute, "type", None) is self.stored_as:
                known = ~self.enum(0)
                if isinstance(attribute, IntegerAttr) and not attribute.value & ~known.value:
                    return self.enum(attribute.value)
        raise VerifyError(f"must be a {self.enum.__name__}, not '{attribute}'")

    def parse(self, parser: Parser) -> Any:
        if self.qualified or parser.peek("#"):
            return super().parse(parser)
        if self.brackets:
            parser.expect("<")
        value = self._member(parser)
        # A bare list of flags would swallow the comma before whatever follows it.
        separator = self.separator.strip() if self.brackets else "|"
        while isinstance(value, Flag) and parser.accept(separator):
            value |= self._member(parser)
        if self.brackets:
            parser.expect(">")
        return value

    def _member(self, parser: Parser) -> Any:
        at = parser.offset()
        word = parser.optional_keyword() or parser.optional_string()
        if word not in self.members:
            raise parser.error(f"expected one of: {', '.join(self.members)}", at)
        return self.members[word]

    def spell(self, printer: Printer, value: Any) -> str:
        if self.qualified:
            return super().spell(printer, value)
        separator = self.separator if self.brackets else "|"
        text = self.words.get(value) or separator.join([self.words[flag] for flag in value])
        return f"<{text}>" if self.brackets else text

    def is_next(self, parser: Parser) -> bool:
        if self.qualified or self.brackets:
            return parser.peek("#") or parser.peek("<")
        return any(map(parser.peek, self.members))


_by_attribute: dict[type, EnumCodec] = {}


def codec_of_enum(enum: Any) -> EnumCodec:
    if "__codec__" not in vars(enum):
        enum.__codec__ = EnumCodec(enum)
    return enum.__codec__


def enum_syntax(
    name: str | None = None,
    *,
    stored_as: IntegerType = i64,
    brackets: bool = True,
    separator: str = ", ",
    uppercase: bool = False,
) -> Callable[[_EnumClass], _EnumClass]:
    """Says how an enum is written. A member is its name in lower case, or its value if a string.

    With a `name`, a member is stored as `#dialect.name<member>`, or as `#dialect<name member>`
    without `brackets`. With none, it is stored as an integer, as is an enum with no decorator.
    """

    def declare(enum: _EnumClass) -> _EnumClass:
        codec = EnumCodec(enum, uppercase)
        codec.stored_as, codec.separator = stored_as, separator
        if name:
            body = {"__module__": enum.__module__}
            boxed = new_class("EnumAttr", (EnumAttr,), {"name": name}, lambda own: own.update(body))
            codec.attribute_class, codec.brackets = boxed, brackets
            _by_attribute[boxed] = codec
        type.__setattr__(enum, "__codec__", codec)
        return enum

    return declare
