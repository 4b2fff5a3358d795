"""Attributes and types: immutable, interned, and declared by their fields."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator
from enum import Enum
from functools import partial
from struct import pack
from typing import TYPE_CHECKING, Any, ClassVar, Self, dataclass_transform, get_args
from weakref import ref

from . import registry
from .codegen import Code
from .constraints import condition, describe, frozen, hints_of, split_annotated
from .declarations import Declared, field, fields_of, own_methods, parameter_list
from .diagnostics import VerifyError

if TYPE_CHECKING:
    from pyir.parser import Parser
    from pyir.printer import Printer


def exact_key(value: Any) -> object:
    """A stand-in for `value` that tells 0.0 from -0.0 and 1 from True, and equates equal NaNs."""
    if isinstance(value, float):
        # Only some floats of other formats have bits that a double does not settle.
        exact: Any = value
        width = exact.format.width if hasattr(value, "bits") else 64
        is_settled = width == 64 or (width < 64 and value == value)
        return float, None if is_settled else exact.bits, pack("d", value)
    if value.__class__ is tuple:
        return tuple([exact_key(item) for item in value])
    return (bool, value) if isinstance(value, bool) else value


def needs_exact_key(hint: Any) -> bool:
    hint = split_annotated(hint)[0]
    return hint in (float, object, Any) or any(map(needs_exact_key, get_args(hint)))


def _refuse(cls: type[Attribute], name: str, value: object) -> VerifyError:
    shown = value if isinstance(value, Attribute) else repr(value)
    wanted = describe(hints_of(cls)[name])
    return VerifyError(f"{name} of {cls.mnemonic or cls.__name__} must be {wanted}, not {shown}")


def _first_construction(cls: Any, /, *args: Any, **kwargs: Any) -> Any:
    """Compiles the constructor, which looks its fields up in a table of weak references."""
    hints, names = hints_of(cls), list(fields_of(cls))
    table: dict[object, ref[Attribute]] = {}
    code = Code(_table=table, _find=table.get, _forget=table.pop, _ref=ref, _partial=partial)
    code.scope.update(_new=object.__new__, _exact=exact_key, _refuse=_refuse)
    with code.under(f"def __new__(_cls, {parameter_list(cls, code)}):"):
        if names and own_methods(cls, "normalize", Attribute):
            code.add(f"{', '.join(names)}, = _cls.normalize({', '.join(names)})")
        for name in names:
            if (stored := frozen(hints[name], name, code)) != name:
                code.add(f"try: {name} = {stored}")
                code.add(f"except TypeError: raise _refuse(_cls, {name!r}, {name}) from None")
        keys = [f"_exact({name})" if needs_exact_key(hints[name]) else name for name in names]
        code.add(f"_key = ({''.join(f'{key}, ' for key in keys)})")
        code.add("if (_known := _find(_key)) is not None and (_self := _known()) is not None:")
        code.add(" return _self", "_self = _new(_cls)")
        for name in names:
            code.add(f"if not {condition(hints[name], name, code)}:")
            code.add(f" raise _refuse(_cls, {name!r}, {name})")
            code.add(f"{code.refer(getattr(cls, name).__set__)}(_self, {name})")
        code.extend(f"{code.refer(check)}(_self)" for check in own_methods(cls, "check", Attribute))
        # setdefault lets one thread win when several build the same attribute.
        code.add("_mine = _ref(_self, _partial(_forget, _key))")
        code.add("if (_first := _table.setdefault(_key, _mine)()) is not None: return _first")
        code.add("_table[_key] = _mine", "return _self")
    if cls.__new__ is _first_construction:
        cls.__new__ = code.define("__new__")
    return cls(*args, **kwargs)


@dataclass_transform(frozen_default=True, eq_default=False, field_specifiers=(field,))
class Attribute(metaclass=Declared):
    """Immutable and interned: equal means identical, so compare with `is`."""

    __slots__ = ("__weakref__",)
    __attached__: ClassVar[list[type]]
    mnemonic: ClassVar[str] = ""
    assembly_format: ClassVar[str | None] = None
    """What follows the mnemonic. By default, the fields between angle brackets."""

    def __init_subclass__(cls, *, name: str = "") -> None:
        super().__init_subclass__()
        cls.mnemonic = name
        type.__setattr__(cls, "__new__", _first_construction)
        if "." in name:
            table = registry.types if issubclass(cls, Type) else registry.attributes
            registry.register(table, name, cls, cls.__module__)

    if not TYPE_CHECKING:  # Type checkers must not see these: they would hide mistakes.

        def __setattr__(self, name, value):
            raise AttributeError(f"{type(self).__name__} is immutable")

        @classmethod
        def normalize(cls, *fields):
            """Override to bring field values, given in order, into their one canonical form."""
            return fields

    def check(self) -> None:
        """Invariants beyond the annotations. Those of every base run, once per attribute."""

    def alias_name(self) -> str | None:
        """Return "map" to have this printed as `#map`, and defined at the top of the file."""
        return None

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        """Reads what follows the mnemonic. Override, with `spell`, where no format string fits."""
        return parser.declared_attribute(cls)

    def spell(self, printer: Printer) -> str:
        return printer.declared_attribute(self)

    @classmethod
    def attach(cls, other: type[Attribute]) -> None:
        """Gives this trait to a class that does not inherit it."""
        if "__attached__" not in vars(cls):
            cls.__attached__ = []
        cls.__attached__.append(other)
        caller = sys._getframe(1).f_globals  # pyright: ignore[reportPrivateUsage]
        registry.undo_later(caller.get("__name__", ""), partial(cls.__attached__.remove, other))

    @classmethod
    def holds_for(cls, attribute: object) -> bool:
        """Whether `attribute` has this trait, by inheritance or by `attach`."""
        return isinstance(attribute, (cls, *vars(cls).get("__attached__", ())))

    def field_values(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in fields_of(type(self))}

    def replace(self, **changes: object) -> Self:
        """The attribute that differs from this one in the given fields."""
        return type(self)(**(self.field_values() | changes))

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(type(self), **self.field_values()), ()

    def __str__(self) -> str:
        from pyir.printer import print_attribute

        return print_attribute(self)

    def __repr__(self) -> str:
        shown = (str(v) if isinstance(v, Enum) else repr(v) for v in self.field_values().values())
        return f"{type(self).__name__}({', '.join(shown)})"


class Type(Attribute):
    """The type of a value. It is an attribute too, so it fits wherever one does."""


def attributes_within(values: Iterable[object]) -> Iterator[Attribute]:
    """Each distinct attribute among `values` or nested in them, outermost first."""
    seen: set[Attribute] = set()
    stack: list[Any] = list(values)[::-1]
    while stack:
        value = stack.pop()
        if value.__class__ is tuple:
            stack += value[::-1]
        elif isinstance(value, Attribute) and value not in seen:
            seen.add(value)
            yield value
            stack += reversed(value.field_values().values())
