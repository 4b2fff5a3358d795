"""The mapping behind `op.attributes`."""

# pyright: reportPrivateUsage=false
from __future__ import annotations

from collections.abc import Iterator, MutableMapping
from typing import TYPE_CHECKING

from .attributes import Attribute
from .listeners import listeners

if TYPE_CHECKING:
    from .operations import Operation


class DiscardableAttributes(MutableMapping[str, Attribute]):
    """A change gives the op a new dictionary, since ops read from the same text share one."""

    __slots__ = ("_op",)

    def __init__(self, op: Operation) -> None:
        self._op = op

    def __getitem__(self, name: str) -> Attribute:
        return (self._op._attributes or {})[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._op._attributes or ())

    def __len__(self) -> int:
        return len(self._op._attributes or ())

    def __setitem__(self, name: str, value: Attribute) -> None:
        if not isinstance(value, Attribute):  # pyright: ignore[reportUnnecessaryIsInstance]
            raise TypeError(f"attribute '{name}' must be an Attribute, not {value!r}")
        if name in self._op.schema.stored_names:
            raise KeyError(f"'{name}' is a property of '{self._op.name}'; set it with update()")
        self._store({**self, name: value})

    def __delitem__(self, name: str) -> None:
        kept = dict(self)
        del kept[name]
        self._store(kept)

    def _store(self, entries: dict[str, Attribute]) -> None:
        op = self._op
        if op.block and entries.get("sym_name") is not self.get("sym_name"):
            op.block._symbols = None
        op._attributes, hearing = dict(sorted(entries.items())) or None, listeners()
        if op.block:
            for listener in hearing:
                listener.modified(op)

    def __repr__(self) -> str:
        return repr(dict(self))
