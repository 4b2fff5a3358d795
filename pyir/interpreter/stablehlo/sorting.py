"""Sorting by any comparator. Every sort is stable."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from pyir.dialects import stablehlo as hlo
from pyir.interpreter import Array, Frame, expect

from .bodies import Body
from .elements import kind_of, native, parts_of, total_order
from .rules import computes

_Precedes = Callable[[Array, Array], Array]
"""The comparator, on the positions of elements within their rows."""


def _usual_keys(columns: Sequence[Array]) -> Iterator[list[Array]]:
    """Keys for the orders that comparators mostly have, the most significant first."""
    parts = [x for each in columns for x in _parts(native(each))]
    yield parts
    yield [-x if kind_of(x) == "f" else ~x for x in parts]
    if any(kind_of(x) == "f" for x in parts):
        total = [total_order(x) if kind_of(x) == "f" else x for x in parts]
        yield total
        yield [~x for x in total]


def _parts(x: Array) -> Sequence[Array]:
    return parts_of(x) if kind_of(x) == "c" else (x,)


def _is_sorted(order: Array, precedes: _Precedes) -> bool:
    """No neighbours are the wrong way round, and those that tie are as they first were."""
    first, second = order[:, :-1], order[:, 1:]
    return not precedes(second, first).any() and bool(
        (precedes(first, second) | (first < second)).all()
    )


def _merge_sort(rows: int, length: int, precedes: _Precedes) -> Array:
    """Merges all runs of one width at once: each right element seeks its place on the left."""
    places = np.arange(length)
    order = np.tile(places, (rows, 1))
    for power in range((length - 1).bit_length()):
        width = 1 << power
        left, right = places[places & width == 0], places[places & width != 0]
        start, moving = right & -2 * width, order[:, right]
        passed = np.zeros(moving.shape, np.int64)
        for step in reversed(range(power + 1)):
            further = np.minimum(passed + (1 << step), width)
            rival = np.take_along_axis(order, start + further - 1, 1)
            passed = np.where(precedes(moving, rival), passed, further)
        # Even a comparator that is no order must not give two elements one place.
        targets = np.maximum.accumulate(start + passed, 1) + (right - start - width)
        merged = np.full(order.shape, -1)
        np.put_along_axis(merged, targets, moving, 1)
        merged[merged < 0] = order[:, left].ravel()
        order = merged
    return order


def sort_by(comparator: Body, inputs: Sequence[Array], axis: int) -> list[Array]:
    """Tries NumPy's sort on the usual keys first, and lets the comparator judge the outcome."""
    shape = np.moveaxis(inputs[0], axis, -1).shape
    rows, length = math.prod(shape[:-1]), shape[-1]
    tables = [np.moveaxis(x, axis, -1).reshape(rows, length) for x in inputs]

    def precedes(first: Array, second: Array) -> Array:
        pairs = (np.take_along_axis(x, at, 1) for x in tables for at in (first, second))
        return comparator(*pairs)[0]

    keys = [x for x, seen in zip(tables, comparator.region.arguments[::2]) if seen.users]
    guesses = (np.lexsort(guess[::-1]) for guess in _usual_keys(keys) if keys)
    order = next((guess for guess in guesses if _is_sorted(guess, precedes)), None)
    if order is None:
        order = _merge_sort(rows, length, precedes)
    return [np.moveaxis(np.take_along_axis(x, order, 1).reshape(shape), -1, axis) for x in tables]


@computes(hlo.SortOp)
def sort(op: hlo.SortOp, *inputs: Array, frame: Frame) -> list[Array]:
    return sort_by(Body(op.comparator, frame), inputs, op.axis)


def top_k(x: Array, count: int) -> list[Array]:
    """The greatest elements along the last axis, and their positions. Earlier ones win ties."""
    expect(x.ndim and 0 <= count <= x.shape[-1], f"there are no {count} elements to choose")
    keys = [~(total_order(part) if kind_of(x) in "fc" else part) for part in _parts(native(x))]
    order = np.lexsort(keys[::-1])[..., :count]
    return [np.take_along_axis(x, order, -1), order]
