"""How far a float may stray from what the original program computes."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from pyir.dialects.arith import FastMath
from pyir.dialects.builtin import CallLike, IntegerType, element_type_of
from pyir.ir import Argument, Operation, Value, is_effect_free

from .numbers import constants_in

_INEXACT = FastMath.REASSOC | FastMath.ARCP | FastMath.CONTRACT | FastMath.AFN
_UNORDERED = frozenset((
    "stablehlo.reduce", "stablehlo.reduce_window", "stablehlo.dot", "stablehlo.dot_general",
    "stablehlo.convolution",
))  # fmt: skip
"""Their specification leaves the order of their sums open, as `reassoc` does."""


class Leeway(NamedTuple):
    tolerance: float = 0.0
    ignores_zero_sign: bool = False
    scale: float | None = None
    """If rounding may differ, the largest constant: sums that cancel lose digits beside it."""
    may_regroup: bool = False
    """Whether terms may cancel, and take a NaN with them."""


def leeway_of(ops: Iterable[Operation], tolerance: float) -> Leeway:
    """What the flags on `ops` allow. The interpreter already gives poison for `nnan` and `ninf`."""
    flags, listed = FastMath.NONE, list(ops)
    for op in listed:
        if isinstance(own := getattr(op, "fastmath", None), FastMath):
            flags |= own
    may_regroup = FastMath.REASSOC in flags or any(map(_sums_in_any_order, listed))
    scale = 1.0 if flags & _INEXACT or may_regroup else None
    if flags & FastMath.REASSOC:
        scale = max([1.0, *(abs(x) for x in constants_in(listed) if isinstance(x, float))])
    return Leeway(tolerance, FastMath.NSZ in flags, scale, may_regroup)


def _sums_in_any_order(op: Operation) -> bool:
    elements = map(element_type_of, op.result_types)
    return op.name in _UNORDERED and not all(isinstance(each, IntegerType) for each in elements)


def contributors(values: Iterable[Value], every_op: Sequence[Operation]) -> Iterable[Operation]:
    """The ops that `values` are computed by. Past memory, calls or control flow, any may be."""
    found: set[Operation] = set()
    pending = list(values)
    for value in pending:
        if isinstance(value, Argument):
            if value.owner is not every_op[0].regions[0].first_block:
                return every_op
        elif (op := value.producer) and op not in found:
            if op.regions or isinstance(op, CallLike) or not is_effect_free(op):
                return every_op
            found.add(op)
            pending += op.operands
    return found
