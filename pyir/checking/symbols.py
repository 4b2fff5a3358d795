"""What a function depends on: the functions and globals that it names, and theirs in turn."""

from __future__ import annotations

from collections.abc import Mapping

from pyir.dialects.builtin import FunctionLike, ModuleOp
from pyir.ir import (
    Block,
    Operation,
    Region,
    SymbolRefAttr,
    SymbolTable,
    lookup_symbol,
    symbol_references,
    unheard,
)


class Dependencies:
    """For IR that does not change meanwhile."""

    def __init__(self) -> None:
        self._references: dict[Operation, list[tuple[Operation, SymbolRefAttr]]] = {}

    def references(self, op: Operation) -> list[tuple[Operation, SymbolRefAttr]]:
        if op not in self._references:
            self._references[op] = [
                (user, reference) for user in op.walk() for reference in symbol_references(user)
            ]
        return self._references[op]

    def named_by(self, op: Operation) -> list[Operation]:
        found = (lookup_symbol(*each) for each in self.references(op))
        return list(dict.fromkeys(filter(None, found)))

    def closure(self, op: Operation) -> list[Operation]:
        """`op` first, then every symbol that running it may reach."""
        found, seen = [op], {op}
        for each in found:
            new = [symbol for symbol in self.named_by(each) if symbol not in seen]
            seen.update(new)
            found += new
        return found


def isolated_copy(op: Operation) -> tuple[Operation, Operation]:
    """A module with a copy of `op` and of no more than it needs, and that copy itself."""
    table = op.enclosing(SymbolTable)
    with unheard():
        if table is None or isinstance(op, SymbolTable):
            return (copy := op.clone()), copy
        home, copies = table.regions[0].entry, dict[object, object]()
        module = ModuleOp(Region(Block()))
        module.attributes.update(table.attributes)
        needed = dict.fromkeys(map(home.ancestor_of, Dependencies().closure(op)))
        for each in filter(None, needed):
            module.body.entry.append(each.clone(copies))
        pairs = zip(next(filter(None, needed)).walk(), module.body.ops[0].walk())
        return module, next(copy for original, copy in pairs if original is op)


def outermost_code(op: Operation) -> Operation:
    """The function around `op`, if it is in one."""
    return op.enclosing(FunctionLike) or op


def unchanged(
    before: Mapping[str, Operation], after: Mapping[str, Operation], dependencies: Dependencies
) -> set[str]:
    """The names of the functions that are the same in both, along with all that they reach."""
    pairs = [(old, after[name]) for name, old in before.items() if name in after]
    users: dict[Operation, list[Operation]] = {old: [] for old, _ in pairs}
    changed: list[Operation] = []
    for old, new in pairs:
        ours, theirs = dependencies.named_by(old), dependencies.named_by(new)
        if len(ours) != len(theirs) or not old.is_equivalent(new):
            changed.append(old)
            continue
        for symbol, twin in zip(ours, theirs):
            if symbol not in users:
                pairs.append((symbol, twin))
            users.setdefault(symbol, []).append(old)
    for symbol in changed:
        changed += users.pop(symbol, ())
    return {name for name, old in before.items() if old in users and name in after}
