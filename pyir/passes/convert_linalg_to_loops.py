"""Lowers linalg on memrefs to loops. No type changes and nothing must go, so patterns suffice."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache, partial
from typing import Any

from pyir.dialects import affine, arith, linalg, memref, scf, tensor
from pyir.dialects.affine.composition import tidy
from pyir.dialects.builtin import AffineDim, AffineMap, MemRefType, index
from pyir.dialects.common.indexing import Mixed
from pyir.dialects.linalg.structured import shape_seen
from pyir.ir import Builder, Operation, Value
from pyir.rewrite import Patterns, Rewriter, canonical
from pyir.rewrite.block_merging import drop_redundant_arguments, merge_equal_blocks
from pyir.rewrite.greedy import REGION_SIMPLIFICATIONS

from ._definition import register_pass


@register_pass
def convert_linalg_to_loops(op: Operation) -> None:
    """Lowers linalg ops on memrefs to nests of `scf.for`."""
    tidied = memref.DimOp, tensor.DimOp, affine.ApplyOp
    tidying = [each.function for cls in tidied for each in canonical.for_class(cls)]
    regions = Patterns(REGION_SIMPLIFICATIONS, merge_equal_blocks, drop_redundant_arguments)
    Patterns(lower_to_loops, *tidying).apply(op, top_down=False, region_patterns=regions)


def lower_to_loops(op: linalg.Structured, rewriter: Rewriter) -> Sequence[Value] | None:
    if op.is_on_tensors:
        return None
    sizes = {
        (operand, axis): size_of(rewriter, operand, axis)
        for operand in dict.fromkeys(op.operands)
        for axis in range(len(shape_seen(operand.type)))
    }
    as_value = cache(partial(as_index, rewriter))
    bounds = [[as_value(n) for n in (0, sizes[source], 1)] for source in op.loop_sources]
    inside, counters = rewriter, list[Value[Any]]()
    for lower, upper, step in bounds:
        loop = scf.ForOp.build(inside, lower, upper, step)
        inside = Rewriter.before(loop.body.entry.terminator)
        counters.append(loop.induction_variable)

    for position in op.walk(linalg.IndexOp):
        if position.enclosing(linalg.Structured) is op:
            position.replace_with(counters[position.dim])
    places: list[tuple[Value[Any], AffineMap]] = list(zip(op.operands, op.indexing_maps))
    elements = [load(inside, operand, map, counters) for operand, map in places]
    stores = [
        (output, subscripts(inside, map, counters)) for output, map in places[len(op.inputs) :]
    ]
    for value, (output, at) in zip(inside.inline(op.body.entry, elements), stores):
        inside(memref.StoreOp(value, output, at))
    return ()


def size_of(builder: Builder, operand: Value, axis: int) -> Mixed:
    size = linalg.size_of(operand, axis)
    return builder(size) if isinstance(size, memref.DimOp) else size


def as_index(builder: Builder, size: Mixed) -> Value:
    return builder(arith.constant(size, index)) if isinstance(size, int) else size


def subscripts(builder: Builder, map: AffineMap, counters: Sequence[Value]) -> list[Value[Any]]:
    return [
        counters[expr.position]
        if isinstance(expr, AffineDim)
        else builder(affine.ApplyOp(*tidy(affine.Bound(map, counters).with_results([expr]))))
        for expr in map.results
    ]


def load(builder: Builder, operand: Value[Any], map: AffineMap, counters: Sequence[Value]) -> Value:
    if not isinstance(operand.type, MemRefType):
        return operand
    return builder(memref.LoadOp(operand, subscripts(builder, map, counters)))
