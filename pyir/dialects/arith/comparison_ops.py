"""Comparing values, and choosing between them."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Generic, overload

from pyir.dialects.builtin import (
    Bool,
    BoolLike,
    Directive,
    FloatLike,
    FloatT,
    FloatType,
    IntLike,
    IntT,
    Signless,
    ValueSemantics,
    i1,
    with_element,
)
from pyir.ir import Op, Pure, T, Type, TypeVar, Value, VerifyError
from pyir.numeric import Float

from .enums import CmpFPredicate, CmpIPredicate, FastMath
from .float_ops import FASTMATH
from .traits import ScalarFunction, width_of

if TYPE_CHECKING:
    from pyir.parser import Parser
    from pyir.printer import Printer

BoolT = TypeVar("BoolT", bound=BoolLike, covariant=True, default=BoolLike)


class CmpIOp(Op[BoolT], ScalarFunction, Pure, Generic[BoolT, IntT], name="arith.cmpi"):
    """Compares integers. The predicate says whether they are read as signed."""

    predicate: CmpIPredicate
    lhs: Value[IntT]
    rhs: Value[IntT]

    assembly_format = "$predicate `,` $lhs `,` $rhs attr-dict `:` type($lhs)"

    if TYPE_CHECKING:  # Scalars give a scalar, and containers a container.

        @overload
        def __init__(
            self: CmpIOp[Bool], predicate: CmpIPredicate, lhs: Value[Signless], rhs: Value[Signless]
        ) -> None: ...
        @overload
        def __init__(
            self: CmpIOp[ValueSemantics[Bool]],
            predicate: CmpIPredicate,
            lhs: Value[ValueSemantics[Signless]],
            rhs: Value[ValueSemantics[Signless]],
        ) -> None: ...
        @overload
        def __init__(
            self: CmpIOp[BoolLike],
            predicate: CmpIPredicate,
            lhs: Value[IntLike],
            rhs: Value[IntLike],
        ) -> None: ...
        def __init__(self, *args: Any, **kwargs: Any) -> None: ...

    def infer_type(self) -> Type:
        return with_element(self.lhs.type, i1)

    def evaluate(self, lhs: int, rhs: int) -> bool:
        return self.predicate.holds(lhs, rhs, width_of(self.lhs))


class CmpFOp(Op[BoolT], ScalarFunction, Pure, Generic[BoolT, FloatT], name="arith.cmpf"):
    """Compares floats. The predicate says what a NaN gives."""

    predicate: CmpFPredicate
    lhs: Value[FloatT]
    rhs: Value[FloatT]
    fastmath: FastMath = FastMath.NONE

    assembly_format = f"$predicate `,` $lhs `,` $rhs {FASTMATH} attr-dict `:` type($lhs)"

    if TYPE_CHECKING:  # Scalars give a scalar, and containers a container.

        @overload
        def __init__(
            self: CmpFOp[Bool],
            predicate: CmpFPredicate,
            lhs: Value[FloatType],
            rhs: Value[FloatType],
            fastmath: FastMath = ...,
        ) -> None: ...
        @overload
        def __init__(
            self: CmpFOp[ValueSemantics[Bool]],
            predicate: CmpFPredicate,
            lhs: Value[ValueSemantics[FloatType]],
            rhs: Value[ValueSemantics[FloatType]],
            fastmath: FastMath = ...,
        ) -> None: ...
        @overload
        def __init__(
            self: CmpFOp[BoolLike],
            predicate: CmpFPredicate,
            lhs: Value[FloatLike],
            rhs: Value[FloatLike],
            fastmath: FastMath = ...,
        ) -> None: ...
        def __init__(self, *args: Any, **kwargs: Any) -> None: ...

    def infer_type(self) -> Type:
        return with_element(self.lhs.type, i1)

    def evaluate(self, lhs: Float, rhs: Float) -> bool:
        return self.predicate.holds(lhs, rhs)


class SelectTypes(Directive):
    """The type of the result, after that of the condition unless that is `i1`."""

    def parse(self, parser: Parser) -> tuple[Type, Type]:
        first = parser.type()
        return (first, parser.type()) if parser.accept(",") else (i1, first)

    def spell(self, printer: Printer, condition: Type, result: Type) -> str:
        return ", ".join(map(printer.type, [result] if condition is i1 else [condition, result]))


class SelectOp(Op[T], ScalarFunction, Pure, name="arith.select"):
    """One of two values; element by element if the condition is a container."""

    condition: Value[BoolLike]
    true_value: Value[T]
    false_value: Value[T]

    assembly_format = """
        $condition `,` $true_value `,` $false_value attr-dict
        `:` custom<SelectTypes>(type($condition), type($result))
    """

    def check_types(self) -> None:
        if self.condition.type not in (i1, mask := with_element(self.type, i1)):
            raise VerifyError(f"needs a condition of type '{mask}', not '{self.condition.type}'")

    def evaluate(self, condition: int, true_value: object, false_value: object) -> object:
        return true_value if condition else false_value
