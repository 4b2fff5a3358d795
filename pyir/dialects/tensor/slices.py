"""Ops that take or replace a strided part of a tensor, and ops that change its shape."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Annotated, Any, Self

from pyir.dialects.builtin import BaseTensorType, Signless, TensorType
from pyir.dialects.common.indexing import Mixed, shape_of, split_mixed
from pyir.dialects.common.shaped import (
    RESHAPE_FORMAT,
    WINDOW_FORMAT,
    Collapse,
    Expand,
    Groups,
    Sourced,
    Window,
    check_same_elements,
    check_shape_operand,
    collapsed_shape,
    dropped_positions,
    has_rank_one,
    without,
)
from pyir.dialects.common.structured import ParallelCombining
from pyir.ir import INFERRED, HasParent, Op, Pure, Value, VerifyError, field, require

from .ops import TensorT


def _dropped(window: Window, part: TensorType) -> list[int]:
    shape = shape_of(window.static_sizes)
    dropped = dropped_positions(shape, part.shape, shape)
    if dropped is None:
        raise VerifyError(f"expected '{part.with_shape(shape)}' or fewer 1s in it, not '{part}'")
    return dropped


def _check_slice(window: Window, part: TensorType, whole: TensorType) -> None:
    window.check_within(whole)
    check_same_elements(part, whole)
    _dropped(window, part)


class ExtractSliceOp(Op[TensorType], Window, Pure, name="tensor.extract_slice"):
    """A strided part of a tensor. Its type may leave out dimensions of size 1."""

    source: Value[TensorType]
    type: TensorType

    assembly_format = f"$source {WINDOW_FORMAT} `to` type($result)"
    result_name = "extracted_slice"

    @classmethod
    def of(
        cls,
        source: Value[Any],
        offsets: Sequence[Mixed],
        sizes: Sequence[Mixed],
        strides: Sequence[Mixed] | None = None,
        *,
        dropped: Sequence[int] = (),
    ) -> Self:
        """`dropped` lists the dimensions of size 1 that the result leaves out."""
        type = source.type.with_shape(without(shape_of(sizes), dropped))
        return cls(source, type=type, **cls.window_fields(offsets, sizes, strides))

    @property
    def dropped(self) -> list[int]:
        """The dimensions of the source that the result leaves out."""
        return _dropped(self, self.type)

    def check_types(self) -> None:
        _check_slice(self, self.type, self.source.type)


class _Into(Sourced):
    dest: Value[TensorType]


class Insertion(Window, _Into):
    """Puts `source`, whose type may leave out dimensions of size 1, into a part of `dest`."""

    source: Value[TensorType]

    assembly_format = f"$source `into` $dest {WINDOW_FORMAT} `into` type($dest)"

    @classmethod
    def of(
        cls,
        source: Value[Any],
        dest: Value[Any],
        offsets: Sequence[Mixed],
        sizes: Sequence[Mixed],
        strides: Sequence[Mixed] | None = None,
    ) -> Self:
        return cls(source, dest, **cls.window_fields(offsets, sizes, strides))

    @property
    def dropped(self) -> list[int]:
        """The dimensions of `dest` that the source leaves out."""
        return _dropped(self, self.source.type)

    def check_types(self) -> None:
        _check_slice(self, self.source.type, self.dest.type)


class InsertSliceOp(Op[TensorT], Insertion, Pure, name="tensor.insert_slice"):
    """`dest` with a strided part replaced."""

    dest: Value[TensorT]

    result_name = "inserted_slice"


class ParallelInsertSliceOp(
    Insertion, ParallelCombining, HasParent, name="tensor.parallel_insert_slice"
):
    """Gives one thread's part of a result of `scf.forall`."""

    parent_names = ("scf.forall.in_parallel",)


class ReshapeOp(Op[BaseTensorType], Pure, name="tensor.reshape"):
    """The same elements, in the shape that another tensor holds."""

    source: Value[BaseTensorType]
    shape: Value[Annotated[TensorType[Signless], has_rank_one]]
    type: BaseTensorType

    assembly_format = RESHAPE_FORMAT
    result_name = "reshape"

    def check_types(self) -> None:
        source, result = self.source.type, self.type
        check_same_elements(source, result)
        if source.has_static_shape and result.has_static_shape:
            require(source.element_count == result.element_count, "must keep the element count")
        check_shape_operand(self.shape.type, result)


class ExpandShapeOp(Op[TensorType], Expand, Pure, name="tensor.expand_shape"):
    """Splits each dimension into a group of dimensions."""

    source: Value[TensorType] = field(name="src")
    type: TensorType

    result_name = "expanded"

    @classmethod
    def of(cls, source: Value[Any], groups: Groups, sizes: Sequence[Mixed]) -> Self:
        return cls(source, groups, *split_mixed(sizes), source.type.with_shape(shape_of(sizes)))

    def check_types(self) -> None:
        self.check_sizes(self.type)
        self.check_groups(self.source.type, self.type)


class CollapseShapeOp(Op[TensorType], Collapse, Pure, name="tensor.collapse_shape"):
    """Joins each group of dimensions into one."""

    source: Value[TensorType] = field(name="src")
    type: TensorType = INFERRED

    result_name = "collapsed"

    def infer_type(self) -> TensorType:
        source = self.source.type
        return source.with_shape(collapsed_shape(source.shape, self.reassociation))

    def accepts_type(self, inferred: Any, actual: Any) -> bool:
        return inferred.shape == actual.shape

    def check_types(self) -> None:
        self.check_groups(self.type, self.source.type)
