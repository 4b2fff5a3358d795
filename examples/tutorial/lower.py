"""The pass --lower-pixels, which leaves only arith on bytes."""

import pixel

from pyir import register_pass
from pyir.conversion import ConversionTarget, TypeConverter, apply_conversion, retype
from pyir.dialects.arith import AddIOp, MaxUIOp, MinUIOp, SubIOp, constant
from pyir.dialects.builtin import i8


def lower_cast(op: pixel.FromByteOp | pixel.ToByteOp, rewriter):
    return rewriter.value(op.operands[0])


def lower_arithmetic(op: pixel.BinaryOp, rewriter):
    a, b = rewriter.all_values(op.operands)
    match op:
        case pixel.AddOp():
            return AddIOp(MinUIOp(a, SubIOp(constant(255, like=b), b)), b)
        case pixel.SubOp():
            return SubIOp(MaxUIOp(a, b), b)
        case pixel.DarkestOp():
            return MinUIOp(a, b)


@register_pass
def lower_pixels(module):
    types = TypeConverter(lambda type: i8 if isinstance(type, pixel.GrayType) else None)
    target = ConversionTarget(illegal=["pixel"], types=types)
    apply_conversion(module, target, [lower_cast, lower_arithmetic, retype])
