"""Arithmetic on integers."""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import numpy as np

from pyir.dialects import arith
from pyir.dialects.arith import Overflow
from pyir.ir import Operation
from pyir.numeric import integers

from .. import POISON, Array, Datum, Kernel, Tensor, UndefinedBehaviour, element_of, expect
from ..elements import Integer
from ..elementwise import on_arrays, on_scalars
from ..poison import any_poison, data_of, has_poison, mask_of, poisoned
from ..rules import Binary

_T = TypeVar("_T")

RELATIONS: dict[tuple[int, ...], Binary] = {
    (0,): operator.eq,
    (-1, 1): operator.ne,
    (-1,): operator.lt,
    (-1, 0): operator.le,
    (1,): operator.gt,
    (0, 1): operator.ge,
}
"""By the orderings for which a predicate holds."""

_RING: dict[type[Operation], Binary] = {
    arith.AddIOp: operator.add,
    arith.SubIOp: operator.sub,
    arith.MulIOp: operator.mul,
    arith.AndIOp: lambda a, b: a & b,
    arith.OrIOp: lambda a, b: a | b,
    arith.XOrIOp: lambda a, b: a ^ b,
}
_SHIFTS: dict[type[Operation], Binary] = {
    arith.ShLIOp: lambda a, b: a << b,
    arith.ShRSIOp: lambda a, b: a >> b,
    arith.ShRUIOp: lambda a, b: a >> b,
}
_DIVISIONS: dict[type[Operation], Binary] = {
    arith.DivUIOp: lambda a, b: a // b,
    arith.FloorDivSIOp: lambda a, b: a // b,
    arith.DivSIOp: lambda a, b: a // b + ((a % b != 0) & ((a < 0) != (b < 0))),
    arith.CeilDivSIOp: lambda a, b: a // b + (a % b != 0),
    arith.CeilDivUIOp: lambda a, b: a // b + (a % b != 0),
    arith.RemUIOp: operator.mod,
    arith.RemSIOp: lambda a, b: a % b - b * ((a % b != 0) & ((a < 0) != (b < 0))),
}
_EXTREMES: dict[type[Operation], Binary] = {
    arith.MinSIOp: np.minimum,
    arith.MinUIOp: np.minimum,
    arith.MaxSIOp: np.maximum,
    arith.MaxUIOp: np.maximum,
}
_UNSIGNED = (
    arith.DivUIOp, arith.CeilDivUIOp, arith.RemUIOp, arith.ShRUIOp, arith.MinUIOp, arith.MaxUIOp,
    arith.MulUIExtendedOp, arith.AddUIExtendedOp,
)  # fmt: skip
_BY_ZERO = "it divides by zero"
_OVERFLOWS = "it divides the smallest integer by -1"


def entry_for(table: Mapping[type[Operation], _T], op: Operation) -> _T:
    return next(table[cls] for cls in type(op).__mro__ if cls in table)


def _promises(op: Operation) -> list[bool]:
    """For each kind of wrapping that the op promises not to do, whether it is the signed one."""
    flags: Overflow = getattr(op, "overflow", Overflow.NONE)
    return [flag is Overflow.NSW for flag in flags]


def _scalar_reader(is_signed: bool, element: Integer) -> Callable[[int], int]:
    if not is_signed:
        return element.to_bits
    return operator.neg if element.width == 1 else operator.pos


def _promising(op: arith.IntBinaryOp, compute: Binary, kernel: Binary) -> Binary:
    """`kernel`, but with poison where the op's overflow flags rule out its result."""
    readers = [_scalar_reader(is_signed, element_of(op)) for is_signed in _promises(op)]
    is_shift = isinstance(op, arith.ShLIOp)

    def checked(a: int, b: int) -> Datum:
        result = kernel(a, b)
        for read in readers:
            if result is POISON or compute(read(a), b if is_shift else read(b)) != read(result):
                return POISON
        return result

    return checked if readers else kernel


@on_scalars(*_RING)
def calculate(op: arith.IntBinaryOp) -> Kernel:
    compute, element = entry_for(_RING, op), element_of(op)
    bias, mask = element.bias, element.mask
    return _promising(op, compute, lambda a, b: (compute(a, b) + bias & mask) - bias)


@on_scalars(*_SHIFTS)
def shift(op: arith.IntBinaryOp) -> Kernel:
    compute, element = entry_for(_SHIFTS, op), element_of(op)
    read, wrap = _scalar_reader(not isinstance(op, _UNSIGNED), element), element.from_bits
    width, is_exact = element.width, getattr(op, "exact", False)

    def run(a: int, b: int) -> Datum:
        if not 0 <= b < width or (is_exact and a & (1 << b) - 1):
            return POISON
        return wrap(compute(read(a), b))

    return _promising(op, compute, run)


@on_scalars(*_DIVISIONS, sees_poison=True)
def divide(op: arith.Division) -> Kernel:
    compute, element = entry_for(_DIVISIONS, op), element_of(op)
    read, wrap = _scalar_reader(not isinstance(op, _UNSIGNED), element), element.from_bits
    smallest, is_exact = integers.smallest_signed(element.width), getattr(op, "exact", False)
    can_overflow = not isinstance(op, arith.RemSIOp)

    def run(a: Datum, b: Datum) -> Datum:
        if b is POISON or not b:
            raise UndefinedBehaviour("it divides by poison" if b is POISON else _BY_ZERO)
        b = read(b)
        if b == -1 and can_overflow:
            expect(a is not POISON, "it divides poison by -1")
            expect(read(a) != smallest, _OVERFLOWS)
        if a is POISON or (is_exact and read(a) % b):
            return POISON
        return wrap(compute(read(a), b))

    return run


@on_scalars(*_EXTREMES)
def choose(op: arith.IntBinaryOp) -> Binary:
    read = _scalar_reader(not isinstance(op, _UNSIGNED), element_of(op))
    prefers = operator.lt if entry_for(_EXTREMES, op) is np.minimum else operator.gt
    return lambda a, b: a if prefers(read(a), read(b)) else b


@on_scalars(arith.CmpIOp)
def compare(op: arith.CmpIOp) -> Binary:
    relation, element = RELATIONS[op.predicate.orderings], element_of(op.lhs)
    if relation in (operator.eq, operator.ne) or (op.predicate.is_signed and element.width > 1):
        return relation
    read = _scalar_reader(op.predicate.is_signed, element)
    return lambda a, b: relation(read(a), read(b))


def _reader(op: Operation, is_signed: bool | None = None) -> Callable[[Array], Array]:
    element: Integer = element_of(op.operands[0])
    is_signed = not isinstance(op, _UNSIGNED) if is_signed is None else is_signed
    return element.signed if is_signed else element.unsigned


def _widened(array: Array) -> Array:
    """In a dtype in which the product of any two keeps all its bits."""
    return np.asarray(array).astype(np.int64 if array.dtype.itemsize <= 4 else object)


def _breaks_promises(op: Operation, compute: Binary, a: Array, b: Array, result: Array) -> Any:
    broken: Any = False
    for read in (_reader(op, is_signed) for is_signed in _promises(op)):
        right = b if isinstance(op, arith.ShLIOp) else read(b)
        broken = broken | (compute(_widened(read(a)), _widened(right)) != _widened(read(result)))
    return broken


def _for_arrays(op: Operation, kernel: Binary) -> Binary | None:
    return kernel if 0 < element_of(op.operands[0]).width <= 64 else None


@on_arrays(*_RING, *_EXTREMES)
def calculate_each(op: arith.IntBinaryOp) -> Kernel | None:
    compute, read, wrap = entry_for(_RING | _EXTREMES, op), _reader(op), element_of(op).wrap
    has_promises = bool(_promises(op))

    def run(a: Array, b: Array) -> Tensor:
        result = wrap(compute(read(a), read(b)))
        return (
            poisoned(result, _breaks_promises(op, compute, a, b, result))
            if has_promises
            else result
        )

    return _for_arrays(op, run)


@on_arrays(*_SHIFTS)
def shift_each(op: arith.IntBinaryOp) -> Kernel | None:
    compute, read, element = entry_for(_SHIFTS, op), _reader(op), element_of(op)

    def run(a: Array, b: Array) -> Tensor:
        bits, is_lost = read(a), element.unsigned(b) >= element.width
        amounts = np.where(is_lost, 0, element.unsigned(b)).astype(bits.dtype)
        shifted = compute(bits, amounts)
        if getattr(op, "exact", False):
            is_lost = is_lost | (shifted << amounts != bits)
        result = element.wrap(shifted)
        return poisoned(result, is_lost | _breaks_promises(op, compute, a, amounts, result))

    return _for_arrays(op, run)


@on_arrays(*_DIVISIONS, sees_poison=True)
def divide_each(op: arith.Division) -> Kernel | None:
    compute, read, element = entry_for(_DIVISIONS, op), _reader(op), element_of(op)

    def run(dividend: Tensor, divisor: Tensor) -> Tensor:
        expect(not has_poison(divisor), "it divides by poison")
        a, b = read(data_of(dividend)), read(data_of(divisor))
        expect(b.all(), _BY_ZERO)
        if not isinstance(op, (arith.RemSIOp, *_UNSIGNED)):
            expect(not (mask_of(dividend) & (b == -1)).any(), "it divides poison by -1")
            expect(
                not ((a == integers.smallest_signed(element.width)) & (b == -1)).any(), _OVERFLOWS
            )
        is_rounded = getattr(op, "exact", False) and a % b != 0
        return poisoned(element.wrap(compute(a, b)), any_poison([dividend]) | is_rounded)

    return _for_arrays(op, run)


@on_arrays(arith.CmpIOp)
def compare_each(op: arith.CmpIOp) -> Kernel | None:
    relation, read = RELATIONS[op.predicate.orderings], _reader(op, op.predicate.is_signed)
    return _for_arrays(op, lambda a, b: relation(read(a), read(b)))


@on_arrays(arith.ExtendedOp)
def extend_each(op: arith.ExtendedOp) -> Kernel | None:
    read, (low, high) = _reader(op), map(element_of, op.results)
    compute = operator.add if isinstance(op, arith.AddUIExtendedOp) else operator.mul

    def run(a: Array, b: Array) -> tuple[Array, Array]:
        left = _widened(read(a))
        whole = np.asarray(compute(left, _widened(read(b))), left.dtype)
        return low.wrap(whole), high.wrap(np.asarray(whole >> low.width, left.dtype))

    return _for_arrays(op, run)
