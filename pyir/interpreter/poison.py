"""Poison: in place of a whole value, or in some elements of an array."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import reduce
from typing import Any, NoReturn, TypeAlias, overload

import numpy as np
from numpy.typing import NDArray

from .errors import CannotRun, UndefinedBehaviour

Datum: TypeAlias = Any
"""What an IR value holds during a run. Its IR type says which Python type that is."""
Array: TypeAlias = NDArray[Any]
_SHAPELESS = "it needs the shape of a poison value"


class Poison:
    """To decide something by it, or to count with it, is undefined behaviour."""

    def __bool__(self) -> NoReturn:
        raise UndefinedBehaviour("its condition is poison")

    def __index__(self) -> NoReturn:
        raise UndefinedBehaviour("an index, a bound or a size is poison")

    @property
    def shape(self) -> NoReturn:
        raise CannotRun(_SHAPELESS)

    def __repr__(self) -> str:
        return "poison"

    def __reduce__(self) -> str:
        return "POISON"


POISON = Poison()


class PartlyPoison:
    """An array whose elements are poison where `mask`, which has the same shape, is true."""

    __slots__ = ("data", "mask", "shape")

    def __init__(self, data: Array, mask: Array) -> None:
        self.data, self.mask, self.shape = data, mask, data.shape

    def __repr__(self) -> str:
        return f"PartlyPoison({self.data!r}, {self.mask!r})"


Tensor: TypeAlias = Array | PartlyPoison
"""The datum of a tensor, a vector or any other container with value semantics."""


def has_poison(datum: Datum) -> bool:
    return datum is POISON or datum.__class__ is PartlyPoison


def data_of(tensor: Tensor | Poison) -> Array:
    """The elements, of which those that are poison hold any value."""
    if isinstance(tensor, PartlyPoison):
        return tensor.data
    if isinstance(tensor, Poison):
        raise CannotRun(_SHAPELESS)
    return tensor


def mask_of(tensor: Tensor) -> Array:
    """Which elements are poison."""
    if isinstance(tensor, PartlyPoison):
        return tensor.mask
    return np.broadcast_to(False, tensor.shape)


def defined(tensor: Tensor) -> Array:
    """The elements of a tensor of indices or sizes, which must not be poison."""
    if has_poison(tensor):
        POISON.__index__()
    return data_of(tensor)


def poisoned(tensor: Tensor, where: Array | np.bool_ | bool = True) -> Tensor:
    """`tensor`, with poison also where the mask, once broadcast, is true."""
    if isinstance(tensor, PartlyPoison):
        tensor, where = tensor.data, tensor.mask | where
    data, mask = np.asarray(tensor), np.asarray(where)
    if not (data.size and mask.any()):
        return data
    return PartlyPoison(
        data, mask if mask.shape == data.shape else np.broadcast_to(mask, data.shape)
    )


def any_poison(tensors: Iterable[Tensor]) -> Array:
    """Where any of the tensors, broadcast together, has poison."""
    masks = (tensor.mask for tensor in tensors if isinstance(tensor, PartlyPoison))
    return reduce(np.logical_or, masks, np.asarray(False))


@overload
def moved(rearrange: Callable[[Array], Array], tensor: Tensor, /) -> Tensor: ...
@overload
def moved(rearrange: Callable[[Array, Array], Array], a: Tensor, b: Tensor, /) -> Tensor: ...
@overload
def moved(rearrange: Callable[[*tuple[Array, ...]], Array], /, *tensors: Tensor) -> Tensor: ...
def moved(rearrange: Callable[..., Array], /, *tensors: Tensor) -> Tensor:
    """Applies a function that only moves elements about, so that poison moves with them."""
    if not any(map(has_poison, tensors)):
        return rearrange(*tensors)
    return poisoned(rearrange(*map(data_of, tensors)), rearrange(*map(mask_of, tensors)))
