"""How linalg ops and `tensor.pad` are tiled."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from pyir.dialects import affine, arith, linalg, memref, scf, tensor
from pyir.dialects.builtin import (
    DYNAMIC,
    AffineAdd,
    AffineBinaryExpr,
    AffineCeilDiv,
    AffineConstant,
    AffineDim,
    AffineExpr,
    AffineFloorDiv,
    AffineMap,
    AffineMod,
    AffineMul,
    AffineSymbol,
    Const,
    TensorType,
)
from pyir.dialects.common.indexing import Mixed, constant_of, shape_of, split_mixed
from pyir.ir import Builder, Operation, Value

from .tiling import Tile, Tiler, Window, folded_size, index_value

_A, _B, _C = map(AffineDim, range(3))
_SAME = AffineMap.identity(1)
_BOTH = AffineMap.identity(2)
_PREVIOUS = AffineMap(1, 0, [_A - 1])
_NEXT = AffineMap(0, 1, [AffineSymbol(0) + 1])
_SUM = AffineMap(2, 0, [_A + _B])
_SUM_OF_THREE = AffineMap(3, 0, [_A + _B + _C])
_DIFFERENCE = AffineMap(2, 0, [_A - _B])


class _Shifts:
    """How subscripts behave from one tile to the next."""

    def __init__(self, ranges: Sequence[int], steps: Sequence[Mixed]) -> None:
        self.ranges = ranges
        self.steps: dict[int, int | None] = {}
        """Of the loops that may have several tiles."""
        for loop, (total, step) in enumerate(zip(ranges, map(constant_of, steps))):
            if step != 0 and (total == DYNAMIC or total > (step or 0)):
                self.steps[loop] = step

    def only_move(self, expr: AffineExpr) -> bool:
        """Whether each tile has the subscripts of the first plus an offset, peaking at its end."""
        match expr:
            case AffineAdd(lhs, rhs):
                return self.only_move(lhs) and self.only_move(rhs)
            case AffineMul(lhs, AffineConstant(factor)):
                return factor > 0 and self.only_move(lhs)
            case AffineFloorDiv() | AffineCeilDiv():
                return self._are_aligned(expr)
            case AffineMod(AffineDim(loop), AffineConstant(modulus)) if self._are_aligned(expr):
                return 0 <= self.ranges[loop] <= modulus or self.ranges[loop] % modulus == 0
            case _:
                return not isinstance(expr, AffineBinaryExpr)

    def leave_unchanged(self, expr: AffineExpr) -> bool:
        if not isinstance(expr, AffineBinaryExpr):
            return not (isinstance(expr, AffineDim) and expr.position in self.steps)
        if isinstance(expr, AffineMod) and self._are_aligned(expr):
            return True
        return self.leave_unchanged(expr.lhs) and self.leave_unchanged(expr.rhs)

    def _are_aligned(self, division: AffineBinaryExpr) -> bool:
        """Whether the dividend moves by multiples of the divisor."""
        dividend, divisor, loops = division.lhs, division.rhs, range(len(self.ranges))
        if not (isinstance(divisor, AffineConstant) and divisor.value > 0):
            return False
        start = dividend.evaluate([0 for _ in loops])
        for loop in self.steps.keys() & _loops_in(dividend):
            moved = dividend.evaluate([(self.steps[loop] or 1) * (at == loop) for at in loops])
            if (moved - start) % divisor.value:
                return False
        return self.only_move(dividend)


def _loops_in(expr: AffineExpr) -> list[int]:
    return [part.position for part in expr.walk() if isinstance(part, AffineDim)]


class _Subscript(NamedTuple):
    """As functions of only the `loops` in it: itself, and its distance from its start."""

    loops: Sequence[int]
    map: AffineMap
    shift: AffineMap


@lru_cache(1024)
def _narrowed(subscript: AffineExpr) -> _Subscript:
    loops = sorted(set(_loops_in(subscript)))
    own = subscript.substitute({AffineDim(loop): AffineDim(at) for at, loop in enumerate(loops)})
    shift = own - own.evaluate([0] * len(loops))
    return _Subscript(loops, AffineMap(len(loops), 0, [own]), AffineMap(len(loops), 0, [shift]))


class _Arithmetic:
    """`affine.apply` at one place. Operands share loops, so most formulas come up again."""

    def __init__(self, builder: Builder) -> None:
        self.builder = builder
        self._known: dict[Hashable, Mixed] = {}

    def apply(self, map: AffineMap, operands: Sequence[Mixed]) -> Mixed:
        numbers = [each for each in operands if isinstance(each, int)]
        if len(numbers) == len(operands):
            return map.evaluate(numbers[: map.dim_count], numbers[map.dim_count :])[0]
        key = map, *((v.map, v.operands) if isinstance(v, affine.ApplyOp) else v for v in operands)
        if (known := self._known.get(key)) is None:
            return self._known.setdefault(key, affine.apply(self.builder, map, operands))
        return self.builder.clone(known) if isinstance(known, affine.ApplyOp) else known


class StructuredTiler(Tiler):
    """A tile is the same op on slices of the operands."""

    op_class = linalg.Structured
    op: linalg.Structured

    @property
    def loop_count(self) -> int:
        return len(self.op.iterator_types)

    def plan(self, steps: Sequence[Mixed]) -> None:
        ranges = self.op.static_loop_ranges
        shifts = _Shifts(ranges, steps)
        self._sliced: set[AffineExpr] = set()
        """The subscripts along which a tile takes a part of its operand, not all of it."""
        for subscript in {each: None for map in self.op.indexing_maps for each in map.results}:
            if any(ranges[loop] for loop in _loops_in(subscript)) and shifts.only_move(subscript):
                self._sliced.add(subscript)
            elif not shifts.leave_unchanged(subscript):
                shown = AffineMap(len(ranges), 0, [subscript])
                raise self.op.error(f"cannot have these tiles, which are not slices along {shown}")

    def loop_ranges(self, builder: Builder) -> Sequence[Mixed]:
        sizes: dict[tuple[Value, int], Mixed] = {}
        for value, map in zip(self.op.operands, self.op.indexing_maps):
            for position in range(len(map.results)):
                sizes.setdefault((value, position), folded_size(builder, value, position))
        arithmetic = _Arithmetic(builder)
        return [arithmetic.apply(_SAME, [sizes[source]]) for source in self.op.loop_sources]

    def destinations(self, builder: Builder) -> Sequence[Value]:
        return self.op.outputs if self.op.results else ()

    def tile(self, builder: Builder, window: Window, destinations: Sequence[Value]) -> Tile:
        op, count = self.op, len(self.op.inputs)
        operands, maps = [*op.inputs, *(destinations or op.outputs)], op.indexing_maps
        firsts, sizes = window
        arithmetic = _Arithmetic(builder)

        def lasts() -> list[Mixed]:
            return [arithmetic.apply(_PREVIOUS, [size]) for size in sizes]

        corners = firsts, lasts()
        reached = {
            position: self._reach(arithmetic, corners, value, map)
            for position, (value, map) in enumerate(zip(operands, maps))
            if value in destinations or not self._sliced.isdisjoint(map.results)
        }
        slice_of = tensor.ExtractSliceOp.of if op.is_on_tensors else memref.SubViewOp.of
        for position, part in reached.items():
            operands[position] = builder(slice_of(operands[position], *part))
        tiled = builder(op.with_operands(operands[:count], operands[count:]))
        _offset_indices(tiled, firsts)
        outputs = zip(destinations, maps[count:])
        written = [self._reach(arithmetic, (firsts, lasts()), *output) for output in outputs]
        return Tile(tiled, tiled.results, written)

    def _reach(
        self, arithmetic: _Arithmetic, corners: Window, value: Value, map: AffineMap
    ) -> Window:
        """The part of `value` that a tile uses, given its offsets and its last local iteration."""
        offsets: list[Mixed] = []
        sizes: list[Mixed] = []
        firsts, lasts = corners
        for position, subscript in enumerate(map.results):
            if subscript not in self._sliced:
                offsets.append(0)
                sizes.append(folded_size(arithmetic.builder, value, position))
                continue
            loops, own, shift = _narrowed(subscript)
            offsets.append(arithmetic.apply(shift, [firsts[loop] for loop in loops]))
            last = arithmetic.apply(own, [lasts[loop] for loop in loops])
            sizes.append(arithmetic.apply(_NEXT, [last]))
        return offsets, sizes


def _offset_indices(op: linalg.Structured, offsets: Sequence[Mixed]) -> None:
    """`linalg.index` now counts within the tile, so its users get the tile's offset added."""
    for local in op.body.ops:
        if isinstance(local, linalg.IndexOp):
            builder = Builder.after(local)
            whole = index_value(builder, affine.apply(builder, _SUM, [local, offsets[local.dim]]))
            local.replace_uses_with(whole, lambda user, adder=whole.producer: user is not adder)


class PadTiler(Tiler):
    """A tile pads the part of the source that falls in it, or is all padding if none does."""

    op_class = tensor.PadOp
    op: tensor.PadOp

    @property
    def loop_count(self) -> int:
        return self.op.type.rank

    def plan(self, steps: Sequence[Mixed]) -> None:
        padding = self.op.body.entry.terminator.operands[0]
        if self.op.body.defines(padding) and not isinstance(padding, Const):
            raise self.op.error("cannot be tiled, since its padding is not one value throughout")

    def loop_ranges(self, builder: Builder) -> Sequence[Mixed]:
        sizes: list[Mixed] = list(self.op.type.shape)
        for position, paddings in enumerate(zip(self.op.low, self.op.high)):
            if sizes[position] == DYNAMIC:
                inner = folded_size(builder, self.op.source, position)
                sizes[position] = affine.apply(builder, _SUM_OF_THREE, [inner, *paddings])
        return sizes

    def destinations(self, builder: Builder) -> Sequence[Value]:
        sizes = zip(self.loop_ranges(builder), self.op.type.shape)
        dynamic = [index_value(builder, size) for size, known in sizes if known == DYNAMIC]
        return [builder(tensor.EmptyOp(dynamic, self.op.type))]

    def tile(self, builder: Builder, window: Window, destinations: Sequence[Value]) -> Tile:
        op, sizes = self.op, window[1]
        spans: list[tuple[Mixed, Mixed, Mixed, Mixed]] = []
        is_empty: Value[Any] | None = None
        is_always_empty = False
        for position, (offset, size, low, high) in enumerate(zip(*window, op.low, op.high)):
            if constant_of(low) == constant_of(high) == 0:
                spans.append((offset, size, low, high))
                continue
            start, length, before = self._overlap(builder, position, offset, size)
            is_always_empty |= constant_of(length) == 0
            if not is_always_empty:
                operands = index_value(builder, length), index_value(builder, 0)
                test = builder(arith.CmpIOp(arith.CmpIPredicate.EQ, *operands))
                is_empty = builder(arith.OrIOp(test, is_empty)) if is_empty else test
            after: Mixed = 0
            if constant_of(high) != 0:
                after = _minus(builder, _minus(builder, size, length), before)
            spans.append((start, length, before, after))
        type = TensorType(op.type.element_type, shape_of(sizes))
        made: list[Operation] = []

        def fitted(inside: Builder, main: Any) -> Value[Any]:
            made.append(inside(main))
            return main if main.type is type else inside(tensor.CastOp(main, type))

        def only_padding(inside: Builder) -> Value[Any]:
            return fitted(inside, tensor.GenerateOp(split_mixed(sizes)[0], type, op.body.clone()))

        def padded_part(inside: Builder) -> Value[Any]:
            starts, lengths, lows, highs = zip(*spans)
            part = inside(tensor.ExtractSliceOp.of(op.source, starts, lengths))
            padded = tensor.PadOp.of(part, lows, highs, op.body.clone(), nofold=op.nofold)
            padded.attributes.update(op.attributes)
            return fitted(inside, padded)

        if is_always_empty or is_empty is None:
            value = (only_padding if is_always_empty else padded_part)(builder)
        else:
            value = scf.IfOp.build(builder, is_empty, only_padding, padded_part, [type]).result
        return Tile(made[-1], [value], [window])

    def _overlap(
        self, builder: Builder, position: int, offset: Mixed, size: Mixed
    ) -> tuple[Mixed, Mixed, Mixed]:
        """Where in the source a tile starts, how much of that it holds, and the padding before."""
        low, total = self.op.low[position], folded_size(builder, self.op.source, position)
        has_low = constant_of(low) != 0
        before: Mixed = 0
        if has_low:
            before = affine.maximum(builder, _BOTH, [0, _minus(builder, low, offset)])
            offset = affine.maximum(builder, _BOTH, [_minus(builder, offset, low), 0])
        start = affine.minimum(builder, _BOTH, [offset, total])
        limits = _minus(builder, total, start), _minus(builder, size, before)
        length = affine.minimum(builder, _BOTH, limits)
        return start, affine.maximum(builder, _BOTH, [length, 0]) if has_low else length, before


def _minus(builder: Builder, first: Mixed, second: Mixed) -> Mixed:
    return affine.apply(builder, _DIFFERENCE, [first, second])
