"""Converts operations to xDSL's and back, object by object."""

from __future__ import annotations

from typing import Any

from xdsl import ir as xir
from xdsl.context import Context
from xdsl.dialects import builtin as xbuiltin

from pyir.dialects.builtin import DictionaryAttr, stored_properties
from pyir.ir import (
    Argument,
    Attribute,
    Block,
    Diagnostic,
    DiagnosticError,
    Operation,
    Region,
    Severity,
    UnregisteredOp,
    registry,
    require,
)
from pyir.ir.diagnostics import Position
from pyir.parser.generic import assemble_generic

from ._xdsl_attributes import Attributes, explain
from ._xdsl_spellings import restore_dimensions, spell_for_pyir, spell_for_xdsl

_UNREGISTERED_NAME = "op_name__"
"""The attribute in which xDSL keeps the name of an op that it does not know."""


class Crossing:
    """Takes IR to xDSL and back. What returns gets the source position that it left with."""

    def __init__(self, context: Context) -> None:
        self._context, self._attributes = context, Attributes(context)
        self._origins: dict[int, tuple[object, Operation | Argument]] = {}
        """By the identity of an xDSL location, which the entry keeps alive."""
        self._mapped: dict[Any, Any] = {}
        """The counterpart of each value and block."""
        self._stand_ins: dict[Any, Any] = {}
        """For values that are used before they are defined."""

    def position(self, op: xir.Operation | None) -> Position | None:
        """Where the user wrote `op`, or else the nearest op around it."""
        while op is not None:
            known = self._origins.get(id(op.location))
            place = (
                known[1].position if known else self._attributes.from_xdsl(op.location).position()
            )
            if place:
                return place
            op = op.parent_op()
        return None

    def _define(self, old: Any, new: Any) -> None:
        self._mapped[old] = new
        if old.name_hint and xir.SSAValue.is_valid_name(old.name_hint):
            new.name_hint = old.name_hint
        if old in self._stand_ins:
            self._stand_ins.pop(old).replace_all_uses_with(new)

    # To xDSL.

    def to_xdsl(self, op: Operation) -> xir.Operation:
        regions = [self._export_region(region) for region in op.regions]
        convert, mapped, awaited = (
            self._attributes.to_xdsl,
            self._mapped,
            self._stand_ins.setdefault,
        )
        try:
            cls = self._context.get_optional_op(op.name)
            if cls is None:
                raise DiagnosticError("the xDSL context has no such op")
            properties, attributes = _properties(op), dict(op.attributes)
            spell_for_xdsl(op, cls, properties, attributes)
            new = cls.create(
                operands=[
                    mapped.get(value) or awaited(value, _dangling(convert(value.type)))
                    for value in op.operands
                ],
                result_types=[convert(value.type) for value in op.results],
                properties={name: convert(value) for name, value in properties.items()},
                attributes={name: convert(value) for name, value in attributes.items()},
                location=self._export_location(op),
                successors=[mapped[block] for block in op.successors],
                regions=regions,
            )
        except DiagnosticError as error:
            raise op.error(f"cannot cross: {error.message}") from None
        for old, result in zip(op.results, new.results):
            self._define(old, result)
        return new

    def _export_location(self, part: Operation | Argument) -> Any:
        location = self._attributes.new_location(part.location)
        self._origins[id(location)] = location, part
        return location

    def _export_region(self, region: Region) -> xir.Region:
        for block in region.blocks:
            new = self._mapped[block] = xir.Block()
            for argument in block.arguments:
                try:
                    type = self._attributes.to_xdsl(argument.type)
                    location = self._export_location(argument)
                except DiagnosticError as error:
                    raise DiagnosticError(
                        argument.diagnostic(Severity.ERROR, error.message)
                    ) from None
                self._define(argument, new.insert_arg(type, len(new.args), location))
        for block in region.blocks:
            self._mapped[block].add_ops([self.to_xdsl(op) for op in block.ops])
        return xir.Region([self._mapped[block] for block in region.blocks])

    # From xDSL.

    def from_xdsl(self, root: xir.Operation) -> Operation:
        self._mapped = {}
        op = self._import(root)
        require(not self._stand_ins, "the IR from xDSL uses a value that it does not define")
        restore_dimensions(op)
        return op

    def _import(self, op: xir.Operation) -> Operation:
        convert, mapped, awaited = (
            self._attributes.from_xdsl,
            self._mapped,
            self._stand_ins.setdefault,
        )
        name = op.op_name.data if isinstance(op, xbuiltin.UnregisteredOp) else op.name
        try:
            regions = [self._import_region(region) for region in op.regions]
            properties = {key: convert(value) for key, value in op.properties.items()}
            attributes = {
                key: convert(value)
                for key, value in op.attributes.items()
                if key != _UNREGISTERED_NAME
            }
            cls = _class_named(name)
            spell_for_pyir(cls, properties, attributes)
            new = assemble_generic(
                cls,
                [
                    mapped.get(value) or awaited(value, Argument(convert(value.type)))
                    for value in op.operands
                ],
                [mapped[block] for block in op.successors],
                DictionaryAttr(properties) if properties else None,
                regions,
                DictionaryAttr(attributes) if attributes else None,
                [convert(value.type) for value in op.results],
            )
            self._import_location(op.location, new)
        except _Refused:
            raise
        except Exception as error:
            message = f"'{name}' op cannot come from xDSL: {explain(error)}"
            raise _Refused(Diagnostic(Severity.ERROR, message, self.position(op))) from None
        for old, result in zip(op.results, new.results):
            self._define(old, result)
        return new

    def _import_location(self, location: xir.Attribute, part: Operation | Argument) -> None:
        if known := self._origins.get(id(location)):
            part.copy_location(known[1])
        else:
            part.set_location(self._attributes.from_xdsl(location))

    def _import_region(self, region: xir.Region) -> Region:
        for block in region.blocks:
            new = self._mapped[block] = Block(map(self._attributes.from_xdsl, block.arg_types))
            for old, argument in zip(block.args, new.arguments):
                self._import_location(old.location, argument)
                self._define(old, argument)
        for block in region.blocks:
            for op in block.ops:
                self._mapped[block].append(self._import(op))
        return Region(*(self._mapped[block] for block in region.blocks))


class _Refused(DiagnosticError):
    """Already names the op at fault, so the ops around that one pass it on."""


def _dangling(type: xir.Attribute) -> xir.SSAValue:
    return xir.Block(arg_types=[type]).args[0]


def _properties(op: Operation) -> dict[str, Attribute]:
    if not isinstance(op, UnregisteredOp):
        return stored_properties(op)
    given = op.opaque_properties or DictionaryAttr()
    if not isinstance(given, DictionaryAttr):
        raise DiagnosticError("xDSL needs its properties to be a dictionary")
    return dict(given.items())


def _class_named(name: str) -> type[Operation]:
    if cls := registry.find_operation(name):
        return cls
    dialect = name.partition(".")[0]
    require(not registry.is_registered_dialect(dialect), f"pyir's '{dialect}' has no such op")
    return UnregisteredOp.named(name)
