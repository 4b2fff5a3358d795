"""Computes ops whose operands are constants."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby
from math import prod

from pyir.dialects.builtin import DenseElementsAttr, FloatType, TensorType
from pyir.dialects.stablehlo import (
    BroadcastInDimOp,
    ClampOp,
    ConcatenateOp,
    ConstantOp,
    DynamicSliceOp,
    ElementwiseOp,
    IotaOp,
    ReshapeOp,
    ReverseOp,
    SelectOp,
    SetDimensionSizeOp,
    SliceOp,
    TransposeOp,
)
from pyir.dialects.stablehlo.types import Element
from pyir.ir import Op, Value, isa
from pyir.rewrite import Patterns
from pyir.rewrite.constants import map_elements

from .arithmetic import Scalar, exact_function
from .dynamism import read_static_size
from .movement import changes_order
from .regions import fold_logical_reduction
from .support import dense, filled, splat

ELEMENT_LIMIT = 65536


def _constant_operands(op: Op[TensorType]) -> list[DenseElementsAttr]:
    """The elements of every operand; nothing unless all are known, and the result's shape is."""
    found: list[DenseElementsAttr] = []
    for operand in op.operands:
        if not (elements := dense(operand)):
            return []
        found.append(elements)
    return found if op.type.has_static_shape else []


def _is_only_used_by(value: Value, op: Op) -> bool:
    return len(value.users) == op.operands.count(value)


def _pick(pred: int, on_true: object, on_false: object) -> object:
    return on_true if pred else on_false


def _all_bytes(elements: DenseElementsAttr) -> bytes:
    return elements.data * len(elements) if elements.is_splat else elements.data


def _source_offsets(op: SliceOp | TransposeOp | ReverseOp) -> list[list[int]]:
    """For each dimension of the result, how far into the operand each index leads."""
    shape = op.operand.type.shape
    walks = [(axis, range(size)) for axis, size in enumerate(shape)]
    match op:
        case SliceOp():
            walks = list(enumerate(map(range, op.start_indices, op.limit_indices, op.strides)))
        case TransposeOp():
            walks = [walks[axis] for axis in op.permutation]
        case ReverseOp():
            walks = [(axis, walk[::-1] if axis in op.dimensions else walk) for axis, walk in walks]
    return [[index * prod(shape[axis + 1 :]) for index in walk] for axis, walk in walks]


class Folder:
    """Folds into any splat, and into other constants of up to `limit` elements."""

    def __init__(self, limit: int = ELEMENT_LIMIT, *, floats: bool = True) -> None:
        self.limit, self.floats = limit, floats

    def patterns(self) -> Patterns:
        return Patterns(
            self.fold_elementwise, self.fold_select, self.fold_concatenate, self.fold_reordering,
            self.fold_reshape, resize_splat, join_equal_splats, fold_trivial_iota,
            read_static_size, set_same_size, fold_logical_reduction,
        )  # fmt: skip

    def may_store(self, op: Op[TensorType]) -> bool:
        """Whether the result of `op`, which is no splat, is worth keeping as a constant."""
        return op.type.element_count <= self.limit

    def may_share(self, op: ReshapeOp) -> bool:
        """Whether the elements of the operand may be those of a second constant too."""
        return True

    def _mapped(self, op: Op[TensorType], function: Scalar) -> Value | None:
        operands = _constant_operands(op)
        if not operands or not (all(each.is_splat for each in operands) or self.may_store(op)):
            return None
        elements = map_elements(function, operands, op.type)
        return ConstantOp(elements) if isa(elements, DenseElementsAttr) else None

    def computed(self, op: Op[TensorType], function: Scalar | None) -> Value | None:
        """The constant that `function` makes of the matching elements of the operands."""
        types = [value.type for value in (op, *op.operands) if isa(value.type, TensorType)]
        has_floats = any(isa(t, TensorType[FloatType]) for t in types)
        if not function or (has_floats and not self.floats) or not all(map(Element.PLAIN, types)):
            return None
        return self._mapped(op, function)

    def fold_elementwise(self, op: ElementwiseOp | ClampOp) -> Value | None:
        first = dense(op.operands[0])
        if not (first and isa(op, Op[TensorType])):
            return None
        return self.computed(op, exact_function(op, first.element_type))

    def fold_select(self, op: SelectOp) -> Value | None:
        if (choice := splat(op.pred)) is None:
            return self._mapped(op, _pick)
        chosen = op.on_true if choice else op.on_false
        return chosen if _constant_operands(op) and chosen.type is op.type else None

    def fold_reshape(self, op: ReshapeOp) -> Value | None:
        for elements in _constant_operands(op):
            if elements.is_splat or self.may_share(op):
                return ConstantOp(elements.reshape(op.type))
        return None

    def fold_reordering(self, op: SliceOp | TransposeOp | ReverseOp) -> Value | None:
        operands = _constant_operands(op)
        if not operands or operands[0].is_splat or not self.may_store(op):
            return None
        if isinstance(op, ReverseOp) and not changes_order(op):
            return None
        data, starts = operands[0].data, [0]
        size = len(data) // max(len(operands[0]), 1)
        for offsets in _source_offsets(op):
            starts = [start + offset * size for start in starts for offset in offsets]
        picked = b"".join([data[start : start + size] for start in starts])
        return ConstantOp(DenseElementsAttr(picked, op.type))

    def fold_concatenate(self, op: ConcatenateOp) -> Value | None:
        parts = _constant_operands(op)
        if not parts:
            return None
        if all(part.is_splat and part.data == parts[0].data for part in parts):
            return ConstantOp(parts[0].reshape(op.type))
        if not op.type.element_count:
            return filled(op.type)
        if not self.may_store(op):
            return None
        rows = prod(op.type.shape[: op.dimension])
        columns = [(data, len(data) // rows) for data in map(_all_bytes, parts)]
        pieces = [data[row * n : (row + 1) * n] for row in range(rows) for data, n in columns]
        return ConstantOp(DenseElementsAttr(b"".join(pieces), op.type))


class ThriftyFolder(Folder):
    """Never stores more elements than the operands did, nor copies a large shared constant."""

    SMALL = 256

    def may_store(self, op: Op[TensorType]) -> bool:
        count, operands = op.type.element_count, _constant_operands(op)
        stored = sum(1 if each.is_splat else len(each) for each in operands)
        freed = {v: each for v, each in zip(op.operands, operands) if _is_only_used_by(v, op)}
        spare = sum(len(each) for each in freed.values() if not each.is_splat)
        return count <= min(stored, max(spare, self.SMALL), self.limit)

    def may_share(self, op: ReshapeOp) -> bool:
        return op.type.element_count <= self.SMALL or len(op.operand.users) == 1


def resize_splat(op: BroadcastInDimOp | SliceOp | DynamicSliceOp | TransposeOp) -> Value | None:
    elements = dense(op.operand)
    if not (elements and elements.is_splat and op.type.has_static_shape):
        return None
    return ConstantOp(elements.reshape(op.type))


def join_equal_splats(op: ConcatenateOp) -> None:
    def content(part: Value) -> object:
        elements = dense(part)
        return elements.data if elements and elements.is_splat else part

    parts: list[Value[TensorType]] = []
    for _, group in groupby(op.inputs, content):
        run: Sequence[Value[TensorType]] = list(group)
        if len(run) > 1 and (elements := dense(run[0])) and elements.is_splat:
            run = [ConstantOp(elements.reshape(ConcatenateOp(run, op.dimension).type))]
        parts += run
    if len(parts) < len(op.inputs):
        op.update(inputs=parts)


def fold_trivial_iota(op: IotaOp) -> Value | None:
    """A longer one is cheaper to compute than to store."""
    return filled(op.type) if op.type.element_count <= 1 else None


def set_same_size(op: SetDimensionSizeOp) -> Value | None:
    is_same = op.operand.type is op.type and splat(op.size) == op.type.shape[op.dimension] >= 0
    return op.operand if is_same else None
