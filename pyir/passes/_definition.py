"""What a pass is, and how it is declared and found."""

from __future__ import annotations

import sys
from collections.abc import Callable
from functools import cached_property
from typing import Any, ClassVar, TypeVar, dataclass_transform, overload

from pyir.ir import DiagnosticError, Operation, Value, isa, registry
from pyir.rewrite import Pattern, Patterns

from ._options import REQUIRED, Option, kebab_case

_Body = TypeVar("_Body", bound=Callable[..., object])
_passes: dict[str, type[Pass]] = {}


@dataclass_transform(kw_only_default=True, eq_default=False)
class Pass:
    """Annotated fields are its options; the annotation on `run` says which ops it runs on."""

    name: ClassVar[str]
    options: ClassVar[dict[str, Option]] = {}
    verifies_itself: ClassVar[bool] = False
    """Whether `run` verifies what it changes, as `apply_patterns` does."""

    def __init_subclass__(cls, *, name: str = "") -> None:
        super().__init_subclass__()
        scope: dict[str, Any] = getattr(sys.modules.get(cls.__module__), "__dict__", {})
        options = dict(cls.options)
        for field, annotation in cls.__annotations__.items():
            if "ClassVar" in str(annotation) or field.startswith("_"):
                continue
            if hasattr(Pass, field) or field == "name":
                raise TypeError(f"{cls.__name__}: every pass has '{field}'; call it '{field}_'")
            options[field] = Option(field, annotation, scope, getattr(cls, field, REQUIRED))
        cls.options, cls.name = options, name or cls.__name__
        if name:
            registry.enter(_passes, name, cls, cls.__module__)

    def __init__(self, **values: Any) -> None:
        for name in values:
            if name not in self.options:
                raise TypeError(f"pass '{self.name}' has no option '{name}'")
        for name, option in self.options.items():
            value = values.get(name, getattr(self, name, option.default))
            if value is REQUIRED:
                raise DiagnosticError(f"pass '{self.name}' needs the option '{option.flag}'")
            setattr(self, name, value)

    def run(self, op: Any) -> object:
        raise NotImplementedError(f"pass '{self.name}' does not define run()")

    @cached_property
    def anchors(self) -> tuple[type, ...]:
        """The classes and traits of the ops that `run` takes."""
        body: Any = getattr(self, "_function", self.run)
        return Pattern(body).roots

    def targets(self, root: Operation) -> list[Operation]:
        """The outermost ops, `root` included, that this pass takes."""
        found: list[Operation] = []
        pending = [root]
        while pending:
            op = pending.pop()
            if isinstance(op, self.anchors):
                found.append(op)
            else:
                pending += reversed([inner for region in op.regions for inner in region.ops])
        return found

    @classmethod
    def summary(cls) -> str:
        return " ".join((cls.__doc__ or "").strip().partition("\n\n")[0].split())

    def __str__(self) -> str:
        """As a pipeline would write it, without the options that have their defaults."""
        values = [(option, getattr(self, name)) for name, option in self.options.items()]
        given = " ".join(option.spell(value) for option, value in values if value != option.default)
        return f"{self.name}{{{given}}}" if given else self.name


def _running(patterns: Patterns) -> Callable[[Operation], object]:
    def apply_patterns(op: Operation) -> None:
        """Applies a set of patterns until none matches."""
        patterns.apply(op)

    return apply_patterns


def pass_class(body: Callable[..., object], name: str = "") -> type[Pass]:
    """The class of a pass that is written as a function or is a set of patterns."""
    function: Any = _running(body) if isinstance(body, Patterns) else body
    name = name or kebab_case(function.__name__)
    code, positional = function.__code__, function.__defaults__ or ()
    defaults: dict[str, object] = dict(
        zip(code.co_varnames[: code.co_argcount][::-1], positional[::-1])
    )
    defaults |= function.__kwdefaults__ or {}
    options: dict[str, Option] = {}
    for field in code.co_varnames[1 : code.co_argcount + code.co_kwonlyargcount]:
        default = defaults.get(field, REQUIRED)
        implied = str if default is REQUIRED or default is None else default.__class__
        annotation = function.__annotations__.get(field, implied)
        options[field] = Option(field, annotation, function.__globals__, default)

    def run(self: Pass, op: Operation) -> object:
        returned = function(op, **{field: getattr(self, field) for field in options})
        if isa(returned, Operation | Value) and returned is not op:
            raise op.error(f"cannot be replaced by pass '{name}'; wrap a pattern in Patterns(...)")
        return returned

    members = {"__doc__": function.__doc__, "_function": staticmethod(function), "run": run}
    members |= {"options": options, "verifies_itself": isinstance(body, Patterns)}
    cls: Any = type(name.title().replace("-", ""), (Pass,), members)
    cls.name = name
    return cls


@overload
def register_pass(name: str, /) -> Callable[[_Body], _Body]: ...
@overload
def register_pass(name: str, body: _Body, /) -> _Body: ...
@overload
def register_pass(body: _Body, /) -> _Body: ...
def register_pass(first: Any, body: Any = None, /) -> Any:
    """Makes a function, or a set of patterns, a pass that pipelines can name.

    Write `@register_pass`, `@register_pass("name")` or `register_pass("name", patterns)`.
    """
    # The caller's module decides how long the name lasts: a loaded script may name any function.
    module = sys._getframe(1).f_globals["__name__"]  # pyright: ignore[reportPrivateUsage]
    name = first if isinstance(first, str) else ""

    def register(body: _Body) -> _Body:
        cls = pass_class(body, name)
        registry.enter(_passes, cls.name, cls, module)
        return body

    if isinstance(first, Patterns):
        raise TypeError('a set of patterns needs a name: register_pass("name", patterns)')
    body = body if name else first
    return register if body is None else register(body)


def find_pass(name: str) -> type[Pass] | None:
    if name not in _passes:
        registry.load(registry.PASSES, name)
    return _passes.get(name) or all_passes().get(name)


def all_passes() -> dict[str, type[Pass]]:
    registry.load_all(registry.PASSES)
    return dict(sorted(_passes.items()))
