"""Contractions and convolutions, as batches of matrix products."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from pyir.dialects import stablehlo as hlo
from pyir.dialects.builtin import FloatTF32Type
from pyir.dialects.stablehlo.products import PairedDimensions
from pyir.dialects.stablehlo.shapes import other_axes
from pyir.dialects.stablehlo.windows import Window, windows
from pyir.interpreter import Array, Frame, UndefinedBehaviour
from pyir.interpreter.conversion import check_shape
from pyir.ir import Type

from .arithmetic import multiply, reduce_precision
from .elements import convert, expressed_dtype, integers, layout_of, native, stored_dtype
from .rules import computes
from .windows import padded_for, window_counts, windows_over

_FEW_TERMS = 1 << 14
"""Up to here, products are summed in order, and so round alike on every machine. BLAS does not."""
_MAX_PATCHES = 1 << 22
"""How many elements of a convolution's windows are copied out at a time."""


def accumulated(result: Type, *operands: Array) -> list[Array]:
    """The operands in the dtype to sum in: the result's, or a wider one if they are floats."""
    dtype = expressed_dtype(result)
    if layout_of(dtype).kind not in "fc":
        return [native(convert(x, dtype)) for x in operands]
    floats = [layout.native for x in operands if (layout := layout_of(x.dtype)).kind in "fc"]
    dtype = np.result_type(layout_of(dtype).native, *floats)
    return [convert(x, dtype) for x in operands]


def matmul(a: Array, b: Array) -> Array:
    """Multiplies two batches of matrices."""
    terms = a.size * b.shape[-1]
    if 0 < terms <= _FEW_TERMS and a.dtype.kind in "fc":
        return np.add.accumulate(multiply(a[..., None], b[:, None]), -2)[..., -1, :]
    if terms > _FEW_TERMS and a.dtype.kind in "biu":
        # BLAS has only floats, but doubles sum integers exactly while they stay below 2**53.
        largest = [max(int(x.max()), -int(x.min())) for x in (a, b)]
        if math.prod(largest) * a.shape[-1] < 1 << 53:
            return (a.astype(np.float64) @ b.astype(np.float64)).astype(np.int64).astype(a.dtype)
    return a @ b


def _grouped(x: Array, *groups: Sequence[int]) -> Array:
    """With one axis for each group of axes."""
    sizes = [math.prod(x.shape[axis] for axis in group) for group in groups]
    return x.transpose([axis for group in groups for axis in group]).reshape(sizes)


def contract(lhs: Array, rhs: Array, numbers: PairedDimensions) -> Array:
    rows = other_axes(lhs.ndim, numbers.lhs_batching, numbers.lhs_contracting)
    columns = other_axes(rhs.ndim, numbers.rhs_batching, numbers.rhs_contracting)
    product = matmul(
        _grouped(lhs, numbers.lhs_batching, rows, numbers.lhs_contracting),
        _grouped(rhs, numbers.rhs_batching, numbers.rhs_contracting, columns),
    )
    leading = [lhs.shape[axis] for axis in (*numbers.lhs_batching, *rows)]
    return product.reshape([*leading, *(rhs.shape[axis] for axis in columns)])


def _rounded(x: Array, precision: Type) -> Array:
    if layout_of(x.dtype).kind != "f":
        return x
    if isinstance(precision, FloatTF32Type):
        return reduce_precision(convert(x, np.dtype(np.float32)), 8, 10)
    return convert(x, stored_dtype(precision))


@computes(hlo.DotOp, hlo.DotGeneralOp, on_values=True)
def dot(op: hlo.DotOp | hlo.DotGeneralOp, lhs: Array, rhs: Array) -> Array:
    # An algorithm of several passes stands for the full precision of its operands.
    algorithm = op.algorithm if isinstance(op, hlo.DotGeneralOp) else None
    if algorithm and algorithm.num_primitive_operations == 1:
        lhs = _rounded(lhs, algorithm.lhs_precision_type)
        rhs = _rounded(rhs, algorithm.rhs_precision_type)
    lhs, rhs = accumulated(op.type, lhs, rhs)
    return contract(lhs, rhs, op.dimension_numbers)


@computes(hlo.EinsumOp, hlo.UnaryEinsumOp, on_values=True)
def einsum(op: hlo.EinsumOp | hlo.UnaryEinsumOp, *operands: Array) -> Array:
    try:
        result = np.einsum(op.config, *accumulated(op.type, *operands), optimize=True)
    except (ValueError, IndexError, KeyError):
        raise UndefinedBehaviour(f"'{op.config}' does not fit its operands") from None
    check_shape(result.shape, op.type)
    return result


def _multiply_patches(patches: Array, kernel: Array, result: Array) -> None:
    """Both `patches` and `result` have an axis of groups, and then the axes of the positions."""
    axis = 1 + int(np.argmax(result.shape[1:-1]))
    if patches.size > _MAX_PATCHES and result.shape[axis] > 1:
        for part, target in zip(np.array_split(patches, 2, axis), np.array_split(result, 2, axis)):
            _multiply_patches(part, kernel, target)
    else:
        rows = patches.reshape(len(kernel), -1, kernel.shape[1])
        result[...] = matmul(rows, kernel).reshape(result.shape)


def _convolve(
    op: hlo.ConvolutionOp | hlo.DynamicConvOp,
    lhs: Array,
    rhs: Array,
    padding: Sequence[Sequence[int]] | None,
    frame: Frame,
) -> Array:
    numbers, groups = op.dimension_numbers, op.feature_group_count * op.batch_group_count
    lhs, rhs = accumulated(op.type, lhs, rhs)
    x = lhs.transpose(numbers.input_batch, *numbers.input_spatial, numbers.input_feature)
    kernel = rhs.transpose(*numbers.kernel_spatial, *numbers.kernel_axes[:2])
    kernel = np.flip(kernel, tuple(np.flatnonzero(op.window_reversal or ()).tolist()))
    *sizes, features, outputs = kernel.shape
    sliding = windows(sizes, op.window_strides, padding, op.lhs_dilation, op.rhs_dilation)
    batch, counts = len(x) // op.batch_group_count, window_counts(x.shape[1:], sliding)
    frame.check_size([batch, *counts, outputs], op)
    result = np.zeros([batch, *counts, groups, outputs // groups], x.dtype)
    if result.size and kernel.size:
        if op.batch_group_count > 1:
            x = x.reshape(groups, batch, *x.shape[1:])
        else:
            x = np.moveaxis(x.reshape(*x.shape[:-1], groups, features), -2, 0)
        single, whole = Window(1, 1, 0, 0, 1, 1), Window(features, 1, 0, 0, 1, 1)
        sliding = [single, single, *sliding, whole]
        patches = windows_over(padded_for(sliding, x, np.zeros((), x.dtype), frame), sliding)
        kernel = np.moveaxis(kernel.reshape(-1, groups, outputs // groups), 1, 0)
        _multiply_patches(patches, kernel, np.moveaxis(result, -2, 0))
    axes = numbers.output_batch, *numbers.output_spatial, numbers.output_feature
    return result.reshape(batch, *counts, outputs).transpose(np.argsort(axes))


@computes(hlo.ConvolutionOp, on_values=True)
def convolution(op: hlo.ConvolutionOp, lhs: Array, rhs: Array, *, frame: Frame) -> Array:
    return _convolve(op, lhs, rhs, op.padding, frame)


@computes(hlo.DynamicConvOp, on_values=True)
def dynamic_conv(
    op: hlo.DynamicConvOp, lhs: Array, rhs: Array, padding: Array, *, frame: Frame
) -> Array:
    return _convolve(op, lhs, rhs, integers(padding).tolist(), frame)
