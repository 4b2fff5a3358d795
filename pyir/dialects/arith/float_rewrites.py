"""Simplifies float arithmetic, with care for NaN and for the sign of zero."""

from __future__ import annotations

from pyir.dialects.builtin import Const
from pyir.ir import Value
from pyir.numeric import Float, floats
from pyir.rewrite import canonical, folds

from .enums import FastMath
from .float_ops import (
    AddFOp,
    DivFOp,
    MaximumFOp,
    MaxNumFOp,
    MinimumFOp,
    MinNumFOp,
    MulFOp,
    NegFOp,
    RemFOp,
    SubFOp,
)
from .folding import fold_constants


def _is_one(number: Float) -> bool:
    return number == 1 and floats.compare(number, number.format.round(1)) == 0


@folds
def fold_negf(op: NegFOp) -> Value | None:
    match op.operand:
        case NegFOp(x):
            return x
        case _:
            return fold_constants(op)


@folds
def fold_sum(op: AddFOp | SubFOp) -> Value | None:
    match op.rhs:
        # Only adding -0 changes nothing, since -0 + 0 is 0.
        case Const(Float() as c) if c.is_zero and c.is_negative == isinstance(op, AddFOp):
            return op.lhs
        case _:
            return fold_constants(op)


@folds
def fold_mulf(op: MulFOp) -> Value | None:
    match op.rhs:
        case Const(Float() as c) if _is_one(c):
            return op.lhs
        case Const(Float() as c) if c.is_zero and FastMath.NNAN | FastMath.NSZ in op.fastmath:
            return op.rhs
        case _:
            return fold_constants(op)


@folds
def fold_float_division(op: DivFOp | RemFOp) -> Value | None:
    def if_representable(lhs: Float, rhs: Float) -> Float | None:
        return None if rhs.is_zero and not rhs.format.has_nan else op.evaluate(lhs, rhs)

    match op, op.rhs:
        case DivFOp(), Const(Float() as c) if _is_one(c):
            return op.lhs
        case _:
            return fold_constants(op, if_representable)


@canonical
def cancel_negations(op: MulFOp | DivFOp) -> Value | None:
    match op.lhs, op.rhs:
        case NegFOp(x), NegFOp(y):
            return type(op)(x, y, op.fastmath)
        case _:
            return None


@folds
def fold_float_extremum(op: MaximumFOp | MinimumFOp) -> Value | None:
    is_maximum = isinstance(op, MaximumFOp)
    match op.lhs, op.rhs:
        case x, y if x is y:
            return x
        case x, Const(Float() as c) if c.is_infinite and c.is_negative == is_maximum:
            return x
        case _:
            return fold_constants(op)


@folds
def fold_extreme_number(op: MaxNumFOp | MinNumFOp) -> Value | None:
    match op.lhs, op.rhs:
        case x, y if x is y:
            return x
        case x, Const(Float() as c) if c.is_nan:
            return x
        case _:
            return fold_constants(op)
