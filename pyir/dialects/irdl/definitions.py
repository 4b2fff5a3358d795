"""Reads the ops of an IRDL file into definitions whose constraints are in normal form."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from enum import EnumType
from typing import Any, NamedTuple

from pyir.dialects.builtin import EnumAttr
from pyir.dialects.builtin.enums import codec_of_enum
from pyir.dialects.builtin.properties import OPERAND_SIZES, RESULT_SIZES
from pyir.ir import Attribute, Operation, Type, Value, VerifyError, registry, require
from pyir.ir.verifier import locate

from . import ops, predicates
from .builtin_names import BASES
from .constraints import (
    ANY_TYPE,
    ANYTHING,
    Constraint,
    OwnClass,
    all_of,
    any_of,
    exactly,
    instance_of,
)
from .cpp import Translation
from .ops import Variadicity, is_from_tablegen
from .tablegen import OR_FEWER, VARIADIC
from .variables import Same

MAX_DEPTH, MAX_SIZE = 12, 5000


class Member(NamedTuple):
    name: str
    constraint: Constraint
    variadicity: Variadicity = Variadicity.SINGLE


class RegionMember(NamedTuple):
    name: str
    arguments: list[Constraint] | None
    block_count: int | None
    or_fewer: bool
    is_variadic: bool


class OpDefinition(NamedTuple):
    name: str
    from_tablegen: bool
    operands: list[Member]
    attributes: list[Member]
    results: list[Member]
    regions: list[RegionMember]


class Definitions:
    """All that one verified file defines."""

    def __init__(self, root: Operation) -> None:
        self.dialects = list(root.walk(ops.DialectOp))
        self.open_dialects = {op.sym_name for op in self.dialects if is_from_tablegen(op)}
        """Those with types or attributes that the file may not know of."""
        self.unchecked: dict[str, ops.CPredOp] = {}
        """The first use of each predicate that is not wholly understood."""
        self.classes: list[OwnClass] = []
        self._bases: dict[Operation, Constraint] = {}
        self._predicates: dict[str, Constraint] = {}
        self._by_cpp_name: dict[str, Constraint] = {}
        self._declare_classes(root)
        for op, base in self._bases.items():
            if isinstance(cls := base[0].cls, OwnClass) and isinstance(op, ops.Definition):
                members = _Body(self, op).members(ops.ParametersOp)
                cls.parameters = {name: constraint for name, constraint, _ in members}
        self.ops = [_Body(self, op).definition() for op in root.walk(ops.OperationOp)]

    def _declare_classes(self, root: Operation) -> None:
        taken: set[str] = set()
        for op in root.walk(ops.Definition):
            name = _full_name(op)
            if op.sigil + name in taken:
                raise op.error(f"defines '{op.sigil}{name}' a second time")
            taken.add(op.sigil + name)
            if not op.sigil:
                continue
            is_verbatim = is_from_tablegen(op) and not op.listings
            if not (base := is_verbatim and _registered(op.sigil + name)):
                cls = OwnClass(name, Type if op.sigil == "!" else Attribute, is_verbatim)
                cls.parameters = {n: ANYTHING for listing in op.listings for n in listing.names}
                self.classes.append(cls)
                base = instance_of(cls)
            self._bases[op] = base
            self._by_cpp_name[_squashed(name + ("Type" if op.sigil == "!" else "Attr"))] = base

    def base(self, op: ops.BaseOp, is_attribute: bool) -> Constraint:
        if op.base_ref:
            return self._bases[ops.resolve(op, op.base_ref)]
        name, is_sketch = op.base_name or "", is_from_tablegen(op)
        if is_sketch and is_attribute and name.startswith("!builtin."):
            name = "#" + name[1:]  # tblgen-to-irdl gives attributes the sigil of types.
        if name in BASES:
            return instance_of(BASES[name])
        if found := _registered(name):
            return found
        dialect = name[1:].partition(".")[0]
        if not is_sketch or dialect == "builtin":
            what = "type" if name[0] == "!" else "attribute"
            hint = registry.did_you_mean(name, BASES)
            raise VerifyError(f"no registered {what} with name {name}{hint}")
        self.open_dialects.add(dialect)
        return _by_name(name)

    def parametric(self, op: ops.ParametricOp, arguments: list[Constraint]) -> Constraint:
        cls = self._bases[ops.resolve(op, op.base_type)][0].cls
        count = len(cls.parameters) if isinstance(cls, OwnClass) else 0
        given = len(arguments)
        require(given == count, f"gives {given} parameters, but '{op.base_type}' has {count}")
        return instance_of(cls, *arguments)

    def predicate(self, op: ops.CPredOp) -> Constraint:
        if op.pred not in self._predicates:
            found = Translation(op.pred, lambda name: self._by_cpp_name.get(_squashed(name)))
            constraint = found.constraint
            if found.gaps:
                self.unchecked[op.pred] = op
                constraint = constraint.where(predicates.Unchecked, " ".join(op.pred.split()))
            if "quant::" in op.pred:
                self.open_dialects.add("quant")
            self._predicates[op.pred] = constraint
        return self._predicates[op.pred]


class _Body:
    """The constraints of one definition. One that is used twice is a variable."""

    def __init__(self, file: Definitions, op: ops.Definition) -> None:
        self.file, self.op = file, op
        self.from_tablegen = is_from_tablegen(op)
        self.constraints: dict[Value, Constraint] = {}
        self.labels: dict[Value, str] = {}
        """For each constraint that is in use, the name of a part that it applies to."""
        self.repeated: set[Value] = set()
        self.of_attributes: set[Value] = set()
        for listing in op.listings:
            self._trace(listing)
        variables: set[str] = set()
        for each in op.body.ops:
            if each.results and (value := each.results[0]) in self.labels:
                try:
                    constraint = self._constraint(each)
                    _check_size(constraint)
                except VerifyError as error:
                    raise locate(error, each) from None
                if value in self.repeated and not constraint.is_determined:
                    label = self.labels[value]
                    label += f"_{len(variables)}" * (label in variables)
                    variables.add(label)
                    constraint = constraint.where(Same, label)
                self.constraints[value] = constraint

    def _trace(self, listing: ops.Listing) -> None:
        for name, root, kind in zip(listing.names, listing.args, listing.kinds):
            # In IRDL a variadic's values all have one type. TableGen has no such rule.
            if kind is Variadicity.VARIADIC and not self.from_tablegen:
                self.repeated.add(root)
            pending: list[Value] = [root]
            while pending:
                value = pending.pop()
                source = value.producer
                if source is None or source.block is not listing.block:
                    raise listing.error("uses a constraint from outside its definition")
                if value in self.labels:
                    self.repeated.add(value)
                if value not in self.labels or isinstance(source, ops.RegionOp):
                    self.labels[value] = name if source.operands or value is root else "element"
                    pending += source.operands
                if isinstance(listing, ops.AttributesOp):
                    self.of_attributes.add(value)

    def _constraint(self, op: Operation) -> Constraint:
        parts = [self.constraints[value] for value in op.operands]
        match op:
            case ops.AnyOp() | ops.RegionOp():
                return ANYTHING
            case ops.IsOp(expected):
                return exactly(expected)
            case ops.BaseOp():
                return self.file.base(op, op in self.of_attributes)
            case ops.ParametricOp():
                return self.file.parametric(op, parts)
            case ops.AnyOfOp():
                return any_of(parts)
            case ops.AllOfOp():
                return all_of(parts)
            case ops.CPredOp():
                return self.file.predicate(op)
            case _:
                raise VerifyError("is not a constraint")

    def _entries(self, kind: type[ops.Listing]) -> Iterator[tuple[str, Value, Variadicity]]:
        for listing in self.op.listings:
            if isinstance(listing, kind):
                if not all(listing.names):
                    raise listing.error(f"has a nameless {listing.noun}")
                yield from zip(listing.names, listing.args, listing.kinds)

    def members(self, kind: type[ops.Listing], within: Constraint = ANYTHING) -> list[Member]:
        entries = {name: (value, count) for name, value, count in self._entries(kind)}
        return [
            Member(name, self.constraints[value] & within, count)
            for name, (value, count) in entries.items()
        ]

    def _region(self, name: str, op: Any) -> RegionMember:
        arguments = [self.constraints[value] & ANY_TYPE for value in op.arguments]
        marks = op.attributes
        return RegionMember(
            name,
            arguments if op.has_arguments else None,
            op.block_count,
            OR_FEWER in marks,
            VARIADIC in marks,
        )

    def definition(self) -> OpDefinition:
        attributes = self.members(ops.AttributesOp)
        return OpDefinition(
            _full_name(self.op),
            self.from_tablegen,
            self.members(ops.OperandsOp, ANY_TYPE),
            [each for each in attributes if each.name not in (OPERAND_SIZES, RESULT_SIZES)],
            self.members(ops.ResultsOp, ANY_TYPE),
            [self._region(name, value) for name, value, _ in self._entries(ops.RegionsOp)],
        )


def _check_size(constraint: Constraint) -> None:
    level, size = [constraint], 0
    for _ in range(MAX_DEPTH):
        cases = [case for each in level for case in each]
        size += sum(1 + len(case.tests) for case in cases)
        require(size <= MAX_SIZE, f"is too large: a constraint may have {MAX_SIZE} parts at most")
        level = [argument for case in cases for argument in case.arguments]
        tested = (part for case in cases for test in case.tests for part in test.arguments or ())
        level += [part for part in tested if isinstance(part, Constraint)]
    require(not level, f"is nested more than {MAX_DEPTH} deep")


def _full_name(op: ops.Definition) -> str:
    dialect = op.enclosing(ops.DialectOp)
    assert dialect
    return f"{dialect.sym_name}.{op.short_name}"


def _squashed(name: str) -> str:
    """Equates `vector::IteratorTypeAttr` and `vector.iterator_type` + `Attr`."""
    dialect, _, rest = name.lower().replace("_", "").partition(".")
    return f"{dialect}.{rest.replace('.', '').removeprefix(dialect)}"


def _by_name(name: str) -> Constraint:
    return (ANY_TYPE if name[0] == "!" else ANYTHING).where(predicates.named, name[1:])


def _registered(name: str) -> Constraint | None:
    """The type or attribute of that name that pyir has; by its class, if that can be imported."""
    cls = (registry.find_type if name[0] == "!" else registry.find_attribute)(name[1:])
    if cls is None:
        return None
    is_bundled = cls.__module__.startswith("pyir.dialects.")
    members = vars(sys.modules[cls.__module__]) if is_bundled else {}
    if members.get(cls.__name__) is cls:
        return instance_of(cls)
    enums: list[Any] = [each for each in members.values() if isinstance(each, EnumType)]
    for enum in enums:
        if enum.__members__ and codec_of_enum(enum).attribute_class is cls:
            return instance_of(EnumAttr, instance_of(enum))
    return _by_name(name)
