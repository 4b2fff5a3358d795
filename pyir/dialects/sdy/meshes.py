"""Meshes of devices, and references to their axes or to parts of those."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import pairwise
from math import prod
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple, Self, TypeAlias

from pyir.dialects.builtin import ListCodec, codec_for
from pyir.ir import Attribute, require

if TYPE_CHECKING:
    from pyir.parser import Parser
    from pyir.printer import Printer


def stripped(kind: type[Attribute]) -> ListCodec:
    """The syntax of a list whose items go without their `#sdy` names."""
    return ListCodec(codec_for(kind))


class MeshAxis(Attribute, name="sdy.mesh_axis"):
    """One named axis of a mesh."""

    name: str
    size: int

    assembly_format = "`` $name `` `=` `` $size"

    def check(self) -> None:
        require(self.size > 0, f"axis size must be at least 1, not {self.size}")


class SubAxis(Attribute, name="sdy.sub_axis_info"):
    """The factor `size` of an axis, after factors whose product is `pre_size`."""

    pre_size: int
    size: int

    assembly_format = "`(` $pre_size `)` `` $size"


class AxisRef(Attribute, name="sdy.axis_ref"):
    """An axis of a mesh, or a part of one."""

    name: str
    part: SubAxis | None = None

    assembly_format = "`` $name (`` `:` `` $part^)?"


AxisRefs: TypeAlias = Annotated[Sequence[AxisRef], stripped(AxisRef)]


class Span(NamedTuple):
    """What an `AxisRef` means in one mesh. Spans sort as the mesh orders its axes."""

    axis: int
    start: int
    """The product of the factors before this one."""
    stop: int

    def precedes(self, other: Span) -> bool:
        """Whether both fit in one factoring of the mesh, with this one first."""
        return self.axis < other.axis or (self.axis == other.axis and other.start % self.stop == 0)

    def touches(self, other: Span) -> bool:
        return self.axis == other.axis and self.stop == other.start


def joined(spans: Iterable[Span]) -> list[Span]:
    """The same axes in the same order, with neighbouring parts of an axis made one."""
    found: list[Span] = []
    for span in spans:
        if found and found[-1].touches(span):
            span = span._replace(start=found.pop().start)
        found.append(span)
    return found


def are_disjoint(spans: Iterable[Span]) -> bool:
    return all(a != b and a.precedes(b) for a, b in pairwise(sorted(spans)))


def device_count(spans: Iterable[Span]) -> int:
    return prod(span.stop // span.start for span in spans)


class Mesh(Attribute, name="sdy.mesh"):
    """Devices along named axes. With no axes it is one given device, or else a placeholder."""

    axes: Sequence[MeshAxis] = ()
    device_ids: Sequence[int] = ()
    """Empty for the devices in their own order."""

    @classmethod
    def normalize(cls, axes: Any, device_ids: Any) -> tuple[Any, Any]:
        count = prod(getattr(axis, "size", 0) for axis in axes)
        in_order = axes and len(device_ids) == count and list(device_ids) == list(range(count))
        return axes, () if in_order else device_ids

    def check(self) -> None:
        ids, names = sorted(self.device_ids), {axis.name for axis in self.axes}
        require(len(names) == len(self.axes), "mesh axes must have distinct names")
        require(not ids or ids[0] >= 0, "device ids must not be negative")
        require(len(ids) in (0, self.size), f"expected {self.size} device ids, not {len(ids)}")
        is_permutation = ids == list(range(len(ids)))
        require(is_permutation or not self.axes, "device ids must be 0, 1, 2... in any order")

    @property
    def size(self) -> int:
        return prod(axis.size for axis in self.axes)

    @property
    def is_maximal(self) -> bool:
        """Whether this stands for one particular device."""
        return bool(self.device_ids) and not self.axes

    def span(self, reference: AxisRef) -> Span:
        names, name, part = [axis.name for axis in self.axes], reference.name, reference.part
        require(name in names, f'unknown axis name "{name}"')
        position = names.index(name)
        whole = self.axes[position].size
        if part is None:
            return Span(position, 1, whole)
        stop = part.pre_size * part.size
        require(
            part.pre_size > 0 and 1 < part.size < whole and whole % stop == 0,
            f'({part.pre_size}){part.size} is not a proper part of axis "{name}" of size {whole}',
        )
        return Span(position, part.pre_size, stop)

    def spans(self, references: Iterable[AxisRef], *, in_order: bool = False) -> list[Span]:
        spans = [self.span(reference) for reference in references]
        require(are_disjoint(spans), "axes must not be repeated or overlap")
        require(joined(spans) == spans, "neighbouring parts of an axis must be written as one")
        require(not in_order or spans == sorted(spans), "axes must be in the order of the mesh")
        return spans

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        parser.expect("<")
        axes, device_ids = stripped(MeshAxis).parse(parser), ()
        if parser.accept(","):
            parser.expect("device_ids")
            parser.expect("=")
            device_ids = parser.delimited("[", "]", parser.integer)
        parser.expect(">")
        return cls(axes, device_ids)

    def spell(self, printer: Printer) -> str:
        ids = f", device_ids={list(self.device_ids)}" if self.device_ids else ""
        return f"<{stripped(MeshAxis).spell(printer, self.axes)}{ids}>"
