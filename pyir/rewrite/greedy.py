"""Applies patterns until none matches, visiting ops in the order that MLIR's driver does."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Callable, Iterable, Sequence

from pyir.dialects.builtin import Const
from pyir.ir import (
    Block,
    DiagnosticError,
    IsolatedFromAbove,
    Listener,
    Operation,
    Value,
    VerifyError,
)
from pyir.ir.blocks import nested_ops
from pyir.ir.limits import large_work
from pyir.ir.listeners import listeners
from pyir.ir.verifier import locate

from .folding import ConstantPool, DeadOps
from .patterns import Pattern, Patterns, Replacement, folds
from .regions import erase_dead_values, erase_unreachable_blocks

_REWRITES_PER_OP, _SPARE_REWRITES = 50, 10_000
_NEAR_LEVELS = 8
_ERASE_UNREACHABLE = [Pattern(erase_unreachable_blocks)]
REGION_SIMPLIFICATIONS = Patterns(erase_unreachable_blocks, erase_dead_values)


def apply_patterns(
    root: Operation,
    patterns: Patterns | Iterable[Callable[..., Replacement]],
    *,
    fold: bool = True,
    top_down: bool = True,
    region_patterns: Patterns | None = REGION_SIMPLIFICATIONS,
    max_iterations: int = 10,
    must_converge: bool = False,
    rewrites_per_sweep: int | None = None,
    max_rewrites: int | None = None,
    verify: bool = True,
) -> bool:
    """Rewrites the ops within `root`, erases dead ones, and says whether anything changed.

    fold: also apply `folds`, and keep one of each constant.
    region_patterns: tried after each sweep, on the ops that hold several blocks.
    max_iterations: how often to sweep at most. Later sweeps skip the functions that have settled.
    must_converge: raise an error if the last sweep still changes something.
    rewrites_per_sweep: stop each sweep quietly after this many, folds aside.
    max_rewrites: past this many, patterns are taken to loop. The default grows with the IR.
    """
    own = patterns if isinstance(patterns, Patterns) else Patterns(*patterns)
    driver = _Driver(root, own, max_rewrites)
    with large_work:
        with driver:
            for _ in range(max_iterations):
                if not driver.sweep(fold, top_down, region_patterns, rewrites_per_sweep):
                    break
            else:
                if must_converge:
                    raise root.error(f"did not converge within {max_iterations} iterations")
        if verify and driver.count:
            driver.verify()
    return driver.count > 0


def fold_op(op: Operation) -> Sequence[Value]:
    """Applies `folds` to one op that is in a block, and returns what stands for its results."""
    for pattern in folds.for_class(type(op)):
        new = pattern.call(op)
        if new is not None and new is not op:
            values = _values_of(new)
            op.replace_with(new)
            return values
    return op.results


def _values_of(new: Value | Operation | Sequence[Value]) -> Sequence[Value]:
    if isinstance(new, Value):
        return (new,)
    return new.results if isinstance(new, Operation) else new


class _Driver(Listener):
    def __init__(self, root: Operation, patterns: Patterns, limit: int | None) -> None:
        self.root, self.patterns, self.limit = root, patterns, limit
        self.observers = listeners()
        self.by_class: dict[type, list[Pattern]] = {}
        self.worklist: dict[Operation, None] = {}
        self.holders: dict[Block, Sequence[Operation]] = {}
        """For a block within the root, the nearest ops around it, which a change may affect."""
        self.touched: list[Operation | Block] = []
        self.newly_touched: list[Operation | Block] = []
        self.blame: dict[Operation | Block, Pattern] = {}
        self.recent: deque[Pattern] = deque(maxlen=200)
        self.count = 0
        self.dead_ops = DeadOps()
        self.erase_dead = Pattern(self.dead_ops.erase_dead_op)

    def sweep(
        self, fold: bool, top_down: bool, region_patterns: Patterns | None, quota: int | None
    ) -> bool:
        """Visits the ops, and says whether what changed calls for another sweep."""
        ops = nested_ops(self._unsettled(), not top_down)
        if self.limit is None:
            self.limit = _REWRITES_PER_OP * len(ops) + _SPARE_REWRITES
        holders = [op for op in (self.root, *ops) if op.regions]
        self._simplify_regions(_ERASE_UNREACHABLE, holders)
        if fold:
            unique = [Pattern(ConstantPool().unique_constant)]
            for op in [op for op in ops if isinstance(op, Const) and op.block]:
                self._try(unique, op)
        before = self.count
        self.dead_ops.obstacles.clear()  # Some may have moved away.
        worklist = self.worklist = dict.fromkeys(reversed(ops) if top_down else ops)
        by_class, attempt = self.by_class, self._try
        while worklist and quota != 0:
            op = worklist.popitem()[0]
            if op.block is not None:
                cls = op.__class__
                if (patterns := by_class.get(cls)) is None:
                    basic = [self.erase_dead, *(folds.for_class(cls) if fold else ())]
                    patterns = by_class[cls] = basic + self.patterns.for_class(cls)
                applied = attempt(patterns, op)
                if quota and applied in self.patterns.for_class(cls):
                    quota -= 1
        self._simplify_regions(region_patterns or (), holders)
        return self.count > before

    def _unsettled(self) -> list[Operation]:
        """The root's own ops, less the isolated ones in which the last sweep changed nothing."""
        ops = [op for region in self.root.regions for op in region.ops]
        if not self.count:
            return ops
        changed: set[Operation | Block] = set()
        for each in self.newly_touched:
            while each and each not in changed:
                changed.add(each)
                each = each.parent if isinstance(each, Block) else each.block
        self.newly_touched.clear()
        return [op for op in ops if op in changed or not isinstance(op, IsolatedFromAbove)]

    def _simplify_regions(self, patterns: Iterable[Pattern], holders: list[Operation]) -> None:
        branching = [op for op in holders if not op.is_erased and _has_control_flow(op)]
        for pattern in patterns:
            for op in branching:
                if not op.is_erased:
                    self._try([pattern], op)

    def _try(self, patterns: list[Pattern], op: Operation) -> Pattern | None:
        """Applies the first of `patterns` that matches, and returns it."""
        touched, observers = self.touched, self.observers
        for pattern in patterns:
            if observers and not all(each.allows_rewrite(pattern, op) for each in observers):
                continue
            try:
                new = pattern.call(op)
                if new is not None and new is not op:
                    _replace(op, new)
            except DiagnosticError as error:
                raise locate(error, op).with_note(f"while applying {pattern}") from None
            if touched:
                self._record(pattern, op)
                return pattern
        return None

    def _record(self, pattern: Pattern, op: Operation) -> None:
        for each in self.touched:
            self.blame[each] = pattern
        self.newly_touched += self.touched
        self.touched.clear()
        self.recent.append(pattern)
        self.count += 1
        for observer in self.observers:
            observer.rewritten(pattern)
        if self.limit is not None and self.count > self.limit:
            busy = [p for p in Counter(self.recent) if p is not self.erase_dead]
            names = " and ".join(map(str, busy))
            raise op.error(f"is still being rewritten after {self.limit} rewrites, by {names}")

    def verify(self) -> None:
        try:
            self.root.verify()
        except VerifyError as error:
            op = error.op or self.root
            blocks = [block for region in op.regions for block in region.blocks]
            near = (op, *(v.owner for v in op.operands), op.block, *op.successors, *blocks)
            culprits = [self.blame[each] for each in near if each in self.blame] or self.recent
            real = [each for each in culprits if each is not self.erase_dead] or culprits
            raise error.with_note(f"{real[0]} left the IR invalid") from None

    def _enqueue(self, op: Operation) -> None:
        block = op.block
        if block is None:
            return
        holders = self.holders.get(block)
        if holders is not None or (holders := self._find_holders(block)) is not None:
            self.worklist.setdefault(op)
            for holder in holders:
                self.worklist.setdefault(holder)

    def _find_holders(self, block: Block | None) -> Sequence[Operation] | None:
        """None for a block outside the root."""
        if block is None or block in self.holders:
            return block and self.holders[block]
        parent = block.parent
        if parent is self.root:
            return self.holders.setdefault(block, ())
        if parent is None or (outer := self._find_holders(parent.block)) is None:
            return None
        is_affected = not isinstance(parent, IsolatedFromAbove)
        return self.holders.setdefault(block, (parent, *outer)[:_NEAR_LEVELS] * is_affected)

    def inserted(self, op: Operation) -> None:
        for each in nested_ops([op], True) if op.regions else (op,):
            self.modified(each)

    def modified(self, op: Operation) -> None:
        self.touched.append(op)
        self._enqueue(op)

    moved = modified

    def removing(self, op: Operation) -> None:
        self.touched.append(op.block or op)
        for each in nested_ops([op], True) if op.regions else (op,):
            for operand in each.operands:
                # With one user left, the producer may simplify; with none, it may be dead.
                if len(operand.users) <= 2 + (len(each.operands) > 1) and operand.producer:
                    self._enqueue(operand.producer)

    def use_dropped(self, value: Value) -> None:
        if not value.users and value.producer:
            self._enqueue(value.producer)

    def block_changed(self, block: Block) -> None:
        self.touched.append(block)


def _has_control_flow(op: Operation) -> bool:
    return any(region.first_block is not region.last_block for region in op.regions)


def _replace(op: Operation, new: Value | Operation | Sequence[Value]) -> None:
    if not isinstance(new, (Value, Operation, Sequence)):  # pyright: ignore[reportUnnecessaryIsInstance]
        raise op.error(f"cannot be replaced by {new!r}; a pattern returns values, an op or None")
    for old, value in zip(op.results, _values_of(new)):
        if value is old:  # Only in a graph region or unreachable code can a value feed itself.
            return
        if value.type is not old.type:
            raise op.error(
                f"has a result of type '{old.type}', which '{value.type}' cannot replace"
            )
    op.replace_with(new)
