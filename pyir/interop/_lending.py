"""Lends an op to another tool, which works on whole modules, and puts its result in place."""

from __future__ import annotations

from collections.abc import Callable

from pyir.dialects.builtin import ModuleOp
from pyir.dialects.func import FuncOp
from pyir.ir import (
    DiagnosticError,
    IsolatedFromAbove,
    Operation,
    Source,
    Symbol,
    is_public,
    large_work,
    lookup_symbol,
    symbol_name,
    symbol_references,
    unheard,
)
from pyir.printer import PrintOptions, print_op


def lend(op: Operation, tool: str, transform: Callable[[ModuleOp], ModuleOp]) -> None:
    """Makes `op` what `transform` makes of it. After an error, `op` is as it was."""
    if not isinstance(op, IsolatedFromAbove) or op.operands or op.results:
        raise op.error(f"is not self-contained, so {tool} cannot run on it")
    with large_work:
        with unheard():
            module = _as_module(op)
            returned = transform(module)
            try:
                returned.verify()
            except DiagnosticError as error:
                raise error.with_note(f"this is in the IR that {tool} returned") from None
            new = returned if isinstance(op, ModuleOp) else _counterpart(op, module, returned, tool)
        _become(op, new)


def pipeline_error(pipeline: str, message: str) -> DiagnosticError:
    """For a failure that no op is to blame for."""
    return Source(pipeline, "<pipeline>").error(0, message)


def _as_module(op: Operation) -> ModuleOp:
    """A module that holds `op`, and as little of the symbols that it names as keeps it valid."""
    if isinstance(op, ModuleOp):
        return op.clone() if op.block else op
    ops = [op.clone()]
    names = {symbol_name(op)}
    for holder in ops:
        for name in [each.root for user in holder.walk() for each in symbol_references(user)]:
            if name not in names and (symbol := lookup_symbol(op, name)):
                names.add(name)
                ops.append(_declaration(symbol))
    return ModuleOp.of(ops)


def _declaration(symbol: Operation) -> Operation:
    if not isinstance(symbol, FuncOp):
        copy = symbol.clone()
        if isinstance(copy, Symbol) and is_public(copy):
            copy.update(sym_visibility=None)  # As xDSL would return it.
        return copy
    declaration = FuncOp(symbol.sym_name, symbol.function_type, sym_visibility="private")
    declaration.copy_location(symbol)
    return declaration


def _counterpart(op: Operation, sent: ModuleOp, returned: ModuleOp, tool: str) -> Operation:
    """What `op` has become, provided that nothing around it would have to change too."""
    neighbours = {symbol_name(each): each for each in sent.ops[1:]}
    changed = [
        each
        for each in returned.ops
        if not ((old := neighbours.get(symbol_name(each))) and _text(old) == _text(each))
    ]
    if [(each.name, symbol_name(each)) for each in changed] != [(op.name, symbol_name(op))]:
        raise op.error(f"is not all that {tool} changed; run these passes on the whole module")
    return changed[0]


def _text(op: Operation) -> str:
    """For comparing: a resource that comes back is another object, but it reads the same."""
    return print_op(op, PrintOptions(keep_names=False))


def _become(op: Operation, new: Operation) -> None:
    """`op` stays the same object, since the pipeline and its caller hold on to it."""
    for region, source in zip(op.regions, new.regions):
        region.clear()
        for block in source.blocks:
            region.append(block)
    op.update(**new.properties)
    op.attributes.clear()
    op.attributes.update(new.attributes)
    if new.location is not op.location:
        op.copy_location(new)
