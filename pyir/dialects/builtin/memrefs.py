"""Memref types and the strided layout."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from pyir.ir import KW_ONLY, Attribute, Type, VerifyError, require

from .affine import AffineMap
from .affine_exprs import AffineConstant, AffineDim, AffineExpr, AffineSymbol
from .attributes import DictionaryAttr, IntegerAttr, StringAttr
from .types import (
    UNRANKED,
    ElemT,
    MemRefElement,
    MemRefLayout,
    ShapedType,
    TensorEncoding,
    TensorType,
    require_element,
)


class StridedLayoutAttr(MemRefLayout, TensorEncoding, name="strided"):
    """`strided<[4, 1], offset: ?>`, with None for each `?`."""

    strides: Sequence[int | None]
    offset: int | None = 0

    def check_tensor(self, tensor: TensorType) -> None:
        raise VerifyError("a strided layout belongs on a memref, not on a tensor")

    def check_shape(self, shape: Sequence[int]) -> None:
        require(len(shape) == len(self.strides), "expected the number of strides to match the rank")

    def strides_and_offset(self) -> tuple[tuple[int | None, ...], int | None]:
        return tuple(self.strides), self.offset

    def affine_map(self) -> AffineMap:
        """The same layout as a map, with a symbol for each dynamic offset or stride."""
        symbols: list[AffineExpr] = []

        def term(value: int | None) -> AffineExpr:
            if value is not None:
                return AffineConstant(value)
            symbols.append(AffineSymbol(len(symbols)))
            return symbols[-1]

        address = term(self.offset)
        for position, stride in enumerate(self.strides):
            address += AffineDim(position) * term(stride)
        return AffineMap(len(self.strides), len(symbols), [address])


class BaseMemRefType(ShapedType[ElemT], MemRefElement):
    """A memref, ranked or not."""

    def check(self) -> None:
        require_element(MemRefElement, self.element_type, "memref")


def _canonical_space(space: Attribute | None) -> Attribute | None:
    """Space 0 is the default one, which goes unsaid."""
    match space:
        case None | IntegerAttr(0):
            return None
        case _:
            is_builtin = type(space) in (IntegerAttr, StringAttr, DictionaryAttr)
            require(is_builtin or "." in getattr(space, "mnemonic", ""), "unsupported memory space")
            return space


class MemRefType(BaseMemRefType[ElemT], name="memref"):
    layout: MemRefLayout | None = None
    """None for the identity layout."""
    memory_space: Attribute | None = None

    @classmethod
    def normalize(cls, element_type: Type, shape: Any, layout: Any, space: Any) -> tuple[Any, ...]:
        if isinstance(layout, AffineMap) and layout.is_identity and layout.dim_count == len(shape):
            layout = None
        return element_type, shape, layout, _canonical_space(space)

    def check(self) -> None:
        if isinstance(self.layout, MemRefLayout):
            self.layout.check_shape(self.shape)

    def with_shape(self, shape: Sequence[int]) -> MemRefType[ElemT]:
        return self.replace(shape=shape)

    def strides_and_offset(self) -> tuple[tuple[int | None, ...], int | None] | None:
        """None unless the layout is strided. A dynamic stride or offset is None too."""
        is_own = isinstance(self.layout, MemRefLayout)  # An attached layout has no methods.
        if self.layout and not (isinstance(self.layout, AffineMap) and self.layout.is_identity):
            return self.layout.strides_and_offset() if is_own else None
        strides: list[int | None] = []
        stride: int | None = 1
        for size in reversed(self.shape):
            strides.append(stride)
            stride = stride * size if stride and size > 0 else None
        return tuple(reversed(strides)), 0


class UnrankedMemRefType(BaseMemRefType[ElemT]):
    memory_space: Attribute | None = None
    _: KW_ONLY
    shape: Sequence[int] = UNRANKED

    @classmethod
    def normalize(cls, element_type: Type, shape: Any, space: Any) -> tuple[Any, ...]:
        return element_type, shape, _canonical_space(space)

    def check(self) -> None:
        require(self.shape == UNRANKED, "an unranked memref has no shape")

    @property
    def has_rank(self) -> bool:
        return False

    def with_shape(self, shape: Sequence[int]) -> BaseMemRefType[ElemT]:
        if shape == UNRANKED:
            return self
        return MemRefType(self.element_type, shape, None, self.memory_space)
