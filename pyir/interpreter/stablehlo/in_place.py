"""Lets a loop update an array in place. Copying it on every turn would take quadratic time."""

from __future__ import annotations

from collections.abc import Generator, Sequence
from contextlib import contextmanager

import numpy as np

from pyir.dialects import stablehlo as hlo
from pyir.dialects.builtin import CallLike
from pyir.interpreter import Array, Datum
from pyir.ir import Operation, Terminator, Value

_MAX_CALL_DEPTH = 8
_owned: set[int] = set()
"""The identities of the arrays that running loops own."""


def is_owned(x: Array) -> bool:
    """If so, the op that updates `x` may overwrite it, and no op may return a view of it."""
    return id(x) in _owned


@contextmanager
def owning(carried: Sequence[Datum], positions: Sequence[int]) -> Generator[Sequence[Datum]]:
    """Gives the carried values, with private copies at the positions."""
    copies = {at: carried[at].copy() for at in positions if carried[at].__class__ is np.ndarray}
    _owned.update(map(id, copies.values()))
    try:
        yield [copies.get(at, datum) for at, datum in enumerate(carried)]
    finally:
        _owned.difference_update(map(id, copies.values()))


def _parameter(call: Operation, value: Value, depth: int) -> Value | None:
    """What `value` is within the function that it is passed to, once."""
    callee = call.resolve_callee() if isinstance(call, CallLike) else None
    if not (callee and callee.body.has_one_block and depth < _MAX_CALL_DEPTH):
        return None
    operands = [*call.operands]
    return callee.body.arguments[operands.index(value)] if operands.count(value) == 1 else None


def _only_reads(op: Operation, value: Value, depth: int = 0) -> bool:
    if parameter := _parameter(op, value, depth):
        return all(_only_reads(user, parameter, depth + 1) for user in parameter.users)
    return isinstance(op, hlo.DynamicSliceOp | hlo.GatherOp)


def _returned_at(value: Value, depth: int = 0) -> int | None:
    """Where its block returns `value`, if on the way it is only read and then replaced."""
    block, users = value.defining_block, list(value.users)
    while len(takers := [op for op in users if not _only_reads(op, value, depth)]) == 1:
        [op], operands = takers, [*takers[0].operands]
        is_last = all(u.block is block and (u is op or u.is_before(op)) for u in users)
        if not is_last or operands.count(value) > 1:
            break
        if isinstance(op, Terminator):
            return operands.index(value)
        if parameter := _parameter(op, value, depth):
            position = _returned_at(parameter, depth + 1)
        else:
            updates = isinstance(op, hlo.DynamicUpdateSliceOp | hlo.ScatterOp)
            position = 0 if updates and operands[0] is value else None
        if position is None:
            break
        value = op.results[position]
        users = list(value.users)
    return None


def updated_in_place(loop: hlo.WhileOp) -> list[int]:
    """The positions of the carried values that change, and whose old contents nothing needs."""
    returned = loop.body.ops[-1].operands
    return [
        position
        for position, (tested, carried) in enumerate(zip(loop.cond.arguments, loop.body.arguments))
        if returned[position] is not carried
        and all(_only_reads(user, tested) for user in tested.users)
        and _returned_at(carried) == position
    ]
