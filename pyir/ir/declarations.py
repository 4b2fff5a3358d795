"""Class creation for attributes and ops: it records field names, and the rest waits for use."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Literal, get_args, get_origin

from .codegen import Code

REQUIRED: Any = object()

INFERRED: Any = object()
"""The default of a `type` or `result_types` field that the caller may leave to inference."""

EMPTY: Any = object()
"""The default of a region field: a new region without blocks."""

UNNAMED_RESULTS = "_results"


class FieldOptions:
    """What a class body says about a field, apart from its annotation."""

    __slots__ = (
        "default",
        "implied",
        "is_result",
        "name",
        "passes",
        "positional",
        "required",
        "segments",
    )

    def __init__(self, default: object = REQUIRED, name: str | None = None) -> None:
        self.default, self.name = default, name
        self.implied: object = REQUIRED
        self.segments: str | None = None
        self.passes: str | None = None
        self.is_result = self.required = False
        self.positional = True


def field(
    *,
    default: object = REQUIRED,
    name: str | None = None,
    required: bool = False,
    implied: object = REQUIRED,
    segments: str | None = None,
    passes: str | None = None,
) -> Any:
    """Options for a field of an op or attribute.

    name: its name in MLIR text, where that differs from the Python one.
    required: the default serves Python callers only; text must give the value, and always shows it.
    implied: for a property that may be None, what absence means; custom syntax omits that value.
    segments: for a sequence of operand sequences, the property that stores their lengths.
    passes: for a successor, the operand field that holds its block arguments.
    """
    options = FieldOptions(default, name)
    options.implied, options.segments, options.passes = implied, segments, passes
    options.required = required
    return options


def result(*, init: Literal[False] = False) -> Any:
    """Marks a named result. Its type is inferred, or taken from a `result_types` field."""
    options = FieldOptions()
    options.is_result = True
    return options


def _annotations(body: dict[str, Any]) -> dict[str, Any]:
    if sys.version_info >= (3, 14) and "__annotations__" not in body:
        from annotationlib import Format, call_annotate_function, get_annotate_from_class_namespace

        annotate = get_annotate_from_class_namespace(body)
        return call_annotate_function(annotate, Format.FORWARDREF) if annotate else {}
    return body.get("__annotations__", {})


def _is_class_variable(hint: object) -> bool:
    if isinstance(hint, str):
        return hint.removeprefix("typing.").startswith("ClassVar")
    return ClassVar in (hint, get_origin(hint))


class _Declared(type):
    """Turns annotations into slots. A class with explicit `__slots__` declares no fields."""

    def __new__(
        cls, title: str, bases: tuple[type, ...], body: dict[str, Any], **options: Any
    ) -> type:
        own: dict[str, FieldOptions] = {}
        annotations = _annotations(body)
        if "__slots__" not in body:
            positional = True
            for name, hint in annotations.items():
                if name == "_":
                    positional = False
                elif not _is_class_variable(hint):
                    given = body.pop(name, REQUIRED)
                    own[name] = given if isinstance(given, FieldOptions) else FieldOptions(given)
                    own[name].positional = positional and not own[name].is_result
        fields: dict[str, FieldOptions] = {}
        for base in reversed(bases):
            fields |= getattr(base, "__fields__", {})
        fields |= own
        if "__slots__" not in body:
            # Abstract ops hold no storage, so that traits with fields can be combined freely.
            abstract = "name" not in options and any(hasattr(b, "prev_op") for b in bases)
            stored = [] if abstract else list(fields)
            if "result_types" in stored:
                stored.append(UNNAMED_RESULTS)
            body["__slots__"] = [
                name
                for name in stored
                if name not in body and not any(hasattr(base, name) for base in bases)
            ]
        body.setdefault("__match_args__", tuple(n for n, f in fields.items() if f.positional))
        body["__fields__"] = fields
        body["__declared__"] = annotations, *_defining_scopes()
        return super().__new__(cls, title, bases, body, **options)


def _defining_scopes() -> tuple[dict[str, Any], dict[str, Any]]:
    """The names that the class statement could see, for its quoted annotations."""
    frame = sys._getframe(2)  # pyright: ignore[reportPrivateUsage]
    local = frame.f_locals
    return frame.f_globals, {} if local is frame.f_globals else dict(local)


if TYPE_CHECKING:  # mypy stops checking class keywords once it sees a metaclass.
    Declared = type
else:
    Declared = _Declared


def fields_of(cls: type) -> dict[str, FieldOptions]:
    return getattr(cls, "__fields__", {})


def declaration_of(cls: type) -> tuple[dict[str, Any], dict[str, Any], dict[str, Any]]:
    """The annotations in the body of `cls`, and the global and local names that it could see."""
    return own_member(cls, "__declared__") or ({}, {}, {})


def own_member(cls: type, name: str) -> Any:
    return vars(cls).get(name)


def parameter_list(cls: type, code: Code) -> str:
    """The parameters of the constructor of `cls`, as Python source."""
    positional: list[str] = []
    named: list[str] = []
    for name, options in fields_of(cls).items():
        if not options.is_result:
            default = "" if options.default is REQUIRED else f"={code.refer(options.default)}"
            (positional if options.positional else named).append(name + default)
    return ", ".join([*positional, "*", *named] if named else positional)


def own_methods(cls: type, name: str, root: type) -> Sequence[Any]:
    """Every definition of a method below `root`, bases first: checks add up, not override."""
    bases = (base for base in reversed(cls.__mro__) if base is not root)
    return [vars(base)[name] for base in bases if name in vars(base)]


def generic_bases(cls: type) -> list[tuple[Any, dict[Any, Any]]]:
    """Each base of `cls`, with what `cls` puts for that base's type variables."""
    found: list[tuple[Any, dict[Any, Any]]] = []
    for base in vars(cls).get("__orig_bases__", cls.__bases__):
        origin = get_origin(base) or base
        found.append((origin, dict(zip(getattr(origin, "__parameters__", ()), get_args(base)))))
    return found
