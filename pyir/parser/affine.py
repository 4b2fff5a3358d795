"""Builds affine maps and integer sets from the rules in affine.lark."""

from __future__ import annotations

from collections.abc import Sequence

from pyir.dialects.builtin import (
    AffineCeilDiv,
    AffineConstant,
    AffineDim,
    AffineExpr,
    AffineFloorDiv,
    AffineMap,
    AffineMod,
    AffineSymbol,
    IntegerSet,
)
from pyir.dialects.builtin.attributes import direct_parts
from pyir.ir import Attribute, VerifyError, require
from pyir.ir.limits import MAX_NESTING
from pyir.numeric.spelling import read_integer

from .lalr import TOO_DEEP

_DIVISIONS = {kind.spelling: kind for kind in (AffineFloorDiv, AffineCeilDiv, AffineMod)}


class AffineValues:
    """The SSA values that stand in an expression as dimensions and symbols, with their offsets."""

    def __init__(self) -> None:
        self.dims: list[tuple[str, int]] = []
        self.symbols: list[tuple[str, int]] = []


def _declare(dims: Sequence[str], symbols: Sequence[str]) -> dict[str, AffineExpr]:
    inputs: dict[str, AffineExpr] = {}
    for kind, names in (AffineDim, dims), (AffineSymbol, symbols):
        for position, name in enumerate(names):
            require(name not in inputs, f"redefinition of identifier '{name}'")
            inputs[name] = kind(position)
    return inputs


class AffineBuilder:
    def __init__(self, text: str) -> None:
        self.text = text
        self._inputs: dict[str, AffineExpr] = {}
        self._values: AffineValues | None = None
        self._declared: dict[object, dict[str, AffineExpr]] = {}
        self._heights: dict[Attribute, int] = {}

    def limit_height(self, attribute: Attribute) -> None:
        """Refuses what nests too deeply without brackets to show it: long sums, alias chains."""
        require(self._height(attribute) <= MAX_NESTING + 2, TOO_DEEP)

    def _height(self, attribute: Attribute) -> int:
        if (height := self._heights.get(attribute)) is None:
            height = 0
            for part in direct_parts(attribute):
                height = max(height, self._height(part) + 1)
            self._heights[attribute] = height
        return height

    def begin_values(self) -> AffineValues:
        """Makes the expressions that follow refer to SSA values, not to declared names."""
        self._inputs, self._values = {}, AffineValues()
        return self._values

    def names(self, *names: str) -> tuple[str, ...]:
        return names

    def affine_inputs(self, dims: tuple[str], symbols: tuple[str] | None) -> tuple[int, int]:
        if (inputs := self._declared.get((dims, symbols))) is None:
            inputs = self._declared[dims, symbols] = _declare(dims, symbols or ())
        self._inputs, self._values = inputs, None
        return len(dims), len(symbols or ())

    def affine_map(self, counts: tuple[int, int], *results: AffineExpr) -> AffineMap:
        return AffineMap(*counts, results)

    def integer_set(self, counts: tuple[int, int], *rows: tuple[AffineExpr, bool]) -> IntegerSet:
        return IntegerSet(*counts, [expr for expr, _ in rows], [equal for _, equal in rows])

    def constraint(
        self, lhs: AffineExpr, relation: str, rhs: AffineExpr
    ) -> tuple[AffineExpr, bool]:
        return rhs - lhs if relation[0] == "<" else lhs - rhs, relation[0] == "="

    def affine_operation(self, lhs: AffineExpr, operator: str, rhs: AffineExpr) -> AffineExpr:
        if operator in "+-":
            result = lhs + rhs if operator == "+" else lhs - rhs
        elif operator == "*":
            is_affine = rhs.is_symbolic or lhs.is_symbolic
            require(is_affine, "non-affine expression: one factor must be constant or symbolic")
            result = lhs * rhs
        else:
            require(
                rhs.is_symbolic, "non-affine expression: a divisor must be constant or symbolic"
            )
            result = _DIVISIONS[operator].compute(lhs, rhs)
        if result not in self._heights:
            self.limit_height(result)
        return result

    def affine_negation(self, operand: AffineExpr) -> AffineExpr:
        return -operand

    def affine_constant(self, digits: str) -> AffineExpr:
        # 2**63 is here for the sake of the lowest constant, which is written as its negation.
        require((value := read_integer(digits)) <= 2**63, "constant too large for index")
        return AffineConstant(value)

    def affine_name(self, name: str) -> AffineExpr:
        if name not in self._inputs:
            raise VerifyError(f"use of undeclared identifier '{name}'")
        return self._inputs[name]

    def value_island(self, start: int, end: int, depth: int) -> tuple[tuple[str, int], int]:
        return (self.text[start:end], start), end

    def affine_value(self, value: tuple[str, int], is_symbol: bool = False) -> AffineExpr:
        if self._values is None:
            raise VerifyError("unexpected SSA value in an affine map or set")
        if value[0] not in self._inputs:
            known = self._values.symbols if is_symbol else self._values.dims
            self._inputs[value[0]] = (AffineSymbol if is_symbol else AffineDim)(len(known))
            known.append(value)
        return self._inputs[value[0]]

    def affine_symbol_value(self, value: tuple[str, int]) -> AffineExpr:
        return self.affine_value(value, is_symbol=True)
