"""Ops that work along a dimension: `top_k`, `ragged_dot` and `scan`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Self

from pyir.dialects.builtin import DYNAMIC, BaseTensorType, TensorType, i32
from pyir.dialects.stablehlo import Dim, TensorOp, dims_of, tensor_of
from pyir.dialects.stablehlo.attributes import Axis
from pyir.dialects.stablehlo.base import PureIfStatic, RunsBodies, returned_types
from pyir.dialects.stablehlo.products import has_at_most_two_entries, product_dims
from pyir.dialects.stablehlo.shapes import (
    all_agree,
    listed,
    only_shapes_agree,
    other_axes,
    require_axes,
    require_length,
    sizes_agree,
)
from pyir.dialects.stablehlo.types import IntTensor, PerAxisTensor, Tensor
from pyir.ir import (
    INFERRED,
    KW_ONLY,
    IsolatedFromAbove,
    Region,
    Result,
    Type,
    Value,
    VerifyError,
    field,
    isa,
    require,
    result,
    types_of,
)

from .attributes import Precision, RaggedDotDimensions
from .types import AnyTensor

if TYPE_CHECKING:
    from pyir.parser import Parser
    from pyir.printer import Printer


class TopKOp(PureIfStatic, name="chlo.top_k"):
    """The `k` greatest elements along the last dimension, and where they stand."""

    operand: Value[AnyTensor]
    k: Axis
    _: KW_ONLY
    result_types: Sequence[Type] = INFERRED
    values: Result[AnyTensor] = result()
    indices: Result[AnyTensor] = result()

    assembly_format = """
        `(` $operand `,` `k` `=` $k `)` attr-dict `:`
        type($operand) `->` `(` type($values) `,` type($indices) `)`
    """

    def infer_types(self) -> Sequence[BaseTensorType]:
        type = self.operand.type
        if type.has_rank:
            dims = dims_of(type)
            require(
                dims and dims[-1].admits(self.k), f"needs {self.k} elements in its last dimension"
            )
            type = tensor_of(type.element_type, [*dims[:-1], Dim(self.k)])
        return type, type.with_element_type(i32)


class RaggedDotOp(TensorOp[PerAxisTensor], PureIfStatic, name="chlo.ragged_dot"):
    """A dot product in which one dimension of `lhs` is cut into groups of `group_sizes`."""

    lhs: Value[PerAxisTensor]
    rhs: Value[PerAxisTensor]
    group_sizes: Value[IntTensor]
    dimension_numbers: RaggedDotDimensions = field(name="ragged_dot_dimension_numbers")
    _: KW_ONLY
    precision: Annotated[Sequence[Precision], has_at_most_two_entries] | None = field(
        default=None, name="precision_config"
    )

    def infer_type(self) -> TensorType:
        lhs, rhs, numbers = self.lhs.type, self.rhs.type, self.dimension_numbers
        dims = product_dims(lhs, rhs, numbers, numbers.rhs_group)
        require_length(numbers.lhs_ragged, 1, "lhs_ragged_dimensions")
        require_axes(numbers.lhs_ragged, lhs.rank, "lhs_ragged_dimensions")
        [ragged], groups = numbers.lhs_ragged, self._group_count()
        is_free = ragged not in (*numbers.lhs_batching, *numbers.lhs_contracting)
        require_length(numbers.rhs_group, int(is_free), "rhs_group_dimensions")
        for axis in numbers.rhs_group:
            require(sizes_agree(rhs.shape[axis], groups), f"rhs must have {groups} groups")
        is_summed = ragged in numbers.lhs_contracting
        return tensor_of(lhs.element_type, [Dim(groups), *dims] if is_summed else dims)

    def _group_count(self) -> int:
        """The sizes are given once, or for each index of the like dimensions before the ragged."""
        lhs, numbers, sizes = self.lhs.type, self.dimension_numbers, self.group_sizes.type
        [ragged], batching, summed = (
            numbers.lhs_ragged,
            numbers.lhs_batching,
            numbers.lhs_contracting,
        )
        axes = [
            *batching,
            *(summed if ragged in summed else other_axes(lhs.rank, batching, summed)),
        ]
        outer = [lhs.shape[axis] for axis in axes[: axes.index(ragged)]]
        if not sizes.rank or (sizes.rank > 1 and list(sizes.shape[:-1]) != outer):
            raise VerifyError(f"group_sizes must be a vector, or have the leading sizes {outer}")
        return sizes.shape[-1]

    def accepts_type(self, inferred: Type, actual: Type) -> bool:
        return only_shapes_agree(inferred, actual)


class ScanOp(RunsBodies, IsolatedFromAbove, name="chlo.scan"):
    """Runs `body` on each slice of the inputs and on the carries, stacking its other results."""

    inputs: Sequence[Value[Tensor]]
    inits: Sequence[Value[Tensor]]
    dimension: Axis
    body: Region
    _: KW_ONLY
    scan_dim_size: Axis | None = None
    is_reverse: bool | None = None
    is_associative: bool | None = None
    result_types: Sequence[Type] = INFERRED
    outputs: Sequence[Result[Tensor]] = result()
    carries: Sequence[Result[Tensor]] = result()

    def _step_count(self) -> int:
        for input in self.inputs:
            require_axes([self.dimension], input.type.rank, "dimension")
        sizes = {input.type.shape[self.dimension] for input in self.inputs}
        sizes |= set() if self.scan_dim_size is None else {self.scan_dim_size}
        require(len(sizes - {DYNAMIC}) <= 1, "all inputs and scan_dim_size must agree on the steps")
        return max(sizes, default=DYNAMIC)

    def check(self) -> None:
        require(self.inputs or self.outputs, "needs an input or an output")
        self._step_count()
        wanted = [*map(self._sliced, types_of(self.inputs)), *types_of(self.inits)]
        if not all_agree(taken := types_of(self.body.arguments), wanted):
            raise VerifyError(f"the body must take {listed(wanted)}, not {listed(taken)}")

    def _sliced(self, type: TensorType) -> TensorType:
        dims = dims_of(type)
        del dims[self.dimension]
        return tensor_of(type.element_type, dims)

    def _stacked(self, type: Type) -> TensorType:
        if not isa(type, TensorType) or type.rank < self.dimension:
            raise VerifyError(f"cannot stack '{type}' along dimension {self.dimension}")
        dims = dims_of(type)
        dims.insert(self.dimension, Dim(self._step_count()))
        return tensor_of(type.element_type, dims)

    def infer_types(self) -> Sequence[Sequence[Type]]:
        returned = returned_types(self.body)
        count = len(returned) - len(self.inits)
        require(count >= 0, "the body must return each carry")
        return [self._stacked(type) for type in returned[:count]], returned[count:]

    def result_names(self) -> Sequence[str]:
        return ()

    def argument_names(self, region: Region) -> Sequence[str]:
        return ["input"] * len(self.inputs) + ["carry"] * len(self.inits)

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        inputs = parser.delimited("(", ")", parser.operand)
        parser.expect("inits")
        inits = parser.delimited("(", ")", parser.operand)
        parser.expect("dimension")
        parser.expect("=")
        dimension, attributes = parser.integer(), parser.attr_dict("attributes")
        body = parser.region()
        parser.expect(":")
        signature = parser.function_type()
        operands = parser.resolve_all([*inputs, *inits], signature.inputs)
        count = max(len(signature.results) - len(inits), 0)
        return parser.build(
            cls,
            attributes,
            inputs=operands[: len(inputs)],
            inits=operands[len(inputs) :],
            dimension=dimension,
            body=body,
            result_types=(signature.results[:count], signature.results[count:]),
        )

    def spell(self, printer: Printer) -> str:
        operands = f"({printer.values(self.inputs)}) inits ({printer.values(self.inits)})"
        attributes = printer.attr_dict(self, ("dimension",), "attributes")
        signature = printer.function_type(types_of(self.operands), self.result_types)
        body = printer.region(self.body)
        return f"{operands} dimension={self.dimension} {attributes} {body} : {signature}"
