"""Starting a script, and the attributes that mark scripts and their payload."""

from __future__ import annotations

from collections.abc import Sequence
from graphlib import CycleError, TopologicalSorter

from pyir.dialects.builtin import StringAttr, UnitAttr
from pyir.ir import (
    Attribute,
    DiagnosticError,
    ErasedError,
    Operation,
    Severity,
    SymbolTable,
    checks_attributes,
    large_work,
    lookup_symbol,
    require,
)

from .base import Results
from .library import merge_library
from .sequences import (
    CONSUMED,
    READONLY,
    WITH_NAMED_SEQUENCE,
    IncludeOp,
    NamedSequenceOp,
    check_entry_arguments,
)
from .state import SILENCE_TRACKING, TransformState
from .types import Payload

ENTRY_POINT = "__transform_main"
TARGET_TAG = "transform.target_tag"


def run_script(
    payload: Operation,
    script: Operation | None = None,
    *,
    entry_point: str = ENTRY_POINT,
    library: SymbolTable | None = None,
    arguments: Sequence[Sequence[Payload]] = (),
) -> Results:
    """Applies a named sequence to `payload`, and gives what it yields. Failures are raised.

    script: where to look for the sequence, before `library`; by default, the payload itself.
    library: defines the sequences that the script only declares, and is merged into it.
    arguments: the payload of the sequence's arguments after the first.
    """
    script = script or payload
    entry = _find_sequence(script, entry_point)
    if entry and library and (table := entry.enclosing(SymbolTable)):
        merge_library(table, library)
        entry = _find_sequence(table, entry_point)
    elif library:
        entry = _find_sequence(library, entry_point)
    if entry is None:
        message = f"could not find a nested named sequence with name: {entry_point}"
        raise DiagnosticError(script.diagnostic(Severity.ERROR, message))
    body = entry.definition(entry)
    try:
        check_entry_arguments(body.arguments)
    except DiagnosticError as error:
        raise entry.error(error.message) from None
    if (wanted := len(body.arguments) - 1) != len(arguments):
        raise entry.error(f"expects {wanted} extra value bindings, but {len(arguments)} were given")
    try:
        with large_work:
            return TransformState(payload).run(body, [[payload], *arguments])
    except ErasedError as error:
        raise entry.definite(f"the script has erased a part of itself: {error}") from None


def _find_sequence(root: Operation, name: str) -> NamedSequenceOp | None:
    """One directly in `root` comes before those that are nested deeper."""
    own = root.lookup(name) if isinstance(root, SymbolTable) else None
    if isinstance(own, NamedSequenceOp):
        return own
    return next((each for each in root.walk(NamedSequenceOp) if each.sym_name == name), None)


@checks_attributes("transform")
def check_attribute(op: Operation, name: str, value: Attribute) -> None:
    if name == WITH_NAMED_SEQUENCE:
        is_table = isinstance(op, SymbolTable)
        require(is_table, f"'{name}' can only be attached to operations with symbol tables")
        _check_no_recursion(op)
    elif name == TARGET_TAG:
        require(isinstance(value, StringAttr), f"'{name}' attribute must be a string")
    else:
        require(name in (CONSUMED, READONLY, SILENCE_TRACKING), f"unknown attribute: '{name}'")
        require(isinstance(value, UnitAttr), f"'{name}' must be a unit attribute")


def _check_no_recursion(table: Operation) -> None:
    ops = (op for region in table.regions for op in region.ops)
    sequences = [op for op in ops if isinstance(op, NamedSequenceOp)]
    calls = TopologicalSorter[Operation](dict.fromkeys(sequences, ()))
    for caller in sequences:
        for include in caller.walk(IncludeOp):
            calls.add(lookup_symbol(include, include.target) or include, caller)
    try:
        calls.prepare()
    except CycleError as cycle:
        *others, last, _ = cycle.args[1]
        error = last.error("recursion not allowed in named sequences")
        for other in reversed(others):
            error.with_note("operation on recursion stack", other.position)
        raise error from None
