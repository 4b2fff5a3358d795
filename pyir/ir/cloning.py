"""Copying IR, and telling whether two pieces of it are copies of each other."""

# pyright: reportPrivateUsage=false
from __future__ import annotations

from typing import Any

from .blocks import Block, Region
from .limits import large_work
from .listeners import unheard
from .operations import Operation, OpT
from .values import Argument, types_of


def _copy(op: OpT, mapping: dict[Any, Any]) -> OpT:
    copy = op._copy()
    old: Any
    new: Any
    for old, new in ((op, copy),) if op.is_value else zip(op.results, copy.results):
        mapping[old] = new
        new.name_hint = old.name_hint
    return copy


def _fill(pending: list[tuple[Region, Region]], mapping: dict[Any, Any]) -> None:
    """Copies each first region into the second. Uses are remapped last, as some point forward."""
    copies: list[tuple[Block, Operation]] = []
    with large_work, unheard():
        while pending:
            source, target = pending.pop()
            for block in source.blocks:
                home = mapping[block] = target.append(Block())
                home.name_hint = block.name_hint
                for argument in block.arguments:
                    if argument not in mapping:
                        new = mapping[argument] = Argument(argument.type, home, len(home.arguments))
                        home.arguments.append(new)
                        new.copy_location(argument)
                        new.name_hint = argument.name_hint
                for op in block.ops:
                    copy = _copy(op, mapping)
                    copies.append((home, copy))
                    if op.regions:
                        pending += zip(op.regions, copy.regions)
        for home, copy in copies:
            copy._remap(mapping)
            home._link(copy, None)
            home._register(copy)


def clone_op(op: OpT, mapping: dict[Any, Any]) -> OpT:
    if mapping and op.regions:
        # A mapping that is reused, as when unrolling, still holds the last copy's arguments.
        for block in [block for nested in op.walk() for block in _blocks_of(nested)]:
            for argument in block.arguments:
                mapping.pop(argument, None)
    copy = _copy(op, mapping)
    copy._remap(mapping)
    if op.regions:
        _fill(list(zip(op.regions, copy.regions)), mapping)
    return copy


def clone_region(region: Region, mapping: dict[Any, Any]) -> Region:
    copy = Region()
    _fill([(region, copy)], mapping)
    return copy


def are_equivalent(first: Operation, second: Operation, mapping: dict[Any, Any]) -> bool:
    """`mapping` says which outer values of `first` count as which of `second`."""
    pairs = [(first, second)]
    for left, right in pairs:
        if left.fingerprint() != right.fingerprint():
            return False
        if left.is_value:
            mapping[left] = right
        else:
            mapping.update(zip(left.results, right.results))
        if left.regions or right.regions:
            if [len(r.blocks) for r in left.regions] != [len(r.blocks) for r in right.regions]:
                return False
            for one, other in zip(_blocks_of(left), _blocks_of(right)):
                ops, others = one.ops, other.ops
                if len(ops) != len(others) or types_of(one.arguments) != types_of(other.arguments):
                    return False
                mapping[one] = other
                mapping.update(zip(one.arguments, other.arguments))
                pairs += zip(ops, others)
    ours: list[object] = []
    theirs: list[object] = []
    for left, right in pairs:
        ours += left.operands + left.successors
        theirs += right.operands + right.successors
        if len(ours) != len(theirs):
            return False
    return list(map(mapping.get, ours, ours)) == theirs


def _blocks_of(op: Operation) -> list[Block]:
    return [block for region in op.regions for block in region.blocks]
