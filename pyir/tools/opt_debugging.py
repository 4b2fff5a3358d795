"""The flags of `pyir-opt` that trace and check rewrites."""

from __future__ import annotations

import sys
from contextlib import ExitStack
from typing import TYPE_CHECKING

from pyir.ir import Operation

from .checking import Checking, require_interpreter
from .flags import switch, text
from .output import Output

if TYPE_CHECKING:
    from pyir.tracing import Step, Trace


class Debugging(Checking):
    """Debugging rewrites."""

    trace_rewrites = switch("Print each rewrite to stderr, as a diff under its pattern's name")
    trace_html = text("FILE", "Write a page that steps through the passes and rewrites")
    check_rewrites = switch(
        "Run the IR before and after each pass, and name the first rewrite that changes a result"
    )

    _trace: Trace | None = None
    _heading: object = None

    @property
    def is_debugging(self) -> bool:
        return self.trace_rewrites or self.check_rewrites or self.trace_html is not None

    def start_debugging(self, stack: ExitStack) -> None:
        if self.check_rewrites:
            require_interpreter()
            from pyir.checking import RewriteChecker

            checker = RewriteChecker(
                tolerance=self.tolerance, seed=self.seed, on_progress=self.show_progress
            )
            stack.enter_context(checker)
        if self.trace_rewrites or self.trace_html is not None:
            from pyir.tracing import Trace

            trace = self._trace = Trace(on_step=self._print_step if self.trace_rewrites else None)
            if self.trace_html is not None:
                stack.callback(_write_page, trace, stack.enter_context(Output(self.trace_html)))
            stack.enter_context(trace)

    def debug(self, root: Operation) -> None:
        """Passes are about to run on `root`."""
        if self._trace:
            self._trace.follow(root)

    def _print_step(self, step: Step) -> None:
        passes = self._trace.passes if self._trace else []
        if passes != self._heading:
            self._heading = passes
            print(f"// {' > '.join(each.title for each in passes)}", file=sys.stderr)
        print(step.render(self.uses_colour), file=sys.stderr)


def _write_page(trace: Trace, output: Output) -> None:
    """Also after a failure, which is when it is wanted most."""
    if trace.timeline:
        output.write((trace.html(),))
        output.keep()
