"""The LAPACK routines that JAX calls on a CPU. Each takes the call's options, then its operands.

All work on batches of matrices in double precision. A last result says which of them failed.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from pyir.dialects.stablehlo import Transpose
from pyir.interpreter import Array, CannotRun

from .elements import parts_of
from .numerics import adjoint, cholesky_factor, solve_triangular

Options = Mapping[str, str]
"""LAPACK's one-letter settings, by name."""


def _failures(a: Array) -> Array:
    return np.asarray(~np.isfinite(a).all((-2, -1)))


def _finite(a: Array) -> Array:
    """NumPy would refuse the whole batch for one matrix that is not finite."""
    return np.where(_failures(a)[..., None, None], 0, a)


def potrf(options: Options, a: Array) -> list[Array]:
    is_lower = options["uplo"] == "L"
    factor, below = cholesky_factor(a, is_lower), np.tri(a.shape[-1], dtype=bool)
    return [np.where(below if is_lower else below.T, factor, a), _failures(factor)]


def trsm(options: Options, a: Array, b: Array, scale: Array | int = 1) -> list[Array]:
    transposes = {"N": Transpose.NO_TRANSPOSE, "T": Transpose.TRANSPOSE, "C": Transpose.ADJOINT}
    solution = solve_triangular(
        a,
        b * scale,
        transposes[options["trans_x"]],
        is_left=options["side"] == "L",
        is_lower=options["uplo"] == "L",
        is_unit=options["diag"] == "U",
    )
    return [solution]


def _size(x: Array) -> Array:
    """What LAPACK chooses pivots by."""
    return np.add(*map(np.abs, parts_of(x)))


def getrf(options: Options, a: Array) -> list[Array]:
    """Crout's order, in which each step is a product of a matrix and a vector."""
    lu, batch = a.copy(), np.indices(a.shape[:-2], sparse=True)
    pivots = np.zeros((*a.shape[:-2], min(a.shape[-2:])), np.int64)
    singular = np.zeros(a.shape[:-2], np.int64)
    for k in range(pivots.shape[-1]):
        lu[..., k:, k, None] -= lu[..., k:, :k] @ lu[..., :k, k, None]
        pivots[..., k] = row = k + _size(lu[..., k:, k]).argmax(-1)
        lu[(*batch, row)], lu[..., k, :] = lu[..., k, :].copy(), lu[(*batch, row)].copy()
        lu[..., k, None, k + 1 :] -= lu[..., k, None, :k] @ lu[..., :k, k + 1 :]
        pivot = lu[..., k, k]
        singular = np.where((singular == 0) & (pivot == 0), k + 1, singular)
        lu[..., k + 1 :, k] /= np.where(pivot == 0, 1, pivot)[..., None]
    return [lu, pivots + 1, singular]


def geqrf(options: Options, a: Array) -> list[Array]:
    reflectors, scales = np.linalg.qr(a, "raw")
    return [reflectors.mT, scales]


def orgqr(options: Options, reflectors: Array, scales: Array) -> list[Array]:
    q = np.zeros_like(reflectors) + np.eye(*reflectors.shape[-2:])
    for k in reversed(range(scales.shape[-1])):
        vector = reflectors[..., k:, k, None].copy()
        vector[..., 0, :] = 1
        q[..., k:, k:] -= scales[..., k, None, None] * vector * (adjoint(vector) @ q[..., k:, k:])
    return [q]


def gesdd(options: Options, a: Array) -> list[Array | None]:
    if options["mode"] == "N":
        return [a, np.linalg.svdvals(_finite(a)), None, None, _failures(a)]
    left, values, right = np.linalg.svd(_finite(a), full_matrices=options["mode"] == "A")
    return [a, values, left, right, _failures(a)]


def syevd(options: Options, a: Array) -> list[Array]:
    is_lower = options["uplo"] == "L"
    a = np.tril(a) if is_lower else np.triu(a)
    values, vectors = np.linalg.eigh(_finite(a), "L" if is_lower else "U")
    return [vectors, values, _failures(a)]


def geev(options: Options, a: Array) -> list[Array | None]:
    if options["compute_left"] != "N":
        raise CannotRun("NumPy does not compute left eigenvectors")
    values, vectors = np.linalg.eig(_finite(a))
    parts = [values] if a.dtype.kind == "c" else parts_of(values)
    return [*parts, None, vectors, _failures(a)]


def gtsv(options: Options, below: Array, diagonal: Array, above: Array, b: Array) -> list[Array]:
    """Elimination with row swaps. A row is its three coefficients, and then its right sides."""
    rows = np.concatenate([np.stack([below, diagonal, above], -1), b], -1)
    rows = np.moveaxis(rows, -2, 0).copy()

    def shifted(row: Array) -> Array:
        return np.concatenate([row[..., 1:3], np.zeros_like(row[..., :1]), row[..., 3:]], -1)

    rows[:1] = shifted(rows[:1])
    for k in range(len(rows) - 1):
        swaps = _size(rows[k + 1, ..., :1]) > _size(rows[k, ..., :1])
        pivot, other = np.where(swaps, rows[k : k + 2][::-1], rows[k : k + 2])
        rows[k], rows[k + 1] = pivot, shifted(other - other[..., :1] / pivot[..., :1] * pivot)
    x = np.zeros((len(rows) + 2, *rows.shape[1:-1], b.shape[-1]), b.dtype)
    for k, row in reversed(list(enumerate(rows))):
        x[k] = (row[..., 3:] - row[..., 1:2] * x[k + 1] - row[..., 2:3] * x[k + 2]) / row[..., :1]
    return [below, diagonal, above, np.moveaxis(x[:-2], 0, -2), (rows[..., 0] == 0).any(0)]


ROUTINES: dict[str, Callable[..., Sequence[Array | None]]] = {
    "geev": geev,
    "geqrf": geqrf,
    "gesdd": gesdd,
    "gesvd": gesdd,
    "getrf": getrf,
    "gtsv": gtsv,
    "heevd": syevd,
    "orgqr": orgqr,
    "potrf": potrf,
    "syevd": syevd,
    "trsm": trsm,
    "ungqr": orgqr,
}
"""By name, without the letter for the element type. None is a result that is not asked for."""
