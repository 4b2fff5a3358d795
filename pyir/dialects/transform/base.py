"""What a transform op is: the classes that bundled ops and users' extensions derive from."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar, TypeAlias, TypeVar, get_type_hints

from pyir.ir import (
    Diagnostic,
    DiagnosticError,
    Effect,
    EffectKind,
    Operation,
    Severity,
    Value,
)

from .types import Payload

if TYPE_CHECKING:
    from pyir.rewrite import Patterns

    from .state import TransformState

Results: TypeAlias = Sequence[Sequence[Payload]]
"""For each result of a transform op, the payload that it stands for."""

SIGNATURE = "attr-dict `:` functional-type(operands, results)"
"""How the format of most transform ops ends."""

_Error = TypeVar("_Error", bound=DiagnosticError)


class SilenceableError(DiagnosticError):
    """A transform did not apply, and the script may go on. Any other error is definite."""

    results: Results = ()
    """What the failed op still gives, if not empty handles."""


class TransformOp(Operation):
    """A step of a script. It only reads its operands, except those of type `ConsumedHandle`."""

    reports_lost_handles: ClassVar[bool] = True
    """Whether this fails on replacing an op that a live handle holds with one that is unlike it."""
    allows_repeated_payload: ClassVar[bool] = False
    """Whether a consumed operand may hold an op twice, or one that another operand holds."""

    def apply(self, state: TransformState) -> Results | None:
        raise self.definite("defines no `apply`")

    def consumed_handles(self) -> Sequence[Value]:
        declared = Operation.effects(self) or ()
        return [value for kind, value in declared if value and kind is EffectKind.FREE]

    def modifies_payload(self) -> bool:
        return True

    def effects(self) -> Sequence[Effect] | None:
        return [
            *(Effect(EffectKind.READ, handle) for handle in self.operands),
            *(Effect(EffectKind.FREE, handle) for handle in self.consumed_handles()),
            *(Effect(EffectKind.ALLOCATE, handle) for handle in self.results),
            Effect(EffectKind.WRITE if self.modifies_payload() else EffectKind.READ),
        ]

    def silenceable(
        self, message: str, at: Operation | None = None, note: str = "target op"
    ) -> SilenceableError:
        """An error to raise, which the script can recover from. `at` is the payload op to blame."""
        return self._failure(SilenceableError, message, at, note)

    def definite(
        self, message: str, at: Operation | None = None, note: str = "target op"
    ) -> DiagnosticError:
        """An error to raise, which ends the script."""
        return self._failure(DiagnosticError, message, at, note)

    def _failure(self, kind: type[_Error], message: str, at: Operation | None, note: str) -> _Error:
        notes = [Diagnostic(Severity.NOTE, note, at.position)] if at else []
        return kind(Diagnostic(Severity.ERROR, message, self.position, notes))

    def require_outside_script(self, target: Operation) -> None:
        """Refuses a target that holds this op, since that would rewrite the running script."""
        if target.contains(self):
            message = "cannot apply transform to itself (or one of its ancestors)"
            raise self.definite(message, target, "target payload op")


class Inspection(TransformOp):
    """Leaves the payload as it is."""

    def modifies_payload(self) -> bool:
        return False


class Matcher(Inspection):
    """May stand in the sequences that `foreach_match` and `collect_matching` match with."""


class ApplyToEach(TransformOp):
    """Applies to the ops of its first operand one by one. A silenceable failure skips that op."""

    def apply_to(self, op: Any, /) -> Payload | Sequence[Payload] | None:
        """Gives one payload for each result. The annotation of `op` says which ops it takes."""
        raise self.definite("defines no `apply_to`")

    def apply(self, state: TransformState) -> Results:
        handle = self.operands[0]
        targets, kind = state.ops(handle), _target_class(type(self))
        if handle in self.consumed_handles():
            self._require_inner_first(targets)
        results: list[list[Payload]] = [[] for _ in self.results]
        failures: list[Diagnostic] = []
        for target in (op for op in targets if not op.is_erased):
            try:
                if not isinstance(target, kind):
                    message = "transform applied to the wrong op kind"
                    raise self.silenceable(message, target, "when applied to this op")
                given = self.apply_to(target)
            except SilenceableError as error:
                failures += error.diagnostics
                continue
            row = () if given is None else (given,) if isinstance(given, Payload) else given
            if len(row) != len(results):
                raise self.definite(f"has {len(results)} results, but `apply_to` gave {len(row)}")
            for column, payload in zip(results, row):
                column.append(payload)
        if failures:
            error = SilenceableError(*failures)
            error.results = results
            raise error
        return results

    def _require_inner_first(self, targets: Sequence[Operation]) -> None:
        earlier: set[Operation] = set()
        for target in targets:
            for ancestor in filter(earlier.__contains__, target.ancestors()):
                raise self.definite(
                    "consumes a handle pointing to an ancestor payload operation before its "
                    "descendant",
                    ancestor,
                    "ancestor payload op",
                ).with_note("descendant payload op", target.position)
            earlier.add(target)


@cache
def _target_class(cls: type[ApplyToEach]) -> Any:
    parameter = cls.apply_to.__code__.co_varnames[1]
    hint = get_type_hints(cls.apply_to).get(parameter, Any)
    return Operation if hint is Any else hint


class PatternsOp(Operation):
    """Names a set of patterns within `transform.apply_patterns`."""

    assembly_format = "attr-dict"

    def patterns(self) -> Patterns:
        raise self.error("defines no `patterns`")
