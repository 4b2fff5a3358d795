"""Structured control flow: loops and branches that hold their bodies as regions."""

from pyir.rewrite import defer_rewrites

from .bounds import trip_count
from .forall import DeviceMapping, ForallOp, InParallelOp
from .ops import ConditionOp, ExecuteRegionOp, ForOp, IfOp, IndexSwitchOp, WhileOp, YieldOp
from .parallel import ParallelOp, ReduceOp, ReduceReturnOp

defer_rewrites(__name__, "branch_rewrites", "loop_rewrites", "parallel_rewrites", "flow_rewrites")

__all__ = [
    "ConditionOp", "DeviceMapping", "ExecuteRegionOp", "ForOp", "ForallOp", "IfOp", "InParallelOp",
    "IndexSwitchOp", "ParallelOp", "ReduceOp", "ReduceReturnOp", "WhileOp", "YieldOp", "trip_count",
]  # fmt: skip
