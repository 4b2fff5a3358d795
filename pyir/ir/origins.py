"""What ops and block arguments know about where they came from."""

from __future__ import annotations

from .diagnostics import Diagnostic, Position, Severity
from .locations import FileLineColLoc, Location, UnknownLoc
from .source import Source


class Located:
    """Holds either a location, or an offset into a source from which one is made on demand."""

    __slots__ = ("_offset", "_origin")
    _origin: Source | Location | None
    _offset: int

    @property
    def location(self) -> Location:
        origin = self._origin
        if not isinstance(origin, Source):
            return origin or UnknownLoc()
        if given := origin.locations.get(self._offset):
            return given
        line, column = origin.line_and_column(self._offset)
        if not origin.text.isascii():  # MLIR counts columns in bytes.
            before = origin.text[self._offset - column + 1 : self._offset]
            column = len(before.encode(errors="surrogateescape")) + 1
        return FileLineColLoc(origin.name, line, column)

    @property
    def source_file(self) -> Source | None:
        """The text that this was read from, unless it has since been given another location."""
        return self._origin if isinstance(self._origin, Source) else None

    @property
    def has_location(self) -> bool:
        return self._origin is not None

    @property
    def has_unknown_location(self) -> bool:
        origin = self._origin
        if isinstance(origin, Source):
            return isinstance(origin.locations.get(self._offset), UnknownLoc)
        return origin is None or isinstance(origin, UnknownLoc)

    def set_location(self, location: Location) -> None:
        self._origin = location

    def set_source(self, source: Source, offset: int) -> None:
        self._origin, self._offset = source, offset

    def copy_location(self, other: Located) -> None:
        origin = self._origin = other._origin
        if origin.__class__ is Source:
            self._offset = other._offset

    @property
    def position(self) -> Position | None:
        """The place to show in a message about this."""
        origin = self._origin
        if isinstance(origin, Source):
            # An implied module stands past the end, so as to share its offset with no op.
            return origin.position(self._offset if self._offset < len(origin.text) else 0)
        return origin.position() if origin else None

    def diagnostic(self, severity: Severity, message: str) -> Diagnostic:
        """A message at this place, with a note at the `loc(...)` that the file gives for it."""
        found = Diagnostic(severity, message, self.position)
        given = self.source_file and self.source_file.locations.get(self._offset)
        if given and (position := given.position()) and position.line:
            found.notes.append(Diagnostic(Severity.NOTE, "it comes from here", position))
        return found
