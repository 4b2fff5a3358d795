"""Describes a dialect that is declared in Python as IRDL, and notes what that leaves out."""

from __future__ import annotations

import typing
from collections.abc import Iterable, Iterator, Sequence
from enum import Enum, Flag
from typing import Any, Literal, TypeAlias, get_args, get_origin

from pyir.dialects.builtin import ModuleOp, codec_for
from pyir.ir import (
    Attribute,
    Block,
    DiagnosticError,
    Exactly,
    Op,
    Operation,
    Region,
    SymbolRefAttr,
    Terminator,
    Type,
    Value,
    registry,
)
from pyir.ir.attributes import attributes_within
from pyir.ir.constraints import class_of, describe, hints_of, is_union, sole_member, split_annotated
from pyir.ir.declarations import REQUIRED, fields_of, own_methods
from pyir.ir.schema import Arity, Field

from . import ops
from .bases import DynamicAttr
from .builtin_names import BASES
from .constraints import is_singleton
from .layout import WIDTH, snake_case, unused_name
from .ops import Variadicity
from .variables import Arguments, Blocks, Same

_HELD_BY_MLIR_OPT = {
    "affine", "arith", "builtin", "cf", "func", "gpu", "irdl", "linalg", "memref", "ml_program",
    "nvvm", "rocdl", "scf", "shape", "sparse_tensor", "spirv", "tensor", "tosa", "transform",
    "vector", "xevm",
}  # fmt: skip
"""mlir-opt aborts when an IRDL file defines one of these names."""

_Handle: TypeAlias = Value[ops.AttributeType]
_Option: TypeAlias = Op[ops.AttributeType]

_VARIADICITIES = {Arity.ONE: Variadicity.SINGLE, Arity.OPTIONAL: Variadicity.OPTIONAL}
_SAMPLES: dict[object, object] = {int: 0, float: 0.0, bool: True, str: "", Sequence: ()}
"""A value of each plain type, to learn from its codec which attribute stores it."""


def _irdl_name(name: str, taken: set[str]) -> str:
    stem = name if ops.is_valid_name(name) else snake_case(name)
    taken.add(found := stem if stem and stem not in taken else unused_name(stem, taken, lead="n"))
    return found


def _members(table: dict[str, Any], dialect: str) -> dict[str, Any]:
    prefix = f"{dialect}."
    return {name.removeprefix(prefix): table[name] for name in table if name.startswith(prefix)}


class _Dialect:
    def __init__(self, dialect: str, name: str) -> None:
        self.name = name
        self.classes: dict[Any, str] = {}
        """The symbol of each op, type and attribute. In IRDL they share one table."""
        self.notes: dict[str, dict[str, None]] = {}
        """For each thing that IRDL cannot express, the definitions that it concerns."""
        taken: set[str] = set()
        for table in (registry.types, registry.attributes, registry.operations):
            for short_name, cls in _members(table, dialect).items():
                symbol = self.classes[cls] = _irdl_name(short_name, taken)
                if symbol != short_name:
                    self.note("names that IRDL refuses are changed", f"{short_name} to {symbol}")

    def note(self, loss: str, subject: str) -> None:
        self.notes.setdefault(loss, {})[subject] = None

    def reference(self, cls: Any) -> SymbolRefAttr:
        return SymbolRefAttr(self.name, [self.classes[cls]])


class _Definition:
    def __init__(self, dialect: _Dialect, cls: Any) -> None:
        self.dialect, self.cls, self.block = dialect, cls, Block()
        self.variables: dict[object, _Handle] = {}
        self.names: set[str] = set()

    def note(self, loss: str, part: str = "") -> None:
        self.dialect.note(loss, self.dialect.classes[self.cls] + (part and f".{part}"))

    def build(self) -> Operation:
        cls, root = self.cls, Operation if issubclass(self.cls, Operation) else Attribute
        checks = (m for name in ("check", "check_types") for m in own_methods(cls, name, root))
        is_checked = any(check.__module__ != DynamicAttr.__module__ for check in checks)
        if is_checked or (root is Operation and cls.schema.infers):
            self.note("checks written in Python are left out")
        if root is Operation:
            self._operation()
        else:
            self._parameters()
        kind = ops.TypeOp if issubclass(cls, Type) else ops.AttributeOp
        kind = ops.OperationOp if root is Operation else kind
        return kind(self.dialect.classes[cls], Region(self.block))

    def _parameters(self) -> None:
        fields = {name: hints_of(self.cls)[name] for name in fields_of(self.cls)}
        if fields and not issubclass(self.cls, DynamicAttr):
            self.note("parameters are written as whole attributes, between commas")
        # Unlike an op's, the type variables of a type or attribute do not tie its fields together.
        unbound = {name: getattr(hint, "__bound__", None) or hint for name, hint in fields.items()}
        values = [self._stored(hint, name) for name, hint in unbound.items()]
        if values:
            self.block.append(ops.ParametersOp(values, self._names(list(fields))))

    def _operation(self) -> None:
        schema = self.cls.schema
        listings: list[Operation] = []
        for kind, fields in ((ops.OperandsOp, schema.operands), (ops.ResultsOp, schema.results)):
            if fields:
                counts = [_VARIADICITIES.get(f.arity, Variadicity.VARIADIC) for f in fields]
                values = [self._group(field) for field in fields]
                names = self._names([field.mlir_name for field in fields])
                listings.append(kind(values, names, ops.VariadicityArrayAttr(counts)))
                if self.cls.equal_variadic_sizes and counts.count(Variadicity.VARIADIC) > 1:
                    self.note("groups of equal length need segment sizes")
        required: list[Field] = []
        for field in schema.properties:
            if field.default is REQUIRED and field.arity is Arity.ONE:
                required.append(field)
            elif field.name != "opaque_properties":
                self.note("optional attributes are not declared", field.mlir_name)
        if required:
            values = [self._stored(field.hint, field.mlir_name) for field in required]
            listings.append(ops.AttributesOp(values, [field.mlir_name for field in required]))
        if schema.regions:
            regions = [self._region(field) for field in schema.regions]
            names = self._names([field.mlir_name for field in schema.regions])
            listings.append(ops.RegionsOp(regions, names))
        if schema.successors or issubclass(self.cls, Terminator):
            self.note("an op cannot end a block or have successors")
        for listing in listings:
            self.block.append(listing)

    def _names(self, names: Sequence[str]) -> list[str]:
        return [_irdl_name(name, self.names) for name in names]

    def _group(self, field: Field) -> _Handle:
        is_many = field.arity in (Arity.MANY, Arity.NESTED)
        is_tied = sole_member(field.hint) or isinstance(field.hint, typing.TypeVar)
        if is_many and not is_tied:
            self.note("all values of a variadic must have one type", field.mlir_name)
        return self._constraint(field.hint, field.mlir_name)

    def _region(self, field: Field) -> Value[ops.RegionType]:
        region = ops.RegionOp()
        for extra in field.extras:
            if isinstance(extra, Blocks) and not extra.or_fewer:
                region.update(block_count=extra.count)
            elif isinstance(extra, Arguments):
                arguments = [self._constraint(hint, field.mlir_name) for hint in extra.hints]
                region.update(arguments=arguments, has_arguments=True)
        if field.arity is not Arity.ONE:
            self.note("a list of regions must have exactly one", field.mlir_name)
        return self.block.append(region)

    def _stored(self, hint: Any, part: str) -> _Handle:
        """The constraint on the attribute that stores a property or parameter."""
        cls = class_of(hint)
        if hint is Type:
            return self.block.append(ops.BaseOp(base_name="#builtin.type"))
        if issubclass(cls, Attribute):
            return self._constraint(hint, part)
        samples = list(cls) if issubclass(cls, Enum) else [_SAMPLES.get(cls)]
        samples = list(get_args(hint)) if get_origin(hint) is Literal else samples
        try:
            stored = [codec_for(hint).to_attribute(each) for each in samples if each is not None]
        except (TypeError, DiagnosticError):  # Only its own syntax can store it.
            stored = []
        if not (stored and stored[0]) or (type(stored[0]) is self.cls):
            self.note("any attribute is admitted", part)
            return self.block.append(ops.AnyOp())
        is_closed = get_origin(hint) is Literal or issubclass(cls, Enum)
        if is_closed and not (issubclass(cls, Flag) or stored[0].mnemonic):
            return self._either([ops.IsOp(each) for each in stored if each])
        return self._constraint(type(stored[0]), part)

    def _constraint(self, hint: Any, part: str) -> _Handle:
        inner, extras = split_annotated(hint)
        marks = (extra.name for extra in extras if isinstance(extra, Same))
        variable = inner if isinstance(inner, typing.TypeVar) else next(marks, None)
        if variable in self.variables:
            return self.variables[variable]
        options = list(self._options(hint, part))
        value = self._either(options)
        if variable:
            self.variables[variable] = value
        return value

    def _either(self, options: Sequence[_Option]) -> _Handle:
        """mlir-opt takes only alternatives that it can tell apart by their class."""
        by_base: dict[object, _Option] = {}
        for op in options:
            if isinstance(op, ops.AnyOp):
                return self.block.append(op)
            base = getattr(op, "base_ref", None) or getattr(op, "base_type", None)
            key = base or op.fingerprint()
            by_base[key] = ops.BaseOp(base) if base and key in by_base else op
        placed = [self.block.append(op) for op in by_base.values()]
        return placed[0] if len(placed) == 1 else self.block.append(ops.AnyOfOp(placed))

    def _options(self, hint: Any, part: str) -> Iterator[_Option]:
        inner, extras = split_annotated(hint)
        exact = next((extra.only for extra in extras if isinstance(extra, Exactly)), None)
        if isinstance(exact, Attribute) and not any(
            map(_is_of_dialect, attributes_within([exact]))
        ):
            yield ops.IsOp(exact)
            return
        if any(map(callable, extras)):
            self.note(f"a wider constraint stands for {describe(hint)}", part)
        if isinstance(inner, typing.TypeVar):
            yield from self._options(inner.__bound__ or Attribute, part)
        elif is_union(inner):
            for option in get_args(inner):
                yield from self._options(option, part) if option is not type(None) else ()
        else:
            yield from self._instances(inner, part)

    def _instances(self, hint: Any, part: str) -> Iterator[_Option]:
        cls, arguments = class_of(hint), get_args(hint)
        if cls in self.dialect.classes and arguments:
            given = dict(zip(cls.__parameters__, arguments))
            hints = [given.get(hints_of(cls)[name], Attribute) for name in fields_of(cls)]
            values = [self._constraint(each, part) for each in hints]
            yield ops.ParametricOp(self.dialect.reference(cls), values)
            return
        found: list[_Option] = [
            ops.IsOp(base()) if is_singleton(base) else ops.BaseOp(base_name=name)
            for name, base in BASES.items()
            if issubclass(base, cls)
        ]
        own = (each for each in self.dialect.classes if issubclass(each, cls))
        found += [ops.BaseOp(self.dialect.reference(each)) for each in own]
        if cls in (Attribute, Type) or not found:
            found = [ops.AnyOp()]
        if (arguments or isinstance(found[0], ops.AnyOp)) and cls not in (Attribute, Type):
            self.note(f"a wider constraint stands for {describe(hint)}", part)
        yield from found


def _is_of_dialect(attribute: Attribute) -> bool:
    return "." in attribute.mnemonic


def _comment(loss: str, subjects: Iterable[str]) -> str:
    from textwrap import fill

    text = " ".join(f"{loss}: {', '.join(subjects)}".split())
    return fill(text, WIDTH, initial_indent="// - ", subsequent_indent="//   ")


def export_dialect(dialect: str, name: str | None = None) -> str:
    """The dialect as IRDL, under `name`. Comments at the top say what IRDL cannot express."""
    if not registry.is_registered_dialect(dialect):
        hint = registry.did_you_mean(dialect, registry.dialect_names())
        raise DiagnosticError(f"there is no dialect '{dialect}'{hint}")
    usable = f"pyir_{dialect}" if dialect in _HELD_BY_MLIR_OPT else _irdl_name(dialect, set())
    exported = _Dialect(dialect, name or usable)
    if exported.name != dialect and not name:
        exported.note("mlir-opt refuses the dialect's name", f"{dialect} is {exported.name} here")
    definitions = [_Definition(exported, cls).build() for cls in exported.classes]
    root = ModuleOp.of([ops.DialectOp(exported.name, Region(Block(ops=definitions)))])
    root.verify()
    comments = [_comment(loss, subjects) for loss, subjects in exported.notes.items()]
    heading = ["// Where this differs from the dialect in Python:"] if comments else []
    return "\n".join([*heading, *comments, str(root), ""])
