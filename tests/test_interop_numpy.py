import json
import subprocess
import sys

import pytest

np = pytest.importorskip("numpy")
ml_dtypes = pytest.importorskip("ml_dtypes")

import pyir  # noqa: E402
from pyir.dialects.builtin import bf16, i64, index  # noqa: E402
from pyir.interop.numpy import dtype_of, from_numpy, to_numpy, type_of  # noqa: E402
from pyir.interpreter import spell  # noqa: E402

FLOATS = "f4E2M1FN f6E2M3FN f6E3M2FN f8E3M4 f8E4M3 f8E4M3FN f8E4M3FNUZ f8E4M3B11FNUZ f8E5M2 \
f8E5M2FNUZ f8E8M0FNU bf16 f16 f32 f64"
CASES = [
    *((name, [0.5, 1.0, 4.0]) for name in FLOATS.split()),
    *((f"i{width}", [-2, 0, 1]) for width in (2, 4, 8, 16, 32, 64)),
    *((f"ui{width}", [0, 1, 2**width - 1]) for width in (2, 4, 8, 16, 32, 64)),
]


@pytest.mark.parametrize(("element", "values"), CASES)
def test_numbers_survive_both_ways(element, values):
    attribute = pyir.parse_attribute(f"dense<{values}> : tensor<3x{element}>")
    array = to_numpy(attribute)
    assert array.tolist() == values
    assert type_of(array.dtype) is attribute.element_type
    assert from_numpy(np.array(values, array.dtype)) is attribute


@pytest.mark.parametrize(
    ("array", "text"),
    [
        (np.array([True, False]), "dense<[true, false]> : tensor<2xi1>"),
        (np.complex64(1 - 2j), "dense<(1.0, -2.0)> : tensor<complex<f32>>"),
        (np.zeros((0, 2), np.int8), "dense<> : tensor<0x2xi8>"),
        (np.arange(4).reshape(2, 2).T, "dense<[[0, 2], [1, 3]]> : tensor<2x2xi64>"),
        (np.array([1, 2], ">i4"), "dense<[1, 2]> : tensor<2xi32>"),
        (np.array([-1, 1], np.int8).view(ml_dtypes.int4), "dense<[-1, 1]> : tensor<2xi4>"),
        (np.float32("-inf"), "dense<0xFF800000> : tensor<f32>"),
    ],
)
def test_layouts(array, text):
    attribute = pyir.parse_attribute(text)
    assert from_numpy(array) is attribute
    assert np.array_equal(to_numpy(attribute), array)


def test_bytes_are_shared_and_protected():
    attribute = from_numpy(np.arange(6, dtype=np.float32))
    array = to_numpy(attribute)
    assert not array.flags.writeable
    assert from_numpy(array.reshape(2, 3)).data is attribute.data
    assert from_numpy(array[::-1]).tolist() == [5, 4, 3, 2, 1, 0]


def test_splats_are_never_expanded():
    attribute = pyir.parse_attribute("dense<1.5> : tensor<1000000x1000000xf32>")
    array = to_numpy(attribute)
    assert array.strides == (0, 0)
    assert from_numpy(array) is attribute


def test_other_attributes():
    module = pyir.parse("""
        module attributes {my.weights = dense_resource<w> : tensor<2xi16>} {}
        {-# dialect_resources: {builtin: {w: "0x0200000001000200"}} #-}""")
    assert to_numpy(module.attributes["my.weights"]).tolist() == [1, 2]
    assert to_numpy(pyir.parse_attribute("array<i32: 7>")).tolist() == [7]
    assert to_numpy(pyir.parse_attribute("2.5 : f16")).tolist() == 2.5
    assert to_numpy(pyir.parse_attribute("sparse<[[1]], [3]> : tensor<2xi8>")).tolist() == [0, 3]


def test_element_types():
    assert dtype_of(index) == dtype_of(i64) == dtype_of(pyir.parse_type("si64"))
    assert from_numpy([1, 2], bf16) is pyir.parse_attribute("dense<[1.0, 2.0]> : tensor<2xbf16>")
    with pytest.raises(TypeError, match="no dtype for 'i7'"):
        dtype_of(pyir.parse_type("i7"))
    with pytest.raises(TypeError, match="no element type"):
        type_of(object)


def test_ordinary_dtypes_do_not_load_ml_dtypes():
    script = """if True:
        import sys, pyir, pyir.interpreter
        module = pyir.parse('''func.func @main(%x: tensor<2xf16>) -> tensor<2xui8> {
          %0 = stablehlo.convert %x : (tensor<2xf16>) -> tensor<2xui8>
          return %0 : tensor<2xui8>
        }''')
        print(pyir.interpreter.run(module, "main", [1.5, 300]), "ml_dtypes" in sys.modules)"""
    output = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert output == "[  1 255] False\n"


@pytest.mark.parametrize("element", ["f8E5M2", "bf16", "f16", "f32", "f64"])
def test_floats_are_spelled_in_few_digits_that_read_back(element):
    type = pyir.parse_type(f"tensor<?x{element}>")
    dtype = dtype_of(type.element_type)
    short = np.array([0.1, -0.0, -np.inf, np.nan]).astype(dtype)
    assert spell(short[1:], type) == "[-0.0, -inf, nan]"
    assert spell(short[:1], type) == ("[0.09]" if element == "f8E5M2" else "[0.1]")
    numbers = np.frombuffer(np.random.default_rng(0).bytes(2000), dtype)
    numbers = numbers[np.isfinite(numbers)]
    assert np.array(json.loads(spell(numbers, type))).astype(dtype).tobytes() == numbers.tobytes()
