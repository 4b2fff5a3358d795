"""Making tensors, and taking them apart."""

from pyir.rewrite import defer_rewrites

from .ops import (
    BitcastOp,
    CastOp,
    ConcatOp,
    DimOp,
    EmptyOp,
    ExtractOp,
    FromElementsOp,
    GatherOp,
    GenerateOp,
    InsertOp,
    PadOp,
    RankOp,
    ScatterOp,
    SplatOp,
    YieldOp,
)
from .slices import (
    CollapseShapeOp,
    ExpandShapeOp,
    ExtractSliceOp,
    Insertion,
    InsertSliceOp,
    ParallelInsertSliceOp,
    ReshapeOp,
)

defer_rewrites(__name__, "rewrites", "slice_rewrites")

__all__ = [
    "BitcastOp", "CastOp", "CollapseShapeOp", "ConcatOp", "DimOp", "EmptyOp", "ExpandShapeOp",
    "ExtractOp", "ExtractSliceOp", "FromElementsOp", "GatherOp", "GenerateOp", "InsertOp",
    "InsertSliceOp", "Insertion", "PadOp", "ParallelInsertSliceOp", "RankOp", "ReshapeOp",
    "ScatterOp", "SplatOp", "YieldOp",
]  # fmt: skip
