"""Runs a Python function as the body of a function, a loop or a branch."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from types import CodeType
from typing import Any

from pyir.ir import Operation, Region, Type, Value

from .scopes import Scope, Trace, current_scope
from .sites import TraceError, fixed_at
from .values import coerce, stored_type, wrap


def as_list(returned: Any) -> list[Any]:
    """None, one thing, or a tuple or list of them."""
    if isinstance(returned, tuple | list):
        return [*returned]  # pyright: ignore[reportUnknownVariableType]
    return [] if returned is None else [returned]


def results_of(op: Operation, types: Sequence[Type], is_tuple: bool) -> Any:
    """Adds `op`, and gives its results in the form in which the user's function gave them."""
    scope = current_scope()
    results = [wrap(value, type, scope) for value, type in zip(scope.add(op).results, types)]
    return tuple(results) if is_tuple else next(iter(results), None)


class Body:
    """A block whose arguments have the given types, and what `function` returns for them."""

    def __init__(
        self,
        trace: Trace,
        function: Callable[..., Any],
        types: Sequence[Type],
        parent: Scope | None,
    ) -> None:
        self.scope = Scope(trace, map(stored_type, types), parent)
        self.site = trace.sites.definition(function)
        self.returned: Any = None
        arguments = self.scope.block.arguments
        self.arguments = [wrap(value, type, self.scope) for value, type in zip(arguments, types)]
        code: CodeType | None = getattr(function, "__code__", None)
        for argument, name in zip(arguments, code.co_varnames[: code.co_argcount] if code else ()):
            argument.name_hint = name
        for argument in arguments:
            argument.copy_location(self.site)

    @classmethod
    def nested(cls, function: Callable[..., Any], types: Sequence[Type] = ()) -> Body:
        parent = current_scope()
        return cls(parent.trace, function, types, parent)

    def run(self, call: Callable[..., Any]) -> Body:
        with self.scope:
            self.returned = call(*self.arguments)
        return self

    def close(
        self, terminator: Callable[[list[Value[Any]]], Operation], types: Sequence[Type]
    ) -> Region:
        """Ends the block with what was returned, which must have `types`."""
        returned = as_list(self.returned)
        if len(returned) != len(types):
            wanted = f"{len(types)} value{'s' * (len(types) != 1)}"
            raise TraceError(f"this must return {wanted}, not {len(returned)}", self.site)
        with self.scope, fixed_at(self.site):
            try:
                values = [coerce(value, type).use() for value, type in zip(returned, types)]
            except TraceError as error:
                error.diagnostics[0].message = f"in what this returns: {error.message}"
                raise
            self.scope.add(terminator(values))
        return Region(self.scope.block)
