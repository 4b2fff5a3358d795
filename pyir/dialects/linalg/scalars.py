"""The arithmetic in the bodies of named ops, chosen by element type."""

from __future__ import annotations

from enum import Enum, auto
from typing import Any

from pyir.dialects import arith
from pyir.dialects.builtin import (
    ComplexType,
    DictionaryAttr,
    EnumAttr,
    FloatType,
    IndexType,
    IntegerType,
    enum_syntax,
    i1,
    i64,
)
from pyir.ir import Type, UnregisteredOp, Value, VerifyError


@enum_syntax("linalg.type_fn")
class TypeFn(Enum):
    """How integers are read when they are converted to the output's element type."""

    CAST_SIGNED = auto()
    CAST_UNSIGNED = auto()


def convert(value: Value[Any], target: Any, cast: TypeFn | None = None) -> Value:
    unsigned = cast is TypeFn.CAST_UNSIGNED
    match value.type, target:
        case source, _ if source is target:
            return value
        case IntegerType(width), IntegerType() if width < target.width:
            return (arith.ExtUIOp if unsigned else arith.ExtSIOp)(value, target)
        case IntegerType(width), IntegerType() if width > target.width:
            return arith.TruncIOp(value, target)
        case IndexType(), IntegerType():
            return arith.IndexCastOp(value, target)
        case FloatType(), IntegerType():
            return (arith.FPToUIOp if unsigned else arith.FPToSIOp)(value, target)
        case IntegerType(), FloatType():
            return (arith.UIToFPOp if unsigned else arith.SIToFPOp)(value, target)
        case IndexType(), FloatType():
            return convert(convert(value, i64), target, cast)
        case FloatType(width=width), FloatType() if width != target.width:
            return (arith.ExtFOp if width < target.width else arith.TruncFOp)(value, target)
        case _, ComplexType():
            return _to_complex(value, target, cast)
        case source, _:
            raise VerifyError(f"cannot convert elements of type '{source}' to '{target}'")


def _complex(name: str, type: Type, *operands: Value) -> Value:
    """An op of the complex dialect, which pyir carries without knowing it."""
    flags = (
        None if name == "create" else DictionaryAttr({"fastmath": EnumAttr(arith.FastMath.NONE)})
    )
    return UnregisteredOp.named(f"complex.{name}")(operands, [type], opaque_properties=flags).result


def _to_complex(value: Value[Any], target: Any, cast: TypeFn | None) -> Value:
    source: Any = value.type
    part = target.element_type
    if isinstance(value.type, ComplexType):
        parts = [convert(_complex(name, source.element_type, value), part) for name in ("re", "im")]
    else:
        parts = [convert(value, part, cast), arith.constant(0, part)]
    return _complex("create", target, *parts)


def multiply_add(total: Value[Any], lhs: Value[Any], rhs: Value[Any]) -> Value:
    """`total + lhs * rhs`, where i1 counts as a truth value."""
    match total.type:
        case FloatType():
            return arith.AddFOp(total, arith.MulFOp(lhs, rhs))
        case IntegerType() if total.type is i1:
            return arith.OrIOp(total, arith.AndIOp(lhs, rhs))
        case IntegerType():
            return arith.AddIOp(total, arith.MulIOp(lhs, rhs))
        case ComplexType():
            return _complex("add", lhs.type, total, _complex("mul", lhs.type, lhs, rhs))
        case type:
            raise VerifyError(f"cannot multiply and add elements of type '{type}'")
