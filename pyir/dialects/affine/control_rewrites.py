"""Folds and canonical forms of `affine.for`, `affine.parallel` and `affine.if`."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from itertools import groupby

from pyir.dialects.builtin import AffineConstant, AffineMap, IntegerSet
from pyir.dialects.common.structured import only_yields
from pyir.ir import Value
from pyir.rewrite import Rewriter, canonical, folds

from .bounds import Bound
from .composition import compose, tidy
from .control_ops import ForOp, IfOp
from .index_ops import ApplyOp
from .parallel import ParallelOp
from .ranges import Ranges


def _folded(bound: Bound, choose: Callable[[Iterable[int]], int]) -> Bound:
    try:
        numbers = bound.evaluate()
    except ZeroDivisionError:
        return bound
    known = [number for number in numbers if number is not None]
    return Bound.of(choose(known)) if len(known) == len(numbers) else bound


def _without_repeats(bound: Bound) -> Bound:
    return bound.with_results(expr for expr, _ in groupby(bound.map.results))


@folds
def simplify_bounds(op: ForOp) -> None:
    lower, upper = _folded(op.lower_bound, max), _folded(op.upper_bound, min)
    lower = _without_repeats(Ranges(tidy(compose(lower))).contenders(1))
    upper = _without_repeats(tidy(compose(Ranges(upper).contenders(-1))))
    if (lower, upper) != (op.lower_bound, op.upper_bound):
        op.update(
            lower_map=lower.map,
            lower_operands=lower.operands,
            upper_map=upper.map,
            upper_operands=upper.operands,
        )


@folds
def skip_idle_loop(op: ForOp) -> Sequence[Value] | None:
    """The results of a loop that never runs, or that only yields."""
    count = op.trip_count
    if not op.results:
        return None
    if count == 0:
        return op.inits
    if not only_yields(op.body) or op.induction_variable in op.yielded:
        return None
    if list(op.yielded) == op.iter_args:
        return op.inits
    inits = dict[Value, Value](zip(op.iter_args, op.inits))
    shuffles = any(v in inits and v is not own for v, own in zip(op.yielded, op.iter_args))
    if count is None or (count > 1 and shuffles):
        return None
    return [inits.get(value, value) for value in op.yielded]


@folds
def compose_parallel_bounds(op: ParallelOp) -> None:
    lower, upper = compose(op.lower_bounds), compose(op.upper_bounds)
    if (lower, upper) != (op.lower_bounds, op.upper_bounds):
        inputs = [*lower.operands, *upper.operands]
        op.update(lower_map=lower.map, upper_map=upper.map, inputs=inputs)


@folds
def compose_condition(op: IfOp) -> None:
    old = op.condition
    bound = Bound(AffineMap(old.dim_count, old.symbol_count, old.constraints), op.inputs)
    if any(isinstance(operand.producer, ApplyOp) for operand in op.inputs):
        bound = compose(bound)
    map, inputs = tidy(bound)
    new = IntegerSet(map.dim_count, map.symbol_count, map.results, old.equalities)
    if (new, inputs) != (old, op.inputs):
        op.update(condition=new, inputs=inputs)


@canonical
def erase_empty_else(op: IfOp) -> None:
    if op.has_idle_else:
        op.else_region.clear()


@canonical
def take_known_branch(op: IfOp, rewriter: Rewriter) -> Sequence[Value] | None:
    """`0 == 0` and `1 == 0` are how sets say "everywhere" and "nowhere"."""
    match op.condition.constraints, op.condition.equalities:
        case [AffineConstant(0 | 1 as number)], [True]:
            region = op.regions[number]
            return () if region.is_empty else rewriter.inline(region.entry)
        case _:
            return None
