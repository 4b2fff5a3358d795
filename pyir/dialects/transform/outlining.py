"""Moves an op into a function of its own."""

from __future__ import annotations

from typing import Any

from pyir.dialects import func, scf
from pyir.dialects.builtin import Const, FunctionLike, FunctionType, index
from pyir.ir import (
    Block,
    Builder,
    Operation,
    Region,
    Symbol,
    SymbolTable,
    Terminator,
    isa,
    types_of,
)


def outline(op: Operation, name: str) -> tuple[func.FuncOp, func.CallOp]:
    """Puts `op` in a new function before the one that it is in, and a call in its place.

    The call stands in an `scf.execute_region`. The function gets a number after `name` if that is
    taken. Raises `VerifyError`, with nothing changed, if `op` cannot be moved.
    """
    caller = op.enclosing(FunctionLike)
    table = caller and caller.parent
    if (
        caller is None
        or not isinstance(table, SymbolTable)
        or op.enclosing(SymbolTable) is not table
    ):
        raise op.error("must be in a function to be outlined")
    if isinstance(op, Terminator | Symbol) or not name:
        raise op.error("cannot be outlined" if name else "needs a function name to be outlined")
    inner = list(op.walk(post_order=True))
    used = dict.fromkeys(operand for each in inner for operand in each.operands)
    captured = [value for value in used if not any(r.defines(value) for r in op.regions)]

    signature = FunctionType(types_of(captured), op.result_types)
    function = func.FuncOp(table.unused_name(name), signature)
    Builder(table.regions[0].entry, caller, op).insert(function)
    call = func.CallOp.to(function, captured)
    site = Region(Block(ops=[call, scf.YieldOp(call.results)]))
    stand_in = Builder.before(op).insert(scf.ExecuteRegionOp(site, op.result_types))
    for own, new in zip(op.results, stand_in.results):
        own.replace_all_uses_with(new)

    body = function.add_entry_block()
    body.append(op)
    body.insert(func.ReturnOp(op.results), like=op)
    passed: dict[Any, Any] = {}
    for value, argument in zip(captured, body.arguments):
        argument.copy_location(value.producer or op)
        passed[value] = argument
        # Index constants are copied, so that bounds and sizes stay known.
        if (producer := value.producer) and value.type is index and isa(value, Const):
            passed[value] = body.insert(producer.clone(), body.first_op)
    for each in inner:
        each.set_operands([passed.get(value, value) for value in each.operands])
    return function, call
