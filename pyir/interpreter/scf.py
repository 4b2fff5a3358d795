"""Structured control flow. The trips of a parallel loop run in order."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from operator import neg
from typing import Any

import numpy as np

from pyir.dialects import scf
from pyir.ir import Operation, Region, Value

from . import POISON, Datum, Frame, Kernel, as_results, element_of, expect, moved, prepares, runs
from .memory import points
from .ownership import inits_to_copy


def _count(lower: int, upper: int, step: int) -> range:
    expect(step > 0, "its step is not positive")
    return range(lower, upper, step)


def _grid(frame: Frame, *bounds: Sequence[Value | int]) -> Iterator[tuple[int, ...]]:
    """As in a nest of loops, the bounds within an empty dimension do not matter."""
    ranges: list[range] = []
    for dimension in zip(*bounds):
        ranges.append(_count(*frame.integers(dimension)))
        if not ranges[-1]:
            break
    return points(ranges)


def _copy(tensor: Datum) -> Datum:
    return tensor if tensor is POISON else moved(np.array, tensor)


def looping(op: Any) -> Callable[[Iterable[int], Frame], Datum]:
    """Runs a counted loop, given the values of its induction variable."""
    body, inits, copied = op.body, op.inits, inits_to_copy(op)

    def run(trips: Iterable[int], frame: Frame) -> Datum:
        carried: Any = [frame[init] for init in inits]
        for position in copied:
            carried[position] = _copy(carried[position])
        for trip in trips:
            carried = frame.run(body, (trip, *carried))
        return as_results(op, carried)

    return run


def run_branch(op: Operation, region: Region, frame: Frame) -> Datum:
    return as_results(op, () if region.is_empty else frame.run(region))


@prepares(scf.ForOp, sees_poison=True)
def count(op: scf.ForOp) -> Kernel:
    element, loop = element_of(op.step), looping(op)

    def run(*operands: Datum, frame: Frame) -> Datum:
        bounds = map(int, operands[:3])
        if op.is_unsigned:
            return loop(map(element.from_bits, _count(*map(element.to_bits, bounds))), frame)
        return loop(_count(*(map(neg, bounds) if element.width == 1 else bounds)), frame)

    return run


@runs(scf.IfOp, sees_poison=True, converts=False)
def choose(op: scf.IfOp, condition: Datum, *, frame: Frame) -> Datum:
    return run_branch(op, op.then_region if condition else op.else_region, frame)


@runs(scf.IndexSwitchOp, sees_poison=True, converts=False)
def switch(op: scf.IndexSwitchOp, selector: Datum, *, frame: Frame) -> Datum:
    expect(selector is not POISON, "its selector is poison")
    return run_branch(op, op.region_for(selector), frame)


@runs(scf.ExecuteRegionOp, converts=False)
def execute(op: scf.ExecuteRegionOp, *, frame: Frame) -> Datum:
    return run_branch(op, op.body, frame)


@runs(scf.WhileOp, sees_poison=True, converts=False)
def repeat(op: scf.WhileOp, *carried: Datum, frame: Frame) -> Datum:
    while (found := frame.run(op.before, carried))[0]:
        carried = frame.run(op.after, found[1:])
    return as_results(op, found[1:])


@runs(scf.ParallelOp, sees_poison=True, converts=False)
def parallel(op: scf.ParallelOp, *_: Datum, frame: Frame) -> Datum:
    totals, reductions = [frame[init] for init in op.inits], op.reduce_op.reductions
    for point in _grid(frame, op.lower_bounds, op.upper_bounds, op.steps):
        pairs = zip(totals, frame.run(op.body, point))
        totals = [frame.run(reduction, pair)[0] for reduction, pair in zip(reductions, pairs)]
    return as_results(op, totals)


@runs(scf.ForallOp, sees_poison=True, converts=False)
def for_all(op: scf.ForallOp, *_: Datum, frame: Frame) -> Datum:
    outputs, shared = [_copy(frame[output]) for output in op.outputs], op.output_args
    for point in _grid(frame, op.lower_bounds, op.upper_bounds, op.steps):
        frame.run(op.body, (*point, *outputs))
        outputs = [frame[argument] for argument in shared]
    return as_results(op, outputs)


@runs(scf.InParallelOp)
def combine(op: scf.InParallelOp, *, frame: Frame) -> None:
    """Each op within gives its shared output a new datum."""
    frame.run(op.body)
