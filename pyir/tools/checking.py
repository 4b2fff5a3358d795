"""What `pyir-run --compare` and `pyir-opt --check-rewrites` share."""

from __future__ import annotations

import os
import sys
from time import monotonic

from pyir.ir import Diagnostic, DiagnosticError

from .command import Command, is_terminal
from .flags import Flag

_REDRAW_SECONDS = 0.1


def require_interpreter() -> None:
    from importlib.util import find_spec

    if not (find_spec("numpy") and find_spec("ml_dtypes")):
        raise DiagnosticError("running IR needs NumPy and ml_dtypes: pip install 'pyir-mlir[run]'")


def _tolerance(given: str, _: float) -> float:
    if not 0 <= float(given) < float("inf"):
        raise ValueError(given)
    return float(given)


class Checking(Command):
    """Comparing behaviour."""

    tolerance = Flag[float](
        "Let floats differ by this much: relative, or absolute below 1", 0.0, _tolerance, "X"
    )
    seed = Flag[int]("Choose other random inputs", 0, lambda given, _: int(given), "N")

    _next_draw = 0.0
    _is_drawn = False

    def show_progress(self, text: str) -> None:
        """Keeps one line on a terminal up to date. No text wipes it."""
        now = monotonic()
        if (now >= self._next_draw and is_terminal()) if text else self._is_drawn:
            width = os.get_terminal_size(sys.stderr.fileno()).columns or 80
            print(f"\r\x1b[K{ascii(text)[1:-1][: width - 1]}", end="", file=sys.stderr, flush=True)
            self._next_draw, self._is_drawn = now + _REDRAW_SECONDS, bool(text)

    def report(self, *diagnostics: Diagnostic) -> None:
        if self._is_drawn:
            self.show_progress("")
        super().report(*diagnostics)
