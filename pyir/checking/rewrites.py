"""Checks each pass as it runs, and names the rewrite that is to blame for a difference."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from pyir.interpreter import ExecutionError, Interpreter
from pyir.ir import Diagnostic, DiagnosticError, Operation, Severity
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
from .symbols import Dependencies, isolated_copy, outermost_code

_LIGHT = Settings(effort=100_000, max_steps=300_000)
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
        self._settings = _LIGHT._replace(**settings)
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
        fault = None if self._depth or op.is_erased else _fault(op)
        if fault and fault.message == error.message:  # Otherwise the pass gave up by itself.
            self._check(step, op)

    def _check(self, step: Pass, op: Operation) -> None:
        assert self._before
        module, original = self._before
        report = self._settings.on_progress

        def report_with_pass(text: str) -> object:
            return report(f"{step.name}: {text}")

        settings = self._settings._replace(on_progress=report_with_pass)
        replay, comparison = Replay(step, original, settings.on_progress), Comparison()
        try:
            if fault := _fault(op if module is original else isolated_copy(op)[0]):
                if _fault(module):
                    return
                raise _blame_invalid_ir(op, replay, fault)
            for name, old, new in comparison.pair_up(
                *map(outermost_code, (original, op)), wanted=None
            ):
                search = Search(name, old, new, settings)
                if found := comparison.add(search):
                    raise _blame_difference(replay, search, found)
        finally:
            report("")
        self.compared += len(comparison.compared)
        self.skipped += len(comparison.gaps.keys() - comparison.compared)
        for gap in comparison.gaps.values():
            gap.message = f"after pass '{step.name}', {gap.message}"
            emit(gap)


def _fault(op: Operation) -> DiagnosticError | None:
    try:
        op.verify()
    except DiagnosticError as error:
        return error
    return None


def _blame_invalid_ir(op: Operation, replay: Replay, fault: DiagnosticError) -> DiagnosticError:
    good, bad = replay.bisect(replay.until(), lambda module: _fault(module) is not None)
    first_fault = _fault(bad.module)
    reason = (first_fault or fault).diagnostics[0]
    error = _accusation(replay, "leaves the IR invalid", good, bad if first_fault else None, op)
    return error.with_note(reason.message, reason.position)


def _blame_difference(replay: Replay, search: Search, found: Counterexample) -> BadRewrite:
    def version(module: Operation) -> Subject | None:
        function = None if _fault(module) else Interpreter(module).functions().get(search.name)
        is_comparable = function and function.function_type is found.function.function_type
        return Subject(function, Dependencies()) if function and is_comparable else None

    def is_bad(module: Operation) -> bool | None:
        nonlocal found
        try:
            if not (subject := version(module)):
                return None
            again = search.retry(found, subject)
        except ExecutionError:
            return None
        found = again or found
        return again is not None

    bad: Stage | None = replay.until()
    good = bad
    if not is_bad(bad.module):
        bad = None
    while bad:
        good, bad = replay.bisect(bad, is_bad)
        # What is good on these inputs may already be bad on others.
        subject = version(good.module) if good.changes else None
        if not (subject and (earlier := (again := search.against(subject)).run())):
            break
        search, found, bad = again, earlier, good
    deed = f"changes what @{search.name} does: {found.mismatch.topic}"
    error = _accusation(replay, deed, good, bad, found.function)
    error.diagnostics[0].notes += found.notes("before", "after")
    error.counterexample = found
    return error


def _accusation(
    replay: Replay, deed: str, good: Stage, bad: Stage | None, op: Operation
) -> BadRewrite:
    culprit = replay.pass_
    step = replay.until(bad.changes, explains=True).last if bad else None
    if not (bad and step):
        message = f"pass '{culprit.name}' {deed}"
        return BadRewrite(Diagnostic(Severity.ERROR, message, op.position))
    count = bad.changes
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
    if (first := good.changes + 1) < count:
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
