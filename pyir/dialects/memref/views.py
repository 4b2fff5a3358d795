"""Ops that see the same memory under another type, and ops that ask about a memref."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Any, Self

from pyir.dialects.builtin import (
    DYNAMIC,
    I32,
    AffineDim,
    AffineMap,
    BaseMemRefType,
    Directive,
    IndexType,
    MemRefType,
    Signless,
    are_compatible_shapes,
    i8,
    index,
)
from pyir.dialects.common.indexing import (
    Indices,
    Mixed,
    known_sizes,
    shape_of,
    sizes_of,
    split_mixed,
)
from pyir.dialects.common.shaped import (
    CAST_FORMAT,
    RESHAPE_FORMAT,
    WINDOW_FORMAT,
    Collapse,
    Dim,
    Expand,
    Groups,
    Window,
    check_dynamic_sizes,
    check_same_elements,
    check_shape_operand,
    dropped_positions,
    has_rank_one,
)
from pyir.ir import (
    INFERRED,
    Effect,
    EffectKind,
    Op,
    Pure,
    Result,
    Type,
    TypeVar,
    Value,
    VerifyError,
    field,
    require,
    result,
    types_of,
)

from .layouts import (
    StridedMemRef,
    collapsed_type,
    expanded_type,
    has_identity_layout,
    layout_of,
    may_equal,
    strided,
    subview_type,
    transposed_type,
)
from .storage import FlatMemRef, check_same_space, is_power_of_two

if TYPE_CHECKING:
    from pyir.parser import Parser
    from pyir.printer import Printer

MemRefT = TypeVar("MemRefT", bound=MemRefType, covariant=True, default=MemRefType)


def can_cast(source: BaseMemRefType, target: BaseMemRefType) -> bool:
    """Whether one memref could have both types."""
    spaces = {getattr(type, "memory_space", None) for type in (source, target)}
    if source.element_type is not target.element_type or len(spaces) > 1:
        return False
    if not (isinstance(source, MemRefType) and isinstance(target, MemRefType)):
        return source.has_rank or target.has_rank
    if not are_compatible_shapes([source, target]):
        return False
    if source.layout is target.layout:
        return True
    ours, theirs = source.strides_and_offset(), target.strides_and_offset()
    if not (ours and theirs):
        return False
    return may_equal(ours[1], theirs[1]) and all(map(may_equal, ours[0], theirs[0]))


class CastOp(Op[BaseMemRefType], Pure, name="memref.cast"):
    """Forgets or asserts a rank, sizes, strides or an offset."""

    source: Value[BaseMemRefType]
    type: BaseMemRefType

    assembly_format = CAST_FORMAT
    result_name = "cast"

    def check_types(self) -> None:
        if not can_cast(self.source.type, self.type):
            raise VerifyError(f"types '{self.source.type}' and '{self.type}' are cast incompatible")


class MemorySpaceCastOp(Op[BaseMemRefType], Pure, name="memref.memory_space_cast"):
    """The same memory, as it is addressed from another memory space."""

    source: Value[BaseMemRefType]
    type: BaseMemRefType

    assembly_format = CAST_FORMAT
    result_name = "memspacecast"

    def check_types(self) -> None:
        source, target = (type.replace(memory_space=None) for type in (self.source.type, self.type))
        require(source is target, "may change nothing but the memory space")


class AssumeAlignmentOp(Op[MemRefT], Pure, name="memref.assume_alignment"):
    """The same memref, with a promise that its buffer is aligned to so many bytes."""

    memref: Value[MemRefT]
    alignment: Annotated[I32, is_power_of_two, "a positive power of two"]

    assembly_format = "$memref `,` $alignment attr-dict `:` type($memref)"
    result_name = "assume_align"


class DistinctObjectsOp(Pure, name="memref.distinct_objects"):
    """The same memrefs, with a promise that no two of them overlap."""

    memrefs: Sequence[Value[MemRefType]] = field(name="operands")
    outputs: Sequence[Result[MemRefType]] = result()

    assembly_format = "$memrefs attr-dict `:` type($memrefs)"

    def infer_types(self) -> Sequence[Type]:
        return types_of(self.memrefs)

    def check_types(self) -> None:
        require(len(self.memrefs) > 0, "expected at least one operand")


class SubViewOp(Op[MemRefType], Window, Pure, name="memref.subview"):
    """A strided part of a memref. Its type may leave out dimensions of size 1."""

    source: Value[StridedMemRef]
    type: StridedMemRef

    assembly_format = f"$source {WINDOW_FORMAT} `to` type($result)"
    result_name = "subview"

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
        strides = [1] * len(sizes) if strides is None else strides
        type = subview_type(source.type, offsets, sizes, strides, dropped)
        return cls(source, type=type, **cls.window_fields(offsets, sizes, strides))

    @property
    def dropped(self) -> list[int]:
        """The dimensions of the source that the result leaves out."""
        full, own = subview_type(self.source.type, *self.window), self.type
        if dropped_positions(full.shape, own.shape, full.shape) is None:
            raise VerifyError(f"expected '{full}' or fewer 1s in it (mismatch of result sizes)")
        (strides, offset), (own_strides, own_offset) = layout_of(full), layout_of(own)
        dimensions = [*zip(full.shape, strides)], [*zip(own.shape, own_strides)]
        dropped = dropped_positions(*dimensions, full.shape)
        if dropped is None or offset != own_offset:
            raise VerifyError(f"expected '{full}' or fewer 1s in it (mismatch of result layout)")
        return dropped

    def check_types(self) -> None:
        source = self.source.type
        self.check_counts(source.rank, source.rank)
        check_same_space(source, self.type)
        check_same_elements(source, self.type)
        _ = self.dropped
        self.check_within(source)


class ReinterpretCastOp(Op[MemRefType], Window, Pure, name="memref.reinterpret_cast"):
    """The buffer behind a memref, under a new offset, new sizes and new strides."""

    source: Value[BaseMemRefType]
    type: StridedMemRef

    assembly_format = """
        $source `to` `offset` `` `:` custom<IndexList>($offsets, $static_offsets)
        `` `,` `sizes` `` `:` custom<IndexList>($sizes, $static_sizes)
        `` `,` `strides` `` `:` custom<IndexList>($strides, $static_strides)
        attr-dict `:` type($source) `to` type($result)
    """
    result_name = "reinterpret_cast"

    @classmethod
    def of(
        cls, source: Value[Any], offset: Mixed, sizes: Sequence[Mixed], strides: Sequence[Mixed]
    ) -> Self:
        like = MemRefType(source.type.element_type, (), None, source.type.memory_space)
        start, *steps = split_mixed([offset, *strides])[1]
        type = strided(like, shape_of(sizes), steps, start)
        return cls(source, type=type, **cls.window_fields([offset], sizes, strides))

    def check_types(self) -> None:
        self.check_counts(1, self.type.rank)
        check_same_space(self.source.type, self.type)
        check_same_elements(self.source.type, self.type)
        strides, offset = layout_of(self.type)
        sizes = known_sizes(self.type.shape)
        for what, claimed, given in (
            ("sizes", sizes, self.static_sizes),
            ("offset", [offset], self.static_offsets),
            ("strides", strides, self.static_strides),
        ):
            fits = all(ours in (None, theirs) for ours, theirs in zip(claimed, given))
            require(fits, f"has a result type that does not match its {what}")


class ViewOp(Op[MemRefType], Pure, name="memref.view"):
    """Sees a buffer of bytes, from `byte_shift` on, as a memref of any element type."""

    source: Value[FlatMemRef]
    byte_shift: Value[IndexType]
    dynamic_sizes: Indices = field(name="sizes")
    type: Annotated[MemRefType, has_identity_layout]

    assembly_format = """
        $source `[` $byte_shift `]` `` `[` $sizes `]` attr-dict `:` type($source) `to` type($result)
    """
    result_name = "view"

    @property
    def sizes(self) -> list[Mixed]:
        return sizes_of(self.type.shape, self.dynamic_sizes)

    def check_types(self) -> None:
        require(self.source.type.element_type is i8, "needs a source with elements of type i8")
        check_same_space(self.source.type, self.type)
        check_dynamic_sizes(self.dynamic_sizes, self.type)


class ReshapeOp(Op[BaseMemRefType], Pure, name="memref.reshape"):
    """The same elements, in the shape that another memref holds."""

    source: Value[BaseMemRefType]
    shape: Value[Annotated[MemRefType[Signless], has_rank_one]]
    type: BaseMemRefType

    assembly_format = RESHAPE_FORMAT
    result_name = "reshape"

    def effects(self) -> Sequence[Effect]:
        return (Effect(EffectKind.READ, self.shape),)

    def check_types(self) -> None:
        check_same_elements(self.source.type, self.type)
        for type in (self.source.type, self.type):
            is_plain = not isinstance(type, MemRefType) or has_identity_layout(type)
            require(is_plain, f"needs the identity layout, which '{type}' lacks")
        check_shape_operand(self.shape.type, self.type)


class ExpandShapeOp(Op[MemRefType], Expand, Pure, name="memref.expand_shape"):
    """Splits each dimension into a group of dimensions."""

    source: Value[StridedMemRef] = field(name="src")
    type: StridedMemRef

    result_name = "expand_shape"

    @classmethod
    def of(cls, source: Value[Any], groups: Groups, sizes: Sequence[Mixed]) -> Self:
        type = expanded_type(source.type, groups, shape_of(sizes))
        return cls(source, groups, *split_mixed(sizes), type)

    def check_types(self) -> None:
        self.check_groups(self.source.type, self.type)
        wanted = expanded_type(self.source.type, self.reassociation, self.type.shape)
        require(self.type is wanted, f"expected expanded type to be '{wanted}'")
        self.check_sizes(self.type)
        fits = all(
            own in (DYNAMIC, given) for own, given in zip(self.type.shape, self.static_sizes)
        )
        require(fits, "has a result type that does not match its output shape")


class CollapseShapeOp(Op[MemRefType], Collapse, Pure, name="memref.collapse_shape"):
    """Joins each group of dimensions into one."""

    source: Value[StridedMemRef] = field(name="src")
    type: StridedMemRef = INFERRED

    result_name = "collapse_shape"

    def infer_type(self) -> MemRefType:
        type = collapsed_type(self.source.type, self.reassociation)
        if type is None:
            raise VerifyError("cannot collapse dimensions that are not contiguous")
        return type

    def check_types(self) -> None:
        self.check_groups(self.type, self.source.type)


class BareMap(Directive):
    """An affine map without the `affine_map<...>` around it."""

    def parse(self, parser: Parser) -> AffineMap:
        dims = parser.delimited("(", ")", parser.keyword)
        parser.expect("->")
        at, results = parser.offset(), parser.delimited("(", ")", parser.keyword)
        if not set(results) <= set(dims):
            raise parser.error("use of undeclared identifier", at)
        return AffineMap(len(dims), 0, [AffineDim(dims.index(name)) for name in results])

    def spell(self, printer: Printer, map: AffineMap) -> str:
        return str(map).removeprefix("affine_map<").removesuffix(">")


class TransposeOp(Op[MemRefType], Pure, name="memref.transpose"):
    """Reorders the dimensions, and moves no element."""

    source: Value[StridedMemRef] = field(name="in")
    permutation: AffineMap
    type: StridedMemRef = INFERRED

    assembly_format = """
        $source custom<BareMap>($permutation) attr-dict `:` type($source) `to` type($result)
    """
    result_name = "transpose"

    def infer_type(self) -> MemRefType:
        source, map = self.source.type, self.permutation
        fits = map.is_permutation and map.dim_count == source.rank
        require(fits, f"expected a permutation of {source.rank} dimensions")
        return transposed_type(source, map.evaluate(range(source.rank)))

    def accepts_type(self, inferred: Any, actual: Any) -> bool:
        return inferred is strided(actual, actual.shape, *layout_of(actual))


class DimOp(Dim, name="memref.dim"):
    """The size of one dimension."""

    source: Value[BaseMemRefType]


class RankOp(Op[IndexType], Pure, name="memref.rank"):
    """The number of dimensions."""

    memref: Value[BaseMemRefType]

    assembly_format = "$memref attr-dict `:` type($memref)"


class ExtractAlignedPointerAsIndexOp(
    Op[IndexType], Pure, name="memref.extract_aligned_pointer_as_index"
):
    """The address of the buffer behind a memref, before its offset is added."""

    source: Value[BaseMemRefType]

    assembly_format = "$source `:` type($source) `->` type(results) attr-dict"
    result_name = "intptr"


class ExtractStridedMetadataOp(Pure, name="memref.extract_strided_metadata"):
    """The parts from which `memref.reinterpret_cast` would make the source again."""

    source: Value[StridedMemRef]
    base_buffer: Result[MemRefType] = result()
    offset: Result[IndexType] = result()
    sizes: Sequence[Result[IndexType]] = result()
    strides: Sequence[Result[IndexType]] = result()

    assembly_format = "$source `:` type($source) `->` type(results) attr-dict"
    equal_variadic_sizes = True

    def infer_types(self) -> Sequence[Type]:
        source = self.source.type
        return source.replace(shape=(), layout=None), *[index] * (1 + 2 * source.rank)
