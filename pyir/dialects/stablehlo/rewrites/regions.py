"""Simpler forms of reductions, sorts, loops and branches."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from pyir.dialects.builtin import DYNAMIC, DenseElementsAttr, TensorType
from pyir.dialects.stablehlo import (
    AndOp,
    BroadcastInDimOp,
    CaseOp,
    ConcatenateOp,
    ConstantOp,
    DynamicBroadcastInDimOp,
    GetDimensionSizeOp,
    IfOp,
    OrOp,
    ReduceOp,
    ReshapeOp,
    SortOp,
    WhileOp,
)
from pyir.ir import Argument, Block, Operation, Region, Value, is_effect_free, types_of
from pyir.rewrite import Patterns, Rewriter

from .support import dense, is_empty, same_types, splat

rules = Patterns()


def has_no_effect(region: Region) -> bool:
    return all(map(is_effect_free, region.ops))


def _shards_each_result(op: Operation) -> bool:
    """Such an annotation would no longer fit if a result went."""
    return "sdy.sharding" in op.attributes or "mhlo.sharding" in op.attributes


def _without(values: Sequence[Value], positions: Iterable[int]) -> list[Value]:
    dropped = set(positions)
    return [value for position, value in enumerate(values) if position not in dropped]


def _drop_carried(op: Operation, body: Block, positions: Sequence[int]) -> None:
    """Removes unused results, and what `body` returns for them."""
    body.terminator.update(values=_without(body.terminator.operands, positions))
    op.erase_results([op.results[position] for position in positions])


@rules
def reduce_no_elements(op: ReduceOp) -> Sequence[Value] | None:
    source = op.inputs[0]
    if not is_empty(source.type):
        return None
    kept = [axis for axis in range(source.type.rank) if axis not in op.dimensions]
    found: list[Value] = []
    for start, type in zip(op.init_values, types_of(op.outputs)):
        if type.element_type is not start.type.element_type or type.encoding:
            return None
        if type.has_static_shape:
            found.append(BroadcastInDimOp(start, [], type))
        else:
            sizes = [ReshapeOp.to(GetDimensionSizeOp(source, axis), [1]) for axis in kept]
            found.append(DynamicBroadcastInDimOp(start, ConcatenateOp(sizes, 0), [], type))
    return found


def _always_runs_body(op: ReduceOp) -> bool:
    shape = op.inputs[0].type.shape
    return all(shape[axis] not in (0, DYNAMIC) for axis in op.dimensions)


def _repeated(value: Value, type: TensorType) -> Value | None:
    if value.type is type:
        return value
    elements = dense(value)
    if not (elements and elements.is_splat and type.has_static_shape):
        return None
    return ConstantOp(elements.reshape(type))


@rules
def reduce_to_outer_values(op: ReduceOp) -> Sequence[Value] | None:
    """A body that ignores its arguments gives the same whatever it reduces."""
    returned = op.body.entry.terminator.operands
    if any(map(op.body.defines, returned)) or not (_always_runs_body(op) and is_effect_free(op)):
        return None
    found = list(map(_repeated, returned, types_of(op.outputs)))
    return None if None in found else [value for value in found if value]


def _arguments_behind(values: Iterable[Value], block: Block) -> set[int]:
    """The positions of the arguments of `block` that `values` are computed from."""
    seen = set(pending := list(values))
    while pending:
        producer = pending.pop().producer
        if producer and producer.block is block:
            used = {operand for op in producer.walk() for operand in op.operands} - seen
            seen |= used
            pending += used
    return {each.index for each in seen if isinstance(each, Argument) and each.owner is block}


@rules
def drop_unused_reductions(op: ReduceOp) -> None:
    count, body = len(op.inputs), op.body.entry
    used = {position for position, result in enumerate(op.results) if result.users}
    if len(used) in (0, count) or _shards_each_result(op) or not is_effect_free(op):
        return
    # Each returned value comes back as the argument at its position, so the two sets must agree.
    needed = _arguments_behind([body.terminator.operands[position] for position in used], body)
    if {position % count for position in needed} != used:
        return
    unused = [position for position in range(count) if position not in used]
    _drop_carried(op, body, unused)
    for inner in reversed(body.ops[:-1]):
        if not any(result.users for result in inner.results):
            inner.erase()
    body.erase_arguments(each for each in body.arguments if each.index % count in unused)
    op.update(inputs=_without(op.inputs, unused), init_values=_without(op.init_values, unused))


@rules
def drop_unused_sort_inputs(op: SortOp) -> None:
    block = op.comparator.entry
    groups = zip(op.results, block.arguments[::2], block.arguments[1::2])
    unused = [at for at, group in enumerate(groups) if not any(value.users for value in group)]
    if 0 < len(unused) < len(op.inputs) and not _shards_each_result(op):
        block.erase_arguments(each for each in block.arguments if each.index // 2 in unused)
        op.erase_results([op.results[position] for position in unused])
        op.update(inputs=_without(op.inputs, unused))


@rules
def name_sorted_dimension(op: SortOp) -> None:
    if op.dimension != op.axis:
        op.update(dimension=op.axis)


@rules
def capture_loop_invariants(op: WhileOp) -> None:
    """A value that the loop only passes along can be used from outside instead."""
    cond, body = op.cond.entry, op.body.entry
    rows = list(zip(op.inputs, cond.arguments, body.arguments, op.results))
    fixed = [
        position
        for position, (row, following) in enumerate(zip(rows, body.terminator.operands))
        if following in (row[0], row[2]) and len({value.type for value in row}) == 1
    ]
    if not fixed or _shards_each_result(op):
        return
    for start, *copies in (rows[position] for position in fixed):
        for copy in copies:
            copy.replace_all_uses_with(start)
    _drop_carried(op, body, fixed)
    for block in (cond, body):
        block.erase_arguments([block.arguments[position] for position in fixed])
    op.update(inputs=_without(op.inputs, fixed))


def fold_logical_reduction(op: ReduceOp) -> Value | None:
    """`and` and `or` give the same however often an element is repeated."""
    combine, element, start = op.applied_op, splat(op.inputs[0]), splat(op.init_values[0])
    if not isinstance(combine, AndOp | OrOp) or element is None or start is None:
        return None
    type = op.outputs[0].type
    if not (_always_runs_body(op) and type.has_static_shape):
        return None
    total = element & start if isinstance(combine, AndOp) else element | start
    return ConstantOp(DenseElementsAttr(total, type))


def never_repeats(op: WhileOp) -> bool:
    return splat(op.cond.entry.terminator.operands[0]) == 0


def skip_idle_loop(op: WhileOp) -> Sequence[Value] | None:
    is_idle = never_repeats(op) and has_no_effect(op.cond)
    return same_types(op.results, op.inputs) if is_idle else None


def taken_branch(op: CaseOp | IfOp) -> Region | None:
    """The region that is known to run, if what it returns can stand for the results."""
    if (choice := splat(op.operands[0])) is None:
        return None
    position = 1 - choice if isinstance(op, IfOp) else choice
    region = op.regions[position if 0 <= position < len(op.regions) else -1]
    return None if same_types(op.results, region.entry.terminator.operands) is None else region


def inline_taken_branch(op: CaseOp | IfOp, rewriter: Rewriter) -> Sequence[Value] | None:
    region = taken_branch(op)
    return rewriter.inline(region.entry) if region else None
