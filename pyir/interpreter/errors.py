"""The ways in which a run stops early."""

from __future__ import annotations

from pyir.ir import DiagnosticError, Operation, Severity


class ExecutionError(DiagnosticError):
    """A rule raises it with a bare message, and the interpreter adds the op and its place."""

    op: Operation | None = None
    lead = ""

    def locate(self, op: Operation) -> None:
        """Puts the error at `op`, unless it already has a place."""
        if self.op is None:
            self.op, bare = op, self.diagnostics[0]
            located = op.diagnostic(Severity.ERROR, f"'{op.name}' op {self.lead}{bare.message}")
            located.notes += bare.notes
            self.diagnostics[0] = located


class UndefinedBehaviour(ExecutionError):
    """The program did something after which it has no meaning."""

    lead = "has undefined behaviour: "


class IndexOverflow(UndefinedBehaviour):
    """An affine op overflowed. Rewrites regroup such arithmetic, and so may move the overflow."""


class CannotRun(ExecutionError):
    """The program may be right, but the interpreter does not know what an op does."""

    lead = "cannot run: "


class LimitExceeded(ExecutionError):
    """The run needs more memory, deeper calls or more steps than it may have."""


class StepLimitExceeded(LimitExceeded):
    """The run went past `max_steps`."""


def expect(holds: object, message: str) -> None:
    """Raises `UndefinedBehaviour(message)` unless `holds`."""
    if not holds:
        raise UndefinedBehaviour(message)
