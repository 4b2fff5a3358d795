"""Arithmetic on signless integers and indices."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Generic

from pyir.dialects.builtin import BoolLike, Const, IntT, Unit, i1, with_element
from pyir.ir import (
    INFERRED,
    KW_ONLY,
    Commutative,
    NoMemoryEffect,
    Op,
    Pure,
    Result,
    Type,
    Value,
    field,
    result,
)
from pyir.numeric import integers
from pyir.rewrite import map_elements

from .enums import Overflow
from .traits import ScalarFunction, width_of


class IntBinaryOp(Op[IntT], ScalarFunction):
    lhs: Value[IntT]
    rhs: Value[IntT]

    assembly_format = "$lhs `,` $rhs attr-dict `:` type($result)"

    def evaluate(self, lhs: int, rhs: int) -> int | None:
        return self.meaning(lhs, rhs, width_of(self))


class OverflowingOp(IntBinaryOp[IntT], Pure):
    overflow: Overflow = field(default=Overflow.NONE, name="overflowFlags")

    assembly_format = "$lhs `,` $rhs (`overflow` `` $overflow^)? attr-dict `:` type($result)"


class PossiblyExactOp(IntBinaryOp[IntT]):
    exact: Unit = field(default=False, name="isExact")
    """Whether the result is poison if it had to be rounded."""

    assembly_format = "$lhs `,` $rhs (`exact` $exact^)? attr-dict `:` type($result)"


class Division(IntBinaryOp[IntT], NoMemoryEffect):
    """Dividing by zero is undefined behaviour, and so is a quotient that overflows."""

    def is_speculatable(self) -> bool:
        if not isinstance(self.rhs, Const):
            return False
        # The smallest dividend is the only one that can overflow.
        worst = partial(self.evaluate, integers.smallest_signed(width_of(self)))
        return map_elements(worst, [self.rhs.attribute], self.type) is not None


class AddIOp(OverflowingOp[IntT], Commutative, name="arith.addi"):
    meaning = staticmethod(integers.add)


class SubIOp(OverflowingOp[IntT], name="arith.subi"):
    meaning = staticmethod(integers.subtract)


class MulIOp(OverflowingOp[IntT], Commutative, name="arith.muli"):
    meaning = staticmethod(integers.multiply)


class DivUIOp(PossiblyExactOp[IntT], Division[IntT], name="arith.divui"):
    """Unsigned division that rounds down."""

    meaning = staticmethod(integers.divide_unsigned)


class DivSIOp(PossiblyExactOp[IntT], Division[IntT], name="arith.divsi"):
    """Signed division that rounds toward zero."""

    meaning = staticmethod(integers.divide_signed)


class CeilDivUIOp(Division[IntT], name="arith.ceildivui"):
    """Unsigned division that rounds up."""

    meaning = staticmethod(integers.ceil_divide_unsigned)


class CeilDivSIOp(Division[IntT], name="arith.ceildivsi"):
    """Signed division that rounds toward positive infinity."""

    meaning = staticmethod(integers.ceil_divide_signed)


class FloorDivSIOp(Division[IntT], name="arith.floordivsi"):
    """Signed division that rounds toward negative infinity."""

    meaning = staticmethod(integers.floor_divide_signed)


class RemUIOp(Division[IntT], name="arith.remui"):
    """The remainder of unsigned division."""

    meaning = staticmethod(integers.remainder_unsigned)


class RemSIOp(Division[IntT], name="arith.remsi"):
    """The remainder with the sign of the dividend."""

    meaning = staticmethod(integers.remainder_signed)


class AndIOp(IntBinaryOp[IntT], Pure, Commutative, name="arith.andi"):
    meaning = staticmethod(integers.bitwise_and)


class OrIOp(IntBinaryOp[IntT], Pure, Commutative, name="arith.ori"):
    meaning = staticmethod(integers.bitwise_or)


class XOrIOp(IntBinaryOp[IntT], Pure, Commutative, name="arith.xori"):
    meaning = staticmethod(integers.bitwise_xor)


class ShLIOp(OverflowingOp[IntT], name="arith.shli"):
    """Shifts left. Shifting by the width or more gives poison."""

    meaning = staticmethod(integers.shift_left)


class ShRUIOp(PossiblyExactOp[IntT], Pure, name="arith.shrui"):
    """Shifts right, and fills with zeros."""

    meaning = staticmethod(integers.shift_right_unsigned)


class ShRSIOp(PossiblyExactOp[IntT], Pure, name="arith.shrsi"):
    """Shifts right, and fills with the sign bit."""

    meaning = staticmethod(integers.shift_right_signed)


class MaxSIOp(IntBinaryOp[IntT], Pure, Commutative, name="arith.maxsi"):
    meaning = staticmethod(integers.max_signed)


class MaxUIOp(IntBinaryOp[IntT], Pure, Commutative, name="arith.maxui"):
    meaning = staticmethod(integers.max_unsigned)


class MinSIOp(IntBinaryOp[IntT], Pure, Commutative, name="arith.minsi"):
    meaning = staticmethod(integers.min_signed)


class MinUIOp(IntBinaryOp[IntT], Pure, Commutative, name="arith.minui"):
    meaning = staticmethod(integers.min_unsigned)


class ExtendedOp(ScalarFunction, Pure, Commutative, Generic[IntT]):
    """Gives the wrapped result, and then the part that did not fit."""

    lhs: Value[IntT]
    rhs: Value[IntT]


class AddUIExtendedOp(ExtendedOp[IntT], name="arith.addui_extended"):
    """The sum, and whether it carried."""

    _: KW_ONLY
    result_types: Sequence[Type] = INFERRED
    sum: Result[IntT] = result()
    overflow: Result[BoolLike] = result()

    assembly_format = "$lhs `,` $rhs attr-dict `:` type($sum) `,` type($overflow)"
    meaning = staticmethod(integers.add_overflows_unsigned)

    def infer_types(self) -> Sequence[Type]:
        return self.lhs.type, with_element(self.lhs.type, i1)

    def accepts_type(self, inferred: Type, actual: Type) -> bool:
        return True  # `Elementwise` checks that the shape of `overflow` is compatible.

    def evaluate(self, lhs: int, rhs: int) -> tuple[int, int]:
        return lhs + rhs, self.meaning(lhs, rhs, width_of(self.lhs))


class MulExtendedOp(ExtendedOp[IntT]):
    low: Result[IntT] = result()
    high: Result[IntT] = result()

    assembly_format = "$lhs `,` $rhs attr-dict `:` type($lhs)"

    def evaluate(self, lhs: int, rhs: int) -> tuple[int, int]:
        return lhs * rhs, self.meaning(lhs, rhs, width_of(self.lhs))


class MulSIExtendedOp(MulExtendedOp[IntT], name="arith.mulsi_extended"):
    """Both halves of the signed, double-width product."""

    meaning = staticmethod(integers.multiply_high_signed)


class MulUIExtendedOp(MulExtendedOp[IntT], name="arith.mului_extended"):
    """Both halves of the unsigned, double-width product."""

    meaning = staticmethod(integers.multiply_high_unsigned)
