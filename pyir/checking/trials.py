"""Chooses the runs to make of a function."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import count, cycle, product
from math import isnan, prod
from random import Random
from typing import NamedTuple

from pyir.dialects.builtin import FunctionLike, ValueSemantics
from pyir.interpreter import Datum, element_for
from pyir.interpreter.elements import Integer, Real
from pyir.ir import Type, isa

from .inputs import Hints, Memory, Mood, Source
from .numbers import constants_beside

_MOST_BITS = 16
_MOODS = Mood.PLAIN, Mood.MIXED, Mood.PLAIN, Mood.WILD, Mood.MIXED, Mood.WILD


class Trial(NamedTuple):
    arguments: Sequence[Datum | Memory]
    """A `Memory` that is here twice is one memref."""
    seed: int
    """Decides the contents of globals and the results of calls."""
    mood: Mood
    cost: int = 0
    pinned: Sequence[Datum] = ()
    """The arguments that were chosen on purpose, whatever the mood."""

    @property
    def is_plain(self) -> bool:
        return self.mood is Mood.PLAIN and not self.pinned

    @property
    def is_plain_or_nan(self) -> bool:
        return self.mood is Mood.PLAIN and all(map(_is_nan, self.pinned))

    def with_arguments(self, chosen: Mapping[int, Datum]) -> Trial:
        arguments = [chosen.get(position, old) for position, old in enumerate(self.arguments)]
        return self._replace(arguments=arguments, cost=0, pinned=list(chosen.values()))


def _is_nan(datum: Datum) -> bool:
    return isinstance(datum, float) and isnan(datum)


class Trials:
    def __init__(self, function: FunctionLike, hints: Hints, seed: int, may_alias: bool) -> None:
        self._types, self._hints = function.function_type.inputs, hints
        self._seeds, self._random = count(seed << 32, 2), Random(seed)
        self._partners = {
            position: list(map(element.convert, constants))
            for position, argument in enumerate(function.arguments)
            if isinstance(element := element_for(argument.type), Integer | Real)
            and (constants := constants_beside(argument))
        }
        self._may_alias = [
            may_alias and not any("noalias" in name for name in function.argument_attributes(n))
            for n in range(len(self._types))
        ]
        self._sound: list[Trial] = []
        """The first and the latest that were kept."""
        widths = list(map(_bit_count, self._types))
        bits = sum(filter(None, widths))
        self.space = 1 << bits if None not in widths and bits <= _MOST_BITS else None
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

    def keep(self, trial: Trial) -> None:
        """Notes that a trial ran to its end, so that others may start from its arguments."""
        if not trial.pinned:
            self._sound[1:] = [trial]

    def sample(self, least: int) -> Iterator[Trial]:
        """Random trials, between which each number argument takes each of its landmarks in turn."""
        moods, pinned = cycle(_MOODS), self._landmarks()
        for turn in range(max(least, len(pinned))):
            if turn < least:
                yield self.random(next(moods))
            for position, value in pinned[2 * turn : 2 * turn + 2]:
                base = self._base(is_latest=turn % 2 == 1 and not _is_nan(value))
                yield base.with_arguments({position: value})
            if len(self._partners) > 1 and turn % 4 == 3:  # To get past `x == 5 && y == 900`.
                chosen = {n: self._random.choice(each) for n, each in self._partners.items()}
                yield self._base(is_latest=True).with_arguments(chosen)

    def _base(self, is_latest: bool) -> Trial:
        return self._sound[-is_latest] if self._sound else self.random(Mood.PLAIN)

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
