"""Conversions between element types. Each keeps the container and its shape."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeAlias

from pyir.dialects.builtin import (
    FloatLike,
    FloatT,
    FloatType,
    IntLike,
    MemRefType,
    ShapedType,
    Signless,
    SignlessInteger,
    TensorType,
    ValueSemantics,
    are_compatible_shapes,
    index,
)
from pyir.ir import Op, Pure, T, Type, TypeVar, Value, VerifyError, field, isa, require
from pyir.numeric import Float, floats, integers

from .enums import FastMath, Overflow, RoundingMode
from .float_ops import FASTMATH
from .traits import ScalarFunction, element_of, width_of

FixedWidth: TypeAlias = SignlessInteger | ValueSemantics[SignlessInteger]
IndexCastable: TypeAlias = IntLike | MemRefType[Signless]
Bitcastable: TypeAlias = FixedWidth | FloatLike | MemRefType[SignlessInteger | FloatType]

FixedWidthT = TypeVar("FixedWidthT", bound=FixedWidth, covariant=True, default=FixedWidth)
IndexCastT = TypeVar("IndexCastT", bound=IndexCastable, covariant=True, default=IndexCastable)
BitcastT = TypeVar("BitcastT", bound=Bitcastable, covariant=True, default=Bitcastable)

_TYPES = "attr-dict `:` type($input) `to` type($result)"
_SCALED_TYPES = "attr-dict `:` type($input) `,` type($scale) `to` type($result)"


def _tensor_shape(type: Type) -> Sequence[int]:
    return type.shape if isinstance(type, TensorType) else ()


class CastOp(Op[T], ScalarFunction, Pure):
    input: Value = field(name="in")

    assembly_format = f"$input {_TYPES}"

    def check_types(self) -> None:
        before, after = self.input.type, self.type
        shaped = [type for type in (before, after) if isa(type, ShapedType)]
        is_compatible = len(shaped) != 1 and are_compatible_shapes(shaped)
        is_same = is_compatible and _tensor_shape(before) == _tensor_shape(after)
        require(is_same, "requires the same shape for its operand and its result")
        if isinstance(before, TensorType) and isinstance(after, TensorType):
            require(before.encoding is after.encoding, "cannot change the encoding of a tensor")

    def _require(self, holds: bool, relation: str) -> None:
        if not holds:
            raise VerifyError(
                f"result type '{element_of(self)}' must be {relation} "
                f"operand type '{element_of(self.input)}'"
            )


class Widening(CastOp[T]):
    def check_types(self) -> None:
        self._require(width_of(self) > width_of(self.input), "wider than")


class Narrowing(CastOp[T]):
    def check_types(self) -> None:
        self._require(width_of(self) < width_of(self.input), "shorter than")


class IntExtension(Widening[FixedWidthT]):
    input: Value[FixedWidth] = field(name="in")
    type: FixedWidthT

    def evaluate(self, input: int) -> int:
        return self.meaning(input, width_of(self.input))


class ExtUIOp(IntExtension[FixedWidthT], name="arith.extui"):
    """Widens an integer with zeros."""

    meaning = staticmethod(integers.unsigned)


class ExtSIOp(IntExtension[FixedWidthT], name="arith.extsi"):
    """Widens an integer with copies of its sign bit."""

    meaning = staticmethod(integers.signed)


class TruncIOp(Narrowing[FixedWidthT], name="arith.trunci"):
    """Keeps the low bits of an integer."""

    input: Value[FixedWidth] = field(name="in")
    type: FixedWidthT
    overflow: Overflow = field(default=Overflow.NONE, name="overflowFlags")

    assembly_format = f"$input (`overflow` `` $overflow^)? {_TYPES}"

    def evaluate(self, input: int) -> int:
        return input


class ExtFOp(Widening[FloatT], name="arith.extf"):
    """Converts to a wider float."""

    input: Value[FloatLike] = field(name="in")
    type: FloatT
    fastmath: FastMath | None = None

    assembly_format = f"$input {FASTMATH} {_TYPES}"

    def evaluate(self, input: Float) -> Float:
        return floats.convert(input, element_of(self).format)


class TruncFOp(Narrowing[FloatT], name="arith.truncf"):
    """Rounds to a narrower float."""

    input: Value[FloatLike] = field(name="in")
    type: FloatT
    rounding_mode: RoundingMode | None = field(default=None, name="roundingmode")
    fastmath: FastMath | None = None

    assembly_format = f"$input ($rounding_mode^)? {FASTMATH} {_TYPES}"

    def evaluate(self, input: Float) -> Float:
        mode = self.rounding_mode or RoundingMode.TO_NEAREST_EVEN
        return floats.convert(input, element_of(self).format, mode.rounding)


class ScalingExtFOp(Widening[FloatT], name="arith.scaling_extf"):
    """Converts to a wider float, and multiplies by a power of two."""

    input: Value[FloatLike] = field(name="in")
    scale: Value[FloatLike]
    type: FloatT
    fastmath: FastMath | None = None

    assembly_format = f"$input `,` $scale {FASTMATH} {_SCALED_TYPES}"


class ScalingTruncFOp(Narrowing[FloatT], name="arith.scaling_truncf"):
    """Divides by a power of two, and rounds to a narrower float."""

    input: Value[FloatLike] = field(name="in")
    scale: Value[FloatLike]
    type: FloatT
    rounding_mode: RoundingMode | None = field(default=None, name="roundingmode")
    fastmath: FastMath | None = None

    assembly_format = f"$input `,` $scale ($rounding_mode^)? {FASTMATH} {_SCALED_TYPES}"


class IntToFloat(CastOp[FloatT]):
    input: Value[FixedWidth] = field(name="in")
    type: FloatT

    def evaluate(self, input: int) -> Float:
        return floats.convert(self.meaning(input, width_of(self.input)), element_of(self).format)


class UIToFPOp(IntToFloat[FloatT], name="arith.uitofp"):
    """The float nearest to an unsigned integer."""

    meaning = staticmethod(integers.unsigned)


class SIToFPOp(IntToFloat[FloatT], name="arith.sitofp"):
    """The float nearest to a signed integer."""

    meaning = staticmethod(integers.signed)


class FloatToInt(CastOp[FixedWidthT]):
    input: Value[FloatLike] = field(name="in")
    type: FixedWidthT


class FPToUIOp(FloatToInt[FixedWidthT], name="arith.fptoui"):
    """Rounds toward zero to an unsigned integer."""

    def evaluate(self, input: Float) -> int | None:
        return floats.to_integer(input, width_of(self), signed=False)


class FPToSIOp(FloatToInt[FixedWidthT], name="arith.fptosi"):
    """Rounds toward zero to a signed integer."""

    def evaluate(self, input: Float) -> int | None:
        return floats.to_integer(input, width_of(self), signed=True)


class IndexConversion(CastOp[IndexCastT]):
    input: Value[IndexCastable] = field(name="in")
    type: IndexCastT

    def check_types(self) -> None:
        indices = [element_of(self.input), element_of(self)].count(index)
        require(indices == 1, "must cast between an integer and an index")

    def evaluate(self, input: int) -> int:
        return self.meaning(input, width_of(self.input))


class IndexCastOp(IndexConversion[IndexCastT], name="arith.index_cast"):
    """Converts to or from `index`, and widens with the sign bit."""

    meaning = staticmethod(integers.signed)


class IndexCastUIOp(IndexConversion[IndexCastT], name="arith.index_castui"):
    """Converts to or from `index`, and widens with zeros."""

    meaning = staticmethod(integers.unsigned)


class BitcastOp(CastOp[BitcastT], name="arith.bitcast"):
    """The same bits, read as another type."""

    input: Value[Bitcastable] = field(name="in")
    type: BitcastT

    def check_types(self) -> None:
        self._require(width_of(self) == width_of(self.input), "as wide as")

    def evaluate(self, input: int | Float) -> int | Float:
        bits = input.bits if isinstance(input, Float) else integers.unsigned(input, width_of(self))
        element = element_of(self)
        return element.format.from_bits(bits) if isinstance(element, FloatType) else bits
