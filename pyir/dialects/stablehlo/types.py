"""Tokens, futures and bounds, and the constraints that ops put on their operands and results."""

from __future__ import annotations

from collections.abc import Sequence
from enum import Flag, auto
from typing import TYPE_CHECKING, Annotated, Any, Self, TypeAlias

from pyir.dialects.builtin import (
    DYNAMIC,
    BaseMemRefType,
    BaseTensorType,
    ComplexType,
    FloatTF32Type,
    FloatType,
    IndexType,
    IntegerType,
    ShapedType,
    TensorEncoding,
    TensorType,
    TupleType,
    f32,
    f64,
    i1,
)
from pyir.dialects.quant import UniformQuantizedType
from pyir.ir import Attribute, Type, TypeVar, isa, require

if TYPE_CHECKING:
    from pyir.parser import Parser
    from pyir.printer import Printer


class TokenType(Type, name="stablehlo.token"):
    """Carries no data, and orders the ops that have effects."""


class FutureType(Type, name="stablehlo.future"):
    """The tensors that an asynchronous op will produce."""

    types: Sequence[TensorType]

    assembly_format = "`<` list($types) `>`"

    def check(self) -> None:
        require(self.types, "a future needs at least one tensor type")


def _bound(parser: Parser) -> int:
    if parser.accept("?"):
        return DYNAMIC
    at, bound = parser.offset(), parser.integer()
    if bound < 0:
        raise parser.error("a bound cannot be negative", at)
    return bound


class Bounds(TensorEncoding, name="stablehlo.bounds"):
    """For each dimension, the most that its dynamic size can be; otherwise `DYNAMIC`."""

    bounds: Sequence[int]

    def check_tensor(self, tensor: TensorType) -> None:
        count = len(self.bounds)
        require(count == tensor.rank, f"a tensor of rank {tensor.rank} cannot have {count} bounds")
        for axis, pair in enumerate(zip(tensor.shape, self.bounds)):
            require(DYNAMIC in pair, f"static dimension {axis} cannot have a bound")

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        return cls(parser.delimited("<", ">", lambda: _bound(parser)))

    def spell(self, printer: Printer) -> str:
        return f"<{', '.join(['?' if bound == DYNAMIC else str(bound) for bound in self.bounds])}>"


class TypeExtensions(Attribute, name="stablehlo.type_extensions"):
    """The long spelling of `Bounds`, which is what it reads as."""

    @classmethod
    def parse(cls, parser: Parser) -> Any:
        for token in ("<", "bounds", "="):
            parser.expect(token)
        bounds = parser.delimited("[", "]", lambda: _bound(parser))
        parser.expect(">")
        return Bounds(bounds)


class Element(Flag):
    """Kinds of element. As a constraint, it admits the shaped types that hold one of them."""

    BOOL = auto()
    SIGNED = auto()
    UNSIGNED = auto()
    FLOAT = auto()
    COMPLEX = auto()
    QUANTIZED = auto()
    PER_AXIS_QUANTIZED = auto()
    INDEX = auto()

    INTEGER = SIGNED | UNSIGNED
    NUMBER = INTEGER | FLOAT | COMPLEX
    PLAIN = BOOL | NUMBER
    ANY = PLAIN | QUANTIZED

    def __call__(self, type: ShapedType) -> bool:
        kind = element_kind(type)
        return kind is not None and kind in self

    @property
    def __name__(self) -> str:  # pyright: ignore[reportIncompatibleVariableOverride]
        """How messages show the constraint."""
        return "of_" + "_or_".join([str(kind.name).lower() for kind in self])


_INTEGER_WIDTHS = (2, 4, 8, 16, 32, 64)


def element_kind(type: ShapedType) -> Element | None:
    """What `type` holds; None if StableHLO has no such element."""
    element = type.element_type
    match element:
        case FloatType() if element.width <= 64 and not isinstance(element, FloatTF32Type):
            return Element.FLOAT
        case IntegerType() if element.width in _INTEGER_WIDTHS and not element.is_signed:
            return Element.UNSIGNED if element.is_unsigned else Element.SIGNED
        case IndexType():
            return Element.INDEX
        case UniformQuantizedType() if _is_valid_quantization(element, type):
            return Element.PER_AXIS_QUANTIZED if element.is_per_axis else Element.QUANTIZED
        case _ if element in (ComplexType(f32), ComplexType(f64)):
            return Element.COMPLEX
        case _:
            return Element.BOOL if element is i1 else None


def _is_valid_quantization(element: UniformQuantizedType, type: ShapedType) -> bool:
    (least, greatest), axis = element.limits, element.axis
    sizes = [(DYNAMIC,), (len(element.scales),)]
    if axis is not None and type.has_rank and type.shape[axis : axis + 1] not in sizes:
        return False
    in_range = all(least <= zero <= greatest for zero in element.zero_points)
    return in_range and element.storage_type.width in _INTEGER_WIDTHS


def is_static(type: TensorType) -> bool:
    return type.has_static_shape


def is_scalar(type: TensorType) -> bool:
    return type.rank == 0


def is_vector(type: TensorType) -> bool:
    return type.rank == 1


def is_static_but_for_one_bound(type: TensorType) -> bool:
    bounds = type.encoding.bounds if isinstance(type.encoding, Bounds) else ()
    return type.dynamic_count == len(bounds) - bounds.count(DYNAMIC) <= 1


def holds_hlo_values(type: TupleType) -> bool:
    return all(isa(member, HloValue) for member in type.types)


def holds_custom_call_values(type: TupleType) -> bool:
    return all(isa(t, CustomCallValue) and not isinstance(t, FutureType) for t in type.types)


Tensor: TypeAlias = Annotated[TensorType, Element.ANY]
PerAxisTensor: TypeAlias = Annotated[TensorType, Element.ANY | Element.PER_AXIS_QUANTIZED]
"""A `Tensor`, or one that is quantized per axis."""
PlainTensor: TypeAlias = Annotated[TensorType, Element.PLAIN]
BoolTensor: TypeAlias = Annotated[TensorType, Element.BOOL]
IntTensor: TypeAlias = Annotated[TensorType, Element.INTEGER]
BitsTensor: TypeAlias = Annotated[TensorType, Element.BOOL | Element.INTEGER]
FloatTensor: TypeAlias = Annotated[TensorType, Element.FLOAT]
FloatOrComplexTensor: TypeAlias = Annotated[TensorType, Element.FLOAT | Element.COMPLEX]
RealTensor: TypeAlias = Annotated[TensorType, Element.FLOAT | Element.QUANTIZED]
InexactTensor: TypeAlias = Annotated[
    TensorType, Element.FLOAT | Element.COMPLEX | Element.QUANTIZED
]
NumberTensor: TypeAlias = Annotated[TensorType, Element.NUMBER | Element.QUANTIZED]
IndexVector: TypeAlias = Annotated[
    TensorType, Element.INTEGER | Element.INDEX, is_vector, is_static
]
"""One integer for each dimension of another tensor."""
UnrankedOrTensor: TypeAlias = Annotated[BaseTensorType, Element.ANY | Element.PER_AXIS_QUANTIZED]
Buffer: TypeAlias = Annotated[BaseMemRefType, Element.ANY]
HloTuple: TypeAlias = Annotated[TupleType, holds_hlo_values]
HloValue: TypeAlias = PerAxisTensor | TokenType | Buffer | HloTuple
CustomCallValue: TypeAlias = (
    UnrankedOrTensor
    | TokenType
    | Buffer
    | FutureType
    | Annotated[TupleType, holds_custom_call_values]
)

TensorT = TypeVar("TensorT", bound=BaseTensorType, covariant=True, default=TensorType)
