"""The interpreter computes what XLA does, and what StableHLO's reference interpreter does."""

import ml_dtypes
import numpy as np
import pytest

jax = pytest.importorskip("jax")

import lax_cases  # noqa: E402
from jax import lax  # noqa: E402
from jax.interpreters.mlir import make_ir_context  # noqa: E402
from jaxlib.mlir import ir  # noqa: E402
from jaxlib.mlir.dialects import stablehlo  # noqa: E402

import pyir  # noqa: E402
from pyir.interop.jax import from_jax  # noqa: E402
from pyir.interop.numpy import from_numpy, to_numpy  # noqa: E402
from pyir.interpreter import run  # noqa: E402
from pyir.parser import parse_attribute  # noqa: E402

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@pytest.fixture(autouse=True)
def wide_types():
    with jax.enable_x64(True):
        yield


def in_xla(function, arguments):
    compiled = jax.jit(function, compiler_options={"xla_backend_optimization_level": 0})
    return jax.tree.leaves(compiled(*arguments))


def in_pyir(module, arguments):
    found = run(module, "main", *arguments)
    return list(found) if isinstance(found, tuple | list) else [found]


def in_reference(module, arguments):
    with make_ir_context():
        given = [ir.Attribute.parse(str(from_numpy(x))) for x in arguments]
        found = stablehlo.eval_module(ir.Module.parse(str(module)), given)
        return [to_numpy(parse_attribute(str(attribute))) for attribute in found]


def assert_agree(found, expected, tolerance=0.0, label=""):
    expected = np.asarray(expected)
    assert (found.dtype, found.shape) == (expected.dtype, expected.shape), label
    if not jax.numpy.issubdtype(found.dtype, np.inexact):
        assert found.tolist() == expected.tolist(), label
        return
    with np.errstate(all="ignore"):
        found, expected = (
            x.astype(complex if x.dtype.kind == "c" else float) for x in (found, expected)
        )
        np.testing.assert_allclose(found, expected, tolerance, tolerance, err_msg=label)


def check_against_xla(function, arguments, tolerance=1e-9):
    expected = in_xla(function, arguments)
    found = in_pyir(from_jax(function, *arguments), arguments)
    for position, pair in enumerate(zip(found, expected, strict=True)):
        assert_agree(*pair, tolerance, f"result {position}")


@pytest.mark.parametrize("case", lax_cases.CASES)
def test_primitives(case):
    for seed in range(1 if case is lax_cases.linear_algebra else 3):
        check_against_xla(*case(np.random.default_rng(seed)))


@pytest.mark.parametrize(
    "name", ["dot_general", "convolution", "gather", "scatter", "pad", "select_and_scatter"]
)
def test_primitives_in_the_reference_interpreter(name):
    for seed in range(3, 8):
        check_against_reference(*getattr(lax_cases, name)(np.random.default_rng(seed)))


def check_against_reference(function, arguments):
    if not all(x.size for x in arguments):
        return  # It aborts on some empty arrays.
    # jaxlib cannot return complex numbers, and reads every index as signed.
    arguments = [x.real if x.dtype.kind == "c" else x for x in arguments]
    arguments = [x.astype("i8") if x.dtype in ("u1", "u8") else x for x in arguments]
    module = from_jax(function, *arguments)
    for pair in zip(in_pyir(module, arguments), in_reference(module, arguments), strict=True):
        assert_agree(*pair)


def all_pairs(values):
    return np.repeat(values, len(values)), np.tile(values, len(values))


def check_functions(names, arguments, tolerance=0.0):
    """One program for all, since XLA is slow to compile."""

    def call(*operands):
        return [getattr(lax, name)(*operands) for name in names.split()]

    found = in_pyir(from_jax(call, *arguments), arguments)
    for name, *pair in zip(names.split(), found, in_xla(call, arguments), strict=True):
        assert_agree(*pair, tolerance, name)
    return found


@pytest.mark.parametrize("dtype", ["int8", "uint16", "int64", "uint64", "int4", "uint4"])
def test_integers(dtype):
    limits = ml_dtypes.iinfo(dtype)
    edges = [limits.min, limits.min + 1, limits.max, limits.max - 1, limits.bits, limits.bits - 1]
    values = np.array([*edges, 0, 1, 2, 5, -1 if limits.min else 3, -3 if limits.min else 6], dtype)
    check_functions("neg sign bitwise_not square", [values])
    if limits.bits > 4:
        check_functions("population_count clz", [values])
        check_functions("mulhi shift_right_logical shift_right_arithmetic", all_pairs(values))
    names = "add sub mul div rem max min bitwise_and bitwise_xor shift_left lt ge eq"
    check_functions(names, all_pairs(values))


FLOATS = [0.0, -0.0, 0.5, -0.5, 1, -1, 1.5, 2.5, -2.5, 0.3, -7.25, 3, 40, np.inf, -np.inf, np.nan]


@pytest.mark.parametrize(
    "dtype", ["float64", "float32", "float16", "bfloat16", "float8_e5m2", "float8_e4m3fn"]
)
def test_floats(dtype):
    values, tolerance = np.array(FLOATS).astype(dtype), float(ml_dtypes.finfo(dtype).eps)
    check_functions("neg abs sign floor ceil round is_finite sqrt", [values])
    check_functions("add sub mul div rem lt ne", all_pairs(values))
    check_functions("pow atan2", all_pairs(values), tolerance)
    names = "exp expm1 log log1p logistic rsqrt cbrt sin cos tan tanh"
    check_functions(names, [values], 2 * tolerance)


@pytest.mark.parametrize("dtype", ["float64", "float32"])
def test_special_functions(dtype):
    values = np.array([*FLOATS, 0.999, 1e-6, 19.5, 21, -3, -0.75], dtype)
    tolerance = 500 * np.finfo(dtype).eps
    names = "asin acos atan asinh acosh atanh sinh cosh erf erfc erf_inv lgamma digamma bessel_i1e"
    check_functions(names, [values], tolerance)
    check_functions("nextafter", all_pairs(values[2:]))
    orders, points = np.meshgrid([0.5, 1, 2, 3, 2.5, 9], [0.25, 1, 7.5, 300, -1.25, -2, 0])
    check_functions("zeta polygamma", [orders.astype(dtype), points.astype(dtype)], tolerance)
    check_functions("polygamma", [np.zeros_like(values), values], tolerance)


def test_complex_numbers():
    values = np.array([1 + 2j, -0.5 + 0.25j, 3 - 4j, -2 - 1e-3j, 1e-9 + 1e-9j, 1 - 2j])
    names = "abs sign exp expm1 log log1p sqrt rsqrt sin cos tan tanh conj square"
    check_functions(names + " asin acos atan asinh acosh atanh sinh cosh", [values], 1e-12)
    check_functions("add mul div pow max min eq", all_pairs(values), 1e-12)


@pytest.mark.parametrize("source", ["float64", "bfloat16", "int64", "uint8", "bool"])
def test_conversions(source):
    with np.errstate(all="ignore"):
        values = np.array([*FLOATS, 127.5, 300, -300, 2.0**31, 2.0**63, 2.0**64, -1e30]).astype(
            source
        )
    targets = "bool int8 uint8 int32 int64 uint64 float16 bfloat16 float32 float8_e5m2 complex64"
    check_against_xla(lambda x: [x.astype(dtype) for dtype in targets.split()], [values])


@pytest.mark.parametrize("dtype", ["float32", "float16", "float64"])
def test_reduce_precision(dtype):
    values = np.array([*FLOATS, *np.geomspace(1e-7, 6e4, 200)], dtype)
    formats = (5, 10), (8, 7), (4, 3), (2, 1), (3, 23), (11, 52)
    check_against_xla(lambda x: [lax.reduce_precision(x, *each) for each in formats], [values], 0)


def test_a_program_with_symbolic_shapes():
    def function(x):
        count = x.shape[0]
        _, bits = lax.rng_bit_generator(np.arange(4, dtype="u4"), (count,))
        moved = jax.numpy.pad(x.reshape(-1)[1::2], (count, 1)), x[jax.numpy.arange(count) // 2]
        return lax.top_k(x, count), x.cumsum(0), bits, moved, jax.numpy.linalg.inv(x @ x.T)

    shape = jax.export.symbolic_shape("n, 2 * n")
    module = from_jax(function, jax.ShapeDtypeStruct(shape, float))
    x = np.random.default_rng(0).normal(size=(3, 6))
    for pair in zip(in_pyir(module, [x]), in_xla(function, [x]), strict=True):
        assert_agree(*pair, 1e-9)
    with pytest.raises(pyir.ir.DiagnosticError, match=r"args\[0\].shape\[1\] \(= 5\)"):
        in_pyir(module, [x[:, :5]])


def test_loops_that_update_arrays():
    def function(x):
        def step(i, state):
            y, older = state
            return y.at[i].add(y[i - 1]), older.at[np.array([0, 0])].add(y[np.array([1, 2])])

        swapped = lax.fori_loop(0, 3, lambda i, s: (s[1].at[i].set(0), s[0]), (x, x))
        kept = lax.fori_loop(0, 3, lambda i, s: (s[0].at[i].set(0), s[0]), (x, x))
        nested = lax.scan(lambda c, row: lax.scan(lambda a, b: (a + b, a), c, row), 0.0, x)
        return x, lax.fori_loop(1, 4, step, (x, x)), swapped, kept, nested

    check_against_xla(function, [np.arange(12.0).reshape(4, 3)])


def test_random_numbers_and_approximate_top_k():
    def function(seed):
        key = jax.random.key(seed)
        x = jax.random.normal(key, (2, 9))
        return x, jax.random.permutation(key, 7), lax.approx_max_k(x.astype("f"), 3)

    check_against_xla(function, [np.array(7)])
