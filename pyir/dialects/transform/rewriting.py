"""Ops that change the payload with what pyir already has: attributes, patterns and passes."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from pyir.dialects.builtin import (
    ArrayAttr,
    DictionaryAttr,
    Directive,
    IntegerAttr,
    StringAttr,
    TypedAttr,
    Unit,
    UnitAttr,
    i64,
    sort_entries,
)
from pyir.ir import (
    KW_ONLY,
    Attribute,
    DiagnosticError,
    GraphRegions,
    IsolatedFromAbove,
    Loop,
    NoTerminator,
    Op,
    Operation,
    Region,
    SingleBlock,
    Value,
    VerifyError,
    field,
    require,
)
from pyir.passes import parse_pass, run_pipeline
from pyir.passes._block_merging import drop_redundant_arguments, merge_equal_blocks
from pyir.passes.cse import CSE
from pyir.passes.loop_invariant_code_motion import hoist_invariants
from pyir.rewrite import Patterns, apply_patterns, canonical
from pyir.rewrite.greedy import REGION_SIMPLIFICATIONS

from .base import SIGNATURE, ApplyToEach, PatternsOp, Results, SilenceableError, TransformOp
from .state import TransformState
from .types import ConsumedHandle, OpHandle, OpHandleType, Param

if TYPE_CHECKING:
    from pyir.parser import Parser
    from pyir.printer import Printer

_UNLIMITED = -1
_REGION_PATTERNS = Patterns(REGION_SIMPLIFICATIONS, merge_equal_blocks, drop_redundant_arguments)


def set_attribute(op: Operation, name: str, value: Attribute) -> None:
    """Sets the property of that name in MLIR, if there is one, or else a discardable attribute."""
    properties, discardable = sort_entries(op.schema, [(name, value)])
    require(name and (discardable or name in op.schema.stored_names), f"cannot set '{name}'")
    if discardable:
        op.attributes[name] = value
    else:
        op.update(**properties)


class AnnotateOp(TransformOp, name="transform.annotate"):
    """Gives each target an attribute: a unit, the parameter's only one, or its next one."""

    target: OpHandle
    key: str = field(name="name")
    param: Param | None = None

    assembly_format = "$target $key attr-dict (`=` $param^)? `:` type($target) (`,` type($param)^)?"

    def apply(self, state: TransformState) -> None:
        targets = state.ops(self.target)
        values = state.params(self.param) if self.param else [UnitAttr()]
        if len(values) not in (1, len(targets)):
            lengths = f"{len(values)} vs {len(targets)}"
            raise self.silenceable(
                f"parameter and target have different payload lengths ({lengths})"
            )
        for position, target in enumerate(targets):
            try:
                set_attribute(target, self.key, values[position % len(values)])
            except VerifyError as error:
                raise target.error(error.message).with_note("set here", self.position) from None


class AppliesToBody(ApplyToEach):
    target: OpHandle

    assembly_format = "`to` $target attr-dict `:` type($target)"


class ApplyCSEOp(AppliesToBody, name="transform.apply_cse"):
    """Eliminates common subexpressions within each target."""

    def apply_to(self, op: Operation, /) -> None:
        self.require_outside_script(op)
        CSE().run(op)


class ApplyDCEOp(AppliesToBody, name="transform.apply_dce"):
    """Erases the unused ops without effects within each target."""

    def apply_to(self, op: Operation, /) -> None:
        self.require_outside_script(op)
        apply_patterns(op, (), fold=False, region_patterns=None, verify=False)


class ApplyLICMOp(AppliesToBody, name="transform.apply_licm"):
    """Moves invariant ops out of each target loop."""

    def apply_to(self, op: Loop, /) -> None:
        hoist_invariants(op)


class ApplyPatternsOp(
    AppliesToBody, GraphRegions, NoTerminator, SingleBlock, name="transform.apply_patterns"
):
    """Folds the ops within each target, and rewrites them with the patterns that its body names."""

    patterns: Region
    _: KW_ONLY
    apply_cse: Unit = False
    max_iterations: int = _UNLIMITED
    max_num_rewrites: int = _UNLIMITED

    assembly_format = "`to` $target $patterns attr-dict `:` type($target)"

    def check(self) -> None:
        for op in self.patterns.ops:
            if not isinstance(op, PatternsOp):
                error = VerifyError(
                    "expected children ops to implement PatternDescriptorOpInterface"
                )
                raise error.with_note("op without interface", op.position)

    def apply_to(self, op: Operation, /) -> None:
        self.require_outside_script(op)
        named = (each.patterns() for each in self.patterns.ops if isinstance(each, PatternsOp))
        patterns = Patterns(*named)
        self._rewrite(op, patterns)
        while self.apply_cse and _eliminates_any(op):
            self._rewrite(op, patterns)

    def _rewrite(self, op: Operation, patterns: Patterns) -> None:
        is_isolated = isinstance(op, IsolatedFromAbove)
        is_limited = is_isolated and self.max_iterations != _UNLIMITED
        try:
            apply_patterns(
                op,
                patterns,
                top_down=False,
                region_patterns=_REGION_PATTERNS if is_isolated else None,
                max_iterations=self.max_iterations if is_limited else sys.maxsize,
                must_converge=self.max_iterations != 0,
                rewrites_per_sweep=self.max_num_rewrites if self.max_num_rewrites > 0 else None,
            )
        except VerifyError as error:
            if error.op is not op:
                raise
            error.diagnostics[0].message = f"greedy pattern application failed: {error.message}"
            raise SilenceableError(*error.diagnostics) from None


def _eliminates_any(op: Operation) -> bool:
    before = len(list(op.walk()))
    CSE().run(op)
    return len(list(op.walk())) < before


class CanonicalizationPatternsOp(PatternsOp, name="transform.apply_patterns.canonicalization"):
    """The patterns of `--canonicalize`."""

    def patterns(self) -> Patterns:
        return canonical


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
