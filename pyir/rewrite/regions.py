"""Simplifies control flow: drops unreachable blocks, and values that only feed themselves."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from pyir.ir import Argument, Operation, Region, Value, erase_blocks, erase_together, is_removable


def erase_unreachable_blocks(op: Operation) -> None:
    for region in op.regions:
        if region.is_empty:
            continue
        reached, pending = {region.entry}, [region.entry]
        while pending:
            found = [block for block in pending.pop().successors if block not in reached]
            reached.update(found)
            pending += found
        if unreachable := [block for block in region.blocks if block not in reached]:
            erase_blocks(unreachable)


def _edges(op: Operation) -> list[Sequence[Value] | None]:
    return [op.successor_operands(position) for position in range(len(op.successors))]


def _live_in(regions: Sequence[Region]) -> set[Operation | Value]:
    """The ops that matter, and the block arguments that they need, directly or not."""
    live: set[Operation | Value] = set()
    incoming: dict[Value, list[Value]] = {}
    pending: list[Operation | Value] = []
    for op in (op for region in regions for op in region.walk()):
        if not op.successors:
            pending += () if is_removable(op) else (op,)
            continue
        live.add(op)
        unforwarded = Counter(op.operands)
        for block, passed in zip(op.successors, _edges(op)):
            pending += block.arguments if passed is None else ()
            for argument, value in zip(block.arguments, passed or ()):
                incoming.setdefault(argument, []).append(value)
                unforwarded[value] -= 1
        pending += [value for value, count in unforwarded.items() if count]
    while pending:
        item = pending.pop()
        if item not in live:
            live.add(item)
            if isinstance(item, Operation):
                pending += item.operands
            else:
                pending += [item.producer] if item.producer else incoming.get(item, ())
    return live


def erase_dead_values(op: Operation) -> None:
    """Assumes that everything is dead until it is shown to be needed, and so sees through loops."""
    live = _live_in(op.regions)
    dead_ops: list[Operation] = []
    dead_arguments: list[list[Argument]] = []
    regions = list(op.regions)
    for region in regions:
        for block in region.blocks:
            for inner in block.ops:
                if inner in live:
                    regions += inner.regions
                else:
                    dead_ops.append(inner)
            dead = [argument for argument in block.arguments if argument not in live]
            if dead and block is not region.entry:
                dead_arguments.append(dead)
    for block in (dead[0].owner for dead in dead_arguments):
        for branch in dict.fromkeys(block.users):
            for position, passed in enumerate(_edges(branch)):
                if passed is not None and branch.successors[position] is block:
                    kept = [v for v, argument in zip(passed, block.arguments) if argument in live]
                    branch.set_successor(position, block, kept)
    erase_together(dead_ops)
    for dead in dead_arguments:
        dead[0].owner.erase_arguments(dead)
