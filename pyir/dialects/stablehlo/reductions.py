"""Ops that run a region on elements: reductions, pooling, mapping and sorting."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Self

from pyir.dialects.builtin import DYNAMIC, TensorType
from pyir.ir import (
    INFERRED,
    KW_ONLY,
    Argument,
    Commutative,
    Operation,
    Region,
    Value,
    VerifyError,
    field,
    find_operation,
    isa,
    require,
    types_of,
)

from .attributes import Pairs
from .base import RunsBodies, TensorOp, require_predicate, returned_types
from .elementwise import BinaryOp
from .reducers import Combiner, accumulators, check_reducer, region_applying, scalar_of
from .shapes import (
    Dim,
    all_agree,
    dims_of,
    listed,
    merged_shape,
    require_axes,
    require_length,
    require_one_shape,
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


class ReduceOp(Reduction, name="stablehlo.reduce"):
    """Combines the elements along `dimensions`, which the results no longer have."""

    dimensions: Sequence[int]
    body: Region
    _: KW_ONLY
    result_types: Sequence[Tensor] = INFERRED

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
        if not (block and isa(op, BinaryOp) and op.next_op and op.next_op is block.last_op):
            return None
        return op if [*op.operands] == block.arguments and op.next_op.operands == (op,) else None

    def _kept_dims(self) -> list[Dim]:
        dims = dims_of(self.inputs[0].type)
        require_axes(self.dimensions, len(dims), "dimensions")
        return [dim for axis, dim in enumerate(dims) if axis not in self.dimensions]

    def check(self) -> None:
        shape = [dim.size for dim in self._kept_dims()]
        check_reducer(self.body, types_of(self.inputs), types_of(self.init_values), shape)

    def infer_types(self) -> list[TensorType]:
        dims, totals = self._kept_dims(), accumulators(self.body, len(self.inputs))
        return [tensor_of(total.element_type, dims) for total in totals]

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
        types = {*types_of(op.operands), *op.result_types}
        has_attributes = any(each.attributes for each in self.body.ops)
        return types == {scalar_of(self.inputs[0].type)} and not has_attributes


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
    result_types: Sequence[Tensor] = INFERRED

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
        check_reducer(self.body, types_of(self.inputs), types_of(self.init_values), shape)

    def infer_types(self) -> list[TensorType]:
        totals = accumulators(self.body, len(self.inputs))
        return [
            tensor_of(total.element_type, [*map(Window.output, self.windows, dims_of(input.type))])
            for input, total in zip(self.inputs, totals)
        ]


def _require_arguments(region: Region, wanted: Sequence[TensorType], what: str) -> None:
    if not all_agree(taken := types_of(region.arguments), wanted):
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
        _require_arguments(self.select, [scalar_of(operand)] * 2, "select")
        require_predicate(self.select, "select")
        check_reducer(self.scatter, [scalar_of(source)], [self.init_value.type])
        pooled = tensor_of(
            operand.element_type, list(map(Window.output, self.windows, dims_of(operand)))
        )
        if not all_agree([source], [pooled]):
            raise VerifyError(f"source must be '{pooled}', one element per window, not '{source}'")

    def infer_type(self) -> TensorType:
        return self.operand.type.with_element_type(accumulators(self.scatter, 1)[0].element_type)


class MapOp(TensorOp[Tensor], RunsBodies, name="stablehlo.map"):
    """Runs `body` on the matching elements of the inputs. `dimensions` lists them all."""

    inputs: Sequence[Value[Tensor]]
    dimensions: Sequence[int]
    body: Region = field(name="computation")

    def check(self) -> None:
        _require_arguments(self.body, [scalar_of(input.type) for input in self.inputs], "the body")
        self.infer_type()

    def infer_type(self) -> TensorType:
        require(self.inputs, "needs at least one input")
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
    result_types: Sequence[Tensor] = INFERRED

    @property
    def axis(self) -> int:
        """`dimension` counted from the front; by default, the last one."""
        dimension = -1 if self.dimension is None else self.dimension
        return dimension + self.inputs[0].type.rank if dimension < 0 else dimension

    def check(self) -> None:
        require(self.inputs, "needs at least one input")
        inputs = types_of(self.inputs)
        require_one_shape([*inputs, *self.result_types], "inputs and results")
        require_axes([self.axis], inputs[0].rank, "dimension")
        pairs = [scalar_of(input) for input in inputs for _ in range(2)]
        _require_arguments(self.comparator, pairs, "the comparator")
        require_predicate(self.comparator, "the comparator")

    def infer_types(self) -> Sequence[TensorType]:
        return types_of(self.inputs)
