"""Builds types, attributes and locations from the rules in the `.lark` files, one method each."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, MutableMapping
from functools import lru_cache, partial
from typing import Any, TypeAlias
from weakref import WeakKeyDictionary

from pyir.dialects import builtin
from pyir.dialects.builtin import (
    DYNAMIC,
    FLOAT_TYPES,
    AnyInteger,
    FloatAttr,
    FloatType,
    IntegerAttr,
    MemRefLayout,
    Resource,
    ShapedType,
    UnitAttr,
)
from pyir.ir import (
    Attribute,
    CallSiteLoc,
    FileLineColLoc,
    FusedLoc,
    Location,
    NameLoc,
    SymbolRefAttr,
    Type,
    UnknownLoc,
    VerifyError,
    require,
)
from pyir.numeric.spelling import read_integer

from .affine import AffineBuilder
from .elements import (
    ElementsLiteral,
    float_value,
    integer_value,
    read_array,
    read_dense,
    read_sparse,
)
from .lexical import unquote

_Untyped: TypeAlias = Callable[[Any], Attribute]
"""Elements that wait for their type."""
_Island: TypeAlias = Callable[[int, int, int], tuple[Attribute, int]]


def _bounded(digits: str, bits: int, what: str) -> int:
    if (value := read_integer(digits.strip())).bit_length() > bits:
        raise VerifyError(f"{what} is too large")
    return value


@lru_cache(maxsize=4096)
def _coordinate(digits: str) -> int:
    return _bounded(digits, 32, "line or column")


@lru_cache(maxsize=4096)
def _dimension(text: str) -> int:
    return DYNAMIC if "?" in text else _bounded(text.strip().strip("[]"), 63, "dimension")


class AttributeBuilder(AffineBuilder):
    def __init__(self, text: str, read_dialect_symbol: _Island) -> None:
        super().__init__(text)
        self.dialect_type_island = self.dialect_attribute_island = read_dialect_symbol
        self.type_from_context: Type | None = None
        self._scalar_types: dict[str, Type] = {"index": builtin.index, "none": builtin.NoneType()}
        self.hex_digits: MutableMapping[object, range] = WeakKeyDictionary()
        self._resources: dict[str, Resource] = {}
        self._distinct: dict[int, builtin.DistinctAttr] = {}

    # Types

    def scalar_type(self, name: str) -> Type:
        if name not in self._scalar_types:
            prefix, _, width = name.partition("i")
            if prefix in ("", "s", "u"):
                self._scalar_types[name] = builtin.IntegerType(
                    read_integer(width), builtin.Signedness(prefix + "i")
                )
            else:
                require(name in FLOAT_TYPES, f"unknown float type '{name}'")
                self._scalar_types[name] = FLOAT_TYPES[name]()
        return self._scalar_types[name]

    def type_list(self, *types: Type) -> tuple[Type, ...]:
        return types

    def function_type(self, inputs: tuple[Type, ...], results: tuple[Type, ...]) -> Type:
        return builtin.FunctionType(inputs, results)

    def function_type_with_one_result(self, inputs: tuple[Type, ...], result: Type) -> Type:
        return builtin.FunctionType(inputs, (result,))

    def complex_type(self, element: Type) -> Type:
        return builtin.ComplexType(element)

    def tuple_type(self, *types: Type) -> Type:
        return builtin.TupleType(types)

    def dimensions(self, text: str | None) -> list[int]:
        return list(map(_dimension, text.split("x")[:-1])) if text else []

    def tensor_type(self, sizes: str | None, element: Type, encoding: Attribute | None) -> Type:
        return builtin.TensorType(element, self.dimensions(sizes), encoding)

    def unranked_tensor_type(self, element: Type) -> Type:
        return builtin.UnrankedTensorType(element)

    def memref_type(self, sizes: str | None, element: Type, *extras: Any) -> Type:
        if extras and not MemRefLayout.holds_for(extras[0]):
            extras = None, *extras
        require(len(extras) <= 2, "expected at most a layout and then a memory space")
        return builtin.MemRefType(element, self.dimensions(sizes), *extras)

    def unranked_memref_type(self, element: Type, space: Attribute | None) -> Type:
        require(not MemRefLayout.holds_for(space), "an unranked memref cannot have a layout")
        return builtin.UnrankedMemRefType(element, space)

    def vector_type(self, sizes: str | None, element: Type) -> Type:
        scalable = ["[" in size for size in sizes.split("x")[:-1]] if sizes else ()
        return builtin.VectorType(element, self.dimensions(sizes), scalable)

    # Attributes

    def given_type(self) -> Type | None:
        return self.type_from_context

    def number(self, text: str, type: Type | None) -> Attribute:
        if type is None:
            type = builtin.f64 if "." in text else builtin.i64
        if isinstance(type, AnyInteger):
            return IntegerAttr(integer_value(text, type), type)
        if isinstance(type, FloatType):
            return FloatAttr(float_value(text, type), type)
        raise VerifyError(f"a number is not valid for type '{type}'")

    def string(self, text: str, type: Type | None) -> Attribute:
        return builtin.StringAttr(unquote(text), type)

    def true(self) -> Attribute:
        return IntegerAttr(1, builtin.i1)

    def false(self) -> Attribute:
        return IntegerAttr(0, builtin.i1)

    def unit(self) -> Attribute:
        return UnitAttr()

    def array(self, *elements: Attribute) -> Attribute:
        return builtin.ArrayAttr(elements)

    def entry(self, key: str, value: Attribute | None) -> tuple[str, Attribute]:
        if key[0] == '"':
            require(key := unquote(key), "expected valid attribute name")
        return key, UnitAttr() if value is None else value

    def dictionary(self, *entries: tuple[str, Attribute]) -> Attribute:
        result = builtin.DictionaryAttr(entries)
        if len(result.entries) < len(entries):
            [(repeated, _)] = Counter(name for name, _ in entries).most_common(1)
            raise VerifyError(f"duplicate key '{repeated}' in dictionary attribute")
        return result

    def symbol_reference(self, *symbols: str) -> Attribute:
        root, *nested = [unquote(symbol[1:]) for symbol in symbols]
        return SymbolRefAttr(root, nested)

    def stride(self, text: str) -> int | None:
        return None if text == "?" else integer_value(text, builtin.index)

    def strides(self, *strides: int | None) -> tuple[int | None, ...]:
        return strides

    def strided_layout(self, strides: tuple[int | None, ...], offset: int | None = 0) -> Attribute:
        return builtin.StridedLayoutAttr(strides, offset)

    def distinct(self, digits: str, referenced: Attribute | None) -> Attribute:
        number = _bounded(digits, 64, "distinct ID")
        fresh = builtin.DistinctAttr(UnitAttr() if referenced is None else referenced)
        known = self._distinct.setdefault(number, fresh)
        if known.referenced is not fresh.referenced:
            raise VerifyError(f"distinct[{number}] was first defined with another attribute")
        return known

    # Elements

    def numbers_island(self, start: int, end: int, depth: int) -> tuple[tuple[str, int], int]:
        return (self.text[start:end], start), end

    def dense_array(self, element: Any, numbers: tuple[str, int] | None) -> Attribute:
        return builtin.DenseArrayAttr(read_array(numbers, element), element)

    def elements_island(self, start: int, end: int, depth: int) -> tuple[ElementsLiteral, int]:
        literal = ElementsLiteral(self.text, start)
        return literal, literal.end

    def dense(self, literal: ElementsLiteral | None) -> _Untyped:
        def with_type(type: Any) -> Attribute:
            dense = read_dense(literal, type)
            if literal and (digits := literal.long_hex_digits()):
                self.hex_digits[dense] = digits
            return dense

        return with_type

    def sparse(self, indices: ElementsLiteral | None, values: ElementsLiteral | None) -> _Untyped:
        return partial(read_sparse, indices, values)

    def resource(self, name: str) -> Resource:
        """The file's one resource of this name, whose data may be yet to come."""
        return self._resources.setdefault(name, Resource(name))

    def dense_resource(self, name: str) -> _Untyped:
        def with_type(type: Any) -> Attribute:
            require(isinstance(type, ShapedType), "`dense_resource` expected a shaped type")
            return builtin.DenseResourceAttr(self.resource(unquote(name)), type)

        return with_type

    def typed_elements(self, elements: _Untyped, type: Type) -> Attribute:
        return elements(type)

    # Locations

    def unknown_location(self) -> Location:
        return UnknownLoc()

    def file_location(self, file: str, line: str, column: str | None, *end: str | None) -> Location:
        start = _coordinate(line), _coordinate(column or "0")
        stop = (_coordinate(end[0] or line), _coordinate(end[1] or "0")) if end else start
        return FileLineColLoc(unquote(file), *start, *(() if stop == start else stop))

    def name_location(self, name: str, child: Location | None) -> Location:
        return NameLoc(unquote(name), child or UnknownLoc())

    def call_site_location(self, callee: Location, caller: Location) -> Location:
        return CallSiteLoc(callee, caller)

    def fused_location(self, metadata: Attribute | None, *places: Location) -> Location:
        parts: dict[Location, None] = {}
        for place in places:
            if isinstance(place, FusedLoc) and place.metadata is metadata:
                parts |= dict.fromkeys(place.locations)
            elif not isinstance(place, UnknownLoc):
                parts[place] = None
        distinct = list(parts) or [UnknownLoc()]
        return (
            distinct[0] if len(distinct) == 1 and metadata is None else FusedLoc(distinct, metadata)
        )

    def attribute_as_location(self, attribute: Attribute) -> Location:
        if not isinstance(attribute, Location):
            raise VerifyError("expected location attribute")
        return attribute
