"""The `Annotated` predicates that modules generated from IRDL use."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from math import prod
from typing import Any

from pyir.dialects.builtin import (
    ArrayAttr,
    MemRefType,
    OpaqueAttr,
    OpaqueType,
    ShapedType,
    VectorType,
)
from pyir.ir import Attribute, SymbolRefAttr, Type, isa
from pyir.ir.constraints import describe


class Predicate:
    """A test whose name error messages show."""

    def __init__(self, test: Callable[[Any], bool], *words: object) -> None:
        self.test = test
        self.__name__ = re.sub(r"\W+", "_", " ".join(map(str, words))).strip("_")

    def __call__(self, value: Attribute) -> bool:
        return self.test(value)


def _meets(value: object, hint: Any) -> bool:
    return isa(value, hint)


class Measure:
    """Makes predicates about numbers that are read off a type or attribute. All must comply."""

    def __init__(self, noun: str, read: Callable[[Any], Iterable[int | None]]) -> None:
        self.noun, self.read = noun, read

    def _predicate(self, test: Callable[[int], bool], relation: str, *numbers: int) -> Predicate:
        def holds(value: Attribute) -> bool:
            return all(number is not None and test(number) for number in self.read(value))

        listed = " or ".join(map(str, numbers)).replace("-", "minus ")
        return Predicate(holds, self.noun, relation, listed)

    def of(self, *allowed: int) -> Predicate:
        return self._predicate(lambda number: number in allowed, "", *allowed)

    def other_than(self, refused: int) -> Predicate:
        return self._predicate(lambda number: number != refused, "other than", refused)

    def at_least(self, limit: int) -> Predicate:
        return self._predicate(lambda number: number >= limit, "at least", limit)

    def at_most(self, limit: int) -> Predicate:
        return self._predicate(lambda number: number <= limit, "at most", limit)

    def power_of_two(self) -> Predicate:
        return self._predicate(lambda number: number > 0 and number.bit_count() == 1, "power of 2")


def _storage_width(quantized: Type) -> list[int | None]:
    found = re.search(r"<\s*[a-z]+(\d{1,4})", str(quantized))
    return [int(found[1]) if found else None]


Rank = Measure("rank", lambda type: [type.rank if type.has_rank else None])
Dimensions = Measure("dimensions", lambda type: type.shape if type.has_rank else [None])
ElementCount = Measure(
    "element count", lambda type: [prod(type.shape) if type.has_static_shape else None]
)
Width = Measure("width", lambda type: [type.width])
StorageWidth = Measure("storage width", _storage_width)
Length = Measure("length", lambda array: [len(array)])
IntegerValue = Measure("value", lambda attribute: [attribute.value])


def is_signed(type: Any) -> bool:
    return type.is_signed


def is_unsigned(type: Any) -> bool:
    return type.is_unsigned


def is_ranked(type: ShapedType) -> bool:
    return type.has_rank


def is_static(type: ShapedType) -> bool:
    return type.has_static_shape


def is_scalable(type: VectorType) -> bool:
    return bool(type.scalable)


def is_fixed(type: VectorType) -> bool:
    return not type.scalable


def is_strided(type: MemRefType) -> bool:
    return type.strides_and_offset() is not None


def is_flat(reference: SymbolRefAttr) -> bool:
    return not reference.nested


def is_impossible(_: Attribute) -> bool:
    return False


def has_shape(*shape: int) -> Predicate:
    return Predicate(lambda type: type.shape == shape, "shape", "x".join(map(str, shape)))


def has_type(hint: object) -> Predicate:
    return Predicate(lambda attribute: _meets(attribute.type, hint), "of type", describe(hint))


def has_elements(hint: object) -> Predicate:
    """For a dense array, which is not generic in its element type."""
    return Predicate(lambda array: _meets(array.element_type, hint), "of", describe(hint))


def each(hint: object) -> Predicate:
    def holds(array: ArrayAttr) -> bool:
        return all(_meets(item, hint) for item in array)

    return Predicate(holds, "of", describe(hint))


def is_not(hint: object) -> Predicate:
    return Predicate(lambda value: not _meets(value, hint), "not", describe(hint))


def named(name: str) -> Predicate:
    """Admits `dialect.mnemonic`, or all of `dialect`, whether it has a class or is kept as text."""

    def holds(value: Attribute) -> bool:
        own = value.mnemonic
        if isinstance(value, OpaqueType | OpaqueAttr):
            own = f"{value.dialect}.{re.split(r'[^A-Za-z0-9_.$]', value.data)[0]}"
        return name == (own if "." in name else "." in own and own.partition(".")[0])

    return Predicate(holds, name)


class Unchecked:
    """Records a C++ predicate that pyir does not understand, and so takes to hold."""

    def __init__(self, expression: str) -> None:
        self.expression = expression
