"""Runs passes, however they are given."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TypeAlias

from pyir.ir import Operation, SymbolTable

from ._definition import Pass, pass_class
from ._pipeline import ANY, Nested, Pipeline
from ._syntax import parse_pipeline

Step: TypeAlias = str | Pass | Pipeline | Callable[..., object]
"""Pipeline text, a pass with its options, a pipeline, a function or a set of patterns."""


def _steps_for(op: Operation, step: Step) -> list[Pass | Nested]:
    step = parse_pipeline(step) if isinstance(step, str) else step
    if isinstance(step, Pass):
        return [step]
    if not isinstance(step, Pipeline):
        return [step() if isinstance(step, type) else pass_class(step)()]
    match [step] if isinstance(step, Nested) else step.steps:
        case [Nested() as outermost] if outermost.anchor in (op.name, ANY):
            return outermost.steps
        case [Nested() as outermost] if not isinstance(op, SymbolTable):
            raise op.error(f"cannot run a pipeline that is meant for '{outermost.anchor}'")
        case steps:
            return list(steps)


def run_pipeline(op: Operation, steps: Step | Iterable[Step], *, verify_each: bool = True) -> None:
    """Runs passes on `op`, in place. Raises `DiagnosticError` if one fails or breaks the IR.

    Text may name `op` itself as its outermost level: `builtin.module(cse)` is then just `cse`.
    """
    several = [steps] if isinstance(steps, str | Pass | Pipeline) or callable(steps) else steps
    pipeline = Pipeline(each for step in several for each in _steps_for(op, step))
    pipeline.run(op, verify_each=verify_each)
