"""Has Lark turn a grammar into LALR tables, and caches them so that later runs need no Lark."""

from __future__ import annotations

from typing import Any, TypeAlias

from pyir.ir.cache import stored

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
    grammar = "\n".join(map(_read, paths))
    return stored(f"{_LAYOUT} {starts} {grammar}", lambda: _build(grammar, starts))


def _read(path: str) -> str:
    with open(path, "rb") as file:
        return file.read().decode()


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
