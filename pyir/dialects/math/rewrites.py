"""Evaluates math ops on constants, wherever mlir-opt does."""

from __future__ import annotations

from pyir.dialects.arith import element_of
from pyir.dialects.arith.folding import fold_constants
from pyir.dialects.builtin import Const, f32, f64
from pyir.ir import Value
from pyir.numeric import Float
from pyir.rewrite import folds

from .ops import (
    AbsFOp,
    Atan2Op,
    CeilOp,
    CopySignOp,
    ElementaryOp,
    FloatTestOp,
    FloorOp,
    IntUnaryOp,
    IPowIOp,
    Log1pOp,
    Log2Op,
    Log10Op,
    LogOp,
    PowFOp,
    RoundEvenOp,
    RoundOp,
    SqrtOp,
    TruncOp,
)


@folds
def fold_exact_function(
    op: AbsFOp | CopySignOp | CeilOp | FloorOp | RoundEvenOp | IntUnaryOp | IPowIOp,
) -> Value | None:
    return fold_constants(op)


@folds
def fold_library_function(op: ElementaryOp | RoundOp | TruncOp | Atan2Op | PowFOp) -> Value | None:
    def as_in_c(*operands: Float) -> Float | None:
        is_supported = element_of(op) in (f32, f64) and _is_in_domain(op, operands[0])
        return op.evaluate(*operands) if is_supported else None

    return fold_constants(op, as_in_c)


def _is_in_domain(op: Value, operand: Float) -> bool:
    if isinstance(op, Log1pOp):
        return not operand.is_negative or operand >= -1
    return not (operand.is_negative and isinstance(op, (LogOp, Log2Op, Log10Op, SqrtOp)))


@folds
def fold_float_test(op: FloatTestOp) -> Value | None:
    match op.operand:
        case Const(Float()):
            return fold_constants(op)
        case _:
            return None
