"""What the bounds of a loop say about how often it runs."""

from __future__ import annotations

from typing import Any

from pyir.dialects._indexing import Mixed, constant_of
from pyir.dialects.builtin import IntegerAttr, IntegerType, index
from pyir.ir import Value


def as_value(bound: Mixed, type: Any = index) -> Value[Any]:
    """`bound` itself, or a new constant for a number."""
    from pyir.dialects import arith

    return arith.ConstantOp(IntegerAttr(bound, type)) if isinstance(bound, int) else bound


def trip_count(lower: Mixed, upper: Mixed, step: Mixed, is_unsigned: bool = False) -> int | None:
    """How many of `lower`, `lower + step`, ... lie below `upper`, if that is known."""
    if lower is upper:
        return 0
    type = step.type if isinstance(step, Value) else index
    span = 1 << (type.width if isinstance(type, IntegerType) else 64)
    least = 0 if is_unsigned else -span // 2

    def number(bound: Mixed) -> int | None:
        known = constant_of(bound)
        return None if known is None else (known - least) % span + least

    start, stop, stride = number(lower), number(upper), number(step)
    if start is None or stop is None:
        return None
    if stop <= start:
        return 0
    return None if not stride else max(0, -((start - stop) // stride))
