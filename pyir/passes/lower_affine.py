"""Lowers affine to arith, scf and memref: a conversion that replaces one op with several."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import reduce
from itertools import islice
from math import inf, nan
from typing import Any, TypeAlias

from pyir.conversion import CannotConvert, ConversionTarget, apply_conversion
from pyir.dialects import affine, arith, memref, scf
from pyir.dialects.arith import AddIOp, CmpIOp, DivSIOp, MulIOp, Overflow, SelectOp, SubIOp
from pyir.dialects.arith import AtomicRMWKind as Kind
from pyir.dialects.arith import CmpIPredicate as Is
from pyir.dialects.builtin import (
    AffineAdd,
    AffineBinaryExpr,
    AffineCeilDiv,
    AffineConstant,
    AffineDim,
    AffineExpr,
    AffineFloorDiv,
    AffineMap,
    AffineMul,
    AffineSymbol,
    FloatType,
    IntegerAttr,
    IntegerSet,
    Signless,
    i1,
    index,
)
from pyir.dialects.common.indexing import Mixed
from pyir.ir import Block, Builder, Loop, Operation, Region, Value, isa
from pyir.rewrite import Patterns, Rewriter

from ._definition import register_pass

Index: TypeAlias = Value[Any]
patterns = Patterns()


@register_pass
def lower_affine(op: Operation) -> None:
    """Lowers affine ops to arith, scf and memref."""
    target = ConversionTarget(legal=["arith", "memref", "scf"], illegal=["affine"])
    apply_conversion(op, target, patterns, fold=True)


# Expressions.


def number(b: Builder, value: int) -> Index:
    return b(arith.ConstantOp(IntegerAttr(value, index)))


def expand(b: Builder, expr: AffineExpr, dims: Sequence[Index], symbols: Sequence[Index]) -> Index:
    """Inserts the ops that compute `expr`."""
    if isinstance(expr, AffineConstant):
        return number(b, expr.value)
    if isinstance(expr, AffineDim):
        return dims[expr.position]
    if isinstance(expr, AffineSymbol):
        return symbols[expr.position]
    assert isinstance(expr, AffineBinaryExpr)
    lhs, rhs = expand(b, expr.lhs, dims, symbols), expand(b, expr.rhs, dims, symbols)
    match expr:
        case AffineAdd():
            return b(AddIOp(lhs, rhs))
        case AffineMul():
            return b(MulIOp(lhs, rhs, Overflow.NSW))
        case AffineBinaryExpr(_, AffineConstant(divisor)) if divisor <= 0:
            raise CannotConvert(f"'{expr.spelling}' needs a positive divisor, not {divisor}")
        case AffineFloorDiv():
            return floor_divide(b, lhs, rhs)
        case AffineCeilDiv():
            return ceil_divide(b, lhs, rhs)
        case _:
            return lift(b, b(arith.RemSIOp(lhs, rhs)), rhs, number(b, 0))


def floor_divide(b: Builder, x: Index, divisor: Index) -> Index:
    """`x / divisor`, or `-1 - (-1 - x) / divisor` for a negative `x`."""
    zero, minus_one = number(b, 0), number(b, -1)
    is_negative = b(CmpIOp(Is.SLT, x, zero))
    quotient = b(DivSIOp(SelectOp(is_negative, SubIOp(minus_one, x), x), divisor))
    return b(SelectOp(is_negative, SubIOp(minus_one, quotient), quotient))


def ceil_divide(b: Builder, x: Index, divisor: Index) -> Index:
    """`(x - 1) / divisor + 1` for a positive `x`, or else `-(-x / divisor)`."""
    zero, one = number(b, 0), number(b, 1)
    is_low = b(CmpIOp(Is.SLE, x, zero))
    quotient = b(DivSIOp(SelectOp(is_low, SubIOp(zero, x), SubIOp(x, one)), divisor))
    return b(SelectOp(is_low, SubIOp(zero, quotient), AddIOp(quotient, one)))


def lift(
    b: Builder, remainder: Index, divisor: Index, zero: Index, flags: Overflow = Overflow.NONE
) -> Index:
    """Turns a remainder, which may be negative, into a modulus."""
    is_negative = CmpIOp(Is.SLT, remainder, zero)
    return b(SelectOp(is_negative, AddIOp(remainder, divisor, flags), remainder))


def expand_map(b: Builder, map: AffineMap, operands: Sequence[Index]) -> list[Index]:
    return [expand(b, expr, *split_inputs(map, operands)) for expr in map.results]


def split_inputs(
    map: AffineMap | IntegerSet, operands: Sequence[Index]
) -> tuple[Sequence[Index], Sequence[Index]]:
    return operands[: map.dim_count], operands[map.dim_count :]


def extreme(b: Builder, choose: Callable[[Index, Index], Any], bound: affine.Bound) -> Index:
    return reduce(lambda x, y: b(choose(x, y)), expand_map(b, *bound))


@patterns
def lower_map(op: affine.ApplyOp | affine.MinOp | affine.MaxOp, b: Rewriter) -> Value:
    choose = arith.MinSIOp if isinstance(op, affine.MinOp) else arith.MaxSIOp
    return extreme(b, choose, affine.Bound(op.map, op.inputs))


# Digits in a mixed basis.


def place_values(b: Builder, bounds: Sequence[Mixed | None], flags: Overflow) -> list[Index]:
    """What one unit of each digit but the last is worth."""
    worths: list[Index] = []
    known, unknown = 1, None
    for bound in bounds[:0:-1]:
        if isinstance(bound, int):
            known *= bound
        elif bound is not None:
            unknown = bound if unknown is None else b(MulIOp(unknown, bound, flags))
        if unknown is None:
            worths.append(number(b, known))
        else:
            worths.append(unknown if known == 1 else b(MulIOp(unknown, number(b, known), flags)))
    return worths[::-1]


@patterns
def lower_delinearize(op: affine.DelinearizeIndexOp, b: Rewriter) -> Sequence[Value]:
    whole, worths = op.linear_index, place_values(b, op.bounds, Overflow.NSW | Overflow.NUW)
    if not worths:
        return [whole]
    zero = number(b, 0)
    digits: list[Value] = [b(arith.FloorDivSIOp(whole, worths[0]))]
    for above, own in zip(worths, [*worths[1:], None]):
        rest = lift(b, b(arith.RemSIOp(whole, above)), above, zero, Overflow.NSW)
        digits.append(rest if own is None else b(DivSIOp(rest, own)))
    return digits


@patterns
def lower_linearize(op: affine.LinearizeIndexOp, b: Rewriter) -> Value:
    if not op.digits:
        return number(b, 0)
    flags = Overflow.NSW
    worths = place_values(b, op.bounds, flags | Overflow.NUW if op.disjoint else flags)
    terms: list[Index] = [b(MulIOp(digit, worth, flags)) for digit, worth in zip(op.digits, worths)]
    # Terms from outside a loop are summed first, so that their sum can be hoisted.
    ranked = sorted(zip([*terms, op.digits[-1]], op.digits), key=lambda t: -loops_since(t[1], op))
    total, *rest = [term for term, _ in ranked]
    for term in rest:
        total = b(AddIOp(total, term, flags))
    return total


def loops_since(value: Value, op: Operation) -> int:
    """How many of the loops around `op` lie within the scope of `value`."""
    count = 0
    while op.block is not value.defining_block and (parent := op.parent):
        count, op = count + isinstance(parent, Loop), parent
    return count


# Memory.


@patterns
def lower_load(op: affine.LoadOp, b: Rewriter) -> Operation:
    return memref.LoadOp(op.memref, expand_map(b, op.map, op.indices))


@patterns
def lower_store(op: affine.StoreOp, b: Rewriter) -> Operation:
    return memref.StoreOp(op.value, op.memref, expand_map(b, op.map, op.indices))


@patterns
def lower_prefetch(op: affine.PrefetchOp, b: Rewriter) -> Operation:
    indices = expand_map(b, op.map, op.indices)
    return memref.PrefetchOp(op.memref, indices, op.is_write, op.locality, op.is_data_cache)


@patterns
def lower_dma(op: affine.DmaStartOp | affine.DmaWaitOp, b: Rewriter) -> Operation:
    places: list[list[Index]] = [[p.memref, *expand_map(b, p.map, p.indices)] for p in op.places]
    *ends, tag = places
    count, *striding = op.sizes
    if isinstance(op, affine.DmaWaitOp):
        return memref.DmaWaitOp(tag[0], tag[1:], count)
    return memref.DmaStartOp([*ends[0], *ends[1], count, *tag, *striding])


@patterns
def refuse_vectors(op: affine.VectorLoadOp | affine.VectorStoreOp) -> None:
    raise CannotConvert("it would need the vector dialect")


# Control flow. A region moves as it is, and the driver then comes to the ops in it.


@patterns
def lower_yield(op: affine.YieldOp) -> Operation:
    return scf.YieldOp(op.values)


@patterns
def lower_for(op: affine.ForOp, b: Rewriter) -> Operation:
    lower = extreme(b, arith.MaxSIOp, op.lower_bound)
    upper = extreme(b, arith.MinSIOp, op.upper_bound)
    return scf.ForOp(lower, upper, number(b, op.step), op.inits, op.body.take())


@patterns
def lower_if(op: affine.IfOp, b: Rewriter) -> Operation:
    zero, holds = number(b, 0), None
    for expr, is_equality in zip(op.condition.constraints, op.condition.equalities):
        value = expand(b, expr, *split_inputs(op.condition, op.inputs))
        test: Index = b(CmpIOp(Is.EQ if is_equality else Is.SGE, value, zero))
        holds = test if holds is None else b(arith.AndIOp(holds, test))
    regions = op.then_region.take(), op.else_region.take()
    return scf.IfOp(holds or arith.constant(1, i1), *regions, op.result_types)


REDUCTIONS: dict[Kind, tuple[Callable[[Index, Index], Any], float]] = {
    Kind.ADDF: (arith.AddFOp, 0), Kind.ADDI: (AddIOp, 0),
    Kind.MULF: (arith.MulFOp, 1), Kind.MULI: (MulIOp, 1),
    Kind.ANDI: (arith.AndIOp, -1), Kind.ORI: (arith.OrIOp, 0), Kind.XORI: (arith.XOrIOp, 0),
    Kind.MAXIMUMF: (arith.MaximumFOp, -inf), Kind.MINIMUMF: (arith.MinimumFOp, inf),
    Kind.MAXNUMF: (arith.MaxNumFOp, nan), Kind.MINNUMF: (arith.MinNumFOp, nan),
}  # fmt: skip
"""The op that combines two values, and the value that changes nothing."""


@patterns
def lower_parallel(op: affine.ParallelOp, b: Rewriter) -> Operation:
    lower: list[Index] = []
    upper: list[Index] = []
    lows, highs = groups(op.lower_bounds, op.lower_groups), groups(op.upper_bounds, op.upper_groups)
    for low, high in zip(lows, highs):
        lower.append(extreme(b, arith.MaxSIOp, low))
        upper.append(extreme(b, arith.MinSIOp, high))
    steps = [number(b, step) for step in op.steps]
    inits: list[Value] = []
    combiners: list[Region] = []
    for kind, type in zip(op.reductions, op.result_types):
        if kind not in REDUCTIONS or not isa(type, Signless | FloatType):
            raise CannotConvert(f"arith cannot reduce '{type}' by '{kind.name.lower()}'")
        combine, neutral = REDUCTIONS[kind]
        inits.append(b(arith.constant(neutral, type)))
        block = Block([type, type])
        block.append(scf.ReduceReturnOp(combine(*block.arguments)))
        combiners.append(Region(block))
    end = op.body.entry.terminator
    end.replace_with(scf.ReduceOp(end.operands, combiners))
    return scf.ParallelOp(lower, upper, steps, inits, op.body.take())


def groups(bounds: affine.Bound, sizes: Sequence[int]) -> list[affine.Bound]:
    """The bound of each dimension."""
    exprs = iter(bounds.map.results)
    return [bounds.with_results(islice(exprs, size)) for size in sizes]
