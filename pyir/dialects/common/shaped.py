"""What the ops on tensors and on memrefs have in common."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain
from math import prod
from typing import Annotated, Any, TypeAlias

from pyir.dialects.builtin import DYNAMIC, IndexType, ListCodec, NumberCodec, ShapedType, i64
from pyir.dialects.common.indexing import (
    Indices,
    Mixed,
    MixedList,
    StaticIndices,
    check_mixed,
    constant_of,
    join_mixed,
    mixed_fields,
)
from pyir.ir import NoMemoryEffect, Op, Operation, Value, VerifyError, field, require

IndexList = MixedList()
Groups: TypeAlias = Sequence[Sequence[int]]
CAST_FORMAT = "$source attr-dict `:` type($source) `to` type($result)"
RESHAPE_FORMAT = "$source `(` $shape `)` attr-dict `:` functional-type(operands, results)"
WINDOW_FORMAT = """
    `` custom<IndexList>($offsets, $static_offsets) custom<IndexList>($sizes, $static_sizes)
    custom<IndexList>($strides, $static_strides) attr-dict `:` type($source)
"""


def has_rank_one(type: ShapedType) -> bool:
    return len(type.shape) == 1 and type.has_rank


def has_static_shape(type: ShapedType) -> bool:
    return type.has_static_shape


def says_no_more(shape: Sequence[int], other: Sequence[int]) -> bool:
    """Whether `other` has every size that `shape` has."""
    return len(shape) == len(other) and all(a in (DYNAMIC, b) for a, b in zip(shape, other))


def check_subscripts(indices: Sequence[Value], type: ShapedType) -> None:
    if len(indices) != type.rank:
        raise VerifyError(f"needs {type.rank} indices for '{type}', but has {len(indices)}")


def check_dynamic_sizes(sizes: Sequence[Value], type: ShapedType) -> None:
    if len(sizes) != type.dynamic_count:
        raise VerifyError(f"needs one size for each '?' in '{type}', but has {len(sizes)}")


def check_same_elements(first: ShapedType, second: ShapedType) -> None:
    if first.element_type is not second.element_type:
        raise VerifyError(f"needs the same element type in '{first}' and '{second}'")


def check_shape_operand(shape: ShapedType, result: ShapedType) -> None:
    """`shape` is the type of an operand that lists the sizes of `result`."""
    if result.has_rank and shape.shape[0] != result.rank:
        raise VerifyError(f"needs a shape operand of static length {result.rank}, not '{shape}'")


class Dim(Op[IndexType], NoMemoryEffect):
    """The size of one dimension."""

    source: Value[ShapedType]
    index: Value[IndexType]

    assembly_format = "attr-dict $source `,` $index `:` type($source)"
    result_name = "dim"

    @property
    def dimension(self) -> int | None:
        """The dimension, if it is a constant that the source is known to have."""
        position, type = constant_of(self.index), self.source.type
        is_valid = position is not None and type.has_rank and 0 <= position < type.rank
        return position if is_valid else None

    def is_speculatable(self) -> bool:
        return self.dimension is not None

    def check_types(self) -> None:
        require(len(self.source.type.shape) > 0, "needs a source with at least one dimension")


class Sourced(Operation):
    source: Value[ShapedType]


class Window(Sourced):
    """Has an offset, a size and a stride for each dimension."""

    dynamic_offsets: Indices = field(name="offsets")
    dynamic_sizes: Indices = field(name="sizes")
    dynamic_strides: Indices = field(name="strides")
    static_offsets: StaticIndices
    static_sizes: StaticIndices
    static_strides: StaticIndices

    @staticmethod
    def window_fields(
        offsets: Sequence[Mixed], sizes: Sequence[Mixed], strides: Sequence[Mixed] | None
    ) -> dict[str, Any]:
        """The six fields that store these lists. Strides are 1 unless given."""
        strides = [1] * len(sizes) if strides is None else strides
        return mixed_fields(offsets=offsets, sizes=sizes, strides=strides)

    @property
    def offsets(self) -> list[Mixed]:
        return join_mixed(self.dynamic_offsets, self.static_offsets)

    @property
    def sizes(self) -> list[Mixed]:
        return join_mixed(self.dynamic_sizes, self.static_sizes)

    @property
    def strides(self) -> list[Mixed]:
        return join_mixed(self.dynamic_strides, self.static_strides)

    @property
    def window(self) -> tuple[list[Mixed], list[Mixed], list[Mixed]]:
        return self.offsets, self.sizes, self.strides

    def check_types(self) -> None:
        check_mixed("offset", self.dynamic_offsets, self.static_offsets)
        check_mixed("size", self.dynamic_sizes, self.static_sizes)
        check_mixed("stride", self.dynamic_strides, self.static_strides)
        for what, entries in ("offsets", self.static_offsets), ("sizes", self.static_sizes):
            require(all(n is None or n >= 0 for n in entries), f"expected non-negative {what}")

    def check_counts(self, offset_count: int, rank: int) -> None:
        counts = len(self.static_offsets), len(self.static_sizes), len(self.static_strides)
        if counts != (offset_count, rank, rank):
            raise VerifyError(f"expected {offset_count} offsets, {rank} sizes and {rank} strides")

    def check_within(self, whole: ShapedType) -> None:
        self.check_counts(whole.rank, whole.rank)
        if (position := overrun(whole.shape, *self.window)) is not None:
            raise VerifyError(f"slice along dimension {position} runs out-of-bounds of '{whole}'")


def overrun(
    shape: Sequence[int], offsets: Sequence[Mixed], sizes: Sequence[Mixed], strides: Sequence[Mixed]
) -> int | None:
    """The first dimension in which the numbers alone take a window outside `shape`."""
    for position, (limit, offset, size, stride) in enumerate(zip(shape, offsets, sizes, strides)):
        if limit != DYNAMIC and isinstance(offset, int):
            reach = (size - 1) * stride if isinstance(size, int) and isinstance(stride, int) else 0
            if max(offset, offset + reach) >= limit:
                return position
    return None


def dropped_positions(
    full: Sequence[object], reduced: Sequence[object], sizes: Sequence[object]
) -> list[int] | None:
    """Which entries of `full`, all of size 1, to drop to get `reduced`; None if none will do."""
    dropped: list[int] = []
    remaining = len(reduced)
    for position in reversed(range(len(full))):
        if remaining and full[position] == reduced[remaining - 1]:
            remaining -= 1
        elif sizes[position] == 1:
            dropped.append(position)
        else:
            return None
    return None if remaining else dropped[::-1]


def without(entries: Sequence[Any], positions: Sequence[int]) -> list[Any]:
    return [entry for position, entry in enumerate(entries) if position not in positions]


class Reassociation(Sourced):
    """Splits dimensions into groups, or joins each group into one."""

    source: Value[ShapedType] = field(name="src")
    reassociation: Annotated[Groups, ListCodec(ListCodec(NumberCodec(i64)))]

    def check_groups(self, collapsed: ShapedType, expanded: ShapedType) -> None:
        groups = self.reassociation
        check_same_elements(collapsed, expanded)
        require(collapsed.rank <= expanded.rank, f"cannot get '{expanded}' by splitting dimensions")
        require(len(groups) == collapsed.rank, f"expected {collapsed.rank} reassociation groups")
        if not groups:
            require(
                set(expanded.shape) <= {1, DYNAMIC},
                "can reshape rank 0 only to and from sizes of 1",
            )
        elif [*chain(*groups)] != [*range(expanded.rank)]:
            raise VerifyError(f"expected groups that list the dimensions of '{expanded}' in order")
        elif (shape := collapsed_shape(expanded.shape, groups)) != list(collapsed.shape):
            raise VerifyError(f"joins the groups of '{expanded}' into {shape}, not '{collapsed}'")


class Collapse(Reassociation):
    assembly_format = "$src $reassociation attr-dict `:` type($src) `into` type($result)"


class Expand(Reassociation):
    dynamic_sizes: Indices = field(name="output_shape")
    static_sizes: StaticIndices = field(name="static_output_shape")

    assembly_format = """
        $src $reassociation `output_shape` custom<IndexList>($output_shape, $static_output_shape)
        attr-dict `:` type($src) `into` type($result)
    """

    @property
    def sizes(self) -> list[Mixed]:
        """Those of the result."""
        return join_mixed(self.dynamic_sizes, self.static_sizes)

    def check_sizes(self, result: ShapedType) -> None:
        check_mixed("size", self.dynamic_sizes, self.static_sizes)
        require(len(self.static_sizes) == result.rank, f"expected {result.rank} output sizes")


def collapsed_shape(shape: Sequence[int], groups: Groups) -> list[int]:
    factors = [[shape[position] for position in group] for group in groups]
    return [DYNAMIC if DYNAMIC in sizes else prod(sizes) for sizes in factors]
