"""Loops and conditionals whose bounds and conditions are affine."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Self

from pyir.dialects.builtin import (
    AffineMap,
    Index,
    IntegerAttr,
    IntegerSet,
    index,
)
from pyir.dialects.common.indexing import Indices, Mixed
from pyir.dialects.common.structured import (
    Branch,
    Conditional,
    CountedLoop,
    LoopBody,
    check_types_agree,
    parse_carried,
    passing_on,
    spell_carried,
)
from pyir.ir import (
    EMPTY,
    INFERRED,
    Builder,
    HasParent,
    Pure,
    Region,
    ReturnLike,
    Type,
    Value,
    field,
    require,
    types_of,
)

from .bounds import SOLE_SYMBOL, Bound
from .syntax import parse_applied, parse_inputs, spell_applied
from .validity import AffineLoop, check_inputs

if TYPE_CHECKING:
    from pyir.parser import Parser
    from pyir.printer import Printer


class YieldOp(ReturnLike, Pure, HasParent, name="affine.yield"):
    """Ends a region, and hands values to the next trip, to reductions or to results."""

    values: Sequence[Value] = field(default=(), name="operands")

    assembly_format = "attr-dict ($values^ `:` type($values))?"
    parent_names = ("affine.for", "affine.if", "affine.parallel")

    def check(self) -> None:
        if parent := self.parent:
            check_types_agree("operands", self.values, parent.result_types)


class ForOp(CountedLoop, AffineLoop, name="affine.for"):
    """Counts by a constant step, from the greatest lower bound to short of the least upper one."""

    lower_map: AffineMap = field(name="lowerBoundMap")
    lower_operands: Indices = field(name="lowerBoundOperands")
    upper_map: AffineMap = field(name="upperBoundMap")
    upper_operands: Indices = field(name="upperBoundOperands")
    step: Index
    inits: Sequence[Value]
    body: Region
    result_types: Sequence[Type] = INFERRED

    implicit_terminator = YieldOp
    counter_count = 1

    @classmethod
    def build(
        cls,
        builder: Builder,
        lower_bound: Bound | Mixed,
        upper_bound: Bound | Mixed,
        step: int = 1,
        inits: Sequence[Value] = (),
        body: LoopBody | None = None,
    ) -> Self:
        """Inserts a loop. Without `body`, it yields its `iter_args` as they are."""
        region = passing_on([index], types_of(inits), YieldOp)
        loop = builder(cls(*Bound.of(lower_bound), *Bound.of(upper_bound), step, inits, region))
        loop._fill(body)
        return loop

    @property
    def lower_bound(self) -> Bound:
        return Bound(self.lower_map, self.lower_operands)

    @property
    def upper_bound(self) -> Bound:
        return Bound(self.upper_map, self.upper_operands)

    @property
    def trip_count(self) -> int | None:
        """How often the body runs, if both bounds are constants."""
        start, stop = self.lower_bound.constant, self.upper_bound.constant
        if start is None or stop is None or self.step <= 0:
            return None
        return max(0, -((start - stop) // self.step))

    def infer_types(self) -> Sequence[Type]:
        return types_of(self.inits)

    def is_speculatable(self) -> bool:
        return self.step == 1 and self._has_speculatable_body

    def check_regions(self) -> None:
        for bound in (self.lower_bound, self.upper_bound):
            require(bound.map.results, "needs bounds with at least one result")
            check_inputs(*bound)
        self._check_carried(index, self.inits)

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        counter = parser.argument_location(parser.argument(index))
        parser.expect("=")
        lower = _parse_bound(parser, "max")
        parser.expect("to")
        upper = _parse_bound(parser, "min")
        step = 1
        if parser.accept("step"):
            at, given = parser.offset(), parser.attribute(index)
            if not isinstance(given, IntegerAttr) or (step := given.value) < 0:
                raise parser.error("expected step to be a positive signed integer", at)
        carried, inits, types = parse_carried(parser, "iter_args")
        inits = parser.resolve_all(inits, types)
        body = parser.region([counter, *carried])
        return parser.build(
            cls,
            parser.attr_dict(),
            lower_map=lower.map,
            lower_operands=lower.operands,
            upper_map=upper.map,
            upper_operands=upper.operands,
            step=step,
            inits=inits,
            body=body,
        )

    def spell(self, printer: Printer) -> str:
        counter, *carried = self.body.arguments
        return (
            f" {printer.argument(counter, typed=False)}"
            f" = {_spell_bound(printer, self.lower_bound, 'max')}"
            f" to {_spell_bound(printer, self.upper_bound, 'min')}"
            f"{'' if self.step == 1 else f' step {self.step}'}"
            f"{spell_carried(printer, 'iter_args', carried, self.inits)}"
            f" {printer.region(self.body, arguments=False, terminators=bool(carried))}"
            f"{printer.attr_dict(self, ('lower_map', 'upper_map', 'step'))}"
        )


def _parse_bound(parser: Parser, keyword: str) -> Bound:
    has_keyword = parser.accept(keyword)
    if parser.peek("%"):
        return Bound(SOLE_SYMBOL, [parser.resolve(parser.operand(), index)])
    at, given = parser.offset(), parser.attribute(index)
    if isinstance(given, IntegerAttr):
        return Bound.of(given.value)
    if not isinstance(given, AffineMap):
        raise parser.error("expected valid affine map representation for loop bounds", at)
    operands = parser.resolve_all(parse_inputs(parser, given), index)
    if len(given.results) > 1 and not has_keyword:
        raise parser.error(f"a bound with several results requires the prefix '{keyword}'", at)
    return Bound(given, operands)


def _spell_bound(printer: Printer, bound: Bound, keyword: str) -> str:
    if bound.map is SOLE_SYMBOL:
        return printer.value(bound.operands[0])
    if not bound.operands and bound.constant is not None:
        return str(bound.constant)
    return f"{keyword} " * (len(bound.map.results) != 1) + spell_applied(printer, *bound)


class IfOp(Conditional, name="affine.if"):
    """Chooses its first region if the point that `inputs` give lies in a set."""

    condition: IntegerSet
    inputs: Indices
    then_region: Region = field(name="thenRegion")
    else_region: Region = field(default=EMPTY, name="elseRegion")
    result_types: Sequence[Type] = ()

    implicit_terminator = YieldOp

    @classmethod
    def build(
        cls,
        builder: Builder,
        condition: IntegerSet,
        inputs: Indices,
        then: Branch | None = None,
        otherwise: Branch | None = None,
        result_types: Sequence[Type] = (),
    ) -> Self:
        """Inserts a conditional. It has an else block if there are results or an `otherwise`."""
        else_region = passing_on([], [], YieldOp) if otherwise or result_types else Region()
        op = builder(cls(condition, inputs, passing_on([], [], YieldOp), else_region, result_types))
        op._fill(then, otherwise)
        return op

    def check(self) -> None:
        check_inputs(self.condition, self.inputs)

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        condition, names = parse_applied(parser, IntegerSet)
        return cls._parse_rest(parser, condition=condition, inputs=parser.resolve_all(names, index))

    def spell(self, printer: Printer) -> str:
        return (
            f" {spell_applied(printer, self.condition, self.inputs)}"
            f"{printer.arrow_types(self.result_types)} {self._spell_branches(printer)}"
            f"{printer.attr_dict(self, ('condition',))}"
        )
