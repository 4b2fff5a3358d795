"""Where an op came from."""

from __future__ import annotations

from collections.abc import Sequence

from .attributes import Attribute, attributes_within
from .diagnostics import Position


class Location(Attribute):
    def alias_name(self) -> str | None:
        return "loc"

    def position(self) -> Position | None:
        """The first place in a file that this mentions."""
        for part in attributes_within([self]):
            if isinstance(part, FileLineColLoc):
                return Position(part.filename, part.line, part.column)
        return None


class UnknownLoc(Location): ...


class FileLineColLoc(Location):
    filename: str
    line: int
    column: int
    end_line: int | None = None
    end_column: int | None = None


class NameLoc(Location):
    name: str
    child: Location


class CallSiteLoc(Location):
    callee: Location
    caller: Location


class FusedLoc(Location):
    locations: Sequence[Location]
    metadata: Attribute | None = None
