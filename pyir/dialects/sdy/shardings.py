"""How a tensor is laid over a mesh."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import chain
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple, Self, TypeAlias

from pyir.dialects.builtin import Codec, ShapedType, TupleType, codec_for, expect_kind
from pyir.ir import KW_ONLY, Attribute, Operation, SymbolRefAttr, Type, isa, lookup_symbol, require

from .meshes import AxisRef, AxisRefs, Mesh, Span, are_disjoint, stripped

if TYPE_CHECKING:
    from pyir.parser import Parser
    from pyir.printer import Printer


class Unboxed(Codec):
    """The sole field of an attribute, stored as that attribute. By default, spelt as it is too."""

    def __init__(self, box: Any, syntax: Codec | None = None) -> None:
        self.box, self.syntax = box, syntax

    def to_attribute(self, value: Any) -> Attribute:
        return self.box(value)

    def from_attribute(self, attribute: Attribute) -> Any:
        (value,) = expect_kind(attribute, self.box, f"#{self.box.mnemonic}").field_values().values()
        return value

    def parse(self, parser: Parser) -> Any:
        if self.syntax:
            return self.syntax.parse(parser)
        return self.from_attribute(codec_for(self.box).parse(parser))

    def spell(self, printer: Printer, value: Any) -> str:
        return self.syntax.spell(printer, value) if self.syntax else self.box(value).spell(printer)


class AxisRefList(Attribute, name="sdy.axis_ref_list"):
    """Axes between braces."""

    axes: AxisRefs = ()

    assembly_format = "`{` list($axes) `}`"


AxisList: TypeAlias = Annotated[Sequence[AxisRef], Unboxed(AxisRefList)]


class DimensionSharding(Attribute, name="sdy.dimension_sharding"):
    """The axes that split one dimension, outermost first."""

    axes: Sequence[AxisRef] = ()
    is_closed: bool = True
    """Whether propagation may not add more axes."""
    priority: int | None = None

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        items = parser.delimited(
            "{", "}", lambda: None if parser.accept("?") else AxisRef.parse(parser)
        )
        if None in items[:-1]:
            raise parser.error("'?' must come after all axes", parser.pos - 1)
        at, priority = parser.offset(), parser.optional_keyword()
        if priority and not re.fullmatch(r"p(0|[1-9]\d{0,17})", priority):
            raise parser.error("expected a priority, such as 'p0'", at)
        axes = [item for item in items if item]
        return cls(axes, None not in items, int(priority[1:]) if priority else None)

    def spell(self, printer: Printer) -> str:
        items = [axis.spell(printer) for axis in self.axes] + ["?"] * (not self.is_closed)
        return f"{{{', '.join(items)}}}{'' if self.priority is None else f'p{self.priority}'}"


class Layout(NamedTuple):
    """What a sharding means, once its mesh is known."""

    mesh: Mesh
    dimensions: list[list[Span]]
    replicated: list[Span]
    unreduced: list[Span]

    @property
    def sharded(self) -> list[Span]:
        return list(chain.from_iterable(self.dimensions))


class TensorSharding(Attribute, name="sdy.sharding"):
    """The axes of a mesh that split each dimension of a tensor."""

    mesh: SymbolRefAttr | Mesh
    dimensions: Sequence[DimensionSharding] = ()
    _: KW_ONLY
    replicated: Sequence[AxisRef] = ()
    unreduced: Sequence[AxisRef] = ()
    """Axes along which the devices hold partial sums."""

    def resolve_mesh(self, user: Operation) -> Mesh:
        if isinstance(self.mesh, Mesh):
            return self.mesh
        mesh: Any = getattr(lookup_symbol(user, self.mesh), "mesh", None)
        require(isinstance(mesh, Mesh), f"unknown mesh {self.mesh}")
        return mesh

    def layout(self, user: Operation, type: Type) -> Layout:
        """Raises `VerifyError` unless a value of `type` can be sharded so at `user`."""
        mesh = self.resolve_mesh(user)
        if isinstance(type, TupleType) and not mesh.is_maximal:
            require(len(type.types) == 1, "only a tuple of one element can have a sharding")
            type = type.types[0]
        is_ranked, shape = False, ()
        if isa(type, ShapedType) and type.has_rank and not mesh.is_maximal:
            is_ranked, shape = True, type.shape
        require(
            len(self.dimensions) == len(shape),
            f"expected a sharding of rank {len(shape)} for '{type}', not {len(self.dimensions)}",
        )
        has_axes = self.replicated or self.unreduced
        require(is_ranked or not has_axes, f"this sharding of '{type}' must name no axes")
        for position, (size, dimension) in enumerate(zip(shape, self.dimensions)):
            is_settled = dimension.is_closed and not dimension.axes
            has_priority = dimension.priority is not None
            require(not (is_settled and has_priority), f"empty dimension {position} has a priority")
            require(size or not dimension.axes, f"dimension {position} of size 0 is sharded")
        layout = Layout(
            mesh,
            [mesh.spans(dimension.axes) for dimension in self.dimensions],
            mesh.spans(self.replicated, in_order=True),
            mesh.spans(self.unreduced, in_order=True),
        )
        used = layout.sharded + layout.replicated + layout.unreduced
        require(are_disjoint(used), "a sharding must not use an axis twice")
        return layout

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        parser.expect("<")
        mesh = Mesh.parse(parser) if parser.accept("mesh") else SymbolRefAttr(parser.symbol_name())
        parser.expect(",")
        dimensions = stripped(DimensionSharding).parse(parser)
        groups: dict[str, Sequence[AxisRef]] = {}
        while parser.accept(","):
            at, group = parser.offset(), parser.keyword()
            if group not in _GROUPS or group in groups:
                raise parser.error("expected 'replicated' or 'unreduced', once each", at)
            parser.expect("=")
            groups[group] = AxisRefList.parse(parser).axes
            if not groups[group]:
                raise parser.error(f"'{group}' needs an axis", at)
        parser.expect(">")
        return cls(mesh, dimensions, **groups)

    def spell(self, printer: Printer) -> str:
        mesh = self.mesh
        parts = [
            f"mesh{mesh.spell(printer)}" if isinstance(mesh, Mesh) else printer.attribute(mesh),
            stripped(DimensionSharding).spell(printer, self.dimensions),
        ]
        for group in _GROUPS:
            if axes := getattr(self, group):
                parts.append(f"{group}={AxisRefList(axes).spell(printer)}")
        return f"<{', '.join(parts)}>"


_GROUPS = ("replicated", "unreduced")


class TensorShardingPerValue(Attribute, name="sdy.sharding_per_value"):
    """One sharding for each operand or result of an op."""

    shardings: Annotated[Sequence[TensorSharding], stripped(TensorSharding)] = ()

    assembly_format = "`<` `` $shardings `>`"


Shardings: TypeAlias = Annotated[
    Sequence[TensorSharding], Unboxed(TensorShardingPerValue, stripped(TensorSharding))
]


def layouts(
    user: Operation, shardings: Sequence[TensorSharding], types: Sequence[Type]
) -> list[Layout]:
    """Raises `VerifyError` unless there is a valid sharding for each type."""
    if not types and len(shardings) == 1 and shardings[0].resolve_mesh(user).is_maximal:
        return [shardings[0].layout(user, TupleType())]  # This says where the op runs.
    require(len(shardings) == len(types), f"has {len(shardings)} shardings for {len(types)} values")
    return [sharding.layout(user, type) for sharding, type in zip(shardings, types)]
