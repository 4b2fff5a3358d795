"""Runs a region that takes scalars over whole arrays."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from pyir.dialects import stablehlo as hlo
from pyir.dialects.builtin import CallLike, TensorType
from pyir.interpreter import Array, CannotRun, Frame, has_poison
from pyir.ir import Operation, Region, Terminator, Value, isa

from .elements import quantization, recast, stored_dtype

_POINTWISE = (
    hlo.ElementwiseOp,
    hlo.SelectOp,
    hlo.ClampOp,
    hlo.ConstantOp,
    hlo.BitcastConvertOp,
    hlo.BroadcastInDimOp,
    hlo.ReshapeOp,
    Terminator,
)
"""Where all their types are scalars, the rules of these ops take arrays of any shape."""


def _is_scalar(value: Value) -> bool:
    return isa(value.type, TensorType) and not value.type.rank


def _is_pointwise(region: Region, callers: Sequence[Region] = ()) -> bool:
    def is_pointwise(op: Operation) -> bool:
        if not all(map(_is_scalar, (*op.operands, *op.results))):
            return False
        if isinstance(op, CallLike):
            callee = op.resolve_callee()
            return callee is not None and _is_pointwise(callee.body, [*callers, region])
        return isinstance(op, _POINTWISE)

    return region not in callers and region.has_one_block and all(map(is_pointwise, region.ops))


class Body:
    """A region as a function from arrays, which broadcast, to a list of arrays of their shape."""

    def __init__(self, region: Region, frame: Frame) -> None:
        if not all(map(_is_scalar, region.arguments)):
            raise CannotRun("its body does not take scalars")
        self.region, self.frame = region, frame
        self.is_pointwise = _is_pointwise(region)
        last = region.entry.last_op
        self.returned: Sequence[Value] = last.operands if last else ()

    def __call__(self, *arguments: Array) -> list[Array]:
        shapes = {argument.shape for argument in arguments}
        shape = shapes.pop() if len(shapes) == 1 else np.broadcast_shapes(*shapes)
        if self.is_pointwise:
            found = self._run(arguments)
            return [x if x.shape == shape else np.broadcast_to(x, shape) for x in found]
        results = [np.empty(shape, stored_dtype(value.type)) for value in self.returned]
        whole = [np.broadcast_to(argument, shape) for argument in arguments]
        for at in np.ndindex(*shape):
            for result, scalar in zip(results, self._run([x[(*at, ...)] for x in whole])):
                result[at] = scalar
        return results

    def _run(self, arguments: Sequence[Array]) -> Sequence[Array]:
        results = self.frame.run(self.region, arguments)
        if any(map(has_poison, results)):
            raise CannotRun("its body returns poison")
        return results

    def promote(self, arrays: Sequence[Array], values: Sequence[Value]) -> list[Array]:
        """The data of `values` in the types that the body takes, which may be wider."""
        taken = self.region.arguments
        return [recast(x, value.type, to.type) for x, value, to in zip(arrays, values, taken)]

    @property
    def applied_op(self) -> Operation | None:
        """The op that the body applies to its unquantized arguments, if that is all it does."""
        op, *others = self.region.ops
        is_all = len(others) == 1 and [*self.returned] == [*op.results]
        is_plain = [*op.operands] == [*self.region.arguments]
        return op if is_all and is_plain and not quantization(op.operands[0].type) else None
