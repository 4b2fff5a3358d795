"""Simplifies what flows into, around and out of any op with sequential regions."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeAlias

from pyir.ir import Value
from pyir.rewrite import canonical

from .editing import Channel
from .ops import ExecuteRegionOp, ForOp, IfOp, IndexSwitchOp, WhileOp, YieldOp

Sequential: TypeAlias = ForOp | IfOp | WhileOp | ExecuteRegionOp | IndexSwitchOp


def _channels(op: Sequential) -> list[Channel]:
    if isinstance(op, WhileOp):
        return [
            Channel([op, op.yield_op], [op.before.arguments]),
            Channel([op.condition_op], [op.after.arguments, op.results]),
        ]
    if not op.results:
        return []
    ends = [block.terminator for region in op.regions for block in region.blocks]
    exits = [end for end in ends if isinstance(end, YieldOp)]
    if isinstance(op, ForOp):
        return [Channel([op, *exits], [op.iter_args, op.results])]
    return [Channel(exits, [op.results])]


@canonical
def forward_sole_sources(op: Sequential) -> None:
    """An argument or result that only one outer value can ever reach is that value."""
    reaches: dict[Value, list[Value]] = {}
    origins: dict[Value, set[Value]] = {}
    for channel in _channels(op):
        for sources, *receivers in zip(channel.sources(), *channel.receivers):
            origins |= {receiver: set[Value]() for receiver in receivers}
            for source in sources:
                reaches.setdefault(source, []).extend(receivers)
    pending = [(source, source) for source in reaches if source not in origins]
    for origin, value in pending:
        for receiver in reaches.get(value, ()):
            # Two origins rule a receiver out as well as more would.
            if len(known := origins[receiver]) < 2 and origin not in known:
                known.add(origin)
                pending.append((origin, receiver))
    for receiver, known in origins.items():
        if receiver.users and len(known) == 1:
            [origin] = known
            if (block := origin.defining_block) and block.parent is not op:
                receiver.replace_all_uses_with(origin)


@canonical
def merge_duplicate_flows(op: Sequential) -> None:
    """Of arguments or results that always receive the same values, only the first is used."""
    for channel in _channels(op):
        firsts: dict[tuple[Value, ...], int] = {}
        for position, sources in enumerate(channel.sources()):
            first = firsts.setdefault(sources, position)
            for values in channel.receivers:
                if first != position and values[position].users:
                    values[position].replace_all_uses_with(values[first])


@canonical
def erase_dead_flows(op: Sequential) -> None:
    dead = [
        (channel, {i for i, each in enumerate(zip(*channel.receivers)) if _are_unused(each)})
        for channel in _channels(op)
        if channel.senders
    ]
    for channel, positions in dead:
        if positions:
            channel.erase(positions)


def _are_unused(values: Sequence[Value]) -> bool:
    return not any(value.users for value in values)
