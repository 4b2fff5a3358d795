"""Elementary functions on `Float`s, computed in double precision and rounded to the format.

Each gives `None` for a format wider than f64. Domain errors, poles and overflow give what C does:
NaN or an infinity, never an exception.
"""

from __future__ import annotations

import math
from collections.abc import Callable

from pyir.numeric.floats import first_nan
from pyir.numeric.formats import F64, Float

# C leaves the sign of a domain error's NaN open. These follow mlir-opt on x86-64 Linux everywhere.
_NEGATIVE_NAN = -math.nan


def _evaluate(
    function: Callable[..., float], *operands: Float, invalid: float = math.nan
) -> Float | None:
    format = operands[0].format
    if format.width > F64.width:
        return None
    try:
        result = function(*map(float, operands))
    except ValueError:
        result = invalid
    except OverflowError:
        result = math.inf
    if math.isnan(result) and (nan := first_nan(*operands)) is not None:
        return nan
    return format.round(result)


def _unary(
    function: Callable[[float], float],
    poles: dict[float, float] | None = None,
    invalid: float = math.nan,
) -> Callable[[Float], Float | None]:
    """Lift a function of doubles. Python raises at poles, so their values are given apart."""

    def with_poles(x: float) -> float:
        return poles[x] if poles and x in poles else function(x)

    return lambda a: _evaluate(with_poles, a, invalid=invalid)


def _sinh(x: float) -> float:
    try:
        return math.sinh(x)
    except OverflowError:
        return math.copysign(math.inf, x)


def _rsqrt(x: float) -> float:
    return 1 / math.sqrt(x) if x else math.copysign(math.inf, x)


def _logistic(x: float) -> float:
    decay = math.exp(-abs(x))
    return (decay if x < 0 else 1) / (1 + decay)


def _pow(x: float, y: float) -> float:
    if x < 0 and math.isfinite(x) and math.isfinite(y) and not y.is_integer():
        return _NEGATIVE_NAN
    try:
        return math.pow(x, y)
    except (ValueError, OverflowError):
        return math.copysign(math.inf, x) if y % 2 == 1 else math.inf


exp = _unary(math.exp)
exp2 = _unary(math.exp2)
expm1 = _unary(math.expm1)
log = _unary(math.log, {0: -math.inf})
log2 = _unary(math.log2, {0: -math.inf})
log10 = _unary(math.log10, {0: -math.inf})
log1p = _unary(math.log1p, {-1: -math.inf})
sin = _unary(math.sin, invalid=_NEGATIVE_NAN)
cos = _unary(math.cos, invalid=_NEGATIVE_NAN)
tan = _unary(math.tan, invalid=_NEGATIVE_NAN)
asin = _unary(math.asin)
acos = _unary(math.acos)
atan = _unary(math.atan)
sinh = _unary(_sinh)
cosh = _unary(math.cosh)
tanh = _unary(math.tanh)
asinh = _unary(math.asinh)
acosh = _unary(math.acosh, invalid=_NEGATIVE_NAN)
atanh = _unary(math.atanh, {-1: -math.inf, 1: math.inf}, invalid=_NEGATIVE_NAN)
erf = _unary(math.erf)
erfc = _unary(math.erfc)
cbrt = _unary(math.cbrt)
rsqrt = _unary(_rsqrt)
logistic = _unary(_logistic)


def atan2(a: Float, b: Float) -> Float | None:
    return _evaluate(math.atan2, a, b)


def pow(a: Float, b: Float) -> Float | None:
    return _evaluate(_pow, a, b)
