"""Runs a pass again on a copy of its input, up to any one of its changes."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout, suppress
from io import StringIO
from typing import NamedTuple, Self

from pyir.ir import DiagnosticError, Listener, Operation, unheard
from pyir.ir.diagnostics import handling_diagnostics
from pyir.passes import Instrument, Pass
from pyir.tracing import Step, Trace

from .symbols import isolated_copy

_MOST_UNCLEAR = 32


class _Enough(BaseException):
    """Gets past any handler in the pass."""


class _Counter(Listener, Instrument):
    """Divides a pass's work where a `Trace` would, at a fraction of the cost."""

    def __init__(self, on_change: Callable[[int], None]) -> None:
        self.count, self._on_change, self._is_under_way = 0, on_change, False

    def __enter__(self) -> Self:
        Listener.__enter__(self)
        Instrument.__enter__(self)
        return self

    def __exit__(self, *_: object) -> None:
        Instrument.__exit__(self)
        Listener.__exit__(self)
        self.count += self._is_under_way

    def _begin(self, *_: object, **__: object) -> None:
        self._is_under_way = True

    def _end(self, *_: object, **__: object) -> None:
        if self._is_under_way:
            self.count, self._is_under_way = self.count + 1, False
            self._on_change(self.count)

    inserted = moved = removing = modified = block_changed = _begin
    rewritten = before_pass = after_pass = _end

    def allows_rewrite(self, rewrite: object, op: Operation) -> bool:
        self._end()
        return True


class Stage(NamedTuple):
    module: Operation
    changes: int
    last: Step | None
    """The change that has led here, if that was asked for."""


class Replay:
    def __init__(self, step: Pass, original: Operation, report: Callable[[str], object]) -> None:
        self.pass_, self._original, self._report = step, original, report

    def until(self, target: int | None = None, explains: bool = False) -> Stage:
        """The IR after that many changes, or after all."""
        module, op = isolated_copy(self._original)

        def on_change(count: int) -> None:
            if count == target:
                raise _Enough
            if explains and count + 1 == target:
                trace.follow(module)

        trace, counter = Trace(), _Counter(on_change)
        with (
            unheard(),
            handling_diagnostics(lambda _: None),
            redirect_stdout(StringIO()),
            redirect_stderr(StringIO()),
            trace,
            suppress(_Enough, DiagnosticError),
            counter,
        ):
            on_change(0)
            self.pass_.run(op)
        return Stage(module, counter.count, trace.steps[-1] if trace.steps else None)

    def bisect(self, bad: Stage, is_bad: Callable[[Operation], bool | None]) -> tuple[Stage, Stage]:
        """The last good stage and the first bad one. Those between them cannot be judged."""
        good, unclear = self.until(0), set[int]()
        while len(unclear) < _MOST_UNCLEAR and (
            untried := [n for n in range(good.changes + 1, bad.changes) if n not in unclear]
        ):
            self._report(f"the fault is in changes {good.changes + 1:,} to {bad.changes:,}")
            stage = self.until(count := untried[len(untried) // 2])
            verdict = is_bad(stage.module) if stage.changes == count else None
            if verdict is None:
                unclear.add(count)
            elif verdict:
                bad = stage
            else:
                good = stage
        return good, bad
