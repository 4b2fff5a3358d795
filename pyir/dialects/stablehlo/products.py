"""Dot products and their generalisations."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Protocol, TypeAlias

from pyir.dialects.builtin import Directive, TensorType, codec_for
from pyir.ir import KW_ONLY, Op, Pure, Type, Value, VerifyError, field, require

from .attributes import DotAlgorithm, DotDimensions
from .base import SIGNATURE, PureIfStatic, TensorOp
from .enums import Precision
from .quantization import check_product, quantization_of
from .shapes import (
    Dim,
    dims_of,
    only_shapes_agree,
    other_axes,
    require_axes,
    shapes_agree,
    tensor_of,
)
from .types import PerAxisTensor, Tensor

if TYPE_CHECKING:
    from pyir.parser import Parser
    from pyir.printer import Printer


def has_at_most_two_entries(precision: Sequence[object]) -> bool:
    return len(precision) <= 2


Precisions: TypeAlias = Annotated[Sequence[Precision], has_at_most_two_entries]


class ProductOp(TensorOp[PerAxisTensor], PureIfStatic):
    """Its result has the element type of `lhs` unless another is given, such as a wider one."""

    lhs: Value[Tensor]
    rhs: Value[PerAxisTensor]
    _: KW_ONLY
    precision: Precisions | None = field(default=None, name="precision_config")

    def accepts_type(self, inferred: Type, actual: Type) -> bool:
        return only_shapes_agree(inferred, actual)


class PairedDimensions(Protocol):
    @property
    def lhs_batching(self) -> Sequence[int]: ...
    @property
    def rhs_batching(self) -> Sequence[int]: ...
    @property
    def lhs_contracting(self) -> Sequence[int]: ...
    @property
    def rhs_contracting(self) -> Sequence[int]: ...


def product_dims(
    lhs: TensorType, rhs: TensorType, numbers: PairedDimensions, rhs_dropped: Sequence[int] = ()
) -> list[Dim]:
    """The batch dimensions, then those left over from `lhs`, then those from `rhs`."""
    lhs_axes = [*numbers.lhs_batching, *numbers.lhs_contracting]
    rhs_axes = [*numbers.rhs_batching, *numbers.rhs_contracting, *rhs_dropped]
    require_axes(lhs_axes, lhs.rank, "the dimensions of lhs")
    require_axes(rhs_axes, rhs.rank, "the dimensions of rhs")
    for kind, left, right in (
        ("batching", numbers.lhs_batching, numbers.rhs_batching),
        ("contracting", numbers.lhs_contracting, numbers.rhs_contracting),
    ):
        sizes = [lhs.shape[axis] for axis in left], [rhs.shape[axis] for axis in right]
        if not shapes_agree(*sizes):
            raise VerifyError(f"the {kind} sizes of lhs and rhs differ: {sizes[0]} and {sizes[1]}")
    lhs_dims, rhs_dims = dims_of(lhs), dims_of(rhs)
    batches = zip(numbers.lhs_batching, numbers.rhs_batching)
    return [
        *[lhs_dims[left].meet(rhs_dims[right]) for left, right in batches],
        *[lhs_dims[axis] for axis in other_axes(lhs.rank, lhs_axes)],
        *[rhs_dims[axis] for axis in other_axes(rhs.rank, rhs_axes)],
    ]


def _parse_precisions(parser: Parser) -> Sequence[Precision]:
    parser.expect("=")
    codec = codec_for(Precision)
    return tuple(parser.delimited("[", "]", lambda: codec.parse(parser)))


class PrecisionClause(Directive):
    """`, precision = [HIGH, HIGH]`, if there is one."""

    def parse(self, parser: Parser) -> Sequence[Precision] | None:
        if not parser.accept(","):
            return None
        parser.expect("precision")
        return _parse_precisions(parser)

    def spell(self, printer: Printer, precision: Sequence[Precision] | None) -> str:
        if precision is None:
            return ""
        return f", precision = [{', '.join([each.name for each in precision])}]"


class DotOp(ProductOp, name="stablehlo.dot"):
    """The product of vectors or matrices."""

    assembly_format = "$lhs `,` $rhs `` custom<PrecisionClause>($precision)" + SIGNATURE

    @property
    def dimension_numbers(self) -> DotDimensions:
        return DotDimensions(lhs_contracting=[self.lhs.type.rank - 1], rhs_contracting=[0])

    def infer_type(self) -> TensorType:
        lhs, rhs = self.lhs.type, self.rhs.type
        require({lhs.rank, rhs.rank} <= {1, 2}, "operands must be vectors or matrices")
        return tensor_of(lhs.element_type, product_dims(lhs, rhs, self.dimension_numbers))


class DotClauses(Directive):
    """`batching_dims = [0] x [0], contracting_dims = [2] x [1], precision = ..., algorithm = ...`.

    All but `contracting_dims` are optional.
    """

    def parse(
        self, parser: Parser
    ) -> tuple[DotDimensions, Sequence[Precision] | None, DotAlgorithm | None]:
        def pair() -> tuple[list[int], list[int]]:
            parser.expect("=")
            lhs = parser.delimited("[", "]", parser.integer)
            parser.expect("x")
            return lhs, parser.delimited("[", "]", parser.integer)

        batching, precision, algorithm = ((), ()), None, None
        if parser.accept("batching_dims"):
            batching = pair()
            parser.expect(",")
        parser.expect("contracting_dims")
        contracting, more = pair(), parser.accept(",")
        if more and parser.accept("precision"):
            precision, more = _parse_precisions(parser), parser.accept(",")
        if more:
            parser.expect("algorithm")
            parser.expect("=")
            algorithm = codec_for(DotAlgorithm).parse(parser)
        numbers = DotDimensions(
            lhs_batching=batching[0],
            rhs_batching=batching[1],
            lhs_contracting=contracting[0],
            rhs_contracting=contracting[1],
        )
        return numbers, precision, algorithm

    def spell(
        self,
        printer: Printer,
        numbers: DotDimensions,
        precision: Sequence[Precision] | None,
        algorithm: DotAlgorithm | None,
    ) -> str:
        text = f"contracting_dims = {[*numbers.lhs_contracting]} x {[*numbers.rhs_contracting]}"
        if numbers.lhs_batching or numbers.rhs_batching:
            text = f"batching_dims = {[*numbers.lhs_batching]} x {[*numbers.rhs_batching]}, {text}"
        text += PrecisionClause().spell(printer, precision)
        return f"{text}, algorithm = {algorithm.spell(printer)}" if algorithm else text


class DotGeneralOp(ProductOp, name="stablehlo.dot_general"):
    """A batched product that sums over any pairs of dimensions."""

    dimension_numbers: DotDimensions = field(name="dot_dimension_numbers")
    _: KW_ONLY
    algorithm: DotAlgorithm | None = None

    assembly_format = (
        "$lhs `,` $rhs `,` custom<DotClauses>($dimension_numbers, $precision, $algorithm)"
        + SIGNATURE
    )

    def infer_type(self) -> TensorType:
        lhs, rhs = self.lhs.type, self.rhs.type
        return tensor_of(lhs.element_type, product_dims(lhs, rhs, self.dimension_numbers))

    def check_types(self) -> None:
        if self.algorithm:
            is_default = {*(self.precision or ())} <= {Precision.DEFAULT}
            require(is_default, "must have DEFAULT precision if it has an algorithm")
        check_product(self.lhs.type, self.rhs.type, self.type)
        if weights := quantization_of(self.rhs.type):
            require(not any(weights.zero_points), "the zero points of rhs must be 0")
            is_summed = weights.axis in self.dimension_numbers.rhs_contracting
            require(not is_summed, "rhs cannot be quantized along a contracting dimension")


class EinsumOp(Op[TensorType], Pure, name="stablehlo.einsum"):
    """A product in Einstein notation, such as `"ab,bc->ac"`."""

    lhs: Value[Tensor]
    rhs: Value[Tensor]
    config: str = field(name="einsum_config")
    type: Tensor

    assembly_format = "$lhs `,` $rhs `,` `config` `=` $config" + SIGNATURE


class UnaryEinsumOp(Op[TensorType], Pure, name="stablehlo.unary_einsum"):
    """Sums and transposes in Einstein notation, such as `"ab->a"`."""

    operand: Value[Tensor]
    config: str = field(name="einsum_config")
    type: Tensor

    assembly_format = "$operand `,` `config` `=` $config" + SIGNATURE
