"""Finds ops, attributes, types and passes by name, importing their module on first use."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Generator, Iterable
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from .diagnostics import Diagnostic, Severity, VerifyError, emit

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

    from .attributes import Attribute, Type
    from .operations import Operation

_Check = TypeVar("_Check", bound=Callable[..., None])

DIALECTS, PASSES = "pyir.dialects", "pyir.passes"
"""Each names both an entry-point group and the package that holds the bundled members."""

operations: dict[str, type[Operation]] = {}
attributes: dict[str, type[Attribute]] = {}
types: dict[str, type[Type]] = {}
_dialects: dict[str, bool] = {}
open_dialects: dict[str, bool] = {}
_undo_logs: list[list[Callable[[], object]]] = []
_plug_in_logs: list[list[tuple[str, Callable[[], object]]]] = []
"""For each plug-in that is being imported: what its modules have defined, and how to undo that."""


def register(table: dict[str, Any], name: str, definition: Any, module: str) -> None:
    """Enters a definition that `module` made, and with it the dialect that its name starts with."""
    dialect, dot, _ = name.partition(".")
    if dialect in _bundled(DIALECTS) and not module.startswith("pyir."):
        load(DIALECTS, dialect)  # Loaded later, it would undo this definition.
    enter(table, name, definition, module)
    if dot and dialect not in _dialects:
        enter(_dialects, dialect, True, module)


def enter(table: dict[str, Any], name: str, definition: Any, module: str) -> None:
    shadowed = table.get(name)
    table[name] = definition
    undo_later(module, lambda: table.update({name: shadowed}) if shadowed else table.pop(name))


def allow_undeclared(*dialects: str) -> None:
    """Has the parser keep as text any type or attribute of these dialects that has no class."""
    module = sys._getframe(1).f_globals.get("__name__", "")  # pyright: ignore[reportPrivateUsage]
    for dialect in dialects:
        enter(open_dialects, dialect, True, module)


def undo_later(module: str, undo: Callable[[], object]) -> None:
    """Has `temporary_definitions` call `undo`, unless `module` is imported and so stays."""
    if _plug_in_logs:
        _plug_in_logs[-1].append((module, undo))
    if _undo_logs and not getattr(sys.modules.get(module), "__spec__", None):
        _undo_logs[-1].append(undo)


@contextmanager
def temporary_definitions() -> Generator[None]:
    """Forgets, on leaving, whatever scripts and IRDL files defined meanwhile."""
    _undo_logs.append([])
    try:
        yield
    finally:
        for undo in reversed(_undo_logs.pop()):
            undo()


@cache
def _bundled(group: str) -> frozenset[str]:
    # Listing a folder spares the 35 ms that importlib.metadata adds to every start.
    folder = os.path.join(os.path.dirname(os.path.dirname(__file__)), group.partition(".")[2])
    return frozenset(name.removesuffix(".py") for name in os.listdir(folder) if name[0] not in "_.")


@cache
def _plug_ins(group: str) -> dict[str, EntryPoint]:
    from importlib.metadata import entry_points

    return {point.name: point for point in entry_points(group=group)}


@cache
def _import(group: str, name: str) -> str | None:
    """Returns what is wrong, if `name` belongs to a broken plug-in."""
    if (module := name.replace("-", "_")) in _bundled(group):
        import_module(f"{group}.{module}")
    elif point := _plug_ins(group).get(name):
        _plug_in_logs.append(log := [])
        try:
            point.load()
        except (Exception, SystemExit) as error:
            for module, undo in reversed(log):
                if module not in sys.modules:  # Half a dialect must not pass for the whole.
                    undo()
            package = f" of package '{point.dist.name}'" if point.dist else ""
            return f"cannot load plug-in '{name}'{package}: {type(error).__name__}: {error}"
        finally:
            _plug_in_logs.pop()
    return None


def load(group: str, name: str) -> None:
    """Imports the bundled module or plug-in that provides `name`. A broken plug-in is an error."""
    if fault := _import(group, name):
        raise VerifyError(fault)


def load_all(group: str) -> None:
    """Imports every member of `group`. A broken plug-in is only a warning."""
    for name in sorted({*_bundled(group), *_plug_ins(group)}):
        if fault := _import(group, name):
            emit(Diagnostic(Severity.WARNING, fault))


def _find(table: dict[str, Any], name: str) -> Any:
    if name not in table:
        load(DIALECTS, name.partition(".")[0])
    return table.get(name)


def find_operation(name: str) -> type[Operation] | None:
    return _find(operations, name)


def find_attribute(name: str) -> type[Attribute] | None:
    return _find(attributes, name)


def find_type(name: str) -> type[Type] | None:
    return _find(types, name)


class _AttributeChecks(Generic[_Check]):
    """A decorator by which a dialect vets the attributes whose names start with its own."""

    def __init__(self) -> None:
        self._by_dialect: dict[str, _Check] = {}

    def __call__(self, dialect: str) -> Callable[[_Check], _Check]:
        def declare(check: _Check) -> _Check:
            enter(self._by_dialect, dialect, check, check.__module__)
            return check

        return declare

    def find(self, name: str) -> _Check | None:
        dialect, dot, _ = name.partition(".")
        if dot and dialect in _bundled(DIALECTS):
            load(DIALECTS, dialect)
        return self._by_dialect.get(dialect) if dot else None


checks_attributes: _AttributeChecks[Callable[[Operation, str, Attribute], None]]
checks_attributes = _AttributeChecks()
"""Marks `check(op, name, value)`, for discardable attributes."""

checks_value_attributes: _AttributeChecks[Callable[[Operation, str, Attribute, Type], None]]
checks_value_attributes = _AttributeChecks()
"""Marks `check(function, name, value, type)`, for those of a function's arguments and results."""


def is_registered_dialect(name: str) -> bool:
    return bool(_find(_dialects, name))


def dialect_names() -> list[str]:
    load_all(DIALECTS)
    return sorted(_dialects)


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A suggestion to append to an error message, or nothing."""
    from difflib import get_close_matches

    close = get_close_matches(name[:200], sorted(known), n=1, cutoff=0.75)
    return f"; did you mean '{close[0]}'?" if close else ""
