"""Ops that only pass a value on, and that a handle looks through to find a replacement."""

from __future__ import annotations

from collections.abc import Sequence

from pyir.dialects import arith, memref, tensor
from pyir.dialects.builtin import UnrealizedConversionCastOp
from pyir.ir import Operation, Value, isa

_CASTS = (
    arith.CastOp,
    memref.CastOp,
    memref.MemorySpaceCastOp,
    tensor.BitcastOp,
    tensor.CastOp,
    UnrealizedConversionCastOp,
)
_RESHAPES = tensor.CollapseShapeOp, tensor.ExpandShapeOp, tensor.ReshapeOp


def underlying_values(op: Operation, replaced: Operation) -> Sequence[Value]:
    """What `op` passes on. Nothing if it does more, or if it is itself like the `replaced` op."""
    if isinstance(op, _CASTS):
        return op.operands
    if op.name == replaced.name:
        return ()
    if isinstance(op, tensor.ExtractSliceOp):
        return [op.source] * (tuple(op.static_sizes) == op.source.type.shape)
    if isa(op, tensor.InsertSliceOp):
        return [op.source] * (tuple(op.static_sizes) == op.dest.type.shape)
    return op.operands[:1] if isinstance(op, _RESHAPES) else ()
