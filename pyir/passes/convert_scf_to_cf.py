"""Lowers structured control flow to branches: a conversion that moves blocks around."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from pyir.conversion import CannotConvert, ConversionTarget, apply_conversion
from pyir.dialects import scf
from pyir.dialects.arith import (
    AddIOp,
    CmpIOp,
    CmpIPredicate,
    IndexCastOp,
    MinUIOp,
    SubIOp,
    constant,
)
from pyir.dialects.builtin import OpaqueAttr, i64, index
from pyir.dialects.cf import BranchOp, CondBranchOp, SwitchOp
from pyir.dialects.cf.ops import case_values
from pyir.dialects.common.indexing import constant_of
from pyir.ir import Block, Builder, Operation, Region, SingleBlock, Value
from pyir.rewrite import Patterns, Rewriter

from ._definition import register_pass

patterns = Patterns()
_ENDLESS = 2**52
"""More trips than any run of a loop makes."""


@register_pass
def convert_scf_to_cf(op: Operation) -> None:
    """Lowers scf loops and conditionals to cf branches."""
    # Terminators go with the ops that hold them.
    target = ConversionTarget([Operation], [root for each in patterns for root in each.roots])
    apply_conversion(op, target, patterns, fold=True, backwards=True)


def split_at(op: Operation) -> tuple[Builder, Block]:
    """Cuts a block in two. Gives the end of the first half, and the half that `op` starts."""
    if isinstance(parent := op.parent, SingleBlock):
        raise CannotConvert(f"'{parent.name}' around it can only hold one block")
    head = Builder.before(op).block
    return Builder(head, like=op), head.split_before(op)


def move_before(rest: Block, region: Region) -> Block:
    """Moves the blocks of `region` in front of `rest`, and returns the first."""
    assert rest.region
    first, *_ = [rest.region.insert(block, before=rest) for block in region.blocks]
    return first


def inline_before(rest: Block, region: Region) -> Block:
    """The same, with a branch to `rest` in place of each yield."""
    for block in region.blocks:
        if isinstance(end := block.terminator, scf.YieldOp):
            replace_terminator(end, BranchOp(rest, end.values), like=region.parent)
    return move_before(rest, region)


def replace_terminator(old: Operation, new: Operation, like: Operation | None) -> None:
    Builder.before(old).block.insert(new, before=old, like=like)
    old.erase()


def keep_loop_hints(loop: Operation, back_edge: Operation) -> Operation:
    """LLVM looks for hints, such as how often to unroll, on the branch that closes a loop."""
    for name, hint in loop.attributes.items():
        if isinstance(hint, OpaqueAttr) and hint.dialect == "llvm":
            back_edge.attributes[name] = hint
    return back_edge


@patterns
def lower_for(op: scf.ForOp) -> Sequence[Value]:
    head, rest = split_at(op)
    counter, carried, test = op.induction_variable, op.iter_args, op.body.entry
    body = test.split_before(test.first_op)
    again = BranchOp(test, [next_count(op, counter), *body.terminator.operands])
    replace_terminator(body.terminator, keep_loop_hints(op, again), like=op)
    below = CmpIPredicate.ULT if op.is_unsigned else CmpIPredicate.SLT
    test.insert(CondBranchOp(CmpIOp(below, counter, op.upper_bound), body, rest), like=op)
    head(BranchOp(move_before(rest, op.body), [op.lower_bound, *op.inits]))
    return carried


def next_count(op: scf.ForOp, counter: Value[Any]) -> Value:
    """Stops at the upper bound where a whole step might wrap around and never reach it."""
    stride = MinUIOp(op.step, SubIOp(op.upper_bound, counter)) if may_wrap(op) else op.step
    return AddIOp(counter, stride)


def may_wrap(op: scf.ForOp) -> bool:
    span = 1 << op.step.type.width
    limit = span if op.is_unsigned else span // 2
    lower, upper, step = (
        None if number is None else number % span if op.is_unsigned else number
        for number in map(constant_of, (op.lower_bound, op.upper_bound, op.step))
    )
    if step is None or step == 1:
        return step is None
    is_far = lower is not None and lower + step * _ENDLESS < limit
    return not is_far and (upper is None or upper + step > limit)


@patterns
def lower_while(op: scf.WhileOp) -> Sequence[Value]:
    head, rest = split_at(op)
    test, end, after = op.condition_op, op.yield_op, op.after.entry
    condition, passed = test.condition, test.values
    before = move_before(rest, op.before)
    if after.first_op is end and [*end.values] == after.arguments:  # As in C's do-while.
        branch = keep_loop_hints(op, CondBranchOp(condition, before, rest, passed))
    else:
        replace_terminator(end, keep_loop_hints(op, BranchOp(before, end.values)), like=end)
        branch = CondBranchOp(condition, move_before(rest, op.after), rest, passed)
    replace_terminator(test, branch, like=test)
    head(BranchOp(before, op.inits))
    return passed


@patterns
def lower_if(op: scf.IfOp) -> Sequence[Value]:
    head, join = split_at(op)
    if op.results:
        rest = join.split_before(op)
        join.insert(BranchOp(rest), like=op)
    then = inline_before(join, op.then_region)
    otherwise = join if op.else_region.is_empty else inline_before(join, op.else_region)
    head(CondBranchOp(op.condition, then, otherwise))
    return [join.add_argument(type) for type in op.result_types]


@patterns
def lower_execute_region(op: scf.ExecuteRegionOp) -> Sequence[Value]:
    head, rest = split_at(op)
    head(BranchOp(inline_before(rest, op.body)))
    return [rest.add_argument(type) for type in op.result_types]


@patterns
def lower_index_switch(op: scf.IndexSwitchOp) -> Sequence[Value]:
    head, rest = split_at(op)
    cases = [inline_before(rest, region) for region in op.case_regions]
    default = inline_before(rest, op.default_region)
    flag: Value[Any] = IndexCastOp(op.selector, i64)  # Fewer bits would confuse 2**32 with 0.
    head(SwitchOp(flag, default, (), case_values(op.cases, i64), cases, [()] * len(cases)))
    return [rest.add_argument(type) for type in op.result_types]


@patterns
def lower_parallel(op: scf.ParallelOp, rewriter: Rewriter) -> Sequence[Value]:
    """Makes a nest of `scf.for`, which the driver then lowers in its turn."""
    loops: list[scf.ForOp] = []
    inside, carried = rewriter, op.inits
    for lower, upper, step in zip(op.lower_bounds, op.upper_bounds, op.steps):
        loop = scf.ForOp.build(inside, lower, upper, step, carried)
        if loops:
            loops[-1].body.entry.terminator.set_operands(loop.results)
        loops.append(loop)
        inside, carried = Rewriter.before(loop.body.entry.terminator), loop.iter_args
    end = op.reduce_op
    inside.block.splice(op.body.entry, [loop.induction_variable for loop in loops], inside.anchor)
    combined = [
        inside.inline(region.entry, [so_far, value])[0]
        for region, so_far, value in zip(end.reductions, carried, end.values)
    ]
    end.erase()
    inside.block.terminator.set_operands(combined)
    return loops[0].results


@patterns
def lower_forall(op: scf.ForallOp, rewriter: Rewriter) -> Sequence[Value]:
    if op.outputs:
        raise CannotConvert("it has shared outputs, which must be bufferized first")
    lower, upper, steps = (
        [each if isinstance(each, Value) else rewriter(constant(each, index)) for each in bounds]
        for bounds in (op.lower_bounds, op.upper_bounds, op.steps)
    )
    if not op.rank:
        return rewriter.inline(op.body.entry)
    op.body.entry.terminator.replace_with(scf.ReduceOp())
    rewriter(scf.ParallelOp(lower, upper, steps, (), op.body.take()))
    return ()
