"""Writes constraints as Python annotations, with the imports and aliases that they need."""

from __future__ import annotations

import builtins
import re
import sys
from collections.abc import Mapping
from typing import Any

from pyir import ir
from pyir.dialects import builtin
from pyir.ir import Attribute, Type

from . import bases, predicates, variables
from .constraints import ANY_TYPE, Case, Class, Constraint, OwnClass, Test, exactly, instance_of
from .layout import (
    Bracketed,
    Expression,
    literal,
    statement,
    union,
    unused_name,
)
from .titles import title
from .variables import Same

_IRDL = "pyir.dialects.irdl"
_HOMES = {
    **dict.fromkeys(vars(predicates), f"{_IRDL}.predicates"),
    **dict.fromkeys([*vars(bases), *vars(variables)], _IRDL),
    **dict.fromkeys(builtin.__all__, "pyir.dialects.builtin"),
    **dict.fromkeys(ir.__all__, "pyir.ir"),
    **dict.fromkeys(["parse_attribute", "parse_type"], "pyir.parser"),
    **dict.fromkeys(["Annotated", "Generic", "TypeAlias"], "typing"),
    "Sequence": "collections.abc",
}
_KNOWN_ALIASES = {
    instance_of(builtin.IntegerType).where(builtin.is_signless): "SignlessInteger",
    exactly(builtin.i1): "Bool",
}
_INLINE_CASES = 2
_IMPORT_WIDTH = 88
"""Imports that are broken at ruff's default width stay as they are at any greater one."""


class Scope:
    """The global names of the module being written, and the statements that define them."""

    def __init__(self) -> None:
        self.classes: dict[OwnClass, str] = {}
        self._own: set[str] = set()
        self._taken = {*_HOMES, *dir(builtins)} - {"I32", "F32", "Index"}  # Never imported.
        self._imports: dict[str, set[str]] = {}
        self._aliases: dict[Constraint, str] = {}
        self._variables: dict[tuple[Constraint, int], str] = {}
        self._pending: list[str] = []

    def claim(self, stem: str, suffix: str = "") -> str:
        name = unused_name(stem, self._taken, suffix)
        self._taken.add(name)
        self._own.add(name)
        return name

    def claim_class(self, stem: str, suffix: str) -> str:
        """Like `claim`, but a builtin class of that name gives way, and is written qualified."""
        if stem + suffix in builtin.__all__ and stem + suffix not in self._own:
            self._taken.discard(stem + suffix)
        return self.claim(stem, suffix)

    def imported(self, name: str, module: str = "") -> str:
        module = module or _HOMES[name]
        if name in self._own or _HOMES.get(name, module) != module:
            package, _, last = module.rpartition(".")
            self._imports.setdefault(package, set()).add(last)
            return f"{last}.{name}"
        self._taken.add(name)
        self._imports.setdefault(module, set()).add(name)
        return name

    def generic(self, name: str, *arguments: Expression) -> Expression:
        return Bracketed(f"{self.imported(name)}[", arguments)

    def call(self, name: str, *arguments: Expression) -> Expression:
        return Bracketed(f"{self.imported(name)}(", arguments)

    def take_definitions(self) -> str:
        """The aliases and type variables that have become necessary since the last call."""
        pending, self._pending = self._pending, []
        return "\n".join(pending)

    def import_statements(self) -> str:
        sections: list[list[str]] = [["from __future__ import annotations"], [], []]
        for module, names in sorted(self._imports.items()):
            ordered, head = sorted(names, key=_import_order), f"from {module} import "
            line = head + ", ".join(ordered)
            if len(line) > _IMPORT_WIDTH:
                line = "".join([f"{head}(\n", *(f"    {name},\n" for name in ordered), ")"])
            sections[1 + module.startswith("pyir")].append(line)
        return "\n\n".join("\n".join(lines) for lines in sections if lines)

    def type_variable(self, bound: Constraint, ordinal: int) -> str:
        """Definitions share these; `ordinal` tells apart those that one definition needs."""
        if (bound, ordinal) not in self._variables:
            limit = self.name_of(bound)
            name = self._variables[bound, ordinal] = self.claim(title(bound, self.classes), "T")
            options = f'"{name}"', f"bound={limit}", "covariant=True", f"default={limit}"
            self._pending.append(statement(f"{name} = ", self.call("TypeVar", *options)))
        return self._variables[bound, ordinal]

    def name_of(self, constraint: Constraint) -> str:
        """A class or an alias, since only a name is safe wherever a value is expected."""
        match constraint:
            case [Case(cls, (), ())]:
                return self._class(cls)
            case _ if constraint in _KNOWN_ALIASES:
                return self.imported(_KNOWN_ALIASES[constraint])
            case _ if constraint not in self._aliases:
                body = self._written_out(constraint, {})
                name = self._aliases[constraint] = self.claim(title(constraint, self.classes))
                self._pending.append(statement(f"{name}: {self.imported('TypeAlias')} = ", body))
            case _:
                pass
        return self._aliases[constraint]

    def hint(self, constraint: Constraint, type_variables: Mapping[Test, str]) -> Expression:
        for test in constraint.common_tests:
            if test in type_variables:
                return type_variables[test]
        cases = list(constraint.cases_within())
        is_short = 0 < len(cases) <= _INLINE_CASES and not any(case.tests for case in cases)
        if constraint.variables or is_short:
            return self._written_out(constraint, type_variables)
        return self.name_of(constraint)

    def _written_out(self, constraint: Constraint, names: Mapping[Test, str]) -> Expression:
        if not constraint:
            return self._written_out(ANY_TYPE.where(predicates.is_impossible), names)
        if marks := [test for test in constraint.common_tests if test.function is Same]:
            rest = Constraint(
                case._replace(tests=tuple(test for test in case.tests if test not in marks))
                for case in constraint
            )
            return self.generic("Annotated", self.hint(rest, names), *map(self._test, marks))
        if len(constraint) > 1:
            is_alias = not constraint.variables  # Containers then need no aliases of their own.
            writers = (
                self._written_out if is_alias and c.arguments else self.hint for c in constraint
            )
            return union([write(Constraint([c]), names) for write, c in zip(writers, constraint)])
        cls, arguments, tests = constraint[0]
        written: Expression = self._class(cls)
        if arguments:
            written = Bracketed(f"{written}[", [self.hint(each, names) for each in arguments])
        return self.generic("Annotated", written, *map(self._test, tests)) if tests else written

    def _class(self, cls: Class) -> str:
        if isinstance(cls, OwnClass):
            return self.classes[cls]
        name, package = cls.__name__, ".".join(cls.__module__.split(".")[:3])
        homes = ("pyir.ir", package, cls.__module__)
        return self.imported(name, next(m for m in homes if vars(sys.modules[m]).get(name) is cls))

    def _test(self, test: Test) -> Expression:
        name = self.imported(test.name) + f".{test.method}" * bool(test.method)
        if test.arguments is None:
            return name
        return Bracketed(f"{name}(", [self._value(argument) for argument in test.arguments])

    def _value(self, value: Any) -> Expression:
        if isinstance(value, Constraint):
            return self.name_of(value)
        if not isinstance(value, Attribute):
            return literal(value) if isinstance(value, str) else f"{value:d}"
        if getattr(builtin, text := str(value), None) is value:
            return self.imported(text)
        reader = "parse_type" if isinstance(value, Type) else "parse_attribute"
        return self.call(reader, literal(text))


def _import_order(name: str) -> tuple[int, str]:
    """As isort has it: constants, classes, then the rest, with numbers in numeric order."""
    kind = 0 if name.isupper() else 1 if name[0].isupper() else 2
    return kind, re.sub(r"\d+", lambda number: number[0].zfill(9), name.lower())
