"""Ops that compute each element of their result from the matching elements of their operands."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Self, TypeAlias

from pyir.dialects.builtin import (
    I32,
    ComplexType,
    Directive,
    TensorType,
    f32,
    f64,
    i1,
)
from pyir.ir import (
    KW_ONLY,
    Commutative,
    Op,
    Type,
    TypeVar,
    Value,
    field,
    isa,
    require,
    types_of,
)

from .attributes import ResultAccuracy, is_non_negative, is_positive
from .base import SIGNATURE, BinaryType, PureIfStatic, TensorOp, TernaryType
from .enums import ComparisonDirection, ComparisonType, ResultAccuracyMode
from .quantization import check_sum, expressed_element, quantization_of
from .shapes import (
    merged_shape,
    merged_type,
    require_one_element,
    require_one_shape,
)
from .types import (
    BitsTensor,
    BoolTensor,
    Element,
    FloatOrComplexTensor,
    FloatTensor,
    InexactTensor,
    IntTensor,
    NumberTensor,
    PerAxisTensor,
    PlainTensor,
    RealTensor,
    Tensor,
)

if TYPE_CHECKING:
    from pyir.parser import Parser
    from pyir.printer import Printer

RankedT = TypeVar("RankedT", bound=TensorType, covariant=True, default=TensorType)
SignedTensor: TypeAlias = Annotated[
    TensorType, Element.SIGNED | Element.FLOAT | Element.COMPLEX | Element.QUANTIZED
]
QuantizedTensor: TypeAlias = Annotated[TensorType, Element.QUANTIZED | Element.PER_AXIS_QUANTIZED]


def real_part(type: TensorType) -> TensorType:
    element = type.element_type
    return type.with_element_type(element.element_type) if isa(element, ComplexType) else type


class ElementwiseOp(PureIfStatic):
    """All its operands have the shape of its result."""


class UnaryOp(TensorOp[RankedT], ElementwiseOp):
    operand: Value[RankedT]

    assembly_format = "$operand attr-dict `:` custom<UnaryType>(type($operand), type($result))"

    def infer_type(self) -> TensorType:
        return self.operand.type


class AbsOp(UnaryOp[SignedTensor], name="stablehlo.abs"):
    """The magnitude, which is real for a complex operand."""

    def infer_type(self) -> TensorType:
        return real_part(self.operand.type)


class CeilOp(UnaryOp[RealTensor], name="stablehlo.ceil"): ...


class ClzOp(UnaryOp[IntTensor], name="stablehlo.count_leading_zeros"): ...


class FloorOp(UnaryOp[RealTensor], name="stablehlo.floor"): ...


class NegOp(UnaryOp[NumberTensor], name="stablehlo.negate"): ...


class NotOp(UnaryOp[BitsTensor], name="stablehlo.not"): ...


class PopulationCountOp(UnaryOp[IntTensor], name="stablehlo.popcnt"):
    """The number of bits that are set."""


class RoundOp(UnaryOp[RealTensor], name="stablehlo.round_nearest_afz"):
    """Rounds to the nearest integer, with ties away from zero."""


class RoundNearestEvenOp(UnaryOp[RealTensor], name="stablehlo.round_nearest_even"): ...


class SignOp(UnaryOp[SignedTensor], name="stablehlo.sign"): ...


class ComplexPartOp(UnaryOp[FloatOrComplexTensor]):
    def infer_type(self) -> TensorType:
        return real_part(self.operand.type)


class RealOp(ComplexPartOp, name="stablehlo.real"): ...


class ImagOp(ComplexPartOp, name="stablehlo.imag"): ...


class TranscendentalOp(UnaryOp[InexactTensor]):
    _: KW_ONLY
    result_accuracy: ResultAccuracy | None = field(
        default=None, implied=ResultAccuracy(mode=ResultAccuracyMode.DEFAULT)
    )


class CbrtOp(TranscendentalOp, name="stablehlo.cbrt"): ...


class CosineOp(TranscendentalOp, name="stablehlo.cosine"): ...


class ExpOp(TranscendentalOp, name="stablehlo.exponential"): ...


class Expm1Op(TranscendentalOp, name="stablehlo.exponential_minus_one"): ...


class LogOp(TranscendentalOp, name="stablehlo.log"): ...


class Log1pOp(TranscendentalOp, name="stablehlo.log_plus_one"): ...


class LogisticOp(TranscendentalOp, name="stablehlo.logistic"):
    """`1 / (1 + exp(-x))`."""


class RsqrtOp(TranscendentalOp, name="stablehlo.rsqrt"):
    """`1 / sqrt(x)`."""


class SineOp(TranscendentalOp, name="stablehlo.sine"): ...


class SqrtOp(TranscendentalOp, name="stablehlo.sqrt"): ...


class TanOp(TranscendentalOp, name="stablehlo.tan"): ...


class TanhOp(TranscendentalOp, name="stablehlo.tanh"): ...


class IsFiniteOp(TensorOp[BoolTensor], ElementwiseOp, name="stablehlo.is_finite"):
    operand: Value[RealTensor] = field(name="x")

    assembly_format = "$operand" + SIGNATURE

    def infer_type(self) -> TensorType:
        return self.operand.type.with_element_type(i1)


class ExponentMantissa(Directive):
    """`e5m10`."""

    def parse(self, parser: Parser) -> tuple[int, int]:
        at, found = parser.offset(), re.fullmatch(r"e(\d{1,9})m(\d{1,9})", parser.keyword())
        if not found:
            raise parser.error("expected exponent and mantissa widths, such as e5m10", at)
        return int(found[1]), int(found[2])

    def spell(self, printer: Printer, exponent: int, mantissa: int) -> str:
        return f"e{exponent}m{mantissa}"


class ReducePrecisionOp(UnaryOp[RealTensor], name="stablehlo.reduce_precision"):
    """Rounds to a narrower float format, and keeps the element type."""

    exponent_bits: Annotated[I32, is_positive, "a positive 32-bit integer"]
    mantissa_bits: Annotated[I32, is_non_negative, "a non-negative 32-bit integer"]

    assembly_format = """
        $operand `,` `format` `=` custom<ExponentMantissa>($exponent_bits, $mantissa_bits)
        attr-dict `:` custom<UnaryType>(type($operand), type($result))
    """


class ConversionOp(ElementwiseOp, Op[RankedT]):
    """Gives the same shape with the element type that is asked for."""

    operand: Value[TensorType]
    type: RankedT

    assembly_format = UnaryOp.assembly_format

    @classmethod
    def to(cls, operand: Value[TensorType], element: Type) -> Self:
        return cls(operand, operand.type.with_element_type(element))

    def check_types(self) -> None:
        require_one_shape([self.operand.type, self.type], "operand and result")


class ConvertOp(ConversionOp[PlainTensor], name="stablehlo.convert"):
    operand: Value[PlainTensor]


class UniformQuantizeOp(ConversionOp[QuantizedTensor], name="stablehlo.uniform_quantize"):
    operand: Value[FloatTensor | QuantizedTensor]

    def check_types(self) -> None:
        same = expressed_element(self.operand.type) is expressed_element(self.type)
        require(same, "operand and result must express the same type")


class UniformDequantizeOp(
    TensorOp[FloatTensor], ElementwiseOp, name="stablehlo.uniform_dequantize"
):
    operand: Value[QuantizedTensor]

    assembly_format = UnaryOp.assembly_format

    def infer_type(self) -> TensorType:
        return self.operand.type.with_element_type(expressed_element(self.operand.type))


class BinaryOp(TensorOp[RankedT], ElementwiseOp):
    lhs: Value[RankedT]
    rhs: Value[RankedT]

    assembly_format = """
        $lhs `,` $rhs attr-dict `:` custom<BinaryType>(type($lhs), type($rhs), type($result))
    """

    def infer_type(self) -> TensorType:
        return merged_type(self.lhs, self.rhs)


class AddOp(BinaryOp[PerAxisTensor], Commutative, name="stablehlo.add"):
    def infer_type(self) -> TensorType:
        quantized = quantization_of(self.rhs.type)
        if quantized is None:
            return super().infer_type()
        operands = (self.rhs, self.lhs) if quantized.is_per_axis else (self.lhs, self.rhs)
        return merged_shape(*operands)

    def check_types(self) -> None:
        if quantization_of(self.rhs.type):
            check_sum(self.lhs.type, self.rhs.type, self.type)


class Atan2Op(BinaryOp[InexactTensor], name="stablehlo.atan2"): ...


class DivOp(BinaryOp[NumberTensor], name="stablehlo.divide"): ...


class MaxOp(BinaryOp[Tensor], Commutative, name="stablehlo.maximum"): ...


class MinOp(BinaryOp[Tensor], Commutative, name="stablehlo.minimum"): ...


class MulOp(BinaryOp[Tensor], Commutative, name="stablehlo.multiply"): ...


class PowOp(BinaryOp[NumberTensor], name="stablehlo.power"): ...


class RemOp(BinaryOp[NumberTensor], name="stablehlo.remainder"):
    """The remainder that has the sign of `lhs`."""


class SubtractOp(BinaryOp[NumberTensor], name="stablehlo.subtract"): ...


class AndOp(BinaryOp[BitsTensor], Commutative, name="stablehlo.and"): ...


class OrOp(BinaryOp[BitsTensor], Commutative, name="stablehlo.or"): ...


class XorOp(BinaryOp[BitsTensor], Commutative, name="stablehlo.xor"): ...


class ShiftLeftOp(BinaryOp[IntTensor], name="stablehlo.shift_left"): ...


class ShiftRightArithmeticOp(BinaryOp[IntTensor], name="stablehlo.shift_right_arithmetic"): ...


class ShiftRightLogicalOp(BinaryOp[IntTensor], name="stablehlo.shift_right_logical"): ...


class ComplexSignature(Directive):
    """The complex result type, if the operand types follow from it; or else a function type."""

    def parse(self, parser: Parser) -> Sequence[Type]:
        if parser.peek("("):
            return BinaryType.parse(parser)
        at, type = parser.offset(), parser.type()
        if not isa(type, TensorType) or real_part(type) is type:
            raise parser.error("expected a tensor of complex numbers", at)
        return real_part(type), real_part(type), type

    def spell(self, printer: Printer, lhs: Type, rhs: Type, result: TensorType) -> str:
        is_implied = lhs is rhs is real_part(result)
        return printer.type(result) if is_implied else printer.function_type([lhs, rhs], [result])


def is_of_f32_or_f64(type: TensorType) -> bool:
    return type.element_type in (f32, f64)


class ComplexOp(
    TensorOp[Annotated[TensorType, Element.COMPLEX]], ElementwiseOp, name="stablehlo.complex"
):
    """Pairs real parts with imaginary parts."""

    lhs: Value[Annotated[TensorType, is_of_f32_or_f64]]
    rhs: Value[Annotated[TensorType, is_of_f32_or_f64]]

    assembly_format = """
        $lhs `,` $rhs attr-dict `:` custom<ComplexSignature>(type($lhs), type($rhs), type($result))
    """

    def infer_type(self) -> TensorType:
        parts = merged_type(self.lhs, self.rhs)
        return parts.with_element_type(ComplexType(parts.element_type))


class CompareOp(TensorOp[BoolTensor], ElementwiseOp, name="stablehlo.compare"):
    lhs: Value[Tensor]
    rhs: Value[Tensor]
    direction: ComparisonDirection = field(name="comparison_direction")
    compare_type: ComparisonType | None = None

    assembly_format = "$direction `,` $lhs `,` $rhs (`,` $compare_type^)?" + SIGNATURE

    def infer_type(self) -> TensorType:
        return merged_type(self.lhs, self.rhs).with_element_type(i1)


def _require_scalar_or_like(value: Value[TensorType], like: TensorType, what: str) -> None:
    if value.type.rank:
        require_one_shape([value.type, like], f"unless {what} is a scalar, it and the result")


class SelectSignature(Directive):
    """The type of the predicate and the one type of all else; or else a function type."""

    def parse(self, parser: Parser) -> Sequence[Type]:
        if parser.peek("("):
            return TernaryType.parse(parser)
        predicate = parser.type()
        parser.expect(",")
        return predicate, *[parser.type()] * 3

    def spell(self, printer: Printer, *types: Type) -> str:
        if len(set(types[1:])) == 1:
            return printer.types(types[:2])
        return printer.function_type(types[:-1], types[-1:])


class SelectOp(TensorOp[Tensor], PureIfStatic, name="stablehlo.select"):
    """Chooses element by element, or all at once if `pred` is a scalar."""

    pred: Value[BoolTensor]
    on_true: Value[Tensor]
    on_false: Value[Tensor]

    assembly_format = """
        $pred `,` $on_true `,` $on_false attr-dict `:`
        custom<SelectSignature>(type($pred), type($on_true), type($on_false), type($result))
    """

    def infer_type(self) -> TensorType:
        _require_scalar_or_like(self.pred, self.on_true.type, "pred")
        return merged_type(self.on_true, self.on_false)


class ClampOp(TensorOp[Tensor], PureIfStatic, name="stablehlo.clamp"):
    """Keeps each element between two limits, which may be scalars."""

    min: Value[Tensor]
    operand: Value[Tensor]
    max: Value[Tensor]

    assembly_format = """
        $min `,` $operand `,` $max attr-dict `:`
        custom<TernaryType>(type($min), type($operand), type($max), type($result))
    """

    def infer_type(self) -> TensorType:
        require_one_element(types_of([self.min, self.operand, self.max]), "operands")
        _require_scalar_or_like(self.min, self.operand.type, "min")
        _require_scalar_or_like(self.max, self.operand.type, "max")
        return self.operand.type
