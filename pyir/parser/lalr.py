"""Runs a Lark grammar from the middle of a text, and stops where the construct ends.

Each rule or alias names a method of a builder, which gets the rule's children as Lark would shape
them, with terminals as strings. A terminal named `X_ISLAND` only marks where some foreign syntax
begins: `builder.x_island(start, end, depth)` reads it and returns its value and its true end.
"""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from operator import itemgetter
from typing import Any, TypeAlias

from pyir.ir import VerifyError
from pyir.ir.cache import stored_regex
from pyir.ir.limits import MAX_NESTING

from .tables import Child, Tables, load_tables

TOO_DEEP = f"nested more than {MAX_NESTING} levels deep"
_BRACKETS = dict.fromkeys("([{<", 1) | dict.fromkeys(")]}>", -1)
_SPACE = re.compile(r"\s*", re.ASCII)

# The stack is flat: None, then the start, value and following state of each symbol.
_ENTRY = 3
_Gather: TypeAlias = Callable[[list[Any]], Any]
_Reduction: TypeAlias = tuple[str, int, _Gather, str | None, bool]
"""Origin, stack slots, what picks the children, builder method, and whether one child suffices."""
_Move: TypeAlias = tuple[str, int, str | None, _Reduction | None]
"""A terminal, its effect on the depth, its island method, and the reduction to make before it."""


class TextError(Exception):
    """A fault at an offset. A builder's `VerifyError` becomes one at the start of its rule."""

    def __init__(self, offset: int, message: str) -> None:
        super().__init__(message)
        self.offset, self.message = offset, message


class UnexpectedText(TextError):
    """The token at `offset` is none of `expected`: quoted literals and names of terminals."""

    def __init__(self, offset: int, expected: list[str]) -> None:
        *others, last = expected
        super().__init__(offset, f"expected {', '.join(others)}{' or ' * bool(others)}{last}")
        self.expected = expected


class _State:
    """One row of the tables, with a regex for just the terminals that matter in it."""

    __slots__ = ("after", "default", "expected", "match", "moves", "renames_to")

    def __init__(self, states: _States, number: int) -> None:
        terminals, rules, rows, _ = states.tables
        shifts, reductions, default, gotos = rows[number]
        names = [name for name in terminals if name in shifts or name in reductions]
        # A group after each choice, not around it, lets `re` skip choices by their first letter.
        choices = "|".join(f"(?:{terminals[name][0]})(?P<{name}>)" for name in names)
        regex = stored_regex(rf"\s*+()(?:{choices})") if names else None
        self.match = regex and regex.match
        self.after = _Successors(states, shifts | gotos)
        self.default = None if default is None else _reduction(*rules[default])
        self.renames_to = None if names or default is None else _renaming(*rules[default])
        self.expected = [terminals[name][1] for name in names if name in shifts]
        self.moves: dict[Any, _Move] = {}
        for name in names:
            nesting = _BRACKETS.get(terminals[name][1].strip("'"), 0)
            island = name.lower() if name.endswith("_ISLAND") else None
            reduction = None if name in shifts else _reduction(*rules[reductions[name]])
            self.moves[regex and regex.groupindex[name]] = name, nesting, island, reduction


class _Successors(dict[str, _State]):
    """The state after each symbol, past any that would only give that symbol another name."""

    def __init__(self, states: _States, numbers: dict[str, int]) -> None:
        self._states, self._numbers = states, numbers

    def __missing__(self, symbol: str) -> _State:
        state = self._states[self._numbers[symbol]]
        return self.setdefault(symbol, self[state.renames_to] if state.renames_to else state)


def _renaming(
    origin: str, size: int, children: list[Child], method: str | None, transparent: bool
) -> str | None:
    return origin if transparent and size == 1 and children == [(0, False)] else None


def _reduction(
    origin: str, size: int, children: list[Child], method: str | None, transparent: bool
) -> _Reduction:
    slots = [0 if at is None else (at - size) * _ENTRY + 1 for at, _ in children]
    gather: _Gather
    if method is None or any(spliced for _, spliced in children):
        gather = partial(_splice, [(at, spliced) for at, (_, spliced) in zip(slots, children)])
    elif len(slots) > 1:
        gather = itemgetter(*slots)
    elif slots and transparent:
        gather, method = itemgetter(*slots), None
    else:
        gather = itemgetter(slice(slots[0], slots[0] + 1) if slots else slice(0))
    return origin, size * _ENTRY, gather, method, transparent


def _splice(slots: list[tuple[int, bool]], stack: list[Any]) -> list[Any]:
    children: list[Any] = []
    for slot, spliced in slots:
        if not spliced:
            children.append(stack[slot])
        elif children:
            children += stack[slot]
        else:
            children = stack[slot]  # Growing the first list in place keeps long lists linear.
    return children


class _States(dict[int, _State]):
    def __init__(self, tables: Tables) -> None:
        self.tables = tables

    def __missing__(self, number: int) -> _State:
        state = self[number] = _State(self, number)
        return state


class Grammar:
    """The grammar in one `.lark` file, or in several read as one. It loads on first use."""

    def __init__(
        self, path: str | os.PathLike[str] | Sequence[str], starts: Sequence[str] = ("start",)
    ) -> None:
        self._paths = [os.fspath(path)] if isinstance(path, str | os.PathLike) else list(path)
        self._starts = list(starts)

    @cached_property
    def _states(self) -> _States:
        return _States(load_tables(self._paths, self._starts))

    def begins(self, start: str, text: str, pos: int) -> bool:
        """Whether the token at `pos` can be the first of a `start`."""
        match = self._states[self._states.tables[3][start][0]].match
        return bool(match and match(text, pos))

    def parse(
        self, start: str, text: str, pos: int, builder: object, depth: int = 0
    ) -> tuple[Any, int]:
        """Reads the longest `start` at `pos`, which lies within `depth` brackets already."""
        states = self._states
        first, final = states.tables[3][start]
        state = states[first]
        stack: list[Any] = [None, state]
        while True:
            if state.match and (found := state.match(text, pos)):
                terminal, nesting, island, reduction = state.moves[found.lastindex]
                if reduction is None:
                    begin, pos = found.end(1), found.end()
                    if nesting and (depth := depth + nesting) > MAX_NESTING:
                        raise TextError(begin, TOO_DEEP)
                    if island:
                        value, pos = getattr(builder, island)(begin, pos, depth)
                    else:
                        value = text[begin:pos]
                    state = state.after[terminal]
                    stack += begin, value, state
                    continue
            elif (reduction := state.default) is None:
                if state is states[final]:
                    return stack[-2], pos
                space = _SPACE.match(text, pos)
                raise UnexpectedText(space.end() if space else pos, state.expected)
            origin, size, gather, method, transparent = reduction
            value = gather(stack)
            if method:
                try:
                    is_own = transparent and len(value) == 1
                    value = value[0] if is_own else getattr(builder, method)(*value)
                except VerifyError as error:
                    raise TextError(stack[-size] if size else pos, error.message) from None
            # The first symbol's entry becomes the rule's, as they start at the same place.
            if size > _ENTRY:
                del stack[_ENTRY - size :]
            elif not size:
                stack += pos, None, None
            stack[-2] = value
            stack[-1] = state = stack[-4].after[origin]
