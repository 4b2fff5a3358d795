"""SSA values, and the record of who uses them."""

# pyright: reportPrivateUsage=false
from __future__ import annotations

from collections import namedtuple
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Generic, NamedTuple

from .attributes import Type
from .listeners import Listener, listeners
from .origins import Located
from .typing import TypeVar

if TYPE_CHECKING:
    from .blocks import Block
    from .operations import Operation

T = TypeVar("T", bound=Type, covariant=True, default=Type)
"""Any type. Fields of one op that mention it have the same type."""

# Distinct from T, so that deriving from a bare `Op` does not tie its result to other fields.
OwnT = TypeVar("OwnT", bound=Type, covariant=True, default=Type)

_SHORT = 32


class _ManyUsers:
    """Takes over from a long list of users, to keep removal O(1)."""

    __slots__ = ("_counts", "_size")

    def __init__(self, users: Iterable[Operation]) -> None:
        self._counts: dict[Operation, int] = {}
        self._size = 0
        self.extend(users)

    def append(self, user: Operation) -> None:
        self._counts[user] = self._counts.get(user, 0) + 1
        self._size += 1

    def extend(self, users: Iterable[Operation]) -> None:
        for user in users:
            self.append(user)

    def remove(self, user: Operation) -> None:
        self._counts[user] -= 1
        self._size -= 1
        if not self._counts[user]:
            del self._counts[user]

    def __len__(self) -> int:
        return self._size

    def __iter__(self) -> Iterator[Operation]:
        return iter([user for user, count in self._counts.items() for _ in range(count)])

    def __getitem__(self, index: Any) -> Any:
        users: Any = list(self)
        return users[index]


def drop_user(used: Iterable[Any], user: Operation) -> None:
    """Removes one use from each of some values or blocks."""
    for each in used:
        users = each.users
        if len(users) > _SHORT and users.__class__ is list:
            users = each.users = _ManyUsers(users)
        try:
            users.remove(user)
        except (ValueError, KeyError):
            raise user.error("had an operand assigned directly; change it with update()") from None


if TYPE_CHECKING:

    class Use(NamedTuple):
        operation: Operation
        position: int

else:  # `typing` compiles quoted annotations, and the first compilation is slow.
    Use = namedtuple("Use", ["operation", "position"])


class Value(Generic[OwnT]):
    __slots__ = ()  # Left to subclasses, so that `Op` can also be an `Operation`.
    __type_variable__: ClassVar[object] = OwnT

    type: OwnT
    users: list[Operation]
    """The ops in a block that use this, once per use. Read it; only the IR writes it."""
    name_hint: str | None
    """The name to print under `keep_names`."""

    if TYPE_CHECKING:

        @property
        def owner(self) -> Operation | Block:
            """The op or block that defines this."""
            ...

        @property
        def producer(self) -> Operation | None:
            """The op that defines this; None for a block argument."""
            ...

    @property
    def defining_block(self) -> Block | None:
        producer = self.producer
        return producer and producer.block

    @property
    def uses(self) -> list[Use]:
        return [
            Use(user, position)
            for user in dict.fromkeys(self.users)
            for position, operand in enumerate(user.operands)
            if operand is self
        ]

    def set_type(self, type: Type) -> None:
        self.type = type  # pyright: ignore[reportAttributeAccessIssue]
        for listener in listeners():
            if producer := self.producer:
                listener.modified(producer)
            elif block := self.defining_block:
                listener.block_changed(block)

    def replace_all_uses_with(self, new: Value) -> None:
        if new is self:
            return
        new.users.extend(users := self.users)
        self.users = []
        for listener in self._redirect(users, new):
            listener.value_replaced(self, new)

    def replace_uses_with(self, new: Value, where: Callable[[Operation], bool]) -> None:
        """Replaces the uses in those ops that `where` accepts."""
        users = [user for user in self.users if where(user)]
        for user in users:
            drop_user((self,), user)
        new.users.extend(users)
        self._redirect(users, new)

    def _redirect(self, users: Collection[Operation], new: Value) -> Sequence[Listener]:
        mapping, hearing = {self: new}, listeners()
        users = dict.fromkeys(users) if len(users) > 1 else users
        for user in users:
            user._remap(mapping)
        for listener in hearing:
            listener.use_dropped(self)
            for user in users:
                listener.modified(user)
        return hearing


class Argument(Value[OwnT], Located):
    """A value that a block receives."""

    __slots__ = ("_block", "index", "name_hint", "type", "users")

    def __init__(self, type: OwnT, owner: Block | None = None, index: int = 0) -> None:
        self.type, self.index, self._block = type, index, owner
        self.users = []
        self.name_hint = self._origin = None

    @property
    def owner(self) -> Block:
        if self._block is None:
            raise ValueError("the argument belongs to no block")
        return self._block

    @property
    def producer(self) -> None:
        return None

    @property
    def defining_block(self) -> Block | None:
        return self._block

    def __repr__(self) -> str:
        return f"<argument {self.index}: {self.type}>"


class Result(Value[OwnT]):
    """One result of an op that may have several."""

    __slots__ = ("_op", "index", "name_hint", "type", "users")
    __match_args__ = ("owner", "index")

    def __init__(self, type: OwnT, owner: Operation, index: int) -> None:
        self.type, self.index, self._op = type, index, owner
        self.users = []
        self.name_hint = None

    @property
    def owner(self) -> Operation:
        return self._op

    @property
    def producer(self) -> Operation:
        return self._op

    def __repr__(self) -> str:
        return f"<result {self.index} of {self.owner.name}: {self.type}>"


def types_of(values: Iterable[Value[T]]) -> tuple[T, ...]:
    return tuple([value.type for value in values])
