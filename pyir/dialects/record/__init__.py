"""Structs and unions that lie in memory as C's do."""

from pyir.rewrite import defer_rewrites

from .ops import BuildOp, FieldOp, GetOp, SetOp
from .types import Aggregate, Key, RecordType, StructType, UnionType, placement_of, position_of

defer_rewrites(__name__, "rewrites")

__all__ = [
    "Aggregate", "BuildOp", "FieldOp", "GetOp", "Key", "RecordType", "SetOp", "StructType",
    "UnionType", "placement_of", "position_of",
]  # fmt: skip
