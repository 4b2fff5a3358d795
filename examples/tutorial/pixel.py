"""The pixel dialect: shades of gray, with arithmetic that stops at black and at white."""

from typing import Annotated

from pyir import Exactly, Op, Pure, Type, Value
from pyir.dialects.builtin import IntegerType, i8

Byte = Annotated[IntegerType, Exactly(i8)]


class GrayType(Type, name="pixel.gray"): ...


class FromByteOp(Op[GrayType], Pure, name="pixel.from_byte"):
    byte: Value[Byte]
    assembly_format = "$byte attr-dict"


class ToByteOp(Op[Byte], Pure, name="pixel.to_byte"):
    gray: Value[GrayType]
    assembly_format = "$gray attr-dict"


class BinaryOp(Op[GrayType], Pure):
    lhs: Value[GrayType]
    rhs: Value[GrayType]
    assembly_format = "$lhs `,` $rhs attr-dict"


class AddOp(BinaryOp, name="pixel.add"): ...


class SubOp(BinaryOp, name="pixel.sub"): ...


class DarkestOp(BinaryOp, name="pixel.darkest"): ...
