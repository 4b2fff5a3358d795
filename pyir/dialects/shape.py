"""The ops of the shape dialect that compute the operands of StableHLO's dynamic ops."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Annotated, TypeAlias

from pyir.dialects.builtin import (
    DYNAMIC,
    Const,
    DenseElementsAttr,
    IndexType,
    ListCodec,
    NumberCodec,
    ShapedType,
    TensorType,
    expect_kind,
    index,
)
from pyir.ir import KW_ONLY, Attribute, NoMemoryEffect, Op, Pure, Value, field, require


def is_vector(type: TensorType) -> bool:
    return type.rank == 1


Extents: TypeAlias = Annotated[TensorType[IndexType], is_vector]
"""The size of each dimension of a shape."""


class ExtentsCodec(ListCodec):
    """Spelt `[2, 3]`, and stored as a tensor of indices."""

    def __init__(self) -> None:
        super().__init__(NumberCodec(index))

    def to_attribute(self, value: Sequence[int]) -> Attribute:
        return DenseElementsAttr(value, TensorType(index, [len(value)]))

    def from_attribute(self, attribute: Attribute) -> tuple[int, ...]:
        dense = expect_kind(attribute, DenseElementsAttr, "a tensor of indices")
        require(dense.element_type is index and dense.type.rank == 1, "must be a vector of indices")
        return tuple(dense)


def _require_rank(extents: TensorType, rank: int) -> None:
    require(extents.shape[0] in (DYNAMIC, rank), f"must give {rank} sizes, not '{extents}'")


class ShapeOfOp(Op[Extents], Pure, name="shape.shape_of"):
    """The sizes that a value has at run time."""

    operand: Value[ShapedType] = field(name="arg")
    type: Extents

    assembly_format = "$operand attr-dict `:` type($operand) `->` type($result)"

    def check_types(self) -> None:
        if self.operand.type.has_rank:
            _require_rank(self.type, self.operand.type.rank)


class ConstShapeOp(Op[Extents], Const[Extents], Pure, name="shape.const_shape"):
    sizes: Annotated[Sequence[int], ExtentsCodec()] = field(name="shape")
    type: Extents

    assembly_format = "attr-dict $sizes `:` type($result)"

    @property
    def attribute(self) -> Attribute:
        return ExtentsCodec().to_attribute(self.sizes)

    def check_types(self) -> None:
        _require_rank(self.type, len(self.sizes))


class NumElementsOp(Op[IndexType], Pure, name="shape.num_elements"):
    """The product of the sizes."""

    shape: Value[Extents]

    assembly_format = "$shape attr-dict `:` type($shape) `->` type($result)"


class BroadcastOp(Op[Extents], NoMemoryEffect, name="shape.broadcast"):
    """The shape that NumPy's broadcasting makes of several."""

    shapes: Sequence[Value[Extents]]
    type: Extents
    _: KW_ONLY
    message: str | None = field(default=None, name="error")

    assembly_format = "$shapes attr-dict `:` type($shapes) `->` type($result)"
