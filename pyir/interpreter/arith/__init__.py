"""Arithmetic. Any `ScalarFunction` runs through its `evaluate`, unless a rule does better."""

from __future__ import annotations

from functools import partial

import numpy as np

from pyir.dialects import arith
from pyir.dialects.builtin import BaseMemRefType

from .. import POISON, CannotRun, Datum, Kernel, MemRef, Tensor, prepares
from ..conversion import from_attribute
from ..elements import element_of, poison_of
from ..elementwise import container_kernel, on_arrays, scalar_kernel
from ..poison import any_poison, data_of, moved, poisoned
from ..rules import SeesPoison
from ..steps import is_container
from . import casts, floats, integers

__all__ = ["casts", "floats", "integers"]


@prepares(arith.ConstantOp)
def constant(op: arith.ConstantOp) -> Kernel:
    datum = from_attribute(op.value)
    return lambda: datum


@prepares(arith.ScalarFunction)
def scalar_function(op: arith.ScalarFunction) -> Kernel | SeesPoison:
    if any(map(is_container, op.operands)):
        return SeesPoison(container_kernel(op))
    kernel, sees_poison = scalar_kernel(op)
    return SeesPoison(kernel) if sees_poison else kernel


@prepares(arith.IndexConversion, arith.BitcastOp)
def cast(op: arith.CastOp) -> Kernel | SeesPoison:
    if not isinstance(op.type, BaseMemRefType):
        return scalar_function(op)
    element = element_of(op)
    if element.size != element_of(op.input).size:
        raise CannotRun("no memref can be a view of elements of another size")
    return partial(MemRef.retyped, element=element)


@on_arrays(arith.SelectOp, sees_poison=True)
def select_each(op: arith.SelectOp) -> Kernel:
    def choose(condition: Tensor, if_true: Tensor, if_false: Tensor) -> Tensor:
        chosen = moved(lambda a, b: np.where(data_of(condition), a, b), if_true, if_false)
        return poisoned(chosen, any_poison([condition]))

    return choose


@prepares(arith.SelectOp, sees_poison=True)
def select_whole(op: arith.SelectOp) -> Kernel:
    if is_container(op.condition):
        return container_kernel(op)
    poison = poison_of(op.type)

    def choose(condition: Datum, if_true: Datum, if_false: Datum) -> Datum:
        if condition is POISON:
            return poison
        return if_true if condition else if_false

    return choose
