"""Shardy: how the tensors of a program are spread over a mesh of devices."""

from . import verification as verification
from .collectives import (
    AllGatherOp,
    AllReduceOp,
    AllSliceOp,
    AllToAllOp,
    AxisMove,
    AxisMoves,
    AxisRefLists,
    Collective,
    CollectivePermuteOp,
    ReduceScatterOp,
    ReplicatedToUnreducedOp,
    ShardedToUnreducedOp,
)
from .meshes import AxisRef, Mesh, MeshAxis, SubAxis
from .ops import (
    ConstantOp,
    DataFlowEdgeOp,
    Direction,
    FuncDataFlowEdgeOp,
    Identity,
    ManualAxes,
    ManualComputationOp,
    MeshOp,
    NamedComputationOp,
    PropagationBarrierOp,
    ReshardOp,
    ReturnOp,
    ShardingConstraintOp,
    ShardingGroupOp,
    sharding_of,
)
from .rules import (
    AxisPropagation,
    DimMapping,
    EdgeNode,
    EdgeValue,
    OpShardingRule,
    PropagationEdges,
    PropagationStep,
    TensorMapping,
)
from .shardings import AxisRefList, DimensionSharding, TensorSharding, TensorShardingPerValue

__all__ = [
    "AllGatherOp", "AllReduceOp", "AllSliceOp", "AllToAllOp", "AxisMove", "AxisMoves",
    "AxisPropagation", "AxisRef", "AxisRefList", "AxisRefLists", "Collective",
    "CollectivePermuteOp", "ConstantOp", "DataFlowEdgeOp", "DimMapping", "DimensionSharding",
    "Direction", "EdgeNode", "EdgeValue", "FuncDataFlowEdgeOp", "Identity", "ManualAxes",
    "ManualComputationOp", "Mesh", "MeshAxis", "MeshOp", "NamedComputationOp", "OpShardingRule",
    "PropagationBarrierOp", "PropagationEdges", "PropagationStep", "ReduceScatterOp",
    "ReplicatedToUnreducedOp", "ReshardOp", "ReturnOp", "ShardedToUnreducedOp",
    "ShardingConstraintOp", "ShardingGroupOp", "SubAxis", "TensorMapping", "TensorSharding",
    "TensorShardingPerValue", "sharding_of", "verification",
]  # fmt: skip
