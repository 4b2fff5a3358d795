"""Rules that read or write at positions which another tensor holds."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from pyir.dialects import stablehlo as hlo
from pyir.dialects.stablehlo.shapes import other_axes
from pyir.interpreter import Array, Frame, expect
from pyir.ir import Operation

from .bodies import Body
from .elements import integers, layout_of
from .in_place import is_owned
from .movement import placed, positions
from .rules import computes, listed
from .windows import every_window


def _starts(
    numbers: hlo.GatherDimensions | hlo.ScatterDimensions, indices: Array, rank: int
) -> list[Array]:
    """For each axis of the operand, where the windows start. All have the shape of the batch."""
    _, _, batching, indices_batching, index_map, vector_axis = numbers.field_values().values()
    indices = integers(indices)
    vectors = indices[None] if vector_axis == indices.ndim else np.moveaxis(indices, vector_axis, 0)
    batch, starts = vectors.shape[1:], dict(zip(index_map, vectors))
    for axis, paired in zip(batching, indices_batching):
        position = paired - (paired > vector_axis)
        starts[axis] = positions(batch[position], position, len(batch))
    return [np.broadcast_to(starts.get(axis, 0), batch) for axis in range(rank)]


def _gather(x: Array, indices: Array, numbers: hlo.GatherDimensions, sizes: Sequence[int]) -> Array:
    # With an extra axis even a scalar can be indexed, and indexing by arrays always copies.
    x, sizes = x[..., None], [*sizes, 1]
    dropped = [*numbers.collapsed_slice_dims, *numbers.operand_batching_dims, x.ndim - 1]
    starts = _starts(numbers, indices, x.ndim)
    batch = starts[0].shape
    shape = [*batch, *(sizes[axis] for axis in other_axes(x.ndim, dropped))]
    if all(sizes) and all(batch):
        within = (np.clip(at, 0, room - size) for at, room, size in zip(starts, x.shape, sizes))
        slices = every_window(x, sizes)[tuple(map(np.atleast_1d, within))].reshape(shape)
    else:
        slices = np.zeros(shape, x.dtype)
    return np.moveaxis(slices, range(len(batch), slices.ndim), numbers.offset_dims)


@computes(hlo.GatherOp)
def gather(op: hlo.GatherOp, x: Array, indices: Array) -> Array:
    return _gather(x, indices, op.dimension_numbers, op.slice_sizes)


@computes(hlo.DynamicGatherOp)
def dynamic_gather(op: hlo.DynamicGatherOp, x: Array, indices: Array, sizes: Array) -> Array:
    return _gather(x, indices, op.dimension_numbers, listed(sizes))


@computes(hlo.TorchIndexSelectOp)
def torch_index_select(op: hlo.TorchIndexSelectOp, x: Array, index: Array) -> Array:
    axis = op.dim + x.ndim * (op.dim < 0)
    shared = op.batch_dims + index.ndim * (op.batch_dims < 0)
    fits = 0 <= shared <= axis < x.ndim and x.shape[:shared] == index.shape[:shared]
    expect(fits and (x.shape[axis] or not index.size), "its dimensions do not fit its operands")
    rank = axis + index.ndim - shared
    outer = (positions(size, each, rank) for each, size in enumerate(x.shape[:axis]))
    chosen = placed(integers(index), [*range(shared), *range(axis, rank)], rank)
    return x[(*outer, np.clip(chosen, 0, x.shape[axis] - 1))]


_UFUNCS: dict[type[Operation], np.ufunc] = {
    hlo.AddOp: np.add,
    hlo.AndOp: np.bitwise_and,
    hlo.MaxOp: np.maximum,
    hlo.MinOp: np.minimum,
    hlo.MulOp: np.multiply,
    hlo.OrOp: np.bitwise_or,
    hlo.SubtractOp: np.subtract,
    hlo.XorOp: np.bitwise_xor,
}


def _ufunc_for(body: Body, *arrays: Array) -> np.ufunc | None:
    """NumPy's own loop, if it gives just what the body would on these arrays."""
    op, kind = body.applied_op, layout_of(arrays[0].dtype).kind
    ufunc = op and _UFUNCS.get(type(op))
    if kind == "c" and ufunc not in (np.add, np.subtract):
        return None
    if kind == "f" and ufunc in (np.maximum, np.minimum):
        return None if any(np.signbit(x[x == 0]).any() for x in arrays) else ufunc
    return ufunc if arrays[0].itemsize > 1 or arrays[0].dtype.isbuiltin == 1 else None


def combine_at(
    body: Body, results: Sequence[Array], targets: Array, updates: Sequence[Array]
) -> None:
    """Updates flat arrays in place. Updates of one target take effect in their order."""
    if ufunc := _ufunc_for(body, results[0], updates[0]):
        ufunc.at(results[0], targets, updates[0])
        return
    order = np.argsort(targets, kind="stable")
    ordered = targets[order]
    if [*body.returned] == body.region.arguments[len(results) :]:
        rounds = [order[np.diff(ordered, append=-1) != 0]]
    else:
        # Round n has the nth update of every target, so that no round has a target twice.
        turns = np.arange(len(order)) - np.searchsorted(ordered, ordered)
        order = order[np.argsort(turns, kind="stable")]
        rounds = (order[a:b] for a, b in pairwise([0, *np.bincount(turns).cumsum().tolist()]))
    for chosen in rounds:
        at = targets[chosen]
        combined = body(*(result[at] for result in results), *(x[chosen] for x in updates))
        for result, values in zip(results, combined):
            result[at] = values


@computes(hlo.ScatterOp)
def scatter(op: hlo.ScatterOp, *operands: Array, frame: Frame) -> list[Array]:
    """Each element of a window that falls outside the input is dropped."""
    body, numbers, count = Body(op.body, frame), op.dimension_numbers, len(op.inputs)
    inputs = body.promote(operands[:count], op.inputs)
    updates = body.promote(operands[count + 1 :], op.updates)
    shape, rank = inputs[0].shape, updates[0].ndim
    kept = other_axes(len(shape), numbers.inserted_window_dims, numbers.input_batching_dims)
    window_axes = dict(zip(kept, numbers.update_window_dims))
    batch_axes = other_axes(rank, numbers.update_window_dims)
    targets, is_inside = np.array(0), np.array(True)
    for axis, start in enumerate(_starts(numbers, operands[count], len(shape))):
        at = placed(start, batch_axes, rank)
        if (own := window_axes.get(axis)) is not None:
            at = at + positions(updates[0].shape[own], own, rank)
        targets, is_inside = targets * shape[axis] + at, is_inside & (at >= 0) & (at < shape[axis])
    targets, is_inside = (np.broadcast_to(x, updates[0].shape) for x in (targets, is_inside))
    results = [x if is_owned(x) else x.copy() for x in inputs]
    flat = [result.reshape(-1) for result in results]
    combine_at(body, flat, targets[is_inside], [update[is_inside] for update in updates])
    return results
