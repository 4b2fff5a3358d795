"""Repeats the body of a counted loop, so that it makes fewer trips."""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce
from math import gcd
from typing import Any

from pyir.dialects import affine, arith, memref, scf, tensor
from pyir.dialects.affine import Bound
from pyir.dialects.affine.bounds import concatenate
from pyir.dialects.builtin import AffineConstant, AffineDim, AffineMap, FunctionLike, index
from pyir.dialects.common.indexing import constant_of
from pyir.ir import Builder, Value
from pyir.rewrite import Rewriter

MAX_UNROLLED_OPS = 1_000_000

_Loop = scf.ForOp | affine.ForOp


def unroll(loop: scf.ForOp | affine.ForOp, factor: int) -> None:
    """Has each trip do the work of `factor`, and adds a loop for the trips that are left over.

    A loop that then makes one trip gives way to its body. Raises `VerifyError`, with the loop
    unchanged, if it cannot be unrolled.
    """
    if factor < 1:
        raise loop.error("needs a positive unroll factor")
    if factor * len(list(loop.body.walk())) > MAX_UNROLLED_OPS and len(loop.body.ops) > 1:
        raise loop.error(f"would have more than {MAX_UNROLLED_OPS} ops when unrolled")
    if isinstance(loop, scf.ForOp):
        _unroll_scf(loop, factor)
    else:
        _unroll_affine(loop, factor)


def _add_remainder(loop: Any) -> Any:
    """A copy of the loop that follows it and goes on from its results."""
    rest = Builder.after(loop).clone(loop)
    for own, final in zip(loop.results, rest.results):
        own.replace_all_uses_with(final)
    rest.update(inits=loop.results)
    return rest


def _repeat_body(loop: _Loop, factor: int, counter: Callable[[Builder, int], Value]) -> None:
    """`counter` gives the induction variable of the copy that is so many trips ahead."""
    *ops, terminator = loop.body.ops
    builder = Builder(loop.body.entry, terminator, loop)
    yielded = carried = loop.yielded
    is_counted = bool(loop.induction_variable.users)
    for trip in range(1, factor):
        mapping: dict[Any, Any] = dict(zip(loop.iter_args, carried))
        if is_counted:
            mapping[loop.induction_variable] = counter(builder, trip)
        for op in ops:
            builder.clone(op, mapping)
        carried = [mapping.get(value, value) for value in yielded]
    terminator.set_operands(carried)


def _replace_with_body(loop: _Loop, counter: Value) -> None:
    loop.replace_with(Rewriter.before(loop).inline(loop.body.entry, [counter, *loop.inits]))


def _unroll_scf(loop: scf.ForOp, factor: int) -> None:
    if len(loop.body.ops) == 1:
        return
    builder, step, type = Builder.before(loop), loop.step, loop.step.type
    first, stride, trips = constant_of(loop.lower_bound), constant_of(step), loop.trip_count
    half = 1 << type.width >> 1
    greatest = 2 * half - 1 if loop.is_unsigned else half - 1
    if stride is not None and not 0 < (stride := stride % (2 * half)) <= greatest:
        raise loop.error("needs a positive step to be unrolled")
    if first is None or stride is None or trips is None:
        if (stride or 1) * factor > greatest:
            raise loop.error(f"would have a step that does not fit in '{type}'")
        split, long_step = _dynamic_split(builder, loop, factor)
        main_trips = spare_trips = None
    else:
        main_trips, spare_trips = divmod(trips, factor)
        split = loop.upper_bound
        if spare_trips:
            split = builder(arith.constant(first + main_trips * factor * stride, type))
        # A step that does not fit is never taken: the loop makes one trip at most.
        needs_step = factor > 1 and stride * factor <= greatest
        long_step = builder(arith.constant(stride * factor, type)) if needs_step else step
        if main_trips > 1 and factor > 1 and not needs_step:
            raise loop.error(f"would have a step that does not fit in '{type}'")
    if spare_trips != 0:
        rest = _add_remainder(loop)
        rest.update(lower_bound=split)
        if spare_trips == 1:
            _replace_with_body(rest, split)
    if main_trips == 0 and factor > 1:
        loop.replace_with(loop.inits)
        return
    loop.update(upper_bound=split, step=long_step)

    def counter(inside: Builder, trip: int) -> Value:
        return inside(
            arith.AddIOp(loop.induction_variable, arith.MulIOp(step, arith.constant(trip, type)))
        )

    _repeat_body(loop, factor, counter)
    if main_trips == 1:
        _replace_with_body(loop, loop.lower_bound)


def _dynamic_split(builder: Builder, loop: scf.ForOp, factor: int) -> tuple[Value[Any], Value[Any]]:
    """Where the full groups of trips end, and the step from one group to the next."""
    lower, upper, step, type = loop.lower_bound, loop.upper_bound, loop.step, loop.step.type
    distance = builder(arith.SubIOp(upper, lower))
    is_wide_enough = type.width >= 64 or constant_of(lower) == 0
    if constant_of(step) == 1 and is_wide_enough and not loop.is_unsigned:
        # A negative count is harmless here: both loops are then empty.
        rounded = arith.AddIOp(distance, arith.SubIOp(step, arith.constant(1, type)))
        trips, remainder = builder(arith.DivUIOp(rounded, step)), arith.RemSIOp
    else:
        below = arith.CmpIPredicate.ULT if loop.is_unsigned else arith.CmpIPredicate.SLT
        covered = arith.SelectOp(
            arith.CmpIOp(below, lower, upper), distance, arith.constant(0, type)
        )
        trips, remainder = builder(arith.CeilDivUIOp(covered, step)), arith.RemUIOp
    group = builder(arith.constant(factor, type))
    grouped = arith.SubIOp(trips, remainder(trips, group))
    split = builder(arith.AddIOp(lower, arith.MulIOp(grouped, step)))
    return split, builder(arith.MulIOp(step, group))


def _unroll_affine(loop: affine.ForOp, factor: int) -> None:
    step = loop.step
    if factor > 1 and len(loop.body.ops) > 1:
        counts = _trip_counts(loop)
        known = counts and _least_constant(counts)
        if counts is None or step * factor >= 2**63 or (known is not None and known < factor):
            raise loop.error(f"cannot be unrolled {factor} times")
        divisor = reduce(gcd, (each.largest_known_divisor() for each in counts.map.results))
        if divisor % factor:
            _split_affine(loop, counts, factor)
        loop.update(step=step * factor)

        def counter(inside: Builder, trip: int) -> Value:
            ahead = AffineMap(1, 0, [AffineDim(0) + trip * step])
            return inside(affine.ApplyOp(ahead, [loop.induction_variable]))

        _repeat_body(loop, factor, counter)
    elif factor > 1:
        return
    _promote_single_trip(loop)


def _trip_counts(loop: affine.ForOp) -> Bound | None:
    """One for each upper bound. The least is the loop's, unless it is negative."""
    if len(loop.lower_map.results) != 1 or loop.step < 1:
        return None
    if loop.trip_count is not None:
        return Bound.of(loop.trip_count)
    both = affine.compose(concatenate([loop.upper_bound, loop.lower_bound]))
    *uppers, lower = both.map.results
    spans = affine.compose(both.with_results(upper - lower for upper in uppers))
    return spans.with_results(span.ceildiv(loop.step) for span in spans.map.results)


def _least_constant(counts: Bound) -> int | None:
    return min(counts.map.evaluate()) if counts.map.is_constant else None


def _split_affine(loop: affine.ForOp, counts: Bound, factor: int) -> None:
    if len(counts.map.results) != 1:
        raise loop.error("has several upper bounds, so that no loop can take the remaining trips")
    both = concatenate([loop.lower_bound, counts])
    lower, trips = both.map.results
    end = lower + (trips - trips % factor) * loop.step
    split = affine.compose(both.with_results([end]))
    # With an upper bound below the lower one, the split lies further below still.
    start = split if _is_natural(counts) else affine.compose(both.with_results([end, lower]))
    rest = _add_remainder(loop)
    rest.update(lower_map=start.map, lower_operands=start.operands)
    _promote_single_trip(rest)
    loop.update(upper_map=split.map, upper_operands=split.operands)


def _is_natural(count: Bound) -> bool:
    """Whether it is made of nothing but sizes and numbers that are not negative."""
    parts = count.map.results[0].walk()
    return all(part.value >= 0 for part in parts if isinstance(part, AffineConstant)) and all(
        isinstance(value, tensor.DimOp | memref.DimOp) for value in count.operands
    )


def _promote_single_trip(loop: affine.ForOp) -> None:
    counts = _trip_counts(loop)
    if counts is None or _least_constant(counts) != 1:
        return
    lower, counter = loop.lower_bound, loop.induction_variable
    if not counter.users:
        start: Value = counter
    elif lower.constant is not None:
        scope = loop.enclosing(FunctionLike)
        builder = Builder.at_start(scope.body.entry) if scope else Builder.before(loop)
        start = builder(arith.constant(lower.constant, index))
    else:
        start = (
            lower.operands[0]
            if lower.map.is_identity and not lower.map.symbol_count
            else affine.ApplyOp(*lower)
        )
    _replace_with_body(loop, start)
