"""The pass --simplify-pixels."""

from pixel import AddOp, DarkestOp, FromByteOp, SubOp

from pyir import Const, Patterns, register_pass
from pyir.dialects.arith import constant

simplify = register_pass("simplify-pixels", Patterns())


@simplify
def cancel(op: SubOp):
    match op.lhs, op.rhs:
        case AddOp(x, y), FromByteOp(Const(int(amount)) as byte) if y is op.rhs:
            return DarkestOp(x, FromByteOp(constant(255 - amount, like=byte)))
