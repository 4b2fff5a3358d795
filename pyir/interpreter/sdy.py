"""Shardings say where data lives, which does not matter on one device."""

from __future__ import annotations

from pyir.dialects import sdy

from . import CannotRun, Datum, Frame, as_results, from_attribute, runs


@runs(sdy.Identity, sees_poison=True)
def identity(op: sdy.Identity, input: Datum) -> Datum:
    return input


@runs(sdy.ShardingGroupOp, sees_poison=True)
def sharding_group(op: sdy.ShardingGroupOp, input: Datum) -> None:
    pass


@runs(sdy.ConstantOp)
def constant(op: sdy.ConstantOp) -> Datum:
    return from_attribute(op.value)


@runs(sdy.NamedComputationOp, sees_poison=True)
def named_computation(op: sdy.NamedComputationOp, *inputs: Datum, frame: Frame) -> Datum:
    return as_results(op, frame.run(op.body, inputs))


@runs(sdy.ManualComputationOp, sees_poison=True)
def manual_computation(op: sdy.ManualComputationOp, *inputs: Datum, frame: Frame) -> Datum:
    for sharding in (*op.in_shardings, *op.out_shardings):
        for axis in sharding.resolve_mesh(op).axes:
            if axis.size > 1 and axis.name in op.manual_axes:
                raise CannotRun(f"it needs {axis.size} devices along the axis '{axis.name}'")
    return as_results(op, frame.run(op.body, inputs))
