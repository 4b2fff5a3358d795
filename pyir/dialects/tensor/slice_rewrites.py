"""Folds and canonical forms of slices and reshapes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from pyir.dialects import arith
from pyir.dialects.builtin import DYNAMIC
from pyir.dialects.common.indexing import Mixed, constant_of, shape_of, split_mixed, with_numbers
from pyir.dialects.common.shaped import Groups, collapsed_shape, overrun, without
from pyir.dialects.common.shaped_rewrites import covers, folded_window, same_window, single_reshape
from pyir.ir import Builder, Value, isa
from pyir.rewrite import canonical, folds

from .casts import cast_to, more_static
from .ops import DimOp, FromElementsOp, SplatOp, can_cast
from .rewrites import dense_of, splat_like
from .slices import (
    CollapseShapeOp,
    ExpandShapeOp,
    ExtractSliceOp,
    Insertion,
    InsertSliceOp,
    ReshapeOp,
)


@folds
def fold_extract_slice(op: ExtractSliceOp) -> Value | None:
    inner = op.source.producer
    if op.type is op.source.type and covers(op, op.type):
        return op.source
    if isa(inner, InsertSliceOp) and inner.source.type is op.type and same_window(inner, op):
        return inner.source
    return splat_like(op.source, op.type)


@canonical
def extract_known_slice(op: ExtractSliceOp) -> Value | None:
    source, window = op.source, folded_window(op, op.source.type)
    if window is None:
        source, window = more_static(source), op.window
        if source is op.source or overrun(source.type.shape, *window) is not None:
            return None
    return cast_to(ExtractSliceOp.of(source, *window, dropped=op.dropped), op.type)


@folds
def fold_insert_slice(op: InsertSliceOp) -> Value | None:
    taken, earlier = op.source.producer, op.dest.producer
    if op.source.type is op.type and covers(op, op.type):
        return op.source
    if isinstance(taken, ExtractSliceOp) and taken.source is op.dest and same_window(taken, op):
        return op.dest
    if 0 in map(constant_of, op.sizes):
        return op.dest
    if isa(earlier, InsertSliceOp) and same_window(earlier, op):
        op.update(dest=earlier.dest)
    return None


@canonical
def insert_known_slice(op: Insertion) -> Value | None:
    source, dest, dropped = op.source, op.dest, op.dropped
    window = folded_window(op, dest.type)
    if window is None:
        source, dest, window = more_static(source), more_static(dest), op.window
        sizes = window[1]
        for position, size in zip(without(range(len(sizes)), dropped), source.type.shape):
            sizes[position] = sizes[position] if size == DYNAMIC else size
        if (source, dest) == (op.source, op.dest) or overrun(dest.type.shape, *window) is not None:
            return None
    part = cast_to(source, source.type.with_shape(without(shape_of(window[1]), dropped)))
    if isa(op, InsertSliceOp):
        return cast_to(InsertSliceOp.of(part, dest, *window), op.type)
    if part is not source and part.producer and op.parent:
        Builder.before(op.parent).insert(part.producer)  # Its parent holds nothing but insertions.
    op.update(source=part, dest=dest, **op.window_fields(*window))
    return None


@folds
def fold_reshaped_constant(op: ExpandShapeOp | CollapseShapeOp | ReshapeOp) -> Value | None:
    dense = dense_of(op.source)
    return arith.ConstantOp(dense.reshape(op.type)) if dense and op.type.has_static_shape else None


@folds
def fold_reshape(op: ReshapeOp) -> Value | None:
    source, shape, type = op.source, op.shape.producer, op.type
    if isinstance(inner := source.producer, ReshapeOp):
        counts = {t.element_count for t in (inner.source.type, type) if t.has_static_shape}
        if len(counts) < 2:
            op.update(source=inner.source)
        return None
    if source.type is not type or not type.has_rank:
        return None

    def is_own_size(position: int, size: Value) -> bool:
        if isinstance(size, DimOp):
            return size.source is source and size.dimension == position
        return constant_of(size) == type.shape[position] != DYNAMIC

    if type.rank <= 1:
        return source
    sizes = shape.elements if isa(shape, FromElementsOp) else None
    return source if sizes and all(map(is_own_size, range(type.rank), sizes)) else None


@canonical
def reshape_at_source(op: ExpandShapeOp | CollapseShapeOp) -> Value | None:
    match op.source.producer:
        case SplatOp(input=scalar) if op.type.has_static_shape:
            return SplatOp(scalar, (), op.type)
        case FromElementsOp(elements=elements) if op.type.has_static_shape:
            return FromElementsOp(elements, op.type)
        case _:
            pass
    if (found := single_reshape(op)) is None:
        return None
    source, groups, sizes = found
    if source.type.rank == op.type.rank:
        new = source
    elif sizes is None:
        new = CollapseShapeOp(source, groups)
    else:
        return _expanded(source, groups, sizes, op.type)
    return cast_to(new, op.type) if can_cast(new.type, op.type) else None


def _expanded(
    source: Value[Any], groups: Groups, sizes: Sequence[Mixed], type: Any
) -> Value | None:
    fits = collapsed_shape(type.shape, groups) == list(source.type.shape)
    return ExpandShapeOp(source, groups, *split_mixed(sizes), type) if fits else None


@canonical
def collapse_without_cast(op: CollapseShapeOp) -> Value | None:
    source = more_static(op.source)
    if source is op.source:
        return None
    return cast_to(CollapseShapeOp(source, op.reassociation), op.type)


@canonical
def expand_without_cast(op: ExpandShapeOp) -> Value | None:
    source, groups = more_static(op.source), op.reassociation
    if source is op.source:
        return None
    sizes, folded = op.sizes, with_numbers(op.sizes, 0)
    for group, size in zip(groups, source.type.shape):
        for position in group if size != DYNAMIC else ():
            sizes[position] = folded[position]
    shape = [*map(max, shape_of(sizes), op.type.shape)]
    joined = source.type.with_shape(collapsed_shape(shape, groups))
    if shape == list(op.type.shape) or not can_cast(source.type, joined):
        return None
    new = _expanded(cast_to(source, joined), groups, sizes, op.type.with_shape(shape))
    return new and cast_to(new, op.type)
