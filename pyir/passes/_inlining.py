"""Replaces one call by the body of its callee."""

from __future__ import annotations

from pyir.dialects.builtin import CallLike, FunctionLike
from pyir.ir import (
    Block,
    CallSiteLoc,
    DiagnosticError,
    GraphRegions,
    Operation,
    Region,
    ReturnLike,
    SingleBlock,
    Terminator,
    UnregisteredOp,
    unheard,
)
from pyir.ir.blocks import nested_ops
from pyir.ir.verifier import verify_alone
from pyir.rewrite import Rewriter


def can_inline(call: CallLike, callee: FunctionLike) -> bool:
    if getattr(call, "no_inline", False) or getattr(callee, "no_inline", False):
        return False
    holder, body = call.parent, callee.body
    if isinstance(call, Terminator) or isinstance(holder, UnregisteredOp):
        return False
    if body.has_one_block:
        if not isinstance(body.entry.last_op, ReturnLike):
            return False
    elif isinstance(holder, SingleBlock | GraphRegions) or not all(
        each.as_branch(Block()) for each in _returns(body)
    ):
        return False
    # An unknown op may mean something only in the function where it stands.
    if any(isinstance(op, UnregisteredOp) for op in body.walk()):
        return False
    return isinstance(holder, FunctionLike) or _stays_valid(call, body)


def _returns(body: Region) -> list[ReturnLike]:
    return [block.last_op for block in body.blocks if isinstance(block.last_op, ReturnLike)]


def _stays_valid(call: CallLike, body: Region) -> bool:
    """Tries a copy in place. An op may need the top level of a function, as affine symbols do."""
    assert call.block
    with unheard():
        copy = body.clone(dict(zip(body.arguments, call.call_arguments)))
        ops = [op for op in copy.ops if not isinstance(op, Terminator)]
        for op in ops:
            op.move_before(call)
        try:
            for op in nested_ops(ops, False):
                verify_alone(op)
        except DiagnosticError:
            return False
        finally:
            for op in ops:
                copy.entry.append(op)
            copy.clear()
    return True


def inline_call(call: CallLike, body: Region) -> list[Operation]:
    """Moves the blocks of `body` to where `call` is, erases that, and returns the new ops."""
    caller = call.location
    ops = list(body.walk())
    blocks = [block for op in ops for region in op.regions for block in region.blocks]
    arguments = [argument for block in (*body.blocks, *blocks) for argument in block.arguments]
    for moved in (*ops, *arguments):
        moved.set_location(CallSiteLoc(moved.location, caller))
    if body.has_one_block:
        call.replace_with(Rewriter.before(call).inline(body.entry, call.call_arguments))
    else:
        ops += _splice_blocks(call, body)
    return [op for op in ops if not op.is_erased]


def _splice_blocks(call: CallLike, body: Region) -> list[Operation]:
    """Splits the block of `call` around `body`. Its returns become the branches returned."""
    assert call.block and call.region
    head, region = call.block, call.region
    tail = head.split_before(call)
    for type in call.result_types:
        tail.add_argument(type).copy_location(call)
    branches = {end: branch for end in _returns(body) if (branch := end.as_branch(tail))}
    for end, branch in branches.items():
        end.replace_with(branch)
    for block in body.blocks[1:]:
        region.insert(block, before=tail)
    head.splice(body.entry, call.call_arguments)
    call.replace_with(tail.arguments)
    return list(branches.values())
