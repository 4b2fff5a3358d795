"""Ops that arrange the elements of a tensor in another shape."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from math import prod
from typing import Annotated, Self, TypeAlias

from pyir.dialects.builtin import DYNAMIC, ComplexType, FloatType, IntegerType, TensorType, i32
from pyir.dialects.quant import UniformQuantizedType
from pyir.ir import KW_ONLY, Op, Pure, Type, Value, VerifyError, field, isa, require, types_of

from .attributes import Axis
from .base import SIGNATURE, PureIfStatic, ShapedByOperands, TensorOp
from .creation import require_shape_fits
from .quantization import check_broadcast, check_reshaped, check_same_parameters, quantization_of
from .shapes import (
    Dim,
    constant_integers,
    dims_of,
    listed,
    require_axes,
    require_length,
    require_one_element,
    shapes_agree,
    sizes_agree,
    tensor_of,
)
from .types import (
    Element,
    IndexVector,
    PerAxisTensor,
    Tensor,
    is_scalar,
    is_static_but_for_one_bound,
)

FixedTensor: TypeAlias = Annotated[PerAxisTensor, is_static_but_for_one_bound]


class KeepsElements(Op[TensorType]):
    """Its result holds elements of `operand`, in the shape that is asked for."""

    operand: Value[PerAxisTensor]

    def check_types(self) -> None:
        require_one_element([self.operand.type, self.type], "operand and result")
        quantized = quantization_of(self.type)
        if quantized and not quantized.is_per_axis:
            check_same_parameters(self.operand.type, self.type)


def _require_count(operand: TensorType, shape: Sequence[int]) -> None:
    if operand.has_static_shape and DYNAMIC not in shape and prod(shape) != operand.element_count:
        raise VerifyError(f"cannot arrange '{operand}' in the shape {list(shape)}")


class ReshapeOp(KeepsElements, PureIfStatic, name="stablehlo.reshape"):
    type: FixedTensor

    assembly_format = "$operand" + SIGNATURE

    @classmethod
    def to(cls, operand: Value[TensorType], shape: Sequence[int]) -> Self:
        return cls(operand, TensorType(operand.type.element_type, shape))

    def check_types(self) -> None:
        operand = self.operand.type
        _require_count(operand, self.type.shape)
        check_reshaped(operand, self.type)


class DynamicReshapeOp(KeepsElements, ShapedByOperands, name="stablehlo.dynamic_reshape"):
    """`reshape` to a shape that is computed."""

    output_shape: Value[IndexVector]
    type: PerAxisTensor

    assembly_format = "$operand `,` $output_shape" + SIGNATURE

    def size_operands(self) -> Sequence[Value]:
        return (self.output_shape,)

    def check(self) -> None:
        require_shape_fits(self.output_shape, self.type)
        _require_count(self.operand.type, constant_integers(self.output_shape) or self.type.shape)
        check_reshaped(self.operand.type, self.type)


class BroadcastOp(TensorOp[PerAxisTensor], Pure, name="stablehlo.broadcast"):
    """Repeats the operand along new leading dimensions."""

    operand: Value[Tensor]
    sizes: Sequence[int] = field(name="broadcast_sizes")

    assembly_format = "$operand `,` `sizes` `=` $sizes" + SIGNATURE

    def infer_type(self) -> TensorType:
        require(min(self.sizes, default=0) >= 0, "a size cannot be negative")
        operand = self.operand.type
        return tensor_of(operand.element_type, [*map(Dim, self.sizes), *dims_of(operand)])

    def check_types(self) -> None:
        require_one_element([self.operand.type, self.type], "operand and result", exact=True)


def _require_broadcast(
    operand: TensorType, dimensions: Sequence[int], shape: Sequence[int]
) -> None:
    require_length(dimensions, operand.rank, "broadcast_dimensions")
    require_axes(dimensions, len(shape), "broadcast_dimensions")
    for size, axis in zip(operand.shape, dimensions):
        if size != 1 and not sizes_agree(size, shape[axis]):
            raise VerifyError(f"cannot broadcast size {size} to {shape[axis]} in dimension {axis}")


class BroadcastInDimOp(KeepsElements, PureIfStatic, name="stablehlo.broadcast_in_dim"):
    """Puts operand dimension `i` at `dimensions[i]`, and repeats elements to fill the result."""

    dimensions: Sequence[int] = field(name="broadcast_dimensions")
    type: FixedTensor

    assembly_format = "$operand `,` `dims` `=` $dimensions" + SIGNATURE

    def check_types(self) -> None:
        operand = self.operand.type
        _require_broadcast(operand, self.dimensions, self.type.shape)
        check_broadcast(operand, self.type, self.dimensions)
        for size, axis in zip(operand.shape, self.dimensions):
            is_kept = size in (1, DYNAMIC, self.type.shape[axis])
            require(is_kept, f"cannot broadcast size {size} to a dynamic one")


class DynamicBroadcastInDimOp(
    KeepsElements, ShapedByOperands, name="stablehlo.dynamic_broadcast_in_dim"
):
    """`broadcast_in_dim` to a shape that is computed."""

    output_shape: Value[IndexVector] = field(name="output_dimensions")
    dimensions: Sequence[int] = field(name="broadcast_dimensions")
    type: PerAxisTensor
    _: KW_ONLY
    known_expanding_dimensions: Sequence[int] | None = None
    known_nonexpanding_dimensions: Sequence[int] | None = None

    assembly_format = "$operand `,` $output_shape `,` `dims` `=` $dimensions" + SIGNATURE

    def size_operands(self) -> Sequence[Value]:
        return (self.output_shape,)

    def check(self) -> None:
        operand = self.operand.type
        require_shape_fits(self.output_shape, self.type)
        shape = constant_integers(self.output_shape) or self.type.shape
        _require_broadcast(operand, self.dimensions, shape)
        check_broadcast(operand, self.type, self.dimensions)
        known = self.known_expanding_dimensions, self.known_nonexpanding_dimensions
        hints = [axis for axes in known for axis in axes or ()]
        require_axes(hints, operand.rank, "the known expanding and non-expanding dimensions")


class TransposeOp(TensorOp[PerAxisTensor], PureIfStatic, name="stablehlo.transpose"):
    """Result dimension `i` is operand dimension `permutation[i]`."""

    operand: Value[PerAxisTensor]
    permutation: Sequence[int]

    assembly_format = "$operand `,` `dims` `=` $permutation" + SIGNATURE

    def infer_type(self) -> TensorType:
        element, dims = self.operand.type.element_type, dims_of(self.operand.type)
        require_length(self.permutation, len(dims), "permutation")
        require_axes(self.permutation, len(dims), "permutation")
        if isinstance(element, UniformQuantizedType) and element.axis is not None:
            element = element.replace(axis=self.permutation.index(element.axis))
        return tensor_of(element, [dims[axis] for axis in self.permutation])

    def check_types(self) -> None:
        kept = self.type.element_type is self.infer_type().element_type
        require(kept, "must keep the element type, and move any quantized dimension along")


class ReverseOp(TensorOp[Tensor], PureIfStatic, name="stablehlo.reverse"):
    operand: Value[Tensor]
    dimensions: Sequence[int]

    assembly_format = """
        $operand `,` `dims` `=` $dimensions attr-dict `:`
        custom<UnaryType>(type($operand), type($result))
    """

    def infer_type(self) -> TensorType:
        require_axes(self.dimensions, self.operand.type.rank, "dimensions")
        return self.operand.type

    def check_types(self) -> None:
        require_one_element([self.operand.type, self.type], "operand and result", exact=True)


class ConcatenateOp(TensorOp[Tensor], PureIfStatic, name="stablehlo.concatenate"):
    inputs: Sequence[Value[Tensor]]
    dimension: Axis

    assembly_format = "$inputs `,` `dim` `=` $dimension" + SIGNATURE

    def infer_type(self) -> TensorType:
        types, axis = types_of(self.inputs), self.dimension
        require(types, "needs at least one input")
        require_axes([axis], types[0].rank, "dimension")

        def join(left: list[Dim], right: list[Dim]) -> list[Dim]:
            pairs = list(enumerate(zip(left, right)))
            if len(left) != len(right) or any(
                i != axis and not a.may_equal(b) for i, (a, b) in pairs
            ):
                raise VerifyError(f"inputs may differ only in dimension {axis}: {listed(types)}")
            return [a.plus(b) if i == axis else a.meet(b) for i, (a, b) in pairs]

        return tensor_of(types[0].element_type, reduce(join, map(dims_of, types)))

    def check_types(self) -> None:
        require_one_element([*types_of(self.inputs), self.type], "inputs and result", exact=True)


def bit_width(element: Type) -> int:
    """How many bits store one element."""
    if isa(element, ComplexType):
        return 2 * bit_width(element.element_type)
    if isinstance(element, UniformQuantizedType):
        return element.storage_type.width
    if isinstance(element, IntegerType | FloatType):
        return element.width
    raise VerifyError(f"'{element}' has no bit width")


class BitcastConvertOp(PureIfStatic, Op[TensorType], name="stablehlo.bitcast_convert"):
    """The same bits as another type. The narrower elements fill one more, last dimension."""

    operand: Value[PerAxisTensor]
    type: PerAxisTensor

    assembly_format = "$operand" + SIGNATURE

    def check_types(self) -> None:
        types = self.operand.type, self.type
        require(len(set(map(Element.COMPLEX, types))) == 1, "cannot mix real and complex types")
        narrow, wide = sorted(types, key=lambda type: bit_width(type.element_type))
        count, spare = divmod(bit_width(wide.element_type), bit_width(narrow.element_type))
        shape = wide.shape if count == 1 else (*wide.shape, count)
        if spare or not shapes_agree(narrow.shape, shape):
            raise VerifyError(f"the bits of '{types[0]}' do not fit '{types[1]}'")


def is_of_i32(type: TensorType) -> bool:
    return type.element_type is i32


ScalarI32: TypeAlias = Annotated[TensorType, is_of_i32, is_scalar]


class GetDimensionSizeOp(TensorOp[ScalarI32], Pure, name="stablehlo.get_dimension_size"):
    operand: Value[PerAxisTensor]
    dimension: Axis

    assembly_format = "$operand `,` `dim` `=` $dimension" + SIGNATURE

    def infer_type(self) -> TensorType:
        require_axes([self.dimension], self.operand.type.rank, "dimension")
        return TensorType(i32, ())


class SetDimensionSizeOp(TensorOp[Tensor], ShapedByOperands, name="stablehlo.set_dimension_size"):
    """Makes one dimension dynamic, with its former size as the bound."""

    operand: Value[Tensor]
    size: Value[ScalarI32]
    dimension: Axis

    assembly_format = "$operand `,` $size `,` `dim` `=` $dimension" + SIGNATURE

    def size_operands(self) -> Sequence[Value]:
        return (self.size,)

    def infer_type(self) -> TensorType:
        dims = dims_of(self.operand.type)
        require_axes([self.dimension], len(dims), "dimension")
        limit = dims[self.dimension].limit
        is_full = constant_integers(self.size) == [limit]
        dims[self.dimension] = Dim(limit) if is_full else Dim(DYNAMIC, limit)
        return tensor_of(self.operand.type.element_type, dims)
