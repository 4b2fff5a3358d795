"""Ops that run a region on elements: reductions, pooling, mapping and sorting."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Self

from pyir.dialects.builtin import DYNAMIC, TensorType
from pyir.ir import (
    INFERRED,
    KW_ONLY,
    Argument,
    Commutative,
    Operation,
    Region,
    Result,
    Type,
    Value,
    VerifyError,
    field,
    find_operation,
    isa,
    require,
    result,
    types_of,
)

from .attributes import Pairs
from .base import RunsBodies, TensorOp, require_predicate, returned_types
from .elementwise import BinaryOp, ElementwiseOp
from .reducers import Combiner, Reducer, are_alike, region_applying, require_tensors, scalar_of
from .shapes import (
    all_agree,
    dims_of,
    listed,
    merged_shape,
    require_axes,
    require_length,
    require_one_shape,
    shapes_agree,
    tensor_of,
)
from .types import Tensor
from .windows import Window, windows

if TYPE_CHECKING:
    from pyir.parser import Parser
    from pyir.printer import Printer


class Reduction(RunsBodies):
    inputs: Sequence[Value[Tensor]]
    init_values: Sequence[Value[Tensor]]

    equal_variadic_sizes = True

    def check_types(self) -> None:
        paired = len(self.inputs) == len(self.init_values) > 0
        require(paired, "needs at least one input, and one initial value for each")
        require_one_shape(types_of(self.inputs), "inputs")


@lru_cache(maxsize=1024)  # The verifier remembers no signatures for ops that have regions.
def _reduced_types(
    inputs: Sequence[TensorType],
    initial: Sequence[TensorType],
    dimensions: Sequence[int],
    reducer: Reducer,
) -> Sequence[TensorType]:
    require(inputs, "needs at least one input")
    require_axes(dimensions, inputs[0].rank, "dimensions")
    kept = [dim for axis, dim in enumerate(dims_of(inputs[0])) if axis not in dimensions]
    reducer.check(inputs, initial, [dim.size for dim in kept])
    return tuple([tensor_of(element, kept) for element in reducer.elements(len(inputs))])


class ReduceOp(Reduction, name="stablehlo.reduce"):
    """Combines the elements along `dimensions`, which the results no longer have."""

    dimensions: Sequence[int]
    body: Region
    _: KW_ONLY
    result_types: Sequence[Type] = INFERRED
    outputs: Sequence[Result[Tensor]] = result()

    @classmethod
    def applying(
        cls,
        combine: Combiner,
        input: Value[TensorType],
        init_value: Value[TensorType],
        dimensions: Sequence[int],
    ) -> Self:
        """As in `ReduceOp.applying(AddOp, x, zero, [0])`."""
        body = region_applying(combine, input.type.element_type)
        return cls([input], [init_value], dimensions, body)

    @property
    def applied_op(self) -> Operation | None:
        """The op that the body applies to its two arguments, if that is all it does."""
        block = self.body.first_block
        op = block and block.first_op
        if not (
            block and isinstance(op, ElementwiseOp) and op.next_op and op.next_op is block.last_op
        ):
            return None
        takes_both = len(block.arguments) == 2 and [*op.operands] == block.arguments
        return op if takes_both and op.next_op.operands == op.results else None

    def check(self) -> None:
        self.infer_types()

    def infer_types(self) -> Sequence[TensorType]:
        inputs, initial = types_of(self.inputs), types_of(self.init_values)
        return _reduced_types(inputs, initial, self.dimensions, Reducer.of(self.body))

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        def input_and_start() -> tuple[str, str]:
            input = parser.operand()
            parser.expect("init")
            parser.expect(":")
            return input, parser.operand()

        pairs = parser.delimited_groups(input_and_start)
        combine = _parse_applied_op(parser) if parser.accept("applies") else None
        for token in ("across", "dimensions", "="):
            parser.expect(token)
        dimensions, attributes = parser.delimited("[", "]", parser.integer), parser.attr_dict()
        parser.expect(":")
        signature = parser.function_type()
        names = [pair[side] for side in (0, 1) for pair in pairs]
        operands = parser.resolve_all(names, signature.inputs)
        if combine is None:
            body = parser.region(_parse_reducer_arguments(parser))
        elif len(pairs) == 1 and isa(input := signature.inputs[0], TensorType):
            body = region_applying(combine, input.element_type)
        else:
            raise VerifyError("must have one tensor input to be written with 'applies'")
        return parser.build(
            cls,
            attributes,
            inputs=operands[: len(pairs)],
            init_values=operands[len(pairs) :],
            dimensions=dimensions,
            body=body,
            result_types=signature.results,
        )

    def spell(self, printer: Printer) -> str:
        name, count = printer.value, len(self.inputs)
        pairs = [f"({name(a)} init: {name(b)})" for a, b in zip(self.inputs, self.init_values)]
        signature = printer.function_type(types_of(self.operands), self.result_types)
        attributes = printer.attr_dict(self, ("dimensions",)) if self.attributes else ""
        rest = f"across dimensions = {list(self.dimensions)}{attributes} : {signature}"
        op = self.applied_op
        if isinstance(op, Commutative) and self._is_implied(op):
            return f"{pairs[0]} applies {op.name} {rest}"
        taken = list(map(printer.argument, self.body.arguments))
        reducer = "".join([f"({old}, {new}) " for old, new in zip(taken, taken[count:])])
        body = printer.region(self.body, arguments=False)
        return f"{', '.join(pairs)} {rest}{printer.newline()} reducer{reducer} {body}"

    def _is_implied(self, op: Operation) -> bool:
        """Whether reading `applies` gives this very body back."""
        (old, new), scalar = self.body.arguments, scalar_of(self.inputs[0].type)
        has_attributes = op.attributes or self.body.entry.terminator.attributes
        return old.type is new.type is op.result.type is scalar and not has_attributes


def _parse_applied_op(parser: Parser) -> Combiner:
    at, cls = parser.offset(), find_operation(parser.keyword())
    if cls is None or not (issubclass(cls, BinaryOp) and issubclass(cls, Commutative)):
        raise parser.error("expected a commutative binary op, such as stablehlo.add", at)
    return cls


def _parse_reducer_arguments(parser: Parser) -> list[Argument]:
    """Reads `reducer(%old0, %new0) (%old1, %new1)`, giving the old ones first."""
    parser.expect("reducer")
    pairs: list[list[Argument]] = []
    while parser.peek("("):
        at = parser.offset()
        pairs.append(
            parser.delimited("(", ")", lambda: parser.argument_location(parser.argument()))
        )
        if len(pairs[-1]) != 2:
            raise parser.error("expected two arguments", at)
    return [pair[side] for side in (0, 1) for pair in pairs]


def _pooling_windows(
    operand: TensorType,
    sizes: Sequence[int],
    *settings: Sequence[int] | None,
    padding: Pairs | None,
) -> list[Window]:
    require_length(sizes, operand.rank, "window_dimensions")
    require(DYNAMIC not in sizes, "window sizes must be positive")
    return windows(sizes, settings[0], padding, *settings[1:])


class ReduceWindowOp(Reduction, name="stablehlo.reduce_window"):
    """Combines the elements in each position of a sliding window."""

    window_dimensions: Sequence[int]
    body: Region
    _: KW_ONLY
    window_strides: Sequence[int] | None = None
    base_dilations: Sequence[int] | None = None
    window_dilations: Sequence[int] | None = None
    padding: Pairs | None = None
    result_types: Sequence[Type] = INFERRED
    outputs: Sequence[Result[Tensor]] = result()

    @property
    def windows(self) -> list[Window]:
        """The window along each dimension, with defaults filled in."""
        return _pooling_windows(
            self.inputs[0].type,
            self.window_dimensions,
            self.window_strides,
            self.base_dilations,
            self.window_dilations,
            padding=self.padding,
        )

    def check(self) -> None:
        shape = [window.size for window in self.windows]
        Reducer.of(self.body).check(types_of(self.inputs), types_of(self.init_values), shape)

    def infer_types(self) -> list[TensorType]:
        elements = Reducer.of(self.body).elements(len(self.inputs))
        return [
            tensor_of(element, [*map(Window.output, self.windows, dims_of(input.type))])
            for input, element in zip(self.inputs, elements)
        ]


def _require_arguments(region: Region, wanted: Sequence[TensorType], what: str) -> None:
    taken = require_tensors(types_of(region.arguments), len(wanted), f"{what} must take")
    if not all_agree(taken, wanted):
        raise VerifyError(f"{what} must take {listed(wanted)}, not {listed(taken)}")


class SelectAndScatterOp(TensorOp[Tensor], RunsBodies, name="stablehlo.select_and_scatter"):
    """Sends each element of `source` to the place that `select` picks in its window."""

    operand: Value[Tensor]
    source: Value[Tensor]
    init_value: Value[Tensor]
    select: Region
    scatter: Region
    _: KW_ONLY
    window_dimensions: Sequence[int] | None = None
    window_strides: Sequence[int] | None = None
    padding: Pairs | None = None

    @property
    def windows(self) -> list[Window]:
        """The window along each dimension, with defaults filled in."""
        sizes = self.window_dimensions or ()
        return _pooling_windows(self.operand.type, sizes, self.window_strides, padding=self.padding)

    def check(self) -> None:
        operand, source = self.operand.type, self.source.type
        for taken in require_tensors(types_of(self.select.arguments), 2, "select must take"):
            if taken.rank or not are_alike(taken, operand):
                raise VerifyError(f"select must take '{scalar_of(operand)}', not '{taken}'")
        require_predicate(self.select, "select")
        Reducer.of(self.scatter).check([scalar_of(source)], [self.init_value.type])
        pooled = tensor_of(
            operand.element_type, list(map(Window.output, self.windows, dims_of(operand)))
        )
        if not (shapes_agree(source.shape, pooled.shape) and are_alike(source, pooled)):
            raise VerifyError(f"source must be '{pooled}', one element per window, not '{source}'")

    def infer_type(self) -> TensorType:
        return self.operand.type.with_element_type(Reducer.of(self.scatter).elements(1)[0])


class MapOp(TensorOp[Tensor], RunsBodies, name="stablehlo.map"):
    """Runs `body` on the matching elements of the inputs. `dimensions` lists them all."""

    inputs: Sequence[Value[Tensor]]
    dimensions: Sequence[int]
    body: Region = field(name="computation")

    def infer_type(self) -> TensorType:
        require(self.inputs, "needs at least one input")
        _require_arguments(self.body, [scalar_of(input.type) for input in self.inputs], "the body")
        shaped, returned = merged_shape(*self.inputs), returned_types(self.body)
        in_order = self.dimensions == tuple(range(shaped.rank))
        require(in_order, "dimensions must list all dimensions in order")
        if len(returned) != 1 or not isa(element := returned[0], TensorType) or element.rank:
            raise VerifyError(f"the body must return one scalar, not {listed(returned)}")
        return shaped.with_element_type(element.element_type)


class SortOp(RunsBodies, name="stablehlo.sort"):
    """Sorts the inputs together. `comparator` takes two elements of each input in turn."""

    inputs: Sequence[Value[Tensor]]
    comparator: Region
    _: KW_ONLY
    dimension: int | None = None
    is_stable: bool | None = None
    result_types: Sequence[Type] = INFERRED
    outputs: Sequence[Result[Tensor]] = result()

    @property
    def axis(self) -> int:
        """`dimension` counted from the front; by default, the last one."""
        dimension = -1 if self.dimension is None else self.dimension
        return dimension + self.inputs[0].type.rank if dimension < 0 else dimension

    def check(self) -> None:
        require(self.inputs, "needs at least one input")
        inputs = types_of(self.inputs)
        require_one_shape([*inputs, *types_of(self.outputs)], "inputs and results")
        require_axes([self.axis], inputs[0].rank, "dimension")
        pairs = [scalar_of(input) for input in inputs for _ in range(2)]
        _require_arguments(self.comparator, pairs, "the comparator")
        require_predicate(self.comparator, "the comparator")

    def infer_types(self) -> Sequence[TensorType]:
        return types_of(self.inputs)
