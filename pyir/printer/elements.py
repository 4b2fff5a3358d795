"""Spells the elements of dense attributes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from pyir.dialects.builtin import (
    BaseDenseAttr,
    ComplexType,
    DenseElementsAttr,
    FloatType,
    IntegerType,
)
from pyir.dialects.builtin.packing import pack_bits, part_type, unpack
from pyir.ir import Source, Type
from pyir.numeric.spelling import spell_integer, spell_packed_floats

from .quoting import quote

_HEX_PIECE = 1 << 19


def _is_one_bit(element: Type) -> bool:
    return isinstance(element, IntegerType) and element.width == 1


def spell_packed(data: bytes, element: Type) -> list[str]:
    if isinstance(element, FloatType):
        return spell_packed_floats(data, element.format)
    if _is_one_bit(element):
        return ["true" if byte & 1 else "false" for byte in data]
    part = part_type(element)
    if isinstance(element, ComplexType):
        parts = spell_packed(data, part)
        return [f"({real},{imaginary})" for real, imaginary in zip(parts[::2], parts[1::2])]
    return list(map(spell_integer, unpack(data, part)))


def spell_elements(elements: BaseDenseAttr) -> str:
    """Nested lists, one element for a splat, or nothing if there are no elements."""
    if isinstance(elements, DenseElementsAttr):
        items = spell_packed(elements.data, elements.element_type)
    else:
        items = list(map(quote, elements.stored_values()))
    return "".join(items) if len(items) <= 1 else _bracketed(items, elements.shape)


def _bracketed(items: list[str], shape: Sequence[int]) -> str:
    for size in reversed(shape):
        items = [f"[{', '.join(items[i : i + size])}]" for i in range(0, len(items), size)]
    return items[0]


def hex_pieces(data: bytes) -> Iterator[str]:
    view = memoryview(data)
    for start in range(0, len(data), _HEX_PIECE):
        yield view[start : start + _HEX_PIECE].hex().upper()


def hex_of_elements(
    elements: DenseElementsAttr, source: Source | None, booleans_as_bytes: bool
) -> Iterator[str]:
    if _is_one_bit(elements.element_type):
        return hex_pieces(elements.data if booleans_as_bytes else pack_bits(elements.data))
    if source and (digits := source.hex_digits.get(elements)):
        starts = digits[::_HEX_PIECE]
        return (source.text[at : min(at + _HEX_PIECE, digits.stop)] for at in starts)
    return hex_pieces(elements.data)
