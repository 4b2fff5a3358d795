"""Data as text, in the syntax of MLIR's constants with `poison` added."""

from __future__ import annotations

import math
from functools import lru_cache
from itertools import count
from typing import Any

import numpy as np

from pyir.dialects.builtin import FunctionLike, element_type_of, f16, f32, f64, i1
from pyir.ir import Type
from pyir.numeric.formats import FloatFormat
from pyir.numeric.spelling import spell_float, spell_integer

from .elements import Complex, Element, Real, element_for
from .memory import MemRef
from .poison import POISON, Datum, PartlyPoison, Tensor

_EDGE = 3


@lru_cache(maxsize=4096)
def _spell_bits(bits: int, format: FloatFormat) -> str:
    exact = format.from_bits(bits)
    if not exact.is_finite:
        return repr(float(exact))
    if format.width > 64:
        return spell_float(exact)
    candidates = (float(f"{float(exact):.{digits}g}") for digits in count(1))
    return repr(next(x for x in candidates if format.round(x).bits == bits))


def _spell_real(value: float, element: Real) -> str:
    """The fewest digits that read back as the same value. NumPy knows them for its own dtypes."""
    if element.type in (f16, f32, f64):
        return repr(float(np.format_float_scientific(element.dtype.type(value))))
    return _spell_bits(element.to_bits(value), element.format)


def _spell_scalar(datum: Datum, element: Element) -> str:
    if datum is POISON:
        return "poison"
    if element.type is i1:
        return "true" if datum else "false"
    if isinstance(element, Real):
        return _spell_real(datum, element)
    if isinstance(element, Complex):
        parts = (_spell_scalar(x, element.part) for x in (datum.real, datum.imag))
        return f"({', '.join(parts)})"
    if isinstance(datum, int):
        return spell_integer(datum)
    return f"@{datum.sym_name}" if isinstance(datum, FunctionLike) else str(datum)


def _spell_rows(tensor: Tensor, type: Type, at: tuple[int, ...], is_cut: bool) -> str:
    if len(at) == len(tensor.shape):
        return spell(element_for(type).item(tensor, at), type)
    size = tensor.shape[len(at)]
    rows: Any = range(size)
    if is_cut and size > 2 * _EDGE:
        rows = [*rows[:_EDGE], None, *rows[-_EDGE:]]
    spelt = ("..." if i is None else _spell_rows(tensor, type, (*at, i), is_cut) for i in rows)
    return f"[{', '.join(spelt)}]"


def spell(datum: Datum, type: Type, limit: int | None = None) -> str:
    """`[[1, poison], [3, 4]]`. Of more than `limit` elements, only the edges are shown."""
    if isinstance(datum, MemRef):
        if datum.buffer.is_freed:
            return "freed"
        datum = datum.read()
    tensor: Any = datum
    if datum.__class__ in (np.ndarray, PartlyPoison):
        is_cut = limit is not None and math.prod(filter(None, tensor.shape)) > limit
        return _spell_rows(tensor, element_type_of(type), (), is_cut)
    if isinstance(datum, tuple) and (types := getattr(type, "types", None)) is not None:
        return f"({', '.join(spell(*pair, limit) for pair in zip(tensor, types))})"
    return _spell_scalar(datum, element_for(type))
