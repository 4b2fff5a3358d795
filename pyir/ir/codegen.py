"""Turns lines of Python into functions. Declarations and formats compile through here."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterable
from contextlib import contextmanager
from functools import cache
from types import CodeType
from typing import Any

from .cache import stored

# Under other names, since a field called `tuple` or `len` is a parameter of its constructor.
_BUILTINS = {f"_{each.__name__}": each for each in (all, float, isinstance, len, list, tuple)}


@cache
def _compile(source: str) -> CodeType:
    # Sources name objects only through their scope, so classes of one shape share the result.
    return stored(source, lambda: compile(source, "<pyir generated>", "exec"))


class Code:
    """The text of one function, and the objects that it refers to."""

    def __init__(self, **scope: object) -> None:
        self.lines: list[str] = []
        self.scope: dict[str, Any] = _BUILTINS | scope
        self._indent = ""
        self._names = 0

    def add(self, *lines: str) -> None:
        self.extend(lines)

    def extend(self, lines: Iterable[str]) -> None:
        self.lines += [self._indent + line for line in lines]

    @contextmanager
    def under(self, header: str) -> Generator[None]:
        """Indents what is added meanwhile below `header`."""
        self.add(header)
        self._indent += " "
        before = len(self.lines)
        yield
        if len(self.lines) == before:
            self.add("pass")
        self._indent = self._indent[:-1]

    def fresh(self) -> str:
        self._names += 1
        return f"_{self._names}"

    def refer(self, value: object) -> str:
        """A name by which the code reaches `value`."""
        name = self.fresh()
        self.scope[name] = value
        return name

    def define(self, name: str) -> Any:
        exec(_compile("\n".join(self.lines)), self.scope)
        return self.scope[name]


class OnFirstUse:
    """A class member that `make(cls)` supplies when it is first looked up."""

    def __init__(self, name: str, make: Callable[[Any], object]) -> None:
        self.name, self.make = name, make

    def __get__(self, instance: object, cls: type) -> Any:
        setattr(cls, self.name, self.make(cls))
        return getattr(cls if instance is None else instance, self.name)
