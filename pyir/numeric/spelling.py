"""Numbers to and from their spellings in MLIR text."""

from __future__ import annotations

import math
import sys
from functools import cache, lru_cache

from pyir.numeric.formats import F64, Float, FloatFormat

_SHORT_DIGITS = 6
_MOST_PADDING_ZEROS = 3
_DOUBLE_DIGITS = 17
# No value of any format, nor any midpoint between two, has more significant digits than this,
_DECISIVE_DIGITS = 12_000
# and every format overflows or underflows before this power of ten.
_DECISIVE_EXPONENT = 5_000
# Python converts this many digits whatever `sys.set_int_max_str_digits` was given.
_SAFE_DIGITS = sys.int_info.str_digits_check_threshold
_SAFE_BITS = 3 * _SAFE_DIGITS


def spell_float(value: Float) -> str:
    """Spell a value as mlir-opt does. The result reads back to the same bits."""
    format = value.format
    if value.is_finite:
        sign = "-" if value.bits & format.sign_bit else ""
        significand, exponent = format.split(value.bits)
        if not significand:
            return sign + "0.000000e+00"
        is_wide = format.width > F64.width
        whole, scale = _exact_decimal(abs(significand), exponent)

        digits, power = _leading_digits(whole, scale, _SHORT_DIGITS)
        text = f"{sign}{digits[0]}.{digits[1:]:0<6}e{power:+03}"
        if read_float(text, format).bits == value.bits and (
            not is_wide or _read_exactly(*_split_decimal(text), format).bits == value.bits
        ):
            return text

        text = sign + _spell_in_full(whole, scale, 2 + format.precision * 59 // 196)
        # Without a point it would be an integer literal.
        if "." in text and (not is_wide or read_float(text, format).bits == value.bits):
            return text
    return f"0x{value.bits:X}"


def spell_packed_floats(data: bytes, format: FloatFormat) -> list[str]:
    """Spell each of the values that `format.pack` stored."""
    encodings = format.unpack_bits(data)
    spellings = {bits: spell_float(format.from_bits(bits)) for bits in set(encodings)}
    return list(map(spellings.__getitem__, encodings))


@lru_cache(maxsize=2048)
def _power_of_five(exponent: int) -> int:
    return 5**exponent


def _exact_decimal(significand: int, exponent: int) -> tuple[int, int]:
    """`significand * 2**exponent` as `whole * 10**scale`, with `scale <= 0` nearest to zero."""
    zeros = (significand & -significand).bit_length() - 1
    significand >>= zeros
    exponent += zeros
    if exponent >= 0:
        return significand << exponent, 0
    return significand * _power_of_five(-exponent), exponent


def _leading_digits(whole: int, scale: int, count: int) -> tuple[str, int]:
    """At most `count` digits of `whole * 10**scale`, and the power of ten of the first.

    LLVM first truncates by an estimate from the bit length (196/59 is about log2(10)) and only then
    rounds, half up. That is not always the nearest decimal, but it is what mlir-opt prints.
    """
    excess = (whole.bit_length() - (count * 196 + 58) // 59) * 59 // 196
    if excess > 0:
        whole = (whole >> excess) // _power_of_five(excess)
        scale += excess
    digits = str(whole)
    if len(digits) > count:
        scale += len(digits) - count
        digits = str(int(digits[:count]) + 1) if digits[count] >= "5" else digits[:count]
    return digits.rstrip("0"), scale + len(digits) - 1


def _spell_in_full(whole: int, scale: int, count: int) -> str:
    digits, power = _leading_digits(whole, scale, count)
    point = power + 1
    if -_MOST_PADDING_ZEROS <= power < 0:
        return f"0.{'0' * -point}{digits}"
    if 0 < point < len(digits):
        return f"{digits[:point]}.{digits[point:]}"
    if 0 < point <= min(count, len(digits) + _MOST_PADDING_ZEROS):
        return digits.ljust(point, "0")
    return f"{digits[0]}.{digits[1:] or '0'}E{power:+}"


def read_float(text: str, format: FloatFormat) -> Float:
    """Read a decimal literal, with an optional sign.

    As in mlir-opt, a literal denotes the nearest double, which is then rounded to the format. But
    an f80 or f128 literal with more digits or range than a double has is read exactly, so that
    those formats survive printing and reading.
    """
    double = float(text)
    if format.width > F64.width:
        negative, digits, power = _split_decimal(text)
        if len(digits) > _DOUBLE_DIGITS or (digits and abs(double) in (0, math.inf)):
            return _read_exactly(negative, digits, power, format)
    return format.round(double)


def _split_decimal(text: str) -> tuple[bool, str, int]:
    """The sign, significant digits and power of a literal that is `0.digits * 10**power`."""
    mantissa, _, exponent = text.lower().lstrip("+-").partition("e")
    whole, _, fraction = mantissa.partition(".")
    digits = (whole + fraction).lstrip("0")
    power = read_integer(exponent or "0") - len(fraction) + len(digits)
    return text[0] == "-", digits.rstrip("0"), power


def _read_exactly(negative: bool, digits: str, power: int, format: FloatFormat) -> Float:
    if len(digits) > _DECISIVE_DIGITS:
        digits = digits[:_DECISIVE_DIGITS] + "1"
    scale = max(-_DECISIVE_EXPONENT, min(power, _DECISIVE_EXPONENT)) - len(digits)
    dividend = read_integer(digits) * _power_of_five(max(scale, 0))
    return format.round_quotient(negative, dividend, _power_of_five(max(-scale, 0)), scale)


def spell_integer(value: int) -> str:
    """Spell an integer of any size in decimal."""
    if value.bit_length() <= _SAFE_BITS:
        return f"{value:d}"

    # Imported here for start-up time. Its multiplication keeps this far below quadratic.
    import decimal

    context = decimal.Context(prec=decimal.MAX_PREC, Emax=decimal.MAX_EMAX)

    @cache
    def power_of_two(exponent: int) -> decimal.Decimal:
        return context.power(2, exponent)

    def convert(part: int, width: int) -> decimal.Decimal:
        if width <= _SAFE_BITS:
            return decimal.Decimal(part)
        half = width // 2
        high, low = convert(part >> half, width - half), convert(part & (1 << half) - 1, half)
        return context.fma(high, power_of_two(half), low)

    return str(convert(value, value.bit_length()))


def read_integer(text: str) -> int:
    """Read a decimal or `0x` hexadecimal literal of any size, with an optional sign."""
    if "x" in text:
        return int(text, 16)
    if len(text) <= _SAFE_DIGITS:
        return int(text)
    if text[0] == "-":
        return -read_integer(text[1:])
    half = len(text) // 2
    return (read_integer(text[:-half]) * 5**half << half) + read_integer(text[-half:])
