"""The folds that belong to no dialect, and the uniquing of constants."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Any

from pyir.dialects.builtin import Const, UnrealizedConversionCastOp
from pyir.ir import (
    Block,
    Commutative,
    IsolatedFromAbove,
    Operation,
    PartlyDeclared,
    UnknownLoc,
    Value,
    types_of,
)
from pyir.ir.traits import obstacle_to_removal

from .patterns import folds


class DeadOps:
    """Remembers what keeps each op with regions, so that a change inside needs no new search."""

    def __init__(self) -> None:
        self.obstacles: dict[Operation, Operation] = {}

    def erase_dead_op(self, op: Operation) -> None:
        for value in op.results:
            if value.users:
                return
        if op.regions and (known := self.obstacles.get(op)) and not known.is_erased:
            return
        obstacle = obstacle_to_removal(op)
        if obstacle is None:
            op.erase()
        elif obstacle is not op:
            for holder in obstacle.ancestors():
                self.obstacles[holder] = obstacle
                if holder is op:
                    break


@folds
def move_constants_right(op: Commutative) -> None:
    operands = op.operands
    for operand in operands[:-1]:
        if isinstance(operand, Const):
            ordered = sorted(operands, key=lambda value: isinstance(value, Const))
            if ordered != list(operands):
                op.set_operands(ordered)
            return


@folds
def fold_conversion_cast(op: UnrealizedConversionCastOp) -> Sequence[Value] | None:
    if types_of(op.inputs) == op.result_types:
        return op.inputs
    source = op.inputs[0].producer if op.inputs else None
    if not isinstance(source, UnrealizedConversionCastOp) or source.results != op.operands:
        return None
    return source.inputs if types_of(source.inputs) == op.result_types else None


class ConstantPool:
    """Keeps one of each constant, at the start of the nearest region that may be isolated."""

    def __init__(self) -> None:
        self._kept: dict[tuple[Block, Hashable], Operation] = {}
        self._placed: set[Operation | None] = {None}
        self._homes: dict[Block, Block] = {}

    def _home(self, block: Block) -> Block:
        if block not in self._homes:
            inner = block
            while (parent := inner.parent) and parent.block:
                if isinstance(parent, (IsolatedFromAbove, PartlyDeclared)):
                    break
                inner = parent.block
            self._homes[block] = inner.region.entry if inner.region else inner
        return self._homes[block]

    def unique_constant(self, op: Operation) -> Operation | None:
        assert op.block
        constant: Any = op
        home = self._home(op.block)
        kept = self._kept.setdefault((home, (op.name, constant.attribute, constant.type)), op)
        if kept is not op:
            kept.set_location(UnknownLoc())
            return kept
        if op.block is not home or op.prev_op not in self._placed:
            home.insert(op, before=home.first_op)
            op.set_location(UnknownLoc())
        self._placed.add(op)
        return None
