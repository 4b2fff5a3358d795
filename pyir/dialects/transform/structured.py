"""The extension for finding, tiling and generalizing ops."""

from __future__ import annotations

from collections.abc import Sequence
from enum import Enum
from typing import Any

from pyir.dialects import linalg
from pyir.dialects.builtin import (
    DictionaryAttr,
    IntegerAttr,
    enum_syntax,
    i32,
    index,
    stored_properties,
)
from pyir.dialects.common.indexing import Mixed, MixedList, StaticIndices, check_mixed, join_mixed
from pyir.ir import (
    KW_ONLY,
    Loop,
    Op,
    Operation,
    Result,
    Type,
    Value,
    VerifyError,
    field,
    isa,
    require,
    result,
    types_of,
)

from .base import SIGNATURE, ApplyToEach, Inspection, Results, TransformOp
from .state import TransformState
from .tiling import Tiler, tile
from .types import ConsumedHandle, OpHandle, OpHandleType, ParamHandleType


def generalize(op: linalg.Structured) -> linalg.Structured:
    """Replaces a named op with the `linalg.generic` that does the same, and returns that."""
    if isinstance(op, linalg.GenericOp):
        return op
    op.replace_with(generic := op.generalized())
    return generic


@enum_syntax(stored_as=i32)
class Interface(Enum):
    LINALG = "LinalgOp"
    TILING = "TilingInterface"
    LOOP = "LoopLikeInterface"

    def includes(self, op: Operation) -> bool:
        if self is Interface.TILING:
            return Tiler.of(op) is not None
        return isinstance(op, Loop if self is Interface.LOOP else linalg.Structured)


class MatchOp(Op[OpHandleType], Inspection, name="transform.structured.match"):
    """The ops that meet all conditions, among the one target and all in it, inner ones first."""

    target: OpHandle
    type: OpHandleType
    _: KW_ONLY
    ops: Sequence[str] | None = None
    interface: Interface | None = None
    op_attrs: DictionaryAttr | None = None
    filter_result_type: Type | None = None
    filter_operand_types: Sequence[Type] | None = None
    """The type of each operand, or one type for all."""

    assembly_format = f"""(`ops` `{{` $ops^ `}}`)? (`interface` `{{` $interface^ `}}`)?
        (`attributes` $op_attrs^)? (`filter_result_type` `=` $filter_result_type^)?
        (`filter_operand_types` `=` $filter_operand_types^)? `in` $target {SIGNATURE}"""

    def _accepts(self, op: Operation) -> bool:
        if self.ops is not None and op.name not in self.ops:
            return False
        if self.interface and not self.interface.includes(op):
            return False
        if self.op_attrs:
            held = {**stored_properties(op), **op.attributes}
            if any(held.get(name) is not value for name, value in self.op_attrs.items()):
                return False
        if self.filter_result_type and tuple(op.result_types) != (self.filter_result_type,):
            return False
        wanted, actual = self.filter_operand_types, types_of(op.operands)
        if wanted is None or len(wanted) == 1:
            return wanted is None or set(actual) <= set(wanted)
        if len(wanted) != len(actual):
            raise self.definite("filter_operand_types needs one type, or one for each operand", op)
        return actual == wanted

    def apply(self, state: TransformState) -> Results:
        roots = state.ops(self.target)
        if len(roots) != 1:
            raise self.definite("requires exactly one target handle")
        return [list(filter(self._accepts, roots[0].walk(post_order=True)))]


class GeneralizeOp(Op[OpHandleType], ApplyToEach, name="transform.structured.generalize"):
    """Turns each linalg op into a `linalg.generic`."""

    target: ConsumedHandle
    type: OpHandleType

    assembly_format = f"$target {SIGNATURE}"

    def apply_to(self, op: linalg.Structured, /) -> Operation:
        return generalize(op)


TileSizes = MixedList(scalable=True)


class TileUsingForOp(TransformOp, name="transform.structured.tile_using_for"):
    """Tiles each target with a loop for each size that is not 0.

    A size that is a parameter or a handle has an integer, or an op with an index, for each target.
    """

    target: ConsumedHandle
    dynamic_sizes: Sequence[Value[OpHandleType | ParamHandleType]]
    static_sizes: StaticIndices | None
    result_types: Sequence[OpHandleType]
    _: KW_ONLY
    interchange: Sequence[int] | None = field(default=None, implied=())
    scalable_sizes: Sequence[bool] | None = None
    tiled_linalg_op: Result[OpHandleType] = result()
    loops: Sequence[Result[OpHandleType]] = result()

    assembly_format = f"""
        $target `tile_sizes` custom<TileSizes>($dynamic_sizes, $static_sizes, $scalable_sizes)
        (`interchange` `=` $interchange^)? {SIGNATURE}"""

    def check_types(self) -> None:
        sizes = self.static_sizes or ()
        check_mixed("size", self.dynamic_sizes, sizes)
        is_flagged = len(self.scalable_sizes or ()) == len(sizes)
        require(is_flagged, "expected as many scalable flags as sizes")
        if (wanted := len(sizes) - sizes.count(0)) != len(self.loops):
            raise VerifyError(
                f"expected number of loops to tile ({wanted}) to match number of `loops` results "
                f"({len(self.loops)})"
            )

    def _size(self, payload: Any) -> Mixed:
        if isa(payload, IntegerAttr):
            return payload.value
        if isinstance(payload, Operation) and tuple(payload.result_types) == (index,):
            return payload.result
        raise self.silenceable(
            "expected sizes to be integers, or ops with a single index-type result"
        )

    def apply(self, state: TransformState) -> Results:
        if any(self.scalable_sizes or ()):
            raise self.definite("scalable sizes need the vector dialect, which pyir does not have")
        targets = state.ops(self.target)
        columns = [list(map(self._size, state[handle])) for handle in self.dynamic_sizes]
        for column in columns:
            if len(column) != len(targets):
                raise self.silenceable(
                    f"expected as many dynamic sizes ({len(column)}) as target ops ({len(targets)})"
                )
        results: list[list[Operation]] = [[] for _ in self.results]
        for target, *dynamic in zip(targets, *columns):
            sizes = join_mixed(dynamic, self.static_sizes or ())
            try:
                if target.is_erased:
                    raise VerifyError("a target was within an earlier one, and has gone with it")
                tiled, loops = tile(target, sizes, self.interchange or ())
            except VerifyError as error:
                raise self.silenceable(error.message, target) from None
            for handle, op in zip(results, [tiled, *loops]):
                handle.append(op)
        return results
