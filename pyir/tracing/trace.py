"""Records what passes and patterns do to some IR, one step at a time."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable
from itertools import count
from typing import Any, NamedTuple, Self

from pyir.ir import DiagnosticError, Listener, Operation, large_work, symbol_name
from pyir.ir.diagnostics import Position
from pyir.passes import Instrument, Pass
from pyir.rewrite import Pattern

from .listing import Edit, Listing

_PACKAGES = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))
_COLOURS = {"-": "\x1b[31m", "+": "\x1b[32m"}


class Step(NamedTuple):
    """One rewrite, or a stretch of changes that a pass has made without patterns."""

    cause: Pattern | Operation | Pass | None
    """An op here is one of a transform script."""
    name: str
    source: str
    """The `file:line` that defines the cause."""
    subject: str
    """The name of the op that a pattern matched."""
    position: Position | None
    diff: list[str]

    def render(self, colour: bool = False) -> str:
        name = f"\x1b[1m{self.name}\x1b[0m" if colour else self.name
        heading = f"{name} on {self.subject}" if self.subject else name
        heading += f" at {self.position}" if self.position else ""
        lines = [f"{_COLOURS[line[0]]}{line}\x1b[0m" for line in self.diff] if colour else self.diff
        return "\n  ".join([heading, *lines])

    def __str__(self) -> str:
        return self.render()


class Chapter:
    """An input, or one run of a pass. It takes the IR from one version to another."""

    def __init__(self, title: str, start: int, is_input: bool = False) -> None:
        self.title, self.is_input = title, is_input
        self.start = self.end = start
        self.error = ""


class Trace(Listener, Instrument):
    """Follows `root` within its `with` block. A notebook shows it as a page to step through."""

    def __init__(
        self, root: Operation | None = None, on_step: Callable[[Step], object] | None = None
    ) -> None:
        self.steps: list[Step] = []
        self.timeline: list[tuple[Step | Chapter, int]] = []
        """Each comes with the number of chapters that are open around it."""
        self.versions: list[list[Edit]] = []
        """For each input and each step, the edits that lead there."""
        self._on_step, self._ids = on_step, count()
        self._open: list[tuple[Pass, Chapter]] = []
        self._subject: Operation | None = None
        self._root = root
        self._listing: Listing | None = None

    def __enter__(self) -> Self:
        Listener.__enter__(self)
        Instrument.__enter__(self)
        if self._root:
            self.follow(self._root)
        return self

    def __exit__(self, *failure: object) -> None:
        Instrument.__exit__(self)
        Listener.__exit__(self)
        self._stop_following(is_finished=not any(failure))

    def follow(self, root: Operation) -> None:
        """Goes on with another input."""
        self._stop_following()
        with large_work:
            self._listing = Listing(root, self._ids).__enter__()
            self.versions.append(self._listing.catch_up(with_diff=False).edits)
        title = os.path.basename(place.file) if (place := root.position) else "input"
        self.timeline.append((Chapter(title, len(self.versions), is_input=True), 0))

    def _stop_following(self, is_finished: bool = True) -> None:
        if self._listing:
            self._listing.__exit__()
            if is_finished:
                self._record_loose_changes()
            self._listing = None

    @property
    def counts(self) -> Counter[str]:
        """How often each pattern applied."""
        return Counter(step.name for step in self.steps if isinstance(step.cause, Pattern))

    @property
    def passes(self) -> list[Chapter]:
        """Those that are running now, outermost first."""
        return [chapter for _, chapter in self._open]

    def before_pass(self, step: Pass, op: Operation) -> None:
        self._record_loose_changes()
        title = str(step)
        if self._listing and op is not self._listing.root:
            title += f" on @{name}" if (name := symbol_name(op)) else f" on {op.name}"
        chapter = Chapter(title, len(self.versions))
        self.timeline.append((chapter, len(self._open)))
        self._open.append((step, chapter))

    def after_pass(self, step: Pass, op: Operation) -> None:
        self._record_loose_changes()
        _, chapter = self._open.pop()
        chapter.end = len(self.versions)
        if op.block and self.timeline[-1][0] is chapter and not chapter.error:
            self.timeline.pop()  # One line for each idle function would bury the rest.

    def pass_failed(self, step: Pass, op: Operation, error: DiagnosticError) -> None:
        self._open[-1][1].error = error.message
        self.after_pass(step, op)

    def allows_rewrite(self, rewrite: Pattern, op: Operation) -> bool:
        self._record_loose_changes()
        self._subject = op
        return True

    def rewritten(self, rewrite: Pattern | Operation) -> None:
        if isinstance(rewrite, Operation):
            self._record(rewrite, rewrite.name, "", "", rewrite.position)
        elif op := self._subject:
            self._record(rewrite, rewrite.name, source_of(rewrite), op.name, op.position)

    def _record_loose_changes(self) -> None:
        if self._listing and self._listing.is_stale:
            running = self._open[-1][0] if self._open else None
            name, source = (running.name, source_of(running)) if running else ("changes", "")
            self._record(running, name, source, "", None)

    def _record(
        self,
        cause: Pattern | Operation | Pass | None,
        name: str,
        source: str,
        subject: str,
        position: Position | None,
    ) -> None:
        if not (self._listing and (change := self._listing.catch_up()).edits):
            return
        step = Step(cause, name, source, subject, position, change.diff)
        self.steps.append(step)
        self.versions.append(change.edits)
        self.timeline.append((step, len(self._open)))
        if self._on_step:
            self._on_step(step)

    def html(self) -> str:
        """One page that needs no other file."""
        from .page import page_of

        return page_of(self)

    def _repr_html_(self) -> str:
        from .display import framed

        return framed(self.html())

    def __str__(self) -> str:
        return "\n".join(map(str, self.steps))


def source_of(cause: Pattern | Pass) -> str:
    """Its `file.py:line`, without the folders above pyir or above the working directory."""
    if isinstance(cause, Pass):
        body: Any = getattr(cause, "_function", cause.run)
        cause = Pattern(body)
    source = cause.source
    inside = os.path.join(_PACKAGES, "pyir", "")
    base = _PACKAGES if source.startswith(inside) else os.getcwd()
    return source.removeprefix(os.path.join(base, ""))
