"""What becomes of erased ops."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

from .blocks import Block, nested_ops
from .declarations import Declared, fields_of
from .methods import DERIVED_MEMBERS
from .values import Value, drop_user

if TYPE_CHECKING:
    from .operations import Operation


class ErasedError(Exception):
    """An op was touched after it had been erased."""


def _refuse(op: Operation, *_: object) -> Any:
    raise ErasedError(f"{op!r} cannot be used any more")


@cache
def erased_class(cls: Any) -> Any:
    """The class that ops of `cls` turn into when erased. It keeps only name and location."""
    gone = {*fields_of(cls), *DERIVED_MEMBERS, "type", "users", "attributes", "prev_op", "next_op"}
    body: dict[str, object] = dict.fromkeys(gone - {"__init__", "schema"}, property(_refuse))
    return Declared(cls.__name__, (cls,), {**body, "__slots__": (), "is_erased": True})


def erase_together(ops: Sequence[Operation], also: Iterable[Value | Block] = ()) -> None:
    """Erases ops that may use each other. Nothing else may use them, or anything in `also`."""
    doomed = nested_ops(list(ops), False)
    inside = set(doomed)
    for used in (*also, *(value for op in ops for value in op.results)):
        for user in (user for user in used.users if user not in inside):
            raise user.error("still uses a value or block that is being erased")
    for op in reversed(ops):
        op.detach()
    destroy(doomed)


def destroy(ops: Sequence[Operation]) -> None:
    """Marks ops that are leaving together as erased, and has their operands forget them."""
    for op in ops:
        if op.block:
            drop_user(op.operands + op.successors, op)
    for op in ops:
        op.block = None
        op.__class__ = erased_class(op.__class__)
