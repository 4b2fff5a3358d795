"""Folds and canonical forms of `scf.if`, `scf.index_switch` and `scf.execute_region`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from pyir.dialects import arith
from pyir.dialects.builtin import Const, FunctionLike, i1
from pyir.dialects.common.indexing import constant_of
from pyir.dialects.common.structured import only_yields, yielded_by
from pyir.ir import Block, Builder, Operation, Region, Value, is_dead
from pyir.rewrite import Rewriter, canonical, folds

from .editing import Channel, merge_into, replace_in, users_within
from .ops import ExecuteRegionOp, IfOp, IndexSwitchOp, YieldOp


def _negated(condition: Value) -> Value[Any] | None:
    match condition:
        case arith.XOrIOp(operand, Const(int(mask))) if mask:
            return operand
        case _:
            return None


def _swap_branches(op: IfOp) -> None:
    then, otherwise = op.then_region.blocks, op.else_region.blocks
    for region, blocks in ((op.then_region, otherwise), (op.else_region, then)):
        for block in blocks:
            region.append(block)


def _is_local(value: Value, region: Region) -> bool:
    return value.defining_block is region.first_block


@folds
def drop_negation(op: IfOp) -> None:
    if not op.else_region.is_empty and (positive := _negated(op.condition)):
        op.update(condition=positive)
        _swap_branches(op)


def _aligned_branches(op: IfOp, condition: Value) -> Sequence[Region] | None:
    """What `op` runs if `condition` holds, and if not; None if it tests something else."""
    if op.condition is condition:
        return op.regions
    is_opposite = _negated(op.condition) is condition or _negated(condition) is op.condition
    return op.regions[::-1] if is_opposite else None


@canonical
def combine_neighbours(op: IfOp) -> None:
    """Joins a run of conditionals that test one condition, or its opposite, into the first."""
    first = op.prev_op
    if not isinstance(first, IfOp):
        return
    run: dict[IfOp, Sequence[Region]] = {}
    each: Operation | None = op
    while isinstance(each, IfOp) and (branches := _aligned_branches(each, first.condition)):
        run[each], each = branches, each.next_op
    if not run:
        return
    for side, region in enumerate(first.regions):
        _append_branches(first, region, {each: branches[side] for each, branches in run.items()})
    first.attributes.clear()
    merged = iter(first.add_results([type for each in run for type in each.result_types]))
    for each in run:
        each.replace_with([next(merged) for _ in each.results])


def _append_branches(first: IfOp, target: Region, branches: dict[IfOp, Region]) -> None:
    """Moves each branch to the end of `target`, where earlier results are what was yielded."""
    known = dict(zip(first.results, yielded_by(target) if first.results else ()))
    for op, source in branches.items():
        if source.is_empty:
            continue
        for user in source.walk() if known else ():
            if not known.keys().isdisjoint(user.operands):
                user.set_operands([known.get(operand, operand) for operand in user.operands])
        if target.is_empty:
            target.append(source.entry)
        else:
            yielded = merge_into(target.entry, source.entry, target.entry.terminator)
            known.update(zip(op.results, yielded))
    if known:
        target.entry.terminator.update(values=known.values())


@canonical
def combine_nested(op: IfOp, rewriter: Rewriter) -> None:
    """`if a { if b { ... } }` is `if a and b { ... }`."""
    block = op.then_region.entry
    inner, end = block.first_op, block.terminator
    if not isinstance(inner, IfOp) or inner.next_op is not end:
        return
    if not (only_yields(op.else_region) and only_yields(inner.else_region)):
        return
    chosen, fallbacks = end.operands, yielded_by(op.else_region) if op.results else ()
    skipped = dict(zip(inner.results, yielded_by(inner.else_region) if inner.results else ()))
    if any(skipped.get(value, other) is not other for value, other in zip(chosen, fallbacks)):
        return
    outer_condition = op.condition
    op.update(condition=rewriter(arith.AndIOp(outer_condition, inner.condition)))
    for result, value, other in zip(op.results, chosen, fallbacks):
        if value not in skipped:
            result.replace_all_uses_with(rewriter(arith.SelectOp(outer_condition, value, other)))
    inner.replace_with(merge_into(block, inner.then_region.entry, inner))
    op.attributes.clear()
    if not op.results:
        op.else_region.clear()


@canonical
def propagate_condition(op: IfOp) -> None:
    """Within a branch, the condition is known."""
    if len(op.condition.users) > 1 and not isinstance(op.condition, Const):
        for region, truth in zip(op.regions, (True, False)):
            if users := users_within(op.condition, region):
                replace_in(users, op.condition, Builder.before(op)(arith.constant(truth, i1)))


@canonical
def select_outer_values(op: IfOp, rewriter: Rewriter) -> None:
    """A choice between two values from outside needs no branch."""
    if not op.results:
        return
    pairs = zip(yielded_by(op.then_region), yielded_by(op.else_region))
    hoisted = {
        position: chosen if chosen is other else arith.SelectOp(op.condition, chosen, other)
        for position, (chosen, other) in enumerate(pairs)
        if not (_is_local(chosen, op.then_region) or _is_local(other, op.else_region))
    }
    if hoisted:
        rewriter.block.insert_producers(list(hoisted.values()), before=op, like=op)
        results = op.results
        for position, value in hoisted.items():
            results[position].replace_all_uses_with(value)
        Channel([region.entry.terminator for region in op.regions], [results]).erase(set(hoisted))
        op.attributes.clear()


@canonical
def erase_empty_else(op: IfOp) -> None:
    if op.has_idle_else:
        op.else_region.clear()
        op.update()  # Has the driver look at it again.


@canonical
def take_known_branch(op: IfOp, rewriter: Rewriter) -> Sequence[Value] | None:
    if (truth := constant_of(op.condition)) is None:
        return None
    region = op.then_region if truth else op.else_region
    return () if region.is_empty else rewriter.inline(region.entry)


@canonical
def yield_the_condition(op: IfOp, rewriter: Rewriter) -> None:
    """True from one branch and false from the other make the condition or its opposite."""
    if not op.results:
        return
    for result, *pair in zip(op.results, yielded_by(op.then_region), yielded_by(op.else_region)):
        if result.type is i1 and result.users:
            match [None if (n := constant_of(value)) is None else bool(n) for value in pair]:
                case True, False:
                    result.replace_all_uses_with(op.condition)
                case False, True:
                    opposite = arith.XOrIOp(op.condition, arith.constant(1, op.condition))
                    result.replace_all_uses_with(rewriter(opposite))
                case _:
                    pass


@canonical
def take_known_case(op: IndexSwitchOp, rewriter: Rewriter) -> Sequence[Value] | None:
    number = constant_of(op.selector)
    return None if number is None else rewriter.inline(op.region_for(number).entry)


@canonical
def inline_region(op: ExecuteRegionOp, rewriter: Rewriter) -> Sequence[Value] | None:
    if op.no_inline:
        return None
    if op.body.has_one_block and isinstance(op.body.entry.last_op, YieldOp):
        return rewriter.inline(op.body.entry)
    block, region = rewriter.block, op.region
    if region and isinstance(op.parent, (FunctionLike, ExecuteRegionOp)):
        # A split moves all that follows it, and so those of one block are best made last first.
        for each in reversed(block.ops):
            if isinstance(each, ExecuteRegionOp) and (each is op or _needs_blocks(each)):
                _inline_blocks(each, block, region)
    return None


def _needs_blocks(op: ExecuteRegionOp) -> bool:
    return not (op.no_inline or op.body.has_one_block or is_dead(op))


def _inline_blocks(op: ExecuteRegionOp, start: Block, region: Region) -> None:
    from pyir.dialects import cf

    rest = start.split_before(op)
    start.insert(cf.BranchOp(op.body.entry), like=op)
    for exit in op.exits:
        exit.replace_with(cf.BranchOp(rest, exit.values))
    for block in op.body.blocks:
        region.insert(block, before=rest)
    op.replace_with([rest.add_argument(type) for type in op.result_types])
