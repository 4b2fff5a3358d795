"""Ops that compute indices."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Annotated, Any, ClassVar, Self

from pyir.dialects.builtin import AffineMap, IndexType, IntegerAttr, UnitAttr, UnitCodec, i1, index
from pyir.dialects.common.indexing import (
    Indices,
    Mixed,
    MixedList,
    StaticIndices,
    check_mixed,
    join_mixed,
    split_mixed,
)
from pyir.ir import Attribute, Op, Pure, Result, Type, Value, isa, require, result

from . import syntax
from .validity import IndexArithmetic, check_input_count, is_dimension, is_symbol

Applied = syntax.Applied
Basis = MixedList("()")


class MapOp(Op[IndexType], Pure):
    """Computes an index from the results of a map."""

    map: AffineMap
    inputs: Indices = ()

    assembly_format = "custom<Applied>($map, $inputs) attr-dict"

    def check_types(self) -> None:
        check_input_count(self.map, self.inputs)
        require(self.map.results, "needs a map with at least one result")


class ApplyOp(MapOp, IndexArithmetic, name="affine.apply"):
    """The sole result of a map."""

    def check_types(self) -> None:
        require(len(self.map.results) == 1, "mapping must produce one value")

    def check(self) -> None:
        for operand in self.inputs[self.map.dim_count :]:
            fits = is_symbol(operand) or not is_dimension(operand)
            require(fits, "dimensional operand cannot be used as a symbol")


class ExtremeOp(MapOp):
    choose: ClassVar[Callable[[Iterable[int]], int]]


class MinOp(ExtremeOp, name="affine.min"):
    """The least result of a map."""

    choose = min


class MaxOp(ExtremeOp, name="affine.max"):
    """The greatest result of a map."""

    choose = max


class BasisOp(IndexArithmetic, Pure):
    """Converts between a number and its digits. The bound of the first digit may be left out."""

    @property
    def digits(self) -> Sequence[Value[Any]]:
        raise NotImplementedError

    @property
    def basis(self) -> list[Mixed]:
        op: Any = self
        return join_mixed(op.dynamic_basis, op.static_basis)

    @property
    def bounds(self) -> list[Mixed | None]:
        """One for each digit: the basis, after None if that leaves out the first."""
        basis = self.basis
        return [*[None] * (len(self.digits) - len(basis)), *basis]

    def check_types(self) -> None:
        op: Any = self
        spare = len(self.digits) - len(op.static_basis)
        require(spare in (0, 1), "needs a basis element for each index, except perhaps the first")
        check_mixed("basis", op.dynamic_basis, op.static_basis)


def _split_bounds(bounds: Sequence[Mixed | None]) -> tuple[list[Value[Any]], list[int | None]]:
    return split_mixed([bound for bound in bounds if bound is not None])


class DelinearizeIndexOp(BasisOp, name="affine.delinearize_index"):
    """The digits of an index in a mixed basis, most significant first."""

    linear_index: Value[IndexType]
    dynamic_basis: Indices
    static_basis: StaticIndices
    result_types: Sequence[Type]
    multi_index: Sequence[Result[IndexType]] = result()

    assembly_format = """
        $linear_index `into` custom<Basis>($dynamic_basis, $static_basis) attr-dict
        `:` type($multi_index)
    """

    @classmethod
    def of(cls, linear_index: Value[Any], bounds: Sequence[Mixed | None]) -> Self:
        """One digit for each of `bounds`, of which the first may be None."""
        return cls(linear_index, *_split_bounds(bounds), [index] * len(bounds))

    @property
    def digits(self) -> Sequence[Value[Any]]:
        return self.multi_index

    def check_types(self) -> None:
        is_positive = all(size is None or size > 0 for size in self.static_basis)
        require(is_positive, "no basis element may be statically non-positive")


class _FlagCodec(UnitCodec):
    """Stored as `unit` if set, and otherwise as `false`."""

    def to_attribute(self, value: bool) -> Attribute:
        return UnitAttr() if value else IntegerAttr(0, i1)

    def from_attribute(self, attribute: Attribute) -> bool:
        if isa(attribute, IntegerAttr) and attribute.type is i1:
            return bool(attribute.value)
        return super().from_attribute(attribute)


class LinearizeIndexOp(Op[IndexType], BasisOp, name="affine.linearize_index"):
    """The index that has these digits in a mixed basis."""

    multi_index: Indices
    dynamic_basis: Indices
    static_basis: StaticIndices
    disjoint: Annotated[bool, _FlagCodec()] = False
    """Promises that each digit is within its bound."""

    assembly_format = """
        (`disjoint` $disjoint^)? ` ` `[` $multi_index `]`
        `by` custom<Basis>($dynamic_basis, $static_basis) attr-dict `:` type($result)
    """

    @classmethod
    def of(
        cls, digits: Sequence[Value[Any]], bounds: Sequence[Mixed | None], disjoint: bool = False
    ) -> Self:
        return cls(digits, *_split_bounds(bounds), disjoint)

    @property
    def digits(self) -> Sequence[Value[Any]]:
        return self.multi_index
