"""Folds and canonical forms of the memref ops."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from pyir.dialects import arith
from pyir.dialects.arith import as_value
from pyir.dialects.builtin import Const, MemRefType, are_compatible_shapes, index
from pyir.dialects.common.indexing import (
    Mixed,
    constant_of,
    known_sizes,
    shape_of,
    split_mixed,
    with_numbers,
)
from pyir.dialects.common.shaped import collapsed_shape, overrun, without
from pyir.dialects.common.shaped_rewrites import (
    are_equal,
    covers,
    folded_sizes,
    folded_window,
    single_reshape,
    starts_densely,
)
from pyir.ir import Dominance, EffectKind, Operation, RecursiveEffects, Value, isa
from pyir.rewrite import Rewriter, canonical, folds

from .access import AtomicRMWOp, CopyOp, DmaStartOp, DmaWaitOp, LoadOp, PrefetchOp, StoreOp
from .casts import cast_to, more_static, uncast
from .layouts import collapsed_type, has_identity_layout, layout_of
from .storage import ALLOCATION_SCOPES, AllocaScopeOp, Allocation, AllocOp, DeallocOp
from .views import (
    AssumeAlignmentOp,
    CastOp,
    CollapseShapeOp,
    DimOp,
    ExpandShapeOp,
    ExtractStridedMetadataOp,
    MemorySpaceCastOp,
    RankOp,
    ReinterpretCastOp,
    ReshapeOp,
    SubViewOp,
    TransposeOp,
    ViewOp,
    can_cast,
)

# Casts.


@folds
def fold_cast(op: CastOp | MemorySpaceCastOp) -> Value | None:
    inner = op.source.producer
    if op.source.type is op.type:
        return op.source
    if isinstance(op, MemorySpaceCastOp):
        if isinstance(inner, MemorySpaceCastOp):
            op.update(source=inner.source)
    elif (source := uncast(op.source)) is not op.source and can_cast(source.type, op.type):
        op.update(source=source)
    return None


@folds
def access_without_cast(op: LoadOp | StoreOp | AtomicRMWOp | PrefetchOp | DeallocOp) -> None:
    if (source := uncast(op.memref)) is not op.memref:
        op.update(memref=source)


@folds
def transfer_without_casts(op: DmaStartOp | DmaWaitOp) -> None:
    if (operands := tuple(map(uncast, op.operands))) != op.operands:
        op.set_operands(operands)


@folds
def copy_without_casts(op: CopyOp) -> None:
    source, target = more_static(op.source) or op.source, more_static(op.target) or op.target
    if (source, target) != op.operands and are_compatible_shapes([source.type, target.type]):
        op.update(source=source, target=target)


@canonical
def erase_idle_copy(op: CopyOp) -> None:
    if op.source is op.target or 0 in (*op.source.type.shape, *op.target.type.shape):
        op.erase()


@folds
def fold_repeated_alignment(op: AssumeAlignmentOp) -> Value | None:
    inner = op.memref.producer
    is_repeated = isinstance(inner, AssumeAlignmentOp) and inner.alignment == op.alignment
    return op.memref if is_repeated else None


# Allocations.


@canonical
def allocate_constant_sizes(op: Allocation) -> Value | None:
    if (sizes := folded_sizes(op.sizes)) is None:
        return None
    new_type = op.type.with_shape(shape_of(sizes))
    new = type(op)(new_type, split_mixed(sizes)[0], op.symbols, alignment=op.alignment)
    return cast_to(new, op.type)


@canonical
def erase_unread_allocation(op: Allocation) -> None:
    def is_idle(user: Operation) -> bool:
        return isinstance(user, DeallocOp) or (isa(user, StoreOp) and user.value is not op)

    if all(map(is_idle, op.users)):
        for user in list(op.users):
            user.erase()
        op.erase()


def _is_scope(op: Operation | None) -> bool:
    """Whether the stack is restored each time that its body ends."""
    return isinstance(op, ALLOCATION_SCOPES) and len(op.regions) == 1


def _may_take_stack(op: Operation) -> bool:
    if _is_scope(op):
        return False
    effects = op.effects()
    if effects is None or any(kind is EffectKind.ALLOCATE for kind, _ in effects):
        return not isinstance(op, AllocOp)
    nested = [child for region in op.regions for child in region.ops]
    return isinstance(op, RecursiveEffects) and any(map(_may_take_stack, nested))


@canonical
def inline_alloca_scope(op: AllocaScopeOp, rewriter: Rewriter) -> Sequence[Value] | None:
    """Not needed if it takes no stack, or if the scope around it ends with it."""
    ends_scope = (
        _is_scope(op.parent)
        and (region := op.region) is not None
        and region.has_one_block
        and op.next_op is region.entry.last_op
    )
    if ends_scope or not any(map(_may_take_stack, op.body.ops)):
        return rewriter.inline(op.body.entry)
    return None


# Sizes and strides.


@folds
def fold_rank(op: RankOp) -> Value | None:
    return as_value(op.memref.type.rank) if op.memref.type.has_rank else None


@folds
def fold_dim(op: DimOp) -> Value | None:
    if (dimension := op.dimension) is not None:
        match op.source.producer:
            case Allocation() | ViewOp() | ReinterpretCastOp() as maker:
                return as_value(maker.sizes[dimension])
            case SubViewOp() as view:
                return as_value(without(view.sizes, view.dropped)[dimension])
            case _:
                pass
    if (source := uncast(op.source)) is not op.source and source.type.rank:
        op.update(source=source)
    return None


@canonical
def load_size_of_reshape(op: DimOp) -> Value | None:
    """The load follows the reshape at once, since the shape may be overwritten later."""
    reshape = op.source.producer
    if not (isinstance(reshape, ReshapeOp) and Dominance().is_available(op.index, reshape)):
        return None
    # An index that is only valid where the dim stands must not be used sooner.
    if reshape.block is not op.block and op.dimension is None:
        return None
    size: Value[Any] = Rewriter.after(reshape).insert(LoadOp(reshape.shape, [op.index]))
    return size if size.type is index else arith.IndexCastOp(size, index)


def _with_known(entries: Sequence[Mixed], known: Sequence[int | None]) -> list[Mixed]:
    return [entry if n is None else n for entry, n in zip(with_numbers(entries), known)]


def _metadata(type: MemRefType) -> list[int | None]:
    """The offset, the sizes and the strides that a type states."""
    strides, offset = layout_of(type)
    return [offset, *known_sizes(type.shape), *strides]


@folds
def fold_known_metadata(op: ExtractStridedMetadataOp, rewriter: Rewriter) -> None:
    for result, number in zip(op.results[1:], _metadata(op.source.type)):
        if number is not None and result.users:
            result.replace_all_uses_with(rewriter.insert(arith.constant(number, index)))
    if source := more_static(op.source):
        op.update(source=source)


# Views.


@folds
def fold_reinterpret_cast(op: ReinterpretCastOp) -> Value | None:
    match op.source.producer:
        case ReinterpretCastOp(source=source) | CastOp(source=source):
            op.update(source=source)
        case SubViewOp(source=source) as view if set(map(constant_of, view.offsets)) <= {0}:
            op.update(source=source)
        case _ if op.source.type is op.type and None not in _metadata(op.type):
            return op.source
        case _:
            pass
    return None


@canonical
def undo_metadata_extraction(op: ReinterpretCastOp) -> Value | None:
    parts = op.source.producer
    if not isinstance(parts, ExtractStridedMetadataOp):
        return None
    source = parts.source
    own = _with_known([*op.offsets, *op.sizes, *op.strides], _metadata(op.type))
    is_same = own == _with_known(parts.results[1:], _metadata(source.type))
    if is_same:
        return cast_to(source, op.type)
    op.update(source=source)
    return None


@canonical
def reinterpret_with_constants(op: ReinterpretCastOp) -> Value | None:
    offsets, sizes, strides = op.window
    folded = with_numbers(offsets, 0), with_numbers(sizes, 0), with_numbers(strides)
    if folded == op.window:
        return None
    return cast_to(ReinterpretCastOp.of(op.source, folded[0][0], *folded[1:]), op.type)


@folds
def fold_repeated_subview(op: SubViewOp) -> Value | None:
    inner = op.source.producer
    if isinstance(inner, SubViewOp) and op.type is inner.type and starts_densely(op):
        return inner if are_equal(op.sizes, without(inner.sizes, inner.dropped)) else None
    return None


@canonical
def simplify_subview(op: SubViewOp) -> Value | None:
    source = op.source
    if op.type.rank == source.type.rank and covers(op, source.type):
        return cast_to(source, op.type)
    if window := folded_window(op, source.type):
        return cast_to(SubViewOp.of(source, *window, dropped=op.dropped), op.type)
    known = more_static(source)
    if known is None or any(isinstance(value, Const) for value in op.operands):
        return None
    if overrun(known.type.shape, *op.window) is not None:
        return None
    return cast_to(SubViewOp.of(known, *op.window, dropped=op.dropped), op.type)


@folds
def fold_transpose(op: TransposeOp) -> Value | None:
    inner = op.source.producer
    if op.permutation.is_identity and op.type is op.source.type:
        return op.source
    if isinstance(inner, TransposeOp):
        op.update(source=inner.source, permutation=op.permutation.compose(inner.permutation))
    return None


@canonical
def simplify_view(op: ViewOp) -> Value | None:
    source = op.source
    if op.type is source.type and op.type.has_static_shape and constant_of(op.byte_shift) == 0:
        return source
    if sizes := folded_sizes(op.sizes):
        type = op.type.with_shape(shape_of(sizes))
        return cast_to(ViewOp(source, op.byte_shift, split_mixed(sizes)[0], type), op.type)
    if (buffer := more_static(source)) and has_identity_layout(buffer.type):
        op.update(source=buffer)
    return None


@canonical
def compose_reshapes(op: ExpandShapeOp | CollapseShapeOp) -> Value | None:
    if (found := single_reshape(op)) is None:
        return None
    source, groups, sizes = found
    if not all(map(has_identity_layout, (source.type, op.source.type, op.type))):
        return None
    if source.type.rank == op.type.rank:
        return cast_to(source, op.type)
    if sizes is None:
        return cast_to(CollapseShapeOp(source, groups), op.type)
    return cast_to(ExpandShapeOp.of(source, groups, sizes), op.type)


@canonical
def collapse_without_cast(op: CollapseShapeOp) -> Value | None:
    source = more_static(op.source)
    if source is None or collapsed_type(source.type, op.reassociation) is None:
        return None
    return cast_to(CollapseShapeOp(source, op.reassociation), op.type)


@canonical
def expand_without_cast(op: ExpandShapeOp) -> Value | None:
    source = more_static(op.source)
    if source is None:
        return None
    sizes = with_numbers(op.sizes, 0)
    if collapsed_shape(shape_of(sizes), op.reassociation) != list(source.type.shape):
        return None
    return cast_to(ExpandShapeOp.of(source, op.reassociation, sizes), op.type)
