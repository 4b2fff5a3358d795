"""Ops that make handles from handles: by moving through the payload, or by regrouping it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Any, TypeAlias

from pyir.dialects.builtin import Directive, IntegerAttr, Unit, element_type_of, i64
from pyir.ir import (
    KW_ONLY,
    Attribute,
    IsolatedFromAbove,
    Op,
    Operation,
    Result,
    Type,
    TypeVar,
    Value,
    require,
    result,
    types_of,
)
from pyir.rewrite import folds

from .base import SIGNATURE, Inspection, Matcher, Results
from .state import TransformState, located
from .types import (
    Handle,
    HandleType,
    OpHandle,
    OpHandleType,
    ParamHandleType,
    Payload,
    ValueHandle,
    ValueHandleType,
    are_same_kind,
)

if TYPE_CHECKING:
    from pyir.parser import Parser
    from pyir.printer import Printer

HandleT = TypeVar("HandleT", bound=HandleType, covariant=True, default=HandleType)


def is_positive(number: int) -> bool:
    return number > 0


Positive: TypeAlias = Annotated[int, is_positive, "a positive integer"]


class GetParentOp(Op[OpHandleType], Matcher, name="transform.get_parent_op"):
    """For each target, the `nth_parent` among the ancestors that meet the conditions."""

    target: OpHandle
    type: OpHandleType
    _: KW_ONLY
    isolated_from_above: Unit = False
    allow_empty_results: Unit = False
    op_name: str | None = None
    deduplicate: Unit = False
    nth_parent: Positive = 1

    assembly_format = f"$target {SIGNATURE}"

    def _accepts(self, op: Operation) -> bool:
        is_named = self.op_name in (None, op.name)
        return is_named and (isinstance(op, IsolatedFromAbove) or not self.isolated_from_above)

    def apply(self, state: TransformState) -> Results:
        parents: list[Operation] = []
        for target in state.ops(self.target):
            candidates = list(filter(self._accepts, target.ancestors()))
            if len(candidates) < self.nth_parent:
                if self.allow_empty_results:
                    break
                message = "could not find a parent op that matches all requirements"
                raise self.silenceable(message, target)
            parents.append(candidates[self.nth_parent - 1])
        return [list(dict.fromkeys(parents)) if self.deduplicate else parents]


class GetConsumersOfResultOp(
    Op[OpHandleType], Inspection, name="transform.get_consumers_of_result"
):
    """The users of a result of one op, once for each use and the latest first."""

    target: OpHandle
    result_number: int
    type: OpHandleType

    assembly_format = f"$target `[` $result_number `]` {SIGNATURE}"

    def apply(self, state: TransformState) -> Results:
        match state.ops(self.target):
            case []:
                return [()]
            case [op] if 0 <= self.result_number < len(op.results):
                return [list(op.results[self.result_number].users)[::-1]]
            case [_]:
                raise self.definite("result number overflow")
            case _:
                raise self.definite("handle must be mapped to exactly one payload op")


class GetDefiningOp(Op[OpHandleType], Matcher, name="transform.get_defining_op"):
    """The op that has each value as a result."""

    target: ValueHandle
    type: OpHandleType

    assembly_format = f"$target {SIGNATURE}"

    def _producer(self, value: Value) -> Operation:
        if value.producer is None:
            error = self.silenceable("cannot get defining op of block argument")
            raise error.with_note("target value", located(value).position)
        return value.producer

    def apply(self, state: TransformState) -> Results:
        return [list(map(self._producer, state.values(self.target)))]


class GetProducerOfOperandOp(Op[OpHandleType], Matcher, name="transform.get_producer_of_operand"):
    """The op that defines an operand of each target."""

    target: OpHandle
    operand_number: int
    type: OpHandleType

    assembly_format = f"$target `[` $operand_number `]` {SIGNATURE}"

    def _producer(self, op: Operation) -> Operation:
        number = self.operand_number
        if 0 <= number < len(op.operands) and (producer := op.operands[number].producer):
            return producer
        raise self.silenceable(f"could not find a producer for operand number: {number}", op)

    def apply(self, state: TransformState) -> Results:
        return [list(map(self._producer, state.ops(self.target)))]


class Positions(Directive):
    """`all`, `0, -1` or `except(0, -1)`."""

    def parse(self, parser: Parser) -> tuple[Any, ...]:
        if parser.accept("all"):
            return (), False, True
        if parser.accept("except"):
            return parser.delimited("(", ")", parser.integer), True, False
        return parser.comma_separated(parser.integer), False, False

    def spell(
        self, printer: Printer, listed: Sequence[int], is_inverted: bool, is_all: bool
    ) -> str:
        text = ", ".join(map(str, listed))
        return "all" if is_all else f"except({text})" if is_inverted else text


class PicksValues(Op[ValueHandleType], Inspection):
    """Picks operands or results by position. Negative positions count from the end."""

    target: OpHandle
    raw_position_list: Sequence[int]
    type: ValueHandleType
    _: KW_ONLY
    is_inverted: Unit = False
    is_all: Unit = False

    assembly_format = f"""$target
        `[` custom<Positions>($raw_position_list, $is_inverted, $is_all) `]` {SIGNATURE}"""

    def check_types(self) -> None:
        listed = self.raw_position_list
        require(not (self.is_all and self.is_inverted), "cannot request both 'all' and 'except'")
        require(self.is_all != bool(listed), "must request either 'all' or specific positions")
        require(all(map(int.__ne__, listed, listed[1:])), "expected the listed values to be unique")
        require(all(abs(each) < 2**63 for each in listed), "has a position that is too large")

    def pick(self, op: Operation, values: Sequence[Value]) -> Sequence[Value]:
        picked: list[int] = []
        for given in self.raw_position_list:
            position = given + len(values) if given < 0 else given
            if position in picked or not 0 <= position < len(values):
                problem = "repeated" if position in picked else "out of range"
                note = "while considering positions of this payload operation"
                raise self.silenceable(f"position {given} of {len(values)} is {problem}", op, note)
            picked.append(position)
        if self.is_all or self.is_inverted:
            return [value for position, value in enumerate(values) if position not in picked]
        return [values[position] for position in picked]


class GetOperandOp(PicksValues, Matcher, name="transform.get_operand"):
    """Operands of each target."""

    def apply(self, state: TransformState) -> Results:
        return [[value for op in state.ops(self.target) for value in self.pick(op, op.operands)]]


class GetResultOp(PicksValues, name="transform.get_result"):
    """Results of each target."""

    def apply(self, state: TransformState) -> Results:
        return [[value for op in state.ops(self.target) for value in self.pick(op, op.results)]]


class GetTypeOp(Op[ParamHandleType], Matcher, name="transform.get_type"):
    """The type of each value, or its element type."""

    value: ValueHandle
    type: ParamHandleType
    elemental: Unit = False

    assembly_format = f"(`elemental` $elemental^)? $value {SIGNATURE}"

    def apply(self, state: TransformState) -> Results:
        types = types_of(state.values(self.value))
        return [list(map(element_type_of, types)) if self.elemental else types]


class CastOp(Op[OpHandleType], Inspection, name="transform.cast"):
    """The same ops under another type, which they must fit."""

    input: OpHandle
    type: OpHandleType

    assembly_format = "$input attr-dict `:` type($input) `to` type($result)"

    def apply(self, state: TransformState) -> Results:
        return [state[self.input]]


class SelectOp(Op[OpHandleType], Inspection, name="transform.select"):
    """Those of the targets that have the name."""

    op_name: str
    target: OpHandle
    type: OpHandleType

    assembly_format = f"$op_name `in` $target {SIGNATURE}"

    def apply(self, state: TransformState) -> Results:
        return [[op for op in state.ops(self.target) if op.name == self.op_name]]


class MergeHandlesOp(Op[HandleT], Matcher, name="transform.merge_handles"):
    """The payloads of all the handles, one after the other."""

    handles: Sequence[Value[HandleT]]
    type: HandleT
    deduplicate: Unit = False

    assembly_format = "(`deduplicate` $deduplicate^)? $handles attr-dict `:` type($result)"

    def check_types(self) -> None:
        require(self.handles, "expected 1 or more operands")

    def apply(self, state: TransformState) -> Results:
        merged = [each for handle in self.handles for each in state[handle]]
        return [list(dict.fromkeys(merged)) if self.deduplicate else merged]


@folds
def fold_merge_of_one(op: MergeHandlesOp) -> Value | None:
    return op.handles[0] if len(op.handles) == 1 and not op.deduplicate else None


@folds
def fold_cast_to_same_type(op: CastOp) -> Value | None:
    return op.input if op.input.type is op.type else None


class SplitHandleOp(Inspection, name="transform.split_handle"):
    """Gives each payload of the handle to a result of its own."""

    handle: Handle
    result_types: Sequence[HandleType]
    _: KW_ONLY
    pass_through_empty_handle: bool = True
    fail_on_payload_too_small: bool = True
    overflow_result: int | None = None
    """The result that also gets the payloads for which there are no results."""

    assembly_format = f"$handle {SIGNATURE}"

    def check_types(self) -> None:
        is_valid = self.overflow_result in (None, *range(len(self.results)))
        require(is_valid, "overflow_result is not a valid result index")
        are_alike = all(are_same_kind(self.handle.type, each) for each in self.result_types)
        require(are_alike, "expects results of the same kind as the operand")

    def apply(self, state: TransformState) -> Results:
        payload, count = state[self.handle], len(self.results)
        may_be_short = not self.fail_on_payload_too_small or (
            self.pass_through_empty_handle and not payload
        )
        may_be_long = self.overflow_result is not None
        if len(payload) != count and not (may_be_long if len(payload) > count else may_be_short):
            raise self.silenceable(
                f"expected to contain {count} payloads but it contains {len(payload)} payloads"
            )
        results: list[list[Payload]] = [payload[at : at + 1] for at in range(count)]
        if self.overflow_result is not None:
            results[self.overflow_result] += payload[count:]
        return results


class ReplicateOp(Inspection, name="transform.replicate"):
    """Repeats the payload of each handle, once for each op of `pattern`."""

    pattern: OpHandle
    handles: Sequence[Handle]
    replicated: Sequence[Result[HandleType]] = result()

    assembly_format = """`num` `(` $pattern `)` $handles attr-dict
        `:` type($pattern) `,` type($handles)"""

    def infer_types(self) -> Sequence[Type]:
        return types_of(self.handles)

    def apply(self, state: TransformState) -> Results:
        return [state[handle] * len(state[self.pattern]) for handle in self.handles]


class NumAssociationsOp(Op[ParamHandleType], Matcher, name="transform.num_associations"):
    """How many payloads the handle has."""

    handle: Handle
    type: ParamHandleType

    assembly_format = f"$handle {SIGNATURE}"

    def check_types(self) -> None:
        self.type.check_payload(IntegerAttr(0, i64))

    def apply(self, state: TransformState) -> Results:
        return [[IntegerAttr(len(state[self.handle]), i64)]]


class ParamConstantOp(Op[ParamHandleType], Matcher, name="transform.param.constant"):
    """A parameter that holds one given attribute."""

    value: Attribute
    type: ParamHandleType

    assembly_format = "$value attr-dict `->` type($result)"

    def apply(self, state: TransformState) -> Results:
        return [[self.value]]
