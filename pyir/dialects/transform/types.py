"""The types of handles. A handle stands for a list of payload ops, values or attributes."""

from __future__ import annotations

from typing import Annotated, Any, ClassVar, TypeAlias

from pyir.dialects.builtin import AffineMap, IntegerAttr, IntegerType
from pyir.ir import Attribute, EffectKind, Operation, Type, Value, VerifyError, isa, require

Payload: TypeAlias = Operation | Value | Attribute


class HandleType(Type):
    payload_class: ClassVar[type[Any]]

    def check_payload(self, payload: Any, /) -> None:
        """Raises `VerifyError` if a handle of this type cannot hold that `payload_class`."""


class OpHandleType(HandleType):
    payload_class = Operation


class ValueHandleType(HandleType):
    payload_class = Value


class ParamHandleType(HandleType):
    payload_class = Attribute


class AnyOpType(OpHandleType, name="transform.any_op"):
    """A handle to ops of any kind."""


class OperationType(OpHandleType, name="transform.op"):
    """A handle to ops of one name."""

    operation_name: str

    def check_payload(self, op: Operation, /) -> None:
        if op.name != self.operation_name:
            raise VerifyError(
                f"incompatible payload operation name expected {self.operation_name} vs {op.name}"
            ).with_note("payload operation", op.position)


class AnyValueType(ValueHandleType, name="transform.any_value"):
    """A handle to values."""


class AnyParamType(ParamHandleType, name="transform.any_param"):
    """A parameter that holds attributes of any kind."""


class IntegerParamType(ParamHandleType, name="transform.param"):
    """A parameter that holds integers of one type."""

    type: Type

    def check(self) -> None:
        fits = isinstance(self.type, IntegerType) and self.type.width <= 64
        require(fits, "only supports integer types with width <=64")

    def check_payload(self, param: Attribute, /) -> None:
        if not isa(param, IntegerAttr):
            raise VerifyError(f"expected parameter to be an integer attribute, got {param}")
        if param.type is not self.type:
            raise VerifyError(
                f"expected the type of the parameter attribute ('{param.type}') to match the "
                f"parameter type ('{self.type}')"
            )


class TypeParamType(ParamHandleType, name="transform.type"):
    """A parameter that holds types."""

    def check_payload(self, param: Attribute, /) -> None:
        if not isinstance(param, Type):
            raise VerifyError(f"expected type attribute, got {param}")


class AffineMapParamType(ParamHandleType, name="transform.affine_map"):
    """A parameter that holds affine maps."""

    def check_payload(self, param: Attribute, /) -> None:
        if not isinstance(param, AffineMap):
            raise VerifyError(f"expected affine map attribute, got {param}")


def are_same_kind(first: Type, second: Type) -> bool:
    """Whether both are types of op handles, of value handles, or of parameters."""
    return (
        isinstance(first, HandleType)
        and isinstance(second, HandleType)
        and first.payload_class is second.payload_class
    )


Handle: TypeAlias = Value[HandleType]
OpHandle: TypeAlias = Value[OpHandleType]
ValueHandle: TypeAlias = Value[ValueHandleType]
Param: TypeAlias = Value[ParamHandleType]
ConsumedHandle: TypeAlias = Annotated[OpHandle, EffectKind.FREE]
"""An operand whose ops may be destroyed: no handle to them, or into them, may be used again."""
