"""Windows that slide over arrays."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from pyir.dialects.stablehlo.windows import Window
from pyir.interpreter import Array, Frame, LimitExceeded

from .movement import padded, padded_shape


def every_window(x: Array, sizes: Sequence[int]) -> Array:
    """A view whose first axes say where a window starts, and whose other axes are the window's."""
    # NumPy's striding does not know all the dtypes of one byte.
    raw = x.view(np.uint8) if x.itemsize == 1 else x
    return sliding_window_view(raw, tuple(sizes)).view(x.dtype)


def span(window: Window) -> int:
    return (window.size - 1) * window.window_dilation + 1


def padded_for(windows: Sequence[Window], x: Array, filler: Array, frame: Frame) -> Array:
    """With the padding and the dilation that the windows slide over."""
    padding = [(window.low, window.high, window.base_dilation - 1) for window in windows]
    if math.prod(padded_shape(x.shape, padding)) * x.itemsize > frame.interpreter.max_bytes:
        raise LimitExceeded(f"pads its operand past {frame.interpreter.max_bytes:,} bytes")
    return padded(x, filler, padding)


def windows_over(x: Array, windows: Sequence[Window]) -> Array:
    """Like `every_window`, with strides and gaps. `x` is padded, and holds at least one window."""
    starts = (slice(None, None, window.stride) for window in windows)
    gaps = (slice(None, None, window.window_dilation) for window in windows)
    return every_window(x, [span(window) for window in windows])[(*starts, *gaps, ...)]


def window_counts(shape: Sequence[int], windows: Sequence[Window]) -> list[int]:
    return [window.positions(size) for size, window in zip(shape, windows)]
