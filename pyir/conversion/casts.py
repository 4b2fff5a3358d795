"""Removes the `unrealized_conversion_cast` ops that undo each other."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from pyir.dialects.builtin import UnrealizedConversionCastOp
from pyir.ir import Value, types_of


def _original_values(cast: UnrealizedConversionCastOp) -> Sequence[Value] | None:
    """The values, of the cast's own result types, from which a chain of casts leads to it."""
    wanted, met = cast.result_types, {cast}
    while types_of(cast.inputs) != wanted:
        earlier = cast.inputs[0].producer if cast.inputs else None
        if not isinstance(earlier, UnrealizedConversionCastOp) or earlier in met:
            return None
        if earlier.results != cast.operands:
            return None
        met.add(cast := earlier)
    return cast.inputs


def reconcile_casts(
    casts: Iterable[UnrealizedConversionCastOp],
) -> list[UnrealizedConversionCastOp]:
    """Erases those of `casts` that are unused or lead back to where they began. Gives the rest."""
    given = dict.fromkeys(casts)
    for cast in given:
        values = None if cast.is_erased else _original_values(cast)
        if values is not None and not any(value.owner is cast for value in values):
            cast.replace_with(values)
    pending = list(given)
    while pending:
        cast = pending.pop()
        if not cast.is_erased and not any(value.users for value in cast.results):
            producers = [value.producer for value in cast.inputs]
            pending += [
                op for op in producers if isinstance(op, UnrealizedConversionCastOp) and op in given
            ]
            cast.erase()
    return [cast for cast in given if not cast.is_erased]
