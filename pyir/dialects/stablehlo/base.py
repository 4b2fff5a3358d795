"""What the ops of StableHLO share: traits, checks on regions, and the syntax of types."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from pyir.dialects.builtin import Const, Directive, FunctionType, ShapedType, TensorType, i1
from pyir.ir import (
    INFERRED,
    KW_ONLY,
    NoMemoryEffect,
    Op,
    Operation,
    Pure,
    RecursiveEffects,
    Region,
    ReturnLike,
    Type,
    Value,
    VerifyError,
    check_inferred_types,
    field,
    isa,
    require,
    types_of,
)

from .shapes import listed, types_agree
from .types import Buffer, PerAxisTensor, TensorT, TokenType

if TYPE_CHECKING:
    from pyir.parser import Parser
    from pyir.printer import Printer

SIGNATURE = " attr-dict `:` functional-type(operands, results)"
"""How most formats end."""

PREDICATE = TensorType(i1, ())


class SameType(Directive):
    """One type that the operands and the result all have, or else a function type."""

    def __init__(self, operand_count: int) -> None:
        self.operand_count = operand_count

    def parse(self, parser: Parser) -> Sequence[Type]:
        at, type = parser.offset(), parser.type()
        if not isinstance(type, FunctionType):
            return [type] * (self.operand_count + 1)
        if len(type.inputs) != self.operand_count or len(type.results) != 1:
            raise parser.error(f"expected {self.operand_count} operand types and one result", at)
        return *type.inputs, *type.results

    def spell(self, printer: Printer, *types: Type) -> str:
        if len(set(types)) == 1:
            return printer.type(types[0])
        return printer.function_type(types[:-1], types[-1:])


UnaryType, BinaryType, TernaryType = SameType(1), SameType(2), SameType(3)


class HloOp(Operation):
    """Its results may know more or less about dynamic sizes than inference does."""

    def accepts_type(self, inferred: Type, actual: Type) -> bool:
        return types_agree(inferred, actual)

    @property
    def has_static_operands(self) -> bool:
        types = types_of(self.operands)
        return all(type.has_static_shape for type in types if isa(type, ShapedType))


class PureIfStatic(HloOp, NoMemoryEffect):
    """Has no effect, but is undefined if dynamic sizes turn out not to fit."""

    def is_speculatable(self) -> bool:
        return self.has_static_operands


class TensorOp(HloOp, Op[TensorT]):
    """Has one tensor result, whose type is inferred unless it is given."""

    _: KW_ONLY
    type: TensorT = INFERRED


class ShapedByOperands(PureIfStatic):
    """Takes sizes as integer operands, which constrain its result where they are constants."""

    def size_operands(self) -> Sequence[Value]:
        raise NotImplementedError

    def check(self) -> None:
        if self.schema.infers:
            check_inferred_types(self)

    def is_speculatable(self) -> bool:
        return self.has_static_operands and all(isa(v, Const) for v in self.size_operands())


class ReturnOp(ReturnLike, Pure, name="stablehlo.return"):
    """Ends a region of a StableHLO op."""

    values: Sequence[Value[PerAxisTensor | TokenType | Buffer]] = field(default=(), name="results")

    assembly_format = "$values attr-dict (`:` type($values)^)?"


def returned_types(region: Region) -> Sequence[Type]:
    last = region.first_block and region.first_block.last_op
    if not (last and region.has_one_block):
        raise VerifyError("expects each region to have one block, which ends in a return")
    return types_of(last.operands)


def require_predicate(region: Region, what: str) -> None:
    returned = returned_types(region)
    if len(returned) != 1 or not types_agree(returned[0], PREDICATE):
        raise VerifyError(f"{what} must return one tensor<i1>, not {listed(returned)}")


class HasBodies(HloOp):
    """Each of its regions is one block that ends in `stablehlo.return`."""

    def check(self) -> None:
        for region in self.regions:
            returned_types(region)

    def check_regions(self) -> None:
        for region in self.regions:
            ends_well = isinstance(region.entry.last_op, ReturnOp)
            require(ends_well, "expects its regions to end with 'stablehlo.return'")


class RunsBodies(HasBodies, RecursiveEffects):
    """Has no effects but those of its regions."""

    def is_speculatable(self) -> bool:
        inner = (op for region in self.regions for op in region.ops)
        return self.has_static_operands and all(op.is_speculatable() for op in inner)
