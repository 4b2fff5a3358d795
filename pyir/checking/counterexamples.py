"""Inputs on which two versions of a function part ways, put into words."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from pyir.dialects.builtin import BaseMemRefType, FunctionLike, element_type_of
from pyir.interpreter import Datum, element_for, spell
from pyir.ir import Diagnostic, Severity

from .behaviour import Behaviour, Call, Seen, View
from .inputs import Memory
from .nesting import map_elements, map_memrefs
from .refinement import Mismatch
from .trials import Trial

_MOST_ELEMENTS, _MOST_CALLS = 64, 6


class Counterexample(NamedTuple):
    name: str
    function: FunctionLike
    """The original."""
    trial: Trial
    old: Behaviour
    new: Behaviour
    mismatch: Mismatch

    @property
    def inputs(self) -> list[str]:
        """As `%name = value`, for each argument and each global that the outside world can set."""
        labels: dict[int, str] = {}
        found: list[str] = []
        for position, (argument, given) in enumerate(
            zip(self.function.arguments, self.trial.arguments)
        ):
            label = f"%{argument.name_hint or f'arg{position}'}"
            if not isinstance(given, Memory):
                found.append(f"{label} = {_spelled(Seen(given, argument.type))}")
            elif labels.setdefault(id(given), label) != label:
                found.append(f"{label} = the same memref as {labels[id(given)]}")
            else:
                layout = "" if given.type is argument.type else f" : {given.type}"
                found.append(f"{label} = {_spelled(Seen(given.contents, given.type))}{layout}")
        return found + [f"{name} = {_spelled(seen)}" for name, seen in self.old.initial.items()]

    def notes(self, old_label: str, new_label: str) -> Iterator[Diagnostic]:
        yield Diagnostic(Severity.NOTE, f"inputs: {', '.join(self.inputs) or 'none'}")
        answered = [call for call in self.old.calls[: len(self.new.calls)] if call.results]
        for call in answered[:_MOST_CALLS]:
            results = ", ".join(map(_spelled, call.results))
            yield Diagnostic(Severity.NOTE, f"{_spelled_call(call)} gives {results}")
        if len(answered) > _MOST_CALLS:
            yield Diagnostic(Severity.NOTE, f"{len(answered) - _MOST_CALLS:,} more calls follow")
        yield self._outcome(old_label, self.old, self.mismatch.old)
        yield self._outcome(new_label, self.new, self.mismatch.new)

    def _outcome(self, label: str, behaviour: Behaviour, part: Seen | Call | None) -> Diagnostic:
        if isinstance(part, Call):
            return Diagnostic(Severity.NOTE, f"{label}: {_spelled_call(part)}", part.op.position)
        if part:
            return Diagnostic(Severity.NOTE, f"{label}: {self._spelled_part(part)}")
        if error := behaviour.error:
            position = error.diagnostics[0].position
            return Diagnostic(Severity.NOTE, f"{label}: {error.message}", position)
        if self.mismatch.old or self.mismatch.new:
            return Diagnostic(Severity.NOTE, f"{label}: no such call")
        results = ", ".join(map(_spelled, behaviour.results))
        return Diagnostic(Severity.NOTE, f"{label}: returns {results or 'nothing'}")

    def _spelled_part(self, part: Seen) -> str:
        text, datum, where = _spelled(part), part.datum, self.mismatch.where
        tensor = datum.contents if isinstance(datum, View) else datum
        if where and tensor is not None:
            type = element_type_of(part.type)
            item = Seen(element_for(type).item(tensor, where), type)
            return f"{text}, with {_spelled(item)} at {[*where]}"
        if isinstance(datum, View) and datum.home:
            return f"{text}, at byte {datum.home[1]} of {datum.home[0]}"
        return text


def _spelled(seen: Seen) -> str:
    return spell(map_memrefs(_contents, *seen), seen.type, _MOST_ELEMENTS)


def _contents(memref: Datum, type: BaseMemRefType) -> Datum:
    if not isinstance(memref, View):
        return memref
    if memref.contents is None:
        return "freed or out of bounds"
    return map_elements(_contents, memref.contents, type)


def _spelled_call(call: Call) -> str:
    return f"{call.name}({', '.join(map(_spelled, call.operands))})"
