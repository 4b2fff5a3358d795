"""The meaning of every CHLO op, in whole-array NumPy."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from pyir.dialects import chlo
from pyir.dialects import stablehlo as hlo
from pyir.dialects.stablehlo.shapes import other_axes
from pyir.ir import Operation

from . import Array, CannotRun, Frame, Kernel, element_of, expect, from_attribute, prepares
from .shape import broadcast_shapes
from .stablehlo import arithmetic, special
from .stablehlo.arithmetic import precisely
from .stablehlo.elements import integers
from .stablehlo.elementwise import KERNELS, comparison, declare_kernels
from .stablehlo.movement import constant_of, placed, positions
from .stablehlo.products import accumulated, contract
from .stablehlo.rules import computes, kernel_for
from .stablehlo.sorting import top_k

_KERNELS: dict[type[Operation], Kernel] = {
    chlo.AcosOp: precisely(np.arccos),
    chlo.AcoshOp: precisely(np.arccosh),
    chlo.AsinAcosKernelOp: precisely(special.asin_acos_kernel),
    chlo.AsinOp: precisely(np.arcsin),
    chlo.AsinhOp: precisely(np.arcsinh),
    chlo.AtanOp: precisely(np.arctan),
    chlo.AtanhOp: precisely(np.arctanh),
    chlo.BesselI1eOp: precisely(special.bessel_i1e),
    chlo.ConjOp: np.conj,
    chlo.CoshOp: precisely(np.cosh),
    chlo.DigammaOp: precisely(special.digamma),
    chlo.ErfInvOp: precisely(special.erf_inv),
    chlo.ErfOp: precisely(special.erf),
    chlo.ErfcOp: precisely(special.erfc),
    chlo.IsInfOp: np.isinf,
    chlo.IsNegInfOp: np.isneginf,
    chlo.IsPosInfOp: np.isposinf,
    chlo.LgammaOp: precisely(special.lgamma),
    chlo.MulhiOp: arithmetic.multiply_high,
    chlo.NextAfterOp: arithmetic.next_after,
    chlo.PolygammaOp: precisely(special.polygamma),
    chlo.SinhOp: precisely(np.sinh),
    chlo.SquareOp: arithmetic.square,
    chlo.TanOp: KERNELS[hlo.TanOp],
    chlo.ZetaOp: precisely(special.zeta),
}
declare_kernels(_KERNELS)

_BY_MNEMONIC = {cls.name.partition(".")[2]: each for cls, each in (KERNELS | _KERNELS).items()}


@prepares(chlo.BroadcastingOp, chlo.BroadcastSelectOp)
def broadcasting(op: chlo.BroadcastingOp | chlo.BroadcastSelectOp) -> Kernel:
    """`chlo.broadcast_add` is `add` once its operands have one shape, and so on."""
    if isinstance(op, chlo.BroadcastCompareOp):
        kernel = comparison(op.direction, op.compare_type)
    else:
        kernel = _BY_MNEMONIC[op.name.removeprefix("chlo.broadcast_")]
    dimensions = None if isinstance(op, chlo.BroadcastSelectOp) else op.broadcast_dimensions

    def run(*operands: Array, frame: Frame) -> Array:
        rank = max(x.ndim for x in operands)
        if dimensions is not None and (least := min(x.ndim for x in operands)) < rank:
            fits = len(dimensions) == len(set(dimensions) & set(range(rank))) == least
            expect(fits, "its broadcast_dimensions do not fit its operands")
            operands = tuple(x if x.ndim == rank else placed(x, dimensions, rank) for x in operands)
        shape = broadcast_shapes(*(x.shape for x in operands))
        frame.check_size(shape, op)
        try:
            return kernel(*(np.broadcast_to(x, shape) for x in operands))
        except TypeError:
            raise CannotRun(f"it has no meaning for '{element_of(op).type}'") from None

    return kernel_for(op, run, on_values=True)


@prepares(chlo.ConstantOp)
def constant(op: chlo.ConstantOp) -> Kernel:
    return constant_of(op.value, op.type)


@computes(chlo.ConstantLikeOp)
def constant_like(op: chlo.ConstantLikeOp, like: Array) -> Array:
    return element_of(op).splat(from_attribute(op.value), like.shape)


@computes(chlo.TopKOp)
def greatest(op: chlo.TopKOp, x: Array) -> list[Array]:
    return top_k(x, op.k)


@computes(chlo.RaggedDotOp, on_values=True)
def ragged_dot(op: chlo.RaggedDotOp, lhs: Array, rhs: Array, group_sizes: Array) -> Array:
    numbers, sizes = op.dimension_numbers, integers(group_sizes)
    lhs, rhs = accumulated(op.type, lhs, rhs)
    [ragged], batching, summed = numbers.lhs_ragged, numbers.lhs_batching, numbers.lhs_contracting
    if ragged in batching:
        return contract(lhs, rhs, numbers)
    free = other_axes(lhs.ndim, batching, summed)
    outer = [*batching, *(summed if ragged in summed else free)][: sizes.ndim - 1]
    places, ends = positions(lhs.shape[ragged], ragged, lhs.ndim), sizes.cumsum(-1)

    def members(group: int) -> tuple[slice, Array]:
        """The stretch of the ragged axis that a group lies in, and a mask for `lhs` there."""
        end, size = (placed(x[..., group], outer, lhs.ndim) for x in (ends, sizes))
        stretch = slice((end - size).min(initial=lhs.shape[ragged]), end.max(initial=0))
        return stretch, _along((end - size <= places) & (places < end), ragged, stretch)

    expect(sizes.min(initial=0) >= 0, "the size of a group is negative")
    groups = map(members, range(sizes.shape[-1]))
    if ragged in summed:
        paired = numbers.rhs_contracting[summed.index(ragged)]
        nothing = contract(_along(lhs, ragged, slice(0)), _along(rhs, paired, slice(0)), numbers)
        products = [
            contract(np.where(mask, _along(lhs, ragged, at), 0), _along(rhs, paired, at), numbers)
            for at, mask in groups
        ]
        return np.stack([nothing, *products])[1:]
    [group_axis], kept = numbers.rhs_group, [*batching, *free]
    columns = other_axes(rhs.ndim, numbers.rhs_batching, numbers.rhs_contracting, [group_axis])
    shape = [*(lhs.shape[axis] for axis in kept), *(rhs.shape[axis] for axis in columns)]
    result = np.zeros(shape, lhs.dtype)
    for group, (at, mask) in enumerate(groups):
        target = _along(result, kept.index(ragged), at)
        matrix = _along(rhs, group_axis, slice(group, group + 1))
        product = contract(_along(lhs, ragged, at), matrix, numbers).reshape(target.shape)
        mask = mask.transpose(*kept, *summed)
        np.copyto(
            target, product, where=mask.reshape(mask.shape[: len(kept)] + (1,) * len(columns))
        )
    return result


def _along(x: Array, axis: int, part: slice | int) -> Array:
    return x[(*[slice(None)] * axis, part, ...)]


@computes(chlo.ScanOp)
def scan(op: chlo.ScanOp, *operands: Array, frame: Frame) -> list[Array]:
    inputs, carries = operands[: len(op.inputs)], operands[len(op.inputs) :]
    axis, count = op.dimension, len(op.outputs)
    length = inputs[0].shape[axis] if inputs else op.scan_dim_size or op.outputs[0].type.shape[axis]
    expect(length >= 0, "nothing gives the number of its steps")
    direction = -1 if op.is_reverse else 1
    steps: list[Sequence[Array]] = []
    for position in range(length)[::direction]:
        found = frame.run(op.body, [*(_along(x, axis, position) for x in inputs), *carries])
        steps.append(found[:count])
        carries = found[count:]
    if not steps:
        return [*(np.zeros([max(n, 0) for n in each.type.shape]) for each in op.outputs), *carries]
    return [*(np.stack(slices[::direction], axis) for slices in zip(*steps)), *carries]
