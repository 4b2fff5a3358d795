"""Brings IR into canonical form."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from enum import Enum, auto
from typing import Annotated

from pyir.ir import Diagnostic, Listener, Operation, Severity, registry
from pyir.ir.diagnostics import emit
from pyir.rewrite import Pattern, Patterns, canonical
from pyir.rewrite.greedy import REGION_SIMPLIFICATIONS

from ._definition import Pass


class RegionSimplify(Enum):
    DISABLED = auto()
    NORMAL = auto()
    AGGRESSIVE = auto()


class Canonicalizer(Pass, name="canonicalize"):
    """Folds, applies each op's canonical patterns, and erases dead code."""

    top_down: Annotated[bool, "Visit ops from first to last"] = True
    region_simplify: Annotated[
        RegionSimplify, "Drop dead blocks and arguments; aggressive also merges equal ones"
    ] = RegionSimplify.NORMAL
    max_iterations: Annotated[int, "Most sweeps over the IR; -1 for no limit"] = 10
    max_num_rewrites: Annotated[int, "Most pattern rewrites in one sweep; -1 for no limit"] = -1
    test_convergence: Annotated[bool, "Fail if the last sweep still changed something"] = False
    disable_patterns: Annotated[Sequence[str], "Patterns to leave out, by function name"] = ()
    enable_patterns: Annotated[Sequence[str], "The only patterns to apply besides folds"] = ()

    verifies_itself = True

    def run(self, op: Operation) -> None:
        sweeps = sys.maxsize if self.max_iterations < 0 else self.max_iterations
        chosen = [*self.disable_patterns, *self.enable_patterns]
        if not chosen and self.max_num_rewrites < 0 and not self.test_convergence:
            self._sweep(op, sweeps)
            return
        _warn_of_unknown(chosen)
        for _ in range(sweeps):
            with _Restriction(self):
                if not self._sweep(op, 1):
                    return
        if self.test_convergence:
            raise op.error(f"is still changing after {sweeps} sweeps of canonicalization")

    def _sweep(self, op: Operation, times: int) -> bool:
        return canonical.apply(
            op, top_down=self.top_down, region_patterns=self.region_patterns(), max_iterations=times
        )

    def region_patterns(self) -> Patterns:
        if self.region_simplify is RegionSimplify.AGGRESSIVE:
            from ._block_merging import AGGRESSIVE_SIMPLIFICATIONS

            return AGGRESSIVE_SIMPLIFICATIONS
        normal = self.region_simplify is RegionSimplify.NORMAL
        return REGION_SIMPLIFICATIONS if normal else Patterns()


class _Restriction(Listener):
    """Holds one sweep to the patterns, and the number of rewrites, that the options allow."""

    def __init__(self, options: Canonicalizer) -> None:
        self.options, self.budget = options, options.max_num_rewrites
        self.counted, self.exempt = set(canonical), set(options.region_patterns())

    def allows_rewrite(self, rewrite: Pattern, op: Operation) -> bool:
        if self.budget == 0:
            return rewrite in self.exempt
        enabled, disabled = self.options.enable_patterns, self.options.disable_patterns
        wanted = rewrite.name not in disabled and (not enabled or rewrite.name in enabled)
        return wanted or rewrite not in self.counted

    def rewritten(self, rewrite: Pattern) -> None:
        self.budget -= rewrite in self.counted


def _warn_of_unknown(names: Sequence[str]) -> None:
    if set(names) - {pattern.name for pattern in canonical}:
        registry.load_all(registry.DIALECTS)
    known = {pattern.name for pattern in canonical}
    for name in names:
        if name not in known:
            message = f"no canonical pattern is called '{name}'{registry.did_you_mean(name, known)}"
            emit(Diagnostic(Severity.WARNING, message))
