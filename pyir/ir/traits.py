"""Traits are base classes. Passes ask for them, and so never need to name a dialect."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import ClassVar

from .blocks import Block, Region
from .diagnostics import VerifyError
from .effects import Effect, EffectKind
from .operations import Operation


class Commutative(Operation):
    """The order of the operands does not matter. Canonical form has constants last."""


class Terminator(Operation):
    def check(self) -> None:
        if self.block and self.next_op:
            raise VerifyError("must be the last operation in the parent block")


class ReturnLike(Terminator):
    """Hands all its operands to the op that holds it."""

    def as_branch(self, dest: Block) -> Operation | None:
        """A branch with the same operands. Inlining a function of several blocks needs one."""
        return None


class HasParent(Operation):
    parent_names: ClassVar[Sequence[str]]

    def check(self) -> None:
        parent = self.parent
        if self.block and (parent is None or parent.name not in self.parent_names):
            raise VerifyError(f"expects parent op {' or '.join(map(repr, self.parent_names))}")


class IsolatedFromAbove(Operation):
    """Its regions use no value from outside."""


class NoTerminator(Operation):
    """A region with one block needs no terminator."""


class GraphRegions(Operation):
    """Its regions have at most one block, where a value may be used before it is defined."""


class SingleBlock(Operation):
    """Each region has at most one block, which ends in the `implicit_terminator` if one is set."""

    def check(self) -> None:
        for position, region in enumerate(self.regions):
            if not (region.is_empty or region.has_one_block):
                raise VerifyError(f"expects region #{position} to have 0 or 1 blocks")

    def check_regions(self) -> None:
        wanted = self.implicit_terminator
        for region in self.regions:
            last = region.first_block and region.first_block.last_op
            if wanted and last and not isinstance(last, wanted):
                raise VerifyError(f"expects regions to end with '{wanted.name}', not '{last.name}'")


class NoMemoryEffect(Operation):
    """Neither reads nor writes, but may have undefined behaviour, as a division does."""

    def effects(self) -> Sequence[Effect] | None:
        return ()


class Pure(NoMemoryEffect):
    """Has no effect, and is defined for all operands."""

    def is_speculatable(self) -> bool:
        return True


class RecursiveEffects(Operation):
    """Has the effects of the ops in its regions, besides any of its own."""

    def effects(self) -> Sequence[Effect] | None:
        return super().effects() or ()


class RecursivelyPure(RecursiveEffects):
    """Is also as speculatable as the ops in its regions."""

    def is_speculatable(self) -> bool:
        return all([op.is_speculatable() for region in self.regions for op in region.ops])  # noqa: C419


class Loop(Operation):
    """Runs some of its regions repeatedly."""

    def loop_regions(self) -> Sequence[Region]:
        return self.regions


def _with_inner(op: Operation) -> Iterator[Operation]:
    """`op`, and the nested ops whose effects count as its own."""
    stack = [op]
    while stack:
        yield (op := stack.pop())
        if isinstance(op, RecursiveEffects):
            stack += [child for region in op.regions for child in region.ops]


def all_effects(op: Operation) -> list[Effect] | None:
    """The effects of `op` with those of the ops that it runs; None if any are unknown."""
    found: list[Effect] = []
    for each in _with_inner(op) if op.regions else (op,):
        if (own := each.effects()) is None:
            return None
        found += own
    return found


def is_effect_free(op: Operation) -> bool:
    return all(each.effects() in ((), []) for each in (_with_inner(op) if op.regions else (op,)))


def is_removable(op: Operation) -> bool:
    """Whether nothing but its results shows that `op` ran."""
    return obstacle_to_removal(op) is None


def obstacle_to_removal(op: Operation) -> Operation | None:
    """`op` itself or an op within it, whose running would be missed."""
    if isinstance(op, Terminator) or hasattr(op, "sym_name"):
        return op
    for each in _with_inner(op) if op.regions else (op,):
        effects = each.effects()
        if effects is None or (effects and not _are_unobservable(effects, each)):
            return each
    return None


def _are_unobservable(effects: Sequence[Effect], op: Operation) -> bool:
    """Reads are, and so is whatever an op does to the memory that it allocates."""
    own = {value for kind, value in effects if kind is EffectKind.ALLOCATE and value in op.results}
    return all(kind is EffectKind.READ or value in own for kind, value in effects)


def is_dead(op: Operation) -> bool:
    for value in op.results:
        if value.users:
            return False
    return is_removable(op)


def ensure_terminator(region: Region, terminator: type[Operation]) -> None:
    """Ends the region's last block, which it adds if need be, with `terminator` of no operands."""
    block = region.last_block or region.append(Block())
    if not isinstance(block.last_op, Terminator):
        fields = terminator.schema.fields
        block.insert(terminator.assemble(*(field.fallback for field in fields)), like=region.parent)
