"""The rules of the aggressive passes, some of which change a last digit or the sign of a zero."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from pyir.dialects.builtin import DictionaryAttr, FloatType, TensorType
from pyir.dialects.stablehlo import (
    AddOp,
    ApiVersion,
    CaseOp,
    CreateTokenOp,
    CustomCallOp,
    IfOp,
    ReduceOp,
    ReturnOp,
    SubtractOp,
    TokenType,
    WhileOp,
)
from pyir.ir import Block, Op, Operation, Value, isa
from pyir.rewrite import Patterns, Rewriter

from . import SIMPLIFICATIONS
from .arithmetic import APPROXIMATE
from .folding import Folder
from .regions import has_no_effect, never_repeats, reduce_to_outer_values, taken_branch
from .support import filled, instead, same_types, splat


def add_either_zero(op: AddOp | SubtractOp) -> Value | None:
    return instead(op, op.lhs) if splat(op.rhs) == 0 else None


def reduce_no_dimensions(op: ReduceOp) -> Sequence[Value] | None:
    """This takes the initial values to be neutral."""
    is_idle = not op.dimensions and has_no_effect(op.body)
    return same_types(op.results, op.inputs) if is_idle else None


def call_through_ffi(op: CustomCallOp) -> None:
    config = op.attributes.get("mhlo.backend_config")
    is_original = op.api_version in (None, ApiVersion.ORIGINAL) and not op.backend_config
    if is_original and isinstance(config, DictionaryAttr):
        del op.attributes["mhlo.backend_config"]
        op.update(backend_config=config, api_version=ApiVersion.TYPED_FFI)


def simplifications(limit: int) -> Patterns:
    """The rules of `stablehlo-aggressive-simplification`."""
    own = add_either_zero, reduce_no_dimensions, call_through_ffi, Folder(limit).fold_select
    return Patterns(*own, SIMPLIFICATIONS)


# A runtime may look for a call that can never run, so the next rules leave such ops to be erased
# only once they have no effects.


def _placeholder(value: Value[Any]) -> Value[Any]:
    return CreateTokenOp() if isinstance(value.type, TokenType) else filled(value.type) or value


def _redirect(op: Operation, values: Sequence[Value]) -> None:
    for result, value in zip(op.results, values):
        if result.users:
            result.replace_all_uses_with(value)


def hoist_taken_branch(op: CaseOp | IfOp, rewriter: Rewriter) -> None:
    if any(result.users for result in op.results) and (region := taken_branch(op)):
        values = rewriter.inline(region.entry)
        _redirect(op, values)
        region.append(Block()).insert(ReturnOp(list(map(_placeholder, values))), like=op)


def bypass_idle_loop(op: WhileOp) -> None:
    if never_repeats(op) and same_types(op.results, op.inputs):
        _redirect(op, op.inputs)


def erase_idle_loop_with_calls(op: WhileOp) -> None:
    if never_repeats(op) and not any(result.users for result in op.results):
        leaves = (inner for inner in op.walk() if not inner.regions)
        if all(map(_declares_no_effect, leaves)):
            op.erase()


def _declares_no_effect(op: Operation) -> bool:
    return op.effects() == () or (op.effects() is None and op.dialect != "stablehlo")


def foldings(limit: int, *, floats: bool, calls_are_pure: bool) -> Patterns:
    """The rules of `stablehlo-aggressive-folder`."""
    folder = Folder(limit, floats=floats)

    def fold_approximately(op: Op) -> Value | None:
        function = APPROXIMATE.get(op.name)
        return (
            folder.computed(op, function)
            if function and isa(op, Op[TensorType[FloatType]])
            else None
        )

    own = fold_approximately, reduce_no_dimensions, reduce_to_outer_values, hoist_taken_branch
    loops = [bypass_idle_loop, erase_idle_loop_with_calls] if calls_are_pure else [bypass_idle_loop]
    return Patterns(folder.patterns(), *own, *loops)
