"""Python source text: safe names and literals, and expressions broken to fit a line."""

from __future__ import annotations

import keyword
import re
from collections.abc import Container, Sequence
from itertools import count
from typing import NamedTuple, TypeAlias

WIDTH = 100
_NAME_LENGTH = 44
_LITERAL_LENGTH = 72
_INDENT = "    "

Expression: TypeAlias = "str | Bracketed | Joined"


class Bracketed(NamedTuple):
    """`head`, which ends in an opening bracket, then items between commas."""

    head: str
    items: Sequence[Expression]

    @property
    def close(self) -> str:
        return "]" if self.head.endswith("[") else ")"


class Joined(NamedTuple):
    """Items with an operator before all but the first."""

    operator: str
    items: Sequence[Expression]


def union(options: Sequence[Expression]) -> Expression:
    return options[0] if len(options) == 1 else Joined("| ", options)


def literal(text: str) -> Expression:
    """Any text as a string literal in ASCII, in several pieces if it is long."""
    pieces = [""]
    for character in text:
        pieces += [""] * (len(pieces[-1]) >= _LITERAL_LENGTH)
        pieces[-1] += character.encode("unicode_escape").decode().replace('"', '\\"')
    quoted = [f'"{piece}"' for piece in pieces]
    return quoted[0] if len(quoted) == 1 else Joined("", quoted)


def flat(expression: Expression) -> str:
    match expression:
        case Bracketed(head, items):
            return f"{head}{', '.join(map(flat, items))}{expression.close}"
        case Joined(operator, items):
            return f" {operator}".join(map(flat, items))
        case _:
            return expression


def _fits(line: str) -> bool:
    return len(line) <= WIDTH


def _lines(indent: str, before: str, expression: Expression, after: str) -> list[str]:
    if _fits(line := indent + before + flat(expression) + after) or isinstance(expression, str):
        return [line]
    items, last = expression.items, len(expression.items) - 1
    if isinstance(expression, Joined):
        leads = [before, *[expression.operator] * last]
        parts = zip(leads, items, [*[""] * last, after])
        return [line for part in parts for line in _lines(indent, *part)]
    inner = indent + _INDENT
    body = [inner + ", ".join(map(flat, items))]
    if not _fits(body[0]):
        comma = "," if last or expression.close == ")" else ""
        body = [line for item in items for line in _lines(inner, "", item, comma)]
    return [indent + before + expression.head, *body, indent + expression.close + after]


def statement(before: str, expression: Expression, after: str = "", depth: int = 0) -> str:
    """One statement, over as many lines as it needs."""
    indent = _INDENT * depth
    if not (_fits(indent + before + flat(expression) + after) or isinstance(expression, Bracketed)):
        body = _lines(indent + _INDENT, "", expression, "")
        return "\n".join([f"{indent}{before}(", *body, f"{indent}){after}"])
    return "\n".join(_lines(indent, before, expression, after))


def _words(text: str) -> list[str]:
    return re.findall(r"[A-Z]++(?![a-z])\d*|[A-Z]?[a-z0-9]+|[A-Z]+(?=[A-Z])", text)


def camel_case(text: str) -> str:
    return "".join(word[0].upper() + word[1:] for word in re.findall(r"[A-Za-z0-9]+", text))


def snake_case(text: str) -> str:
    return "_".join(_words(text)).lower()


def unused_name(stem: str, taken: Container[str], suffix: str = "", lead: str = "N") -> str:
    """An identifier that is not `taken`, from a `stem` of ASCII letters, digits and underscores."""
    stem = (stem if stem[:1].isalpha() else lead + stem)[:_NAME_LENGTH]
    marks = ["", "_"] if lead.islower() else [""]
    numbered = (f"{'_' * stem[-1].isdigit()}{number}" for number in count(2))
    names = (stem + mark + suffix for group in (marks, numbered) for mark in group)
    return next(name for name in names if name not in taken and not keyword.iskeyword(name))
