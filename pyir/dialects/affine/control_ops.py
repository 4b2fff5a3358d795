"""Loops and conditionals whose bounds and conditions are affine."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import islice
from typing import TYPE_CHECKING, Annotated, Any, Self, TypeAlias

from pyir.dialects._indexing import Indices, Mixed
from pyir.dialects._structured import (
    Branch,
    Conditional,
    CountedLoop,
    LoopBody,
    Yielded,
    check_one_block,
    check_types_agree,
    fill,
    parse_carried,
    parse_counters,
    passing_on,
    spell_carried,
)
from pyir.dialects.arith import AtomicRMWKind
from pyir.dialects.builtin import (
    AffineMap,
    Codec,
    DenseElementsAttr,
    FloatType,
    Index,
    IntegerAttr,
    IntegerSet,
    IntegerType,
    IntList,
    Signedness,
    TensorType,
    i32,
    index,
)
from pyir.ir import (
    EMPTY,
    INFERRED,
    Argument,
    Attribute,
    Builder,
    HasParent,
    Loop,
    Pure,
    RecursivelyPure,
    Region,
    ReturnLike,
    SingleBlock,
    Type,
    Value,
    VerifyError,
    field,
    isa,
    require,
    types_of,
)

from .bounds import SOLE_SYMBOL, Bound, concatenate
from .syntax import name_only, parse_applied, parse_inputs, spell_applied, spell_inline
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
        return self.step == 1 and all([op.is_speculatable() for op in self.body.ops])  # noqa: C419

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
            f" {printer.value(counter)} = {_spell_bound(printer, self.lower_bound, 'max')}"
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


class _GroupsCodec(Codec):
    def to_attribute(self, value: Sequence[int]) -> Attribute:
        return DenseElementsAttr(list(value), TensorType(i32, [len(value)]))

    def from_attribute(self, attribute: Attribute) -> tuple[int, ...]:
        if not isa(attribute, DenseElementsAttr) or attribute.element_type is not i32:
            raise VerifyError(f"must be dense elements of i32, not '{attribute}'")
        return tuple(attribute)


Groups: TypeAlias = Annotated[Sequence[int], _GroupsCodec()]
"""How many results of a map bound each dimension."""


class ParallelOp(Loop, AffineLoop, RecursivelyPure, SingleBlock, name="affine.parallel"):
    """A nest of loops whose trips are independent. Each result reduces one yielded value."""

    lower_map: AffineMap = field(name="lowerBoundsMap")
    lower_groups: Groups = field(name="lowerBoundsGroups")
    upper_map: AffineMap = field(name="upperBoundsMap")
    upper_groups: Groups = field(name="upperBoundsGroups")
    steps: IntList
    inputs: Indices
    body: Region
    reductions: Sequence[AtomicRMWKind]
    result_types: Sequence[Type] = ()

    implicit_terminator = YieldOp

    @classmethod
    def build(
        cls,
        builder: Builder,
        lower_bounds: Sequence[Bound | Mixed],
        upper_bounds: Sequence[Bound | Mixed],
        steps: Sequence[int],
        body: Callable[[Builder, Sequence[Argument[Any]]], Yielded] | None = None,
        reductions: Sequence[tuple[AtomicRMWKind, Type]] = (),
    ) -> Self:
        """Inserts a loop. `body` returns a value for each of `reductions`."""
        region = passing_on([index] * len(steps), [], YieldOp)
        loop = cls(
            **_bound_fields([*map(Bound.of, lower_bounds)], [*map(Bound.of, upper_bounds)]),
            steps=steps,
            body=region,
            reductions=[kind for kind, _ in reductions],
            result_types=[type for _, type in reductions],
        )
        builder(loop)
        if body:
            fill(region, lambda inside: body(inside, region.arguments))
        return loop

    @property
    def induction_variables(self) -> Sequence[Argument[Any]]:
        return self.body.arguments

    @property
    def lower_bounds(self) -> Bound:
        """Those of all dimensions in one map, which `lower_groups` divides."""
        return Bound(self.lower_map, self.inputs[: self.lower_map.input_count])

    @property
    def upper_bounds(self) -> Bound:
        return Bound(self.upper_map, self.inputs[self.lower_map.input_count :])

    def check(self) -> None:
        check_one_block(self.body)
        check_types_agree("induction variables", self.body.arguments, [index] * len(self.steps))
        require(len(self.reductions) == len(self.results), "needs a reduction for each result")
        for kind, type in zip(self.reductions, self.result_types):
            require(_reduces(kind, type), f"cannot reduce '{type}' by '{kind.name.lower()}'")
        sides = (self.lower_bounds, self.lower_groups), (self.upper_bounds, self.upper_groups)
        for bounds, groups in sides:
            require(len(groups) == len(self.steps), "needs bounds for each of its dimensions")
            fit = sum(groups) == len(bounds.map.results) and all(size > 0 for size in groups)
            require(fit, "needs groups that divide up the results of its maps")
            check_inputs(*bounds)

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        counters = parse_counters(parser)
        parser.expect("=")
        lower = parser.delimited("(", ")", lambda: _parse_group(parser, "max"))
        parser.expect("to")
        upper = parser.delimited("(", ")", lambda: _parse_group(parser, "min"))
        steps: Sequence[int] = [1] * len(counters)
        if parser.accept("step"):
            given, _ = parser.affine_map_of_values(name_only, "(", ")")
            require(given.is_constant, "steps must be constant integers")
            steps = given.evaluate()

        def reduction() -> AtomicRMWKind:
            at, word = parser.offset(), parser.string()
            if word != word.lower() or word.upper() not in AtomicRMWKind.__members__:
                raise parser.error(f"invalid reduction value: {word}", at)
            return AtomicRMWKind[word.upper()]

        reductions = parser.delimited("(", ")", reduction) if parser.accept("reduce") else []
        types = parser.arrow_types()
        body = parser.region(counters)
        return parser.build(
            cls,
            parser.attr_dict(),
            **_bound_fields(lower, upper),
            steps=steps,
            body=body,
            reductions=reductions,
            result_types=types,
        )

    def spell(self, printer: Printer) -> str:
        text = (
            f" ({printer.values(self.body.arguments)})"
            f" = ({_spell_groups(printer, self.lower_bounds, self.lower_groups, 'max')})"
            f" to ({_spell_groups(printer, self.upper_bounds, self.upper_groups, 'min')})"
        )
        if any(step != 1 for step in self.steps):
            text += f" step ({', '.join(map(str, self.steps))})"
        if self.results:
            kinds = ", ".join([f'"{kind.name.lower()}"' for kind in self.reductions])
            text += f" reduce ({kinds}) -> ({printer.types_of(self.results)})"
        body = printer.region(self.body, arguments=False, terminators=bool(self.results))
        return f"{text} {body}{printer.attr_dict(self, self.properties)}"


def _reduces(kind: AtomicRMWKind, type: Type) -> bool:
    if kind is AtomicRMWKind.ASSIGN:
        return True
    if kind.name.endswith("F"):
        return isinstance(type, FloatType)
    needed = {"S": Signedness.SIGNED, "U": Signedness.UNSIGNED}.get(kind.name[-1])
    return isinstance(type, IntegerType) and needed in (None, type.signedness)


def _parse_group(parser: Parser, keyword: str) -> Bound:
    if parser.accept(keyword):
        map, names = parser.affine_map_of_values(name_only, "(", ")")
    else:
        map, names = parser.affine_expr_of_values(name_only)
    return Bound(map, parser.resolve_all(names, index))


def _spell_groups(printer: Printer, bounds: Bound, groups: Sequence[int], keyword: str) -> str:
    map, operands = bounds
    supply = iter(map.results)
    texts = [spell_inline(printer, [*islice(supply, n)], map.dim_count, operands) for n in groups]
    return ", ".join([t if n == 1 else f"{keyword}({t})" for t, n in zip(texts, groups)])


def _bound_fields(lower: Sequence[Bound], upper: Sequence[Bound]) -> dict[str, Any]:
    low, high = concatenate(lower), concatenate(upper)
    return {
        "lower_map": low.map,
        "lower_groups": [len(bound.map.results) for bound in lower],
        "upper_map": high.map,
        "upper_groups": [len(bound.map.results) for bound in upper],
        "inputs": [*low.operands, *high.operands],
    }
