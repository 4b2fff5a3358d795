"""Edits that several of the rewrites make."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from pyir.ir import Argument, Block, Builder, Operation, Region, Value

from .ops import ConditionOp, YieldOp


class Channel(NamedTuple):
    """The nth value that any sender passes may arrive as the nth of any receiver."""

    senders: Sequence[Operation]
    receivers: Sequence[Sequence[Value]]

    def sources(self) -> list[tuple[Value, ...]]:
        """For each position, what each sender passes there."""
        return list(zip(*[getattr(op, _passed_field(op)) for op in self.senders]))

    def erase(self, positions: set[int]) -> None:
        for op in self.senders:
            values = getattr(op, name := _passed_field(op))
            op.update(**{name: [v for i, v in enumerate(values) if i not in positions]})
        for values in self.receivers:
            doomed = [values[position] for position in positions]
            if isinstance(first := doomed[0], Argument):
                first.owner.erase_arguments(doomed)
            elif producer := first.producer:
                producer.erase_results(doomed)


def _passed_field(op: Operation) -> str:
    return "values" if isinstance(op, (YieldOp, ConditionOp)) else "inits"


def merge_into(target: Block, source: Block, before: Operation | None) -> tuple[Value, ...]:
    """Moves the ops of `source`, less its terminator, and returns what that yielded."""
    terminator = source.terminator
    yielded = terminator.operands
    terminator.erase()
    target.splice(source, before=before)
    return yielded


def users_within(value: Value, region: Region) -> list[Operation]:
    """Takes time for the uses of `value` or for the ops of `region`, whichever are fewer."""
    ops: list[Operation] = []
    regions, budget = [region], len(value.users)
    for inner in regions:
        for block in inner.blocks:
            op = block.first_op
            while op and len(ops) <= budget:
                ops.append(op)
                regions += op.regions
                op = op.next_op
    if len(ops) <= budget:
        return [op for op in ops if value in op.operands]
    owner = region.parent
    users = dict.fromkeys(value.users)
    return [user for user in users if user is not owner and region.encloses(user.block)]


def replace_in(users: Sequence[Operation], value: Value, new: Value) -> None:
    for user in users:
        user.set_operands([new if operand is value else operand for operand in user.operands])


def more_static_tensor(value: Value) -> Value[Any] | None:
    """The tensor that `value` is a cast of, if the cast only forgets sizes."""
    if value.producer is None or value.producer.name != "tensor.cast":
        return None
    from pyir.dialects.tensor.casts import more_static

    source = more_static(value)
    return None if source.type is value.type else source


def retype(values: Sequence[Value[Any]], sources: Sequence[Value], builder: Builder) -> None:
    """Gives each of `values` the type of its source, and casts it back for its users."""
    from pyir.dialects import tensor

    for value, source in zip(values, sources):
        old = value.type
        value.set_type(source.type)
        cast = builder(tensor.CastOp(value, old))
        value.replace_uses_with(cast, lambda user, cast=cast: user is not cast)
