"""What the rewrites of arith and math share."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from pyir.dialects.builtin import Const, ShapedType
from pyir.dialects.ub import PoisonOp
from pyir.ir import Attribute, T, Type, Value
from pyir.numeric.integers import largest_unsigned, unsigned
from pyir.rewrite import map_elements

from .constants import ConstantOp, constant
from .traits import ScalarFunction, width_of


def fold_constants(
    op: ScalarFunction,
    evaluate: Callable[..., Any] | None = None,
    *,
    type: Type | None = None,
    spreads_poison: bool = True,
) -> Value | None:
    """The result of `op` if its operands are constants, or poison if one of them is.

    evaluate: stands in for `op.evaluate`; where it gives None, nothing is folded.
    type: that of the result, for an op with several.
    """
    operands = op.operands
    known: list[Attribute] = []
    for operand in operands:
        if isinstance(operand, Const):
            if spreads_poison and isinstance(operand, PoisonOp):
                return PoisonOp(type or op.result.type)
            known.append(operand.attribute)
    if len(known) < len(operands):
        return None
    type = type or op.result.type
    value = map_elements(evaluate or op.evaluate, known, type) if _is_sized(type) else None
    return value and ConstantOp(value)


def _is_sized(type: Type) -> bool:
    return not isinstance(type, ShapedType) or type.has_static_shape


def splat(number: float, like: Value[T]) -> Value[T] | None:
    """As `constant`, but None for a dynamic shape, which no constant can have."""
    return constant(number, like) if _is_sized(like.type) else None


def is_scalar(value: Value) -> bool:
    return not isinstance(value.type, ShapedType)


def is_all_ones(value: Value) -> bool:
    match value:
        case Const(int(number)):
            return unsigned(number, width_of(value)) == largest_unsigned(width_of(value))
        case _:
            return False
