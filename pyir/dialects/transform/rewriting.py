"""Ops that change the payload with what pyir already has: attributes, clean-ups and patterns."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

from pyir.dialects.builtin import (
    Unit,
    UnitAttr,
    sort_entries,
)
from pyir.ir import (
    KW_ONLY,
    Attribute,
    GraphRegions,
    IsolatedFromAbove,
    Loop,
    NoTerminator,
    Operation,
    Region,
    SingleBlock,
    VerifyError,
    field,
    require,
)
from pyir.passes.cse import CSE
from pyir.passes.loop_invariant_code_motion import hoist_invariants
from pyir.rewrite import REGION_SIMPLIFICATIONS, Patterns, apply_patterns, canonical
from pyir.rewrite.block_merging import drop_redundant_arguments, merge_equal_blocks

from .base import ApplyToEach, PatternsOp, SilenceableError, TransformOp
from .state import TransformState
from .types import OpHandle, Param

if TYPE_CHECKING:
    pass

_UNLIMITED = -1
_REGION_PATTERNS = Patterns(REGION_SIMPLIFICATIONS, merge_equal_blocks, drop_redundant_arguments)


def set_attribute(op: Operation, name: str, value: Attribute) -> None:
    """Sets the property of that name in MLIR, if there is one, or else a discardable attribute."""
    properties, discardable = sort_entries(op.schema, [(name, value)])
    require(name and (discardable or name in op.schema.stored_names), f"cannot set '{name}'")
    if discardable:
        op.attributes[name] = value
    else:
        op.update(**properties)


class AnnotateOp(TransformOp, name="transform.annotate"):
    """Gives each target an attribute: a unit, the parameter's only one, or its next one."""

    target: OpHandle
    key: str = field(name="name")
    param: Param | None = None

    assembly_format = "$target $key attr-dict (`=` $param^)? `:` type($target) (`,` type($param)^)?"

    def apply(self, state: TransformState) -> None:
        targets = state.ops(self.target)
        values = state.params(self.param) if self.param else [UnitAttr()]
        if len(values) not in (1, len(targets)):
            lengths = f"{len(values)} vs {len(targets)}"
            raise self.silenceable(
                f"parameter and target have different payload lengths ({lengths})"
            )
        for position, target in enumerate(targets):
            try:
                set_attribute(target, self.key, values[position % len(values)])
            except VerifyError as error:
                raise target.error(error.message).with_note("set here", self.position) from None


class AppliesToBody(ApplyToEach):
    target: OpHandle

    assembly_format = "`to` $target attr-dict `:` type($target)"


class ApplyCSEOp(AppliesToBody, name="transform.apply_cse"):
    """Eliminates common subexpressions within each target."""

    def apply_to(self, op: Operation, /) -> None:
        self.require_outside_script(op)
        CSE().run(op)


class ApplyDCEOp(AppliesToBody, name="transform.apply_dce"):
    """Erases the unused ops without effects within each target."""

    def apply_to(self, op: Operation, /) -> None:
        self.require_outside_script(op)
        apply_patterns(op, (), fold=False, region_patterns=None, verify=False)


class ApplyLICMOp(AppliesToBody, name="transform.apply_licm"):
    """Moves invariant ops out of each target loop."""

    def apply_to(self, op: Loop, /) -> None:
        hoist_invariants(op)


class ApplyPatternsOp(
    AppliesToBody, GraphRegions, NoTerminator, SingleBlock, name="transform.apply_patterns"
):
    """Folds the ops within each target, and rewrites them with the patterns that its body names."""

    patterns: Region
    _: KW_ONLY
    apply_cse: Unit = False
    max_iterations: int = _UNLIMITED
    max_num_rewrites: int = _UNLIMITED

    assembly_format = "`to` $target $patterns attr-dict `:` type($target)"

    def check(self) -> None:
        for op in self.patterns.ops:
            if not isinstance(op, PatternsOp):
                error = VerifyError(
                    "expected children ops to implement PatternDescriptorOpInterface"
                )
                raise error.with_note("op without interface", op.position)

    def apply_to(self, op: Operation, /) -> None:
        self.require_outside_script(op)
        named = (each.patterns() for each in self.patterns.ops if isinstance(each, PatternsOp))
        patterns = Patterns(*named)
        self._rewrite(op, patterns)
        while self.apply_cse and _eliminates_any(op):
            self._rewrite(op, patterns)

    def _rewrite(self, op: Operation, patterns: Patterns) -> None:
        is_isolated = isinstance(op, IsolatedFromAbove)
        is_limited = is_isolated and self.max_iterations != _UNLIMITED
        try:
            apply_patterns(
                op,
                patterns,
                top_down=False,
                region_patterns=_REGION_PATTERNS if is_isolated else None,
                max_iterations=self.max_iterations if is_limited else sys.maxsize,
                must_converge=self.max_iterations != 0,
                rewrites_per_sweep=self.max_num_rewrites if self.max_num_rewrites > 0 else None,
            )
        except VerifyError as error:
            if error.op is not op:
                raise
            error.diagnostics[0].message = f"greedy pattern application failed: {error.message}"
            raise SilenceableError(*error.diagnostics) from None


def _eliminates_any(op: Operation) -> bool:
    before = len(list(op.walk()))
    CSE().run(op)
    return len(list(op.walk())) < before


class CanonicalizationPatternsOp(PatternsOp, name="transform.apply_patterns.canonicalization"):
    """The patterns of `--canonicalize`."""

    def patterns(self) -> Patterns:
        return canonical
