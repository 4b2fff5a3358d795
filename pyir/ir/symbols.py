"""Ops that have a name, the tables that hold them, and the references between them."""

# pyright: reportPrivateUsage=false
from __future__ import annotations

from collections.abc import Iterator
from typing import Literal

from .attributes import attributes_within
from .blocks import symbol_name
from .diagnostics import VerifyError, require
from .operations import Operation
from .symbol_refs import REFERS_TO_SYMBOL, SymbolRefAttr
from .typing import KW_ONLY
from .unregistered import PartlyDeclared


class Symbol(Operation):
    sym_name: str
    _: KW_ONLY
    sym_visibility: Literal["public", "private", "nested"] | None = None

    @property
    def is_declaration(self) -> bool:
        """Whether the symbol is defined elsewhere."""
        return False

    def check(self) -> None:
        if self.is_declaration and is_public(self):
            raise VerifyError("symbol declaration cannot have public visibility")
        parent = self.parent
        require(
            parent is None or isinstance(parent, (SymbolTable, PartlyDeclared)),
            "symbol's parent must have the SymbolTable trait",
        )


class SymbolTable(Operation):
    """Has one region of one block, in which symbol names are unique."""

    def check(self) -> None:
        require(self.regions[0].has_one_block, "must have exactly one block, as a symbol table")

    def check_regions(self) -> None:
        first: dict[str, Operation] = {}
        for op in self.regions[0].ops:
            name = symbol_name(op)
            if name is not None and first.setdefault(name, op) is not op:
                error = op.error(f"redefinition of symbol named '{name}'")
                raise error.with_note("see existing symbol definition here", first[name].position)

    def lookup(self, reference: str | SymbolRefAttr) -> Operation | None:
        path = (reference,) if isinstance(reference, str) else (reference.root, *reference.nested)
        found: Operation | None = self
        for name in path:
            if not isinstance(found, SymbolTable):
                return None
            found = found.regions[0].entry.find_symbol(name)
        return found

    def unused_name(self, wanted: str) -> str:
        """`wanted`, with a number after it if that is needed to make it new here."""
        name, count = wanted, 0
        while self.lookup(name):
            name, count = f"{wanted}_{count}", count + 1
        return name


class SymbolUser(Operation):
    def check_symbols(self) -> None:
        """Invariants that involve other symbols. Runs once the table that holds them is valid."""


def visibility(op: Operation) -> str:
    given = getattr(op, "sym_visibility", None) or op.attributes.get("sym_visibility")
    return str(getattr(given, "value", given) or "public")


def is_public(op: Operation) -> bool:
    return visibility(op) == "public"


def lookup_symbol(user: Operation, reference: str | SymbolRefAttr) -> Operation | None:
    """What `reference` means in the nearest symbol table around `user`."""
    table = user.enclosing(SymbolTable)
    return table.lookup(reference) if table else None


def symbol_references(op: Operation) -> Iterator[SymbolRefAttr]:
    """The symbols that the properties and attributes of `op` itself name."""
    others: list[object] = list(op._attributes.values()) if op._attributes else []
    for field in op.schema.properties:
        value = getattr(op, field.name)
        if REFERS_TO_SYMBOL in field.extras and value is not None:
            yield from map(SymbolRefAttr, (value,) if isinstance(value, str) else value)
        else:
            others.append(value)
    if others:
        yield from (
            found for found in attributes_within(others) if isinstance(found, SymbolRefAttr)
        )
