"""A conversion pattern for the ops that only carry values around: calls, branches, loops."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from pyir.dialects.builtin import FunctionLike
from pyir.ir import Operation, Type, types_of
from pyir.ir.schema import Arity, Field

from .driver import ConversionRewriter
from .type_converter import TypeConverter


def retype(op: Operation, rewriter: ConversionRewriter) -> Operation | None:
    """Keeps `op`, with converted operands, results, block arguments and signature.

    A value may become several wherever the op takes any number. List this pattern last.
    """
    types, schema = rewriter.types, op.schema
    if types.is_legal(op):
        return None
    for region in op.regions:
        rewriter.convert_region(region)
    if isinstance(op, FunctionLike):
        signature = op.function_type
        _spread_attributes(op, signature.inputs, signature.results, types)
        op.update(function_type=types.convert_one(signature))
    elif "arg_attrs" in op.properties:
        _spread_attributes(op, types_of(getattr(op, "arguments", ())), op.result_types, types)
    if changed := {
        field.name: _converted_operands(field, getattr(op, field.name), rewriter)
        for field in schema.operands
        if not all(types.keeps(value.type) for value in field.members(op))
    }:
        op.update(**changed)
    if all(map(types.keeps, op.result_types)):
        return op
    fields = [getattr(op, field.name) for field in (*schema.operands, *schema.successors)]
    for field in schema.regions:
        regions = tuple([region.take() for region in field.members(op)])
        fields.append(regions if field.arity is Arity.MANY else next(iter(regions), None))
    fields += op.properties.values()
    fields += [_converted_results(field, op, types) for field in schema.results]
    new = op.assemble(*fields)
    new.attributes.update(op.attributes)
    return new


def _converted_operands(field: Field, held: Any, rewriter: ConversionRewriter) -> Any:
    if field.arity is Arity.NESTED:
        return [rewriter.all_values(group) for group in held]
    return rewriter.all_values(held) if field.arity is Arity.MANY else rewriter.value(held)


def _converted_results(field: Field, op: Operation, types: TypeConverter) -> Any:
    old = [value.type for value in field.members(op)]
    if field.arity is Arity.MANY:
        return types.convert_all(old)
    return types.convert_one(old[0]) if old else None


def _spread_attributes(
    op: Any, arguments: Sequence[Type], results: Sequence[Type], types: TypeConverter
) -> None:
    """Gives each new argument and result the attributes of the one that it came from."""
    for name, old in ("arg_attrs", arguments), ("res_attrs", results):
        if given := getattr(op, name, None):
            op.update(**{name: types.spread(given, old)})
