"""How attributes and properties refer to symbols."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Annotated, TypeAlias

from .attributes import Attribute


class SymbolRefAttr(Attribute):
    """`@root`, or `@root::@a::@b` for a symbol within nested tables."""

    root: str
    nested: Sequence[str] = ()


REFERS_TO_SYMBOL = object()

SymbolRef: TypeAlias = Annotated[str, REFERS_TO_SYMBOL]
"""A property that holds the name of a symbol in the nearest table, written `@name`."""
