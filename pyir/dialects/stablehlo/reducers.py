"""Regions that combine two sets of values into one."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple, Self

from pyir.dialects.builtin import FloatType, TensorType
from pyir.ir import Block, Region, Type, Value, VerifyError, isa, types_of

from .base import ReturnOp, returned_types
from .quantization import expressed_element, quantization_of
from .shapes import listed, shapes_agree, sizes_agree
from .shaping import bit_width
from .types import Element, element_kind

Combiner = Callable[[Value[TensorType], Value[TensorType]], Value[TensorType]]
"""An op class such as `AddOp`, or a function that builds ops and returns the last."""


def scalar_of(type: TensorType) -> TensorType:
    return TensorType(type.element_type, ())


def region_applying(combine: Combiner, element: Type) -> Region:
    """A region that returns `combine` of its two scalar arguments."""
    block, scalar = Block(), TensorType(element, ())
    block.append(ReturnOp([combine(block.add_argument(scalar), block.add_argument(scalar))]))
    return Region(block)


def _family(type: TensorType) -> object:
    if quantization_of(type):
        return Element.QUANTIZED, expressed_element(type)
    kind = element_kind(type)
    return Element.INTEGER if kind in (Element.BOOL, Element.SIGNED, Element.UNSIGNED) else kind


def _promotes(narrow: TensorType, wide: TensorType) -> bool:
    """Whether an accumulator may have the elements of `wide`. Floats of any width will do."""
    if are_alike(narrow, wide):
        return True
    is_kin = _family(narrow) is not None and _family(narrow) == _family(wide)
    return is_kin and bit_width(narrow.element_type) <= bit_width(wide.element_type)


def are_alike(left: TensorType, right: TensorType) -> bool:
    """Whether they have the same element type, or both hold floats."""
    elements = {left.element_type, right.element_type}
    return len(elements) == 1 or all(isinstance(element, FloatType) for element in elements)


def _is_within(part: Sequence[int], shape: Sequence[int]) -> bool:
    """Whether dropping some sizes from `shape` can give `part`."""
    remaining = iter(shape)
    return all(any(sizes_agree(size, other) for other in remaining) for size in part)


def require_tensors(types: Sequence[Type], count: int, what: str) -> list[TensorType]:
    tensors = [type for type in types if isa(type, TensorType)]
    if not len(types) == len(tensors) == count:
        raise VerifyError(f"{what} {count} tensor{'s' * (count != 1)}, not {listed(types)}")
    return tensors


class Reducer(NamedTuple):
    """The types of a region that takes accumulators and then new values."""

    taken: Sequence[Type]
    returned: Sequence[Type]

    @classmethod
    def of(cls, region: Region) -> Self:
        return cls(returned=returned_types(region), taken=types_of(region.arguments))

    def elements(self, count: int) -> list[Type]:
        """The element types of its accumulators."""
        totals = require_tensors(self.returned, count, "the reducer must return")
        return [total.element_type for total in totals]

    def check(
        self, inputs: Sequence[TensorType], initial: Sequence[TensorType], shape: Sequence[int] = ()
    ) -> None:
        """It may take whole slices of the inputs, with some of the sizes in `shape`."""
        count = len(inputs)
        taken = require_tensors(self.taken, 2 * count, "the reducer must take")
        totals = require_tensors(self.returned, count, "the reducer must return")
        for input, start, total, old, new in zip(inputs, initial, totals, taken, taken[count:]):
            if not (
                shapes_agree(total.shape, old.shape)
                and shapes_agree(total.shape, new.shape)
                and total.element_type is old.element_type
                and are_alike(total, new)
            ):
                raise VerifyError(f"the reducer returns '{total}' for {listed([old, new])}")
            if not (shapes_agree(start.shape, total.shape) and _promotes(start, total)):
                raise VerifyError(f"the reducer cannot start its '{total}' from '{start}'")
            if not (_promotes(input, new) and _is_within(new.shape, shape)):
                raise VerifyError(f"the reducer cannot take its '{new}' from '{input}'")
