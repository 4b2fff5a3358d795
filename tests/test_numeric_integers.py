import itertools
import math
import operator
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pyir.numeric import integers


def signed_range(width):
    return range(-(2**width // 2), (2**width + 1) // 2)


def division(rounding):
    def divide(a, b, width):
        if b and (result := rounding(Fraction(a, b))) in (signed_range(width)):
            return result
        return None

    return divide


def power(a, b, width):
    return None if a == 0 and b < 0 else math.trunc(Fraction(a) ** b)


SIGNED = {
    "add": lambda a, b, width: a + b,
    "subtract": lambda a, b, width: a - b,
    "multiply": lambda a, b, width: a * b,
    "divide_signed": division(math.trunc),
    "floor_divide_signed": division(math.floor),
    "ceil_divide_signed": division(math.ceil),
    "remainder_signed": lambda a, b, width: int(math.fmod(a, b)) if b else None,
    "power_signed": power,
    "shift_right_signed": lambda a, b, width: a // 2**b if b in range(width) else None,
    "min_signed": lambda a, b, width: min(a, b),
    "max_signed": lambda a, b, width: max(a, b),
    "multiply_high_signed": lambda a, b, width: a * b // 2**width,
}
UNSIGNED = {
    "divide_unsigned": lambda a, b, width: a // b if b else None,
    "ceil_divide_unsigned": lambda a, b, width: math.ceil(a / b) if b else None,
    "remainder_unsigned": lambda a, b, width: a % b if b else None,
    "power_unsigned": lambda a, b, width: a**b,
    "bitwise_and": lambda a, b, width: a & b,
    "bitwise_or": lambda a, b, width: a | b,
    "bitwise_xor": lambda a, b, width: a ^ b,
    "shift_left": lambda a, b, width: a * 2**b if b < width else None,
    "shift_right_unsigned": lambda a, b, width: a // 2**b if b < width else None,
    "min_unsigned": lambda a, b, width: min(a, b),
    "max_unsigned": lambda a, b, width: max(a, b),
    "multiply_high_unsigned": lambda a, b, width: a * b // 2**width,
}


def all_operands(is_signed):
    """Every pair of small values, with each way of writing it."""
    for width in range(5):
        values = signed_range(width) if is_signed else range(2**width)
        shift = 2**width if is_signed else -(2**width)
        for a, b in itertools.product(values, repeat=2):
            for x, y in itertools.product((a, a + shift), (b, b + shift)):
                yield a, b, x, y, width, values


@pytest.mark.parametrize("name", [*SIGNED, *UNSIGNED])
def test_binary_operations(name):
    for a, b, x, y, width, _ in all_operands(name in SIGNED):
        expected = (SIGNED.get(name) or UNSIGNED[name])(a, b, width)
        result = getattr(integers, name)(x, y, width)
        assert (result is None) == (expected is None), (a, b, width)
        assert result is None or (result - expected) % 2**width == 0, (a, b, width)


@pytest.mark.parametrize("kind", ["signed", "unsigned"])
def test_wrapping_comparison_and_overflow(kind):
    exact = {"add": operator.add, "subtract": operator.sub, "multiply": operator.mul}
    for a, b, x, y, width, values in all_operands(kind == "signed"):
        assert getattr(integers, kind)(x, width) == a
        assert getattr(integers, f"largest_{kind}")(width) == values[-1]
        assert getattr(integers, f"compare_{kind}")(x, y, width) == (a > b) - (a < b)
        for name, function in exact.items():
            overflows = getattr(integers, f"{name}_overflows_{kind}")(x, y, width)
            assert overflows == (function(a, b) not in values)
        overflows = getattr(integers, f"shift_left_overflows_{kind}")(x, y, width)
        assert overflows == (b not in range(width) or a * 2**b not in values)


def test_unary_operations():
    for a, _, x, _, width, _ in all_operands(True):
        text = bin(a % 2**width + 2**width)[3:]
        assert integers.count_ones(x, width) == text.count("1")
        assert integers.count_leading_zeros(x, width) == width - len(text.lstrip("0"))
        assert integers.count_trailing_zeros(x, width) == width - len(text.rstrip("0"))
        assert integers.absolute(x, width) == abs(a)
        assert integers.sign(x, width) * abs(a) == a
        assert (integers.negate(x, width) + a) % 2**width == 0
        assert (integers.bitwise_not(x, width) + a + 1) % 2**width == 0


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.integers(), st.integers(0, 2**127 - 1), st.integers(128, 300))
def test_power_with_huge_exponents(a, b, width):
    assert integers.unsigned(integers.power_signed(a, b, width), width) == pow(a, b, 2**width)
