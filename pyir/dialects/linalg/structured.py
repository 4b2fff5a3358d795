"""The trait that all linalg ops share, and the ops that stand in their bodies."""

from __future__ import annotations

from collections.abc import Sequence
from enum import Enum, auto
from functools import lru_cache
from typing import TYPE_CHECKING, Any, Self

from pyir.dialects import arith, memref, tensor
from pyir.dialects.builtin import (
    DYNAMIC,
    AffineDim,
    AffineMap,
    BaseMemRefType,
    BaseTensorType,
    IndexType,
    MemRefType,
    TensorType,
    enum_syntax,
)
from pyir.dialects.common.indexing import Mixed
from pyir.ir import (
    Effect,
    EffectKind,
    Op,
    Pure,
    RecursivelyPure,
    Region,
    ReturnLike,
    SingleBlock,
    Type,
    Value,
    VerifyError,
    require,
    types_of,
)

_CONTAINERS = MemRefType, TensorType
_ANY_CONTAINERS: tuple[type, ...] = BaseMemRefType, BaseTensorType


@enum_syntax("linalg.iterator_type")
class IteratorType(Enum):
    PARALLEL = auto()
    REDUCTION = auto()


def scalar_type(type: Any) -> Type:
    """What the body sees of an operand. A vector counts as a scalar."""
    return type.element_type if type.__class__ in _CONTAINERS else type


def shape_seen(type: Any) -> Sequence[int]:
    return type.shape if type.__class__ in _CONTAINERS else ()


def size_of(value: Value[Any], position: int) -> Mixed:
    """A size of a tensor or memref: a number, or else a new `dim` op that is in no block yet."""
    if (size := value.type.shape[position]) != DYNAMIC:
        return size
    dim = tensor.DimOp if isinstance(value.type, TensorType) else memref.DimOp
    return dim(value, arith.as_value(position))


class YieldOp(ReturnLike, Pure, name="linalg.yield"):
    """Gives the new element of each output."""

    values: Sequence[Value] = ()

    assembly_format = "($values^)? attr-dict (`:` type($values)^)?"

    def check(self) -> None:
        parent = self.parent
        if not isinstance(parent, Structured):
            require(parent is None, "expected a linalg op as its parent")
        elif (wanted := [scalar_type(v.type) for v in parent.outputs]) != [*types_of(self.values)]:
            raise VerifyError(f"must yield its parent's elements ({', '.join(map(str, wanted))})")


class IndexOp(Op[IndexType], Pure, name="linalg.index"):
    """Where loop `dim` of the enclosing op stands."""

    dim: int

    assembly_format = "$dim attr-dict `:` type($result)"

    def check(self) -> None:
        parent = self.parent
        if isinstance(parent, Structured):
            count = len(parent.iterator_types)
            require(0 <= self.dim < count, f"expected one of the {count} loops of its parent")
        else:
            require(parent is None, "expected a linalg op as its parent")


class Structured(SingleBlock, RecursivelyPure):
    """A nest of loops whose body maps one element of each operand to one of each output.

    It writes to outputs that are memrefs, and has a result for each output that is a tensor.
    """

    if TYPE_CHECKING:  # Each op stores these or derives them.

        @property
        def inputs(self) -> Sequence[Value[Any]]: ...
        @property
        def outputs(self) -> Sequence[Value[Any]]: ...
        @property
        def indexing_maps(self) -> Sequence[AffineMap]:
            """For each operand, from the loops to its subscripts."""
            ...

        @property
        def iterator_types(self) -> Sequence[IteratorType]: ...
        @property
        def body(self) -> Region: ...

    @property
    def is_on_tensors(self) -> bool:
        return not any(isinstance(value.type, BaseMemRefType) for value in self.operands)

    @property
    def loop_sources(self) -> list[tuple[Value[Any], int]]:
        """For each loop, the first operand and dimension whose size is its trip count."""
        operands = self.operands
        return [(operands[which], dim) for which, dim in _loop_sources(tuple(self.indexing_maps))]

    @property
    def static_loop_ranges(self) -> list[int]:
        """The trip count of each loop, or DYNAMIC."""
        return [value.type.shape[position] for value, position in self.loop_sources]

    def loop_ranges(self) -> list[Mixed]:
        """The trip count of each loop, as `size_of` gives it."""
        return [size_of(value, position) for value, position in self.loop_sources]

    def with_operands(self, inputs: Sequence[Value], outputs: Sequence[Value]) -> Self:
        """A detached copy that works on other operands of the same ranks."""
        copy = self.clone()
        copy.set_operands([*inputs, *outputs])
        for result, type in zip(copy.results, copy.infer_types()):
            result.type = type
        return copy

    def generalized(self) -> Structured:
        """A detached `linalg.generic` that does the same."""
        from .generic import GenericOp

        maps, iterators = self.indexing_maps, self.iterator_types
        return GenericOp(self.inputs, self.outputs, maps, iterators, self.body.clone())

    def infer_types(self) -> Sequence[Type]:
        return [
            type for type in types_of(self.outputs) if issubclass(type.__class__, BaseTensorType)
        ]

    def effects(self) -> Sequence[Effect]:
        found: list[Effect] = []
        first_output = len(self.inputs)
        for position, (value, element) in enumerate(zip(self.operands, self.body.arguments)):
            if isinstance(value.type, BaseMemRefType):
                if position < first_output or element.users:
                    found.append(Effect(EffectKind.READ, value))
                if position >= first_output:
                    found.append(Effect(EffectKind.WRITE, value))
        return found

    def is_speculatable(self) -> bool:
        return self.is_on_tensors and super().is_speculatable()

    def check_regions(self) -> None:
        require(self.body.has_one_block, "needs a body of one block")
        require(isinstance(self.body.entry.last_op, YieldOp), "needs a 'linalg.yield' at its end")
        _check_structure(
            types_of(self.operands),
            len(self.inputs),
            types_of(self.body.arguments),
            tuple(self.indexing_maps),
            len(self.iterator_types),
        )


@lru_cache(1024)
def _loop_sources(maps: Sequence[AffineMap]) -> Sequence[tuple[int, int]]:
    first: dict[int, tuple[int, int]] = {}
    for which, map in enumerate(maps):
        for position, subscript in enumerate(map.results):
            if isinstance(subscript, AffineDim):
                first.setdefault(subscript.position, (which, position))
    count = maps[0].dim_count if maps else 0
    require(len(first) == count, "needs each loop to be, by itself, a subscript of some operand")
    return [first[loop] for loop in range(count)]


@lru_cache(1024)
def _check_structure(
    types: Sequence[Type],
    input_count: int,
    arguments: Sequence[Type],
    maps: Sequence[AffineMap],
    loop_count: int,
) -> None:
    are_containers = all(isinstance(each, _CONTAINERS) for each in types[input_count:])
    require(are_containers, "needs outputs that are ranked tensors or memrefs")
    kinds = {each.__class__ for each in types if isinstance(each, _ANY_CONTAINERS)}
    is_pure = kinds in ({MemRefType}, {TensorType})
    require(is_pure or not types, "needs either ranked tensors or ranked memrefs, and not both")
    require(len(maps) == len(types), f"needs {len(types)} indexing maps, one for each operand")
    for position, (operand, given) in enumerate(zip(types, maps)):
        rank = len(shape_seen(operand))
        if (given.dim_count, given.symbol_count, len(given.results)) != (loop_count, 0, rank):
            raise VerifyError(
                f"needs indexing map #{position} to take {loop_count} dimensions and no symbols, "
                f"and to give {rank} subscripts for '{operand}'"
            )
    _check_sizes(list(map(shape_seen, types)), maps)
    if tuple(arguments) != (wanted := tuple(map(scalar_type, types))):
        raise VerifyError(f"needs a body that takes ({', '.join(map(str, wanted))})")


def _check_sizes(shapes: Sequence[Sequence[int]], maps: Sequence[AffineMap]) -> None:
    """The first and the last iteration must stay within each operand."""
    ranges = [shapes[which][position] for which, position in _loop_sources(maps)]
    if DYNAMIC in ranges:
        return
    corners = [0] * len(ranges), [size - 1 for size in ranges]
    for which, (shape, given) in enumerate(zip(shapes, maps)):
        for position, (size, subscript) in enumerate(zip(shape, given.results)):
            if size > 0:
                try:
                    low, high = sorted(map(subscript.evaluate, corners))
                except ZeroDivisionError:
                    raise VerifyError(f"divides by zero in indexing map #{which}") from None
                if low < 0 or (
                    high + 1 != size if isinstance(subscript, AffineDim) else high >= size
                ):
                    raise VerifyError(
                        f"runs from {low} to {high} in dimension #{position} of operand #{which}, "
                        f"whose size is {size}"
                    )
