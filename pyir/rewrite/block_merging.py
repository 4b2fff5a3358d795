"""The control-flow simplifications of `region-simplify=aggressive`."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

from pyir.ir import Argument, Block, Operation, Value, types_of


class _Edge(NamedTuple):
    branch: Operation
    position: int
    passed: Sequence[Value]


def _edges_into(block: Block) -> list[_Edge] | None:
    """None if some branch does not say what it passes."""
    edges: list[_Edge] = []
    for branch in dict.fromkeys(block.users):
        for position, successor in enumerate(branch.successors):
            if successor is block:
                if (passed := branch.successor_operands(position)) is None:
                    return None
                edges.append(_Edge(branch, position, passed))
    return edges


def drop_redundant_arguments(op: Operation) -> None:
    """A block argument that gets the same value from every branch is that value."""
    for block in (block for region in op.regions for block in region.blocks):
        edges = _edges_into(block) if block.arguments else None
        if not edges:
            continue
        incoming = zip(block.arguments, zip(*(edge.passed for edge in edges)))
        redundant = {
            argument: values[0]
            for argument, values in incoming
            if len(set(values)) == 1 and values[0].defining_block is not block
        }
        if not redundant:
            continue
        for branch, position, passed in edges:
            kept = [value for value, to in zip(passed, block.arguments) if to not in redundant]
            branch.set_successor(position, block, kept)
        for argument, value in redundant.items():
            argument.replace_all_uses_with(value)
        block.erase_arguments(redundant)


def merge_equal_blocks(op: Operation) -> None:
    """Blocks that differ only in the outer values that they use become one that is passed those."""
    for region in op.regions:
        pending: list[Block] = region.blocks[1:]
        groups: dict[Hashable, dict[Block, None]] = {}
        while pending:
            grown: dict[Hashable, None] = {}
            for block in pending:
                if block.region and block.prev_block and (shape := _shape(block)):
                    groups.setdefault(shape, {})[block] = None
                    grown[shape] = None
            pending = []
            for shape in (shape for shape in grown if len(groups[shape]) > 1):
                # A merge changes the branches into the merged blocks, and so their shapes.
                blocks = [each for each in groups[shape] if each.region and _shape(each) == shape]
                if len(blocks) > 1 and _merge(blocks):
                    pending += dict.fromkeys(blocks[0].predecessors)
                    del blocks[1:]
                groups[shape] = dict.fromkeys(blocks)


def _shape(block: Block) -> Hashable:
    """Equal for blocks that can merge; None for one that cannot."""
    ops = block.ops
    own = [*block.arguments, *(result for op in ops for result in op.results)]
    if any(user.block is not block for value in own for user in value.users):
        return None
    if any(not region.is_empty for op in ops for region in op.regions):
        return None
    numbers: dict[Value, Hashable] = {value: number for number, value in enumerate(own)}
    steps = [(op.fingerprint(), *(numbers.get(v, v.type) for v in op.operands)) for op in ops]
    return types_of(block.arguments), block.successors, *steps


def _merge(blocks: list[Block]) -> bool:
    leader = blocks[0]
    differences: dict[tuple[Value, ...], list[tuple[Operation, int]]] = {}
    for ops in zip(*(block.ops for block in blocks)):
        for position, values in enumerate(zip(*(op.operands for op in ops))):
            if values[0].defining_block is not leader and len(set(values)) > 1:
                differences.setdefault(values, []).append((ops[0], position))
    if differences and not _can_pass(differences, blocks):
        return False
    for values, uses in differences.items():
        argument = leader.add_argument(values[0].type)
        origin = values[0] if isinstance(values[0], Argument) else values[0].producer
        argument.copy_location(origin or uses[0][0])
        for user, position in uses:
            user.set_operand(position, argument)
    for index, block in enumerate(blocks if differences else ()):
        for branch, position, passed in _edges_into(block) or ():
            branch.set_successor(position, block, [*passed, *(each[index] for each in differences)])
    for block in blocks[1:]:
        block.replace_all_uses_with(leader)
        block.erase()
    return True


def _can_pass(differences: Iterable[tuple[Value, ...]], blocks: list[Block]) -> bool:
    """Whether each branch into `blocks` can hand over the values that its target alone uses."""
    if any(_edges_into(block) is None for block in blocks):
        return False
    if not set(blocks).isdisjoint(blocks[0].successors):
        return False  # The merged block would need, for its own branch, values it was not given.
    producers = (value.producer for values in differences for value in values)
    return not any(producer and producer.successors for producer in producers)
