"""Which blocks, ops and values come before which others on every path."""

from __future__ import annotations

from .blocks import Block, Region
from .operations import Operation
from .traits import GraphRegions
from .unregistered import PartlyDeclared
from .values import Value


def is_graph_region(region: Region | None) -> bool:
    """Whether a value may be used before its definition there. Unknown ops get the benefit."""
    if region is None or not region.has_one_block:
        return False
    return isinstance(region.parent, (GraphRegions, PartlyDeclared))


class DominatorTree:
    """Of the blocks that a region's entry reaches, by the semi-NCA algorithm."""

    def __init__(self, region: Region) -> None:
        order: list[Block] = []
        number: dict[Block, int] = {}
        parents: list[int] = []
        stack = [(region.entry, 0)]
        while stack:
            block, parent = stack.pop()
            if block not in number:
                number[block] = len(order)
                stack += [(after, len(order)) for after in reversed(block.successors)]
                order.append(block)
                parents.append(parent)
        dominators = _immediate_dominators(
            parents, [[number[p] for p in block.predecessors if p in number] for block in order]
        )
        self.children: dict[Block, list[Block]] = {block: [] for block in order}
        sizes = [1] * len(order)
        for node in range(len(order) - 1, 0, -1):
            sizes[dominators[node]] += sizes[node]
        # A block's descendants get the numbers in its span, so that a query is two comparisons.
        self._spans = {order[0]: (0, sizes[0])}
        free = [1] * len(order)
        for node in range(1, len(order)):
            above = dominators[node]
            self.children[order[above]].append(order[node])
            start = free[above]
            free[above] += sizes[node]
            free[node] = start + 1
            self._spans[order[node]] = start, start + sizes[node]

    def is_reachable(self, block: Block) -> bool:
        return block in self._spans

    def dominates(self, first: Block, second: Block) -> bool:
        """Every block dominates an unreachable one."""
        if second not in self._spans:
            return True
        start, end = self._spans.get(first, (0, 0))
        return start <= self._spans[second][0] < end


def _immediate_dominators(parents: list[int], predecessors: list[list[int]]) -> list[int]:
    """Nodes are numbered in depth-first order, and `parents` gives that search's tree."""
    count = len(parents)
    semi, label, ancestor = list(range(count)), list(range(count)), list(parents)
    for node in range(count - 1, 0, -1):
        for source in predecessors[node]:
            path: list[int] = []
            top = source
            while top > node and ancestor[top] > node:
                path.append(top)
                top = ancestor[top]
            for step in reversed(path):
                above = ancestor[step]
                label[step] = min(label[step], label[above])
                ancestor[step] = ancestor[above]
            semi[node] = min(semi[node], label[source])
        label[node] = semi[node]
    dominators = list(parents)
    for node in range(1, count):
        while dominators[node] > semi[node]:
            dominators[node] = dominators[dominators[node]]
    return dominators


class Dominance:
    """Answers dominance questions. Make a new one after changing the control flow."""

    def __init__(self) -> None:
        self._trees: dict[Region, DominatorTree] = {}

    def tree(self, region: Region) -> DominatorTree:
        if region not in self._trees:
            self._trees[region] = DominatorTree(region)
        return self._trees[region]

    def is_reachable(self, block: Block) -> bool:
        region = block.region
        return not region or block is region.first_block or self.tree(region).is_reachable(block)

    def dominates(self, first: Block, second: Block) -> bool:
        """Whether control passes through `first` on its way to `second`, at any depth."""
        inner: Block | None = second
        while inner and inner is not first and inner.region is not first.region:
            inner = parent.block if (parent := inner.parent) else None
        if inner is None or inner is first or first.region is None:
            return inner is first
        return self.tree(first.region).dominates(first, inner)

    def is_available(self, value: Value, user: Operation) -> bool:
        """Whether `user` may have `value` as an operand, isolation aside."""
        block, producer = value.defining_block, value.producer
        if block is None or user.block is None:
            return False
        beside = block.ancestor_of(user)
        if beside is None:
            return self.dominates(block, user.block)
        if producer is None or is_graph_region(block.region):
            return producer is not beside or beside is user
        return producer.is_before(beside)
