"""The numbers worth trying: those at the edges of a type, and those near a program's constants."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations_with_replacement
from typing import Any, NamedTuple

from pyir.dialects.builtin import (
    AffineMap,
    Const,
    DenseElementsAttr,
    FloatAttr,
    IntegerAttr,
    IntegerSet,
)
from pyir.interpreter import Datum
from pyir.interpreter.elements import Integer, Real
from pyir.ir import Operation, Value, isa

_MOST_CONSTANTS, _MOST_COMBINED, _MOST_ELEMENTS = 200, 12, 64


def constants_in(ops: Iterable[Operation]) -> list[float]:
    found: dict[float, None] = {}
    for op in {op.fingerprint(): op for op in ops}.values():
        found.update(dict.fromkeys(_numbers(tuple(op.properties.values()))))
    return [number for number in found if isinstance(number, int) or math.isfinite(number)]


def constants_beside(value: Value) -> list[float]:
    """Those that `value` is directly compared or combined with."""
    peers = (each for user in value.users for each in user.operands if each.type is value.type)
    producers = (peer.producer for peer in peers if isinstance(peer, Const))
    return constants_in(filter(None, producers))


def _numbers(value: Any) -> Iterator[float]:
    if isinstance(value, IntegerAttr | FloatAttr):
        yield value.value
    elif isinstance(value, int | float):
        yield value
    elif isa(value, DenseElementsAttr):
        count = min(len(value), 1 if value.is_splat else _MOST_ELEMENTS)
        yield from _numbers(tuple(value[position] for position in range(count)))
    elif isinstance(value, AffineMap | IntegerSet):
        yield from map(int, re.findall(r"\b\d+", str(value)))
    elif value.__class__ is tuple:
        for each in value:
            yield from _numbers(each)


class Landmarks(NamedTuple):
    """Values of one type, from the likeliest to matter to the least."""

    edges: Sequence[Datum]
    near: Sequence[Datum]
    derived: Sequence[Datum]
    """Sums, differences and quotients, of two constants or of an edge and a constant."""


def landmarks(element: Integer | Real, constants: Sequence[float]) -> Landmarks:
    constants = constants[:_MOST_CONSTANTS]
    find = _integers if isinstance(element, Integer) else _reals
    seen: set[int] = set()

    def distinct(numbers: Iterable[Any]) -> list[Datum]:
        data: list[Datum] = list(map(element.convert, numbers))
        by_bits = {element.to_bits(datum): datum for datum in data}
        fresh = [datum for bits, datum in by_bits.items() if bits not in seen]
        seen.update(by_bits)
        return fresh

    return Landmarks(*map(distinct, find(element, constants)))


def _combined(numbers: Sequence[Any]) -> Iterator[Any]:
    for one, other in combinations_with_replacement(numbers[:_MOST_COMBINED], 2):
        yield from (one + other, one - other, other - one, -one - other, one * other)
        for a, b in ((one, other), (other, one)):
            if b:
                yield a // b if isinstance(a, int) else a / b


def _integers(element: Any, constants: Sequence[float]) -> Iterator[Iterable[int]]:
    width, whole = element.width, list(dict.fromkeys(map(int, constants)))
    lowest = -(1 << width >> 1)
    limits = [lowest, ~lowest]
    narrower = [1 << bits for bits in (7, 8, 15, 16, 24, 31, 32, 53) if bits < width]
    yield [0, 1, -1, 2, *limits, -2, lowest + 1, ~lowest - 1, width - 1, width, *narrower]
    yield (sign * each + step for each in whole for sign in (1, -1) for step in (0, 1, -1))
    combined = list(_combined(whole))
    offsets = [*whole[:_MOST_COMBINED], *combined[:_MOST_COMBINED]]
    yield [
        *(sign * power + step for power in narrower for sign in (1, -1) for step in (0, 1, -1)),
        *combined,
        *(limit + sign * each for each in offsets for limit in limits for sign in (1, -1)),
        *(~lowest // each + step for each in offsets if each for step in (0, 1)),
        *(each + step for each in combined for step in (1, -1)),
    ]


def _reals(element: Any, constants: Sequence[float]) -> Iterator[Iterable[float]]:
    format = element.format
    reals = [float(element.convert(each)) for each in constants]
    reals = [each for each in dict.fromkeys(reals) if math.isfinite(each)]

    def signed(numbers: Iterable[float]) -> list[float]:
        magnitudes = [element.to_bits(element.convert(each)) for each in numbers]
        return [element.from_bits(bits ^ s) for bits in magnitudes for s in (0, format.sign_bit)]

    def around(numbers: Iterable[float]) -> list[float]:
        patterns = [element.to_bits(element.convert(each)) for each in numbers]
        return [element.from_bits(bits + step) for bits in patterns for step in (0, 1, -1)]

    extremes = format.largest, format.smallest, format.smallest_normal
    yield [*signed([0.0, 1.0, format.infinity]), format.nan, *signed([2.0, 0.5, *extremes])]
    yield signed(around(reals))
    whole_limits = [2.0**bits for bits in (7, 8, 15, 16, 31, 32, 63, 64, format.precision)]
    yield [*signed([1.5, 2.5, 0.1, 3.0, *around([1.0, 0.5, *whole_limits])]), *_combined(reals)]
