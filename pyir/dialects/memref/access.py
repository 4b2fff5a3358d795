"""Reading and writing the elements of memrefs."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Any, Generic, Self, TypeAlias

from pyir.dialects.arith import AtomicRMWKind
from pyir.dialects.builtin import (
    I32,
    BaseMemRefType,
    ElemT,
    FloatType,
    IndexType,
    MemRefType,
    SignlessInteger,
    are_compatible_shapes,
    index,
)
from pyir.dialects.common.choice import Choice
from pyir.dialects.common.indexing import Indices
from pyir.dialects.common.shaped import check_same_elements, check_subscripts
from pyir.ir import (
    KW_ONLY,
    EffectKind,
    HasParent,
    Op,
    Operation,
    Pure,
    Region,
    ReturnLike,
    SingleBlock,
    Type,
    TypeVar,
    Value,
    VerifyError,
    field,
    is_effect_free,
    require,
    types_of,
)

from .storage import Alignment

if TYPE_CHECKING:
    from pyir.parser import Parser
    from pyir.printer import Printer

Number: TypeAlias = SignlessInteger | FloatType
NumberT = TypeVar("NumberT", bound=Number, covariant=True, default=Number)


class LoadOp(Op[ElemT], name="memref.load"):
    memref: Annotated[Value[MemRefType[ElemT]], EffectKind.READ]
    indices: Indices = ()
    _: KW_ONLY
    nontemporal: bool | None = field(default=None, implied=False)
    alignment: Alignment | None = None

    assembly_format = "$memref `[` $indices `]` attr-dict `:` type($memref)"

    def check_types(self) -> None:
        check_subscripts(self.indices, self.memref.type)


class StoreOp(Operation, Generic[ElemT], name="memref.store"):
    value: Value[ElemT]
    memref: Annotated[Value[MemRefType[ElemT]], EffectKind.WRITE]
    indices: Indices = ()
    _: KW_ONLY
    nontemporal: bool | None = field(default=None, implied=False)
    alignment: Alignment | None = None

    assembly_format = "$value `,` $memref `[` $indices `]` attr-dict `:` type($memref)"

    def check_types(self) -> None:
        check_subscripts(self.indices, self.memref.type)


class CopyOp(Operation, name="memref.copy"):
    """Copies every element. The layouts may differ."""

    source: Annotated[Value[BaseMemRefType], EffectKind.READ]
    target: Annotated[Value[BaseMemRefType], EffectKind.WRITE]

    assembly_format = "$source `,` $target attr-dict `:` type($source) `to` type($target)"

    def check_types(self) -> None:
        types = self.source.type, self.target.type
        check_same_elements(*types)
        require(are_compatible_shapes(types), "requires the same shape for all operands")


class AtomicRMWOp(Op[NumberT], name="memref.atomic_rmw"):
    """Combines an element with `value` in one step, and gives what it held before."""

    kind: AtomicRMWKind
    value: Value[NumberT]
    memref: Annotated[Value[MemRefType[NumberT]], EffectKind.READ, EffectKind.WRITE]
    indices: Indices = ()

    assembly_format = """
        $kind $value `,` $memref `[` $indices `]` attr-dict
        `:` `(` type($value) `,` type($memref) `)` `->` type($result)
    """

    def check_types(self) -> None:
        check_subscripts(self.indices, self.memref.type)
        kind = self.kind.name.lower()
        fits = kind.endswith("f") == isinstance(self.type, FloatType)
        require(fits or kind == "assign", f"cannot apply '{kind}' to '{self.type}'")


class AtomicYieldOp(ReturnLike, Pure, HasParent, name="memref.atomic_yield"):
    """Ends `memref.generic_atomic_rmw` with the new element."""

    value: Value = field(name="result")

    assembly_format = "$value attr-dict `:` type($value)"
    parent_names = ("memref.generic_atomic_rmw",)

    def check(self) -> None:
        if self.parent and (wanted := self.parent.result.type) is not self.value.type:
            raise VerifyError(f"yields '{self.value.type}', but its parent gives '{wanted}'")


def _subscripted(parser: Parser) -> tuple[str, list[str]]:
    return parser.operand(), parser.delimited("[", "]", parser.operand)


class GenericAtomicRMWOp(Op[NumberT], SingleBlock, name="memref.generic_atomic_rmw"):
    """Replaces an element, in one step, with what the body makes of it."""

    memref: Annotated[Value[MemRefType[NumberT]], EffectKind.READ, EffectKind.WRITE]
    indices: Indices
    body: Region = field(name="atomic_body")

    def check_regions(self) -> None:
        require(isinstance(self.body.entry.last_op, AtomicYieldOp), "needs a 'memref.atomic_yield'")

    def check(self) -> None:
        takes_element = types_of(self.body.arguments) == (self.type,)
        require(takes_element, f"needs a body with one argument of type '{self.type}'")
        for op in self.body.walk(post_order=True):
            if not is_effect_free(op):
                raise op.error(f"may have side effects, which the body of '{self.name}' must not")

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        name, names = _subscripted(parser)
        parser.expect(":")
        memref = parser.resolve(name, parser.type_of_kind(MemRefType))
        indices, body = parser.resolve_all(names, index), parser.region()
        return parser.build(cls, parser.attr_dict(), memref=memref, indices=indices, body=body)

    def spell(self, printer: Printer) -> str:
        return (
            f" {printer.value(self.memref)}[{printer.values(self.indices)}] : "
            f"{printer.type(self.memref.type)} {printer.region(self.body)}{printer.attr_dict(self)}"
        )


ReadOrWrite, Cache = Choice("read", "write"), Choice("instr", "data")


class PrefetchOp(Operation, name="memref.prefetch"):
    """Hints that an element will soon be used. `locality` runs from 0, not kept, to 3."""

    memref: Annotated[Value[MemRefType], EffectKind.WRITE]
    indices: Indices
    is_write: bool = field(name="isWrite")
    locality: I32 = field(name="localityHint")
    is_data_cache: bool = field(name="isDataCache")

    assembly_format = """
        $memref `[` $indices `]` `,` custom<ReadOrWrite>($is_write) `,` `locality` `<` $locality `>`
        `,` custom<Cache>($is_data_cache) attr-dict `:` type($memref)
    """

    def check_types(self) -> None:
        require(0 <= self.locality <= 3, "needs a locality from 0 to 3")
        check_subscripts(self.indices, self.memref.type)


class DmaStartOp(Operation, name="memref.dma_start"):
    """Starts a copy that `memref.dma_wait` awaits on the same tag.

    Its operands are a source, a target, a number of elements and a tag, each memref followed by
    its indices; then perhaps a stride and the number of elements per stride.
    """

    values: Sequence[Value] = field(name="operands")

    @property
    def parts(self) -> list[Sequence[Value[Any]]]:
        """Source, target, count, tag and striding. A memref comes with its indices."""
        parts: list[Sequence[Value[Any]]] = []
        rest = self.values
        for what in ("source", "target", "count", "tag"):
            require(len(rest) > 0, f"has too few operands: the {what} is missing")
            type, length = rest[0].type, 1
            if what != "count":
                if not isinstance(type, MemRefType):
                    raise VerifyError(f"expected the {what} to be a memref, not '{type}'")
                length += type.rank
            require(len(rest) >= length, f"has too few indices for the {what}")
            parts.append(rest[:length])
            rest = rest[length:]
        return [*parts, rest]

    def check_types(self) -> None:
        source, target, count, tag, striding = self.parts
        require(len(striding) in (0, 2), "has an incorrect number of operands")
        numbers = *source[1:], *target[1:], *count, *tag[1:], *striding
        require(
            set(types_of(numbers)) == {index}, "needs indices, counts and strides of type index"
        )

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        source = _subscripted(parser)
        parser.expect(",")
        target = _subscripted(parser)
        parser.expect(",")
        count = parser.operand()
        parser.expect(",")
        tag = _subscripted(parser)
        striding = parser.comma_separated(parser.operand) if parser.accept(",") else []
        attributes = parser.attr_dict()
        parser.expect(":")
        types: list[Type] = parser.types()
        require(len(types) == 3, "expected the types of the source, the target and the tag")
        values: list[Value] = []
        for (name, indices), type, extra in zip(
            (source, target, tag), types, ([], [count], striding)
        ):
            values += parser.resolve(name, type), *parser.resolve_all([*indices, *extra], index)
        return parser.build(cls, attributes, values=values)

    def spell(self, printer: Printer) -> str:
        source, target, count, tag, striding = self.parts
        memrefs = source, target, tag
        texts = [f"{printer.value(each[0])}[{printer.values(each[1:])}]" for each in memrefs]
        texts.insert(2, printer.values(count))
        texts += map(printer.value, striding)
        types = printer.types_of([each[0] for each in memrefs])
        return f" {', '.join(texts)}{printer.attr_dict(self)} : {types}"


class DmaWaitOp(Operation, name="memref.dma_wait"):
    """Waits for the copy that was started on this tag."""

    tag: Value[MemRefType] = field(name="tagMemRef")
    indices: Indices = field(name="tagIndices")
    count: Value[IndexType] = field(name="numElements")

    assembly_format = "$tag `[` $indices `]` `,` $count attr-dict `:` type($tag)"

    def check_types(self) -> None:
        check_subscripts(self.indices, self.tag.type)
