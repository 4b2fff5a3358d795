"""Structured ops: loop nests over tensors or memrefs, described by affine maps."""

from pyir.rewrite import defer_rewrites

from .generic import GenericOp, MapOp, ReduceOp
from .named import (
    BatchMatmulOp,
    BroadcastOp,
    Contraction,
    CopyOp,
    DotOp,
    FillOp,
    MatmulOp,
    MatvecOp,
    NamedOp,
    TransposeOp,
)
from .scalars import TypeFn
from .structured import IndexOp, IteratorType, Structured, YieldOp, size_of

defer_rewrites(__name__, "rewrites")

__all__ = [
    "BatchMatmulOp", "BroadcastOp", "Contraction", "CopyOp", "DotOp", "FillOp", "GenericOp",
    "IndexOp", "IteratorType", "MapOp", "MatmulOp", "MatvecOp", "NamedOp", "ReduceOp", "Structured",
    "TransposeOp", "TypeFn", "YieldOp", "size_of",
]  # fmt: skip
