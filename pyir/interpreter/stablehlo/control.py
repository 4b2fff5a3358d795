"""Control flow, tuples and tokens, and communication as one replica on its own sees it."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from pyir.dialects import stablehlo as hlo
from pyir.dialects.builtin import FunctionLike
from pyir.interpreter import (
    POISON,
    Array,
    CannotRun,
    Datum,
    Frame,
    Kernel,
    as_results,
    expect,
    has_poison,
    prepares,
    runs,
)
from pyir.interpreter.conversion import fits_shape
from pyir.ir import Operation, lookup_symbol

from .elements import recast
from .in_place import owning, updated_in_place
from .rules import computes

TOKEN = "token"
"""Ops run one after another, so a token needs to hold nothing."""


def _selector(tensor: Datum) -> int:
    expect(not has_poison(tensor), "its condition is poison")
    return int(tensor)


@runs(hlo.IfOp, sees_poison=True)
def branch(op: hlo.IfOp, pred: Datum, *, frame: Frame) -> Datum:
    return as_results(op, frame.run(op.true_branch if _selector(pred) else op.false_branch))


@runs(hlo.CaseOp, sees_poison=True)
def case(op: hlo.CaseOp, index: Datum, *, frame: Frame) -> Datum:
    chosen = _selector(index)
    return as_results(op, frame.run(op.branches[chosen if 0 <= chosen < len(op.branches) else -1]))


@prepares(hlo.WhileOp, sees_poison=True)
def loop(op: hlo.WhileOp) -> Kernel:
    positions = updated_in_place(op)

    def run(*inputs: Datum, frame: Frame) -> Datum:
        with owning(inputs, positions) as carried:
            while _selector(frame.run(op.cond, carried)[0]):
                carried = frame.run(op.body, carried)
        return as_results(op, carried)

    return run


def function_named(op: Operation, name: str) -> FunctionLike:
    function = lookup_symbol(op, name)
    if not isinstance(function, FunctionLike):
        raise CannotRun(f"there is no function '@{name}'")
    return function


@prepares(hlo.CompositeOp, sees_poison=True)
def composite(op: hlo.CompositeOp) -> Kernel:
    function = function_named(op, op.decomposition)

    def run(*operands: Datum, frame: Frame) -> Datum:
        return as_results(op, frame.call(op, function, operands))

    return run


@runs(hlo.OptimizationBarrierOp, sees_poison=True)
def barrier(op: hlo.OptimizationBarrierOp, *operands: Datum) -> Datum:
    return as_results(op, operands)


@runs(hlo.TupleOp, sees_poison=True)
def make_tuple(op: hlo.TupleOp, *values: Datum) -> Datum:
    return values


@runs(hlo.GetTupleElementOp, sees_poison=True)
def get_tuple_element(op: hlo.GetTupleElementOp, values: Datum) -> Datum:
    return POISON if values is POISON else values[op.index]


@runs(hlo.CreateTokenOp, hlo.AfterAllOp)
def token(op: Operation, *tokens: Datum) -> Datum:
    return TOKEN


@runs(hlo.InfeedOp, hlo.OutfeedOp, hlo.SendOp, hlo.RecvOp, sees_poison=True)
def transfer(op: Operation, *operands: Datum, frame: Frame) -> Datum:
    if frame.interpreter.external is None:
        raise CannotRun("there is no host or other device to exchange data with")
    return as_results(op, frame.call_external(op, op.name, operands))


@runs(hlo.AsyncStartOp, sees_poison=True)
def async_start(op: hlo.AsyncStartOp, *operands: Datum, frame: Frame) -> Datum:
    return frame.run(op.body, operands)


@runs(hlo.AsyncDoneOp)
def async_done(op: hlo.AsyncDoneOp, future: Sequence[Datum]) -> Datum:
    return future[0]


@computes(hlo.ProcessIdOp)
def process_id(op: hlo.ProcessIdOp) -> int:
    return 0


@computes(
    hlo.AllGatherOp, hlo.AllReduceOp, hlo.AllToAllOp, hlo.CrossReplicaSumOp, hlo.ReduceScatterOp
)
def collective(op: Operation, *operands: Array) -> list[Array]:
    fits = all(fits_shape(x.shape, type) for x, type in zip(operands, op.result_types))
    if not fits or (isinstance(op, hlo.AllToAllOp) and op.split_count > 1):
        raise CannotRun("it needs the data of other replicas")
    return [recast(x, a.type, b.type) for x, a, b in zip(operands, op.operands, op.results)]


@computes(hlo.CollectiveBroadcastOp, on_values=True)
def collective_broadcast(op: hlo.CollectiveBroadcastOp, x: Array) -> Array:
    groups = op.replica_groups
    is_left_out = isinstance(groups, Sequence) and groups and not any(0 in g for g in groups)
    return np.zeros_like(x) if is_left_out else x


@computes(hlo.CollectivePermuteOp, on_values=True)
def collective_permute(op: hlo.CollectivePermuteOp, x: Array) -> Array:
    sources = [source for source, target in op.source_target_pairs if target == 0]
    if any(sources):
        raise CannotRun("it needs the data of other replicas")
    return x if sources else np.zeros_like(x)
