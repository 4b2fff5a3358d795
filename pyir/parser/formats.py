"""Reads an `assembly_format` into elements, from which both its parser and printer are compiled."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

from pyir.dialects.builtin.codecs import Codec, Dimensions, ListCodec, UnitCodec, codec_for
from pyir.ir import Operation
from pyir.ir.constraints import hints_of
from pyir.ir.declarations import FieldOptions, declaration_of, fields_of
from pyir.ir.schema import Arity, Field, Kind

from .lalr import Grammar, TextError

_GRAMMAR = Grammar(os.path.join(os.path.dirname(__file__), "formats.lark"))
_SHARED = {"Dimensions": Dimensions}
_WHOLES = {
    "operands": Kind.OPERAND,
    "results": Kind.RESULT,
    "regions": Kind.REGION,
    "successors": Kind.SUCCESSOR,
}


class Element:
    is_anchor = False
    children: Sequence[Element] = ()

    def descendants(self) -> Iterator[Element]:
        yield self
        for child in self.children:
            yield from child.descendants()

    @property
    def is_context_free(self) -> bool:
        """Whether the same text always gives the same outcome: no values, blocks or regions."""
        return all(child.is_context_free for child in self.children)


class Literal(Element):
    def __init__(self, text: str) -> None:
        self.text = text


class Space(Literal):
    """Only for printing: nothing, a space or a line break."""


class Variable(Element):
    def __init__(self, field: Field, codec: Codec | None) -> None:
        self.field, self.codec = field, codec

    @property
    def is_context_free(self) -> bool:
        return self.field.kind is Kind.PROPERTY

    @property
    def is_unit(self) -> bool:
        return isinstance(self.codec, UnitCodec)


class TypeOf(Element):
    def __init__(self, field: Field) -> None:
        self.field = field


class FunctionalType(Element):
    def __init__(self, inputs: TypeOf, results: TypeOf) -> None:
        self.inputs, self.results = self.children = inputs, results


class AttrDict(Element):
    def __init__(self, keyword: str | None) -> None:
        self.keyword = keyword


class Ref(Element):
    """Something read earlier, shown to a custom directive."""

    def __init__(self, target: Element) -> None:
        self.target = target

    @property
    def is_context_free(self) -> bool:
        return False


class Custom(Element):
    def __init__(self, directive: Any, arguments: Sequence[Element]) -> None:
        self.directive, self.children = directive, arguments


class Params(Element):
    """Properties between commas: by position, or as `name = value` in any order."""

    def __init__(self, variables: Sequence[Variable], named: bool) -> None:
        self.variables = self.children = variables
        self.named = named


class Group(Element):
    """`(then)?` or `(then):(otherwise)?`. It is printed when its anchor has something to say."""

    def __init__(self, then: Sequence[Element], otherwise: Sequence[Element]) -> None:
        self.then, self.otherwise = then, otherwise
        self.children = [*then, *otherwise]


class Oilist(Element):
    def __init__(self, clauses: Sequence[Group]) -> None:
        self.clauses = self.children = clauses


class Format(Element):
    """The syntax of one op, attribute or type. Its methods named after rules build the elements."""

    def __init__(self, cls: Any) -> None:
        self.cls = cls
        self.is_op = issubclass(cls, Operation)
        if self.is_op:
            self.fields: list[Field] = cls.schema.fields
        else:
            self.fields = [Field(n, hints_of(cls)[n], o) for n, o in fields_of(cls).items()]
        self.wholes: dict[Kind, Field] = {}
        """Stand-ins for all operands, results, regions or successors taken as one list."""
        text = cls.assembly_format
        if text is None:
            keyed = any(not field.options.positional for field in self.fields)
            text = f"`<` {'struct(params)' if keyed else 'params'} `>`" if self.fields else ""
        try:
            self.children, end = _GRAMMAR.parse("start", text, 0, self)
            if text[end:].strip():
                raise TextError(end, "expected a format element")
        except TextError as error:
            raise self.fault(f"{error.message} at {text[error.offset :].strip()!r}") from None
        elements = list(self.descendants())
        self.spelt = {e.field for e in elements if isinstance(e, Variable)}
        self.typed = {e.field for e in elements if isinstance(e, TypeOf)}
        has_dictionary = any(isinstance(element, AttrDict) for element in elements)
        if self.is_op and not has_dictionary:
            raise self.fault("it needs `attr-dict`")
        if any(field.kind is Kind.RESULT for field in self.spelt):
            raise self.fault("a result belongs inside `type(...)`")
        for field in self.fields:
            implied = field.kind is Kind.RESULT or (field.kind is Kind.PROPERTY and self.is_op)
            if not (implied or field in self.spelt or self.wholes.get(field.kind) in self.spelt):
                raise self.fault(f"it leaves out '{field.name}'")

    def fault(self, message: str) -> TypeError:
        return TypeError(f"in the assembly format of {self.cls.__name__}: {message}")

    def of_kind(self, kind: Kind) -> list[Field]:
        return [field for field in self.fields if field.kind is kind]

    def start(self, *elements: Element) -> Sequence[Element]:
        return elements

    elements = start

    def arguments(self, _: str, *elements: Element) -> Sequence[Element]:
        return elements

    def literal(self, token: str) -> Element:
        return Literal(token[1:-1])

    def space(self, token: str) -> Element:
        return Space(token[1:-1].replace("\\n", "\n"))

    def variable(self, token: str, anchor: str | None) -> Element:
        for field in self.fields:
            if token[1:] in (field.name, field.mlir_name):
                return _anchored(self._variable(field), anchor)
        raise self.fault(f"there is no field '{token[1:]}'")

    def _variable(self, field: Field, **style: bool) -> Variable:
        if field.kind is not Kind.PROPERTY:
            return Variable(field, None)
        return Variable(field, codec_for(field.hint, on_op=self.is_op, **style))

    def _whole(self, word: str) -> Variable:
        kind = _WHOLES[word]
        fields = self.of_kind(kind)
        if len(fields) == 1 and fields[0].arity is not Arity.NESTED:
            return Variable(fields[0], None)
        if kind not in self.wholes:
            whole = self.wholes[kind] = Field(word, Sequence[object], FieldOptions())
            whole.kind, whole.arity = kind, Arity.MANY
        return Variable(self.wholes[kind], None)

    def directive(
        self, word: str, name: str | None, arguments: Sequence[Element] | None, anchor: str | None
    ) -> Element:
        element: Element
        match word, arguments or ():
            case "attr-dict" | "attr-dict-with-keyword", []:
                element = AttrDict("attributes" if word.endswith("keyword") else None)
            case _, [] if word in _WHOLES and self.is_op:
                element = self._whole(word)
            case "type", [Variable(field=field, codec=None)]:
                element = TypeOf(field)
            case "functional-type", [Variable(field=inputs), Variable(field=results)]:
                element = FunctionalType(TypeOf(inputs), TypeOf(results))
            case "qualified", [inner]:
                is_variable = isinstance(inner, Variable)
                element = self._variable(inner.field, qualified=True) if is_variable else inner
            case "list", [Variable(field=field, codec=ListCodec() as codec)]:
                element = Variable(field, codec.without_brackets())
            case "ref", [inner]:
                element = Ref(inner)
            case "params", []:
                element = Params([self._variable(f) for f in self.of_kind(Kind.PROPERTY)], False)
            case "struct", [Params(variables=variables)]:
                element = Params(variables, True)
            case "struct", [_, *_] as given:
                element = Params([each for each in given if isinstance(each, Variable)], True)
            case "custom", given if name:
                element = Custom(self._find_directive(name), given)
            case _:
                raise self.fault(f"cannot make sense of the directive '{word}'")
        return _anchored(element, anchor)

    def _find_directive(self, name: str) -> Any:
        for base in self.cls.__mro__:
            _, outer, local = declaration_of(base)
            if found := local.get(name) or outer.get(name) or _SHARED.get(name):
                return found() if isinstance(found, type) else found
        raise self.fault(f"the module defines no directive '{name}'")

    def optional(self, then: Sequence[Element], otherwise: Sequence[Element] | None) -> Element:
        group = Group(then, otherwise or ())
        if not any(element.is_anchor for element in group.descendants()):
            raise self.fault("an optional group needs an anchor, marked `^`")
        return group

    def oilist(self, *clauses: Sequence[Element]) -> Element:
        for element in (element for clause in clauses for element in clause):
            element.is_anchor = not isinstance(element, Literal)
        return Oilist([Group(clause, ()) for clause in clauses])


def _anchored(element: Element, anchor: str | None) -> Element:
    element.is_anchor = element.is_anchor or bool(anchor)
    return element


format_of = cache(Format)
