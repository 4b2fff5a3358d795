"""Dialect conversion: rewrites illegal ops into legal ones, changing types on the way.

Nothing is rolled back. Wherever old and new types meet there is a cast, so that the IR stays
well-typed from one pattern to the next; the casts cancel out at the end.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeAlias, TypeGuard

from pyir.dialects.builtin import UnrealizedConversionCastOp
from pyir.ir import (
    Block,
    Builder,
    DiagnosticError,
    Listener,
    Operation,
    Region,
    Type,
    Value,
    large_work,
    types_of,
)
from pyir.ir.blocks import nested_ops
from pyir.ir.listeners import listeners
from pyir.ir.verifier import locate
from pyir.rewrite.patterns import Pattern, Patterns, Replacement, Rewriter, folds

from .casts import reconcile_casts
from .type_converter import CannotConvert, TypeConverter

OpKind: TypeAlias = str | type
"""An op class or trait, or the name of an op or of a dialect."""
_Verdict: TypeAlias = bool | Callable[[Any], bool]
_MAX_STEPS = 64


class ConversionTarget:
    """Which ops may remain. The most specific statement about an op decides.

    With `types`, an op is also illegal while it has a type that this converter would change.
    """

    def __init__(
        self,
        legal: Iterable[OpKind] = (),
        illegal: Iterable[OpKind] = (),
        types: TypeConverter | None = None,
    ) -> None:
        self.types = types
        self._verdicts: dict[OpKind, _Verdict] = {}
        self._verdicts |= dict.fromkeys(legal, True) | dict.fromkeys(illegal, False)
        self._by_name: dict[str, _Verdict | None] = {}

    def legal_if(self, kind: OpKind, test: Callable[[Any], bool]) -> None:
        self._verdicts[kind] = test
        self._by_name.clear()

    def is_legal(self, op: Operation) -> bool | None:
        """None for an op that the target says nothing about."""
        if self.types and not (type(op) is UnrealizedConversionCastOp or self.types.is_legal(op)):
            return False
        return self.verdict(op)

    def verdict(self, op: Operation) -> bool | None:
        """What the target says about `op`, whatever its types."""
        if op.name not in self._by_name:
            cls, *bases = type(op).__mro__
            kinds = (kind for kind in (cls, op.name, op.dialect, *bases) if kind in self._verdicts)
            self._by_name[op.name] = next(map(self._verdicts.get, kinds), None)
        verdict = self._by_name[op.name]
        return verdict(op) if callable(verdict) else verdict


class ConversionRewriter(Rewriter):
    """The rewriter of a conversion pattern. It gives operands in their new types."""

    __slots__ = ("_casts", "types")

    def __init__(
        self, op: Operation, types: TypeConverter, casts: list[UnrealizedConversionCastOp]
    ) -> None:
        super().__init__(Builder.before(op).block, op)
        self.types, self._casts = types, casts

    def values(self, old: Value) -> Sequence[Value[Any]]:
        """The values that stand for `old` now: as many as its type converts to."""
        wanted = self.types.convert(old.type)
        cast = old.producer
        is_bridge = isinstance(cast, UnrealizedConversionCastOp) and len(cast.results) == 1
        if cast and is_bridge and types_of(cast.operands) == wanted:
            return cast.operands
        return self._cast(self, (old,), wanted) if wanted else ()

    def value(self, old: Value) -> Any:
        """The same, where the type converts to one. Its static type is anyone's guess."""
        self.types.convert_one(old.type)
        return self.values(old)[0]

    def all_values(self, old: Iterable[Value]) -> list[Value]:
        return [new for value in old for new in self.values(value)]

    def replace(
        self, op: Operation, new: Value | Operation | Sequence[Value | Sequence[Value]]
    ) -> None:
        """`new` has the converted types: flat, or with one entry for each result of `op`."""
        if isinstance(new, Operation) and new.block is None:
            Builder.before(op).insert(new)
        given = (
            new.results if isinstance(new, Operation) else [new] if isinstance(new, Value) else new
        )
        if self._need_no_casts(given, op):
            return super().replace(op, new if isinstance(new, Operation) else given)
        groups = self._grouped(op, given)
        here = Builder.before(op)
        here.block.insert_producers([value for group in groups for value in group], op, op)
        bridged = [self._cast(here, group, [old.type])[0] for old, group in zip(op.results, groups)]
        unchanged = isinstance(new, Operation) and bridged == list(new.results)
        super().replace(op, new if unchanged and isinstance(new, Operation) else bridged)

    def _need_no_casts(self, given: Sequence[object], op: Operation) -> TypeGuard[Sequence[Value]]:
        old = [result.type for result in op.results]
        same = old == [getattr(each, "type", None) for each in given]
        return same and all(map(self.types.keeps, old))

    def _grouped(
        self, op: Operation, given: Sequence[Value | Sequence[Value]]
    ) -> list[Sequence[Value]]:
        sizes = [len(self.types.convert(type)) for type in op.result_types]
        flat = [each for each in given if isinstance(each, Value)]
        if len(flat) == len(given) == sum(sizes):
            supply = iter(flat)
            return [[next(supply) for _ in range(size)] for size in sizes]
        if len(given) != len(sizes):
            raise op.error(f"has results that convert to {sum(sizes)} values, not {len(given)}")
        return [[each] if isinstance(each, Value) else each for each in given]

    def convert_block(self, block: Block) -> None:
        """Gives `block` arguments of the converted types."""
        old = [argument for argument in block.arguments if not self.types.keeps(argument.type)]
        start = Builder.at_start(block)
        for argument in old:
            types = self.types.convert(argument.type)
            new = [block.add_argument(type, argument.index) for type in types]
            for each in new:
                each.copy_location(argument)
            if argument.users:
                argument.replace_all_uses_with(self._cast(start, new, [argument.type])[0])
        if old:
            block.erase_arguments(old)

    def convert_region(self, region: Region) -> Region:
        """Converts the arguments of each block, and returns the region."""
        for block in region.blocks:
            self.convert_block(block)
        return region

    def _cast(
        self, builder: Builder, values: Sequence[Value], types: Sequence[Type]
    ) -> Sequence[Value]:
        if types_of(values) == tuple(types):
            return values
        self._casts.append(builder.insert(UnrealizedConversionCastOp(values, types)))
        return self._casts[-1].results


def apply_conversion(
    root: Operation,
    target: ConversionTarget,
    patterns: Patterns | Iterable[Callable[..., Replacement]],
    *,
    full: bool = False,
    fold: bool = False,
    backwards: bool = False,
) -> None:
    """Rewrites, outermost first, each op within `root` that `target` does not call legal.

    An illegal op that no pattern takes is an error; with `full`, so is one of unknown legality.

    fold: first try `folds` on each op that is not of a legal kind, as MLIR always does.
    backwards: go through each block from its end, which makes splitting it cheap.
    """
    own = patterns if isinstance(patterns, Patterns) else Patterns(*patterns)
    with large_work:
        with _Driver(target, own, full) as driver:
            # Users come first, so that each fold sees its operands as they were written.
            for op in nested_ops([root], True)[-2::-1] if fold else ():
                driver.fold(op)
            ops = nested_ops([root], True)[::-1] if backwards else nested_ops([root], False)
            driver.known.update(ops)
            for op in ops[1:]:
                driver.legalize(op)
        driver.settle_casts()


class _Driver(Listener):
    def __init__(self, target: ConversionTarget, patterns: Patterns, full: bool) -> None:
        self.target, self.patterns, self.full = target, patterns, full
        self.types = target.types or TypeConverter()
        self.observers = listeners()
        self.casts: list[UnrealizedConversionCastOp] = []
        self.known: set[Operation] = set()
        """Our casts, and the ops of the input, which get their turn wherever they move."""
        self.created: list[Operation] = []
        self.changed = False

    def fold(self, op: Operation) -> None:
        patterns = folds.for_class(type(op))
        for _ in range(_MAX_STEPS if patterns else 0):
            if op.block is None or self.target.verdict(op):
                return
            if not any(self._applies(pattern, op, converts=False) for pattern in patterns):
                return

    def legalize(self, op: Operation, steps: int = 0) -> None:
        if op.block is None or (legal := self._is_legal(op)):
            return
        for pattern in self.patterns.for_class(type(op)):
            if self._applies(pattern, op):
                if steps > _MAX_STEPS:
                    raise op.error(f"is still illegal after {steps} rewrites; the last: {pattern}")
                for new in (*self.created, op):
                    if new is op or new not in self.known:
                        self.legalize(new, steps + 1)
                return
        if legal is False or self.full:
            raise _failure(op)

    def _is_legal(self, op: Operation) -> bool | None:
        try:
            return self.target.is_legal(op)
        except CannotConvert as reason:
            raise _failure(op, reason) from None

    def _applies(self, pattern: Pattern, op: Operation, converts: bool = True) -> bool:
        if self.observers and not all(each.allows_rewrite(pattern, op) for each in self.observers):
            return False
        self.created, self.changed, cast_count = [], False, len(self.casts)
        rewriter = (
            ConversionRewriter(op, self.types, self.casts) if converts else Rewriter.before(op)
        )
        try:
            new = pattern.function(op, rewriter) if pattern.takes_rewriter else pattern.function(op)
            if new is not None and new is not op:
                rewriter.replace(op, new)
        except CannotConvert as reason:
            raise _failure(op, reason) from None
        except DiagnosticError as error:
            raise locate(error, op).with_note(f"while applying {pattern}") from None
        self.known.update(self.casts[cast_count:])
        # Asking for converted operands inserts casts, which does not yet make a match.
        if not self.changed and len(self.created) == len(self.casts) - cast_count:
            return False
        for observer in self.observers:
            observer.rewritten(pattern)
        return True

    def settle_casts(self) -> None:
        for cast in reconcile_casts(self.casts):
            for build in reversed(self.types.materializations):
                values = build(Builder.before(cast), cast.inputs, cast.result_types)
                if values is not None:
                    cast.replace_with(values)
                    break
            else:
                if self.target.is_legal(cast) is False:
                    raise _failure(cast)

    def inserted(self, op: Operation) -> None:
        self.created += nested_ops([op], False) if op.regions else (op,)

    def modified(self, op: Operation) -> None:
        self.changed = True

    moved = removing = modified

    def block_changed(self, block: Block) -> None:
        self.changed = True


def _failure(op: Operation, reason: CannotConvert | None = None) -> DiagnosticError:
    error, because = op.error(""), f": {reason.message}" if reason else ""
    error.diagnostics[0].message = f"failed to legalize operation '{op.name}'{because}"
    return error
