"""Functions beyond basic arithmetic."""

from __future__ import annotations

from typing import ClassVar, Generic

from pyir.dialects.arith import (
    FASTMATH,
    FastMath,
    FloatBinaryOp,
    FloatUnaryOp,
    IntBinaryOp,
    ScalarFunction,
    width_of,
)
from pyir.dialects.builtin import (
    BoolLike,
    FloatLike,
    FloatT,
    IntLike,
    IntT,
    ValueSemantics,
    i1,
    with_element,
)
from pyir.ir import Op, Pure, Result, Type, Value, require, result
from pyir.numeric import Float, Rounding, elementary, floats, integers


class ElementaryOp(FloatUnaryOp[FloatT]):
    """A function that C's math library has for f32 and f64, and that folds in those types."""


class AbsFOp(FloatUnaryOp[FloatT], name="math.absf"):
    meaning = staticmethod(floats.absolute)


class AcosOp(ElementaryOp[FloatT], name="math.acos"):
    meaning = staticmethod(elementary.acos)


class AcoshOp(ElementaryOp[FloatT], name="math.acosh"):
    meaning = staticmethod(elementary.acosh)


class AsinOp(ElementaryOp[FloatT], name="math.asin"):
    meaning = staticmethod(elementary.asin)


class AsinhOp(ElementaryOp[FloatT], name="math.asinh"):
    meaning = staticmethod(elementary.asinh)


class AtanOp(ElementaryOp[FloatT], name="math.atan"):
    meaning = staticmethod(elementary.atan)


class AtanhOp(ElementaryOp[FloatT], name="math.atanh"):
    meaning = staticmethod(elementary.atanh)


class CbrtOp(FloatUnaryOp[FloatT], name="math.cbrt"):
    """The cube root."""

    meaning = staticmethod(elementary.cbrt)


class CosOp(ElementaryOp[FloatT], name="math.cos"):
    meaning = staticmethod(elementary.cos)


class CoshOp(ElementaryOp[FloatT], name="math.cosh"):
    meaning = staticmethod(elementary.cosh)


class ErfOp(ElementaryOp[FloatT], name="math.erf"):
    """The error function."""

    meaning = staticmethod(elementary.erf)


class ErfcOp(ElementaryOp[FloatT], name="math.erfc"):
    """`1 - erf(x)`."""

    meaning = staticmethod(elementary.erfc)


class ExpOp(ElementaryOp[FloatT], name="math.exp"):
    meaning = staticmethod(elementary.exp)


class Exp2Op(ElementaryOp[FloatT], name="math.exp2"):
    meaning = staticmethod(elementary.exp2)


class ExpM1Op(ElementaryOp[FloatT], name="math.expm1"):
    """`exp(x) - 1`."""

    meaning = staticmethod(elementary.expm1)


class LogOp(ElementaryOp[FloatT], name="math.log"):
    """The natural logarithm."""

    meaning = staticmethod(elementary.log)


class Log10Op(ElementaryOp[FloatT], name="math.log10"):
    meaning = staticmethod(elementary.log10)


class Log1pOp(ElementaryOp[FloatT], name="math.log1p"):
    """`log(1 + x)`."""

    meaning = staticmethod(elementary.log1p)


class Log2Op(ElementaryOp[FloatT], name="math.log2"):
    meaning = staticmethod(elementary.log2)


class RsqrtOp(FloatUnaryOp[FloatT], name="math.rsqrt"):
    """`1 / sqrt(x)`."""

    meaning = staticmethod(elementary.rsqrt)


class SinOp(ElementaryOp[FloatT], name="math.sin"):
    meaning = staticmethod(elementary.sin)


class SinhOp(ElementaryOp[FloatT], name="math.sinh"):
    meaning = staticmethod(elementary.sinh)


class SqrtOp(ElementaryOp[FloatT], name="math.sqrt"):
    meaning = staticmethod(floats.sqrt)


class TanOp(ElementaryOp[FloatT], name="math.tan"):
    meaning = staticmethod(elementary.tan)


class TanhOp(ElementaryOp[FloatT], name="math.tanh"):
    meaning = staticmethod(elementary.tanh)


class SincosOp(ScalarFunction, Pure, Generic[FloatT], name="math.sincos"):
    """The sine and the cosine together."""

    operand: Value[FloatT]
    fastmath: FastMath = FastMath.NONE
    sin: Result[FloatT] = result()
    cos: Result[FloatT] = result()

    assembly_format = f"$operand {FASTMATH} attr-dict `:` type($operand)"

    def evaluate(self, operand: Float) -> tuple[Float | None, Float | None]:
        return elementary.sin(operand), elementary.cos(operand)


class RoundingOp(FloatUnaryOp[FloatT]):
    rounding: ClassVar[Rounding]

    def evaluate(self, operand: Float) -> Float:
        return floats.round_to_integral(operand, self.rounding)


class CeilOp(RoundingOp[FloatT], name="math.ceil"):
    rounding = Rounding.UPWARD


class FloorOp(RoundingOp[FloatT], name="math.floor"):
    rounding = Rounding.DOWNWARD


class RoundOp(RoundingOp[FloatT], name="math.round"):
    """The nearest whole number; a tie goes away from zero."""

    rounding = Rounding.NEAREST_AWAY


class RoundEvenOp(RoundingOp[FloatT], name="math.roundeven"):
    """The nearest whole number; a tie goes to the even one."""

    rounding = Rounding.NEAREST_EVEN


class TruncOp(RoundingOp[FloatT], name="math.trunc"):
    """Rounds toward zero to a whole number."""

    rounding = Rounding.TOWARD_ZERO


class Atan2Op(FloatBinaryOp[FloatT], name="math.atan2"):
    """The angle of the point at `x = rhs` and `y = lhs`."""

    meaning = staticmethod(elementary.atan2)


class CopySignOp(FloatBinaryOp[FloatT], name="math.copysign"):
    """The magnitude of `lhs` with the sign of `rhs`."""

    meaning = staticmethod(floats.copy_sign)


class PowFOp(FloatBinaryOp[FloatT], name="math.powf"):
    meaning = staticmethod(elementary.pow)


class FPowIOp(Op[FloatT], ScalarFunction, Pure, name="math.fpowi"):
    """A float to the power of a signed integer."""

    lhs: Value[FloatT]
    rhs: Value[IntLike]
    fastmath: FastMath = FastMath.NONE

    assembly_format = f"$lhs `,` $rhs {FASTMATH} attr-dict `:` type($lhs) `,` type($rhs)"

    def check_types(self) -> None:
        base, power = (isinstance(value.type, ValueSemantics) for value in self.operands)
        require(base == power, "requires the same shape for all operands and results")


class FmaOp(Op[FloatT], ScalarFunction, Pure, name="math.fma"):
    """`a * b + c`, rounded once."""

    a: Value[FloatT]
    b: Value[FloatT]
    c: Value[FloatT]
    fastmath: FastMath = FastMath.NONE

    assembly_format = f"$a `,` $b `,` $c {FASTMATH} attr-dict `:` type($result)"
    meaning = staticmethod(floats.fma)


class ClampFOp(Op[FloatT], ScalarFunction, Pure, name="math.clampf"):
    """The nearest number to `value` between two bounds."""

    value: Value[FloatT]
    min: Value[FloatT]
    max: Value[FloatT]
    fastmath: FastMath = FastMath.NONE

    assembly_format = (
        f"$value `to` ` ` `[` $min `,` $max `]` {FASTMATH} attr-dict `:` type($result)"
    )

    def evaluate(self, value: Float, min: Float, max: Float) -> Float:
        return floats.maximum(floats.minimum(value, max), min)


class FloatTestOp(Op[BoolLike], ScalarFunction, Pure):
    operand: Value[FloatLike]
    fastmath: FastMath = FastMath.NONE

    assembly_format = "$operand attr-dict `:` type($operand)"

    def infer_type(self) -> Type:
        return with_element(self.operand.type, i1)


class IsFiniteOp(FloatTestOp, name="math.isfinite"):
    def evaluate(self, operand: Float) -> bool:
        return operand.is_finite


class IsInfOp(FloatTestOp, name="math.isinf"):
    def evaluate(self, operand: Float) -> bool:
        return operand.is_infinite


class IsNaNOp(FloatTestOp, name="math.isnan"):
    def evaluate(self, operand: Float) -> bool:
        return operand.is_nan


class IsNormalOp(FloatTestOp, name="math.isnormal"):
    """Whether a float is finite, and neither zero nor subnormal."""

    def evaluate(self, operand: Float) -> bool:
        return operand.is_finite and not (operand.is_zero or operand.is_subnormal)


class IntUnaryOp(Op[IntT], ScalarFunction, Pure):
    operand: Value[IntT]

    assembly_format = "$operand attr-dict `:` type($result)"

    def evaluate(self, operand: int) -> int:
        return self.meaning(operand, width_of(self))


class AbsIOp(IntUnaryOp[IntT], name="math.absi"):
    meaning = staticmethod(integers.absolute)


class CountLeadingZerosOp(IntUnaryOp[IntT], name="math.ctlz"):
    """How many zero bits stand above the highest set one."""

    meaning = staticmethod(integers.count_leading_zeros)


class CountTrailingZerosOp(IntUnaryOp[IntT], name="math.cttz"):
    """How many zero bits stand below the lowest set one."""

    meaning = staticmethod(integers.count_trailing_zeros)


class CtPopOp(IntUnaryOp[IntT], name="math.ctpop"):
    """How many bits are set."""

    meaning = staticmethod(integers.count_ones)


class IPowIOp(IntBinaryOp[IntT], Pure, name="math.ipowi"):
    """A signed power, rounded toward zero."""

    meaning = staticmethod(integers.power_signed)
