"""The traced classes of integers, floats, and the containers that arith maps over."""

from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Self

from typing_extensions import TypeVar

from pyir.dialects import arith, builtin
from pyir.dialects.builtin import (
    FloatType,
    IndexType,
    IntegerType,
    Signedness,
    ValueSemantics,
    element_type_of,
    i1,
    with_element,
)
from pyir.ir import T, Type, Value

from .casts import checked_number, convert
from .operators import MaskT, Numeric, Operators, OtherT
from .sites import TraceError
from .tables import ARITH, Kind
from .values import Traced, stored_type

IntegerT = TypeVar("IntegerT", bound=IntegerType | IndexType, covariant=True, default=IntegerType)
FloatT = TypeVar("FloatT", bound=FloatType, covariant=True, default=FloatType)
ElementT = TypeVar("ElementT", bound=Traced[Any], default=Any)


@lru_cache(maxsize=4096)
def _kind(type: Type) -> Kind:
    return Kind.of(element_type_of(type))


class Number(Numeric[T, OtherT, MaskT]):
    """A number or a container of them, whose operators depend on the kind of element."""

    __slots__ = ()
    tables: ClassVar[dict[Kind, Operators]] = ARITH

    if not TYPE_CHECKING:
        operators = property(lambda self: self.tables[_kind(self.declared_type)])

    @property
    def element_type(self) -> Type:
        return element_type_of(self.declared_type)

    @property
    def is_unsigned(self) -> bool:
        return _kind(self.declared_type) in (Kind.UNSIGNED, Kind.BOOL)

    @classmethod
    def constant(cls, number: Any, type: Any) -> Value:
        return arith.constant(checked_number(number, element_type_of(type)), stored_type(type))

    def astype(self, element: Type | type[Traced[Any]]) -> Any:
        """This with another element type. Floats are cut toward zero, and integers wrap."""
        target = element if isinstance(element, Type) else element.sole_type()
        if target is None:
            raise TraceError(f"cannot cast to {element!r}, which is not one type")
        if target is self.element_type:
            return self
        return self != 0 if target is i1 else self.convert(target)

    def convert(self, element: Type) -> Any:
        return convert(self, element)

    def cast_to(self, type: Type) -> Traced[Any]:
        is_same_container = with_element(self.declared_type, type) is type
        return self.astype(type) if is_same_container else self.pass_as(type)


class Bool(Number[IntegerType, bool, "Bool"], type=i1):
    """`&`, `|` and `~` are its and, or and not. It has no arithmetic."""


class Integer(Number[IntegerT, int, Bool], type=IntegerType):
    """Wraps around at its width. `/` gives an `F64`, as in Python."""

    if TYPE_CHECKING:

        def __truediv__(self, other: Self | int) -> F64: ...  # pyright: ignore[reportIncompatibleMethodOverride]
        def __rtruediv__(self, other: int) -> F64: ...  # pyright: ignore[reportIncompatibleMethodOverride]


class Float(Number[FloatT, float, Bool], type=FloatType): ...


def _unsigned(width: int) -> IntegerType:
    return IntegerType(width, Signedness.UNSIGNED)


class I8(Integer, type=builtin.i8): ...


class I16(Integer, type=builtin.i16): ...


class I32(Integer, type=builtin.i32): ...


class I64(Integer, type=builtin.i64): ...


class U8(Integer, type=_unsigned(8)): ...


class U16(Integer, type=_unsigned(16)): ...


class U32(Integer, type=_unsigned(32)): ...


class U64(Integer, type=_unsigned(64)): ...


class Index(Integer[IndexType]): ...


class F16(Float[builtin.Float16Type]): ...


class BF16(Float[builtin.BFloat16Type]): ...


class F32(Float[builtin.Float32Type]): ...


class F64(Float[builtin.Float64Type]): ...


class Vector(Number[ValueSemantics[Any], float, "Vector[Bool]"], Generic[ElementT]):
    """A vector, or any other container with value semantics that is no ranked tensor."""
