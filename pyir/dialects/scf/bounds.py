"""What the bounds of a loop say about how often it runs."""

from __future__ import annotations

from pyir.dialects import arith
from pyir.dialects.builtin import IntegerType, index
from pyir.dialects.common.indexing import Mixed, constant_of
from pyir.ir import Value


def trip_count(lower: Mixed, upper: Mixed, step: Mixed, is_unsigned: bool = False) -> int | None:
    """How many of `lower`, `lower + step`, ... lie below `upper`, if that is known.

    A step must be positive. With any other, the loop is taken not to run.
    """
    type = step.type if isinstance(step, Value) else index
    span = 1 << (type.width if isinstance(type, IntegerType) else 64)
    least = 0 if is_unsigned else -span // 2

    def number(bound: Mixed | None) -> int | None:
        known = None if bound is None else constant_of(bound)
        return None if known is None else (known - least) % span + least

    start, stop, stride = number(lower), number(upper), number(step)
    if start is not None and stop is not None:
        distance = stop - start
    else:
        distance = number(_offset(lower, upper, is_unsigned))
    if (distance is not None and distance <= 0) or (stride is not None and stride <= 0):
        return 0
    return None if distance is None or stride is None else -(-distance // stride)


def _offset(lower: Mixed, upper: Mixed, is_unsigned: bool) -> Mixed | None:
    """What is added to `lower`, without wrapping, to give `upper`."""
    no_wrap = arith.Overflow.NUW if is_unsigned else arith.Overflow.NSW
    match upper:
        case arith.AddIOp(base, offset, flags) if base is lower and no_wrap in flags:
            return offset
        case _:
            return 0 if upper is lower else None
