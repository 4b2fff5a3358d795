"""Splits the work of an op into tiles, and runs those in a nest of `scf.for`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, ClassVar, NamedTuple, TypeAlias

from pyir.dialects import affine, arith, scf, tensor
from pyir.dialects.builtin import AffineDim, AffineMap, AffineSymbol, index
from pyir.dialects.common.indexing import Mixed, constant_of
from pyir.dialects.linalg import size_of
from pyir.ir import Builder, Operation, Value
from pyir.rewrite import fold_op

Window: TypeAlias = tuple[Sequence[Mixed], Sequence[Mixed]]
"""An offset and a size for each loop, or for each dimension of a value."""

_OFFSET, _TOTAL, _STEP = AffineDim(0), AffineSymbol(0), AffineSymbol(1)
_REMAINING = AffineMap(1, 2, [_TOTAL - _OFFSET, _STEP])


class Tile(NamedTuple):
    """The work of one trip: its main op, and for each result a value and where that goes."""

    op: Operation
    values: Sequence[Value]
    windows: Sequence[Window]


class Tiler:
    """How to tile one op. A subclass makes the ops of its `op_class` tileable."""

    op_class: ClassVar[type[Any]]

    def __init__(self, op: Any) -> None:
        self.op = op

    @staticmethod
    def of(op: Operation) -> Tiler | None:
        kinds = reversed(Tiler.__subclasses__())
        return next((kind(op) for kind in kinds if isinstance(op, kind.op_class)), None)

    @property
    def loop_count(self) -> int:
        raise NotImplementedError

    def plan(self, steps: Sequence[Mixed]) -> None:
        """Comes before any change. Raises if the op cannot have these tile sizes; 0 is untiled."""

    def loop_ranges(self, builder: Builder) -> Sequence[Mixed]:
        raise NotImplementedError

    def destinations(self, builder: Builder) -> Sequence[Value]:
        """For each result, the tensor that the tiles are inserted into."""
        raise NotImplementedError

    def tile(self, builder: Builder, window: Window, destinations: Sequence[Value]) -> Tile:
        raise NotImplementedError


class Tiled(NamedTuple):
    op: Operation
    """What now does the work of one tile."""
    loops: list[scf.ForOp]
    """Outermost first."""


def tile(op: Operation, sizes: Sequence[Mixed], interchange: Sequence[int] = ()) -> Tiled:
    """Replaces `op` with loops over tiles of it. Raises `VerifyError`, unchanged, if it cannot.

    sizes: for each loop of `op`, a number or an index value. A 0 or a missing one is not tiled.
    interchange: the loops of `op` from outermost to innermost.
    """
    tiler = Tiler.of(op)
    if tiler is None:
        raise op.error("cannot be tiled: only ops implementing TilingInterface are supported")
    count = tiler.loop_count
    if len(sizes) > count:
        raise op.error(f"has too many tiles provided, expected at most {count} found {len(sizes)}")
    if any((constant_of(size) or 0) < 0 for size in sizes):
        raise op.error("cannot have tiles of a negative size")
    order = [*interchange, *range(len(interchange), count)][:count]
    if sorted(order) != list(range(count)):
        raise op.error(f"has {count} loops, of which {list(interchange)} is no permutation")
    steps = [0 if constant_of(size) == 0 else size for size in sizes] + [0] * (count - len(sizes))
    tiler.plan(steps)

    builder = Builder.before(op)
    destinations = tiler.destinations(builder)
    ranges = tiler.loop_ranges(builder)
    tiled_loops = [loop for loop in order if steps[loop] != 0]
    if not tiled_loops:
        op.replace_with(copy := op.clone())
        return Tiled(copy, [])
    loops: list[scf.ForOp] = []
    lowers = [index_value(builder, 0) for _ in tiled_loops]
    uppers = [index_value(builder, ranges[at]) for at in tiled_loops]
    strides = [index_value(builder, steps[at]) for at in tiled_loops]
    for lower, upper, stride in zip(lowers, uppers, strides):
        loop = scf.ForOp.build(builder, lower, upper, stride, destinations)
        if loops:
            _yield(loops[-1], loop.results)
        loops.append(loop)
        builder = Builder(loop.body.entry, loop.body.entry.terminator, like=op)
        destinations = loop.iter_args
    offsets, extents = list[Mixed]([0] * count), list(ranges)
    for at, loop in zip(tiled_loops, loops):
        offsets[at] = loop.induction_variable
        extents[at] = _extent(builder, offsets[at], ranges[at], steps[at])
    piece = tiler.tile(builder, (offsets, extents), destinations)
    parts = zip(piece.values, destinations, piece.windows)
    _yield(loops[-1], [builder(tensor.InsertSliceOp.of(v, whole, *at)) for v, whole, at in parts])
    op.replace_with(loops[0].results)
    return Tiled(piece.op, loops)


def _yield(loop: scf.ForOp, values: Sequence[Value]) -> None:
    if values:
        loop.body.entry.terminator.set_operands(values)


def _extent(builder: Builder, offset: Mixed, total: Mixed, step: Mixed) -> Mixed:
    """The size of the tile at `offset`, which is less than `step` at a ragged end."""
    known_total, known_step = constant_of(total), constant_of(step)
    if known_step == 1 or (known_step and known_total is not None and not known_total % known_step):
        return step
    return affine.minimum(builder, _REMAINING, [offset, index_value(builder, total), step])


def index_value(builder: Builder, number: Mixed) -> Value[Any]:
    return builder(arith.constant(number, index)) if isinstance(number, int) else number


def folded_size(builder: Builder, shaped: Value[Any], position: int) -> Mixed:
    """A size of a tensor or memref, from the op that made it if that tells."""
    size = size_of(shaped, position)
    if isinstance(size, int) or size.producer is None:
        return size
    return fold_op(builder(size.producer))[0]
