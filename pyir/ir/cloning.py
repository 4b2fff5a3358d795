"""Copying IR, and telling whether two pieces of it are copies of each other."""

# pyright: reportPrivateUsage=false
from __future__ import annotations

from typing import Any

from .blocks import Block, Region
from .limits import large_work
from .listeners import unheard
from .operations import Operation, OpT
from .values import types_of


def _copy(op: OpT, mapping: dict[Any, Any]) -> OpT:
    copy = op._copy()
    for old, new in zip(op.results, copy.results):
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
                        new = mapping[argument] = home.add_argument(argument.type)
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
    copy = _copy(op, mapping)
    copy._remap(mapping)
    if op.regions:
        # A mapping that is reused, as when unrolling, still holds the last copy's arguments.
        for nested in op.walk():
            for block in (block for region in nested.regions for block in region.blocks):
                for argument in block.arguments:
                    mapping.pop(argument, None)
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
        if left.fingerprint() != right.fingerprint() or len(left.regions) != len(right.regions):
            return False
        mapping.update(zip(left.results, right.results))
        for ours, theirs in zip(left.regions, right.regions):
            if len(ours.blocks) != len(theirs.blocks):
                return False
            for one, other in zip(ours.blocks, theirs.blocks):
                ops, others = one.ops, other.ops
                if len(ops) != len(others) or types_of(one.arguments) != types_of(other.arguments):
                    return False
                mapping[one] = other
                mapping.update(zip(one.arguments, other.arguments))
                pairs += zip(ops, others)
    return all(
        [mapping.get(used, used) for used in (*left.operands, *left.successors)]
        == [*right.operands, *right.successors]
        for left, right in pairs
    )
