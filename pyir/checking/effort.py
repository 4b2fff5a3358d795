"""How much to spend on one function. It counts ops, since a clock would not be repeatable."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod

from pyir.dialects.builtin import ShapedType
from pyir.ir import Operation, isa

from .behaviour import Behaviour
from .trials import Trial

LEAST_TRIALS = 12
_TRIAL_COST, _ELEMENT_COST, _LONG_RUNS = 60, 8, 2
_STRETCH = 8
"""By how much the allowance may be exceeded, to try every input or to finish a first few."""


class Effort:
    def __init__(self, ops: Sequence[Operation], allowance: int, max_steps: int) -> None:
        self.step_cost = sum(map(_cost, ops)) / len(ops)
        self.tried = 0
        self._allowance, self._spent = allowance + 50 * len(ops), 0.0
        self._size, self._max_steps = len(ops), max_steps
        self._longest: int | None = None
        self._long_runs = _LONG_RUNS

    @property
    def patience(self) -> int:
        """The steps after which to give up on a run: wild bounds make loops endless."""
        usual = 10_000 if self._longest is None else 500 + 3 * self._longest
        return min(usual + 10 * self._size, self._max_steps)

    def may_run_long(self, trial: Trial) -> bool:
        """Grants a few runs the full number of steps."""
        is_worthwhile = trial.is_plain or not trial.arguments
        self._long_runs -= is_worthwhile
        return is_worthwhile and self._long_runs >= 0

    def charge(self, trial: Trial, old: Behaviour, new: Behaviour | None) -> None:
        self.tried += 1
        steps = old.steps + (new.steps if new else 0)
        self._spent += _TRIAL_COST + _ELEMENT_COST * trial.cost + steps * self.step_cost
        if trial.is_plain and not old.error:
            self._longest = max(self._longest or 0, old.steps)

    def is_used_up(self, has_results: bool) -> bool:
        is_enough = has_results and self.tried >= LEAST_TRIALS
        return self._spent > self._allowance * (1 if is_enough else _STRETCH)

    def stretch_to(self, count: int) -> bool:
        """Makes room for that many more trials, if those so far say that they are affordable."""
        is_affordable = count * self._spent <= _STRETCH * self._allowance * self.tried
        if is_affordable:
            self._spent = -2.0 * _STRETCH * self._allowance
        return is_affordable


def _cost(op: Operation) -> float:
    """About how many scalar ops take as long."""
    shapes = [type.shape for type in op.result_types if isa(type, ShapedType)]
    is_scalar = not shapes and not any(isa(value.type, ShapedType) for value in op.operands)
    return 1 if is_scalar else 3 + sum(20 + abs(prod(shape)) / 500 for shape in shapes)
