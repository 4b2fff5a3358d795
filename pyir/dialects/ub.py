"""Undefined behaviour, deferred or immediate."""

from __future__ import annotations

from pyir.dialects.builtin import Const
from pyir.ir import Attribute, Op, Pure, T, Terminator


class PoisonAttr(Attribute, name="ub.poison"): ...


class PoisonOp(Op[T], Const[T], Pure, name="ub.poison"):
    """A value that spoils whatever is computed from it, and that may be replaced by any other."""

    type: T
    value: PoisonAttr = PoisonAttr()

    assembly_format = "attr-dict (`<` qualified($value)^ `>`)? `:` type($result)"


class UnreachableOp(Terminator, name="ub.unreachable"):
    """Getting here is undefined behaviour."""

    assembly_format = "attr-dict"
