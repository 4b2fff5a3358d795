"""Ops that reach into memrefs at subscripts given by maps."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Generic, NamedTuple, Self

from pyir.dialects.builtin import I32, AffineMap, ElemT, MemRefType, VectorType, index
from pyir.dialects.common.choice import Choice
from pyir.dialects.common.indexing import Indices
from pyir.ir import (
    Effect,
    EffectKind,
    Op,
    Operation,
    Value,
    VerifyError,
    field,
    isa,
    require,
)

from .syntax import Subscripts
from .validity import check_input_count, check_inputs, is_dimension

if TYPE_CHECKING:
    from pyir.parser import Parser
    from pyir.printer import Printer

_PLACE = "$memref `` custom<Subscripts>($map, $indices)"


class Access(Operation):
    """Touches its `memref` at the results of its `map`, which it applies to its `indices`."""

    if TYPE_CHECKING:

        @property
        def place(self) -> Place: ...

    else:
        place = property(lambda self: Place(self.memref, self.map, self.indices))

    def check_types(self) -> None:
        memref, map, indices = self.place
        require(len(map.results) == memref.type.rank, "needs one subscript for each dimension")
        check_input_count(map, indices)


class Place(NamedTuple):
    memref: Value[MemRefType]
    map: AffineMap
    indices: Indices


class Transfer(Access):
    def check(self) -> None:
        check_inputs(*self.place[1:])


class LoadOp(Op[ElemT], Transfer, name="affine.load"):
    """Reads the element at the subscripts that a map gives."""

    memref: Annotated[Value[MemRefType[ElemT]], EffectKind.READ]
    map: AffineMap
    indices: Indices = ()

    assembly_format = f"{_PLACE} attr-dict `:` type($memref)"


class StoreOp(Transfer, Generic[ElemT], name="affine.store"):
    """Writes the element at the subscripts that a map gives."""

    value: Value[ElemT]
    memref: Annotated[Value[MemRefType[ElemT]], EffectKind.WRITE]
    map: AffineMap
    indices: Indices = ()

    assembly_format = f"$value `,` {_PLACE} attr-dict `:` type($memref)"


def _check_vector(vector: VectorType, memref: MemRefType) -> None:
    require(vector.shape, "needs a vector with at least one dimension")
    same = vector.element_type is memref.element_type
    require(same, "requires memref and vector types of the same elemental type")


class VectorLoadOp(Op[VectorType], Transfer, name="affine.vector_load"):
    """Reads a block of elements that starts at the subscripts."""

    memref: Annotated[Value[MemRefType], EffectKind.READ]
    map: AffineMap
    indices: Indices
    type: VectorType

    assembly_format = f"{_PLACE} attr-dict `:` type($memref) `,` type($result)"

    def check_types(self) -> None:
        _check_vector(self.type, self.memref.type)


class VectorStoreOp(Transfer, name="affine.vector_store"):
    """Writes a block of elements that starts at the subscripts."""

    value: Value[VectorType]
    memref: Annotated[Value[MemRefType], EffectKind.WRITE]
    map: AffineMap
    indices: Indices = ()

    assembly_format = f"$value `,` {_PLACE} attr-dict `:` type($memref) `,` type($value)"

    def check_types(self) -> None:
        _check_vector(self.value.type, self.memref.type)


ReadOrWrite, Cache = Choice("read", "write"), Choice("instr", "data")


def _check_indices(indices: Sequence[Value]) -> None:
    require(all(map(is_dimension, indices)), "index must be a valid dimension or symbol identifier")


class PrefetchOp(Access, name="affine.prefetch"):
    """Asks for an element to be cached. `locality` runs from 0, for one use, to 3."""

    memref: Value[MemRefType]
    map: AffineMap
    indices: Indices
    is_write: bool = field(name="isWrite")
    locality: I32 = field(name="localityHint")
    is_data_cache: bool = field(name="isDataCache")

    assembly_format = f"""
        {_PLACE} `,` custom<ReadOrWrite>($is_write) `,` `locality` `<` $locality `>` `,`
        custom<Cache>($is_data_cache) attr-dict `:` type($memref)
    """

    def check(self) -> None:
        require(0 <= self.locality <= 3, "needs a locality hint from 0 to 3")
        _check_indices(self.indices)


class DmaOp(Operation):
    """Its operands are some places, then sizes. As in MLIR, the maps are plain attributes."""

    values: Sequence[Value[Any]]

    map_names: ClassVar[Sequence[str]]
    size_counts: ClassVar[Sequence[int]]

    @classmethod
    def of(cls, places: Sequence[Place], sizes: Indices) -> Self:
        operands = [value for place in places for value in (place.memref, *place.indices)]
        op = cls([*operands, *sizes])
        op.attributes.update(zip(cls.map_names, [place.map for place in places]))
        return op

    @property
    def places(self) -> list[Place]:
        found: list[Place] = []
        rest = self.values
        for name in self.map_names:
            map = self.attributes.get(name)
            if not isinstance(map, AffineMap):
                raise VerifyError(f"requires an affine map as attribute '{name}'")
            require(len(rest) > map.input_count, "has too few operands for its maps")
            found.append(Place(rest[0], map, rest[1 : 1 + map.input_count]))
            rest = rest[1 + map.input_count :]
        return found

    @property
    def sizes(self) -> Indices:
        return self.values[sum(1 + place.map.input_count for place in self.places) :]

    def check(self) -> None:
        require(len(self.sizes) in self.size_counts, "has an incorrect number of operands")
        for place in self.places:
            require(isa(place.memref.type, MemRefType), "expected an operand of memref type")
            _check_indices(place.indices)

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        written: list[tuple[str, AffineMap, list[str]]] = []
        for _ in cls.map_names:
            written.append((parser.operand(), *Subscripts().parse(parser)))
            parser.expect(",")
        sizes = [parser.operand(), *(parser.operands() if parser.accept(",") else ())]
        require(len(sizes) in cls.size_counts, "has an incorrect number of operands")
        parser.expect(":")
        types = parser.types()
        require(len(types) == len(written), "needs one type for each memref")
        resolve: Any = parser.resolve_all
        memrefs = resolve([name for name, _, _ in written], types)
        places = [
            Place(m, map, resolve(names, index)) for m, (_, map, names) in zip(memrefs, written)
        ]
        return cls.of(places, resolve(sizes, index))

    def spell(self, printer: Printer) -> str:
        places = self.places
        texts = [printer.value(p.memref) + Subscripts().spell(printer, *p[1:]) for p in places]
        types = printer.types_of([place.memref for place in places])
        return f" {', '.join(texts)}, {printer.values(self.sizes)} : {types}"


class DmaStartOp(DmaOp, name="affine.dma_start"):
    """Starts a copy. Its sizes are a count, then perhaps a stride and a count per stride."""

    map_names = ("src_map", "dst_map", "tag_map")
    size_counts = (1, 3)

    def effects(self) -> Sequence[Effect]:
        kinds = EffectKind.READ, EffectKind.WRITE, EffectKind.READ
        return [Effect(kind, place.memref) for kind, place in zip(kinds, self.places)]


class DmaWaitOp(DmaOp, name="affine.dma_wait"):
    """Waits until the copy with this tag and element count is done."""

    map_names = ("tag_map",)
    size_counts = (1,)
