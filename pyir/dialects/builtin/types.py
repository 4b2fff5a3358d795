"""Scalar, function, tensor and vector types, and the constraints that ops put on them."""

from __future__ import annotations

from collections.abc import Sequence
from enum import Enum
from math import prod
from typing import Annotated, Any, ClassVar, Generic, TypeAlias

from pyir import numeric
from pyir.ir import KW_ONLY, Attribute, Exactly, Type, TypeVar, VerifyError, require

DYNAMIC = -1
"""The size that is written `?`."""
UNRANKED = (-2,)
"""The shape that is written `*`."""
MAX_INTEGER_WIDTH = 2**24 - 1

ElemT = TypeVar("ElemT", bound=Type, covariant=True, default=Type)


class TensorElement(Type):
    """A builtin type that a tensor can hold. Every dialect type can, without this trait."""


class MemRefElement(Type):
    """A type that a memref can hold."""


class VectorElement(Type):
    """A type that a vector can hold."""


def require_element(trait: type[Type], element: Type, container: str) -> None:
    if not (isinstance(element, trait) or trait.holds_for(element)):
        name = trait.__name__
        raise VerifyError(
            f"invalid {container} element type '{element}'; to allow it, derive its class from "
            f"{name} or call {name}.attach({type(element).__name__})"
        )


class Signedness(Enum):
    SIGNLESS = "i"
    SIGNED = "si"
    UNSIGNED = "ui"


class IntegerType(TensorElement, MemRefElement, VectorElement):
    width: int
    signedness: Signedness = Signedness.SIGNLESS

    def check(self) -> None:
        require(self.width >= 0, "integer bitwidth must not be negative")
        limit = MAX_INTEGER_WIDTH
        require(self.width <= limit, f"integer bitwidth is limited to {limit} bits")

    @property
    def is_signless(self) -> bool:
        return self.signedness is Signedness.SIGNLESS

    @property
    def is_signed(self) -> bool:
        return self.signedness is Signedness.SIGNED

    @property
    def is_unsigned(self) -> bool:
        return self.signedness is Signedness.UNSIGNED


class IndexType(TensorElement, MemRefElement, VectorElement, name="index"):
    width: ClassVar[int] = 64
    """The bits that an index constant is stored in. A target may compute with fewer."""


class NoneType(Type, name="none"): ...


class FloatType(TensorElement, MemRefElement, VectorElement):
    format: ClassVar[numeric.FloatFormat]

    @property
    def width(self) -> int:
        return self.format.width


class Float4E2M1FNType(FloatType, name="f4E2M1FN"):
    format = numeric.F4E2M1FN


class Float6E2M3FNType(FloatType, name="f6E2M3FN"):
    format = numeric.F6E2M3FN


class Float6E3M2FNType(FloatType, name="f6E3M2FN"):
    format = numeric.F6E3M2FN


class Float8E3M4Type(FloatType, name="f8E3M4"):
    format = numeric.F8E3M4


class Float8E4M3Type(FloatType, name="f8E4M3"):
    format = numeric.F8E4M3


class Float8E4M3FNType(FloatType, name="f8E4M3FN"):
    format = numeric.F8E4M3FN


class Float8E4M3FNUZType(FloatType, name="f8E4M3FNUZ"):
    format = numeric.F8E4M3FNUZ


class Float8E4M3B11FNUZType(FloatType, name="f8E4M3B11FNUZ"):
    format = numeric.F8E4M3B11FNUZ


class Float8E5M2Type(FloatType, name="f8E5M2"):
    format = numeric.F8E5M2


class Float8E5M2FNUZType(FloatType, name="f8E5M2FNUZ"):
    format = numeric.F8E5M2FNUZ


class Float8E8M0FNUType(FloatType, name="f8E8M0FNU"):
    format = numeric.F8E8M0FNU


class BFloat16Type(FloatType, name="bf16"):
    format = numeric.BF16


class Float16Type(FloatType, name="f16"):
    format = numeric.F16


class FloatTF32Type(FloatType, name="tf32"):
    format = numeric.TF32


class Float32Type(FloatType, name="f32"):
    format = numeric.F32


class Float64Type(FloatType, name="f64"):
    format = numeric.F64


class Float80Type(FloatType, name="f80"):
    format = numeric.F80


class Float128Type(FloatType, name="f128"):
    format = numeric.F128


FLOAT_TYPES = {cls.mnemonic: cls for cls in FloatType.__subclasses__()}
"""The class of each builtin float type, by its spelling."""


class ComplexType(TensorElement, MemRefElement, Generic[ElemT], name="complex"):
    element_type: ElemT

    def check(self) -> None:
        is_number = isinstance(self.element_type, IntegerType | FloatType)
        require(is_number, "invalid element type for complex")


class TupleType(Type, name="tuple"):
    types: Sequence[Type] = ()

    def alias_name(self) -> str | None:
        return "tuple" if len(self.types) > 16 else None


class FunctionType(Type):
    inputs: Sequence[Type] = ()
    results: Sequence[Type] = ()


class OpaqueType(TensorElement):
    """A type of an unregistered dialect, kept as text: `!dialect.data` or `!dialect<data>`."""

    dialect: str
    data: str


class ShapedType(Type, Generic[ElemT]):
    element_type: ElemT
    shape: Sequence[int]

    def check(self) -> None:
        if (shape := self.shape) and (min(shape) < DYNAMIC or max(shape) >= 2**63):
            require(not self.has_rank, "invalid dimension size")

    @property
    def has_rank(self) -> bool:
        return True

    @property
    def rank(self) -> int:
        if not self.has_rank:
            raise VerifyError(f"'{self}' has no rank")
        return len(self.shape)

    @property
    def has_static_shape(self) -> bool:
        return self.has_rank and DYNAMIC not in self.shape

    @property
    def dynamic_count(self) -> int:
        """How many of the sizes are `?`."""
        return self.shape.count(DYNAMIC)

    @property
    def element_count(self) -> int:
        if not self.has_static_shape:
            raise VerifyError(f"'{self}' has no static shape")
        return prod(self.shape)

    def with_element_type(self, element_type: Type) -> Any:
        """The same kind of container, of the same shape, around another element type."""
        return self.replace(element_type=element_type)

    def with_shape(self, shape: Sequence[int]) -> ShapedType[ElemT]:
        return self.replace(shape=shape)


class ValueSemantics(ShapedType[ElemT]):
    """A container that is a value, not a reference to one, so that scalar ops map over it."""


class BaseTensorType(ValueSemantics[ElemT]):
    """A tensor, ranked or not."""

    def check(self) -> None:
        if "." not in self.element_type.mnemonic:
            require_element(TensorElement, self.element_type, "tensor")


class TensorEncoding(Attribute):
    """An encoding that has a say in which tensors carry it. Any other attribute fits them all."""

    def check_tensor(self, tensor: TensorType) -> None: ...


class TensorType(BaseTensorType[ElemT], name="tensor"):
    encoding: Attribute | None = None

    def check(self) -> None:
        if isinstance(self.encoding, TensorEncoding):
            self.encoding.check_tensor(self)

    def with_shape(self, shape: Sequence[int]) -> TensorType[ElemT]:
        return self.replace(shape=shape)


class UnrankedTensorType(BaseTensorType[ElemT]):
    _: KW_ONLY
    shape: Sequence[int] = UNRANKED

    def check(self) -> None:
        require(self.shape == UNRANKED, "an unranked tensor has no shape")

    @property
    def has_rank(self) -> bool:
        return False

    def with_shape(self, shape: Sequence[int]) -> BaseTensorType[ElemT]:
        return self if shape == UNRANKED else TensorType(self.element_type, shape)


class VectorType(ValueSemantics[ElemT], TensorElement, MemRefElement, name="vector"):
    scalable: Sequence[bool] = ()
    """For each dimension, whether it is written `[n]`; empty if none is."""

    @classmethod
    def normalize(cls, element_type: Type, shape: Any, scalable: Any) -> tuple[Any, ...]:
        return element_type, shape, scalable if any(scalable) else ()

    def check(self) -> None:
        require_element(VectorElement, self.element_type, "vector")
        require(min(self.shape, default=1) > 0, "vector types must have positive sizes")
        fits = len(self.scalable) in (0, len(self.shape))
        require(fits, "a vector needs one scalable flag for each dimension")


class MemRefLayout(Attribute):
    """An attribute that says where in memory each element of a memref lies."""

    def check_shape(self, shape: Sequence[int]) -> None:
        """Raises `VerifyError` unless this can lay out a memref of that shape."""

    def strides_and_offset(self) -> tuple[tuple[int | None, ...], int | None] | None:
        """None unless the layout is strided. A dynamic stride or offset is None too."""
        return None


def element_type_of(type: Type) -> Type:
    """What a shaped type holds; any other type is its own element."""
    shaped: Any = type
    return shaped.element_type if isinstance(type, ShapedType) else type


def is_signless(type: IntegerType) -> bool:
    return type.signedness is Signedness.SIGNLESS


i1, i8, i16, i32, i64 = (IntegerType(width) for width in (1, 8, 16, 32, 64))
f16, bf16, f32, f64 = Float16Type(), BFloat16Type(), Float32Type(), Float64Type()
index = IndexType()

Bool: TypeAlias = Annotated[IntegerType, Exactly(i1)]
SignlessInteger: TypeAlias = Annotated[IntegerType, is_signless, "a signless integer"]
Signless: TypeAlias = SignlessInteger | IndexType
BoolLike: TypeAlias = Bool | ValueSemantics[Bool]
IntLike: TypeAlias = Signless | ValueSemantics[Signless]
FloatLike: TypeAlias = FloatType | ValueSemantics[FloatType]

IntT = TypeVar("IntT", bound=IntLike, covariant=True, default=IntLike)
FloatT = TypeVar("FloatT", bound=FloatLike, covariant=True, default=FloatLike)
