"""Ops that work element by element, on scalars or on whole arrays."""

from __future__ import annotations

from typing import Any

import numpy as np

from pyir.dialects.arith import FastMath
from pyir.ir import Operation

from .conversion import check_shape
from .elements import Real, element_of, poison_of
from .errors import expect
from .memory import points
from .poison import POISON, Array, Datum, Tensor, any_poison, data_of, has_poison, moved, poisoned
from .rules import Kernel, RuleTable
from .steps import as_results, is_container

on_scalars = RuleTable()
"""As `prepares`, for one element of each operand."""
on_arrays = RuleTable()
"""As `prepares`, for arrays that broadcast together. It gives None for types that NumPy lacks."""


def _listed(op: Operation, found: Datum) -> list[Datum]:
    return [found] if len(op.results) == 1 else list(found)


def _forbidden(op: Operation) -> Any:
    """A test for the floats that the op's fast-math flags turn into poison, if there are any."""
    flags: FastMath | None = getattr(op, "fastmath", None)
    if not (flags and flags & (FastMath.NNAN | FastMath.NINF)):
        return None
    no_nan, no_infinity = FastMath.NNAN in flags, FastMath.NINF in flags

    def test(x: Any) -> Any:
        if getattr(x, "bits", None) is not None:
            return (no_nan and x.is_nan) or (no_infinity and x.is_infinite)
        return (no_nan & (x != x)) | (no_infinity & (abs(x) == np.inf))

    return test


def _real_positions(op: Operation) -> list[int]:
    values = (*op.operands, *op.results)
    return [at for at, value in enumerate(values) if isinstance(element_of(value), Real)]


def scalar_kernel(op: Operation) -> tuple[Kernel, bool]:
    """The kernel for one element, and whether it sees poison."""
    rule: Any = on_scalars.find(op)
    kernel, is_forbidden = rule.prepare(op), _forbidden(op)
    if not is_forbidden:
        return kernel, rule.sees_poison
    positions = _real_positions(op)

    def checked(*operands: Datum) -> Datum:
        found = kernel(*operands)
        data = [*operands, *_listed(op, found)]
        if any(data[at] is not POISON and is_forbidden(data[at]) for at in positions):
            return as_results(op, [POISON] * len(op.results))
        return found

    return checked, rule.sees_poison


def _one_by_one(op: Operation) -> Kernel:
    kernel, sees_poison = scalar_kernel(op)
    inputs, outputs = list(map(element_of, op.operands)), list(map(element_of, op.results))

    def compute(scalars: list[Datum]) -> list[Datum]:
        if not sees_poison and any(scalar is POISON for scalar in scalars):
            return [POISON] * len(outputs)
        return _listed(op, kernel(*scalars))

    def run(*operands: Tensor) -> Datum:
        shape = np.broadcast_shapes(*(operand.shape for operand in operands))
        spread = [moved(lambda array: np.broadcast_to(array, shape), x) for x in operands]
        rows = [
            compute([element.item(tensor, at) for element, tensor in zip(inputs, spread)])
            for at in points(list(map(range, shape)))
        ]
        results = [out.array((row[n] for row in rows), shape) for n, out in enumerate(outputs)]
        return as_results(op, results)

    return run


def array_kernel(op: Operation) -> Kernel:
    """Applies `op`, whatever its own types are, to tensors that broadcast together."""
    rule, is_forbidden = on_arrays.find(op), _forbidden(op)
    kernel = rule and rule.prepare(op)
    if not (rule and kernel):
        return _one_by_one(op)
    positions = _real_positions(op) if is_forbidden else ()
    sees_poison = rule.sees_poison

    def run(*operands: Tensor) -> Datum:
        spreads = not sees_poison and any(map(has_poison, operands))
        results = _listed(op, kernel(*(map(data_of, operands) if spreads else operands)))
        if not (spreads or positions):
            return as_results(op, [x if has_poison(x) else np.asarray(x) for x in results])
        where: Array = any_poison(operands if spreads else ())
        for at in positions:
            where = where | is_forbidden(np.asarray(data_of([*operands, *results][at]), float))
        return as_results(op, [poisoned(result, where) for result in results])

    return run


def container_kernel(op: Operation) -> Kernel:
    """The kernel of an op with operands that are containers, perhaps beside some scalars."""
    kernel, types = array_kernel(op), op.result_types
    shaped: list[Any] = [value.type for value in (*op.operands, *op.results)]
    containers = list(map(is_container, op.operands))
    if all(containers) and all(type.has_static_shape for type in shaped):
        return kernel
    elements = list(map(element_of, op.operands))

    def run(*operands: Datum) -> Datum:
        shapes = {x.shape for x, is_one in zip(operands, containers) if is_one and x is not POISON}
        expect(len(shapes) <= 1, "the shapes of its operands differ")
        if not shapes:
            return as_results(op, [poison_of(type) for type in types])
        (shape,) = shapes
        for type in types:
            check_shape(shape, type)
        return kernel(
            *(
                x if is_one and x is not POISON else element.splat(x, shape)
                for x, is_one, element in zip(operands, containers, elements)
            )
        )

    return run
