"""Which values may stand for the dimensions and symbols of a map."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, ClassVar

from pyir.dialects.builtin import (
    DYNAMIC,
    AffineMap,
    Const,
    FunctionLike,
    IntegerSet,
    ModuleOp,
    index,
)
from pyir.dialects.common.indexing import constant_of
from pyir.ir import Argument, Operation, Value, VerifyError, is_effect_free

_Needs = Sequence[Value] | None
"""The values on whose validity that of another rests; None if it is invalid regardless."""


class AffineScope(Operation):
    """Values defined directly in its regions are symbols, as they are in functions and modules."""


class AffineLoop(Operation):
    """Its leading block arguments are dimensions."""

    counter_count: ClassVar[int | None] = None
    """How many; None stands for all."""


class IndexArithmetic(Operation):
    """Its results are dimensions if all its operands are."""


def is_symbol(value: Value) -> bool:
    """Whether `value` is an index that stays the same throughout its affine scope."""
    return _holds(value, _symbol_needs)


def is_dimension(value: Value) -> bool:
    """Whether `value` is an affine function of induction variables and symbols."""
    return _holds(value, _dimension_needs)


def check_inputs(map: AffineMap | IntegerSet, operands: Sequence[Value]) -> None:
    check_input_count(map, operands)
    for position, operand in enumerate(operands):
        if position >= map.dim_count and not is_symbol(operand):
            raise VerifyError("operand cannot be used as a symbol")
        if position < map.dim_count and not is_dimension(operand):
            raise VerifyError("operand cannot be used as a dimension id")


def check_input_count(map: AffineMap | IntegerSet, operands: Sequence[Value]) -> None:
    if len(operands) != map.input_count:
        raise VerifyError(f"has {len(operands)} operands for {map.input_count} inputs of its map")


def _holds(value: Value, needs: Callable[[Value], _Needs]) -> bool:
    pending, seen = [value], {value}
    for value in pending:
        if value.type is not index or (sources := needs(value)) is None:
            return False
        if sources:
            pending += [source for source in sources if source not in seen]
            seen.update(sources)
    return True


def _is_top_level(value: Value) -> bool:
    """Whether `value` is defined directly in an affine scope."""
    block = value.defining_block
    return block is not None and isinstance(block.parent, (FunctionLike, ModuleOp, AffineScope))


def _symbol_needs(value: Value) -> _Needs:
    if _is_top_level(value) or isinstance(value, Const):
        return ()
    op = value.producer
    if op is None:
        return None
    if op.name in ("memref.dim", "tensor.dim"):
        return _size_needs(*op.operands)
    return op.operands if op.is_speculatable() and is_effect_free(op) else None


def _size_needs(shaped: Value[Any], dimension: Value) -> _Needs:
    if _is_top_level(shaped):
        return ()
    maker: Any = shaped.producer
    while maker and maker.name == "memref.cast" and maker.operands[0].type.has_rank:
        maker = maker.operands[0].producer
    if not maker or maker.name not in ("memref.alloc", "memref.view", "memref.subview"):
        return None
    shape: Sequence[int] = maker.type.shape
    position = constant_of(dimension)
    if position is None or not 0 <= position < len(shape):
        return None
    if shape[position] != DYNAMIC:
        return ()
    return [maker.dynamic_sizes[shape[:position].count(DYNAMIC)]]


def _dimension_needs(value: Value) -> _Needs:
    if isinstance(value, Argument) and isinstance(loop := value.owner.parent, AffineLoop):
        return () if value in value.owner.arguments[: loop.counter_count] else None
    if isinstance(op := value.producer, IndexArithmetic) and not _is_top_level(value):
        return op.operands
    return () if is_symbol(value) else None
