"""Makes up what a run receives: arguments, the contents of globals, and the results of calls."""

from __future__ import annotations

from collections.abc import Sequence
from enum import Enum, auto
from functools import cache, partial
from math import prod
from random import Random
from typing import Any, NamedTuple

import numpy as np

from pyir.dialects.builtin import (
    DYNAMIC,
    BaseMemRefType,
    ShapedType,
    StridedLayoutAttr,
    TupleType,
    VectorType,
    i1,
)
from pyir.dialects.memref import GlobalOp
from pyir.dialects.record import StructType, UnionType
from pyir.interpreter import POISON, Datum, MemRef, Tensor, element_for, moved, to_datum
from pyir.interpreter.elements import Complex, Integer, Real
from pyir.interpreter.memory import check_size
from pyir.ir import Operation, Type, isa

from .nesting import holds_memref
from .numbers import constants_in, landmarks

MAX_BYTES = 2**26
_DISTINCT_ELEMENTS = 48
_LARGEST_SIZE = 256


class Mood(Enum):
    PLAIN = auto()
    """Small numbers and one size: indices are in bounds, loops end and floats stay exact."""
    MIXED = auto()
    """Any values, but still small indices and mostly matching sizes."""
    WILD = auto()


class Opaque(NamedTuple):
    """A value of a type that the interpreter only passes on."""

    number: int

    def __str__(self) -> str:
        return f"<opaque {self.number}>"


class Memory(NamedTuple):
    """A memref before it is allocated, which each run does anew."""

    type: BaseMemRefType
    contents: Tensor

    def allocate(self, at: Operation | None = None, origin: str = "argument") -> MemRef:
        memref = MemRef.allocate(self.type, self.contents.shape, origin, max_bytes=MAX_BYTES, at=at)
        memref.write(self.contents)
        return memref


class Hints:
    """What two versions of a function suggest about the inputs to try."""

    def __init__(self, before: Sequence[Operation], after: Sequence[Operation]) -> None:
        self.function = before[0]
        old, new = constants_in(before), constants_in(after)
        shared = set(old).intersection(new)
        constants = sorted(dict.fromkeys((*old, *new)), key=shared.__contains__)
        self.landmarks = cache(partial(landmarks, constants=constants))
        variables = (op for op in (*before, *after) if isinstance(op, GlobalOp))
        self.globals = list(dict.fromkeys(op.sym_name for op in variables))
        types = dict.fromkeys(v.type for op in before for v in (*op.operands, *op.results))
        shapes = [type.shape for type in types if isa(type, ShapedType) and type.has_rank]
        self.shapes = list(dict.fromkeys(shapes))
        sizes = (*(size for shape in self.shapes for size in shape), *constants)
        self.sizes = list(dict.fromkeys(int(size) for size in sizes if 1 <= size <= _LARGEST_SIZE))


class Source:
    """Draws values. Two with the same seed give the same answers to the same questions."""

    def __init__(self, hints: Hints, seed: int, mood: Mood) -> None:
        self.hints, self.mood, self.random = hints, mood, Random(seed)
        self.size = self._any_size(least=2)
        self.has_one_size = mood is Mood.PLAIN and self.chance(0.7)
        self.count = 0
        """How many elements have been drawn."""
        self._earlier: dict[Type, Datum] = {}

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def _any_size(self, least: int) -> int:
        is_suggested = self.hints.sizes and self.chance(0.4)
        if is_suggested:
            return self.random.choice(self.hints.sizes) + self.chance(0.2)
        return self.random.randint(least, 5)

    def value(self, type: Type) -> Datum | Memory:
        if isa(type, ShapedType):
            contents = self.tensor(type.element_type, self._shape(type))
            is_memory = isa(type, BaseMemRefType)
            return Memory(self._laid_out(type, contents.shape), contents) if is_memory else contents
        if isinstance(type, TupleType | StructType):
            return tuple(map(self.datum, type.types))
        if isinstance(type, UnionType):
            return self._union(type)
        self.count += 1
        if type in self._earlier and self.chance(0.12):
            return self._earlier[type]
        drawn = self._earlier[type] = self._scalar(element_for(type))
        return drawn

    def _union(self, type: UnionType) -> Datum:
        """It holds no memref, which could not be told from bytes and copied for each run."""
        fields = [pair for pair in zip(type.names, type.types) if not holds_memref(pair[1])]
        if not fields:
            return POISON
        name, field = self.random.choice(fields)
        return to_datum({name: self.datum(field)}, type, self.hints.function)

    def datum(self, type: Type) -> Datum:
        value = self.value(type)
        return value.allocate() if isinstance(value, Memory) else value

    def tensor(self, type: Type, shape: Sequence[int]) -> Tensor:
        element, count = element_for(type), prod(shape)
        check_size(shape, element, MAX_BYTES)
        scalars = [self.datum(type) for _ in range(min(count, _DISTINCT_ELEMENTS))]
        if count <= _DISTINCT_ELEMENTS:
            return element.array(scalars, shape)
        self.count += count // 500
        picks = np.random.default_rng(self.random.getrandbits(32)).integers(
            len(scalars), size=shape
        )
        return moved(lambda array: array[picks], element.array(scalars, [len(scalars)]))

    def _shape(self, type: ShapedType) -> Sequence[int]:
        if isa(type, VectorType) or type.has_static_shape:
            return type.shape
        shape = type.shape if type.has_rank else [DYNAMIC] * self.random.randint(0, 3)
        if not self.has_one_size and self.hints.shapes and self.chance(0.5):
            model = self.random.choice(self.hints.shapes)  # Casts and fixed operands want these.
            if len(model) == len(shape) or not type.has_rank:
                shape = model if not type.has_rank else list(map(_first_static, shape, model))
        return [self._dimension() if size == DYNAMIC else size for size in shape]

    def _dimension(self) -> int:
        if self.has_one_size or self.chance(0.6):
            return self.size
        return self._any_size(least=int(self.mood is Mood.PLAIN))

    def _laid_out(self, type: Any, shape: Sequence[int]) -> BaseMemRefType:
        """`type`, with gaps and an offset wherever its layout leaves them open."""
        static = type.strides_and_offset() if type.has_rank else None
        if static is None or type.layout is None or self.chance(0.3):
            return type
        plain, spread = MemRef.allocate(type, shape, max_bytes=MAX_BYTES), self.random.randint(1, 3)
        strides = [s * spread if given is None else s for s, given in zip(plain.strides, static[0])]
        offset = self.random.randint(0, 7) if static[1] is None else static[1]
        return type.replace(layout=StridedLayoutAttr(strides, offset))

    def _scalar(self, element: Any) -> Datum:
        if isinstance(element, Complex):
            return complex(self._scalar(element.part), self._scalar(element.part))
        if not isinstance(element, Integer | Real):
            stored = element.is_native and self.random.randint(0, 7)  # As for quantized types.
            return stored if element.is_native else Opaque(self.random.getrandbits(16))
        if element.type is i1:
            return self.random.getrandbits(1)
        is_index = element.type.mnemonic == "index"
        if self.mood is Mood.PLAIN or (is_index and self.mood is Mood.MIXED and self.chance(0.8)):
            return element.convert(self._index() if is_index else self._small(element))
        roll, (edges, near, derived) = self.random.random(), self.hints.landmarks(element)
        if pool := edges if roll < 0.3 else near if roll < 0.55 else derived if roll < 0.7 else ():
            return self.random.choice(pool)
        if roll < 0.8:
            return element.convert(self._small(element))
        if roll < 0.9 and isinstance(element, Real):
            return element.convert(self.random.gauss(0, 10))
        bits = element.width if roll >= 0.9 else self.random.randint(0, element.width)
        return element.from_bits(self.random.getrandbits(bits))

    def _index(self) -> int:
        roll = self.random.random()
        if roll < 0.8:
            return (
                self.size if roll < 0.2 else self.random.randrange(2 if roll < 0.5 else self.size)
            )
        return self._any_size(least=0)

    def _small(self, element: Integer | Real) -> float:
        if isinstance(element, Real):
            return self.random.randint(-12, 16) / 4
        return self.random.randint(-8 if self.chance(0.3) and element.bias else 0, 9)


def _first_static(size: int, other: int) -> int:
    return other if size == DYNAMIC else size
