"""Settles what depends on the whole output: aliases, distinct numbers and resources.

Such a thing is first spelled as a marker. Once all the text exists, the order of its markers says
how to number the aliases, so the IR itself is walked only once.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import chain, islice
from typing import TypeAlias

from pyir.dialects.builtin import ArrayAttr, DictionaryAttr, DistinctAttr, Resource
from pyir.dialects.builtin.attributes import direct_parts
from pyir.ir import Attribute, FusedLoc, NameLoc, Type, UnknownLoc

from .elements import hex_pieces
from .quoting import keyword_or_string, quote

# A marker is MARK, a kind, a number and END. Strings escape these characters, so they are free.
MARK, END = "\x01", "\x02"
USE = "u"
"""Prints an alias, and asks for it to be defined at the top."""
TRAILING_USE = "t"
"""The same, but it may be defined at the bottom: the location after an op."""
VISIT, TRAILING_VISIT = "U", "T"
"""Ask for a definition in the same ways, and print nothing."""
MENTION = "m"
"""Prints an alias that is asked for elsewhere."""
LATE = "l"
"""Prints whatever a function gives once the output reaches it."""
_BARE = "b"
"""Follows the number of a location within another, which has no `loc()` of its own."""

_find_markers = re.compile(f"{MARK}([^{MENTION}{LATE}])([0-9]+)").findall
"""The kind and number of each marker that asks for a definition."""
_CHUNKS_AT_ONCE = 256
_HOLD_ATTRIBUTES = (ArrayAttr, DictionaryAttr, DistinctAttr, FusedLoc)
_Late: TypeAlias = Callable[[], Iterable[str]]


def visit(text: str) -> str:
    """Markers that print nothing, but number the aliases in `text` as if it stood here."""
    if MARK not in text:
        return ""
    return "".join([f"{MARK}{kind.upper()}{number}{END}" for kind, number in _find_markers(text)])


def unvisited(text: str) -> str:
    """`text`, printed as it is, but with no say in how aliases are numbered."""
    if MARK not in text:
        return text
    text = text.replace(MARK + USE, MARK + MENTION).replace(MARK + TRAILING_USE, MARK + MENTION)
    return re.sub(f"{MARK}[{VISIT}{TRAILING_VISIT}][0-9]+{END}", "", text)


def trailing(text: str) -> str:
    return text.replace(MARK + USE, MARK + TRAILING_USE)


class Aliases:
    def __init__(self, spell_in_full: Callable[[Attribute], str]) -> None:
        self._spell_in_full = spell_in_full
        self._aliased: list[Attribute] = []
        self._numbers: dict[Attribute, int] = {}
        self._late: list[_Late] = []
        self._bodies: dict[int, str] = {}
        self._at_bottom: dict[int, bool] = {}
        """For each alias that is asked for, in that order, whether it can wait until the end."""
        self._names: dict[int, str] = {}
        self._depths: dict[Attribute, int] = {}
        self._distinct: dict[Attribute, int] = {}
        self._resources: dict[Resource, str] = {}
        self._resource_names: set[str] = set()

    def use(self, attribute: Attribute, bare: bool = False) -> str:
        number = self._numbers.setdefault(attribute, len(self._aliased))
        if number == len(self._aliased):
            self._aliased.append(attribute)
        return f"{MARK}{USE}{number}{_BARE * bare}{END}"

    def late(self, pieces: _Late) -> str:
        self._late.append(pieces)
        return f"{MARK}{LATE}{len(self._late) - 1}{END}"

    def distinct_number(self, attribute: Attribute) -> str:
        return self.late(lambda: [str(self._distinct.setdefault(attribute, len(self._distinct)))])

    def resource_name(self, resource: Resource) -> str:
        return self.late(lambda: [self._name_resource(resource)])

    def _name_resource(self, resource: Resource) -> str:
        """Blobs from different files may share a name; each keeps its data under a new one."""
        if resource not in self._resources:
            name, copies = resource.name, 0
            while name in self._resource_names and name != "__elided__":
                name = f"{resource.name}_{(copies := copies + 1)}"
            self._resource_names.add(name)
            self._resources[resource] = keyword_or_string(name)
        return self._resources[resource]

    def finish(self, chunks: list[str]) -> Iterable[str]:
        """The text with its markers filled in, and the definitions of its aliases around it."""
        return self._finished(chunks) if self._aliased or self._late else chunks

    def _finished(self, chunks: list[str]) -> Iterator[str]:
        for text in _joined(chunks):
            self._visit(text, False)
        order = self._name_aliases()
        top = self._definitions([n for n in order if not self._at_bottom[n]])
        bottom = self._definitions([n for n in order if self._at_bottom[n]])
        for text in _joined(chain(top, chunks, bottom)):
            yield from self._filled(text)

    def _body(self, number: int) -> str:
        if number not in self._bodies:
            self._bodies[number] = self._spell_in_full(self._aliased[number])
        return self._bodies[number]

    def _visit(self, text: str, within_trailing: bool) -> None:
        for kind, digits in _find_markers(text):
            number, can_wait = int(digits), within_trailing or kind.lower() == TRAILING_USE
            before = self._at_bottom.get(number)
            if before is None or (before and not can_wait):
                self._at_bottom[number] = can_wait
                if MARK in (body := self._body(number)):
                    self._visit(body, can_wait)

    def _depth(self, attribute: Attribute) -> int:
        """How far below `attribute` its deepest alias lies, counting from 1; 0 if there is none."""
        if (depth := self._depths.get(attribute)) is None:
            is_bare_name = isinstance(attribute, NameLoc) and attribute.child is UnknownLoc()
            parts = [] if is_bare_name else direct_parts(attribute)
            deepest = 0
            for part in parts:
                if below := self._depth(part):
                    # MLIR boxes a type that stands as an attribute, and the box is a level too.
                    is_boxed = isinstance(part, Type) and isinstance(attribute, _HOLD_ATTRIBUTES)
                    deepest = max(deepest, below + is_boxed)
            depth = deepest + 1 if deepest or attribute in self._numbers else 0
            self._depths[attribute] = depth
        return depth

    def _name_aliases(self) -> list[int]:
        """Sorts the aliases so that each is defined before its uses, and numbers them so."""
        keys: dict[int, tuple[int, bool, str]] = {}
        for number in self._at_bottom:
            attribute = self._aliased[number]
            stem = _stem(attribute.alias_name() or "")
            depth = self._depth(attribute) if MARK in self._body(number) else 1
            keys[number] = depth, not isinstance(attribute, Type), stem
        order = sorted(keys, key=keys.__getitem__)
        counts: dict[str, int] = {}
        for number in order:
            _, is_attribute, stem = keys[number]
            name, count = stem, counts.get(stem, 0)
            if count:
                name = f"{stem}{'_' * stem[-1].isdigit()}{count}"
                while name in counts:
                    name += "_"
            counts[name], counts[stem] = 1, count + 1
            self._names[number] = f"{'#' if is_attribute else '!'}{name}"
        return order

    def _definitions(self, numbers: list[int]) -> Iterator[str]:
        return (f"{self._names[number]} = {self._body(number)}\n" for number in numbers)

    def _filled(self, text: str) -> Iterator[str]:
        first, *rest = text.split(MARK)
        ready = [first]
        for part in rest:
            marker, _, following = part.partition(END)
            kind, number = marker[0], int(marker[1:].removesuffix(_BARE))
            if kind != LATE and number in self._names:
                ready.append(self._names[number] if kind.islower() else "")
            elif kind.islower():
                yield "".join(ready)
                ready.clear()
                if kind == LATE:
                    yield from self._late[number]()
                else:  # Nothing asked for this alias, so it is spelled out.
                    body = self._body(number)
                    yield from self._filled(body[len("loc(") : -1] if _BARE in marker else body)
            ready.append(following)
        yield "".join(ready)

    def resource_section(self, external: Mapping[str, Mapping[str, str | bool]]) -> Iterator[str]:
        """The blobs that the finished text refers to, and the entries of other tools."""
        blobs = [(name, _blob(r)) for r, name in self._resources.items() if r.data is not None]
        groups = [
            (keyword_or_string(group), _braced(_external_entries(entries), "    "))
            for group, entries in external.items()
            if entries
        ]
        sections = [("dialect_resources", _braced([("builtin", _braced(blobs, "    "))], "  "))]
        sections = sections * bool(blobs)
        sections += [("external_resources", _braced(groups, "  "))] * bool(groups)
        if sections:
            yield from _braced(sections, "", "\n{-#", "#-}\n")


def _joined(chunks: Iterable[str]) -> Iterator[str]:
    """The same text in fewer pieces, as each search for markers has a fixed cost."""
    remaining = iter(chunks)
    while batch := list(islice(remaining, _CHUNKS_AT_ONCE)):
        yield "".join(batch)


@lru_cache
def _stem(name: str) -> str:
    """`name` as an identifier that a number can follow."""
    stem = re.sub(r"(?a)[^\w$-]", lambda c: "_" if c[0] == " " else f"{ord(c[0]):X}", name)
    return "_" + stem if not stem or stem[0].isdigit() else stem


def _blob(resource: Resource) -> Iterator[str]:
    yield f'"0x{resource.alignment.to_bytes(4, "little").hex().upper()}'
    yield from hex_pieces(resource.data or b"")
    yield '"'


def _external_entries(entries: Mapping[str, str | bool]) -> list[tuple[str, Iterable[str]]]:
    return [
        (keyword_or_string(key), [quote(value) if isinstance(value, str) else str(value).lower()])
        for key, value in entries.items()
    ]


def _braced(
    entries: Iterable[tuple[str, Iterable[str]]], indent: str, open: str = "{", close: str = "}"
) -> Iterator[str]:
    for position, (key, value) in enumerate(entries):
        yield f"{',' if position else open}\n{indent}  {key}: "
        yield from value
    yield f"\n{indent}{close}"
