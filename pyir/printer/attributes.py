"""Spells types, attributes and locations. The strings may hold markers until `finish` runs."""

# pyright: reportPrivateUsage=false
from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from itertools import chain
from typing import Any, cast

from pyir.dialects import builtin
from pyir.dialects.builtin import (
    DYNAMIC,
    AffineExpr,
    BaseDenseAttr,
    DenseElementsAttr,
    FloatAttr,
    FunctionType,
    IntegerAttr,
    NoneType,
    OpaqueAttr,
    ShapedType,
    StringAttr,
    TypedAttr,
    UnitAttr,
)
from pyir.ir import (
    Attribute,
    CallSiteLoc,
    FileLineColLoc,
    FusedLoc,
    Location,
    NameLoc,
    Source,
    SymbolRefAttr,
    Type,
    UnknownLoc,
)
from pyir.numeric.spelling import spell_float, spell_integer

from . import aliases
from .affine import Namer, spell_expr, spell_map, spell_set
from .elements import hex_of_elements, spell_elements, spell_packed
from .options import PrintOptions
from .quoting import keyword_or_string, quote, symbol

__all__ = ["AttributePrinter", "keyword_or_string", "quote", "symbol"]

_ELIDED = "dense_resource<__elided__>"
_is_pretty_body = re.compile(r"(?as)[A-Za-z][\w.]*+(?:<.*>)?").fullmatch


class _Spellings(dict[Attribute, str]):
    def __init__(self, spell: Callable[[Attribute], str]) -> None:
        self._spell = spell

    def __missing__(self, attribute: Attribute) -> str:
        return self._spell(attribute)


class AttributePrinter:
    visit = staticmethod(aliases.visit)
    unvisited = staticmethod(aliases.unvisited)

    def __init__(self, options: PrintOptions) -> None:
        self.options = options
        self.spelled = _Spellings(self.attribute)
        """`spelled[a]` is `attribute(a)`, and quicker."""
        self._aliases = aliases.Aliases(self._in_full)
        self._source: Source | None = None
        self._booleans_as_bytes = False

    def dialect_body(self, attribute: Attribute) -> str:
        """What follows the mnemonic of a dialect's type or attribute."""
        raise NotImplementedError

    def finish(
        self,
        chunks: list[str],
        external_resources: Mapping[str, Mapping[str, str | bool]] | None = None,
    ) -> Iterable[str]:
        """The final text, with alias definitions and resources. Unless the scope is local, the
        chunks should end in a newline."""
        text = self._aliases.finish(chunks)
        if self.options.local_scope:
            return text
        return chain(text, self._aliases.resource_section(external_resources or {}))

    def attribute(self, attribute: Attribute) -> str:
        if (text := self.spelled.get(attribute)) is None:
            is_aliased = self._is_aliased(attribute)
            text = self._aliases.use(attribute) if is_aliased else self._in_full(attribute)
            self.spelled[attribute] = text
        return text

    def type(self, type: Type) -> str:
        return self.attribute(type)

    def types(self, types: Iterable[Type]) -> str:
        return ", ".join([self.attribute(type) for type in types])

    def without_type(self, attribute: Attribute) -> str:
        """The attribute with no `: type` after it."""
        is_plain = self._is_aliased(attribute) or _suffix_type(attribute) is None
        return self.attribute(attribute) if is_plain else self._bare(attribute)

    def without_default_type(self, attribute: Attribute) -> str:
        """The attribute with no `: i64` or `: f64` where reading it back would assume that."""
        match attribute:
            case IntegerAttr(_, builtin.i64):
                return self._bare(attribute)
            case FloatAttr(_, builtin.f64) if "x" not in (text := self._bare(attribute)):
                return text
            case _:
                return self.attribute(attribute)

    def function_type(self, inputs: Iterable[Type], results: Sequence[Type]) -> str:
        return f"({self.types(inputs)}) -> {self.result_types(results)}"

    def result_types(self, types: Sequence[Type]) -> str:
        """What follows `->`."""
        if len(types) == 1 and not isinstance(types[0], FunctionType):
            return self.attribute(types[0])
        return f"({self.types(types)})"

    def dictionary(self, entries: Iterable[tuple[str, Attribute]]) -> str:
        """`{a = 1, b}`, in the order given."""
        spelled = [
            keyword_or_string(name)
            + ("" if isinstance(value, UnitAttr) else " = " + self.attribute(value))
            for name, value in entries
        ]
        return f"{{{', '.join(spelled)}}}"

    def dimensions(self, shape: Iterable[int]) -> str:
        """`4x?x`: each size is followed by an `x`."""
        return "".join(["?x" if size == DYNAMIC else f"{size}x" for size in shape])

    def affine_expr(self, expr: AffineExpr, dim_name: Namer, symbol_name: Namer) -> str:
        return spell_expr(expr, dim_name, symbol_name)

    def location(self, location: Location, allow_alias: bool = True) -> str:
        """`loc(...)` after an op, or with `allow_alias=False` after a block argument."""
        if allow_alias:
            return f"loc({aliases.trailing(self._place(location))})"
        return self.visit(self._place(location)) + self.unvisited(self._in_full(location))

    def _is_aliased(self, attribute: Attribute) -> bool:
        return attribute.alias_name() is not None and not self.options.local_scope

    def _in_full(self, attribute: Attribute) -> str:
        """The attribute itself, even if it has an alias."""
        text, type = self._bare(attribute), _suffix_type(attribute)
        return text if type is None else f"{text} : {self.attribute(type)}"

    def _bare(self, attribute: Attribute) -> str:
        return _speller_of(attribute.__class__)(self, attribute)

    def _integer(self, attribute: IntegerAttr) -> str:
        value = attribute.value
        return ("false", "true")[value] if attribute.type is builtin.i1 else spell_integer(value)

    def _declared_symbol(self, attribute: Attribute) -> str:
        dialect, _, name = attribute.mnemonic.partition(".")
        return _dialect_symbol(attribute, dialect, name + self.dialect_body(attribute))

    def _opaque_symbol(self, attribute: builtin.OpaqueType | OpaqueAttr) -> str:
        text = _dialect_symbol(attribute, attribute.dialect, attribute.data)
        # The body may hold the very characters that markers are made of.
        return text if text.isprintable() else self._aliases.late(lambda: [text])

    def _builtin_type(self, type: Type) -> str:
        container: Any = type
        match type:
            case builtin.IntegerType(width, signedness):
                return f"{signedness.value}{width}"
            case FunctionType(inputs, results):
                return self.function_type(inputs, results)
            case builtin.TensorType() | builtin.UnrankedTensorType():
                encoding = getattr(container, "encoding", None)
                extra = "" if encoding is None else f", {self.attribute(encoding)}"
                return f"tensor<{self._shape_and_element(container)}{extra}>"
            case builtin.MemRefType() | builtin.UnrankedMemRefType():
                given = [getattr(container, "layout", None), type.memory_space]
                extras = [f", {self.without_default_type(a)}" for a in given if a is not None]
                return f"memref<{self._shape_and_element(container)}{''.join(extras)}>"
            case builtin.VectorType():
                flags = type.scalable or [False] * type.rank
                sizes = [f"[{n}]x" if scaled else f"{n}x" for n, scaled in zip(type.shape, flags)]
                return f"vector<{''.join(sizes)}{self.attribute(container.element_type)}>"
            case builtin.ComplexType():
                return f"complex<{self.attribute(container.element_type)}>"
            case builtin.TupleType(types):
                return f"tuple<{self.types(types)}>"
            case _:
                return _mnemonic(type)

    def _shape_and_element(self, type: ShapedType) -> str:
        sizes = self.dimensions(type.shape) if type.has_rank else "*x"
        return sizes + self.attribute(type.element_type)

    def _builtin_attribute(self, attribute: Any) -> str:
        match attribute:
            case SymbolRefAttr(root, nested):
                return "::".join(map(symbol, (root, *nested)))
            case builtin.ArrayAttr(elements):
                return f"[{', '.join([self.without_default_type(item) for item in elements])}]"
            case builtin.DictionaryAttr(entries):
                return self.dictionary(entries)
            case builtin.DenseArrayAttr(data, element):
                items = ": " + ", ".join(spell_packed(data, element)) if data else ""
                return f"array<{self.attribute(element)}{items}>"
            case BaseDenseAttr():
                dense = cast(BaseDenseAttr, attribute)
                return _ELIDED if self._is_elided(dense) else f"dense<{self._elements(dense)}>"
            case builtin.SparseElementsAttr(indices, values):
                if self._is_elided(indices) or self._is_elided(values):
                    return _ELIDED
                body = f"{spell_elements(indices)}, {self._elements(values)}"
                return f"sparse<{body if len(indices) else ''}>"
            case builtin.DenseResourceAttr(resource):
                return f"dense_resource<{self._aliases.resource_name(resource)}>"
            case builtin.IntegerSet():
                return f"affine_set<{spell_set(attribute)}>"
            case AffineExpr():
                return spell_expr(attribute)
            case builtin.StridedLayoutAttr(strides, offset):
                *steps, start = ["?" if n is None else str(n) for n in (*strides, offset)]
                return f"strided<[{', '.join(steps)}]{'' if offset == 0 else f', offset: {start}'}>"
            case builtin.DistinctAttr(referenced):
                body = "" if isinstance(referenced, UnitAttr) else self.attribute(referenced)
                return f"distinct[{self._aliases.distinct_number(attribute)}]<{body}>"
            case _:
                return _mnemonic(attribute)

    def _is_elided(self, elements: BaseDenseAttr) -> bool:
        limit = self.options.elide_elements_above
        return limit is not None and not elements.is_splat and len(elements) > limit

    def _elements(self, elements: BaseDenseAttr) -> str:
        limit = self.options.hex_elements_above
        is_long = limit is not None and not elements.is_splat and len(elements) > limit >= 0
        if not (is_long and isinstance(elements, DenseElementsAttr)):
            return spell_elements(elements)

        def digits() -> Iterable[str]:
            return hex_of_elements(elements, self._source, self._booleans_as_bytes)

        return f'"0x{self._aliases.late(digits)}"'

    def _place(self, location: Location) -> str:
        """What stands within `loc(...)`."""
        if self._is_aliased(location):
            return self._aliases.use(location, bare=True)
        return self._place_in_full(location)

    def _place_in_full(self, location: Location) -> str:
        match location:
            case FileLineColLoc(file, line, column, end_line, end_column):
                start = f"{quote(file)}:{line}:{column}"
                if end_line not in (None, line):
                    return f"{start} to {end_line}:{end_column}"
                return start if end_column in (None, column) else f"{start} to :{end_column}"
            case NameLoc(name, UnknownLoc()):
                return quote(name)
            case NameLoc(name, child):
                return f"{quote(name)}({self._place(child)})"
            case CallSiteLoc(callee, caller):
                return f"callsite({self._place(callee)} at {self._place(caller)})"
            case FusedLoc(locations, metadata):
                extra = "" if metadata is None else f"<{self.attribute(metadata)}>"
                return f"fused{extra}[{', '.join([self._place(part) for part in locations])}]"
            case UnknownLoc():
                return "unknown"
            case _:
                return self._bare(location)


@cache
def _speller_of(cls: type[Attribute]) -> Callable[[AttributePrinter, Any], str]:
    """Chosen once for each class, as a failed class pattern costs as much as spelling a number."""
    spellers: dict[Any, Callable[[AttributePrinter, Any], str]] = {
        IntegerAttr: AttributePrinter._integer,
        FloatAttr: lambda _, attribute: spell_float(attribute.value),
        StringAttr: lambda _, attribute: quote(attribute.value),
        builtin.AffineMap: lambda _, map: f"affine_map<{spell_map(map)}>",
        builtin.OpaqueType | OpaqueAttr: AttributePrinter._opaque_symbol,
        Type: AttributePrinter._builtin_type,
        Location: lambda printer, location: f"loc({printer._place_in_full(location)})",
        Attribute: AttributePrinter._builtin_attribute,
    }
    if "." in cls.mnemonic:
        return AttributePrinter._declared_symbol
    return next(spell for kind, spell in spellers.items() if issubclass(cls, kind))


def _suffix_type(attribute: Any) -> Type | None:
    """The type that is written after an attribute, if there is one."""
    if not isinstance(attribute, (StringAttr, TypedAttr)):
        return None
    if (type := cast(Any, attribute).type) is None:
        return None
    is_bool = type is builtin.i1 and isinstance(attribute, IntegerAttr)
    return None if is_bool or isinstance(type, NoneType) else type


def _dialect_symbol(attribute: Attribute, dialect: str, body: str) -> str:
    prefix = "!" if isinstance(attribute, Type) else "#"
    if _is_pretty_body(body):
        return f"{prefix}{dialect}.{body}"
    return f"{prefix}{dialect}<{body}>"


def _mnemonic(attribute: Attribute) -> str:
    """A class that was declared without `name=` has no syntax, but errors must still show it."""
    return attribute.mnemonic or repr(attribute)
