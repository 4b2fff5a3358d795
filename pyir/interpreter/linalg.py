"""Structured ops. They run on whole arrays where they can, with the result that loops give."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod
from typing import Any

import numpy as np

from pyir.dialects import arith, linalg
from pyir.dialects.builtin import AffineDim, AffineMap, BaseMemRefType, BaseTensorType
from pyir.ir import Operation, Value

from . import (
    POISON,
    Array,
    Datum,
    Frame,
    Kernel,
    MemRef,
    Tensor,
    as_results,
    data_of,
    element_of,
    expect,
    mask_of,
    moved,
    poisoned,
    prepares,
)
from .arith.floats import has_arithmetic
from .elementwise import array_kernel
from .formulas import formulas
from .lifting import Lifted, Tensors, are_numbers, can_lift, grid
from .memory import points

_IN_ORDER: dict[type[Operation], np.ufunc] = {arith.AddFOp: np.add, arith.MulFOp: np.multiply}
_IN_ANY_ORDER = (
    arith.AddIOp, arith.MulIOp, arith.AndIOp, arith.OrIOp, arith.XOrIOp, arith.MinSIOp,
    arith.MinUIOp, arith.MaxSIOp, arith.MaxUIOp, arith.MinimumFOp, arith.MaximumFOp,
    arith.MinNumFOp, arith.MaxNumFOp,
)  # fmt: skip
_ELEMENTS_PER_STEP = 256
"""About how many elements NumPy handles in the time that one op takes to start."""
_ELEMENTS_AT_ONCE = 2**20


def _is_shaped(value: Value[Any]) -> bool:
    return isinstance(value.type, BaseTensorType | BaseMemRefType)


def _axes(map: AffineMap) -> list[int]:
    return [result.position for result in map.results if isinstance(result, AffineDim)]


def _spread(tensor: Tensor, shape: Sequence[int]) -> Tensor:
    if tensor.shape == tuple(shape):
        return tensor
    return moved(lambda array: np.broadcast_to(array, shape), tensor)


def _part(tensor: Tensor, ranges: dict[int, slice]) -> Tensor:
    """Narrows some axes, unless the tensor is broadcast along them."""
    whole = slice(None)
    where = [
        ranges.get(axis, whole) if size > 1 else whole for axis, size in enumerate(tensor.shape)
    ]
    return moved(lambda array: array[*where, ...], tensor)


class Loops:
    """Runs the body once for each point."""

    def __init__(self, op: linalg.Structured) -> None:
        self.op, self.maps = op, op.indexing_maps
        self.operands: list[Value[Any]] = [*op.inputs, *op.outputs]
        self.subscripts = [formulas(map.results, map.dim_count) for map in self.maps]
        self.first_output, self.rank = len(op.inputs), len(op.iterator_types)

    def sizes(self, data: Sequence[Datum]) -> list[int]:
        """The trip count of each loop, on which all operands must agree."""
        sizes: dict[int, int] = {}
        for value, datum, map in zip(self.operands, data, self.maps):
            if isinstance(value.type, BaseMemRefType):
                expect(datum is not POISON, "a memref is poison")
            for result, size in zip(map.results, datum.shape if _is_shaped(value) else ()):
                if (
                    isinstance(result, AffineDim)
                    and sizes.setdefault(result.position, size) != size
                ):
                    counts = f"{sizes[result.position]} and {size}"
                    expect(False, f"its operands give loop {result.position} the sizes {counts}")
        return [sizes[loop] for loop in range(self.rank)]

    def run(self, *_: Datum, frame: Frame) -> Datum:
        data = [frame[operand] for operand in self.operands]
        sizes = self.sizes(data)
        outputs = self.compute(data, sizes, frame) if all(sizes) else data[self.first_output :]
        return as_results(self.op, outputs if self.op.results else ())

    def compute(self, data: list[Datum], sizes: list[int], frame: Frame) -> Sequence[Datum]:
        body = self.op.body
        data = [
            MemRef.holding(datum, element_of(value))
            if isinstance(value.type, BaseTensorType)
            else datum
            for value, datum in zip(self.operands, data)
        ]
        shaped = list(map(_is_shaped, self.operands))
        for point in points(list(map(range, sizes))):
            frame.values[body] = point
            places = [subscripts(point) for subscripts in self.subscripts]
            elements = [x.load(at) if one else x for x, at, one in zip(data, places, shaped)]
            for n, element in enumerate(frame.run(body, elements), self.first_output):
                data[n].store(places[n], element)
        return [memref.read() for memref in data[self.first_output :]] if self.op.results else ()


class Arrays(Loops):
    """Gives each loop an axis, and runs the body on all the points of the parallel ones at once."""

    def __init__(self, op: linalg.Structured) -> None:
        super().__init__(op)
        *ops, end = op.body.ops
        work = [inner for inner in ops if not isinstance(inner, linalg.IndexOp)]
        self.indices = [inner for inner in ops if isinstance(inner, linalg.IndexOp)]
        self.arguments = op.body.arguments
        self.totals = self.arguments[self.first_output :]
        self.reduced = [loop for loop in range(self.rank) if loop not in _axes(self.maps[-1])]
        self.body = Lifted(work, end.operands)
        self.combiner = self._combiner(end.operands)
        if self.combiner:
            terms = [x for x in self.combiner.operands if x is not self.totals[0]]
            self.term = Lifted([inner for inner in work if inner is not self.combiner], terms)

    @staticmethod
    def suits(op: linalg.Structured) -> bool:
        *ops, end = op.body.ops
        written = op.indexing_maps[len(op.inputs) :]
        return (
            all(isinstance(inner, linalg.IndexOp) or can_lift(inner) for inner in ops)
            and are_numbers([*op.body.arguments, *end.operands])
            and all(map.is_projected_permutation for map in written)
            and len({frozenset(_axes(map)) for map in written}) == 1
        )

    def _combiner(self, yielded: Sequence[Value]) -> Operation | None:
        """The op that alone folds a term into the only output, if NumPy can fold many at once."""
        op: Any = yielded[0].producer
        if (
            len(self.totals) != 1
            or list(self.totals[0].users) != [op]
            or len(op.results[0].users) != 1
        ):
            return None
        has_flags = getattr(op, "overflow", None) or getattr(op, "fastmath", None)
        is_known = type(op) in _IN_ORDER or type(op) in _IN_ANY_ORDER
        return op if is_known and has_arithmetic(op) and not has_flags else None

    def _is_aliased(self, data: Sequence[Datum]) -> bool:
        """Whether a write could change what a later point reads."""
        return any(
            isinstance(output, MemRef)
            and isinstance(other, MemRef)
            and output.buffer is other.buffer
            and (self.reduced or other is not output or self.maps[m] is not self.maps[n])
            for n, output in enumerate(data[self.first_output :], self.first_output)
            for m, other in enumerate(data[:n])
        )

    def _arranged(self, position: int, datum: Datum, sizes: Sequence[int], frame: Frame) -> Tensor:
        """An operand with one axis for each loop, of size 1 where it does not depend on it."""
        value, map = self.operands[position], self.maps[position]
        if not _is_shaped(value):
            return element_of(value).splat(datum)
        tensor = datum.read() if isinstance(datum, MemRef) else datum
        if map.is_projected_permutation:
            order = np.argsort(axes := _axes(map))
            shape = [size if loop in axes else 1 for loop, size in enumerate(sizes)]
            return moved(lambda array: array.transpose(order).reshape(shape), tensor)
        where = tuple(self.subscripts[position](grid(sizes)))
        for indices, size in zip(where, tensor.shape):
            expect(np.min(indices) >= 0 and np.max(indices) < size, "an index is out of bounds")
        frame.check_size(np.broadcast_shapes(*(np.shape(indices) for indices in where)), value)
        return moved(lambda array: np.asarray(array[where], array.dtype), tensor)

    def compute(self, data: list[Datum], sizes: list[int], frame: Frame) -> Sequence[Datum]:
        shape = [1 if loop in self.reduced else size for loop, size in enumerate(sizes)]
        is_narrow = self.reduced and prod(shape) < (_ELEMENTS_PER_STEP if self.combiner else 16)
        if self._is_aliased(data) or (is_narrow and not self.combiner):
            return super().compute(data, sizes, frame)
        frame.spend(prod(sizes) // _ELEMENTS_PER_STEP)
        tensors: Tensors = {
            argument: self._arranged(position, datum, sizes, frame)
            for position, (argument, datum) in enumerate(zip(self.arguments, data))
            if argument.users or position >= self.first_output
        }
        if self.indices:
            axes = grid(sizes)
            tensors |= {index: axes[index.dim] for index in self.indices}
        totals = [tensors.pop(total) for total in self.totals]
        if is_narrow:
            totals = [self._fold(totals[0], tensors, sizes, frame)]
        else:
            for point in points([range(sizes[loop]) for loop in self.reduced]):
                at = {loop: slice(index, index + 1) for loop, index in zip(self.reduced, point)}
                parts: Tensors = {value: _part(tensor, at) for value, tensor in tensors.items()}
                parts.update(zip(self.totals, totals))
                totals = self.body(parts, frame)
        return [
            self._deliver(_spread(total, shape), data[position], _axes(self.maps[position]))
            for position, total in enumerate(totals, self.first_output)
        ]

    def _deliver(self, total: Tensor, output: Datum, axes: list[int]) -> Tensor:
        order = [*axes, *self.reduced]
        result = moved(lambda array: array.transpose(order).reshape(output.shape), total)
        if isinstance(output, MemRef):
            output.write(result)
        return result

    def _fold(self, total: Tensor, tensors: Tensors, sizes: list[int], frame: Frame) -> Tensor:
        """Computes many terms at once, for a reduction that is long beside its output."""
        outer, shape, reduced = self.reduced[0], total.shape, self.reduced
        stride = max(1, _ELEMENTS_AT_ONCE * sizes[outer] // prod(sizes))
        for start in range(0, sizes[outer], stride):
            at, box = {outer: slice(start, start + stride)}, list(sizes)
            box[outer] = min(stride, sizes[outer] - start)
            frame.check_size(box, self.totals[0])
            (terms,) = self.term({value: _part(x, at) for value, x in tensors.items()}, frame)

            def stacked(first: Array, rest: Array) -> Array:
                rows = np.moveaxis(rest, reduced, range(len(reduced))).reshape(-1, *shape)
                return np.concatenate([first[None], rows])

            total = self._combine(moved(stacked, total, _spread(terms, box)))
        return total

    def _combine(self, rows: Tensor) -> Tensor:
        op: Any = self.combiner
        if ufunc := _IN_ORDER.get(
            op.__class__
        ):  # `reduce` would add in pairs, and round otherwise.
            return poisoned(ufunc.accumulate(data_of(rows))[-1], mask_of(rows).any(0))
        kernel = array_kernel(op)
        while (count := rows.shape[0]) > 1:
            half = count // 2
            first, second, odd = (
                _part(rows, {0: slice(start, start + half)}) for start in (0, half, 2 * half)
            )
            rows = moved(lambda a, b: np.concatenate([a, b]), kernel(first, second), odd)
        return moved(lambda array: array[0], rows)


@prepares(linalg.Structured, sees_poison=True)
def structured(op: linalg.Structured) -> Kernel:
    return (Arrays if Arrays.suits(op) else Loops)(op).run


@prepares(linalg.IndexOp)
def index(op: linalg.IndexOp) -> Kernel:
    region: Any = op.region

    def run(*, frame: Frame) -> int:
        return frame.values[region][op.dim]

    return run
