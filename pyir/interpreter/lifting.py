"""Runs the scalar ops of a block on whole arrays, in place of once for each element."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

import numpy as np

from pyir.dialects.arith import ConstantOp, ScalarFunction
from pyir.ir import Operation, Value, isa

from .conversion import from_attribute
from .elements import Number, element_for, element_of
from .elementwise import array_kernel
from .engine import Frame
from .errors import ExecutionError
from .poison import Array, Tensor
from .rules import Kernel, prepares

Tensors: TypeAlias = dict[Value, Tensor]


def grid(shape: Sequence[int]) -> Sequence[Array]:
    """For each axis, its indices, shaped to broadcast against the others."""
    return np.indices(shape, np.int64, sparse=True)


def are_numbers(values: Iterable[Value[Any]]) -> bool:
    return all(isinstance(element_for(value.type), Number) for value in values)


def can_lift(op: Operation) -> bool:
    """Whether `op` is arithmetic on scalars, with no rule of its own from a user."""
    rule = prepares.find(op)
    is_arithmetic = isinstance(op, ScalarFunction | ConstantOp) and rule and not rule.converts
    return bool(is_arithmetic) and are_numbers((*op.operands, *op.results))


def _kernel(op: Operation) -> Kernel:
    if isa(op, ConstantOp):
        constant = element_of(op).splat(from_attribute(op.value))
        return lambda: constant
    return array_kernel(op)


class Lifted:
    """Ops that `can_lift`, as a function of tensors that broadcast together."""

    def __init__(self, ops: Iterable[Operation], results: Sequence[Value]) -> None:
        self._steps = [(op, op.operands, _kernel(op)) for op in ops]
        self._results = results

    def __call__(self, tensors: Tensors, frame: Frame) -> list[Tensor]:
        """`tensors` has the values that vary, and gains the others. The rest are in `frame`."""

        def get(value: Value) -> Tensor:
            if value not in tensors:
                tensors[value] = element_of(value).splat(frame[value])
            return tensors[value]

        for op, operands, kernel in self._steps:
            try:
                found = kernel(*map(get, operands))
            except ExecutionError as error:
                error.locate(op)
                raise
            tensors.update(zip(op.results, [found] if len(op.results) == 1 else found))
        return list(map(get, self._results))
