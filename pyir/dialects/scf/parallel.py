"""The loop whose trips may run in any order, or at once, and its reductions."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Self, TypeAlias

from pyir.dialects.arith import as_value
from pyir.dialects.builtin import index
from pyir.dialects.common.indexing import (
    Indices,
    Mixed,
    constant_of,
)
from pyir.dialects.common.structured import (
    Yielded,
    check_one_block,
    check_types_agree,
    fill,
    parse_counters,
)
from pyir.ir import (
    INFERRED,
    Argument,
    Block,
    Builder,
    HasParent,
    Loop,
    Pure,
    RecursiveEffects,
    Region,
    SingleBlock,
    Terminator,
    Type,
    Value,
    VerifyError,
    field,
    require,
    types_of,
)

if TYPE_CHECKING:
    from pyir.parser import Parser
    from pyir.printer import Printer

Reduction: TypeAlias = Callable[[Builder, Argument[Any], Argument[Any]], Value[Any]]


class ReduceReturnOp(Terminator, Pure, HasParent, name="scf.reduce.return"):
    """Ends a region of `scf.reduce` with the combined value."""

    value: Value = field(name="result")

    assembly_format = "$value attr-dict `:` type($value)"
    parent_names = ("scf.reduce",)

    def check(self) -> None:
        if self.block:
            check_types_agree("an operand", [self.value], types_of(self.block.arguments[:1]))


class ReduceOp(Terminator, RecursiveEffects, HasParent, name="scf.reduce"):
    """Ends `scf.parallel`. Each region combines two values of one operand's type into one."""

    values: Sequence[Value] = field(default=(), name="operands")
    reductions: Sequence[Region] = ()

    assembly_format = "(`(` $values^ `:` type($values) `)`)? $reductions attr-dict"
    parent_names = ("scf.parallel",)

    def check(self) -> None:
        check_one_block(*self.reductions)

    def check_regions(self) -> None:
        require(len(self.values) == len(self.reductions), "needs one region for each operand")
        for value, region in zip(self.values, self.reductions):
            check_types_agree("block arguments", region.arguments, [value.type] * 2)
            returns = isinstance(region.entry.last_op, ReduceReturnOp)
            require(returns, "regions must end with 'scf.reduce.return'")


class ParallelOp(Loop, RecursiveEffects, SingleBlock, name="scf.parallel"):
    """A nest of loops whose trips are independent, apart from reductions into its results."""

    lower_bounds: Indices = field(name="lowerBound")
    upper_bounds: Indices = field(name="upperBound")
    steps: Indices = field(name="step")
    inits: Sequence[Value] = field(name="initVals")
    body: Region
    result_types: Sequence[Type] = INFERRED

    implicit_terminator = ReduceOp

    @classmethod
    def build(
        cls,
        builder: Builder,
        lower_bounds: Sequence[Mixed],
        upper_bounds: Sequence[Mixed],
        steps: Sequence[Mixed],
        body: Callable[[Builder, Sequence[Argument[Any]]], Yielded] | None = None,
        reductions: Sequence[tuple[Value, Reduction]] = (),
    ) -> Self:
        """Inserts a loop. `body` returns a value for each pair of initial value and reduction."""
        bounds = [[*map(as_value, each)] for each in (lower_bounds, upper_bounds, steps)]
        inits = [init for init, _ in reductions]
        block = Block([index] * len(steps))
        loop = builder(cls(bounds[0], bounds[1], bounds[2], inits, Region(block)))
        combiners = [Block([init.type] * 2) for init in inits]
        block.insert(ReduceOp(inits, [Region(each) for each in combiners]), like=loop)
        if body:
            fill(loop.body, lambda inside: body(inside, block.arguments))
        for combiner, (_, combine) in zip(combiners, reductions):
            inside, (lhs, rhs) = Builder.at_end(combiner), combiner.arguments
            inside(ReduceReturnOp(combine(inside, lhs, rhs)))
        return loop

    @property
    def induction_variables(self) -> Sequence[Argument[Any]]:
        return self.body.arguments

    @property
    def reduce_op(self) -> ReduceOp:
        last = self.body.entry.last_op
        if not isinstance(last, ReduceOp):
            raise VerifyError("expects body to terminate with 'scf.reduce'")
        return last

    def infer_types(self) -> Sequence[Type]:
        return types_of(self.inits)

    def check(self) -> None:
        check_one_block(self.body)
        rank = len(self.steps)
        require(rank, "needs at least one lower bound, upper bound and step")
        same = len(self.lower_bounds) == len(self.upper_bounds) == rank
        require(same, "needs as many lower and upper bounds as steps")
        for step in map(constant_of, self.steps):
            require(step is None or step > 0, "constant step operand must be positive")
        check_types_agree("induction variables", self.body.arguments, [index] * rank)
        reduce = self.reduce_op
        counts = len(self.results) == len(reduce.reductions) == len(self.inits)
        require(counts, "needs one reduction and one initial value for each result")
        if types_of(reduce.values) != self.result_types:
            raise reduce.error("needs operands of the types of the loop's results")

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        counters = parse_counters(parser)

        def bounds(word: str) -> Sequence[Value]:
            parser.expect(word)
            at, names = parser.offset(), parser.delimited("(", ")", parser.operand)
            if len(names) != len(counters):
                raise parser.error(f"expected {len(counters)} operands", at)
            return parser.resolve_all(names, index)

        lower, upper, steps = bounds("="), bounds("to"), bounds("step")
        names = parser.delimited("(", ")", parser.operand) if parser.accept("init") else []
        types = parser.arrow_types()
        body = parser.region(counters)
        return parser.build(
            cls,
            parser.attr_dict(),
            lower_bounds=lower,
            upper_bounds=upper,
            steps=steps,
            inits=parser.resolve_all(names, types),
            body=body,
        )

    def spell(self, printer: Printer) -> str:
        names = printer.values
        return (
            f" ({names(self.body.arguments)}) = ({names(self.lower_bounds)})"
            f" to ({names(self.upper_bounds)}) step ({names(self.steps)})"
            f"{f' init ({names(self.inits)})' if self.inits else ''}"
            f"{printer.arrow_types(self.result_types)}"
            f" {printer.region(self.body, arguments=False)}{printer.attr_dict(self)}"
        )
