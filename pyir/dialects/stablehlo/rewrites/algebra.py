"""Identities of the elementwise ops that hold bit for bit."""

from __future__ import annotations

from pyir.dialects.builtin import Const, i1
from pyir.dialects.stablehlo import (
    AddOp,
    AndOp,
    BroadcastInDimOp,
    CompareOp,
    ComparisonDirection,
    ComparisonType,
    ComplexOp,
    ConvertOp,
    ImagOp,
    MulOp,
    NotOp,
    OrOp,
    RealOp,
    SelectOp,
    SubtractOp,
    XorOp,
)
from pyir.dialects.stablehlo.types import Element
from pyir.ir import Value, isa
from pyir.numeric import Float
from pyir.numeric.integers import signed
from pyir.rewrite import Patterns

from .support import filled, instead, splat

rules = Patterns()


@rules
def add_zero(op: AddOp | SubtractOp) -> Value | None:
    zero = splat(op.rhs)
    # Only one of the float zeros leaves -0.0 as it is.
    if zero != 0 or (isinstance(zero, Float) and zero.is_negative != isinstance(op, AddOp)):
        return None
    return instead(op, op.lhs)


@rules
def multiply_by_zero_or_one(op: MulOp) -> Value | None:
    match splat(op.rhs):
        case 1:
            return instead(op, op.lhs)
        case int(0):
            return instead(op, op.rhs)
        case _:
            return None


@rules
def mask_all_or_nothing(op: AndOp | OrOp | XorOp) -> Value | None:
    if (mask := splat(op.rhs)) is None:
        return None
    match op, signed(mask, getattr(op.type.element_type, "width", 0)):
        case (AndOp(), -1) | (OrOp() | XorOp(), 0):
            return instead(op, op.lhs)
        case (AndOp(), 0) | (OrOp(), -1):
            return instead(op, op.rhs)
        case _:
            return None


@rules
def cancel_with_itself(op: SubtractOp | XorOp) -> Value | None:
    is_exact = op.lhs is op.rhs and (Element.INTEGER | Element.BOOL)(op.type)
    return filled(op.type) if is_exact else None


_MIRRORED = {"EQ": "EQ", "NE": "NE", "GE": "LE", "GT": "LT", "LE": "GE", "LT": "GT"}


@rules
def compare_integers(op: CompareOp) -> Value | None:
    if op.compare_type not in (ComparisonType.SIGNED, ComparisonType.UNSIGNED):
        return None
    direction = op.direction.name
    if op.lhs is op.rhs and not Element.FLOAT(op.lhs.type):
        return filled(op.type, direction in ("EQ", "GE", "LE"))
    if isa(op.lhs, Const) and not isa(op.rhs, Const):
        op.update(lhs=op.rhs, rhs=op.lhs, direction=ComparisonDirection[_MIRRORED[direction]])
    return None


@rules
def compare_with_truth(op: CompareOp) -> Value | None:
    if op.lhs.type.element_type is not i1:
        return None
    is_idle = (op.direction.name, splat(op.rhs)) in (("NE", 0), ("EQ", 1))
    return instead(op, op.lhs) if is_idle else None


@rules
def select_known_side(op: SelectOp) -> Value | None:
    choice = True if op.on_true is op.on_false else splat(op.pred)
    return None if choice is None else instead(op, op.on_true if choice else op.on_false)


@rules
def select_without_not(op: SelectOp) -> None:
    pred: Value = op.pred
    match pred:
        case NotOp(plain):
            pass
        case BroadcastInDimOp(NotOp(inner), dimensions, type) if len(pred.users) == 1:
            plain = BroadcastInDimOp(inner, dimensions, type)
        case _:
            return
    op.update(pred=plain, on_true=op.on_false, on_false=op.on_true)


@rules
def convert_to_same_type(op: ConvertOp) -> Value | None:
    return instead(op, op.operand) if op.operand.type is op.type else None


@rules
def join_complex_parts(op: ComplexOp) -> Value | None:
    parts: tuple[Value, Value] = op.lhs, op.rhs
    match parts:
        case RealOp(whole), ImagOp(other) if whole is other:
            return instead(op, whole)
        case _:
            return None


@rules
def take_complex_part(op: RealOp | ImagOp) -> Value | None:
    if not isa(pair := op.operand, ComplexOp):
        return None
    return instead(op, pair.lhs if isinstance(op, RealOp) else pair.rhs)
