"""Blocks, which are linked lists of ops, and regions, which are linked lists of blocks."""

# pyright: reportPrivateUsage=false
from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from .attributes import Type
from .listeners import listeners
from .schema import Kind
from .typing import TypeVar
from .values import Argument, T, Value, drop_user

if TYPE_CHECKING:
    from .operations import Operation

OpT = TypeVar("OpT", bound="Operation")
_ORDER_GAP = 1 << 20


def symbol_name(op: Operation) -> str | None:
    """The name that `op` has in its symbol table, whether declared or a plain attribute."""
    name: Any = getattr(op, "sym_name", None)
    if name is None and op._attributes:
        name = getattr(op._attributes.get("sym_name"), "value", None)
    return name if isinstance(name, str) else None


class Block:
    """Iterating gives the ops that are in it at the start, less those that leave meanwhile."""

    __slots__ = (
        "_symbols", "arguments", "first_op", "last_op", "name_hint", "next_block", "prev_block",
        "region", "users",
    )  # fmt: skip
    __field_kind__ = Kind.SUCCESSOR

    def __init__(self, argument_types: Iterable[Type] = (), ops: Iterable[Operation] = ()) -> None:
        self.arguments: list[Argument] = []
        for type in argument_types:
            self.arguments.append(Argument(type, self, len(self.arguments)))
        self.first_op: Operation | None = None
        self.last_op: Operation | None = None
        self.region: Region | None = None
        self.prev_block: Block | None = None
        self.next_block: Block | None = None
        self.users: list[Operation] = []
        """The terminators that branch here, once per edge."""
        self.name_hint: str | None = None
        self._symbols: dict[str, Operation] | None = None
        for op in ops:
            self.insert(op)

    @property
    def ops(self) -> list[Operation]:
        found: list[Operation] = []
        op = self.first_op
        while op is not None:
            found.append(op)
            op = op.next_op
        return found

    def __iter__(self) -> Iterator[Operation]:
        return (op for op in self.ops if op.block is self)

    @property
    def parent(self) -> Operation | None:
        return self.region.parent if self.region else None

    @property
    def terminator(self) -> Operation:
        """The last op."""
        if self.last_op is None:
            raise ValueError("the block is empty")
        return self.last_op

    @property
    def successors(self) -> tuple[Block, ...]:
        return self.last_op.successors if self.last_op else ()

    @property
    def predecessors(self) -> list[Block]:
        """The blocks that branch here, once per edge."""
        return [user.block for user in self.users if user.block]

    def walk(self, post_order: bool = False) -> Iterator[Operation]:
        return (op for op in nested_ops(self.ops, post_order) if not op.is_erased)

    def ancestor_of(self, op: Operation) -> Operation | None:
        """The op of this block that is or contains `op`."""
        found: Operation | None = op
        while found and found.block is not self:
            found = found.parent
        return found

    def find_symbol(self, name: str) -> Operation | None:
        if self._symbols is None:
            self._symbols = {own: op for op in self.ops[::-1] if (own := symbol_name(op))}
        return self._symbols.get(name)

    def add_argument(self, type: T, index: int | None = None) -> Argument[T]:
        argument = Argument(type, self, len(self.arguments))
        self.arguments.insert(argument.index if index is None else index, argument)
        self._arguments_changed(len(self.arguments) if index is None else index)
        return argument

    def erase_arguments(self, arguments: Iterable[Value]) -> None:
        doomed = set(arguments)
        if any(argument.users for argument in doomed):
            raise ValueError("a block argument that is still used cannot be erased")
        self.arguments = [argument for argument in self.arguments if argument not in doomed]
        self._arguments_changed(0)

    def _arguments_changed(self, start: int) -> None:
        for index in range(start, len(self.arguments)):
            self.arguments[index].index = index
        self._changed()

    def _changed(self) -> None:
        for listener in listeners():
            listener.block_changed(self)

    def append(self, op: OpT) -> OpT:
        return self.insert(op)

    def insert(
        self, op: OpT, before: Operation | None = None, like: Operation | None = None
    ) -> OpT:
        """Puts `op` here, after any producers of its operands that are in no block yet.

        An op that is in a block already moves. New ops without a location take that of `like`.
        """
        if before is not None and before.block is not self:
            raise ValueError(f"'{before.name}' is not in this block")
        if op.regions and (parent := self.parent) and op.contains(parent):
            raise ValueError(f"'{op.name}' cannot go inside itself")
        if op.block is None:
            self.insert_producers(op.operands, before, like)
            self._take(op, before, like)
        elif op is not before:
            op.block._unlink(op)
            self._link(op, before)
            for listener in listeners():
                listener.moved(op)
        return op

    def insert_producers(
        self, values: Sequence[Value], before: Operation | None, like: Operation | None = None
    ) -> None:
        """Inserts the ops behind `values` that are in no block yet, producers first."""
        stack: list[tuple[Operation | None, bool]] = []
        for value in reversed(values):
            if (op := value.producer) is not None and op.block is None:
                stack.append((op, False))
        met: set[Operation] = set()
        while stack:
            op, ready = stack.pop()
            if op is None or op.block is not None:
                continue
            if ready:
                self._take(op, before, like)
            elif op not in met:
                met.add(op)
                stack.append((op, True))
                stack += [(value.producer, False) for value in reversed(op.operands)]

    def _take(self, op: Operation, before: Operation | None, like: Operation | None) -> None:
        if like is not None and op._origin is None:
            for new in nested_ops([op], False) if op.regions else (op,):
                if new._origin is None:
                    new.copy_location(like)
        self._link(op, before)
        self._register(op)
        for listener in listeners():
            listener.inserted(op)

    def _link(self, op: Operation, before: Operation | None) -> None:
        op.block = self
        op.next_op = before
        op._order = 0
        if before is None:
            previous = op.prev_op = self.last_op
            self.last_op = op
        else:
            previous = op.prev_op = before.prev_op
            before.prev_op = op
        if previous is None:
            self.first_op = op
        else:
            previous.next_op = op
        if self._symbols is not None:
            self._enter_symbol(op)

    def _unlink(self, op: Operation) -> None:
        previous, following = op.prev_op, op.next_op
        if previous is None:
            self.first_op = following
        else:
            previous.next_op = following
        if following is None:
            self.last_op = previous
        else:
            following.prev_op = previous
        op.block = op.prev_op = op.next_op = None
        if self._symbols:
            self._forget_symbol(op)

    def _register(self, op: Operation) -> None:
        for value in op.operands:
            value.users.append(op)
        if op.successors:
            for block in op.successors:
                block.users.append(op)
        if self._symbols is not None:
            self._enter_symbol(op)

    def _release(self, op: Operation) -> None:
        drop_user(op.operands + op.successors, op)
        if self._symbols:
            self._forget_symbol(op)

    def _enter_symbol(self, op: Operation) -> None:
        name, table = symbol_name(op), self._symbols
        if name and table is not None and table.setdefault(name, op) is not op:
            self._symbols = None  # Which duplicate wins depends on their order.

    def _forget_symbol(self, op: Operation) -> None:
        name, table = symbol_name(op), self._symbols
        if name and table and table.get(name) is op:
            del table[name]

    def _number(self, op: Operation) -> None:
        """Gives `op` a place in the order, respacing as few of its neighbours as it can."""
        if op._order:
            return
        low, high, count = op.prev_op, op.next_op, 1
        reach = 0
        while True:
            steps = reach
            while low and (not low._order or (steps := steps - 1) >= 0):
                low, count = low.prev_op, count + 1
            steps = reach
            while high and (not high._order or (steps := steps - 1) >= 0):
                high, count = high.next_op, count + 1
            start = low._order if low else 0
            gap = (high._order - start) // (count + 1) if high else _ORDER_GAP
            if gap >= count:
                break
            reach = count
        current = low.next_op if low else self.first_op
        while current and current is not high:
            start += gap
            current._order = start
            current = current.next_op

    def splice(
        self,
        source: Block,
        arguments: Sequence[Value] = (),
        before: Operation | None = None,
    ) -> None:
        """Moves all ops of `source` here, with `arguments` in place of its own, and erases it."""
        if source is self or (source.last_op and self.parent and source.ancestor_of(self.parent)):
            raise ValueError("a block cannot go inside itself")
        if len(arguments) != len(source.arguments):
            raise ValueError(f"{len(source.arguments)} arguments needed, {len(arguments)} given")
        self.insert_producers(arguments, before, before)
        for argument, value in zip(source.arguments, arguments):
            argument.replace_all_uses_with(value)
        for op in source.ops:
            self.insert(op, before)
        source.erase()

    def split_before(self, op: Operation | None) -> Block:
        """Moves `op` and all after it into a new block that follows this one."""
        rest = Block()
        if self.region:
            self.region.insert(rest, before=self.next_block)
        while op is not None:
            following = op.next_op
            rest.insert(op)
            op = following
        return rest

    def replace_all_uses_with(self, new: Block) -> None:
        """Redirects every branch to this block."""
        for user in dict.fromkeys(self.users):
            for position, successor in enumerate(user.successors):
                if successor is self:
                    user.set_successor(position, new)

    def erase(self) -> None:
        erase_blocks([self])

    def __repr__(self) -> str:
        return f"<block of {len(self.ops)} ops>"


def erase_blocks(blocks: Sequence[Block]) -> None:
    """Destroys blocks that may refer to each other, but that nothing else refers to."""
    from .erasure import erase_together

    arguments = [argument for block in blocks for argument in block.arguments]
    erase_together([op for block in blocks for op in block.ops], also=[*blocks, *arguments])
    for block in blocks:
        if block.region:
            block.region.remove(block)


class Region:
    __slots__ = ("first_block", "last_block", "parent", "verified_in")
    __field_kind__ = Kind.REGION

    def __init__(self, *blocks: Block) -> None:
        self.parent: Operation | None = None
        self.verified_in = -1
        """The `era` in which the op that holds this was last found valid."""
        self.first_block: Block | None = None
        self.last_block: Block | None = None
        for block in blocks:
            self.insert(block)

    @property
    def blocks(self) -> list[Block]:
        found: list[Block] = []
        block = self.first_block
        while block is not None:
            found.append(block)
            block = block.next_block
        return found

    @property
    def is_empty(self) -> bool:
        return self.first_block is None

    @property
    def has_one_block(self) -> bool:
        return self.first_block is not None and self.first_block is self.last_block

    @property
    def entry(self) -> Block:
        if self.first_block is None:
            raise ValueError("the region has no blocks")
        return self.first_block

    @property
    def arguments(self) -> Sequence[Argument]:
        """Those of the entry block."""
        return self.first_block.arguments if self.first_block else ()

    @property
    def ops(self) -> list[Operation]:
        if (first := self.first_block) is not None and first is self.last_block:
            return first.ops
        return [op for block in self.blocks for op in block.ops]

    def walk(self, post_order: bool = False) -> Iterator[Operation]:
        return (op for op in nested_ops(self.ops, post_order) if not op.is_erased)

    def encloses(self, block: Block | None) -> bool:
        """Whether `block` is in this region, at any depth."""
        while block and block.region is not self:
            block = parent.block if (parent := block.parent) else None
        return block is not None

    def defines(self, value: Value) -> bool:
        return self.encloses(value.defining_block)

    def captured_values(self) -> list[Value]:
        """The values from outside that ops in this region use."""
        used = dict.fromkeys(operand for op in self.walk() for operand in op.operands)
        return [value for value in used if not self.defines(value)]

    def append(self, block: Block) -> Block:
        return self.insert(block)

    def insert(self, block: Block, before: Block | None = None) -> Block:
        """Puts `block` here; one that is in a region already moves."""
        if block is before:
            return block
        if block.first_op and self.parent and block.ancestor_of(self.parent):
            raise ValueError("a block cannot go inside itself")
        if block.region:
            block.region.remove(block)
        previous = before.prev_block if before else self.last_block
        block.region = self
        self._join(previous, block)
        self._join(block, before)
        block._changed()
        return block

    def remove(self, block: Block) -> None:
        """Takes `block` out without destroying it."""
        block._changed()
        self._join(block.prev_block, block.next_block)
        block.region = block.prev_block = block.next_block = None

    def _join(self, first: Block | None, second: Block | None) -> None:
        if first:
            first.next_block = second
        else:
            self.first_block = second
        if second:
            second.prev_block = first
        else:
            self.last_block = first

    def take(self) -> Region:
        """Moves all blocks into a new region, for a new op to own."""
        return Region(*self.blocks)

    def clear(self) -> None:
        erase_blocks(self.blocks)

    def clone(self, mapping: dict[Any, Any] | None = None) -> Region:
        """A deep copy. Arguments that `mapping` has a value for are left out of it."""
        from .cloning import clone_region

        return clone_region(self, {} if mapping is None else mapping)

    def __repr__(self) -> str:
        return f"<region of {len(self.blocks)} blocks>"


def nested_ops(roots: list[Operation], post_order: bool) -> list[Operation]:
    """`roots` and all ops within them, each before or after those that it holds."""
    found: list[Operation] = []
    add = found.append
    # Post-order is the reverse of a pre-order that runs from right to left.
    for root in reversed(roots) if post_order else roots:
        add(root)
        pending = _block_ends(root, post_order) if root.regions else None
        while pending:
            op = pending.pop()
            while op is not None:
                add(op)
                following = op.prev_op if post_order else op.next_op
                if op.regions:
                    pending += following, *_block_ends(op, post_order)
                    break
                op = following
    return found[::-1] if post_order else found


def _block_ends(op: Operation, backwards: bool) -> list[Operation | None]:
    """Where a walk enters each block of `op`, as a stack."""
    blocks = [block for region in op.regions for block in region.blocks]
    return [b.last_op for b in blocks] if backwards else [b.first_op for b in reversed(blocks)]
