"""Elementwise ops that first broadcast their operands to one shape."""

from __future__ import annotations

from collections.abc import Sequence

from pyir.dialects.builtin import (
    DYNAMIC,
    BaseTensorType,
    ComplexType,
    TensorType,
    UnrankedTensorType,
    i1,
)
from pyir.dialects.stablehlo import TensorOp
from pyir.dialects.stablehlo.base import SIGNATURE, PureIfStatic
from pyir.dialects.stablehlo.shapes import only_shapes_agree, require_one_element, sizes_agree
from pyir.dialects.stablehlo.types import BoolTensor, TensorT
from pyir.ir import KW_ONLY, Type, Value, field, types_of

from .attributes import ComparisonDirection, ComparisonType
from .types import AnyTensor, Bits, Bools, Complexes, Floats


def broadcast_type(
    lhs: BaseTensorType, rhs: BaseTensorType, element: Type, dimensions: Sequence[int] | None = None
) -> BaseTensorType:
    """The type that both broadcast to. It has no rank if they do not fit together.

    `dimensions` places those of the lower rank among the other's; by default, they come last.
    """
    unknown = UnrankedTensorType(element)
    if not (lhs.has_rank and rhs.has_rank):
        return unknown
    small, shape = sorted([list(lhs.shape), list(rhs.shape)], key=len)
    if dimensions is None:
        dimensions = range(len(shape) - len(small), len(shape))
    if len(dimensions) != len(small) or not all(0 <= axis < len(shape) for axis in dimensions):
        return unknown
    for size, axis in zip(small, dimensions):
        stretched = {size, shape[axis]} - {1}
        if not sizes_agree(min(stretched, default=1), max(stretched, default=1)):
            return unknown
        shape[axis] = max(stretched - {DYNAMIC} or stretched or {1})
    return TensorType(element, shape)


class BroadcastingOp(TensorOp[TensorT], PureIfStatic):
    _: KW_ONLY
    broadcast_dimensions: Sequence[int] | None = None

    assembly_format = "$lhs `,` $rhs" + SIGNATURE

    def _broadcast(self, lhs: BaseTensorType, rhs: BaseTensorType, element: Type) -> BaseTensorType:
        require_one_element([lhs, rhs], "operands")
        return broadcast_type(lhs, rhs, element, self.broadcast_dimensions)


class BroadcastBinaryOp(BroadcastingOp[TensorT]):
    lhs: Value[TensorT]
    rhs: Value[TensorT]

    def infer_type(self) -> BaseTensorType:
        return self._broadcast(self.lhs.type, self.rhs.type, self.lhs.type.element_type)


class BroadcastAddOp(BroadcastBinaryOp[AnyTensor], name="chlo.broadcast_add"): ...


class BroadcastAndOp(BroadcastBinaryOp[Bits], name="chlo.broadcast_and"): ...


class BroadcastAtan2Op(BroadcastBinaryOp[AnyTensor], name="chlo.broadcast_atan2"): ...


class BroadcastDivOp(BroadcastBinaryOp[AnyTensor], name="chlo.broadcast_divide"): ...


class BroadcastMaxOp(BroadcastBinaryOp[AnyTensor], name="chlo.broadcast_maximum"): ...


class BroadcastMinOp(BroadcastBinaryOp[AnyTensor], name="chlo.broadcast_minimum"): ...


class BroadcastMulOp(BroadcastBinaryOp[AnyTensor], name="chlo.broadcast_multiply"): ...


class BroadcastNextAfterOp(BroadcastBinaryOp[AnyTensor], name="chlo.broadcast_next_after"): ...


class BroadcastOrOp(BroadcastBinaryOp[Bits], name="chlo.broadcast_or"): ...


class BroadcastPolygammaOp(BroadcastBinaryOp[AnyTensor], name="chlo.broadcast_polygamma"): ...


class BroadcastPowOp(BroadcastBinaryOp[AnyTensor], name="chlo.broadcast_power"): ...


class BroadcastRemOp(BroadcastBinaryOp[AnyTensor], name="chlo.broadcast_remainder"): ...


class BroadcastShiftLeftOp(BroadcastBinaryOp[AnyTensor], name="chlo.broadcast_shift_left"): ...


class BroadcastShiftRightArithmeticOp(
    BroadcastBinaryOp[AnyTensor], name="chlo.broadcast_shift_right_arithmetic"
): ...


class BroadcastShiftRightLogicalOp(
    BroadcastBinaryOp[AnyTensor], name="chlo.broadcast_shift_right_logical"
): ...


class BroadcastSubOp(BroadcastBinaryOp[AnyTensor], name="chlo.broadcast_subtract"): ...


class BroadcastXorOp(BroadcastBinaryOp[Bits], name="chlo.broadcast_xor"): ...


class BroadcastZetaOp(BroadcastBinaryOp[Floats], name="chlo.broadcast_zeta"): ...


class BroadcastComplexOp(BroadcastingOp[Complexes], name="chlo.broadcast_complex"):
    lhs: Value[Floats]
    rhs: Value[Floats]

    def infer_type(self) -> BaseTensorType:
        return self._broadcast(
            self.lhs.type, self.rhs.type, ComplexType(self.lhs.type.element_type)
        )


class BroadcastCompareOp(BroadcastingOp[Bools], name="chlo.broadcast_compare"):
    lhs: Value[AnyTensor]
    rhs: Value[AnyTensor]
    direction: ComparisonDirection = field(name="comparison_direction")
    compare_type: ComparisonType | None = None

    def infer_type(self) -> BaseTensorType:
        return self._broadcast(self.lhs.type, self.rhs.type, i1)


class BroadcastSelectOp(TensorOp[AnyTensor], PureIfStatic, name="chlo.broadcast_select"):
    pred: Value[BoolTensor]
    on_true: Value[AnyTensor]
    on_false: Value[AnyTensor]

    assembly_format = "$pred `,` $on_true `,` $on_false" + SIGNATURE

    def accepts_type(self, inferred: Type, actual: Type) -> bool:
        return only_shapes_agree(inferred, actual)

    def infer_type(self) -> BaseTensorType:
        choices, element = types_of([self.on_true, self.on_false]), self.on_true.type.element_type
        require_one_element(choices, "on_true and on_false", exact=True)
        return broadcast_type(
            broadcast_type(choices[0], choices[1], element), self.pred.type, element
        )
