"""Simpler forms of the ops that only move elements about."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import accumulate
from math import prod

from pyir.dialects.builtin import DYNAMIC, TensorType
from pyir.dialects.stablehlo import (
    BroadcastInDimOp,
    ConcatenateOp,
    DynamicSliceOp,
    DynamicUpdateSliceOp,
    GatherOp,
    GetTupleElementOp,
    IotaOp,
    PadOp,
    ReshapeOp,
    ReverseOp,
    ScatterOp,
    SliceOp,
    TransposeOp,
    TupleOp,
)
from pyir.ir import Value, isa
from pyir.rewrite import Patterns

from .support import dense, filled, instead, is_empty, is_identity, same_types, splat

rules = Patterns()


def _repeats_nothing(op: BroadcastInDimOp) -> bool:
    source = op.operand.type
    is_static = source.has_static_shape and op.type.has_static_shape
    return is_static and source.element_count == op.type.element_count


def _is_reshape(op: BroadcastInDimOp) -> bool:
    return _repeats_nothing(op) and list(op.dimensions) == sorted(op.dimensions)


@rules
def simplify_broadcast(op: BroadcastInDimOp) -> Value | None:
    source, dimensions = op.operand, op.dimensions
    if source.type is op.type and is_identity(dimensions):
        return instead(op, source)
    if isa(source, BroadcastInDimOp) and not _is_reshape(source):
        merged = [dimensions[axis] for axis in source.dimensions]
        return instead(op, BroadcastInDimOp(source.operand, merged, op.type))
    if _is_reshape(op):
        return instead(op, ReshapeOp(source, op.type))
    if _repeats_nothing(op) and len(dimensions) == op.type.rank:
        permutation = sorted(range(op.type.rank), key=dimensions.__getitem__)
        return instead(op, TransposeOp(source, permutation, type=op.type))
    return None


@rules
def simplify_reshape(op: ReshapeOp) -> Value | None:
    source = op.operand
    if isa(source, ReshapeOp):
        return instead(op, ReshapeOp(source.operand, op.type))
    return instead(op, source) if source.type is op.type else None


@rules
def simplify_transpose(op: TransposeOp) -> Value | None:
    source, permutation = op.operand, op.permutation
    if is_identity(permutation):
        return instead(op, source)
    if isa(source, TransposeOp):
        merged = [source.permutation[axis] for axis in permutation]
        return instead(op, TransposeOp(source.operand, merged, type=op.type))
    moved = [axis for axis in permutation if source.type.shape[axis] != 1]
    if moved == sorted(moved) and source.type.has_static_shape:
        return instead(op, ReshapeOp(source, op.type))
    return None


def changes_order(op: ReverseOp) -> bool:
    type = op.operand.type
    is_uniform = (is_empty(type) and type.has_static_shape) or splat(op.operand) is not None
    return not is_uniform and any(type.shape[axis] != 1 for axis in op.dimensions)


@rules
def reverse_nothing(op: ReverseOp) -> Value | None:
    return None if changes_order(op) else instead(op, op.operand)


@rules
def simplify_iota(op: IotaOp) -> Value | None:
    size = op.type.shape[op.dimension]
    if size == 1:
        return filled(op.type)
    if op.type.rank == 1:
        return None
    line = IotaOp(0, TensorType(op.type.element_type, [size]))
    return instead(op, BroadcastInDimOp(line, [op.dimension], op.type))


def _joins_its_user(op: ConcatenateOp) -> bool:
    user = op.users[0] if len(op.users) == 1 else None
    return isinstance(user, ConcatenateOp) and user.dimension == op.dimension


@rules
def simplify_concatenate(op: ConcatenateOp) -> Value | None:
    if len(op.inputs) == 1:
        return instead(op, op.inputs[0])
    if _joins_its_user(op):  # Flattening a chain from its end takes one step, not one per link.
        return None
    pending, parts = list(reversed(op.inputs)), list[Value[TensorType]]()
    while pending:
        if isa(part := pending.pop(), ConcatenateOp) and _joins_its_user(part):
            pending += reversed(part.inputs)
        elif part.type.shape[op.dimension]:
            parts.append(part)
    if parts and tuple(parts) != op.inputs:
        op.update(inputs=parts)
    return None


@rules
def simplify_pad(op: PadOp) -> Value | None:
    if not any((*op.low, *op.high, *op.interior)):
        return instead(op, op.operand)
    if is_empty(op.operand.type) and op.operand.type.has_static_shape:
        return instead(op, BroadcastInDimOp(op.padding_value, [], op.infer_type()))
    return None


@rules
def slice_everything(op: SliceOp) -> Value | None:
    is_whole = op.operand.type is op.type and op.type.has_static_shape
    return instead(op, op.operand) if is_whole else None


@rules
def slice_fewer_parts(op: SliceOp) -> None:
    """Leaves out of a concatenation the parts that a slice does not reach.

    All its slices go together, so that taking a long one apart measures it only once.
    """
    if not isa(whole := op.operand, ConcatenateOp):
        return
    axis, parts, is_shared = whole.dimension, whole.inputs, len(whole.users) > 1
    sizes = [part.type.shape[axis] for part in parts]
    if DYNAMIC in sizes or any(p.type.element_type is not op.type.element_type for p in parts):
        return
    offsets = list(accumulate(sizes, initial=0))
    for user in [user for user in whole.users if isinstance(user, SliceOp)]:
        starts, limits = list(user.start_indices), list(user.limit_indices)
        first, end = bisect_right(offsets, starts[axis]) - 1, bisect_left(offsets, limits[axis])
        if 0 < end - first < (2 if is_shared else len(parts)):
            starts[axis] -= offsets[first]
            limits[axis] -= offsets[first]
            fewer = ConcatenateOp(parts[first:end], axis) if end - first > 1 else parts[first]
            user.update(operand=fewer, start_indices=starts, limit_indices=limits)


def _box(source: Value[TensorType], corner: Sequence[int], sizes: Sequence[int]) -> SliceOp:
    """The slice of these sizes, with its corner moved so that it fits."""
    starts = [max(0, min(at, n - size)) for at, size, n in zip(corner, sizes, source.type.shape)]
    return SliceOp(source, starts, [a + n for a, n in zip(starts, sizes)], [1] * len(starts))


@rules
def slice_at_known_corner(op: DynamicSliceOp) -> Value | None:
    corner = [splat(start) for start in op.start_indices]
    if None in corner or not op.operand.type.has_static_shape:
        return None
    return instead(op, _box(op.operand, corner, op.slice_sizes))


@rules
def gather_one_box(op: GatherOp) -> Value | None:
    numbers, indices = op.dimension_numbers, dense(op.start_indices)
    if not indices or indices.type.rank > 1 or numbers.index_vector_dim:
        return None
    sizes, starts = op.slice_sizes, dict(zip(numbers.start_index_map, indices))
    shape = [size for axis, size in enumerate(sizes) if axis not in numbers.collapsed_slice_dims]
    if not op.operand.type.has_static_shape or prod(shape) != prod(sizes):
        return None
    box = _box(op.operand, [starts.get(axis, 0) for axis in range(len(sizes))], sizes)
    return instead(op, box if len(shape) == len(sizes) else ReshapeOp.to(box, shape))


@rules
def update_all_or_nothing(op: DynamicUpdateSliceOp) -> Value | None:
    if is_empty(op.updates.type):
        return instead(op, op.operand)
    is_whole = op.updates.type is op.operand.type and op.updates.type.has_static_shape
    return instead(op, op.updates) if is_whole else None


@rules
def scatter_nothing(op: ScatterOp) -> Sequence[Value] | None:
    shape, vector = op.scatter_indices.type.shape, op.dimension_numbers.index_vector_dim
    is_idle = is_empty(op.updates[0].type) or 0 in (*shape[:vector], *shape[vector + 1 :])
    return same_types(op.results, op.inputs) if is_idle else None


@rules
def unpack_tuple(op: GetTupleElementOp) -> Sequence[Value] | None:
    packed = op.operand
    return same_types([op], [packed.values[op.index]]) if isa(packed, TupleOp) else None


@rules
def repack_tuple(op: TupleOp) -> Sequence[Value] | None:
    parts = [part for part in op.values if isa(part, GetTupleElementOp)]
    if len(parts) < len(op.values) or len({part.operand for part in parts}) != 1:
        return None
    in_order = is_identity([part.index for part in parts])
    return same_types([op], [parts[0].operand]) if in_order else None
