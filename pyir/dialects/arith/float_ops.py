"""Arithmetic on floats, rounded to the nearest."""

from __future__ import annotations

from pyir.dialects.builtin import FloatT
from pyir.ir import Commutative, Op, Pure, Value
from pyir.numeric import floats

from .enums import FastMath
from .traits import ScalarFunction

FASTMATH = "(`fastmath` `` $fastmath^)?"


class FloatUnaryOp(Op[FloatT], ScalarFunction, Pure):
    operand: Value[FloatT]
    fastmath: FastMath = FastMath.NONE

    assembly_format = f"$operand {FASTMATH} attr-dict `:` type($result)"


class FloatBinaryOp(Op[FloatT], ScalarFunction, Pure):
    lhs: Value[FloatT]
    rhs: Value[FloatT]
    fastmath: FastMath = FastMath.NONE

    assembly_format = f"$lhs `,` $rhs {FASTMATH} attr-dict `:` type($result)"


class NegFOp(FloatUnaryOp[FloatT], name="arith.negf"):
    meaning = staticmethod(floats.negate)


class AddFOp(FloatBinaryOp[FloatT], Commutative, name="arith.addf"):
    meaning = staticmethod(floats.add)


class SubFOp(FloatBinaryOp[FloatT], name="arith.subf"):
    meaning = staticmethod(floats.subtract)


class MulFOp(FloatBinaryOp[FloatT], Commutative, name="arith.mulf"):
    meaning = staticmethod(floats.multiply)


class DivFOp(FloatBinaryOp[FloatT], name="arith.divf"):
    meaning = staticmethod(floats.divide)


class RemFOp(FloatBinaryOp[FloatT], name="arith.remf"):
    """The remainder with the sign of the dividend."""

    meaning = staticmethod(floats.remainder)


class MaximumFOp(FloatBinaryOp[FloatT], Commutative, name="arith.maximumf"):
    """The greater operand; NaN if either is."""

    meaning = staticmethod(floats.maximum)


class MinimumFOp(FloatBinaryOp[FloatT], Commutative, name="arith.minimumf"):
    """The lesser operand; NaN if either is."""

    meaning = staticmethod(floats.minimum)


class MaxNumFOp(FloatBinaryOp[FloatT], Commutative, name="arith.maxnumf"):
    """The greater operand; NaN only if both are."""

    meaning = staticmethod(floats.max_number)


class MinNumFOp(FloatBinaryOp[FloatT], Commutative, name="arith.minnumf"):
    """The lesser operand; NaN only if both are."""

    meaning = staticmethod(floats.min_number)
