"""Running a registered pass from a script."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from pyir.dialects.builtin import (
    ArrayAttr,
    DictionaryAttr,
    Directive,
    IntegerAttr,
    StringAttr,
    TypedAttr,
    i64,
)
from pyir.ir import (
    Attribute,
    DiagnosticError,
    IsolatedFromAbove,
    Op,
    Value,
    require,
)
from pyir.passes import parse_pass, run_pipeline

from .base import SIGNATURE, Results, SilenceableError, TransformOp
from .state import TransformState
from .types import ConsumedHandle, OpHandleType, Param

if TYPE_CHECKING:
    from pyir.parser import Parser
    from pyir.printer import Printer


class ParamOperandAttr(Attribute, name="transform.param_operand"):
    """Stands for a parameter operand among the options of `apply_registered_pass`."""

    index: IntegerAttr

    assembly_format = "`<` `index` `=` $index `>`"


def _leaves(value: Attribute) -> Iterator[Attribute]:
    for item in value if isinstance(value, ArrayAttr) else ():
        yield from _leaves(item)
    if not isinstance(value, ArrayAttr):
        yield value


class PassOptions(Directive):
    """`{"key" = value, ...}`, where a value is an attribute, a parameter, or a list of those."""

    def parse(self, parser: Parser) -> tuple[DictionaryAttr, list[str]]:
        operands: list[str] = []

        def value() -> Attribute:
            if parser.peek("["):
                return ArrayAttr(parser.delimited("[", "]", value))
            if parser.peek("%"):
                operands.append(parser.operand())
                return ParamOperandAttr(IntegerAttr(len(operands) - 1, i64))
            found = parser.attribute()
            require(
                not isinstance(found, ParamOperandAttr), "takes param_operand only in generic form"
            )
            return found

        def option() -> tuple[str, Attribute]:
            key = parser.keyword_or_string()
            require(key, "expected key to either be an identifier or a string")
            parser.expect("=")
            return key, value()

        entries = parser.delimited("{", "}", option)
        require(len(dict(entries)) == len(entries), "has duplicate keys in its options")
        return DictionaryAttr(entries), operands

    def spell(self, printer: Printer, options: DictionaryAttr, operands: Sequence[Value]) -> str:
        def spell(value: Attribute) -> str:
            if isinstance(value, ParamOperandAttr):
                return printer.value(operands[value.index.value])
            if isinstance(value, ArrayAttr):
                return f"[{', '.join(map(spell, value))}]"
            return printer.attribute(value)

        entries = (f"{printer.string(key)} = {spell(value)}" for key, value in options.items())
        return f"{{{', '.join(entries)}}}"


class ApplyRegisteredPassOp(Op[OpHandleType], TransformOp, name="transform.apply_registered_pass"):
    """Runs a pass on each target, and gives a new handle to them."""

    pass_name: str
    target: ConsumedHandle
    type: OpHandleType
    options: DictionaryAttr = DictionaryAttr()
    dynamic_options: Sequence[Param] = ()

    assembly_format = f"""$pass_name
        (`with` `options` `=` custom<PassOptions>($options, $dynamic_options)^)?
        `to` $target {SIGNATURE}"""
    reports_lost_handles = False

    def check_types(self) -> None:
        leaves = _leaves(ArrayAttr(self.options.values()))
        used = sorted(each.index.value for each in leaves if isinstance(each, ParamOperandAttr))
        is_paired = used == list(range(len(self.dynamic_options)))
        require(is_paired, "needs each param operand to stand exactly once among the options")

    def _option_text(self, state: TransformState, value: Attribute) -> str:
        match value:
            case ParamOperandAttr(index):
                params = state.params(self.dynamic_options[index.value])
                return self._option_text(state, ArrayAttr(params))
            case ArrayAttr(items):
                return ",".join(self._option_text(state, item) for item in items)
            case StringAttr(text):
                return text
            case _:
                text = str(value)
                return text.rsplit(" : ", 1)[0] if isinstance(value, TypedAttr) else text

    def apply(self, state: TransformState) -> Results:
        options = (f"{key}={{{self._option_text(state, v)}}}" for key, v in self.options.items())
        try:
            step = parse_pass(self.pass_name, " ".join(options))
        except DiagnosticError as error:
            raise self.definite(error.message) from None
        targets = state.ops(self.target)
        for target in (op for op in targets if not op.is_erased):
            self.require_outside_script(target)
            try:
                if not isinstance(target, IsolatedFromAbove):
                    raise target.error("is not isolated from above, so no pass can run on it")
                run_pipeline(target, step)
            except DiagnosticError as error:
                failure = self.silenceable("pass pipeline failed", target)
                raise SilenceableError(*error.diagnostics, *failure.diagnostics) from None
        return [targets]
