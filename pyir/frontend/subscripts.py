"""Sizes and subscripts of memrefs and tensors."""

from __future__ import annotations

from collections.abc import Iterator
from numbers import Integral
from types import EllipsisType
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, TypeAlias

from pyir.dialects.builtin import DYNAMIC, index
from pyir.ir import T, Value, isa

from .operators import apply
from .scalars import Index, Integer
from .sites import TraceError
from .values import Traced, as_traced, coerce, produce

Size: TypeAlias = int | Index
Position: TypeAlias = int | Integer[Any]
Subscript: TypeAlias = Position | slice | EllipsisType


def as_size(number: Any) -> Size:
    """A Python integer, or any traced one as an index."""
    if isinstance(number, Integral):
        return int(number)
    traced = as_traced(number)
    if not isa(traced, Integer):
        raise TraceError(f"an index must be an integer, not '{traced.declared_type}'")
    return Index(traced)


def plain(sizes: list[Size]) -> list[Any]:
    return [size if isinstance(size, int) else size.use() for size in sizes]


class Window(NamedTuple):
    offsets: list[Size]
    sizes: list[Size]
    strides: list[Size]
    dropped: list[int]
    """The dimensions that an integer picks from."""

    @property
    def is_one_element(self) -> bool:
        return len(self.dropped) == len(self.offsets)

    def indices(self) -> list[Value[Any]]:
        return [coerce(offset, index).use() for offset in self.offsets]

    def cut(self, op: Any, source: Value) -> Any:
        """Builds a subview or a slice."""
        return op.of(source, *map(plain, self[:3]), dropped=self.dropped)


class Shaped(Traced[T]):
    __slots__ = ()
    dim_op: ClassVar[Any]
    cast_op: ClassVar[Any]

    @property
    def shape(self) -> tuple[Size, ...]:
        """Each size, as a Python integer if the type gives it."""
        return tuple(map(self.size, range(self.declared_type.rank)))

    def size(self, axis: int) -> Size:
        size = self.declared_type.shape[axis]
        if size != DYNAMIC:
            return size
        return produce(self.dim_op(self.use(), Index(axis % self.declared_type.rank).use()))

    def __len__(self) -> int:
        shape = self.declared_type.shape
        if not shape:
            raise TraceError(f"'{self.declared_type}' has no dimensions")
        if shape[0] == DYNAMIC:
            raise TraceError(
                f"the length of '{self.declared_type}' is known only when the IR runs; "
                "write x.shape[0] for len(x), and for_range for 'for'"
            )
        return shape[0]

    if TYPE_CHECKING:

        def __getitem__(self, key: Any) -> Any: ...

    def __iter__(self) -> Iterator[Any]:
        return (self[position] for position in range(len(self)))

    def pass_as(self, type: Any) -> Traced[Any]:
        own = self.declared_type
        if own.__class__ is type.__class__ and own.with_shape(type.shape) is type:
            forgets_sizes = own.rank == type.rank and all(
                wanted in (size, DYNAMIC) for size, wanted in zip(own.shape, type.shape)
            )
            if forgets_sizes:
                stored: Any = self.type
                return produce(self.cast_op(self.use(), stored.with_shape(type.shape)), type)
        return super().pass_as(type)

    def window(self, key: Any) -> Window:
        window = Window([], [], [], [])
        for axis, part in enumerate(self._spell_out(key)):
            if isinstance(part, slice):
                entry = _slice(part, self.size(axis))  # pyright: ignore[reportUnknownArgumentType]
            else:
                entry = self._position(as_size(part), axis), 1, 1
                window.dropped.append(axis)
            for column, number in zip(window[:3], entry):
                column.append(number)
        return window

    def _spell_out(self, key: Any) -> list[Any]:
        """One subscript for each dimension."""
        parts: list[Any] = list(key) if key.__class__ is tuple else [key]
        rest = next((at for at, part in enumerate(parts) if part is ...), len(parts))
        del parts[rest : rest + 1]
        missing = self.declared_type.rank - len(parts)
        if missing < 0:
            raise TraceError(f"too many subscripts for '{self.declared_type}'")
        parts[rest:rest] = [slice(None)] * missing
        return parts

    def _position(self, position: Size, axis: int) -> Size:
        if not isinstance(position, int):
            return position
        size = self.declared_type.shape[axis]
        if size != DYNAMIC and not -size <= position < size:
            raise TraceError(f"index {position} is out of range for a dimension of size {size}")
        return position + self.size(axis) if position < 0 else position


def _slice(part: slice[Any, Any, Any], size: Size) -> tuple[Size, Size, Size]:
    step = 1 if part.step is None else as_size(part.step)
    if not isinstance(step, int) or step < 1:
        raise TraceError("the step of a slice must be a positive Python integer")
    start = 0 if part.start is None else _clamp(as_size(part.start), size)
    stop = size if part.stop is None else _clamp(as_size(part.stop), size)
    length = stop if part.start is None else _extreme(max, stop - start, 0)
    return start, length if step == 1 else (length + (step - 1)) // step, step


def _clamp(bound: Size, size: Size) -> Size:
    """The bound of a slice, which counts from the end if it is negative."""
    if isinstance(bound, int):
        return _extreme(max, bound + size, 0) if bound < 0 else _extreme(min, bound, size)
    return (bound < 0).select(_extreme(max, bound + size, 0), _extreme(min, bound, size))


def _extreme(choose: Any, first: Size, second: Size) -> Size:
    if isinstance(first, int) and isinstance(second, int):
        return choose(first, second)
    return apply("minimum" if choose is min else "maximum", first, second)
