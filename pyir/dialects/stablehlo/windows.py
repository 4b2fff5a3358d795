"""Windows that slide over a tensor, as in convolution and pooling."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple, TypeVar

from pyir.dialects.builtin import DYNAMIC
from pyir.ir import require

from .shapes import Dim, require_length

_Setting = TypeVar("_Setting")


def _dilated(size: int, dilation: int) -> int:
    return size and (size - 1) * dilation + 1


class Window(NamedTuple):
    """How a window moves along one dimension."""

    size: int
    stride: int
    low: int
    high: int
    base_dilation: int
    window_dilation: int

    def positions(self, base: int) -> int:
        """How many places the window takes along a dimension of that size."""
        padded = self.low + _dilated(base, self.base_dilation) + self.high
        return max((padded - _dilated(self.size, self.window_dilation)) // self.stride + 1, 0)

    def output(self, base: Dim) -> Dim:
        return Dim(DYNAMIC) if self.size == DYNAMIC else base.map(self.positions)


def per_dimension(
    given: Sequence[_Setting] | None, rank: int, default: _Setting, what: str
) -> Sequence[_Setting]:
    if not given:
        return [default] * rank
    require_length(given, rank, what)
    return given


def windows(
    sizes: Sequence[int],
    strides: Sequence[int] | None,
    padding: Sequence[Sequence[int]] | None,
    base_dilations: Sequence[int] | None = None,
    window_dilations: Sequence[int] | None = None,
) -> list[Window]:
    """One for each size, with defaults for the settings that are left out."""
    rank = len(sizes)
    require(0 not in sizes and min(sizes, default=1) >= DYNAMIC, "window sizes must be positive")
    strides = per_dimension(strides, rank, 1, "the strides")
    bases = per_dimension(base_dilations, rank, 1, "the base dilations")
    dilations = per_dimension(window_dilations, rank, 1, "the window dilations")
    require(min([1, *strides, *bases, *dilations]) > 0, "strides and dilations must be positive")
    edges = per_dimension(padding, rank, (0, 0), "the padding")
    return [
        Window(size, stride, low, high, base, dilation)
        for size, stride, (low, high), base, dilation in zip(
            sizes, strides, edges, bases, dilations
        )
    ]
