import os
import subprocess
import sys

import pytest

os.environ["XLA_FLAGS"] = "--xla_force_host_platform_device_count=8"
jax = pytest.importorskip("jax")

import numpy as np  # noqa: E402
from jax.interpreters.mlir import make_ir_context  # noqa: E402
from jax_programs import PROGRAMS, SYMBOLIC, X  # noqa: E402
from jaxlib.mlir import ir  # noqa: E402

import pyir  # noqa: E402
from pyir.dialects import stablehlo  # noqa: E402
from pyir.interop.jax import from_jax, to_jax  # noqa: E402


def assert_round_trips(text):
    module = pyir.parse(text)
    with make_ir_context():
        theirs = ir.Module.parse(text).operation
        for generic, debug in ((False, False), (False, True), (True, False)):
            expected = theirs.get_asm(enable_debug_info=debug, print_generic_op_form=generic)
            options = pyir.PrintOptions(generic=generic, debuginfo=debug)
            assert pyir.print_op(module, options) == expected.strip()
    assert str(pyir.parse(expected)) == str(module)


def assert_same(actual, expected):
    for ours, theirs in zip(jax.tree.leaves(actual), jax.tree.leaves(expected), strict=True):
        assert ours.dtype == theirs.dtype
        ours, theirs = (np.asarray(each).astype(complex) for each in (ours, theirs))
        # XLA fuses the two programs differently, which can change a last digit.
        np.testing.assert_allclose(ours, theirs, rtol=1e-5, atol=1e-6)


def jitted(function):
    return function if hasattr(function, "lower") else jax.jit(function)


def simplified(module):
    pyir.run_pipeline(module, "inline,canonicalize,cse")
    return module


@pytest.mark.parametrize("name", PROGRAMS)
def test_exports_round_trip_and_compute_the_same(name):
    function, *args = PROGRAMS[name]
    assert_round_trips(jitted(function).lower(*args).as_text(debug_info=True))
    assert_same(to_jax(simplified(from_jax(function, *args)))(*args), jitted(function)(*args))


@pytest.mark.parametrize("name", SYMBOLIC)
def test_symbolic_shapes(name):
    function, shape = SYMBOLIC[name]
    example = jax.ShapeDtypeStruct(jax.export.symbolic_shape(shape), np.float32)
    assert_round_trips(jax.export.export(jax.jit(function))(example).mlir_module())
    assert_same(to_jax(simplified(from_jax(function, example)))(X), jax.jit(function)(X))


def test_trees_unused_arguments_and_jit():
    def step(state, unused, *, rate):
        return {"w": [state["w"] * rate]}

    state = {"w": np.arange(3.0)}
    run = to_jax(from_jax(step, state, 7, rate=0.5), like={"w": [0]})
    assert run(state, 7, rate=2.0)["w"][0].tolist() == [0, 2, 4]
    assert jax.jit(lambda s: run(s, 7, rate=3.0))(state)["w"][0].tolist() == [0, 3, 6]
    with pytest.raises(TypeError, match="takes 3 arrays, not 1"):
        run(state)
    with pytest.raises(TypeError, match=r"array #0 must be 'tensor<3xf32>', not float32\[2\]"):
        run(np.zeros(2), 7, rate=2.0)


HANDWRITTEN = """
func.func @main(%x: tensor<?xf64>) -> tensor<?xf64> {
  %0 = stablehlo.add %x, %x : tensor<?xf64>
  return %0 : tensor<?xf64>
}
func.func @twice(%x: tensor<?xf64>) -> tensor<?xf64> {
  %0 = call @main(%x) : (tensor<?xf64>) -> tensor<?xf64>
  %1 = call @main(%0) : (tensor<?xf64>) -> tensor<?xf64>
  return %1 : tensor<?xf64>
}"""


def test_any_entry_any_size_and_64_bits():
    module = pyir.parse(HANDWRITTEN)
    run = to_jax(module, "twice")
    next(module.walk(stablehlo.AddOp)).replace_with(module.lookup("main").arguments[0])
    assert run(np.array([1 + 2**-40])).tolist() == [4 + 2**-38]
    assert run(np.ones(3)).tolist() == [4, 4, 4]
    with pytest.raises(ValueError, match="no function @thrice"):
        to_jax(module, "thrice")


def test_callbacks_are_kept_but_not_run():
    module = simplified(from_jax(lambda x: jax.debug.print("{}", x), X))
    with pytest.raises(pyir.VerifyError, match="calls back into Python"):
        to_jax(module)


def test_errors_name_the_python_line():
    def model(x):
        return x @ x

    module = from_jax(model, X)
    next(module.walk(stablehlo.DotGeneralOp)).update(dimension_numbers=stablehlo.DotDimensions())
    with pytest.raises(pyir.VerifyError) as caught:
        module.verify()
    assert f"test_interop_jax.py:{model.__code__.co_firstlineno + 1}" in str(caught.value)


def test_linear_algebra_runs_in_a_process_that_never_traced_any(tmp_path):
    (tmp_path / "qr.mlir").write_text(str(from_jax(lambda x: jax.numpy.linalg.qr(x)[1], X)))
    script = """
import sys, pyir
pyir.run_pipeline(module := pyir.load("qr.mlir"), "stablehlo-aggressive-folder")
assert not {"jax", "numpy"} & set(sys.modules)
import numpy, pyir.interop.jax
print(abs(pyir.interop.jax.to_jax(module)(numpy.eye(8))).sum())
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True)
    assert done.stdout == b"8.0\n", done.stderr


def test_a_large_boolean_constant_goes_back_to_xla():
    mask = np.arange(300) % 3 == 0
    module = from_jax(lambda a: jax.numpy.where(mask, a, 0).sum(), 1.0)
    assert to_jax(module)(1.0) == 100
