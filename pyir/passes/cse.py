"""Common subexpression elimination."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from enum import Enum, auto
from typing import TypeAlias

from pyir.ir import (
    Block,
    Commutative,
    EffectKind,
    IsolatedFromAbove,
    NoMemoryEffect,
    Op,
    Operation,
    RecursiveEffects,
    Region,
    Terminator,
    UnregisteredOp,
    all_effects,
    is_dead,
    types_of,
)
from pyir.ir.dominance import DominatorTree, is_graph_region
from pyir.ir.listeners import listeners

from ._definition import Pass

_Known: TypeAlias = dict[Hashable, Operation]
"""Ops by what they compute, in the order met, so that leaving a scope pops from the end."""


class CSE(Pass, name="cse"):
    """Replaces each op by an equal one that dominates it, and erases those that are unused."""

    def run(self, op: Operation) -> None:
        search = _Search()
        for region in op.regions:
            search.region(region, {})
        for redundant in search.redundant:
            redundant.erase()


class _Shape(Enum):
    """What its class alone tells of an op. The plain ones have one result and no effects."""

    PLAIN = auto()
    PLAIN_COMMUTATIVE = auto()
    OTHER = auto()


class _Shapes(dict[type[Operation], _Shape]):
    def __missing__(self, cls: type[Operation]) -> _Shape:
        plain = cls.effects is NoMemoryEffect.effects and not cls.schema.regions
        single, commutes = issubclass(cls, Op), issubclass(cls, Commutative)
        if not (plain and single) or issubclass(cls, Terminator):
            return self.setdefault(cls, _Shape.OTHER)
        return self.setdefault(cls, _Shape.PLAIN_COMMUTATIVE if commutes else _Shape.PLAIN)


_shapes = _Shapes()


def _unordered(operands: Sequence[Hashable]) -> Hashable:
    if len(operands) <= 2:
        return frozenset(operands)
    return frozenset((operand, operands.count(operand)) for operand in operands)


def _computation(op: Operation) -> Hashable:
    """Equal for ops that do the same to the same values, whatever their regions name inside."""
    if not op.regions:
        operands = op.operands
        return op.fingerprint(), _unordered(operands) if isinstance(op, Commutative) else operands
    ops = list(op.walk())
    blocks = [block for each in ops for region in each.regions for block in region.blocks]
    local = [*blocks, *(argument for block in blocks for argument in block.arguments)]
    local += [result for each in ops for result in each.results]
    numbers: dict[Hashable, Hashable] = {each: number for number, each in enumerate(local)}
    parts: list[Hashable] = [(types_of(block.arguments), len(block.ops)) for block in blocks]
    for each in ops:
        used = tuple([numbers.get(one, one) for one in (*each.operands, *each.successors)])
        parts += each.fingerprint(), used, *(len(region.blocks) for region in each.regions)
    return tuple(parts)


def _forget_since(known: _Known, size: int) -> None:
    for _ in range(len(known) - size):
        known.popitem()


class _Search:
    def __init__(self) -> None:
        self.redundant: list[Operation] = []
        """Erased last, so that the ops around them are judged as they were written."""

    def region(self, region: Region, known: _Known) -> None:
        outer = len(known)
        if region.has_one_block:
            self._block(region.entry, known, is_graph_region(region))
        elif not region.is_empty:
            dominated = DominatorTree(region).children
            pending = [(region.entry, outer)]
            while pending:
                block, visible = pending.pop()
                _forget_since(known, visible)
                self._block(block, known, False)
                pending += [(child, len(known)) for child in dominated[block]]
        _forget_since(known, outer)

    def _block(self, block: Block, known: _Known, is_graph: bool) -> None:
        shapes, other, ordered = _shapes, _Shape.OTHER, _Shape.PLAIN
        reads: _Known = {}
        for op in block.ops:
            shape = shapes[op.__class__]
            if shape is other:
                first = self._first_like(op, known, reads)
            elif op.result.users:
                operands = op.operands if shape is ordered else _unordered(op.operands)
                first = known.setdefault((op.fingerprint(), operands), op)
            else:
                first = None
            if first is None:
                self.redundant.append(op)
            elif first is not op:
                self._replace(op, first, known if is_graph else None)

    def _first_like(self, op: Operation, known: _Known, reads: _Known) -> Operation | None:
        """The op that can stand for `op`, which may be itself; None if nothing needs to."""
        for region in op.regions:
            isolated = isinstance(op, IsolatedFromAbove | UnregisteredOp)
            self.region(region, {} if isolated else known)
        if isinstance(op, Terminator):
            return op
        if is_dead(op):
            return None
        effects = all_effects(op)
        kinds = {EffectKind.WRITE} if effects is None else {effect.kind for effect in effects}
        if EffectKind.WRITE in kinds:
            reads.clear()
        elif all(region.first_block is region.last_block for region in op.regions):
            if not kinds:
                return known.setdefault(_computation(op), op)
            if kinds == {EffectKind.READ} and not isinstance(op, RecursiveEffects):
                return reads.setdefault(_computation(op), op)
        return op

    def _replace(self, op: Operation, first: Operation, fixed: _Known | None) -> None:
        """In a graph region, users that are in `fixed` already keep their operands."""
        for listener in listeners():
            listener.replacing(op, first.results, first)
        for old, new in zip(op.results, first.results):
            if fixed is None:
                old.replace_all_uses_with(new)
            else:
                old.replace_uses_with(new, lambda user: _computation(user) not in fixed)
        if fixed is None or not any(result.users for result in op.results):
            self.redundant.append(op)
        if first.has_unknown_location:
            first.copy_location(op)
