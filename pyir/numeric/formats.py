"""MLIR's floating-point formats: their bit layouts, and rounding into them."""

from __future__ import annotations

import math
import struct
from collections.abc import Iterable
from enum import Enum


class Rounding(Enum):
    """The five IEEE 754 rounding modes."""

    NEAREST_EVEN = "nearest_even"
    NEAREST_AWAY = "nearest_away"
    TOWARD_ZERO = "toward_zero"
    UPWARD = "upward"
    DOWNWARD = "downward"

    def truncates(self, negative: bool) -> bool:
        """Whether this mode never raises the magnitude of a number with the given sign."""
        return self is Rounding.TOWARD_ZERO or self is (
            Rounding.UPWARD if negative else Rounding.DOWNWARD
        )

    def shift_right(self, negative: bool, magnitude: int, count: int) -> int:
        """`magnitude / 2**count` rounded to an integer, for a number with the given sign."""
        if count <= 0:
            return magnitude << -count
        half = 1 << (count - 1)
        if self is _NEAREST_EVEN:
            magnitude += half - 1 + (magnitude >> count & 1)
        elif self is Rounding.NEAREST_AWAY:
            magnitude += half
        elif not self.truncates(negative):
            magnitude += 2 * half - 1
        return magnitude >> count


_NEAREST_EVEN = Rounding.NEAREST_EVEN


class Float(float):
    """A value of a `FloatFormat`. Make one with the format's `round` or `from_bits`.

    As a Python float it is the nearest double, and Python's operators, `==` included, see only
    that. `bits` is the exact value.
    """

    __slots__ = ("bits", "format")
    format: FloatFormat
    bits: int

    @property
    def is_nan(self) -> bool:
        return math.isnan(self)

    @property
    def is_signaling(self) -> bool:
        return (
            math.isnan(self) and self.format.has_infinity and not self.bits & self.format.quiet_bit
        )

    @property
    def is_infinite(self) -> bool:
        return self.bits & ~self.format.sign_bit == self.format.infinity_bits

    @property
    def is_finite(self) -> bool:
        return math.isfinite(self) or not (self.is_nan or self.is_infinite)

    @property
    def is_zero(self) -> bool:
        return self == 0 and not self.bits & ~self.format.sign_bit

    @property
    def is_negative(self) -> bool:
        """Whether the sign bit is set, as it also is for -0.0 and some NaNs."""
        return bool(self.bits & self.format.sign_bit)

    @property
    def is_subnormal(self) -> bool:
        return self.is_finite and 0 < abs(self.split()[0]) < self.format.leading_bit

    def split(self) -> tuple[int, int]:
        """The `(significand, exponent)` of a finite value: it is `significand * 2**exponent`."""
        return self.format.split(self.bits)

    def __reduce__(self) -> tuple[object, tuple[int]]:
        return self.format.from_bits, (self.bits,)


class FloatFormat:
    """A binary floating-point format.

    `precision` counts the leading bit of the significand. A format without infinities has its NaN
    in place of -0.0 if it lacks that, or else at the largest magnitude.
    """

    def __init__(
        self,
        name: str,
        exponent_width: int,
        precision: int,
        *,
        bias: int | None = None,
        has_infinity: bool = True,
        has_nan: bool = True,
        has_sign: bool = True,
        has_zero: bool = True,
        has_negative_zero: bool = True,
        stores_leading_bit: bool = False,
    ) -> None:
        self.name = name
        self.exponent_width = exponent_width
        self.precision = precision
        self.bias = (1 << exponent_width - 1) - 1 if bias is None else bias
        self.has_infinity = has_infinity
        self.has_nan = has_nan
        self.has_sign = has_sign
        self.has_zero = has_zero
        self.has_negative_zero = has_negative_zero and has_sign and has_zero

        self._fraction_width = precision - 1 + stores_leading_bit
        self.width = has_sign + exponent_width + self._fraction_width
        self.byte_width = (self.width + 7) // 8
        self.sign_bit = has_sign << self.width - 1
        self.leading_bit = 1 << precision - 1
        self.quiet_bit = self.leading_bit >> 1
        self._stored_leading_bit = self.leading_bit * stores_leading_bit
        self._all_bits = (1 << self.width) - 1
        self._magnitude_bits = self._all_bits ^ self.sign_bit
        # The exponent of the last significand bit in the lowest binade.
        self._lowest_exponent = has_zero - self.bias - (precision - 1)

        self.infinity_bits: int | None = None
        self._nan_bits = 0
        self._largest_bits = self._magnitude_bits
        if has_infinity:
            top_binade = (1 << exponent_width) - 1 << self._fraction_width
            self.infinity_bits = top_binade | self._stored_leading_bit
            self._nan_bits = self.infinity_bits | self.quiet_bit
            self._largest_bits = top_binade - 1
        elif not has_negative_zero:
            self._nan_bits = self.sign_bit
        elif has_nan:
            self._nan_bits = self._magnitude_bits
            self._largest_bits -= 1

    def __repr__(self) -> str:
        return self.name

    def __reduce__(self) -> str:
        # Formats are compared by identity, so copies and pickles refer to the constants below.
        return self.name.upper()

    @property
    def zero(self) -> Float:
        """Positive zero, or the smallest value if the format has no zero."""
        return self.from_bits(0)

    @property
    def smallest(self) -> Float:
        """The smallest positive value."""
        return self.from_bits(int(self.has_zero))

    @property
    def smallest_normal(self) -> Float:
        return self.round_scaled(False, self.leading_bit, self._lowest_exponent)

    @property
    def largest(self) -> Float:
        """The largest finite value."""
        return self.from_bits(self._largest_bits)

    @property
    def infinity(self) -> Float:
        """Positive infinity; failing that NaN, and failing that the largest value."""
        return self.signed_infinity(False)

    @property
    def nan(self) -> Float:
        """The default quiet NaN, or zero if the format has no NaN."""
        return self.from_bits(self._nan_bits)

    def signed_infinity(self, negative: bool) -> Float:
        """What an overflow with the given sign becomes; see `infinity`."""
        bits = self.infinity_bits or self._nan_bits or self._largest_bits
        return self.from_bits(bits | self.sign_bit * negative)

    def from_bits(self, bits: int) -> Float:
        """The value with the given encoding, of which only the low `width` bits count."""
        bits &= self._all_bits
        value = Float(self._nearest_double(bits))
        value.format = self
        value.bits = bits
        return value

    def _nearest_double(self, bits: int) -> float:
        magnitude = bits & self._magnitude_bits
        if magnitude == self.infinity_bits:
            value = math.inf
        elif (
            magnitude > self._largest_bits
            or (bits and bits == self._nan_bits)
            # f80 can encode a normal number without its leading bit, which is invalid.
            or (magnitude >> self._fraction_width and ~bits & self._stored_leading_bit)
        ):
            value = math.nan
        elif self.width > 64:
            value = float(F64.round_scaled(False, *self.split(magnitude)))
        else:
            value = math.ldexp(*self.split(magnitude))
        return value if bits == magnitude else -value

    def split(self, bits: int) -> tuple[int, int]:
        """The signed significand and the exponent in the encoding of a finite value."""
        binade = (bits & self._magnitude_bits) >> self._fraction_width
        significand = bits & (1 << self._fraction_width) - 1
        exponent = self._lowest_exponent
        if binade >= self.has_zero:
            significand |= self.leading_bit
            exponent += binade - self.has_zero
        return -significand if bits & self.sign_bit else significand, exponent

    def round(self, value: float, rounding: Rounding = Rounding.NEAREST_EVEN) -> Float:
        """Round an int, a float or a `Float` of any format to this format, in one step.

        A NaN from another format is quieted and keeps what fits of its payload. A negative number
        becomes NaN in a format without a sign.
        """
        if isinstance(value, Float):
            if value.format is self:
                return value
        elif isinstance(value, int):
            return self.round_scaled(value < 0, abs(value), 0, rounding)
        else:
            value = F64.round(float(value))
        if value.is_finite:
            significand, exponent = value.split()
            return self.round_scaled(value.is_negative, abs(significand), exponent, rounding)
        return self._convert_nan(value) if value.is_nan else self.signed_infinity(value.is_negative)

    def _convert_nan(self, value: Float) -> Float:
        source = value.format
        if not self.has_nan or (self.has_infinity and not source.has_negative_zero):
            return self.nan
        payload = (value.bits & source.leading_bit - 1) << self.precision >> source.precision
        bits = self._nan_bits | self.sign_bit * value.is_negative
        return self.from_bits(bits | payload if self.has_infinity else bits)

    def round_scaled(
        self,
        negative: bool,
        magnitude: int,
        exponent: int,
        rounding: Rounding = Rounding.NEAREST_EVEN,
    ) -> Float:
        """Round `magnitude * 2**exponent`, with the given sign, to this format."""
        bits = 0
        if magnitude:
            if negative and not self.has_sign:
                return self.nan
            binade = exponent + magnitude.bit_length() - self.precision - self._lowest_exponent
            if binade < 0:
                binade = 0
            dropped = self._lowest_exponent + binade - exponent
            # The leading bit, and any carry out of it, add themselves to the exponent field.
            bits = (binade << self.precision - 1) + rounding.shift_right(
                negative, magnitude, dropped
            )
            if not self.has_zero:
                bits = max(bits - self.leading_bit, 0)
            elif self._stored_leading_bit and bits >= self.leading_bit:
                field, fraction = divmod(bits, self.leading_bit)
                bits = field << self._fraction_width | self.leading_bit | fraction
            if bits > self._largest_bits:
                if not rounding.truncates(negative):
                    return self.signed_infinity(negative)
                bits = self._largest_bits
        if negative and (bits or self.has_negative_zero):
            bits |= self.sign_bit
        return self.from_bits(bits)

    def round_quotient(
        self,
        negative: bool,
        dividend: int,
        divisor: int,
        exponent: int = 0,
        rounding: Rounding = Rounding.NEAREST_EVEN,
    ) -> Float:
        """Round `dividend / divisor * 2**exponent`, with the given sign, to this format."""
        scale = max(self.precision + 2 + divisor.bit_length() - dividend.bit_length(), 0)
        quotient, rest = divmod(dividend << scale, divisor)
        # With two spare bits, the last can stand for everything below it.
        return self.round_scaled(negative, quotient | (rest != 0), exponent - scale, rounding)

    def pack(self, values: Iterable[float]) -> bytes:
        """Round the values and store them little-endian, `byte_width` bytes each."""
        values = list(values)
        if set(map(type, values)) <= {float}:
            return self._pack_doubles(values)
        size = self.byte_width
        data = bytearray(self._pack_doubles([v if type(v) is float else 0.0 for v in values]))
        for start, value in zip(range(0, len(data), size), values, strict=True):
            if type(value) is not float:
                data[start : start + size] = self.round(value).bits.to_bytes(size, "little")
        return bytes(data)

    def _pack_doubles(self, values: list[float]) -> bytes:
        # Past two spare bits it only matters whether any bit is set. Folding those into one leaves
        # few distinct doubles for a narrow format, and each is rounded once.
        tail = (1 << max(F64.precision - self.precision - 2, 0)) - 1
        doubles = memoryview(struct.pack(f"{len(values)}d", *values)).cast("Q")
        keys = [(bits | (bits & tail) + tail) & ~tail for bits in doubles]
        encodings = {
            key: self.round(F64.from_bits(key)).bits.to_bytes(self.byte_width, "little")
            for key in set(keys)
        }
        return b"".join(map(encodings.__getitem__, keys))

    def unpack_bits(self, data: bytes) -> list[int]:
        """The encodings of the values that `pack` stored."""
        size = self.byte_width
        count, rest = divmod(len(data), size)
        if rest:
            raise ValueError(f"{len(data)} bytes are not a whole number of {self.name} values")
        if code := _UNSIGNED_CODES.get(size):
            return list(struct.unpack(f"<{count}{code}", data))
        return [int.from_bytes(data[i : i + size], "little") for i in range(0, len(data), size)]

    def unpack(self, data: bytes) -> list[Float]:
        """The values that `pack` stored."""
        encodings = self.unpack_bits(data)
        values = {bits: self.from_bits(bits) for bits in set(encodings)}
        return list(map(values.__getitem__, encodings))


_UNSIGNED_CODES = {1: "B", 2: "H", 4: "I", 8: "Q"}


class _HostFormat(FloatFormat):
    """A format that the processor has, and so converts to and from doubles itself."""

    def __init__(self, name: str, exponent_width: int, precision: int, code: str) -> None:
        super().__init__(name, exponent_width, precision)
        self._code = code
        self._layout = struct.Struct("<" + code)

    def _nearest_double(self, bits: int) -> float:
        return self._layout.unpack(bits.to_bytes(self.byte_width, "little"))[0]

    def round(self, value: float, rounding: Rounding = Rounding.NEAREST_EVEN) -> Float:
        if type(value) is not float or (rounding is not _NEAREST_EVEN and self is not F64):
            return super().round(value, rounding)
        try:
            data = self._layout.pack(value)
        except OverflowError:
            return self.signed_infinity(value < 0)
        result = Float(self._layout.unpack(data)[0])
        result.format = self
        result.bits = int.from_bytes(data, "little")
        return result

    def _pack_doubles(self, values: list[float]) -> bytes:
        try:
            return struct.pack(f"<{len(values)}{self._code}", *values)
        except OverflowError:
            limit = float(self.largest)
            return self._pack_doubles([self.round(v) if abs(v) > limit else v for v in values])


F4E2M1FN = FloatFormat("f4E2M1FN", 2, 2, has_infinity=False, has_nan=False)
F6E2M3FN = FloatFormat("f6E2M3FN", 2, 4, has_infinity=False, has_nan=False)
F6E3M2FN = FloatFormat("f6E3M2FN", 3, 3, has_infinity=False, has_nan=False)
F8E5M2 = FloatFormat("f8E5M2", 5, 3)
F8E4M3 = FloatFormat("f8E4M3", 4, 4)
F8E4M3FN = FloatFormat("f8E4M3FN", 4, 4, has_infinity=False)
F8E5M2FNUZ = FloatFormat("f8E5M2FNUZ", 5, 3, bias=16, has_infinity=False, has_negative_zero=False)
F8E4M3FNUZ = FloatFormat("f8E4M3FNUZ", 4, 4, bias=8, has_infinity=False, has_negative_zero=False)
F8E4M3B11FNUZ = FloatFormat(
    "f8E4M3B11FNUZ", 4, 4, bias=11, has_infinity=False, has_negative_zero=False
)
F8E3M4 = FloatFormat("f8E3M4", 3, 5)
F8E8M0FNU = FloatFormat("f8E8M0FNU", 8, 1, has_infinity=False, has_sign=False, has_zero=False)
BF16 = FloatFormat("bf16", 8, 8)
F16 = FloatFormat("f16", 5, 11)
TF32 = FloatFormat("tf32", 8, 11)
F32: FloatFormat = _HostFormat("f32", 8, 24, "f")
F64: FloatFormat = _HostFormat("f64", 11, 53, "d")
F80 = FloatFormat("f80", 15, 64, stores_leading_bit=True)
F128 = FloatFormat("f128", 15, 113)

FORMATS: dict[str, FloatFormat] = {
    format.name: format for format in list(globals().values()) if isinstance(format, FloatFormat)
}
"""Every format, by its MLIR spelling."""
