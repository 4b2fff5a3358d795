"""Where memrefs come from: the heap, the stack and globals."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Self, TypeAlias

from pyir.dialects.builtin import (
    BaseMemRefType,
    Directive,
    ElementsAttr,
    FunctionLike,
    IndexType,
    MemRefType,
    SymbolName,
    TensorType,
    Unit,
    UnitAttr,
)
from pyir.dialects.common.indexing import Indices, Mixed, shape_of, sizes_of, split_mixed
from pyir.dialects.common.shaped import (
    check_dynamic_sizes,
    check_same_elements,
    has_rank_one,
    has_static_shape,
)
from pyir.ir import (
    KW_ONLY,
    Attribute,
    Effect,
    EffectKind,
    HasParent,
    Loop,
    Op,
    Operation,
    Pure,
    RecursiveEffects,
    Region,
    ReturnLike,
    SingleBlock,
    Symbol,
    SymbolRef,
    SymbolUser,
    Type,
    Value,
    VerifyError,
    field,
    isa,
    lookup_symbol,
    require,
    types_of,
)

from .layouts import has_identity_layout, symbol_count

if TYPE_CHECKING:
    from pyir.parser import Parser
    from pyir.printer import Printer


def is_power_of_two(number: int) -> bool:
    return number > 0 and number.bit_count() == 1


Alignment: TypeAlias = Annotated[int, is_power_of_two, "a positive power of two"]
FlatMemRef: TypeAlias = Annotated[
    MemRefType, has_rank_one, has_identity_layout, "a 1-D memref with the identity layout"
]
StaticMemRef: TypeAlias = Annotated[MemRefType, has_static_shape, "a memref of static shape"]


def check_same_space(first: BaseMemRefType, second: BaseMemRefType) -> None:
    if getattr(first, "memory_space", None) is not getattr(second, "memory_space", None):
        raise VerifyError(f"needs the same memory space in '{first}' and '{second}'")


class Allocation(Op[MemRefType]):
    type: MemRefType
    dynamic_sizes: Indices = field(default=(), name="dynamicSizes")
    symbols: Indices = field(default=(), name="symbolOperands")
    _: KW_ONLY
    alignment: Alignment | None = None

    assembly_format = "`(` $dynamic_sizes `)` (`` `[` $symbols^ `]`)? attr-dict `:` type($result)"

    @classmethod
    def of(cls, element_type: Type, sizes: Sequence[Mixed], alignment: int | None = None) -> Self:
        type = MemRefType(element_type, shape_of(sizes))
        return cls(type, split_mixed(sizes)[0], alignment=alignment)

    @property
    def sizes(self) -> list[Mixed]:
        return sizes_of(self.type.shape, self.dynamic_sizes)

    def effects(self) -> Sequence[Effect]:
        return (Effect(EffectKind.ALLOCATE, self),)

    def check_types(self) -> None:
        check_dynamic_sizes(self.dynamic_sizes, self.type)
        wanted = symbol_count(self.type)
        require(len(self.symbols) == wanted, f"needs {wanted} symbol operands for its layout")


class AllocOp(Allocation, name="memref.alloc"):
    """Memory on the heap, which lasts until `memref.dealloc`."""

    result_name = "alloc"


class AllocaOp(Allocation, name="memref.alloca"):
    """Memory on the stack, which lasts until control leaves the enclosing scope."""

    result_name = "alloca"

    def check(self) -> None:
        scopes = (op for op in self.ancestors() if isinstance(op, ALLOCATION_SCOPES))
        require(not self.block or any(scopes), "needs an enclosing function, loop or alloca_scope")


class ReallocOp(Op[MemRefType], name="memref.realloc"):
    """Resizes a 1-D allocation. The old memref must not be used again."""

    source: Value[FlatMemRef]
    type: FlatMemRef
    size: Value[IndexType] | None = field(default=None, name="dynamicResultSize")
    _: KW_ONLY
    alignment: Alignment | None = None

    assembly_format = "$source (`(` $size^ `)`)? attr-dict `:` type($source) `to` type($result)"

    def effects(self) -> Sequence[Effect]:
        return Effect(EffectKind.FREE, self.source), Effect(EffectKind.ALLOCATE, self)

    def check_types(self) -> None:
        check_same_space(self.source.type, self.type)
        check_same_elements(self.source.type, self.type)
        check_dynamic_sizes(self.operands[1:], self.type)


class DeallocOp(Operation, name="memref.dealloc"):
    """Frees what `memref.alloc` gave."""

    memref: Annotated[Value[BaseMemRefType], EffectKind.FREE]

    assembly_format = "$memref attr-dict `:` type($memref)"


class AllocaScopeReturnOp(ReturnLike, Pure, HasParent, name="memref.alloca_scope.return"):
    """Ends `memref.alloca_scope`, and gives its results."""

    values: Sequence[Value] = field(default=(), name="results")

    assembly_format = "attr-dict ($values^ `:` type($values))?"
    parent_names = ("memref.alloca_scope",)


class AllocaScopeOp(SingleBlock, RecursiveEffects, name="memref.alloca_scope"):
    """Runs its body, and then frees the stack memory that was taken in it."""

    body: Region = field(name="bodyRegion")
    result_types: Sequence[Type] = ()

    implicit_terminator = AllocaScopeReturnOp

    def check(self) -> None:
        require(self.body.has_one_block, "needs a body of one block")
        require(not self.body.arguments, "region should have no arguments")

    def check_regions(self) -> None:
        returned = types_of(self.body.entry.terminator.operands)
        require(returned == self.result_types, "needs a body that returns its result types")

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        types, body = parser.arrow_types(), parser.region()
        return parser.build(cls, parser.attr_dict(), body=body, result_types=types)

    def spell(self, printer: Printer) -> str:
        types = f" -> ({printer.types(self.result_types)})" if self.results else ""
        return f" {types} {printer.region(self.body, terminators=None)}{printer.attr_dict(self)}"


ALLOCATION_SCOPES = FunctionLike, Loop, AllocaScopeOp


class Initializer(Directive):
    """`memref<2xi32>`, then `= uninitialized`, `= dense<[1, 2]>` or nothing."""

    def parse(self, parser: Parser) -> tuple[Type, Attribute | None]:
        at, type = parser.offset(), parser.type()
        if not (isa(type, MemRefType) and type.has_static_shape):
            raise parser.error(f"type should be a memref of static shape, not '{type}'", at)
        if not parser.accept("="):
            return type, None
        if parser.accept("uninitialized"):
            return type, UnitAttr()
        at, value = parser.offset(), parser.attribute(TensorType(type.element_type, type.shape))
        if not isa(value, ElementsAttr):
            raise parser.error("initial value should be 'uninitialized' or elements", at)
        return type, value

    def spell(self, printer: Printer, type: Type, value: Attribute | None) -> str:
        if value is None:
            return printer.type(type)
        text = "uninitialized" if value is UnitAttr() else printer.without_type(value)
        return f"{printer.type(type)} = {text}"


class GlobalOp(Symbol, name="memref.global"):
    """A global variable. Its initial value is None if it is external, and `unit` if undefined."""

    sym_name: SymbolName
    memref_type: StaticMemRef = field(name="type")
    initial_value: ElementsAttr | UnitAttr | None = None
    _: KW_ONLY
    constant: Unit = False
    alignment: Alignment | None = None

    assembly_format = """
        ($sym_visibility^)? (`constant` $constant^)? $sym_name `:`
        custom<Initializer>($memref_type, $initial_value) attr-dict
    """

    def check(self) -> None:
        value, type = self.initial_value, self.memref_type
        if isinstance(value, ElementsAttr):
            check_same_elements(value.type, type)
            require(value.shape == type.shape, f"needs an initial value shaped like '{type}'")


class GetGlobalOp(Op[MemRefType], Pure, SymbolUser, name="memref.get_global"):
    """The memory of a global variable."""

    symbol: SymbolRef = field(name="name")
    type: StaticMemRef

    assembly_format = "$symbol `:` type($result) attr-dict"

    def check_symbols(self) -> None:
        found = lookup_symbol(self, self.symbol)
        if not isinstance(found, GlobalOp):
            raise VerifyError(f"'{self.symbol}' does not reference a valid global memref")
        if found.memref_type is not self.type:
            raise VerifyError(f"has type '{self.type}', but the global is '{found.memref_type}'")
