"""What the rules share: reading constants, and putting one value in the place of an op."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from pyir.dialects.builtin import Const, DenseElementsAttr, DictionaryAttr, TensorType
from pyir.dialects.stablehlo import ConstantOp, ConvertOp, HloOp, TupleOp
from pyir.dialects.stablehlo.types import Element
from pyir.ir import Attribute, Op, Operation, Type, Value, VerifyError, isa

_FRONTEND = "mhlo.frontend_attributes"
_IDENTITY = "xla_metadata_payload"


def dense(value: Value) -> DenseElementsAttr | None:
    """The elements of a constant. A quantized one has none: it stores other numbers."""
    if not isinstance(value, Const):
        return None
    elements = value.attribute
    return elements if isa(elements, DenseElementsAttr) and elements.type is value.type else None


def splat(value: Value) -> Any:
    """The one element of a constant that repeats it; otherwise None."""
    elements = dense(value)
    return elements.splat_value if elements and elements.is_splat else None


def filled(type: TensorType, number: int = 0) -> ConstantOp | None:
    """The constant that repeats `number`, if `type` can have one."""
    if not (type.has_static_shape and Element.PLAIN(type)):
        return None
    return ConstantOp(DenseElementsAttr(number if type.element_count else [], type))


def is_empty(type: Type) -> bool:
    return isinstance(type, TensorType) and 0 in type.shape


def is_identity(dimensions: Sequence[int]) -> bool:
    return tuple(dimensions) == tuple(range(len(dimensions)))


def instead(op: Op[TensorType], new: Value[TensorType]) -> Value | None:
    """The replacement for `op`, which equals `new`; None if `new` cannot stand there.

    Shardings and other annotations pass from `op` to the op that makes `new`.
    """
    producer = new.producer
    if new.type.element_type is not op.type.element_type:
        return None  # They are quantized differently.
    if producer and producer.block is None and not _is_valid(producer):
        return None
    if new.type is not op.type and (op.type.encoding or not Element.PLAIN(op.type)):
        return None
    if producer and producer.is_value and producer.dialect != "sdy":
        _pass_on_attributes(op, producer)
    if new.type is op.type:
        return new
    # Users within the dialect can take a type that knows more; all others get the old one.
    if op.block and new.type.has_static_shape:
        op.block.insert_producers([new], before=op, like=op)
        op.replace_uses_with(new, where=_takes_refined_operands)
    return ConvertOp(new, op.type)


def _is_valid(op: Operation) -> bool:
    """A static op can have limits that the dynamic or more general one does not."""
    try:
        op.verify()
    except VerifyError:
        return False
    return True


def _takes_refined_operands(op: Operation) -> bool:
    return isinstance(op, HloOp) and not op.regions and not isinstance(op, TupleOp)


def _pass_on_attributes(source: Operation, target: Operation) -> None:
    for name, value in source.attributes.items():
        if name == _FRONTEND:
            value = _merged(target.attributes.get(name), value)
        # A sharding rule describes the operands of the op that it is on.
        if name != "sdy.sharding_rule" and name not in target.schema.stored_names:
            target.attributes[name] = value


def _merged(own: Attribute | None, given: Attribute) -> Attribute:
    if not (isinstance(own, DictionaryAttr) and isinstance(given, DictionaryAttr)):
        return given
    kept = [entry for entry in own.items() if entry[0] == _IDENTITY]
    return DictionaryAttr([*own.items(), *given.items(), *kept])


def same_types(old: Sequence[Value], new: Sequence[Value]) -> Sequence[Value] | None:
    """`new`, if each has the type of the value that it would replace."""
    return new if all(a.type is b.type for a, b in zip(old, new)) else None
