"""Writes the reference of a dialect, or of the passes, in Markdown, from their declarations."""

from __future__ import annotations

import re
import sys
import typing
from collections.abc import Iterable, Iterator, Sequence
from enum import Enum
from typing import Any, Literal, get_args, get_origin

from .dialects import builtin
from .dialects.builtin.enums import codec_of_enum
from .ir import EMPTY, INFERRED, Attribute, DiagnosticError, Op, Operation, Type, registry
from .ir.constraints import class_of, describe, hints_of, is_union, split_annotated
from .ir.declarations import REQUIRED, declaration_of, fields_of
from .passes import Pass, all_passes
from .passes._options import REQUIRED as NO_DEFAULT
from .passes._options import Option
from .rewrite import Patterns, canonical, folds

__all__ = ["dialect_reference", "pass_reference", "reference_pages"]

_NOTICE = "<!-- Written by pyir-reference from the declarations. Edit those, not this page. -->"
_MARKERS = {id(EMPTY): "EMPTY", id(INFERRED): "INFERRED"}


def reference_pages() -> dict[str, str]:
    """By file name: a page for each dialect, one for the passes, and an index."""
    names = registry.dialect_names()
    pages = {f"{name}.md": dialect_reference(name) for name in names}
    rows = [(f"[{name}]({name}.md)", _prose(_DialectPage(name).summary())) for name in names]
    rows.append(("[Passes](passes.md)", "Every pass, with its options."))
    index = _page("Reference", _table(("Page", "Holds"), rows))
    return {**pages, "passes.md": pass_reference(), "README.md": index}


def dialect_reference(name: str) -> str:
    """The types, attributes, enums and ops of a dialect: a bundled one, a plug-in's or your own."""
    if not registry.is_registered_dialect(name):
        suggestion = registry.did_you_mean(name, registry.dialect_names())
        raise DiagnosticError(f"unknown dialect '{name}'{suggestion}")
    return _DialectPage(name).text()


def pass_reference() -> str:
    """Every pass that pipelines can name, with its options."""
    return _page("Passes", [block for cls in all_passes().values() for block in _pass_entry(cls)])


def _pass_entry(cls: type[Pass]) -> Iterator[str]:
    yield f"## {_code(cls.name)}"
    yield _prose(cls.__doc__)
    rows = [
        (
            _code(option.flag),
            _code(option.expects),
            _option_default(option),
            _prose(option.help),
        )
        for option in cls.options.values()
    ]
    yield from _table(("Option", "Takes", "Default", "Meaning"), rows)


def _option_default(option: Option) -> str:
    if option.default is NO_DEFAULT:
        return "required"
    is_blank = option.default in (None, "", (), [])
    return "" if is_blank else _code(option.spell(option.default).partition("=")[2])


class _DialectPage:
    def __init__(self, name: str) -> None:
        self._name = name
        self._ops: list[type[Operation]] = self._members(registry.operations)
        declared: list[Any] = self._members(registry.types) + self._members(registry.attributes)
        if name == "builtin":  # Its syntax has no prefix, so the registry does not list it.
            exported = (getattr(builtin, each) for each in builtin.__all__)
            declared = [c for c in exported if isinstance(c, type) and issubclass(c, Attribute)]
        self._attributes = [cls for cls in declared if not issubclass(cls, builtin.EnumAttr)]
        self._enums: dict[type[Enum], None] = {}
        self._constraints: dict[str, set[str]] = {}
        """The names of type variables and aliases, by what they admit."""

    def _members(self, table: dict[str, Any]) -> list[Any]:
        return [cls for key, cls in sorted(table.items()) if key.startswith(f"{self._name}.")]

    def summary(self) -> str:
        """How the docstring of the module or package that holds the whole dialect begins."""
        paths = [cls.__module__.split(".") for cls in (*self._ops, *self._attributes)]
        shared = ".".join(steps[0] for steps in zip(*paths) if len(set(steps)) == 1)
        module = sys.modules.get(f"{registry.DIALECTS}.{self._name}") or sys.modules.get(shared)
        return ((module and module.__doc__) or "").strip().partition("\n\n")[0]

    def text(self) -> str:
        types = [cls for cls in self._attributes if issubclass(cls, Type)]
        others = [cls for cls in self._attributes if cls not in types]
        # Enums and constraints come last, since writing the other sections collects them.
        sections = {
            "Operations": [self._op_entry(cls) for cls in self._ops],
            "Types": [self._attribute_entry(cls, "!") for cls in types],
            "Attributes": [self._attribute_entry(cls, "#") for cls in others],
            "Enums": _table(("Enum", "Attribute", "Members"), map(_enum_row, self._enums)),
            "Constraints": _table(("Name", "Admits"), sorted(self._constraint_rows())),
        }
        blocks = [_prose(self.summary())]
        for title, entries in sections.items():
            blocks += [f"## {title}", *entries] if entries else []
        return _page(f"The {_code(self._name)} dialect", blocks)

    def _constraint_rows(self) -> Iterator[tuple[str, str]]:
        for admitted, names in self._constraints.items():
            yield ", ".join(map(_code, sorted(names))), _prose(admitted)

    def _op_entry(self, cls: type[Operation]) -> str:
        results = [
            self._hint(field.hint, cls) if field.is_self else self._result(field, cls)
            for field in cls.schema.results
        ]
        facts = {
            "Build": _code(self._constructor(cls)),
            "Results": ", ".join(map(_code, results)),
            "Syntax": _syntax(cls, Operation),
            "Traits": _traits(cls),
            "Folds": _patterns(folds, cls),
            "Canonical": _patterns(canonical, cls),
        }
        return _entry(cls.name, cls, facts)

    def _result(self, field: Any, cls: type) -> str:
        return f"{field.mlir_name}: {self._hint(field.annotation, cls)}"

    def _attribute_entry(self, cls: type[Attribute], sigil: str) -> str:
        title = sigil + cls.mnemonic if "." in cls.mnemonic else cls.__name__
        is_trait = not cls.mnemonic and any(cls in other.__mro__[1:] for other in self._attributes)
        facts = {
            "Build": "" if is_trait else _code(self._constructor(cls)),
            "Syntax": _syntax(cls, Attribute),
            "Traits": _traits(cls),
        }
        return _entry(title, cls, facts)

    def _constructor(self, cls: type) -> str:
        positional: list[str] = []
        named: list[str] = []
        for name, options in fields_of(cls).items():
            if not options.is_result:
                text = f"{name}: {self._hint(hints_of(cls)[name], cls)}{_default(options.default)}"
                (positional if options.positional else named).append(text)
        return f"{cls.__name__}({', '.join([*positional, '*', *named] if named else positional)})"

    def _hint(self, hint: Any, cls: type) -> str:
        """`hint` as `cls` declares it. What its type variables and aliases admit is noted."""
        name = hint.__name__ if isinstance(hint, typing.TypeVar) else _alias_of(hint, cls)
        inner, extras = split_annotated(hint)
        if name:
            self._constraints.setdefault(describe(hint), set()).add(name)
            return name
        if any(callable(extra) for extra in extras):
            return describe(hint)
        if extras:
            return self._hint(inner, cls)
        if get_origin(hint) is Literal:
            return " | ".join(map(repr, get_args(hint)))
        parts = [self._hint(argument, cls) for argument in get_args(hint)]
        if is_union(hint):
            return " | ".join(parts)
        if parts:
            return f"{class_of(hint).__name__}[{', '.join(parts)}]"
        if isinstance(hint, type(Enum)):
            self._enums[hint] = None
        return "..." if hint is ... else describe(hint)


def _alias_of(hint: Any, cls: type) -> str | None:
    """The name that the modules of `cls` and its bases have for a compound hint."""
    if not (is_union(hint) or split_annotated(hint)[1]):
        return None
    scopes = (declaration_of(base)[1] for base in cls.__mro__)
    names = (name for scope in scopes for name, value in scope.items() if _is_same(value, hint))
    return next((name.lstrip("_") for name in names), None)


def _is_same(value: Any, hint: Any) -> bool:
    return get_origin(value) is not None and value == hint


def _default(value: object) -> str:
    if value is REQUIRED:
        return ""
    if isinstance(value, Enum):
        return f" = {value.name}"
    shown = str(value) if isinstance(value, Attribute) else repr(value)
    return f" = {_MARKERS.get(id(value), shown)}"


def _syntax(cls: Any, root: Any) -> str:
    if cls.assembly_format:
        return _code(" ".join(cls.assembly_format.split()))
    if cls.spell is not root.spell:
        return "handwritten"
    return "generic" if root is Operation else ""


def _traits(cls: type) -> str:
    bases = (base for base in cls.__mro__[1:] if base not in (*Op.__mro__, *Type.__mro__))
    return _prose(", ".join(base.__name__ for base in bases if base.__name__[0] != "_"))


def _patterns(patterns: Patterns, cls: type) -> str:
    names = {each.name for each in patterns.for_class(cls) if Operation not in each.roots}
    return ", ".join(map(_code, sorted(names)))


def _enum_row(enum: type[Enum]) -> tuple[str, str, str]:
    codec = codec_of_enum(enum)
    boxed = codec.attribute_class
    members = ", ".join(map(_code, codec.members))
    return _code(enum.__name__), _code(f"#{boxed.mnemonic}") if boxed else "an integer", members


# Markdown.


def _entry(title: str, cls: type, facts: dict[str, str]) -> str:
    listed = "\n".join(f"- {label}: {fact}" for label, fact in facts.items() if fact)
    return "\n".join(filter(None, (f"### {_code(title)}", _prose(cls.__doc__), listed)))


def _page(title: str, blocks: Iterable[str]) -> str:
    return "\n\n".join(filter(None, (f"{_NOTICE}\n# {title}", *blocks))) + "\n"


def _table(heads: Sequence[str], rows: Iterable[Sequence[str]]) -> list[str]:
    """One block, or none if there are no rows."""
    cells = ([cell.replace("|", "\\|") for cell in row] for row in rows)
    lines = [f"| {' | '.join(row)} |" for row in cells]
    return ["\n".join([f"| {' | '.join(heads)} |", "|---" * len(heads) + "|", *lines])] * bool(
        lines
    )


def _code(text: str) -> str:
    text = " ".join(text.splitlines())
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"


def _prose(text: str | None) -> str:
    """A docstring on one line. Its `code` stays code, and nothing else in it is markup."""
    line = " ".join((text or "").split())
    markup = r"(`[^`]+`)|[\\`*<\[\]&]|^[#>+=~-]|\b_|_\b"
    return re.sub(markup, lambda found: found[1] or f"\\{found[0]}", line)
