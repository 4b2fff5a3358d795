"""What the elementwise ops compute from single elements. None means that the op must stay."""

from __future__ import annotations

import operator
from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias

from pyir.dialects.builtin import FloatType, IntegerType, TensorType, i1
from pyir.dialects.stablehlo import CompareOp, ComparisonType, ConvertOp
from pyir.ir import Op, Type
from pyir.numeric import Float, Rounding, elementary, floats, integers

Scalar: TypeAlias = Callable[..., Any]


def _quotient(a: int, b: int) -> int | None:
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1) if b else None


def _remainder(a: int, b: int) -> int | None:
    return a % (abs(b) if a >= 0 else -abs(b)) if b else None


def _float_sign(a: Float) -> float | None:
    return None if a.is_nan else a if a.is_zero else -1 if a.is_negative else 1


def _clamping(least: Scalar, greatest: Scalar) -> Scalar:
    def clamp(low: float, x: float, high: float) -> float:
        return least(greatest(x, low), high)

    return clamp


def _within(domain: Callable[[Float], bool], function: Scalar) -> Scalar:
    def guarded(x: Float) -> Float | None:
        return function(x) if domain(x) else None

    return guarded


def _rounding(mode: Rounding) -> Scalar:
    return partial(floats.round_to_integral, rounding=mode)


# Integers are read with their sign and wrap when stored, so Python's own operators fit.
_OF_INTEGERS: dict[str, Scalar] = {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "divide": _quotient,
    "remainder": _remainder,
    "minimum": min,
    "maximum": max,
    "clamp": _clamping(min, max),
    "and": int.__and__,
    "or": int.__or__,
    "xor": int.__xor__,
    "not": operator.invert,
    "negate": operator.neg,
    "abs": abs,
    "sign": partial(_clamping(min, max), -1, high=1),
}
_OF_BOOLEANS = _OF_INTEGERS | {"add": int.__or__}
_OF_FLOATS: dict[str, Scalar] = {
    "add": floats.add,
    "subtract": floats.subtract,
    "multiply": floats.multiply,
    "divide": floats.divide,
    "remainder": floats.remainder,
    "minimum": floats.minimum,
    "maximum": floats.maximum,
    "clamp": _clamping(floats.minimum, floats.maximum),
    "negate": floats.negate,
    "abs": floats.absolute,
    "sign": _float_sign,
    "sqrt": _within(lambda x: not x < 0, floats.sqrt),
    "floor": _rounding(Rounding.DOWNWARD),
    "ceil": _rounding(Rounding.UPWARD),
    "round_nearest_afz": _rounding(Rounding.NEAREST_AWAY),
    "round_nearest_even": _rounding(Rounding.NEAREST_EVEN),
}
APPROXIMATE: dict[str, Scalar] = {
    "stablehlo.cosine": elementary.cos,
    "stablehlo.exponential": elementary.exp,
    "stablehlo.log": _within(lambda x: x > 0, elementary.log),
    "stablehlo.logistic": elementary.logistic,
    "stablehlo.rsqrt": _within(lambda x: x > 0, elementary.rsqrt),
    "stablehlo.sine": elementary.sin,
    "stablehlo.tan": elementary.tan,
    "stablehlo.tanh": elementary.tanh,
    "chlo.erf": elementary.erf,
}
"""Functions of floats whose last digits each backend computes its own way."""


def _comparing(op: CompareOp, element: IntegerType | FloatType) -> Scalar:
    holds = getattr(operator, op.direction.name.lower())
    match element, op.compare_type:
        case FloatType(), ComparisonType.TOTALORDER:
            order: Scalar = floats.compare_total
        case IntegerType(width), ComparisonType.SIGNED if width > 1:
            order = partial(integers.compare_signed, width=width)
        case IntegerType(width), ComparisonType.UNSIGNED:
            order = partial(integers.compare_unsigned, width=width)
        case _:
            return holds

    def compare(a: Any, b: Any) -> bool:
        return holds(order(a, b), 0)

    return compare


def _convert(target: Type, x: int | Float) -> float | None:
    if target is i1:
        return x != 0
    if isinstance(target, FloatType):
        rounded = target.format.round(x)
        # Backends differ in what stands for an infinity or a NaN that the format lacks.
        return rounded if target.format.has_infinity or (rounded.is_finite and x == x) else None
    if not isinstance(target, IntegerType):
        return None
    if not isinstance(x, Float):
        return x
    is_negative_zero = x.is_zero and x.is_negative
    return None if is_negative_zero else floats.to_integer(x, target.width, not target.is_unsigned)


def exact_function(op: Op[TensorType], element: Type) -> Scalar | None:
    """What `op` does to operands of that element type, if the specification fixes every bit."""
    if not isinstance(element, IntegerType | FloatType):
        return None
    if isinstance(result := op.type.element_type, FloatType) and not result.format.has_zero:
        return None  # Backends differ in what stands for the zero that it lacks.
    if isinstance(op, CompareOp):
        return _comparing(op, element)
    if isinstance(op, ConvertOp):
        return partial(_convert, result)
    is_float = isinstance(element, FloatType)
    table = _OF_FLOATS if is_float else _OF_BOOLEANS if element is i1 else _OF_INTEGERS
    return table.get(op.name.removeprefix("stablehlo."))
