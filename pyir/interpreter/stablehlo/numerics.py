"""Normalization, Fourier transforms and triangular matrices, worked in double precision."""

from __future__ import annotations

import math

import numpy as np

from pyir.dialects import stablehlo as hlo
from pyir.dialects.stablehlo import FftType, Transpose
from pyir.dialects.stablehlo.shapes import other_axes
from pyir.interpreter import Array

from .elements import precise
from .movement import placed
from .rules import computes

_BatchNormOp = hlo.BatchNormInferenceOp | hlo.BatchNormTrainingOp | hlo.BatchNormGradOp


def _per_feature(op: _BatchNormOp, x: Array, *vectors: Array) -> list[Array]:
    return [placed(precise(vector), [op.feature_index], x.ndim) for vector in vectors]


def _feature_sum(op: _BatchNormOp, x: Array) -> Array:
    return precise(x).sum(tuple(other_axes(x.ndim, [op.feature_index])))


def _feature_size(op: _BatchNormOp, x: Array) -> int:
    return math.prod(x.shape[axis] for axis in other_axes(x.ndim, [op.feature_index]))


@computes(hlo.BatchNormInferenceOp, on_values=True)
def batch_norm_inference(op: _BatchNormOp, x: Array, *vectors: Array) -> Array:
    scale, offset, mean, variance = _per_feature(op, x, *vectors)
    return (precise(x) - mean) / np.sqrt(variance + op.epsilon) * scale + offset


@computes(hlo.BatchNormTrainingOp, on_values=True)
def batch_norm_training(op: _BatchNormOp, x: Array, scale: Array, offset: Array) -> list[Array]:
    mean = _feature_sum(op, x) / _feature_size(op, x)
    variance = _feature_sum(op, (precise(x) - _per_feature(op, x, mean)[0]) ** 2)
    variance /= _feature_size(op, x)
    return [batch_norm_inference(op, x, scale, offset, mean, variance), mean, variance]


@computes(hlo.BatchNormGradOp, on_values=True)
def batch_norm_grad(op: _BatchNormOp, x: Array, *others: Array) -> list[Array]:
    (scale, mean, variance), gradient = _per_feature(op, x, *others[:3]), precise(others[3])
    deviation = np.sqrt(variance + op.epsilon)
    normalized = (precise(x) - mean) / deviation
    sums = _feature_sum(op, gradient * normalized), _feature_sum(op, gradient)
    of_scale, of_offset = _per_feature(op, x, *sums)
    shared = (of_offset + normalized * of_scale) / _feature_size(op, x)
    return [scale / deviation * (gradient - shared), *sums]


@computes(hlo.FftOp)
def fft(op: hlo.FftOp, x: Array) -> Array:
    lengths = list(op.fft_length)
    axes, shape = list(range(-len(lengths), 0)), list(x.shape)
    match op.fft_type:
        case FftType.FFT:
            transform, lengths = np.fft.fftn, shape[-len(axes) :]
        case FftType.IFFT:
            transform, lengths = np.fft.ifftn, shape[-len(axes) :]
        case FftType.RFFT:
            transform, shape[-1] = np.fft.rfftn, lengths[-1] and lengths[-1] // 2 + 1
        case FftType.IRFFT:
            transform, shape[-1] = np.fft.irfftn, lengths[-1]
    return transform(precise(x), lengths, axes) if all(shape) and x.size else np.zeros(shape)


def adjoint(a: Array) -> Array:
    return a.mT.conj()


def cholesky_factor(a: Array, is_lower: bool) -> Array:
    """Reads one triangle. The factor of a matrix that is not positive definite is all NaN."""
    try:
        return np.linalg.cholesky(precise(a), upper=not is_lower)
    except np.linalg.LinAlgError:
        if a.ndim == 2:
            return np.full(a.shape, np.nan)
        return np.stack([cholesky_factor(each, is_lower) for each in a])


@computes(hlo.CholeskyOp, on_values=True)
def cholesky(op: hlo.CholeskyOp, a: Array) -> Array:
    return cholesky_factor(a, bool(op.lower))


def _substitute(a: Array, x: Array, is_unit: bool) -> None:
    """Solves a lower triangular system in place, by halves so that BLAS does the work."""
    if half := a.shape[-1] // 2:
        _substitute(a[..., :half, :half], x[..., :half, :], is_unit)
        x[..., half:, :] -= a[..., half:, :half] @ x[..., :half, :]
        _substitute(a[..., half:, half:], x[..., half:, :], is_unit)
    elif x.size and not is_unit:
        x /= a


def solve_triangular(
    a: Array, b: Array, transpose: Transpose, *, is_left: bool, is_lower: bool, is_unit: bool
) -> Array:
    a, result = precise(a), precise(b).copy()
    if transpose is Transpose.ADJOINT:
        a = a.conj()
    if (transpose is Transpose.NO_TRANSPOSE) != is_left:
        a, is_lower = a.mT, not is_lower
    x = result if is_left else result.mT
    if not is_lower:
        a, x = a[..., ::-1, ::-1].copy(), x[..., ::-1, :]
    _substitute(a, x, is_unit)
    return result


@computes(hlo.TriangularSolveOp)
def triangular_solve(op: hlo.TriangularSolveOp, a: Array, b: Array) -> Array:
    return solve_triangular(
        a, b, op.transpose_a, is_left=op.left_side, is_lower=op.lower, is_unit=op.unit_diagonal
    )
