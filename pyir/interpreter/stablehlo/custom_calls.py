"""The custom calls whose meaning is known. The interpreter's `external` hook gets the others."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from pyir.dialects import stablehlo as hlo
from pyir.dialects.builtin import DictionaryAttr
from pyir.dialects.stablehlo.windows import windows
from pyir.interpreter import (
    Array,
    CannotRun,
    Datum,
    Frame,
    Kernel,
    as_results,
    prepares,
)
from pyir.interpreter.conversion import check_shape
from pyir.interpreter.rules import SeesPoison, takes_frame
from pyir.ir import Type, VerifyError

from . import lapack, special
from .arithmetic import precisely
from .bodies import Body
from .control import function_named
from .elements import integers, precise, stored_dtype
from .expectations import CheckFailed, expect_almost_equal, expect_close, expect_equal
from .randomness import random_bits
from .reductions import reduce_windows
from .rules import checked_shape, kernel_for, listed
from .sorting import sort_by, top_k

_Target = Callable[..., Sequence[Array]]
_TARGETS: dict[str, _Target] = {}


def _target(*names: str) -> Callable[[_Target], _Target]:
    def declare(function: _Target) -> _Target:
        _TARGETS.update(dict.fromkeys(names, function))
        return function

    return declare


def _settings(op: hlo.CustomCallOp) -> dict[str, Any]:
    """The values in the call's attributes, and in the dictionaries that configure it."""
    found = dict(op.attributes.items())
    for config in (*found.values(), op.backend_config):
        if isinstance(config, DictionaryAttr):
            found.update(config.items())
    return {name: getattr(attribute, "value", attribute) for name, attribute in found.items()}


def _computation(op: hlo.CustomCallOp, frame: Frame) -> Body:
    [name] = list(op.called_computations or ())
    function = function_named(op, name)
    if function.is_declaration:
        raise CannotRun(f"@{name} has no body")
    return Body(function.body, frame)


@_target("check.expect_eq")
def _expect_eq(op: hlo.CustomCallOp, actual: Array, expected: Array) -> list[Array]:
    expect_equal(actual, expected)
    return []


@_target("check.expect_almost_eq")
def _expect_almost_eq(op: hlo.CustomCallOp, actual: Array, expected: Array) -> list[Array]:
    expect_almost_equal(actual, expected, _settings(op).get("tolerance", 1e-3))
    return []


@_target("check.expect_close")
def _expect_close(op: hlo.CustomCallOp, actual: Array, expected: Array) -> list[Array]:
    settings = _settings(op)
    limits = settings.get("max_ulp_difference", 3), settings.get("min_ulp_difference", 0)
    expect_close(actual, expected, *limits)
    return []


@_target("check.eq")
def _are_equal(op: hlo.CustomCallOp, actual: Array, expected: Array) -> list[Array]:
    """An older form, which answers and does not fail."""
    try:
        _expect_almost_eq(op, actual, expected)
    except CheckFailed:
        return [np.array(False)]
    return [np.array(True)]


@_target("shape_assertion")
def _shape_assertion(op: hlo.CustomCallOp, holds: Array, *sizes: Array) -> list[Array]:
    if not holds:
        message = _settings(op).get("error_message", "the shapes do not fit")
        raise CheckFailed(re.sub(r"\{(\d+)\}", lambda at: str(sizes[int(at[1])]), message))
    return []


@_target(
    "LayoutConstraint",
    "MoveToDevice",
    "MoveToHost",
    "Sharding",
    "SPMDFullToShardShape",
    "SPMDShardToFullShape",
    "annotate_device_placement",
    "xla.sdy.FuncResultSharding",
)
def _annotation(op: hlo.CustomCallOp, *operands: Array) -> list[Array]:
    return list(operands)


@_target("AllocateBuffer")
def _allocate(op: hlo.CustomCallOp) -> list[Array]:
    return [_zeros(type) for type in op.result_types]


def _declared_shape(type: Any) -> list[int]:
    """With 0 for each dynamic size."""
    return [max(size, 0) for size in type.shape]


def _zeros(type: Type) -> Array:
    return np.broadcast_to(np.zeros((), stored_dtype(type)), _declared_shape(type))


@_target("mhlo.erf")
def _erf(op: hlo.CustomCallOp, x: Array) -> list[Array]:
    return [precisely(special.erf)(x)]


@_target("mhlo.tan")
def _tan(op: hlo.CustomCallOp, x: Array) -> list[Array]:
    return [precisely(np.tan)(x)]


@_target("mhlo.topk", "stablehlo.dynamic_top_k")
def _top_k(op: hlo.CustomCallOp, x: Array, count: Array | None = None) -> list[Array]:
    settings = _settings(op)
    if not settings.get("largest", True):
        raise CannotRun(f"@{op.target} is known only for the largest elements")
    return top_k(x, settings["k"] if count is None else int(count))


@_target("ApproxTopK", "stablehlo.dynamic_approx_top_k")
def _approximate_top_k(op: hlo.CustomCallOp, *operands: Array, frame: Frame) -> list[Array]:
    """Its operands are the inputs, their initial values, and perhaps the count. It is exact."""
    settings = _settings(op)
    axis: int = settings["reduction_dim"]
    declared = _declared_shape(op.result_types[0])[axis] or int(settings.get("top_k", 0))
    count = int(operands[-1]) if len(operands) % 2 else declared
    ordered = sort_by(_computation(op, frame), operands[: len(operands) // 2], axis)
    return [x.take(range(count), axis) for x in ordered]


@_target("stablehlo.dynamic_reduce_window")
def _reduce_window(op: hlo.CustomCallOp, *operands: Array, frame: Frame) -> list[Array]:
    sizes, strides, bases, dilations, padding = (integers(x).tolist() for x in operands[-5:])
    sliding, count = windows(sizes, strides, padding, bases, dilations), len(op.outputs)
    return reduce_windows(_computation(op, frame), operands[:count], operands[count:-5], sliding)


@_target("stablehlo.dynamic_rng_bit_generator")
def _random_bits(op: hlo.CustomCallOp, state: Array, sizes: Array, *, frame: Frame) -> list[Array]:
    shape, dtype = listed(sizes), stored_dtype(op.outputs[1].type)
    checked_shape(shape, op.outputs[1], frame)
    return random_bits(_settings(op)["rng_algorithm"], state, shape, dtype)


def _call_lapack(name: str, op: hlo.CustomCallOp, *operands: Array) -> list[Array]:
    settings = _settings(op).items()
    options = {key: chr(code) for key, code in settings if isinstance(code, int) and 0 < code < 128}
    results = lapack.ROUTINES[name](options, *map(precise, operands))
    return [_zeros(type) if x is None else x for x, type in zip(results, op.result_types)]


def _find_target(name: str) -> _Target | None:
    routine = re.fullmatch(r"lapack_[sdcz](\w+)_ffi", name)
    if routine and routine[1] in lapack.ROUTINES:
        return partial(_call_lapack, routine[1])
    return _TARGETS.get(name)


@prepares(hlo.CustomCallOp)
def custom_call(op: hlo.CustomCallOp) -> Kernel | SeesPoison:
    target = _find_target(op.target)
    if target is None:
        return SeesPoison(partial(_call_external, op))
    # With dynamic shapes, JAX passes those of the results after the true operands.
    count = len(op.inputs) - len(op.outputs) * ("indices_of_shape_operands" in op.attributes)
    wants_frame = takes_frame(target)

    def run(*operands: Array, frame: Frame) -> Sequence[Array]:
        # No verifier knows what a target needs, so a call may lack any part of it.
        try:
            results = target(op, *operands[:count], **({"frame": frame} if wants_frame else {}))
            for result, type in zip(results, op.result_types, strict=True):
                check_shape(result.shape, type)
        except (AttributeError, LookupError, TypeError, ValueError, VerifyError) as error:
            raise CannotRun(f"this is not a valid call of @{op.target}") from error
        return results

    return kernel_for(op, run)


def _call_external(op: hlo.CustomCallOp, *operands: Datum, frame: Frame) -> Datum:
    if frame.interpreter.external is None:
        raise CannotRun(f"the meaning of @{op.target} is not known")
    return as_results(op, frame.call_external(op, f"@{op.target}", operands))
