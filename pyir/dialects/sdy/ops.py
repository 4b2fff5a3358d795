"""Meshes, the ops that say how a value is sharded, and those that hold a computation."""

from __future__ import annotations

from collections.abc import Sequence
from enum import Enum
from typing import TYPE_CHECKING, Annotated, Any, TypeAlias

from pyir.dialects.builtin import (
    DYNAMIC,
    BaseTensorType,
    CallLike,
    Directive,
    ElementsAttr,
    FunctionLike,
    ShapedType,
    SymbolName,
    TensorType,
    enum_syntax,
    i32,
)
from pyir.ir import (
    EMPTY,
    KW_ONLY,
    Attribute,
    Block,
    HasParent,
    IsolatedFromAbove,
    Op,
    Operation,
    Pure,
    RecursiveEffects,
    RecursivelyPure,
    Region,
    ReturnLike,
    SingleBlock,
    Symbol,
    T,
    Type,
    Value,
    field,
    isa,
    require,
    types_of,
)

from .meshes import AxisRef, Mesh, Span, device_count
from .shardings import Layout, Shardings, TensorSharding, Unboxed, layouts

if TYPE_CHECKING:
    from pyir.parser import Parser
    from pyir.printer import Printer


class MeshOp(Symbol, HasParent, name="sdy.mesh"):
    """Names a mesh. All of a module's meshes that have several devices have equally many."""

    sym_name: SymbolName
    mesh: Mesh

    assembly_format = "$sym_name `=` $mesh attr-dict"
    parent_names = ("builtin.module",)

    def check(self) -> None:
        if self.mesh.size == 1:
            return
        earlier = self.prev_op
        while earlier and not (isinstance(earlier, MeshOp) and earlier.mesh.size > 1):
            earlier = earlier.prev_op
        size = earlier.mesh.size if isinstance(earlier, MeshOp) else self.mesh.size
        require(self.mesh.size == size, f"must have {size} devices, as the meshes before it have")


class ReturnOp(ReturnLike, Pure, name="sdy.return"):
    values: Sequence[Value] = field(default=(), name="results")

    assembly_format = "attr-dict ($values^ `:` type($values))?"


class ConstantOp(Op[BaseTensorType], Pure, name="sdy.constant"):
    """A constant that folding leaves alone, so that each copy can have its own sharding."""

    value: ElementsAttr

    assembly_format = "attr-dict $value"

    def infer_type(self) -> Any:
        return self.value.type


class Identity(Op[T]):
    """Gives the same numbers as its input, and only says or changes where they lie."""

    input: Value[T]


class _Annotation(Identity[T]):
    sharding: TensorSharding

    assembly_format = "$input $sharding attr-dict `:` type($input)"

    def check(self) -> None:
        check_outside_manual_axes(self, self.sharding.layout(self, self.type))


class ShardingConstraintOp(_Annotation[T], name="sdy.sharding_constraint"):
    """Asks for a sharding: of the result or, if that is unused, of the input."""


class ReshardOp(_Annotation[T], Pure, name="sdy.reshard"):
    """Moves a tensor into another sharding."""


class ShardingGroupOp(Operation, name="sdy.sharding_group"):
    """Tensors of one group get the same sharding."""

    input: Value[TensorType]
    group_id: int

    assembly_format = "$input `group_id` `` `=` `` $group_id attr-dict `:` type($input)"


@enum_syntax(stored_as=i32, uppercase=True)
class Direction(Enum):
    NONE = 0
    FORWARD = 1
    BACKWARD = 2
    BOTH = 3


class PropagationBarrierOp(Identity[T], Pure, name="sdy.propagation_barrier"):
    """Lets shardings through in one direction, or in none."""

    allowed_direction: Direction

    assembly_format = (
        "$input `allowed_direction` `` `=` `` $allowed_direction attr-dict `:` type($input)"
    )

    def check_types(self) -> None:
        require(isinstance(self.type, TensorType), "needs a ranked tensor")
        require(self.allowed_direction is not Direction.BOTH, "cannot allow both directions")


class _Edge(Identity[T]):
    def check(self) -> None:
        is_dynamic = isa(type := self.type, ShapedType) and not type.has_static_shape
        require(not is_dynamic, "needs a static shape")
        require(not self.block or len(self.input.users) == 1, "must be the only user of its input")


class DataFlowEdgeOp(_Edge[T], name="sdy.data_flow_edge"):
    """Holds the one sharding of values that flow into each other, as through a loop."""

    sharding: TensorSharding | None = None

    assembly_format = "$input (`sharding` `` `=` `` $sharding^)? attr-dict `:` type($input)"

    def check(self) -> None:
        source = self.input.producer
        is_foreign = not source or source.dialect != "sdy" or isinstance(source, _Computation)
        require(is_foreign, "cannot take its input from this 'sdy' op")
        if self.sharding:
            self.sharding.layout(self, self.type)


class FuncDataFlowEdgeOp(_Edge[T], name="sdy.func_data_flow_edge"):
    """Marks an argument of a function, or a result of a call, as an edge of data flow."""

    assembly_format = "$input attr-dict `:` type($input)"

    def check(self) -> None:
        source, block = self.input.producer, self.input.defining_block
        fits = isinstance(source, CallLike) if source else block and block.parent
        require(fits, "needs a result of a call, or an argument")


class Body(Directive):
    """`(%argument: type, ...) { ops }`."""

    def parse(self, parser: Parser) -> Region:
        arguments = parser.delimited("(", ")", lambda: parser.argument_location(parser.argument()))
        return parser.region(arguments)

    def spell(self, printer: Printer, body: Region) -> str:
        arguments = ", ".join(map(printer.argument, body.arguments))
        return f"({arguments}) {printer.region(body, arguments=False)}"


class _Computation(SingleBlock, IsolatedFromAbove):
    implicit_terminator = ReturnOp

    def _require_body(self, inputs: Sequence[Type], outputs: Sequence[Type]) -> None:
        require(self.regions[0].has_one_block, "needs a body")
        block = self.regions[0].entry
        for verb, actual, wanted in (
            ("take", types_of(block.arguments), inputs),
            ("return", types_of(block.terminator.operands), outputs),
        ):
            if actual != tuple(wanted):
                raise self.error(f"needs its body to {verb} ({', '.join(map(str, wanted))})")


class NamedComputationOp(_Computation, RecursivelyPure, name="sdy.named_computation"):
    """A call with its callee inside, so that shardings propagate through it."""

    label: str = field(name="name")
    inputs: Sequence[Value] = ()
    result_types: Sequence[Type] = ()
    body: Region = EMPTY
    _: KW_ONLY
    in_shardings: Shardings | None = None
    out_shardings: Shardings | None = None

    assembly_format = """
        `<` $label `>` `` `(` $inputs `)`
        (`in_shardings` `` `=` `` $in_shardings^)? (`out_shardings` `` `=` `` $out_shardings^)?
        custom<Body>($body) attr-dict `:` functional-type($inputs, results)
    """

    def check_regions(self) -> None:
        sides = types_of(self.inputs), self.result_types
        self._require_body(*sides)
        for shardings, types in zip((self.in_shardings, self.out_shardings), sides):
            if shardings is not None:
                layouts(self, shardings, types)


class ManualAxes(Attribute, name="sdy.manual_axes"):
    """The axes along which a computation sees only its own device's part."""

    names: Sequence[str] = ()

    assembly_format = "`{` list($names) `}`"


AxisNames: TypeAlias = Annotated[Sequence[str], Unboxed(ManualAxes)]


class ManualComputationOp(_Computation, RecursiveEffects, name="sdy.manual_computation"):
    """Runs its body on each device's part of the tensors, as `shard_map` does."""

    inputs: Sequence[Value]
    result_types: Sequence[Type]
    in_shardings: Shardings
    out_shardings: Shardings
    manual_axes: AxisNames
    body: Region = EMPTY

    assembly_format = """
        `(` $inputs `)` `in_shardings` `` `=` `` $in_shardings
        `out_shardings` `` `=` `` $out_shardings `manual_axes` `` `=` `` $manual_axes
        custom<Body>($body) attr-dict `:` functional-type($inputs, results)
    """

    def check_regions(self) -> None:
        sides = types_of(self.inputs), self.result_types
        ins, outs = map(layouts, (self, self), (self.in_shardings, self.out_shardings), sides)
        meshes = {layout.mesh for layout in ins + outs if layout.mesh.axes}
        require(len({mesh.axes for mesh in meshes}) < 2, "needs all its shardings on one mesh")
        require(meshes or not self.manual_axes, "has manual axes, but no sharding with a mesh")
        manual = next(iter(meshes), Mesh()).spans(map(AxisRef, self.manual_axes))
        for outer in self.ancestors():
            is_bound = isinstance(outer, ManualComputationOp) and outer.manual_axes
            require(set(self.manual_axes).isdisjoint(is_bound or ()), "binds a manual axis again")
        for layout in ins + outs:
            check_outside_manual_axes(self, layout)
        self._require_body(
            [_local_type(type, layout, manual) for type, layout in zip(sides[0], ins)],
            [_local_type(type, layout, manual) for type, layout in zip(sides[1], outs)],
        )


def _local_type(type: Type, layout: Layout, manual: Sequence[Span]) -> Type:
    """The part of a value of `type` that one device holds."""
    if not isa(type, TensorType) or not layout.dimensions:
        return type
    axes, shape = {span.axis for span in manual}, list(type.shape)
    for position, spans in enumerate(layout.dimensions):
        own = [span for span in spans if span.axis in axes]
        require(own == spans[: len(own)], "manual axes must come before free axes in a dimension")
        if shape[position] != DYNAMIC:
            shape[position], rest = divmod(shape[position], device_count(own))
            require(not rest, f"manual axes must divide dimension {position} of '{type}' evenly")
    return type.with_shape(shape)


def check_outside_manual_axes(op: Operation, layout: Layout) -> None:
    """Within a manual computation, its axes are used up."""
    spans = layout.sharded + layout.replicated + layout.unreduced
    used = {layout.mesh.axes[span.axis].name for span in spans}
    for outer in op.ancestors():
        if isinstance(outer, ManualComputationOp) and (bound := used & {*outer.manual_axes}):
            raise op.error(f'uses the axis "{min(bound)}", which is manual here')


def sharding_of(value: Value) -> TensorSharding | None:
    """The sharding that the IR states for `value`, wherever that is written."""
    for user in value.users:
        if isa(user, DataFlowEdgeOp):
            return user.sharding
    owner = value.owner
    if isinstance(owner, Block):
        position, holder = getattr(value, "index", 0), owner.parent
        if isinstance(holder, FunctionLike) and owner.prev_block is None:
            stated = holder.argument_attributes(position).get("sdy.sharding")
            return stated if isinstance(stated, TensorSharding) else None
        shardings = getattr(holder, "in_shardings", None)
    elif own := getattr(owner, "sharding", None) or getattr(owner, "out_sharding", None):
        return own
    else:
        position = owner.results.index(value)
        stated = getattr(owner.attributes.get("sdy.sharding"), "shardings", None)
        shardings = getattr(owner, "out_shardings", stated)
    return shardings[position] if shardings and position < len(shardings) else None
