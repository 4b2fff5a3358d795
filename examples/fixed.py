"""Fixed-point numbers: a whole dialect, from its type to its lowering."""

from enum import Enum, auto
from typing import Annotated

from pyir import KW_ONLY, Attribute, Exactly, Op, Pure, Type, Value, canonical, folds, register_pass
from pyir.conversion import ConversionTarget, TypeConverter, apply_conversion, retype
from pyir.dialects.arith import AddIOp, MulIOp, ShRSIOp, constant
from pyir.dialects.builtin import IntegerType, enum_syntax, i32

Bits = Annotated[IntegerType, Exactly(i32)]


class QType(Type, name="fixed.q"):
    fraction_bits: int


@enum_syntax("fixed.rounding")
class Rounding(Enum):
    DOWN = auto()
    NEAREST = auto()


class Ratio(Attribute, name="fixed.ratio"):
    _: KW_ONLY
    factor: int
    shift: int = 0


class FromBitsOp(Op[QType], Pure, name="fixed.from_bits"):
    input: Value[Bits]
    type: QType
    assembly_format = "$input attr-dict `:` type($result)"


class ToBitsOp(Op[Bits], Pure, name="fixed.to_bits"):
    input: Value[QType]
    assembly_format = "$input attr-dict `:` type($input)"


class ScaleOp(Op[QType], Pure, name="fixed.scale"):
    input: Value[QType]
    ratio: Ratio
    rounding: Rounding = Rounding.DOWN
    assembly_format = "$input `by` $ratio (`round` $rounding^)? attr-dict `:` type($input)"

    def infer_type(self) -> QType:
        return self.input.type


@folds
def fold_round_trip(op: ToBitsOp):
    return op.input.input if isinstance(op.input, FromBitsOp) else None


@canonical
def merge_scales(op: ScaleOp):
    match op.input:
        case ScaleOp(x, Ratio(factor=factor, shift=0)):
            return ScaleOp(x, op.ratio.replace(factor=factor * op.ratio.factor), op.rounding)


def lower(op: FromBitsOp | ToBitsOp | ScaleOp, rewriter):
    x = rewriter.value(op.input)
    if not isinstance(op, ScaleOp):
        return x
    half = (1 << op.ratio.shift) // 2 if op.rounding is Rounding.NEAREST else 0
    scaled = AddIOp(MulIOp(x, constant(op.ratio.factor, like=x)), constant(half, like=x))
    return ShRSIOp(scaled, constant(op.ratio.shift, like=x))


@register_pass
def lower_fixed(module):
    types = TypeConverter(lambda type: i32 if isinstance(type, QType) else None)
    apply_conversion(module, ConversionTarget(illegal=["fixed"], types=types), [lower, retype])
