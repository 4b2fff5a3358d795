"""A text that IR was read from, and positions within it."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Mapping, MutableMapping
from typing import TYPE_CHECKING

from .diagnostics import Diagnostic, DiagnosticError, Position, Severity

if TYPE_CHECKING:
    from .locations import Location


class Source:
    """Ops remember an offset into this; lines and columns are worked out when someone asks."""

    __slots__ = (
        "_line_starts", "external_resources", "first_line", "hex_digits", "locations", "name",
        "text",
    )  # fmt: skip

    def __init__(self, text: str, name: str = "<string>", first_line: int = 1) -> None:
        self.text, self.name, self.first_line = text, name, first_line
        self.locations: dict[int, Location] = {}
        """The `loc(...)` that the text gives for the op or argument at an offset."""
        self.external_resources: Mapping[str, Mapping[str, str | bool]] = {}
        """What other tools stored at the end of the file. It is printed back with the module."""
        self.hex_digits: MutableMapping[object, range] = {}
        """Where the digits of each large hex constant are. Copying them beats spelling them."""
        self._line_starts: list[int] = []

    def line_and_column(self, offset: int) -> tuple[int, int]:
        if not self._line_starts:
            self._line_starts = [0, *(found.end() for found in re.finditer("\n", self.text))]
        line = bisect_right(self._line_starts, offset) - 1
        return self.first_line + line, offset - self._line_starts[line] + 1

    def position(self, offset: int) -> Position:
        line, column = self.line_and_column(offset)
        end = self.text.find("\n", offset)
        text = self.text[offset - column + 1 : end if end >= 0 else None]
        return Position(self.name, line, column, text.rstrip("\r"))

    def error(self, offset: int, message: str) -> DiagnosticError:
        return DiagnosticError(Diagnostic(Severity.ERROR, message, self.position(offset)))
