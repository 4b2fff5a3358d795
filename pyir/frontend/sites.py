"""Finds the place in the user's Python that is being traced."""

from __future__ import annotations

import linecache
import sys
from contextvars import ContextVar
from functools import cached_property
from itertools import accumulate
from types import CodeType

from pyir.ir import Diagnostic, DiagnosticError, FileLineColLoc, Severity, Source
from pyir.ir.origins import Located

_operator_methods: set[CodeType] = set()
_fixed: ContextVar[Located | None] = ContextVar("site", default=None)


def hide(code: CodeType) -> None:
    """Has the ops that `code` makes point at its caller, as those of a builtin operator do."""
    _operator_methods.add(code)


class fixed_at:
    """Has ops and errors point at `site`, for work on a function that is not running."""

    def __init__(self, site: Located) -> None:
        self.site = site

    def __enter__(self) -> None:
        self._token = _fixed.set(self.site)

    def __exit__(self, *_: object) -> None:
        _fixed.reset(self._token)


class _File:
    def __init__(self, name: str, lines: list[str]) -> None:
        self.name, self.lines, self.source = name, lines, Source("".join(lines), name)
        self.starts = [0, *accumulate(map(len, lines))]

    def site(self, line: int, byte_column: int) -> Located:
        site = Located()
        if 0 < line <= len(self.lines):
            before = self.lines[line - 1].encode()[:byte_column].decode(errors="ignore")
            site.set_source(self.source, self.starts[line - 1] + len(before))
        else:
            site.set_location(FileLineColLoc(self.name, line, byte_column + 1))
        return site


_files: dict[str, _File] = {}


def _file(name: str) -> _File:
    linecache.checkcache(name)
    lines = linecache.getlines(name)
    if name not in _files or _files[name].lines is not lines:
        _files[name] = _File(name, lines)
    return _files[name]


class _CodeSites(dict[int, Located]):
    """The site of each instruction of one function, by its offset."""

    def __init__(self, code: CodeType) -> None:
        self.code, self.file = code, _file(code.co_filename)
        self.positions = list(code.co_positions())
        self.is_hidden = code in _operator_methods

    def __missing__(self, offset: int) -> Located:
        line, _, column, _ = self.positions[offset // 2]
        site = self[offset] = self.file.site(line or self.code.co_firstlineno, column or 0)
        return site

    @cached_property
    def definition(self) -> Located:
        """The `def`, which comes after any decorators; or the body of a lambda."""
        file, first, name = self.file, self.code.co_firstlineno, self.code.co_name
        if name == "<lambda>":
            starts = [(line, start or 0) for line, _, start, end in self.positions if line and end]
            return file.site(*min(starts, default=(first, 0)))
        for line in range(first, len(file.lines) + 1):
            before, found, _ = file.lines[line - 1].partition(f"def {name}")
            if found:
                return file.site(line, len(before.encode()))
        return file.site(first, 0)


class Sites:
    """Remembers the sites of one trace."""

    def __init__(self) -> None:
        self._by_code: dict[int, _CodeSites] = {}  # By id, as hashing code reads all of it.

    def here(self) -> Located:
        """Where the innermost code of the user's is now."""
        if fixed := _fixed.get():
            return fixed
        frame = sys._getframe(2)  # pyright: ignore[reportPrivateUsage]
        while True:
            if frame.f_globals.get("__package__") != __package__:
                sites = self._of(frame.f_code)
                if not sites.is_hidden:
                    return sites[frame.f_lasti]
            if (frame := frame.f_back) is None:
                return Located()

    def definition(self, function: object) -> Located:
        """Where a Python function is written; for any other callable, `here`."""
        code = getattr(function, "__code__", None)
        return self._of(code).definition if code else self.here()

    def _of(self, code: CodeType) -> _CodeSites:
        sites = self._by_code.get(id(code))
        if sites is None:
            sites = self._by_code[id(code)] = _CodeSites(code)
        return sites

    def raising(self, error: Exception) -> Located | None:
        """Where the user's code called what raised `error`."""
        site, entry = None, error.__traceback__
        while entry:
            if not entry.tb_frame.f_globals.get("__name__", "pyir.").startswith("pyir."):
                site = self._of(entry.tb_frame.f_code)[entry.tb_lasti]
            entry = entry.tb_next
        return site


class TraceError(DiagnosticError):
    """A mistake in a traced function. It shows the line of Python, by default the running one."""

    def __init__(self, message: str | Diagnostic, site: Located | None = None) -> None:
        if isinstance(message, str):
            message = (site or Sites().here()).diagnostic(Severity.ERROR, message)
        super().__init__(message)
