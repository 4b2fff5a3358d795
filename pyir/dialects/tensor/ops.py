"""Ops that make tensors, convert them, and read or replace their elements."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import Annotated, Any, Self, TypeAlias

from pyir.dialects.builtin import (
    DYNAMIC,
    BaseTensorType,
    ElemT,
    FloatType,
    IndexType,
    IntegerType,
    Signless,
    TensorType,
    Unit,
    are_compatible_shapes,
    index,
)
from pyir.dialects.common.indexing import (
    Indices,
    Mixed,
    MixedList,
    StaticIndices,
    check_mixed,
    join_mixed,
    mixed_fields,
    shape_of,
    sizes_of,
    split_mixed,
)
from pyir.dialects.common.shaped import (
    CAST_FORMAT,
    Dim,
    check_dynamic_sizes,
    check_same_elements,
    check_subscripts,
    has_static_shape,
    without,
)
from pyir.ir import (
    INFERRED,
    Block,
    HasParent,
    Op,
    Pure,
    RecursiveEffects,
    Region,
    ReturnLike,
    SingleBlock,
    Type,
    TypeVar,
    Value,
    VerifyError,
    field,
    require,
    types_of,
)

Amounts = MixedList()
TensorT = TypeVar("TensorT", bound=TensorType, covariant=True, default=TensorType)
NumberTensor: TypeAlias = BaseTensorType[IntegerType | FloatType]


def can_cast(source: BaseTensorType, target: BaseTensorType) -> bool:
    """Whether one tensor could have both types."""
    return source.element_type is target.element_type and are_compatible_shapes([source, target])


class CastOp(Op[BaseTensorType], Pure, name="tensor.cast"):
    """Forgets or asserts a rank or sizes."""

    source: Value[BaseTensorType]
    type: BaseTensorType

    assembly_format = CAST_FORMAT
    result_name = "cast"

    def check_types(self) -> None:
        if not can_cast(self.source.type, self.type):
            raise VerifyError(f"types '{self.source.type}' and '{self.type}' are cast incompatible")


class BitcastOp(Op[NumberTensor], Pure, name="tensor.bitcast"):
    """Reads the bits of each element as another type of the same width."""

    source: Value[NumberTensor]
    type: NumberTensor

    assembly_format = CAST_FORMAT

    def check_types(self) -> None:
        source, target = self.source.type, self.type
        same_width = source.element_type.width == target.element_type.width
        if not (same_width and are_compatible_shapes([source, target])):
            raise VerifyError(f"types '{source}' and '{target}' are cast incompatible")


class DimOp(Dim, name="tensor.dim"):
    """The size of one dimension."""

    source: Value[BaseTensorType]


class RankOp(Op[IndexType], Pure, name="tensor.rank"):
    """The number of dimensions."""

    tensor: Value[BaseTensorType]

    assembly_format = "$tensor attr-dict `:` type($tensor)"
    result_name = "rank"


class ExtractOp(Op[ElemT], Pure, name="tensor.extract"):
    """One element."""

    tensor: Value[TensorType[ElemT]]
    indices: Indices = ()

    assembly_format = "$tensor `[` $indices `]` attr-dict `:` type($tensor)"
    result_name = "extracted"

    def check_types(self) -> None:
        check_subscripts(self.indices, self.tensor.type)


class InsertOp(Op[TensorT], Pure, name="tensor.insert"):
    """`dest` with one element replaced."""

    scalar: Value
    dest: Value[TensorT]
    indices: Indices = ()

    assembly_format = "$scalar `into` $dest `[` $indices `]` attr-dict `:` type($dest)"
    result_name = "inserted"

    @staticmethod
    def type_of_scalar(dest: Type) -> Type:
        return _tensor(dest).element_type

    def check_types(self) -> None:
        _check_element(self.scalar.type, self.type)
        check_subscripts(self.indices, self.type)


def _tensor(type: Any) -> TensorType:
    require(isinstance(type, TensorType), f"needs a ranked tensor, not '{type}'")
    return type


def _check_element(element: Type, tensor: TensorType) -> None:
    if element is not tensor.element_type:
        raise VerifyError(f"cannot put an element of type '{element}' in '{tensor}'")


class Sized(Op[TensorType]):
    """Takes one operand for each `?` in its type."""

    dynamic_sizes: Indices
    type: TensorType

    @property
    def sizes(self) -> list[Mixed]:
        return sizes_of(self.type.shape, self.dynamic_sizes)

    def check_types(self) -> None:
        check_dynamic_sizes(self.dynamic_sizes, self.type)


class EmptyOp(Sized, Pure, name="tensor.empty"):
    """A tensor of which only the shape is defined."""

    assembly_format = "`(` $dynamic_sizes `)` attr-dict `:` type($result)"

    @classmethod
    def of(cls, element_type: Type, sizes: Sequence[Mixed]) -> Self:
        return cls(split_mixed(sizes)[0], TensorType(element_type, shape_of(sizes)))


class _OfScalar(Pure):
    input: Value


class SplatOp(Sized, _OfScalar, name="tensor.splat"):
    """A tensor that holds one value throughout."""

    assembly_format = "$input (`[` $dynamic_sizes^ `]`)? attr-dict `:` type($result)"
    result_name = "splat"

    @classmethod
    def of(cls, input: Value, sizes: Sequence[Mixed]) -> Self:
        return cls(input, split_mixed(sizes)[0], TensorType(input.type, shape_of(sizes)))

    @staticmethod
    def type_of_input(result: Type) -> Type:
        return _tensor(result).element_type

    def check_types(self) -> None:
        _check_element(self.input.type, self.type)


class FromElementsOp(Op[TensorType[ElemT]], Pure, name="tensor.from_elements"):
    """A tensor of the given elements, in row-major order."""

    elements: Sequence[Value[ElemT]]
    type: Annotated[TensorType[ElemT], has_static_shape]

    assembly_format = "$elements attr-dict `:` type($result)"
    result_name = "from_elements"

    def check_types(self) -> None:
        wanted = self.type.element_count
        require(len(self.elements) == wanted, f"needs {wanted} elements for '{self.type}'")


class YieldOp(ReturnLike, Pure, HasParent, name="tensor.yield"):
    """Ends `tensor.generate` or `tensor.pad` with one element."""

    value: Value

    assembly_format = "$value attr-dict `:` type($value)"
    parent_names = ("tensor.generate", "tensor.pad")


class _Generating(Op[TensorType], SingleBlock):
    """Its body takes the indices of an element, and yields that element."""

    def check(self) -> None:
        require(self.regions[0].has_one_block, "needs a body of one block")
        last = self.regions[0].entry.last_op
        require(isinstance(last, YieldOp), "needs a body that ends in 'tensor.yield'")

    def check_regions(self) -> None:
        body, rank = self.regions[0].entry, self.type.rank
        require(types_of(body.arguments) == (index,) * rank, f"needs {rank} index arguments")
        _check_element(body.terminator.operands[0].type, self.type)


class GenerateOp(Sized, _Generating, RecursiveEffects, name="tensor.generate"):
    """A tensor whose body computes each element from its indices."""

    body: Region

    assembly_format = "$dynamic_sizes $body attr-dict `:` type($result)"
    result_name = "generated"


class PadOp(_Generating, Pure, name="tensor.pad"):
    """The source, with elements from the body before and after it in each dimension."""

    source: Value[TensorType]
    dynamic_low: Indices = field(name="low")
    dynamic_high: Indices = field(name="high")
    static_low: StaticIndices
    static_high: StaticIndices
    body: Region
    type: TensorType = INFERRED
    nofold: Unit = False

    assembly_format = """
        $source (`nofold` $nofold^)? `low` `` custom<Amounts>($low, $static_low)
        `high` `` custom<Amounts>($high, $static_high)
        $body attr-dict `:` type($source) `to` type($result)
    """
    result_name = "padded"

    @classmethod
    def of(
        cls,
        source: Value[Any],
        low: Sequence[Mixed],
        high: Sequence[Mixed],
        padding: Value | Region,
        type: TensorType = INFERRED,
        *,
        nofold: bool = False,
    ) -> Self:
        """`padding` is the one value to pad with, or the whole body."""
        if isinstance(padding, Value):
            padding = Region(Block([index] * len(low), [YieldOp(padding)]))
        return cls(
            source, **mixed_fields(low=low, high=high), body=padding, type=type, nofold=nofold
        )

    @property
    def uniform_padding(self) -> Value | None:
        """The one value that this pads with, if that comes from outside it."""
        value = self.body.entry.terminator.operands[0]
        return None if self.body.defines(value) else value

    @property
    def low(self) -> list[Mixed]:
        return join_mixed(self.dynamic_low, self.static_low)

    @property
    def high(self) -> list[Mixed]:
        return join_mixed(self.dynamic_high, self.static_high)

    def infer_type(self) -> TensorType:
        return padded_type(self.source.type, self.static_low, self.static_high)

    def accepts_type(self, inferred: Any, actual: Any) -> bool:
        sizes = zip(inferred.shape, actual.shape)
        return inferred.rank == actual.rank and all(ours in (DYNAMIC, s) for ours, s in sizes)

    def check_types(self) -> None:
        check_mixed("low", self.dynamic_low, self.static_low)
        check_mixed("high", self.dynamic_high, self.static_high)
        check_same_elements(self.source.type, self.type)
        inferred = self.infer_type()
        require(self.accepts_type(inferred, self.type), f"expected a result like '{inferred}'")


def padded_type(
    source: TensorType, low: Sequence[Mixed | None], high: Sequence[Mixed | None]
) -> TensorType:
    require(len(low) == len(high) == source.rank, f"expected {source.rank} low and high paddings")
    shape = [
        size + before + after
        if size != DYNAMIC and isinstance(before, int) and isinstance(after, int)
        else None
        for size, before, after in zip(source.shape, low, high)
    ]
    require(all(size is None or size >= 0 for size in shape), "takes away more than there is")
    return TensorType(source.element_type, shape_of(shape))


class ConcatOp(Op[TensorType], Pure, name="tensor.concat"):
    """The inputs, one after another along dimension `dim`."""

    dim: int
    inputs: Sequence[Value[TensorType]]
    type: TensorType = INFERRED

    assembly_format = "`dim` `(` $dim `)` $inputs attr-dict `:` functional-type(operands, results)"
    result_name = "concat"

    def infer_type(self) -> TensorType:
        require(len(self.inputs) > 0, "requires at least one input")
        first, *rest = types = types_of(self.inputs)
        for other in rest:
            check_same_elements(first, other)
            require(other.rank == first.rank, "needs inputs of one rank")
        require(0 <= self.dim < first.rank, f"cannot join along dimension {self.dim} of '{first}'")
        shape: list[int] = []
        for position, sizes in enumerate(zip(*(type.shape for type in types))):
            if position == self.dim:
                shape.append(DYNAMIC if DYNAMIC in sizes else sum(sizes))
            else:
                require(len({*sizes} - {DYNAMIC}) < 2, f"inputs differ in dimension {position}")
                shape.append(max(sizes))
        return TensorType(first.element_type, shape)

    def accepts_type(self, inferred: Any, actual: Any) -> bool:
        return can_cast(inferred, actual)


def _check_gathered(
    whole: TensorType, indices: TensorType, dims: Sequence[int], part: TensorType
) -> None:
    is_sorted = all(first < second for first, second in pairwise([-1, *dims, whole.rank]))
    require(len(dims) > 0 and is_sorted, f"needs increasing dimensions of '{whole}'")
    require([*indices.shape[-1:]] == [len(dims)], f"needs indices whose last size is {len(dims)}")
    kept = [1 if position in dims else size for position, size in enumerate(whole.shape)]
    shapes = kept, without(kept, dims)
    full, reduced = (whole.with_shape([*indices.shape[:-1], *shape]) for shape in shapes)
    require(part in (full, reduced), f"expected '{full}' or '{reduced}', not '{part}'")


class GatherOp(Op[TensorType], Pure, name="tensor.gather"):
    """The slices of `source` at the coordinates that `indices` lists."""

    source: Value[TensorType]
    indices: Value[TensorType[Signless]]
    gather_dims: Sequence[int]
    type: TensorType
    unique: Unit = False

    assembly_format = """
        $source `[` $indices `]` `gather_dims` `(` $gather_dims `)` (`unique` $unique^)?
        attr-dict `:` functional-type(operands, results)
    """
    result_name = "gather"

    def check_types(self) -> None:
        _check_gathered(self.source.type, self.indices.type, self.gather_dims, self.type)


class ScatterOp(Op[TensorType], Pure, name="tensor.scatter"):
    """`dest` with the slices of `source` at the coordinates that `indices` lists."""

    source: Value[TensorType]
    dest: Value[TensorType]
    indices: Value[TensorType[Signless]]
    scatter_dims: Sequence[int]
    type: TensorType
    unique: Unit = False

    assembly_format = """
        $source `into` $dest `[` $indices `]` `scatter_dims` `(` $scatter_dims `)`
        (`unique` $unique^)? attr-dict `:` functional-type(operands, results)
    """
    result_name = "scatter"

    def check_types(self) -> None:
        _check_gathered(self.dest.type, self.indices.type, self.scatter_dims, self.source.type)
        require(self.unique, "requires 'unique' attribute to be set")
