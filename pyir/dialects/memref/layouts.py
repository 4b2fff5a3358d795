"""The types that views of a memref have. None stands for a stride or offset that is not known."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Annotated, TypeAlias

from pyir.dialects.builtin import DYNAMIC, AffineMap, MemRefLayout, MemRefType, StridedLayoutAttr
from pyir.dialects.common.indexing import Mixed, shape_of
from pyir.dialects.common.shaped import Groups, collapsed_shape, without
from pyir.ir import VerifyError


def is_strided(type: MemRefType) -> bool:
    return type.strides_and_offset() is not None


StridedMemRef: TypeAlias = Annotated[MemRefType, is_strided, "a strided memref"]


def has_identity_layout(type: MemRefType) -> bool:
    map = _layout_map(type)
    return map is None or (isinstance(map, AffineMap) and map.is_identity)


def _layout_map(type: MemRefType) -> MemRefLayout | None:
    return type.layout.affine_map() if isinstance(type.layout, StridedLayoutAttr) else type.layout


def layout_of(type: MemRefType) -> tuple[Sequence[int | None], int | None]:
    """The strides and the offset."""
    found = type.strides_and_offset()
    if found is None:
        raise VerifyError(f"needs a strided layout, which '{type}' lacks")
    return found


def symbol_count(type: MemRefType) -> int:
    map = _layout_map(type)
    return map.symbol_count if isinstance(map, AffineMap) else 0


def strided(
    like: MemRefType, shape: Sequence[int], strides: Sequence[int | None], offset: int | None
) -> MemRefType:
    return like.replace(shape=shape, layout=StridedLayoutAttr(strides, offset))


def may_equal(first: int | None, second: int | None) -> bool:
    return first is None or second is None or first == second


def _known(size: int) -> int | None:
    return None if size == DYNAMIC else size


def _times(first: Mixed | None, second: Mixed | None) -> int | None:
    if first == 0 or second == 0:
        return 0
    return first * second if isinstance(first, int) and isinstance(second, int) else None


def subview_type(
    source: MemRefType,
    offsets: Sequence[Mixed],
    sizes: Sequence[Mixed],
    strides: Sequence[Mixed],
    dropped: Sequence[int] = (),
) -> MemRefType:
    steps, start = layout_of(source)
    for distance in map(_times, offsets, steps):
        start = None if start is None or distance is None else start + distance
    scaled = list(map(_times, strides, steps))
    return strided(source, without(shape_of(sizes), dropped), without(scaled, dropped), start)


def transposed_type(source: MemRefType, order: Sequence[int]) -> MemRefType:
    strides, offset = layout_of(source)
    return strided(source, [source.shape[i] for i in order], [strides[i] for i in order], offset)


def expanded_type(source: MemRefType, groups: Groups, shape: Sequence[int]) -> MemRefType:
    if has_identity_layout(source):
        return source.replace(shape=shape, layout=None)
    steps, offset = layout_of(source)
    strides: list[int | None] = [1] * len(shape)
    for group, stride in zip(groups, steps):
        for position in reversed(group):
            strides[position], stride = stride, _times(stride, _known(shape[position]))
    return strided(source, shape, strides, offset)


def collapsed_type(source: MemRefType, groups: Groups) -> MemRefType | None:
    """None if the elements of a group are known not to be evenly spaced."""
    shape = collapsed_shape(source.shape, groups)
    if has_identity_layout(source):
        return source.replace(shape=shape, layout=None)
    steps, offset = layout_of(source)
    strides: list[int | None] = []
    for group in groups:
        # The stride of a dimension of size 1 means nothing, and a dynamic size may be 1.
        last = next((i for i in reversed(group) if source.shape[i] != 1), group[0])
        stride = None if source.shape[last] == DYNAMIC and last != group[0] else steps[last]
        strides.append(stride)
        for position in reversed(group[:-1]):
            stride = _times(stride, _known(source.shape[position + 1]))
            if source.shape[position] != 1 and not may_equal(stride, steps[position]):
                return None
    return strided(source, shape, strides, offset)
