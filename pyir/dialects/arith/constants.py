"""`arith.constant`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from pyir.dialects.builtin import (
    BaseDenseAttr,
    Const,
    ElementsAttr,
    FloatAttr,
    IntegerAttr,
    IntegerType,
    TypedAttr,
    VectorType,
    i1,
    index,
)
from pyir.ir import Op, Pure, T, Type, Value, VerifyError, isa, require
from pyir.rewrite import number_attribute


class ConstantOp(Op[T], Const[T], Pure, name="arith.constant"):
    """An integer, a float, or a container of elements."""

    value: TypedAttr[T]

    assembly_format = "attr-dict $value"

    def check_types(self) -> None:
        is_signless = not isinstance(self.type, IntegerType) or self.type.is_signless
        require(is_signless, "integer return type must be signless")

    def check(self) -> None:
        value = self.value
        if isinstance(value, (IntegerAttr, FloatAttr)):
            return
        if not isinstance(value, ElementsAttr):
            raise VerifyError("value must be an integer, float, or elements attribute")
        if isa(self.type, VectorType) and self.type.scalable:
            is_splat = isinstance(value, BaseDenseAttr) and value.is_splat
            require(is_splat, "of a scalable vector must be a splat")

    def result_names(self) -> Sequence[str]:
        match self.value:
            case IntegerAttr(value=number) if self.type is i1:
                return ("true" if number else "false",)
            case IntegerAttr(value=number) if isinstance(self.type, IntegerType):
                return (f"c{number}_i{self.type.width}",)
            case IntegerAttr(value=number):
                return (f"c{number}",)
            case _:
                return ("cst",)


def constant(value: float, like: Value[T] | T) -> ConstantOp[T]:
    """A number in the type of `like`: wrapped or rounded to fit, and repeated in a container."""
    return ConstantOp(number_attribute(value, like if isinstance(like, Type) else like.type))


def as_value(entry: Value[Any] | int, type: Type = index) -> Value[Any]:
    """`entry` itself, or a new constant for a number."""
    return constant(entry, type) if isinstance(entry, int) else entry
