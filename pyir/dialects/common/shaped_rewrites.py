"""The reasoning that the rewrites of tensors and of memrefs share."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from itertools import chain
from operator import add
from typing import Any, TypeAlias

from pyir.dialects import arith
from pyir.dialects.arith import as_value
from pyir.dialects.builtin import DYNAMIC, AffineMap, ShapedType
from pyir.dialects.common.indexing import Mixed, constant_of, with_numbers
from pyir.dialects.common.shaped import (
    Collapse,
    Dim,
    Expand,
    Groups,
    Reassociation,
    Window,
    overrun,
)
from pyir.ir import Builder, Value
from pyir.rewrite import folds

Bounds: TypeAlias = tuple[list[Mixed], list[Mixed], list[Mixed]]
Reshape: TypeAlias = tuple[Value[Any], Groups, Sequence[Mixed] | None]
"""A source, its groups, and the sizes to expand it to; None to collapse it."""


def sum_of(builder: Builder, *terms: Mixed) -> Mixed:
    """A number, one of `terms`, or a new `affine.apply`."""
    from pyir.dialects import affine  # Few rewrites need it, and it takes time to load.

    return affine.apply(builder, reduce(add, AffineMap.identity(len(terms)).results), terms)


def are_equal(first: Sequence[Mixed], second: Sequence[Mixed]) -> bool:
    return with_numbers(first) == with_numbers(second)


def folded_sizes(sizes: Sequence[Mixed]) -> list[Mixed] | None:
    """None unless some of `sizes` are constants that can become numbers."""
    folded = with_numbers(sizes, least=0)
    return None if folded == list(sizes) else folded


def folded_window(op: Window, whole: ShapedType) -> Bounds | None:
    """None unless some of its constants can become numbers, and it then stays within `whole`."""
    offsets, sizes, strides = window = op.window
    folded = with_numbers(offsets, 0), with_numbers(sizes, 0), with_numbers(strides)
    return folded if folded != window and overrun(whole.shape, *folded) is None else None


def same_window(first: Window, second: Window) -> bool:
    return all(map(are_equal, first.window, second.window))


def starts_densely(op: Window) -> bool:
    """Whether all offsets are 0, and all strides 1."""
    offsets, strides = {*map(constant_of, op.offsets)}, {*map(constant_of, op.strides)}
    return offsets <= {0} and strides <= {1}


def covers(op: Window, whole: ShapedType) -> bool:
    return whole.has_static_shape and are_equal(op.sizes, whole.shape) and starts_densely(op)


@folds
def fold_static_dim(op: Dim) -> Value | None:
    if (dimension := op.dimension) is None or op.source.type.shape[dimension] == DYNAMIC:
        return None
    return as_value(op.source.type.shape[dimension])


@folds
def fold_round_trip(op: Reassociation) -> Value | None:
    """A reshape that changes nothing, or that undoes another."""
    type: Any = op.result.type
    inner = op.source.producer
    if op.source.type is type:
        return op.source
    if not isinstance(inner, Collapse if isinstance(op, Expand) else Expand):
        return None
    groups = op.reassociation
    if 0 in type.shape and not type.has_static_shape:
        return None  # No elements are left to pin the other sizes down.
    is_exact = type.dynamic_count < 2 or (
        groups == inner.reassociation
        and (isinstance(op, Collapse) or all(_unknowns(type.shape, group) < 2 for group in groups))
    )
    return inner.source if is_exact and inner.source.type is type else None


def _unknowns(shape: Sequence[int], group: Sequence[int]) -> int:
    return sum(shape[position] == DYNAMIC for position in group)


def single_reshape(op: Reassociation) -> Reshape | None:
    """One reshape that does what `op` and the reshape before it do, if there is one."""
    inner = op.source.producer
    if not isinstance(inner, Reassociation):
        return None
    source, first, second = inner.source, inner.reassociation, op.reassociation
    result: Any = op.result.type
    grows = source.type.rank < result.rank
    groups: Groups | None
    sizes = op.sizes if isinstance(op, Expand) and grows else None
    if isinstance(op, Expand) == isinstance(inner, Expand):
        coarse, fine = (first, second) if isinstance(op, Expand) else (second, first)
        groups = [[*chain(*[fine[position] for position in group])] for group in coarse]
    elif not (first or second) and isinstance(op, Expand):  # All sizes are 1.
        few, many = sorted((source.type.rank, result.rank))
        groups = _join([1] * many, range(many), [1] * few)
    elif isinstance(inner, Expand):
        groups = _coarsening(*((second, first) if grows else (first, second)))
        sizes = [_product([inner.sizes[i] for i in group]) for group in second] if grows else None
    elif grows:
        groups = _regrouping(result.shape, second, source.type.shape, first)
    else:
        groups = _regrouping(source.type.shape, first, result.shape, second)
    return None if groups is None else (source, groups, sizes)


def _product(sizes: Sequence[Mixed]) -> Mixed:
    values = [size for size in sizes if isinstance(size, Value)]
    number = reduce(int.__mul__, [size for size in sizes if isinstance(size, int)], 1)
    factors = [*values, *[as_value(number)] * (number != 1)]
    return reduce(arith.MulIOp, factors) if values else number


def _coarsening(fine: Groups, coarse: Groups) -> Groups | None:
    """Which of the `fine` groups make up each `coarse` one; both divide the same dimensions."""
    ends = {group[-1]: position for position, group in enumerate(fine)}
    if not all(group[-1] in ends for group in coarse):
        return None
    return [[ends[position] for position in group if position in ends] for group in coarse]


def _regrouping(
    fine: Sequence[int], fine_groups: Groups, coarse: Sequence[int], coarse_groups: Groups
) -> Groups | None:
    """Groups that join the shape `fine` into `coarse`. Their given groups hold as many elements."""
    found: list[Sequence[int]] = []
    for ours, theirs in zip(fine_groups, coarse_groups):
        sizes = [coarse[position] for position in theirs]
        if sizes.count(DYNAMIC) > 1 or (groups := _join(fine, ours, sizes)) is None:
            return None
        found += groups
    return found if len(found) == len(coarse) else None


def _join(shape: Sequence[int], positions: Sequence[int], sizes: Sequence[int]) -> Groups | None:
    """Splits `positions` into runs whose sizes in `shape` multiply to `sizes`."""
    if not sizes:
        return None if positions else []
    product = 1
    for count, position in enumerate(positions, 1):
        product = DYNAMIC if DYNAMIC in (product, shape[position]) else product * shape[position]
        if product == sizes[0] and (rest := _join(shape, positions[count:], sizes[1:])) is not None:
            return [positions[:count], *rest]
    return None
