"""Reads number literals, one at a time or a whole dense body in bulk."""

from __future__ import annotations

import re
from contextlib import suppress
from typing import Any

from pyir.dialects.builtin import (
    AnyInteger,
    BaseDenseAttr,
    ComplexType,
    DenseElementsAttr,
    DenseStringsAttr,
    FloatType,
    IntegerType,
    ShapedType,
    SparseElementsAttr,
    TensorType,
    i1,
    i64,
)
from pyir.dialects.builtin.packing import (
    Number,
    element_size,
    is_packable,
    pack,
    part_type,
    unpack_bits,
)
from pyir.ir import Type, VerifyError, require
from pyir.ir.limits import MAX_NESTING
from pyir.numeric import Float
from pyir.numeric.spelling import read_float, read_integer

from .lalr import TOO_DEEP, TextError
from .lexical import read_hex, string_end, unquote

_NUMBER = r"(?a)(?:-\s*)?(?:0x[0-9a-fA-F]+|\d+(?:\.\d*(?:[eE][-+]?\d+)?)?)"
_STRING = r'"[^"\\\n]*+(?:\\.[^"\\\n]*+)*+"'
_LONG_HEX = 1 << 16
_SPACES = " \t\r\n"
_BRACKETS_TO_SPACES = str.maketrans("[]()", "    ")
_DIGITS_TO_ZEROS = str.maketrans("123456789E", "000000000e")
_ONLY_PUNCTUATION = dict.fromkeys(code for code in range(128) if chr(code) not in "[](),")


def _integer_range(type: AnyInteger) -> range:
    """A signless integer may be written as a signed or as an unsigned number."""
    size = 1 << type.width
    if isinstance(type, IntegerType) and not type.is_signed:
        return range(0 if type.is_unsigned else -(size // 2), size)
    return range(-(size // 2), (size + 1) // 2)


def integer_value(text: str, type: AnyInteger) -> int:
    if "." in text:
        raise VerifyError(f"floating point value not valid for type '{type}'")
    value = read_integer("-" + text[1:].lstrip() if text[0] == "-" else text)
    if (value < 0 or value.bit_length() >= type.width) and value not in _integer_range(type):
        raise VerifyError(f"integer constant out of range for type '{type}'")
    return value


def float_value(text: str, type: FloatType) -> Float:
    if "." in text:
        return read_float("-" + text[1:].lstrip() if text[0] == "-" else text, type.format)
    require("x" in text, "unexpected decimal integer literal for a floating point value")
    require(text[0] != "-", "hexadecimal float literal should not have a leading minus")
    bits = int(text, 16)
    require(bits.bit_length() <= type.width, "hexadecimal float constant out of range for type")
    return type.format.from_bits(bits)


def _element_value(text: str, type: Number) -> float:
    if text in ("true", "false"):
        require(type.width == 1, "expected i1 type for 'true' or 'false' values")
        return int(text == "true")
    if not re.fullmatch(_NUMBER, text):
        raise VerifyError(f"expected a number, not '{text[:40]}'")
    return float_value(text, type) if isinstance(type, FloatType) else integer_value(text, type)


def _made_of(text: str, characters: bytes) -> bool:
    return text.isascii() and not text.encode().translate(None, characters + b" \t\r\n")


def read_numbers(text: str, start: int, type: Number) -> bytes:
    """Packs the comma-separated literals in `text`, which stands at `start` in its file."""
    items = text.split(",")
    with suppress(ValueError):  # Python's own conversions serve wherever they agree with MLIR's.
        if isinstance(type, FloatType):
            if type.width <= 64 and _are_plain_floats(text, len(items)):
                return pack(list(map(float, items)), type)
        elif _made_of(text, b"0123456789-,"):
            values, allowed = list(map(int, items)), _integer_range(type)
            if min(values) in allowed and max(values) in allowed:
                return pack(values, type)
    known: dict[str, float] = {}
    for item in dict.fromkeys(items):
        try:
            known[item] = _element_value(item.strip(_SPACES), type)
        except VerifyError as error:
            end = start + len(",".join(items[: items.index(item) + 1]))
            raise TextError(end - len(item.lstrip()), error.message) from None
    return pack(list(map(known.__getitem__, items)), type)


def _are_plain_floats(text: str, count: int) -> bool:
    """Python also reads `1`, `.5` and `+1.0`, which MLIR does not."""
    outline = text.translate(_DIGITS_TO_ZEROS)
    has_points = outline.count("0.") == count
    return has_points and outline.count("+") == outline.count("e+") and _made_of(outline, b"0.e+-,")


class ElementsLiteral:
    """The body of `dense<...>`, which cannot be decoded until its type has been read."""

    def __init__(self, text: str, start: int) -> None:
        self.text, self.start = text, start
        self.end = self._find_end()

    def _find_end(self) -> int:
        text, start = self.text, self.start
        if text[start] == '"':
            return string_end(text, start)
        if text[start] != "[":
            scalar = re.compile(r"\([^()<>]*\)|(?:-\s*)?[\w.+-]*").match(text, start)
            return scalar.end() if scalar else start
        opening: Any = re.compile(r"[\[\s]+").match(text, start)
        if (rank := opening[0].count("[")) > MAX_NESTING:
            raise TextError(start, TOO_DEEP)
        # A well-formed list ends at its first run of as many brackets as it starts with.
        search = re.compile(rf"\](?:\s*\]){{{rank - 1}}}").search
        pos, limit = start, len(text)
        found = search(text, pos, limit)
        while found and (quote := text.find('"', pos, found.start())) >= 0:
            if (pos := string_end(text, quote)) > found.start():
                found = search(text, pos, limit)
        if not found or (pos == start and text.find(">", start, found.start()) >= 0):
            raise TextError(start, "the brackets of these elements are unbalanced or uneven")
        return found.end()

    def long_hex_digits(self) -> range | None:
        """The offsets of its digits, if it is a long hex string in capitals, as it would print."""
        start, stop = self.start + 3, self.end - 1
        if stop - start < _LONG_HEX or not self.text.startswith('"0x', self.start):
            return None
        has_small = any(self.text.find(digit, start, stop) >= 0 for digit in "abcdef")
        return None if has_small else range(start, stop)

    def shape(self) -> list[int]:
        """The shape that the brackets give: none for a single element."""
        return [] if self.text[self.start] != "[" else _outline(self._body_and_strings()[0])[0]

    def _body_and_strings(self) -> tuple[str, list[str]]:
        """The text with `s` in place of each string, and those strings."""
        body = self.text[self.start : self.end]
        if '"' not in body:
            return body, []
        return re.sub(_STRING, "s", body), [unquote(s) for s in re.findall(_STRING, body)]

    def attribute(self, type: ShapedType) -> BaseDenseAttr:
        element, first = type.element_type, self.text[self.start]
        if first == '"' and is_packable(element):
            return DenseElementsAttr(self._hex_data(type), type)
        if first not in "[(" and isinstance(element, Number):
            value = _element_value(self.text[self.start : self.end], element)
            return DenseElementsAttr(pack([value], element), type)
        body, strings = self._body_and_strings()
        shape, are_pairs = _outline(body)
        if shape and tuple(shape) != type.shape:
            raise VerifyError(
                f"inferred shape of elements literal ({shape}) "
                f"does not match type ({list(type.shape)})"
            )
        if 0 in shape:
            return empty_elements(type)
        items = body.translate(_BRACKETS_TO_SPACES)
        if not is_packable(element):
            are_strings = "".join(items.split()) == ",".join("s" * len(strings))
            require(are_strings and not are_pairs, f"expected strings as elements of '{type}'")
            return DenseStringsAttr(strings, type)
        require(not strings, "expected numbers as elements, not strings")
        if are_pairs != isinstance(element, ComplexType):
            wanted = "single numbers" if are_pairs else "(real, imaginary) pairs"
            raise VerifyError(f"expected {wanted} as elements of '{type}'")
        return DenseElementsAttr(read_numbers(items, self.start, part_type(element)), type)

    def _hex_data(self, type: ShapedType) -> bytes:
        is_hex = self.text.startswith('"0x', self.start)
        require(is_hex, "expected string containing hex digits starting with `0x`")
        data, count = read_hex(self.text, self.start + 3, self.end - 1), type.element_count
        if isinstance(type.element_type, IntegerType) and type.element_type.width == 1:
            if len(data) == (count + 7) // 8:
                return unpack_bits(data, count)
            # Later versions of MLIR use a byte for each element.
            if data != b"\xff" and data.translate(None, b"\0\1"):
                raise VerifyError(f"elements hex data size is invalid for provided type: '{type}'")
        if len(data) not in (
            element_size(type.element_type),
            element_size(type.element_type) * count,
        ):
            raise VerifyError(f"elements hex data size is invalid for provided type: '{type}'")
        return data


def _outline(body: str) -> tuple[list[int], bool]:
    """The shape of nested lists, and whether their items are pairs, from the punctuation alone."""
    skeleton = body.translate(_ONLY_PUNCTUATION)
    row = "(,)" if "(" in skeleton else ""
    are_pairs = bool(row)
    rank = len(skeleton) - len(skeleton.lstrip("["))
    shape: list[int] = []
    for closed in range(1, rank + 1):
        length = skeleton.find("]" * closed) + closed - (rank - closed)
        shape.insert(0, (length - 1) // (len(row) + 1))
        row = f"[{((row + ',') * shape[0])[:-1]}]"
        require(len(row) <= len(skeleton), "the rows of these elements are uneven")
    require(row == skeleton, "the rows of these elements are uneven or malformed")
    if rank > 1 or are_pairs:
        # Nothing may stand between a bracket and its comma. A literal start keeps a search fast.
        for text, brackets in (body, "])"), (body[::-1], "[("):
            stray = [rf"\{bracket}\s*+[^,{re.escape(brackets)}]" for bracket in brackets]
            require(not any(re.search(s, text) for s in stray), "expected ',' between elements")
    if shape and shape[-1] == 1 and not are_pairs and _made_of(body, b"[],"):
        shape[-1] = 0
    return shape, are_pairs


def empty_elements(type: ShapedType) -> BaseDenseAttr:
    require(type.element_count == 0, f"expected {type.element_count} elements, but found none")
    if is_packable(type.element_type):
        return DenseElementsAttr(b"", type)
    return DenseStringsAttr((), type)


def static_type(type: Any) -> ShapedType:
    require(isinstance(type, ShapedType), "elements literal must be a shaped type")
    require(type.has_static_shape, "elements literal type must have static shape")
    return type


def read_dense(literal: ElementsLiteral | None, type: Type) -> BaseDenseAttr:
    return literal.attribute(static_type(type)) if literal else empty_elements(static_type(type))


def read_sparse(
    indices: ElementsLiteral | None, values: ElementsLiteral | None, type: Type
) -> SparseElementsAttr:
    shaped = static_type(type)
    listed = values.shape() if values else []
    count = listed[0] if listed else 1  # A lone index is a splat, and stands for as many.
    index_shape = (indices.shape() or [count, shaped.rank]) if indices else [0, shaped.rank]
    value_shape = listed or index_shape[:1]
    points: Any = read_dense(indices, TensorType(i64, index_shape))
    stored = read_dense(values, TensorType(shaped.element_type, value_shape))
    return SparseElementsAttr(points, stored, shaped)


def read_array(numbers: tuple[str, int] | None, element: Type) -> bytes:
    if not isinstance(element, Number):
        raise VerifyError(f"expected integer or float type, got: '{element}'")
    if numbers is None:
        return b""
    text, start = numbers
    if element is i1:
        require(_made_of(text, b"truefals,"), "expected 'true' or 'false' values for i1 type")
    return read_numbers(text, start, element)
