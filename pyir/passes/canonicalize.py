"""Brings IR into canonical form."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from enum import Enum, auto
from functools import cached_property
from typing import Annotated

from pyir.ir import Diagnostic, Operation, Severity, registry
from pyir.ir.diagnostics import emit
from pyir.rewrite import Patterns, canonical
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
        self._patterns.apply(
            op,
            top_down=self.top_down,
            region_patterns=self._region_patterns,
            max_iterations=sys.maxsize if self.max_iterations < 0 else self.max_iterations,
            rewrites_per_sweep=None if self.max_num_rewrites < 0 else self.max_num_rewrites,
            must_converge=self.test_convergence,
        )

    @cached_property
    def _patterns(self) -> Patterns:
        enabled, disabled = self.enable_patterns, self.disable_patterns
        if not (enabled or disabled):
            return canonical
        registry.load_all(registry.DIALECTS)
        known = {pattern.name for pattern in canonical}
        for name in (name for name in (*enabled, *disabled) if name not in known):
            message = f"no canonical pattern is called '{name}'{registry.did_you_mean(name, known)}"
            emit(Diagnostic(Severity.WARNING, message))
        wanted = set(enabled or known).difference(disabled)
        return Patterns(*(pattern.function for pattern in canonical if pattern.name in wanted))

    @cached_property
    def _region_patterns(self) -> Patterns | None:
        if self.region_simplify is RegionSimplify.AGGRESSIVE:
            from pyir.rewrite.block_merging import drop_redundant_arguments, merge_equal_blocks

            return Patterns(REGION_SIMPLIFICATIONS, merge_equal_blocks, drop_redundant_arguments)
        return REGION_SIMPLIFICATIONS if self.region_simplify is RegionSimplify.NORMAL else None
