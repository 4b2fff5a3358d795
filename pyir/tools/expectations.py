"""Checks diagnostics against the `// expected-error {{...}}` comments of a source."""

from __future__ import annotations

import re
from collections.abc import Iterator

from pyir.ir import Diagnostic, Severity, Source
from pyir.ir.diagnostics import Position

_COMMENT = re.compile(
    r"expected-(?P<severity>error|warning|remark|note)(?P<regex>-re)? *"
    r"(?:@(?P<where>[+-]\d+|above|below|unknown))? *\{\{(?P<text>.*)\}\}\s*$"
)


class _Expected:
    def __init__(self, comment: re.Match[str], position: Position, line: int | None) -> None:
        self.severity, self.text = Severity[comment["severity"].upper()], comment["text"]
        self.position, self.line, self.is_met = position, line, False
        # In the `-re` form, only what stands in further double braces is a regex.
        parts = re.split(r"\{\{(.*?)\}\}", self.text) if comment["regex"] else [self.text]
        self.regex = "".join(
            f"(?:{part})" if index % 2 else re.escape(part) for index, part in enumerate(parts)
        )


class Expectations:
    """Give `hear` every diagnostic; `failures` then says how they differ from the comments."""

    def __init__(self, source: Source, only_expected: bool = False) -> None:
        self._file, self._only_expected = source.name, only_expected
        self._failures: list[Diagnostic] = []
        self._by_line: dict[int | None, list[_Expected]] = {}
        self._expected = list(self._read(source))
        for each in self._expected:
            self._by_line.setdefault(each.line, []).append(each)

    def _read(self, source: Source) -> Iterator[_Expected]:
        lines = dict(enumerate(source.text.split("\n"), source.first_line))
        comments = {n: found for n, line in lines.items() if (found := _COMMENT.search(line))}
        for number, comment in comments.items():
            position = Position(source.name, number, comment.start() + 1, lines[number].rstrip())
            line, where = number, comment["where"] or "0"
            if where in ("above", "below"):
                while line in comments:
                    line += 1 if where == "below" else -1
            elif where != "unknown":
                line += int(where)
            expected = _Expected(comment, position, None if where == "unknown" else line)
            try:
                re.compile(expected.regex)
            except re.error as error:
                self._fail(f"invalid regex: {error.msg}", position)
            else:
                yield expected

    def _fail(self, message: str, position: Position | None) -> None:
        self._failures.append(Diagnostic(Severity.ERROR, message, position))

    def hear(self, diagnostic: Diagnostic) -> None:
        self._match(diagnostic, diagnostic.position, required=True)
        for note in diagnostic.notes:
            # A note without a place only says which pass or pattern was at work.
            self._match(note, note.position or diagnostic.position, note.position is not None)

    def _match(self, diagnostic: Diagnostic, place: Position | None, required: bool) -> None:
        here = place is None or place.file == self._file
        candidates = self._by_line.get(place and place.line, []) if here else []
        similar = [each for each in candidates if re.search(each.regex, diagnostic.message)]
        if same := [each for each in similar if each.severity is diagnostic.severity]:
            next((each for each in same if not each.is_met), same[0]).is_met = True
        elif required and not self._only_expected:
            kind = diagnostic.severity.name.lower()
            if similar:
                wanted = similar[0].severity.name.lower()
                message = f"'{kind}' diagnostic emitted when expecting a '{wanted}'"
                self._fail(message, similar[0].position)
            else:
                self._fail(f"unexpected {kind}: {diagnostic.message}", place)

    def failures(self) -> list[Diagnostic]:
        return self._failures + [
            Diagnostic(
                Severity.ERROR,
                f'expected {each.severity.name.lower()} "{each.text}" was not produced',
                each.position,
            )
            for each in self._expected
            if not each.is_met
        ]
