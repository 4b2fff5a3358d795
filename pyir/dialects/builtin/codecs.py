"""How plain Python values in fields are stored as attributes, and spelt in custom syntax.

The annotation picks the codec: `int` is an i64 attribute, `Sequence[int]` an `array<i64>`, and so
on. `Annotated[int, NumberCodec(i32)]` picks another, and a dialect may write its own.
"""

from __future__ import annotations

from collections.abc import Sequence
from enum import Enum
from typing import TYPE_CHECKING, Annotated, Any, TypeAlias

from pyir.ir import Attribute, SymbolRefAttr, Type, VerifyError
from pyir.ir.constraints import class_of, item_hint, split_annotated, split_optional
from pyir.ir.symbol_refs import REFERS_TO_SYMBOL

from .attributes import AnyInteger, ArrayAttr, FloatAttr, IntegerAttr, StringAttr, UnitAttr
from .elements import DenseArrayAttr
from .types import FloatType, IntegerType, f32, f64, i1, i32, i64, index

if TYPE_CHECKING:
    from pyir.parser import Parser
    from pyir.printer import Printer


class Directive:
    """Handwritten syntax within a format: `custom<Name>($a, type($b), ref($c))`.

    `parse` gets the `ref` arguments and returns the others: one alone, or several as a tuple.
    It returns operands as their names. `spell` gets all arguments.
    """

    def parse(self, parser: Parser, /, *args: Any, **kwargs: Any) -> Any:
        raise TypeError(f"{type(self).__name__} defines no `parse`")

    def spell(self, printer: Printer, /, *args: Any, **kwargs: Any) -> str:
        raise TypeError(f"{type(self).__name__} defines no `spell`")

    def is_next(self, parser: Parser) -> bool:
        """Whether its text comes next. Needed only where it starts an optional group."""
        raise TypeError(f"{type(self).__name__} cannot start an optional group")


class Dimensions(Directive):
    """`4x?x`, as in a shaped type. Every format can use it without importing it."""

    def parse(self, parser: Parser) -> Sequence[int]:
        return parser.dimensions()

    def spell(self, printer: Printer, shape: Sequence[int]) -> str:
        return printer.dimensions(shape)


class Codec(Directive):
    """Converts one field. Its syntax is that of the stored attribute, unless overridden."""

    def to_attribute(self, value: Any) -> Attribute | None:
        """None means that the property is left out."""
        return value

    def from_attribute(self, attribute: Attribute) -> Any:
        """Raises `VerifyError` for an attribute of the wrong kind."""
        return attribute

    def parse(self, parser: Parser) -> Any:
        return self.from_attribute(parser.attribute())

    def spell(self, printer: Printer, value: Any) -> str:
        return printer.attribute(self.to_attribute(value) or UnitAttr())

    def is_next(self, parser: Parser) -> bool:
        return parser.attribute_is_next()


def expect_kind(attribute: Attribute, kind: Any, described: str, fits: Any = None) -> Any:
    """`attribute`, if it is of class `kind` and `fits` accepts it; for `from_attribute`."""
    if not isinstance(attribute, kind) or (fits and not fits(attribute)):
        raise VerifyError(f"must be {described}, not '{attribute}'")
    return attribute


class AttributeCodec(Codec):
    """For a field that holds an attribute. A dialect's own is spelt without its `#name`."""

    def __init__(self, kind: type[Attribute], qualified: bool) -> None:
        self.kind = kind
        self.is_stripped = not qualified and "." in kind.mnemonic and not issubclass(kind, Type)

    def from_attribute(self, attribute: Attribute) -> Attribute:
        if self.kind.holds_for(attribute):
            return attribute
        return expect_kind(attribute, self.kind, self.kind.mnemonic or self.kind.__name__)

    def parse(self, parser: Parser) -> Attribute:
        if self.is_stripped and not parser.peek("#"):
            return self.kind.parse(parser)
        is_type = issubclass(self.kind, Type)
        return self.from_attribute(parser.type() if is_type else parser.attribute())

    def spell(self, printer: Printer, value: Attribute) -> str:
        stripped = self.is_stripped and not value.alias_name() and value.spell(printer)
        return stripped or printer.attribute(value)

    def is_next(self, parser: Parser) -> bool:
        if issubclass(self.kind, Type):
            return parser.type_is_next()
        if issubclass(self.kind, SymbolRefAttr):
            return parser.peek("@")
        return (self.is_stripped and parser.peek("<")) or parser.attribute_is_next()


class NumberCodec(Codec):
    """An `int`, `float` or `bool`, stored as an attribute of one type and spelt without it."""

    def __init__(self, type: AnyInteger | FloatType) -> None:
        self.type: Any = type
        self.kind: Any = FloatAttr if isinstance(type, FloatType) else IntegerAttr

    def __call__(self, value: Any) -> bool:
        """As a constraint: whether storing `value` loses nothing."""
        return self.kind is FloatAttr or self.kind(value, self.type).value == value

    def to_attribute(self, value: Any) -> Any:
        attribute = self.kind(value, self.type)
        if self.kind is IntegerAttr and attribute.value != value:
            raise VerifyError(f"{value} does not fit in '{self.type}'")
        return attribute

    def from_attribute(self, attribute: Any) -> Any:
        if not isinstance(attribute, self.kind) or attribute.type is not self.type:
            raise VerifyError(f"must be a number of type {self.type}, not '{attribute}'")
        return bool(attribute.value) if self.type is i1 else attribute.value

    def parse(self, parser: Parser) -> Any:
        return self.from_attribute(parser.attribute(self.type))

    def spell(self, printer: Printer, value: Any) -> str:
        return printer.without_type(self.to_attribute(value))

    def is_next(self, parser: Parser) -> bool:
        if self.type is i1:
            return parser.peek("true") or parser.peek("false")
        return parser.text[(at := parser.offset()) : at + 1] in tuple("-0123456789")


class UnitCodec(Codec):
    def to_attribute(self, value: bool) -> Attribute | None:
        return UnitAttr() if value else None

    def from_attribute(self, attribute: Attribute) -> bool:
        return bool(expect_kind(attribute, UnitAttr, "a unit attribute"))


class StringCodec(Codec):
    def to_attribute(self, value: str) -> Attribute:
        return StringAttr(value)

    def from_attribute(self, attribute: Attribute) -> str:
        return expect_kind(attribute, StringAttr, "a string").value

    def parse(self, parser: Parser) -> str:
        return parser.string() if parser.peek('"') else super().parse(parser)

    def is_next(self, parser: Parser) -> bool:
        return parser.peek('"')


class SymbolNameCodec(StringCodec):
    """Stored as a string, and spelt `@name`."""

    def parse(self, parser: Parser) -> str:
        return parser.symbol_name()

    def spell(self, printer: Printer, value: str) -> str:
        return printer.symbol(value)

    def is_next(self, parser: Parser) -> bool:
        return parser.peek("@")


class SymbolRefCodec(SymbolNameCodec):
    def to_attribute(self, value: str) -> Attribute:
        return SymbolRefAttr(value)

    def from_attribute(self, attribute: Attribute) -> str:
        if not isinstance(attribute, SymbolRefAttr) or attribute.nested:
            raise VerifyError(f"must be a flat symbol reference, not '{attribute}'")
        return attribute.root


class ListCodec(Codec):
    """A sequence, stored as `[a, b]`, or as `array<T: a, b>` if `dense` gives a `T`."""

    def __init__(
        self, item: Codec, dense: IntegerType | FloatType | None = None, brackets: bool = True
    ) -> None:
        self.item, self.dense, self.brackets = item, dense, brackets

    @classmethod
    def dense_array(cls, type: IntegerType | FloatType) -> ListCodec:
        return cls(NumberCodec(type), type)

    def without_brackets(self) -> ListCodec:
        return ListCodec(self.item, self.dense, brackets=False)

    def to_attribute(self, value: Sequence[Any]) -> Attribute:
        if self.dense:
            return DenseArrayAttr(value, self.dense)
        return ArrayAttr([self.item.to_attribute(item) or UnitAttr() for item in value])

    def from_attribute(self, attribute: Attribute) -> tuple[Any, ...]:
        if not self.dense:
            items = expect_kind(attribute, ArrayAttr, "an array")
            return tuple([self.item.from_attribute(item) for item in items])
        if not isinstance(attribute, DenseArrayAttr) or attribute.element_type is not self.dense:
            raise VerifyError(f"must be an array<{self.dense}>, not '{attribute}'")
        return tuple(map(bool, attribute)) if self.dense is i1 else attribute.values

    def parse(self, parser: Parser) -> tuple[Any, ...]:
        def item() -> Any:
            return self.item.parse(parser)

        if not self.brackets:
            return tuple(parser.comma_separated(item)) if self.item.is_next(parser) else ()
        return (
            super().parse(parser) if parser.peek("#") else tuple(parser.delimited("[", "]", item))
        )

    def spell(self, printer: Printer, value: Sequence[Any]) -> str:
        text = ", ".join([self.item.spell(printer, item) for item in value])
        return f"[{text}]" if self.brackets else text

    def is_next(self, parser: Parser) -> bool:
        return parser.peek("[") if self.brackets else self.item.is_next(parser)


def codec_for(hint: Any, *, on_op: bool = True, qualified: bool = False) -> Codec:
    """The codec of a field. Within an attribute, enums are spelt as bare keywords."""
    hint, extras = split_annotated(hint)
    for extra in reversed(extras):
        if isinstance(extra, Codec):
            return extra
        if extra is REFERS_TO_SYMBOL:
            return SymbolRefCodec()
    inner, is_optional = split_optional(hint)
    if is_optional:
        return codec_for(inner, on_op=on_op, qualified=qualified)
    if (item := item_hint(hint)) is not None:
        each = codec_for(item, on_op=on_op, qualified=True)
        if item in (int, float, bool):
            return ListCodec.dense_array({int: i64, float: f64, bool: i1}[item])
        return ListCodec(each)
    kind = class_of(hint)
    if issubclass(kind, Enum):
        from .enums import codec_of_enum

        return codec_of_enum(kind).styled(bare=not on_op, qualified=qualified)
    if issubclass(kind, Attribute):
        return AttributeCodec(kind, qualified)
    if kind in (int, float, bool):
        return NumberCodec({int: i64, float: f64, bool: i1}[kind])
    if kind is str:
        return StringCodec()
    raise TypeError(f"no attribute stores a {hint}; annotate the field with a Codec")


I32: TypeAlias = Annotated[int, NumberCodec(i32), "a 32-bit integer"]
Index: TypeAlias = Annotated[int, NumberCodec(index), "an index"]
F32: TypeAlias = Annotated[float, NumberCodec(f32)]
Unit: TypeAlias = Annotated[bool, UnitCodec()]
"""A flag that is stored by being present."""
SymbolName: TypeAlias = Annotated[str, SymbolNameCodec()]
I32Array: TypeAlias = Annotated[Sequence[int], ListCodec.dense_array(i32)]
IntList: TypeAlias = Annotated[Sequence[int], ListCodec(NumberCodec(i64))]
"""Stored as `[1, 2]`, where a plain `Sequence[int]` is stored as `array<i64: 1, 2>`."""
