"""Shapes, as vectors of sizes."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from pyir.dialects import shape

from . import Array, Datum, UndefinedBehaviour, runs


def broadcast_shapes(*shapes: Sequence[int]) -> tuple[int, ...]:
    try:
        return np.broadcast_shapes(*shapes)
    except ValueError:
        listed = " and ".join(str(list(each)) for each in shapes)
        raise UndefinedBehaviour(f"the shapes {listed} do not broadcast") from None


@runs(shape.ShapeOfOp, sees_poison=True)
def shape_of(op: shape.ShapeOfOp, operand: Datum) -> Sequence[int]:
    return operand.shape


@runs(shape.ConstShapeOp)
def const_shape(op: shape.ConstShapeOp) -> Sequence[int]:
    return op.sizes


@runs(shape.NumElementsOp)
def num_elements(op: shape.NumElementsOp, sizes: Array) -> int:
    return math.prod(sizes.tolist())


@runs(shape.BroadcastOp)
def broadcast(op: shape.BroadcastOp, *shapes: Array) -> Sequence[int]:
    return broadcast_shapes(*(sizes.tolist() for sizes in shapes))
