"""Simplifies integer arithmetic. `Commutative` has already put constants on the right."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product

from pyir.dialects.builtin import Const, IntLike
from pyir.ir import Value, isa
from pyir.numeric import integers
from pyir.rewrite import canonical, folds

from .cast_ops import ExtSIOp, FixedWidth, IndexCastOp
from .comparison_ops import CmpIOp
from .constants import constant
from .enums import CmpIPredicate, Overflow
from .folding import fold_constants, is_all_ones, is_scalar, splat
from .integer_ops import (
    AddIOp,
    AddUIExtendedOp,
    CeilDivSIOp,
    CeilDivUIOp,
    DivSIOp,
    DivUIOp,
    ExtendedOp,
    FloorDivSIOp,
    MaxSIOp,
    MaxUIOp,
    MinSIOp,
    MinUIOp,
    MulIOp,
    MulSIExtendedOp,
    MulUIExtendedOp,
    OverflowingOp,
    RemSIOp,
    RemUIOp,
    SubIOp,
)
from .traits import possible_widths, width_of


@folds
def fold_addi(op: AddIOp) -> Value | None:
    match op.lhs, op.rhs:
        case x, Const(0):
            return x
        case SubIOp(x, y), z if y is z:
            return x
        case z, SubIOp(x, y) if y is z:
            return x
        case _:
            return fold_constants(op)


@folds
def fold_subi(op: SubIOp) -> Value | None:
    match op.lhs, op.rhs:
        case x, y if x is y and (zero := splat(0, like=op)):
            return zero
        case x, Const(0):
            return x
        case AddIOp(x, y), z if z is x or z is y:
            return x if z is y else y
        case _:
            return fold_constants(op)


@folds
def fold_muli(op: MulIOp) -> Value | None:
    match op.rhs:
        case Const(0):
            return op.rhs
        case Const(1):
            return op.lhs
        case _:
            return fold_constants(op)


def _as_offset(value: Value) -> tuple[int, Value[IntLike], int, int] | None:
    """Reads `value` as `x_sign * x + c_sign * c`, and gives those four."""
    match value:
        case AddIOp(x, Const(int(c))):
            return 1, x, 1, c
        case SubIOp(x, Const(int(c))):
            return 1, x, -1, c
        case SubIOp(Const(int(c)), x):
            return -1, x, 1, c
        case _:
            return None


@canonical
def merge_offsets(op: AddIOp | SubIOp) -> Value | None:
    """Two steps by a constant become one, as `(a - x) + b` becomes `(a + b) - x`."""
    if not (second := _as_offset(op)) or not (first := _as_offset(second[1])):
        return None
    (x_sign, x, a_sign, a), (sign, inner, b_sign, b) = first, second
    if not is_scalar(op) or x is op or not isinstance(inner, OverflowingOp):
        return None
    x_sign, a_sign = sign * x_sign, sign * a_sign
    subtracts = a_sign < 0 and b_sign < 0

    # Like mlir-opt, this keeps no flags for `(x + a) - b`.
    flags = Overflow.NONE if b_sign < 0 < a_sign == x_sign else op.overflow & inner.overflow
    for flag, width in product(flags, possible_widths(op)):
        read = integers.signed if flag is Overflow.NSW else integers.unsigned
        offset = a_sign * read(a, width) + b_sign * read(b, width)
        operand = -offset if subtracts else offset
        # A constant that wraps makes the one step overflow wherever the two did not.
        if read(operand, width) != operand and _can_fit(x_sign, offset, flag, width):
            flags &= ~flag

    offset = a_sign * a + b_sign * b
    if x_sign < 0:
        return SubIOp(constant(offset, like=op), x, flags)
    if subtracts:
        return SubIOp(x, constant(-offset, like=op), flags)
    return AddIOp(x, constant(offset, like=op), flags)


def _can_fit(sign: int, offset: int, flag: Overflow, width: int) -> bool:
    """Whether `sign * x + offset` keeps the promise of `flag` for any `x`."""
    low = integers.smallest_signed(width) if flag is Overflow.NSW else 0
    high = low + integers.largest_unsigned(width)
    least, most = sorted((sign * low + offset, sign * high + offset))
    return least <= high and most >= low


@canonical
def subtract_instead_of_adding_negation(op: AddIOp) -> Value | None:
    match op.lhs, op.rhs:
        case x, MulIOp(y, factor) if is_all_ones(factor):
            return SubIOp(x, y)
        case MulIOp(y, factor), x if is_all_ones(factor):
            return SubIOp(x, y)
        case _:
            return None


@canonical
def cancel_minuend(op: SubIOp) -> Value | None:
    match op.lhs:
        case SubIOp(x, y, flags) if x is op.rhs and (zero := splat(0, like=op)):
            return SubIOp(zero, y, flags & op.overflow)
        case _:
            return None


@canonical
def merge_factors(op: MulIOp) -> Value | None:
    match op.lhs, op.rhs:
        case MulIOp(x, Const(int(a)), flags), Const(int(b)) if is_scalar(op) and x is not op:
            flags &= op.overflow
            for width in possible_widths(op) if flags else ():
                # In 8 bits, -1 * 2 * 64 fits, but 2 * 64 wraps to -128, and -1 * -128 overflows.
                if integers.signed(a, width) * integers.signed(b, width) == 1 << width >> 1:
                    flags &= ~Overflow.NSW
            return MulIOp(x, constant(a * b, like=op), flags)
        case _:
            return None


@folds
def fold_division(op: DivUIOp | DivSIOp) -> Value | None:
    no_wrap = Overflow.NSW if isinstance(op, DivSIOp) else Overflow.NUW
    match op.lhs, op.rhs:
        case x, Const(1):
            return x
        case MulIOp(x, y, flags), z if no_wrap in flags and (z is x or z is y):
            return y if z is x else x
        case _:
            return fold_constants(op)


@folds
def fold_rounded_division(op: CeilDivUIOp | FloorDivSIOp) -> Value | None:
    match op.rhs:
        case Const(1):
            return op.lhs
        case _:
            return fold_constants(op)


@folds
def fold_ceildivsi(op: CeilDivSIOp) -> Value | None:
    def unless_smallest(lhs: int, rhs: int) -> int | None:
        """mlir-opt leaves the number alone that it cannot negate."""
        is_left = lhs and integers.smallest_signed(width_of(op)) in (lhs, rhs)
        return None if is_left else op.evaluate(lhs, rhs)

    match op.rhs:
        case Const(1):
            return op.lhs
        case _:
            return fold_constants(op, unless_smallest)


@folds
def fold_remainder(op: RemUIOp | RemSIOp) -> Value | None:
    match op.rhs:
        case Const(1):
            return splat(0, like=op)
        case _:
            return fold_constants(op)


@folds
def fold_extremum(op: MaxSIOp | MaxUIOp | MinSIOp | MinUIOp) -> Value | None:
    match op.lhs, op.rhs:
        case x, y if x is y:
            return x
        case x, Const(int(bound)) as y:
            width = width_of(op)
            least = integers.smallest_signed(width) if isinstance(op, (MaxSIOp, MinSIOp)) else 0
            is_max = isinstance(op, (MaxSIOp, MaxUIOp))
            distance = integers.unsigned(bound - least, width)
            if distance == 0:
                return x if is_max else y
            if distance == integers.largest_unsigned(width):
                return y if is_max else x
            return fold_constants(op)
        case _:
            return fold_constants(op)


@folds
def fold_extended(op: ExtendedOp) -> Sequence[Value] | None:
    match op, op.rhs:
        case (AddUIExtendedOp(), Const(0)) | (MulUIExtendedOp(), Const(1)):
            zero = splat(0, like=op.results[1])
            return zero and (op.lhs, zero)
        case _, Const(0):
            return op.rhs, op.rhs
        case _, Const():
            first, second = _fold_part(op, 0), _fold_part(op, 1)
            return (first, second) if first and second else None
        case _:
            return None


def _fold_part(op: ExtendedOp, position: int) -> Value | None:
    def part(lhs: int, rhs: int) -> int:
        return op.evaluate(lhs, rhs)[position]

    return fold_constants(op, part, type=op.results[position].type)


@canonical
def drop_unused_high_part(op: ExtendedOp) -> None:
    low, high = op.results
    if not high.users and op.block:
        plain = (AddIOp if isinstance(op, AddUIExtendedOp) else MulIOp)(op.lhs, op.rhs)
        low.replace_all_uses_with(op.block.insert(plain, before=op, like=op))
        op.erase()


@canonical
def extend_sign_instead_of_multiplying(op: MulSIExtendedOp) -> Sequence[Value] | None:
    match op.lhs, op.rhs:
        case x, Const(1) if width_of(x) > 1:  # A signed i1 is -1 when its bit is set.
            is_negative = CmpIOp(CmpIPredicate.SLT, x, constant(0, like=x))
            if isa(x.type, FixedWidth):
                return x, ExtSIOp(is_negative, x.type)
            return x, IndexCastOp(is_negative, x.type)
        case _:
            return None
