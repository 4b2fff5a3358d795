"""Traced memrefs."""

from __future__ import annotations

from typing import Any, Generic, overload

from pyir.dialects import memref
from pyir.dialects.builtin import MemRefType
from pyir.ir import Type, isa

from .operators import mixed_types
from .scalars import ElementT
from .scopes import current_scope
from .sites import TraceError
from .spellings import type_of
from .subscripts import Position, Shaped, Subscript, as_size, plain
from .values import coerce, emit, produce, stored_type


class MemRef(Shaped[MemRefType[Any]], Generic[ElementT]):
    """An integer for each dimension reads or writes an element; less, or slices, give a view."""

    __slots__ = ()
    dim_op, cast_op = memref.DimOp, memref.CastOp

    @overload
    def __getitem__(self, key: Position | tuple[Position, ...]) -> ElementT: ...  # pyright: ignore[reportOverlappingOverload]
    @overload
    def __getitem__(self, key: Subscript | tuple[Subscript, ...]) -> MemRef[ElementT]: ...
    def __getitem__(self, key: Any) -> Any:
        window, element = self.window(key), self.declared_type.element_type
        if window.is_one_element:
            return produce(memref.LoadOp(self.use(), window.indices()), element)
        view = window.cut(memref.SubViewOp, self.use())
        return produce(view, view.type.with_element_type(element))

    def __setitem__(
        self, key: Subscript | tuple[Subscript, ...], value: ElementT | float | MemRef[ElementT]
    ) -> None:
        window, element = self.window(key), self.declared_type.element_type
        if window.is_one_element:
            stored = coerce(value, element).use()
            current_scope().add(memref.StoreOp(stored, self.use(), window.indices()))
            return
        view = produce(window.cut(memref.SubViewOp, self.use()))
        if isa(value, MemRef):
            if value.declared_type.element_type is not element:
                raise mixed_types(element, value.declared_type.element_type)
            copy = alloc(element, *value.shape)  # The two may overlap, which `memref.copy` forbids.
            emit(memref.CopyOp(value, copy))
            emit(memref.CopyOp(copy, view))
            dealloc(copy)
        else:
            from pyir.dialects.linalg import FillOp  # Slow to import, and seldom needed.

            emit(FillOp.of([coerce(value, element).use()], [view.use()]))


def _allocate(op: type[memref.AllocOp | memref.AllocaOp], element: Any, sizes: Any) -> MemRef:
    declared, checked = type_of(element), [as_size(size) for size in sizes]
    if any(isinstance(size, int) and size < 0 for size in checked):
        raise TraceError("a size cannot be negative")
    allocation = op.of(stored_type(declared), plain(checked))
    return produce(allocation, allocation.type.with_element_type(declared))


def alloc(element: type[ElementT] | Type, *sizes: Position) -> MemRef[ElementT]:
    """Uninitialised memory on the heap."""
    return _allocate(memref.AllocOp, element, sizes)


def alloca(element: type[ElementT] | Type, *sizes: Position) -> MemRef[ElementT]:
    """Uninitialised memory on the stack. Without sizes it is a variable, `cell[()]`."""
    return _allocate(memref.AllocaOp, element, sizes)


def dealloc(memory: MemRef[Any]) -> None:
    emit(memref.DeallocOp(memory))
