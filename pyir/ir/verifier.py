"""Checks IR as MLIR does, and in its order, so that both report the same fault first."""

# pyright: reportPrivateUsage=false
from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from .blocks import Block
from .declarations import own_methods
from .diagnostics import DiagnosticError, VerifyError, raise_together
from .dominance import Dominance
from .limits import MAX_NESTING, large_work
from .listeners import era
from .operations import Operation
from .registry import checks_attributes
from .signatures import check_inferred_types
from .symbols import SymbolTable, SymbolUser
from .traits import GraphRegions, IsolatedFromAbove, NoTerminator, Terminator
from .unregistered import PartlyDeclared
from .values import Argument, Value


def verify(root: Operation) -> None:
    began = era()
    with large_work:
        _Scope(root, set(), [], 0).run()
    for region in root.regions:
        region.verified_in = began


def is_known_valid(root: Operation) -> bool:
    """Whether `root` was verified, and no IR has changed since."""
    return any(region.verified_in == era() for region in root.regions)


def verify_alone(op: Operation, seen: set[object] | None = None) -> None:
    """Checks `op` against its declaration, without looking at its regions or its surroundings."""
    try:
        op._verify(set() if seen is None else seen)
    except DiagnosticError as error:
        raise locate(error, op) from None


def locate(error: DiagnosticError, op: Operation) -> DiagnosticError:
    """Places an error that was raised with a bare message at `op`."""
    first = error.diagnostics[0]
    if first.position or (isinstance(error, VerifyError) and error.op):
        return error
    placed = op.error(first.message)
    placed.diagnostics[0].notes += first.notes
    return placed


@cache
def _late_checks(cls: Any) -> Sequence[Callable[[Operation], None]]:
    checks = list(own_methods(cls, "check_regions", Operation))
    return [*checks, check_inferred_types] if cls.schema.infers else checks


class _Scope:
    """Verifies an op and all within it. Each isolated op inside gets a scope of its own."""

    def __init__(
        self, root: Operation, seen: set[object], symbol_users: list[SymbolUser], depth: int
    ) -> None:
        self.root, self.seen, self.symbol_users, self.depth = root, seen, symbol_users, depth
        self.visible: dict[Value, None] = {}
        """Values that plainly dominate the op at hand, in order of definition."""
        self.doubtful: list[tuple[Operation, Value]] = []

    def run(self) -> None:
        root = self.root
        verify_alone(root, self.seen)
        self._attributes(root)
        if root.regions:
            self._regions(root)
        if self.doubtful:
            self._check_doubtful_uses()

    def _attributes(self, op: Operation) -> None:
        for name, attribute in (op._attributes or {}).items():
            try:
                if check := checks_attributes.find(name):
                    check(op, name, attribute)
            except DiagnosticError as error:
                raise locate(error, op) from None

    def _regions(self, op: Operation) -> None:
        self.depth += 1
        if self.depth > MAX_NESTING + 2:
            raise op.error(f"is nested more than {MAX_NESTING} deep")
        outer_users = self.symbol_users
        if isinstance(op, SymbolTable):
            self.symbol_users = []
        isolated: list[Operation] = []
        for position, region in enumerate(op.regions):
            block = region.first_block
            if block and block.next_block and isinstance(op, GraphRegions):
                raise op.error(f"expects graph region #{position} to have 0 or 1 blocks")
            if block and block.users:
                raise op.error("entry block of region may not have predecessors")
            visible = self.visible
            outer_count = kept = len(visible)
            while block:
                self._block(block, op, isolated)
                if block is region.first_block and block.next_block:
                    kept = len(visible)  # The entry dominates every block that can be reached.
                block = block.next_block
                for _ in range(len(visible) - (kept if block else outer_count)):
                    visible.popitem()
        errors: list[DiagnosticError] = []
        for child in isolated:
            try:
                _Scope(child, self.seen, self.symbol_users, self.depth).run()
            except DiagnosticError as error:
                errors.append(error)
        raise_together(errors)
        culprit = op
        try:
            for check in _late_checks(op.__class__):
                check(op)
            if self.symbol_users is not outer_users:
                for culprit in self.symbol_users:
                    culprit.check_symbols()
        except DiagnosticError as error:
            raise locate(error, culprit) from None
        self.symbol_users = outer_users
        self.depth -= 1

    def _block(self, block: Block, parent: Operation, isolated: list[Operation]) -> None:
        visible, seen = self.visible, self.seen
        for argument in block.arguments:
            visible[argument] = None
        op = block.first_op
        try:
            while op is not None:
                plain = _is_plain.get(op.__class__)
                if not plain and op.regions and isinstance(op, IsolatedFromAbove):
                    isolated.append(op)
                else:
                    op._verify(seen)
                    if op._attributes:
                        self._attributes(op)
                    if not plain:
                        self._special(op)
                for value in op.operands:
                    if value not in visible:
                        self.doubtful.append((op, value))
                for value in op.results:
                    visible[value] = None
                op = op.next_op
        except DiagnosticError as error:
            raise locate(error, op or parent) from None
        last = block.last_op
        if isinstance(last, (Terminator, PartlyDeclared)):
            return
        alone = not (block.prev_block or block.next_block)
        if not (alone and isinstance(parent, (NoTerminator, PartlyDeclared))):
            if last is None:
                raise parent.error("has an empty block: expect at least a terminator")
            raise last.error("ends a block with no terminator")

    def _special(self, op: Operation) -> None:
        """What only some ops need: those with successors, regions or symbols to check."""
        schema = op.schema
        is_user = isinstance(op, SymbolUser)
        _is_plain[op.__class__] = not (schema.regions or schema.successors or is_user)
        if isinstance(op, SymbolUser):
            self.symbol_users.append(op)
        if op.successors:
            if op.next_op:
                raise VerifyError("has successors, and so must terminate its parent block")
            if any(block.region is not op.region for block in op.successors):
                raise VerifyError("branches to a block of a different region")
        if schema.regions:
            self._regions(op)

    def _check_doubtful_uses(self) -> None:
        root, dominance = self.root, Dominance()
        for op, value in self.doubtful:
            producer = value.producer
            if producer and producer.is_erased:
                raise op.error(f"uses the result of {producer!r}")
            block = value.defining_block
            if not any(region.encloses(block) for region in root.regions):
                if block is None and root.block is not None:
                    raise op.error("uses a value that is in no block")
                if isinstance(root, IsolatedFromAbove):
                    raise op.error("using value defined outside the region").with_note(
                        "required by region isolation constraints", root.position
                    )
                if root.block is None:
                    continue
            assert op.block
            if dominance.is_reachable(op.block) and not dominance.is_available(value, op):
                position = op.operands.index(value)
                error = op.error(f"operand #{position} does not dominate this use")
                definition = value if isinstance(value, Argument) else producer
                raise error.with_note("operand defined here", definition and definition.position)


_is_plain: dict[type, bool] = {}
