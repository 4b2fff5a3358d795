"""The sets of patterns, besides all canonical ones, that `apply_patterns` can name."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod

from pyir.dialects import affine, arith, linalg, memref, scf, tensor
from pyir.dialects.builtin import AffineSymbol, TensorType
from pyir.dialects.common.indexing import Mixed, constant_of
from pyir.dialects.tensor.casts import cast_to
from pyir.ir import Operation, Value, isa
from pyir.rewrite import Patterns, Rewriter, canonical

from .base import PatternsOp
from .tiling import folded_size

_MADE_BY_TILING = (
    *(affine.ApplyOp, affine.ForOp, affine.MaxOp, affine.MinOp, arith.ConstantOp),
    *(memref.SubViewOp, memref.ViewOp, scf.ForOp, scf.ParallelOp, linalg.Structured),
    *(tensor.CastOp, tensor.EmptyOp, tensor.ExtractSliceOp, tensor.InsertSliceOp, tensor.PadOp),
)
_A, _B, _C = map(AffineSymbol, range(3))


class TilingCanonicalizationOp(
    PatternsOp, name="transform.apply_patterns.linalg.tiling_canonicalization"
):
    """The canonical patterns of the ops that tiling makes."""

    def patterns(self) -> Patterns:
        def is_wanted(root: type) -> bool:
            return any(issubclass(root, op) or issubclass(op, root) for op in _MADE_BY_TILING)

        return Patterns(*(each.function for each in canonical if any(map(is_wanted, each.roots))))


class FoldTensorEmptyOp(PatternsOp, name="transform.apply_patterns.tensor.fold_tensor_empty"):
    """Turns slices and reshapes of `tensor.empty` into new empty tensors."""

    fold_single_use_only: bool = False

    def _is_foldable(self, source: Value) -> bool:
        is_shared = self.fold_single_use_only and len(source.users) > 1
        return isinstance(source.producer, tensor.EmptyOp) and not is_shared

    def patterns(self) -> Patterns:
        return Patterns(self._empty_slice, self._empty_expansion, self._empty_collapse)

    def _empty_slice(self, op: tensor.ExtractSliceOp) -> Value | None:
        return tensor.EmptyOp(op.dynamic_sizes, op.type) if self._is_foldable(op.source) else None

    def _empty_expansion(self, op: tensor.ExpandShapeOp) -> Value | None:
        return _empty_like(op, op.sizes) if self._is_foldable(op.source) else None

    def _empty_collapse(self, op: tensor.CollapseShapeOp, rewriter: Rewriter) -> Value | None:
        if not self._is_foldable(op.source):
            return None
        sizes: list[Mixed] = []
        for group in op.reassociation:
            factors = [folded_size(rewriter, op.source, position) for position in group]
            product = prod(map(AffineSymbol, range(len(group))))
            sizes.append(affine.apply(rewriter, product, factors))
        return _empty_like(op, sizes)


def _empty_like(value: Value[TensorType], sizes: Sequence[Mixed]) -> Value:
    return cast_to(tensor.EmptyOp.of(value.type.element_type, sizes), value.type)


def merge_extract_slices(op: tensor.ExtractSliceOp, rewriter: Rewriter) -> Value | None:
    outer = op.source.producer
    if not isinstance(outer, tensor.ExtractSliceOp):
        return None
    offsets, sizes, strides = outer.window
    kept = [at for at in range(len(sizes)) if at not in outer.dropped]
    inner_offsets, inner_sizes, inner_strides = op.window
    for at, offset, size, stride in zip(kept, inner_offsets, inner_sizes, inner_strides):
        offsets[at] = affine.apply(rewriter, _A * _B + _C, [offset, strides[at], offsets[at]])
        sizes[at], strides[at] = size, affine.apply(rewriter, _A * _B, [stride, strides[at]])
    return tensor.ExtractSliceOp(
        outer.source, type=op.type, **op.window_fields(offsets, sizes, strides)
    )


def merge_insert_slices(op: tensor.Insertion) -> Operation | None:
    """Where the first insertion covers all of its destination, only its source matters."""
    first = op.source.producer
    if not isa(first, tensor.InsertSliceOp):
        return None
    part, whole = first.source.type, first.dest.type
    are_dense = all(constant_of(stride) == 1 for stride in (*op.strides, *first.strides))
    is_static = part.has_static_shape and whole.has_static_shape
    if not (are_dense and is_static and part.element_count == whole.element_count):
        return None
    return type(op).of(first.source, op.dest, *op.window)


class MergeSlicesOp(
    PatternsOp, name="transform.apply_patterns.tensor.merge_consecutive_insert_extract_slice"
):
    """Makes one op of a slice of a slice, and of an insertion of an insertion."""

    def patterns(self) -> Patterns:
        return Patterns(merge_extract_slices, merge_insert_slices)
