"""`affine.parallel`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import islice
from typing import TYPE_CHECKING, Annotated, Any, Self, TypeAlias

from pyir.dialects.arith import AtomicRMWKind
from pyir.dialects.builtin import (
    AffineMap,
    Codec,
    DenseElementsAttr,
    FloatType,
    IntegerType,
    IntList,
    Signedness,
    TensorType,
    i32,
    index,
)
from pyir.dialects.common.indexing import Indices, Mixed
from pyir.dialects.common.structured import (
    Yielded,
    check_one_block,
    check_types_agree,
    fill,
    parse_counters,
    passing_on,
)
from pyir.ir import (
    Argument,
    Attribute,
    Builder,
    Loop,
    RecursivelyPure,
    Region,
    SingleBlock,
    Type,
    VerifyError,
    field,
    isa,
    require,
)

from .bounds import Bound, concatenate
from .control_ops import YieldOp
from .syntax import name_only, spell_inline
from .validity import AffineLoop, check_inputs

if TYPE_CHECKING:
    from pyir.parser import Parser
    from pyir.printer import Printer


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
