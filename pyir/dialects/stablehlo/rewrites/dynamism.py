"""Turns ops that compute their shapes into static ones, or into fewer dynamic ones."""

from __future__ import annotations

from typing import Any

from pyir.dialects.builtin import DYNAMIC, TensorType, i64, index
from pyir.dialects.shape import ShapeOfOp
from pyir.dialects.stablehlo import (
    AddOp,
    BroadcastInDimOp,
    ConvertOp,
    DynamicBroadcastInDimOp,
    DynamicGatherOp,
    DynamicIotaOp,
    DynamicPadOp,
    DynamicReshapeOp,
    DynamicSliceOp,
    ElementwiseOp,
    GatherOp,
    GetDimensionSizeOp,
    IotaOp,
    PadOp,
    RealDynamicSliceOp,
    ReshapeOp,
    SliceOp,
    constant_integers,
)
from pyir.dialects.stablehlo.types import Element
from pyir.ir import Value, isa
from pyir.numeric.integers import fits_signed
from pyir.rewrite import Patterns

from .support import filled, instead, is_identity, splat

rules = Patterns()


@rules
def read_static_size(op: GetDimensionSizeOp) -> Value | None:
    size = op.operand.type.shape[op.dimension]
    return filled(op.type, size) if size != DYNAMIC and fits_signed(size, 32) else None


@rules
def simplify_dynamic_broadcast(op: DynamicBroadcastInDimOp) -> Value | None:
    source, shape, dimensions = op.operand, op.output_shape, op.dimensions
    if isa(source, DynamicBroadcastInDimOp):
        merged = DynamicBroadcastInDimOp(
            source.operand,
            shape,
            [dimensions[axis] for axis in source.dimensions],
            op.type,
            known_expanding_dimensions=(),
            known_nonexpanding_dimensions=(),
        )
        return instead(op, merged)
    if not is_identity(dimensions) or len(dimensions) != op.type.rank:
        return None
    if isa(source, DynamicReshapeOp) and source.output_shape is shape:
        return instead(op, DynamicReshapeOp(source.operand, shape, op.type))
    if isa(shape, ShapeOfOp) and shape.operand is source:
        return instead(op, source)
    if len(op.known_nonexpanding_dimensions or ()) == op.type.rank:
        return instead(op, ConvertOp(source, op.type))
    return None


@rules
def broadcast_statically(op: DynamicBroadcastInDimOp) -> Value | None:
    shape = op.type.shape if op.type.has_static_shape else constant_integers(op.output_shape)
    if shape is None or not op.operand.type.has_static_shape:
        return None
    type = TensorType(op.type.element_type, shape)
    return instead(op, BroadcastInDimOp(op.operand, op.dimensions, type))


@rules
def simplify_dynamic_reshape(op: DynamicReshapeOp) -> Value | None:
    source, shape = op.operand, op.output_shape
    if isa(source, DynamicReshapeOp):
        return instead(op, DynamicReshapeOp(source.operand, shape, op.type))
    if isinstance(source.producer, ElementwiseOp):
        first = source.producer.operands[0]
        if isa(first, DynamicReshapeOp) and first.output_shape is shape:
            return instead(op, source)
    return instead(op, ReshapeOp(source, op.type)) if op.type.has_static_shape else None


@rules
def shape_of_reshaped(op: ShapeOfOp) -> Value | None:
    return instead(op, source.output_shape) if isa(source := op.operand, DynamicReshapeOp) else None


def _entry(vector: Value[TensorType], position: int) -> SliceOp:
    return SliceOp(vector, [position], [position + 1], [1])


def _as_i64(vector: Value[TensorType[Any]]) -> Value[TensorType]:
    if vector.type.element_type is not index:
        return ConvertOp.to(vector, i64)
    from pyir.dialects.arith import IndexCastOp

    return IndexCastOp(vector, vector.type.with_element_type(i64))


@rules
def simplify_dynamic_iota(op: DynamicIotaOp) -> Value | None:
    axis, shape = op.dimension, op.output_shape
    if op.type.has_static_shape:
        return instead(op, IotaOp(axis, op.type))
    if op.type.rank == 1:
        return None
    type = TensorType(op.type.element_type, [op.type.shape[axis]])
    line = DynamicIotaOp(_entry(_as_i64(shape), axis), 0, type)
    return instead(op, DynamicBroadcastInDimOp(line, shape, [axis], op.type))


@rules
def gather_statically(op: DynamicGatherOp) -> Value | None:
    if (sizes := constant_integers(op.slice_sizes)) is None:
        return None
    fields = op.operand, op.start_indices, op.dimension_numbers, sizes
    return instead(op, GatherOp(*fields, indices_are_sorted=op.indices_are_sorted, type=op.type))


@rules
def pad_statically(op: DynamicPadOp) -> Value | None:
    low, high, interior = map(constant_integers, op.size_operands())
    if low is None or high is None or interior is None:
        return None
    return instead(op, PadOp(op.operand, op.padding_value, low, high, interior, type=op.type))


@rules
def slice_statically(op: RealDynamicSliceOp) -> Value | None:
    starts, limits, strides = map(constant_integers, op.size_operands())
    if starts is None or limits is None or strides is None:
        return None
    return instead(op, SliceOp(op.operand, starts, limits, strides, type=op.type))


@rules
def slice_with_static_sizes(op: RealDynamicSliceOp) -> Value | None:
    starts, limits = op.start_indices, op.limit_indices
    if splat(op.strides) != 1 or not isa(limits, AddOp) or not Element.INTEGER(starts.type):
        return None
    if limits.lhs is not starts or (sizes := constant_integers(limits.rhs)) is None:
        return None
    corner = [ReshapeOp.to(_entry(starts, axis), ()) for axis in range(len(sizes))]
    return instead(op, DynamicSliceOp(op.operand, corner, sizes, type=op.type))
