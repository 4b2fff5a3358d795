"""Runs the ops of a script, and knows what their handles stand for."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from pyir.ir import (
    Argument,
    Attribute,
    Block,
    Diagnostic,
    DiagnosticError,
    IsolatedFromAbove,
    Operation,
    Severity,
    Value,
    VerifyError,
)
from pyir.ir.listeners import listeners

from .base import Matcher, Results, SilenceableError, TransformOp
from .tracking import Binding, Frame, Tracker
from .types import Handle, HandleType, OpHandleType, ParamHandleType, Payload

MAX_DEPTH = 100
"""How deep sequences may run within each other."""
SILENCE_TRACKING = "transform.silence_tracking_failures"


class TransformState:
    """What `TransformOp.apply` gets. `state[handle]` is the payload of a handle of any kind."""

    def __init__(self, root: Operation) -> None:
        self.root = root
        """The payload that the script was started on."""
        self._frames: list[Frame] = []
        self._tracker = Tracker()

    def __getitem__(self, handle: Value) -> list[Any]:
        return self._binding(handle).payload()

    def ops(self, handle: Value) -> list[Operation]:
        return self[handle]

    def values(self, handle: Value) -> list[Value]:
        return self[handle]

    def params(self, handle: Value) -> list[Attribute]:
        return self[handle]

    def follow(self, old: Operation, new: Operation) -> None:
        """Has every handle to `old`, or to its results, hold `new` or its results instead."""
        self._tracker.follow(old, new)

    def run(
        self,
        block: Block,
        arguments: Results,
        *,
        on_failure: Callable[[SilenceableError], object] | None = None,
        only_matchers: bool = False,
    ) -> list[list[Payload]]:
        """Applies the ops of `block`, and gives the payload that it yields.

        A silenceable failure ends the run, unless there is an `on_failure` to hand it to.
        """
        if not self._frames:
            with self._tracker:
                return self._run(block, arguments, on_failure, only_matchers)
        return self._run(block, arguments, on_failure, only_matchers)

    def _run(
        self,
        block: Block,
        arguments: Results,
        on_failure: Callable[[SilenceableError], object] | None,
        only_matchers: bool,
    ) -> list[list[Payload]]:
        frames = self._frames
        if len(frames) >= MAX_DEPTH:
            raise VerifyError(f"sequences run within each other more than {MAX_DEPTH} deep")
        is_nested = frames and not isinstance(block.parent, IsolatedFromAbove)
        frames.append(frame := Frame(block, frames[-1] if is_nested else None))
        try:
            self._bind_all(block.arguments, arguments)
            *steps, terminator = block.ops
            for step in steps:
                if not isinstance(step, Matcher if only_matchers else TransformOp):
                    raise step.error("cannot stand in a matcher, which takes only matching ops")
                frame.current = step
                try:
                    self._apply(step)
                except SilenceableError as error:
                    if on_failure is None:
                        raise
                    on_failure(error)
            return [self._valid(handle, terminator).payload() for handle in terminator.operands]
        finally:
            for binding in frames.pop().bindings.values():
                self._tracker.forget(binding)

    def _apply(self, op: TransformOp) -> None:
        tracker, outer_lost = self._tracker, self._tracker.lost
        tracker.start_step()
        try:
            self._take_operands(op)
            results = op.apply(self) or ()
            for listener in listeners():
                listener.rewritten(op)
            if tracker.lost and op.reports_lost_handles and SILENCE_TRACKING not in op.attributes:
                raise _lost_handles(op, tracker.lost, results)
        except SilenceableError as error:
            results, error.results = error.results or [()] * len(op.results), ()
            self._bind_all(op.results, results)
            raise
        except DiagnosticError as error:
            error.diagnostics[0].position = error.diagnostics[0].position or op.position
            raise
        except Exception as error:
            raise self._explain(op, error) from error
        finally:
            tracker.lost = outer_lost
        if len(results) != len(op.results):
            raise op.definite(f"has {len(op.results)} results, but `apply` gave {len(results)}")
        self._bind_all(op.results, results)

    def _explain(self, op: TransformOp, error: Exception) -> DiagnosticError:
        """Transforms may assume valid IR, so an earlier step that broke it is the likely cause."""
        try:
            self.root.verify()
        except DiagnosticError as invalid:
            return invalid.with_note("the payload was invalid by this transform", op.position)
        from traceback import extract_tb

        origin = extract_tb(error.__traceback__)[-1]
        return op.definite(f"'{op.name}' raised {error!r} at {origin.filename}:{origin.lineno}")

    def _binding(self, handle: Value) -> Binding:
        for frame in reversed(self._frames):
            if binding := frame.bindings.get(handle):
                return binding
        raise VerifyError("uses a value that the script has not defined")

    def _bind_all(self, handles: Iterable[Any], payloads: Results) -> None:
        frame = self._frames[-1]
        for handle, payload in zip(handles, payloads):
            _check_payload(handle, payload)
            frame.bindings[handle] = binding = Binding(handle, payload, frame)
            self._tracker.watch(binding)

    def _valid(self, handle: Value, user: Operation) -> Binding:
        binding = self._binding(handle)
        if binding.consumer:
            consumer, position = binding.consumer
            message = "op uses a handle invalidated by a previously executed transform op"
            raise (
                DiagnosticError(user.diagnostic(Severity.ERROR, message))
                .with_note("handle to invalidated ops", located(handle).position)
                .with_note(
                    f"invalidated by this transform op that consumes its operand #{position}",
                    consumer.position,
                )
            )
        return binding

    def _take_operands(self, op: TransformOp) -> None:
        """Checks that they are valid, and invalidates all that the consumed ones lead to."""
        bindings = [self._valid(handle, op) for handle in op.operands]
        consumed = op.consumed_handles()
        for position, binding in enumerate(bindings if consumed else ()):
            if not op.allows_repeated_payload:
                self._valid(binding.handle, op)
            if binding.handle not in consumed:
                continue
            if isinstance(binding.handle.type, ParamHandleType):
                raise op.definite(f"cannot consume operand #{position}, which is a parameter")
            payload = binding.payload()
            for other in (binding, *self._aliases(binding.handle, payload)):
                # A caller's handles are out of sight; they only lose the ops that go away.
                if other.frame.isolated is binding.frame.isolated:
                    other.consumer = other.consumer or (op, position)
            if len(set(payload)) < len(payload) and not op.allows_repeated_payload:
                raise op.silenceable(
                    f"a handle passed as operand #{position} and consumed by this operation "
                    "points to a payload entity more than once"
                )

    def _aliases(self, handle: Handle, payload: Sequence[Any]) -> Iterable[Binding]:
        for each in payload:
            roots = [each]
            if not isinstance(handle.type, OpHandleType):
                yield from self._tracker.holders_of(each)
                roots = [each.producer] if each.producer else each.owner.ops
            for root in roots:
                yield from self._tracker.holders_within(root)


def located(value: Value) -> Argument | Operation:
    """What has the location of `value`."""
    place: Any = value.producer or value
    return place


def _check_payload(handle: Value, payload: Sequence[Payload]) -> None:
    kind = handle.type
    try:
        if not isinstance(kind, HandleType):
            raise VerifyError(f"expected the type of a handle or parameter, not '{kind}'")
        for each in payload:
            if not isinstance(each, kind.payload_class):
                raise VerifyError(f"a handle of type '{kind}' cannot hold {each!r}")
            kind.check_payload(each)
    except VerifyError as error:
        error.diagnostics[0].position = located(handle).position
        raise


def _lost_handles(
    op: TransformOp, lost: Sequence[tuple[Operation, Binding]], results: Results
) -> SilenceableError:
    error = op.silenceable(
        "tracking listener failed to find replacement op during application of this transform op"
    )
    for replaced, binding in lost:
        needed = "replacement is required because this handle must be updated"
        error.diagnostics[0].notes += [
            Diagnostic(Severity.NOTE, "replaced op", replaced.position),
            Diagnostic(Severity.NOTE, needed, located(binding.handle).position),
        ]
    error.results = results
    return error
