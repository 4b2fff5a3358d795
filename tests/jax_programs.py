"""Everyday JAX programs, each with example arguments. They need eight devices."""

from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jax.experimental.xla_metadata import set_xla_metadata
from jax.sharding import AxisType, NamedSharding
from jax.sharding import PartitionSpec as P

generator = np.random.default_rng(0)
X, Y = generator.normal(size=(2, 8, 8)).astype(np.float32)
V = X[0]
IDS = np.array([3, 0, 7, 3], np.int32)
IMAGE = generator.normal(size=(1, 8, 8, 2)).astype(np.float32)
KERNEL = generator.normal(size=(3, 3, 2, 4)).astype(np.float32)
SPECIAL = np.array([0.0, -0.0, np.inf, -np.inf, np.nan, 1.5], np.float32)
MESH = jax.make_mesh((4, 2), ("x", "y"), (AxisType.Auto,) * 2)
EXPLICIT = jax.make_mesh((4, 2), ("x", "y"), (AxisType.Explicit,) * 2)


def on(*axes, mesh=MESH, **options):
    return NamedSharding(mesh, P(*axes, **options))


def mapped(body, inputs, outputs, **options):
    return jax.shard_map(body, mesh=MESH, in_specs=inputs, out_specs=outputs, **options)


@jax.custom_vjp
def clipped(x):
    return jnp.sin(x)


clipped.defvjp(lambda x: (jnp.sin(x), x), lambda x, g: (jnp.clip(g * x, -1, 1),))


def convolve(image, kernel):
    layout = ("NHWC", "HWIO", "NHWC")
    features = lax.conv_general_dilated(image, kernel, (1, 1), "SAME", dimension_numbers=layout)
    return lax.reduce_window(features, -np.inf, lax.max, (1, 2, 2, 1), (1, 2, 2, 1), "VALID").sum()


def attention(q, k):
    heads = q.reshape(1, 8, 2, 4), k.reshape(1, 8, 2, 4)
    return jax.nn.dot_product_attention(*heads, heads[1], is_causal=True)


def annotated(x):
    with set_xla_metadata(tag="first"):
        return jnp.tanh(x) * 1


def partial_sums(a, b):
    product = jnp.einsum("ij,jk->ik", a, b, out_sharding=on(mesh=EXPLICIT, unreduced={"x"}))
    return jax.sharding.reshard(product, on("x", mesh=EXPLICIT))


def nested_maps(x):
    inner = jax.shard_map(jnp.cos, in_specs=P(None, "y"), out_specs=P(None, "y"), axis_names={"y"})
    return mapped(inner, P("x"), P("x"), axis_names={"x"})(x)


def alike(x, y):
    from jax.experimental.shard_alike import shard_alike

    return shard_alike(lax.with_sharding_constraint(x, on("x")), y * 2)


RING = [(i, (i + 1) % 4) for i in range(4)]

PROGRAMS = {
    "signed_zeros": (lambda x: (x + 0, x - 0, x * 1, x * 0, x - x, 0 - x, x.sum(())), SPECIAL),
    "constants": (lambda: jnp.arange(6.0).reshape(2, 3).T[::-1] / 3 + jnp.eye(3, 2),),
    "softmax_grad": (jax.grad(lambda x, y: (jax.nn.log_softmax(x @ y) * y).sum()), X, Y),
    "checkpoint": (jax.grad(jax.checkpoint(lambda x, y: jnp.tanh(x @ y).sum())), X, Y),
    "custom_vjp": (jax.grad(lambda x: clipped(x).sum()), X),
    "vmap": (jax.vmap(lambda row, i: lax.dynamic_slice(row, [i], [2])), X[:4], IDS),
    "convolution_grad": (jax.grad(convolve, (0, 1)), IMAGE, KERNEL),
    "attention": (attention, X, Y),
    "scan_grad": (jax.grad(lambda x: lax.scan(lambda c, r: (c * r + V, c), V, x)[1].sum()), X),
    "while": (lambda x: lax.while_loop(lambda c: c[0] < 5, lambda c: (c[0] + 1, x), (0, x)), V),
    "branches": (lambda i, x: lax.switch(i, [jnp.sin, jnp.abs], lax.cond(True, abs, abs, x)), 1, V),
    "indexing": (lambda x, i: (x[i], x.at[i].add(1), x.at[2, 1:3].set(0), x[::-2, 3]), X, IDS),
    "sorting": (lambda x: (x.argsort(), jnp.sort(x, 0), x.argmax(1), lax.top_k(x, 2)), X),
    "approx_top_k": (lambda x: lax.approx_max_k(x, 2), X),
    "cumulative": (lambda x: (x.cumsum(0), lax.cummax(x), jnp.pad(x, 1, "reflect")), X),
    "empty": (lambda x: (x[:0].sum(0), jnp.concatenate([x[:0], x]), jnp.pad(x[:0], 1)), X),
    "random": (lambda key: jax.random.normal(key, (3,)), jax.random.key(0)),
    "random_bits": (lambda key: jax.random.bits(key, (3,)), jax.random.key(0, impl="rbg")),
    "fft": (lambda x: (jnp.fft.irfft(jnp.fft.rfft(x) * 1j), jnp.fft.fft2(x).conj()), X),
    "special": (lambda x: (lax.erf(x), lax.lgamma(x), jnp.arcsinh(x), jnp.nextafter(x, 1)), V),
    "narrow": (lambda x: [x.astype(t) for t in (jnp.bfloat16, jnp.float8_e4m3fn, jnp.int4)], V),
    "bits": (lambda i: (i << 2 | 1, i // 2, i % 3, lax.population_count(i), i.view("u1")), IDS),
    "precision": (partial(lax.dot, precision="highest"), X, Y),
    "algorithm": (partial(lax.dot, precision=lax.DotAlgorithmPreset.F32_F32_F32), X, Y),
    "ragged": (lambda x, y: lax.ragged_dot(x, jnp.stack([y, x]), np.int32([3, 5])), X, Y),
    "solve": (lambda x, y: (jnp.linalg.solve(x, y), jnp.linalg.cholesky(x @ x.T)), X, Y),
    "decompose": (lambda x: (jnp.linalg.qr(x), jnp.linalg.svd(x), jnp.linalg.eigh(x)), X),
    "composite": (lambda x: lax.composite(lambda x, *, k: jnp.tanh(x) * k, "my.tanh")(x, k=2), V),
    "barrier": (lambda x: lax.optimization_barrier((x * 2, x)), V),
    "metadata": (annotated, V),
    "shardings": (
        jax.jit(jnp.dot, in_shardings=(on("x"), on(None, "y")), out_shardings=on()),
        X,
        Y,
    ),
    "constraint": (lambda x: lax.with_sharding_constraint(x, on(P.UNCONSTRAINED, "y")) + 1, X),
    "placed": (lambda x: x.T * 2, jax.device_put(X, on(("y", "x")))),
    "unreduced": (
        partial_sums,
        jax.device_put(X, on(None, "x", mesh=EXPLICIT)),
        jax.device_put(Y, on("x", mesh=EXPLICIT)),
    ),
    "shard_alike": (alike, X, Y),
    "psum": (mapped(lambda x: lax.psum(x, "x") + lax.axis_index("y"), P("x"), P("y")), X),
    "all_gather": (mapped(lambda x: lax.all_gather(x, "y", tiled=True), P("y"), P("y")), X),
    "all_to_all": (mapped(lambda x: lax.all_to_all(x, "x", 1, 0, tiled=True), P("x"), P("x")), X),
    "ppermute": (mapped(lambda x: lax.ppermute(x, "x", RING), P("x"), P("x")), X),
    "psum_scatter": (mapped(lambda x: lax.psum_scatter(x, "y", tiled=True), P("y"), P("y")), X),
    "map_grad": (jax.grad(lambda x: mapped(jnp.sin, P("x", "y"), P("x", "y"))(x).sum()), X),
    "nested_maps": (nested_maps, X),
    "sharded_solve": (jax.jit(jnp.linalg.inv, in_shardings=on("x")), np.stack([X, Y] * 2)),
}

SYMBOLIC = {
    "symbolic_mean": (lambda x: x - x.mean(0), "b, 8"),
    "symbolic_reshape": (lambda x: jnp.concatenate([x, x]).reshape(-1)[1:] * 2, "b, 2*n"),
    "symbolic_index": (lambda x: jnp.pad(x[jnp.arange(x.shape[0]) // 2], 1) + 0, "b, n"),
    "symbolic_scan": (lambda x: lax.scan(lambda c, r: (c + r, c), x[0], jnp.tril(x))[1], "n, n"),
}
"""Functions of `X`, and the shapes that they are exported for."""
