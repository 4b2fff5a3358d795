"""How the elements of dense attributes lie in bytes: little-endian, in whole bytes each."""

from __future__ import annotations

import struct
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import chain
from operator import index
from typing import Any, TypeAlias

from pyir.ir import Type, VerifyError

from .attributes import AnyInteger, reads_unsigned, wrap_integer
from .types import ComplexType, FloatType

Number: TypeAlias = AnyInteger | FloatType

_SIGNED_CODES = {8: "b", 16: "h", 32: "i", 64: "q"}


def part_type(element: Type) -> Any:
    """The type of each half of a complex number; any other type is its own part."""
    complex_type: Any = element
    return complex_type.element_type if isinstance(element, ComplexType) else element


def is_packable(element: Type) -> bool:
    return isinstance(part_type(element), Number)


@lru_cache
def element_size(element: Type) -> int:
    """The bytes that one element of this type takes."""
    if not is_packable(element):
        raise VerifyError(f"elements of type '{element}' are not integers, floats or complex")
    return ((part_type(element).width + 7) // 8 or 1) * (1 + isinstance(element, ComplexType))


def _struct_code(type: AnyInteger) -> str:
    code = _SIGNED_CODES.get(type.width, "")
    return code.upper() if reads_unsigned(type) else code


def pack(values: Sequence[Any], element: Type) -> bytes:
    """Integers wrap and floats round. A complex element is a pair or a Python number."""
    size = element_size(element)
    if isinstance(element, FloatType):
        return element.format.pack(values)
    if not isinstance(element, AnyInteger):
        return pack(list(chain.from_iterable(map(_parts, values))), part_type(element))
    if code := _struct_code(element):
        with suppress(struct.error):  # Some value needs wrapping.
            return struct.pack(f"<{len(values)}{code}", *values)
    mask = (1 << element.width) - 1
    return b"".join([(index(value) & mask).to_bytes(size, "little") for value in values])


def _parts(value: Any) -> Any:
    return (value.real, value.imag) if hasattr(value, "imag") else value


def unpack(data: bytes, element: Type) -> list[Any]:
    """Integers as `IntegerAttr` holds them, floats as `Float`s and complex numbers as pairs."""
    size = element_size(element)
    if isinstance(element, FloatType):
        return element.format.unpack(data)
    if not isinstance(element, AnyInteger):
        parts = unpack(data, part_type(element))
        return list(zip(parts[::2], parts[1::2]))
    if code := _struct_code(element):
        return list(struct.unpack(f"<{len(data) // size}{code}", data))
    starts = range(0, len(data), size)
    return [wrap_integer(int.from_bytes(data[i : i + size], "little"), element) for i in starts]


def pack_bits(flags: bytes) -> bytes:
    """From one byte for each i1 to one bit, lowest first, which is how MLIR 22 spells them."""
    digits = flags.translate(b"01" * 128)[::-1]
    return int(digits, 2).to_bytes((len(flags) + 7) // 8, "little")


def unpack_bits(data: bytes, count: int) -> bytes:
    digits = f"{int.from_bytes(data, 'little'):0{count}b}"[::-1][:count]
    return digits.encode().translate(b"\0\1" * 128)
