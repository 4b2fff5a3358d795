"""Asking the IR around an op about its target."""

from __future__ import annotations

from collections.abc import Sequence

from pyir.ir import Attribute, Diagnostic, DiagnosticError, Operation, Severity

from .attributes import Key, Queryable, spell_key


class QueryError(DiagnosticError, LookupError):
    """A query that has no answer. Its note says where the search ended."""

    def __init__(self, target: Operation, place: Operation, reason: str) -> None:
        error = target.diagnostic(Severity.ERROR, "target op of failed DLTI query")
        error.notes.append(Diagnostic(Severity.NOTE, reason, place.position))
        super().__init__(error)


def query(op: Operation, keys: Key | Sequence[Key]) -> Attribute:
    """Follows `keys` through nested tables, starting at the nearest op that carries any.

    That op is `op` or an ancestor. Of its tables, the first by name that has the first key answers.
    """
    path = [keys] if isinstance(keys, Key) else keys
    if not path:
        raise QueryError(op, op, "no keys provided to attempt query with")
    holder, tables = _nearest_tables(op)
    found: Attribute = next((each for each in tables if each.get(path[0]) is not None), tables[0])
    for depth, key in enumerate(path):
        if not isinstance(found, Queryable):
            followed = ",".join(map(spell_key, path[:depth]))
            reason = f"got non-DLTI-queryable attribute upon looking up keys [{followed}] at op"
            raise QueryError(op, holder, reason)
        if (value := found.get(key)) is None:
            reason = f"key {spell_key(key)} has no DLTI-mapping per attr: {found}"
            raise QueryError(op, holder, reason)
        found = value
    return found


def _nearest_tables(op: Operation) -> tuple[Operation, list[Queryable]]:
    for holder in (op, *op.ancestors()):
        held = (*holder.attributes.values(), *holder.properties.values())
        if tables := [each for each in held if isinstance(each, Queryable)]:
            return holder, tables
    raise QueryError(op, op, "no DLTI-queryable attrs on target op or any of its ancestors")
