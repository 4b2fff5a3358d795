"""The typed options of passes, and how their values are written in a pipeline."""

from __future__ import annotations

import re
from collections.abc import Sequence
from enum import Enum
from functools import cached_property
from typing import Any, Literal, get_args, get_origin

from pyir.ir.constraints import split_annotated, split_optional

REQUIRED: Any = object()
_TRUTHS = {"true": True, "1": True, "": True, "false": False, "0": False}


def kebab_case(name: str) -> str:
    return name.strip("_").replace("_", "-")


def find_outside_brackets(text: str, start: int, stops: str) -> int:
    """Where one of `stops` first occurs outside quotes and brackets, or else the end of `text`."""
    depth = 0
    for token in re.compile(r""""[^"]*"|'[^']*'|.""", re.DOTALL).finditer(text, start):
        if not depth and token[0] in stops:
            return token.start()
        depth += (token[0] in "([{") - (depth > 0 and token[0] in ")]}")
    return len(text)


def parse_bool(text: str) -> bool:
    if text.lower() not in _TRUTHS:
        raise ValueError(text)
    return _TRUTHS[text.lower()]


def _unwrapped(text: str, pairs: Sequence[str] = ('""', "''", "{}")) -> str:
    """`text` without the quotes or braces that hold all of it together."""
    if len(text) < 2 or text[0] + text[-1] not in pairs:
        return text
    closes = find_outside_brackets(text, 1, "}") if text[0] == "{" else text.find(text[0], 1)
    return text[1:-1] if closes == len(text) - 1 else text


def _items(text: str) -> list[str]:
    items: list[str] = []
    start = 0
    while start < len(text):
        end = find_outside_brackets(text, start, ",")
        items.append(text[start:end].strip())
        start = end + 1
    return items


def _choices(hint: Any) -> dict[str, object]:
    if get_origin(hint) is Literal:
        return {str(value): value for value in get_args(hint)}
    members: Any = hint if isinstance(hint, type(Enum)) else ()
    return {_spell(member): member for member in members}


def _is_list(hint: Any) -> bool:
    return get_origin(hint) in (list, tuple, Sequence)


def _describe(hint: Any) -> str:
    if _is_list(hint):
        return f"{_describe(get_args(hint)[0])},..."
    return "|".join(_choices(hint)) or hint.__name__


def _parse(hint: Any, text: str) -> object:
    if _is_list(hint):
        items = [_parse(get_args(hint)[0], item) for item in _items(_unwrapped(text))]
        return items if get_origin(hint) is list else tuple(items)
    text = _unwrapped(text)
    if choices := _choices(hint):
        if text not in choices:
            raise ValueError(text)
        return choices[text]
    if hint is int:
        return int(text, 16 if "x" in text else 10)
    return parse_bool(text) if hint is bool else hint(text)


def _spell(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, Enum):
        return kebab_case(value.name.lower())
    if value.__class__ in (list, tuple):
        return f"{{{','.join(map(_spell, value))}}}"
    text = str(value)
    if re.fullmatch(r"[\w.+/@-]+", text):
        return text
    return f"{{{text}}}" if '"' in text else f'"{text}"'


class Option:
    """One annotated field or keyword parameter. `Annotated[int, "text"]` gives it a help line."""

    def __init__(self, name: str, annotation: Any, scope: dict[str, Any], default: Any) -> None:
        self.name, self.flag, self.default = name, kebab_case(name), default
        self._annotation, self._scope = annotation, scope

    @cached_property
    def _declared(self) -> tuple[Any, tuple[Any, ...]]:
        hint = self._annotation
        hint, extras = split_annotated(eval(hint, self._scope) if isinstance(hint, str) else hint)
        return split_optional(hint)[0], extras

    @property
    def hint(self) -> Any:
        return self._declared[0]

    @property
    def help(self) -> str:
        return next((extra for extra in self._declared[1] if isinstance(extra, str)), "")

    @property
    def expects(self) -> str:
        return _describe(self.hint)

    def parse(self, text: str) -> object:
        """Raises `ValueError` if `text` is no value of this option."""
        return _parse(self.hint, text)

    def spell(self, value: object) -> str:
        return f"{self.flag}={_spell(value)}"
