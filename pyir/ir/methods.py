"""Compiles the methods that an op's declaration implies, each when it is first used."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from operator import attrgetter
from typing import Any

from .attributes import exact_key, needs_exact_key
from .codegen import Code, OnFirstUse
from .constraints import condition, describe, frozen
from .declarations import INFERRED, parameter_list
from .diagnostics import VerifyError
from .schema import Arity, Field, Kind, Schema
from .signatures import check_fields, compile_verify
from .values import Result

_WIDE = 64


def _results(types: Sequence[Any], owner: Any, start: int) -> tuple[Result, ...]:
    return tuple([Result(type, owner, index) for index, type in enumerate(types, start)])


def _inferred(op: Any) -> Any:
    """Calls the op's own inference, and blames an unfit operand or property if that fails."""
    schema: Schema = op.schema
    try:
        if hasattr(op, "infer_type"):
            return (op.infer_type(),)
        return _given(schema, op.infer_types())
    except Exception:
        check_fields(op, [*schema.operands, *schema.properties])
        raise


def _given(schema: Schema, types: Sequence[Any]) -> Sequence[Any]:
    """Where sizes would be ambiguous, `result_types` and `infer_types` give one entry per field."""
    if schema.has_segments(schema.results):
        return types
    return schema.deal(schema.results, tuple(types), "result", None)


def _misfit(op: Any, name: str, value: object) -> VerifyError:
    wanted = describe(op.schema.by_name[name].annotation)
    return VerifyError(f"{name} of '{op.name}' must be {wanted}, not {value!r}")


def store_inputs(schema: Schema, sources: dict[Field, str], code: Code) -> None:
    """Adds the lines that set up `self` from source for every field but the results."""
    code.add("self.block = self._origin = self._attributes = None")
    for field in schema.fields:
        if field.kind is Kind.REGION:
            code.add(f"self.{field.name} = {field.mapped(sources[field], 'self._own({})')}")
        elif field.kind is not Kind.RESULT:
            code.add(f"self.{field.name} = {sources[field]}")


def store_results(schema: Schema, types: dict[Field, str], code: Code) -> None:
    """Adds the lines that give `self` its results; those missing from `types` are inferred."""
    code.scope.update(_Result=Result, _results=_results, _inferred=_inferred)
    types = dict(types)
    known = {field: field.types("self") for field in schema.operands}
    known |= {field: f"self.{field.name}" for field in schema.properties}
    for position, field in enumerate(schema.results):
        if field not in types:
            fixed = field.arity is Arity.ONE
            derived = schema.derive_type(field, known | types, code) if fixed else None
            if derived is None and not schema.infers:
                raise TypeError(
                    f"{schema.cls.__name__}: nothing gives the type of '{field.mlir_name}'; "
                    "declare a `type` or `result_types` field, or define infer_type(s)"
                )
            if derived is None and "_types[" not in "".join(types.values()):
                code.add("_types = _inferred(self)")
            types[field] = derived or f"_types[{position}]"
    start = "0"
    for field in schema.results:
        name, type = f"self.{field.name}", types[field]
        if field.is_self:
            code.add(f"self.type = {type}", "self.users = []", "self.name_hint = None")
        elif field.arity is Arity.MANY:
            code.add(f"{name} = _results({type}, self, {start})")
            start += f" + _len({name})"
        else:
            code.add(f"{name} = {field.mapped(type, f'_Result({{}}, self, {start})')}")
            start += " + 1" if field.arity is Arity.ONE else f" + ({name} is not None)"


def _constructor(schema: Schema) -> Callable[..., None]:
    cls = schema.cls
    code = Code(
        _INFERRED=INFERRED, _check=check_fields, _given=_given, _misfit=_misfit, _schema=schema
    )
    with code.under(f"def __init__(self, {parameter_list(cls, code)}):"):
        inputs = [field for field in schema.fields if field.kind is not Kind.RESULT]
        for field in inputs:
            if (stored := frozen(field.annotation, field.name, code)) != field.name:
                code.add(f"try: {field.name} = {stored}")
                code.add(f"except TypeError: raise _misfit(self, {field.name!r}, {field.name})")
        for field in schema.properties:
            code.add(f"if not {condition(field.hint, field.name, code)}:")
            code.add(f" raise _misfit(self, {field.name!r}, {field.name})")
        store_inputs(schema, {field: field.name for field in inputs}, code)
        given = schema.type_field
        if given is None or cls.__fields__[given].default is INFERRED:
            with code.under(f"if {given} is _INFERRED:" if given else "if True:"):
                with code.under("try:"):
                    store_results(schema, {}, code)
                code.add("except AttributeError: _check(self, _schema.operands); raise", "return")
        if given == "type":
            store_results(schema, {schema.results[0]: "type"}, code)
        elif given:
            code.add("_types = _given(_schema, result_types)")
            store_results(schema, {f: f"_types[{i}]" for i, f in enumerate(schema.results)}, code)
    return code.define("__init__")


def _assembler(schema: Schema) -> Any:
    code = Code(_new=object.__new__, _cls=schema.cls)
    sources = {field: f"_f{position}" for position, field in enumerate(schema.fields)}
    with code.under(f"def assemble({', '.join(sources.values())}):"):
        code.add("self = _new(_cls)")
        store_inputs(schema, sources, code)
        store_results(schema, {field: sources[field] for field in schema.results}, code)
        code.add("return self")
    return staticmethod(code.define("assemble"))


def _copier(schema: Schema) -> Callable[..., Any]:
    code = Code(_new=object.__new__, _cls=schema.cls)
    sources = {field: f"old.{field.name}" for field in schema.fields}
    sources |= {field: field.mapped(sources[field], "None") for field in schema.regions}
    sources |= {f: f"tuple({sources[f]})" for f in schema.operands if f.arity is Arity.MANY}
    with code.under("def copy(old):"):
        code.add("self = _new(_cls)")
        store_inputs(schema, sources, code)
        store_results(schema, {field: field.types("old") for field in schema.results}, code)
        code.add("self._attributes = old._attributes", "self.copy_location(old)", "return self")
    return code.define("copy")


class _WideOperands(list[Any]):
    """A long operand list that knows where each value stands, to replace one in O(1)."""

    __slots__ = ("positions",)

    def __init__(self, values: Sequence[Any]) -> None:
        super().__init__(values)
        self.positions: dict[Any, list[int]] = {}
        for position, value in enumerate(values):
            self.positions.setdefault(value, []).append(position)


def _remap_many(values: Sequence[Any], mapping: dict[Any, Any]) -> Sequence[Any]:
    if len(values) <= _WIDE or len(mapping) != 1:
        return tuple(map(mapping.get, values, values))
    wide = values if isinstance(values, _WideOperands) else _WideOperands(values)
    [(old, new)] = mapping.items()
    positions = wide.positions.pop(old, [])
    wide.positions.setdefault(new, []).extend(positions)
    for position in positions:
        wide[position] = new
    return wide


def _remapper(schema: Schema) -> Callable[..., None]:
    code = Code(_remap_many=_remap_many)
    with code.under("def remap(self, mapping):"):
        for field in (*schema.operands, *schema.successors):
            stored = f"self.{field.name}"
            if field.arity is Arity.MANY:
                code.add(f"{stored} = _remap_many({stored}, mapping)")
            else:
                code.add(f"{stored} = {field.mapped(stored, 'mapping.get({0}, {0})')}")
    return code.define("remap")


def _fingerprinter(schema: Schema) -> Callable[..., Any]:
    parts = ["self.__class__", "self._attributes and tuple(self._attributes.items())"]
    for field in schema.properties:
        parts.append(f"{'_exact' * needs_exact_key(field.hint)}(self.{field.name})")
    parts += [field.types("self") for field in schema.results]
    variable = [field for field in schema.operands if field.arity is not Arity.ONE]
    parts += [field.mapped(f"self.{field.name}", "0") for field in variable]
    code = Code(_exact=exact_key)
    code.add(f"def fingerprint(self): return ({', '.join(parts)})")
    return code.define("fingerprint")


def _listing(fields: Sequence[Field]) -> object:
    """The class member that gives all members of `fields` as one tuple."""
    if not fields:
        return ()
    if len(fields) > 1 and all(field.arity is Arity.ONE for field in fields):
        return property(attrgetter(*(field.name for field in fields)))
    if [(field.kind, field.arity) for field in fields] == [(Kind.RESULT, Arity.MANY)]:
        return property(attrgetter(fields[0].name))  # It is a tuple already.
    spread = (f.spread("self" if f.is_self else f"self.{f.name}") for f in fields)
    code = Code()
    code.add(f"def listing(self): return ({', '.join(spread)},)")
    return property(code.define("listing"))


DERIVED_MEMBERS: dict[str, Callable[[Any], object]] = {
    "schema": Schema,
    "__init__": lambda cls: _constructor(cls.schema),
    "assemble": lambda cls: _assembler(cls.schema),
    "fingerprint": lambda cls: _fingerprinter(cls.schema),
    "operands": lambda cls: _listing(cls.schema.operands),
    "results": lambda cls: _listing(cls.schema.results),
    "regions": lambda cls: _listing(cls.schema.regions),
    "successors": lambda cls: _listing(cls.schema.successors),
    "_copy": lambda cls: _copier(cls.schema),
    "_remap": lambda cls: _remapper(cls.schema),
    "_verify": lambda cls: compile_verify(cls.schema),
}
_PENDING = [OnFirstUse(name, make) for name, make in DERIVED_MEMBERS.items()]


def make_concrete(cls: Any, name: str) -> None:
    cls.name = name
    for member in _PENDING:
        setattr(cls, member.name, member)
