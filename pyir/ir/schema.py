"""An op's declaration, sorted into operands, results, properties, regions and successors."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from enum import Enum, auto
from functools import cached_property
from typing import Any, get_args

from .attributes import Type, exact_key
from .codegen import Code
from .constraints import (
    class_of,
    frozen,
    hints_of,
    item_hint,
    sole_member,
    split_annotated,
    split_optional,
    test_for,
    variables,
)
from .declarations import REQUIRED, UNNAMED_RESULTS, FieldOptions, fields_of
from .diagnostics import VerifyError
from .effects import EffectKind
from .values import Value


class Kind(Enum):
    OPERAND = auto()
    SUCCESSOR = auto()
    REGION = auto()
    PROPERTY = auto()
    RESULT = auto()


class Arity(Enum):
    ONE = auto()
    OPTIONAL = auto()
    MANY = auto()
    NESTED = auto()


_ONE, _MANY = Arity.ONE, Arity.MANY  # Reaching an enum's member is slow in Python 3.11.


class Field:
    """One declared part of an op. `hint` constrains a property, or each type of a value field."""

    def __init__(self, name: str, annotation: Any, options: FieldOptions) -> None:
        self.name, self.annotation, self.options = name, annotation, options
        self.mlir_name = options.name or name
        self.default = REQUIRED if options.required else options.default
        """What text that leaves the field out means."""
        self.is_self = False
        """Whether this is the result of an `Op`, and so the op itself."""
        self.extras: tuple[Any, ...] = ()
        inner, optional = split_optional(self._peel(annotation))
        inner, depth = self._peel(inner), 0
        while (item := item_hint(inner)) is not None:
            inner, depth = self._peel(item), depth + 1
        self.arity = (Arity.OPTIONAL if optional else Arity.ONE, Arity.MANY, Arity.NESTED)[
            min(depth, 2)
        ]
        if class_of(inner) in (list, dict, set):
            raise TypeError(f"field '{name}' would be mutable; use Sequence or DictionaryAttr")
        self.hint: Any = annotation
        if issubclass(class_of(inner), Value):
            self.kind = Kind.RESULT if options.is_result else Kind.OPERAND
            self.hint = (*get_args(inner), Type)[0]
        else:
            self.kind = getattr(class_of(inner), "__field_kind__", Kind.PROPERTY)
        if self.kind is Kind.PROPERTY:
            self.arity = Arity.OPTIONAL if optional else Arity.ONE

    def _peel(self, hint: Any) -> Any:
        hint, extras = split_annotated(hint)
        self.extras += extras
        return hint

    @cached_property
    def is_required(self) -> bool:
        return self.default is REQUIRED and self.arity is not Arity.OPTIONAL

    @cached_property
    def fallback(self) -> Any:
        """What the field holds when the text says nothing about it."""
        if self.default is not REQUIRED and self.kind is Kind.PROPERTY:
            return self.default
        return () if self.arity in (Arity.MANY, Arity.NESTED) else None

    @property
    def may_be_empty(self) -> bool:
        return item_hint(split_annotated(self.hint)[0]) is not None

    def is_default(self, value: object) -> bool:
        """Whether custom syntax leaves out this property when it holds `value`."""
        if value is None:
            return True
        key = exact_key(value)
        return key == exact_key(self.default) or key == exact_key(self.options.implied)

    @cached_property
    def needs_freezing(self) -> bool:
        return "tuple(" in frozen(self.annotation, "value", Code())

    @cached_property
    def variables(self) -> list[tuple[Any, tuple[str, ...]]]:
        """Each type variable in the hint, with the field names that lead to it."""
        return list(variables(split_optional(self.hint)[0]))

    @cached_property
    def admits(self) -> Callable[[Any], bool]:
        """The test for `hint`, kept here because hashing a hint is slow."""
        return test_for(self.hint)

    @cached_property
    def freeze(self) -> Callable[[Any], Any]:
        code = Code()
        code.add(f"def freeze(value): return {frozen(self.annotation, 'value', code)}")
        return code.define("freeze")

    def flatten(self, stored: Any) -> Sequence[Any]:
        """The members of what this field holds, whatever its arity."""
        if self.arity is Arity.NESTED:
            return [member for group in stored for member in group]
        if self.arity is Arity.MANY:
            return stored
        return () if stored is None else (stored,)

    def members(self, op: Any) -> Sequence[Any]:
        return (op,) if self.is_self else self.flatten(getattr(op, self.name))

    def spread(self, stored: str) -> str:
        """Source for `flatten(stored)` within a tuple display."""
        match self.arity:
            case Arity.ONE:
                return stored
            case Arity.OPTIONAL:
                return f"*(() if {stored} is None else ({stored},))"
            case Arity.MANY:
                return f"*{stored}"
            case Arity.NESTED:
                return f"*[_m for _g in {stored} for _m in _g]"

    def mapped(self, stored: str, each: str) -> str:
        """Source for `stored` with every member put through the template `each`."""
        many = "_tuple([{} for _m in {{}}])".format(each.format("_m"))
        match self.arity:
            case Arity.ONE:
                return each.format(stored)
            case Arity.OPTIONAL:
                return f"(None if {stored} is None else {each.format(stored)})"
            case Arity.MANY:
                return many.format(stored)
            case Arity.NESTED:
                return f"_tuple([{many.format('_g')} for _g in {stored}])"

    def types(self, op: str) -> str:
        """Source for the types of this value field of `op`, in the field's own shape."""
        return f"{op}.type" if self.is_self else self.mapped(f"{op}.{self.name}", "{}.type")

    def spread_types(self, op: str) -> str:
        """Source for those types, flat, within a tuple display."""
        if self.arity is Arity.MANY:
            return f"*[_m.type for _m in {op}.{self.name}]"
        return self.spread(self.types(op))


class Schema:
    """Everything that the constructor, verifier, parser and printer of an op are derived from."""

    def __init__(self, cls: Any) -> None:
        self.cls = cls
        hints, declared = hints_of(cls), fields_of(cls)
        self.type_field = next((n for n in ("type", "result_types") if n in declared), None)
        """The constructor parameter that gives result types, if there is one."""
        self.fields = [
            Field(name, hints[name], options)
            for name, options in declared.items()
            if name != self.type_field
        ]
        value: Any = Value
        if Value in cls.__mro__:
            self._add_result("result", "result", value[hints["type"]]).is_self = True
        elif self.type_field and not self.of_kind(Kind.RESULT):
            each = item_hint(split_annotated(hints["result_types"])[0])
            self._add_result(UNNAMED_RESULTS, "results", Sequence[value[each]])
        self.fields.sort(key=lambda field: field.kind.value)
        self.operands = self.of_kind(Kind.OPERAND)
        self.results = self.of_kind(Kind.RESULT)
        self.properties = self.of_kind(Kind.PROPERTY)
        self.regions = self.of_kind(Kind.REGION)
        self.successors = self.of_kind(Kind.SUCCESSOR)
        self.by_name = {f.mlir_name: f for f in self.fields} | {f.name: f for f in self.fields}
        self.stored_names = {field.mlir_name: field for field in self.properties}
        self.effects = [
            (kind, field)
            for field in self.fields
            for kind in field.extras
            if isinstance(kind, EffectKind)
        ]
        self.infers = hasattr(cls, "infer_type") or hasattr(cls, "infer_types")

    def _add_result(self, name: str, mlir_name: str, annotation: Any) -> Field:
        options = FieldOptions(name=mlir_name)
        options.is_result = True
        self.fields.append(Field(name, annotation, options))
        return self.fields[-1]

    def of_kind(self, kind: Kind) -> list[Field]:
        return [field for field in self.fields if field.kind is kind]

    def has_segments(self, fields: Sequence[Field]) -> bool:
        """Whether a flat list needs stored sizes to be dealt out among `fields`."""
        variable = len(fields) - [field.arity for field in fields].count(Arity.ONE)
        return variable > 1 and not self.cls.equal_variadic_sizes

    def derive_type(self, field: Field, known: dict[Field, str], code: Code) -> str | None:
        """Source for the type of `field`, given source for other types and for properties."""
        if (only := sole_member(field.hint)) is not None:
            return code.refer(only)
        wanted = [variable for variable, path in field.variables if not path]
        for other, source in known.items():
            if other.arity is Arity.ONE:
                for variable, path in other.variables:
                    if variable in wanted:
                        return ".".join((source, *path))
        return None

    def deal(
        self, fields: Sequence[Field], flat: Sequence[Any], what: str, sizes: Iterable[int] | None
    ) -> list[Any]:
        """Splits `flat` into what each field holds. A nested field's members stay flat."""
        if not (fields or flat or sizes):
            return []
        if len(fields) == 1 and fields[0].arity is _MANY:
            return [tuple(flat)]
        if len(fields) == len(flat) == 1 and fields[0].arity is _ONE:
            return [flat[0]]
        if sizes is None:
            fixed = sum(field.arity is Arity.ONE for field in fields)
            variable, spare = len(fields) - fixed, len(flat) - fixed
            if spare < 0 or (spare % variable if variable else spare):
                count = f"{fixed} or more" if variable else fixed
                raise VerifyError(f"expected {count} {what}s, but found {len(flat)}")
            sizes = [1 if field.arity is Arity.ONE else spare // variable for field in fields]
        sizes = list(sizes)
        if len(sizes) != len(fields) or sum(sizes) != len(flat) or min(sizes, default=0) < 0:
            raise VerifyError(f"segment sizes {sizes} do not fit its {len(flat)} {what}s")
        dealt: list[Any] = []
        start = 0
        for field, size in zip(fields, sizes):
            group = tuple(flat[start : start + size])
            start += size
            if field.arity in (Arity.MANY, Arity.NESTED):
                dealt.append(group)
            elif size > 1 or (size == 0 and field.arity is Arity.ONE):
                raise VerifyError(f"{what} '{field.mlir_name}' cannot have {size} values")
            else:
                dealt.append(group[0] if group else None)
        return dealt
