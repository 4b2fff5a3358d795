"""Computes indices from any mix of values and numbers, and inserts an op only where needed."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import TypeAlias

from pyir.dialects.builtin import (
    AffineConstant,
    AffineDim,
    AffineExpr,
    AffineMap,
    AffineSymbol,
    as_affine,
)
from pyir.dialects.common.indexing import Mixed
from pyir.ir import Builder, Value

from .bounds import SOLE_SYMBOL, Bound
from .composition import Inputs, compose, tidy
from .index_ops import ApplyOp, ExtremeOp, MaxOp, MinOp

Exprs: TypeAlias = AffineExpr | int | Sequence[AffineExpr | int]
Formula: TypeAlias = AffineMap | Exprs | Callable[..., Exprs]
"""A map, its results, or a function such as `lambda i, n: (4, n - i)` that gives them."""


def apply(builder: Builder, formula: Formula, operands: Sequence[Mixed] = ()) -> Mixed:
    """The one result of `formula`, with any `affine.apply` among the operands composed into it."""
    bound = compose(_bind(formula, operands))
    if len(bound.map.results) != 1:
        raise ValueError(f"'affine.apply' needs one result, not {len(bound.map.results)}")
    known = bound.bindings.get(bound.map.results[0], bound.constant)
    return builder(ApplyOp(*bound)) if known is None else known


def minimum(builder: Builder, formula: Formula, operands: Sequence[Mixed] = ()) -> Mixed:
    """The least result of `formula`."""
    return _extreme(MinOp, builder, _bind(formula, operands))


def maximum(builder: Builder, formula: Formula, operands: Sequence[Mixed] = ()) -> Mixed:
    """The greatest result of `formula`."""
    return _extreme(MaxOp, builder, _bind(formula, operands))


@lru_cache(1024)
def _one_by_one(map: AffineMap) -> Sequence[AffineMap]:
    return [AffineMap(map.dim_count, map.symbol_count, [expr]) for expr in map.results]


def _extreme(kind: type[ExtremeOp], builder: Builder, bound: Bound) -> Mixed:
    inputs = Inputs()
    parts = [Bound(map, bound.operands) for map in _one_by_one(bound.map)]
    if any(isinstance(value, ApplyOp) for value in bound.operands):
        parts = [compose(part) for part in parts]
    map, operands = tidy(inputs.bind([inputs.include(tidy(part))[0] for part in parts]))
    if map.is_constant:
        return kind.choose(map.evaluate())
    return operands[0] if map is SOLE_SYMBOL else builder(kind(map, operands))


def _bind(formula: Formula, operands: Sequence[Mixed]) -> Bound:
    """The map of `formula` with its operands, and the numbers among them written into it."""
    map = formula if isinstance(formula, AffineMap) else _as_map(formula, len(operands))
    if map.input_count != len(operands):
        raise ValueError(f"{map} needs {map.input_count} operands, not {len(operands)}")
    inputs = Inputs()
    names = [
        inputs.add(each, at < map.dim_count) if isinstance(each, Value) else AffineConstant(each)
        for at, each in enumerate(operands)
    ]
    return inputs.rename(map, names)


def _as_map(formula: Exprs | Callable[..., Exprs], input_count: int) -> AffineMap:
    given = formula(*map(AffineDim, range(input_count))) if callable(formula) else formula
    results = [as_affine(each) for each in (given if isinstance(given, Sequence) else [given])]
    parts = [part for expr in results for part in expr.walk()]
    symbols = max((p.position + 1 for p in parts if isinstance(p, AffineSymbol)), default=0)
    dims = max((p.position + 1 for p in parts if isinstance(p, AffineDim)), default=0)
    dims = max(dims, input_count - symbols) if dims or not symbols else 0
    return AffineMap(dims, input_count - dims, results)
