"""Chooses the runs to make of a function."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import count, cycle, product
from math import prod
from typing import NamedTuple

from pyir.dialects.builtin import FunctionLike, ValueSemantics
from pyir.interpreter import Datum, element_for
from pyir.interpreter.elements import Integer, Real
from pyir.ir import Type, isa

from .inputs import Hints, Memory, Mood, Source

_MOST_BITS = 16
_MOODS = Mood.PLAIN, Mood.MIXED, Mood.PLAIN, Mood.WILD, Mood.MIXED, Mood.WILD


class Trial(NamedTuple):
    arguments: Sequence[Datum | Memory]
    """A `Memory` that is here twice is one memref."""
    seed: int
    """Decides the contents of globals and the results of calls."""
    mood: Mood
    cost: int = 0


class Trials:
    def __init__(self, function: FunctionLike, hints: Hints, seed: int, may_alias: bool) -> None:
        self._types, self._hints = function.function_type.inputs, hints
        self._seeds = count(seed << 32, 2)
        self._may_alias = [
            may_alias and not any("noalias" in name for name in function.argument_attributes(n))
            for n in range(len(self._types))
        ]
        widths = list(map(_bit_count, self._types))
        is_small = None not in widths and (bits := sum(filter(None, widths))) <= _MOST_BITS
        self.space = 1 << bits if is_small else None
        """How many different arguments there are, if few enough to try them all."""

    def random(self, mood: Mood) -> Trial:
        seed = next(self._seeds)
        source, arguments = Source(self._hints, seed, mood), list[Datum | Memory]()
        shareable: dict[Type, Memory] = {}
        for type, may_alias in zip(self._types, self._may_alias):
            is_shared = may_alias and type in shareable and source.chance(0.25)
            arguments.append(value := shareable[type] if is_shared else source.value(type))
            if may_alias and isinstance(value, Memory):
                shareable[type] = value
        return Trial(arguments, seed + 1, mood, source.count)

    def sample(self, least: int) -> Iterator[Trial]:
        """Random trials, between which each number argument takes each of its landmarks in turn."""
        moods, pinned = cycle(_MOODS), self._landmarks()
        yield self.random(Mood.PLAIN)
        for turn in range(max(least, len(pinned))):
            if turn < least:
                yield self.random(next(moods))
            if turn < len(pinned):
                (position, value), trial = pinned[turn], self.random(next(moods))
                arguments = list(trial.arguments)
                arguments[position] = value
                mood = Mood.MIXED if trial.mood is Mood.PLAIN else trial.mood
                yield trial._replace(arguments=arguments, mood=mood)

    def _landmarks(self) -> list[tuple[int, Datum]]:
        ranked = [
            (tier, order, position, value)
            for position, element in enumerate(map(element_for, self._types))
            if isinstance(element, Integer | Real)
            for tier, values in enumerate(self._hints.landmarks(element))
            for order, value in enumerate(values)
        ]
        return [(position, value) for _, _, position, value in sorted(ranked)]

    def every(self) -> Iterator[Trial]:
        for arguments in product(*map(_all_values, self._types)):
            yield Trial(arguments, next(self._seeds), Mood.WILD)


def _bit_count(type: Type) -> int | None:
    if isa(type, ValueSemantics):
        bits = _bit_count(type.element_type) if type.has_static_shape else None
        return None if bits is None else bits * prod(type.shape)
    element = element_for(type)
    return element.width if isinstance(element, Integer | Real) else None


def _all_values(type: Type) -> Sequence[Datum]:
    if isa(type, ValueSemantics):
        size, element = prod(type.shape), element_for(type.element_type)
        rows = product(_all_values(type.element_type) if size else (), repeat=size)
        return [element.array(row, type.shape) for row in rows]
    element = element_for(type)
    assert isinstance(element, Integer | Real)
    return list(map(element.from_bits, range(1 << element.width)))
