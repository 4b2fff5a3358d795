"""Erases symbols that nothing needs."""

from __future__ import annotations

from pyir.ir import Operation, Symbol, SymbolRefAttr, SymbolTable, UnregisteredOp, symbol_name
from pyir.ir.symbols import is_public, visibility

from ._definition import Pass
from ._references import References, scope_of


class SymbolDCE(Pass, name="symbol-dce"):
    """Erases the symbols that are not public and that no live op refers to."""

    def run(self, op: SymbolTable) -> None:
        liveness = _Liveness(op)
        for member in liveness.discardable:
            if member not in liveness.live and not member.is_erased:
                member.erase()


def _is_symbol(op: Operation) -> bool:
    return isinstance(op, Symbol) or (isinstance(op, SymbolTable) and symbol_name(op) is not None)


def _is_private(op: Operation) -> bool:
    return visibility(op) == "private"


class _Liveness:
    def __init__(self, root: SymbolTable) -> None:
        self.discardable: list[Operation] = []
        self.live: set[Operation] = set()
        self._pending: list[Operation] = []
        self._hidden: dict[Operation | None, bool] = {}
        """For each table met, whether all references to its members are within `root`."""
        self._open(root, root.parent is None)
        references = References()
        while self._pending:
            op = self._pending.pop()
            table = op.parent
            assert isinstance(table, SymbolTable)
            scope = scope_of(op)
            for inner in scope:
                if isinstance(inner, SymbolTable):
                    self._open(inner, self._hidden[table] or inner is not op)
                elif isinstance(inner, UnregisteredOp) and len(inner.regions) == 1:
                    raise op.error(
                        f"holds a potentially unknown symbol table, '{inner.name}', "
                        "so the uses of symbols cannot be told"
                    )
            for reference in references.made_by(scope):
                self._follow(reference, table)

    def _open(self, table: SymbolTable, hidden: bool) -> None:
        hidden = self._hidden[table] = hidden or not _is_symbol(table) or _is_private(table)
        for member in table.regions[0].ops:
            if _is_symbol(member) and not is_public(member) and (hidden or _is_private(member)):
                self.discardable.append(member)
            else:
                self._keep(member)

    def _follow(self, reference: SymbolRefAttr, table: SymbolTable) -> None:
        if table.lookup(reference):
            for depth in range(len(reference.nested), -1, -1):  # The outermost is handled first.
                self._keep(table.lookup(SymbolRefAttr(reference.root, reference.nested[:depth])))

    def _keep(self, op: Operation | None) -> None:
        if op is not None and op not in self.live:
            self.live.add(op)
            self._pending.append(op)
