import bisect
import copy
import itertools
import math
import operator
import pickle
import random
from fractions import Fraction

import pytest

from pyir.numeric import (
    BF16,
    F4E2M1FN,
    F6E3M2FN,
    F8E4M3FN,
    F8E4M3FNUZ,
    F8E8M0FNU,
    F16,
    F32,
    F64,
    F80,
    F128,
    FORMATS,
    Rounding,
    elementary,
    floats,
)

every_format = pytest.mark.parametrize("format", FORMATS.values(), ids=FORMATS)


def exact(value):
    significand, exponent = value.split()
    return significand * Fraction(2) ** exponent


def same(a, b):
    return repr(float(a)) == repr(float(b))


def special_values(format):
    values = [format.zero, format.smallest, format.largest, format.infinity, format.nan]
    values += [format.round(x) for x in (0.5, 1, 2, 2.5, 3)]
    return values + [floats.negate(value) for value in values]


@pytest.fixture
def np():
    numpy = pytest.importorskip("numpy")
    with numpy.errstate(all="ignore"):
        yield numpy


def dtype_of(format):
    ml_dtypes = pytest.importorskip("ml_dtypes")
    if format.width > 8:
        return ml_dtypes.bfloat16 if format is BF16 else f"float{format.width}"
    return getattr(ml_dtypes, f"float{format.width}_{format.name[2:].lower()}")


@pytest.mark.parametrize("format", [f for f in FORMATS.values() if f.width <= 16], ids=str)
def test_every_encoding_agrees_with_ml_dtypes(format, np):
    data = np.arange(2**format.width, dtype=f"<u{format.byte_width}").tobytes()
    expected = np.frombuffer(data, dtype_of(format)).astype(float)
    actual = np.array(format.unpack(data))
    assert np.array_equal(actual, expected, equal_nan=True)
    assert (np.signbit(actual) == np.signbit(expected))[~np.isnan(actual)].all()
    assert format.largest == expected[np.isfinite(expected)].max()
    assert format.smallest == expected[expected > 0].min()

    # Midpoints and their neighbours. ml_dtypes rounds f32 subnormals up into f8E8M0FNU.
    grid = np.unique(expected[np.isfinite(expected)])[1:]
    middles = ((grid[1:] + grid[:-1]) / 2).astype("float32")[:: 1 if format.width <= 8 else 37]
    inputs = np.concatenate([middles, np.nextafter(middles, 0), np.nextafter(middles, np.inf)])
    inputs = np.append(inputs, np.float32([np.inf, -np.inf, -1, 3.4e38]))
    packed = np.frombuffer(format.pack(inputs.tolist()), dtype_of(format)).astype(float)
    assert np.array_equal(packed, inputs.astype(dtype_of(format)).astype(float), equal_nan=True)


@pytest.mark.parametrize("format", [F4E2M1FN, F8E4M3FN, F8E4M3FNUZ, BF16, F16, F32, F64], ids=str)
def test_arithmetic_agrees_with_numpy(format, np):
    rng = random.Random(0)
    pairs = list(itertools.product(special_values(format), repeat=2))
    pairs += [[format.from_bits(rng.getrandbits(64)) for _ in "ab"] for _ in range(200)]
    left, right = (np.frombuffer(format.pack(side), dtype_of(format)) for side in zip(*pairs))
    for name in ("add", "subtract", "multiply", "divide", "remainder", "copy_sign"):
        reference = getattr(np, {"remainder": "fmod", "copy_sign": "copysign"}.get(name, name))
        for (a, b), expected in zip(pairs, reference(left, right)):
            if format.has_nan or not b.is_zero:
                assert same(getattr(floats, name)(a, b), expected), (name, a, b)
    for a, b in pairs:
        assert floats.compare(a, b) == (None if a != a or b != b else (a > b) - (a < b))


@pytest.mark.parametrize("rounding", Rounding)
def test_rounding_modes_pick_the_right_neighbour(rounding):
    format = F6E3M2FN
    grid = sorted(map(format.from_bits, range(64)))
    rng = random.Random(1)

    def expected(value):
        index = bisect.bisect_left(grid, value)
        low, high = grid[max(index - 1, 0)], grid[min(index, 63)]
        if value == high:
            return high
        return min(
            (low, high),
            key={
                Rounding.NEAREST_EVEN: lambda x: (abs(exact(x) - value), x.bits & 1),
                Rounding.NEAREST_AWAY: lambda x: (abs(exact(x) - value), -abs(x)),
                Rounding.TOWARD_ZERO: abs,
                Rounding.UPWARD: operator.neg,
                Rounding.DOWNWARD: float,
            }[rounding],
        )

    for _ in range(150):
        a, b, c = rng.choices(grid, k=3)
        x, y, z = exact(a), exact(b), exact(c)
        assert floats.subtract(a, b, rounding) == expected(x - y)
        assert floats.multiply(a, b, rounding) == expected(x * y)
        assert floats.fma(a, b, c, rounding) == expected(x * y + z)
        assert not y or floats.divide(a, b, rounding) == expected(x / y)
        assert x < 0 or floats.sqrt(a, rounding) == expected(Fraction(math.sqrt(a)))


@pytest.mark.parametrize("format", [F32, F64, F80, F128], ids=str)
def test_wide_results_are_within_half_a_unit(format):
    rng = random.Random(2)
    for _ in range(60):
        a, b = (
            format.round_scaled(False, rng.getrandbits(120), -rng.randrange(99, 140)) for _ in "ab"
        )
        x, y = exact(a), exact(b)
        for result, true in ((floats.divide(a, b), x / y), (floats.fma(a, b, a), x * y + x)):
            assert abs(exact(result) - true) <= Fraction(2) ** (result.split()[1] - 1)
        root = floats.sqrt(a)
        half = Fraction(2) ** (root.split()[1] - 1)
        assert (exact(root) - half) ** 2 < x < (exact(root) + half) ** 2
        assert exact(floats.remainder(a, b)) == x % y
        assert float(a) == float(x)


@every_format
def test_values_survive_copying_and_packing(format):
    values = [*special_values(format), format.from_bits((format.infinity_bits or 0) | 1)]
    for copies in (
        copy.deepcopy(values),
        pickle.loads(pickle.dumps(values)),
        format.unpack(format.pack(values)),
    ):
        assert [(v.format, v.bits) for v in copies] == [(format, v.bits) for v in values]
    assert all(format.round(value) is value for value in values)


@every_format
def test_packing_rounds_as_round_does(format):
    doubles = [0.0, -0.0, 0.1, 1e300, -1e300, 1e-300, math.inf, math.nan]
    for values in ([], doubles, [*doubles, 2**60 + 2**36 + 1, 10**400, F128.smallest]):
        assert format.unpack_bits(format.pack(values)) == [format.round(v).bits for v in values]
    assert [format.round(v).bits for v in doubles] == [
        format.round(F64.round(v)).bits for v in doubles
    ]


def test_unpacking_refuses_a_partial_value():
    with pytest.raises(ValueError, match="whole number of f32"):
        F32.unpack(b"12345")


def test_classification_uses_the_bits():
    assert F128.largest.is_finite and not F128.largest.is_infinite
    assert F128.smallest.is_subnormal and not F128.smallest.is_zero
    assert not F80.smallest_normal.is_subnormal
    assert F80.from_bits(0x0001_0000000000000001).is_nan
    assert F8E4M3FNUZ.nan.is_nan and not F8E4M3FNUZ.nan.is_zero
    assert not F8E8M0FNU.zero.is_zero
    assert floats.compare(F128.largest, F128.infinity) == -1
    assert floats.compare(F128.smallest, F128.zero) == 1


def test_conversions():
    assert F32.round(2**60 + 2**36 + 1) == 2**60 + 2**37
    assert F32.round(1e300, Rounding.TOWARD_ZERO) == F32.largest
    assert F32.round(-1e-300, Rounding.DOWNWARD) == -F32.smallest
    assert F64.round(F32.from_bits(0xFF800001)).bits == 0xFFF8000020000000
    assert F32.round(F8E8M0FNU.nan).is_nan
    assert floats.convert_exactly(F64.round(0.5), F16).bits == 0x3800
    assert floats.convert_exactly(F64.nan, F16).bits == 0x7E00
    for value, format in [
        (F64.round(0.1), F32),
        (F64.round(1e300), F32),
        (F32.round(-0.0), F8E4M3FNUZ),
        (F32.infinity, F8E4M3FN),
        (F32.infinity, F4E2M1FN),
        (F32.zero, F8E8M0FNU),
        (F32.from_bits(0x7F800001), F64),
        (F32.from_bits(0x7FC00001), F16),
    ]:
        assert floats.convert_exactly(value, format) is None


def test_rounding_to_integers():
    results = [floats.round_to_integral(F32.round(-2.5), mode) for mode in Rounding]
    assert results == [-2, -3, -2, -2, -3]
    assert same(floats.round_to_integral(F32.round(-0.25)), -0.0)
    values = [F32.round(x) for x in (-128.9, -0.9, 128.0, 256.0, math.nan)]
    assert [floats.to_integer(v, 8, True) for v in values] == [-128, 0, None, None, None]
    assert [floats.to_integer(v, 8, False) for v in values] == [None, 0, 128, None, None]


def test_zeros_and_nans():
    one, zero, minus_zero = F32.round(1), F32.zero, F32.round(-0.0)
    signaling = F32.from_bits(0xFF800001)
    assert same(floats.subtract(one, one, Rounding.DOWNWARD), -0.0)
    assert same(floats.minimum(zero, minus_zero), -0.0)
    assert same(floats.max_number(minus_zero, zero), 0.0)
    assert floats.min_number(F32.nan, one) == 1
    assert floats.maximum(one, signaling).bits == 0xFFC00001
    assert floats.negate(signaling).bits == 0x7F800001
    assert floats.fma(F32.infinity, zero, one).is_nan
    assert floats.fma(F32.largest, F32.largest, floats.negate(F32.infinity)) == -math.inf
    assert floats.compare_total(signaling, minus_zero) == -1


@pytest.mark.parametrize("format", [F16, F32, F64], ids=str)
def test_elementary_functions_agree_with_numpy(format, np):
    names = "exp exp2 expm1 log log2 log10 log1p sin cos tan asin acos atan sinh cosh tanh asinh"
    references = {name: getattr(np, name) for name in f"{names} acosh atanh cbrt".split()}
    references["rsqrt"] = lambda x: 1 / np.sqrt(x)
    references["logistic"] = lambda x: 1 / (1 + np.exp(-x))
    references |= {"erf": math.erf, "erfc": math.erfc, "pow": np.float_power, "atan2": np.atan2}
    for name, reference in references.items():
        count = 2 if name in ("pow", "atan2") else 1
        for operands in itertools.product(special_values(format), repeat=count):
            result = getattr(elementary, name)(*operands)
            expected = format.round(float(reference(*map(float, operands))))
            close = math.isfinite(result) and abs(result.bits - expected.bits) <= 4 * (
                format is F64
            )
            assert close or same(result, expected), (name, operands)
        assert getattr(elementary, name)(*[F80.zero] * count) is None
