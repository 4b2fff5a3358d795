"""Folds and canonical forms of casts, sizes, elements and the ops that make tensors."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod
from typing import Any

from pyir.dialects import arith
from pyir.dialects.arith import as_value
from pyir.dialects.builtin import (
    DYNAMIC,
    Const,
    DenseElementsAttr,
    FloatAttr,
    FloatType,
    IndexType,
    IntegerAttr,
    IntegerType,
    Signless,
    SparseElementsAttr,
    TensorType,
    are_compatible_shapes,
    index,
)
from pyir.dialects.common.indexing import Mixed, constant_of, shape_of, split_mixed, with_numbers
from pyir.dialects.common.shaped import overrun, says_no_more, without
from pyir.dialects.common.shaped_rewrites import are_equal, folded_sizes, sum_of
from pyir.ir import Value, is_effect_free, isa
from pyir.rewrite import Rewriter, canonical, folds

from .casts import cast_to, more_static, refines
from .ops import (
    BitcastOp,
    CastOp,
    ConcatOp,
    DimOp,
    EmptyOp,
    ExtractOp,
    FromElementsOp,
    GatherOp,
    GenerateOp,
    InsertOp,
    PadOp,
    RankOp,
    Sized,
    SplatOp,
    can_cast,
    padded_type,
)
from .slices import ExtractSliceOp, InsertSliceOp, ReshapeOp


def dense_of(value: Value) -> DenseElementsAttr | None:
    attribute = value.attribute if isinstance(value, Const) else None
    return attribute if isa(attribute, DenseElementsAttr) else None


def splat_like(source: Value, type: Any) -> Value | None:
    """A constant of `type`, if `source` is one that holds a single value."""
    dense = dense_of(source)
    if dense and dense.is_splat and type.has_static_shape:
        return arith.ConstantOp(DenseElementsAttr(dense.splat_value, type))
    return None


def _number_of(value: Value) -> Any:
    attribute = value.attribute if isinstance(value, Const) else None
    return attribute.value if isinstance(attribute, IntegerAttr | FloatAttr) else None


# Casts.


@folds
def fold_idle_cast(op: CastOp | BitcastOp) -> Value | None:
    return op.source if op.source.type is op.type else None


@canonical
def join_bitcasts(op: BitcastOp) -> Value | None:
    inner = op.source.producer
    if isinstance(inner, BitcastOp) and are_compatible_shapes([inner.source.type, op.type]):
        return BitcastOp(inner.source, op.type)
    return None


@canonical
def join_casts(op: CastOp) -> Value | None:
    """Unless the type between them asserts more than the two ends do."""
    inner = op.source.producer
    if not (isinstance(inner, CastOp) and can_cast(inner.source.type, op.type)):
        return None
    ends = [type.shape for type in (inner.source.type, op.type) if type.has_rank]
    known = [max(sizes) for sizes in zip(*ends)]
    if inner.type.has_rank and not (ends and says_no_more(inner.type.shape, known)):
        return None
    return CastOp(inner.source, op.type)


@canonical
def cast_into_producer(op: CastOp) -> Value | None:
    """Sizes that a cast asserts go to the op that makes the tensor."""
    type: Any = op.type
    maker = op.source.producer
    if not (refines(type, op.source.type) and maker) or type is op.source.type:
        return None
    match maker:
        case EmptyOp():
            unknown = [size for size, own in zip(maker.sizes, type.shape) if own == DYNAMIC]
            return EmptyOp(split_mixed(unknown)[0], type)
        case ExtractSliceOp():
            sizes, dropped = maker.sizes, maker.dropped
            for position, size in zip(without(range(len(sizes)), dropped), type.shape):
                sizes[position] = sizes[position] if size == DYNAMIC else size
            window = maker.offsets, sizes, maker.strides
            fits = overrun(maker.source.type.shape, *window) is None
            return ExtractSliceOp.of(maker.source, *window, dropped=dropped) if fits else None
        case PadOp() if len(maker.users) == 1 and maker.block is op.block:
            maker.set_type(type)
            return maker
        case _:
            return None


# Sizes.


@folds
def fold_rank(op: RankOp) -> Value | None:
    return as_value(op.tensor.type.rank) if op.tensor.type.has_rank else None


@folds
def fold_dim(op: DimOp) -> Value | None:
    maker, dimension = op.source.producer, op.dimension
    if isinstance(maker, Sized) and dimension is not None:
        return as_value(maker.sizes[dimension])
    if isinstance(maker, ExtractSliceOp) and dimension is not None and not maker.dropped:
        return as_value(maker.sizes[dimension])
    if isinstance(maker, CastOp) and len(maker.source.type.shape):
        op.update(source=maker.source)
    return None


@canonical
def look_through_for_dim(op: DimOp) -> Value | None:
    match op.source.producer:
        case InsertOp(dest=dest) | InsertSliceOp(dest=dest):
            op.update(source=dest)
        case ReshapeOp(shape=shape):
            size = ExtractOp(shape, [op.index])
            return size if size.type is index else arith.IndexCastOp(size, index)
        case _:
            pass
    return None


@canonical
def use_constant_sizes(op: EmptyOp | GenerateOp) -> Value | None:
    if (sizes := folded_sizes(op.sizes)) is None:
        return None
    dynamic, type = split_mixed(sizes)[0], op.type.with_shape(shape_of(sizes))
    if isinstance(op, EmptyOp):
        return CastOp(EmptyOp(dynamic, type), op.type)
    return CastOp(GenerateOp(dynamic, type, op.body.take()), op.type)


# Elements.


def _element(attribute: Any, at: Sequence[int]) -> Value | None:
    element = attribute.element_type
    if isa(element, Signless | FloatType):
        return arith.constant(attribute[tuple(at)] if at else attribute.splat_value, element)
    return None


@folds
def fold_extract(op: ExtractOp) -> Value | None:
    source, shape, dense = op.tensor, op.tensor.type.shape, dense_of(op.tensor)
    if dense and dense.is_splat:
        return _element(dense, ())
    at = [n for n in map(constant_of, op.indices) if n is not None]
    if len(at) < len(shape):
        return None
    if isa(source, InsertOp) and are_equal(source.indices, at):
        return source.scalar
    if not all(0 <= n < size for n, size in zip(at, shape)):
        return None
    if isa(source, FromElementsOp):
        return source.elements[sum(n * prod(shape[i + 1 :]) for i, n in enumerate(at))]
    if isa(source, Const) and isa(sparse := source.attribute, SparseElementsAttr):
        dense = sparse.to_dense()
    return _element(dense, at) if dense else None


@canonical
def extract_at_source(op: ExtractOp, rewriter: Rewriter) -> Value | None:
    match op.tensor.producer:
        case CastOp(source=source) if source.type.has_rank:
            op.update(tensor=source)
        case arith.IndexCastOp(input=source):
            narrow: Any = source
            element: Any = op.type
            return arith.IndexCastOp(ExtractOp(narrow, op.indices), element)
        case GenerateOp(body=body) as maker if is_effect_free(maker):
            return rewriter.inline(body.clone().entry, op.indices)[0]
        case _:
            pass
    return None


@folds
def fold_idle_insert(op: InsertOp) -> Value | None:
    dense, number = dense_of(op.dest), _number_of(op.scalar)
    is_same = dense and number is not None and dense is DenseElementsAttr(number, op.type)
    return op.dest if is_same else None


@canonical
def insert_without_cast(op: InsertOp) -> Value | None:
    dest = more_static(op.dest)
    return None if dest is op.dest else CastOp(InsertOp(op.scalar, dest, op.indices), op.type)


@folds
def fold_constant_elements(op: FromElementsOp | SplatOp) -> Value | None:
    numbers = [_number_of(value) for value in op.operands]
    if None in numbers or not op.type.has_static_shape:
        return None
    if not isinstance(op.type.element_type, IntegerType | IndexType | FloatType):
        return None
    return arith.ConstantOp(
        DenseElementsAttr(numbers[0] if len(numbers) == 1 else numbers, op.type)
    )


@folds
def fold_gather_of_splat(op: GatherOp) -> Value | None:
    return splat_like(op.source, op.type)


# Concatenation and padding.


@canonical
def simplify_concat(op: ConcatOp) -> Value | None:
    """Gives each input, and the result, the sizes that the others imply."""
    if len(op.inputs) == 1:
        return cast_to(op.inputs[0], op.type)
    inferred = op.infer_type()
    shapes = [[*inferred.shape] for _ in op.inputs]
    for shape, value in zip(shapes, op.inputs):
        shape[op.dim] = value.type.shape[op.dim]
    inputs = tuple([cast_to(v, v.type.with_shape(shape)) for v, shape in zip(op.inputs, shapes)])
    if inputs != op.operands:
        op.update(inputs=inputs)
    elif not says_no_more(inferred.shape, op.type.shape):
        return CastOp(ConcatOp(op.dim, inputs, op.type.with_shape(inferred.shape)), op.type)
    return None


@canonical
def drop_empty_padding(op: PadOp) -> Value | None:
    amounts = {*map(constant_of, [*op.low, *op.high])}
    keeps_shape = op.type is op.source.type and op.type.has_static_shape
    is_empty = amounts <= {0} or (keeps_shape and amounts <= {0, None})
    if is_empty and not op.nofold and can_cast(op.source.type, op.type):
        return cast_to(op.source, op.type)
    return None


@canonical
def pad_with_known_sizes(op: PadOp) -> Value | None:
    source = more_static(op.source)
    low, high = with_numbers(op.low, 0), with_numbers(op.high, 0)
    if any(isinstance(amount, int) and amount < 0 for amount in (*low, *high)):
        return None
    inferred = padded_type(source.type, low, high)
    if not can_cast(inferred, op.type):
        return None
    type = op.type.with_shape([*map(max, inferred.shape, op.type.shape)])
    if source is op.source and type is op.type:
        return None
    return cast_to(_repadded(op, source, low, high, type), op.type)


@canonical
def join_paddings(op: PadOp, rewriter: Rewriter) -> Value | None:
    inner, padding = op.source.producer, op.uniform_padding
    if not isinstance(inner, PadOp) or op.nofold or inner.nofold:
        return None
    if padding is None or padding is not inner.uniform_padding:
        return None
    if any((constant_of(n) or 0) < 0 for n in (*inner.low, *inner.high, *op.low, *op.high)):
        return None
    high = [sum_of(rewriter, *pair) for pair in zip(op.high, inner.high)]
    low = [sum_of(rewriter, *pair) for pair in zip(op.low, inner.low)]
    inferred = padded_type(inner.source.type, low, high)
    type = op.type.with_shape([*map(max, inferred.shape, op.type.shape)])
    return cast_to(_repadded(op, inner.source, low, high, type), op.type)


def _repadded(
    op: PadOp, source: Value[Any], low: Sequence[Mixed], high: Sequence[Mixed], type: TensorType
) -> PadOp:
    new = PadOp.of(source, low, high, op.body.take(), type, nofold=op.nofold)
    new.attributes.update(op.attributes)
    return new
