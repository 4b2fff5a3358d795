"""The structured ops whose body follows from their name."""

# The trait declares as properties what each op here may store as a field.
# pyright: reportIncompatibleMethodOverride=false
from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Self

from pyir.dialects.builtin import AffineMap, ArrayAttr, ShapedType, TensorType
from pyir.dialects.common.shaped import without
from pyir.ir import (
    EMPTY,
    INFERRED,
    KW_ONLY,
    Block,
    Operation,
    Region,
    Value,
    VerifyError,
    is_effect_free,
    require,
)

from .generic import Container, projection
from .scalars import TypeFn, convert, multiply_add
from .structured import IteratorType, Structured, YieldOp, scalar_type, shape_seen
from .syntax import merged, parse_list, parse_operands, spell_list, spell_operands

if TYPE_CHECKING:
    from pyir.parser import Parser
    from pyir.printer import Printer

PARALLEL, REDUCTION = IteratorType
_CACHED_MAPS = "linalg.memoized_indexing_maps"
"""Where MLIR notes the maps of ops that do not store them. Only the generic form shows it."""


class NamedOp(Structured):
    """Has one output, whose new element is what `compute` makes. Build one with `of`."""

    inputs: Sequence[Value]
    outputs: Sequence[Value[ShapedType]]
    _: KW_ONLY
    body: Region = EMPTY
    result_types: Sequence[TensorType] = INFERRED

    input_count: ClassVar[int] = 1

    def compute(self, *elements: Value) -> Value:
        """The new element of the output, from one element of each operand."""
        return elements[0]

    @classmethod
    def of(cls, inputs: Sequence[Value], outputs: Sequence[Value[Any]], **properties: Any) -> Self:
        return cls(inputs, outputs, **properties).with_body()

    def with_body(self) -> Self:
        self.check_counts()
        block = Block([scalar_type(value.type) for value in self.operands])
        block.append(YieldOp([self.compute(*block.arguments)]))
        self.body.append(block)
        return self

    def check_counts(self) -> None:
        counts = len(self.inputs), len(self.outputs)
        require(counts == (self.input_count, 1), f"needs {self.input_count} `ins` and 1 `outs`")

    def check_types(self) -> None:
        self.check_counts()

    @property
    def rank(self) -> int:
        return len(shape_seen(self.outputs[0].type))

    @property
    def iterator_types(self) -> Sequence[IteratorType]:
        return [PARALLEL] * self.rank

    @classmethod
    def parse(cls, parser: Parser, **given: Any) -> Self:
        attributes, inputs, outputs = parse_operands(parser)
        attributes = merged(attributes, parser.attr_dict())
        given |= {"inputs": inputs, "outputs": outputs, "result_types": parser.arrow_types()}
        op = parser.build(cls, attributes, **given)
        try:
            return op.with_body()
        except VerifyError as error:  # As in MLIR, it is placed where the body would stand.
            raise parser.error(f"'{cls.name}' op {error.message}") from None

    def spell(self, printer: Printer) -> str:
        entries = printer.dictionary_entries(self, ("indexing_maps",))
        shown = printer.entries([entry for entry in entries if entry[0] != _CACHED_MAPS])
        return f"{shown}{spell_operands(printer, self)}{printer.arrow_types(self.result_types)}"


def _elementwise_maps(op: NamedOp) -> Sequence[AffineMap]:
    identity = AffineMap.identity(op.rank)
    return identity if shape_seen(op.inputs[0].type) else AffineMap(op.rank, 0, ()), identity


class FillOp(NamedOp, name="linalg.fill"):
    """Sets every element of the output to one scalar."""

    indexing_maps = property(_elementwise_maps)

    def check_types(self) -> None:
        value, element = self.inputs[0].type, scalar_type(self.outputs[0].type)
        require(value is element, f"cannot fill elements of type '{element}' with '{value}'")


class CopyOp(NamedOp, name="linalg.copy"):
    """Copies each element, and converts it to the element type of the output."""

    _: KW_ONLY
    cast: TypeFn | None = None

    indexing_maps = property(_elementwise_maps)

    def compute(self, *elements: Value) -> Value:
        return convert(elements[0], elements[1].type, self.cast)


class _Rearranging(NamedOp):
    """Moves elements as a list of dimensions says."""

    inputs: Sequence[Value[Container]]
    outputs: Sequence[Value[Container]]

    equal_variadic_sizes = True
    listed: ClassVar[str]

    @classmethod
    def parse(cls, parser: Parser, **given: Any) -> Self:
        attributes, given["inputs"], given["outputs"] = parse_operands(parser)
        given[cls.listed] = parse_list(parser, cls.listed)
        attributes = merged(attributes, parser.attr_dict())
        op = parser.build(cls, attributes, **given)
        return op.with_body() if len(op.inputs) == len(op.outputs) == 1 else op

    def spell(self, printer: Printer) -> str:
        others = printer.attr_dict(self, (self.listed,))
        return f"{spell_operands(printer, self)}{spell_list(self, self.listed)}{others}"


class TransposeOp(_Rearranging, name="linalg.transpose"):
    """Dimension `i` of the output is dimension `permutation[i]` of the input."""

    permutation: Sequence[int]

    listed = "permutation"
    result_name = "transposed"

    @property
    def indexing_maps(self) -> Sequence[AffineMap]:
        inverse = sorted(range(self.rank), key=self.permutation.__getitem__)
        return AffineMap.permutation(inverse), AffineMap.identity(self.rank)

    def check_types(self) -> None:
        shape, order = self.inputs[0].type.shape, self.permutation
        require(sorted(order) == [*range(len(shape))], f"needs a permutation of {len(shape)} dims")
        fits = self.outputs[0].type.shape == tuple([shape[position] for position in order])
        require(fits, "needs an output shaped like the permuted input")


class BroadcastOp(_Rearranging, name="linalg.broadcast"):
    """Repeats the input along the `dimensions` that the output adds."""

    dimensions: Sequence[int]

    listed = "dimensions"
    result_name = "broadcasted"

    @property
    def indexing_maps(self) -> Sequence[AffineMap]:
        return projection(self.rank, self.dimensions), AffineMap.identity(self.rank)

    def check_types(self) -> None:
        shape, added = self.inputs[0].type.shape, self.dimensions
        fits = len(shape) + len(added) == self.rank
        fits &= without(self.outputs[0].type.shape, added) == list(shape)
        require(fits, "needs an output shaped like the input with the added dimensions")


def maps(subscripts: str) -> tuple[AffineMap, ...]:
    """`"ik,kj->ij"`: the loops are those of the output, and then the others."""
    *inputs, output = subscripts.replace("->", ",").split(",")
    loops = list(dict.fromkeys(output + "".join(inputs)))
    dims = dict(zip(loops, AffineMap.identity(len(loops)).results))
    return tuple([AffineMap(len(loops), 0, [dims[c] for c in each]) for each in (*inputs, output)])


class Contraction(NamedOp):
    """Adds to the output the products of two inputs, summed over the last loop."""

    input_count = 2
    default_maps: ClassVar[Sequence[AffineMap]]

    @property
    def iterator_types(self) -> Sequence[IteratorType]:
        return *[PARALLEL] * (self.default_maps[0].dim_count - 1), REDUCTION

    def compute(self, *elements: Value) -> Value:
        *factors, total = elements
        cast = getattr(self, "cast", None)
        return multiply_add(total, *[convert(each, total.type, cast) for each in factors])

    def check(self) -> None:
        require(self.body.has_one_block, "needs a body of one block")
        require(_is_multiply_add(self.body.entry), "expected a multiply and an add in the body")


_PRODUCT_OF_SUM = {
    "arith.addf": "arith.mulf",
    "arith.addi": "arith.muli",
    "arith.ori": "arith.andi",
    "complex.add": "complex.mul",
}


def _before_conversions(value: Value) -> Value:
    while (op := value.producer) and len(op.operands) == 1 and is_effect_free(op):
        value = op.operands[0]
    return value


def _sources(op: Operation | None) -> list[Value]:
    return [_before_conversions(value) for value in op.operands] if op else []


def _is_multiply_add(block: Block) -> bool:
    match block.arguments, _sources(block.last_op):
        case [lhs, rhs, total], [yielded] if (add := yielded.producer) and total in _sources(add):
            return any(
                (product := term.producer)
                and product.name == _PRODUCT_OF_SUM.get(add.name)
                and set(_sources(product)) == {lhs, rhs}
                for term in _sources(add)
            )
        case _:
            return False


class _FixedContraction(Contraction):
    @property
    def indexing_maps(self) -> Sequence[AffineMap]:
        return self.default_maps

    def with_body(self) -> Self:
        self.attributes[_CACHED_MAPS] = ArrayAttr(self.default_maps)
        return super().with_body()


class DotOp(_FixedContraction, name="linalg.dot"):
    """Adds the dot product of two vectors to a scalar."""

    default_maps = maps("k,k->")


class MatvecOp(_FixedContraction, name="linalg.matvec"):
    """Adds the product of a matrix and a vector to a vector."""

    default_maps = maps("ik,k->i")


class _MatrixProduct(Contraction):
    """Other `indexing_maps` than the default ones transpose or broadcast the inputs."""

    _: KW_ONLY
    indexing_maps: Sequence[AffineMap]
    cast: TypeFn | None = None

    def check_types(self) -> None:
        require(len(self.indexing_maps) == 3, "needs 3 indexing maps")
        are_plain = all(map.is_projected_permutation for map in self.indexing_maps)
        require(are_plain, "needs indexing maps whose subscripts are distinct loops")
        for given, usual in zip(self.indexing_maps[:2], self.default_maps):
            subscripts, summed = given.results, AffineMap.identity(usual.dim_count).results[-1]
            require({*subscripts} <= {*usual.results}, "has an input that uses the wrong loops")
            if len(subscripts) < len(usual.results):
                in_order = subscripts == tuple([d for d in usual.results if d in subscripts])
                require(in_order and summed in subscripts, "has an invalid broadcast")

    @classmethod
    def parse(cls, parser: Parser, **given: Any) -> Self:
        given["indexing_maps"] = cls.default_maps
        if parser.accept("indexing_maps"):
            parser.expect("=")
            at, found = parser.offset(), parser.attribute()
            if not isinstance(found, ArrayAttr):
                raise parser.error("expected an array of affine maps", at)
            given["indexing_maps"] = found.elements
        return super().parse(parser, **given)

    def spell(self, printer: Printer) -> str:
        if self.indexing_maps == self.default_maps:
            return super().spell(printer)
        shown = printer.attribute(ArrayAttr(self.indexing_maps))
        return f" indexing_maps = {shown}{super().spell(printer)}"


class MatmulOp(_MatrixProduct, name="linalg.matmul"):
    """Adds the product of two matrices to a third."""

    default_maps = maps("ik,kj->ij")
    _: KW_ONLY
    indexing_maps: Sequence[AffineMap] = default_maps


class BatchMatmulOp(_MatrixProduct, name="linalg.batch_matmul"):
    """A `linalg.matmul` for each index of the first dimension."""

    default_maps = maps("bik,bkj->bij")
    _: KW_ONLY
    indexing_maps: Sequence[AffineMap] = default_maps

    def check_types(self) -> None:
        require(self.indexing_maps[2] is self.default_maps[2], "cannot rearrange its output")
