"""Finds the tensors that may be updated in place, so that a loop fills one in linear time."""

from __future__ import annotations

from typing import Any

from pyir.dialects.common.structured import CountedLoop, ParallelCombining
from pyir.ir import Operation, Value

from .steps import is_container

# By name, so that a loop over scalars need not load the tensor dialect.
_COPYING_READERS = ("tensor.dim", "tensor.extract", "tensor.extract_slice", "tensor.rank")
_INSERTIONS = ("tensor.insert", "tensor.insert_slice")


def _has_one_heir(value: Value) -> bool:
    """Whether one op takes `value`, once, after all others are done reading it."""
    block = value.defining_block
    heirs = [user for user in value.users if user.name not in _COPYING_READERS]
    if block is None or len(heirs) != 1 or heirs[0].block is not block:
        return False
    readers = (block.ancestor_of(user) for user in value.users if user is not heirs[0])
    return all(reader and reader.is_before(heirs[0]) for reader in readers)


def _owns(loop: CountedLoop, position: int) -> bool:
    """Whether each trip hands the next an array that nothing else refers to."""
    yielded = loop.yielded[position]
    return yielded.producer is not None and is_disposable(yielded)


def is_disposable(value: Value) -> bool:
    """Whether the op that takes `value` is the only one that can still see its array."""
    if not _has_one_heir(value):
        return False
    producer, block = value.producer, value.defining_block
    if producer and producer.name in _INSERTIONS:
        return True
    loop = producer or (block and block.parent)
    if not (isinstance(loop, CountedLoop) and is_container(value)):
        return False
    return _owns(loop, list(loop.results if producer else loop.iter_args).index(value))


def inits_to_copy(loop: Any) -> list[int]:
    """Where a counted loop must start from a copy, for `is_disposable` to be right."""
    return [n for n, init in enumerate(loop.inits) if _owns(loop, n) and not is_disposable(init)]


def is_only_combined(shared: Value) -> bool:
    """Whether the array of a shared output of `scf.forall` never leaves its loop."""

    def is_safe(user: Operation) -> bool:
        if isinstance(user, ParallelCombining):
            return user.updated_output is shared and user.operands.count(shared) == 1
        return user.name in _COPYING_READERS

    return all(map(is_safe, shared.users))
