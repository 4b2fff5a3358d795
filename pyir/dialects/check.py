"""StableHLO's `check` dialect, with which a program tests its own results as it runs."""

from __future__ import annotations

from typing import Annotated, TypeAlias

from pyir.dialects.builtin import ElementsAttr, IntegerType, NumberCodec, Signedness
from pyir.dialects.stablehlo.types import FloatOrComplexTensor, Tensor
from pyir.ir import KW_ONLY, Operation, Type, Value, field, require

__all__ = [
    "DEFAULT_TOLERANCE",
    "ExpectAlmostEqConstOp",
    "ExpectAlmostEqOp",
    "ExpectCloseOp",
    "ExpectEqConstOp",
    "ExpectEqOp",
    "ExpectSerializedEqOp",
]

U32: TypeAlias = Annotated[int, NumberCodec(IntegerType(32, Signedness.UNSIGNED))]
U64: TypeAlias = Annotated[int, NumberCodec(IntegerType(64, Signedness.UNSIGNED))]

DEFAULT_TOLERANCE = 1e-4
_TOLERANCE = " (`,` `tolerance` `=` $tolerance^)? attr-dict"


class _AgainstValue(Operation):
    actual: Value[Tensor] = field(name="lhs")
    expected: Value[Tensor] = field(name="rhs")

    @staticmethod
    def type_of_expected(actual: Type) -> Type:
        return actual

    def check_types(self) -> None:
        require(self.actual.type is self.expected.type, "operands must have the same type")


class _AgainstConstant(Operation):
    actual: Value[Tensor] = field(name="lhs")
    expected: ElementsAttr = field(name="value")

    @staticmethod
    def type_of_actual(expected: ElementsAttr) -> Type:
        return expected.type

    def check_types(self) -> None:
        require(self.actual.type is self.expected.type, "operand and value must have the same type")


class _WithinTolerance(Operation):
    _: KW_ONLY
    tolerance: float | None = field(default=None, implied=DEFAULT_TOLERANCE)


class ExpectEqOp(_AgainstValue, name="check.expect_eq"):
    """Fails unless the tensors are equal."""

    assembly_format = "$actual `,` $expected attr-dict `:` type($actual)"


class ExpectEqConstOp(_AgainstConstant, name="check.expect_eq_const"):
    """Fails unless the tensor equals the constant."""

    assembly_format = "$actual `,` $expected attr-dict"


class ExpectAlmostEqOp(_AgainstValue, _WithinTolerance, name="check.expect_almost_eq"):
    """Fails if two elements differ by more than `tolerance`."""

    actual: Value[FloatOrComplexTensor] = field(name="lhs")

    assembly_format = "$actual `,` $expected" + _TOLERANCE + " `:` type($actual)"


class ExpectAlmostEqConstOp(
    _AgainstConstant, _WithinTolerance, name="check.expect_almost_eq_const"
):
    """Fails if an element differs from the constant's by more than `tolerance`."""

    actual: Value[FloatOrComplexTensor] = field(name="lhs")

    assembly_format = "$actual `,` $expected" + _TOLERANCE


class ExpectCloseOp(_AgainstValue, name="check.expect_close"):
    """Fails unless each pair of elements is so many units in the last place apart."""

    actual: Value[FloatOrComplexTensor]
    max_ulp_difference: U64 = field(default=1, required=True)
    min_ulp_difference: U64 | None = field(default=None, implied=0)

    assembly_format = """
        $actual `,` $expected `,` `max_ulp_difference` `=` $max_ulp_difference
        (`,` `min_ulp_difference` `=` $min_ulp_difference^)?
        `:` attr-dict type($actual) `,` type($expected)
    """


class ExpectSerializedEqOp(Operation, name="check.expect_serialized_eq"):
    """Compares with what a probe of StableHLO's own interpreter saved. pyir cannot run it."""

    expected: Value[Tensor]
    probe_id: str
    iteration: U32 | None = field(default=None, implied=0)

    assembly_format = """
        $expected `,` `probe_id` `=` $probe_id (`,` `iter` `=` $iteration^)?
        attr-dict `:` type($expected)
    """
