"""Has Lark turn a grammar into LALR tables, and caches them so that later runs need no Lark."""

from __future__ import annotations

import marshal
import os
from binascii import crc32
from contextlib import suppress
from typing import Any, TypeAlias

_LAYOUT = 1
"""Raise this when the tables change shape, so that old cache files are passed over."""

Terminal: TypeAlias = tuple[str, str]
"""A regex, and what error messages call it."""
Child: TypeAlias = tuple[int | None, bool]
"""A position in the rule (None for an absent `[x]`), and whether it holds a list to splice in."""
Rule: TypeAlias = tuple[str, int, list[Child], str | None, bool]
"""Origin, length, children, builder method, and whether a lone child stands for the rule."""
State: TypeAlias = tuple[dict[str, int], dict[str, int], int | None, dict[str, int]]
"""Shifts, reductions that depend on the next token, the reduction otherwise, and gotos."""
Tables: TypeAlias = tuple[dict[str, Terminal], list[Rule], list[State], dict[str, tuple[int, int]]]
"""Terminals in the order to try them, rules, states, and each start's first and last state."""


def load_tables(paths: list[str], starts: list[str]) -> Tables:
    grammar = "\n".join(_read(path).decode() for path in paths)
    key = f"{_LAYOUT} {starts} {grammar}"
    home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    cache = os.path.join(home, "pyir", f"grammar-{crc32(key.encode()):08x}")
    with suppress(OSError, EOFError, ValueError, TypeError):
        cached_key, tables = marshal.loads(_read(cache))
        if cached_key == key:
            return tables
    tables = _build(grammar, starts)
    with suppress(OSError):  # Without a writable cache, each run builds its own tables.
        _write_atomically(cache, marshal.dumps((key, tables)))
    return tables


def _read(path: str) -> bytes:
    with open(path, "rb") as file:
        return file.read()


def _write_atomically(path: str, data: bytes) -> None:
    from tempfile import TemporaryDirectory

    os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
    with TemporaryDirectory(dir=os.path.dirname(path)) as folder:
        with open(draft := os.path.join(folder, "draft"), "wb") as file:
            file.write(data)
        os.replace(draft, path)


def _build(grammar: str, starts: list[str]) -> Tables:
    from lark import Lark

    lark: Any = Lark(grammar, parser="lalr", lexer="basic", start=starts)
    table = lark.parser.parser.parser.parse_table
    ordered = sorted(lark.terminals, key=_precedence)
    terminals = {str(terminal.name): _terminal(terminal) for terminal in ordered}
    numbers = {rule: number for number, rule in enumerate(lark.rules)}
    states = [_state(table.states[n], terminals, numbers) for n in range(len(table.states))]
    ends = {start: (table.start_states[start], table.end_states[start]) for start in starts}
    return terminals, [_rule(rule) for rule in lark.rules], states, ends


def _precedence(terminal: Any) -> tuple[int, bool, int]:
    """Priority decides; then literals come before regexes, and long ones before short ones."""
    return -terminal.priority, terminal.pattern.type != "str", -len(terminal.pattern.value)


def _terminal(terminal: Any) -> Terminal:
    regex, text = terminal.pattern.to_regexp(), terminal.pattern.value
    if terminal.pattern.type != "str":
        return regex, terminal.name.removesuffix("_ISLAND").strip("_").replace("_", " ").lower()
    return regex + (r"(?![\w$.])" if text[-1].isalnum() else ""), f"'{text}'"


def _rule(rule: Any) -> Rule:
    children: list[Child] = []
    symbols = enumerate(rule.expansion)
    for absent in rule.options.empty_indices or [False] * len(rule.expansion):
        if absent:
            children.append((None, False))
            continue
        position, symbol = next(symbols)
        if not symbol.is_term:
            children.append((position, symbol.name.startswith("_")))
        elif rule.options.keep_all_tokens or not symbol.filter_out:
            children.append((position, False))
    origin = str(rule.origin.name)
    method = None if origin.startswith("_") else str(rule.alias or origin)
    return origin, len(rule.expansion), children, method, rule.options.expand1 and not rule.alias


def _state(row: dict[str, Any], terminals: dict[str, Terminal], numbers: dict[Any, int]) -> State:
    shifts: dict[str, int] = {}
    gotos: dict[str, int] = {}
    reductions: dict[str, int] = {}
    for symbol, (_, target) in sorted(row.items()):
        if isinstance(target, int):
            (shifts if symbol in terminals else gotos)[str(symbol)] = target
        else:
            reductions[str(symbol)] = numbers[target]
    # Any text may follow a construct, so one reduction applies whatever comes next.
    rules = list(reductions.values())
    default = reductions.get("$END", max(rules, key=rules.count, default=None))
    return shifts, {name: r for name, r in reductions.items() if r != default}, default, gotos
