"""Checks an op against its declaration. What depends on types alone is checked once per mix."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

from .attributes import Attribute
from .codegen import Code
from .constraints import condition, describe
from .declarations import own_methods
from .diagnostics import VerifyError, require
from .schema import Arity, Field, Kind, Schema
from .values import Value

_ONE, _PROPERTY = Arity.ONE, Kind.PROPERTY  # Reaching an enum's member is slow in Python 3.11.


def _subjects(op: Any, field: Field) -> Iterable[Any]:
    """What the hint of `field` constrains: a property's value, or the type of each value."""
    if field.kind is _PROPERTY:
        return (getattr(op, field.name),)
    types: list[Any] = []
    for member in field.members(op) if field.arity is not _ONE else (_sole(op, field),):
        value: Any = member
        if not isinstance(member, Value):
            raise VerifyError(f"operand '{field.mlir_name}' must be a value, not {member!r}")
        types.append(value.type)
    return types


def _sole(op: Any, field: Field) -> Any:
    return op if field.is_self else getattr(op, field.name)


def _show(subject: object) -> str:
    return f"'{subject}'" if isinstance(subject, Attribute) else repr(subject)


def check_fields(op: Any, fields: Iterable[Field]) -> None:
    """Raises at the first field that misses its constraint, or disagrees on a type variable."""
    bound: dict[Any, tuple[Field, object]] = {}
    mismatch = None
    for field in fields:
        for subject in _subjects(op, field):
            if not field.admits(subject):
                what = f"{field.kind.name.lower()} '{field.mlir_name}'"
                raise VerifyError(f"{what} must be {describe(field.hint)}, not {_show(subject)}")
            for variable, path in field.variables if subject is not None else ():
                part = subject
                for name in path:
                    part = getattr(part, name)
                first, wanted = bound.setdefault(variable, (field, part))
                if part is not wanted and not mismatch:
                    mismatch = (
                        f"requires the same type for '{first.mlir_name}' and "
                        f"'{field.mlir_name}', not {_show(wanted)} and {_show(part)}"
                    )
    if mismatch:
        raise VerifyError(mismatch)


def check_inferred_types(op: Any) -> None:
    inferred = [op.infer_type()] if hasattr(op, "infer_type") else list(op.infer_types())
    if op.schema.has_segments(fields := op.schema.results):
        inferred = [type for field, types in zip(fields, inferred) for type in field.flatten(types)]
    actual = op.result_types
    if len(inferred) != len(actual) or not all(map(op.accepts_type, inferred, actual)):
        wanted, found = (", ".join(map(_show, types)) or "none" for types in (inferred, actual))
        raise VerifyError(f"has result type {found}, but the inferred type is {wanted}")


def _check_successors(op: Any) -> None:
    for field in op.schema.successors:
        if field.arity is Arity.MANY and (passes := field.options.passes):
            fits = len(getattr(op, passes)) == len(getattr(op, field.name))
            require(fits, f"needs one group of '{passes}' for each of '{field.name}'")
    for position, block in enumerate(op.successors):
        passed = op.successor_operands(position)
        if passed is None:
            continue
        if len(passed) != len(block.arguments):
            raise VerifyError(
                f"passes {len(passed)} operands to successor #{position}, "
                f"which takes {len(block.arguments)}"
            )
        for value, argument in zip(passed, block.arguments):
            if value.type is not argument.type:
                raise VerifyError(
                    f"passes '{value.type}' for argument #{argument.index} of successor "
                    f"#{position}, which is '{argument.type}'"
                )


def compile_verify(schema: Schema) -> Callable[[Any, set[object]], None]:
    """The op's verifier, short of its regions. `seen` holds the signatures found valid so far."""
    cls = schema.cls
    typed = [*schema.properties, *schema.operands, *schema.results]
    once = list(own_methods(cls, "check_types", object)[1:])
    always = list(own_methods(cls, "check", object)[1:])
    if schema.infers and not schema.regions:
        once.append(check_inferred_types)
    if schema.successors:
        always.insert(0, _check_successors)
    code = Code(_check_fields=check_fields, _typed=typed)
    key = ["self.__class__", *(field.types("self") for field in typed[len(schema.properties) :])]
    with code.under("def verify(self, seen):"):
        for field in schema.properties:
            stored = f"self.{field.name}"
            paths = [".".join((stored, *path)) for _, path in field.variables]
            # A constant's value is nearly always new, and only its type is of interest.
            if once and not (paths and field.arity is Arity.ONE):
                key.append(stored)
            else:
                code.add(f"if not {condition(field.hint, stored, code)}:")
                code.add(" _check_fields(self, _typed)")
                key += [f"{stored} is None or {path}" for path in paths]
        code.add(f"try: key = ({', '.join(key)},); known = key in seen")
        code.add("except (AttributeError, TypeError): _check_fields(self, _typed); raise")
        with code.under("if not known:"):
            code.add("_check_fields(self, _typed)")
            code.extend(f"{code.refer(check)}(self)" for check in once)
            code.add("seen.add(key)")
        code.extend(f"{code.refer(check)}(self)" for check in always)
    return code.define("verify")
