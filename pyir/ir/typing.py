"""Typing names for declarations, without the 15 ms that their home modules take to import."""

import typing
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from dataclasses import KW_ONLY

    from typing_extensions import TypeVar
else:
    KW_ONLY = object()

    def TypeVar(name, *constraints, bound=None, default=None, **variance):
        """`typing.TypeVar`. Only type checkers read a `default`, or a `bound` in quotes."""
        bound = None if isinstance(bound, str) else bound
        return typing.TypeVar(name, *constraints, bound=bound, **variance)


__all__ = ["KW_ONLY", "TypeVar"]
