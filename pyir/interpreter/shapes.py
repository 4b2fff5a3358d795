"""What the ops of memref and tensor have in common: sizes, windows and reshapes."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod
from typing import Any

from . import POISON, Datum, Frame, expect
from .conversion import check_shape


def size_of(shaped: Datum, axis: Datum) -> Datum:
    if shaped is POISON or axis is POISON:
        return POISON
    expect(0 <= axis < len(shaped.shape), f"there is no dimension {axis} in {list(shaped.shape)}")
    return shaped.shape[axis]


def rank_of(shaped: Datum) -> Datum:
    return POISON if shaped is POISON else len(shaped.shape)


def window_of(op: Any, shape: Sequence[int], frame: Frame) -> list[list[int]]:
    """The offsets, sizes and strides of a window, which must lie within `shape`."""
    window = list(map(frame.integers, op.window))
    for axis, (whole, offset, size, stride) in enumerate(zip(shape, *window)):
        expect(size >= 0, f"the size {size} is negative")
        last = offset + (size - 1) * stride
        if size and not (0 <= offset < whole and 0 <= last < whole):
            where = f"dimension {axis}, of size {whole}"
            expect(False, f"the range from {offset} to {last} is out of bounds in {where}")
    return window


def check_reshape(before: Sequence[int], after: Sequence[int], op: Any) -> None:
    if min(after, default=0) < 0 or prod(before) != prod(after):
        expect(False, f"the shape {list(before)} cannot become {list(after)}")
    check_shape(after, op.type)


def _joined(shape: Sequence[int], groups: Sequence[Sequence[int]]) -> list[int]:
    return [prod(shape[axis] for axis in group) for group in groups]


def expanded_shape(op: Any, shape: Sequence[int], frame: Frame) -> list[int]:
    sizes = frame.integers(op.sizes)
    expect(
        _joined(sizes, op.reassociation) == list(shape),
        f"the shape {list(shape)} cannot be split into {sizes}",
    )
    check_reshape(shape, sizes, op)
    return sizes


def collapsed_shape(op: Any, shape: Sequence[int]) -> list[int]:
    sizes = _joined(shape, op.reassociation)
    check_reshape(shape, sizes, op)
    return sizes
