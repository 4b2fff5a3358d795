"""Affine maps and integer sets."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any

from pyir.ir import Attribute, require

from .affine_exprs import (
    AffineAdd,
    AffineConstant,
    AffineDim,
    AffineExpr,
    AffineMul,
    AffineSymbol,
    as_affine,
)
from .types import MemRefLayout


def _check_inputs(exprs: Iterable[AffineExpr], dim_count: int, symbol_count: int) -> None:
    counts: dict[type, int] = {AffineDim: dim_count, AffineSymbol: symbol_count}
    parts: list[Any] = list(exprs)
    for part in parts:
        if (count := counts.get(part.__class__)) is not None:
            require(0 <= part.position < count, "use of an undeclared dimension or symbol")
        elif part.__class__ is not AffineConstant:
            parts += part.lhs, part.rhs


class AffineMap(MemRefLayout, name="affine_map"):
    dim_count: int
    symbol_count: int
    results: Sequence[AffineExpr]

    @classmethod
    def normalize(cls, dim_count: int, symbol_count: int, results: Any) -> tuple[Any, ...]:
        return dim_count, symbol_count, [as_affine(result) for result in results]

    def check(self) -> None:
        _check_inputs(self.results, self.dim_count, self.symbol_count)

    def alias_name(self) -> str | None:
        return "map"

    @staticmethod
    def of(function: Callable[..., Iterable[AffineExpr | int]], symbol_count: int = 0) -> AffineMap:
        """`AffineMap.of(lambda i, j: (j, i + 1))`. The last parameters are the symbols."""
        dim_count = function.__code__.co_argcount - symbol_count
        inputs = [*map(AffineDim, range(dim_count)), *map(AffineSymbol, range(symbol_count))]
        return AffineMap(dim_count, symbol_count, [as_affine(r) for r in function(*inputs)])

    @staticmethod
    @lru_cache
    def identity(rank: int) -> AffineMap:
        return AffineMap.permutation(range(rank))

    @staticmethod
    def permutation(order: Sequence[int]) -> AffineMap:
        return AffineMap(len(order), 0, [AffineDim(position) for position in order])

    @staticmethod
    def constant(*values: int) -> AffineMap:
        return AffineMap(0, 0, [AffineConstant(value) for value in values])

    @property
    def input_count(self) -> int:
        return self.dim_count + self.symbol_count

    @property
    def is_identity(self) -> bool:
        return self.results == AffineMap.identity(self.dim_count).results

    @property
    def is_projected_permutation(self) -> bool:
        """Whether the results are distinct dimensions."""
        dims = {result for result in self.results if isinstance(result, AffineDim)}
        return not self.symbol_count and len(dims) == len(self.results)

    @property
    def is_permutation(self) -> bool:
        return self.is_projected_permutation and len(self.results) == self.dim_count

    @property
    def is_constant(self) -> bool:
        return all(isinstance(result, AffineConstant) for result in self.results)

    def evaluate(self, dims: Sequence[int] = (), symbols: Sequence[int] = ()) -> tuple[int, ...]:
        return tuple(result.evaluate(dims, symbols) for result in self.results)

    def substitute(
        self,
        replacements: Mapping[AffineExpr, AffineExpr | int],
        dim_count: int | None = None,
        symbol_count: int | None = None,
    ) -> AffineMap:
        """Substitutes in each result. The new map has the same inputs unless counts are given."""
        return AffineMap(
            self.dim_count if dim_count is None else dim_count,
            self.symbol_count if symbol_count is None else symbol_count,
            [result.substitute(replacements) for result in self.results],
        )

    def compose(self, inner: AffineMap) -> AffineMap:
        """`self` applied to the results of `inner`, whose symbols follow those of `self`."""
        require(self.dim_count == len(inner.results), "composed maps must agree in rank")
        own, total = self.symbol_count, self.symbol_count + inner.symbol_count
        shift: dict[AffineExpr, AffineExpr] = {
            AffineSymbol(i): AffineSymbol(own + i) for i in range(inner.symbol_count)
        }
        results = [result.substitute(shift) for result in inner.results]
        dims = map(AffineDim, range(self.dim_count))
        return self.substitute(dict(zip(dims, results)), inner.dim_count, total)

    def inverse_permutation(self) -> AffineMap | None:
        """Maps the results back to the dimensions; None unless each dimension is a result."""
        dims = AffineMap.identity(self.dim_count).results
        if not all(dim in self.results for dim in dims):
            return None
        return AffineMap(len(self.results), 0, [AffineDim(self.results.index(d)) for d in dims])

    def check_shape(self, shape: Sequence[int]) -> None:
        require(
            self.dim_count == len(shape),
            f"memref layout mismatch between rank and affine map: {len(shape)} != {self.dim_count}",
        )

    def strides_and_offset(self) -> tuple[tuple[int | None, ...], int | None] | None:
        if len(self.results) != 1:
            return None
        strides: list[AffineExpr] = [AffineConstant(0)] * self.dim_count
        offset: AffineExpr = AffineConstant(0)
        pending: list[tuple[AffineExpr, AffineExpr]] = [(self.results[0], AffineConstant(1))]
        while pending:
            term, factor = pending.pop()
            match term:
                case AffineDim(position):
                    strides[position] += factor
                case AffineConstant() | AffineSymbol():
                    offset += term * factor
                case AffineAdd(lhs, rhs):
                    pending += (lhs, factor), (rhs, factor)
                case AffineMul(lhs, rhs) if rhs.is_symbolic:
                    pending.append((lhs, factor * rhs))
                case _:
                    return None
        *known, start = (
            e.value if isinstance(e, AffineConstant) else None for e in [*strides, offset]
        )
        return tuple(known), start


class IntegerSet(Attribute, name="affine_set"):
    """The points where every constraint is `>= 0`, or `== 0` if it is marked as an equality."""

    dim_count: int
    symbol_count: int
    constraints: Sequence[AffineExpr]
    equalities: Sequence[bool]

    @classmethod
    def normalize(cls, dims: int, symbols: int, constraints: Any, equal: Any) -> tuple[Any, ...]:
        if not constraints:
            return dims, symbols, [AffineConstant(0)], [True]
        return dims, symbols, [as_affine(constraint) for constraint in constraints], equal

    def check(self) -> None:
        require(len(self.constraints) == len(self.equalities), "each constraint needs one flag")
        _check_inputs(self.constraints, self.dim_count, self.symbol_count)

    def alias_name(self) -> str | None:
        return "set"

    @property
    def input_count(self) -> int:
        return self.dim_count + self.symbol_count

    def contains(self, dims: Sequence[int] = (), symbols: Sequence[int] = ()) -> bool:
        values = (constraint.evaluate(dims, symbols) for constraint in self.constraints)
        return all(v == 0 if equal else v >= 0 for v, equal in zip(values, self.equalities))
