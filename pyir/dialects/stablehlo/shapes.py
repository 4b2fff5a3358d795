"""Sizes that may be unknown or bounded, and when two types may be equal at run time."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from typing import NamedTuple

from pyir.dialects.builtin import (
    DYNAMIC,
    Const,
    DenseElementsAttr,
    ShapedType,
    TensorType,
    are_compatible_shapes,
)
from pyir.dialects.quant import UniformQuantizedType
from pyir.ir import Type, Value, VerifyError, isa, types_of

from .types import Bounds, TensorT


class Dim(NamedTuple):
    """A static size, or a dynamic one that may have a bound."""

    size: int
    bound: int = DYNAMIC

    @property
    def limit(self) -> int:
        """The most that the size can be, or `DYNAMIC`."""
        return self.bound if self.size == DYNAMIC else self.size

    def admits(self, size: int) -> bool:
        return self.limit == DYNAMIC or size <= self.limit

    def map(self, resize: Callable[[int], int]) -> Dim:
        """Applies `resize` to the size, or else to the bound."""
        return Dim(*[DYNAMIC if known == DYNAMIC else resize(known) for known in self])

    def may_equal(self, other: Dim) -> bool:
        within_bounds = self.admits(other.size) and other.admits(self.size)
        return within_bounds and sizes_agree(self.size, other.size)

    def meet(self, other: Dim) -> Dim:
        """What is known of a size that is both."""
        if self.size != DYNAMIC or other.size != DYNAMIC:
            return Dim(max(self.size, other.size))
        return Dim(DYNAMIC, min({self.bound, other.bound} - {DYNAMIC}, default=DYNAMIC))

    def join(self, other: Dim) -> Dim:
        """What is known of a size that is either."""
        limits = self.limit, other.limit
        return (
            self if self == other else Dim(DYNAMIC, DYNAMIC if DYNAMIC in limits else max(limits))
        )

    def plus(self, other: Dim) -> Dim:
        if DYNAMIC in (self.limit, other.limit):
            return Dim(DYNAMIC)
        total = self.limit + other.limit
        return Dim(DYNAMIC, total) if DYNAMIC in (self.size, other.size) else Dim(total)


def dims_of(type: ShapedType) -> list[Dim]:
    encoding = getattr(type, "encoding", None)
    if isinstance(encoding, Bounds):
        return list(map(Dim, type.shape, encoding.bounds))
    return list(map(Dim, type.shape))


def tensor_of(element: Type, dims: Sequence[Dim]) -> TensorType:
    bounds = [dim.bound for dim in dims]
    encoding = Bounds(bounds) if bounds.count(DYNAMIC) < len(bounds) else None
    return TensorType(element, [dim.size for dim in dims], encoding)


def sizes_agree(left: int, right: int) -> bool:
    return left == right or DYNAMIC in (left, right)


def shapes_agree(left: Sequence[int], right: Sequence[int]) -> bool:
    return len(left) == len(right) and all(map(sizes_agree, left, right))


def elements_agree(left: Type, right: Type) -> bool:
    """Whether they are the same, apart from scales and zero points."""
    if isinstance(left, UniformQuantizedType) and isinstance(right, UniformQuantizedType):
        return (
            left.constant_type is right.constant_type
            and left.expressed_type is right.expressed_type
            and left.limits == right.limits
            and left.is_per_axis == right.is_per_axis
        )
    return left is right


def dims_agree(left: ShapedType, right: ShapedType) -> bool:
    if not (left.has_rank and right.has_rank):
        return True
    return left.rank == right.rank and all(map(Dim.may_equal, dims_of(left), dims_of(right)))


def types_agree(left: Type, right: Type) -> bool:
    """Whether they may be the same once dynamic sizes are known, quantization parameters aside."""
    if left is right:
        return True
    if isa(left, ShapedType) and isa(right, ShapedType):
        return elements_agree(left.element_type, right.element_type) and dims_agree(left, right)
    return False


def only_shapes_agree(left: Type, right: Type) -> bool:
    return isa(left, ShapedType) and isa(right, ShapedType) and dims_agree(left, right)


def all_agree(left: Sequence[Type], right: Sequence[Type]) -> bool:
    return len(left) == len(right) and all(map(types_agree, left, right))


def combined(types: Sequence[TensorType], combine: Callable[[Dim, Dim], Dim]) -> TensorType:
    """The first type, with each dimension combined over all of them."""
    if len(set(types)) == 1:
        return types[0]
    dims = [reduce(combine, column) for column in zip(*map(dims_of, types))]
    return tensor_of(types[0].element_type, dims)


def merged_shape(*values: Value[TensorT]) -> TensorT | TensorType:
    """The type of the first, with all that any of them knows about the shape that they share."""
    types = types_of(values)
    if any(type is not types[0] and not dims_agree(types[0], type) for type in types):
        raise VerifyError(f"operands must have the same shape, not {listed(types)}")
    ranked = [type for type in types if isa(type, TensorType)]
    return combined(ranked, Dim.meet) if ranked else types[0]


def merged_type(*values: Value[TensorT]) -> TensorT | TensorType:
    """The same, for values that must share their element type too."""
    require_one_element(types_of(values), "operands")
    return merged_shape(*values)


def constant_integers(value: Value) -> list[int] | None:
    """The elements of `value`, if it is a constant."""
    attribute = value.attribute if isa(value, Const) else None
    return list(attribute) if isa(attribute, DenseElementsAttr) else None


def listed(types: Iterable[Type]) -> str:
    return f"({', '.join(map(str, types))})"


def require_one_shape(types: Sequence[ShapedType], what: str) -> None:
    if len(set(types)) > 1 and not are_compatible_shapes(types):
        raise VerifyError(f"{what} must have the same shape, not {listed(types)}")


def require_one_element(types: Sequence[ShapedType], what: str, *, exact: bool = False) -> None:
    """Unless `exact`, scales and zero points may differ."""
    for type in types:
        first, element = types[0].element_type, type.element_type
        if first is not element and (exact or not elements_agree(first, element)):
            raise VerifyError(f"{what} must have the same element type, not {listed(types)}")


def require_axes(axes: Sequence[int], rank: int, what: str, *, ordered: bool = False) -> None:
    """`axes` must be distinct dimensions of a tensor of that rank."""
    for axis in axes:
        if not 0 <= axis < rank:
            raise VerifyError(f"{what} must be in the range [0, {rank}), not {axis}")
    if len(set(axes)) < len(axes):
        raise VerifyError(f"{what} must not repeat a dimension: {list(axes)}")
    if ordered and list(axes) != sorted(axes):
        raise VerifyError(f"{what} must be sorted: {list(axes)}")


def require_length(entries: Sequence[object], length: int, what: str) -> None:
    if len(entries) != length:
        raise VerifyError(f"{what} must have {length} entries, not {len(entries)}")


def other_axes(rank: int, *taken: Sequence[int]) -> list[int]:
    """The dimensions that none of `taken` lists, in order."""
    return [axis for axis in range(rank) if not any(axis in axes for axes in taken)]
