"""Lowers the ops on record values, and on tensors of them."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product
from typing import Any

from pyir.conversion import ConversionRewriter, retype
from pyir.dialects import arith, linalg, memref, scf, tensor, ub
from pyir.dialects.arith import as_value
from pyir.dialects.builtin import DYNAMIC, FunctionLike, TensorType, i8, index
from pyir.dialects.common.indexing import Mixed
from pyir.dialects.common.structured import Conditional, CountedLoop
from pyir.dialects.record import Aggregate, BuildOp, GetOp, Key, SetOp, UnionType, position_of
from pyir.ir import Builder, Operation, Type, Value, isa, types_of
from pyir.rewrite import Patterns, Rewriter

from .buffers import Bytes, plus
from .types import Cell, Parts, RecordTypes

patterns = Patterns()
_SEQUENTIAL = CountedLoop, Conditional, scf.WhileOp, scf.ExecuteRegionOp, scf.IndexSwitchOp

# Fields. Within a record, an array is its scalars too; outside, it is a tensor again.


def _scalars(field: Value[Any], rewriter: ConversionRewriter) -> Sequence[Value]:
    parts: Sequence[Value[Any]] = rewriter.values(field)
    if not isa(field.type, TensorType):
        return parts
    columns = [_elements(part, rewriter) for part in parts]
    return [scalar for element in zip(*columns) for scalar in element]


def _elements(array: Value[Any], builder: Builder) -> Sequence[Value]:
    if isinstance(listed := array.producer, tensor.FromElementsOp):
        return listed.operands
    axes = [[arith.constant(i, index) for i in range(size)] for size in array.type.shape]
    return [builder(tensor.ExtractOp(array, at)) for at in product(*axes)]


def _field(scalars: Sequence[Value], type: Type, rewriter: ConversionRewriter) -> Sequence[Value]:
    if not isa(type, TensorType):
        return scalars
    parts: Any = rewriter.types.convert(type)
    return [tensor.FromElementsOp(scalars[i :: len(parts)], part) for i, part in enumerate(parts)]


def _span(record: Aggregate, key: Key, types: RecordTypes) -> slice:
    """Which scalars of `record` hold a field."""
    position = position_of(record, key)
    field = record.types[position]
    if isinstance(record, UnionType):
        return slice(types.size(field))
    start = sum(len(types.cells(earlier)) for earlier in record.types[:position])
    return slice(start, start + len(types.cells(field)))


def _through_memory(
    field: Type,
    stores: Sequence[tuple[Sequence[Cell], Sequence[Value]]],
    loads: Sequence[Cell],
    rewriter: ConversionRewriter,
) -> Sequence[Value]:
    """Turns a field of a union into bytes, or back. Memory knows the target's byte order."""
    types, here = RecordTypes.of(rewriter), rewriter.anchor
    size, alignment = types.size(field), types.layout.abi_alignment(field)
    around = (op for op in (here.ancestors() if here else ()) if not isinstance(op, _SEQUENTIAL))
    if isinstance(function := next(around, None), FunctionLike):
        if (function, field) not in types.scratch:
            start = Builder.at_start(function.body.entry)
            types.scratch[function, field] = start(memref.AllocaOp.of(i8, [size], alignment))
        buffer = types.scratch[function, field]
    else:  # Trips that may run at once can share no buffer, and the stack would grow with each.
        buffer = rewriter(memref.AllocOp.of(i8, [size], alignment))
    scratch = Bytes(rewriter, types, buffer, alignment)
    for cells, values in stores:
        scratch.store(cells, values)
    loaded = scratch.load(loads)
    if isinstance(buffer, memref.AllocOp):
        rewriter(memref.DeallocOp(buffer))
    return loaded


def _with_field(
    record: Aggregate, old: Sequence[Value], key: Key, field: Value, rewriter: ConversionRewriter
) -> Sequence[Value]:
    types = RecordTypes.of(rewriter)
    span, new = _span(record, key, types), _scalars(field, rewriter)
    if isinstance(record, UnionType):
        raw = types.cells(record)[span]
        stores = (raw, old[span]), (types.cells(field.type), new)
        new = _through_memory(field.type, stores, raw, rewriter)
    scalars = list(old)
    scalars[span] = new
    return scalars


@patterns
def lower_build(op: BuildOp, rewriter: ConversionRewriter) -> Parts:
    if op.key is None:
        return [scalar for field in op.values for scalar in _scalars(field, rewriter)]
    zeros = [arith.constant(0, i8)] * len(rewriter.types.convert(op.type))
    return _with_field(op.type, zeros, op.key, op.values[0], rewriter)


@patterns
def lower_set(op: SetOp, rewriter: ConversionRewriter) -> Parts:
    return _with_field(op.type, rewriter.values(op.record), op.key, op.value, rewriter)


@patterns
def lower_get(op: GetOp, rewriter: ConversionRewriter) -> Parts:
    types, record = RecordTypes.of(rewriter), op.record.type
    scalars = rewriter.values(op.record)[_span(record, op.key, types)]
    if isinstance(record, UnionType):
        stores = [(types.cells(record), scalars)]
        scalars = _through_memory(op.type, stores, types.cells(op.type), rewriter)
    return _field(scalars, op.type, rewriter)


# Ops that move values without looking into them.


@patterns
def repeat_for_each_part(
    op: arith.SelectOp
    | ub.PoisonOp
    | tensor.CastOp
    | tensor.CollapseShapeOp
    | tensor.ConcatOp
    | tensor.EmptyOp
    | tensor.ExpandShapeOp
    | tensor.ExtractOp
    | tensor.ExtractSliceOp
    | tensor.FromElementsOp
    | tensor.GatherOp
    | tensor.InsertOp
    | tensor.Insertion
    | tensor.ReshapeOp
    | tensor.ScatterOp
    | tensor.SplatOp,
    rewriter: ConversionRewriter,
) -> Parts:
    types = rewriter.types
    parts = {old: rewriter.values(old) for old in op.operands if not types.keeps(old.type)}
    copies: list[Operation] = []
    for i, type in enumerate(types.convert((*op.result_types, *types_of(op.operands))[0])):
        copy = op.clone({old: new[i] for old, new in parts.items()})
        for result in copy.results:
            result.type = type
        copies.append(rewriter(copy))
    return [result for copy in copies for result in copy.results]


@patterns
def ask_first_part(op: tensor.DimOp | tensor.RankOp, rewriter: ConversionRewriter) -> None:
    op.set_operand(0, rewriter.values(op.operands[0])[0])


@patterns
def lower_generate(op: tensor.GenerateOp, rewriter: Rewriter) -> None:
    """Loops run the body once for all parts of an element."""

    def fill(builder: Builder, so_far: Value[Any], at: Sequence[Value[Any]]) -> Value:
        if len(at) == op.type.rank:
            (element,) = Rewriter(builder.block, builder.anchor).inline(op.body.entry, at)
            return builder(tensor.InsertOp(element, so_far, at))
        return scf.ForOp.build(
            builder,
            0,
            op.sizes[len(at)],
            inits=[so_far],
            body=lambda inside, i, carried: fill(inside, carried[0], [*at, i]),
        ).result

    op.replace_with(fill(rewriter, rewriter(tensor.EmptyOp(op.dynamic_sizes, op.type)), []))


@patterns
def lower_pad(op: tensor.PadOp, rewriter: ConversionRewriter) -> None:
    inner: list[Mixed] = [linalg.size_of(op.source, axis) for axis in range(op.type.rank)]
    outer = [plus(plus(*ends), size) for *ends, size in zip(op.low, op.high, inner)]
    unknown = [as_value(size) for size, known in zip(outer, op.type.shape) if known == DYNAMIC]
    padding = tensor.GenerateOp(unknown, op.type, op.body.take())
    op.replace_with(tensor.InsertSliceOp.of(op.source, padding, op.low, inner).result)


@patterns
def lower_structured(op: linalg.Structured, rewriter: ConversionRewriter) -> Operation | None:
    """Each part of an operand is subscripted as the whole was."""
    if not isinstance(op, linalg.GenericOp):
        return op.replace_with(op.generalized())
    op.update(indexing_maps=rewriter.types.spread(op.indexing_maps, types_of(op.operands)))
    return retype(op, rewriter)
