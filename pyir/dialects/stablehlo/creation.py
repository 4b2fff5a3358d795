"""Ops that make tensors out of nothing: constants, ranges and random numbers."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Any, TypeAlias

from pyir.dialects.builtin import (
    DYNAMIC,
    Const,
    DictionaryAttr,
    Directive,
    ElementsAttr,
    IntegerType,
    TensorType,
)
from pyir.ir import (
    Attribute,
    Op,
    Pure,
    Result,
    Type,
    Value,
    VerifyError,
    check_inferred_types,
    field,
    isa,
    require,
    result,
)

from .attributes import Axis
from .base import SIGNATURE, PureIfStatic, ShapedByOperands, TensorOp
from .enums import RngAlgorithm, RngDistribution
from .quantization import quantization_of
from .shapes import (
    Dim,
    constant_integers,
    dims_of,
    require_axes,
    require_one_element,
    require_one_shape,
)
from .types import Element, IndexVector, NumberTensor, PerAxisTensor, Tensor, is_scalar, is_static

if TYPE_CHECKING:
    from pyir.parser import Parser
    from pyir.printer import Printer


class Literal(Directive):
    """`{attributes} dense<...> : type`; like the generic form if the result has another type."""

    def parse(self, parser: Parser) -> tuple[DictionaryAttr | None, Attribute, Type]:
        if parser.peek("("):
            return self._parse_generic(parser)
        attributes, at, value = parser.attr_dict(), parser.offset(), parser.attribute()
        if not isa(value, ElementsAttr):
            raise parser.error("expected elements, such as dense<0> : tensor<i32>", at)
        return attributes, value, value.type

    def _parse_generic(self, parser: Parser) -> tuple[DictionaryAttr, Attribute, Type]:
        at, entries = parser.offset(), dict[str, Attribute]()
        parser.expect("(")
        parser.expect(")")
        if parser.accept("<"):
            entries.update(parser.dictionary().items())
            parser.expect(">")
        entries.update((parser.attr_dict() or DictionaryAttr()).items())
        parser.expect(":")
        signature = parser.function_type()
        if "value" not in entries or signature.inputs or len(signature.results) != 1:
            raise parser.error("expected a value, no operands and one result", at)
        return DictionaryAttr(entries), entries["value"], signature.results[0]

    def spell(
        self,
        printer: Printer,
        attributes: Sequence[tuple[str, Attribute]],
        value: ElementsAttr,
        type: Type,
    ) -> str:
        extra, literal = printer.entries(attributes), printer.attribute(value)
        if value.type is type:
            return f"{extra} {literal}"
        return f"() <{{value = {literal}}}>{extra} : () -> {printer.type(type)}"


class ConstantOp(
    TensorOp[Annotated[PerAxisTensor, is_static]],
    Const[TensorType],
    Pure,
    name="stablehlo.constant",
):
    """A quantized constant holds its stored integers, and is given its `type`."""

    value: ElementsAttr

    assembly_format = "`` custom<Literal>(attr-dict, $value, type($result))"
    booleans_as_bytes = True

    def infer_type(self) -> Type:
        return self.value.type

    def accepts_type(self, inferred: Type, actual: Any) -> bool:
        if quantized := quantization_of(actual):
            return inferred is actual.with_element_type(quantized.constant_type)
        return inferred is actual

    def result_names(self) -> Sequence[str]:
        return ("c",) if isinstance(self.type.element_type, IntegerType) else ("cst",)


class IotaOp(Op[TensorType], Pure, name="stablehlo.iota"):
    """Each element is its own index along `dimension`."""

    dimension: Axis = field(name="iota_dimension")
    type: Annotated[NumberTensor, is_static]

    assembly_format = "`dim` `=` $dimension attr-dict `:` type($result)"

    def check_types(self) -> None:
        require_axes([self.dimension], self.type.rank, "iota_dimension")


def require_shape_fits(shape: Value[TensorType], type: TensorType) -> None:
    """`shape` holds the sizes of a result of that type."""
    require(shape.type.shape == (type.rank,), f"the output shape must have {type.rank} entries")
    sizes = constant_integers(shape) or []
    if min(sizes, default=0) < 0 or not all(map(Dim.may_equal, map(Dim, sizes), dims_of(type))):
        raise VerifyError(f"the output shape {sizes} does not fit '{type}'")


class DynamicIotaOp(ShapedByOperands, Op[TensorType], name="stablehlo.dynamic_iota"):
    """`iota` with a shape that is computed."""

    output_shape: Value[IndexVector]
    dimension: Axis = field(name="iota_dimension")
    type: Tensor

    assembly_format = "$output_shape `,` `dim` `=` $dimension" + SIGNATURE

    def size_operands(self) -> Sequence[Value]:
        return (self.output_shape,)

    def check(self) -> None:
        require_axes([self.dimension], self.type.rank, "iota_dimension")
        require_shape_fits(self.output_shape, self.type)


Samples: TypeAlias = Annotated[TensorType, Element.BOOL | Element.INTEGER | Element.FLOAT]
RandomBits: TypeAlias = Annotated[TensorType, Element.INTEGER | Element.FLOAT]

MAX_RANK = 1 << 16
"""A short type such as `tensor<1000000000xi64>` must not ask for a shape that fills memory."""


class RngOp(TensorOp[Samples], name="stablehlo.rng"):
    """Draws from `[a, b)`, or with mean `a` and deviation `b`. It changes a hidden state."""

    a: Value[Annotated[Samples, is_scalar]]
    b: Value[Annotated[Samples, is_scalar]]
    shape: Value[IndexVector]
    distribution: RngDistribution = field(name="rng_distribution")

    assembly_format = "$a `,` $b `,` $shape `,` `distribution` `=` $distribution" + SIGNATURE

    def infer_type(self) -> TensorType:
        require_one_element([self.a.type, self.b.type], "a and b")
        if self.distribution is RngDistribution.NORMAL:
            require(Element.FLOAT(self.a.type), "a normal distribution needs floats")
        rank = self.shape.type.element_count
        require(rank <= MAX_RANK, f"may have at most {MAX_RANK} dimensions")
        sizes = constant_integers(self.shape)
        require(min(sizes or [0]) >= 0, "the shape cannot have a negative size")
        return self.a.type.with_shape([DYNAMIC] * rank if sizes is None else sizes)

    def check(self) -> None:
        check_inferred_types(self)


class RngBitGeneratorOp(PureIfStatic, name="stablehlo.rng_bit_generator"):
    """Computes the next state of a generator, and a tensor of random bits."""

    initial_state: Value[RandomBits]
    algorithm: RngAlgorithm = field(name="rng_algorithm")
    result_types: Sequence[Type]
    output_state: Result[RandomBits] = result()
    output: Result[Annotated[RandomBits, is_static]] = result()

    assembly_format = "$initial_state `,` `algorithm` `=` $algorithm" + SIGNATURE

    def check_types(self) -> None:
        require_one_shape([self.initial_state.type, self.output_state.type], "the two states")
