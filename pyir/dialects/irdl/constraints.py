"""The normal form of a constraint: a union of cases, each a class with arguments and tests.

It mirrors a Python annotation, `Annotated[Class[arguments], tests] | ...`, and so can be written
as one. `meet` brings `irdl.all_of`, which annotations lack, into that form.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import reduce
from typing import Any, NamedTuple, TypeAlias

from pyir.dialects import builtin
from pyir.ir import Attribute, Exactly, Type, VerifyError

from . import predicates
from .predicates import Measure
from .variables import Same

MAX_CASES = 500


class OwnClass:
    """A type or attribute that the file defines, and that has no Python class yet."""

    def __init__(self, name: str, root: type[Attribute], is_verbatim: bool) -> None:
        self.name, self.root, self.is_verbatim = name, root, is_verbatim
        self.kind = "Type" if root is Type else "Attr"
        self.parameters: dict[str, Constraint] = {}


Class: TypeAlias = "type[Attribute] | OwnClass"


class Test(NamedTuple):
    """`function`, or its `method`, called with `arguments`; without any, `function` itself."""

    function: Any
    arguments: tuple[Any, ...] | None = None
    method: str = ""

    @property
    def name(self) -> str:
        names = (name for name, value in vars(predicates).items() if value is self.function)
        return next(names, None) or self.function.__name__


class Case(NamedTuple):
    cls: Class
    arguments: tuple[Constraint, ...] = ()
    """One for each generic parameter, or none."""
    tests: tuple[Test, ...] = ()


class Constraint(tuple[Case, ...]):
    """Admits what any of its cases admits."""

    __slots__ = ()

    def __and__(self, other: Constraint) -> Constraint:
        _limit(len(self) * len(other))
        return _simplified(met for a in self for b in other if (met := _meet_cases(a, b)))

    def __or__(self, other: Constraint) -> Constraint:
        return any_of([self, other])

    def where(self, function: Any, *arguments: Any, method: str = "") -> Constraint:
        test = Test(function, arguments if arguments or method else None, method)
        return self & Constraint([Case(Attribute, (), (test,))])

    def cases_within(self) -> Iterator[Case]:
        """The cases of this and of the arguments nested in it."""
        for case in self:
            yield case
            for argument in case.arguments:
                yield from argument.cases_within()

    def without(self, tests: Iterable[Test]) -> Constraint:
        """The same, less those tests at any depth."""
        gone = set(tests)
        return _simplified(
            Case(
                case.cls,
                tuple(argument.without(gone) for argument in case.arguments),
                tuple(test for test in case.tests if test not in gone),
            )
            for case in self
        )

    @property
    def common_tests(self) -> list[Test]:
        tests = self[0].tests if self else ()
        return [test for test in tests if all(test in case.tests for case in self)]

    @property
    def variables(self) -> list[Test]:
        """The `Same` tests at any depth."""
        found = (test for case in self.cases_within() for test in case.tests)
        return list(dict.fromkeys(test for test in found if test.function is Same))

    @property
    def is_determined(self) -> bool:
        """Whether it admits at most one value, once its variables are bound."""
        if any(test.function in (Exactly, Same) for test in self.common_tests):
            return True
        if len(self) != 1:
            return not self
        cls, arguments, _ = self[0]
        if isinstance(cls, OwnClass):
            is_whole = not cls.is_verbatim and len(arguments) == len(cls.parameters)
            return is_whole and all(argument.is_determined for argument in arguments)
        return is_singleton(cls)


def is_singleton(cls: type[Attribute]) -> bool:
    return bool(cls.mnemonic) and not getattr(cls, "__fields__", None)


def instance_of(cls: Class, *arguments: Constraint) -> Constraint:
    return Constraint([Case(cls, arguments)] if all(arguments) else [])


ANYTHING, ANY_TYPE = instance_of(Attribute), instance_of(Type)


def exactly(value: Attribute) -> Constraint:
    cls = type(value)
    if is_singleton(cls):
        return instance_of(cls)
    is_public = getattr(builtin, cls.__name__, None) is cls
    return instance_of(cls if is_public else root_of(cls)).where(Exactly, value)


def root_of(cls: Class) -> type[Attribute]:
    return Type if is_subclass(cls, Type) else Attribute


def is_subclass(cls: Class, base: Class) -> bool:
    if isinstance(base, OwnClass):
        return cls is base
    if isinstance(cls, OwnClass):
        is_typed = cls.is_verbatim and cls.root is Attribute
        return issubclass(builtin.TypedAttr if is_typed else cls.root, base)
    return issubclass(cls, base)


def any_of(options: Iterable[Constraint]) -> Constraint:
    # Each option is simple already, so a long chain of unions need not be gone over again.
    longest, *rest = sorted(options, key=len, reverse=True) or [Constraint()]
    return _simplified((case for option in rest for case in option), longest)


def all_of(parts: Iterable[Constraint]) -> Constraint:
    return reduce(Constraint.__and__, parts, ANYTHING)


def _meet_cases(first: Case, second: Case) -> Case | None:
    if is_subclass(first.cls, second.cls):
        cls = first.cls
    elif is_subclass(second.cls, first.cls):
        cls = second.cls
    else:
        return None
    arguments = first.arguments or second.arguments
    if first.arguments and second.arguments:
        arguments = tuple(a & b for a, b in zip(first.arguments, second.arguments))
    tests = tuple(dict.fromkeys(first.tests + second.tests))
    if len(typed := [test for test in tests if test.function is predicates.has_type]) > 1:
        both = Test(
            predicates.has_type, (all_of(each for t in typed for each in t.arguments or ()),)
        )
        tests = (both, *(test for test in tests if test not in typed))
    is_empty = not all(arguments) or sum(test.function is Exactly for test in tests) > 1
    if cls in (builtin.TensorType, builtin.MemRefType, builtin.VectorType):
        tests = tuple(test for test in tests if test.function is not predicates.is_ranked)
    elif cls in (builtin.UnrankedTensorType, builtin.UnrankedMemRefType):
        is_empty = is_empty or Test(predicates.is_ranked) in tests
    return None if is_empty else Case(cls, arguments, tests)


def _covers(wide: Case, narrow: Case) -> bool:
    return (
        is_subclass(narrow.cls, wide.cls)
        and wide.arguments in ((), narrow.arguments)
        and all(test in narrow.tests for test in wide.tests)
    )


def _joined(first: Case, second: Case) -> Case | None:
    """One case for two that differ only in their element type, or in the numbers they admit."""
    if first.cls is not second.cls:
        return None
    own = [test for test in first.tests if test not in second.tests]
    other = [test for test in second.tests if test not in first.tests]
    match own, other, first.arguments, second.arguments:
        case [], [], [a], [b]:
            return first._replace(arguments=(a | b,))
        case [Test(Measure() as m, tuple(a), "of") as old], [Test(n, tuple(b), "of")], x, y if (
            m is n and x == y and m is not predicates.Dimensions
        ):
            wider = old._replace(arguments=tuple(sorted({*a, *b})))
            return first._replace(tests=tuple(wider if t == old else t for t in first.tests))
        case _:
            return None


def _simplified(cases: Iterable[Case], simple: Iterable[Case] = ()) -> Constraint:
    kept = list(simple)
    for case in cases:
        if any(_covers(earlier, case) for earlier in kept):
            continue
        kept = [earlier for earlier in kept if not _covers(case, earlier)]
        for position, earlier in enumerate(kept):
            if both := _joined(earlier, case):
                kept[position] = both
                break
        else:
            kept.append(case)
            _limit(len(kept))
    return Constraint(kept)


def _limit(count: int) -> None:
    if count > MAX_CASES:
        raise VerifyError(f"is too large: a constraint may have at most {MAX_CASES} alternatives")
