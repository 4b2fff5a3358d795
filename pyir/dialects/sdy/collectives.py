"""Ops that move a tensor from one sharding to another, by one kind of communication each."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain
from typing import Annotated, TypeAlias

from pyir.dialects.builtin import ListCodec
from pyir.ir import Attribute, Pure, T, field, require

from .meshes import AxisRef, Span, are_disjoint, device_count, joined, stripped
from .ops import Identity, check_outside_manual_axes, sharding_of
from .shardings import AxisList, AxisRefList, Layout, TensorSharding, Unboxed


class AxisRefLists(Attribute, name="sdy.list_of_axis_ref_lists"):
    """Axes for each dimension of a tensor."""

    lists: Annotated[Sequence[Sequence[AxisRef]], ListCodec(Unboxed(AxisRefList))] = ()

    assembly_format = "`` $lists"


class AxisMove(Attribute, name="sdy.all_to_all_param"):
    """Axes that leave one dimension for another."""

    axes: AxisList
    source: int
    target: int

    assembly_format = "`` $axes `` `:` $source `` `->` `` $target"


class AxisMoves(Attribute, name="sdy.all_to_all_param_list"):
    """What one `all_to_all` moves."""

    moves: Annotated[Sequence[AxisMove], stripped(AxisMove)] = ()

    assembly_format = "`` $moves"


AxesPerDimension: TypeAlias = Annotated[Sequence[Sequence[AxisRef]], Unboxed(AxisRefLists)]

_REST = "$input `out_sharding` `` `=` `` $out_sharding attr-dict `:` type($input)"


class Collective(Identity[T], Pure):
    """Its `out_sharding` must be what it makes of the sharding of its input."""

    out_sharding: TensorSharding

    assembly_format = f"$axes {_REST}"

    def check(self) -> None:
        after = self.out_sharding.layout(self, self.type)
        check_outside_manual_axes(self, after)
        given = sharding_of(self.input)
        before = given.layout(self, self.type) if given else None
        if not before or not (before.sharded or before.unreduced):
            replicated = before.replicated if before and before.mesh is after.mesh else []
            before = Layout(after.mesh, [[] for _ in after.dimensions], replicated, [])
        self.check_meshes(before, after)
        self.check_layouts(before, after)

    def check_meshes(self, before: Layout, after: Layout) -> None:
        require(before.mesh is after.mesh, "must keep the mesh of its input")

    def check_layouts(self, before: Layout, after: Layout) -> None: ...


def _per_dimension(axes: Sequence[Sequence[AxisRef]], layout: Layout) -> list[list[Span]]:
    require(len(axes) == len(layout.dimensions), "needs a list of axes for each dimension")
    spans = [layout.mesh.spans(each) for each in axes]
    require(are_disjoint(chain.from_iterable(spans)), "must not use an axis twice")
    return spans


def _require_split(coarse: Layout, added: Sequence[Sequence[Span]], fine: Layout) -> None:
    """Each dimension of `fine` has the axes of `coarse`, then the added ones."""
    for position, (first, more) in enumerate(zip(coarse.dimensions, added)):
        fits = joined([*first, *more]) == fine.dimensions[position]
        require(fits, f"has an out_sharding that its axes do not give, in dimension {position}")


def _require_same_dimensions(before: Layout, after: Layout) -> None:
    require(before.dimensions == after.dimensions, "must keep the sharding of each dimension")


def _require_unreduced(before: Layout, added: Sequence[Span], after: Layout) -> None:
    fits = joined(sorted([*before.unreduced, *added])) == after.unreduced
    require(fits, "must add just its axes to the unreduced ones")


class AllGatherOp(Collective[T], name="sdy.all_gather"):
    """Takes axes off the end of each dimension's sharding."""

    axes: AxesPerDimension = field(name="gathering_axes")

    def check_layouts(self, before: Layout, after: Layout) -> None:
        _require_split(after, _per_dimension(self.axes, after), before)


class AllSliceOp(Collective[T], name="sdy.all_slice"):
    """Adds axes to the end of each dimension's sharding."""

    axes: AxesPerDimension = field(name="slicing_axes")

    def check_layouts(self, before: Layout, after: Layout) -> None:
        _require_split(before, _per_dimension(self.axes, after), after)


class ReduceScatterOp(Collective[T], name="sdy.reduce_scatter"):
    """An `all_reduce`, then an `all_slice` along the same axes."""

    axes: AxesPerDimension = field(name="reduce_scatter_axes")

    def check_layouts(self, before: Layout, after: Layout) -> None:
        _require_split(before, _per_dimension(self.axes, after), after)


class ShardedToUnreducedOp(Collective[T], name="sdy.sharded_to_unreduced"):
    """Turns axes that shard a tensor into unreduced ones."""

    axes: AxesPerDimension

    def check_layouts(self, before: Layout, after: Layout) -> None:
        spans = _per_dimension(self.axes, after)
        _require_split(after, spans, before)
        _require_unreduced(before, list(chain.from_iterable(spans)), after)


class ReplicatedToUnreducedOp(Collective[T], name="sdy.replicated_to_unreduced"):
    """Turns axes along which a tensor is replicated into unreduced ones."""

    axes: AxisList

    def check_layouts(self, before: Layout, after: Layout) -> None:
        spans = after.mesh.spans(self.axes, in_order=True)
        require(spans, "needs an axis")
        _require_same_dimensions(before, after)
        is_replicated = are_disjoint(spans + before.sharded + before.unreduced)
        require(is_replicated, "needs its input replicated along its axes")
        _require_unreduced(before, spans, after)


class AllReduceOp(Collective[T], name="sdy.all_reduce"):
    """Sums the partial results along some axes."""

    axes: AxisList = field(name="reduction_axes")

    def check_layouts(self, before: Layout, after: Layout) -> None:
        spans = after.mesh.spans(self.axes, in_order=True)
        _require_same_dimensions(before, after)
        for taken in (before.sharded + before.replicated, after.unreduced):
            require(are_disjoint(spans + taken), "reduces along an axis that is in use")


class AllToAllOp(Collective[T], name="sdy.all_to_all"):
    """Moves axes from the end of some dimensions' shardings to the end of others."""

    moves: Annotated[Sequence[AxisMove], Unboxed(AxisMoves)] = field(name="params")

    assembly_format = f"$moves {_REST}"

    def check_layouts(self, before: Layout, after: Layout) -> None:
        sources = [move.source for move in self.moves]
        named, rank = {*sources, *(move.target for move in self.moves)}, len(after.dimensions)
        require(sources and sources == sorted(sources), "needs moves, in order of their sources")
        require(len(named) == 2 * len(sources), "must not name a dimension twice")
        require(named <= set(range(rank)), f"has a dimension outside its rank, {rank}")
        leaving = {move.source: after.mesh.spans(move.axes) for move in self.moves}
        arriving = {move.target: leaving[move.source] for move in self.moves}
        for position, (old, new) in enumerate(zip(before.dimensions, after.dimensions)):
            require(
                joined(old + arriving.get(position, [])) == joined(new + leaving.get(position, [])),
                f"has an out_sharding that its moves do not give, in dimension {position}",
            )


class CollectivePermuteOp(Collective[T], name="sdy.collective_permute"):
    """Changes which axes shard each dimension, or the order of devices, but no part's size."""

    assembly_format = _REST

    def check_meshes(self, before: Layout, after: Layout) -> None:
        require(before.mesh.axes == after.mesh.axes, "must keep the axes of its input's mesh")

    def check_layouts(self, before: Layout, after: Layout) -> None:
        old, new = (list(map(device_count, each.dimensions)) for each in (before, after))
        require(old == new, "must split each dimension into as many parts as before")
