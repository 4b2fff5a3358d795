"""Traced tensors, which compute with StableHLO and broadcast as NumPy's arrays do."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import zip_longest
from math import inf, prod
from numbers import Complex
from typing import TYPE_CHECKING, Any, Generic, Self, TypeAlias, overload

from pyir.dialects import stablehlo as hlo
from pyir.dialects import tensor
from pyir.dialects.builtin import DYNAMIC, DenseElementsAttr, TensorType, element_type_of, i1, index
from pyir.ir import Type, TypeVar, Value, isa

from .casts import checked_number, integer_range
from .operators import common_type, mixed_types
from .scalars import F64, Bool, ElementT, Integer, Number
from .sites import TraceError
from .subscripts import Position, Shaped, Subscript
from .tables import STABLEHLO, Kind
from .values import Traced, as_traced, coerce, emit, natural_type, produce, stored_type

if TYPE_CHECKING:
    from numpy.typing import NDArray

Array: TypeAlias = "NDArray[Any]"
Mask: TypeAlias = "Tensor[Bool]"
Axes: TypeAlias = int | Sequence[int] | None
TargetT = TypeVar("TargetT", bound=Traced[Any])
WholeT = TypeVar("WholeT", bound=Integer[Any])


class Tensor(
    Number[TensorType[Any], "ElementT | complex | Array", Mask],
    Shaped[TensorType[Any]],
    Generic[ElementT],
):
    __slots__ = ()
    tables, broadcasts = STABLEHLO, True
    dim_op, cast_op = tensor.DimOp, tensor.CastOp

    @classmethod
    def constant(cls, number: Any, type: Any) -> Value:
        if not isinstance(number, Complex) and hasattr(number, "__array_interface__"):
            from pyir.interop.numpy import from_numpy

            return hlo.ConstantOp(from_numpy(number))
        if not type.has_static_shape:
            raise TraceError(f"a constant needs a static shape, which '{type}' has not")
        return hlo.ConstantOp(DenseElementsAttr(checked_number(number, type.element_type), type))

    def like(self, number: float) -> Self:
        if self.type.has_static_shape:
            return super().like(number)
        return self.broadcast([self, number])[1]

    def convert(self, element: Type) -> Any:
        return emit(hlo.ConvertOp.to(self, element))

    def broadcast(self, operands: Sequence[Any]) -> list[Any]:
        """The operands as tensors of one shape, with this one's elements."""
        return _broadcast([_as_tensor(operand, self.element_type) for operand in operands])

    def select(self, if_true: Any, if_false: Any) -> Any:
        if self.element_type is not i1:
            return super().select(if_true, if_false)
        element = element_type_of(common_type([if_true, if_false]))
        choices = [_as_tensor(choice, element) for choice in (if_true, if_false)]
        return emit(hlo.SelectOp(*_broadcast([self, *choices])))

    def __matmul__(self, other: Self | Array) -> Self:
        return _matmul(self, _as_tensor(other, self.element_type))

    def __rmatmul__(self, other: Array) -> Self:
        return _matmul(_as_tensor(other, self.element_type), self)

    @overload
    def __getitem__(self, key: Position | tuple[Position, ...]) -> ElementT: ...  # pyright: ignore[reportOverlappingOverload]
    @overload
    def __getitem__(self, key: Subscript | tuple[Subscript, ...]) -> Self: ...
    def __getitem__(self, key: Any) -> Any:
        window, element = self.window(key), self.element_type
        if not window.is_one_element:
            return produce(window.cut(tensor.ExtractSliceOp, self.use()))
        if stored_type(element) is element:
            return produce(tensor.ExtractOp(self.use(), window.indices()))
        alone = produce(window.cut(tensor.ExtractSliceOp, self.use())).astype(stored_type(element))
        return produce(tensor.ExtractOp(alone.use()), element)

    @property
    def T(self) -> Self:
        return self.transpose(*reversed(range(self.type.rank)))

    def transpose(self, *axes: int) -> Self:
        return emit(hlo.TransposeOp(self, self._axes(axes)))

    def reshape(self, *sizes: int) -> Self:
        """One of the sizes may be -1, for whatever is left."""
        known = prod(size for size in sizes if size != -1)
        shape = [self.type.element_count // (known or 1) if size == -1 else size for size in sizes]
        return emit(hlo.ReshapeOp.to(self, shape))

    def sum(self, axis: Axes = None) -> Self:
        return self._reduce("+", 0, axis)

    def max(self, axis: Axes = None) -> Self:
        return self._reduce("maximum", self._limits()[0], axis)

    def min(self, axis: Axes = None) -> Self:
        return self._reduce("minimum", self._limits()[-1], axis)

    def _limits(self) -> Sequence[float]:
        element: Any = self.element_type
        if Kind.of(element) is not Kind.FLOAT:
            return integer_range(element)
        top = inf if element.format.round(inf) == inf else element.format.largest
        return -top, top

    def _reduce(self, name: str, start: float, axis: Axes) -> Self:
        every = range(self.type.rank)
        axes = every if axis is None else self._axes([axis] if isinstance(axis, int) else axis)
        initial: Any = coerce(start, TensorType(self.element_type, ()))
        return emit(hlo.ReduceOp.applying(self.rule(name), self, initial, sorted(axes)))

    def _axes(self, axes: Sequence[int]) -> list[int]:
        rank = self.type.rank
        if not all(-rank <= axis < rank for axis in axes):
            raise TraceError(f"'{self.type}' has no axes {list(axes)}")
        return [axis % rank for axis in axes]

    if TYPE_CHECKING:

        def astype(self, element: Type | type[TargetT]) -> Tensor[TargetT]: ...

        @overload
        def __truediv__(
            self: Tensor[WholeT], other: Tensor[WholeT] | WholeT | int | Array
        ) -> Tensor[F64]: ...
        @overload
        def __truediv__(self, other: Self | ElementT | complex | Array) -> Self: ...
        def __truediv__(self, other: Any) -> Any: ...  # pyright: ignore[reportIncompatibleMethodOverride]


def _as_tensor(thing: Any, element: Type) -> Any:
    """A tensor of `element`s; but a Python number stays, to be a constant of the final shape."""
    if isinstance(thing, Complex):
        return _Splat(thing, element)
    if (own := element_type_of(natural_type(thing))) is not element:
        raise mixed_types(element, own)
    traced = as_traced(thing)
    if isa(traced, Tensor):
        return traced
    if traced.declared_type is not element:
        raise mixed_types(TensorType(element, ()), traced.declared_type)
    return produce(tensor.FromElementsOp([traced.use()], TensorType(traced.type, ()))).astype(
        element
    )


class _Splat:
    def __init__(self, number: Any, element: Type) -> None:
        self.number, self.type = number, TensorType(element, ())


def _common_shape(shapes: Sequence[Sequence[int]]) -> tuple[int, ...]:
    """A dynamic size is taken to equal the size that it meets, unless that is 1."""
    common: list[int] = []
    for sizes in zip_longest(*map(reversed, shapes), fillvalue=1):
        fixed = set(sizes) - {1, DYNAMIC}
        if len(fixed) > 1:
            spelt = " and ".join(str([None if n == DYNAMIC else n for n in s]) for s in shapes)
            raise TraceError(f"shapes {spelt} do not broadcast")
        common.append(fixed.pop() if fixed else min(sizes))
    return tuple(reversed(common))


def _broadcast(operands: Sequence[Any]) -> list[Any]:
    shape = _common_shape([operand.type.shape for operand in operands])
    return [_expand(operand, shape, operands) for operand in operands]


def _expand(x: Any, shape: Sequence[int], peers: Sequence[Any], own_axes: int = 0) -> Any:
    """`x` in `shape`. Dynamic sizes come from `peers`; those of the last `own_axes` from itself."""
    type = x.type.with_shape(shape)
    if isinstance(x, _Splat):
        x = coerce(x.number, type if type.has_static_shape else x.type)
    if x.type is type:
        return x
    axes = range(len(shape) - x.type.rank, len(shape))
    if type.has_static_shape:
        return produce(hlo.BroadcastInDimOp(x.use(), axes, type))
    sizes: list[Value] = []
    for axis, size in enumerate(shape, -len(shape)):
        if size == DYNAMIC:
            sources = [x] if axis >= -own_axes else [p for p in peers if p.type.rank >= -axis]
            size = next(p for p in sources if p.type.shape[axis] == DYNAMIC).size(axis)
        sizes.append(coerce(size, index))
    extents = tensor.FromElementsOp(sizes, TensorType(index, [len(shape)]))
    return emit(hlo.DynamicBroadcastInDimOp(x, extents, axes, type))


def _matmul(lhs: Any, rhs: Any) -> Any:
    left, right = lhs.type.shape, rhs.type.shape
    if not (left and right):
        raise TraceError("'@' needs a dimension on each side; write '*' for scalars")
    inner = {left[-1], right[-2:][0]} - {DYNAMIC}
    if len(inner) > 1:
        raise TraceError(f"cannot multiply '{lhs.type}' by '{rhs.type}': the inner sizes differ")
    batch: Sequence[int] = ()
    if len(left) > 1 and len(right) > 2:
        batch, peers = _common_shape([left[:-2], right[:-2]]), (lhs, rhs)
        lhs, rhs = (_expand(x, (*batch, *x.type.shape[-2:]), peers, own_axes=2) for x in peers)
    dimensions = hlo.DotDimensions(
        lhs_batching=range(len(batch)),
        rhs_batching=range(len(batch)),
        lhs_contracting=[lhs.type.rank - 1],
        rhs_contracting=[max(rhs.type.rank - 2, 0)],
    )
    return produce(hlo.DotGeneralOp(lhs.use(), rhs.use(), dimensions))
