"""The rules that ops put on quantized element types."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod

from pyir.dialects.builtin import TensorType
from pyir.dialects.quant import UniformQuantizedType
from pyir.ir import Type, require

from .shapes import sizes_agree


def quantization_of(type: TensorType) -> UniformQuantizedType | None:
    element = type.element_type
    return element if isinstance(element, UniformQuantizedType) else None


def expressed_element(type: TensorType) -> Type:
    """The type of the numbers that the elements stand for."""
    quantized = quantization_of(type)
    return quantized.expressed_type if quantized else type.element_type


def check_same_parameters(operand: TensorType, result: TensorType) -> None:
    """An op that only moves elements keeps their scales and zero points."""
    before, after = quantization_of(operand), quantization_of(result)
    if before and after:
        same = (before.scales, before.zero_points) == (after.scales, after.zero_points)
        require(same, "must keep the scales and zero points of its operand")


def check_reshaped(operand: TensorType, result: TensorType) -> None:
    check_same_parameters(operand, result)
    before, after = quantization_of(operand), quantization_of(result)
    if before and after and before.axis is not None and after.axis is not None:
        kept = sizes_agree(operand.shape[before.axis], result.shape[after.axis])
        if operand.has_static_shape and result.has_static_shape:
            kept = kept and prod(operand.shape[: before.axis]) == prod(result.shape[: after.axis])
        require(kept, "must keep each element at its index along the quantized dimension")


def check_broadcast(operand: TensorType, result: TensorType, dimensions: Sequence[int]) -> None:
    before, after = quantization_of(operand), quantization_of(result)
    if before and after and before.axis is not None:
        moved = dimensions[before.axis]
        require(after.axis == moved, f"result must be quantized along dimension {moved}")
        if operand.shape[before.axis] == 1:
            repeated = {*after.scales, *before.scales}, {*after.zero_points, *before.zero_points}
            require(max(map(len, repeated)) == 1, "must repeat the operand's scale and zero point")


def check_sum(lhs: TensorType, rhs: TensorType, result: TensorType) -> None:
    """Per-tensor and per-axis operands may be mixed, and limits may differ."""
    quantized = [found for type in (lhs, rhs, result) if (found := quantization_of(type))]
    require(len(quantized) == 3, "operands and result must all be quantized, or none")
    kinds = {(each.constant_type, each.expressed_type) for each in quantized}
    require(len(kinds) == 1, "operands and result must have the same storage and expressed types")
    *axes, result_axis = [each.axis for each in quantized]
    same_axis = {*axes} - {None} == {result_axis} - {None}
    require(same_axis, "result must be quantized along the same dimension as the operands")


def check_product(lhs: TensorType, rhs: TensorType, result: TensorType) -> None:
    """Either all three are quantized, or only `rhs` is, or none."""
    left, right, output = quantization_of(lhs), quantization_of(rhs), quantization_of(result)
    if not (left or right or output):
        return
    require(right and bool(left) == bool(output), "must quantize all its tensors, or only rhs")
    expressed = {expressed_element(type) for type in (lhs, rhs, result)}
    require(len(expressed) == 1, "operands and result must express the same type")
    if left and right and output:
        require(left.constant_type is right.constant_type, "operands must have one storage type")
        require(right.is_per_axis or not output.is_per_axis, "result must be quantized per tensor")
