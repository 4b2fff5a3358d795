"""The traits that speak of builtin types and attributes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from pyir.ir import Attribute, Operation, T, Type, Value, VerifyError, isa, require, types_of

from .attributes import FloatAttr, IntegerAttr
from .elements import DenseElementsAttr
from .types import DYNAMIC, ShapedType, ValueSemantics, VectorType


class Const(Value[T]):
    """Any dialect's constant, whose `value` field is an attribute.

    It matches as its Python number, or as the element of a splat: `case Const(0)`.
    """

    __slots__ = ()
    __match_args__ = ("scalar",)

    @property
    def attribute(self) -> Attribute:
        op: Any = self
        return op.value

    @property
    def scalar(self) -> int | float | None:
        value: Any = self.attribute
        if isinstance(value, (IntegerAttr, FloatAttr)):
            return value.value
        if isinstance(value, DenseElementsAttr) and value.is_splat:
            element = value.splat_value
            return element if isinstance(element, (int, float)) else None
        return None


def are_compatible_shapes(types: Sequence[ShapedType]) -> bool:
    """Whether all could have the same shape at run time."""
    shapes = [type.shape for type in types if type.has_rank]
    scalable = {type.scalable if isinstance(type, VectorType) else () for type in types}
    return (
        len(scalable) <= 1
        and len({len(shape) for shape in shapes}) <= 1
        and all(len(set(sizes) - {DYNAMIC}) <= 1 for sizes in zip(*shapes))
    )


def with_element(like: Type, element: Type) -> Any:
    """`element` in the container that `like` is, or alone if `like` is a scalar."""
    return like.with_element_type(element) if isinstance(like, ValueSemantics) else element


class Elementwise(Operation):
    """A scalar op that also maps over containers. Scalar operands are broadcast."""

    def check_types(self) -> None:
        inputs = [type for type in types_of(self.operands) if isa(type, ValueSemantics)]
        outputs = [type for type in self.result_types if isa(type, ValueSemantics)]
        if not inputs:
            require(not outputs, "has a non-scalar result, and so needs a non-scalar operand")
        elif len(outputs) != len(self.results):
            raise VerifyError("has a non-scalar operand, and so all results must be non-scalar")
        shaped = [*inputs, *outputs]
        require(
            len({type.__class__ for type in shaped}) <= 1 and are_compatible_shapes(shaped),
            "all non-scalar operands and results must have the same shape and base type",
        )
