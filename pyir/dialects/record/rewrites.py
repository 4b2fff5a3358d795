"""Folds that see through building a record and replacing its fields."""

from __future__ import annotations

from pyir.ir import Value
from pyir.rewrite import canonical, folds

from .ops import BuildOp, GetOp, SetOp
from .types import UnionType, position_of

_SPARE_STEPS = 16
"""Bounds the search for a field's value, so that a long run of updates takes linear time."""


@folds
def read_known_field(op: GetOp) -> Value | None:
    source: Value = op.record
    for _ in range(len(op.record.type.types) + _SPARE_STEPS):
        if not isinstance(maker := source.producer, SetOp):
            break
        if maker.key == op.key:
            return maker.value
        if isinstance(source.type, UnionType):
            return None
        source = maker.operands[1]
    else:
        return None
    if isinstance(maker, BuildOp) and maker.key in (None, op.key):
        return maker.values[position_of(op.record.type, op.key) if maker.key is None else 0]
    if source is not op.record:
        op.update(record=source)
    return None


@folds
def skip_idle_set(op: SetOp) -> Value | None:
    match op.value.producer, op.record.producer:
        case GetOp(record, key), _ if record is op.record and key == op.key:
            return record
        case _, SetOp(_, record, key) if key == op.key and record not in (op, op.record):
            return op.update(record=record)
        case _:
            return None


@folds
def rebuild_in_place(op: BuildOp) -> Value | None:
    """A struct that is built from all the fields of another is that other."""
    reads = [read for value in op.values if isinstance(read := value.producer, GetOp)]
    if op.key is not None or not reads or len(reads) != len(op.values):
        return None
    source = reads[0].record
    in_order = source.type is op.type and all(
        read.record is source and position_of(op.type, read.key) == position
        for position, read in enumerate(reads)
    )
    return source if in_order else None


@canonical
def build_at_once(op: SetOp) -> Value | None:
    built = op.record.producer
    if not isinstance(built, BuildOp) or built.key not in (None, op.key):
        return None
    values = list(built.values)
    values[position_of(op.type, op.key) if built.key is None else 0] = op.value
    return BuildOp(values, op.type, built.key)
