"""Inlines calls, from the leaves of the call graph upwards."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import Annotated

from pyir.dialects.builtin import CallLike, FunctionLike
from pyir.ir import DiagnosticError, Operation, SymbolTable

from ._call_graph import CallGraph, defined_callee
from ._definition import Pass
from ._inlining import can_inline, inline_call
from ._pipeline import Nested, Pipeline
from ._references import scope_of
from ._syntax import parse_pipeline


class Inliner(Pass, name="inline"):
    """Replaces calls by their callees' bodies, simplifies, and erases dead private functions."""

    default_pipeline: Annotated[str, "What simplifies a function around inlining"] = "canonicalize"
    op_pipelines: Annotated[
        Sequence[str], "Pipelines for particular kinds of function, as in func.func(cse)"
    ] = ()
    max_iterations: Annotated[int, "Most rounds for one group of recursive functions"] = 4
    inlining_threshold: Annotated[
        int, "Largest callee to inline, in percent of the ops of its caller; -1 for no limit"
    ] = -1

    def run(self, op: SymbolTable) -> None:
        graph = CallGraph(op)
        dead: dict[FunctionLike, None] = {}
        for component in graph.components():
            for _ in range(max(1, self.max_iterations)):
                for function in (each for each in component if each not in dead):
                    pipeline = self._pipelines.get(function.name) or self._pipelines[""]
                    pipeline.run(function, verify_each=False)
                    graph.recount(function)
                if not self._inline_within(component, graph, dead):
                    break
        for function in dead:
            function.erase()

    @cached_property
    def _pipelines(self) -> dict[str, Pipeline]:
        pipelines = {"": parse_pipeline(self.default_pipeline)}
        for step in parse_pipeline(",".join(self.op_pipelines)).steps:
            if not isinstance(step, Nested):
                raise DiagnosticError(f"op-pipelines must name an op, as in 'func.func({step})'")
            pipelines[step.anchor] = step
        return pipelines

    def _inline_within(
        self, component: list[FunctionLike], graph: CallGraph, dead: dict[FunctionLike, None]
    ) -> bool:
        dead.update((each, None) for each in component if graph.uses_of(each) == 0)
        callers = [each for each in component if each not in dead]
        # With each call go its caller, and the functions whose inlining brought it there.
        calls: list[tuple[CallLike, FunctionLike, frozenset[FunctionLike]]] = [
            (call, caller, frozenset())
            for caller in callers
            for call in self._calls_among(scope_of(caller))
        ]
        sizes = {each: _size(each) for each in callers} if self.inlining_threshold > 0 else {}
        changed = False
        for call, caller, history in calls:
            callee = None if caller in dead else defined_callee(call)
            if callee is None or callee in history or not _is_safe(caller, callee, graph):
                continue
            if sizes and 100 * _size(callee) // sizes[caller] > self.inlining_threshold:
                continue
            if not can_inline(call, callee):
                continue
            is_last_use = graph.uses_of(callee) == 1
            graph.count([call], caller, -1)
            added = inline_call(call, callee.body if is_last_use else callee.body.clone())
            graph.count(added, caller)
            if sizes:
                sizes[caller] += len(added) - 1
            if is_last_use:
                graph.forget(callee)
                dead[callee] = None
            calls += [(inner, caller, history | {callee}) for inner in self._calls_among(added)]
            changed = True
        return changed

    def _calls_among(self, ops: list[Operation]) -> list[CallLike]:
        """Last first, so that splitting a block moves few ops, unless order decides what fits."""
        calls = [op for op in ops if isinstance(op, CallLike) and self.inlining_threshold]
        return calls if self.inlining_threshold > 0 else calls[::-1]


def _is_safe(caller: FunctionLike, callee: FunctionLike, graph: CallGraph) -> bool:
    """Not if the callee recurses at once, or if its symbols mean something else in the caller."""
    onward = graph.callees.get(callee)
    if onward is None or callee is caller or callee in onward or caller in onward:
        return False
    return callee.parent is caller.parent


def _size(function: FunctionLike) -> int:
    return sum(1 for _ in function.body.walk())
