"""Times the interpreter on JAX programs, beside StableHLO's reference interpreter. It needs JAX."""

import argparse
import sys
import tempfile
from functools import partial
from pathlib import Path

sys.path.append(str(Path(__file__).parent.parent / "examples"))

import jax
import jax.numpy as jnp
import numpy as np
import transformer
from jax import lax
from jax.interpreters.mlir import make_ir_context
from jaxlib.mlir import ir
from jaxlib.mlir.dialects import stablehlo
from measure import print_header, print_row, ratio, run_call, run_command, seconds, tool

from pyir.interop.jax import from_jax
from pyir.interpreter import run


def time_command(module, arrays):
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "program.mlir")
        program.write_text(str(module))
        command = [tool("pyir-run"), program]
        for position, array in enumerate(arrays):
            np.save(path := Path(folder, f"{position}.npy"), array)
            command += ["--arg", path, "--output", Path(folder, f"new{position}.npy")]
        return run_command(command)[0]


def compare_on_transformer(layers):
    """Each side starts from a parsed module. The command also starts up, parses and saves."""
    inputs = transformer.inputs(layers)
    module, arrays = from_jax(transformer.step, *inputs), jax.tree.leaves(inputs)
    ours, expected = run_call(partial(run, module, "main", *arrays)), []
    with make_ir_context():
        parsed, given = ir.Module.parse(str(module)), list(map(ir.DenseElementsAttr.get, arrays))
        theirs = run_call(lambda: expected.extend(stablehlo.eval_module(parsed, given)), repeat=1)
        for found, wanted in zip(run(module, "main", *arrays), expected, strict=True):
            np.testing.assert_allclose(found, np.array(wanted), atol=1e-4)
    command = time_command(module, arrays)
    cells = seconds(ours), ratio(theirs, ours), seconds(command), ratio(theirs, command)
    print_row(
        f"transformer step, width {transformer.WIDTH}, {layers} layers", seconds(theirs), *cells
    )


def pool(image):
    return lax.reduce_window(image, -np.inf, lax.max, (1, 3, 3, 1), (1, 2, 2, 1), "SAME")


def convolve(image):
    kernel, layouts = jnp.ones((3, 3, 10, 16)), ("NHWC", "HWIO", "NHWC")
    return lax.conv_general_dilated(image, kernel, (1, 1), "SAME", dimension_numbers=layouts)


def rows_of(x):
    return (abs(x) * 100).astype(int).ravel()


KERNELS = {
    "matrix product": lambda x: x.reshape(-1, 500) @ jnp.ones((500, 500)),
    "convolution": convolve,
    "max pooling": pool,
    "its gradient": jax.grad(lambda x: pool(x).sum()),
    "softmax": jax.nn.softmax,
    "sum": jnp.sum,
    "argmax": jnp.argmax,
    "cumulative sum": lambda x: x.ravel().cumsum(),
    "sort": lambda x: jnp.sort(x.ravel()),
    "top 5": lambda x: lax.top_k(x.reshape(-1, 1000), 5),
    "gather": lambda x: x.ravel()[rows_of(x)],
    "scatter": lambda x: jnp.zeros(1000).at[rows_of(x)].add(x.ravel()),
    "erf": lax.erf,
    "normal samples": lambda x: jax.random.normal(jax.random.key(0), x.shape),
    "scan of 100-element rows": lambda x: lax.scan(
        lambda a, b: (a + b,) * 2, x[0, 0, :10].ravel(), x.reshape(-1, 100)
    ),
}


def time_kernels():
    print_header("Program", "pyir, 100,000 elements", "pyir, 1,000,000", "XLA once compiled")
    for name, function in KERNELS.items():
        times = []
        for batch in 1, 10:
            x = np.random.default_rng(0).normal(size=(batch, 100, 100, 10)).astype(np.float32)
            times.append(run_call(partial(run, from_jax(function, x), "main", x)))
        compiled = jax.jit(function).lower(x).compile()
        times.append(run_call(lambda f=compiled, x=x: jax.block_until_ready(f(x))))
        print_row(name, *map(seconds, times))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--layers", type=int, default=2, help="of the transformer; 0 to skip it")
    layers = parser.parse_args().layers
    if layers:
        print_header("Program", "eval_module", "pyir in Python", "Ratio", "pyir-run", "Ratio")
        compare_on_transformer(layers)
        print()
    time_kernels()


if __name__ == "__main__":
    main()
