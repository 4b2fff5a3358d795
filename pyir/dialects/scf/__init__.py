"""Structured control flow: loops and branches that hold their bodies as regions."""

from .bounds import trip_count
from .ops import ConditionOp, ExecuteRegionOp, ForOp, IfOp, IndexSwitchOp, WhileOp, YieldOp
from .parallel import DeviceMapping, ForallOp, InParallelOp, ParallelOp, ReduceOp, ReduceReturnOp

__all__ = [
    "ConditionOp", "DeviceMapping", "ExecuteRegionOp", "ForOp", "ForallOp", "IfOp", "InParallelOp",
    "IndexSwitchOp", "ParallelOp", "ReduceOp", "ReduceReturnOp", "WhileOp", "YieldOp", "trip_count",
]  # fmt: skip
