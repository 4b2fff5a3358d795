"""Merging libraries of named sequences with each other, and into a script."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import count

from pyir.dialects.builtin import ArrayAttr, DictionaryAttr, FunctionLike, stored_properties
from pyir.ir import (
    Attribute,
    Operation,
    Symbol,
    SymbolRefAttr,
    SymbolTable,
    is_public,
    symbol_name,
    symbol_references,
)

from .rewriting import set_attribute
from .sequences import CONSUMED, READONLY


def merge_library(target: SymbolTable, library: SymbolTable) -> None:
    """Adds copies of the symbols of `library` to `target`, where they define what it declares.

    Of two other symbols of one name, one has to be private, and gets a new name.
    """
    library = library.clone()
    for op in library.regions[0].ops:
        if not (isinstance(op, Symbol) and isinstance(rival := target.lookup(op.sym_name), Symbol)):
            continue
        if _declares(op, rival) or _declares(rival, op):
            continue
        if is_public(op) and is_public(rival):
            error = rival.error(f"doubly defined symbol @{op.sym_name}")
            raise error.with_note("also defined here", op.position)
        names = (f"{op.sym_name}_{number}" for number in count())
        fresh = next(name for name in names if not (target.lookup(name) or library.lookup(name)))
        _rename(*((library, op) if is_public(rival) else (target, rival)), fresh)
    for op in library.regions[0].ops:
        if (name := symbol_name(op)) is None:
            continue
        rival = target.lookup(name)
        target.regions[0].entry.append(op)
        if isinstance(op, FunctionLike) and isinstance(rival, FunctionLike):
            _absorb(*((rival, op) if _declares(op, rival) else (op, rival)))
    target.verify()


def _declares(first: Operation, second: Operation) -> bool:
    """Whether `first` is only a declaration of `second`."""
    return (
        isinstance(first, FunctionLike)
        and isinstance(second, FunctionLike)
        and first.is_declaration
        and (second.is_declaration or is_public(second))
    )


def _absorb(kept: FunctionLike, declaration: FunctionLike) -> None:
    if kept.function_type is not declaration.function_type:
        raise declaration.error(
            f"external definition has a mismatching signature ({kept.function_type})"
        )
    merged: list[DictionaryAttr] = []
    for position in range(len(kept.function_type.inputs)):
        own, declared = (each.argument_attributes(position) for each in (kept, declaration))
        if _marks(own) and _marks(own) != _marks(declared):
            raise declaration.error(
                "external definition has mismatching consumption annotations for argument "
                f"#{position}"
            )
        merged.append(DictionaryAttr([*own.items(), *_marks(declared)]))
    if any(map(len, merged)):
        kept.update(arg_attrs=merged)
    declaration.erase()


def _marks(attributes: DictionaryAttr) -> list[tuple[str, Attribute]]:
    return [entry for entry in attributes.items() if entry[0] in (CONSUMED, READONLY)]


def _rename(table: SymbolTable, symbol: Symbol, name: str) -> None:
    old = symbol.sym_name

    def renamed(value: Attribute) -> Attribute:
        if isinstance(value, ArrayAttr):
            return ArrayAttr(list(map(renamed, value)))
        is_reference = isinstance(value, SymbolRefAttr) and value.root == old
        return value.replace(root=name) if is_reference else value

    for user in _users_within(table, old):
        for key, value in {**stored_properties(user), **user.attributes}.items():
            if (new := renamed(value)) is not value:
                set_attribute(user, key, new)
    symbol.update(sym_name=name)


def _users_within(table: SymbolTable, name: str) -> Iterable[Operation]:
    for op in table.regions[0].walk():
        if op.enclosing(SymbolTable) is table:
            yield from [op] * any(each.root == name for each in symbol_references(op))
