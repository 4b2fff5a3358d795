"""Folds and canonical forms of the structured ops."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from pyir.dialects import tensor
from pyir.dialects.arith import as_value
from pyir.dialects.builtin import DYNAMIC, AffineExpr, TensorType
from pyir.dialects.common.shaped import without
from pyir.dialects.common.shaped_rewrites import sum_of
from pyir.dialects.memref.casts import uncast
from pyir.dialects.tensor.casts import cast_to, more_static, refines
from pyir.dialects.tensor.ops import can_cast
from pyir.ir import Result, Value, VerifyError, isa
from pyir.rewrite import Rewriter, canonical, folds

from .generic import GenericOp
from .named import BroadcastOp, CopyOp, FillOp, TransposeOp
from .structured import IndexOp, Structured, size_of


def _retyped(op: Structured, operands: Sequence[Value]) -> Structured | None:
    """A copy on operands of other sizes, unless those contradict each other."""
    count = len(op.inputs)
    copy = op.with_operands(operands[:count], operands[count:])
    try:
        copy.verify()
    except VerifyError:
        copy.erase()
        return None
    return copy


def _results_as(new: Structured | None, old: Structured) -> Sequence[Value] | None:
    return new and [cast_to(value, type) for value, type in zip(new.results, old.result_types)]


@folds
def look_through_memref_casts(op: Structured) -> None:
    operands = tuple([uncast(value) for value in op.operands])
    if operands != op.operands and (trial := _retyped(op, operands)):
        trial.erase()
        op.set_operands(operands)


@canonical
def erase_empty_loops(op: Structured) -> None:
    if not op.results and 0 in op.static_loop_ranges:
        op.erase()


@canonical
def share_static_sizes(op: Structured) -> Sequence[Value] | None:
    """Looks through casts that forget sizes, and tells each operand the sizes of the others."""
    if not op.results:
        return None
    operands = [more_static(value) for value in op.operands]
    if all(map.is_projected_permutation for map in op.indexing_maps):
        subscripted = [
            (position, operands[position].type, map.results)
            for position, map in enumerate(op.indexing_maps)
            if isinstance(operands[position].type, TensorType)
        ]
        known: dict[AffineExpr, int] = {}
        for _, type, loops in reversed(subscripted):
            known |= {loop: size for loop, size in zip(loops, type.shape) if size != DYNAMIC}
        for position, type, loops in subscripted:
            if not type.has_static_shape:
                shape = [known.get(d, n) if n == DYNAMIC else n for d, n in zip(loops, type.shape)]
                operands[position] = cast_to(operands[position], type.with_shape(shape))
    return None if tuple(operands) == op.operands else _results_as(_retyped(op, operands), op)


@canonical
def cast_output_instead(op: tensor.CastOp) -> Value | None:
    result = op.source
    maker = result.producer
    if not (isinstance(maker, Structured) and isinstance(result, Result)):
        return None
    if maker.block is not op.block or not refines(op.type, result.type):
        return None
    operands, position = list(maker.operands), len(maker.inputs) + result.index
    operands[position] = cast_to(operands[position], op.type)
    if (new := _retyped(maker, operands)) is None:
        return None
    maker.replace_with(_results_as(new, maker) or ())
    return new.results[result.index]


@canonical
def measure_output_instead(op: tensor.DimOp) -> None:
    result = op.source
    if isinstance(result, Result) and isinstance(maker := result.owner, Structured):
        op.update(source=maker.outputs[result.index])


@folds
def fold_index_of_single_trip(op: IndexOp) -> Value | None:
    parent = op.parent
    is_single = isinstance(parent, Structured) and parent.static_loop_ranges[op.dim] == 1
    return as_value(0) if is_single else None


@canonical
def forward_unchanged(op: GenericOp | CopyOp | TransposeOp | BroadcastOp) -> Sequence[Value] | None:
    """An op whose body yields elements as they are, and where they are."""
    maps, body = op.indexing_maps, op.body.entry
    if body.first_op is not body.last_op or len(set(maps)) != 1 or not maps[0].is_permutation:
        return None
    given: dict[Value, Value] = dict(zip(body.arguments, op.operands))
    sources: list[Any] = [given.get(value) for value in body.terminator.operands]
    if not op.results:
        return () if sources == list(op.outputs) else None
    if isinstance(op, CopyOp) and sources != list(op.outputs):
        return None  # It is there to decide where the result will be stored.
    for source, type in zip(sources, op.result_types):
        if not (source and isa(source.type, TensorType) and can_cast(source.type, type)):
            return None
    return [cast_to(source, type) for source, type in zip(sources, op.result_types)]


@canonical
def join_transposes(op: TransposeOp) -> Sequence[Value] | None:
    inner = op.inputs[0].producer
    if not isinstance(inner, TransposeOp):
        return None
    order = [inner.permutation[position] for position in op.permutation]
    return TransposeOp.of(inner.inputs, op.outputs, permutation=order).results


@canonical
def transpose_before_broadcast(op: TransposeOp) -> Sequence[Value] | None:
    """The smaller tensor is the cheaper one to transpose."""
    inner = op.inputs[0].producer
    if not (isinstance(inner, BroadcastOp) and len(op.inputs[0].users) == 1):
        return None
    source, kept = inner.inputs[0], without(range(op.rank), inner.dimensions)
    order = [kept.index(position) for position in op.permutation if position in kept]
    added = [op.permutation.index(position) for position in inner.dimensions]
    empty = tensor.EmptyOp.of(source.type.element_type, [size_of(source, i) for i in order])
    transposed = TransposeOp.of([source], [empty], permutation=order)
    return BroadcastOp.of(transposed.results, op.outputs, dimensions=added).results


@canonical
def join_broadcasts(op: BroadcastOp) -> Sequence[Value] | None:
    inner = op.inputs[0].producer
    if not isinstance(inner, BroadcastOp):
        return None
    kept = without(range(op.rank), op.dimensions)
    added = sorted([*op.dimensions, *[kept[position] for position in inner.dimensions]])
    return BroadcastOp.of(inner.inputs, op.outputs, dimensions=added).results


# What is done to a filled tensor can mostly be done to the tensor that was filled.


def _fill_of(value: Value) -> FillOp | None:
    return value.producer if isinstance(value.producer, FillOp) else None


@canonical
def extract_filling(op: tensor.ExtractOp) -> Value | None:
    fill = _fill_of(op.tensor)
    return fill and fill.inputs[0]


@canonical
def fill_instead(op: CopyOp | TransposeOp) -> Sequence[Value] | None:
    if op.body.entry.first_op is op.body.entry.last_op and (fill := _fill_of(op.inputs[0])):
        return FillOp.of(fill.inputs, op.outputs).results
    if isinstance(op, CopyOp) and (fill := _fill_of(op.outputs[0])):
        op.update(outputs=fill.outputs)
    return None


@canonical
def fill_after_reshape(op: tensor.ExpandShapeOp | tensor.CollapseShapeOp) -> Value | None:
    if (fill := _fill_of(op.source)) is None:
        return None
    return FillOp.of(fill.inputs, [op.clone({op.source: fill.outputs[0]})]).result


@canonical
def fill_after_concat(op: tensor.ConcatOp) -> Value | None:
    fills = [fill for value in op.inputs if (fill := _fill_of(value))]
    if len(fills) < len(op.inputs) or len({fill.inputs[0] for fill in fills}) > 1:
        return None
    outputs: list[Value[Any]] = [fill.outputs[0] for fill in fills]
    joined = tensor.ConcatOp(op.dim, outputs, op.type)
    return FillOp.of(fills[0].inputs, [joined]).result


@canonical
def fill_padding_too(op: tensor.PadOp, rewriter: Rewriter) -> Value | None:
    fill = _fill_of(op.source)
    if not (fill and fill.inputs[0] is op.uniform_padding):
        return None
    sizes = [
        sum_of(rewriter, size_of(op.source, i), op.low[i], op.high[i]) if size == DYNAMIC else size
        for i, size in enumerate(op.type.shape)
    ]
    empty = tensor.EmptyOp.of(op.type.element_type, sizes)
    return cast_to(FillOp.of(fill.inputs, [empty]).result, op.type)


@canonical
def insert_without_padding(op: tensor.InsertSliceOp, rewriter: Rewriter) -> Value | None:
    """The destination holds the padding already, unless an earlier insertion overwrote it."""
    pad, dest = op.source.producer, op.dest
    if not isinstance(pad, tensor.PadOp) or op.dropped or set(op.static_strides) - {1}:
        return None
    while isinstance(dest, tensor.InsertSliceOp) and _are_disjoint(dest, op):
        dest = dest.dest
    fill = _fill_of(dest)
    if not (fill and fill.inputs[0] is pad.uniform_padding):
        return None
    offsets = [sum_of(rewriter, *pair) for pair in zip(pad.low, op.offsets)]
    sizes = [size_of(pad.source, position) for position in range(len(offsets))]
    return tensor.InsertSliceOp.of(pad.source, op.dest, offsets, sizes)


def _are_disjoint(first: tensor.InsertSliceOp, second: tensor.InsertSliceOp) -> bool:
    def extents(op: tensor.InsertSliceOp) -> list[tuple[int, int] | None]:
        return [
            (offset, offset + (size - 1) * stride)
            if offset is not None and size is not None and stride is not None and stride > 0
            else None
            for offset, size, stride in zip(op.static_offsets, op.static_sizes, op.static_strides)
        ]

    pairs = zip(extents(first), extents(second))
    return any(a and b and (a[1] < b[0] or b[1] < a[0]) for a, b in pairs)
