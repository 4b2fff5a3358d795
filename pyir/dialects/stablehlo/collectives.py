"""Ops by which the processes of a grid exchange tensors. Their effects keep them in place."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Annotated, Any, TypeAlias

from pyir.dialects.builtin import DYNAMIC, IntegerType, Signedness, TensorType, Unit
from pyir.ir import (
    INFERRED,
    KW_ONLY,
    Attribute,
    IsolatedFromAbove,
    Op,
    Pure,
    Region,
    Result,
    SymbolRefAttr,
    SymbolUser,
    Type,
    Value,
    VerifyError,
    field,
    isa,
    lookup_symbol,
    require,
    result,
    types_of,
)

from .attributes import Axis, ChannelHandle, Count, MatrixCodec, Pairs, ReplicaGroupMeshAxes
from .base import HasBodies, HloOp, TensorOp, returned_types
from .reducers import Reducer, scalar_of
from .shapes import dims_of, listed, require_axes, require_one_element, shapes_agree, tensor_of
from .slicing import DynamicSliceOp, DynamicUpdateSliceOp, SameElements, SliceOp
from .types import FutureType, Tensor


class ProcessIdOp(TensorOp, Pure):
    assembly_format = "attr-dict `:` type($result)"

    def infer_type(self) -> TensorType:
        return TensorType(IntegerType(32, Signedness.UNSIGNED), ())


class ReplicaIdOp(ProcessIdOp, name="stablehlo.replica_id"): ...


class PartitionIdOp(ProcessIdOp, name="stablehlo.partition_id"): ...


class GroupsCodec(MatrixCodec):
    """A matrix of process numbers, unless the groups are given by a mesh."""

    def __call__(self, rows: Any) -> bool:
        return isinstance(rows, ReplicaGroupMeshAxes) or super().__call__(rows)

    def to_attribute(self, value: Any) -> Attribute:
        return value if isinstance(value, ReplicaGroupMeshAxes) else super().to_attribute(value)

    def from_attribute(self, attribute: Attribute) -> Any:
        is_mesh = isinstance(attribute, ReplicaGroupMeshAxes)
        return attribute if is_mesh else super().from_attribute(attribute)


ReplicaGroups: TypeAlias = Annotated[
    Sequence[Sequence[int]] | ReplicaGroupMeshAxes,
    GroupsCodec(),
    "equally long lists of integers, or the axes of a mesh",
]
ABSENT = -1
"""Fills up the shorter replica groups, where they may differ in size."""


class CollectiveOp(HloOp):
    _: KW_ONLY
    channel_handle: ChannelHandle | None = None


class GroupedOp(CollectiveOp, SymbolUser):
    """Runs within each of the `replica_groups`."""

    _: KW_ONLY
    replica_groups: ReplicaGroups

    def _members(self) -> list[int]:
        groups = self.replica_groups
        return [] if isinstance(groups, ReplicaGroupMeshAxes) else [n for g in groups for n in g]

    def _require_partition(self, *, uneven: bool = False) -> None:
        members = sorted(member for member in self._members() if member != ABSENT or not uneven)
        require(
            members == list(range(len(members))), "replica_groups must list 0, 1, ... once each"
        )

    def check_symbols(self) -> None:
        mesh = getattr(self.replica_groups, "mesh", None)
        if isinstance(mesh, SymbolRefAttr) and lookup_symbol(self, mesh) is None:
            raise VerifyError(f"replica_groups refers to the undefined mesh {mesh}")


class GloballyGroupedOp(GroupedOp):
    """Its groups may number all devices, and not only replicas."""

    _: KW_ONLY
    use_global_device_ids: Unit = False

    def _require_channel(self, least: int) -> None:
        if self.use_global_device_ids:
            has_groups = isinstance(self.replica_groups, ReplicaGroupMeshAxes) or self._members()
            require(has_groups, "use_global_device_ids needs replica_groups")
            handle = self.channel_handle.handle if self.channel_handle else 0
            require(handle >= least, f"use_global_device_ids needs a channel of {least} or more")


def _require_parts(whole: TensorType, part: TensorType, axis: int) -> None:
    """`whole` must be some number of tensors like `part`, joined along `axis`."""
    require_axes([axis], part.rank, "the dimension")
    shapes = [(*type.shape[:axis], *type.shape[axis + 1 :]) for type in (whole, part)]
    if whole.rank == part.rank and shapes_agree(*shapes):
        total, size = whole.shape[axis], part.shape[axis]
        if size and (DYNAMIC in (total, size) or total % size == 0):
            return
    raise VerifyError(f"'{whole}' cannot be divided into '{part}' along dimension {axis}")


class AllGatherOp(GloballyGroupedOp, name="stablehlo.all_gather"):
    """Concatenates the inputs of all processes in a group."""

    inputs: Sequence[Value[Tensor]] = field(name="operands")
    dimension: Axis = field(name="all_gather_dim")
    result_types: Sequence[Type]
    outputs: Sequence[Result[Tensor]] = result()

    def check_types(self) -> None:
        require(len(self.inputs) == len(self.results), "needs one result for each operand")
        self._require_partition()
        self._require_channel(0)
        for input, output in zip(types_of(self.inputs), types_of(self.outputs)):
            require_one_element([input, output], "each operand and its result", exact=True)
            _require_parts(output, input, self.dimension)


class AllReduceOp(GloballyGroupedOp, HasBodies, name="stablehlo.all_reduce"):
    """Combines the matching elements of all processes in a group."""

    inputs: Sequence[Value[Tensor]] = field(name="operands")
    body: Region = field(name="computation")
    _: KW_ONLY
    result_types: Sequence[Type] = INFERRED
    outputs: Sequence[Result[Tensor]] = result()

    def check(self) -> None:
        self._require_partition(uneven=True)
        self._require_channel(1)
        for input in types_of(self.inputs):
            Reducer.of(self.body).check([input], [scalar_of(input)])

    def infer_types(self) -> list[TensorType]:
        [element] = Reducer.of(self.body).elements(1)
        return [input.type.with_element_type(element) for input in self.inputs]


class ReduceScatterOp(
    GloballyGroupedOp, HasBodies, Op[TensorType], name="stablehlo.reduce_scatter"
):
    """`all_reduce`, after which each process keeps one part along `dimension`."""

    operand: Value[Tensor]
    dimension: Axis = field(name="scatter_dimension")
    body: Region = field(name="computation")
    type: Tensor

    def check(self) -> None:
        operand = self.operand.type
        self._require_partition()
        self._require_channel(1)
        Reducer.of(self.body).check([operand], [scalar_of(operand)])
        _require_parts(operand, self.type, self.dimension)
        require(operand.shape[self.dimension], "cannot scatter an empty dimension")
        is_total = Reducer.of(self.body).elements(1) == [self.type.element_type]
        require(is_total, "the result must have the element type that the reducer returns")


class AllToAllOp(GroupedOp, name="stablehlo.all_to_all"):
    """Each process sends one part of its inputs to each other, and joins the parts it gets."""

    inputs: Sequence[Value[Tensor]] = field(name="operands")
    _: KW_ONLY
    split_dimension: Axis
    concat_dimension: Axis
    split_count: Count
    result_types: Sequence[Type] = INFERRED
    outputs: Sequence[Result[Tensor]] = result()

    def check_types(self) -> None:
        self._require_partition()
        if not isinstance(groups := self.replica_groups, ReplicaGroupMeshAxes):
            fits = all(len(group) == self.split_count for group in groups)
            require(fits, f"each of the replica_groups must have {self.split_count} members")
        for pair in zip(types_of(self.inputs), types_of(self.outputs)):
            require_one_element(pair, "each operand and its result", exact=True)

    def infer_types(self) -> list[TensorType]:
        return [self._exchanged(input.type) for input in self.inputs]

    def _exchanged(self, input: TensorType) -> TensorType:
        split, joined, count = self.split_dimension, self.concat_dimension, self.split_count
        require_axes([split], input.rank, "split_dimension")
        require_axes([joined], input.rank, "concat_dimension")
        dims, size = dims_of(input), input.shape[split]
        require(size == DYNAMIC or size % count == 0, f"cannot split size {size} in {count}")
        dims[split] = dims[split].map(lambda size: size // count)
        dims[joined] = dims[joined].map(lambda size: size * count)
        return tensor_of(input.element_type, dims)


def _require_distinct_processes(processes: Sequence[int], what: str) -> None:
    require(min(processes, default=0) >= 0, f"{what} cannot be negative")
    require(len(set(processes)) == len(processes), f"{what} must not repeat")


class CollectiveBroadcastOp(
    TensorOp[Tensor], SameElements, GroupedOp, name="stablehlo.collective_broadcast"
):
    """Gives each process in a group the operand of the first."""

    def infer_type(self) -> TensorType:
        _require_distinct_processes(self._members(), "the members of replica_groups")
        return self.operand.type


class CollectivePermuteOp(
    TensorOp[Tensor], SameElements, CollectiveOp, name="stablehlo.collective_permute"
):
    """Gives each target process the operand of its source."""

    source_target_pairs: Pairs

    def infer_type(self) -> TensorType:
        _require_distinct_processes([pair[0] for pair in self.source_target_pairs], "sources")
        _require_distinct_processes([pair[1] for pair in self.source_target_pairs], "targets")
        return self.operand.type


class CrossReplicaSumOp(TensorOp[Tensor], name="stablehlo.cross-replica-sum"):
    """`all_reduce` that adds."""

    operand: Value[Tensor]
    _: KW_ONLY
    replica_groups: Annotated[Sequence[Sequence[int]], MatrixCodec()]

    def infer_type(self) -> TensorType:
        return self.operand.type


class AsyncStartOp(HasBodies, Op[FutureType], IsolatedFromAbove, name="stablehlo.async_start"):
    """Starts the one collective or slice op in its body."""

    inputs: Sequence[Value[Tensor]] = field(name="operands")
    body: Region
    _: KW_ONLY
    type: FutureType = INFERRED

    def infer_type(self) -> FutureType:
        returned, taken = returned_types(self.body), types_of(self.body.arguments)
        if taken != types_of(self.inputs):
            raise VerifyError(f"the body must take {listed(types_of(self.inputs))}")
        *started, _ = self.body.ops
        allowed = CollectiveOp | SliceOp | DynamicSliceOp | DynamicUpdateSliceOp
        is_allowed = len(started) == 1 and isinstance(started[0], allowed)
        require(is_allowed, "the body must hold one collective or slice op, and a return")
        if len(returned) != 1 or not isa(tensor := returned[0], TensorType):
            raise VerifyError(f"the body must return one tensor, not {listed(returned)}")
        return FutureType([tensor])


class AsyncDoneOp(TensorOp[Tensor], name="stablehlo.async_done"):
    """Waits for what `async_start` began."""

    operand: Value[FutureType]

    def infer_type(self) -> TensorType:
        require(len(self.operand.type.types) == 1, "needs a future of one tensor")
        return self.operand.type.types[0]
