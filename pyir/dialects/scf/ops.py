"""Sequential loops and branches."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Self

from pyir.dialects.arith import as_value
from pyir.dialects.builtin import Bool, Directive, IndexType, Signless, Unit, i1, index
from pyir.dialects.common.indexing import Mixed, constant_of
from pyir.dialects.common.structured import (
    Branch,
    Conditional,
    CountedLoop,
    LoopBody,
    Yielded,
    bind_types,
    check_one_block,
    check_types_agree,
    fill,
    parse_bindings,
    parse_carried,
    passing_on,
    spell_bindings,
    spell_carried,
    yielded_by,
)
from pyir.ir import (
    EMPTY,
    INFERRED,
    KW_ONLY,
    Argument,
    Block,
    Builder,
    HasParent,
    Loop,
    Pure,
    RecursiveEffects,
    Region,
    ReturnLike,
    SingleBlock,
    Terminator,
    Type,
    Value,
    VerifyError,
    field,
    require,
    types_of,
)

from .bounds import trip_count

if TYPE_CHECKING:
    from pyir.parser import Parser
    from pyir.printer import Printer


class YieldOp(ReturnLike, Pure, HasParent, name="scf.yield"):
    """Ends a region, and hands values to the next trip or to the results of its op."""

    values: Sequence[Value] = field(default=(), name="results")

    assembly_format = "attr-dict ($values^ `:` type($values))?"
    parent_names = ("scf.for", "scf.if", "scf.while", "scf.execute_region", "scf.index_switch")


class ForOp(CountedLoop, name="scf.for"):
    """Counts from a lower bound up to, but short of, an upper one."""

    lower_bound: Value[Signless] = field(name="lowerBound")
    upper_bound: Value[Signless] = field(name="upperBound")
    step: Value[Signless]
    inits: Sequence[Value] = field(name="initArgs")
    body: Region
    _: KW_ONLY
    is_unsigned: Unit = field(default=False, name="unsignedCmp")
    result_types: Sequence[Type] = INFERRED

    implicit_terminator = YieldOp

    @classmethod
    def build(
        cls,
        builder: Builder,
        lower_bound: Mixed,
        upper_bound: Mixed,
        step: Mixed = 1,
        inits: Sequence[Value] = (),
        body: LoopBody | None = None,
        *,
        is_unsigned: bool = False,
    ) -> Self:
        """Inserts a loop. Without `body`, it yields its `iter_args` as they are."""
        bounds = lower_bound, upper_bound, step
        type = next((bound.type for bound in bounds if isinstance(bound, Value)), index)
        lower, upper, stride = (as_value(bound, type) for bound in bounds)
        region = passing_on([type], types_of(inits), YieldOp)
        loop = builder(cls(lower, upper, stride, inits, region, is_unsigned=is_unsigned))
        loop._fill(body)
        return loop

    @property
    def trip_count(self) -> int | None:
        """How often the body runs, if that is known."""
        return trip_count(self.lower_bound, self.upper_bound, self.step, self.is_unsigned)

    def infer_types(self) -> Sequence[Type]:
        return types_of(self.inits)

    def is_speculatable(self) -> bool:
        # With a larger step, the counter may wrap around and never reach the bound.
        return constant_of(self.step) == 1 and self._has_speculatable_body

    def check_types(self) -> None:
        same = self.lower_bound.type is self.upper_bound.type is self.step.type
        require(same, "requires the same type for its bounds and its step")
        require(len(self.inits) == len(self.results), "needs one result for each initial value")

    def check_regions(self) -> None:
        self._check_carried(self.step.type, self.inits)

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        is_unsigned = parser.accept("unsigned")
        counter = parser.argument(index)
        bounds: list[str] = []
        for word in ("=", "to", "step"):
            parser.expect(word)
            bounds.append(parser.operand())
        carried, inits, types = parse_carried(parser, "iter_args")
        if parser.accept(":"):
            counter.type = parser.type()
        body = parser.region([counter, *carried])
        lower, upper, step = parser.resolve_all(bounds, counter.type)
        return parser.build(
            cls,
            parser.attr_dict(),
            lower_bound=lower,
            upper_bound=upper,
            step=step,
            inits=parser.resolve_all(inits, types),
            body=body,
            is_unsigned=is_unsigned,
        )

    def spell(self, printer: Printer) -> str:
        name, (counter, *carried) = printer.value, self.body.arguments
        return (
            f"{' unsigned' * self.is_unsigned} {name(counter)} = {name(self.lower_bound)}"
            f" to {name(self.upper_bound)} step {name(self.step)}"
            f"{spell_carried(printer, 'iter_args', carried, self.inits)} "
            f"{'' if counter.type is index else f' : {printer.type(counter.type)} '}"
            f"{printer.region(self.body, arguments=False, terminators=bool(carried))}"
            f"{printer.attr_dict(self, ('is_unsigned',))}"
        )


class IfOp(Conditional, name="scf.if"):
    """Runs its first region if the condition holds, and otherwise its second."""

    condition: Value[Bool]
    then_region: Region = field(name="thenRegion")
    else_region: Region = field(default=EMPTY, name="elseRegion")
    result_types: Sequence[Type] = ()

    implicit_terminator = YieldOp

    @classmethod
    def build(
        cls,
        builder: Builder,
        condition: Value[Bool],
        then: Branch | None = None,
        otherwise: Branch | None = None,
        result_types: Sequence[Type] = (),
    ) -> Self:
        """Inserts a conditional. It has an else block if there are results or an `otherwise`."""
        else_region = _yielding() if otherwise or result_types else Region()
        op = builder(cls(condition, _yielding(), else_region, result_types))
        op._fill(then, otherwise)
        return op

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        return cls._parse_rest(parser, condition=parser.resolve(parser.operand(), i1))

    def spell(self, printer: Printer) -> str:
        types = f" -> ({printer.types_of(self.results)})" if self.results else ""
        branches = self._spell_branches(printer)
        return f" {printer.value(self.condition)}{types} {branches}{printer.attr_dict(self)}"


class ConditionOp(Terminator, Pure, HasParent, name="scf.condition"):
    """Hands values to the second region of `scf.while` if true, and to its results if false."""

    condition: Value[Bool]
    values: Sequence[Value] = field(default=(), name="args")

    assembly_format = "`(` $condition `)` attr-dict ($values^ `:` type($values))?"
    parent_names = ("scf.while",)


class WhileOp(Loop, RecursiveEffects, SingleBlock, name="scf.while"):
    """Runs `before`, which decides whether to go on with `after` and then start again."""

    inits: Sequence[Value]
    before: Region
    after: Region
    result_types: Sequence[Type]

    @classmethod
    def build(
        cls,
        builder: Builder,
        inits: Sequence[Value],
        before: Callable[[Builder, Sequence[Argument[Any]]], Value[Bool] | ConditionOp],
        after: Callable[[Builder, Sequence[Argument[Any]]], Yielded],
        result_types: Sequence[Type] | None = None,
    ) -> Self:
        """Inserts a loop. `before` returns the condition, or a whole `ConditionOp`."""
        types = types_of(inits) if result_types is None else result_types
        head = Block(types_of(inits))
        loop = builder(cls(inits, Region(head), passing_on([], types, YieldOp), types))
        test = before(Builder.at_end(head), head.arguments)
        head.insert(
            ConditionOp(test, head.arguments) if isinstance(test, Value) else test, like=loop
        )
        fill(loop.after, lambda inside: after(inside, loop.after.arguments))
        return loop

    @property
    def condition_op(self) -> ConditionOp:
        last = self.before.entry.last_op
        if not isinstance(last, ConditionOp):
            raise VerifyError("expects the 'before' region to terminate with 'scf.condition'")
        return last

    @property
    def yield_op(self) -> YieldOp:
        last = self.after.entry.last_op
        if not isinstance(last, YieldOp):
            raise VerifyError("expects the 'after' region to terminate with 'scf.yield'")
        return last

    def check(self) -> None:
        check_one_block(self.before, self.after)
        require(self.condition_op and self.yield_op, "needs its terminators")

    def check_regions(self) -> None:
        check_types_agree("arguments of 'before'", self.before.arguments, types_of(self.inits))
        check_types_agree("yielded values", self.yield_op.values, types_of(self.inits))
        check_types_agree("forwarded values", self.condition_op.values, self.result_types)
        check_types_agree("arguments of 'after'", self.after.arguments, self.result_types)

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        arguments, names = parse_bindings(parser) if parser.peek("(") else ([], [])
        parser.expect(":")
        at, signature = parser.offset(), parser.function_type()
        if len(signature.inputs) != len(names):
            raise parser.error("expected as many input types as operands", at)
        bind_types(arguments, signature.inputs)
        inits = parser.resolve_all(names, signature.inputs)
        before = parser.region(arguments)
        parser.expect("do")
        after = parser.region()
        return parser.build(
            cls,
            parser.attr_dict("attributes"),
            inits=inits,
            before=before,
            after=after,
            result_types=signature.results,
        )

    def spell(self, printer: Printer) -> str:
        inits = self.inits
        return (
            f"{f' {spell_bindings(printer, self.before.arguments, inits)}' if inits else ''}"
            f" : {printer.function_type(types_of(inits), self.result_types)}"
            f" {printer.region(self.before, arguments=False)} do {printer.region(self.after)}"
            f"{printer.attr_dict(self, keyword='attributes')}"
        )


class ExecuteRegionOp(RecursiveEffects, name="scf.execute_region"):
    """Runs its region once, and so lets several blocks stand where only one may."""

    body: Region
    result_types: Sequence[Type] = ()
    _: KW_ONLY
    no_inline: Unit = False

    @classmethod
    def build(
        cls, builder: Builder, body: Branch | None = None, result_types: Sequence[Type] = ()
    ) -> Self:
        op = builder(cls(_yielding(), result_types))
        if body:
            fill(op.body, body)
        return op

    @property
    def exits(self) -> list[YieldOp]:
        return [b.last_op for b in self.body.blocks if isinstance(b.last_op, YieldOp)]

    def check(self) -> None:
        require(not self.body.is_empty, "region needs to have at least one block")
        require(not self.body.arguments, "region cannot have any arguments")

    def check_regions(self) -> None:
        for exit in self.exits:
            check_types_agree("yielded values", exit.values, self.result_types)

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        types, no_inline, body = parser.arrow_types(), parser.accept("no_inline"), parser.region()
        attributes = parser.attr_dict()
        return parser.build(cls, attributes, body=body, result_types=types, no_inline=no_inline)

    def spell(self, printer: Printer) -> str:
        return (
            f"{printer.arrow_types(self.result_types)}{' no_inline' * self.no_inline}"
            f" {printer.region(self.body)}{printer.attr_dict(self, ('no_inline',))}"
        )


class SwitchCases(Directive):
    def parse(self, parser: Parser) -> tuple[list[int], list[Region]]:
        numbers: list[int] = []
        regions: list[Region] = []
        while parser.accept("case"):
            at = parser.offset()
            numbers.append(parser.integer())
            if not -(2**63) <= numbers[-1] < 2**63:
                raise parser.error("integer value too large", at)
            regions.append(parser.region())
        return numbers, regions

    def spell(self, printer: Printer, numbers: Sequence[int], regions: Sequence[Region]) -> str:
        cases = zip(numbers, regions)
        return "".join([f"{printer.newline()}case {n} {printer.region(r)}" for n, r in cases])


class IndexSwitchOp(RecursiveEffects, SingleBlock, name="scf.index_switch"):
    """Runs the region whose case equals `selector`, or else the default one."""

    selector: Value[IndexType] = field(name="arg")
    cases: Sequence[int]
    default_region: Region = field(name="defaultRegion")
    case_regions: Sequence[Region] = field(name="caseRegions")
    result_types: Sequence[Type] = ()

    assembly_format = """
        $selector attr-dict (`->` type(results)^)? custom<SwitchCases>($cases, $case_regions)
        `\\n` `` `default` $default_region
    """
    implicit_terminator = YieldOp

    @classmethod
    def build(
        cls,
        builder: Builder,
        selector: Value[IndexType],
        cases: Mapping[int, Branch],
        default: Branch | None = None,
        result_types: Sequence[Type] = (),
    ) -> Self:
        regions = [_yielding() for _ in cases]
        op = builder(cls(selector, list(cases), _yielding(), regions, result_types))
        for region, branch in zip(op.regions, (default, *cases.values())):
            if branch:
                fill(region, branch)
        return op

    def region_for(self, number: int) -> Region:
        return dict(zip(self.cases, self.case_regions)).get(number, self.default_region)

    def check(self) -> None:
        check_one_block(*self.regions)
        require(len(self.cases) == len(self.case_regions), "needs one region for each case value")
        require(len(set(self.cases)) == len(self.cases), "has a duplicate case value")
        for region in self.regions:
            require(isinstance(region.entry.last_op, YieldOp), "regions must end with 'scf.yield'")
            check_types_agree("yielded values", yielded_by(region), self.result_types)
            require(not region.arguments, "regions should have no arguments")


def _yielding() -> Region:
    return passing_on([], [], YieldOp)
