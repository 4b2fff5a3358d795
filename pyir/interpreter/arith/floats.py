"""Arithmetic on floats.

A double has over twice the precision of any narrower format, so that a sum, a product, a quotient
or a root is correctly rounded even by way of one.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from pyir.dialects import arith
from pyir.ir import Operation

from .. import POISON, Array, CannotRun, Datum, Kernel, as_results, element_of
from ..elements import Real
from ..elementwise import on_arrays, on_scalars
from ..rules import Binary
from .integers import RELATIONS, entry_for

_OPERATORS: dict[type[Operation], Binary] = {
    arith.AddFOp: operator.add,
    arith.SubFOp: operator.sub,
    arith.MulFOp: operator.mul,
    arith.DivFOp: lambda a, b: a / b,
}


@on_scalars(arith.ScalarFunction)
def evaluated(op: arith.ScalarFunction) -> Kernel:
    """Leaves the op to its own `evaluate`, which is exact in every type."""
    if type(op).evaluate is arith.ScalarFunction.evaluate and not hasattr(op, "meaning"):
        raise CannotRun("no rule gives it a meaning")
    inputs, outputs = list(map(element_of, op.operands)), list(map(element_of, op.results))
    formats = [element.format if isinstance(element, Real) else None for element in inputs]

    def result(value: Any, element: Any) -> Datum:
        if value is None and isinstance(element, Real):
            raise CannotRun(f"it cannot be computed in '{element.type}'")
        return POISON if value is None else element.convert(value)

    def run(*operands: Datum) -> Datum:
        found = op.evaluate(*[f.round(x) if f else x for f, x in zip(formats, operands)])
        return as_results(op, list(map(result, found if outputs[1:] else [found], outputs)))

    return run


@on_scalars(*_OPERATORS)
def calculate(op: arith.FloatBinaryOp) -> Binary:
    element: Real = element_of(op)
    if element.width > 64:
        return evaluated(op)
    compute = entry_for(_OPERATORS, op)
    round = element.round
    if isinstance(op, arith.DivFOp):
        return lambda a, b: round(a / b if b else float(np.float64(a) / float(b)))
    return lambda a, b: round(compute(a, b))


def _comparison(predicate: arith.CmpFPredicate) -> Binary:
    """Works on floats and on arrays alike."""
    orderings = predicate.orderings
    relation = RELATIONS.get(orderings, lambda a, b: (a == a) & bool(orderings))
    if predicate.holds_for_nan:
        return lambda a, b: relation(a, b) | (a != a) | (b != b)
    return lambda a, b: relation(a, b) & (a == a) & (b == b)


@on_scalars(arith.CmpFOp)
def compare(op: arith.CmpFOp) -> Kernel:
    return evaluated(op) if element_of(op.lhs).width > 64 else _comparison(op.predicate)


def has_arithmetic(op: Operation) -> bool:
    """Whether NumPy rounds all the floats of this op as MLIR does."""
    elements = map(element_of, (*op.operands, *op.results))
    reals = [element for element in elements if isinstance(element, Real)]
    return all(real.is_native and real.format.has_nan and real.format.has_sign for real in reals)


def rounded(doubles: Array, element: Real) -> Array:
    doubles = np.asarray(doubles)
    if element.width < 32:
        # ml_dtypes goes through f32. Rounding to odd on the way keeps that from mattering.
        singles = doubles.astype(np.float32)
        inexact = (singles != doubles) & (doubles == doubles)
        bits = singles.view(np.uint32) - (inexact & (abs(singles) > abs(doubles)))
        doubles = np.asarray(bits | inexact).view(np.float32)
    return doubles.astype(element.dtype, copy=False)


def declare_on_doubles(functions: Mapping[type[Operation], Callable[..., Any]]) -> None:
    """Gives ops a rule for arrays: a function of doubles, whose float results are then rounded."""
    for cls, function in functions.items():

        @on_arrays(cls)
        def prepare(op: Operation, function: Callable[..., Any] = function) -> Kernel | None:
            element = element_of(op.results[0])

            def run(*arrays: Array) -> Array:
                found = function(*(array.astype(np.float64, copy=False) for array in arrays))
                return rounded(found, element) if isinstance(element, Real) else found

            return run if has_arithmetic(op) else None


def minimum(a: Array, b: Array) -> Array:
    return np.where(a == b, np.where(np.signbit(a), a, b), np.minimum(a, b))


def maximum(a: Array, b: Array) -> Array:
    return np.where(a == b, np.where(np.signbit(a), b, a), np.maximum(a, b))


def _skipping_nan(choose: Callable[[Array, Array], Array]) -> Callable[[Array, Array], Array]:
    return lambda a, b: np.where(a != a, b, np.where(b != b, a, choose(a, b)))


declare_on_doubles(
    {
        arith.RemFOp: np.fmod,
        arith.MinimumFOp: minimum,
        arith.MaximumFOp: maximum,
        arith.MinNumFOp: _skipping_nan(minimum),
        arith.MaxNumFOp: _skipping_nan(maximum),
    }
)


@on_arrays(*_OPERATORS)
def calculate_each(op: arith.FloatBinaryOp) -> Kernel | None:
    compute = entry_for(_OPERATORS, op)
    return compute if has_arithmetic(op) else None


@on_arrays(arith.NegFOp)
def negate_each(op: arith.NegFOp) -> Kernel | None:
    return np.negative if has_arithmetic(op) else None


@on_arrays(arith.CmpFOp)
def compare_each(op: arith.CmpFOp) -> Binary | None:
    holds = _comparison(op.predicate)
    if not has_arithmetic(op):
        return None
    return lambda a, b: holds(a.astype(np.float64), b.astype(np.float64))
