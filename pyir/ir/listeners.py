"""The one interface that every change to the IR passes through."""

from __future__ import annotations

from collections.abc import Sequence
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any, Self

if TYPE_CHECKING:
    from .blocks import Block
    from .operations import Operation
    from .values import Value

_active: ContextVar[tuple[Listener, ...]] = ContextVar("listeners", default=())
_era = 0


def listeners() -> tuple[Listener, ...]:
    """Those to tell of a change. Every change asks for them, and so starts a new `era`."""
    global _era
    _era += 1
    return _active.get()


def era() -> int:
    """The same number for as long as no IR changes anywhere."""
    return _era


class Listener:
    """Hears of changes made within its `with` block. Override the events of interest."""

    def __enter__(self) -> Self:
        _active.set((*_active.get(), self))
        return self

    def __exit__(self, *_: object) -> None:
        _active.set(tuple(listener for listener in _active.get() if listener is not self))

    def inserted(self, op: Operation) -> None:
        """`op` has joined a block, along with everything nested in it."""

    def moved(self, op: Operation) -> None:
        """`op` has gone from one place to another."""

    def removing(self, op: Operation) -> None:
        """`op` is about to be erased or detached, along with everything nested in it."""

    def replacing(self, op: Operation, values: Sequence[Value], new: Operation | None) -> None:
        """`values` are about to stand in for the results of `op`; `new` is their op, if any."""

    def modified(self, op: Operation) -> None:
        """An operand, property, attribute, successor or result type of `op` has changed."""

    def use_dropped(self, value: Value) -> None:
        """An op that stays has stopped using `value`."""

    def value_replaced(self, old: Value, new: Value) -> None:
        """Every use of `old` has become a use of `new`."""

    def block_changed(self, block: Block) -> None:
        """`block` has gained or lost arguments, or has joined or is about to leave a region."""

    def allows_rewrite(self, rewrite: Any, op: Operation) -> bool:
        """A driver is about to try `rewrite` on `op`. Returning False skips it."""
        return True

    def rewritten(self, rewrite: Any) -> None:
        """The changes since `allows_rewrite` was last asked are the whole work of `rewrite`."""


class unheard:
    """Within this `with` block no listener hears anything: for work on copies and scratch IR."""

    def __enter__(self) -> None:
        self._token = _active.set(())

    def __exit__(self, *_: object) -> None:
        _active.reset(self._token)
