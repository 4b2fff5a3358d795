"""Looks for an input on which two versions of one function differ."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from itertools import islice
from typing import NamedTuple

import numpy as np

from pyir.interpreter import CannotRun, ExecutionError, StepLimitExceeded, UndefinedBehaviour
from pyir.ir import large_work, unheard

from .behaviour import Behaviour, Subject
from .counterexamples import Counterexample
from .effort import LEAST_TRIALS, Effort
from .inputs import Hints
from .refinement import Judge, Mismatch, is_unfinished
from .trials import Trial, Trials

_EFFORT_PER_TRIAL = 500
_NEED_OWN_MEMORY = "linalg.", "scf.forall", "scf.parallel", "affine.parallel"
"""These ops may visit their points in any order, which overlapping memrefs would reveal."""


class Settings(NamedTuple):
    tolerance: float = 0.0
    seed: int = 0
    max_steps: int = 1_000_000
    effort: int = 1_000_000
    """About how many scalar ops to spend on each function."""
    on_progress: Callable[[str], object] = lambda text: None


class Search:
    def __init__(self, name: str, old: Subject, new: Subject, settings: Settings) -> None:
        self.name, self.old, self.new, self._settings = name, old, new, settings
        self._hints, self._judge = Hints(old.ops, new.ops), Judge(old, settings.tolerance)
        self._effort = Effort(old.ops, settings.effort, settings.max_steps)
        may_alias = not any(op.name.startswith(_NEED_OWN_MEMORY) for op in old.ops)
        self._trials = Trials(old.function, self._hints, settings.seed, may_alias)
        self._is_seeded = False
        self.compared = 0
        """On how many inputs both versions ran to their end."""
        self.is_exhaustive = False
        self.obstacle: ExecutionError | None = None
        """The most telling reason why an input could not be compared."""

    def against(self, new: Subject) -> Search:
        """A fresh search, with another version in the place of the new one."""
        return Search(self.name, self.old, new, self._settings)

    def run(self) -> Counterexample | None:
        try:
            with large_work, unheard(), np.errstate(all="ignore"):
                return self._explore()
        except ExecutionError as error:  # An argument is too large to make.
            self.obstacle = error
            return None

    def retry(self, known: Counterexample, new: Subject) -> Counterexample | None:
        """Tries the same inputs on another version. Raises what keeps that from running."""
        with large_work, unheard(), np.errstate(all="ignore"):
            behaviour = new.run(known.trial, self._hints, self._settings.max_steps)
            if mismatch := self._mismatch(known.trial, known.old, behaviour):
                return known._replace(new=behaviour, mismatch=mismatch)
        if behaviour.error and is_unfinished(behaviour) and not is_unfinished(known.old):
            raise behaviour.error
        return None

    def _explore(self) -> Counterexample | None:
        """A sample comes first: its inputs read better, and it shows what a trial costs."""
        count = max(self._settings.effort // _EFFORT_PER_TRIAL, LEAST_TRIALS)
        space, sample = self._trials.space, self._trials.sample(count)
        found = self._attempt_all(islice(sample, 1 if space == 1 else LEAST_TRIALS))
        if not found and (self._is_seeded or space is None or space > count):
            found = self._attempt_all(sample)
        self.is_exhaustive = space == 1 and not self._is_seeded
        if found or not space or space == 1 or not self._effort.stretch_to(space):
            return found
        sampled, tried = self.compared, self._effort.tried
        found = self._attempt_all(self._trials.every())
        if self._effort.tried == tried + space and not self._is_seeded:
            self.is_exhaustive, self.compared = True, self.compared - sampled
        return found

    def _attempt_all(self, trials: Iterable[Trial]) -> Counterexample | None:
        for trial in trials:
            if self._effort.is_used_up(has_results=self.compared > 0):
                break
            self._settings.on_progress(f"@{self.name}: input {self._effort.tried + 1:,}")
            if found := self._attempt(trial):
                return found
        return None

    def _attempt(self, trial: Trial) -> Counterexample | None:
        old, new = self._run(self.old, trial, self._effort.patience), None
        self._is_seeded |= old.depends_on_seed
        if not (is_unfinished(old) or isinstance(old.error, UndefinedBehaviour)):
            new = self._run(self.new, trial, self._new_patience(old))
        elif is_unfinished(old) and old.calls:  # Those made so far can still be compared.
            new = self.new.run(trial, self._hints, old.steps)
        self._effort.charge(trial, old, new)
        if new and (mismatch := self._mismatch(trial, old, new)):
            return Counterexample(self.name, self.old.function, trial, old, new, mismatch)
        if new is None or is_unfinished(old) or is_unfinished(new):
            self._note(new.error if new and not is_unfinished(old) else old.error)
        else:
            self.compared += 1
            self._trials.keep(trial)
        return None

    def _new_patience(self, old: Behaviour) -> int:
        """One op on a tensor may have become a nest of loops."""
        return int(20_000 + 10 * old.steps * self._effort.step_cost)

    def _run(self, subject: Subject, trial: Trial, patience: int) -> Behaviour:
        max_steps = self._settings.max_steps
        behaviour = subject.run(trial, self._hints, min(patience, max_steps))
        is_cut_short = isinstance(behaviour.error, StepLimitExceeded) and patience < max_steps
        if is_cut_short and self._effort.may_run_long(trial):
            return subject.run(trial, self._hints, max_steps)
        return behaviour

    def _mismatch(self, trial: Trial, old: Behaviour, new: Behaviour) -> Mismatch | None:
        if found := self._judge.mismatch(old, new, trial):
            return found
        # Scalar code that took a few steps on plain inputs has no reason to need so many.
        is_stuck = new.steps > self._settings.max_steps > 1000 * old.steps and not old.error
        is_plain = trial.is_plain and self._effort.step_cost == 1
        return Mismatch("it no longer ends") if is_stuck and is_plain else None

    def _note(self, error: ExecutionError | None) -> None:
        if error and (self.obstacle is None or _urgency(error) > _urgency(self.obstacle)):
            self.obstacle = error


def _urgency(error: ExecutionError) -> int:
    return 2 if isinstance(error, CannotRun) else not isinstance(error, UndefinedBehaviour)
