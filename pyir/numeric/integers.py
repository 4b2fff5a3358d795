"""Operations on integers of any width.

An operand may be given signed or unsigned: only its low `width` bits count. A result is right in
its low `width` bits, and the caller wraps it with `signed` or `unsigned`. `None` means that the
result is undefined or poison.
"""


def unsigned(value: int, width: int) -> int:
    """The low `width` bits, read as a natural number."""
    return value & (1 << width) - 1


def signed(value: int, width: int) -> int:
    """The low `width` bits, read as two's complement."""
    half = 1 << width >> 1
    return (value + half & (1 << width) - 1) - half


def smallest_signed(width: int) -> int:
    return -(1 << width >> 1)


def largest_signed(width: int) -> int:
    return largest_unsigned(width) >> 1


def largest_unsigned(width: int) -> int:
    return (1 << width) - 1


def fits_signed(value: int, width: int) -> bool:
    return signed(value, width) == value


def fits_unsigned(value: int, width: int) -> bool:
    return value >> width == 0


def add(a: int, b: int, width: int) -> int:
    return a + b


def subtract(a: int, b: int, width: int) -> int:
    return a - b


def multiply(a: int, b: int, width: int) -> int:
    return a * b


def negate(a: int, width: int) -> int:
    return -a


def absolute(a: int, width: int) -> int:
    """The magnitude of a signed number. The smallest one wraps to itself."""
    return abs(signed(a, width))


def sign(a: int, width: int) -> int:
    return compare_signed(a, 0, width)


def floor_divide_signed(a: int, b: int, width: int) -> int | None:
    a, b = signed(a, width), signed(b, width)
    if b == 0 or (b == -1 and a == smallest_signed(width)):
        return None
    return a // b


def ceil_divide_signed(a: int, b: int, width: int) -> int | None:
    floor = floor_divide_signed(a, b, width)
    return None if floor is None else floor + (remainder_signed(a, b, width) != 0)


def divide_signed(a: int, b: int, width: int) -> int | None:
    """The quotient, rounded toward zero."""
    divide = ceil_divide_signed if signed(a ^ b, width) < 0 else floor_divide_signed
    return divide(a, b, width)


def divide_unsigned(a: int, b: int, width: int) -> int | None:
    b = unsigned(b, width)
    return unsigned(a, width) // b if b else None


def ceil_divide_unsigned(a: int, b: int, width: int) -> int | None:
    b = unsigned(b, width)
    return -(-unsigned(a, width) // b) if b else None


def remainder_signed(a: int, b: int, width: int) -> int | None:
    """The remainder with the sign of `a`. By -1 it is always zero."""
    a, b = signed(a, width), abs(signed(b, width))
    if b == 0:
        return None
    return a % (-b if a < 0 else b)


def remainder_unsigned(a: int, b: int, width: int) -> int | None:
    b = unsigned(b, width)
    return unsigned(a, width) % b if b else None


def power_unsigned(a: int, b: int, width: int) -> int:
    b = unsigned(b, width)
    if a & 1 == 0 and b >= width:
        return 0
    result = 1
    # Masking is much cheaper than the division in the three-argument `pow`.
    mask = largest_unsigned(width)
    a &= mask
    while b and a != 1:
        if b & 1:
            result = result * a & mask
        a = a * a & mask
        b >>= 1
    return result


def power_signed(a: int, b: int, width: int) -> int | None:
    """`a ** b`, rounded toward zero if `b` is negative."""
    a, b = signed(a, width), signed(b, width)
    if b >= 0:
        return power_unsigned(a, b, width)
    if abs(a) == 1:
        return a if b & 1 else 1
    return 0 if a else None


def bitwise_and(a: int, b: int, width: int) -> int:
    return a & b


def bitwise_or(a: int, b: int, width: int) -> int:
    return a | b


def bitwise_xor(a: int, b: int, width: int) -> int:
    return a ^ b


def bitwise_not(a: int, width: int) -> int:
    return ~a


def shift_left(a: int, b: int, width: int) -> int | None:
    b = unsigned(b, width)
    return a << b if b < width else None


def shift_right_signed(a: int, b: int, width: int) -> int | None:
    b = unsigned(b, width)
    return signed(a, width) >> b if b < width else None


def shift_right_unsigned(a: int, b: int, width: int) -> int | None:
    b = unsigned(b, width)
    return unsigned(a, width) >> b if b < width else None


def count_leading_zeros(a: int, width: int) -> int:
    return width - unsigned(a, width).bit_length()


def count_trailing_zeros(a: int, width: int) -> int:
    return count_ones(~a & a - 1, width)


def count_ones(a: int, width: int) -> int:
    return unsigned(a, width).bit_count()


def compare_signed(a: int, b: int, width: int) -> int:
    """-1, 0 or 1 as `a` is less than, equal to or greater than `b`."""
    a, b = signed(a, width), signed(b, width)
    return (a > b) - (a < b)


def compare_unsigned(a: int, b: int, width: int) -> int:
    """-1, 0 or 1 as `a` is less than, equal to or greater than `b`."""
    a, b = unsigned(a, width), unsigned(b, width)
    return (a > b) - (a < b)


def min_signed(a: int, b: int, width: int) -> int:
    return min(signed(a, width), signed(b, width))


def max_signed(a: int, b: int, width: int) -> int:
    return max(signed(a, width), signed(b, width))


def min_unsigned(a: int, b: int, width: int) -> int:
    return min(unsigned(a, width), unsigned(b, width))


def max_unsigned(a: int, b: int, width: int) -> int:
    return max(unsigned(a, width), unsigned(b, width))


def multiply_high_signed(a: int, b: int, width: int) -> int:
    """The high half of the double-width product. `multiply` gives the low half."""
    return signed(a, width) * signed(b, width) >> width


def multiply_high_unsigned(a: int, b: int, width: int) -> int:
    """The high half of the double-width product. `multiply` gives the low half."""
    return unsigned(a, width) * unsigned(b, width) >> width


def add_overflows_signed(a: int, b: int, width: int) -> bool:
    return not fits_signed(signed(a, width) + signed(b, width), width)


def add_overflows_unsigned(a: int, b: int, width: int) -> bool:
    return not fits_unsigned(unsigned(a, width) + unsigned(b, width), width)


def subtract_overflows_signed(a: int, b: int, width: int) -> bool:
    return not fits_signed(signed(a, width) - signed(b, width), width)


def subtract_overflows_unsigned(a: int, b: int, width: int) -> bool:
    return unsigned(a, width) < unsigned(b, width)


def multiply_overflows_signed(a: int, b: int, width: int) -> bool:
    return not fits_signed(signed(a, width) * signed(b, width), width)


def multiply_overflows_unsigned(a: int, b: int, width: int) -> bool:
    return multiply_high_unsigned(a, b, width) != 0


def shift_left_overflows_signed(a: int, b: int, width: int) -> bool:
    shifted = shift_left(signed(a, width), b, width)
    return shifted is None or not fits_signed(shifted, width)


def shift_left_overflows_unsigned(a: int, b: int, width: int) -> bool:
    shifted = shift_left(unsigned(a, width), b, width)
    return shifted is None or not fits_unsigned(shifted, width)
