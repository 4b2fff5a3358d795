"""The text of some IR, kept up to date at the cost of what changes and no more."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple, TypeAlias

from pyir.ir import Block, IsolatedFromAbove, Listener, Operation, Terminator, Value, types_of

from .naming import StableNames
from .spelling import Opening, Speller, Spelling
from .tree import (
    Item,
    children_of,
    depth_of,
    holder_of,
    neighbours_of,
    scope_within,
    slot_of,
    subtree,
    values_of,
)

_Rank: TypeAlias = int | Fraction
_Path: TypeAlias = tuple[_Rank, ...]


class Edit(NamedTuple):
    """One entry of the listing as it is now. It has gone if it has no `place`."""

    id: int
    place: str | None = None
    """The id of the entry before it, or else `ID/N`: first in the Nth child list of ID."""
    spelling: Spelling | None = None
    """None if it is as before."""
    defines: Sequence[str] = ()
    is_scope: bool = False


class Change(NamedTuple):
    diff: list[str]
    """Lines that start with `-` or `+`, in the order of the program."""
    edits: list[Edit]


class _Entry:
    """What an op or block looked like when the listing last caught up."""

    def __init__(self, id: int) -> None:
        self.id, self.place, self.spelling = id, "", Spelling()
        self.holder: _Entry | None = None
        self.slot = 0
        self.rank: _Rank = 0
        """Orders siblings. It never has to shift, so old and new lines sort together."""
        self.neighbours: tuple[Item | None, Item | None] = None, None
        self.scope: Operation | None = None
        self.values: list[tuple[str, object]] = []

    def path(self) -> _Path:
        steps: list[_Rank] = []
        entry = self
        while entry.holder:
            steps += entry.rank, 2 * entry.slot + 1
            entry = entry.holder
        return tuple(reversed(steps))


class _Line(NamedTuple):
    order: _Path
    is_added: bool
    depth: int
    text: str


class Listing(Listener):
    """Notes what is touched within its `with` block; `catch_up` says what came of it."""

    def __init__(self, root: Operation, ids: Iterator[int]) -> None:
        self.root, self._ids = root, ids
        self._names = StableNames(root)
        self._speller = Speller(self._names)
        self._entries: dict[Item, _Entry] = {}
        self._touched: dict[Item, None] = {root: None}
        self._moved: set[Item] = set()
        self._reserve_names()

    def _reserve_names(self) -> None:
        pending: list[tuple[Item, Operation]] = [(self.root, self.root)]
        for item, scope in pending:
            for value in values_of(item):
                self._names.reserve(value, scope)
            pending += [(child, scope_within(item, scope)) for child in children_of(item)]

    @property
    def is_stale(self) -> bool:
        return bool(self._touched)

    def modified(self, op: Operation) -> None:
        self._touched[op] = None

    def inserted(self, op: Operation) -> None:
        self._touched[op] = None
        self._moved.add(op)

    moved = inserted

    def removing(self, op: Operation) -> None:
        self._touched.update(dict.fromkeys(subtree(op)))  # Once erased, it no longer tells.
        self._touched.update(dict.fromkeys(_affected(op)))

    def block_changed(self, block: Block) -> None:
        self._touched.update(dict.fromkeys((block, *_affected(block))))

    def replacing(self, op: Operation, values: Sequence[Value], new: Operation | None) -> None:
        for old, value in zip(op.results, values):
            self._names.pass_on(old, value)

    def catch_up(self, with_diff: bool = True) -> Change:
        entries, touched, moved = self._entries, self._touched, self._moved
        self._touched, self._moved = {}, set()
        depths: dict[Item | None, int | None] = {None: None, self.root: 0}
        gone: dict[Item, _Entry] = {}
        for item in touched:
            if item in entries and item not in gone and depth_of(item, depths) is None:
                gone |= {each: entries[each] for each in subtree(item) if each in entries}
        live = [item for item in touched if depth_of(item, depths) is not None]
        moved = {item for item in live if item in moved or self._has_moved(item)}
        old_paths = {item: entries[item].path() for item in (*gone, *live) if item in entries}
        displaced = [entries[item] for item in (*gone, *moved) if item in entries]
        beside = [each for entry in displaced for each in entry.neighbours]

        stale = self._settle(sorted(live, key=lambda item: depths[item] or 0), moved)
        lines = [
            line
            for item, entry in gone.items()
            for line in _lines(old_paths[item], entry.spelling, False)
        ]
        edits = [Edit(entries.pop(item).id) for item in gone]
        before = self._respell(item for item in stale if item in entries)
        beside += [each for item in moved for each in neighbours_of(item)]
        for item in dict.fromkeys((*before, *(each for each in beside if each in entries))):
            assert item
            entry = entries[item]
            old, new = before.get(item, entry.spelling), entry.spelling
            edits += self._relink(item, entry, old)
            if with_diff and (old != new or item in moved):
                path = entry.path()
                kept = (
                    () if item in moved else set(enumerate(old.pieces)) & {*enumerate(new.pieces)}
                )
                lines += _lines(old_paths.get(item, path), old, False, kept)
                lines += _lines(path, new, True, kept)
        return Change(_diff(lines), edits)

    def _has_moved(self, item: Item) -> bool:
        """Blocks report a move and a change of arguments alike."""
        entry, holder = self._entries.get(item), holder_of(item)
        if entry is None or item is self.root or holder is None:
            return entry is None
        is_shifted = isinstance(item, Block) and (
            entry.neighbours[0] is not item.prev_block or entry.slot != slot_of(item)
        )
        return is_shifted or entry.holder is not self._entries.get(holder)

    def _settle(self, pending: list[Item], moved: set[Item]) -> list[Item]:
        """Places and names items, outermost first, and returns those whose text may differ."""
        entries, stale = self._entries, list[Item]()
        pending.reverse()
        while pending:
            item = pending.pop()
            entry = entries.get(item) or entries.setdefault(item, _Entry(next(self._ids)))
            scope = self.root
            if item is not self.root and (holder := holder_of(item)):
                entry.holder, entry.slot = entries[holder], slot_of(item)
                scope = scope_within(holder, entry.holder.scope or scope)
            if entry.scope is not scope:
                children = children_of(item)
                moved.update(child for child in children if child not in entries)
                pending += reversed(children)
                entry.scope = scope
            stale += item, *self._rename(item, entry, scope)
            stale += _affected(item)
        self._rank(moved)
        return stale

    def _rename(self, item: Item, entry: _Entry, scope: Operation) -> Sequence[Item]:
        """Returns the users, if what they print of `item` has changed."""
        names, values = self._names, values_of(item)
        if isinstance(item, Block):
            names.name_block(item, scope)
        elif values:
            names.name_results(item, scope)
        else:
            names.pop(item, None)
        named = [item, *values] if isinstance(item, Block) else values
        old = entry.values
        entry.values = list(zip([names[each] for each in named], (*types_of(values), None)))
        return (
            [user for each in named for user in each.users] if old and old != entry.values else ()
        )

    def _rank(self, moved: set[Item]) -> None:
        """Each run of newcomers goes after whatever has just left the same gap."""
        entries = self._entries
        for item in moved:
            previous, following = neighbours_of(item)
            if item is self.root or previous in moved:
                continue
            run = [item]
            while following and following in moved:
                run.append(following)
                following = neighbours_of(following)[1]
            low = entries[previous].rank if previous else None
            if following is None:
                start, gap = low or 0, 1
            else:
                high, leaver = entries[following].rank, entries[following].neighbours[0]
                if leaver in entries and leaver and entries[leaver].rank < high:
                    low = entries[leaver].rank if low is None else max(low, entries[leaver].rank)
                start = high - len(run) - 1 if low is None else low
                gap = Fraction(high - start, len(run) + 1)
            for position, each in enumerate(run, 1):
                entries[each].rank = start + position * gap

    def _respell(self, items: Iterable[Item]) -> dict[Item, Spelling]:
        """Returns how each was spelled before."""
        before: dict[Item, Spelling] = {}
        pending = list(dict.fromkeys(items))
        for item in pending:
            entry = self._entries[item]
            before.setdefault(item, old := entry.spelling)
            entry.spelling = self._spell(item, entry)
            if isinstance(item, Operation) and old.openings != entry.spelling.openings:
                firsts = [region.entry for region in item.regions if not region.is_empty]
                pending += [each for block in firsts for each in (block, block.last_op) if each]
        return before

    def _spell(self, item: Item, entry: _Entry) -> Spelling:
        if isinstance(item, Block):
            is_shown = item.prev_block or (item.arguments and _opening(entry).arguments)
            return self._speller.label(item) if is_shown else Spelling()
        ends_entry = isinstance(item, Terminator) and item.block and not item.block.prev_block
        is_implied = ends_entry and entry.holder and not _opening(entry.holder).terminator
        return Spelling() if is_implied else self._speller.op(item)

    def _relink(self, item: Item, entry: _Entry, old: Spelling) -> Sequence[Edit]:
        place, entry.neighbours = entry.place, neighbours_of(item)
        if entry.holder is None:
            entry.place = "root"
        elif previous := entry.neighbours[0]:
            entry.place = str(self._entries[previous].id)
        else:
            entry.place = f"{entry.holder.id}/{entry.slot}"
        if place and entry.spelling == old:
            return () if place == entry.place else (Edit(entry.id, entry.place),)
        inner = [] if isinstance(item, Block) else [region.arguments for region in item.regions]
        defined = [name for name, _ in entry.values] + [self._names[a] for c in inner for a in c]
        is_scope = isinstance(item, IsolatedFromAbove)
        return (Edit(entry.id, entry.place, entry.spelling, defined, is_scope),)


def _opening(block: _Entry) -> Opening:
    openings = block.holder.spelling.openings if block.holder else ()
    return next((each for each in openings if each.position == block.slot), Opening(0, False, True))


def _affected(item: Item) -> Sequence[Item]:
    """An op's text may tell of its blocks' arguments, of their terminators, or of a whole body."""
    parent = item.parent
    is_immune = isinstance(parent, IsolatedFromAbove) and not isinstance(item, Block)
    return () if parent is None or is_immune else (parent,)


def _lines(
    path: _Path,
    spelling: Spelling,
    is_added: bool,
    kept: Iterable[tuple[int, str]] = (),
) -> Iterator[_Line]:
    depth = len(path) // 4
    slots = [0, *(2 * opening.position + 2 for opening in spelling.openings)]
    for position, piece in enumerate(spelling.pieces):
        if (position, piece) not in kept:
            yield _Line((*path, slots[position]), is_added, depth, piece)


def _diff(lines: list[_Line]) -> list[str]:
    margin = min((line.depth for line in lines), default=0)
    return [
        f"{'-+'[line.is_added]} {'  ' * (line.depth - margin)}{text}"
        for line in sorted(lines)
        for text in line.text.split("\n")
    ]
