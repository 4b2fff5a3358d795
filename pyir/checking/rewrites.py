"""Checks each pass as it runs, and names the rewrite that is to blame for a difference."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from pyir.interpreter import Interpreter
from pyir.ir import Diagnostic, DiagnosticError, Operation, Severity, VerifyError
from pyir.ir.diagnostics import emit
from pyir.parser import parse
from pyir.passes import Instrument, Pass, run_pipeline
from pyir.passes._manager import Step as Passes
from pyir.rewrite import Pattern
from pyir.tracing import Step, source_of

from .behaviour import Subject
from .comparison import Comparison
from .counterexamples import Counterexample
from .replay import Replay, Stage
from .search import Search, Settings
from .symbols import Dependencies, isolated_copy

_DEFAULTS = {"effort": 100_000, "max_steps": 300_000}
_MOST_DIFF_LINES = 60


class BadRewrite(DiagnosticError):
    """A pass has changed what the IR does, or has left it invalid."""

    step: Step | None = None
    """The rewrite to blame; None if the pass did something else when it was run again."""
    counterexample: Counterexample | None = None


class RewriteChecker(Instrument):
    """Within its `with` block, a pass that changes what a function does raises `BadRewrite`.

    It takes the settings of `compare`. What it cannot run, it warns of.
    """

    def __init__(self, **settings: Any) -> None:
        self._settings = Settings(**_DEFAULTS | settings)
        self._depth = 0
        self._before: tuple[Operation, Operation] | None = None
        self.compared = self.skipped = 0
        """How many changed functions were run, and how many could not be."""

    def before_pass(self, step: Pass, op: Operation) -> None:
        self._depth += 1
        if self._depth == 1:  # A pass within another may see IR that is only half rewritten.
            self._before = isolated_copy(op)

    def after_pass(self, step: Pass, op: Operation) -> None:
        self._depth -= 1
        if self._depth == 0 and not op.is_erased:
            self._check(step, op)

    def pass_failed(self, step: Pass, op: Operation, error: DiagnosticError) -> None:
        self._depth -= 1
        if self._depth == 0 and isinstance(error, VerifyError) and _has_left_invalid_ir(error):
            self._check(step, op)

    def _check(self, step: Pass, op: Operation) -> None:
        assert self._before
        module, original = self._before
        report = self._settings.on_progress
        settings = self._settings._replace(on_progress=lambda text: report(f"{step.name}: {text}"))
        replay, comparison = Replay(step, original, settings.on_progress), Comparison()
        try:
            if _fault(after := op if module is original else isolated_copy(op)[0]):
                if not _fault(module):
                    raise _blame_invalid_ir(step, op, replay)
                return
            for name, old, new in comparison.pair_up(module, after, None):
                search = Search(name, old, new, settings)
                if found := comparison.add(search, old, new):
                    raise _blame_difference(step, replay, search, found)
                self.compared += name in comparison.compared
                self.skipped += name not in comparison.compared
        finally:
            report("")
        for gap in comparison.gaps:
            gap.message = f"after pass '{step.name}', {gap.message}"
            emit(gap)


def _has_left_invalid_ir(error: VerifyError) -> bool:
    return any(note.message.endswith("left the IR invalid") for note in error.diagnostics[0].notes)


def _fault(op: Operation) -> DiagnosticError | None:
    try:
        op.verify()
    except DiagnosticError as error:
        return error
    return None


def _blame_invalid_ir(step: Pass, op: Operation, replay: Replay) -> DiagnosticError:
    good, bad = replay.bisect(replay.until(), lambda module: _fault(module) is not None)
    fault = _fault(bad.module)
    error = _accusation(step, "leaves the IR invalid", good, bad if fault else None, op)
    for reason in (fault or _fault(op) or error).diagnostics[:1]:
        error.with_note(reason.message, reason.position)
    return error


def _blame_difference(
    step: Pass, replay: Replay, search: Search, found: Counterexample
) -> BadRewrite:
    def version(module: Operation) -> Subject | None:
        function = None if _fault(module) else Interpreter(module).functions().get(search.name)
        is_comparable = function and function.function_type is found.function.function_type
        return Subject(function, Dependencies()) if function and is_comparable else None

    def is_bad(module: Operation) -> bool | None:
        nonlocal found
        if (subject := version(module)) is None:
            return None
        if again := search.retry(found.trial, subject):
            found = again
        return bool(again) or (False if search.compared else None)

    bad: Stage | None = replay.until()
    good = bad
    if not is_bad(bad.module):
        bad = None
    while bad:
        good, bad = replay.bisect(bad, is_bad)
        # What is good on these inputs may already be bad on others.
        earlier = good.steps and (subject := version(good.module)) and search.run(subject)
        if not earlier:
            break
        found, bad = earlier, good
    deed = f"changes what @{search.name} does: {found.mismatch.topic}"
    error = _accusation(step, deed, good, bad, found.function)
    error.diagnostics[0].notes += found.notes("before", "after")
    error.counterexample = found
    return error


def _accusation(
    culprit: Pass, deed: str, good: Stage, bad: Stage | None, op: Operation
) -> BadRewrite:
    if bad is None or not bad.steps:
        message = f"pass '{culprit.name}' {deed}"
        return BadRewrite(Diagnostic(Severity.ERROR, message, op.position))
    step, count = bad.steps[-1], len(bad.steps)
    if isinstance(step.cause, Pattern):
        who = f"pattern '{step.name}' ({step.source})"
    elif isinstance(step.cause, Operation):
        who = f"'{step.name}'"
    else:
        who = f"pass '{(step.cause or culprit).name}' ({source_of(step.cause or culprit)})"
    error = BadRewrite(Diagnostic(Severity.ERROR, f"{who} {deed}", step.position or op.position))
    error.step = step
    diff = step.diff[:_MOST_DIFF_LINES]
    if len(step.diff) > len(diff):
        diff.append(f"... and {len(step.diff) - len(diff):,} more lines")
    error.with_note("\n  ".join([f"it made change {count:,} of pass '{culprit.name}':", *diff]))
    if (first := len(good.steps) + 1) < count:
        error.with_note(f"the IR cannot run after change {first:,}, so the fault may start there")
    return error


def check_rewrites(
    ir: Operation | str, passes: Passes | Iterable[Passes], **settings: Any
) -> Operation:
    """Runs passes or patterns on `ir`, checks each, and returns the result. For use in tests.

    Raises `BadRewrite` at a difference, and `DiagnosticError` if nothing could be compared.
    """
    root = parse(ir, allow_unregistered=True, keep_names=True) if isinstance(ir, str) else ir
    with RewriteChecker(**settings) as checker:
        run_pipeline(root, passes)
    if not checker.compared:
        reason = "none that changed could run" if checker.skipped else "the passes changed none"
        raise DiagnosticError(f"no function was compared: {reason}")
    return root
