"""Ops that test the payload, and ops that search it with sequences of those."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from enum import Enum
from typing import TYPE_CHECKING, Any, Generic

from pyir.dialects.builtin import Directive, IntegerAttr, Unit, enum_syntax, i32
from pyir.ir import (
    KW_ONLY,
    Block,
    Operation,
    Result,
    SymbolRefAttr,
    SymbolUser,
    TypeVar,
    Value,
    VerifyError,
    isa,
    require,
    result,
    types_of,
)
from pyir.numeric.integers import signed

from .base import SIGNATURE, Inspection, Matcher, Results, SilenceableError, TransformOp
from .sequences import CONSUMED, READONLY, check_kinds, find_sequence
from .state import TransformState, located
from .types import (
    ConsumedHandle,
    Handle,
    HandleType,
    OpHandle,
    OpHandleType,
    ParamHandleType,
    Payload,
)

if TYPE_CHECKING:
    from pyir.parser import Parser
    from pyir.printer import Printer

ParamT = TypeVar("ParamT", bound=ParamHandleType, covariant=True, default=ParamHandleType)


class MatchOperationEmptyOp(Matcher, name="transform.match.operation_empty"):
    """Succeeds if the handle holds no op."""

    operand_handle: OpHandle

    assembly_format = "$operand_handle attr-dict `:` type($operand_handle)"

    def apply(self, state: TransformState) -> None:
        ops = state.ops(self.operand_handle)
        if len(ops) > 1:
            raise self.definite("requires the operand handle to point to at most one payload op")
        if ops:
            raise self.silenceable("operation is not empty")


class MatchOperationNameOp(Matcher, name="transform.match.operation_name"):
    """Succeeds if the one op of the handle has one of the names."""

    operand_handle: OpHandle
    op_names: Sequence[str]

    assembly_format = "$operand_handle $op_names attr-dict `:` type($operand_handle)"

    def apply(self, state: TransformState) -> None:
        ops = state.ops(self.operand_handle)
        if len(ops) != 1:
            raise self.definite("requires the operand handle to point to a single payload op")
        if ops[0].name not in self.op_names:
            raise self.silenceable("wrong operation name")


@enum_syntax(stored_as=i32)
class Predicate(Enum):
    EQ, NE, LT, LE, GT, GE = range(6)


_RELATIONS = {
    Predicate.EQ: (operator.eq, "equal to"),
    Predicate.NE: (operator.ne, "not equal to"),
    Predicate.LT: (operator.lt, "less than"),
    Predicate.LE: (operator.le, "less than or equal to"),
    Predicate.GT: (operator.gt, "greater than"),
    Predicate.GE: (operator.ge, "greater than or equal to"),
}


class MatchParamCmpIOp(Matcher, Generic[ParamT], name="transform.match.param.cmpi"):
    """Succeeds if the predicate holds for each pair of integers, which it reads as signed."""

    predicate: Predicate
    param: Value[ParamT]
    reference: Value[ParamT]

    assembly_format = "$predicate $param `,` $reference attr-dict `:` type($param)"

    def apply(self, state: TransformState) -> None:
        params, references = state.params(self.param), state.params(self.reference)
        if len(params) != len(references):
            lengths = f"{len(params)} vs {len(references)}"
            raise self.silenceable(f"parameters have different payload lengths ({lengths})")
        holds, relation = _RELATIONS[self.predicate]
        for position, (param, reference) in enumerate(zip(params, references)):
            if not (isa(param, IntegerAttr) and isa(reference, IntegerAttr)):
                raise self.definite("non-integer parameter value not expected")
            if param.type is not reference.type:
                raise self.definite(f"mismatching integer attribute types in parameter #{position}")
            actual, wanted = (signed(each.value, each.type.width) for each in (param, reference))
            if not holds(actual, wanted):
                raise self.silenceable(
                    f"expected parameter to be {relation} {wanted}, got {actual}"
                ).with_note(
                    f"value # {position} associated with the parameter defined here",
                    located(self.param).position,
                )


def _match(state: TransformState, matcher: Block, arguments: Results) -> Results | None:
    try:
        return state.run(matcher, arguments, only_matchers=True)
    except SilenceableError:
        return None


class CollectMatchingOp(Inspection, SymbolUser, name="transform.collect_matching"):
    """Tries a matcher on the roots and all ops in them, and joins what it yields."""

    matcher: SymbolRefAttr
    root: OpHandle
    result_types: Sequence[HandleType]

    assembly_format = f"$matcher `in` $root {SIGNATURE}"

    def check_symbols(self) -> None:
        matcher = find_sequence(self, self.matcher)
        check_kinds("matcher argument", matcher.function_type.inputs, [self.root.type])
        require(matcher.is_marked(0, READONLY), "expected the matcher argument to be readonly")
        check_kinds("result", self.result_types, matcher.function_type.results)

    def apply(self, state: TransformState) -> Results:
        matcher = find_sequence(self, self.matcher).definition(self)
        results: list[list[Payload]] = [[] for _ in self.results]
        for op in (op for root in state.ops(self.root) for op in root.walk(post_order=True)):
            for position, payload in enumerate(_match(state, matcher, [[op]]) or ()):
                if len(payload) != 1:
                    raise self.silenceable(
                        f"result #{position}, associated with {len(payload)} payload objects, "
                        "expected 1"
                    )
                results[position] += payload
        return results


class MatchActionPairs(Directive):
    """`@matcher -> @action, ...`, each on a line of its own."""

    def parse(self, parser: Parser) -> tuple[Any, ...]:
        def pair() -> tuple[SymbolRefAttr, SymbolRefAttr]:
            matcher = parser.symbol_name()
            parser.expect("->")
            return SymbolRefAttr(matcher), SymbolRefAttr(parser.symbol_name())

        return tuple(zip(*parser.comma_separated(pair)))

    def spell(
        self, printer: Printer, matchers: Sequence[SymbolRefAttr], actions: Sequence[SymbolRefAttr]
    ) -> str:
        pairs = zip(map(printer.attribute, matchers), map(printer.attribute, actions))
        return ", ".join(f"{printer.newline(4)}{matcher} -> {action}" for matcher, action in pairs)


class ForeachMatchOp(TransformOp, SymbolUser, name="transform.foreach_match"):
    """For each op within the roots, runs the action of the first matcher that accepts it."""

    root: ConsumedHandle
    matchers: Sequence[SymbolRefAttr]
    actions: Sequence[SymbolRefAttr]
    result_types: Sequence[HandleType]
    forwarded_inputs: Sequence[Handle] = ()
    _: KW_ONLY
    restrict_root: Unit = False
    """Whether the roots themselves are tried too."""
    flatten_results: Unit = False
    updated: Result[OpHandleType] = result()
    forwarded_outputs: Sequence[Result[HandleType]] = result()

    assembly_format = f"""
        oilist(`restrict_root` $restrict_root | `flatten_results` $flatten_results)
        `in` $root (`,` $forwarded_inputs^)? custom<MatchActionPairs>($matchers, $actions)
        {SIGNATURE}"""
    allows_repeated_payload = True

    def result_names(self) -> Sequence[str]:
        return ["updated_root", *["yielded"] * len(self.forwarded_outputs)]

    def check(self) -> None:
        are_paired = len(self.matchers) == len(self.actions)
        require(are_paired, "expected the same number of matchers and actions")
        require(self.matchers, "expected at least one match/action pair")
        for position, name in enumerate(self.matchers):
            if name in self.matchers[:position]:
                self.warning(
                    f"matcher {name} is used more than once, only the first match will apply"
                )

    def check_symbols(self) -> None:
        for names in zip(self.matchers, self.actions):
            matcher, action = (find_sequence(self, name) for name in names)
            matcher.check_marks(are_required=True)
            action.check_marks(are_required=True)
            matching, acting = matcher.function_type, action.function_type
            check_kinds("operand", types_of(self.operands), matching.inputs)
            for position in range(len(matching.inputs)):
                if matcher.is_marked(position, CONSUMED):
                    message = f"does not expect matcher symbol to consume its operand #{position}"
                    raise VerifyError(message).with_note("symbol declaration", matcher.position)
            check_kinds("matcher result", matching.results, acting.inputs)
            check_kinds("extra result", types_of(self.forwarded_outputs), acting.results)

    def apply(self, state: TransformState) -> Results:
        matchers = [find_sequence(self, name).definition(self) for name in self.matchers]
        actions = [find_sequence(self, name).definition(self) for name in self.actions]
        forwarded = [state[handle] for handle in self.forwarded_inputs]
        outputs: list[list[Payload]] = [[] for _ in self.forwarded_outputs]
        overall = self.silenceable("actions failed")
        for root in state.ops(self.root):
            for op in root.walk(post_order=True):
                for matcher, action in zip(matchers, actions):
                    if op is root and not self.restrict_root:
                        break
                    if (matched := _match(state, matcher, [[op], *forwarded])) is not None:
                        self._act(state, action, matched, op, outputs, overall)
                        break
        overall.results = [state.ops(self.root), *outputs]
        if overall.diagnostics[0].notes:
            raise overall
        return overall.results

    def _act(
        self,
        state: TransformState,
        action: Block,
        matched: Results,
        op: Operation,
        outputs: list[list[Payload]],
        overall: SilenceableError,
    ) -> None:
        def note(failure: SilenceableError) -> None:
            overall.with_note(
                f"failed action: {failure.message}", action.parent and action.parent.position
            )
            overall.with_note("when applied to this matching payload", op.position)

        for joined, part in zip(outputs, state.run(action, matched, on_failure=note)):
            if len(part) != 1 and not self.flatten_results:
                raise self.definite(
                    "an action has results associated with multiple payload entities, but "
                    "flattening was not requested"
                )
            joined += part
