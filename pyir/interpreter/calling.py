"""Calls to IR functions with plain Python values."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from pyir.dialects.builtin import FunctionLike

from .conversion import from_python, to_python
from .errors import ExecutionError
from .memory import MemRef
from .poison import Array, Datum, data_of, mask_of


def check_argument_count(function: FunctionLike, count: int) -> None:
    if count != len(inputs := function.function_type.inputs):
        types = ", ".join(map(str, inputs))
        given = f"{count} argument{'s' * (count != 1)}"
        raise TypeError(f"@{function.sym_name} takes ({types}), but was given {given}")


def convert_argument(function: FunctionLike, position: int, value: Any) -> Datum:
    type = function.function_type.inputs[position]
    try:
        with np.errstate(all="ignore"):
            return from_python(value, type, function)
    except (TypeError, ValueError) as error:
        kind = TypeError if isinstance(error, TypeError) else ValueError
        subject = f"argument {position + 1} of @{function.sym_name}"
        raise kind(f"{subject} does not fit '{type}': {error}") from None


def _share_memory(arguments: Sequence[Any], data: list[Datum]) -> list[tuple[Any, MemRef]]:
    """Pairs each array that stands for a memref with its memory. One given twice has just one."""
    pairs: list[tuple[Any, MemRef]] = []
    for position, (given, memref) in enumerate(zip(arguments, data)):
        array: Any = given
        if not (isinstance(memref, MemRef) and isinstance(given, np.ndarray)):
            continue
        for other, first in pairs:
            same = (first.element, first.strides, first.offset)
            if other is given and same == (memref.element, memref.strides, memref.offset):
                data[position] = first
                break
            if np.shares_memory(other, array):
                raise ValueError("arrays for memrefs must be one and the same, or not overlap")
        else:
            pairs.append((array, memref))
    return pairs


def _write_back(array: Array, memref: MemRef) -> None:
    contents = memref.read()
    np.copyto(np.asarray(array), data_of(contents), "unsafe", where=~mask_of(contents))
    if hasattr(array, "mask"):
        setattr(array, "mask", mask_of(contents))  # noqa: B010 - only masked arrays have one


def call_with_python_values(
    invoke: Callable[[Sequence[Datum]], Sequence[Datum]], function: FunctionLike, *arguments: Any
) -> Any:
    """Returns None, the one result, or a tuple. Arrays for memrefs are updated in place."""
    check_argument_count(function, len(arguments))
    data = [convert_argument(function, *entry) for entry in enumerate(arguments)]
    shared = [
        (array, memref, (bytes(memref.buffer.data), bytes(memref.buffer.poison)))
        for array, memref in _share_memory(arguments, data)
    ]
    results = invoke(data)
    for array, memref, before in shared:
        buffer = memref.buffer
        if not buffer.is_freed and (buffer.objects or (buffer.data, buffer.poison) != before):
            if array.dtype.itemsize < memref.element.dtype.itemsize or (
                array.dtype.kind in "iub" and memref.element.dtype.kind in "fc"
            ):
                raise TypeError(f"an array of {array.dtype} cannot take '{memref.element.type}'")
            _write_back(array, memref)
    try:
        found = tuple(map(to_python, results, function.function_type.results))
    except ExecutionError as error:
        error.locate(function)
        raise
    return found[0] if len(found) == 1 else found or None
