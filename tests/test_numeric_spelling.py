import random
import re
import shutil
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pyir.numeric import BF16, F4E2M1FN, F16, F32, F64, F80, F128, FORMATS
from pyir.numeric.spelling import (
    read_float,
    read_integer,
    spell_float,
    spell_integer,
    spell_packed_floats,
)


@pytest.mark.parametrize(
    ("format", "text", "spelling"),
    [
        (F32, "-0.0", "-0.000000e+00"),
        (F32, "0.1", "1.000000e-01"),
        (F32, "0.001234567", "0.00123456703"),
        (F32, "0.0001234567", "1.23456703E-4"),
        (F32, "1.2345678e20", "1.23456781E+20"),
        (F32, "16777216.0", "0x4B800000"),
        (F32, "1.0e39", "0x7F800000"),
        (F16, "0.1", "9.997550e-02"),
        (F64, "3.141592653589793", "3.1415926535897931"),
        (F4E2M1FN, "1.0e999", "6.000000e+00"),
        (F80, "0.1", "0.100000000000000005551"),
        (F80, "0.400000000000000000005", "0.400000000000000000005"),
        (F128, "1.5", "1.500000e+00"),
        (F128, "1.0e400", "1.000000e+400"),
        (F128, "1.0e999999999999", "0x7FFF" + "0" * 28),
        (F128, "0.0e999999999999", "0.000000e+00"),
        pytest.param(F80, "-1.0e-" + "9" * 5000, "-0.000000e+00", id="long exponent"),
    ],
)
def test_known_spellings(format, text, spelling):
    assert spell_float(read_float(text, format)) == spelling


def test_a_distant_digit_breaks_a_tie():
    tie = f"{2**113 + 1}." + "0" * 20_000
    assert read_float(tie, F128).bits == F128.round(2**113).bits
    assert read_float(tie + "1", F128).bits == F128.round(2**113 + 2).bits


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.sampled_from(list(FORMATS.values())), st.binary(min_size=16, max_size=16))
def test_spellings_read_back(format, data):
    value = format.from_bits(int.from_bytes(data))
    text = spell_float(value)
    assert (read_integer(text) if "x" in text else read_float(text, format).bits) == value.bits


def test_packed_values():
    spellings = spell_packed_floats(BF16.pack([1.0, -0.0, 1e300, 1.0]), BF16)
    assert spellings == ["1.000000e+00", "-0.000000e+00", "0x7F80", "1.000000e+00"]


@pytest.mark.skipif(not shutil.which("mlir-opt-22"), reason="needs mlir-opt-22")
def test_agrees_with_mlir_opt():
    rng = random.Random(0)
    cases = []
    for format in FORMATS.values():
        for bits in range(2**format.width if format.width <= 8 else 200):
            if format.width > 8:
                bits = rng.getrandbits(format.width) | (format is F80) << 63
            cases.append((f"0x{bits:X} : {format.name}", format.from_bits(bits)))
        for _ in range(100):
            text = (
                f"{rng.randrange(999)}.{rng.randrange(10 ** rng.randrange(9))}e{rng.randint(-9, 9)}"
            )
            cases.append((f"{text} : {format.name}", read_float(text, format)))
    printed = subprocess.run(
        ["mlir-opt-22", "--allow-unregistered-dialect"],
        input="".join(f'"a.b"() {{value = {text}}} : () -> ()\n' for text, _ in cases),
        capture_output=True,
        check=True,
        text=True,
    ).stdout
    assert [spell_float(value) for _, value in cases] == re.findall(r"value = (\S+)", printed)


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("count", [1, 64, 65, 431, 3000])
def test_integers_of_any_length(sign, count):
    text = "-" * (sign < 0) + "1234567890" * count
    value = sign * 1234567890 * (10 ** (10 * count) - 1) // (10**10 - 1)
    assert read_integer(text) == value
    assert read_integer(hex(value)) == value
    assert spell_integer(value) == text
