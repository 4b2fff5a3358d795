"""Ops and blocks as one tree, in which each kind holds the other."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeAlias

from pyir.ir import Block, IsolatedFromAbove, Operation, Value

Item: TypeAlias = Operation | Block


def depth_of(item: Item, known: dict[Item | None, int | None]) -> int | None:
    """None for what is not within the root."""
    chain: list[Item] = []
    outer: Item | None = item
    while outer not in known:
        assert outer
        chain.append(outer)
        outer = holder_of(outer)
    depth = known[outer]
    for each in reversed(chain):
        depth = known[each] = None if depth is None else depth + 1
    return depth


def holder_of(item: Item) -> Item | None:
    return item.parent if isinstance(item, Block) else item.block


def slot_of(item: Item) -> int:
    """Which of its holder's regions a block is in; 0 for an op."""
    if isinstance(item, Block) and item.region and (parent := item.parent):
        return parent.regions.index(item.region)
    return 0


def neighbours_of(item: Item) -> tuple[Item | None, Item | None]:
    if isinstance(item, Block):
        return item.prev_block, item.next_block
    return (item.prev_op, item.next_op) if item.block else (None, None)


def children_of(item: Item) -> Sequence[Item]:
    if isinstance(item, Block):
        return [] if (parent := item.parent) and parent.is_erased else item.ops
    return () if item.is_erased else [block for region in item.regions for block in region.blocks]


def subtree(item: Item) -> list[Item]:
    found = [item]
    for each in found:
        found += children_of(each)
    return found


def values_of(item: Item) -> Sequence[Value]:
    return item.arguments if isinstance(item, Block) else item.results


def scope_within(item: Item, scope: Operation) -> Operation:
    return item if isinstance(item, IsolatedFromAbove) else scope
