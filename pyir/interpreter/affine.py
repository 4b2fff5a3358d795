"""Affine loops, accesses and index arithmetic."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise
from math import nan, prod
from typing import Any

import numpy as np

from pyir.dialects import affine
from pyir.dialects.builtin import AffineMap
from pyir.ir import Value

from . import POISON, CannotRun, Datum, Frame, Kernel, MemRef, as_results, expect, moved
from .arith.atomics import combiner, neutral
from .formulas import Formula, fitting, formulas
from .memory import check_indices, points
from .memref import transfer
from .rules import prepares, runs
from .scf import looping, run_branch


def _results(map: AffineMap) -> Formula:
    return formulas(map.results, map.dim_count)


def _applied(map: AffineMap, operands: Sequence[Value]) -> Callable[[Frame], list[int]]:
    results = _results(map)
    return lambda frame: results(frame.integers(operands))


@prepares(affine.ApplyOp, affine.MinOp, affine.MaxOp, sees_poison=True)
def apply(op: affine.ApplyOp | affine.MinOp | affine.MaxOp) -> Kernel:
    results, choose = _results(op.map), max if isinstance(op, affine.MaxOp) else min

    def run(*inputs: Datum) -> Datum:
        if POISON in inputs:
            # NaN spreads as poison does, and so finds the divisors that are not positive.
            results([nan if input is POISON else input for input in inputs])
            return POISON
        return choose(results(inputs))

    return run


def _basis(bounds: Sequence[Any], frame: Frame) -> list[int]:
    """The bounds of the digits, of which the first may be missing."""
    basis = frame.integers(bound for bound in bounds if bound is not None)
    expect(min(basis, default=1) > 0, "an element of its basis is not positive")
    fitting(prod(basis))
    return basis


@runs(affine.DelinearizeIndexOp, sees_poison=True)
def delinearize(op: affine.DelinearizeIndexOp, linear: Datum, *_: Datum, frame: Frame) -> Datum:
    basis, count = _basis(op.bounds, frame), len(op.results)
    if linear is POISON or (len(basis) == count and not 0 <= linear < prod(basis)):
        return as_results(op, [POISON] * count)
    digits = [linear]
    for bound in basis[::-1][: count - 1]:
        digits[:1] = divmod(digits[0], bound)
    return as_results(op, digits)


@runs(affine.LinearizeIndexOp)
def linearize(op: affine.LinearizeIndexOp, *_: int, frame: Frame) -> Datum:
    basis, digits = _basis(op.bounds, frame), frame.integers(op.multi_index)
    bounds = [2**63, *basis][-len(digits) :]
    if op.disjoint and not all(0 <= digit < bound for digit, bound in zip(digits, bounds)):
        return POISON
    total = 0
    for position, digit in enumerate(digits, 1):
        total = fitting(total + fitting(digit * prod(bounds[position:])))
    return total


@prepares(affine.ForOp, sees_poison=True)
def count(op: affine.ForOp) -> Kernel:
    lower = _applied(op.lower_map, op.lower_operands)
    upper = _applied(op.upper_map, op.upper_operands)
    loop = looping(op)

    def run(*_: Datum, frame: Frame) -> Datum:
        expect(op.step > 0, "its step is not positive")
        return loop(range(max(lower(frame)), min(upper(frame)), op.step), frame)

    return run


@prepares(affine.IfOp, sees_poison=True)
def choose(op: affine.IfOp) -> Kernel:
    constraints = formulas(op.condition.constraints, op.condition.dim_count)

    def run(*inputs: Datum, frame: Frame) -> Datum:
        found = zip(constraints(list(map(int, inputs))), op.condition.equalities)
        holds = all(value == 0 if is_equality else value >= 0 for value, is_equality in found)
        return run_branch(op, op.then_region if holds else op.else_region, frame)

    return run


def _grouped(numbers: Sequence[int], sizes: Sequence[int]) -> list[Sequence[int]]:
    return [numbers[start:end] for start, end in pairwise(accumulate(sizes, initial=0))]


@prepares(affine.ParallelOp, sees_poison=True)
def parallel(op: affine.ParallelOp) -> Kernel:
    split = op.lower_map.input_count
    lower = _applied(op.lower_map, op.inputs[:split])
    upper = _applied(op.upper_map, op.inputs[split:])
    combiners = list(map(combiner, op.reductions, op.result_types))

    def run(*_: Datum, frame: Frame) -> Datum:
        expect(min(op.steps, default=1) > 0, "its step is not positive")
        starts = map(max, _grouped(lower(frame), op.lower_groups))
        ends = map(min, _grouped(upper(frame), op.upper_groups))
        totals = list(map(neutral, op.reductions, op.result_types))
        for point in points(list(map(range, starts, ends, op.steps))):
            yielded = frame.run(op.body, point)
            totals = [combine(*pair) for combine, *pair in zip(combiners, totals, yielded)]
        return as_results(op, totals)

    return run


@prepares(affine.LoadOp)
def load(op: affine.LoadOp) -> Kernel:
    subscripts = _results(op.map)

    def run(memref: MemRef, *inputs: int) -> Datum:
        return memref.load(subscripts(inputs))

    return run


def _memory(memref: Datum) -> MemRef:
    expect(memref is not POISON, "its memref is poison")
    return memref


@prepares(affine.StoreOp, sees_poison=True)
def store(op: affine.StoreOp) -> Kernel:
    subscripts = _results(op.map)

    def run(datum: Datum, memref: Datum, *inputs: Datum) -> None:
        _memory(memref).store(subscripts(list(map(int, inputs))), datum)

    return run


def _block(memref: MemRef, corner: Sequence[int], shape: Sequence[int]) -> MemRef:
    """The part that a vector covers, which lies along the last dimensions."""
    if len(shape) > len(corner):
        raise CannotRun("the vector has more dimensions than the memref")
    sizes = [1] * (len(corner) - len(shape)) + list(shape)
    check_indices(corner, memref.shape)
    check_indices([start + size - 1 for start, size in zip(corner, sizes)], memref.shape)
    return memref.window(corner, sizes, [1] * len(sizes))


@prepares(affine.VectorLoadOp)
def load_vector(op: affine.VectorLoadOp) -> Kernel:
    subscripts, shape = _results(op.map), op.type.shape

    def run(memref: MemRef, *inputs: int) -> Datum:
        return moved(lambda a: a.reshape(shape), _block(memref, subscripts(inputs), shape).read())

    return run


@prepares(affine.VectorStoreOp, sees_poison=True)
def store_vector(op: affine.VectorStoreOp) -> Kernel:
    subscripts = _results(op.map)

    def run(vector: Datum, memref: Datum, *inputs: Datum) -> None:
        block = _block(_memory(memref), subscripts(list(map(int, inputs))), vector.shape)
        block.write(moved(lambda a: np.reshape(a, block.shape), vector))

    return run


@runs(affine.PrefetchOp, affine.DmaWaitOp, sees_poison=True)
def nothing(op: affine.PrefetchOp | affine.DmaWaitOp, *_: Datum) -> None: ...


@runs(affine.DmaStartOp)
def copy(op: affine.DmaStartOp, *_: Datum, frame: Frame) -> None:
    source, target = (
        (place.memref, _applied(place.map, place.indices)(frame)) for place in op.places[:2]
    )
    transfer(source, target, frame.integers(op.sizes), frame)
