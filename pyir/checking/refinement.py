"""Whether one behaviour may stand for another: it may replace poison, but never introduce it."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import zip_longest
from typing import Any, NamedTuple

import numpy as np

from pyir.dialects.builtin import FunctionLike, ShapedType, TupleType
from pyir.dialects.record import StructType
from pyir.interpreter import (
    POISON,
    CannotRun,
    IndexOverflow,
    LimitExceeded,
    Tensor,
    UndefinedBehaviour,
    data_of,
    element_for,
    mask_of,
)
from pyir.interpreter.elements import Complex, Real
from pyir.interpreter.record import UnionBytes
from pyir.ir import Operation, Terminator, Type, UnregisteredOp, isa

from .behaviour import Behaviour, Call, Seen, Subject, View
from .leeway import Leeway, contributors, leeway_of
from .trials import Trial

_EXACT = Leeway()
Index = tuple[int, ...]


class Mismatch(NamedTuple):
    """`topic` says what differs. For a value, `where` is the index of the first wrong element."""

    topic: str
    old: Seen | Call | None = None
    new: Seen | Call | None = None
    where: Index = ()


def is_unfinished(behaviour: Behaviour) -> bool:
    """Whether the run stopped for a reason that is no fault of this version."""
    return isinstance(behaviour.error, CannotRun | LimitExceeded | IndexOverflow)


class Judge:
    """Holds other behaviours against those of `original`."""

    def __init__(self, original: Subject, tolerance: float) -> None:
        self._original, self._tolerance = original, tolerance
        self._leeway = cache(self._find_leeway)

    def mismatch(self, old: Behaviour, new: Behaviour, trial: Trial) -> Mismatch | None:
        if isinstance(old.error, UndefinedBehaviour):
            return None
        for mismatch, user, position in self._inexact(old, new):
            leeway = self._leeway(user, position)
            if _may_be_rounding(mismatch, leeway, trial):
                continue
            if not (isinstance(mismatch.old, Seen) and isinstance(mismatch.new, Seen)):
                return mismatch
            if (where := _difference(mismatch.old, mismatch.new, leeway)) is not None:
                return mismatch._replace(where=where)
        return None

    def _find_leeway(self, user: Operation | None, position: int | None) -> Leeway:
        """For an operand of `user` or else a result; with no position, for anything."""
        ops, function = self._original.ops, self._original.function
        if position is None:
            return leeway_of(ops, self._tolerance)
        if user is None and function.body.has_one_block:
            user = function.body.entry.terminator
        if user is None or (isinstance(user, Terminator) and position >= len(user.operands)):
            return leeway_of(ops, self._tolerance)
        return leeway_of(contributors([user.operands[position]], ops), self._tolerance)

    def _inexact(
        self, old: Behaviour, new: Behaviour
    ) -> Iterator[tuple[Mismatch, Operation | None, int | None]]:
        """Whatever is not just the same, in the order that it happened."""
        is_cut_short = is_unfinished(old) or is_unfinished(new)
        for number, (ours, theirs) in enumerate(zip_longest(old.calls, new.calls), 1):
            if not (ours and theirs) and (is_cut_short or (new.error and not old.error)):
                break
            if not (ours and theirs and _is_same_callee(ours, theirs)):
                yield Mismatch(f"call {number} differs", ours, theirs), None, None
                return
            for position, pair in _unequal(ours.operands, theirs.operands):
                topic = f"operand {position + 1} of call {number}, to {ours.name}, differs"
                yield Mismatch(topic, *pair), ours.op, position
            for label, pair in _unequal_memory(ours.globals, theirs.globals):
                yield Mismatch(f"what {label} holds at call {number} differs", *pair), None, None
        if is_cut_short:
            return
        if isinstance(new.error, UndefinedBehaviour):
            yield Mismatch("it has new undefined behaviour"), None, None
        elif bool(old.error) != bool(new.error):
            yield Mismatch("it no longer fails" if old.error else "it now fails"), None, None
        for position, pair in _unequal(old.results, new.results):
            which = f"result {position + 1}" if len(old.results) > 1 else "the result"
            yield Mismatch(f"{which} differs", *pair), None, position
        for label, pair in _unequal_memory(old.memory, new.memory):
            yield Mismatch(f"what {label} holds afterwards differs", *pair), None, None


def _may_be_rounding(mismatch: Mismatch, leeway: Leeway, trial: Trial) -> bool:
    """Rounding that flags allow can snowball, unless the inputs are plain or NaN."""
    if leeway.scale is None or trial.is_plain:
        return False
    is_poison = isinstance(mismatch.new, Seen) and mismatch.new.datum is POISON
    return not trial.is_plain_or_nan or (leeway.may_regroup and not is_poison)


def _is_same_callee(ours: Call, theirs: Call) -> bool:
    """Attributes do not count, since passes mark ops with them."""
    if ours.name != theirs.name or len(ours.operands) != len(theirs.operands):
        return False
    old, new = ([*call.op.properties.values()] for call in (ours, theirs))
    if not isinstance(ours.op, UnregisteredOp) or old == new:
        return True
    return [*map(str, old)] == [*map(str, new)]  # Each file has resources of its own.


def _unequal(old: Sequence[Seen], new: Sequence[Seen]) -> Iterator[tuple[int, tuple[Seen, Seen]]]:
    for position, pair in enumerate(zip(old, new)):
        if _difference(*pair, _EXACT) is not None:
            yield position, pair


def _unequal_memory(
    old: dict[str, Seen], new: dict[str, Seen]
) -> Iterator[tuple[str, tuple[Seen, Seen]]]:
    for label, ours in old.items():
        if label in new and _difference(ours, new[label], _EXACT) is not None:
            yield label, (ours, new[label])


def _difference(old: Seen, new: Seen, leeway: Leeway) -> Index | None:
    """None if `new` refines `old`."""
    ours, theirs, type = old.datum, new.datum, old.type
    if ours is POISON or ours is theirs:
        return None
    if theirs is POISON or isinstance(ours, View) != isinstance(theirs, View):
        return ()
    if ours.__class__ is View:
        if ours.contents is None or theirs.contents is None:
            return None if ours.contents is theirs.contents else ()
        if ours.home != theirs.home:
            return ()
        ours, theirs = ours.contents, theirs.contents
    if isa(type, ShapedType):
        is_alike = isa(new.type, ShapedType) and new.type.element_type is type.element_type
        return _first_unlike(ours, theirs, type.element_type, leeway) if is_alike else ()
    if new.type is not type:
        return ()
    if isinstance(type, TupleType | StructType):
        pairs = zip(map(Seen, ours, type.types), map(Seen, theirs, type.types))
        return None if all(_difference(*pair, leeway) is None for pair in pairs) else ()
    return None if _is_like(ours, theirs, element_for(type), leeway) else ()


def _first_unlike(old: Tensor, new: Tensor, type: Type, leeway: Leeway) -> Index | None:
    if old.shape != new.shape:
        return ()
    element, ours, theirs = element_for(type), data_of(old), data_of(new)
    suspects: Any = np.ones(old.shape, bool)
    if element.is_native and ours.dtype == theirs.dtype:
        if old.__class__ is new.__class__ is np.ndarray and ours.tobytes() == theirs.tobytes():
            return None
        raw = f"V{ours.dtype.itemsize}"
        suspects = ours.view(raw) != theirs.view(raw)
        if isinstance(element, Real):
            suspects &= ~(np.isnan(ours) & np.isnan(theirs))
    for at in map(tuple, np.argwhere((suspects | mask_of(new)) & ~mask_of(old)).tolist()):
        pair = (Seen(element.item(tensor, at), type) for tensor in (old, new))
        if _difference(*pair, leeway=leeway) is not None:
            return at
    return None


def _is_like(old: Any, new: Any, element: object, leeway: Leeway) -> bool:
    if isinstance(element, Complex):
        parts = (old.real, new.real), (old.imag, new.imag)
        return all(_is_like(*pair, element.part, leeway) for pair in parts)
    if isinstance(old, FunctionLike):
        return isinstance(new, FunctionLike) and old.sym_name == new.sym_name
    if isinstance(old, UnionBytes):
        return new.refines(old)
    if not isinstance(element, Real):
        return old == new
    if math.isnan(old) or math.isnan(new):
        return math.isnan(old) and math.isnan(new)
    is_double_enough = element.width <= 64 and old  # It does not tell the two zeros apart.
    if old == new and (is_double_enough or element.to_bits(old) == element.to_bits(new)):
        return True
    if leeway.ignores_zero_sign and old == -new and (not old or math.isinf(old)):
        return True  # Dividing by a zero turns its sign into that of an infinity.
    size = max(abs(old), abs(new), 1.0)
    allowed = leeway.tolerance * size
    if leeway.scale is not None:
        allowed += max(size, leeway.scale) * 2 ** (-2 * element.format.precision / 3)
    return 0 < allowed < math.inf and abs(old - new) <= allowed
