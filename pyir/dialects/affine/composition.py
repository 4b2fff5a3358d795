"""Pulls the ops that compute a map's operands into the map, and tidies its inputs."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from pyir.dialects._indexing import constant_of
from pyir.dialects.builtin import (
    AffineAdd,
    AffineConstant,
    AffineDim,
    AffineExpr,
    AffineMap,
    AffineSymbol,
)
from pyir.ir import Result, Value

from .bounds import Bound
from .flattening import simplify_map, summands
from .index_ops import ApplyOp, DelinearizeIndexOp
from .validity import is_dimension, is_symbol

Bindings = dict[AffineExpr, Value[Any]]


class Inputs:
    """The growing operand list of a map under construction."""

    def __init__(self) -> None:
        self.dims: Bindings = {}
        self.symbols: Bindings = {}

    def add(self, value: Value, as_dim: bool) -> AffineExpr:
        kind, known = (AffineDim, self.dims) if as_dim else (AffineSymbol, self.symbols)
        known[input := kind(len(known))] = value
        return input

    def include(self, bound: Bound) -> list[AffineExpr]:
        """Adds the operands of `bound`, and returns its results in terms of the new inputs."""
        renamed = {
            input: self.add(value, isinstance(input, AffineDim))
            for input, value in bound.bindings.items()
        }
        return [expr.substitute(renamed) for expr in bound.map.results]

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
    bound = _reclassify(bound, AffineDim, is_symbol)
    bound = _reclassify(bound, AffineSymbol, lambda v: not is_symbol(v) and is_dimension(v))
    used = {part for expr in bound.map.results for part in expr.walk()}
    inputs, seen = Inputs(), dict[tuple[Value, bool], AffineExpr]()
    renamed: dict[AffineExpr, AffineExpr] = {}
    for input, value in bound.bindings.items():
        key = value, isinstance(input, AffineDim)
        if (number := constant_of(value)) is not None:
            renamed[input] = AffineConstant(number)
        elif input in used:
            renamed[input] = seen[key] = seen.get(key) or inputs.add(*key)
    return inputs.bind([expr.substitute(renamed) for expr in bound.map.results])


def _reclassify(bound: Bound, kind: type, moves: Callable[[Value], bool]) -> Bound:
    """Turns the chosen inputs of one kind into the last inputs of the other."""
    bindings = bound.bindings
    moving = [input for input, value in bindings.items() if type(input) is kind and moves(value)]
    if not moving:
        return bound
    inputs = Inputs()
    renamed = {
        input: inputs.add(bindings[input], isinstance(input, AffineDim) != (input in moving))
        for input in sorted(bindings, key=lambda input: input in moving)
    }
    return inputs.bind([expr.substitute(renamed) for expr in bound.map.results])
