"""Convolutions."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Any

from pyir.dialects.builtin import DYNAMIC, Directive, TensorType
from pyir.ir import KW_ONLY, Type, Value, VerifyError, field, require

from .attributes import ConvDimensions, Count, Pairs
from .base import SIGNATURE, ShapedByOperands
from .products import ProductOp
from .quantization import check_product, quantization_of
from .shapes import (
    Dim,
    constant_integers,
    dims_of,
    require_axes,
    require_length,
    require_one_element,
    tensor_of,
)
from .types import IntTensor, Tensor, is_static
from .windows import Window, per_dimension, windows

if TYPE_CHECKING:
    from pyir.parser import Parser
    from pyir.printer import Printer


def _divided(size: int, groups: int, what: str) -> int:
    if size != DYNAMIC and size % groups:
        raise VerifyError(f"the {what} size {size} cannot be divided into {groups} groups")
    return size if size == DYNAMIC else size // groups


class BaseConvolutionOp(ProductOp):
    _: KW_ONLY
    window_strides: Sequence[int] | None = None
    lhs_dilation: Sequence[int] | None = None
    rhs_dilation: Sequence[int] | None = None
    window_reversal: Sequence[bool] | None = None
    feature_group_count: Count = field(default=1, required=True)
    batch_group_count: Count = field(default=1, required=True)

    if TYPE_CHECKING:
        dimension_numbers: ConvDimensions

    def windows_with(self, padding: Sequence[Sequence[int]] | None) -> list[Window]:
        """The kernel as a window along each spatial dimension, with defaults filled in."""
        sizes = [self.rhs.type.shape[axis] for axis in self.dimension_numbers.kernel_spatial]
        per_dimension(self.window_reversal, len(sizes), False, "window_reversal")
        return windows(sizes, self.window_strides, padding, self.lhs_dilation, self.rhs_dilation)

    def _output_type(self, padding: Sequence[Sequence[int]] | None) -> TensorType:
        lhs, rhs, numbers = self.lhs.type, self.rhs.type, self.dimension_numbers
        require(lhs.rank == rhs.rank, "operands must have the same rank")
        for axes, what in (
            (numbers.input_axes, "the input dimension numbers"),
            (numbers.kernel_axes, "the kernel dimension numbers"),
            (numbers.output_axes, "the output dimension numbers"),
        ):
            require_length(axes, lhs.rank, what)
            require_axes(axes, lhs.rank, what)
        batch, features, *spatial = [dims_of(lhs)[axis] for axis in numbers.input_axes]
        outputs = dims_of(rhs)[numbers.kernel_output_feature]
        self._check_groups(batch.size, features.size, outputs.size)
        dims = [
            batch.map(lambda size: size // self.batch_group_count),
            outputs,
            *map(Window.output, self.windows_with(padding), spatial),
        ]
        placed = [dim for _, dim in sorted(zip(numbers.output_axes, dims))]
        return tensor_of(lhs.element_type, placed)

    def _check_groups(self, batch: int, features: int, outputs: int) -> None:
        by_batch, by_feature = self.batch_group_count, self.feature_group_count
        require(min(by_batch, by_feature) == 1, "cannot group both batches and features")
        _divided(batch, by_batch, "input batch")
        _divided(outputs, by_batch * by_feature, "kernel output feature")
        grouped = _divided(features, by_feature, "input feature")
        taken = self.rhs.type.shape[self.dimension_numbers.kernel_input_feature]
        fits = Dim(grouped).may_equal(Dim(taken))
        require(fits, f"the kernel takes {taken} features, but each group has {grouped}")

    def check_types(self) -> None:
        lhs, rhs, numbers = self.lhs.type, self.rhs.type, self.dimension_numbers
        check_product(lhs, rhs, self.type)
        if not quantization_of(rhs):
            require_one_element([lhs, rhs], "operands")
        for type, axis in (
            (rhs, numbers.kernel_output_feature),
            (self.type, numbers.output_feature),
        ):
            if quantized := quantization_of(type):
                require(quantized.axis in (None, axis), "may only quantize along output features")


class Layouts(Directive):
    """`[b, 0, f]x[0, i, o]->[b, 0, f]`."""

    def parse(self, parser: Parser) -> ConvDimensions:
        return ConvDimensions.parse_layouts(parser)

    def spell(self, printer: Printer, numbers: ConvDimensions) -> str:
        return numbers.spell_layouts()


def _parse_flag(parser: Parser) -> bool:
    return parser.accept("true") or (not parser.accept("false") and parser.integer() != 0)


class WindowSettings(Directive):
    """`stride = [2], pad = [[0, 1]], ...`, each of which is optional."""

    KEYS = ("stride", "pad", "lhs_dilate", "rhs_dilate", "reverse")

    def parse(self, parser: Parser) -> Sequence[Any]:
        def pair() -> Sequence[int]:
            at, edges = parser.offset(), parser.delimited("[", "]", parser.integer)
            if len(edges) != 2:
                raise parser.error("expected a low and a high padding", at)
            return tuple(edges)

        readers = {"pad": pair, "reverse": lambda: _parse_flag(parser)}
        found: dict[str, Sequence[Any]] = {}
        while not parser.peek("}"):
            at, key = parser.offset(), parser.keyword()
            if key in found or key not in self.KEYS:
                raise parser.error(f"expected at most one each of {', '.join(self.KEYS)}", at)
            parser.expect("=")
            found[key] = tuple(parser.delimited("[", "]", readers.get(key, parser.integer)))
            if not parser.accept(","):
                break
        return [found.get(key) for key in self.KEYS]

    def spell(self, printer: Printer, *settings: Sequence[Any] | None) -> str:
        def text(value: Any) -> str:
            if isinstance(value, int):
                return str(value).lower()
            return f"[{', '.join(map(text, value))}]"

        given = [(key, value) for key, value in zip(self.KEYS, settings) if value is not None]
        return ", ".join([f"{key} = {text(value)}" for key, value in given])


class ConvolutionOp(BaseConvolutionOp, name="stablehlo.convolution"):
    """The products of the kernel `rhs` with each window of `lhs`."""

    dimension_numbers: ConvDimensions
    _: KW_ONLY
    padding: Pairs | None = None

    assembly_format = (
        """
        `(` $lhs `,` $rhs `)` `dim_numbers` `=` custom<Layouts>($dimension_numbers) `,`
        `window` `=` `{` custom<WindowSettings>(
            $window_strides, $padding, $lhs_dilation, $rhs_dilation, $window_reversal) `}`
        """
        + SIGNATURE
    )

    def infer_type(self) -> TensorType:
        return self._output_type(self.padding)


class DynamicConvOp(BaseConvolutionOp, ShapedByOperands, name="stablehlo.dynamic_conv"):
    """`convolution` with padding that is computed."""

    rhs: Value[Tensor]
    padding: Value[Annotated[IntTensor, is_static]]
    dimension_numbers: ConvDimensions

    def accepts_type(self, inferred: Type, actual: Type) -> bool:
        """StableHLO takes any result type here, so programs that it loads may have one."""
        return True

    def size_operands(self) -> Sequence[Value]:
        return (self.padding,)

    def infer_type(self) -> TensorType:
        spatial = self.dimension_numbers.output_spatial
        fits = self.padding.type.shape == (len(spatial), 2)
        require(fits, f"padding must have the shape [{len(spatial)}, 2]")
        if (edges := constant_integers(self.padding)) is not None:
            return self._output_type(list(zip(edges[::2], edges[1::2])))
        unpadded = self._output_type(None)
        dims = [Dim(DYNAMIC) if i in spatial else dim for i, dim in enumerate(dims_of(unpadded))]
        return tensor_of(unpadded.element_type, dims)
