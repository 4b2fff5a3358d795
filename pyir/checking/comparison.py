"""Compares the functions of two modules by running them."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

from pyir.dialects.builtin import FunctionLike
from pyir.interpreter import CannotRun, Interpreter, UndefinedBehaviour
from pyir.ir import Diagnostic, DiagnosticError, Operation, Severity, is_public

from .behaviour import Subject
from .counterexamples import Counterexample
from .search import Search, Settings
from .symbols import Dependencies, unchanged


class Comparison:
    """What came of holding one module against another. It is true if the second one passed."""

    def __init__(self) -> None:
        self.compared: dict[str, Search] = {}
        """By name, the functions that agreed on one input at least, and differed on none."""
        self.differences: list[Counterexample] = []
        self.gaps: dict[str, Diagnostic] = {}
        """By function, a warning of what could not be run."""

    def __bool__(self) -> bool:
        return bool(self.compared) and not self.differences

    def errors(self, old_label: str = "before", new_label: str = "after") -> list[Diagnostic]:
        if not (self.compared or self.differences):
            return DiagnosticError("no function could be compared").diagnostics
        return [
            Diagnostic(
                Severity.ERROR,
                f"@{each.name} behaves differently: {each.mismatch.topic}",
                each.function.position,
                each.notes(old_label, new_label),
            )
            for each in self.differences
        ]

    def summary(self) -> Iterator[str]:
        for name, search in self.compared.items():
            count = f"{search.compared:,} input{'s' * (search.compared != 1)}"
            yield f"@{name}: no difference on {count}" + " (all were tried)" * search.is_exhaustive

    def __repr__(self) -> str:
        return "\n".join([*self.summary(), *map(str, (*self.gaps.values(), *self.errors()))])

    def add(self, search: Search) -> Counterexample | None:
        if found := search.run():
            self.differences.append(found)
            return found
        if search.compared:
            self.compared[search.name] = search
        if (error := search.obstacle) and (not search.compared or isinstance(error, CannotRun)):
            reason = error.message
            if isinstance(error, UndefinedBehaviour):
                reason = f"every input that was tried is undefined: {reason}"
            place = error.diagnostics[0].position or search.old.function.position
            message = f"@{search.name} was not compared" + " on some inputs" * bool(search.compared)
            self.gaps[search.name] = Diagnostic(Severity.WARNING, f"{message}: {reason}", place)
        return None

    def pair_up(
        self, before: Operation, after: Operation, wanted: Callable[[str], bool] | None
    ) -> Iterator[tuple[str, Subject, Subject]]:
        """The functions to compare: by default, those that have changed. The rest become gaps."""
        old, new = Interpreter(before).functions(), Interpreter(after).functions()
        dependencies = Dependencies()
        same = set[str]() if wanted else unchanged(old, new, dependencies)
        for name, function in old.items():
            is_script = function.dialect == "transform"
            if is_script or name in same or (wanted and not wanted(name)):
                continue
            if not (reason := _incomparable(function, new.get(name))):
                yield name, Subject(function, dependencies), Subject(new[name], dependencies)
            elif is_public(function):  # A private one is judged through its callers.
                message = f"@{name} was not compared: {reason}"
                self.gaps[name] = Diagnostic(Severity.WARNING, message, function.position)


def _incomparable(old: FunctionLike, new: FunctionLike | None) -> str | None:
    if new is None:
        return "it has no counterpart with a body"
    if old.function_type is not new.function_type:
        return f"its type was '{old.function_type}', and is now '{new.function_type}'"
    return None


def compare(
    before: Operation, after: Operation, *, only: str | None = None, **settings: Any
) -> Comparison:
    """Tests whether each function of `after` refines its namesake in `before`.

    only: the name of the one function to compare.
    settings: `tolerance`, `seed`, `max_steps`, `effort` and `on_progress`.
    """
    chosen, comparison = Settings(**settings), Comparison()
    picked = None if only is None else Interpreter(before).function(only)
    functions = Interpreter(before).functions()
    for name, old, new in comparison.pair_up(
        before, after, lambda name: picked in (None, functions[name])
    ):
        comparison.add(Search(name, old, new, chosen))
    chosen.on_progress("")
    return comparison
