"""The block that is being traced into."""

from __future__ import annotations

from collections.abc import Iterable
from contextvars import ContextVar
from typing import Any, Self, TypeVar

from pyir.dialects.builtin import ModuleOp
from pyir.ir import Block, Operation, Type
from pyir.ir.limits import MAX_NESTING
from pyir.ir.origins import Located

from .sites import Sites, TraceError

OpT = TypeVar("OpT", bound=Operation)

innermost: ContextVar[Scope | None] = ContextVar("scope", default=None)


class Trace:
    """What the functions of one module share while they are traced."""

    def __init__(self) -> None:
        self.sites = Sites()
        self.module = ModuleOp.of()
        self.callees: dict[object, Any] = {}
        self.signatures: set[object] = set()
        """Those that the verifier has accepted."""
        self.name_counts: dict[str, int] = {}

    def unique_name(self, wanted: str) -> str:
        name = wanted
        while name in self.name_counts:
            self.name_counts[wanted] += 1
            name = f"{wanted}_{self.name_counts[wanted]}"
        self.name_counts[name] = 0
        return name


class Scope:
    """A block, which takes all new ops and may use its own values within `with scope:`."""

    def __init__(
        self, trace: Trace, argument_types: Iterable[Type], parent: Scope | None = None
    ) -> None:
        self.trace, self.block = trace, Block(argument_types)
        self.function: Scope = parent.function if parent else self
        outer = innermost.get()
        self.depth: int = outer.depth + 1 if outer else 0
        if self.depth > MAX_NESTING:
            raise TraceError(
                f"calls, loops and branches nest more than {MAX_NESTING} deep; "
                "a function that calls itself needs @trace"
            )
        self.is_open = False
        self.constants: dict[object, Any] = {}

    def __enter__(self) -> Self:
        self.is_open, self._token = True, innermost.set(self)
        return self

    def __exit__(self, *_: object) -> None:
        self.is_open = False
        innermost.reset(self._token)

    def add(self, op: OpT, site: Located | None = None) -> OpT:
        op.copy_location(site or self.trace.sites.here())
        return self.block.insert(op)


def current_scope() -> Scope:
    if scope := innermost.get():
        return scope
    raise TraceError("traced values and ops exist only while a @trace function is being traced")
