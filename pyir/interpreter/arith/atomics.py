"""The ways in which atomic updates and `affine.parallel` combine two values."""

from __future__ import annotations

import math
from typing import Any

from pyir.dialects import arith
from pyir.dialects.arith import AtomicRMWKind as Kind
from pyir.dialects.builtin import element_type_of
from pyir.ir import Argument, Type
from pyir.numeric import integers

from .. import POISON, Datum, element_for
from ..elementwise import container_kernel, scalar_kernel
from ..rules import Binary
from ..steps import is_container

_COMBINERS: dict[Kind, tuple[Any, Any]] = {
    Kind.ADDF: (arith.AddFOp, 0),
    Kind.ADDI: (arith.AddIOp, 0),
    Kind.ANDI: (arith.AndIOp, -1),
    Kind.MAXIMUMF: (arith.MaximumFOp, -math.inf),
    Kind.MAXNUMF: (arith.MaxNumFOp, math.nan),
    Kind.MAXS: (arith.MaxSIOp, integers.smallest_signed),
    Kind.MAXU: (arith.MaxUIOp, 0),
    Kind.MINIMUMF: (arith.MinimumFOp, math.inf),
    Kind.MINNUMF: (arith.MinNumFOp, math.nan),
    Kind.MINS: (arith.MinSIOp, integers.largest_signed),
    Kind.MINU: (arith.MinUIOp, -1),
    Kind.MULF: (arith.MulFOp, 1),
    Kind.MULI: (arith.MulIOp, 1),
    Kind.ORI: (arith.OrIOp, 0),
    Kind.XORI: (arith.XOrIOp, 0),
}
"""The op, and its neutral element or a function from the width to that."""


def combiner(kind: Kind, type: Type) -> Binary:
    if kind is Kind.ASSIGN:
        return lambda old, new: new
    op = _COMBINERS[kind][0](Argument(type), Argument(type))
    if is_container(op):
        return container_kernel(op)
    kernel, _ = scalar_kernel(op)
    return lambda old, new: POISON if old is POISON or new is POISON else kernel(old, new)


def neutral(kind: Kind, type: Any) -> Datum:
    element: Any = element_for(element_type_of(type))
    scalar = POISON
    if kind is not Kind.ASSIGN:
        number = _COMBINERS[kind][1]
        scalar = element.convert(number(element.width) if callable(number) else number)
    return scalar if element.type is type else element.splat(scalar, type.shape)
