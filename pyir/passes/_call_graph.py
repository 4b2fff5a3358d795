"""Who calls and who mentions each function."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from pyir.dialects.builtin import CallLike, FunctionLike
from pyir.ir import Operation, SymbolTable, is_public, visibility

from ._references import References, scope_of


def defined_callee(op: Operation) -> FunctionLike | None:
    """The function with a body that `op` calls, if it is such a call."""
    callee = op.resolve_callee() if isinstance(op, CallLike) else None
    return None if callee is None or callee.is_declaration else callee


class CallGraph:
    def __init__(self, root: SymbolTable) -> None:
        self.callees: dict[FunctionLike, dict[FunctionLike, None]] = {}
        """As they were at the start."""
        self._root, self._references = root, References()
        self._mentions: dict[Operation, Counter[Operation]] = {}
        self._uses: Counter[Operation] = Counter()
        for table in root.walk(SymbolTable):
            for member in table.regions[0].ops:
                scope = self.recount(member)
                if isinstance(member, FunctionLike) and not member.is_declaration:
                    self.callees[member] = dict.fromkeys(filter(None, map(defined_callee, scope)))

    def recount(self, member: Operation) -> list[Operation]:
        """Takes note of what a member of a table mentions now, and returns its ops."""
        self.forget(member)
        self._mentions[member] = Counter()
        self.count(scope := scope_of(member), member)
        return scope

    def count(self, ops: list[Operation], member: Operation, change: int = 1) -> None:
        """Takes note that `ops` have joined `member`, or with a `change` of -1, are leaving it."""
        table, mentions = member.parent, self._mentions[member]
        assert isinstance(table, SymbolTable)
        for reference in self._references.made_by(ops):
            if symbol := table.lookup(reference):
                mentions[symbol] += change
                self._uses[symbol] += change

    def forget(self, member: Operation) -> None:
        if mentions := self._mentions.pop(member, None):
            self._uses.subtract(mentions)

    def uses_of(self, function: FunctionLike) -> int | None:
        """How often it is mentioned; None if code that we cannot see may use it."""
        if is_public(function) or (self._root.block and visibility(function) != "private"):
            return None
        return self._uses[function]

    def components(self) -> Iterator[list[FunctionLike]]:
        """The groups of functions that call each other, callees first (Tarjan's algorithm)."""
        lowest: dict[FunctionLike, float] = {}
        unplaced: list[FunctionLike] = []
        path: list[tuple[FunctionLike, int, Iterator[FunctionLike]]] = []

        def enter(function: FunctionLike) -> None:
            lowest[function] = len(unplaced)
            path.append((function, len(unplaced), iter(self.callees.get(function, ()))))
            unplaced.append(function)

        for start in self.callees:
            if start not in lowest:
                enter(start)
            while path:
                function, place, callees = path[-1]
                if unseen := next((each for each in callees if each not in lowest), None):
                    enter(unseen)
                    continue
                path.pop()
                reached = (lowest[each] for each in self.callees.get(function, ()))
                lowest[function] = min(place, min(reached, default=place))
                if lowest[function] == place:
                    component = unplaced[place:][::-1]
                    del unplaced[place:]
                    lowest.update(dict.fromkeys(component, float("inf")))
                    yield component
