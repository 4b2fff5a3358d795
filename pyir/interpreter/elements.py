"""How the values of each type are held: alone, in an array and in memory."""

from __future__ import annotations

import math
import operator
import struct
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from pyir.dialects.builtin import (
    ComplexType,
    FloatType,
    IndexType,
    IntegerType,
    TupleType,
    ValueSemantics,
    element_type_of,
    f32,
    f64,
    i1,
)
from pyir.dialects.builtin.attributes import reads_unsigned
from pyir.interop.numpy import dtype_of
from pyir.ir import Operation, Type, Value, registry
from pyir.numeric import Float

from .poison import POISON, Array, Datum, PartlyPoison, Tensor, data_of, poisoned

if TYPE_CHECKING:
    from .memory import Buffer

_ElementClass = TypeVar("_ElementClass", bound="type[Element]")
RULES = "pyir.interpreter"
"""The package, and the group of entry points, that has a module of rules for each dialect."""


class Element:
    """The values of one type. Unless a subclass knows better, they are opaque Python objects."""

    size = 8
    """The bytes from one element of a memref to the next."""

    def __init__(self, type: Any) -> None:
        self.type = type
        try:
            self.dtype: np.dtype[Any] = dtype_of(type)
        except TypeError:
            self.dtype = np.dtype(object)
        self.is_native = not self.dtype.hasobject

    def within(self, op: Operation) -> Element:
        """This, as it is laid out in memory where `op` stands."""
        return self

    def convert(self, value: Any) -> Datum:
        """The datum for a Python value. Raises `TypeError` or `ValueError` if there is none."""
        return value

    def load(self, buffer: Buffer, position: int) -> Datum:
        if buffer.has_poison(position, self.size):
            return POISON
        return buffer.objects.get(position, POISON)

    def store(self, buffer: Buffer, position: int, datum: Datum) -> None:
        buffer.mark(position, self.size, datum is POISON)
        buffer.objects[position] = datum

    def item(self, tensor: Tensor, at: tuple[int, ...]) -> Datum:
        """One element of a tensor, as a scalar."""
        if isinstance(tensor, PartlyPoison) and tensor.mask[at]:
            return POISON
        return data_of(tensor).item(at)

    def array(self, scalars: Iterable[Datum], shape: Sequence[int]) -> Tensor:
        """The tensor of these scalars, in row-major order."""
        listed = list(scalars)
        mask = [scalar is POISON for scalar in listed]
        if not any(mask):
            return self._flat(listed).reshape(shape)
        filler = self.convert(0) if isinstance(self, Number) else None
        data = self._flat([filler if scalar is POISON else scalar for scalar in listed])
        return poisoned(data.reshape(shape), np.reshape(mask, shape))

    def _flat(self, scalars: list[Datum]) -> Array:
        return np.fromiter(scalars, self.dtype, len(scalars))

    def splat(self, scalar: Datum, shape: Sequence[int] = ()) -> Tensor:
        one = self.array([scalar], ())
        data = np.broadcast_to(data_of(one), shape) if shape else data_of(one)
        return poisoned(data) if scalar is POISON else data


_classes: dict[Any, type[Element]] = {}


def represents(*types: Any) -> Callable[[_ElementClass], _ElementClass]:
    """Declares the `Element` class for some classes of types."""

    def declare(element: _ElementClass) -> _ElementClass:
        for cls in types:
            registry.enter(_classes, cls, element, element.__module__)
        registry.undo_later(element.__module__, element_for.cache_clear)
        element_for.cache_clear()
        return element

    return declare


@lru_cache(maxsize=1024)
def element_for(type: Type) -> Element:
    dialect, dot, _ = ("record." if isinstance(type, TupleType) else type.mnemonic).partition(".")
    if dot and type.__class__ not in _classes:
        registry.load(RULES, dialect)
    return next((_classes[cls] for cls in type.__class__.__mro__ if cls in _classes), Element)(type)


def element_of(value: Value[Any]) -> Any:
    """The `Element` of a scalar value, or of what a container holds."""
    return element_for(element_type_of(value.type))


class Number(Element):
    """Lies in memory as its bits, little-endian, padded to a power of two of bytes."""

    def __init__(self, type: Any, width: int) -> None:
        super().__init__(type)
        self.width = width
        self.size = 1 << (max(width - 1, 0) // 8).bit_length()

    def to_bits(self, datum: Datum) -> int:
        raise NotImplementedError

    def from_bits(self, bits: int) -> Datum:
        raise NotImplementedError

    def decode(self, data: bytearray, position: int) -> Datum:
        return self.from_bits(int.from_bytes(data[position : position + self.size], "little"))

    def encode(self, datum: Datum) -> bytes:
        return self.to_bits(datum).to_bytes(self.size, "little")

    def load(self, buffer: Buffer, position: int) -> Datum:
        if buffer.has_poison(position, self.size):
            return POISON
        return self.decode(buffer.data, position)

    def store(self, buffer: Buffer, position: int, datum: Datum) -> None:
        buffer.mark(position, self.size, datum is POISON)
        if datum is not POISON:
            buffer.data[position : position + self.size] = self.encode(datum)


@represents(IntegerType, IndexType)
class Integer(Number):
    """A Python int, which is signed unless the type is unsigned or `i1`."""

    def __init__(self, type: IntegerType | IndexType) -> None:
        super().__init__(type, type.width)
        self.mask = (1 << self.width) - 1
        self.bias = 0 if reads_unsigned(type) else 1 << self.width >> 1

    def convert(self, value: Any) -> int:
        return self.from_bits(operator.index(value.item() if hasattr(value, "dtype") else value))

    def to_bits(self, datum: int) -> int:
        return datum & self.mask

    def from_bits(self, bits: int) -> int:
        return (bits + self.bias & self.mask) - self.bias

    def signed(self, array: Array) -> Array:
        """The elements in the narrowest signed dtype that holds them, or as Python ints."""
        if self.type is i1:
            return -array.astype(np.int8)
        return array.astype(f"i{self.size}", copy=False) if self.size <= 8 else array

    def unsigned(self, array: Array) -> Array:
        if self.size > 8:
            return np.asarray(array & self.mask, object)
        bits = self.signed(array).view(f"u{self.size}")
        return bits if self.width == 8 * self.size else bits & self.mask

    def wrap(self, array: Array) -> Array:
        """The low bits of any array of integers, in this type's dtype."""
        array = np.asarray(array)
        if array.dtype.hasobject or self.width != 8 * self.size or self.size > 8:
            wide = array.astype(object if array.dtype.hasobject or self.size > 4 else np.int64)
            array = np.asarray((wide + self.bias & self.mask) - self.bias, wide.dtype)
        return array.astype(self.dtype, copy=False)


_SINGLE = struct.Struct("<f")


def _to_single(value: float) -> float:
    try:
        return _SINGLE.unpack(_SINGLE.pack(value))[0]
    except OverflowError:
        return math.copysign(math.inf, value)


@represents(FloatType)
class Real(Number):
    """A Python float. It is a `Float` where a double is not exact: in f80, f128 and some NaNs."""

    def __init__(self, type: FloatType) -> None:
        super().__init__(type, type.width)
        self.format = type.format
        host: dict[Type, Callable[[float], float]] = {f32: _to_single, f64: float}
        self.round = host.get(type, self.format.round)
        """Rounds a double to this type."""
        self._layout = struct.Struct("<" + self.dtype.char) if type in host else None

    def convert(self, value: Any) -> float:
        if isinstance(value, str | bytes | complex | np.complexfloating):
            raise TypeError(f"{value!r} is not a real number")
        return self.format.round(value if isinstance(value, int | Float) else float(value))

    def to_bits(self, datum: float) -> int:
        return self.format.round(datum).bits

    def from_bits(self, bits: int) -> float:
        return self.format.from_bits(bits)

    def decode(self, data: bytearray, position: int) -> float:
        if self._layout and (value := self._layout.unpack_from(data, position)[0]) == value:
            return value
        return super().decode(data, position)

    def encode(self, datum: float) -> bytes:
        return (
            self._layout.pack(datum) if self._layout and datum == datum else super().encode(datum)
        )

    def item(self, tensor: Tensor, at: tuple[int, ...]) -> Datum:
        value = super().item(tensor, at)
        if value == value or not self.is_native:
            return value
        return self.from_bits(data_of(tensor).view(f"u{self.size}").item(at))

    def _flat(self, scalars: list[Datum]) -> Array:
        if not self.is_native:
            return super()._flat(scalars)
        return np.frombuffer(b"".join(map(self.encode, scalars)), self.dtype)


@represents(ComplexType)
class Complex(Number):
    """A Python complex number."""

    def __init__(self, type: ComplexType) -> None:
        self.part: Any = element_for(type.element_type)
        super().__init__(type, 16 * self.part.size)

    def convert(self, value: Any) -> complex:
        number = complex(*value) if value.__class__ is tuple else complex(value)
        return complex(self._part(number.real), self._part(number.imag))

    def _part(self, value: float) -> Any:
        return self.part.convert(int(value) if isinstance(self.part, Integer) else value)

    def to_bits(self, datum: complex) -> int:
        real, imaginary = (self.part.to_bits(self._part(x)) for x in (datum.real, datum.imag))
        return real | imaginary << self.width // 2

    def from_bits(self, bits: int) -> complex:
        return complex(self.part.from_bits(bits), self.part.from_bits(bits >> self.width // 2))


@represents(ValueSemantics)
class Container(Element):
    """A vector, or a user's container, that is itself the element of a tensor or a memref."""

    def __init__(self, type: ValueSemantics) -> None:
        super().__init__(type)
        self.part = element_for(type.element_type)
        self.size = self.part.size * max(math.prod(type.shape), 1)

    def load(self, buffer: Buffer, position: int) -> Tensor:
        return buffer.view(self.part, self.type.shape, position).read()

    def store(self, buffer: Buffer, position: int, datum: Datum) -> None:
        tensor = poison_of(self.type) if datum is POISON else datum
        buffer.view(self.part, self.type.shape, position).write(tensor)

    def item(self, tensor: Tensor, at: tuple[int, ...]) -> Datum:
        datum = super().item(tensor, at)
        return poison_of(self.type) if datum is POISON else datum


def poison_of(type: Type) -> Datum:
    """Poison throughout. A container whose shape is not static is just `POISON`."""
    container: Any = type
    if isinstance(type, ValueSemantics) and container.has_static_shape:
        return element_for(container.element_type).splat(POISON, container.shape)
    return POISON
