"""Where ops get their meaning."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any, NamedTuple, TypeAlias, TypeVar

from pyir.ir import Operation, UnregisteredOp, registry

from .elements import RULES
from .poison import Datum

Kernel: TypeAlias = Callable[..., Datum]
"""Takes the data of an op's operands. Gives its one result, or else a sequence of them."""
Unary: TypeAlias = Callable[[Datum], Datum]
Binary: TypeAlias = Callable[[Datum, Datum], Datum]
_Function = TypeVar("_Function", bound=Callable[..., Any])


class Rule(NamedTuple):
    prepare: Callable[[Any], Any]
    sees_poison: bool
    converts: bool = False
    """Whether results have yet to be brought into the form of their types."""


class SeesPoison(NamedTuple):
    """Returned in place of a kernel, by a rule that sees poison for some ops only."""

    kernel: Kernel


@lru_cache(maxsize=1024)
def _load_rules_for(cls: type) -> None:
    if not issubclass(cls, Operation):
        return
    package, _, module = cls.__module__.partition(".dialects.")
    if package == "pyir" and not module.startswith("_"):
        registry.load(RULES, module.partition(".")[0])
    elif (name := vars(cls).get("name")) and not issubclass(cls, UnregisteredOp):
        registry.load(RULES, name.partition(".")[0])


class RuleTable:
    """Rules by class of op. A class without one has that of its nearest base."""

    def __init__(self) -> None:
        self._rules: dict[Any, Rule] = {}

    def add(self, classes: tuple[Any, ...], rule: Rule, module: str) -> None:
        for cls in classes:
            if cls.__module__.startswith("pyir.") and not module.startswith("pyir."):
                _load_rules_for(cls)  # Loaded later, they would replace this one.
            registry.enter(self._rules, cls, rule, module)

    def find(self, op: Operation) -> Rule | None:
        for cls in type(op).__mro__:
            if cls not in self._rules:
                _load_rules_for(cls)
            if cls in self._rules:
                return self._rules[cls]
        return None

    def __call__(
        self, *classes: type[Operation], sees_poison: bool = False
    ) -> Callable[[_Function], _Function]:
        def declare(prepare: _Function) -> _Function:
            self.add(classes, Rule(prepare, sees_poison), prepare.__module__)
            return prepare

        return declare


prepares = RuleTable()
"""Declares a function that takes an op, once, and returns its `Kernel`.

It suits ops in hot loops. Unlike with `runs`, the kernel's results are taken as they are.
"""


def runs(
    *classes: type[Operation], sees_poison: bool = False, converts: bool = True
) -> Callable[[_Function], _Function]:
    """Declares the meaning of some ops: a function of the op and the data of all its operands.

    It returns the result, or a sequence of several; for an op with successors, the position of
    the one to take. If it `converts`, integers then wrap and floats round. To run regions or call
    functions, give it a keyword-only parameter `frame`. Unless it `sees_poison`, a poison operand
    makes the results poison, or is undefined behaviour if the op has effects.
    """

    def declare(function: _Function) -> _Function:
        rule = Rule(partial(partial, function), sees_poison, converts)
        prepares.add(classes, rule, function.__module__)
        return function

    return declare


def takes_frame(kernel: Any) -> bool:
    code = getattr(getattr(kernel, "func", kernel), "__code__", None)
    return (
        code is not None
        and "frame" in code.co_varnames[code.co_argcount :][: code.co_kwonlyargcount]
    )
