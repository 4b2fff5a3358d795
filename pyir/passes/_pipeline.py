"""Pipelines: passes in order, some of them nested on inner ops."""

from __future__ import annotations

from collections.abc import Iterable
from contextvars import ContextVar
from typing import Any

from pyir.ir import DiagnosticError, IsolatedFromAbove, Operation, SymbolTable
from pyir.ir.diagnostics import raise_together
from pyir.ir.limits import large_work
from pyir.ir.listeners import era
from pyir.ir.verifier import is_known_valid, locate

from ._definition import Pass
from ._instruments import notify

ANY = "any"
_state: ContextVar[dict[object, Any] | None] = ContextVar("run_state", default=None)


def run_state() -> dict[object, Any]:
    """Where a pass leaves things for later ones. It lasts as long as the outermost pipeline."""
    state = _state.get()
    return {} if state is None else state


class Pipeline:
    def __init__(self, steps: Iterable[Pass | Nested] = ()) -> None:
        self.steps = list(steps)

    def run(self, op: Operation, *, verify_each: bool = True) -> None:
        """Raises `DiagnosticError` if a pass fails, or if one leaves invalid IR."""
        token = _state.set(run_state())
        try:
            with large_work:
                for step in self.steps:
                    if isinstance(step, Pass):
                        _run_pass(step, op, verify_each)
                    else:
                        step.run_within(op, verify_each)
        finally:
            _state.reset(token)

    def __str__(self) -> str:
        return ",".join(map(str, self.steps))


class Nested(Pipeline):
    """`anchor(steps)`: runs on each op of that name, or on `any` isolated op, one level down."""

    def __init__(self, anchor: str, steps: Iterable[Pass | Nested] = ()) -> None:
        super().__init__(steps)
        self.anchor = anchor

    def accepts(self, op: Operation) -> bool:
        if self.anchor != ANY:
            return op.name == self.anchor
        passes = [step for step in self.steps if isinstance(step, Pass)]
        return isinstance(op, IsolatedFromAbove) and all(isinstance(op, p.anchors) for p in passes)

    def run_within(self, parent: Operation, verify_each: bool) -> None:
        targets = [op for region in parent.regions for op in region.ops if self.accepts(op)]
        errors: list[DiagnosticError] = []
        for op in targets:
            try:
                if not isinstance(op, IsolatedFromAbove):
                    raise op.error("is not isolated from above, so no pipeline can run on it")
                self.run(op, verify_each=verify_each)
            except DiagnosticError as error:
                errors.append(error)
        raise_together(errors)
        if verify_each and targets:
            _verify(parent, f"pipeline '{self}'")

    def __str__(self) -> str:
        return f"{self.anchor}({super().__str__()})"


def _verify(op: Operation, culprit: str) -> None:
    try:
        op.verify()
    except DiagnosticError as error:
        raise error.with_note(f"{culprit} left the IR invalid") from None


def _run_pass(step: Pass, root: Operation, verify_each: bool) -> None:
    if isinstance(root, step.anchors):
        _run_on(step, root, verify_each)
        return
    targets = step.targets(root)
    if not targets and not isinstance(root, SymbolTable):
        wanted = " or ".join(getattr(each, "name", each.__name__) for each in step.anchors)
        raise root.error(f"holds nothing for pass '{step.name}', which runs on {wanted}")
    errors: list[DiagnosticError] = []
    for op in targets:
        try:
            if not op.is_erased:
                _run_on(step, op, verify_each)
        except DiagnosticError as error:
            errors.append(error)
    raise_together(errors)
    if verify_each and targets:  # Only the enclosing table shows whether symbols still agree.
        _verify(root, f"pass '{step.name}'")


def _run_on(step: Pass, op: Operation, verify_each: bool) -> None:
    notify("before_pass", step, op)
    try:
        began = era()
        step.run(op)
        ended_verified = not op.is_erased and era() != began and is_known_valid(op)
        if verify_each and not (step.verifies_itself or ended_verified or op.is_erased):
            _verify(op, f"pass '{step.name}'")
    except DiagnosticError as error:
        notify("pass_failed", step, op, error)
        raise locate(error, op) from None
    notify("after_pass", step, op)
