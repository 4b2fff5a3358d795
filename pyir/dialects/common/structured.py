"""What the loops and conditionals of scf and affine share: syntax, checks and ways to build."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Self, TypeAlias

from pyir.dialects.builtin import index
from pyir.ir import (
    Argument,
    Block,
    Builder,
    Loop,
    Operation,
    RecursiveEffects,
    RecursivelyPure,
    Region,
    SingleBlock,
    Type,
    Value,
    VerifyError,
    require,
    types_of,
)

if TYPE_CHECKING:
    from pyir.parser import Parser
    from pyir.printer import Printer

Yielded: TypeAlias = Value[Any] | Sequence[Value[Any]] | None
"""What a Python function that fills a region returns for it to yield."""
Branch: TypeAlias = Callable[[Builder], Yielded]
LoopBody: TypeAlias = Callable[[Builder, Argument[Any], Sequence[Argument[Any]]], Yielded]
"""Gets a builder, the induction variable and the carried values; returns the next such values."""


class ParallelCombining(Operation):
    """May stand in `scf.forall.in_parallel`, to update the output in its `dest` field."""

    @property
    def updated_output(self) -> Value:
        op: Any = self
        return op.dest


class CountedLoop(Loop, RecursiveEffects, SingleBlock):
    """Its `body` takes an induction variable, then the values that one trip hands to the next."""

    if TYPE_CHECKING:

        @property
        def _body(self) -> Region: ...

    else:
        _body = property(lambda self: self.body)

    @property
    def induction_variable(self) -> Argument[Any]:
        return self._body.arguments[0]

    @property
    def iter_args(self) -> Sequence[Argument[Any]]:
        return self._body.arguments[1:]

    @property
    def yielded(self) -> tuple[Value[Any], ...]:
        return yielded_by(self._body)

    def check(self) -> None:
        check_one_block(self._body)

    @property
    def _has_speculatable_body(self) -> bool:
        # A generator would put a C frame on the stack for each level of nesting.
        return all([op.is_speculatable() for op in self._body.ops])  # noqa: C419

    def _check_carried(self, counter: Type, inits: Sequence[Value]) -> None:
        block, carried = self._body.entry, types_of(inits)
        check_types_agree("block arguments", block.arguments, (counter, *carried))
        check_types_agree("yielded values", block.terminator.operands, carried)

    def _fill(self, body: LoopBody | None) -> None:
        if body:
            fill(self._body, lambda builder: body(builder, self.induction_variable, self.iter_args))


class Conditional(RecursivelyPure, SingleBlock):
    """Runs its first region or its second, which may have no block if there are no results."""

    @property
    def has_idle_else(self) -> bool:
        """Whether it has an else block that it could do without."""
        otherwise = self.regions[1]
        return not self.results and not otherwise.is_empty and only_yields(otherwise)

    def check(self) -> None:
        then, otherwise = self.regions
        check_one_block(then)
        require(not (then.arguments or otherwise.arguments), "regions should have no arguments")
        if otherwise.is_empty:
            require(not self.results, "must have an else block if defining values")

    def check_regions(self) -> None:
        for region in self.regions:
            if not region.is_empty:
                check_types_agree("yielded values", yielded_by(region), self.result_types)

    @classmethod
    def _parse_rest(cls, parser: Parser, **fields: Any) -> Self:
        """Reads what follows the condition."""
        fields["result_types"], fields["then_region"] = parser.arrow_types(), parser.region()
        if parser.accept("else"):
            fields["else_region"] = parser.region()
        return parser.build(cls, parser.attr_dict(), **fields)

    def _spell_branches(self, printer: Printer) -> str:
        then, otherwise = self.regions
        yields = bool(self.results)
        text = printer.region(then, arguments=False, terminators=yields)
        if otherwise.is_empty:
            return text
        return f"{text} else {printer.region(otherwise, arguments=False, terminators=yields)}"

    def _fill(self, then: Branch | None, otherwise: Branch | None) -> None:
        for region, branch in zip(self.regions, (then, otherwise)):
            if branch:
                fill(region, branch)


def yielded_by(region: Region) -> tuple[Value[Any], ...]:
    return region.entry.terminator.operands


def only_yields(region: Region) -> bool:
    """Whether `region` holds nothing but a terminator, if that."""
    return region.is_empty or region.entry.first_op is region.entry.last_op


def check_one_block(*regions: Region) -> None:
    for region in regions:
        if not region.has_one_block:
            raise VerifyError(f"needs a region with one block, not {len(region.blocks)}")


def check_types_agree(what: str, values: Sequence[Value], types: Sequence[Type]) -> None:
    if types_of(values) != tuple(types):
        actual, wanted = (", ".join(map(str, each)) for each in (types_of(values), types))
        raise VerifyError(f"expects {what} of types ({wanted}), not ({actual})")


def passing_on(
    leading: Sequence[Type],
    carried: Sequence[Type],
    terminator: Callable[[Sequence[Value]], Operation],
) -> Region:
    """A loop body that only yields the `carried` arguments, which follow the `leading` ones."""
    block = Block([*leading, *carried])
    block.append(terminator(block.arguments[len(leading) :]))
    return Region(block)


def fill(region: Region, make: Branch) -> None:
    """Has `make` add ops before the terminator, which then yields what `make` returned."""
    terminator = region.entry.terminator
    if (values := make(Builder.before(terminator))) is not None:
        terminator.update(values=[values] if isinstance(values, Value) else values)


def parse_bindings(parser: Parser) -> tuple[list[Argument], list[str]]:
    """Reads `(%argument = %initial, ...)`. The arguments get their types from `bind_types`."""

    def binding() -> tuple[Argument, str]:
        argument = parser.argument(index)
        parser.expect("=")
        return argument, parser.operand()

    pairs = parser.delimited("(", ")", binding)
    return [argument for argument, _ in pairs], [name for _, name in pairs]


def bind_types(arguments: Sequence[Argument], types: Sequence[Type]) -> None:
    require(len(arguments) == len(types), "has unequal numbers of loop-carried values and types")
    for argument, type in zip(arguments, types):
        argument.type = type


def parse_carried(parser: Parser, keyword: str) -> tuple[list[Argument], list[str], list[Type]]:
    """Reads `keyword(%argument = %initial, ...) -> (types)` if it comes next."""
    if not parser.accept(keyword):
        return [], [], []
    arguments, names = parse_bindings(parser)
    if not parser.peek("->"):
        parser.expect("->")
    bind_types(arguments, types := parser.arrow_types())
    return arguments, names, types


def spell_bindings(printer: Printer, arguments: Sequence[Value], inits: Sequence[Value]) -> str:
    name = printer.value
    return f"({', '.join([f'{name(a)} = {name(init)}' for a, init in zip(arguments, inits)])})"


def spell_carried(
    printer: Printer, keyword: str, arguments: Sequence[Value], inits: Sequence[Value]
) -> str:
    if not inits:
        return ""
    return f" {keyword}{spell_bindings(printer, arguments, inits)} -> ({printer.types_of(inits)})"


def parse_counters(parser: Parser) -> list[Argument]:
    """Reads `(%i, %j)`."""
    return parser.delimited("(", ")", lambda: parser.argument_location(parser.argument(index)))
