"""What each handle holds, kept right while the payload is rewritten."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from pyir.dialects.builtin import Const
from pyir.ir import Argument, Block, Listener, Operation, Value

from .stand_ins import underlying_values
from .types import Handle, OpHandleType, ParamHandleType


class Frame:
    """One run of one block of a script."""

    __slots__ = ("bindings", "block", "current", "isolated")

    def __init__(self, block: Block, outer: Frame | None) -> None:
        self.block = block
        self.isolated: Frame = outer.isolated if outer else self
        """The outermost frame whose handles this one can name."""
        self.bindings: dict[Value, Binding] = {}
        self.current: Operation | None = None


class Binding:
    """The payload of a handle. Where that has been dropped, None keeps its place."""

    __slots__ = ("consumer", "frame", "handle", "slots")

    def __init__(self, handle: Handle, payload: Sequence[Any], frame: Frame) -> None:
        self.handle, self.frame, self.slots = handle, frame, list(payload)
        self.consumer: tuple[Operation, int] | None = None
        """The op and operand whose consumption made the handle invalid."""

    def payload(self) -> list[Any]:
        if isinstance(self.handle.type, ParamHandleType):
            return list(self.slots)
        if isinstance(self.handle.type, OpHandleType):
            return [op for op in self.slots if op is not None and not op.is_erased]
        return [value for value in self.slots if value is not None and _exists(value)]

    def is_live(self) -> bool:
        """Whether the script has yet to use the handle."""
        block, current = self.frame.block, self.frame.current
        for user in self.handle.users:
            step = block.ancestor_of(user)
            if user is not current and not (step and current and step.is_before(current)):
                return True
        return False


def _exists(value: Value) -> bool:
    if isinstance(value, Argument) and value not in value.owner.arguments:
        return False
    definer = definer_of(value)
    return definer is not None and not definer.is_erased


def definer_of(value: Value) -> Operation | None:
    """The op that has `value` as a result, or as an argument of one of its blocks."""
    return value.owner.parent if isinstance(value.owner, Block) else value.owner


class _Places(dict[Any, dict[Binding, list[int]]]):
    """Where each op or value stands in the bindings, so that no change has to search them."""

    def add(self, binding: Binding) -> None:
        for position, payload in enumerate(binding.slots):
            self.setdefault(payload, {}).setdefault(binding, []).append(position)

    def remove(self, binding: Binding) -> None:
        for payload in binding.slots:
            if (holders := self.get(payload)) and holders.pop(binding, None) and not holders:
                del self[payload]

    def redirect(self, old: object, new: object) -> None:
        for binding, positions in self.pop(old, {}).items():
            for position in positions:
                binding.slots[position] = new
            if new is not None:
                self.setdefault(new, {}).setdefault(binding, []).extend(positions)


class Tracker(Listener):
    """Has handles follow the ops and values that replace theirs."""

    def __init__(self) -> None:
        self._ops, self._values = _Places(), _Places()
        self.lost: list[tuple[Operation, Binding]] = []
        """Ops that were replaced by something unlike them while a live handle held them."""
        self._bypassed: dict[Operation, dict[Value, Value | None]] = {}
        """Held ops whose results are being replaced one by one, and with what."""

    def _places_of(self, binding: Binding) -> _Places | None:
        kind = binding.handle.type
        if isinstance(kind, ParamHandleType):
            return None
        return self._ops if isinstance(kind, OpHandleType) else self._values

    def watch(self, binding: Binding) -> None:
        if (places := self._places_of(binding)) is not None:
            places.add(binding)

    def forget(self, binding: Binding) -> None:
        if (places := self._places_of(binding)) is not None:
            places.remove(binding)

    def start_step(self) -> None:
        self.lost = []
        self._bypassed.clear()

    def follow(self, old: Operation, new: Operation) -> None:
        self._ops.redirect(old, new)
        for before, after in zip(old.results, new.results):
            self._values.redirect(before, after)

    def holders_of(self, value: Value) -> Iterator[Binding]:
        return iter(self._values.get(value, ()))

    def holders_within(self, root: Operation) -> Iterator[Binding]:
        """The bindings that hold `root`, an op nested in it, or a value that those define."""
        for op in root.walk():
            yield from self._ops.get(op, ())
            if self._values:
                blocks = [block for region in op.regions for block in region.blocks]
                for value in (*op.results, *(each for b in blocks for each in b.arguments)):
                    yield from self.holders_of(value)

    def value_replaced(self, old: Value, new: Value) -> None:
        self._values.redirect(old, new)
        if (op := old.producer) and op in self._ops:
            self._bypassed.setdefault(op, dict.fromkeys(op.results))[old] = new

    def removing(self, op: Operation) -> None:
        if stand_ins := self._bypassed.pop(op, None):
            values = [new for new in stand_ins.values() if new is not None and _exists(new)]
            if len(values) == len(stand_ins):
                self.replacing(op, values, None)

    def replacing(self, op: Operation, values: Sequence[Value], new: Operation | None) -> None:
        holders = self._ops.get(op)
        if not holders:
            return
        successor = None
        if not any(each.consumer for each in holders):
            live = next(filter(Binding.is_live, holders), None)
            successor = _successor(op, values) if values else new
            if live and values and successor is None:
                self.lost.append((op, live))
        self._ops.redirect(op, successor)


def _successor(op: Operation, values: Sequence[Value]) -> Operation | None:
    """The op of the same name, or the constant, that is behind all of `values`."""
    met: set[Operation] = set()
    while values:
        producer = values[0].producer
        if producer is None or producer in met or any(v.producer is not producer for v in values):
            return None
        met.add(producer)
        values = underlying_values(producer, op)
        if not values and (producer.name == op.name or isinstance(producer, Const)):
            return producer
    return None
