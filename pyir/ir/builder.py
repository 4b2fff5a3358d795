"""Insertion points."""

from __future__ import annotations

from typing import Any, Self

from .blocks import Block
from .locations import Location
from .operations import Operation, OpT


class Builder:
    """Inserts ops one after another at a point: `x = builder(AddIOp(a, b))`.

    Ops without a location get `location`, or else that of the op that the builder was made at.
    """

    __slots__ = ("anchor", "block", "like", "location")

    def __init__(
        self, block: Block, anchor: Operation | None = None, like: Operation | None = None
    ) -> None:
        self.block, self.anchor, self.like = block, anchor, like or anchor or block.parent
        self.location: Location | None = None

    @classmethod
    def at_end(cls, block: Block) -> Self:
        return cls(block)

    @classmethod
    def at_start(cls, block: Block) -> Self:
        return cls(block, block.first_op, block.parent)

    @classmethod
    def before(cls, op: Operation) -> Self:
        return cls(_block_of(op), op)

    @classmethod
    def after(cls, op: Operation) -> Self:
        return cls(_block_of(op), op.next_op, op)

    def insert(self, op: OpT) -> OpT:
        like = self.like
        if self.location and not op.has_location:
            op.set_location(self.location)
            like = op
        return self.block.insert(op, self.anchor, like)

    __call__ = insert

    def clone(self, op: OpT, mapping: dict[Any, Any] | None = None) -> OpT:
        return self.insert(op.clone(mapping))


def _block_of(op: Operation) -> Block:
    if op.block is None:
        raise ValueError(f"{op!r} is not in a block")
    return op.block
