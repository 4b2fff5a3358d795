"""Understands the C++ predicates that TableGen's common constraints expand to.

Such a predicate is nearly a Python expression, so it is respelt as one and read with `ast`.
It is never run.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Callable
from typing import Any

from pyir.dialects import builtin as b
from pyir.ir import Type

from . import predicates as p
from .builtin_names import CPP_CLASSES
from .constraints import (
    ANY_TYPE,
    ANYTHING,
    Constraint,
    all_of,
    any_of,
    exactly,
    instance_of,
)

_SELF = "_self"
_RESPELLINGS = (
    (r"\s+", " "),
    (r"\$_self", _SELF),
    (r"(?<![\w:])(?:::)?(?:(?:mlir|llvm)::)*+(?=\w)", ""),
    (r"::", "."),
    (r"\[&?\]\([\w.]+ (\w+)\) \{ return ", r"(lambda \1: "),
    (r"; \}", ")"),
    (r"ArrayRef<\w+>", ""),
    (r"\b(isa|cast|hasTrait)<([\w., ]+)>", r"\1[\2]"),
    (r"&&", " and "),
    (r"\|\|", " or "),
    (r"!(?!=)", "~"),  # `~` binds as tightly as `!` does, and `not` does not.
)

_INTEGER, _INDEX, _FLOAT = map(instance_of, (b.IntegerType, b.IndexType, b.FloatType))
_SIGNLESS, _SHAPED = _INTEGER.where(b.is_signless), instance_of(b.ShapedType)
_INTEGER_ATTR = instance_of(b.IntegerAttr)
_SIGNEDNESS = {f"is{each.name.title()}Integer": each for each in b.Signedness}

_QUESTIONS = {
    **{f"is{name.upper()}": instance_of(cls) for name, cls in b.FLOAT_TYPES.items()},
    "hasRank": _SHAPED.where(p.is_ranked),
    "hasStaticShape": _SHAPED.where(p.is_static),
    "isFloat": _FLOAT,
    "isIndex": _INDEX,
    "isIntOrFloat": _INTEGER | _FLOAT,
    "isIntOrIndex": _INTEGER | _INDEX,
    "isIntOrIndexOrFloat": _INTEGER | _INDEX | _FLOAT,
    "isInteger": _INTEGER,
    "isNegative": _INTEGER_ATTR.where(p.IntegerValue, -1, method="at_most"),
    "isNonNegative": _INTEGER_ATTR.where(p.IntegerValue, 0, method="at_least"),
    "isPowerOf2": _INTEGER_ATTR.where(p.IntegerValue, method="power_of_two"),
    "isScalable": CPP_CLASSES["ScalableVectorType"],
    "isSignedInteger": _INTEGER.where(p.is_signed),
    "isSignlessIntOrFloat": _SIGNLESS | _FLOAT,
    "isSignlessIntOrIndex": _SIGNLESS | _INDEX,
    "isSignlessIntOrIndexOrFloat": _SIGNLESS | _INDEX | _FLOAT,
    "isSignlessInteger": _SIGNLESS,
    "isStrictlyPositive": _INTEGER_ATTR.where(p.IntegerValue, 1, method="at_least"),
    "isStrided": instance_of(b.MemRefType).where(p.is_strided),
    "isUnsignedInteger": _INTEGER.where(p.is_unsigned),
}
_MEASURES = {
    "getInt": (_INTEGER_ATTR, p.IntegerValue),
    "getIntOrFloatBitWidth": (_INTEGER | _FLOAT, p.Width),
    "getNumElements": (_SHAPED, p.ElementCount),
    "getRank": (_SHAPED, p.Rank),
    "getStorageTypeIntegralWidth": (CPP_CLASSES["quant.QuantizedType"], p.StorageWidth),
    "getWidth": (_INTEGER | _FLOAT, p.Width),
    "size": (instance_of(b.ArrayAttr) | instance_of(b.DenseArrayAttr), p.Length),
}
_COMPARISONS: dict[type, tuple[str, int]] = {
    ast.Eq: ("of", 0),
    ast.NotEq: ("other_than", 0),
    ast.GtE: ("at_least", 0),
    ast.Gt: ("at_least", 1),
    ast.LtE: ("at_most", 0),
    ast.Lt: ("at_most", -1),
}


class _NotUnderstoodError(Exception): ...


def _integer(node: ast.expr) -> int:
    match node:
        case ast.Constant(int(number)):
            return number
        case ast.UnaryOp(ast.USub(), ast.Constant(int(number))):
            return -number
        case _:
            raise _NotUnderstoodError


def _compared(subject: Constraint, measure: p.Measure, op: ast.cmpop, to: ast.expr) -> Constraint:
    if type(op) not in _COMPARISONS:
        raise _NotUnderstoodError
    method, offset = _COMPARISONS[type(op)]
    return subject.where(measure, _integer(to) + offset, method=method)


def _sized(question: str, width: int) -> Constraint:
    if question in _SIGNEDNESS:
        return exactly(b.IntegerType(width, _SIGNEDNESS[question]))
    if question in ("isInteger", "isFloat"):
        return _QUESTIONS[question].where(p.Width, width, method="of")
    raise _NotUnderstoodError


class Translation:
    """One predicate as a constraint. The parts that are not understood are taken to hold."""

    def __init__(self, text: str, own_class: Callable[[str], Constraint | None]) -> None:
        self.own_class = own_class
        """Finds a type or attribute of the file by its name in C++."""
        self.gaps = 0
        respelt = text
        for pattern, replacement in _RESPELLINGS:
            respelt = re.sub(pattern, replacement, respelt)
        try:
            self.constraint = self._part(ast.parse(respelt.strip(), mode="eval").body, _SELF)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            self.constraint, self.gaps = ANYTHING, 1

    def _part(self, node: ast.expr, variable: str) -> Constraint:
        try:
            return self._condition(node, variable)
        except _NotUnderstoodError:
            self.gaps += 1
            return ANYTHING

    def _condition(self, node: ast.expr, variable: str) -> Constraint:
        """What `variable` must be for `node` to hold."""
        match node:
            case ast.Name("true"):
                return ANYTHING
            case ast.Name(name) if name == variable:  # It is not null.
                return ANYTHING
            case ast.Name("false"):
                return Constraint()
            case ast.BoolOp(op, values):
                combine = all_of if isinstance(op, ast.And) else any_of
                return combine([self._part(value, variable) for value in values])
            case ast.UnaryOp(ast.Invert(), operand):
                gaps, refused = self.gaps, self._part(operand, variable)
                return ANYTHING.where(p.is_not, refused) if gaps == self.gaps else ANYTHING
            case _:
                subject, constraint = self._atom(node)
                return self._through(subject, constraint, variable)

    def _atom(self, node: ast.expr) -> tuple[ast.expr, Constraint]:
        """The expression that `node` is about, and what it asks of it."""
        match node:
            case ast.Call(ast.Subscript(ast.Name("isa"), classes), [subject]):
                return subject, self._classes(classes)
            case ast.Call(ast.Subscript(ast.Attribute(subject, "hasTrait"), trait), []):
                return subject, self._classes(trait)
            case ast.Call(ast.Lambda(ast.arguments(args=[parameter]), body), [subject]):
                return subject, self._part(body, parameter.arg)
            case ast.Call(ast.Attribute(subject, question), []) if question in _QUESTIONS:
                return subject, _QUESTIONS[question]
            case ast.Call(ast.Attribute(subject, question), [ast.Constant(int(width))]):
                return subject, _sized(question, width)
            case ast.Call(ast.Attribute(ast.Name("tosa"), "isa_tosa_shape_type"), [subject]):
                return subject, self._class("tosa.shapeType")
            case ast.Call(ast.Name("all_of"), [items, ast.Lambda(ast.arguments(args=[v]), body)]):
                return self._for_each(items, v.arg, body)
            case ast.Call(
                ast.Name("is_contained"), [ast.Set(options), ast.Call(ast.Attribute(subject, name))]
            ) if name in _MEASURES:
                measured, measure = _MEASURES[name]
                return subject, measured.where(measure, *map(_integer, options), method="of")
            case ast.Compare(
                ast.Call(ast.Attribute(subject, "getShape")), [ast.Eq()], [ast.Set(sizes)]
            ):
                return subject, _SHAPED.where(p.has_shape, *map(_integer, sizes))
            case ast.Compare(ast.Call(ast.Attribute(subject, name)), [op], [to]) if (
                name in _MEASURES
            ):
                return subject, _compared(*_MEASURES[name], op, to)
            case _:
                raise _NotUnderstoodError

    def _for_each(self, items: ast.expr, item: str, body: ast.expr) -> tuple[ast.expr, Constraint]:
        match items, body:
            case ast.Call(ast.Attribute(shaped, "getShape")), ast.Compare(
                ast.Name(name), [op], [to]
            ) if name == item:
                return shaped, _compared(_SHAPED, p.Dimensions, op, to)
            case _:
                return items, instance_of(b.ArrayAttr).where(p.each, self._part(body, item))

    def _through(self, subject: ast.expr, constraint: Constraint, variable: str) -> Constraint:
        """What `variable` must be for `subject`, which is read off it, to meet `constraint`."""
        match subject:
            case ast.Name(name) if name == variable:
                return constraint
            case ast.Call(ast.Subscript(ast.Name("cast"), classes), [inner]):
                cast = self._classes(classes)
                outer = cast & constraint
                if not outer and any(not isinstance(case.cls, type) for case in cast):
                    raise _NotUnderstoodError  # A method of a type that is kept as text.
            case ast.Call(ast.Attribute(inner, "getElementType"), []):
                element = constraint & ANY_TYPE
                arguments = [] if element == ANY_TYPE else [element]
                containers: list[Any] = [b.ShapedType, b.ComplexType]
                outer = any_of(instance_of(cls, *arguments) for cls in containers)
            case ast.Call(ast.Attribute(inner, "getType"), []):
                outer = instance_of(b.TypedAttr).where(p.has_type, constraint & ANY_TYPE)
            case ast.Call(ast.Attribute(inner, "getValue"), []):
                outer = constraint & (instance_of(Type) | _INTEGER_ATTR)
            case _:
                raise _NotUnderstoodError
        return self._through(inner, outer, variable)

    def _classes(self, node: ast.expr) -> Constraint:
        names = node.elts if isinstance(node, ast.Tuple) else [node]
        return any_of([self._class(ast.unparse(name)) for name in names])

    def _class(self, name: str) -> Constraint:
        if found := CPP_CLASSES.get(name) or self.own_class(name):
            return found
        raise _NotUnderstoodError
