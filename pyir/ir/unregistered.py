"""Ops of dialects that are not loaded."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from types import new_class
from typing import Any

from .attributes import Attribute, Type
from .blocks import Block, Region
from .methods import make_concrete
from .operations import Operation
from .values import Value


class UnregisteredOp(Operation):
    """Nothing is known of it, so it may have any effect and may end a block.

    Build one as `UnregisteredOp.named("test.use")([value])`.
    """

    inputs: Sequence[Value] = ()
    result_types: Sequence[Type] = ()
    bodies: Sequence[Region] = ()
    targets: Sequence[Block] = ()
    opaque_properties: Attribute | None = None

    @staticmethod
    def named(name: str) -> type[UnregisteredOp]:
        return _class_named(name)


@cache
def _class_named(name: str) -> Any:
    # An empty name gives the class its slots without entering it in the registry.
    cls: Any = new_class("UnregisteredOp", (UnregisteredOp,), {"name": ""})
    make_concrete(cls, name)
    return cls
