"""Folds and canonical forms of the ops that apply one map: `apply`, `min`, `max` and accesses."""

from __future__ import annotations

from typing import Any

from pyir.dialects import arith
from pyir.dialects.builtin import (
    AffineConstant,
    DenseElementsAttr,
    FloatType,
    Signless,
    index,
)
from pyir.ir import Operation, Value, isa, lookup_symbol
from pyir.rewrite import canonical, folds

from .bounds import SOLE_SYMBOL, Bound, inputs_of
from .composition import Inputs, compose, tidy
from .flattening import ONE, linear_terms
from .index_ops import ApplyOp, ExtremeOp, MapOp
from .memory_ops import Access, DmaOp, LoadOp, PrefetchOp, StoreOp
from .ranges import Ranges


def _bound(op: MapOp) -> Bound:
    return Bound(op.map, tuple(op.inputs))


def _simplified(bound: Bound) -> Bound:
    return Ranges(tidy(compose(bound))).simplified()


@folds
def fold_apply(op: ApplyOp) -> Value | None:
    bound = _bound(op)
    if operand := bound.bindings.get(op.map.results[0]):
        return operand
    try:
        [number] = bound.evaluate()
    except ZeroDivisionError:
        from pyir.dialects import ub

        return ub.PoisonOp(index)
    return None if number is None else arith.constant(number, index)


@folds
def fold_extreme(op: ExtremeOp) -> Value | None:
    if op.map is SOLE_SYMBOL:
        return op.inputs[0]
    try:
        numbers = _bound(op).evaluate()
    except ZeroDivisionError:
        return None
    if len(known := [number for number in numbers if number is not None]) == len(numbers):
        return arith.constant(type(op).choose(known), index)
    results = [e if n is None else AffineConstant(n) for e, n in zip(op.map.results, numbers)]
    _rebind(op, _bound(op).with_results(results))
    return None


def _rebind(op: MapOp, new: Bound) -> None:
    if new != _bound(op):
        op.update(map=new.map, inputs=new.operands)


@canonical
def drop_repeated_results(op: ExtremeOp) -> Value | None:
    if len(op.map.results) == 1:
        return ApplyOp(*compose(_bound(op)))
    _rebind(op, _bound(op).with_results(dict.fromkeys(op.map.results)))
    return None


@canonical
def merge_extremes(op: ExtremeOp) -> None:
    """`min(a, min(b, c))` is `min(a, b, c)`."""
    operands, inputs = _bound(op).bindings, Inputs()
    kept: list[Any] = []
    nested: list[ExtremeOp] = []
    for expr in inputs.include(_bound(op)):
        inner = operands.get(expr)
        if isinstance(inner, type(op)) and inner is not op:
            nested.append(inner)
        else:
            kept.append(expr)
    if nested:
        _rebind(
            op, inputs.bind(kept + [e for each in nested for e in inputs.include(_bound(each))])
        )


@canonical
def compose_operands(op: MapOp) -> None:
    _rebind(op, _simplified(_bound(op)))


@canonical
def sort_results(op: ExtremeOp) -> None:
    """Orders linear results by their factors, so that equal ops look alike."""
    order = [*inputs_of(op.map), ONE]
    keys: dict[Any, list[int]] = {}
    for expr in op.map.results:
        if (terms := linear_terms(expr)) is None:
            return
        keys[expr] = [terms.get(term, 0) for term in order]
    _rebind(op, _bound(op).with_results(sorted(op.map.results, key=keys.__getitem__)))


@canonical
def compose_subscripts(op: Access) -> None:
    _, map, indices = op.place
    if (new := _simplified(old := Bound(map, tuple(indices)))) != old:
        op.update(map=new.map, indices=new.operands)


@folds
def skip_memref_casts(op: LoadOp | StoreOp | PrefetchOp | DmaOp) -> None:
    for position, operand in enumerate(op.operands):
        cast = operand.producer
        if cast and cast.name == "memref.cast" and not (isinstance(op, StoreOp) and not position):
            source: Value[Any] = cast.operands[0]
            if source.type.has_rank:
                op.set_operand(position, source)


@folds
def load_constant_global(op: LoadOp) -> Value | None:
    reference: Operation | None = op.memref.producer
    if reference is None or reference.name != "memref.get_global":
        return None
    from pyir.dialects import memref

    found = isinstance(reference, memref.GetGlobalOp) and lookup_symbol(op, reference.symbol)
    data = found.initial_value if isinstance(found, memref.GlobalOp) and found.constant else None
    type = op.type
    if not isa(type, Signless | FloatType) or not isinstance(data, DenseElementsAttr):
        return None
    if data.is_splat:
        return arith.constant(data.splat_value, type)
    if not op.map.is_constant:
        return None
    subscripts = op.map.evaluate()
    is_inside = all(0 <= subscript < size for subscript, size in zip(subscripts, data.shape))
    return arith.constant(data[subscripts], type) if is_inside else None
