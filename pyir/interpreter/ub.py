"""Poison, and the op that must not be reached."""

from __future__ import annotations

from pyir.dialects import ub

from . import Kernel, UndefinedBehaviour, poison_of, prepares, runs


@prepares(ub.PoisonOp)
def poison(op: ub.PoisonOp) -> Kernel:
    datum = poison_of(op.type)
    return lambda: datum


@runs(ub.UnreachableOp)
def unreachable(op: ub.UnreachableOp) -> None:
    raise UndefinedBehaviour("it was reached")
