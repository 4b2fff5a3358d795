"""Runs a pass again on a copy of its input, up to any one of its rewrites."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout, suppress
from io import StringIO
from typing import NamedTuple

from pyir.ir import DiagnosticError, Operation, unheard
from pyir.ir.diagnostics import handling_diagnostics
from pyir.passes import Pass
from pyir.tracing import Step, Trace

from .symbols import isolated_copy

_MOST_UNCLEAR = 32


class _Enough(BaseException):
    """Gets past any handler in the pass."""


class Stage(NamedTuple):
    module: Operation
    steps: list[Step]
    """Those that have led here."""


class Replay:
    def __init__(
        self, step: Pass, original: Operation, on_progress: Callable[[str], object]
    ) -> None:
        self._pass, self._original, self._on_progress = step, original, on_progress

    def until(self, count: int | None = None) -> Stage:
        """The IR after that many steps, or after all."""
        module, op = isolated_copy(self._original)

        def stop_in_time(_: Step) -> None:
            self._on_progress(f"finding the bad rewrite: {len(trace.steps):,} of {count or '?'}")
            if count is not None and len(trace.steps) >= count:
                raise _Enough

        trace = Trace(module, stop_in_time)
        if count != 0:
            with (
                unheard(),
                handling_diagnostics(lambda _: None),
                redirect_stdout(StringIO()),
                redirect_stderr(StringIO()),
                suppress(_Enough),
                trace,
                suppress(DiagnosticError),
            ):
                self._pass.run(op)
        return Stage(module, trace.steps)

    def bisect(self, bad: Stage, is_bad: Callable[[Operation], bool | None]) -> tuple[Stage, Stage]:
        """The last good stage and the first bad one. Those between them cannot be judged."""
        good, unclear = self.until(0), set[int]()
        while untried := [
            count for count in range(len(good.steps) + 1, len(bad.steps)) if count not in unclear
        ]:
            stage = self.until(count := untried[len(untried) // 2])
            verdict = is_bad(stage.module) if len(stage.steps) == count else None
            if verdict is None:
                unclear.add(count)
                if len(unclear) > _MOST_UNCLEAR:
                    break
            elif verdict:
                bad = stage
            else:
                good = stage
        return good, bad
