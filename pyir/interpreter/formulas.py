"""Affine expressions as functions. They compute on integers, or on arrays of them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from operator import itemgetter
from typing import Any, TypeAlias

import numpy as np

from pyir.dialects.builtin.affine_exprs import (
    AffineAdd,
    AffineBinaryExpr,
    AffineCeilDiv,
    AffineConstant,
    AffineDim,
    AffineExpr,
    AffineMod,
    AffineMul,
    AffineSymbol,
)

from .errors import IndexOverflow, expect

Formula: TypeAlias = Callable[[Sequence[Any]], Any]
"""Takes the dimensions, followed by the symbols."""


def fitting(number: Any) -> Any:
    """Passes on one step of index arithmetic, unless it has overflowed."""
    if number.__class__ is int and not -(2**63) <= number < 2**63:
        raise IndexOverflow("its index arithmetic overflows")
    return number


def _positive(divisor: Any) -> Any:
    expect(np.all(divisor > 0), "it divides by a number that is not positive")
    return divisor


def _binary(expression: AffineBinaryExpr, dim_count: int) -> Formula:
    lhs, rhs = formula(expression.lhs, dim_count), formula(expression.rhs, dim_count)
    if isinstance(expression, AffineAdd):
        return lambda inputs: fitting(lhs(inputs) + rhs(inputs))
    if isinstance(expression, AffineMul):
        return lambda inputs: fitting(lhs(inputs) * rhs(inputs))
    is_safe = isinstance(expression.rhs, AffineConstant) and expression.rhs.value > 0
    divisor: Formula = rhs if is_safe else lambda inputs: _positive(rhs(inputs))
    if isinstance(expression, AffineMod):
        return lambda inputs: lhs(inputs) % divisor(inputs)
    if isinstance(expression, AffineCeilDiv):
        return lambda inputs: -(-lhs(inputs) // divisor(inputs))
    return lambda inputs: lhs(inputs) // divisor(inputs)


def formula(expression: AffineExpr, dim_count: int) -> Formula:
    match expression:
        case AffineConstant(value):
            return lambda inputs: value
        case AffineDim(position):
            return itemgetter(position)
        case AffineSymbol(position):
            return itemgetter(dim_count + position)
        case _:
            assert isinstance(expression, AffineBinaryExpr)
            return _binary(expression, dim_count)


def formulas(expressions: Sequence[AffineExpr], dim_count: int) -> Formula:
    """Gives a list with the value of each expression."""
    parts = [formula(expression, dim_count) for expression in expressions]
    return lambda inputs: [part(inputs) for part in parts]
