"""Lowers `bits` to `arith`."""

from pyir import Operation, Patterns, Value, register_pass
from pyir.dialects.arith import OrIOp, ShLIOp, ShRUIOp, constant

from .dialect import RotateOp


def lower_rotate(op: RotateOp) -> Value:
    x, rest = op.input, -op.amount % op.type.width
    return OrIOp(ShLIOp(x, constant(op.amount, like=x)), ShRUIOp(x, constant(rest, like=x)))


@register_pass
def lower_bits(op: Operation) -> None:
    """Replaces rotations with shifts."""
    Patterns(lower_rotate).apply(op)
