"""Maps together with their operands."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from pyir.dialects.builtin import (
    AffineBinaryExpr,
    AffineConstant,
    AffineDim,
    AffineExpr,
    AffineMap,
    AffineMod,
    AffineSymbol,
    index,
    wrap_integer,
)
from pyir.dialects.common.indexing import Mixed, constant_of
from pyir.ir import Value

from .validity import is_symbol

SOLE_SYMBOL = AffineMap(0, 1, [AffineSymbol(0)])


class Bound(NamedTuple):
    """A map with its operands. A lower bound is its greatest result, an upper one its least."""

    map: AffineMap
    operands: Sequence[Value[Any]] = ()

    @classmethod
    def of(cls, bound: Bound | Mixed) -> Bound:
        if isinstance(bound, Value):
            return cls(SOLE_SYMBOL if is_symbol(bound) else AffineMap.identity(1), (bound,))
        return bound if isinstance(bound, Bound) else cls(AffineMap.constant(bound))

    @property
    def bindings(self) -> dict[AffineExpr, Value[Any]]:
        """The operand for each dimension and symbol."""
        return dict(zip(inputs_of(self.map), self.operands))

    def with_results(self, results: Iterable[AffineExpr]) -> Bound:
        map = AffineMap(self.map.dim_count, self.map.symbol_count, list(results))
        return Bound(map, self.operands)

    def evaluate(self) -> list[int | None]:
        """Each result that constant operands decide. Raises `ZeroDivisionError` if undefined."""
        known = {input: constant_of(value) for input, value in self.bindings.items()}
        return [_evaluate(expr, known) for expr in self.map.results]

    @property
    def constant(self) -> int | None:
        match self.map.results:
            case [AffineConstant(value)]:
                return value
            case _:
                return None


@lru_cache(1024)
def inputs_of(owner: AffineMap) -> Sequence[AffineExpr]:
    return *map(AffineDim, range(owner.dim_count)), *map(AffineSymbol, range(owner.symbol_count))


def concatenate(bounds: Sequence[Bound]) -> Bound:
    """One map with the results of all, and each distinct dimension or symbol once."""
    dims: dict[Value, AffineExpr] = {}
    symbols: dict[Value, AffineExpr] = {}
    results: list[AffineExpr] = []
    for bound in bounds:
        renamed: dict[AffineExpr, AffineExpr] = {}
        for input, value in bound.bindings.items():
            kind, known = (
                (AffineDim, dims) if isinstance(input, AffineDim) else (AffineSymbol, symbols)
            )
            renamed[input] = known.setdefault(value, kind(len(known)))
        results += [expr.substitute(renamed) for expr in bound.map.results]
    return Bound(AffineMap(len(dims), len(symbols), results), (*dims, *symbols))


def _evaluate(expr: AffineExpr, known: dict[AffineExpr, int | None]) -> int | None:
    if not isinstance(expr, AffineBinaryExpr):
        return expr.value if isinstance(expr, AffineConstant) else known[expr]
    lhs, rhs = _evaluate(expr.lhs, known), _evaluate(expr.rhs, known)
    if lhs is None or rhs is None:
        return None
    if isinstance(expr, AffineMod) and rhs < 1:
        raise ZeroDivisionError
    return wrap_integer(type(expr).compute(lhs, rhs), index)
