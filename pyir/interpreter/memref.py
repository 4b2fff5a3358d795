"""Memory: allocation, access and views."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, TypeAlias
from weakref import WeakSet

from pyir.dialects import memref as ops
from pyir.dialects.builtin import IntegerAttr, MemRefType, UnitAttr
from pyir.dialects.common.shaped import without
from pyir.ir import Value, lookup_symbol

from . import (
    POISON,
    CannotRun,
    Datum,
    Frame,
    Kernel,
    MemRef,
    as_results,
    element_of,
    expect,
    from_attribute,
    prepares,
    runs,
)
from .conversion import check_shape
from .memory import points, row_major
from .poison import defined
from .shapes import check_reshape, collapsed_shape, expanded_shape, rank_of, size_of, window_of

Place: TypeAlias = tuple[Value[Any], Sequence[int]]
_ADDRESS_SPACING = 2**40


def _allocate(op: Any, shape: Sequence[int], origin: str, frame: Frame) -> MemRef:
    symbols = frame.integers(getattr(op, "symbols", ()))
    return MemRef.allocate(op.type, shape, origin, symbols, frame.interpreter.max_bytes, op)


@runs(ops.AllocOp)
def allocate(op: ops.AllocOp, *_: int, frame: Frame) -> MemRef:
    return _allocate(op, frame.integers(op.sizes), "heap", frame)


@runs(ops.AllocaOp)
def allocate_on_stack(op: ops.AllocaOp, *_: int, frame: Frame) -> MemRef:
    memref = _allocate(op, frame.integers(op.sizes), "stack", frame)
    frame.stack = frame.stack or WeakSet()
    frame.stack.add(memref.buffer)
    return memref


@runs(ops.AllocaScopeOp, converts=False)
def scope(op: ops.AllocaScopeOp, *, frame: Frame) -> Datum:
    outer, frame.stack = frame.stack, None
    results = frame.run(op.body)
    frame.free_stack()
    frame.stack = outer
    return as_results(op, results)


@runs(ops.DeallocOp)
def free(op: ops.DeallocOp | ops.ReallocOp, memref: MemRef) -> None:
    buffer = memref.buffer
    expect(buffer.origin not in ("stack", "global"), f"it frees {buffer.origin} memory")
    expect(not buffer.is_freed, "it frees memory that has already been freed")
    buffer.free()


@runs(ops.ReallocOp)
def resize(op: ops.ReallocOp, old: MemRef, *size: int, frame: Frame) -> MemRef:
    new = _allocate(op, size or op.type.shape, "heap", frame)
    kept = [0], [min(old.shape[0], new.shape[0])], [1]
    new.window(*kept).write(old.window(*kept).read())
    free(op, old)
    return new


@runs(ops.GetGlobalOp)
def get_global(op: ops.GetGlobalOp, *, frame: Frame) -> MemRef:
    variable: Any = lookup_symbol(op, op.symbol)
    known = frame.interpreter.globals
    if variable not in known:
        if variable.initial_value is None:
            raise CannotRun(f"@{variable.sym_name} is defined elsewhere")
        memref = _allocate(op, op.type.shape, "global", frame)
        if not isinstance(variable.initial_value, UnitAttr):
            memref.write(from_attribute(variable.initial_value))
        memref.buffer.is_constant = variable.constant
        known[variable] = memref
    return known[variable]


@prepares(ops.LoadOp)
def load(op: ops.LoadOp) -> Kernel:
    def run(memref: MemRef, *indices: int) -> Datum:
        return memref.load(indices)

    return run


@runs(ops.StoreOp, sees_poison=True)
def store(op: ops.StoreOp, datum: Datum, memref: Datum, *indices: Datum) -> None:
    expect(memref is not POISON, "its memref is poison")
    memref.store(indices, datum)


@runs(ops.CopyOp)
def copy(op: ops.CopyOp, source: MemRef, target: MemRef) -> None:
    shapes = f"{list(source.shape)} and {list(target.shape)}"
    expect(source.shape == target.shape, f"the shapes {shapes} differ")
    target.write(source.read())


@prepares(ops.AtomicRMWOp, sees_poison=True)
def update(op: ops.AtomicRMWOp) -> Kernel:
    from .arith.atomics import combiner

    combine = combiner(op.kind, op.type)

    def run(datum: Datum, memref: Datum, *indices: Datum) -> Datum:
        expect(memref is not POISON, "its memref is poison")
        old = memref.load(indices)
        memref.store(indices, combine(old, datum))
        return old

    return run


@runs(ops.GenericAtomicRMWOp)
def update_by_body(op: ops.GenericAtomicRMWOp, memref: MemRef, *at: int, frame: Frame) -> Datum:
    old = memref.load(at)
    memref.store(at, *frame.run(op.body, [old]))
    return old


@runs(ops.PrefetchOp, ops.DmaWaitOp, sees_poison=True)
def nothing(op: ops.PrefetchOp | ops.DmaWaitOp, *_: Datum) -> None: ...


def _space(memref: Value[Any]) -> int:
    space: Any = memref.type.memory_space
    return space.value if isinstance(space, IntegerAttr) else 0


def transfer(source: Place, target: Place, sizes: Sequence[int], frame: Frame) -> None:
    """A DMA, done at once. The stride, if any, applies in the lower memory space."""
    count, stride, chunk = sizes if len(sizes) == 3 else (sizes[0], 1, 1)
    expect(count >= 0 and chunk > 0, "a number of elements is not positive")
    if element_of(source[0]) is not element_of(target[0]):
        raise CannotRun("its memrefs hold different types")
    frame.spend(count)
    strided = int(_space(target[0]) < _space(source[0]))
    ends: list[MemRef] = []
    for memref, indices in (source, target):
        whole: MemRef = frame[memref]
        whole.position(indices)
        ends.append(whole.view([2**63], [1], whole.window(indices, (), ()).offset))
    for n in range(count):
        at = [n, n]
        at[strided] = n // chunk * stride + n % chunk
        ends[1].store(at[1:], ends[0].load(at[:1]))


@runs(ops.DmaStartOp)
def start_transfer(op: ops.DmaStartOp, *_: Datum, frame: Frame) -> None:
    source, target, count, _tag, striding = op.parts
    places = [(part[0], frame.integers(part[1:])) for part in (source, target)]
    transfer(places[0], places[1], frame.integers([*count, *striding]), frame)


def _typed(memref: MemRef, type: Any) -> MemRef:
    """Checks a view against its type. A stride that is never taken becomes what the type says."""
    check_shape(memref.shape, type)
    layout = type.strides_and_offset() if isinstance(type, MemRefType) else None
    if layout is None:
        return memref
    wanted = row_major(memref.shape) if type.layout is None else layout[0]
    strides = [given if stride is None else stride for stride, given in zip(wanted, memref.strides)]
    offset = memref.offset if layout[1] is None else layout[1]
    taken = zip(strides, memref.strides, memref.shape)
    fits = offset == memref.offset and all(a == b or size == 1 for a, b, size in taken)
    if all(memref.shape) and not fits:
        actual = f"strides {list(memref.strides)} and offset {memref.offset}"
        expect(False, f"{actual} do not fit '{type}'")
    return memref.view(memref.shape, strides, offset)


@runs(ops.CastOp, ops.MemorySpaceCastOp, ops.AssumeAlignmentOp)
def cast(op: ops.CastOp | ops.MemorySpaceCastOp | ops.AssumeAlignmentOp, memref: MemRef) -> MemRef:
    return _typed(memref, op.type)


@runs(ops.DistinctObjectsOp)
def distinct(op: ops.DistinctObjectsOp, *memrefs: MemRef) -> Datum:
    taken: set[tuple[object, int]] = set()
    for memref in memrefs:
        if sum(other.buffer is memref.buffer for other in memrefs) > 1:
            indices = points(list(map(range, memref.shape)))
            places = {(memref.buffer, memref.position(at)) for at in indices}
            expect(taken.isdisjoint(places), "two of its memrefs overlap")
            taken |= places
    return as_results(op, memrefs)


@prepares(ops.SubViewOp)
def subview(op: ops.SubViewOp) -> Kernel:
    dropped = op.dropped

    def run(source: MemRef, *_: int, frame: Frame) -> MemRef:
        full = source.window(*window_of(op, source.shape, frame))
        view = full.view(without(full.shape, dropped), without(full.strides, dropped), full.offset)
        return _typed(view, op.type)

    return run


@runs(ops.ReinterpretCastOp)
def reinterpret(op: ops.ReinterpretCastOp, source: MemRef, *_: int, frame: Frame) -> MemRef:
    (offset,), sizes, strides = map(frame.integers, op.window)
    frame.check_size(sizes, op)
    return _typed(source.view(sizes, strides, offset), op.type)


@runs(ops.ViewOp)
def view(op: ops.ViewOp, source: MemRef, shift: int, *_: int, frame: Frame) -> MemRef:
    sizes = frame.integers(op.sizes)
    frame.check_size(sizes, op)
    return source.buffer.view(element_of(op).within(op), sizes, source.start + shift)


@runs(ops.ReshapeOp)
def reshape(op: ops.ReshapeOp, source: MemRef, shape: MemRef) -> MemRef:
    sizes = list(map(int, defined(shape.read())))
    check_reshape(source.shape, sizes, op)
    return source.view(sizes, row_major(sizes), source.offset)


@runs(ops.ExpandShapeOp)
def expand(op: ops.ExpandShapeOp, source: MemRef, *_: int, frame: Frame) -> MemRef:
    sizes = expanded_shape(op, source.shape, frame)
    strides = [
        stride * factor
        for group, stride in zip(op.reassociation, source.strides)
        for factor in row_major([sizes[axis] for axis in group])
    ]
    return _typed(source.view(sizes, strides or row_major(sizes), source.offset), op.type)


@runs(ops.CollapseShapeOp)
def collapse(op: ops.CollapseShapeOp, source: MemRef) -> MemRef:
    strides: list[int] = []
    for group in op.reassociation:
        axes = [axis for axis in group if source.shape[axis] != 1] or group[-1:]
        strides.append(source.strides[axes[-1]])
        even = [strides[-1] * factor for factor in row_major([source.shape[n] for n in axes])]
        is_even = even == [source.strides[axis] for axis in axes] or not all(source.shape)
        expect(is_even, f"dimensions {list(group)} are not contiguous")
    return _typed(source.view(collapsed_shape(op, source.shape), strides, source.offset), op.type)


@runs(ops.TransposeOp)
def transpose(op: ops.TransposeOp, source: MemRef) -> MemRef:
    reorder = op.permutation.evaluate
    return source.view(reorder(source.shape), reorder(source.strides), source.offset)


@prepares(ops.DimOp, sees_poison=True)
def dim(op: ops.DimOp) -> Kernel:
    return size_of


@prepares(ops.RankOp, sees_poison=True)
def rank(op: ops.RankOp) -> Kernel:
    return rank_of


@runs(ops.ExtractAlignedPointerAsIndexOp)
def address(op: ops.ExtractAlignedPointerAsIndexOp, memref: MemRef, *, frame: Frame) -> int:
    addresses = frame.interpreter.state.setdefault(address, {})
    fresh = (len(addresses) + 1) * _ADDRESS_SPACING
    return addresses.setdefault(memref.buffer, fresh) + memref.start


@runs(ops.ExtractStridedMetadataOp)
def metadata(op: ops.ExtractStridedMetadataOp, memref: MemRef) -> list[Datum]:
    return [memref.view((), (), 0), memref.offset, *memref.shape, *memref.strides]
