"""The attributes that describe a target: tables keyed by strings and types."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeAlias

from pyir.ir import Attribute, Type, VerifyError, require

if TYPE_CHECKING:
    from pyir.parser import Parser
    from pyir.printer import Printer

Key: TypeAlias = str | Type


@lru_cache
def spell_key(key: Key) -> str:
    """Types in keys are always written in full, never through an alias."""
    from pyir.printer import Printer

    return Printer.string(key) if isinstance(key, str) else str(key)


def _optional_key(parser: Parser) -> Key | None:
    text = parser.optional_string()
    return parser.optional_type() if text is None else text


class EntryAttr(Attribute, name="dlti.dl_entry"):
    """One key and its value."""

    key: Key
    value: Attribute

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        parser.expect("<")
        if (key := _optional_key(parser)) is None:
            raise parser.error("expected a type or a quoted string")
        parser.expect(",")
        value = parser.attribute()
        parser.expect(">")
        return cls(key, value)

    def spell(self, printer: Printer) -> str:
        return f"<{spell_key(self.key)}, {printer.attribute(self.value)}>"


class Queryable(Attribute):
    """An attribute that `query` can look keys up in."""

    def get(self, key: Key) -> Attribute | None:
        raise NotImplementedError


class Table(Queryable):
    """Built from a mapping or from entries, whose order it keeps."""

    entries: Sequence[EntryAttr] = ()

    separators: ClassVar[Sequence[str]] = ("=",)

    if TYPE_CHECKING:

        def __init__(self, entries: Mapping[Any, Attribute] | Iterable[EntryAttr] = ()) -> None: ...

    @classmethod
    def normalize(cls, entries: Any) -> tuple[Any]:
        is_mapping = hasattr(entries, "items")
        return ([EntryAttr(*pair) for pair in entries.items()] if is_mapping else entries,)

    def get(self, key: Key) -> Attribute | None:
        return next((entry.value for entry in self.entries if entry.key == key), None)

    def items(self) -> list[tuple[Key, Attribute]]:
        return [(entry.key, entry.value) for entry in self.entries]

    def check(self) -> None:
        seen: set[Key] = set()
        for key, value in self.items():
            self.check_entry(key, value, is_repeated=key in seen)
            seen.add(key)

    def check_entry(self, key: Key, value: Attribute, is_repeated: bool) -> None:
        require(key != "", "empty string as DLTI key is not allowed")
        if is_repeated:
            raise VerifyError(f"repeated DLTI key: {spell_key(key)}")

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        def entry() -> EntryAttr:
            at = parser.offset()
            if (key := _optional_key(parser)) is not None:
                if not any(map(parser.accept, cls.separators)):
                    raise parser.missing("expected '='")
                return EntryAttr(key, parser.attribute())
            if not isinstance(whole := parser.attribute(), EntryAttr):
                raise parser.error("expected 'key = value' or a #dlti.dl_entry", at)
            return whole

        return cls(parser.delimited("<", ">", entry))

    def spell(self, printer: Printer) -> str:
        entries = [f"{spell_key(e.key)} = {printer.spelled[e.value]}" for e in self.entries]
        return f"<{', '.join(entries)}>"


class MapAttr(Table, name="dlti.map"):
    """Any facts about a target."""


class DataLayoutSpec(Table, name="dlti.dl_spec"):
    """How values lie in memory. `DataLayout` reads it from the modules around an op."""


class TargetDeviceSpec(Table, name="dlti.target_device_spec"):
    """The properties of one device."""

    def check(self) -> None:
        require(self.entries, "no DLTI entries provided")
        require(
            all(isinstance(e.key, str) for e in self.entries), "type as DLTI key is not allowed"
        )


class TargetSystemSpec(Table, name="dlti.target_system_spec"):
    """A `TargetDeviceSpec` for each device, by its ID."""

    separators = ("=", ":")  # The first published spelling has a colon.

    def check(self) -> None:
        require(self.entries, "no DLTI entries provided")

    def check_entry(self, key: Key, value: Attribute, is_repeated: bool) -> None:
        require(isinstance(key, str), "non-string key of DLTI system spec")
        if not isinstance(value, TargetDeviceSpec):
            raise VerifyError(f"the value for {spell_key(key)} is not a DLTI device spec")
        if is_repeated:
            raise VerifyError(f"repeated device ID in dlti.target_system_spec: {spell_key(key)}")


class FunctionPointerAlignment(Attribute, name="dlti.function_pointer_alignment"):
    """In bits. If `function_dependent`, it is also a multiple of the function's own alignment."""

    alignment: int
    function_dependent: bool

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        parser.expect("<")
        at, alignment = parser.offset(), parser.integer()
        if not -(2**63) <= alignment < 2**64:
            raise parser.error("integer value too large", at)
        for token in (",", "function_dependent", "="):
            parser.expect(token)
        is_dependent = parser.accept("true") or parser.accept("1")
        if not (is_dependent or parser.accept("false") or parser.accept("0")):
            raise parser.error("expected 'true' or 'false'")
        parser.expect(">")
        return cls(alignment % 2**64, is_dependent)

    def spell(self, printer: Printer) -> str:
        return f"<{self.alignment}, function_dependent = {str(self.function_dependent).lower()}>"
