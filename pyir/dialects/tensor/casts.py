"""Adding casts of tensors, and looking through them."""

from __future__ import annotations

from typing import Any

from pyir.dialects.builtin import TensorType
from pyir.dialects.common.shaped import says_no_more
from pyir.ir import Value

from .ops import CastOp


def cast_to(value: Value[Any], type: Any) -> Value[Any]:
    return value if value.type is type else CastOp(value, type)


def refines(type: Any, other: Any) -> bool:
    """Whether both are ranked, and `type` says all that `other` says."""
    ranked = isinstance(type, TensorType) and isinstance(other, TensorType)
    return ranked and type.encoding is other.encoding and says_no_more(other.shape, type.shape)


def more_static(value: Value[Any]) -> Value[Any]:
    """What `value` is a cast of, if the cast only forgets sizes; or else `value`."""
    op = value.producer
    return op.source if isinstance(op, CastOp) and refines(op.source.type, op.type) else value
