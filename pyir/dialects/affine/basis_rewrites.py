"""Folds and canonical forms of `affine.delinearize_index` and `affine.linearize_index`."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod
from typing import Any

from pyir.dialects.arith import as_value
from pyir.dialects.builtin import AffineMap, AffineSymbol
from pyir.dialects.common.indexing import Mixed, constant_of, split_mixed, with_numbers
from pyir.ir import Builder, Result, Value
from pyir.rewrite import Rewriter, canonical, folds

from .builders import apply
from .flattening import ONE
from .index_ops import BasisOp, DelinearizeIndexOp, LinearizeIndexOp

_Bounds = Sequence[Mixed | None]


def _static(bounds: _Bounds) -> list[int] | None:
    sizes = [bound for bound in bounds if isinstance(bound, int)]
    return sizes if len(sizes) == len(bounds) else None


@folds
def make_basis_static(op: BasisOp) -> None:
    if (folded := with_numbers(op.basis, least=1)) != op.basis:
        dynamic, static = split_mixed(folded)
        op.update(dynamic_basis=dynamic, static_basis=static)


@folds
def fold_delinearize(op: DelinearizeIndexOp) -> Sequence[Value] | None:
    if len(op.digits) == 1:
        return [op.linear_index]
    rest, sizes = constant_of(op.linear_index), _static(op.bounds[1:])
    if rest is None or sizes is None or op.dynamic_basis or not op.digits:
        return None
    digits: list[int] = []
    for size in reversed(sizes):
        rest, digit = divmod(rest, size)
        digits.append(digit)
    return [as_value(digit) for digit in (rest, *reversed(digits))]


@folds
def fold_linearize(op: LinearizeIndexOp) -> Value | None:
    if len(op.digits) < 2:
        return op.digits[0] if op.digits else as_value(0)
    digits, sizes = _static([*map(constant_of, op.digits)]), _static(op.bounds[1:])
    if digits is None or sizes is None or op.dynamic_basis:
        return None
    return as_value(sum(digit * prod(sizes[i:]) for i, digit in enumerate(digits)))


@canonical
def drop_unit_digits(op: DelinearizeIndexOp, rewriter: Rewriter) -> Sequence[Value] | None:
    if 1 not in op.bounds:
        return None
    kept = [bound for bound in op.bounds if bound != 1]
    digits = iter(rewriter(DelinearizeIndexOp.of(op.linear_index, kept)).digits if kept else ())
    return [as_value(0) if bound == 1 else next(digits) for bound in op.bounds]


def _leading_digits(
    op: DelinearizeIndexOp, count: int, source: LinearizeIndexOp, taken: int
) -> Sequence[Value]:
    """All but the last `count` digits of `op`, from all but the last `taken` of `source`."""
    head = LinearizeIndexOp.of(source.digits[:-taken], source.bounds[:-taken], disjoint=True)
    return DelinearizeIndexOp.of(head, op.bounds[:-count]).digits


@canonical
def cancel_common_tail(op: DelinearizeIndexOp) -> Sequence[Value] | None:
    """Trailing digits come back as they went in, if they are in range and have the same bounds."""
    source = op.linear_index.producer
    if not isinstance(source, LinearizeIndexOp) or not source.disjoint:
        return None
    count = _common_length(op.basis[::-1], source.basis[::-1])
    if not count:
        return None
    if op.bounds == source.bounds:
        return source.digits
    return [*_leading_digits(op, count, source, count), *source.digits[-count:]]


@canonical
def split_last_digit(op: DelinearizeIndexOp) -> Sequence[Value] | None:
    """Trailing digits that together span the last linearized one depend on that alone."""
    source = op.linear_index.producer
    if not isinstance(source, LinearizeIndexOp) or not source.disjoint or not source.basis:
        return None
    for count in range(1, len(op.basis) + 1):
        if (sizes := _static(op.basis[-count:])) and prod(sizes) == source.basis[-1]:
            head = _leading_digits(op, count, source, 1)
            return [*head, *DelinearizeIndexOp.of(source.digits[-1], sizes).digits]
    return None


def _common_length(first: Sequence[object], second: Sequence[object]) -> int:
    differences = (i for i, (a, b) in enumerate(zip(first, second)) if a != b)
    return next(differences, min(len(first), len(second)))


@canonical
def merge_delinearized_run(op: LinearizeIndexOp) -> Value | None:
    """Neighbouring digits of one index, with the same bounds, act as a single larger digit."""
    for start, digit in enumerate(op.digits):
        if not isinstance(digit, Result) or not isinstance(digit.owner, DelinearizeIndexOp):
            continue
        source, first = digit.owner, digit.index
        ours, theirs = op.bounds[start:], source.bounds[first:]
        is_unbounded = not first and (not start or (op.disjoint and theirs[0] is None))
        length = 1 + _common_length(
            [*zip(op.digits[start + 1 :], ours[1:])], [*zip(source.digits[first + 1 :], theirs[1:])]
        )
        if length < 2 or not (is_unbounded or ours[0] == theirs[0]):
            continue
        if length == len(source.digits):
            merged, size = source.linear_index, _product(Builder.before(op), ours[:length])
        elif isinstance(ours[0], Value) and ours[0] is not theirs[0]:
            continue  # That bound may not be defined yet where the digits are made.
        else:
            size = _product(Builder.before(source), ours[:length])
            merged = _regroup(source, first, ours[:length], size)
        digits = [*op.digits[:start], merged, *op.digits[start + length :]]
        return LinearizeIndexOp.of(digits, [*op.bounds[:start], size, *ours[length:]], op.disjoint)
    return None


def _regroup(op: DelinearizeIndexOp, first: int, run: _Bounds, size: Mixed | None) -> Value[Any]:
    """Has `op` make a run of its digits from one coarser digit, and returns that."""
    builder, end = Builder.before(op), first + len(run)
    bounds = [*op.bounds[:first], size, *op.bounds[end:]]
    coarse = builder(DelinearizeIndexOp.of(op.linear_index, bounds)).digits
    fine = builder(DelinearizeIndexOp.of(coarse[first], run)).digits
    op.replace_with([*coarse[:first], *fine, *coarse[first + 1 :]])
    return coarse[first]


def _product(builder: Builder, bounds: _Bounds) -> Mixed | None:
    factors = [bound for bound in bounds if bound is not None]
    if len(factors) < len(bounds):
        return None
    symbols = map(AffineSymbol, range(len(factors)))
    return apply(builder, AffineMap(0, len(factors), [prod(symbols, start=ONE)]), factors)


@canonical
def drop_leading_zero(op: LinearizeIndexOp) -> Value | None:
    if not op.digits or constant_of(op.digits[0]) != 0:
        return None
    return LinearizeIndexOp.of(op.digits[1:], op.bounds[1:], op.disjoint)


@canonical
def drop_zero_digits(op: LinearizeIndexOp) -> Value | None:
    """A digit with a bound of 1 adds nothing, if it is known or promised to be within that."""
    kept = [
        (digit, bound)
        for digit, bound in zip(op.digits, op.bounds)
        if bound != 1 or not (op.disjoint or constant_of(digit) == 0)
    ]
    if len(kept) == len(op.digits):
        return None
    return LinearizeIndexOp.of([d for d, _ in kept], [b for _, b in kept], op.disjoint)
