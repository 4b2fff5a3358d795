"""Lowers the ops on memrefs of records."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from typing import Any

from pyir.conversion import CannotConvert, ConversionRewriter, retype
from pyir.dialects import arith, memref
from pyir.dialects.arith import as_value
from pyir.dialects.builtin import (
    BaseMemRefType,
    MemRefType,
    UnitAttr,
    VectorType,
    index,
)
from pyir.dialects.common.indexing import Mixed, sizes_of, split_mixed
from pyir.dialects.common.shaped import without
from pyir.dialects.record import FieldOp, placement_of, position_of
from pyir.ir import Operation, Value, isa, types_of
from pyir.rewrite import Patterns

from .buffers import Bytes, Records, if_equal, plus, product, row_major, times, view_bytes
from .types import Parts, RecordTypes, buffer_type, holds_records

patterns = Patterns()


def _size(type: Any, rewriter: ConversionRewriter) -> int:
    """The bytes of one element of a memref."""
    return RecordTypes.of(rewriter).size(type.element_type)


def _alignment(type: MemRefType, asked: int | None, rewriter: ConversionRewriter) -> int:
    return max(asked or 1, RecordTypes.of(rewriter).layout.abi_alignment(type.element_type))


def _storage(
    type: MemRefType, sizes: Sequence[Mixed], rewriter: ConversionRewriter
) -> tuple[MemRefType, list[Value[Any]]]:
    """The type of the buffer to allocate, and its size unless the type has it."""
    if type.layout:
        raise CannotConvert("only memrefs with the identity layout can be allocated")
    count = product([*sizes, _size(type, rewriter)])
    if isinstance(count, int) and count >= 2**63:
        raise CannotConvert(f"'{type}' takes more bytes than an index can count")
    dynamic, (static,) = split_mixed([count])
    return buffer_type(type) if static is None else buffer_type(type, static), dynamic


@patterns
def retype_pointers(op: Operation, rewriter: ConversionRewriter) -> Operation | None:
    """A memref of memrefs of records stays a memref of memrefs."""
    if op.dialect != "memref":
        return None
    if isinstance(op, memref.GlobalOp) and not holds_records(op.memref_type):
        return op.update(memref_type=rewriter.types.convert_one(op.memref_type))
    types = *types_of(op.operands), *op.result_types
    holds_pointers = any(isa(type, BaseMemRefType[BaseMemRefType]) for type in types)
    return retype(op, rewriter) if holds_pointers else None


# Storage.


@patterns
def lower_allocation(op: memref.Allocation, rewriter: ConversionRewriter) -> Parts:
    alignment = _alignment(op.type, op.alignment, rewriter)
    buffer = rewriter(type(op)(*_storage(op.type, op.sizes, rewriter), alignment=alignment))
    return Records.dense(buffer, op.sizes).parts(op.type)


@patterns
def lower_realloc(op: memref.ReallocOp, rewriter: ConversionRewriter) -> Parts:
    sizes = sizes_of(op.type.shape, op.operands[1:])
    type, count = _storage(op.type, sizes, rewriter)
    old, alignment = rewriter.values(op.source)[0], _alignment(op.type, op.alignment, rewriter)
    buffer = rewriter(memref.ReallocOp(old, type, *count, alignment=alignment))
    return Records.dense(buffer, sizes).parts(op.type)


@patterns
def lower_global(op: memref.GlobalOp, rewriter: ConversionRewriter) -> None:
    type = op.memref_type
    if op.initial_value not in (None, UnitAttr()):
        raise CannotConvert("records have no constant form to start from")
    buffer, _ = _storage(type, type.shape, rewriter)
    op.update(memref_type=buffer, alignment=_alignment(type, op.alignment, rewriter))


@patterns
def lower_get_global(op: memref.GetGlobalOp, rewriter: ConversionRewriter) -> Parts:
    buffer = memref.GetGlobalOp(op.symbol, _storage(op.type, op.type.shape, rewriter)[0])
    return Records.dense(buffer, op.type.shape).parts(op.type)


@patterns
def apply_to_buffer(
    op: memref.DeallocOp
    | memref.AssumeAlignmentOp
    | memref.DistinctObjectsOp
    | memref.ExtractAlignedPointerAsIndexOp
    | memref.MemorySpaceCastOp,
    rewriter: ConversionRewriter,
) -> Parts:
    """These care for the buffer alone, and any memref that they give has the same extents."""
    parts = [rewriter.values(operand) for operand in op.operands]
    new = op.clone({old: own[0] for old, own in zip(op.operands, parts)})
    for result in new.results:
        result.type = rewriter.types.convert(result.type)[0]
    pairs = zip(rewriter(new).results, parts)
    return [v for new, own in pairs for v in ([new] if new.type is index else [new, *own[1:]])]


# Access.


def _element(op: memref.LoadOp | memref.StoreOp, rewriter: ConversionRewriter) -> Bytes:
    records, size = Records.of(op.memref, rewriter), _size(op.memref.type, rewriter)
    buffer = view_bytes(records.buffer, times(records.position(op.indices), size), size)
    alignment = op.alignment or _alignment(op.memref.type, None, rewriter)
    return Bytes(rewriter, RecordTypes.of(rewriter), buffer, alignment)


@patterns
def lower_load(op: memref.LoadOp, rewriter: ConversionRewriter) -> Parts:
    return _element(op, rewriter).load(RecordTypes.of(rewriter).cells(op.type))


@patterns
def lower_store(op: memref.StoreOp, rewriter: ConversionRewriter) -> Parts:
    cells = RecordTypes.of(rewriter).cells(op.value.type)
    _element(op, rewriter).store(cells, rewriter.values(op.value))
    return ()


@patterns
def lower_prefetch(op: memref.PrefetchOp, rewriter: ConversionRewriter) -> None:
    records = Records.of(op.memref, rewriter)
    start = times(records.position(op.indices), _size(op.memref.type, rewriter))
    op.update(memref=records.buffer, indices=[as_value(start)])


@patterns
def lower_copy(op: memref.CopyOp, rewriter: ConversionRewriter) -> Operation:
    size, ends = _size(op.source.type, rewriter), [Records.of(v, rewriter) for v in op.operands]
    if not any(getattr(end.type, "layout", None) for end in op.operands):
        count = product([*ends[0].sizes, size])
        source, target = (view_bytes(end.buffer, 0, count) for end in ends)
    else:  # The bytes of each element are one more dimension.
        source, target = (
            memref.ReinterpretCastOp.of(
                end.buffer,
                times(end.offset, size),
                [*ends[0].sizes, size],
                [*(times(stride, size) for stride in end.strides), 1],
            )
            for end in ends
        )
    return memref.CopyOp(source, target)


@patterns
def lower_field(op: FieldOp, rewriter: ConversionRewriter) -> Parts:
    layout, record = RecordTypes.of(rewriter).layout, op.memref.type.element_type
    records, place = Records.of(op.memref, rewriter), placement_of(record, layout)
    offset = place.offsets[position_of(record, op.key)]
    start = plus(times(records.position(op.indices), place.size), offset)
    element = op.type.element_type
    if not (holds_records(op.type) or rewriter.types.keeps(element)):
        raise CannotConvert(f"a field cannot refer to records, as '{element}' does")
    if op.type.shape and isa(element, VectorType) and layout.size(element) < layout.stride(element):
        raise CannotConvert(f"a memref leaves no padding between its elements of '{element}'")
    return _view(records.buffer, start, op.type.shape, op.type, rewriter)


# Views.


def _view(
    buffer: Value[Any], start: Mixed, sizes: Sequence[Mixed], type: MemRefType,
    rewriter: ConversionRewriter,
) -> Sequence[Value]:  # fmt: skip
    if not holds_records(type):
        return [memref.ViewOp(buffer, as_value(start), (), type)]
    count = product([*sizes, _size(type, rewriter)])
    return Records.dense(view_bytes(buffer, start, count), sizes).parts(type)


@patterns
def lower_view(op: memref.ViewOp, rewriter: ConversionRewriter) -> Parts:
    return _view(op.source, op.byte_shift, op.sizes, op.type, rewriter)


@patterns
def lower_cast(op: memref.CastOp, rewriter: ConversionRewriter) -> Parts:
    rewriter.types.convert(op.type)
    return Records.of(op.source, rewriter).parts(op.type)


@patterns
def lower_subview(op: memref.SubViewOp, rewriter: ConversionRewriter) -> Parts:
    whole, dropped = Records.of(op.source, rewriter), op.dropped
    sizes, strides = op.sizes, [*map(times, op.strides, whole.strides)]
    extents = whole.position(op.offsets), without(sizes, dropped), without(strides, dropped)
    return Records(whole.buffer, *extents).parts(op.type)


@patterns
def lower_reinterpret_cast(op: memref.ReinterpretCastOp, rewriter: ConversionRewriter) -> Parts:
    buffer = rewriter.values(op.source)[0]
    return Records(buffer, op.offsets[0], op.sizes, op.strides).parts(op.type)


@patterns
def lower_transpose(op: memref.TransposeOp, rewriter: ConversionRewriter) -> Parts:
    old, order = Records.of(op.source, rewriter), op.permutation.evaluate(range(op.type.rank))
    sizes, strides = [old.sizes[i] for i in order], [old.strides[i] for i in order]
    return old._replace(sizes=sizes, strides=strides).parts(op.type)


@patterns
def lower_expand_shape(op: memref.ExpandShapeOp, rewriter: ConversionRewriter) -> Parts:
    old, sizes = Records.of(op.source, rewriter), op.sizes
    groups = zip(op.reassociation, old.strides)
    strides = [
        each for group, last in groups for each in row_major([sizes[i] for i in group], last)
    ]
    return old._replace(sizes=sizes, strides=strides or row_major(sizes)).parts(op.type)


@patterns
def lower_collapse_shape(op: memref.CollapseShapeOp, rewriter: ConversionRewriter) -> Parts:
    old, groups = Records.of(op.source, rewriter), op.reassociation

    def inner_stride(outer: Mixed, axis: int) -> Mixed:
        """The stride of a dimension of size 1 means nothing."""
        return if_equal(old.sizes[axis], 1, outer, old.strides[axis])

    sizes = [product(old.sizes[axis] for axis in group) for group in groups]
    strides = [reduce(inner_stride, group[1:], old.strides[group[0]]) for group in groups]
    return old._replace(sizes=sizes, strides=strides).parts(op.type)


@patterns
def lower_reshape(op: memref.ReshapeOp, rewriter: ConversionRewriter) -> Parts:
    rewriter.types.convert(op.type)
    sizes: list[Mixed] = []
    for axis in range(op.type.rank):
        size: Value[Any] = memref.LoadOp(op.shape, [as_value(axis)])
        sizes.append(size if size.type is index else arith.IndexCastOp(size, index))
    return Records.dense(rewriter.values(op.source)[0], sizes).parts(op.type)


# Questions.


@patterns
def lower_dim(op: memref.DimOp, rewriter: ConversionRewriter) -> Value:
    size, *others = Records.of(op.source, rewriter).sizes
    for axis, other in enumerate(others, 1):
        size = if_equal(op.index, axis, other, size)
    return as_value(size)


@patterns
def lower_rank(op: memref.RankOp) -> Value:
    return as_value(op.memref.type.rank)


@patterns
def lower_metadata(op: memref.ExtractStridedMetadataOp, rewriter: ConversionRewriter) -> Parts:
    buffer, offset, sizes, strides = Records.of(op.source, rewriter)
    return [buffer, *map(as_value, (offset, *sizes, *strides))]
