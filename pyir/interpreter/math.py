"""Functions beyond basic arithmetic. Most scalars are left to each op's own `evaluate`."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from pyir.dialects import math as ops
from pyir.ir import Operation
from pyir.numeric import Float, floats

from . import POISON, Array, Datum, Kernel, element_of, expect
from .arith.floats import declare_on_doubles, evaluated, has_arithmetic, maximum, minimum, rounded
from .arith.integers import entry_for
from .elements import Integer, Real
from .elementwise import on_arrays, on_scalars
from .rules import Unary


def _each(function: Callable[[float], float]) -> Callable[[Array], Array]:
    """For the functions that NumPy lacks."""
    return lambda a: np.fromiter(map(function, a.flat), np.float64, a.size).reshape(a.shape)


def _round_away(a: Array) -> Array:
    whole = np.trunc(a)
    return np.where(abs(a - whole) >= 0.5, whole + np.sign(a), whole)


def _clamp(value: Array, low: Array, high: Array) -> Array:
    return maximum(minimum(value, high), low)


def _inverse_root(a: Array) -> Array:
    return 1 / np.sqrt(a)


_ON_DOUBLES: dict[type[Operation], Callable[..., Any]] = {
    ops.AbsFOp: np.abs,
    ops.AcosOp: np.arccos,
    ops.AcoshOp: np.arccosh,
    ops.AsinOp: np.arcsin,
    ops.AsinhOp: np.arcsinh,
    ops.AtanOp: np.arctan,
    ops.Atan2Op: np.arctan2,
    ops.AtanhOp: np.arctanh,
    ops.CbrtOp: np.cbrt,
    ops.CeilOp: np.ceil,
    ops.ClampFOp: _clamp,
    ops.CopySignOp: np.copysign,
    ops.CosOp: np.cos,
    ops.CoshOp: np.cosh,
    ops.ErfOp: _each(math.erf),
    ops.ErfcOp: _each(math.erfc),
    ops.ExpOp: np.exp,
    ops.Exp2Op: np.exp2,
    ops.ExpM1Op: np.expm1,
    ops.FloorOp: np.floor,
    ops.IsFiniteOp: np.isfinite,
    ops.IsInfOp: np.isinf,
    ops.IsNaNOp: np.isnan,
    ops.LogOp: np.log,
    ops.Log10Op: np.log10,
    ops.Log1pOp: np.log1p,
    ops.Log2Op: np.log2,
    ops.PowFOp: np.float_power,
    ops.RoundOp: _round_away,
    ops.RoundEvenOp: np.rint,
    ops.RsqrtOp: _inverse_root,
    ops.SinOp: np.sin,
    ops.SinhOp: np.sinh,
    ops.SqrtOp: np.sqrt,
    ops.TanOp: np.tan,
    ops.TanhOp: np.tanh,
    ops.TruncOp: np.trunc,
}
declare_on_doubles(_ON_DOUBLES)


@on_arrays(ops.SincosOp)
def sine_and_cosine(op: ops.SincosOp) -> Kernel | None:
    element: Real = element_of(op.operand)

    def run(a: Array) -> list[Array]:
        return [rounded(wave(a.astype(np.float64)), element) for wave in (np.sin, np.cos)]

    return run if has_arithmetic(op) else None


@on_arrays(ops.IsNormalOp)
def is_normal(op: ops.IsNormalOp) -> Kernel | None:
    least = float(element_of(op.operand).format.smallest_normal)

    def run(a: Array) -> Array:
        doubles = a.astype(np.float64)
        return np.isfinite(doubles) & (abs(doubles) >= least)

    return run if has_arithmetic(op) else None


@on_arrays(ops.FmaOp)
def multiply_add(op: ops.FmaOp) -> Kernel | None:
    element: Real = element_of(op)

    def run(a: Array, b: Array, c: Array) -> Array:
        product, addend = a.astype(np.float64) * b.astype(np.float64), c.astype(np.float64)
        total = np.asarray(product + addend)
        # The product is exact. Rounding the sum to odd keeps it from being rounded twice.
        part = total - product
        error = (product - (total - part)) + (addend - part)
        is_nudged = np.isfinite(total) & (error != 0) & (total.view(np.int64) & 1 == 0)
        nudged = np.nextafter(total, np.copysign(np.inf, error))
        return rounded(np.where(is_nudged, nudged, total), element)

    return run if has_arithmetic(op) and element.width <= 32 else None


@on_scalars(ops.FPowIOp)
def integer_power(op: ops.FPowIOp) -> Kernel:
    """By repeated squaring, as compiled code does it."""
    format, is_bit = element_of(op).format, element_of(op.rhs).width == 1

    def run(base: float, exponent: int) -> Float:
        square, result = format.round(base), format.round(1)
        for bit in reversed(f"{abs(exponent):b}"):
            if bit == "1":
                result = floats.multiply(result, square)
            square = floats.multiply(square, square)
        return floats.divide(format.round(1), result) if exponent < 0 or is_bit else result

    return run


@on_scalars(ops.IPowIOp)
def power(op: ops.IPowIOp) -> Kernel:
    evaluate = evaluated(op)

    def run(base: int, exponent: int) -> Datum:
        result = evaluate(base, exponent)
        expect(result is not POISON, "it raises zero to a negative power")
        return result

    return run


def _leading_zeros(bits: Array, element: Integer) -> Array:
    for shift in (1, 2, 4, 8, 16, 32):
        bits = bits | bits >> shift
    return element.width - np.bitwise_count(bits)


_COUNTS: dict[type[Operation], Callable[[Array, Integer], Array]] = {
    ops.CtPopOp: lambda bits, element: np.bitwise_count(bits),
    ops.CountLeadingZerosOp: _leading_zeros,
    ops.CountTrailingZerosOp: lambda bits, element: np.bitwise_count(
        ~bits & bits - 1 & element.mask
    ),
}


@on_arrays(*_COUNTS)
def count(op: ops.CtPopOp) -> Unary | None:
    element, compute = element_of(op), entry_for(_COUNTS, op)
    if not 0 < element.width <= 64:
        return None
    return lambda a: element.wrap(compute(element.unsigned(a), element))


@on_arrays(ops.AbsIOp)
def magnitude(op: ops.AbsIOp) -> Unary:
    element: Integer = element_of(op)
    return lambda a: element.wrap(abs(element.signed(a)))
