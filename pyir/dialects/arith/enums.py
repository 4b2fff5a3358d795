"""The flags, predicates and modes that arithmetic ops carry."""

from __future__ import annotations

from collections.abc import Iterable
from enum import Enum, Flag

from pyir.dialects.builtin import enum_syntax, i32
from pyir.numeric import Float, Rounding, floats, integers


@enum_syntax("arith.fastmath", separator=",")
class FastMath(Flag):
    """Liberties that may be taken with a float op."""

    NONE = 0
    REASSOC = 1
    NNAN = 2
    NINF = 4
    NSZ = 8
    ARCP = 16
    CONTRACT = 32
    AFN = 64
    FAST = REASSOC | NNAN | NINF | NSZ | ARCP | CONTRACT | AFN


@enum_syntax("arith.overflow")
class Overflow(Flag):
    """Promises of no signed or unsigned wrapping. The result is poison if one is broken."""

    NONE = 0
    NSW = 1
    NUW = 2


class CmpIPredicate(Enum):
    EQ, NE, SLT, SLE, SGT, SGE, ULT, ULE, UGT, UGE = range(10)

    @classmethod
    def of(cls, orderings: Iterable[int], is_signed: bool) -> CmpIPredicate:
        """The predicate that holds for just these `orderings`."""
        wanted = tuple(sorted(orderings))
        relation = next(name for name, found in _ORDERINGS.items() if found == wanted)
        return cls[relation if relation in ("EQ", "NE") else "US"[is_signed] + relation]

    @property
    def is_signed(self) -> bool:
        return self.name[0] == "S"

    @property
    def orderings(self) -> tuple[int, ...]:
        """Where this holds: -1 if the first operand is less, 0 if equal, 1 if greater."""
        return _ORDERINGS[self.name[-2:]]

    @property
    def inverted(self) -> CmpIPredicate:
        """The predicate that holds where this one does not."""
        return self.of({-1, 0, 1}.difference(self.orderings), self.is_signed)

    @property
    def swapped(self) -> CmpIPredicate:
        """The predicate that says the same of the operands in the other order."""
        return self.of([-ordering for ordering in self.orderings], self.is_signed)

    def holds(self, lhs: int, rhs: int, width: int) -> bool:
        compare = integers.compare_signed if self.is_signed else integers.compare_unsigned
        return compare(lhs, rhs, width) in self.orderings


class CmpFPredicate(Enum):
    """With a NaN operand, those that start with O are false and those that start with U true."""

    FALSE, OEQ, OGT, OGE, OLT, OLE, ONE, ORD, UEQ, UGT, UGE, ULT, ULE, UNE, UNO, TRUE = range(16)

    @property
    def holds_for_nan(self) -> bool:
        return self.name[0] == "U" or self is CmpFPredicate.TRUE

    @property
    def orderings(self) -> tuple[int, ...]:
        """Where this holds for two numbers: -1 if the first is less, 0 if equal, 1 if greater."""
        if self in (CmpFPredicate.ORD, CmpFPredicate.TRUE):
            return (-1, 0, 1)
        return _ORDERINGS.get(self.name[1:], ())

    def holds(self, lhs: Float, rhs: Float) -> bool:
        ordering = floats.compare(lhs, rhs)
        return self.holds_for_nan if ordering is None else ordering in self.orderings


_ORDERINGS = {"EQ": (0,), "NE": (-1, 1), "LT": (-1,), "LE": (-1, 0), "GT": (1,), "GE": (0, 1)}


@enum_syntax(stored_as=i32)
class RoundingMode(Enum):
    TO_NEAREST_EVEN, DOWNWARD, UPWARD, TOWARD_ZERO, TO_NEAREST_AWAY = range(5)

    @property
    def rounding(self) -> Rounding:
        """The same mode, as `pyir.numeric` takes it."""
        return Rounding[self.name.removeprefix("TO_")]


class AtomicRMWKind(Enum):
    """How an atomic update, or a reduction, combines the old value with the new."""

    ADDF, ADDI, ANDI, ASSIGN, MAXIMUMF, MAXNUMF, MAXS, MAXU = range(8)
    MINIMUMF, MINNUMF, MINS, MINU, MULF, MULI, ORI, XORI = range(8, 16)
