"""Making tensors, and taking them apart."""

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

__all__ = [
    "BitcastOp", "CastOp", "CollapseShapeOp", "ConcatOp", "DimOp", "EmptyOp", "ExpandShapeOp",
    "ExtractOp", "ExtractSliceOp", "FromElementsOp", "GatherOp", "GenerateOp", "InsertOp",
    "InsertSliceOp", "Insertion", "PadOp", "ParallelInsertSliceOp", "RankOp", "ReshapeOp",
    "ScatterOp", "SplatOp", "YieldOp",
]  # fmt: skip
