"""Keeps accesses to the fields of packed records from assuming their usual alignment."""

from __future__ import annotations

from typing import Any

from pyir.dialects import memref
from pyir.dialects.builtin import BaseMemRefType, i8
from pyir.dialects.record import FieldOp
from pyir.ir import Operation, Value, isa
from pyir.ir.attributes import attributes_within

_ALIGNED = memref.Allocation, memref.GetGlobalOp, memref.ReallocOp
_VIEWS = FieldOp, memref.CastOp, memref.SubViewOp, memref.CollapseShapeOp, memref.ExpandShapeOp


def _is_packed_field(op: Operation | None) -> bool:
    return isinstance(op, FieldOp) and getattr(op.memref.type.element_type, "packed", False)


class PackedViews:
    """Tells which memrefs may point into a packed record.

    A memref's type cannot say so. One of unknown origin, such as an argument, is therefore suspect
    if the program views a packed field that holds its element type.
    """

    def __init__(self, root: Operation) -> None:
        viewed = [op.type.element_type for op in root.walk(FieldOp) if _is_packed_field(op)]
        self.suspects = set(attributes_within(viewed)) - {i8}

    def includes(self, value: Value[Any]) -> bool:
        if not (isa(value.type, BaseMemRefType) and value.type.element_type in self.suspects):
            return False
        op, seen = value.producer, set[Operation]()
        while isinstance(op, _VIEWS) and not _is_packed_field(op) and op not in seen:
            seen.add(op)
            op = op.operands[0].producer
        return not isinstance(op, _ALIGNED)
