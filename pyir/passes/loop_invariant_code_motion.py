"""Hoists work out of loops."""

from __future__ import annotations

from collections import deque

from pyir.ir import Loop, Operation, Region, Terminator, is_effect_free

from ._definition import register_pass


@register_pass
def loop_invariant_code_motion(op: Operation) -> None:
    """Moves pure ops whose operands do not change within a loop to just before it."""
    for loop in op.walk(Loop, post_order=True):
        if loop is not op:
            hoist_invariants(loop)


def hoist_invariants(loop: Loop) -> None:
    for region in loop.loop_regions():
        _hoist(region, loop)


def _hoist(region: Region, loop: Loop) -> None:
    pending = deque(region.ops)
    waiting: set[Operation] = set()
    while pending:
        op = pending.popleft()
        if not _is_invariant(op, region):
            waiting.add(op)
        elif not isinstance(op, Terminator) and is_effect_free(op) and op.is_speculatable():
            op.move_before(loop)
            for user in (user for result in op.results for user in result.users):
                if user in waiting:  # Its block is listed before the one that defined `op`.
                    waiting.remove(user)
                    pending.append(user)


def _is_invariant(op: Operation, region: Region) -> bool:
    for inner in op.walk() if op.regions else (op,):
        for operand in inner.operands:
            if (block := operand.defining_block) and block.region is region:
                return False
    return True
