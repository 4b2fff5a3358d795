"""Sizes and alignments of types, under the `dl_spec`s of the modules around an op."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from math import prod
from typing import Literal, NamedTuple, TypeAlias

from pyir.dialects.builtin import (
    ComplexType,
    DenseArrayAttr,
    DenseElementsAttr,
    FloatType,
    IndexType,
    IntegerAttr,
    IntegerType,
    MemRefType,
    ModuleOp,
    StringAttr,
    TensorType,
    TupleType,
    VectorType,
    index,
)
from pyir.ir import Attribute, Operation, Type, VerifyError, isa

from .attributes import DataLayoutSpec, FunctionPointerAlignment, Key

TypeEntries: TypeAlias = Mapping[Type, Attribute]
"""The entries of a spec whose keys are types of one class."""


class Placement(NamedTuple):
    """Where the members of an aggregate lie, and what the whole takes; all in bytes."""

    offsets: tuple[int, ...]
    size: int
    alignment: int


class HasDataLayout(Type):
    """A dialect's type that has a size in memory. It may also be a key of a `dl_spec`."""

    def size_in_bits(self, layout: DataLayout) -> int:
        raise VerifyError(f"{type(self).__name__} defines no `size_in_bits`")

    def abi_alignment(self, layout: DataLayout) -> int:
        """In bytes. By default, the size rounded up to a power of two."""
        return _power_of_two(layout.size(self))

    def preferred_alignment(self, layout: DataLayout) -> int:
        return self.abi_alignment(layout)

    def index_bitwidth(self, layout: DataLayout) -> int | None:
        """For a type that is like a pointer, the width of its offsets."""
        return None

    @classmethod
    def check_entries(cls, entries: TypeEntries) -> None:
        """Raises `VerifyError` unless one spec may have these entries."""

    @classmethod
    def may_override(cls, outer: TypeEntries, inner: TypeEntries) -> bool:
        """Whether a nested module's spec may have `inner` where those around it have `outer`."""
        return True


def own_spec(op: Operation) -> DataLayoutSpec | None:
    """The spec that `op` gives to the ops inside it, under whatever attribute name."""
    held = op.attributes.values() if isinstance(op, ModuleOp) else ()
    return next((each for each in held if isinstance(each, DataLayoutSpec)), None)


def entries_of_class(entries: Mapping[Key, Attribute], kind: type[Type]) -> TypeEntries:
    return {key: value for key, value in entries.items() if isinstance(key, kind)}


class DataLayout:
    """The layout in force at an op when this is made. Sizes and alignments are in bytes."""

    def __init__(self, op: Operation | None = None) -> None:
        self.entries: dict[Key, Attribute] = {}
        """Those of all specs around the op, with inner ones in place of outer ones."""
        self._alignments: dict[Type, int] = {}
        self._placements: dict[object, Placement] = {}
        for holder in reversed([op, *op.ancestors()]) if op else ():
            if spec := own_spec(holder):
                self.entries.update(spec.items())

    def entries_like(self, type: Type) -> TypeEntries:
        """The entries whose keys are of the same class as `type`."""
        return entries_of_class(self.entries, type.__class__)

    def size(self, type: Type) -> int:
        return -(-self.size_in_bits(type) // 8)

    def stride(self, type: Type) -> int:
        """The distance between neighbours in an array, which is C's `sizeof`."""
        return _round_up(self.size(type), self.abi_alignment(type))

    def place(
        self, members: Sequence[Type], *, packed: bool = False, overlaid: bool = False
    ) -> Placement:
        """Lays out a struct by C's rules; or a union, whose members are `overlaid`."""
        key = tuple(members), packed, overlaid
        if key not in self._placements:
            alignments = [1 if packed else self.abi_alignment(each) or 1 for each in members]
            offsets: list[int] = []
            end, whole = 0, max(alignments, default=1)
            for member, alignment in zip(members, alignments):
                offsets.append(0 if overlaid else _round_up(end, alignment))
                end = max(end, offsets[-1] + self.stride(member))
            self._placements[key] = Placement(tuple(offsets), _round_up(end, whole), whole)
        return self._placements[key]

    def _as_struct(self, type: Type) -> Placement | None:
        """A memref is its descriptor: two pointers, an offset, and the sizes and strides."""
        if isa(type, MemRefType):
            return self.place([index] * (3 + 2 * type.rank))
        return self.place(type.types) if isinstance(type, TupleType) else None

    def size_in_bits(self, type: Type) -> int:
        """For a scalable vector, the least that it can be. A static tensor is a C array."""
        if isinstance(type, IntegerType | FloatType):
            return type.width
        if isinstance(type, IndexType):
            return self._index_type().width
        if isa(type, ComplexType):
            part, unit = self.size_in_bits(type.element_type), 8
            unit *= self.preferred_alignment(type.element_type) or 1
            return -(-part // unit) * unit + part
        if isa(type, VectorType):
            *rows, columns = type.shape or (1,)
            return prod(rows) * _power_of_two(columns) * self.size_in_bits(type.element_type)
        if isa(type, TensorType) and type.has_static_shape:
            return 8 * type.element_count * self.stride(type.element_type)
        if struct := self._as_struct(type):
            return 8 * struct.size
        return _interface(type).size_in_bits(self)

    def abi_alignment(self, type: Type) -> int:
        if isinstance(type, HasDataLayout):
            return type.abi_alignment(self)
        if type not in self._alignments:
            self._alignments[type] = self._builtin_alignments(type)[0]
        return self._alignments[type]

    def preferred_alignment(self, type: Type) -> int:
        if isinstance(type, HasDataLayout):
            return type.preferred_alignment(self)
        return self._builtin_alignments(type)[-1]

    def index_bitwidth(self, type: Type = index) -> int | None:
        """The width of `index`, or of offsets from a pointer-like `type`; None for other types."""
        if isinstance(type, HasDataLayout):
            return type.index_bitwidth(self)
        return self._index_type().width if type is index else None

    def _index_type(self) -> IntegerType:
        given = self.entries.get(index)
        return IntegerType(given.value if isa(given, IntegerAttr) else index.width)

    def _builtin_alignments(self, type: Type) -> list[int]:
        """The ABI alignment first, and the preferred one last."""
        if isa(type, ComplexType):
            return self._builtin_alignments(type.element_type)
        if isa(type, TensorType) and type.has_static_shape:
            return [self.abi_alignment(type.element_type)]
        if struct := self._as_struct(type):
            return [struct.alignment]
        if isinstance(type, IndexType):
            type = self._index_type()
        given = self.entries.get(self._closest_key(type) if isinstance(type, IntegerType) else type)
        if isa(given, DenseElementsAttr):
            return [bits // 8 for bits in given]
        natural = _power_of_two(self.size(type))
        return [4 if isinstance(type, IntegerType) and type.width >= 64 else natural, natural]

    def _closest_key(self, type: IntegerType) -> IntegerType:
        """The narrowest integer type with an entry that is wide enough, or else the widest."""
        keys = [key for key in self.entries if isinstance(key, IntegerType)]
        width = min(type.width, max((key.width for key in keys), default=0))
        wide_enough = (key for key in keys if key.width >= width)
        return min(wide_enough, key=lambda key: key.width, default=type)

    # Each of these is None where no spec says.

    @property
    def endianness(self) -> Literal["big", "little"] | None:
        given = self.entries.get("dlti.endianness")
        return given and ("big" if given is StringAttr("big") else "little")

    @property
    def default_memory_space(self) -> Attribute | None:
        return self.entries.get("dlti.default_memory_space")

    @property
    def alloca_memory_space(self) -> Attribute | None:
        return self.entries.get("dlti.alloca_memory_space")

    @property
    def program_memory_space(self) -> Attribute | None:
        return self.entries.get("dlti.program_memory_space")

    @property
    def global_memory_space(self) -> Attribute | None:
        return self.entries.get("dlti.global_memory_space")

    @property
    def mangling_mode(self) -> str | None:
        given = self.entries.get("dlti.mangling_mode")
        return given.value if isinstance(given, StringAttr) else None

    @property
    def function_pointer_alignment(self) -> FunctionPointerAlignment | None:
        given = self.entries.get("dlti.function_pointer_alignment")
        return given if isinstance(given, FunctionPointerAlignment) else None

    @property
    def legal_int_widths(self) -> tuple[int, ...] | None:
        given = self.entries.get("dlti.legal_int_widths")
        return given.values if isinstance(given, DenseArrayAttr) else None

    @property
    def stack_alignment(self) -> int:
        """In bits; 0 where no spec says."""
        given = self.entries.get("dlti.stack_alignment")
        return given.value if isa(given, IntegerAttr) else 0


def _interface(type: Type) -> HasDataLayout:
    if not isinstance(type, HasDataLayout):
        raise VerifyError(
            f"'{type}' has no data layout; a dialect's type gets one from HasDataLayout"
        )
    return type


def _round_up(number: int, unit: int) -> int:
    return number + -number % (unit or 1)


def _power_of_two(number: int) -> int:
    """The least one that is not below `number`."""
    return 1 << max(number - 1, 0).bit_length()
