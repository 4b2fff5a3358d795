"""Ops that cut a box out of a tensor, write one into it, or pad it."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Annotated, TypeAlias

from pyir.dialects.builtin import Directive, TensorType
from pyir.ir import Op, Pure, Value, VerifyError, field, require, types_of

from .base import SIGNATURE, PureIfStatic, ShapedByOperands, TensorOp
from .shapes import (
    Dim,
    constant_integers,
    dims_of,
    require_length,
    require_one_element,
    sizes_agree,
    tensor_of,
)
from .types import IndexVector, IntTensor, Tensor, is_scalar

if TYPE_CHECKING:
    from pyir.parser import Parser
    from pyir.printer import Printer

ScalarIndex: TypeAlias = Annotated[IntTensor, is_scalar]


class SameElements(Op[TensorType]):
    """Its result has exactly the element type of `operand`."""

    operand: Value[Tensor]

    def check_types(self) -> None:
        require_one_element([self.operand.type, self.type], "operand and result", exact=True)


class Ranges(Directive):
    """`[start:limit, start:limit:stride]`."""

    def parse(self, parser: Parser) -> Sequence[Sequence[int]]:
        def one() -> tuple[int, int, int]:
            start = parser.integer()
            parser.expect(":")
            return start, parser.integer(), parser.integer() if parser.accept(":") else 1

        ranges = parser.delimited("[", "]", one)
        return [tuple(each[part] for each in ranges) for part in range(3)]

    def spell(self, printer: Printer, *parts: Sequence[int]) -> str:
        ranges = [f"{a}:{b}" if step == 1 else f"{a}:{b}:{step}" for a, b, step in zip(*parts)]
        return f"[{', '.join(ranges)}]"


class SliceOp(TensorOp[Tensor], SameElements, PureIfStatic, name="stablehlo.slice"):
    start_indices: Sequence[int]
    limit_indices: Sequence[int]
    strides: Sequence[int]

    assembly_format = (
        "$operand custom<Ranges>($start_indices, $limit_indices, $strides)" + SIGNATURE
    )

    def infer_type(self) -> TensorType:
        dims, shape = dims_of(self.operand.type), list[int]()
        for name in ("start_indices", "limit_indices", "strides"):
            require_length(getattr(self, name), len(dims), name)
        for dim, start, limit, stride in zip(
            dims, self.start_indices, self.limit_indices, self.strides
        ):
            require(stride > 0, "strides must be positive")
            fits = 0 <= start <= limit and dim.admits(limit)
            require(fits, f"the range {start}:{limit} does not fit dimension {len(shape)}")
            shape.append(-((start - limit) // stride))
        return TensorType(self.operand.type.element_type, shape)


def _require_box(
    operand: TensorType, starts: Sequence[Value[TensorType]], sizes: Sequence[int], what: str
) -> None:
    require_length(starts, operand.rank, "start_indices")
    require_one_element(types_of(starts), "start_indices")
    require_length(sizes, operand.rank, what)
    if not all(map(Dim.admits, dims_of(operand), sizes)):
        raise VerifyError(f"{what} {list(sizes)} must fit within '{operand}'")


class CommaAfterEach(Directive):
    """Operands, each followed by a comma."""

    def parse(self, parser: Parser) -> list[str]:
        if names := parser.operands():
            parser.expect(",")
        else:
            parser.accept(",")  # StableHLO prints one even after no operands.
        return names

    def spell(self, printer: Printer, values: Sequence[Value]) -> str:
        return printer.values(values) + "," * bool(values)


class DynamicSliceOp(TensorOp[Tensor], SameElements, Pure, name="stablehlo.dynamic_slice"):
    """A box whose corner is computed, and clamped so that the box fits."""

    start_indices: Sequence[Value[ScalarIndex]]
    slice_sizes: Sequence[int]

    assembly_format = (
        "$operand `,` custom<CommaAfterEach>($start_indices) `sizes` `=` $slice_sizes" + SIGNATURE
    )

    def infer_type(self) -> TensorType:
        _require_box(self.operand.type, self.start_indices, self.slice_sizes, "slice_sizes")
        require(min(self.slice_sizes, default=0) >= 0, "slice_sizes cannot be negative")
        return TensorType(self.operand.type.element_type, self.slice_sizes)


class DynamicUpdateSliceOp(
    TensorOp[Tensor], SameElements, Pure, name="stablehlo.dynamic_update_slice"
):
    """The operand with one box replaced. Its corner is clamped so that the box fits."""

    updates: Value[Tensor] = field(name="update")
    start_indices: Sequence[Value[ScalarIndex]]

    assembly_format = "operands" + SIGNATURE

    def infer_type(self) -> TensorType:
        operand, updates = self.operand.type, self.updates.type
        require_one_element([operand, updates], "operand and update", exact=True)
        _require_box(operand, self.start_indices, updates.shape, "the shape of the update")
        return operand


def _require_per_dimension(operand: TensorType, vectors: Sequence[Value[TensorType]]) -> None:
    types = set(types_of(vectors))
    if len(types) != 1 or types.pop().shape != (operand.rank,):
        raise VerifyError(f"needs three index vectors of one type, with {operand.rank} entries")


class RealDynamicSliceOp(SameElements, ShapedByOperands, name="stablehlo.real_dynamic_slice"):
    """`slice` with ranges that are computed."""

    start_indices: Value[IndexVector]
    limit_indices: Value[IndexVector]
    strides: Value[IndexVector]
    type: Tensor

    assembly_format = "operands" + SIGNATURE

    def size_operands(self) -> Sequence[Value[TensorType]]:
        return self.start_indices, self.limit_indices, self.strides

    def check_types(self) -> None:
        _require_per_dimension(self.operand.type, self.size_operands())


def _padded_size(size: int, low: int, high: int, interior: int) -> int:
    padded = low + size + max(size - 1, 0) * interior + high
    require(padded >= 0, f"padding gives the negative size {padded}")
    return padded


def _padded_dims(
    operand: TensorType, low: Sequence[int], high: Sequence[int], interior: Sequence[int]
) -> list[Dim]:
    return [
        dim.map(partial(_padded_size, low=before, high=after, interior=between))
        for dim, before, after, between in zip(dims_of(operand), low, high, interior)
    ]


class Padding(SameElements):
    padding_value: Value[Annotated[Tensor, is_scalar]]

    def check_types(self) -> None:
        types = self.operand.type, self.padding_value.type
        require_one_element(types, "operand and padding_value", exact=True)


class PadOp(TensorOp[Tensor], Padding, PureIfStatic, name="stablehlo.pad"):
    """Adds elements before, after and between those of each dimension. Negative edges cut."""

    low: Sequence[int] = field(name="edge_padding_low")
    high: Sequence[int] = field(name="edge_padding_high")
    interior: Sequence[int] = field(name="interior_padding")

    assembly_format = (
        "$operand `,` $padding_value `,` `low` `=` $low `,` `high` `=` $high `,` "
        "`interior` `=` $interior" + SIGNATURE
    )

    def infer_type(self) -> TensorType:
        operand = self.operand.type
        for name in ("low", "high", "interior"):
            require_length(getattr(self, name), operand.rank, name)
        require(min(self.interior, default=0) >= 0, "interior padding cannot be negative")
        dims = _padded_dims(operand, self.low, self.high, self.interior)
        return tensor_of(operand.element_type, dims)


class DynamicPadOp(Padding, ShapedByOperands, name="stablehlo.dynamic_pad"):
    """`pad` with amounts that are computed."""

    low: Value[IndexVector] = field(name="edge_padding_low")
    high: Value[IndexVector] = field(name="edge_padding_high")
    interior: Value[IndexVector] = field(name="interior_padding")
    type: Tensor

    assembly_format = "operands" + SIGNATURE

    def size_operands(self) -> Sequence[Value[TensorType]]:
        return self.low, self.high, self.interior

    def check(self) -> None:
        operand = self.operand.type
        _require_per_dimension(operand, self.size_operands())
        require(self.type.rank == operand.rank, "operand and result must have the same rank")
        low, high, interior = map(constant_integers, self.size_operands())
        require(min(interior or [0]) >= 0, "interior padding cannot be negative")
        if low and high and interior:
            shape = [dim.size for dim in _padded_dims(operand, low, high, interior)]
            if not all(map(sizes_agree, shape, self.type.shape)):
                raise VerifyError(f"padding gives the shape {shape}, not that of '{self.type}'")
