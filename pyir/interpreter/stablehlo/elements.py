"""Element types as NumPy holds them: their kinds and bits, and conversion between them."""

from __future__ import annotations

from functools import cache
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from pyir.dialects.builtin import ComplexType, FloatType, IntegerType, element_type_of
from pyir.dialects.quant import UniformQuantizedType
from pyir.interop.numpy import library_of, type_of
from pyir.interpreter import Array, CannotRun, element_for
from pyir.ir import Type, isa

DType: TypeAlias = np.dtype[Any]


class Layout(NamedTuple):
    kind: str
    """One of `biufc`, as for NumPy's own dtypes."""
    width: int
    native: DType
    """A dtype that holds every value, and that NumPy's own loops and BLAS compute in."""


@cache
def layout_of(dtype: DType) -> Layout:
    match type := type_of(dtype):
        case IntegerType(1):
            return Layout("b", 1, dtype)
        case IntegerType(width):
            kind = "u" if type.is_unsigned else "i"
            return Layout(kind, width, np.dtype(f"{kind}{dtype.itemsize}"))
        case FloatType():
            return Layout("f", type.width, np.dtype(f"f{max(dtype.itemsize, 4)}"))
        case _:
            assert isinstance(type, ComplexType)
            return Layout("c", 8 * dtype.itemsize, dtype)


def kind_of(x: Array) -> str:
    return layout_of(x.dtype).kind


@cache
def limits_of(dtype: DType) -> Any:
    """`np.iinfo` or `np.finfo`, for the narrow dtypes too."""
    library = library_of(dtype.name)
    return (library.iinfo if layout_of(dtype).kind in "iu" else library.finfo)(dtype)


def quantization(type: Type) -> UniformQuantizedType | None:
    element = element_type_of(type)
    return element if isa(element, UniformQuantizedType) else None


def stored_dtype(type: Type) -> DType:
    """The dtype of a tensor of this type. A quantized one holds its stored integers."""
    element = element_for(element_type_of(type))
    if not element.is_native:
        raise CannotRun(f"NumPy has no dtype for '{element.type}'")
    return element.dtype


def expressed_dtype(type: Type) -> DType:
    quantized = quantization(type)
    return stored_dtype(quantized.expressed_type if quantized else type)


def native(x: Array) -> Array:
    return x.astype(layout_of(x.dtype).native, copy=False)


def precise(x: Array) -> Array:
    """In double precision, where errors vanish when the result is rounded to a narrower type."""
    return x.astype(np.complex128 if kind_of(x) == "c" else np.float64, copy=False)


def integers(x: Array) -> Array:
    """As `int64`, for indexing. What is too large for that stays too large for any array."""
    return (np.minimum(x, np.uint64(1 << 62)) if x.dtype == np.uint64 else x).astype(np.int64)


def convert(x: Array, dtype: DType) -> Array:
    """Integers wrap. A float that no integer matches saturates, and NaN becomes 0, as in XLA."""
    if x.dtype == dtype:
        return x
    source, target = kind_of(x), layout_of(dtype).kind
    if source == "c" and target != "c":
        return convert(parts_of(x)[0], dtype)
    if source == "f" and target in "iu":
        limits, real, carrier = limits_of(dtype), precise(x), layout_of(dtype).native
        clipped = np.where(real == real, np.maximum(real, limits.min), 0).astype(carrier)
        return np.where(real >= limits.max, carrier.type(limits.max), clipped).astype(dtype)
    if target == "f" and (least := float(limits_of(dtype).min)) > 0:
        # The type has no zero. ml_dtypes would give NaN for one, and not the nearest value.
        x = np.where(np.signbit(real := precise(x)), real, np.maximum(real, least))
    return native(x).astype(dtype, copy=False)


def bits_of(x: Array) -> Array:
    """The bits of each real element, in an unsigned integer."""
    raw, width = x.view(f"u{x.itemsize}"), layout_of(x.dtype).width
    return raw & (1 << width) - 1 if width < 8 else raw


def from_bits(bits: Array, dtype: DType) -> Array:
    raw, width = bits.astype(f"u{dtype.itemsize}", copy=False), layout_of(dtype).width
    return (raw & (1 << width) - 1 if width < 8 else raw).view(dtype)


def signed_magnitude(x: Array) -> tuple[Array, Array]:
    """Whether each float has its sign bit set, and its other bits, which grow with its size."""
    bits = bits_of(x)
    if limits_of(x.dtype).min > 0:
        return np.zeros(x.shape, bool), bits.astype(np.int64)
    sign = 1 << layout_of(x.dtype).width - 1
    return bits >= sign, (bits & sign - 1).astype(np.int64)


def total_order(x: Array) -> Array:
    """Integers in the order of IEEE 754's `totalOrder`: -NaN, -inf, ..., -0, +0, ..., inf, NaN."""
    is_negative, magnitude = signed_magnitude(x)
    lowest = np.where(np.isnan(x) & (magnitude == 0), np.iinfo(np.int64).min, ~magnitude)
    return np.where(is_negative, lowest, magnitude)


def parts_of(x: Any) -> tuple[Array, Array]:
    """The real and the imaginary part."""
    return x.real, x.imag


def make_complex(real: Array, imaginary: Array) -> Array:
    """Without arithmetic, which would mix infinities into both parts."""
    shape = np.broadcast_shapes(real.shape, imaginary.shape)
    result: Any = np.empty(shape, f"c{2 * real.itemsize}")
    result.real, result.imag = real, imaginary
    return result


def _parameters(type: UniformQuantizedType, rank: int) -> tuple[Array, Array]:
    """The scales and zero points, shaped to broadcast along their axis."""
    shape = () if type.axis is None else (-1, *[1] * (rank - type.axis - 1))
    scales = np.array(type.scales).astype(stored_dtype(type.expressed_type))
    return scales.reshape(shape), np.array(type.zero_points).reshape(shape)


def dequantize(x: Array, type: Type) -> Array:
    """The numbers that a tensor of this type stands for."""
    if not (quantized := quantization(type)):
        return x
    scales, zero_points = _parameters(quantized, x.ndim)
    return (integers(x) - zero_points).astype(scales.dtype) * scales


def quantize(x: Array, type: Type) -> Array:
    """The tensor of this type that is nearest to the numbers."""
    if not (quantized := quantization(type)):
        return convert(x, stored_dtype(type))
    scales, zero_points = _parameters(quantized, x.ndim)
    shifted = convert(x, scales.dtype) / scales + zero_points.astype(scales.dtype)
    least, greatest = quantized.limits
    return convert(np.rint(np.clip(precise(shifted), least, greatest)), stored_dtype(type))


def recast(x: Array, source: Type, target: Type) -> Array:
    """Converts between the element types of two tensor types, which may be quantized."""
    if element_type_of(source) is element_type_of(target):
        return x
    return quantize(dequantize(x, source), target)
