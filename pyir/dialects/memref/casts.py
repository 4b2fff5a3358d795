"""Adding casts of memrefs, and looking through them."""

from __future__ import annotations

from typing import Any

from pyir.dialects.common.shaped import says_no_more
from pyir.ir import Value

from .views import CastOp, can_cast


def cast_to(value: Value[Any], type: Any) -> Value | None:
    """`value` as a `type`; None if no memref has both types."""
    if value.type is type:
        return value
    return CastOp(value, type) if can_cast(value.type, type) else None


def uncast(value: Value) -> Value[Any]:
    """The ranked memref that `value` is a cast of, or else `value`."""
    op = value.producer
    return op.source if isinstance(op, CastOp) and op.source.type.has_rank else value


def more_static(value: Value[Any]) -> Value[Any] | None:
    """What `value` is a cast of, if the cast only forgets sizes, strides or the offset."""
    source = uncast(value)
    if source is value or not value.type.has_rank:
        return None
    ours, theirs = value.type.strides_and_offset(), source.type.strides_and_offset()
    if not (ours and theirs and says_no_more(value.type.shape, source.type.shape)):
        return None
    pairs = zip([*ours[0], ours[1]], [*theirs[0], theirs[1]])
    return source if all(own is None or other is not None for own, other in pairs) else None
