"""The parallel loop whose trips each write their own part of shared tensors."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Self, TypeAlias

from pyir.dialects.builtin import OpaqueAttr, TensorType, index
from pyir.dialects.common.indexing import (
    Indices,
    Mixed,
    MixedList,
    StaticIndices,
    check_mixed,
    constant_of,
    join_mixed,
    mixed_fields,
)
from pyir.dialects.common.structured import (
    ParallelCombining,
    check_one_block,
    check_types_agree,
    parse_carried,
    parse_counters,
    spell_carried,
)
from pyir.ir import (
    INFERRED,
    Argument,
    Attribute,
    Block,
    Builder,
    GraphRegions,
    HasParent,
    Loop,
    NoTerminator,
    Operation,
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

ForallBody: TypeAlias = Callable[
    [Builder, Sequence[Argument[Any]], Sequence[Argument[Any]]], Sequence[Operation] | None
]
"""Gets a builder, the induction variables and the outputs; returns the ops that update those."""
_BOUNDS = MixedList("()")


class InParallelOp(
    Terminator, Pure, HasParent, GraphRegions, NoTerminator, SingleBlock,
    name="scf.forall.in_parallel",
):  # fmt: skip
    """Ends `scf.forall`, and holds the ops that write this trip's part of each output."""

    body: Region

    assembly_format = "$body attr-dict"
    parent_names = ("scf.forall",)

    @classmethod
    def of(cls, ops: Sequence[Operation] = ()) -> Self:
        return cls(Region(Block(ops=ops)))

    def check(self) -> None:
        check_one_block(self.body)
        loop = self.parent
        for op in self.body.ops:
            if not isinstance(op, ParallelCombining):
                raise VerifyError(f"can only hold ops that update an output, not '{op.name}'")
            if isinstance(loop, ForallOp) and op.updated_output not in loop.output_args:
                raise op.error("may only insert into an output block argument")


class DeviceMapping(Attribute):
    """Says which processors take the trips of one dimension of `scf.forall`."""


class ForallOp(Loop, RecursiveEffects, SingleBlock, name="scf.forall"):
    """A nest of loops whose trips each write their own slices of shared output tensors."""

    dynamic_lower_bounds: Indices = field(name="dynamicLowerBound")
    dynamic_upper_bounds: Indices = field(name="dynamicUpperBound")
    dynamic_steps: Indices = field(name="dynamicStep")
    static_lower_bounds: StaticIndices = field(name="staticLowerBound")
    static_upper_bounds: StaticIndices = field(name="staticUpperBound")
    static_steps: StaticIndices = field(name="staticStep")
    outputs: Sequence[Value[TensorType]]
    body: Region
    mapping: Sequence[Attribute] | None = None
    result_types: Sequence[Type] = INFERRED

    implicit_terminator = InParallelOp

    @classmethod
    def of(
        cls,
        lower_bounds: Sequence[Mixed],
        upper_bounds: Sequence[Mixed],
        steps: Sequence[Mixed],
        outputs: Sequence[Value[Any]],
        body: Region,
        mapping: Sequence[Attribute] | None = None,
    ) -> Self:
        """A loop whose bounds are any mix of values and numbers."""
        fields = _bound_fields(lower_bounds, upper_bounds, steps)
        return cls(**fields, outputs=outputs, body=body, mapping=mapping)

    @classmethod
    def build(
        cls,
        builder: Builder,
        lower_bounds: Sequence[Mixed],
        upper_bounds: Sequence[Mixed],
        steps: Sequence[Mixed],
        outputs: Sequence[Value[Any]] = (),
        body: ForallBody | None = None,
        mapping: Sequence[Attribute] | None = None,
    ) -> Self:
        """Inserts a loop. `body` returns new ops, such as `tensor.parallel_insert_slice`."""
        block = Block([*[index] * len(steps), *types_of(outputs)], [end := InParallelOp.of()])
        loop = builder(cls.of(lower_bounds, upper_bounds, steps, outputs, Region(block), mapping))
        if body:
            for op in body(Builder.before(end), loop.induction_variables, loop.output_args) or ():
                block.insert_producers(op.operands, before=end, like=loop)
                end.body.entry.insert(op, like=loop)
        return loop

    @property
    def lower_bounds(self) -> list[Mixed]:
        return join_mixed(self.dynamic_lower_bounds, self.static_lower_bounds)

    @property
    def upper_bounds(self) -> list[Mixed]:
        return join_mixed(self.dynamic_upper_bounds, self.static_upper_bounds)

    @property
    def steps(self) -> list[Mixed]:
        return join_mixed(self.dynamic_steps, self.static_steps)

    def set_bounds(
        self, lower_bounds: Sequence[Mixed], upper_bounds: Sequence[Mixed], steps: Sequence[Mixed]
    ) -> None:
        self.update(**_bound_fields(lower_bounds, upper_bounds, steps))

    @property
    def rank(self) -> int:
        return len(self.static_lower_bounds)

    @property
    def induction_variables(self) -> Sequence[Argument[Any]]:
        return self.body.arguments[: self.rank]

    @property
    def output_args(self) -> Sequence[Argument[Any]]:
        """What the body knows the outputs as."""
        return self.body.arguments[self.rank :]

    @property
    def combining_ops(self) -> list[ParallelCombining]:
        ops = self.body.entry.terminator.regions[0].ops
        return [op for op in ops if isinstance(op, ParallelCombining)]

    @property
    def is_normalized(self) -> bool:
        """Whether every dimension counts from 0 by 1."""
        pairs = zip(self.lower_bounds, self.steps)
        return all(constant_of(lower) == 0 and constant_of(step) == 1 for lower, step in pairs)

    def infer_types(self) -> Sequence[Type]:
        return types_of(self.outputs)

    def check(self) -> None:
        check_one_block(self.body)
        require(len(self.results) == len(self.outputs), "needs one result for each output")
        types = [*[index] * self.rank, *types_of(self.outputs)]
        check_types_agree("block arguments", self.body.arguments, types)
        for what, values, static in (
            ("lower bound", self.dynamic_lower_bounds, self.static_lower_bounds),
            ("upper bound", self.dynamic_upper_bounds, self.static_upper_bounds),
            ("step", self.dynamic_steps, self.static_steps),
        ):
            require(len(static) == self.rank, f"needs one {what} for each dimension")
            check_mixed(what, values, static)
        if self.mapping:
            require(all(map(_is_mapping, self.mapping)), "can only be mapped by device mappings")
            require(len(self.mapping) == self.rank, "mapping attribute size must match op rank")

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        counters = parse_counters(parser)

        def bounds(word: str) -> list[Mixed]:
            parser.expect(word)
            names, static = _BOUNDS.parse(parser)
            return join_mixed(parser.resolve_all(names, index), static)

        if parser.peek("in"):
            mixed = [0] * len(counters), bounds("in"), [1] * len(counters)
        else:
            mixed = bounds("="), bounds("to"), bounds("step")
        shared, names, types = parse_carried(parser, "shared_outs")
        outputs = parser.resolve_all(names, types)
        body = parser.region([*counters, *shared])
        block = body.last_block or body.append(Block())
        if not isinstance(block.last_op, Terminator):
            block.append(InParallelOp.of())
        fields = _bound_fields(*mixed)
        return parser.build(cls, parser.attr_dict(), outputs=outputs, body=body, **fields)

    def spell(self, printer: Printer) -> str:
        upper = _BOUNDS.spell(printer, self.dynamic_upper_bounds, self.static_upper_bounds)
        if self.is_normalized:
            bounds = f"in {upper}"
        else:
            lower = _BOUNDS.spell(printer, self.dynamic_lower_bounds, self.static_lower_bounds)
            steps = _BOUNDS.spell(printer, self.dynamic_steps, self.static_steps)
            bounds = f"= {lower} to {upper} step {steps}"
        elided = ("static_lower_bounds", "static_upper_bounds", "static_steps")
        return (
            f" ({printer.values(self.induction_variables)}) {bounds}"
            f"{spell_carried(printer, 'shared_outs', self.output_args, self.outputs)}"
            f" {printer.region(self.body, arguments=False, terminators=bool(self.outputs))}"
            f"{printer.attr_dict(self, elided)}"
        )


def _bound_fields(
    lower_bounds: Sequence[Mixed], upper_bounds: Sequence[Mixed], steps: Sequence[Mixed]
) -> dict[str, Any]:
    return mixed_fields(lower_bounds=lower_bounds, upper_bounds=upper_bounds, steps=steps)


def _is_mapping(attribute: Attribute) -> bool:
    # The gpu dialect is not bundled, and so its mappings arrive as text.
    is_gpu = isinstance(attribute, OpaqueAttr) and attribute.dialect == "gpu"
    return is_gpu or isinstance(attribute, DeviceMapping)
