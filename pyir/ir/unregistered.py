"""Ops of which little or nothing is known."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from types import new_class
from typing import Any

from .attributes import Attribute, Type
from .blocks import Block, Region
from .methods import make_concrete
from .operations import Operation
from .typing import KW_ONLY
from .values import Value


class PartlyDeclared(Operation):
    """May have traits and properties that its declaration leaves out: it may end a block, say."""

    _: KW_ONLY
    opaque_properties: Attribute | None = None
    """The properties that are not fields."""


class UnregisteredOp(PartlyDeclared):
    """Nothing is known of it, so it may have any effect and may end a block.

    Build one as `UnregisteredOp.named("test.use")([value])`.
    """

    inputs: Sequence[Value] = ()
    result_types: Sequence[Type] = ()
    bodies: Sequence[Region] = ()
    targets: Sequence[Block] = ()

    @staticmethod
    def named(name: str) -> type[UnregisteredOp]:
        return _class_named(name)


@cache
def _class_named(name: str) -> Any:
    # An empty name gives the class its slots without entering it in the registry.
    cls: Any = new_class("UnregisteredOp", (UnregisteredOp,), {"name": ""})
    make_concrete(cls, name)
    return cls
