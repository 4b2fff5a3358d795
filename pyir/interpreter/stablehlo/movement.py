"""Rules that make tensors, or rearrange their elements. Most give views and copy nothing."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from pyir.dialects import stablehlo as hlo
from pyir.dialects.builtin import ElementsAttr
from pyir.interpreter import Array, Frame, Kernel, expect, from_attribute, prepares
from pyir.ir import Type

from .elements import quantize, stored_dtype
from .in_place import is_owned
from .rules import checked_shape, computes, listed


def constant_of(value: ElementsAttr, type: Type) -> Kernel:
    array = from_attribute(value).view(stored_dtype(type))
    return lambda: array


@prepares(hlo.ConstantOp)
def constant(op: hlo.ConstantOp) -> Kernel:
    return constant_of(op.value, op.type)


def positions(size: int, axis: int, rank: int) -> Array:
    """0, 1, 2... along one axis, and ready to broadcast along the others."""
    return np.arange(size).reshape([size if each == axis else 1 for each in range(rank)])


def _iota(op: hlo.IotaOp | hlo.DynamicIotaOp, shape: Sequence[int]) -> Array:
    line = positions(shape[op.dimension] if all(shape) else 1, op.dimension, len(shape))
    return np.broadcast_to(quantize(line, op.type), shape)


@computes(hlo.IotaOp)
def iota(op: hlo.IotaOp) -> Array:
    return _iota(op, op.type.shape)


@computes(hlo.DynamicIotaOp)
def dynamic_iota(op: hlo.DynamicIotaOp, shape: Array, *, frame: Frame) -> Array:
    return _iota(op, checked_shape(listed(shape), op, frame))


def _reshaped(x: Array, shape: Sequence[int]) -> Array:
    """The one dynamic size that a bounded type may have is whatever is left."""
    known = abs(math.prod(shape))
    fits = known and x.size % known == 0 if -1 in shape else known == x.size
    expect(fits, f"{x.size} elements do not fill the shape {list(shape)}")
    return x.reshape(shape)


@computes(hlo.ReshapeOp)
def reshape(op: hlo.ReshapeOp, x: Array) -> Array:
    return x if op.type is op.operand.type else _reshaped(x, op.type.shape)


@computes(hlo.DynamicReshapeOp)
def dynamic_reshape(op: hlo.DynamicReshapeOp, x: Array, shape: Array, *, frame: Frame) -> Array:
    return _reshaped(x, checked_shape(listed(shape), op, frame))


def placed(x: Array, dimensions: Sequence[int], rank: int) -> Array:
    """With its axes at `dimensions`, among new axes of size 1."""
    order = sorted(range(x.ndim), key=dimensions.__getitem__)
    return x.transpose(order)[
        (*(slice(None) if a in dimensions else None for a in range(rank)), ...)
    ]


def _broadcast(x: Array, shape: Sequence[int]) -> Array:
    fits = all(size in (1, wanted) for size, wanted in zip(x.shape, shape))
    expect(fits, f"the shape {list(x.shape)} does not broadcast to {list(shape)}")
    return np.broadcast_to(x, shape)


@computes(hlo.BroadcastOp)
def broadcast(op: hlo.BroadcastOp, x: Array) -> Array:
    return np.broadcast_to(x, (*op.sizes, *x.shape))


@computes(hlo.BroadcastInDimOp)
def broadcast_in_dim(op: hlo.BroadcastInDimOp, x: Array) -> Array:
    if not op.type.rank:
        return x
    x = placed(x, op.dimensions, op.type.rank)
    return _broadcast(x, [own if size == -1 else size for size, own in zip(op.type.shape, x.shape)])


@computes(hlo.DynamicBroadcastInDimOp)
def dynamic_broadcast_in_dim(
    op: hlo.DynamicBroadcastInDimOp, x: Array, shape: Array, *, frame: Frame
) -> Array:
    return _broadcast(placed(x, op.dimensions, len(shape)), checked_shape(listed(shape), op, frame))


@computes(hlo.TransposeOp)
def transpose(op: hlo.TransposeOp, x: Array) -> Array:
    return x.transpose(op.permutation)


@computes(hlo.ReverseOp)
def reverse(op: hlo.ReverseOp, x: Array) -> Array:
    return np.flip(x, tuple(op.dimensions))


@computes(hlo.ConcatenateOp)
def concatenate(op: hlo.ConcatenateOp, *inputs: Array) -> Array:
    return np.concatenate(inputs, op.dimension)


@computes(hlo.SliceOp)
def static_slice(op: hlo.SliceOp, x: Array) -> Array:
    return x[(*map(slice, op.start_indices, op.limit_indices, op.strides), ...)]


@computes(hlo.RealDynamicSliceOp)
def real_dynamic_slice(op: hlo.RealDynamicSliceOp, x: Array, *bounds: Array) -> Array:
    ranges = list(map(slice, *map(listed, bounds)))
    for each, size in zip(ranges, x.shape):
        fits = 0 <= each.start <= each.stop <= size and each.step > 0
        expect(fits, f"{each.start}:{each.stop}:{each.step} is no slice of {size} elements")
    return x[(*ranges, ...)]


def _window_within(x: Array, starts: Sequence[Array], sizes: Sequence[int]) -> tuple[slice, ...]:
    """A window that would stick out is moved back in."""
    moved = (
        min(max(int(start), 0), room - size) for start, size, room in zip(starts, sizes, x.shape)
    )
    return tuple(slice(start, start + size) for start, size in zip(moved, sizes))


@computes(hlo.DynamicSliceOp)
def dynamic_slice(op: hlo.DynamicSliceOp, x: Array, *starts: Array) -> Array:
    window = x[(*_window_within(x, starts, op.slice_sizes), ...)]
    return window.copy() if is_owned(x) else window


@computes(hlo.DynamicUpdateSliceOp)
def dynamic_update_slice(
    op: hlo.DynamicUpdateSliceOp, x: Array, update: Array, *starts: Array
) -> Array:
    result = x if is_owned(x) else x.copy()
    result[_window_within(x, starts, update.shape)] = update
    return result


Padding = Sequence[tuple[int, int, int]]
"""For each axis: before, after, and between the elements. At an edge, it may be negative."""


def padded_shape(shape: Sequence[int], padding: Padding) -> list[int]:
    return [
        low + size + max(size - 1, 0) * interior + high
        for size, (low, high, interior) in zip(shape, padding)
    ]


def padded(x: Array, filler: Array, padding: Padding) -> Array:
    if not any(map(any, padding)):
        return x
    result = np.full([max(size, 0) for size in padded_shape(x.shape, padding)], filler, x.dtype)
    kept: list[slice] = []
    places: list[slice] = []
    for size, room, (low, _, interior) in zip(x.shape, result.shape, padding):
        step = interior + 1
        first = max(-(low // step), 0)
        count = max(min(size, (room - 1 - low) // step + 1) - first, 0)
        kept.append(slice(first, first + count))
        places.append(slice(low + first * step, low + (first + count) * step, step))
    result[tuple(places)] = x[tuple(kept)]
    return result


@computes(hlo.PadOp)
def pad(op: hlo.PadOp, x: Array, filler: Array) -> Array:
    return padded(x, filler, list(zip(op.low, op.high, op.interior)))


@computes(hlo.DynamicPadOp)
def dynamic_pad(
    op: hlo.DynamicPadOp,
    x: Array,
    filler: Array,
    low: Array,
    high: Array,
    interior: Array,
    *,
    frame: Frame,
) -> Array:
    expect(min(listed(interior), default=0) >= 0, "the interior padding is negative")
    padding = list(zip(listed(low), listed(high), listed(interior)))
    checked_shape(padded_shape(x.shape, padding), op, frame)
    return padded(x, filler, padding)


@computes(hlo.GetDimensionSizeOp)
def get_dimension_size(op: hlo.GetDimensionSizeOp, x: Array) -> int:
    return x.shape[op.dimension]


@computes(hlo.SetDimensionSizeOp)
def set_dimension_size(op: hlo.SetDimensionSizeOp, x: Array, size: Array, *, frame: Frame) -> Array:
    """Elements that it adds are unspecified."""
    growth = int(size) - x.shape[op.dimension]
    padding = [(0, growth if axis == op.dimension else 0, 0) for axis in range(x.ndim)]
    checked_shape(padded_shape(x.shape, padding), op, frame)
    return padded(x, np.zeros((), x.dtype), padding)
