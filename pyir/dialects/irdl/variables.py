"""Constraint variables where a type variable cannot stand: in a union, a region or a parameter."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any, TypeAlias, get_args

from pyir.ir import Attribute, Region, VerifyError, isa
from pyir.ir.constraints import describe, is_union, split_annotated

_Bindings: TypeAlias = frozenset[tuple[str, Attribute]]


class Same:
    """`Annotated[X, Same("a")]`: all that is marked "a" within one op or attribute is equal."""

    def __init__(self, name: str) -> None:
        self.name = name


class Blocks:
    """`Annotated[Region, Blocks(1)]`; with `or_fewer`, the count is an upper limit."""

    def __init__(self, count: int, or_fewer: bool = False) -> None:
        self.count, self.or_fewer = count, or_fewer

    def check(self, what: str, region: Region) -> None:
        found = len(region.blocks)
        if found > self.count or (found < self.count and not self.or_fewer):
            wanted = f"{'at most ' * self.or_fewer}{self.count} block{'s' * (self.count != 1)}"
            raise VerifyError(f"{what} must have {wanted}, not {found}")


class Arguments:
    """`Annotated[Region, Arguments(A, B)]` gives a constraint for each entry argument."""

    def __init__(self, *hints: object) -> None:
        self.hints = hints

    def subjects(self, what: str, region: Region) -> Iterator[tuple[str, Any, Attribute]]:
        arguments = () if region.is_empty else region.arguments
        if len(arguments) != len(self.hints):
            raise VerifyError(f"{what} must have {len(self.hints)} arguments, not {len(arguments)}")
        for position, (hint, argument) in enumerate(zip(self.hints, arguments)):
            yield f"argument #{position} of {what}", hint, argument.type


def _bind(name: str, value: Attribute, ways: set[_Bindings]) -> set[_Bindings]:
    return {way | {(name, value)} for way in ways if dict(way).get(name, value) is value}


def _match(hint: Any, value: Attribute, ways: set[_Bindings]) -> set[_Bindings]:
    """Each way to bind variables that extends one of `ways` and lets `value` meet `hint`."""
    if not (ways and isa(value, hint)):
        return set()
    hint, extras = split_annotated(hint)
    for extra in extras:
        if isinstance(extra, Same):
            ways = _bind(extra.name, value, ways)
    if is_union(hint):
        return {way for option in get_args(hint) for way in _match(option, value, ways)}
    # Whatever IRDL can look into has its generic parameters as its first fields.
    for argument, part in zip(get_args(hint), value.field_values().values()):
        ways = _match(argument, part, ways)
    return ways


def check_together(subjects: Iterable[tuple[str, Any, Attribute]]) -> None:
    """Takes triples of description, hint and value. Raises unless one binding suits them all."""
    ways: set[_Bindings] = {frozenset()}
    for what, hint, value in subjects:
        before, ways = ways, _match(hint, value, ways)
        if not isa(value, hint):
            raise VerifyError(f"{what} must be {describe(hint)}, not '{value}'")
        if not ways:
            bound = min(sorted(f"{name} = '{part}'" for name, part in way) for way in before)
            given = f"; so far {', '.join(bound)}" if bound else ""
            raise VerifyError(f"{what} is '{value}', which breaks a shared constraint{given}")
