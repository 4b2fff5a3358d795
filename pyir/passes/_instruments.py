"""Watching passes run."""

from __future__ import annotations

from contextvars import ContextVar
from typing import Any, Self

from pyir.ir import DiagnosticError, Operation

from ._definition import Pass

_active: ContextVar[tuple[Instrument, ...]] = ContextVar("instruments", default=())


class Instrument:
    """Hears of each pass that runs within its `with` block, also from inside another pass.

    No instrument hears of what a hook runs, so a hook may repeat a pass: `step.run(op.clone())`.
    """

    def __enter__(self) -> Self:
        _active.set((*_active.get(), self))
        return self

    def __exit__(self, *_: object) -> None:
        _active.set(tuple(each for each in _active.get() if each is not self))

    def before_pass(self, step: Pass, op: Operation) -> None:
        """`step` is about to run on `op`."""

    def after_pass(self, step: Pass, op: Operation) -> None:
        """`step` has run, and `op` has been verified. Raising `DiagnosticError` stops the work."""

    def pass_failed(self, step: Pass, op: Operation, error: DiagnosticError) -> None:
        """`step` has reported an error, or has left `op` invalid."""


def notify(hook: str, *arguments: Any) -> None:
    """Calls a hook of each instrument. Those that began last are innermost."""
    if instruments := _active.get():
        token = _active.set(())
        try:
            for instrument in instruments if hook == "before_pass" else reversed(instruments):
                getattr(instrument, hook)(*arguments)
        finally:
            _active.reset(token)
