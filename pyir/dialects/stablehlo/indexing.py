"""Ops that read or write slices at positions which another tensor holds."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Annotated, NamedTuple

from pyir.dialects.builtin import DYNAMIC, IndexType, IntegerType, TensorType
from pyir.ir import (
    INFERRED,
    KW_ONLY,
    Op,
    Pure,
    Region,
    Result,
    Type,
    Value,
    VerifyError,
    field,
    require,
    result,
    types_of,
)

from .attributes import GatherDimensions, ScatterDimensions
from .base import PureIfStatic, RunsBodies, ShapedByOperands, TensorOp
from .reducers import Reducer, scalar_of
from .shapes import (
    Dim,
    constant_integers,
    dims_of,
    other_axes,
    require_axes,
    require_length,
    require_one_shape,
    shapes_agree,
    sizes_agree,
    tensor_of,
)
from .slicing import SameElements
from .types import IntTensor, Tensor, is_static, is_vector


class _Indexing(NamedTuple):
    """The dimension numbers of gather and scatter, which mean the same under different names."""

    window: Sequence[int]
    collapsed: Sequence[int]
    operand_batching: Sequence[int]
    indices_batching: Sequence[int]
    index_map: Sequence[int]
    index_vector: int

    def batch_dims(self, indices: TensorType) -> list[Dim]:
        return [dim for axis, dim in enumerate(dims_of(indices)) if axis != self.index_vector]

    def window_axes(self, operand: TensorType) -> list[int]:
        """The dimensions of the operand that the window keeps."""
        return other_axes(operand.rank, self.collapsed, self.operand_batching)


def _checked(
    numbers: GatherDimensions | ScatterDimensions, operand: TensorType, indices: TensorType
) -> _Indexing:
    fields = numbers.field_values()
    found = _Indexing(*fields.values())
    window, collapsed, batching, indices_batching, index_map, index_vector = fields
    require_axes([found.index_vector], indices.rank + 1, index_vector)
    rank = len(found.batch_dims(indices)) + len(found.window)
    require_axes(found.window, rank, window, ordered=True)
    require_axes(found.collapsed, operand.rank, collapsed, ordered=True)
    require_axes(found.operand_batching, operand.rank, batching, ordered=True)
    for axes, name in ((found.collapsed, collapsed), (found.index_map, index_map)):
        require_axes([*axes, *found.operand_batching], operand.rank, f"{name} and {batching}")
    require_length(found.window, len(found.window_axes(operand)), window)
    require_axes(found.indices_batching, indices.rank, indices_batching)
    excluded = found.index_vector not in found.indices_batching
    require(excluded, f"{indices_batching} must not include {index_vector}")
    operand_batch = [operand.shape[axis] for axis in found.operand_batching]
    paired = shapes_agree(operand_batch, [indices.shape[axis] for axis in found.indices_batching])
    require(paired, f"{batching} and {indices_batching} must pair up dimensions of equal size")
    if (length := (*indices.shape, 1)[found.index_vector]) != DYNAMIC:
        require_length(found.index_map, length, index_map)
    return found


def _gathered_type(
    operand: TensorType, indices: TensorType, numbers: GatherDimensions, sizes: Sequence[int] | None
) -> TensorType:
    indexing = _checked(numbers, operand, indices)
    if sizes is None:
        sizes = [DYNAMIC] * operand.rank
    elif min(sizes, default=0) < 0 or not all(map(Dim.admits, dims_of(operand), sizes)):
        raise VerifyError(f"slice_sizes {list(sizes)} must fit within '{operand}'")
    for axis in (*indexing.collapsed, *indexing.operand_batching):
        require(sizes[axis] <= 1, f"slice_sizes[{axis}] must be at most 1, as it is dropped")
    dims = indexing.batch_dims(indices)
    for position, axis in zip(indexing.window, indexing.window_axes(operand)):
        dims.insert(position, Dim(sizes[axis]))
    return tensor_of(operand.element_type, dims)


class GatherOp(TensorOp[Tensor], SameElements, PureIfStatic, name="stablehlo.gather"):
    """Collects the slices that start at each of the indices."""

    start_indices: Value[IntTensor]
    dimension_numbers: GatherDimensions
    slice_sizes: Sequence[int]
    _: KW_ONLY
    indices_are_sorted: bool | None = None

    def infer_type(self) -> TensorType:
        operand, indices = self.operand.type, self.start_indices.type
        require_length(self.slice_sizes, operand.rank, "slice_sizes")
        return _gathered_type(operand, indices, self.dimension_numbers, self.slice_sizes)

    def is_speculatable(self) -> bool:
        return not self.indices_are_sorted and super().is_speculatable()


class DynamicGatherOp(TensorOp[Tensor], ShapedByOperands, name="stablehlo.dynamic_gather"):
    """`gather` with slice sizes that are computed."""

    operand: Value[Tensor]
    start_indices: Value[IntTensor]
    slice_sizes: Value[Annotated[IntTensor, is_vector, is_static]]
    dimension_numbers: GatherDimensions
    _: KW_ONLY
    indices_are_sorted: bool | None = None

    def size_operands(self) -> Sequence[Value]:
        return (self.slice_sizes,)

    def infer_type(self) -> TensorType:
        operand, indices = self.operand.type, self.start_indices.type
        require_length(range(self.slice_sizes.type.element_count), operand.rank, "slice_sizes")
        sizes = constant_integers(self.slice_sizes)
        return _gathered_type(operand, indices, self.dimension_numbers, sizes)

    def is_speculatable(self) -> bool:
        return not self.indices_are_sorted and super().is_speculatable()


class ScatterOp(RunsBodies, name="stablehlo.scatter"):
    """The inputs, with `body` combining updates into the windows that start at the indices."""

    inputs: Sequence[Value[Tensor]]
    scatter_indices: Value[TensorType[IntegerType | IndexType]]
    updates: Sequence[Value[Tensor]]
    dimension_numbers: ScatterDimensions = field(name="scatter_dimension_numbers")
    body: Region = field(name="update_computation")
    _: KW_ONLY
    indices_are_sorted: bool | None = None
    unique_indices: bool | None = None
    result_types: Sequence[Type] = INFERRED
    outputs: Sequence[Result[Tensor]] = result()

    equal_variadic_sizes = True

    def check_types(self) -> None:
        require(len(self.inputs) == len(self.updates) > 0, "needs one update for each input")
        inputs, updates = types_of(self.inputs), types_of(self.updates)
        require_one_shape(inputs, "inputs")
        require_one_shape(updates, "updates")
        for input, update in zip(inputs, updates):
            self._check_update(input, update)

    def _check_update(self, input: TensorType, update: TensorType) -> None:
        indices = self.scatter_indices.type
        indexing = _checked(self.dimension_numbers, input, indices)
        batch = [dim.size for dim in indexing.batch_dims(indices)]
        require_length(update.shape, len(batch) + len(indexing.window), "the shape of an update")
        scattered = [update.shape[axis] for axis in other_axes(update.rank, indexing.window)]
        if not all(map(sizes_agree, scattered, batch)):
            raise VerifyError(f"'{update}' must have one window for each index in '{indices}'")
        for position, axis in zip(indexing.window, indexing.window_axes(input)):
            if not dims_of(input)[axis].admits(update.shape[position]):
                raise VerifyError(f"the windows of '{update}' must fit within '{input}'")

    def check(self) -> None:
        elements = [scalar_of(update.type) for update in self.updates]
        Reducer.of(self.body).check(types_of(self.inputs), elements)

    def infer_types(self) -> list[TensorType]:
        elements = Reducer.of(self.body).elements(len(self.inputs))
        return [input.type.with_element_type(each) for input, each in zip(self.inputs, elements)]

    def is_speculatable(self) -> bool:
        return not (self.indices_are_sorted or self.unique_indices) and super().is_speculatable()


class TorchIndexSelectOp(Op[TensorType], Pure, name="stablehlo.torch_index_select"):
    """Takes the entries of dimension `dim` that `index` lists, for each of the leading batches."""

    operand: Value[Tensor]
    index: Value[Tensor]
    dim: int
    batch_dims: int
    type: Tensor
