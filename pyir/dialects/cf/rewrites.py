"""Simplifies branches: decides them where it can, skips empty blocks, and joins straight lines."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from pyir.dialects.arith import SelectOp, constant
from pyir.dialects.builtin import Const
from pyir.dialects.ub import UnreachableOp
from pyir.ir import Block, Operation, Value
from pyir.rewrite import Rewriter, canonical

from .ops import AssertOp, BranchOp, CondBranchOp, SwitchOp, case_values


class _Edge(NamedTuple):
    block: Block
    operands: Sequence[Value]


def _edges(op: Operation) -> list[_Edge]:
    match op:
        case SwitchOp():
            passed = op.default_operands, *op.case_operands
        case CondBranchOp():
            passed = op.true_operands, op.false_operands
        case _:
            passed = (op.operands,)
    return [_Edge(block, tuple(values)) for block, values in zip(op.successors, passed)]


def _sole_entrance(op: Operation) -> Operation | None:
    """The terminator with the only edge into the block of `op`."""
    return op.block.users[0] if op.block and len(op.block.users) == 1 else None


def _only_branch(block: Block) -> BranchOp | None:
    """The branch of a block that does nothing else, and whose arguments nothing else uses."""
    branch = block.first_op
    if not isinstance(branch, BranchOp):
        return None
    is_private = all(user is branch for value in block.arguments for user in value.users)
    return branch if is_private else None


def _enters_ring(block: Block, known: dict[Block, bool]) -> bool:
    """Whether plain branches lead from `block` into a ring. `known` gathers the answers."""
    path: set[Block] = set()
    while not (block in path or block in known) and isinstance(branch := block.last_op, BranchOp):
        path.add(block)
        block = branch.dest
    answer = known.get(block, block in path)
    known.update(dict.fromkeys(path, answer))
    return answer


def _shortcuts(edges: Sequence[_Edge]) -> list[_Edge]:
    """Where each edge leads once it has passed all the blocks that only branch."""
    rings: dict[Block, bool] = {}

    def follow(edge: _Edge) -> _Edge:
        while (branch := _only_branch(edge.block)) and not _enters_ring(edge.block, rings):
            passed: dict[Value, Value] = dict(zip(edge.block.arguments, edge.operands))
            edge = _Edge(branch.dest, tuple([passed.get(v, v) for v in branch.dest_operands]))
        return edge

    return [follow(edge) for edge in edges]


@canonical
def drop_true_assertion(op: AssertOp) -> Sequence[Value] | None:
    match op.condition:
        case Const(1):
            return ()
        case _:
            return None


@canonical
def join_blocks(op: BranchOp) -> None:
    line = [op] if _can_join(op) else []
    while line and isinstance(above := _sole_entrance(line[-1]), BranchOp):
        if above is op or not above.prev_op:  # A ring, or a block that is better skipped.
            break
        line.append(above)
    # Starting from the top of a straight line moves each op only once.
    for branch in reversed(line):
        if (block := branch.block) and _can_join(branch):
            dest, passed = branch.dest, branch.operands
            branch.erase()
            block.splice(dest, passed)


def _can_join(op: BranchOp) -> bool:
    # Only unreachable code can hand a block its own arguments.
    is_sole = len(op.dest.users) == 1 and op.dest is not op.block
    return is_sole and not any(value.owner is op.dest for value in op.operands)


@canonical
def shorten_branch(op: BranchOp) -> Operation | None:
    [shorter] = _shortcuts(_edges(op))
    return None if shorter.block is op.dest else BranchOp(*shorter)


@canonical
def simplify_cond_br(op: CondBranchOp) -> Operation | None:
    edges = if_true, if_false = _edges(op)
    match op.condition:
        case Const(int(holds)):
            return BranchOp(*(if_true if holds else if_false))
        case _:
            pass
    if (shorter := _shortcuts(edges)) != edges:
        blocks, operands = zip(*shorter)
        return CondBranchOp(op.condition, *blocks, *operands, branch_weights=op.branch_weights)
    if if_true == if_false:
        return BranchOp(*if_true)
    if if_true.block is if_false.block and len(if_true.block.users) == 2:
        pairs = zip(if_true.operands, if_false.operands)
        chosen = [x if x is y else SelectOp(op.condition, x, y) for x, y in pairs]
        return BranchOp(if_true.block, chosen)
    match _sole_entrance(op):
        case CondBranchOp(condition, taken) if condition is op.condition:
            return BranchOp(*(if_true if taken is op.block else if_false))
        case _:
            return None


@canonical
def propagate_condition(op: CondBranchOp, rewriter: Rewriter) -> None:
    """A block that only one side of the branch leads to knows the condition."""
    condition = op.condition
    for block, holds in ((op.true_dest, True), (op.false_dest, False)):
        if len(block.users) == 1 and len(condition.users) > 1:
            known = constant(holds, like=condition)
            for user in [user for user in block.ops if condition in user.operands]:
                rewriter.insert(known)
                user.set_operands([known if v is condition else v for v in user.operands])


@canonical
def avoid_unreachable(op: CondBranchOp) -> Operation | None:
    if_true, if_false = _edges(op)
    for doomed, other in ((if_true, if_false), (if_false, if_true)):
        if isinstance(doomed.block.first_op, UnreachableOp):
            return BranchOp(*other)
    return None


@canonical
def simplify_switch(op: SwitchOp) -> Operation | None:
    default, *edges = _edges(op)
    cases = list(zip(op.case_values or (), edges))
    targets = dict(reversed(cases))  # The first of equal cases wins.

    def switch(default: _Edge, cases: Sequence[tuple[int, _Edge]]) -> SwitchOp:
        values = case_values([number for number, _ in cases], op.flag.type)
        blocks, operands = [edge.block for _, edge in cases], [edge.operands for _, edge in cases]
        return SwitchOp(op.flag, *default, values, blocks, operands)

    if not cases:
        return BranchOp(*default)
    if default in edges:
        return switch(default, [(n, e) for n, e in cases if default not in (e, targets[n])])
    match op.flag:
        case Const(int(number)):
            return BranchOp(*targets.get(number, default))
        case _:
            pass
    if (shorter := _shortcuts([default, *edges])) != [default, *edges]:
        return switch(shorter[0], list(zip(op.case_values or (), shorter[1:])))
    match _sole_entrance(op):
        case SwitchOp(flag, _, _, values, blocks) if flag is op.flag and values:
            if op.block in blocks:
                return BranchOp(*targets.get(values[blocks.index(op.block)], default))
            excluded = set(values)
            possible = [(number, edge) for number, edge in cases if number not in excluded]
            return switch(default, possible) if len(possible) < len(cases) else None
        case _:
            return None
