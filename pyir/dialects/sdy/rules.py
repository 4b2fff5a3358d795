"""What guides the propagation of shardings through an op, and the record of how it went."""

from __future__ import annotations

import re
from collections.abc import Sequence
from enum import Enum
from itertools import chain
from typing import TYPE_CHECKING, Annotated, Any, Self

from pyir.dialects.builtin import ShapedType
from pyir.ir import KW_ONLY, Attribute, Operation, Type, isa, require, types_of

from .meshes import AxisRef, Mesh, stripped

if TYPE_CHECKING:
    from pyir.parser import Parser
    from pyir.printer import Printer

_LETTERS = "ijklmnopqrstuvwxyz"
_FACTOR = r"z_[1-9]\d{0,17}|[i-z]"
_KINDS = ("reduction", "need_replication", "permutation", "blocked_propagation")


def _factor_name(factor: int) -> str:
    """`i` to `z`, then `z_1`, `z_2` and so on."""
    return _LETTERS[factor] if factor < len(_LETTERS) else f"z_{factor - len(_LETTERS) + 1}"


def _factors(parser: Parser) -> list[int]:
    at, word = parser.offset(), parser.keyword()
    names = re.findall(_FACTOR, word)
    if "".join(names) != word:
        raise parser.error("expected factors: 'i' to 'z', then 'z_1', 'z_2' and so on", at)
    return [_LETTERS.index(name[0]) + int(name[2:] or 0) for name in names]


def _factor(parser: Parser) -> int:
    at, factors = parser.offset(), _factors(parser)
    if len(factors) > 1:
        raise parser.error("expected one factor", at)
    return factors[0]


class DimMapping(Attribute, name="sdy.dim_mapping"):
    """The factors whose product is one dimension."""

    factors: Sequence[int]

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        return cls(_factors(parser))

    def spell(self, printer: Printer) -> str:
        return "".join(map(_factor_name, self.factors))


class TensorMapping(Attribute, name="sdy.tensor_mapping"):
    """The factors of each dimension of a tensor."""

    dimensions: Annotated[Sequence[DimMapping], stripped(DimMapping)] = ()

    assembly_format = "`` $dimensions"


class OpShardingRule(Attribute, name="sdy.op_sharding_rule"):
    """Which dimensions of an op's operands and results go together, as in an einsum."""

    factor_sizes: Sequence[int]
    operands: Sequence[TensorMapping]
    results: Sequence[TensorMapping]
    _: KW_ONLY
    reduction: Sequence[int] = ()
    need_replication: Sequence[int] = ()
    permutation: Sequence[int] = ()
    blocked_propagation: Sequence[int] = ()
    is_custom: bool = False

    def check_op(self, op: Operation) -> None:
        """Raises `VerifyError` unless this rule fits `op`."""
        inputs = self._used_factors(self.operands, types_of(op.operands), "operand")
        outputs = self._used_factors(self.results, op.result_types, "result")
        every = set(range(len(self.factor_sizes)))
        require(inputs | outputs == every, "has a sharding rule with an unused factor")
        for kind in _KINDS:
            factors = list(getattr(self, kind))
            is_valid = factors == sorted(every.intersection(factors))
            require(is_valid, f"{kind} factors must be known, distinct and in order")
        special = [*self.reduction, *self.need_replication, *self.permutation]
        require(len(set(special)) == len(special), "a factor can only be of one special kind")
        require(outputs.isdisjoint(self.reduction), "a reduction factor cannot be in a result")

    def _used_factors(
        self, mappings: Sequence[TensorMapping], types: Sequence[Type], side: str
    ) -> set[int]:
        sizes, used = self.factor_sizes, set[int]()
        require(len(mappings) == len(types), f"needs one factor mapping for each {side}")
        for mapping, type in zip(mappings, types):
            rank = type.rank if isa(type, ShapedType) else 0
            require(len(mapping.dimensions) == rank, f"{side} mapping must have rank {rank}")
            factors = list(chain.from_iterable(each.factors for each in mapping.dimensions))
            require(all(0 <= f < len(sizes) for f in factors), f"{side} has an unknown factor")
            require(len(set(factors)) == len(factors), f"{side} repeats a factor")
            for each in mapping.dimensions:
                is_plain = len(each.factors) == 1 or all(sizes[f] != 1 for f in each.factors)
                require(each.factors, "a dimension needs a factor")
                require(is_plain, "a factor of size 1 must be alone in its dimension")
            used.update(factors)
        return used

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        sizes: list[int] = []

        def size() -> None:
            at = parser.offset()
            if _factor(parser) != len(sizes):
                raise parser.error(f"expected the factor '{_factor_name(len(sizes))}'", at)
            parser.expect("=")
            sizes.append(parser.integer())

        parser.expect("<")
        operands = parser.delimited("(", ")", lambda: TensorMapping.parse(parser))
        parser.expect("->")
        results = parser.delimited("(", ")", lambda: TensorMapping.parse(parser))
        if parser.peek("{"):
            parser.delimited("{", "}", size)
        special: dict[str, Any] = {}
        for kind in filter(parser.accept, _KINDS):
            parser.expect("=")
            special[kind] = parser.delimited("{", "}", lambda: _factor(parser))
        if is_custom := parser.accept(","):
            parser.expect("custom")
        parser.expect(">")
        return cls(sizes, operands, results, is_custom=is_custom, **special)

    def spell(self, printer: Printer) -> str:
        sides = (self.operands, self.results)
        text = "->".join(f"({', '.join(each.spell(printer) for each in side)})" for side in sides)
        if sizes := [f"{_factor_name(f)}={size}" for f, size in enumerate(self.factor_sizes)]:
            text += f" {{{', '.join(sizes)}}}"
        for kind in _KINDS:
            if factors := getattr(self, kind):
                text += f" {kind}={{{', '.join(map(_factor_name, factors))}}}"
        return f"<{text}{', custom' * self.is_custom}>"


class EdgeNode(Enum):
    OPERAND = 0
    RESULT = 1


class EdgeValue(Attribute, name="sdy.edge_value_ref"):
    """An operand or result of an op, by position."""

    kind: EdgeNode
    position: int

    assembly_format = "`` $kind `` `-` `` $position"


class AxisPropagation(Attribute, name="sdy.axis_to_propagation_details"):
    """The value that an axis came from, and those that it reached."""

    axis: AxisRef
    source: EdgeValue
    targets: Annotated[Sequence[EdgeValue], stripped(EdgeValue)]

    assembly_format = "`{` $axis `=` $source `->` $targets `}`"


class PropagationStep(Attribute, name="sdy.propagation_one_step"):
    """The axes that moved in one step of propagation."""

    step: int
    axes: Annotated[Sequence[AxisPropagation], stripped(AxisPropagation)]

    assembly_format = "`{` `step` `` `-` `` $step `=` $axes `}`"


class PropagationEdges(Attribute, name="sdy.propagation_edges"):
    """How shardings reached an op, for debugging."""

    steps: Annotated[Sequence[PropagationStep], stripped(PropagationStep)]

    assembly_format = "`<` `` $steps `>`"

    def check_op(self, op: Operation, meshes: Sequence[Mesh]) -> None:
        """Raises `VerifyError` unless these edges fit `op`, whose values lie on `meshes`."""
        numbers = {step.step for step in self.steps if step.step >= 0}
        require(len(numbers) == len(self.steps), "needs distinct steps that are not negative")
        names = {axis.name for mesh in meshes for axis in mesh.axes}
        for moved in chain.from_iterable(step.axes for step in self.steps):
            require(moved.axis.name in names, f'has no sharding with the axis "{moved.axis.name}"')
            ends = [moved.source, *moved.targets]
            require(len(set(ends)) == len(ends), "has a propagation edge that repeats a value")
            for end in ends:
                values = op.operands if end.kind is EdgeNode.OPERAND else op.results
                require(0 <= end.position < len(values), "has a propagation edge to no value")
