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
from pyir.ir.limits import MAX_NESTING

from .tables import Child, Tables, load_tables

TOO_DEEP = f"nested more than {MAX_NESTING} levels deep"
_BRACKETS = dict.fromkeys("([{<", 1) | dict.fromkeys(")]}>", -1)
_SPACE = re.compile(r"\s*", re.ASCII)

# The stack is flat: None, then the start, value and following state of each symbol.
_ENTRY = 3
_Gather: TypeAlias = Callable[[list[Any]], Sequence[Any]]
_Reduction: TypeAlias = tuple[str, int, _Gather, str | None, bool]
_Move: TypeAlias = tuple[int, int, str | None] | None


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

    __slots__ = ("default", "expected", "gotos", "match", "moves", "reductions")

    def __init__(self, tables: Tables, number: int) -> None:
        terminals, rules, states, _ = tables
        shifts, reductions, default, self.gotos = states[number]
        names = [name for name in terminals if name in shifts or name in reductions]
        choices = "|".join(f"(?P<{name}>{terminals[name][0]})" for name in names)
        regex = re.compile(rf"\s*+(?:{choices})", re.ASCII) if names else None
        self.match = regex and regex.match
        self.default = None if default is None else _reduction(*rules[default])
        self.expected = [terminals[name][1] for name in names if name in shifts]
        self.moves: dict[Any, _Move] = {}
        self.reductions: dict[Any, _Reduction] = {}
        for name in names:
            group = regex and regex.groupindex[name]
            if name in shifts:
                nesting = _BRACKETS.get(terminals[name][1].strip("'"), 0)
                island = name.lower() if name.endswith("_ISLAND") else None
                self.moves[group] = shifts[name], nesting, island
            else:
                self.moves[group] = None
                self.reductions[group] = _reduction(*rules[reductions[name]])


def _reduction(
    origin: str, size: int, children: list[Child], method: str | None, transparent: bool
) -> _Reduction:
    slots = [0 if at is None else (at - size) * _ENTRY + 1 for at, _ in children]
    gather: _Gather
    if method is None or any(spliced for _, spliced in children):
        gather = partial(_splice, [(at, spliced) for at, (_, spliced) in zip(slots, children)])
    elif len(slots) > 1:
        gather = itemgetter(*slots)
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
        state = self[number] = _State(self.tables, number)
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
            reduction = state.default
            if state.match and (found := state.match(text, pos)):
                group: Any = found.lastindex
                if move := state.moves[group]:
                    target, nesting, island = move
                    begin, pos = found.span(group)
                    depth += nesting
                    if depth > MAX_NESTING:
                        raise TextError(begin, TOO_DEEP)
                    if island:
                        value, pos = getattr(builder, island)(begin, pos, depth)
                    else:
                        value = found[group]
                    state = states[target]
                    stack += begin, value, state
                    continue
                reduction = state.reductions[group]
            if reduction is None:
                if state is states[final]:
                    return stack[-2], pos
                space = _SPACE.match(text, pos)
                raise UnexpectedText(space.end() if space else pos, state.expected)
            origin, size, gather, method, transparent = reduction
            value = gather(stack)
            begin = stack[-size] if size else pos
            if transparent and len(value) == 1:
                value = value[0]
            elif method:
                try:
                    value = getattr(builder, method)(*value)
                except VerifyError as error:
                    raise TextError(begin, error.message) from None
            if size:
                del stack[-size:]
            state = states[stack[-1].gotos[origin]]
            stack += begin, value, state
