"""Common subexpression elimination."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from enum import Enum, auto
from typing import TypeAlias

from pyir.ir import (
    Block,
    Commutative,
    Effect,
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
_Kinds: TypeAlias = set[EffectKind]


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
    INERT = auto()
    """A terminator without effects or regions."""
    OTHER = auto()


class _Shapes(dict[type[Operation], _Shape]):
    def __missing__(self, cls: type[Operation]) -> _Shape:
        plain = cls.effects is NoMemoryEffect.effects and not cls.schema.regions
        single, commutes = issubclass(cls, Op), issubclass(cls, Commutative)
        if plain and issubclass(cls, Terminator):
            return self.setdefault(cls, _Shape.INERT)
        if not (plain and single):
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


def _kinds_of(effects: Sequence[Effect] | None) -> _Kinds:
    """Unknown effects count as a write."""
    return {EffectKind.WRITE} if effects is None else {effect.kind for effect in effects}


def _forget_since(known: _Known, size: int) -> None:
    for _ in range(len(known) - size):
        known.popitem()


class _Search:
    def __init__(self) -> None:
        self.redundant: list[Operation] = []
        """Erased last, so that the ops around them are judged as they were written."""
        self._ops_met = 0
        self._sizes: dict[Operation, int] = {}

    def region(self, region: Region, known: _Known) -> _Kinds:
        """Returns the effects of the ops in it, so that no level of a nest is walked again."""
        outer, kinds = len(known), set[EffectKind]()
        if region.has_one_block:
            self._block(region.entry, known, kinds, is_graph_region(region))
        elif not region.is_empty:
            dominated, unreached = DominatorTree(region).children, set(region.blocks)
            pending = [(region.entry, outer)]
            while pending:
                block, visible = pending.pop()
                unreached.remove(block)
                _forget_since(known, visible)
                self._block(block, known, kinds, False)
                pending += [(child, len(known)) for child in dominated[block]]
            for op in (op for block in unreached for op in block.ops):
                kinds |= _kinds_of(all_effects(op))
        _forget_since(known, outer)
        return kinds

    def _block(self, block: Block, known: _Known, kinds: _Kinds, is_graph: bool) -> None:
        shapes, other, inert, ordered = _shapes, _Shape.OTHER, _Shape.INERT, _Shape.PLAIN
        reads: _Known = {}
        ops = block.ops
        self._ops_met += len(ops)
        for op in ops:
            shape = shapes[op.__class__]
            if shape is other:
                kinds |= (own := self._enter(op, known))
                first = self._first_like(op, own, known, reads)
            elif shape is inert:
                continue
            elif op.result.users:
                operands = op.operands if shape is ordered else _unordered(op.operands)
                first = known.setdefault((op.fingerprint(), operands), op)
            else:
                first = None
            if first is None:
                self.redundant.append(op)
            elif first is not op:
                self._replace(op, first, known if is_graph else None)

    def _enter(self, op: Operation, known: _Known) -> _Kinds:
        """Searches the regions of `op`, and returns all its effects."""
        kinds = _kinds_of(op.effects())
        if op.regions:
            before, isolated = self._ops_met, isinstance(op, (IsolatedFromAbove, UnregisteredOp))
            for region in op.regions:
                inner = self.region(region, {} if isolated else known)
                if inner and isinstance(op, RecursiveEffects):
                    kinds |= inner
            self._sizes[op] = self._ops_met - before
        return kinds

    def _first_like(
        self, op: Operation, kinds: _Kinds, known: _Known, reads: _Known
    ) -> Operation | None:
        """The op that can stand for `op`, which may be itself; None if nothing needs to."""
        if isinstance(op, Terminator):
            return op
        writes = EffectKind.WRITE in kinds
        # Only a write to memory that the same op allocates can go unnoticed.
        if (not writes or EffectKind.ALLOCATE in kinds) and is_dead(op):
            return None
        if writes:
            reads.clear()
        elif all(region.first_block is region.last_block for region in op.regions):
            if not kinds:
                return self._first_in(known, op)
            if kinds == {EffectKind.READ} and not isinstance(op, RecursiveEffects):
                return self._first_in(reads, op)
        return op

    def _first_in(self, known: _Known, op: Operation) -> Operation:
        if op.regions:  # They are spelled out only once a second op has the same outline.
            if (similar := known.setdefault(self._outline(op), op)) is op:
                return op
            known.setdefault(_computation(similar), similar)
        return known.setdefault(_computation(op), op)

    def _outline(self, op: Operation) -> Hashable:
        return op.fingerprint(), op.operands, self._sizes.get(op)

    def _replace(self, op: Operation, first: Operation, fixed: _Known | None) -> None:
        """In a graph region, users that are in `fixed` already keep their operands."""
        for listener in listeners():
            listener.replacing(op, first.results, first)
        for old, new in zip(op.results, first.results):
            if fixed is None:
                old.replace_all_uses_with(new)
            else:
                old.replace_uses_with(new, lambda user: not self._is_in(fixed, user))
        if fixed is None or not any(result.users for result in op.results):
            self.redundant.append(op)
        if first.has_unknown_location:
            first.copy_location(op)

    def _is_in(self, known: _Known, op: Operation) -> bool:
        return known.get(self._outline(op)) is op or _computation(op) in known
