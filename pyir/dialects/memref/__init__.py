"""References to memory: allocating it, viewing it, and reading and writing it."""

from pyir.rewrite import defer_rewrites

from .access import (
    AtomicRMWOp,
    AtomicYieldOp,
    CopyOp,
    DmaStartOp,
    DmaWaitOp,
    GenericAtomicRMWOp,
    LoadOp,
    PrefetchOp,
    StoreOp,
)
from .storage import (
    AllocaOp,
    AllocaScopeOp,
    AllocaScopeReturnOp,
    Allocation,
    AllocOp,
    DeallocOp,
    GetGlobalOp,
    GlobalOp,
    ReallocOp,
)
from .views import (
    AssumeAlignmentOp,
    CastOp,
    CollapseShapeOp,
    DimOp,
    DistinctObjectsOp,
    ExpandShapeOp,
    ExtractAlignedPointerAsIndexOp,
    ExtractStridedMetadataOp,
    MemorySpaceCastOp,
    RankOp,
    ReinterpretCastOp,
    ReshapeOp,
    SubViewOp,
    TransposeOp,
    ViewOp,
)

defer_rewrites(__name__, "rewrites")

__all__ = [
    "AllocOp", "AllocaOp", "AllocaScopeOp", "AllocaScopeReturnOp", "Allocation",
    "AssumeAlignmentOp", "AtomicRMWOp", "AtomicYieldOp", "CastOp", "CollapseShapeOp", "CopyOp",
    "DeallocOp", "DimOp", "DistinctObjectsOp", "DmaStartOp", "DmaWaitOp", "ExpandShapeOp",
    "ExtractAlignedPointerAsIndexOp", "ExtractStridedMetadataOp", "GenericAtomicRMWOp",
    "GetGlobalOp", "GlobalOp", "LoadOp", "MemorySpaceCastOp", "PrefetchOp", "RankOp", "ReallocOp",
    "ReinterpretCastOp", "ReshapeOp", "StoreOp", "SubViewOp", "TransposeOp", "ViewOp",
]  # fmt: skip
