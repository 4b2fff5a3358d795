"""Errors, warnings and remarks: what they hold, how they read, and where they go."""

from __future__ import annotations

import sys
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from enum import Enum
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .operations import Operation

_EXCERPT_WIDTH = 200


class Severity(Enum):
    """The value is the ANSI colour that marks it on a terminal."""

    ERROR = 31
    WARNING = 35
    REMARK = 34
    NOTE = 36


class Position:
    """A place in a file, with the text of that line where it is known."""

    __slots__ = ("column", "file", "line", "text")

    def __init__(self, file: str, line: int, column: int, text: str | None = None) -> None:
        self.file, self.line, self.column, self.text = file, line, column, text

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"

    def excerpt(self) -> list[str]:
        """The line, cut down to the part around the column, and a caret below it."""
        if self.text is None:
            return []
        start = max(0, self.column - _EXCERPT_WIDTH // 2) * (len(self.text) > _EXCERPT_WIDTH)
        shown = self.text[start : start + _EXCERPT_WIDTH]
        shown = "".join(c if c.isprintable() or c == "\t" else "?" for c in shown)
        lead = "".join(c if c == "\t" else " " for c in shown[: self.column - 1 - start])
        return [shown, f"{lead}^"]


class Diagnostic:
    __slots__ = ("message", "notes", "position", "severity")

    def __init__(
        self,
        severity: Severity,
        message: str,
        position: Position | None = None,
        notes: Iterable[Diagnostic] = (),
    ) -> None:
        self.severity, self.message, self.position = severity, message, position
        self.notes = list(notes)

    def render(self, colour: bool = False) -> str:
        label = f"{self.severity.name.lower()}:"
        if colour:
            label = f"\x1b[1;{self.severity.value}m{label}\x1b[0m"
        lines = [f"{label} {self.message}"]
        if self.position:
            lines = [f"{self.position}: {lines[0]}", *self.position.excerpt()]
        return "\n".join([*lines, *(note.render(colour) for note in self.notes)])

    def __str__(self) -> str:
        return self.render()


class DiagnosticError(Exception):
    """A fault in the user's input, as opposed to one in pyir. Tools print it and exit with 1."""

    def __init__(self, first: Diagnostic | str, *more: Diagnostic) -> None:
        if isinstance(first, str):
            first = Diagnostic(Severity.ERROR, first)
        super().__init__(first, *more)
        self.diagnostics = [first, *more]

    @property
    def message(self) -> str:
        return self.diagnostics[0].message

    def with_note(self, message: str, position: Position | None = None) -> DiagnosticError:
        self.diagnostics[0].notes.append(Diagnostic(Severity.NOTE, message, position))
        return self

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics))


class VerifyError(DiagnosticError):
    """IR that breaks its declaration. Raise it with a bare message; the verifier adds the place."""

    op: Operation | None = None


def require(holds: object, message: str) -> None:
    """Raises `VerifyError(message)` unless `holds`."""
    if not holds:
        raise VerifyError(message)


def raise_together(errors: Sequence[DiagnosticError]) -> None:
    """Raises the first of `errors`, if there are any, with the diagnostics of all."""
    if errors:
        errors[0].diagnostics += [each for later in errors[1:] for each in later.diagnostics]
        raise errors[0]


def _print(diagnostic: Diagnostic) -> None:
    print(diagnostic, file=sys.stderr)


_handler: ContextVar[Callable[[Diagnostic], object]] = ContextVar("handler", default=_print)


def emit(diagnostic: Diagnostic) -> None:
    """Reports something that does not stop the work. It goes to stderr unless it is handled."""
    _handler.get()(diagnostic)


@contextmanager
def handling_diagnostics(handler: Callable[[Diagnostic], object]) -> Generator[None]:
    token = _handler.set(handler)
    try:
        yield
    finally:
        _handler.reset(token)
