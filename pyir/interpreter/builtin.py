"""The builtin cast, and what all calls do."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from pyir.dialects.builtin import (
    BaseMemRefType,
    CallLike,
    ShapedType,
    UnrealizedConversionCastOp,
    ValueSemantics,
)
from pyir.ir import Type, types_of

from . import POISON, CannotRun, Datum, Frame, Kernel, MemRef, as_results, element_for, prepares
from .conversion import check_shape, to_datum
from .elements import Element, Integer


@prepares(CallLike, sees_poison=True)
def call(op: CallLike) -> Kernel:
    function = op.resolve_callee()
    if function is None:
        raise CannotRun(f"there is no function '{op.callee_reference}'")

    def run(*arguments: Datum, frame: Frame) -> Datum:
        return as_results(op, frame.call(op, function, arguments))

    return run


class Disguised(NamedTuple):
    """Data that were cast to an opaque type, and that only the opposite cast can use."""

    types: Sequence[Type]
    data: Sequence[Datum]


def _reinterpret(before: Any, after: Any) -> Kernel | None:
    """Between types that hold the same bits, such as `index` and `i64`, or `i8` and `ui8`."""
    types: Any = (before, after)
    is_shaped, is_memory = isinstance(before, ShapedType), isinstance(before, BaseMemRefType)
    if is_shaped and not isinstance(after, BaseMemRefType if is_memory else ValueSemantics):
        return None
    source, target = (element_for(type.element_type if is_shaped else type) for type in types)
    are_integers = isinstance(source, Integer) and isinstance(target, Integer)
    if source is not target and not (are_integers and source.type.width == target.type.width):
        return None

    def run(datum: Datum) -> Datum:
        if datum is POISON:
            return datum
        if is_shaped:
            check_shape(datum.shape, types[1])
        if isinstance(datum, MemRef):
            return datum.retyped(target)
        return datum if source is target else to_datum(datum, types[1])

    return run


@prepares(UnrealizedConversionCastOp, sees_poison=True)
def cast(op: UnrealizedConversionCastOp) -> Kernel:
    before, after = types_of(op.inputs), tuple(op.result_types)
    if len(before) == len(after) == 1 and (kernel := _reinterpret(*before, *after)):
        return kernel
    is_opaque = all(
        element_for(type).__class__ is Element and not isinstance(type, ShapedType)
        for type in after
    )

    def run(*data: Datum) -> Datum:
        if before == after:
            return as_results(op, data)
        if data and isinstance(data[0], Disguised) and data[0].types == after:
            return as_results(op, data[0].data)
        if is_opaque:
            return as_results(op, [Disguised(before, data)] * len(after))
        raise CannotRun(f"there is no conversion to ({', '.join(map(str, after))})")

    return run
