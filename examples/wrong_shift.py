"""A pattern with a bug in it: a shift rounds down, but a signed division rounds towards zero."""

from pyir import Const, Value, canonical
from pyir.dialects import arith


@canonical
def divide_by_shifting(op: arith.DivSIOp) -> Value | None:
    match op.rhs:
        case Const(int(divisor)) if divisor > 1 and divisor.bit_count() == 1:
            return arith.ShRSIOp(op.lhs, arith.constant(divisor.bit_length() - 1, op.type))
        case _:
            return None
