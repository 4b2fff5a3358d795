"""A first pass. Run it with `pyir-opt FILE --load multiply_to_shift.py --multiply-to-shift`."""

from pyir.dialects import arith
from pyir.dialects.builtin import Const
from pyir.ir import Value
from pyir.passes import register_pass
from pyir.rewrite import Patterns

shifts = register_pass("multiply-to-shift", Patterns())


@shifts
def multiply_by_power_of_two(op: arith.MulIOp) -> Value | None:
    match op.rhs:
        case Const(int(factor)) if factor > 1 and factor.bit_count() == 1:
            return arith.ShLIOp(op.lhs, arith.constant(factor.bit_length() - 1, like=op))
        case _:
            return None
