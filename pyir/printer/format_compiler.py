"""Compiles an assembly format into a function that spells it, with MLIR's rules for spaces."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import TYPE_CHECKING, Any

from pyir.ir.attributes import needs_exact_key
from pyir.ir.codegen import Code
from pyir.ir.declarations import REQUIRED
from pyir.ir.schema import Arity, Field, Kind
from pyir.parser.formats import (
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
    from .operations import Printer

_SPELLERS = {
    Kind.OPERAND: "names[{}]",
    Kind.SUCCESSOR: "p.block({})",
    Kind.REGION: "p.region({}, terminators=None)",
}


class _Memo(dict[Any, str]):
    """Spells each distinct value once."""

    def __init__(self, spell: Callable[..., str], unpack: bool = False) -> None:
        self.spell, self.unpack = spell, unpack

    def __missing__(self, key: Any) -> str:
        text = self[key] = self.spell(*key) if self.unpack else self.spell(key)
        return text


def _spell_params(printer: Printer, params: Params, owner: object) -> str:
    entries = [(variable, getattr(owner, variable.field.name)) for variable in params.variables]
    if params.named:
        entries = [(v, value) for v, value in entries if not v.field.is_default(value)]
    while entries and entries[-1][0].field.is_default(entries[-1][1]):
        entries.pop()
    return ", ".join(
        [
            f"{variable.field.mlir_name} = " * params.named + variable.codec.spell(printer, value)
            for variable, value in entries
            if variable.codec
        ]
    )


class _Compiler:
    def __init__(self, format: Format) -> None:
        self.format = format
        self.code = Code(_Memo=_Memo, _partial=partial)
        self.memos: list[str] = []
        self.wants_space, self.after_punctuation = True, False

    def compile(self) -> Callable[[Printer], Callable[[Any], str]]:
        code = self.code
        with code.under("def bind(p):"):
            with code.under("def spell(self):"):
                code.add(f"return {self._sequence(self.format.children)}")
            code.add(*self.memos, "names = p._names", "spelled = p.spelled", "return spell")
        return code.define("bind")

    def _sequence(self, elements: Sequence[Element], guarded: bool = False) -> str:
        """Adds the lines that work out the parts, and returns the f-string that joins them."""
        first = next((element for element in elements if not isinstance(element, Space)), None)
        parts = [
            self._part(element)
            for element in elements
            # The words of a group are enough to say that its unit property is set.
            if not (guarded and isinstance(element, Variable) and element.is_unit)
            or element is first
        ]
        return "f" + repr("".join(parts))

    def _part(self, element: Element) -> str:
        code = self.code
        match element:
            case Space(text="\n"):
                return self._computed("p.newline()")
            case Space(text=text):
                self.wants_space, self.after_punctuation = False, not text
                return text
            case Literal(text=text):
                return self._literal(text).replace("{", "{{").replace("}", "}}")
            case AttrDict(keyword=keyword):
                self.after_punctuation = False
                call = f"p.attr_dict(self, {self._elided()}, {keyword!r})"
                loose = self._loose_properties()
                return self._computed(
                    f"{call} if {' or '.join(['self._attributes', *loose])} else ''"
                )
            case Oilist(clauses=clauses):
                return "".join(map(self._part, clauses))
            case Group(then=then, otherwise=otherwise):
                name = code.fresh()
                anchors = [part for part in element.descendants() if part.is_anchor]
                test = " or ".join(map(self._is_present, anchors))
                flipped = not any(part.is_anchor for each in then for part in each.descendants())
                with code.under(f"if {'not ' * flipped}({test}):"):
                    code.add(f"{name} = {self._sequence(then, guarded=True)}")
                with code.under("else:"):
                    code.add(f"{name} = {self._sequence(otherwise, guarded=True)}")
                return f"{{{name}}}"
            case _:
                space = " " * (self.wants_space or not self.after_punctuation)
                self.wants_space, self.after_punctuation = True, False
                return space + self._computed(self._text(element))

    def _computed(self, expression: str) -> str:
        name = self.code.fresh()
        self.code.add(f"{name} = {expression}")
        return f"{{{name}}}"

    def _literal(self, text: str) -> str:
        clings = text in (">)}]," if self.after_punctuation else "<>(){}[],") and len(text) == 1
        space = " " * (self.wants_space and not clings)
        self.wants_space = text not in ("<", "(", "{", "[")
        self.after_punctuation = not (text[0].isalpha() or text[0] == "_")
        return space + text

    def _elided(self) -> str:
        return self.code.refer(frozenset(field.name for field in self.format.spelt))

    def _loose_properties(self) -> list[str]:
        """A test for each property that only the dictionary can show."""
        loose = [f for f in self.format.of_kind(Kind.PROPERTY) if f not in self.format.spelt]
        return [self._is_present(Variable(field, None)) for field in loose]

    def _value(self, element: Element) -> str:
        """Source for what `element` stands for, as a custom directive receives it."""
        match element:
            case Variable(field=field):
                return f"self.{field.name}"
            case TypeOf(field=field):
                return field.types("self")
            case Ref(target=target):
                return self._value(target)
            case _:
                return f"p.dictionary_entries(self, {self._elided()})"

    def _text(self, element: Element) -> str:
        code = self.code
        match element:
            case Variable(field=field, codec=None):
                return _joined(field, f"self.{field.name}", _SPELLERS[field.kind])
            case Variable(field=field, codec=codec):
                text = self._remembered(codec, [element])
                optional = field.arity is Arity.OPTIONAL
                return f"'' if self.{field.name} is None else {text}" if optional else text
            case TypeOf(field=field):
                stored = "self" if field.is_self else f"self.{field.name}"
                return _joined(field, stored, "spelled[{}.type]")
            case FunctionalType(inputs=inputs, results=results):
                sides = [f"({side.field.spread_types('self')},)" for side in (inputs, results)]
                return f"{self._memo('p.function_type', True)}[{', '.join(sides)}]"
            case Custom(directive=directive, children=arguments):
                return self._remembered(directive, arguments)
            case _:
                return f"{code.refer(_spell_params)}(p, {code.refer(element)}, self)"

    def _remembered(self, speller: object, arguments: Sequence[Element]) -> str:
        """Source that calls `speller.spell`; once per input, where equal means the same."""
        values = ", ".join(map(self._value, arguments))
        spell = f"{self.code.refer(speller)}.spell"
        if not arguments or not all(map(_is_exact_key, arguments)):
            return f"{spell}(p, {values})"
        return f"{self._memo(f'_partial({spell}, p)', len(arguments) > 1)}[{values}]"

    def _memo(self, function: str, unpack: bool) -> str:
        name = self.code.fresh()
        self.memos.append(f"{name} = _Memo({function}, {unpack})")
        return name

    def _is_present(self, element: Element) -> str:
        match element:
            case Variable(field=Field(kind=Kind.PROPERTY) as field):
                if field.default is REQUIRED and field.may_be_empty:
                    return f"self.{field.name}"
                stored = f"self.{field.name}"
                quick = f"{stored} is not {self.code.refer(field.fallback)}"
                return f"({quick} and not {self.code.refer(field.is_default)}({stored}))"
            case Variable(field=Field(kind=Kind.REGION, arity=Arity.ONE) as field):
                return f"not self.{field.name}.is_empty"
            case Variable(field=field) | TypeOf(field=field):
                return "True" if field.is_self else f"self.{field.name}"
            case _:
                return " or ".join(map(self._is_present, element.children)) or "False"


def _is_exact_key(element: Element) -> bool:
    if isinstance(element, Variable):
        return element.is_context_free and not needs_exact_key(element.field.hint)
    return isinstance(element, TypeOf)


def _joined(field: Field, stored: str, each: str) -> str:
    many = f"', '.join([{each.format('_m')} for _m in {{}}])"
    match field.arity:
        case Arity.ONE:
            return each.format(stored)
        case Arity.OPTIONAL:
            return f"'' if {stored} is None else {each.format(stored)}"
        case Arity.MANY:
            return many.format(stored)
        case Arity.NESTED:
            return f"', '.join(['(' + {many.format('_g')} + ')' for _g in {stored}])"


@cache
def compile_printer(cls: type) -> Callable[[Printer], Callable[[Any], str]]:
    """Given a printer, the result makes the function with which that printer spells a `cls`."""
    return _Compiler(format_of(cls)).compile()
