"""Converts types, attributes and locations to xDSL's and back.

Constants cross as bits, because xDSL's text loses some. Most other things cross as text.
"""

from __future__ import annotations

import math
import struct
from collections.abc import Sequence
from typing import Any

from xdsl import ir as xir
from xdsl.context import Context
from xdsl.dialect_interfaces.op_asm import OpAsmDialectInterface
from xdsl.dialects import builtin as xbuiltin
from xdsl.ir import affine as xaffine
from xdsl.ir.affine import affine_expr as xexpr
from xdsl.parser import Parser

from pyir.dialects.builtin import (
    AffineBinaryExpr,
    AffineConstant,
    AffineDim,
    AffineMap,
    ArrayAttr,
    DenseArrayAttr,
    DenseElementsAttr,
    DenseResourceAttr,
    DictionaryAttr,
    FloatAttr,
    FloatType,
    IntegerAttr,
    IntegerSet,
    IntegerType,
    Resource,
    StringAttr,
)
from pyir.dialects.builtin.packing import element_size, pack, part_type, unpack
from pyir.ir import (
    Attribute,
    CallSiteLoc,
    DiagnosticError,
    FileLineColLoc,
    FusedLoc,
    Location,
    NameLoc,
    SymbolRefAttr,
    Type,
    UnknownLoc,
    require,
)
from pyir.numeric import Float, FloatFormat
from pyir.parser import parse_attribute

_LARGEST_SPLAT = 1 << 30
"""In bytes. xDSL stores every element of a splat."""
_EMPTY_BODY = "< >"
"""xDSL drops a bare `<>` from an attribute that it does not know."""
_OPERATORS = {kind.get_token(): kind for kind in xexpr.AffineBinaryOpKind}
_DOUBLE_PRECISION = 53
_DOUBLE_INFINITY = 0x7FF << 52
_BLOBS: Any = xbuiltin.Builtin.get_interface(OpAsmDialectInterface)
"""xDSL keeps the data of all resources in this one place, as hex text."""


def explain(error: BaseException) -> str:
    """What an exception says, without the IR that xDSL or pyir would print with it."""
    said = getattr(error, "msg", None) or getattr(error, "message", None) or str(error)
    is_message = type(error).__module__.startswith(("xdsl.", "pyir."))
    return (said if is_message else f"{type(error).__name__}: {said}").removesuffix(": ").strip()


def _shortened(attribute: Attribute) -> str:
    text = str(attribute)
    return text if len(text) <= 100 else f"{text[:50]}...{text[-40:]}"


def _may_differ(attribute: Any) -> bool:
    """xDSL keeps no end of a location's range, and no splat value where there are no elements."""
    is_empty = attribute.__class__ is DenseElementsAttr and not len(attribute)
    return is_empty or isinstance(attribute, Location)


class Attributes:
    """Remembers what it has converted, in both directions."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._theirs: dict[Attribute, xir.Attribute] = {}
        self._ours: dict[int, tuple[xir.Attribute, Attribute]] = {}
        """By identity: xDSL's attributes are slow to hash, and some unequal ones compare equal."""
        self._parsed: dict[str, Attribute] = {}
        self._resources: dict[str, Resource] = {}
        self._keys: dict[Resource, str] = {}

    def to_xdsl(self, attribute: Attribute) -> Any:
        """Raises `DiagnosticError` unless the result would come back as the same attribute."""
        if (theirs := self._theirs.get(attribute)) is None:
            try:
                theirs = self._export(attribute)
                back = self.from_xdsl(theirs)
            except Exception as error:
                if isinstance(error, DiagnosticError) and error.message.startswith("xDSL "):
                    raise
                message = f"xDSL cannot hold '{_shortened(attribute)}': {explain(error)}"
                raise DiagnosticError(message) from None
            if back is not attribute and not _may_differ(attribute):
                message = f"xDSL would turn '{_shortened(attribute)}' into '{_shortened(back)}'"
                raise DiagnosticError(message)
            self._theirs[attribute] = theirs
        return theirs

    def from_xdsl(self, attribute: xir.Attribute) -> Any:
        if (known := self._ours.get(id(attribute))) is None:
            known = self._ours[id(attribute)] = attribute, self._import(attribute)
        return known[1]

    def new_location(self, location: Location) -> Any:
        """An object of its own, by which the op that gets it can be told from all others."""
        match location:
            case FileLineColLoc(file, line, column):
                numbers = xbuiltin.IntAttr(line), xbuiltin.IntAttr(column)
                return xbuiltin.FileLineColLoc(self._name(file), *numbers)
            case NameLoc(name, child):
                inner = xbuiltin.NoneAttr() if child is UnknownLoc() else self.to_xdsl(child)
                return xbuiltin.NameLoc(self._name(name), inner)
            case CallSiteLoc(callee, caller):
                return xbuiltin.CallSiteLoc(self.to_xdsl(callee), self.to_xdsl(caller))
            case FusedLoc(locations, metadata):
                extra = xbuiltin.NoneAttr() if metadata is None else self.to_xdsl(metadata)
                return xbuiltin.FusedLoc(tuple(map(self.to_xdsl, locations)), extra)
            case _:
                return xbuiltin.UnknownLoc()

    def _name(self, name: str) -> xbuiltin.StringAttr:
        known = self.to_xdsl(StringAttr(name))
        return known if isinstance(known, xbuiltin.StringAttr) else xbuiltin.StringAttr(name)

    def _export(self, attribute: Any) -> xir.Attribute:
        convert = self.to_xdsl
        match attribute:
            case IntegerAttr(value, type):
                return xbuiltin.IntegerAttr(value, convert(type))
            case FloatAttr(value, type):
                # The constructor would round, which changes some NaNs.
                return xbuiltin.FloatAttr.new((xbuiltin.FloatData(_widened(value)), convert(type)))
            case StringAttr(value, None):
                data = value.encode(errors="surrogateescape")
                is_text = data.decode(errors="ignore") == value
                return xbuiltin.StringAttr(value) if is_text else xbuiltin.BytesAttr(data)
            case SymbolRefAttr(root, nested):
                return xbuiltin.SymbolRefAttr(root, list(nested))
            case ArrayAttr(elements):
                return xbuiltin.ArrayAttr(map(convert, elements))
            case DictionaryAttr(entries):
                return xbuiltin.DictionaryAttr({name: convert(value) for name, value in entries})
            case DenseElementsAttr():
                return self._export_dense(attribute)
            case DenseArrayAttr(data, element):
                packed = _their_bytes(data, element, convert(element))
                return xbuiltin.DenseArrayBase(convert(element), xbuiltin.BytesAttr(packed))
            case DenseResourceAttr(resource, type):
                return xbuiltin.DenseResourceAttr.from_params(self._key(resource), convert(type))
            case AffineMap(dims, symbols, results):
                exprs = tuple(map(_their_expr, results))
                return xbuiltin.AffineMapAttr(xaffine.AffineMap(dims, symbols, exprs))
            case IntegerSet(dims, symbols, constraints, equalities):
                tests = tuple(map(_their_constraint, constraints, equalities))
                return xbuiltin.AffineSetAttr(xaffine.AffineSet(dims, symbols, tests))
            case Location():
                return self.new_location(attribute)
            case _:
                text = str(attribute)
                text = text.removesuffix("<>") + _EMPTY_BODY * text.endswith("<>")
                return Parser(self._context, text).parse_attribute()

    def _export_dense(self, dense: Any) -> xir.Attribute:
        part = part_type(dense.element_type)
        require(part.width <= 64, "elements may have at most 64 bits")
        data = _their_bytes(dense.data, part, self.to_xdsl(part))
        copies = len(dense) if dense.is_splat else 1
        require(copies == 1 or len(data) * copies <= _LARGEST_SPLAT, "it would fill over 1 GiB")
        elements = xbuiltin.BytesAttr(data * copies)
        return xbuiltin.DenseIntOrFPElementsAttr(self.to_xdsl(dense.type), elements)

    def _key(self, resource: Resource) -> str:
        if resource not in self._keys:
            alignment = resource.alignment.to_bytes(4, "little")
            blob = "" if resource.data is None else f"0x{(alignment + resource.data).hex().upper()}"
            key = resource.name
            if _BLOBS.lookup(key) != blob or key in self._resources:
                key = _BLOBS.declare_resource(key)
                if blob:
                    _BLOBS.parse_resource(key, blob)
            self._keys[resource], self._resources[key] = key, resource
        return self._keys[resource]

    def _import(self, attribute: Any) -> Attribute:
        convert, kind = self.from_xdsl, attribute.__class__
        if kind is xbuiltin.IntegerAttr:
            return IntegerAttr(attribute.value.data, convert(attribute.type))
        if kind is xbuiltin.FloatAttr:
            type = convert(attribute.type)
            return FloatAttr(_narrowed(attribute.value.data, type), type)
        if kind is xbuiltin.StringAttr:
            return StringAttr(attribute.data)
        if kind is xbuiltin.ArrayAttr:
            return ArrayAttr([convert(element) for element in attribute.data])
        if kind is xbuiltin.DictionaryAttr:
            return DictionaryAttr({name: convert(value) for name, value in attribute.data.items()})
        if kind is xbuiltin.DenseIntOrFPElementsAttr:
            type, element = convert(attribute.type), attribute.get_element_type()
            part = getattr(element, "element_type", element)
            return DenseElementsAttr(_our_bytes(attribute.data.data, convert(part), part), type)
        if kind is xbuiltin.DenseArrayBase:
            type = convert(attribute.elt_type)
            return DenseArrayAttr(_our_bytes(attribute.data.data, type, attribute.elt_type), type)
        if kind is xbuiltin.DenseResourceAttr:
            resource = self._resource(attribute.resource_handle.data)
            return DenseResourceAttr(resource, convert(attribute.type))
        if isinstance(attribute, xbuiltin.LocationAttr):
            return self._import_location(attribute)
        text = str(attribute)
        text = text.removesuffix(_EMPTY_BODY) + "<>" * text.endswith(_EMPTY_BODY)
        if text not in self._parsed:
            self._parsed[text] = parse_attribute(text, allow_unregistered=True)
        return self._parsed[text]

    def _import_location(self, location: xbuiltin.LocationAttr) -> Location:
        def optional(part: xir.Attribute) -> Any:
            return None if isinstance(part, xbuiltin.NoneAttr) else self.from_xdsl(part)

        match location:
            case xbuiltin.FileLineColLoc(filename=file, line=line, column=column):
                return FileLineColLoc(file.data, line.data, column.data)
            case xbuiltin.NameLoc(desc=name, location=child):
                return NameLoc(name.data, optional(child) or UnknownLoc())
            case xbuiltin.CallSiteLoc(callee=callee, caller=caller):
                return CallSiteLoc(self.from_xdsl(callee), self.from_xdsl(caller))
            case xbuiltin.FusedLoc(locations=parts, metadata=metadata):
                return FusedLoc(self.from_xdsl(parts).elements, optional(metadata))
            case _:
                return UnknownLoc()

    def _resource(self, key: str) -> Resource:
        if key not in self._resources:
            resource = self._resources[key] = Resource(key)
            if blob := bytes.fromhex((_BLOBS.lookup(key) or "")[2:]):
                resource.alignment, resource.data = int.from_bytes(blob[:4], "little"), blob[4:]
        return self._resources[key]


def _their_expr(expr: Any) -> xexpr.AffineExpr:
    """Node for node: xDSL's parser would regroup sums, and refuses products of symbols."""
    if isinstance(expr, AffineBinaryExpr):
        operands = _their_expr(expr.lhs), _their_expr(expr.rhs)
        return xexpr.AffineBinaryOpExpr(_OPERATORS[expr.spelling], *operands)
    if isinstance(expr, AffineConstant):
        return xexpr.AffineConstantExpr(expr.value)
    leaf = xexpr.AffineDimExpr if isinstance(expr, AffineDim) else xexpr.AffineSymExpr
    return leaf(expr.position)


def _their_constraint(expr: Attribute, is_equality: bool) -> xaffine.AffineConstraintExpr:
    kind = xaffine.AffineConstraintKind("==" if is_equality else ">=")
    zero = xexpr.AffineConstantExpr(0)
    return xaffine.AffineConstraintExpr(kind, _their_expr(expr), zero, canonicalize=False)


def _lies_alike(element: Type, theirs: Any) -> bool:
    """xDSL extends the sign of odd integers, and pads them to a size that C has."""
    is_odd = isinstance(element, IntegerType) and element.width % 8
    return not is_odd and theirs.compile_time_size == element_size(element)


def _their_bytes(data: bytes, element: Type, theirs: Any) -> bytes:
    if _lies_alike(element, theirs):
        return data
    values: Sequence[Any] = unpack(data, element)
    if isinstance(element, IntegerType):
        values = [theirs.get_normalized_value(value) for value in values]
    return theirs.pack(values)


def _our_bytes(data: bytes, element: Type, theirs: Any) -> bytes:
    return data if _lies_alike(element, theirs) else pack(list(theirs.iter_unpack(data)), element)


def _has_payload(value: float, format: FloatFormat) -> bool:
    return math.isnan(value) and format.has_infinity and format.precision <= _DOUBLE_PRECISION


def _widened(value: Float) -> float:
    """The double that xDSL holds for `value`. A NaN's payload goes to the top of its fraction."""
    if not _has_payload(value, format := value.format):
        return float(value)
    payload = value.bits % format.leading_bit << _DOUBLE_PRECISION - format.precision
    bits = value.is_negative << 63 | _DOUBLE_INFINITY | payload
    return struct.unpack("<d", struct.pack("<Q", bits))[0]


def _narrowed(value: float, type: FloatType) -> float:
    if not _has_payload(value, format := type.format):
        return value
    bits: int = struct.unpack("<Q", struct.pack("<d", value))[0]
    payload = (bits >> _DOUBLE_PRECISION - format.precision) % format.leading_bit
    return format.from_bits(
        format.signed_infinity(bits >> 63 == 1).bits | (payload or format.quiet_bit)
    )
