"""Finds the symbols that ops mention, for the passes that follow them."""

from __future__ import annotations

from collections.abc import Hashable, Iterator

from pyir.ir import Operation, SymbolRefAttr, SymbolTable, symbol_references


def scope_of(root: Operation) -> list[Operation]:
    """`root`, and the ops within it that look symbols up in the same table as it does."""
    ops = [root]
    for op in ops:
        if op.regions and not isinstance(op, SymbolTable):
            ops += [inner for region in op.regions for inner in region.ops]
    return ops


class References:
    """Searches each distinct mix of properties and attributes once."""

    def __init__(self) -> None:
        self._found: dict[Hashable, tuple[SymbolRefAttr, ...]] = {}

    def made_by(self, ops: list[Operation]) -> Iterator[SymbolRefAttr]:
        found = self._found
        for op in ops:
            references = found.get(key := op.fingerprint())
            if references is None:
                references = found[key] = tuple(symbol_references(op))
            if references:
                yield from references
