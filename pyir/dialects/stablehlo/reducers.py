"""Regions that combine two sets of values into one."""

from __future__ import annotations

from collections.abc import Callable, Sequence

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
    if narrow.element_type is wide.element_type or _are_floats(narrow, wide):
        return True
    is_kin = _family(narrow) is not None and _family(narrow) == _family(wide)
    return is_kin and bit_width(narrow.element_type) <= bit_width(wide.element_type)


def _are_floats(*types: TensorType) -> bool:
    return all(isinstance(type.element_type, FloatType) for type in types)


def _is_within(part: Sequence[int], shape: Sequence[int]) -> bool:
    """Whether dropping some sizes from `shape` can give `part`."""
    remaining = iter(shape)
    return all(any(sizes_agree(size, other) for other in remaining) for size in part)


def accumulators(region: Region, count: int) -> list[TensorType]:
    """The types that a reducer of `count` values returns."""
    returned = returned_types(region)
    tensors = [type for type in returned if isa(type, TensorType)]
    if not len(returned) == len(tensors) == count:
        raise VerifyError(f"the reducer must return {count} tensors, not {listed(returned)}")
    return tensors


def check_reducer(
    region: Region,
    inputs: Sequence[TensorType],
    initial: Sequence[TensorType],
    shape: Sequence[int] = (),
) -> None:
    """The region takes accumulators and then new values, which have some of the sizes `shape`."""
    count, taken = len(inputs), types_of(region.arguments)
    returned = accumulators(region, count)
    tensors = [type for type in taken if isa(type, TensorType)]
    if not len(taken) == len(tensors) == 2 * count:
        raise VerifyError(f"the reducer must take {2 * count} tensors, not {listed(taken)}")
    for input, start, total, old, new in zip(inputs, initial, returned, tensors, tensors[count:]):
        if not (
            shapes_agree(total.shape, old.shape)
            and shapes_agree(total.shape, new.shape)
            and total.element_type is old.element_type
            and (total.element_type is new.element_type or _are_floats(total, new))
        ):
            raise VerifyError(f"the reducer returns '{total}' for {listed([old, new])}")
        if not (shapes_agree(start.shape, total.shape) and _promotes(start, total)):
            raise VerifyError(f"the reducer cannot start its '{total}' from '{start}'")
        if not (_promotes(input, new) and _is_within(new.shape, shape)):
            raise VerifyError(f"the reducer cannot take its '{new}' from '{input}'")
