"""Instruments that report on passes: the IR around each, and the time that each takes."""

from __future__ import annotations

import sys
from collections.abc import Collection, Generator
from contextlib import contextmanager
from time import perf_counter

from pyir.ir import DiagnosticError, Operation, symbol_name
from pyir.printer import PrintOptions, print_op

from ._definition import Pass
from ._instruments import Instrument

EVERY_PASS = "*"


class IRPrinter(Instrument):
    """Prints the IR to stderr around the passes named in `before` and `after`; `"*"` is all."""

    def __init__(
        self,
        options: PrintOptions | None = None,
        *,
        before: Collection[str] = (),
        after: Collection[str] = (),
        only_changes: bool = False,
        only_failures: bool = False,
        whole_module: bool = False,
    ) -> None:
        self.options, self.before, self.after = options or PrintOptions(), before, after
        self.only_changes, self.only_failures = only_changes, only_failures
        self.whole_module = whole_module
        self._snapshots: list[str | None] = []

    def before_pass(self, step: Pass, op: Operation) -> None:
        compares = self.only_changes and _names(self.after, step)
        self._snapshots.append(_snapshot(op) if compares else None)
        if _names(self.before, step):
            self._dump(f"Before {type(step).__name__}", step, op)

    def after_pass(self, step: Pass, op: Operation) -> None:
        earlier = self._snapshots.pop()
        if self.only_failures or op.is_erased or not _names(self.after, step):
            return
        if earlier is None or earlier != _snapshot(op):
            self._dump(f"After {type(step).__name__}", step, op)

    def pass_failed(self, step: Pass, op: Operation, error: DiagnosticError) -> None:
        self._snapshots.pop()
        if (self.only_failures or _names(self.after, step)) and not op.is_erased:
            self._dump(f"After {type(step).__name__} Failed", step, op)

    def _dump(self, moment: str, step: Pass, op: Operation) -> None:
        heading = f"IR Dump {moment} ({step.name})"
        if self.whole_module:
            symbol = symbol_name(op)
            heading += f" ('{op.name}' operation{f': @{symbol}' if symbol else ''})"
            *_, op = op, *op.ancestors()
        ending = "\n" if op.block or self.options.local_scope else "\n\n"
        text = print_op(op, self.options)
        print(f"// -----// {heading} //----- //\n{text}{ending}", file=sys.stderr)


def _names(chosen: Collection[str], step: Pass) -> bool:
    return step.name in chosen or EVERY_PASS in chosen


def _snapshot(op: Operation) -> str:
    return print_op(op, PrintOptions(generic=True, debuginfo=True))


class Timing(Instrument):
    """Adds up the wall time of each pass, and of any other stage that is marked with `stage`."""

    def __init__(self) -> None:
        self._start = perf_counter()
        self._open: list[tuple[tuple[object, ...], float]] = [((), self._start)]
        self._seconds: dict[tuple[object, ...], float] = {}

    @contextmanager
    def stage(self, name: str) -> Generator[None]:
        self._begin(name)
        try:
            yield
        finally:
            self._end()

    def before_pass(self, step: Pass, op: Operation) -> None:
        self._begin(step)

    def after_pass(self, step: Pass, op: Operation) -> None:
        self._end()

    def pass_failed(self, step: Pass, op: Operation, error: DiagnosticError) -> None:
        self._end()

    def _begin(self, stage: object) -> None:
        path = (*self._open[-1][0], stage)
        self._seconds.setdefault(path, 0)
        self._open.append((path, perf_counter()))

    def _end(self) -> None:
        path, start = self._open.pop()
        self._seconds[path] += perf_counter() - start

    def report(self) -> str:
        total = perf_counter() - self._start
        rows = [(_label(path), seconds) for path, seconds in self._seconds.items()]
        rest = total - sum(seconds for path, seconds in self._seconds.items() if len(path) == 1)
        rule = f"==={'-' * 73}==="
        lines = [rule, f"{' ' * 25}... Execution time report ...", rule]
        lines += [f"  Total Execution Time: {total:.4f} seconds", ""]
        lines += ["  ----Wall Time----  ----Name----"]
        for label, seconds in (*rows, ("Rest", rest), ("Total", total)):
            lines.append(f"  {seconds:8.4f} ({seconds / total:6.1%})  {label}")
        return "\n".join(lines)


def _label(path: tuple[object, ...]) -> str:
    stage = path[-1]
    return "  " * (len(path) - 1) + (stage if isinstance(stage, str) else type(stage).__name__)
