"""Command lines as LLVM's tools read them: any flag takes one dash or two.

Importing and setting up argparse would add a tenth to a short run.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, ClassVar, Generic, Self, TypeVar, overload

from pyir.ir import DiagnosticError, registry

_T = TypeVar("_T")
_TRUTHS = {"true": True, "1": True, "false": False, "0": False}


class Flag(Generic[_T]):
    """Declares a flag in a `Flags` class, under the name of the attribute that holds it.

    read: makes the value from the text and the value so far, or raises `ValueError`.
    bare: the text that the flag alone stands for. Without it, the next argument is the text.
    """

    def __init__(
        self,
        help: str,
        default: _T,
        read: Callable[[str, _T], _T],
        metavar: str = "",
        bare: str | None = None,
        aliases: Sequence[str] = (),
    ) -> None:
        self.help, self.default, self.read = help, default, read
        self.metavar, self.bare, self.names = metavar, bare, list(aliases)

    def __set_name__(self, owner: type, attribute: str) -> None:
        self.attribute = attribute
        self.names.insert(0, attribute.replace("_", "-"))

    @overload
    def __get__(self, flags: None, owner: type) -> Self: ...
    @overload
    def __get__(self, flags: object, owner: type) -> _T: ...
    def __get__(self, flags: object, owner: type) -> Self | _T:
        return self if flags is None else self.default

    def usage(self) -> str:
        names = ", ".join(f"{'-' if len(name) == 1 else '--'}{name}" for name in self.names)
        if not self.metavar:
            return names
        return f"{names} {self.metavar}" if self.bare is None else f"{names}[={self.metavar}]"


def _truth(text: str, _: bool) -> bool:
    if text.lower() not in _TRUTHS:
        raise ValueError(text)
    return _TRUTHS[text.lower()]


def switch(help: str, *aliases: str, default: bool = False) -> Flag[bool]:
    return Flag(help, default, _truth, "false" if default else "", "true", aliases)


def text(metavar: str, help: str, *aliases: str, bare: str | None = None) -> Flag[str | None]:
    return Flag[str | None](help, None, lambda given, _: given, metavar, bare, aliases)


def number(help: str, default: int | None = None) -> Flag[int | None]:
    return Flag[int | None](help, default, lambda given, _: int(given), "N")


def texts(metavar: str, help: str, separator: str | None = None) -> Flag[Sequence[str]]:
    """A flag that may be repeated."""

    def add(given: str, earlier: Sequence[str]) -> Sequence[str]:
        return [*earlier, *(given.split(separator) if separator else [given])]

    return Flag[Sequence[str]](help, (), add, metavar)


def columns(rows: Iterable[tuple[str, str]], width: int = 36) -> str:
    """Terms with their explanations beside them, as in `--help`."""
    from textwrap import wrap

    lines: list[str] = []
    for term, meaning in rows:
        lead = f"  {term}"
        if len(lead) + 2 > width and meaning:
            lines.append(lead)
            lead = ""
        for line in wrap(meaning, 100 - width) or [""]:
            lines.append(f"{lead:{width}}{line}".rstrip())
            lead = ""
    return "\n".join(lines)


class Flags:
    """A command's arguments. The docstring of each subclass heads its flags in `--help`."""

    usage: ClassVar[str]

    def __init__(self, arguments: Iterable[str]) -> None:
        self.positional: list[str] = []
        self.declared = {
            name: flag for _, flags in self._sections() for flag in flags for name in flag.names
        }
        remaining = iter(arguments)
        for argument in remaining:
            if argument == "--":
                self.positional += remaining
            elif argument.startswith("-") and argument[1:].lstrip("-")[:1].isalpha():
                self._read(argument, remaining)
            else:
                self.positional.append(argument)

    def _read(self, argument: str, remaining: Iterator[str]) -> None:
        name, equals, value = argument.lstrip("-").partition("=")
        if not equals and (flag := self.declared.get(name)):
            value = next(remaining, None) if flag.bare is None else flag.bare
            if value is None:
                raise DiagnosticError(f"'{argument}' needs a value: {flag.usage()}")
        self.take(name, value)

    def take(self, name: str, value: str) -> None:
        """Handles `--name=value`. Override it to accept flags that are not declared."""
        flag = self.declared.get(name)
        if flag is None:
            suggestion = registry.did_you_mean(f"--{name}", (f"--{each}" for each in self.declared))
            raise DiagnosticError(f"unknown flag '--{name}'{suggestion}")
        try:
            setattr(self, flag.attribute, flag.read(value, getattr(self, flag.attribute)))
        except ValueError:
            raise DiagnosticError(f"'--{name}' cannot be '{value}': {flag.usage()}") from None

    @classmethod
    def _sections(cls) -> Iterator[tuple[str, list[Flag[Any]]]]:
        for base in cls.__mro__:
            members: Iterable[Any] = vars(base).values()
            if flags := [member for member in members if member.__class__ is Flag]:
                yield base.__doc__ or "Options", flags

    @classmethod
    def help_text(cls) -> str:
        sections = [
            f"{title.rstrip('.')}:\n{columns((flag.usage(), flag.help) for flag in flags)}"
            for title, flags in cls._sections()
        ]
        return "\n\n".join([f"usage: {cls.usage}", *sections])
