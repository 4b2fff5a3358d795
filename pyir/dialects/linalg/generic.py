"""The structured ops whose body is written out: `generic`, `map` and `reduce`."""

# The trait declares as properties what each op here may store as a field.
# pyright: reportIncompatibleMethodOverride=false
from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeAlias

from pyir.dialects.arith import FastMath
from pyir.dialects.builtin import (
    AffineMap,
    ArrayAttr,
    DictionaryAttr,
    EnumAttr,
    MemRefType,
    ShapedType,
    StringAttr,
    TensorType,
    sort_entries,
    stored_properties,
)
from pyir.dialects.common.shaped import without
from pyir.ir import (
    INFERRED,
    KW_ONLY,
    Argument,
    Attribute,
    Block,
    Operation,
    Region,
    UnregisteredOp,
    Value,
    VerifyError,
    find_operation,
    require,
    types_of,
)

from .structured import IteratorType, Structured, YieldOp, scalar_type
from .syntax import merged, parse_list, parse_operands, spell_list, spell_operands

if TYPE_CHECKING:
    from pyir.parser import Parser
    from pyir.printer import Printer

Container: TypeAlias = MemRefType | TensorType
_ITERATORS = {StringAttr(each.name.lower()): EnumAttr(each) for each in IteratorType}
_ITERATOR_WORDS: dict[Attribute, Attribute] = {boxed: word for word, boxed in _ITERATORS.items()}


@lru_cache
def _translated(iterators: Any, to_words: bool) -> ArrayAttr:
    require(isinstance(iterators, ArrayAttr), "expected an array of 'iterator_types'")
    table: dict[Any, Any] = _ITERATOR_WORDS if to_words else _ITERATORS
    return ArrayAttr([table.get(each, each) for each in iterators])


def projection(rank: int, dropped: Sequence[int]) -> AffineMap:
    """Keeps all dimensions but the `dropped` ones."""
    return AffineMap(rank, 0, without(AffineMap.identity(rank).results, dropped))


class GenericOp(Structured, name="linalg.generic"):
    """A structured op with everything spelt out."""

    inputs: Sequence[Value]
    outputs: Sequence[Value[ShapedType]]
    indexing_maps: Sequence[AffineMap]
    iterator_types: Sequence[IteratorType]
    body: Region
    result_types: Sequence[TensorType] = INFERRED
    _: KW_ONLY
    doc: str | None = None
    library_call: str | None = None

    def argument_names(self, region: Region) -> Sequence[str]:
        return ["in"] * len(self.inputs) + ["out"] * len(self.outputs)

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        entries = dict(parser.dictionary().items()) if parser.peek("{") else _aliased(parser)
        entries["iterator_types"] = _translated(entries.get("iterator_types"), to_words=False)
        attributes, inputs, outputs = parse_operands(parser)
        attributes = merged(DictionaryAttr(entries), attributes)
        if parser.accept("attrs"):
            parser.expect("=")
            attributes = merged(attributes, parser.attr_dict())
        body, types = parser.region(), parser.arrow_types()
        fields = {"inputs": inputs, "outputs": outputs, "body": body, "result_types": types}
        return parser.build(cls, attributes, **fields)

    def spell(self, printer: Printer) -> str:
        entries = stored_properties(self)
        del entries["operandSegmentSizes"]
        entries["iterator_types"] = _translated(entries["iterator_types"], to_words=True)
        others = printer.entries(list(self.attributes.items()))
        return (
            f" {printer.dictionary(entries.items())}{spell_operands(printer, self)}"
            f"{others and f' attrs = {others}'} {printer.region(self.body)}"
            f"{printer.arrow_types(self.result_types)}"
        )


def _aliased(parser: Parser) -> dict[str, Attribute]:
    at, attribute = parser.offset(), parser.attribute()
    if not isinstance(attribute, DictionaryAttr):
        raise parser.error("expected a dictionary with 'indexing_maps' and 'iterator_types'", at)
    return dict(attribute.items())


class _Combining(Structured):
    """A body that applies one op to its arguments is written as `{ arith.addf }`."""

    listed: ClassVar[str | None] = None
    """The property that follows the operands as `name = [1, 2]`."""

    @staticmethod
    def payload_operands(arguments: Sequence[Value]) -> Sequence[Value]:
        """How that op takes the arguments of the body."""
        raise NotImplementedError

    @staticmethod
    def operand_fields(inputs: Sequence[Value], outputs: Sequence[Value]) -> dict[str, Any]:
        return {"inputs": inputs, "outputs": outputs}

    def argument_names(self, region: Region) -> Sequence[str]:
        return ["in"] * len(self.inputs) + ["init"] * len(self.outputs)

    def check(self) -> None:
        require(self.body.has_one_block, "needs a body of one block")
        wanted = tuple(map(scalar_type, types_of(self.operands)))
        given, count = types_of(self.body.arguments), len(self.inputs)
        if len(given) != len(wanted) or given[:count] != wanted[:count]:
            raise VerifyError(f"needs a body that takes ({', '.join(map(str, wanted))})")

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        payload = entries = None
        if parser.accept("{"):
            payload, entries = _operation_named(parser), parser.attr_dict()
            parser.expect("}")
        attributes, inputs, outputs = parse_operands(parser)
        fields = cls.operand_fields(inputs, outputs)
        if cls.listed:
            fields[cls.listed] = parse_list(parser, cls.listed)
        attributes = merged(attributes, parser.attr_dict())
        if payload:
            require(len(outputs) > 0, "needs an output")
            block = Block([scalar_type(value.type) for value in (*inputs, *outputs)])
            applied = _apply(payload, cls.payload_operands(block.arguments), entries, block)
            block.append(YieldOp(block.append(applied).results))
            body = Region(block)
        else:
            body = parser.region(_parse_arguments(parser))
        return parser.build(cls, attributes, body=body, **fields)

    def spell(self, printer: Printer) -> str:
        text = spell_operands(printer, self)
        if self.listed:
            text += spell_list(self, self.listed)
        text += printer.entries(list(self.attributes.items()))
        block = self.body.entry
        match block.ops:
            case [payload, last] if (
                payload.operands == tuple(self.payload_operands(block.arguments))
                and len(payload.operands) > 0
                and len(last.operands) == 1
                and last.operands == payload.results
                and not (payload.regions or last.attributes)
            ):
                entries = {**stored_properties(payload), **payload.attributes}
                shown = [(n, a) for n, a in sorted(entries.items()) if a is not _NO_FAST_MATH]
                return f" {{ {payload.name}{printer.entries(shown)} }}{text}"
            case _:
                arguments = ", ".join(map(printer.argument, block.arguments))
                body = printer.region(self.body, arguments=False, indent=2)
                return f"{text}{printer.newline(2)}({arguments}) {body}"


_NO_FAST_MATH = EnumAttr(FastMath.NONE)


def _parse_arguments(parser: Parser) -> list[Argument]:
    if not parser.peek("("):
        return []
    return parser.delimited("(", ")", lambda: parser.argument_location(parser.argument()))


def _operation_named(parser: Parser) -> type[Operation]:
    at, name = parser.offset(), parser.keyword()
    cls = find_operation(name)
    if cls is None and not parser.allow_unregistered:
        raise parser.error(f"custom op '{name}' is unknown", at)
    return cls or UnregisteredOp.named(name)


def _apply(
    cls: type[Operation], operands: Sequence[Value], entries: DictionaryAttr | None, block: Block
) -> Operation:
    """An op of that class whose result is an element of the last output."""
    schema = cls.schema
    given, discardable = sort_entries(schema, entries.items() if entries else ())
    for field in schema.properties:
        require(field.name in given or not field.is_required, f"needs '{field.mlir_name}'")
    op = cls.assemble(
        *schema.deal(schema.operands, operands, "operand", None),
        *schema.deal(schema.successors, (), "successor", None),
        *schema.deal(schema.regions, (), "region", None),
        *(given.get(field.name, field.fallback) for field in schema.properties),
        *schema.deal(schema.results, [block.arguments[-1].type], "result", None),
    )
    op.attributes.update(discardable or {})
    return op


class MapOp(_Combining, name="linalg.map"):
    """Applies its body to the elements that stand at the same place in each input."""

    inputs: Sequence[Value[Container]]
    init: Value[Container]
    body: Region
    result_types: Sequence[TensorType] = INFERRED

    result_name = "mapped"

    @property
    def outputs(self) -> Sequence[Value[Any]]:
        return (self.init,)

    @property
    def indexing_maps(self) -> Sequence[AffineMap]:
        return [AffineMap.identity(self.init.type.rank)] * len(self.operands)

    @property
    def iterator_types(self) -> Sequence[IteratorType]:
        return [IteratorType.PARALLEL] * self.init.type.rank

    @staticmethod
    def payload_operands(arguments: Sequence[Value]) -> Sequence[Value]:
        return arguments[:-1]

    @staticmethod
    def operand_fields(inputs: Sequence[Value], outputs: Sequence[Value]) -> dict[str, Any]:
        require(len(outputs) == 1, "needs exactly one output")
        return {"inputs": inputs, "init": outputs[0]}

    def check_types(self) -> None:
        fits = all(value.type.shape == self.init.type.shape for value in self.inputs)
        require(fits, "needs inputs of the same shape as the output")


class ReduceOp(_Combining, name="linalg.reduce"):
    """Combines the elements of each input along `dimensions`, starting from the outputs."""

    inputs: Sequence[Value[Container]]
    outputs: Sequence[Value[Container]]
    dimensions: Sequence[int]
    body: Region
    result_types: Sequence[TensorType] = INFERRED

    equal_variadic_sizes = True
    listed = "dimensions"
    result_name = "reduced"

    @property
    def indexing_maps(self) -> Sequence[AffineMap]:
        rank, count = self.inputs[0].type.rank, len(self.inputs)
        return [AffineMap.identity(rank)] * count + [projection(rank, self.dimensions)] * count

    @property
    def iterator_types(self) -> Sequence[IteratorType]:
        return [
            IteratorType.REDUCTION if position in self.dimensions else IteratorType.PARALLEL
            for position in range(self.inputs[0].type.rank)
        ]

    @staticmethod
    def payload_operands(arguments: Sequence[Value]) -> Sequence[Value]:
        return [*arguments[-1:], *arguments[:-1]]

    def check_types(self) -> None:
        require(len(self.inputs) == len(self.outputs) > 0, "needs as many outputs as inputs")
        shape, *others = [value.type.shape for value in self.inputs]
        require(all(other == shape for other in others), "needs inputs of one shape")
        is_sorted = all(a < b for a, b in pairwise([-1, *self.dimensions, len(shape)]))
        require(is_sorted, f"needs increasing dimensions below {len(shape)}")
        kept = without(shape, self.dimensions)
        fits = all(list(value.type.shape) == kept for value in self.outputs)
        require(fits, "needs outputs shaped like the inputs without the reduced dimensions")

    def check(self) -> None:
        totals = zip(self.body.arguments[len(self.inputs) :], self.outputs)
        fits = all(total.type is output.type.element_type for total, output in totals)
        require(fits, "needs a body that takes an element of each output")
