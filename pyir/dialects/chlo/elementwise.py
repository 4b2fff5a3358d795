"""Elementwise functions that StableHLO lacks, and constants."""

from __future__ import annotations

from typing import Annotated

from pyir.dialects.builtin import (
    BaseTensorType,
    Const,
    ElementsAttr,
    Elementwise,
    TensorType,
    TypedAttr,
    i1,
)
from pyir.dialects.stablehlo import ElementwiseOp, TensorOp
from pyir.dialects.stablehlo.shapes import merged_type
from pyir.dialects.stablehlo.types import IntTensor, PerAxisTensor, TensorT, is_static
from pyir.ir import Op, Pure, Type, Value, require

from .types import AnyTensor, Bools, Complexes, Floats, FloatsOrComplexes


class UnaryOp(TensorOp[TensorT], ElementwiseOp, Elementwise):
    operand: Value[TensorT]

    assembly_format = "$operand attr-dict `:` type($operand) `->` type($result)"

    def infer_type(self) -> BaseTensorType:
        return self.operand.type


class AcosOp(UnaryOp[FloatsOrComplexes], name="chlo.acos"): ...


class AcoshOp(UnaryOp[FloatsOrComplexes], name="chlo.acosh"): ...


class AsinOp(UnaryOp[FloatsOrComplexes], name="chlo.asin"): ...


class AsinAcosKernelOp(UnaryOp[Complexes], name="chlo._asin_acos_kernel"):
    """The step that the complex `asin`, `acos`, `asinh` and `acosh` share."""


class AsinhOp(UnaryOp[FloatsOrComplexes], name="chlo.asinh"): ...


class AtanOp(UnaryOp[FloatsOrComplexes], name="chlo.atan"): ...


class AtanhOp(UnaryOp[FloatsOrComplexes], name="chlo.atanh"): ...


class BesselI1eOp(UnaryOp[FloatsOrComplexes], name="chlo.bessel_i1e"):
    """The modified Bessel function of order 1, times `exp(-abs(x))`."""


class ConjOp(UnaryOp[FloatsOrComplexes], name="chlo.conj"):
    """The complex conjugate."""


class CoshOp(UnaryOp[FloatsOrComplexes], name="chlo.cosh"): ...


class DigammaOp(UnaryOp[Floats], name="chlo.digamma"):
    """The derivative of `lgamma`."""


class ErfOp(UnaryOp[Floats], name="chlo.erf"): ...


class ErfInvOp(UnaryOp[Floats], name="chlo.erf_inv"): ...


class ErfcOp(UnaryOp[Floats], name="chlo.erfc"):
    """`1 - erf(x)`."""


class LgammaOp(UnaryOp[Floats], name="chlo.lgamma"):
    """The logarithm of the magnitude of the gamma function."""


class SinhOp(UnaryOp[FloatsOrComplexes], name="chlo.sinh"): ...


class SquareOp(UnaryOp[FloatsOrComplexes], name="chlo.square"): ...


class TanOp(UnaryOp[FloatsOrComplexes], name="chlo.tan"): ...


class FloatTestOp(TensorOp[Bools], ElementwiseOp, Elementwise):
    operand: Value[Floats]

    assembly_format = UnaryOp.assembly_format

    def infer_type(self) -> BaseTensorType:
        return self.operand.type.with_element_type(i1)


class IsInfOp(FloatTestOp, name="chlo.is_inf"): ...


class IsNegInfOp(FloatTestOp, name="chlo.is_neg_inf"): ...


class IsPosInfOp(FloatTestOp, name="chlo.is_pos_inf"): ...


class BinaryOp(TensorOp[TensorT], ElementwiseOp):
    lhs: Value[TensorT]
    rhs: Value[TensorT]

    assembly_format = "$lhs `,` $rhs attr-dict `:` type($lhs) `,` type($rhs) `->` type($result)"

    def infer_type(self) -> BaseTensorType:
        return merged_type(self.lhs, self.rhs)


class MulhiOp(BinaryOp[IntTensor], name="chlo.mulhi"):
    """The high half of the full product."""


class NextAfterOp(BinaryOp[Floats], name="chlo.next_after"):
    """The float next to `lhs` in the direction of `rhs`."""


class PolygammaOp(BinaryOp[Floats], name="chlo.polygamma"):
    """Derivative number `lhs` of `digamma`, at `rhs`."""


class ZetaOp(BinaryOp[Floats], name="chlo.zeta"):
    """The Hurwitz zeta function: the sum of `(rhs + n) ** -lhs` over all natural `n`."""


class ConstantOp(
    Op[Annotated[PerAxisTensor, is_static]], Const[TensorType], Pure, name="chlo.constant"
):
    value: ElementsAttr

    assembly_format = "attr-dict $value"
    booleans_as_bytes = True

    def infer_type(self) -> Type:
        return self.value.type


class ConstantLikeOp(TensorOp[AnyTensor], Pure, name="chlo.constant_like"):
    """A tensor of the operand's shape, filled with `value`."""

    operand: Value[AnyTensor]
    value: TypedAttr

    def infer_type(self) -> BaseTensorType:
        return self.operand.type.with_element_type(self.value.type)

    def check_types(self) -> None:
        require(
            self.value.type is self.type.element_type, "value must have the result's element type"
        )
