"""Tensors. An op that moves elements moves their poison with them."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from pyir.dialects import tensor as ops
from pyir.dialects.common.shaped import without

from . import (
    POISON,
    Array,
    Datum,
    Frame,
    Kernel,
    PartlyPoison,
    Tensor,
    data_of,
    element_of,
    expect,
    has_poison,
    mask_of,
    moved,
    poison_of,
    poisoned,
    prepares,
    runs,
)
from .conversion import check_shape
from .memory import check_indices, points
from .ownership import is_disposable, is_only_combined
from .poison import defined
from .shapes import check_reshape, collapsed_shape, expanded_shape, rank_of, size_of, window_of

moves = partial(runs, sees_poison=True, converts=False)


def _reshaped(tensor: Tensor, shape: Sequence[int]) -> Tensor:
    return moved(lambda array: array.reshape(shape), tensor)


def _replaced(dest: Tensor, where: Any, source: Tensor) -> Tensor:
    def replace(old: Array, new: Array) -> Array:
        copy = np.array(old)
        copy[where] = new
        return copy

    return moved(replace, dest, source)


def _overwritten(dest: Tensor, where: Any, source: Tensor) -> Tensor:
    """As `_replaced`, but it spoils `dest`."""
    if has_poison(source) and not has_poison(dest):
        return _replaced(dest, where, source)
    data_of(dest)[where] = data_of(source)
    if not isinstance(dest, PartlyPoison):
        return dest
    mask = dest.mask
    mask[where] = mask_of(source)
    # A tensor is mostly filled from one end, so the other saves a search.
    return dest if mask.flat[-1] or mask.flat[0] or mask.any() else dest.data


def _shape(op: Any, frame: Frame) -> list[int]:
    shape = frame.integers(op.sizes)
    frame.check_size(shape, op)
    return shape


@moves(ops.CastOp)
def cast(op: ops.CastOp, source: Datum) -> Datum:
    if source is POISON:
        return poison_of(op.type)
    check_shape(source.shape, op.type)
    return source


@runs(ops.BitcastOp, sees_poison=True)
def bitcast(op: ops.BitcastOp, source: Tensor) -> Tensor:
    before, after = element_of(op.source), element_of(op)
    check_shape(source.shape, op.type)
    if before.is_native and after.is_native and before.width >= 8:
        return poisoned(data_of(source).view(after.dtype), mask_of(source))
    scalars = (before.item(source, at) for at in points(list(map(range, source.shape))))
    converted = (x if x is POISON else after.from_bits(before.to_bits(x)) for x in scalars)
    return after.array(converted, source.shape)


@prepares(ops.DimOp, sees_poison=True)
def dim(op: ops.DimOp) -> Kernel:
    return size_of


@prepares(ops.RankOp, sees_poison=True)
def rank(op: ops.RankOp) -> Kernel:
    return rank_of


@prepares(ops.ExtractOp, sees_poison=True)
def extract(op: ops.ExtractOp) -> Kernel:
    item = element_of(op.tensor).item

    def run(tensor: Datum, *indices: Datum) -> Datum:
        if tensor is POISON:
            return poison_of(op.type)
        check_indices(indices, tensor.shape)
        return item(tensor, indices)

    return run


@prepares(ops.InsertOp, sees_poison=True)
def insert(op: ops.InsertOp) -> Kernel:
    element, replace = element_of(op), _overwritten if is_disposable(op.dest) else _replaced

    def run(scalar: Datum, dest: Tensor, *indices: Datum) -> Tensor:
        check_indices(indices, dest.shape)
        return replace(dest, (*indices, ...), element.splat(scalar))

    return run


@moves(ops.EmptyOp)
def empty(op: ops.EmptyOp, *_: Datum, frame: Frame) -> Tensor:
    return element_of(op).splat(POISON, _shape(op, frame))


@moves(ops.SplatOp)
def splat(op: ops.SplatOp, *_: Datum, frame: Frame) -> Tensor:
    return element_of(op).splat(frame[op.input], _shape(op, frame))


@moves(ops.FromElementsOp)
def from_elements(op: ops.FromElementsOp, *elements: Datum) -> Tensor:
    return element_of(op).array(elements, op.type.shape)


@prepares(ops.GenerateOp, sees_poison=True)
def generate(op: ops.GenerateOp) -> Kernel:
    from .lifting import Lifted, are_numbers, can_lift, grid

    *work, end = op.body.ops
    is_simple = all(map(can_lift, work)) and are_numbers(end.operands)
    lifted = Lifted(work, end.operands) if is_simple else None

    def run(*_: Datum, frame: Frame) -> Tensor:
        shape = _shape(op, frame)
        if lifted and all(shape):
            (found,) = lifted(dict(zip(op.body.arguments, grid(shape))), frame)
            return moved(lambda array: np.broadcast_to(array, shape), found)
        scalars = (frame.run(op.body, at)[0] for at in points(list(map(range, shape))))
        return element_of(op).array(scalars, shape)

    return run


@moves(ops.PadOp)
def pad(op: ops.PadOp, source: Tensor, *_: Datum, frame: Frame) -> Tensor:
    low, high, element = frame.integers(op.low), frame.integers(op.high), element_of(op)
    expect(min([*low, *high], default=0) >= 0, "its padding is negative")
    shape = [sum(sizes) for sizes in zip(low, source.shape, high)]
    frame.check_size(shape, op)
    check_shape(shape, op.type)
    if shape == list(source.shape):
        return source
    inner = tuple(slice(start, start + size) for start, size in zip(low, source.shape))
    if not any(argument.users for argument in op.body.arguments):
        return _replaced(element.splat(*frame.run(op.body, low), shape), inner, source)
    is_padding = np.ones(shape, bool)
    is_padding[inner] = False
    scalars = [frame.run(op.body, at)[0] for at in np.argwhere(is_padding).tolist()]
    padded = _replaced(element.splat(POISON, shape), inner, source)
    return _replaced(padded, is_padding, element.array(scalars, [len(scalars)]))


@moves(ops.ConcatOp)
def concatenate(op: ops.ConcatOp, *inputs: Tensor, frame: Frame) -> Tensor:
    others = {tuple(without(tensor.shape, [op.dim])) for tensor in inputs}
    expect(len(others) == 1, "the shapes of its operands differ")
    shape = list(inputs[0].shape)
    shape[op.dim] = sum(tensor.shape[op.dim] for tensor in inputs)
    frame.check_size(shape, op)
    check_shape(shape, op.type)
    return moved(lambda *arrays: np.concatenate(arrays, op.dim), *inputs)


def _coordinates(indices: Tensor, axes: Sequence[int], shape: Sequence[int]) -> tuple[Array, ...]:
    """An index array for each dimension; together they give a slice for each list of indices."""
    listed = defined(indices).astype(np.int64)
    expect(listed.shape[-1] == len(axes), "its indices do not match its dimensions")
    batch, ones = listed.shape[:-1], (1,) * len(shape)
    where = list(
        np.indices([1 if n in axes else size for n, size in enumerate(shape)], sparse=True)
    )
    for axis, column in zip(axes, np.moveaxis(listed, -1, 0)):
        expect(np.all((column >= 0) & (column < shape[axis])), "an index is out of bounds")
        where[axis] = np.reshape(column, (*batch, *ones))
    return tuple(where)


@moves(ops.GatherOp)
def gather(op: ops.GatherOp, source: Tensor, indices: Tensor, *, frame: Frame) -> Tensor:
    where, batch = _coordinates(indices, op.gather_dims, source.shape), len(indices.shape) - 1
    shape = np.broadcast_shapes(*(part.shape for part in where))
    frame.check_size(shape, op)
    if len(shape) != op.type.rank:
        shape = without(shape, [batch + axis for axis in op.gather_dims])
    check_shape(shape, op.type)
    return moved(lambda array: array[where].reshape(shape), source)


@moves(ops.ScatterOp)
def scatter(op: ops.ScatterOp, source: Tensor, dest: Tensor, indices: Tensor) -> Tensor:
    where, batch = _coordinates(indices, op.scatter_dims, dest.shape), len(indices.shape) - 1
    shape = list(np.broadcast_shapes(*(part.shape for part in where)))
    reduced = without(shape, [batch + axis for axis in op.scatter_dims])
    expect(list(source.shape) in (shape, reduced), "the shapes of its operands differ")
    rows = defined(indices).astype(np.int64).reshape(-1, len(op.scatter_dims))
    expect(len(np.unique(rows, axis=0)) == len(rows), "its indices are not unique")
    return _replaced(dest, where, _reshaped(source, shape))


def _subscripts(offsets: Sequence[int], sizes: Sequence[int], strides: Sequence[int]) -> Any:
    ranges = [
        (offset, size, stride) if size > 1 else (offset * size, size, 1)
        for offset, size, stride in zip(offsets, sizes, strides)
    ]
    if all(stride > 0 for _, _, stride in ranges):
        return (*(slice(start, start + size * step, step) for start, size, step in ranges), ...)
    return np.ix_(*(start + step * np.arange(size) for start, size, step in ranges))


@prepares(ops.ExtractSliceOp, sees_poison=True)
def extract_slice(op: ops.ExtractSliceOp) -> Kernel:
    dropped = op.dropped

    def run(source: Tensor, *_: Datum, frame: Frame) -> Tensor:
        window = window_of(op, source.shape, frame)
        frame.check_size(window[1], op)
        where, shape = _subscripts(*window), without(window[1], dropped)
        return moved(lambda array: np.array(array[where]).reshape(shape), source)

    return run


@prepares(ops.InsertSliceOp, ops.ParallelInsertSliceOp, sees_poison=True)
def insert_slice(op: ops.InsertSliceOp | ops.ParallelInsertSliceOp) -> Kernel:
    is_ours = is_disposable(op.dest) if op.results else is_only_combined(op.dest)
    dropped, replace = op.dropped, _overwritten if is_ours else _replaced

    def run(*_: Datum, frame: Frame) -> Tensor:
        source, dest = frame[op.source], frame[op.dest]
        window = window_of(op, dest.shape, frame)
        if list(source.shape) != without(window[1], dropped):
            expect(False, f"the shape {list(source.shape)} does not fit the sizes {window[1]}")
        result = replace(dest, _subscripts(*window), _reshaped(source, window[1]))
        if not op.results:
            frame.values[op.dest] = result
        return result

    return run


@moves(ops.ReshapeOp)
def reshape(op: ops.ReshapeOp, source: Tensor, shape: Tensor, *, frame: Frame) -> Tensor:
    sizes = list(map(int, defined(shape)))
    check_reshape(source.shape, sizes, op)
    frame.check_size(sizes, op)
    return _reshaped(source, sizes)


@moves(ops.ExpandShapeOp)
def expand(op: ops.ExpandShapeOp, source: Tensor, *_: Datum, frame: Frame) -> Tensor:
    sizes = expanded_shape(op, source.shape, frame)
    frame.check_size(sizes, op)
    return _reshaped(source, sizes)


@moves(ops.CollapseShapeOp)
def collapse(op: ops.CollapseShapeOp, source: Tensor) -> Tensor:
    return _reshaped(source, collapsed_shape(op, source.shape))
