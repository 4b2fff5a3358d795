"""Typing names for declarations, without the 15 ms that their home modules take to import."""

import typing
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from dataclasses import KW_ONLY

    from typing_extensions import TypeVar
else:
    KW_ONLY = object()

    def TypeVar(name, *, default=None, **options):
        """`typing.TypeVar`, with the `default` that only type checkers read."""
        return typing.TypeVar(name, **options)


__all__ = ["KW_ONLY", "TypeVar"]
