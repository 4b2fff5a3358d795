"""Turns each op, once, into a closure that runs it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from operator import itemgetter
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from pyir.dialects.builtin import Elementwise, ValueSemantics
from pyir.ir import Operation, Region, Type, UnregisteredOp, Value, is_effect_free

from .conversion import to_datum
from .elements import element_for, element_of, poison_of
from .errors import CannotRun, ExecutionError, expect
from .memory import check_size
from .poison import POISON, Datum, PartlyPoison, any_poison, data_of, has_poison, poisoned
from .rules import Kernel, Rule, SeesPoison, prepares, takes_frame

if TYPE_CHECKING:
    from .engine import Frame

Values: TypeAlias = dict[Value | Region, Datum]
"""The datum of each value. A rule may also leave a note for the ops in a region."""
Step: TypeAlias = Callable[[Values, "Frame"], Any]
"""Runs one op. For an op with successors, it returns the position of the one to take."""


def gatherer(keys: Sequence[Value]) -> Callable[[Values], tuple[Datum, ...]]:
    if len(keys) > 1:
        return itemgetter(*keys)
    if not keys:
        return lambda values: ()
    (key,) = keys
    return lambda values: (values[key],)


def is_container(value: Value) -> bool:
    return isinstance(value.type, ValueSemantics)


def compile_step(op: Operation, max_bytes: int) -> Step:
    """An op that cannot run fails only when it is reached."""
    try:
        for result in op.results:
            type: Any = result.type
            if is_container(result) and type.has_static_shape:
                check_size(type.shape, element_of(result), max_bytes)
        rule = prepares.find(op)
        if rule is None:
            raise CannotRun("no rule gives it a meaning")
        kernel = rule.prepare(op)
        if isinstance(kernel, SeesPoison):
            return _step(op, rule._replace(sees_poison=True), kernel.kernel)
        return _step(op, rule, kernel)
    except ExecutionError as error:
        return failing(error.__class__, error.message)


def failing(kind: type[ExecutionError], message: str) -> Step:
    def fail(values: Values, frame: Frame) -> None:
        raise kind(message)

    return fail


def _step(op: Operation, rule: Rule, kernel: Kernel) -> Step:
    operands, results = op.operands, op.results
    wants_frame = takes_frame(kernel)
    if len(results) == 1 and len(operands) <= 2 and not (rule.converts or wants_frame):
        if rule.sees_poison or not operands:
            return _short_step(kernel, kernel, results[0], *operands)
        if not any(map(is_container, operands)):
            return _short_step(kernel, _spreading(op, kernel), results[0], *operands)

    gather, is_branch, is_single = gatherer(operands), bool(op.successors), len(results) == 1
    on_poison = None if rule.sees_poison or not operands else _spreading(op, kernel)
    converters = [_converter(result.type) for result in results] if rule.converts else None

    def step(values: Values, frame: Frame) -> Any:
        data, run = gather(values), kernel
        if on_poison:
            for datum in data:
                if datum is POISON or datum.__class__ is PartlyPoison:
                    run = on_poison
        found = run(*data, frame=frame) if wants_frame else run(*data)
        if is_single:
            values[results[0]] = converters[0](found) if converters else found
        elif results:
            if converters:
                found = [convert(each) for convert, each in zip(converters, found, strict=True)]
            values.update(zip(results, found))
        return found if is_branch else None

    return step


def _short_step(kernel: Kernel, on_poison: Kernel, result: Value, *operands: Value) -> Step:
    """Most ops in hot loops have one result, and at most two operands."""
    left, right, *_ = *operands, result, result

    def nullary(values: Values, frame: Frame) -> None:
        values[result] = kernel()

    def unary(values: Values, frame: Frame) -> None:
        a = values[left]
        values[result] = on_poison(a) if a is POISON else kernel(a)

    def binary(values: Values, frame: Frame) -> None:
        a, b = values[left], values[right]
        values[result] = on_poison(a, b) if a is POISON or b is POISON else kernel(a, b)

    return (nullary, unary, binary)[len(operands)]


def _converter(type: Type) -> Callable[[Any], Datum]:
    container: Any = type
    if not isinstance(type, ValueSemantics):
        return lambda value: to_datum(value, type)
    element = element_for(container.element_type)
    dtype = element.dtype if element.is_native else None
    return lambda value: (
        value
        if value.__class__ is np.ndarray and value.dtype is dtype
        else to_datum(value, container)
    )


def _spreading(op: Operation, kernel: Kernel) -> Kernel:
    """What an op does with poison if its rule does not say."""

    def spread(*operands: Datum, **frame: Frame) -> Datum:
        expect(not op.successors and is_effect_free(op), "an operand is poison")
        if any(operand is POISON for operand in operands):
            results = [poison_of(type) for type in op.result_types]
        else:
            found = kernel(*(data_of(x) if has_poison(x) else x for x in operands), **frame)
            where = any_poison(operands) if isinstance(op, Elementwise) else True
            results = [
                poisoned(to_datum(each, result.type), where) if is_container(result) else POISON
                for result, each in zip(
                    op.results, [found] if len(op.results) == 1 else found or ()
                )
            ]
        return results[0] if len(results) == 1 else results

    return spread


def as_results(op: Operation, data: Sequence[Datum]) -> Datum:
    """A sequence of results in the form that a rule for `op` returns."""
    return data[0] if len(op.results) == 1 else data


@prepares(UnregisteredOp, sees_poison=True)
def _unregistered(op: UnregisteredOp) -> Kernel:
    if op.bodies or op.targets:
        raise CannotRun(f"it is unregistered, and has {'regions' if op.bodies else 'successors'}")

    def run(*operands: Datum, frame: Frame) -> Datum:
        return as_results(op, frame.call_external(op, op.name, operands))

    return run
