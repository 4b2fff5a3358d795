"""Declares rules for tensor ops, and sees to their quantized types and dynamic sizes."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import Any, TypeVar

import numpy as np

from pyir.dialects import stablehlo
from pyir.dialects.builtin import DYNAMIC, BaseTensorType, TensorType, UnrealizedConversionCastOp
from pyir.dialects.stablehlo.base import ShapedByOperands
from pyir.interop.numpy import from_numpy
from pyir.interpreter import Array, Datum, Frame, Kernel, UndefinedBehaviour, expect, prepares
from pyir.interpreter.conversion import check_shape
from pyir.interpreter.rules import takes_frame
from pyir.ir import (
    Operation,
    Type,
    Value,
    VerifyError,
    check_inferred_types,
    isa,
    types_of,
    unheard,
)

from .elements import convert, dequantize, integers, quantization, quantize, stored_dtype

_Function = TypeVar("_Function", bound=Callable[..., Any])
_UNJUDGED = stablehlo.CustomCallOp, stablehlo.SetDimensionSizeOp
"""Their verifiers are about the declared types, and not about the sizes of one run."""


def computes(
    *classes: type[Operation], on_values: bool = False
) -> Callable[[_Function], _Function]:
    """Like `runs`, for ops on tensors. Sizes that turn out not to fit are undefined behaviour.

    on_values: the function takes and gives the numbers that quantized tensors stand for.
    """

    def declare(function: _Function) -> _Function:
        @prepares(*classes)
        def prepare(op: Operation) -> Kernel:
            return kernel_for(op, partial(function, op), on_values=on_values)

        return function

    return declare


def kernel_for(op: Operation, compute: Kernel, *, on_values: bool = False) -> Kernel:
    """Makes a function of arrays into the kernel of `op`."""
    operand_types, wants_frame = types_of(op.operands), takes_frame(compute)
    dequantizes = on_values and any(map(quantization, operand_types))
    finishers = [_finisher(type, on_values) for type in op.result_types]

    def run(*operands: Array, frame: Frame) -> Datum:
        given = map(dequantize, operands, operand_types) if dequantizes else operands
        found = compute(*given, frame=frame) if wants_frame else compute(*given)
        if len(finishers) != 1:
            return [finish(np.asarray(each)) for finish, each in zip(finishers, found or ())]
        return finishers[0](np.asarray(found[0] if found.__class__ is list else found))

    is_dynamic = isinstance(op, ShapedByOperands) or any(map(_is_dynamic, operand_types))
    return _guarded(op, run) if is_dynamic else run


def _finisher(type: Type, on_values: bool) -> Callable[[Array], Array]:
    if on_values and quantization(type):
        return partial(quantize, type=type)
    return partial(convert, dtype=stored_dtype(type))


def _is_dynamic(type: Type) -> bool:
    return isa(type, BaseTensorType) and not type.has_static_shape


def _guarded(op: Operation, run: Kernel) -> Kernel:
    """Has the verifier judge the op again, once the sizes are known."""
    sizing = op.size_operands() if isinstance(op, ShapedByOperands) else ()

    @lru_cache(maxsize=16)
    def verify(*stand_ins: Any) -> None:
        known: dict[Value, Value] = {
            operand: UnrealizedConversionCastOp((), [known]).results[0]
            if isinstance(known, Type)
            else stablehlo.ConstantOp(known)
            for operand, known in zip(op.operands, stand_ins)
        }
        with unheard():
            _verify_copy(op, known)

    def guarded(*operands: Array, frame: Frame) -> Datum:
        if not isinstance(op, _UNJUDGED):
            verify(*(_known_of(x, v, v in sizing) for x, v in zip(operands, op.operands)))
        found = run(*operands, frame=frame)
        for each, type in zip([found] if len(op.results) == 1 else found, op.result_types):
            check_shape(each.shape, type)
            bounds = getattr(getattr(type, "encoding", None), "bounds", ())
            fits = all(bound == DYNAMIC or size <= bound for size, bound in zip(each.shape, bounds))
            expect(fits, f"the shape {list(each.shape)} is past the bounds of '{type}'")
        return found

    return guarded


def _known_of(array: Array, value: Value[Any], is_size: bool) -> Any:
    """The constant that sizes are, or else the static type of the array."""
    element = value.type.element_type
    return from_numpy(array, element) if is_size else TensorType(element, array.shape)


def _verify_copy(op: Operation, operands: dict[Value, Value]) -> None:
    copy = op.clone(operands)
    try:
        copy.check_types()
        copy.check()
        if copy.schema.infers:
            check_inferred_types(copy)
    except VerifyError as error:
        raise UndefinedBehaviour(f"with the sizes of this run, {error.message}") from None
    finally:
        copy.erase()


def listed(x: Array) -> list[int]:
    """The numbers in a vector of sizes or indices."""
    return integers(x).tolist()


def checked_shape(shape: Sequence[int], value: Value[Any], frame: Frame) -> Sequence[int]:
    """A shape that came from data, and that `value` is about to have."""
    expect(min(shape, default=0) >= 0, f"the shape {list(shape)} has a negative size")
    frame.check_size(shape, value)
    return shape
