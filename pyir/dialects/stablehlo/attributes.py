"""The structs of StableHLO, and the plain values that ops store as dense attributes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Any, Self, TypeAlias

from pyir.dialects.builtin import (
    ArrayAttr,
    Codec,
    DenseElementsAttr,
    Float8E8M0FNUType,
    FloatTF32Type,
    FloatType,
    ListCodec,
    TensorType,
    bf16,
    codec_for,
    f16,
    f32,
    f64,
    i64,
)
from pyir.ir import KW_ONLY, Attribute, SymbolRefAttr, Type, VerifyError, field, isa, require

from .enums import ResultAccuracyMode

if TYPE_CHECKING:
    from pyir.parser import Parser
    from pyir.printer import Printer


def is_non_negative(number: int) -> bool:
    return number >= 0


def is_positive(number: int) -> bool:
    return number > 0


Axis: TypeAlias = Annotated[int, is_non_negative]
Count: TypeAlias = Annotated[int, is_positive]


class DotDimensions(Attribute, name="stablehlo.dot"):
    """Which dimensions of a product are batched, and which are summed over; each in pairs."""

    _: KW_ONLY
    lhs_batching: Sequence[int] = field(default=(), name="lhs_batching_dimensions")
    rhs_batching: Sequence[int] = field(default=(), name="rhs_batching_dimensions")
    lhs_contracting: Sequence[int] = field(default=(), name="lhs_contracting_dimensions")
    rhs_contracting: Sequence[int] = field(default=(), name="rhs_contracting_dimensions")


_TF32 = FloatTF32Type()
_PRIMITIVE_COUNTS: dict[tuple[Type, Type], tuple[int, ...]] = {
    (f16, f16): (1,),
    (f16, f32): (1,),
    (bf16, bf16): (1,),
    (bf16, f32): (1, 3, 6, 9),
    (_TF32, f32): (1, 3),
    (f32, f32): (1,),
    (f64, f64): (1,),
}
"""By precision and accumulation type, the numbers of primitive operations that hardware offers."""


class DotAlgorithm(Attribute, name="stablehlo.dot_algorithm"):
    """How a product rounds its inputs and accumulates its sums."""

    _: KW_ONLY
    lhs_precision_type: Type
    rhs_precision_type: Type
    accumulation_type: Type
    lhs_component_count: Count
    rhs_component_count: Count
    num_primitive_operations: Count
    allow_imprecise_accumulation: bool

    def check(self) -> None:
        lhs, rhs, steps = self.lhs_precision_type, self.rhs_precision_type, ()
        if _is_8_bit_float(lhs) and _is_8_bit_float(rhs) and self.accumulation_type is f32:
            steps = (1,)
        elif lhs is rhs and not self.allow_imprecise_accumulation:
            steps = _PRIMITIVE_COUNTS.get((lhs, self.accumulation_type), ())
        require(
            self.num_primitive_operations in steps
            and self.lhs_component_count == self.rhs_component_count == 1,
            "no hardware is known to support this dot algorithm",
        )


def _is_8_bit_float(type: Type) -> bool:
    is_float = isinstance(type, FloatType) and type.width == 8
    return is_float and not isinstance(type, Float8E8M0FNUType)


class GatherDimensions(Attribute, name="stablehlo.gather"):
    """How indices select slices of the operand, and where the slices lie in the result."""

    _: KW_ONLY
    offset_dims: Sequence[int] = ()
    collapsed_slice_dims: Sequence[int] = ()
    operand_batching_dims: Sequence[int] = ()
    start_indices_batching_dims: Sequence[int] = ()
    start_index_map: Sequence[int] = ()
    index_vector_dim: int = 0


class ScatterDimensions(Attribute, name="stablehlo.scatter"):
    """How indices select windows of the inputs, and where the windows lie in the updates."""

    _: KW_ONLY
    update_window_dims: Sequence[int] = ()
    inserted_window_dims: Sequence[int] = ()
    input_batching_dims: Sequence[int] = ()
    scatter_indices_batching_dims: Sequence[int] = ()
    scatter_dims_to_operand_dims: Sequence[int] = ()
    index_vector_dim: int = 0


class ConvDimensions(Attribute, name="stablehlo.conv"):
    """The role of each dimension in a convolution, written `[b, 0, f]x[0, i, o]->[b, 0, f]`."""

    _: KW_ONLY
    input_batch: int = field(name="input_batch_dimension")
    input_feature: int = field(name="input_feature_dimension")
    input_spatial: Sequence[int] = field(default=(), name="input_spatial_dimensions")
    kernel_input_feature: int = field(name="kernel_input_feature_dimension")
    kernel_output_feature: int = field(name="kernel_output_feature_dimension")
    kernel_spatial: Sequence[int] = field(default=(), name="kernel_spatial_dimensions")
    output_batch: int = field(name="output_batch_dimension")
    output_feature: int = field(name="output_feature_dimension")
    output_spatial: Sequence[int] = field(default=(), name="output_spatial_dimensions")

    assembly_format = "`raw` struct(params)"

    @property
    def input_axes(self) -> tuple[int, ...]:
        return self.input_batch, self.input_feature, *self.input_spatial

    @property
    def kernel_axes(self) -> tuple[int, ...]:
        return self.kernel_input_feature, self.kernel_output_feature, *self.kernel_spatial

    @property
    def output_axes(self) -> tuple[int, ...]:
        return self.output_batch, self.output_feature, *self.output_spatial

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        parser.expect("<")
        found = parser.declared_attribute(cls) if parser.peek("raw") else cls.parse_layouts(parser)
        parser.expect(">")
        return found

    @classmethod
    def parse_layouts(cls, parser: Parser) -> Self:
        lhs = _parse_layout(parser, "bf")
        parser.expect("x")
        rhs = _parse_layout(parser, "io")
        parser.expect("->")
        output = _parse_layout(parser, "bf")
        return cls(
            input_batch=lhs[0],
            input_feature=lhs[1],
            input_spatial=lhs[2:],
            kernel_input_feature=rhs[0],
            kernel_output_feature=rhs[1],
            kernel_spatial=rhs[2:],
            output_batch=output[0],
            output_feature=output[1],
            output_spatial=output[2:],
        )

    def spell(self, printer: Printer) -> str:
        layouts = self.input_axes, self.kernel_axes, self.output_axes
        if all(sorted(axes) == list(range(len(axes))) for axes in layouts):
            return f"<{self.spell_layouts()}>"
        return f"<{printer.declared_attribute(self).lstrip()}>"

    def spell_layouts(self) -> str:
        lhs, rhs = _spell_layout(self.input_axes, "bf"), _spell_layout(self.kernel_axes, "io")
        return f"{lhs}x{rhs}->{_spell_layout(self.output_axes, 'bf')}"


def _parse_layout(parser: Parser, letters: str) -> list[int]:
    """Reads `[b, 0, 1, f]`, giving the positions of the letters and then of the numbers."""

    def label() -> str | int:
        number = parser.optional_integer()
        return parser.keyword() if number is None else number

    at, labels = parser.offset(), parser.delimited("[", "]", label)
    wanted = [*letters, *range(len(labels) - len(letters))]
    if set(labels) != set(wanted):
        raise parser.error(f"expected each of {', '.join(map(str, wanted))} once", at)
    positions = {label: position for position, label in enumerate(labels)}
    return [positions[label] for label in wanted]


def _spell_layout(axes: Sequence[int], letters: str) -> str:
    labelled = sorted(zip(axes, [*letters, *map(str, range(len(axes)))]))
    return f"[{', '.join([label for _, label in labelled])}]"


class ChannelHandle(Attribute, name="stablehlo.channel_handle"):
    """Pairs up communicating ops. `type` is 1 between devices, 2 to the host and 3 from it."""

    handle: int
    type: int

    assembly_format = "`<` struct(params) `>`"


class OutputOperandAlias(Attribute, name="stablehlo.output_operand_alias"):
    """Says that part of a custom call's output shares memory with part of an operand."""

    _: KW_ONLY
    output_tuple_indices: Sequence[int]
    operand_index: int
    operand_tuple_indices: Sequence[int]


class ResultAccuracy(Attribute, name="stablehlo.result_accuracy"):
    """The accuracy that is asked of a transcendental function."""

    _: KW_ONLY
    atol: float = 0.0
    rtol: float = 0.0
    ulps: int = 0
    mode: Annotated[ResultAccuracyMode, codec_for(ResultAccuracyMode, qualified=True)]

    assembly_format = """
        `<` (`atol` `=` $atol^ `,` ` `)? (`rtol` `=` $rtol^ `,` ` `)? (`ulps` `=` $ulps^ `,` ` `)?
        `mode` `=` $mode `>`
    """

    @classmethod
    def normalize(cls, atol: float, rtol: float, *rest: object) -> tuple[object, ...]:
        return float(atol), float(rtol), *rest

    def check(self) -> None:
        tolerances = self.atol, self.rtol, self.ulps
        require(min(tolerances) >= 0, "a tolerance cannot be negative")
        if self.mode is not ResultAccuracyMode.TOLERANCE:
            require(not any(tolerances), f"tolerances must be zero in mode {self.mode.name}")


class SubAxisInfo(Attribute, name="stablehlo.sub_axis_info"):
    """A factor of a mesh axis: its size, and the product of the factors before it."""

    pre_size: int
    size: int

    assembly_format = "`(` $pre_size `)` `` $size"


class AxisRef(Attribute, name="stablehlo.axis_ref"):
    """An axis of a mesh, or a factor of one."""

    name: str
    sub_axis_info: SubAxisInfo | None = None

    assembly_format = "`<` struct(params) `>`"


class MeshAxis(Attribute, name="stablehlo.mesh_axis"):
    name: str
    size: int

    assembly_format = "`<` struct(params) `>`"


class Mesh(Attribute, name="stablehlo.mesh"):
    """A grid of devices with named axes."""

    axes: Annotated[Sequence[MeshAxis], ListCodec(codec_for(MeshAxis))]
    device_ids: DenseElementsAttr | None = None

    assembly_format = "`<` `axes` `` `=` `` $axes (`,` `device_ids` `` `=` `` $device_ids^)? `>`"


class ReplicaGroupMeshAxes(Attribute, name="stablehlo.replica_group_mesh_axes"):
    """Groups the devices that differ only along some axes of a mesh."""

    mesh: Mesh | SymbolRefAttr
    axes: ArrayAttr

    assembly_format = "`<` struct(params) `>`"

    def check(self) -> None:
        if isinstance(self.mesh, SymbolRefAttr):
            require(not self.mesh.nested, "the mesh must be a flat symbol reference")
            return
        names = {axis.name for axis in self.mesh.axes}
        for axis in self.axes:
            is_known = isinstance(axis, AxisRef) and axis.name in names
            require(is_known, f"{axis} does not refer to an axis of the mesh")


MAX_DENSE_INTEGERS = 1 << 22
"""The most integers that a property may list, since a short splat could stand for any number."""


def dense_integers(attribute: Attribute, element: Type, rank: int) -> Any:
    """The elements of a dense attribute of that type and rank, as nested lists."""
    if not (
        isa(attribute, DenseElementsAttr)
        and attribute.element_type is element
        and attribute.type.rank == rank
    ):
        raise VerifyError(f"must be a rank-{rank} tensor of {element}, not '{attribute}'")
    largest = max(len(attribute), *attribute.shape)
    require(largest <= MAX_DENSE_INTEGERS, f"may have at most {MAX_DENSE_INTEGERS} elements")
    return attribute.tolist()


class MatrixCodec(Codec):
    """Rows of integers, stored as a dense tensor of i64. `width` fixes the length of a row."""

    def __init__(self, width: int | None = None) -> None:
        self.width = width

    def __call__(self, rows: Sequence[Sequence[int]]) -> bool:
        """As a constraint: whether all rows are as long as they should be."""
        return all(len(row) == (self.width or len(rows[0])) for row in rows)

    def to_attribute(self, value: Sequence[Sequence[int]]) -> Attribute:
        shape = len(value), len(value[0]) if value else self.width or 0
        return DenseElementsAttr([item for row in value for item in row], TensorType(i64, shape))

    def from_attribute(self, attribute: Attribute) -> tuple[tuple[int, ...], ...]:
        rows = tuple(map(tuple[int, ...], dense_integers(attribute, i64, 2)))
        if self.width and isa(attribute, DenseElementsAttr) and attribute.shape[1] != self.width:
            raise VerifyError(f"must have {self.width} columns, not {attribute.shape[1]}")
        return rows


Pairs: TypeAlias = Annotated[Sequence[Sequence[int]], MatrixCodec(2), "a list of integer pairs"]
