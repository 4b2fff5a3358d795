"""Loops, conditions and memory accesses whose indices are affine functions."""

from pyir.rewrite import defer_rewrites

from .bounds import Bound
from .builders import apply, maximum, minimum
from .composition import compose
from .control_ops import ForOp, IfOp, YieldOp
from .flattening import simplify
from .index_ops import ApplyOp, DelinearizeIndexOp, LinearizeIndexOp, MaxOp, MinOp
from .memory_ops import (
    DmaStartOp,
    DmaWaitOp,
    LoadOp,
    Place,
    PrefetchOp,
    StoreOp,
    VectorLoadOp,
    VectorStoreOp,
)
from .parallel import ParallelOp
from .validity import AffineScope, is_dimension, is_symbol

defer_rewrites(__name__, "map_rewrites", "control_rewrites", "basis_rewrites")

__all__ = [
    "AffineScope", "ApplyOp", "Bound", "DelinearizeIndexOp", "DmaStartOp", "DmaWaitOp", "ForOp",
    "IfOp", "LinearizeIndexOp", "LoadOp", "MaxOp", "MinOp", "ParallelOp", "Place", "PrefetchOp",
    "StoreOp", "VectorLoadOp", "VectorStoreOp", "YieldOp", "apply", "compose",
    "is_dimension", "is_symbol", "maximum", "minimum", "simplify",
]  # fmt: skip
