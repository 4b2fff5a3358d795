"""Looks for an input on which two versions of one function differ."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from itertools import islice
from math import prod
from typing import NamedTuple

import numpy as np

from pyir.dialects.builtin import ShapedType
from pyir.interpreter import CannotRun, ExecutionError, StepLimitExceeded, UndefinedBehaviour
from pyir.ir import Operation, isa, large_work

from .behaviour import Behaviour, Subject
from .counterexamples import Counterexample
from .inputs import Hints, Mood
from .refinement import Judge, Mismatch, is_unfinished
from .trials import Trial, Trials

_RANDOM_TRIALS, _LEAST_TRIALS = 300, 12
_TRIAL_COST, _ELEMENT_COST, _SHORT_RUN = 60, 8, 5_000
_STRETCH = 8
"""By how much the effort may be exceeded, to try every input or to finish a first few."""
_NEED_OWN_MEMORY = "linalg.", "scf.forall", "scf.parallel", "affine.parallel"
"""These ops may visit their points in any order, which overlapping memrefs would reveal."""


class Settings(NamedTuple):
    tolerance: float = 0.0
    seed: int = 0
    max_steps: int = 1_000_000
    effort: int = 1_000_000
    """About how many scalar ops to spend on each function. A clock would not be repeatable."""
    on_progress: Callable[[str], object] = lambda text: None


class Search:
    """Keeps the original's behaviours, so that further versions cost only their own runs."""

    def __init__(self, name: str, old: Subject, new: Subject, settings: Settings) -> None:
        self.name, self._old, self._settings = name, old, settings
        self._hints, self._judge = Hints(old.ops, new.ops), Judge(old, settings.tolerance)
        self._known: dict[int, Behaviour] = {}
        self._short_run = min(_SHORT_RUN + 30 * len(old.ops), settings.max_steps)
        self._step_cost = sum(map(_cost, old.ops)) / len(old.ops)
        self._effort = settings.effort + 50 * len(old.ops)
        self._long_runs = 2
        self._spent, self._tried, self._is_seeded = 0.0, 0, False
        self.compared = 0
        """On how many inputs both versions ran to their end."""
        self.is_exhaustive = False
        self.obstacle: ExecutionError | None = None
        """The most telling reason why an input could not be compared."""

    def run(self, new: Subject) -> Counterexample | None:
        may_alias = not any(op.name.startswith(_NEED_OWN_MEMORY) for op in self._old.ops)
        trials = Trials(self._old.function, self._hints, self._settings.seed, may_alias)
        self._spent, self._tried, self.compared = 0.0, 0, 0
        try:
            return self._explore(trials, new)
        except ExecutionError as error:  # An argument is too large to make.
            self.obstacle = error
            return None

    def _explore(self, trials: Trials, new: Subject) -> Counterexample | None:
        """A sample comes first: its inputs read better, and it shows what a trial costs."""
        space, sample = trials.space, trials.sample(_RANDOM_TRIALS)
        if found := self._attempt_all(
            islice(sample, min(space or _LEAST_TRIALS, _LEAST_TRIALS)), new
        ):
            return found
        if space and space <= _RANDOM_TRIALS and not self._is_seeded:
            sample = iter(())
        if found := self._attempt_all(sample, new):
            return found
        if not space or space * self._spent > _STRETCH * self._effort * self._tried:
            return None
        if space == 1:
            self.is_exhaustive = not self._is_seeded
            return None
        sampled, self._spent, self._tried, self.compared = self.compared, 0.0, 0, 0
        found = self._attempt_all(trials.every(), new, 2 * _STRETCH)
        self.is_exhaustive = self._tried == space and not self._is_seeded
        self.compared += 0 if self.is_exhaustive else sampled
        return found

    def _attempt_all(
        self, trials: Iterable[Trial], new: Subject, stretch: int = 1
    ) -> Counterexample | None:
        with large_work, np.errstate(all="ignore"):
            for trial in trials:
                is_enough = self._tried >= _LEAST_TRIALS and self.compared
                if self._spent > self._effort * max(stretch, 1 if is_enough else _STRETCH):
                    break
                if found := self._attempt(trial, new):
                    return found
                self._settings.on_progress(f"@{self.name}: {self._tried:,} inputs")
        return None

    def retry(self, trial: Trial, new: Subject) -> Counterexample | None:
        """Tries the inputs of a counterexample on another version; `compared` says if that ran."""
        self._spent, self.compared = 0.0, 0
        return self._attempt_all([trial], new)

    def _attempt(self, trial: Trial, new: Subject) -> Counterexample | None:
        old = self._original_behaviour(trial)
        self._tried += 1
        self._spent += _TRIAL_COST + _ELEMENT_COST * trial.cost + old.steps * self._step_cost
        self._is_seeded |= old.depends_on_seed
        if isinstance(old.error, UndefinedBehaviour) or (is_unfinished(old) and not old.calls):
            self._note(old.error)
            return None
        limit = old.steps if is_unfinished(old) else self._short_run + 4 * old.steps
        behaviour, mismatch = new.run(trial, self._hints, limit), None
        if isinstance(behaviour.error, StepLimitExceeded) and not is_unfinished(old):
            behaviour, mismatch = self._run_on(trial, new, old, behaviour)
        self._spent += behaviour.steps * self._step_cost
        if mismatch := self._judge.mismatch(old, behaviour, trial.mood is Mood.PLAIN) or mismatch:
            self._known[trial.seed] = old
            return Counterexample(self.name, self._old.function, trial, old, behaviour, mismatch)
        unfinished = [each.error for each in (old, behaviour) if is_unfinished(each)]
        self._note(unfinished[0] if unfinished else None)
        self.compared += not unfinished
        return None

    def _original_behaviour(self, trial: Trial) -> Behaviour:
        if trial.seed in self._known:
            return self._known[trial.seed]
        old = self._old.run(trial, self._hints, self._short_run)
        if isinstance(old.error, StepLimitExceeded) and self._may_run_long(trial):
            return self._old.run(trial, self._hints, self._settings.max_steps)
        return old

    def _may_run_long(self, trial: Trial) -> bool:
        """Wild bounds make loops endless, so only plain inputs are worth the wait."""
        is_worthwhile = trial.mood is Mood.PLAIN or not trial.arguments
        self._long_runs -= is_worthwhile
        return is_worthwhile and self._long_runs >= 0

    def _run_on(
        self, trial: Trial, new: Subject, old: Behaviour, cut_short: Behaviour
    ) -> tuple[Behaviour, Mismatch | None]:
        """A scalar function that took a few steps on plain inputs should not need thousands."""
        if not (trial.seed in self._known or self._may_run_long(trial)):
            return cut_short, None
        behaviour = new.run(trial, self._hints, limit := self._settings.max_steps)
        is_stuck = isinstance(behaviour.error, StepLimitExceeded) and 1000 * old.steps < limit
        return behaviour, Mismatch(
            "it no longer ends"
        ) if is_stuck and self._step_cost == 1 else None

    def _note(self, error: ExecutionError | None) -> None:
        if error and (self.obstacle is None or _urgency(error) > _urgency(self.obstacle)):
            self.obstacle = error


def _urgency(error: ExecutionError) -> int:
    return 2 if isinstance(error, CannotRun) else not isinstance(error, UndefinedBehaviour)


def _cost(op: Operation) -> float:
    """About how many scalar ops take as long."""
    shapes = [type.shape for type in op.result_types if isa(type, ShapedType)]
    is_scalar = not shapes and not any(isa(value.type, ShapedType) for value in op.operands)
    return 1 if is_scalar else 3 + sum(20 + abs(prod(shape)) / 500 for shape in shapes)
