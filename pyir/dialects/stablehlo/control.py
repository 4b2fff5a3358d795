"""Branches, loops, tuples and barriers."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Self

from pyir.dialects.builtin import I32, Directive, TensorType, TupleType
from pyir.ir import (
    INFERRED,
    KW_ONLY,
    Argument,
    Op,
    Pure,
    RecursiveEffects,
    Region,
    Result,
    Type,
    Value,
    VerifyError,
    field,
    isa,
    require,
    result,
    types_of,
)

from .attributes import is_non_negative
from .base import SIGNATURE, HasBodies, HloOp, RunsBodies, require_predicate, returned_types
from .shapes import Dim, all_agree, combined, listed
from .shaping import ScalarI32
from .types import (
    BoolTensor,
    Buffer,
    HloTuple,
    HloValue,
    PerAxisTensor,
    Tensor,
    TokenType,
    is_scalar,
)

if TYPE_CHECKING:
    from pyir.parser import Parser
    from pyir.printer import Printer


class ConditionalOp(RunsBodies):
    """Runs one of its regions, and gives what that returns."""

    _: KW_ONLY
    result_types: Sequence[Type] = INFERRED
    outputs: Sequence[Result[PerAxisTensor | TokenType]] = result()

    def infer_types(self) -> Sequence[Type]:
        require(not any(region.arguments for region in self.regions), "branches take no arguments")
        require(self.regions, "needs at least one branch")
        first, *others = returned = [returned_types(region) for region in self.regions]
        for other in others:
            if not all_agree(first, other):
                raise VerifyError(f"one branch returns {listed(first)}, another {listed(other)}")
        return [_any_of(types) for types in zip(*returned)]


def _any_of(types: Sequence[Type]) -> Type:
    tensors = [type for type in types if isa(type, TensorType)]
    return combined(tensors, Dim.join) if tensors else types[0]


class IfOp(ConditionalOp, name="stablehlo.if"):
    pred: Value[Annotated[BoolTensor, is_scalar]]
    true_branch: Region
    false_branch: Region


class CaseOp(ConditionalOp, name="stablehlo.case"):
    """Runs the branch at `index`, or the last one if there is no such branch."""

    index: Value[ScalarI32]
    branches: Sequence[Region]


class WhileOp(HasBodies, RecursiveEffects, name="stablehlo.while"):
    """Replaces its values with what `body` returns, for as long as `cond` holds."""

    inputs: Sequence[Value[PerAxisTensor | TokenType | Buffer]] = field(name="operand")
    cond: Region
    body: Region
    _: KW_ONLY
    result_types: Sequence[Type] = INFERRED
    outputs: Sequence[Result[PerAxisTensor | TokenType | Buffer]] = result()

    def check(self) -> None:
        carried = types_of(self.inputs)
        for found, what in (
            (types_of(self.cond.arguments), "the condition takes"),
            (types_of(self.body.arguments), "the body takes"),
            (returned_types(self.body), "the body returns"),
        ):
            if not all_agree(found, carried):
                raise VerifyError(f"carries {listed(carried)}, but {what} {listed(found)}")
        require_predicate(self.cond, "the condition")

    def infer_types(self) -> Sequence[Type]:
        return types_of(self.inputs)

    def argument_names(self, region: Region) -> Sequence[str]:
        return ["iterArg"] * len(region.arguments)

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        def binding() -> tuple[int, str]:
            at, _ = parser.offset(), parser.operand()
            parser.expect("=")
            return at, parser.operand()

        def arguments() -> list[Argument]:
            """Reads the bound names again, as each region defines them anew."""
            resume, found = parser.pos, list[Argument]()
            for (at, _), type in zip(bindings, types):
                parser.pos = at
                found.append(parser.argument(type))
            parser.pos = resume
            return found

        bindings, types = parser.delimited("(", ")", binding), list[Type]()
        if bindings:
            parser.expect(":")
            types = parser.types()
        inputs = parser.resolve_all([name for _, name in bindings], types)
        attributes = parser.attr_dict("attributes")
        parser.expect("cond")
        cond = parser.region(arguments())
        parser.expect("do")
        body = parser.region(arguments())
        return parser.build(cls, attributes, inputs=inputs, cond=cond, body=body)

    def spell(self, printer: Printer) -> str | None:
        carried = types_of(self.inputs)
        others = self.result_types, types_of(self.cond.arguments), types_of(self.body.arguments)
        if any(types != carried for types in others):
            return None  # The custom form has room for only one list of types.
        name = printer.value
        bindings = [
            f"{name(new)} = {name(old)}" for new, old in zip(self.cond.arguments, self.inputs)
        ]
        types = f" : {printer.types(carried)}" if carried else ""
        cond, body = [printer.region(region, arguments=False) for region in self.regions]
        head = f"({', '.join(bindings)}){types}{printer.attr_dict(self, keyword='attributes')}"
        return f"{head}{printer.newline()}cond {cond} do {body}"


class TupleSignature(Directive):
    """The tuple type, which holds the operand types."""

    def parse(self, parser: Parser) -> tuple[Sequence[Type], Type]:
        at, type = parser.offset(), parser.type()
        if not isinstance(type, TupleType):
            raise parser.error("expected a tuple type", at)
        return type.types, type

    def spell(self, printer: Printer, members: Sequence[Type], type: Type) -> str:
        return printer.type(type)


class TupleOp(HloOp, Op[TupleType], Pure, name="stablehlo.tuple"):
    values: Sequence[Value[HloValue]] = field(name="val")
    _: KW_ONLY
    type: HloTuple = INFERRED

    assembly_format = "$values attr-dict `:` custom<TupleSignature>(type($values), type($result))"

    def infer_type(self) -> TupleType:
        return TupleType(types_of(self.values))


class GetTupleElementOp(HloOp, Op, Pure, name="stablehlo.get_tuple_element"):
    operand: Value[HloTuple]
    index: Annotated[I32, is_non_negative, "a non-negative 32-bit integer"]
    _: KW_ONLY
    type: HloValue = INFERRED

    assembly_format = "$operand `[` $index `]`" + SIGNATURE

    def infer_type(self) -> Type:
        members = self.operand.type.types
        require(self.index < len(members), f"the tuple has no element {self.index}")
        return members[self.index]


class OptimizationBarrierOp(Pure, name="stablehlo.optimization_barrier"):
    """Gives its inputs back, and keeps compilers from moving computations across it."""

    inputs: Sequence[Value[Tensor | TokenType]] = field(name="operand")
    _: KW_ONLY
    result_types: Sequence[Type] = INFERRED

    assembly_format = "attr-dict ($inputs^ `:` type($inputs)):(`(` `)`)?"

    def infer_types(self) -> Sequence[Type]:
        return types_of(self.inputs)
