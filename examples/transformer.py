"""One training step of a small transformer in JAX, for other examples to export."""

import jax
import jax.numpy as jnp
import numpy as np

HEADS, WIDTH, VOCABULARY = 4, 64, 32


def normalized(x):
    centred = x - x.mean(-1, keepdims=True)
    return centred * jax.lax.rsqrt((centred * centred).mean(-1, keepdims=True) + 1e-5)


def attention(layer, x):
    batch, length, _ = x.shape
    q, k, v = (
        part.reshape(batch, length, HEADS, -1).transpose(0, 2, 1, 3)
        for part in jnp.split(x @ layer["qkv"], 3, -1)
    )
    scores = q @ k.swapaxes(-1, -2) / q.shape[-1] ** 0.5
    weights = jax.nn.softmax(jnp.where(jnp.tri(length, dtype=bool), scores, -jnp.inf))
    return (weights @ v).transpose(0, 2, 1, 3).reshape(x.shape) @ layer["out"]


def loss(weights, tokens):
    x = weights["embedding"][tokens[:, :-1]]
    for layer in weights["layers"]:
        x += attention(layer, normalized(x))
        x += jax.nn.gelu(normalized(x) @ layer["up"]) @ layer["down"]
    logits = jax.nn.log_softmax(normalized(x) @ weights["embedding"].T)
    return -jnp.take_along_axis(logits, tokens[:, 1:, None], -1).mean()


def step(weights, tokens):
    value, gradient = jax.value_and_grad(loss)(weights, tokens)
    return jax.tree.map(lambda w, g: w - 0.1 * g, weights, gradient), value


def inputs(layers):
    """Random weights and tokens for `step`."""
    generator = np.random.default_rng(0)

    def matrix(rows, columns):
        return generator.normal(0, 0.1, (rows, columns)).astype(np.float32)

    sizes = {"qkv": (1, 3), "out": (1, 1), "up": (1, 2), "down": (2, 1)}
    stack = [
        {name: matrix(rows * WIDTH, columns * WIDTH) for name, (rows, columns) in sizes.items()}
        for _ in range(layers)
    ]
    tokens = generator.integers(0, VOCABULARY, (2, 17), np.int32)
    return {"embedding": matrix(VOCABULARY, WIDTH), "layers": stack}, tokens
