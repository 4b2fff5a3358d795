"""Lists that mix constants with index values, such as `[%i, 4]`.

An op stores one as two fields: its values, and `StaticIndices` with None in the place of each.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Annotated, Any, TypeAlias

from pyir.dialects.builtin import DYNAMIC, Const, Directive, IndexType, ListCodec, NumberCodec, i64
from pyir.ir import Attribute, Type, Value, VerifyError

if TYPE_CHECKING:
    from pyir.parser import Parser
    from pyir.printer import Printer

Mixed: TypeAlias = Value[Any] | int
Indices: TypeAlias = Sequence[Value[IndexType]]

_PLACEHOLDER = -(2**63)
"""What MLIR stores where an entry is a value."""
_REMEMBERED = 4096


class _StaticCodec(ListCodec):
    def to_attribute(self, value: Sequence[int | None]) -> Attribute:
        return super().to_attribute([_PLACEHOLDER if each is None else each for each in value])

    def from_attribute(self, attribute: Attribute) -> tuple[int | None, ...]:
        stored = super().from_attribute(attribute)
        return tuple([None if each == _PLACEHOLDER else each for each in stored])


StaticIndices: TypeAlias = Annotated[Sequence[int | None], _StaticCodec(NumberCodec(i64), i64)]


def split_mixed(entries: Sequence[Mixed]) -> tuple[list[Value[Any]], list[int | None]]:
    """`[x, 4]` gives `[x], [None, 4]`."""
    values = [entry for entry in entries if isinstance(entry, Value)]
    return values, [None if isinstance(entry, Value) else entry for entry in entries]


def mixed_fields(**lists: Sequence[Mixed]) -> dict[str, Any]:
    """For each list, the fields `dynamic_NAME` and `static_NAME` that store it."""
    fields: dict[str, Any] = {}
    for name, entries in lists.items():
        fields[f"dynamic_{name}"], fields[f"static_{name}"] = split_mixed(entries)
    return fields


def join_mixed(values: Iterable[Value[Any]], static: Sequence[int | None]) -> list[Mixed]:
    """`[x], [None, 4]` gives `[x, 4]`."""
    supply = iter(values)
    return [next(supply) if entry is None else entry for entry in static]


def check_mixed(what: str, values: Sequence[Value], static: Sequence[int | None]) -> None:
    if len(values) != (wanted := static.count(None)):
        raise VerifyError(f"expected {wanted} dynamic {what} values, but found {len(values)}")


def constant_of(entry: Mixed) -> int | None:
    """The number that an entry is known to be."""
    if isinstance(entry, int):
        return entry
    number = entry.scalar if isinstance(entry, Const) else None
    return number if isinstance(number, int) else None


def with_numbers(entries: Sequence[Mixed], least: int = _PLACEHOLDER + 1) -> list[Mixed]:
    """`entries` with numbers in place of those constants that are `least` or more."""
    numbers = map(constant_of, entries)
    return [entry if n is None or n < least else n for entry, n in zip(entries, numbers)]


def shape_of(sizes: Sequence[Mixed | None]) -> list[int]:
    """The shape of a type with these sizes."""
    return [size if isinstance(size, int) else DYNAMIC for size in sizes]


def known_sizes(shape: Sequence[int]) -> list[int | None]:
    """`shape` with None in the place of each `?`."""
    return [None if size == DYNAMIC else size for size in shape]


def sizes_of(shape: Sequence[int], dynamic: Iterable[Value[Any]]) -> list[Mixed]:
    """`shape` with one of `dynamic` in the place of each `?`."""
    return join_mixed(dynamic, known_sizes(shape))


class MixedList(Directive):
    """`custom<MixedList>($values, $static)` is `[%i, 4]`.

    With `typed`, a third argument holds the types of the values: `[%size : !type, 4]`.
    With `scalable`, a last argument says which entries are in brackets of their own: `[8, [4]]`.
    For those, and for other brackets, name an instance: `Bounds = MixedList("()")`.
    """

    def __init__(self, brackets: str = "[]", *, typed: bool = False, scalable: bool = False):
        self.open, self.close = brackets
        self.typed, self.scalable = typed, scalable
        self._known: dict[str, tuple[Any, ...]] = {}

    def is_next(self, parser: Parser) -> bool:
        return parser.peek(self.open)

    def parse(self, parser: Parser) -> tuple[Any, ...]:
        """Lists repeat throughout real files, so each distinct text is read once."""
        end = parser.text.find(self.close, parser.pos) + 1
        text = parser.text[parser.pos : end]
        if found := self._known.get(text):
            parser.pos = end
            return found
        found = self._read(parser)
        if parser.pos == end and not self.typed:  # A type alias means something else in each file.
            if len(self._known) > _REMEMBERED:
                self._known.clear()
            self._known[text] = found
        return found

    def _read(self, parser: Parser) -> tuple[Any, ...]:
        names: list[str] = []
        types: list[Type] = []
        flags: list[bool] = []

        def entry() -> int | None:
            flags.append(self.scalable and parser.accept("["))
            number = parser.optional_integer()
            if number is None:
                names.append(parser.operand())
                if self.typed:
                    parser.expect(":")
                    types.append(parser.type())
            elif not _PLACEHOLDER < number < 2**63:
                raise parser.error("integer value too large", parser.pos - 1)
            if flags[-1]:
                parser.expect("]")
            return number

        static = tuple(parser.delimited(self.open, self.close, entry))
        return tuple(names), static, *[tuple(types)] * self.typed, *[tuple(flags)] * self.scalable

    def spell(
        self, printer: Printer, values: Sequence[Value], static: Sequence[int | None], *rest: Any
    ) -> str:
        texts = iter(
            [f"{printer.value(v)} : {printer.type(v.type)}" for v in values]
            if self.typed
            else map(printer.value, values)
        )
        entries = [next(texts) if entry is None else str(entry) for entry in static]
        for position, is_scalable in enumerate(rest[-1] or () if self.scalable else ()):
            if is_scalable:
                entries[position] = f"[{entries[position]}]"
        return f"{self.open}{', '.join(entries)}{self.close}"
