"""Rules that work element by element, on arrays of any shape."""

from __future__ import annotations

import operator
from collections.abc import Callable
from enum import Enum
from functools import partial
from typing import Any

import numpy as np

from pyir.dialects import stablehlo as hlo
from pyir.interpreter import Array, Kernel, prepares
from pyir.ir import Operation

from . import arithmetic, special
from .arithmetic import natively, precisely
from .elements import make_complex, stored_dtype
from .rules import computes, kernel_for

KERNELS: dict[type[Operation], Kernel] = {
    hlo.AbsOp: arithmetic.absolute,
    hlo.AddOp: arithmetic.add,
    hlo.AndOp: arithmetic.bitwise_and,
    hlo.Atan2Op: precisely(special.atan2),
    hlo.CbrtOp: precisely(special.cbrt),
    hlo.CeilOp: natively(np.ceil),
    hlo.ClampOp: arithmetic.clamp,
    hlo.ClzOp: arithmetic.count_leading_zeros,
    hlo.ComplexOp: make_complex,
    hlo.ConvertOp: np.asarray,
    hlo.CosineOp: precisely(np.cos),
    hlo.DivOp: arithmetic.divide,
    hlo.ExpOp: precisely(np.exp),
    hlo.Expm1Op: precisely(np.expm1),
    hlo.FloorOp: natively(np.floor),
    hlo.ImagOp: arithmetic.imaginary_part,
    hlo.IsFiniteOp: np.isfinite,
    hlo.Log1pOp: precisely(special.log1p),
    hlo.LogOp: precisely(np.log),
    hlo.LogisticOp: precisely(special.logistic),
    hlo.MaxOp: arithmetic.maximum,
    hlo.MinOp: arithmetic.minimum,
    hlo.MulOp: arithmetic.multiply,
    hlo.NegOp: arithmetic.negate,
    hlo.NotOp: arithmetic.bitwise_not,
    hlo.OrOp: arithmetic.bitwise_or,
    hlo.PopulationCountOp: arithmetic.count_ones,
    hlo.PowOp: arithmetic.power,
    hlo.RealOp: np.real,
    hlo.RemOp: arithmetic.remainder,
    hlo.RoundNearestEvenOp: natively(np.rint),
    hlo.RoundOp: arithmetic.round_half_away,
    hlo.RsqrtOp: precisely(special.rsqrt),
    hlo.SelectOp: np.where,
    hlo.ShiftLeftOp: arithmetic.shift_left,
    hlo.ShiftRightArithmeticOp: arithmetic.shift_right_arithmetic,
    hlo.ShiftRightLogicalOp: arithmetic.shift_right_logical,
    hlo.SignOp: arithmetic.sign,
    hlo.SineOp: precisely(np.sin),
    hlo.SqrtOp: precisely(np.sqrt),
    hlo.SubtractOp: arithmetic.subtract,
    hlo.TanOp: precisely(np.tan),
    hlo.TanhOp: precisely(np.tanh),
    hlo.UniformDequantizeOp: np.asarray,
    hlo.UniformQuantizeOp: np.asarray,
    hlo.XorOp: arithmetic.bitwise_xor,
}
"""A conversion has nothing to do here, as every result is converted to its type."""


def _preparing(kernel: Kernel) -> Callable[[Operation], Kernel]:
    return lambda op: kernel_for(op, kernel, on_values=True)


def declare_kernels(kernels: dict[type[Operation], Kernel]) -> None:
    for cls, kernel in kernels.items():
        prepares(cls)(_preparing(kernel))


declare_kernels(KERNELS)


def comparison(direction: Enum, compare_type: Enum | None) -> Kernel:
    relation: Any = getattr(operator, direction.name.lower())
    is_total = compare_type is not None and compare_type.name == "TOTALORDER"
    return partial(arithmetic.compare, relation, is_total=is_total)


@prepares(hlo.CompareOp)
def compare(op: hlo.CompareOp) -> Kernel:
    return kernel_for(op, comparison(op.direction, op.compare_type), on_values=True)


@computes(hlo.ReducePrecisionOp, on_values=True)
def reduce_precision(op: hlo.ReducePrecisionOp, x: Array) -> Array:
    return arithmetic.reduce_precision(x, op.exponent_bits, op.mantissa_bits)


@computes(hlo.BitcastConvertOp)
def bitcast_convert(op: hlo.BitcastConvertOp, x: Array) -> Array:
    return arithmetic.bitcast(x, stored_dtype(op.type))
