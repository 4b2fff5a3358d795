"""Rules that combine many elements with a body.

The order is left open by StableHLO. A few elements are combined from first to last, and more in
a balanced tree, which is faster and rounds less.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from pyir.dialects import stablehlo as hlo
from pyir.dialects.stablehlo.windows import Window
from pyir.interpreter import Array, Frame

from .bodies import Body
from .indexing import combine_at
from .rules import computes
from .windows import padded_for, span, window_counts, windows_over

_FEW = 32
_BLOCK = 1 << 17
"""About how many elements stay in the processor's cache."""


def _fold(body: Body, totals: Sequence[Array], stacks: Sequence[Array]) -> Sequence[Array]:
    """Combines the totals with each slice of the stacks along their first axis."""
    count = len(stacks[0])
    while len(stacks[0]) > (1 if count > _FEW else count):
        if odd := len(stacks[0]) % 2:
            totals = body(*totals, *(stack[0, ...] for stack in stacks))
        stacks = body(*(x[odd::2] for x in stacks), *(x[odd + 1 :: 2] for x in stacks))
    for position in range(len(stacks[0])):
        totals = body(*totals, *(stack[position, ...] for stack in stacks))
    return totals


def _operands(
    op: hlo.ReduceOp | hlo.ReduceWindowOp, body: Body, operands: Sequence[Array]
) -> tuple[list[Array], list[Array]]:
    count = len(op.inputs)
    return body.promote(operands[:count], op.inputs), body.promote(operands[count:], op.init_values)


@computes(hlo.ReduceOp)
def reduce(op: hlo.ReduceOp, *operands: Array, frame: Frame) -> list[Array]:
    body = Body(op.body, frame)
    inputs, initial = _operands(op, body, operands)
    shape, axes = inputs[0].shape, sorted(op.dimensions)
    kept = [axis for axis in range(len(shape)) if axis not in axes]
    count, result_shape = math.prod(shape[axis] for axis in axes), [shape[axis] for axis in kept]
    width = math.prod(result_shape)
    stacks = [x.transpose(axes + kept).reshape(count, width) for x in inputs]
    results = [np.empty(width, x.dtype) for x in initial]
    step = max(_BLOCK // max(count, 1), 1 << 10)
    for start in range(0, width, step):
        block = slice(start, start + step)
        for result, total in zip(results, _fold(body, initial, [x[:, block] for x in stacks])):
            result[block] = total
    return [result.reshape(result_shape) for result in results]


def _slide(body: Body, inputs: Sequence[Array], axis: int, window: Window) -> list[Array]:
    """Combines each window along one axis, from runs of 1, 2, 4... elements that windows share."""
    runs = [np.moveaxis(x, axis, 0) for x in inputs]
    last, gap = len(runs[0]) - span(window), window.window_dilation
    totals: list[Array] = []
    for power in range(window.size.bit_length()):
        if power:
            reach = gap << power - 1
            runs = body(*(run[:-reach] for run in runs), *(run[reach:] for run in runs))
        if window.size >> power & 1:
            offset = window.size % (1 << power) * gap
            parts = [run[offset : offset + last + 1 : window.stride] for run in runs]
            totals = body(*totals, *parts) if totals else parts
    return [np.moveaxis(total, 0, axis) for total in totals]


def reduce_windows(
    body: Body, inputs: Sequence[Array], initial: Sequence[Array], windows: Sequence[Window]
) -> list[Array]:
    counts, sizes = window_counts(inputs[0].shape, windows), [window.size for window in windows]
    if not all(counts):
        return [np.broadcast_to(x, counts) for x in initial]
    inputs = [padded_for(windows, x, filler, body.frame) for x, filler in zip(inputs, initial)]
    if math.prod(sizes) > _FEW:
        for axis in reversed(range(len(windows))):
            inputs = _slide(body, inputs, axis, windows[axis])
        return body(*initial, *inputs)
    views, totals = [windows_over(x, windows) for x in inputs], list(initial)
    for offset in np.ndindex(*sizes):
        totals = body(*totals, *(view[(..., *offset)] for view in views))
    return totals


@computes(hlo.ReduceWindowOp)
def reduce_window(op: hlo.ReduceWindowOp, *operands: Array, frame: Frame) -> list[Array]:
    body = Body(op.body, frame)
    return reduce_windows(body, *_operands(op, body, operands), op.windows)


@computes(hlo.SelectAndScatterOp)
def select_and_scatter(
    op: hlo.SelectAndScatterOp, x: Array, source: Array, initial: Array, *, frame: Frame
) -> Array:
    keeps, scatter, windows = Body(op.select, frame), Body(op.scatter, frame), op.windows
    [source], [initial] = (
        scatter.promote([array], [value])
        for array, value in ((source, op.source), (initial, op.init_value))
    )
    if not (x.size and source.size):
        return np.broadcast_to(initial, x.shape)
    places = padded_for(windows, np.arange(x.size).reshape(x.shape), np.array(-1), frame)
    view, elements = windows_over(places, windows), x.ravel()
    chosen = np.full(source.shape, -1)
    for offset in np.ndindex(*(window.size for window in windows)):
        rival = view[(..., *offset)]
        [is_kept] = keeps(elements[chosen], elements[rival])
        chosen = np.where((rival < 0) | (is_kept & (chosen >= 0)), chosen, rival)
    result = np.full(x.size, initial)
    combine_at(scatter, [result], chosen[chosen >= 0], [source[chosen >= 0]])
    return result.reshape(x.shape)


@computes(hlo.MapOp)
def map_elements(op: hlo.MapOp, *inputs: Array, frame: Frame) -> list[Array]:
    return Body(op.body, frame)(*inputs)
