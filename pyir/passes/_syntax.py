"""Reads pipelines, and the options of passes, from text."""

import os
from collections.abc import Sequence
from typing import Any, NamedTuple

from pyir.ir import DiagnosticError, Source, registry
from pyir.parser.lalr import Grammar, TextError

from ._definition import Pass, all_passes, find_pass
from ._options import find_outside_brackets
from ._pipeline import ANY, Nested, Pipeline

_GRAMMAR = Grammar(os.path.join(os.path.dirname(__file__), "_syntax.lark"), ("pipeline", "options"))


class _Word(NamedTuple):
    text: str
    offset: int


_Setting = tuple[_Word, _Word | None]


def _pass_named(name: _Word) -> type[Pass]:
    found = find_pass(name.text)
    if found is None:
        suggestion = registry.did_you_mean(name.text, all_passes())
        raise TextError(name.offset, f"unknown pass '{name.text}'{suggestion}")
    return found


def _values(cls: type[Pass], settings: Sequence[_Setting]) -> dict[str, object]:
    options = {option.flag: option for option in cls.options.values()}
    values: dict[str, object] = {}
    for key, given in settings:
        option = options.get(key.text.replace("_", "-"))
        if option is None:
            known = f"; its options are {', '.join(options)}" if options else ""
            advice = registry.did_you_mean(key.text, options) or known
            raise TextError(key.offset, f"pass '{cls.name}' has no option '{key.text}'{advice}")
        problem = f"option '{option.flag}' of pass '{cls.name}' takes <{option.expects}>"
        if given is None and option.hint is not bool:
            raise TextError(key.offset, problem)
        text, offset = given or ("", key.offset)
        try:
            values[option.name] = option.parse(text)
        except ValueError:
            raise TextError(offset, f"{problem}, not '{text}'") from None
    return values


class _Builder:
    def __init__(self, text: str) -> None:
        self.text = text

    def name_island(self, start: int, end: int, _depth: int) -> tuple[_Word, int]:
        return _Word(self.text[start:end], start), end

    def value_island(self, _start: int, start: int, _depth: int) -> tuple[_Word, int]:
        end = find_outside_brackets(self.text, start, " \t\r\n}")
        return _Word(self.text[start:end], start), end

    def bracketed_text_island(self, opening: int, start: int, _depth: int) -> tuple[str, int]:
        end = find_outside_brackets(self.text, start, "]")
        if end == len(self.text):
            raise TextError(opening, "this '[' is never closed")
        return self.text[start:end], end + 1

    def pipeline(self, *steps: Pass | Nested) -> Pipeline:
        return Pipeline(steps)

    def nested(self, anchor: _Word, inner: Pipeline) -> Nested:
        if anchor.text != ANY and not registry.find_operation(anchor.text):
            suggestion = registry.did_you_mean(anchor.text, registry.operations)
            raise TextError(anchor.offset, f"unknown operation '{anchor.text}'{suggestion}")
        return Nested(anchor.text, inner.steps)

    def plain(self, name: _Word, settings: Sequence[_Setting] | None) -> Pass:
        cls = _pass_named(name)
        return cls(**_values(cls, settings or ()))

    def bracketed(self, name: _Word, text: str) -> Pass:
        cls = _pass_named(name)
        first = next(iter(cls.options.values()), None)
        if first is None or first.hint is not str:
            raise TextError(name.offset, f"pass '{cls.name}' takes no text in brackets")
        return cls(**{first.name: text})

    def options(self, *settings: _Setting) -> Sequence[_Setting]:
        return settings

    def option(self, key: _Word, value: _Word | None) -> _Setting:
        return key, value


def _read(start: str, text: str, pos: int) -> Any:
    found, end = _GRAMMAR.parse(start, text, pos, _Builder(text))
    if rest := text[end:].lstrip():
        raise TextError(len(text) - len(rest), f"unexpected '{rest[0]}'")
    return found


def _located(error: TextError, text: str) -> DiagnosticError:
    return Source(text, "<pipeline>").error(error.offset, error.message)


def parse_pipeline(text: str) -> Pipeline:
    """Reads `a,b{option=1},func.func(c)`. Bad text raises `DiagnosticError`."""
    try:
        return _read("pipeline", text, 0)
    except TextError as error:
        raise _located(error, text) from None


def parse_pass(name: str, options: str = "") -> Pass:
    """The pass of that name, with options written as `a=1 b=2`."""
    text = f"{name} {options}"
    try:
        cls = _pass_named(_Word(name, 0))
        return cls(**_values(cls, _read("options", text, len(name)) if options else ()))
    except TextError as error:
        raise _located(error, text) from None
