"""Pulls the ops that compute a map's operands into the map, and tidies its inputs."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

from pyir.dialects.builtin import (
    AffineAdd,
    AffineConstant,
    AffineDim,
    AffineExpr,
    AffineMap,
    AffineSymbol,
)
from pyir.dialects.common.indexing import constant_of
from pyir.ir import Result, Value

from .bounds import Bound, inputs_of
from .flattening import simplify_map, summands
from .index_ops import ApplyOp, DelinearizeIndexOp
from .validity import is_dimension, is_symbol

Bindings = dict[AffineExpr, Value[Any]]


@lru_cache(1024)
def _input(is_dim: bool, position: int) -> AffineExpr:
    return (AffineDim if is_dim else AffineSymbol)(position)


# Callers go through the same few maps again and again, with other values as operands.
@lru_cache(1024)
def _renamed(map: AffineMap, names: tuple[AffineExpr, ...], dims: int, symbols: int) -> AffineMap:
    return map.substitute(dict(zip(inputs_of(map), names)), dims, symbols)


@lru_cache(1024)
def _parts_of(map: AffineMap) -> frozenset[AffineExpr]:
    return frozenset(part for expr in map.results for part in expr.walk())


class Inputs:
    """The growing operand list of a map under construction."""

    def __init__(self) -> None:
        self.dims: Bindings = {}
        self.symbols: Bindings = {}

    def add(self, value: Value, as_dim: bool) -> AffineExpr:
        known = self.dims if as_dim else self.symbols
        known[input := _input(as_dim, len(known))] = value
        return input

    def include(self, bound: Bound) -> list[AffineExpr]:
        """Adds the operands of `bound`, and returns its results in terms of the new inputs."""
        map, operands = bound
        names = [self.add(value, at < map.dim_count) for at, value in enumerate(operands)]
        return list(self.rename(map, names).map.results)

    def rename(self, map: AffineMap, names: Sequence[AffineExpr]) -> Bound:
        """`map` over these inputs, with `names` in the place of its own."""
        renamed = _renamed(map, tuple(names), len(self.dims), len(self.symbols))
        return Bound(renamed, (*self.dims.values(), *self.symbols.values()))

    def bind(self, results: Sequence[AffineExpr]) -> Bound:
        map = AffineMap(len(self.dims), len(self.symbols), results)
        return Bound(map, (*self.dims.values(), *self.symbols.values()))


def compose(bound: Bound) -> Bound:
    """An equal map, simplified, none of whose operands comes from `affine.apply`."""
    if any(isinstance(v.producer, (ApplyOp, DelinearizeIndexOp)) for v in bound.operands):
        bound = _inline_producers(bound)
    map, operands = tidy(bound)
    return Bound(simplify_map(map), operands)


def _inline_producers(bound: Bound) -> Bound:
    inputs = Inputs()
    results: list[AffineExpr] = inputs.include(bound)
    next_dim = next_symbol = 0
    while next_dim < len(inputs.dims) or next_symbol < len(inputs.symbols):
        if next_dim < len(inputs.dims):
            value = inputs.dims[input := AffineDim(next_dim)]
            next_dim += 1
        else:
            value = inputs.symbols[input := AffineSymbol(next_symbol)]
            next_symbol += 1
        replacements: dict[AffineExpr, AffineExpr]
        match value:
            case ApplyOp(map, operands) if len(inputs.dims) + len(inputs.symbols) < _MOST_INPUTS:
                replacements = {input: inputs.include(Bound(map, operands))[0]}
            case Result(DelinearizeIndexOp() as op) if value is op.digits[-1]:
                replacements = _recombined(op, results, inputs)
            case _:
                continue
        results = [expr.substitute(replacements) for expr in results]
    return inputs.bind(results)


_MOST_INPUTS = 256
"""Where ops share producers, or feed themselves in a graph region, inlining has to stop."""


def _recombined(
    op: DelinearizeIndexOp, results: Sequence[AffineExpr], inputs: Inputs
) -> dict[AffineExpr, AffineExpr]:
    """Replacements for the sums that put all digits of `op` together again."""
    names = {value: input for input, value in (inputs.dims | inputs.symbols).items()}
    if op.dynamic_basis or not all(digit in names for digit in op.digits):
        return {}
    wanted: list[AffineExpr] = []
    stride = 1
    for digit, size in zip(reversed(op.digits), reversed(op.bounds)):
        wanted.append(names[digit] * stride)
        stride *= size if isinstance(size, int) else 1
    whole = None
    replacements: dict[AffineExpr, AffineExpr] = {}
    for expr in (part for result in results for part in result.walk()):
        if isinstance(expr, AffineAdd) and set(parts := summands(expr)).issuperset(wanted):
            are_dims = all(isinstance(names[digit], AffineDim) for digit in op.digits)
            whole = whole or inputs.add(op.linear_index, are_dims)
            for part in wanted:
                parts.remove(part)
            replacements[expr] = sum(parts, whole)
    return replacements


def tidy(bound: Bound) -> Bound:
    """Makes symbols of all operands that can be, and drops the unused, repeated and constant."""
    if not bound.operands:
        return bound
    symbols = set(filter(is_symbol, bound.operands))
    if symbols:
        bound = _reclassify(bound, AffineDim, symbols.__contains__)
    if not symbols.issuperset(bound.operands[bound.map.dim_count :]):
        bound = _reclassify(bound, AffineSymbol, lambda v: v not in symbols and is_dimension(v))
    used = _parts_of(bound.map)
    inputs, seen = Inputs(), dict[tuple[Value, bool], AffineExpr]()
    names = list(inputs_of(bound.map))
    for position, value in enumerate(bound.operands):
        key = value, position < bound.map.dim_count
        if (number := constant_of(value)) is not None:
            names[position] = AffineConstant(number)
        elif names[position] in used:
            names[position] = seen[key] = seen.get(key) or inputs.add(*key)
    return inputs.rename(bound.map, names)


def _reclassify(bound: Bound, kind: type, moves: Callable[[Value], bool]) -> Bound:
    """Turns the chosen inputs of one kind into the last inputs of the other."""
    bindings = bound.bindings
    moving = [input for input, value in bindings.items() if type(input) is kind and moves(value)]
    if not moving:
        return bound
    inputs = Inputs()
    renamed = {
        input: inputs.add(bindings[input], isinstance(input, AffineDim) != (input in moving))
        for input in sorted(bindings, key=moving.__contains__)
    }
    return inputs.rename(bound.map, [renamed[input] for input in bindings])
