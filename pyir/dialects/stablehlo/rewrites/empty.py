"""A tensor without elements needs no computing."""

from __future__ import annotations

from pyir.dialects.builtin import Const, TensorType
from pyir.dialects.stablehlo import CustomCallOp, HloOp, ReturnOp
from pyir.ir import Value, isa
from pyir.rewrite import Rewriter

from .support import filled, is_empty


def _constant_for(value: Value) -> Value:
    type = value.type
    if not is_empty(type) or isinstance(value, Const) or not isa(type, TensorType):
        return value
    return filled(type) or value


def use_empty_constants(op: HloOp | CustomCallOp | ReturnOp) -> None:
    if not any(is_empty(value.type) for value in (*op.operands, *op.results)) or op.effects() != ():
        return
    for result in op.results:
        if result.users and (constant := _constant_for(result).producer) and constant is not op:
            result.replace_all_uses_with(Rewriter.before(op)(constant).result)
    if (operands := tuple(map(_constant_for, op.operands))) != op.operands:
        op.set_operands(operands)
