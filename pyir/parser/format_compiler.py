"""Compiles an assembly format into a function that reads it.

Operands and the punctuation between them are read by one regex. What lies between and after them,
such as `, dims = [0] : (tensor<4xf32>) -> tensor<4x4xf32>`, means the same wherever it stands and
repeats throughout real files, so each distinct stretch is read once and remembered.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import cache
from itertools import groupby
from typing import TYPE_CHECKING, Any

from pyir.ir import Block, NoTerminator, Operation, SingleBlock, VerifyError, ensure_terminator
from pyir.ir.cache import stored_regex
from pyir.ir.codegen import Code
from pyir.ir.constraints import class_of, is_union, split_annotated
from pyir.ir.declarations import fields_of
from pyir.ir.methods import store_inputs, store_results
from pyir.ir.schema import Arity, Field, Kind

from .formats import (
    AttrDict,
    Custom,
    Element,
    Format,
    FunctionalType,
    Group,
    Literal,
    Oilist,
    Params,
    Ref,
    Space,
    TypeOf,
    Variable,
    format_of,
)

if TYPE_CHECKING:
    from .operations import Parser

VALUE_NAME = r"%[\w.$-]++(?:#\d++)?+"
VALUE_NAMES = rf"(?:{VALUE_NAME}(?:\s*+,\s*+{VALUE_NAME})*+)?+"
STRETCH = r"(?=(([^\n%l]{0,999}+(?:l(?!oc\()[^\n%l]{0,999}+){0,99}+)\s*+(?:[\w.$]{1,99}+|.?)))"
"""The text up to the next value, location or line end, with the token that follows it.

Reading that stops within the inner group cannot have depended on anything past the outer one.
"""
split_names = re.compile(VALUE_NAME, re.ASCII).findall


def _variable(element: Element) -> str:
    """The local that holds what `element` reads."""
    match element:
        case Variable(field=field):
            return f"v_{field.name}"
        case TypeOf(field=field):
            return f"t_{field.name}"
        case Ref(target=target):
            return _variable(target)
        case _:
            return "entries"


def _assigned(elements: Sequence[Element]) -> list[str]:
    parts = (part for element in elements for part in element.descendants())
    return [_variable(part) for part in parts if isinstance(part, (Variable, TypeOf, AttrDict))]


def _is_one_class(hint: Any) -> bool:
    """MLIR refuses another kind of type as it reads it; it leaves unions to the verifier."""
    hint = split_annotated(getattr(hint, "__bound__", hint))[0]
    kind = class_of(hint)
    return not is_union(hint) and bool(getattr(kind, "mnemonic", "") or fields_of(kind))


def _pattern(element: Element) -> str | None:
    """The regex for an element that is only punctuation, a keyword or operand names."""
    match element:
        case Space():
            return ""
        case Literal(text=text):
            return r"\s*+" + re.escape(text) + r"(?![\w.$])" * text[-1].isalnum()
        case Variable(field=Field(kind=Kind.OPERAND, arity=Arity.ONE)):
            return rf"\s*+({VALUE_NAME})"
        case Variable(field=Field(kind=Kind.OPERAND, arity=Arity.MANY)):
            return rf"\s*+({VALUE_NAMES})"
        case _:
            return None


def _explain(parser: Parser, elements: Sequence[Element]) -> None:
    """Raises the error that made the regex for `elements` miss."""
    for element in elements:
        if isinstance(element, Variable):
            parser.operand() if element.field.arity is Arity.ONE else parser.operands()
        elif isinstance(element, Literal) and not isinstance(element, Space):
            parser.expect(element.text)
    raise parser.error("unexpected text")


def _read_params(parser: Parser, params: Params) -> list[Any]:
    by_name = {variable.field.mlir_name: variable for variable in params.variables}
    found: dict[str, Any] = {}
    while (params.named or len(found) < len(by_name)) and (not found or parser.accept(",")):
        if parser.peek(">") and (params.named or not found):
            break
        if not params.named:
            name = list(by_name)[len(found)]
        else:
            at, name = parser.offset(), parser.keyword()
            if name in found or name not in by_name:
                raise parser.error(f"duplicate or unknown parameter '{name}'", at)
            parser.expect("=")
        codec = by_name[name].codec
        found[name] = codec and codec.parse(parser)
    for name, variable in by_name.items():
        if name not in found and variable.field.is_required:
            raise parser.error(f"expected parameter '{name}'")
    return [found.get(name, variable.field.fallback) for name, variable in by_name.items()]


class _Compiler:
    def __init__(self, format: Format) -> None:
        self.format = format
        self.code = Code(_split=split_names, _explain=_explain, _cls=format.cls)
        self.memos: list[str] = []

    def compile(self) -> Callable[[Parser], Callable[[], Any]]:
        code, format = self.code, self.format
        with code.under("def bind(p):"):
            with code.under("def parse():"):
                self._start_with_fallbacks()
                if format.is_op:
                    self._read_in_bulk(format.children)
                    self._build_op()
                else:
                    self._read_each(format.children)
                    fields = ", ".join(f"{field.name}=v_{field.name}" for field in format.fields)
                    code.add(f"return _cls({fields})")
            code.extend(f"{memo} = {{}}" for memo in self.memos)
            code.add("text = p.text", "find = p._values.get", "return parse")
        return code.define("bind")

    def _start_with_fallbacks(self) -> None:
        """Gives a value to each local that the text may not assign."""
        format, code = self.format, self.code
        groups = [e for e in format.descendants() if isinstance(e, Group)]
        unsure = set(_assigned(groups))
        for field in (*format.fields, *format.wholes.values()):
            unspelt = field.kind is Kind.PROPERTY and field not in format.spelt
            for name in (f"v_{field.name}", f"t_{field.name}"):
                if name in unsure or (unspelt and name[0] == "v"):
                    code.add(f"{name} = {code.refer(field.fallback)}")
        if "entries" in unsure:
            code.add("entries = None")

    def _read_in_bulk(self, elements: Sequence[Element]) -> None:
        plain: list[Element] = []
        for is_free, run in groupby(elements, lambda element: element.is_context_free):
            run = list(run)
            if is_free and not all(isinstance(element, Literal) for element in run):
                self._read_stretch(plain, run)
                plain = []
                continue
            for element in run:
                if _pattern(element) is None:
                    self._read_stretch(plain, [])
                    self._read(element)
                    plain = []
                else:
                    plain.append(element)
        self._read_stretch(plain, [])

    def _read_stretch(self, plain: Sequence[Element], free: Sequence[Element]) -> None:
        """Reads `plain` elements by regex, then context-free ones from memory if it can."""
        code = self.code
        operands = [element for element in plain if isinstance(element, Variable)]
        if not operands and not free:
            self._read_each(plain)
            return
        pattern = "".join(_pattern(element) or "" for element in plain) + STRETCH * bool(free)
        code.add(f"m = {code.refer(stored_regex(pattern).match)}(text, p.pos)")
        code.add(f"if m is None: _explain(p, {code.refer(plain)})")
        code.add(f"{', '.join(_assigned(operands) + ['key', 'inner'] * bool(free))}, = m.groups()")
        for operand in operands:
            if operand.field.arity is Arity.MANY:
                code.add(f"{_variable(operand)} = _split({_variable(operand)})")
        if not free:
            code.add("p.pos = m.end()")
            return
        memo, outcome = f"memo{len(self.memos)}", ", ".join(dict.fromkeys(_assigned(free)))
        self.memos.append(memo)
        with code.under(f"if (known := {memo}.get(key)) is not None:"):
            code.add(f"length, {outcome} = known", "p.pos = m.end() + length")
        with code.under("else:"):
            code.add("p.pos = start = m.end()")
            self._read_each(free)
            code.add(f"if p.pos - start <= len(inner): {memo}[key] = p.pos - start, {outcome}")

    def _read_each(self, elements: Sequence[Element]) -> None:
        for element in elements:
            self._read(element)

    def _read(self, element: Element) -> None:
        code, target = self.code, _variable(element)
        match element:
            case Space():
                pass
            case Literal(text=text):
                code.add(f"p.expect({text!r})")
            case Variable(field=field, codec=None):
                code.add(f"{target} = {_READERS[field.kind][field.arity]}")
            case Variable(codec=codec):
                code.add(f"{target} = {code.refer(codec)}.parse(p)")
            case TypeOf(field=Field(arity=Arity.ONE, hint=hint)) if _is_one_class(hint):
                code.add(f"{target} = p.type_of_kind({code.refer(class_of(hint))})")
            case TypeOf(field=field):
                code.add(f"{target} = {_READERS[Kind.RESULT][field.arity]}")
            case FunctionalType(inputs=inputs, results=results):
                code.add("signature = p.function_type()")
                for side, name in ((inputs, "inputs"), (results, "results")):
                    self._deal([side.field], "t", f"signature.{name}")
            case AttrDict(keyword=keyword):
                code.add(f"entries = p._entries(_cls, p.offset(), p.attr_dict({keyword!r}))")
            case Custom(directive=directive, children=arguments):
                shown = "".join(f", {_variable(a)}" for a in arguments if isinstance(a, Ref))
                targets = ", ".join(_assigned(arguments)) or "_"
                code.add(f"{targets} = {code.refer(directive)}.parse(p{shown})")
                if "entries" in _assigned(arguments):
                    code.add("entries = p._entries(_cls, None, entries)")
            case Params():
                reader = f"{code.refer(_read_params)}(p, {code.refer(element)})"
                code.add(f"[{', '.join(_assigned([element]))}] = {reader}")
            case Group():
                self._read_group(element, "if")
                if element.otherwise:
                    with code.under("else:"):
                        self._read_each(element.otherwise)
            case Oilist(clauses=clauses):
                code.add("clauses = []")
                with code.under("while True:"):
                    code.add("at = p.offset()")
                    for position, clause in enumerate(clauses):
                        self._read_group(clause, "elif" if position else "if")
                        code.add(f" clauses.append({position})")
                    code.add("else: break", "if len(set(clauses)) < len(clauses):")
                    code.add(" raise p.error('this clause may appear only once', at)")
            case _:
                raise self.format.fault("`ref` belongs inside a custom directive")

    def _read_group(self, group: Group, branch: str) -> None:
        first, *rest = (element for element in group.then if not isinstance(element, Space))
        match first:
            case Literal(text=text):
                test = f"p.accept({text!r})"
            case Variable(field=field, codec=None):
                test = f"p.peek({_OPENERS[field.kind]!r})"
            case Variable(codec=judge) | Custom(directive=judge):
                test = f"{self.code.refer(judge)}.is_next(p)"
            case Params():
                test = "not p.peek('>')"
            case _:
                test = "p.type_is_next()"
        with self.code.under(f"{branch} {test}:"):
            # The words of a group are enough to say that its unit property is set.
            flags = [each for each in rest if isinstance(each, Variable) and each.is_unit]
            self.code.extend(f"{_variable(flag)} = True" for flag in flags)
            unread = [first] * (not isinstance(first, Literal)) + [
                e for e in rest if e not in flags
            ]
            (self._read_each if group.is_context_free else self._read_in_bulk)(unread)

    def _deal(self, fields: Sequence[Field], prefix: str, flat: str, sizes: str = "None") -> None:
        """Splits the list `flat` among the locals for `fields`."""
        code, targets = self.code, ", ".join(f"{prefix}_{field.name}" for field in fields)
        if [field.arity for field in fields] == [Arity.MANY]:
            code.add(f"{targets} = {flat}")
            return
        what = fields[0].kind.name.lower() if fields else "value"
        deal = f"_cls.schema.deal({code.refer(fields)}, {flat}, {what!r}, {sizes})"
        if all(field.arity is Arity.ONE for field in fields):
            code.add(f"try: [{targets}] = {flat}", f"except ValueError: {deal}")
        else:
            code.add(f"[{targets}] = {deal}")

    def _build_op(self) -> None:
        code, format = self.code, self.format
        schema, typed = format.cls.schema, set(format.typed)
        for kind, whole in format.wholes.items():
            if whole in format.spelt:
                self._deal(format.of_kind(kind), "v", f"v_{whole.name}")
        for kind, whole in format.wholes.items():
            if whole in typed:
                fields = format.of_kind(kind)
                sizes = ", ".join(f"len(({f.spread(f'v_{f.name}')},))" for f in fields)
                counted = kind is Kind.OPERAND and schema.has_segments(fields)
                self._deal(fields, "t", f"t_{whole.name}", f"[{sizes}]" if counted else "None")
                typed.update(fields)
        if schema.properties:
            with code.under("if entries and (given := entries[0]):"):
                code.extend(
                    f"v_{f.name} = given.get({f.name!r}, v_{f.name})" for f in schema.properties
                )
        for field in schema.properties:
            if field.is_required and field not in format.spelt:
                missing = code.refer(f"requires attribute '{field.mlir_name}'")
                code.add(f"if v_{field.name} is None: raise {code.refer(VerifyError)}({missing})")
            elif field in format.spelt and field.needs_freezing:
                code.add(f"v_{field.name} = {code.refer(field.freeze)}(v_{field.name})")
        known = {field: f"t_{field.name}" for field in schema.fields if field in typed}
        known |= {field: f"v_{field.name}" for field in schema.properties}
        self._resolve_operands(schema.operands, known)
        code.add(f"self = {code.refer(object.__new__)}(_cls)")
        store_inputs(schema, {field: f"v_{field.name}" for field in schema.fields}, code)
        store_results(schema, {f: known[f] for f in schema.results if f in known}, code)
        code.add("if entries: self._attributes = entries[1]")
        if schema.regions and issubclass(format.cls, SingleBlock):
            code.add(f"{code.refer(_complete_regions)}(self)")
        code.add("return self")

    def _resolve_operands(self, operands: Sequence[Field], known: dict[Field, str]) -> None:
        code, schema = self.code, self.format.cls.schema
        for field in operands:
            name, derived = f"v_{field.name}", field not in known
            type = schema.derive_type(field, known, code) if derived else known[field]
            if type is None and (rule := getattr(schema.cls, f"type_of_{field.name}", None)):
                wanted = rule.__code__.co_varnames[: rule.__code__.co_argcount]
                shown = ", ".join(known[schema.by_name[each]] for each in wanted)
                type, derived = f"{code.refer(rule)}({shown})", False
            if type is None:
                raise self.format.fault(
                    f"nothing gives the type of '{field.name}'; add type(${field.name}), or a "
                    f"static method type_of_{field.name}"
                )
            if derived and "." in type:
                code.add(f"try: t_{field.name} = {type}")
                code.add("except AttributeError: raise p.error('invalid kind of type specified')")
            elif type != f"t_{field.name}":
                code.add(f"t_{field.name} = {type}")
            type = f"t_{field.name}"
            if field.arity is Arity.ONE:
                known[field] = type
                code.add(f"value = find({name})")
                code.add(f"if value is None or value.type is not {type}:")
                code.add(f" value = p.resolve({name}, {type})", f"{name} = value")
            elif field.arity is Arity.OPTIONAL:
                code.add(f"{name} = {name} and p.resolve({name}, {type})")
            elif field.arity is Arity.MANY:
                code.add(f"{name} = p.resolve_all({name}, {type})")
            else:
                types = f"[{type}] * len({name})" if derived else type
                code.add(f"{name} = tuple(map(p.resolve_all, {name}, {types}))")


def _complete_regions(op: Operation) -> None:
    """Adds the block, and the terminator, that custom syntax may leave out."""

    for region in op.regions:
        if op.implicit_terminator:
            ensure_terminator(region, op.implicit_terminator)
        elif region.is_empty and isinstance(op, NoTerminator):
            region.append(Block())


def _readers(one: str, opener: str) -> dict[Arity, str]:
    many = f"tuple(p.comma_separated({one})) if {opener} else ()"
    return {
        Arity.ONE: f"{one}()",
        Arity.OPTIONAL: f"{one}() if {opener} else None",
        Arity.MANY: many,
        Arity.NESTED: f"p.delimited_groups(lambda: {many})",
    }


_OPENERS = {Kind.OPERAND: "%", Kind.REGION: "{", Kind.SUCCESSOR: "^"}
_READERS = {
    Kind.OPERAND: _readers("p.operand", "p.peek('%')") | {Arity.MANY: "p.operands()"},
    Kind.REGION: _readers("p.region", "p.peek('{')"),
    Kind.SUCCESSOR: _readers("p.successor", "p.peek('^')"),
    Kind.RESULT: _readers("p.type", "p.type_is_next()"),
}


@cache
def compile_parser(cls: type) -> Callable[[Parser], Callable[[], Any]]:
    """Given a parser, the result makes the function with which that parser reads a `cls`."""
    return _Compiler(format_of(cls)).compile()
