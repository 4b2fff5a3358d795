"""Canonical forms of `scf.parallel` and `scf.forall`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, TypeVar

from pyir.dialects import arith
from pyir.dialects.builtin import index
from pyir.dialects.common.indexing import Mixed, with_numbers
from pyir.ir import Builder, Value
from pyir.rewrite import Rewriter, canonical

from .bounds import trip_count
from .editing import more_static_tensor, retype
from .forall import ForallOp
from .parallel import ParallelOp

_Item = TypeVar("_Item")


def _trip_counts(op: ParallelOp | ForallOp) -> list[int | None]:
    return list(map(trip_count, op.lower_bounds, op.upper_bounds, op.steps))


def _repeating(items: Sequence[_Item], counts: Sequence[int | None]) -> list[_Item]:
    return [item for item, count in zip(items, counts) if count != 1]


def _pin_single_trips(op: ParallelOp | ForallOp, counts: Sequence[int | None]) -> list[Value]:
    """Puts lower bounds in the place of induction variables that never advance; returns those."""
    pinned: list[Value] = []
    lower_bounds: Sequence[Mixed] = op.lower_bounds
    for counter, lower, count in zip(op.induction_variables, lower_bounds, counts):
        if count == 1:
            pinned.append(counter)
            if counter.users:
                if isinstance(lower, int):
                    lower = Builder.before(op)(arith.constant(lower, index))
                counter.replace_all_uses_with(lower)
    return pinned


@canonical
def drop_trivial_dimensions(op: ParallelOp, rewriter: Rewriter) -> Sequence[Value] | None:
    counts = _trip_counts(op)
    if 0 in counts:
        return op.inits
    if 1 not in counts:
        return None
    op.body.entry.erase_arguments(_pin_single_trips(op, counts))
    if op.induction_variables:
        fields = ("lower_bounds", "upper_bounds", "steps")
        op.update(**{name: _repeating(getattr(op, name), counts) for name in fields})
        op.attributes.clear()
        return None
    reduce = op.reduce_op
    inside = Rewriter.before(reduce)
    results = [
        inside.inline(region.entry, [init, value])[0]
        for region, init, value in zip(reduce.reductions, op.inits, reduce.values)
    ]
    rewriter.inline(op.body.entry)
    return results


@canonical
def merge_nested_loops(op: ParallelOp) -> None:
    body = op.body.entry
    inner = body.first_op
    if not isinstance(inner, ParallelOp) or inner.next_op is not body.last_op:
        return
    if op.inits or inner.inits or any(bound.owner is body for bound in inner.operands):
        return
    op.update(
        lower_bounds=[*op.lower_bounds, *inner.lower_bounds],
        upper_bounds=[*op.upper_bounds, *inner.upper_bounds],
        steps=[*op.steps, *inner.steps],
    )
    counters = [body.add_argument(counter.type) for counter in inner.induction_variables]
    inner.replace_with(Rewriter.before(inner).inline(inner.body.entry, counters))
    op.attributes.clear()


@canonical
def measure_outputs(op: ForallOp) -> None:
    """A result is as large as its output, whose size is known without running the loop."""
    for result, output in zip(op.results, op.outputs):
        if any(user.name == "tensor.dim" for user in result.users):
            result.replace_uses_with(output, lambda user: user.name == "tensor.dim")


@canonical
def share_uncast_outputs(op: ForallOp) -> None:
    found = {
        i: source for i, output in enumerate(op.outputs) if (source := more_static_tensor(output))
    }
    if not found:
        return
    sources, arguments = list(found.values()), op.output_args
    destinations = [(each, each.updated_output) for each in op.combining_ops]
    op.update(outputs=[found.get(i, output) for i, output in enumerate(op.outputs)])
    retype([arguments[i] for i in found], sources, Builder.at_start(op.body.entry))
    retype([op.results[i] for i in found], sources, Builder.after(op))
    for each, argument in destinations:
        each.update(dest=argument)
    op.attributes.clear()


@canonical
def make_bounds_static(op: ForallOp) -> None:
    bounds = [op.lower_bounds, op.upper_bounds, op.steps]
    if (folded := [with_numbers(each) for each in bounds]) != bounds:
        op.set_bounds(*folded)


@canonical
def drop_idle_outputs(op: ForallOp) -> None:
    """An output that nothing writes, or whose result nothing reads, need not be shared."""
    writers = op.combining_ops
    written = {each.updated_output for each in writers}
    idle = {
        argument: (output, result)
        for argument, output, result in zip(op.output_args, op.outputs, op.results)
        if not result.users or argument not in written
    }
    if not idle:
        return
    for each in writers:
        if each.updated_output in idle:
            each.erase()
    for argument, (output, result) in idle.items():
        argument.replace_all_uses_with(output)
        result.replace_all_uses_with(output)
    op.update(
        outputs=[v for v, argument in zip(op.outputs, op.output_args) if argument not in idle]
    )
    op.body.entry.erase_arguments(idle)
    op.erase_results([result for _, result in idle.values()])
    op.attributes.clear()


@canonical
def drop_trivial_threads(op: ForallOp, rewriter: Rewriter) -> Sequence[Value] | None:
    """Dimensions that are mapped to processors stay, however few trips they make."""
    counts = _trip_counts(op)
    if 0 in counts and not op.mapping:
        return op.outputs
    pinned = _pin_single_trips(op, counts)
    if op.mapping:
        return None
    if len(pinned) == len(counts):
        return _inline_sole_trip(op, rewriter)
    if pinned:
        op.body.entry.erase_arguments(pinned)
        op.set_bounds(
            *(_repeating(b, counts) for b in (op.lower_bounds, op.upper_bounds, op.steps))
        )
    return None


def _inline_sole_trip(op: ForallOp, rewriter: Rewriter) -> Sequence[Value] | None:
    from pyir.dialects import tensor

    body = op.body.entry
    slices = [each for each in op.combining_ops if isinstance(each, tensor.ParallelInsertSliceOp)]
    if len(slices) != len(op.combining_ops):
        return None
    inside = Builder.before(body.terminator)
    latest: dict[Value, Value[Any]] = dict(zip(op.output_args, op.outputs))
    for each in slices:
        window = each.offsets, each.sizes, each.strides
        latest[each.dest] = inside(tensor.InsertSliceOp.of(each.source, latest[each.dest], *window))
    body.erase_arguments(op.induction_variables)
    rewriter.inline(body, op.outputs)
    return list(latest.values())
