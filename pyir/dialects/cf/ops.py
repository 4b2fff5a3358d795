"""Branches between blocks, and assertions."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from pyir.dialects.builtin import (
    Bool,
    DenseElementsAttr,
    Directive,
    I32Array,
    IntegerType,
    VectorType,
)
from pyir.ir import (
    KW_ONLY,
    Block,
    Effect,
    EffectKind,
    Operation,
    Pure,
    Terminator,
    Type,
    Value,
    VerifyError,
    field,
    require,
)
from pyir.numeric.integers import unsigned

if TYPE_CHECKING:
    from pyir.parser import Parser
    from pyir.printer import Printer


class AssertOp(Operation, name="cf.assert"):
    """Stops the program with a message unless the condition holds."""

    condition: Value[Bool] = field(name="arg")
    message: str = field(name="msg")

    assembly_format = "$condition `,` $message attr-dict"

    def effects(self) -> Sequence[Effect]:
        return (Effect(EffectKind.WRITE),)


class BranchOp(Terminator, Pure, name="cf.br"):
    """Goes to a block, and passes it arguments."""

    dest: Block = field(passes="dest_operands")
    dest_operands: Sequence[Value] = field(default=(), name="destOperands")

    assembly_format = "$dest (`(` $dest_operands^ `:` type($dest_operands) `)`)? attr-dict"


class CondBranchOp(Terminator, Pure, name="cf.cond_br"):
    """Goes to the first block if the condition holds, and otherwise to the second."""

    condition: Value[Bool]
    true_dest: Block = field(passes="true_operands")
    false_dest: Block = field(passes="false_operands")
    true_operands: Sequence[Value] = ()
    false_operands: Sequence[Value] = ()
    _: KW_ONLY
    branch_weights: I32Array | None = None
    """How likely each successor is, relative to the other."""

    assembly_format = """
        $condition (`weights` `(` $branch_weights^ `)`)? `,`
        $true_dest (`(` $true_operands^ `:` type($true_operands) `)`)? `,`
        $false_dest (`(` $false_operands^ `:` type($false_operands) `)`)? attr-dict
    """

    def check_types(self) -> None:
        if weights := self.branch_weights:
            require(len(weights) == 2, f"expects 2 branch weights, not {len(weights)}")
            require(any(weights), "branch weights cannot all be zero")


class SwitchCases(Directive):
    """`default: ^a(...), 1: ^b(...), ...`, one on each line."""

    def parse(self, parser: Parser, flag: IntegerType) -> tuple[Any, ...]:
        def target() -> tuple[Block, Sequence[str], Sequence[Type]]:
            parser.expect(":")
            block = parser.successor()
            if not parser.accept("("):
                return block, (), ()
            names = parser.operands()
            parser.expect(":")
            types = parser.types()
            parser.expect(")")
            return block, names, types

        parser.expect("default")
        default = target()
        numbers: list[int] = []
        targets: list[tuple[Block, Sequence[str], Sequence[Type]]] = []
        while parser.accept(","):
            numbers.append(parser.integer())
            targets.append(target())
        return *default, case_values(numbers, flag), *(zip(*targets) if targets else [()] * 3)

    def spell(self, printer: Printer, flag: IntegerType, *parts: Any) -> str:
        default, default_operands, _, values, blocks, operands, _ = parts
        labels = ["default", *(unsigned(n, flag.width) for n in values or ())]
        cases = [
            f"  {label}: {printer.block(block)}"
            + f"({printer.values(passed)} : {printer.types_of(passed)})" * bool(passed)
            for label, block, passed in zip(
                labels, (default, *blocks), (default_operands, *operands)
            )
        ]
        return f",{printer.newline()}".join(cases) + printer.newline() * bool(values)


def case_values(numbers: Sequence[int], type: Any) -> DenseElementsAttr[IntegerType] | None:
    """What a switch on a flag of `type` stores for these cases."""
    return DenseElementsAttr(numbers, VectorType(type, [len(numbers)])) if numbers else None


class SwitchOp(Terminator, Pure, name="cf.switch"):
    """Goes to the first case whose value equals the flag, or else to the default."""

    flag: Value[IntegerType]
    default_dest: Block = field(passes="default_operands")
    default_operands: Sequence[Value] = ()
    case_values: DenseElementsAttr[IntegerType] | None = None
    case_dests: Sequence[Block] = field(default=(), passes="case_operands")
    case_operands: Sequence[Sequence[Value]] = field(default=(), segments="case_operand_segments")

    assembly_format = """
        $flag `:` type($flag) `,` `[` `\\n` custom<SwitchCases>(
            ref(type($flag)), $default_dest, $default_operands, type($default_operands),
            $case_values, $case_dests, $case_operands, type($case_operands)
        ) `]` attr-dict
    """

    def check(self) -> None:
        values, count = self.case_values, len(self.case_dests)
        if values and values.element_type is not self.flag.type:
            raise VerifyError(
                f"has a flag of type '{self.flag.type}', but cases of type '{values.element_type}'"
            )
        if len(values or ()) != count:
            raise VerifyError(f"has {len(values or ())} case values for {count} destinations")
