"""Transcendental functions that NumPy lacks or computes badly. All take double precision."""

from __future__ import annotations

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import cache

import numpy as np

from pyir.interpreter import Array

from .elements import make_complex, parts_of


def _polynomial(coefficients: Sequence[float], x: Array) -> Array:
    """The constant term comes first."""
    total = np.zeros_like(x)
    for coefficient in reversed(coefficients):
        total = total * x + coefficient
    return total


def logistic(x: Array) -> Array:
    return 1 / (1 + np.exp(-x))


def rsqrt(x: Array) -> Array:
    return 1 / np.sqrt(x)


def cbrt(x: Array) -> Array:
    if x.dtype.kind != "c":
        return np.cbrt(x)
    return np.cbrt(abs(x)) * np.exp(1j * (np.angle(x) / 3))


def log1p(x: Array) -> Array:
    if x.dtype.kind != "c":
        return np.log1p(x)
    real, imag = parts_of(x)
    near_zero = np.log1p(real * (real + 2) + imag * imag) / 2
    size = np.where(abs(x) < 0.5, near_zero, np.log(np.hypot(real + 1, imag)))
    return make_complex(size, np.arctan2(imag, real + 1))


def atan2(y: Array, x: Array) -> Array:
    if x.dtype.kind != "c":
        return np.arctan2(y, x)
    return -1j * np.log((x + 1j * y) / np.sqrt(x * x + y * y))


def asin_acos_kernel(z: Array) -> Array:
    """The `w` for which `asin(z)` is `atan2(z.real, w.real) + i * sign(z.imag) * w.imag`."""
    (a, b), (c, d) = parts_of(np.sqrt(1 - z)), parts_of(np.sqrt(1 + z))
    return make_complex(a * c + abs(b * d), abs(parts_of(np.arcsin(z))[1]))


_STEPS, _REACH = 256, 28
"""`erf` and `erfc` are known at so many points per unit, up to where `erfc` underflows."""


@cache
def _erf_tables() -> tuple[Array, Array, Array]:
    points = (np.arange(_REACH * _STEPS + 1) / _STEPS).tolist()
    rule = np.polynomial.legendre.leggauss(4)
    return (
        np.array([*map(math.erf, points)]),
        np.array([*map(math.erfc, points)]),
        np.stack(rule, 1),
    )


def _erf_and_erfc(size: Array) -> tuple[Array, Array]:
    """From the nearest known point, and the area under the bell curve between there and here."""
    known_erf, known_erfc, rule = _erf_tables()
    size = np.minimum(size, _REACH)
    nearest = np.rint(np.fmax(size, 0) * _STEPS).astype(np.int64)
    half = (size - nearest / _STEPS) / 2
    heights = sum(weight * np.exp(-np.square(size - half * (1 + at))) for at, weight in rule)
    area = half * (heights * (2 / math.sqrt(math.pi)))
    return known_erf[nearest] + area, known_erfc[nearest] - area


def erf(x: Array) -> Array:
    return np.copysign(_erf_and_erfc(abs(x))[0], x)


def erfc(x: Array) -> Array:
    inside, outside = _erf_and_erfc(abs(x))
    return np.where(x < 0, 1 + inside, outside)


def erf_inv(y: Array) -> Array:
    """Winitzki's estimate, which is good to three digits, then Halley's method."""
    size, shape = abs(y), 0.147
    logarithm = np.log1p(-size * size)
    middle = 2 / (math.pi * shape) + logarithm / 2
    x = np.sqrt(-logarithm / shape / (np.sqrt(middle * middle - logarithm / shape) + middle))
    for _ in range(3):
        inside, outside = _erf_and_erfc(x)
        error = np.where(size > 0.5, 1 - size - outside, inside - size)
        x = x - error / (2 / math.sqrt(math.pi) * np.exp(-x * x) + x * error)
    return np.copysign(np.where(size == 1, np.inf, x), y)


def _is_pole(x: Array) -> Array:
    return (x <= 0) & (x == np.floor(x))


def lgamma(x: Array) -> Array:
    is_infinite = _is_pole(x) | (x > 2.5e305)
    values = np.fromiter(map(math.lgamma, np.where(is_infinite, 1, x).flat), np.float64, x.size)
    return np.where(is_infinite, np.inf, values.reshape(x.shape))


_SHIFT = 12
"""How far recurrences carry an argument before an asymptotic series takes over."""


@cache
def _bernoulli() -> list[float]:
    """B2, B4, ..., B20."""
    numbers = [Fraction(1)]
    for n in range(1, 21):
        numbers.append(
            -Fraction(sum(math.comb(n + 1, k) * b for k, b in enumerate(numbers)), n + 1)
        )
    return [float(number) for number in numbers[2::2]]


def digamma(x: Array) -> Array:
    positive = np.where(x < 0, 1 - x, x)
    far = positive + _SHIFT
    series = _polynomial([0, *(b / (2 * k) for k, b in enumerate(_bernoulli(), 1))], far**-2)
    value = np.log(far) - 0.5 / far - series - sum(1 / (positive + k) for k in range(_SHIFT))
    reflected = value - math.pi / np.tan(math.pi * (x - np.rint(x)))
    return np.where(_is_pole(x), np.nan, np.where(x < 0, reflected, value))


def _zeta_of_positive(s: Array, q: Array) -> Array:
    """By the formula of Euler and Maclaurin."""
    far = q + _SHIFT
    total, rising = far / (s - 1) + 0.5, s / far
    for k, number in enumerate(_bernoulli(), 1):
        total = total + number / math.factorial(2 * k) * rising
        rising = rising * (s + 2 * k - 1) * (s + 2 * k) / (far * far)
    last = far**-s
    return np.where(last == 0, 0, last * total) + sum((q + k) ** -s for k in range(_SHIFT))


def zeta(s: Array, q: Array) -> Array:
    """Hurwitz's function: the sum of `(q + k) ** -s` over all natural numbers `k`."""
    fraction = q - np.floor(q)
    value = _zeta_of_positive(s, np.where(q < 0, fraction, q))
    if np.any(q < 0):
        negative_terms = _zeta_of_positive(s, 1 - fraction) - _zeta_of_positive(s, 1 - q)
        value = np.where(q < 0, value + (-1.0) ** s * negative_terms, value)
    value = np.where(_is_pole(q), np.where(s % 2 == 0, np.inf, np.nan), value)
    return np.where(s == 1, np.inf, np.where(s < 1, np.nan, value))


def polygamma(n: Array, x: Array) -> Array:
    value = (-1.0) ** (n + 1) * np.exp(lgamma(n + 1)) * zeta(n + 1, x)
    return np.where((n < 0) | (n != np.floor(n)), np.nan, np.where(n == 0, digamma(x), value))


def bessel_i1e(x: Array) -> Array:
    """`exp(-|x|) * I1(x)`, by its power series near zero and its asymptotic one far away."""
    size = abs(x)
    powers = [1 / (math.factorial(k) * math.factorial(k + 1)) for k in range(40)]
    inverse_powers = [1.0]
    for k in range(1, 24):
        inverse_powers.append(inverse_powers[-1] * ((2 * k - 1) ** 2 - 4) / (8 * k))
    near = np.exp(-size) * size / 2 * _polynomial(powers, size * size / 4)
    far = _polynomial(inverse_powers, 1 / size) / np.sqrt(2 * math.pi) / np.sqrt(size)
    return np.copysign(np.where(size < 20, near, far), x)
