"""Simplifies bitwise ops and shifts."""

from __future__ import annotations

from typing import cast

from pyir.dialects.builtin import Const
from pyir.ir import Value
from pyir.rewrite import canonical, folds

from .cast_ops import FixedWidth, IntExtension
from .comparison_ops import CmpIOp
from .folding import fold_constants, is_all_ones, is_scalar, splat
from .integer_ops import AndIOp, IntBinaryOp, OrIOp, ShLIOp, ShRSIOp, ShRUIOp, XOrIOp


@folds
def fold_andi(op: AndIOp) -> Value | None:
    match op.lhs, op.rhs:
        case _, Const(0):
            return op.rhs
        case x, y if x is y or is_all_ones(y):
            return x
        case x, XOrIOp(y, mask) if x is y and is_all_ones(mask):
            return splat(0, like=op)
        case XOrIOp(y, mask), x if x is y and is_all_ones(mask):
            return splat(0, like=op)
        case AndIOp(x, y), z if z is x or z is y:
            return op.lhs
        case z, AndIOp(x, y) if z is x or z is y:
            return op.rhs
        case _:
            return fold_constants(op)


@folds
def fold_ori(op: OrIOp) -> Value | None:
    match op.lhs, op.rhs:
        case x, Const(0):
            return x
        case x, y if x is y or is_all_ones(y):
            return y
        case x, XOrIOp(y, mask) if x is y and is_all_ones(mask):
            return mask
        case XOrIOp(y, mask), x if x is y and is_all_ones(mask):
            return mask
        case _:
            return fold_constants(op)


@folds
def fold_xori(op: XOrIOp) -> Value | None:
    match op.lhs, op.rhs:
        case x, Const(0):
            return x
        case x, y if x is y:
            return splat(0, like=op)
        case XOrIOp(x, y), z if z is x or z is y:
            return x if z is y else y
        case z, XOrIOp(x, y) if z is x or z is y:
            return x if z is y else y
        case _:
            return fold_constants(op)


@canonical
def invert_comparison(op: XOrIOp) -> Value | None:
    match op.lhs, op.rhs:
        case CmpIOp(predicate, x, y), Const(1) if is_scalar(op):
            return CmpIOp(predicate.inverted, x, y)
        case _:
            return None


@canonical
def combine_before_extending(op: AndIOp | OrIOp | XOrIOp) -> Value | None:
    match op.lhs, op.rhs:
        case IntExtension(x) as lhs, IntExtension(y) as rhs if x.type is y.type:
            combine = cast("type[IntBinaryOp[FixedWidth]]", type(op))
            return type(lhs)(combine(x, y), lhs.type) if type(lhs) is type(rhs) else None
        case _:
            return None


@folds
def fold_shift(op: ShLIOp | ShRUIOp | ShRSIOp) -> Value | None:
    match op.rhs:
        case Const(0):
            return op.lhs
        case _:
            return fold_constants(op, spreads_poison=False)
