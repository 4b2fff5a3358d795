"""Random calls of JAX's primitives. Each function takes a generator, and gives a call to make."""

import jax
import jax.numpy as jnp
import ml_dtypes
import numpy as np
from jax import lax

DTYPES = [np.float32, np.float64, np.int32, np.int8, np.uint16, np.complex64, ml_dtypes.bfloat16]
REAL = [dtype for dtype in DTYPES if dtype is not np.complex64]


def pick(random, options):
    return options[random.integers(len(options))]


def numbers(random, count, low, high):
    """From `low` to `high`, both included."""
    return random.integers(low, np.add(high, 1), count).tolist()


def sizes(random, count, high=4):
    return [0 if random.random() < 0.03 else size for size in numbers(random, count, 1, high)]


def array(random, shape, dtype, high=3):
    """Small whole numbers, whose sums are exact in any order."""
    real, imaginary = random.integers(-high, high + 1, (2, *shape))
    return np.asarray(real + 1j * imaginary if dtype is np.complex64 else real).astype(dtype)


def shuffled(random, count):
    return random.permutation(count).tolist()


def arranged(values, axes):
    return [values[axes.index(axis)] for axis in range(len(axes))]


def dot_general(random):
    batch, summed, rows, columns = (sizes(random, n, 6) for n in numbers(random, 4, 0, 2))
    dtype, axes, operands = pick(random, [*DTYPES, bool]), [], []
    for free in rows, columns:
        order = shuffled(random, len(batch + summed + free))
        axes.append((order[len(batch) :][: len(summed)], order[: len(batch)]))
        operands.append(array(random, arranged(batch + summed + free, order), dtype))
    return lambda a, b: lax.dot_general(a, b, tuple(zip(*axes))), operands


def convolution(random):
    rank, groups, batch, inputs, outputs = numbers(random, 5, [0, 1, 1, 1, 1], [2, 3, 2, 3, 2])
    feature_groups, batch_groups = pick(random, [(groups, 1), (1, groups)])
    layouts = [tuple(shuffled(random, rank + 2)) for _ in range(3)]
    dtype = pick(random, [np.float32, np.float64, np.int32])
    lhs = [batch * batch_groups, inputs * feature_groups, *numbers(random, rank, 3, 7)]
    rhs = [outputs * groups, inputs, *numbers(random, rank, 1, 3)]
    settings = {
        "window_strides": numbers(random, rank, 1, 3),
        "padding": [tuple(numbers(random, 2, -1, 3)) for _ in range(rank)],
        "lhs_dilation": numbers(random, rank, 1, 2),
        "rhs_dilation": numbers(random, rank, 1, 2),
        "dimension_numbers": lax.ConvDimensionNumbers(*layouts),
        "feature_group_count": feature_groups,
        "batch_group_count": batch_groups,
    }
    operands = [array(random, arranged(*pair), dtype) for pair in zip((lhs, rhs), layouts)]
    return lambda a, b: lax.conv_general_dilated(a, b, **settings), operands


def _indexing(random):
    """An operand, indices, the sizes of a window, the shape of all windows, and their numbers."""
    shape = numbers(random, random.integers(1, 5), 1, 4)
    roles = [pick(random, ["window", "window", "collapsed", "batching"]) for _ in shape]
    kept, collapsed, batching = (
        [axis for axis, role in enumerate(roles) if role == wanted]
        for wanted in ("window", "collapsed", "batching")
    )
    window = [numbers(random, 1, 1, n)[0] if a in kept else 1 for a, n in enumerate(shape)]
    mapped = [a for a in shuffled(random, len(shape)) if a not in batching][: random.integers(1, 4)]
    batch = [shape[axis] for axis in batching] + sizes(random, random.integers(3))
    order = shuffled(random, len(batch))
    batch = arranged(batch, order)
    indices = array(random, [*batch, len(mapped)], pick(random, [np.int32, np.uint8, np.int64]), 4)
    offsets, whole = sorted(shuffled(random, len(batch + kept))[: len(kept)]), batch.copy()
    for position, axis in zip(offsets, kept):
        whole.insert(position, window[axis])
    fields = map(tuple, (offsets, collapsed, mapped, batching, order[: len(batching)]))
    return array(random, shape, pick(random, DTYPES), 50), indices, window, whole, [*fields]


def gather(random):
    x, indices, window, _, fields = _indexing(random)
    dimensions, mode = lax.GatherDimensionNumbers(*fields), "promise_in_bounds"
    return lambda x, at: lax.gather(x, at, dimensions, window, mode=mode), [x, indices]


def scatter(random):
    x, indices, window, whole, fields = _indexing(random)
    # XLA drops the whole of a window that is partly outside, and StableHLO only that part.
    room, extent = (np.take(each, np.array(fields[2], int)) for each in (x.shape, window))
    is_partial = (indices + extent > 0) & ((indices < 0) | (indices + extent > room))
    indices = np.where(is_partial & (indices < room), 0, indices)
    choices = [lax.scatter_add, lax.scatter_sub, lax.scatter_min, lax.scatter_max, lax.scatter]
    combine, dimensions = pick(random, choices), lax.ScatterDimensionNumbers(*fields)
    updates = array(random, whole, x.dtype.type)
    return lambda *operands: combine(*operands, dimensions, mode="drop"), [x, indices, updates]


def pad(random):
    shape, dtype = numbers(random, random.integers(4), 2, 5), pick(random, DTYPES)
    edges = [numbers(random, 2, [-size, 0], 3)[:: pick(random, [1, -1])] for size in shape]
    padding = [(low, high, int(random.integers(3))) for low, high in edges]
    return lambda x: lax.pad(x, x.dtype.type(7), padding), [array(random, shape, dtype)]


def dynamic_slices(random):
    shape, dtype = sizes(random, random.integers(4)), pick(random, DTYPES)
    window = numbers(random, len(shape), 0, shape) if shape else []
    starts = array(random, [len(shape)], pick(random, [np.int32, np.uint64]), 5)

    def call(x, update, at):
        read = lax.dynamic_slice(x, at, window, allow_negative_indices=False)
        return read, lax.dynamic_update_slice(x, update, at, allow_negative_indices=False)

    return call, [array(random, shape, dtype, 50), array(random, window, dtype), starts]


def reductions(random):
    shape = sizes(random, random.integers(1, 4), pick(random, [4, 12, 45]))
    axes = tuple(shuffled(random, len(shape))[: random.integers(len(shape) + 1)])
    axis = int(random.integers(len(shape)))

    def call(x):
        found = [x.sum(axes), x.max(axes, initial=0), (x > 0).all(axes), lax.cumsum(x, axis)]
        found += [lax.cummin(x, axis, reverse=True)]
        return found + ([x.argmax(axis), x.argmin()] if x.size else [])

    return call, [array(random, shape, pick(random, [np.float32, np.int32, np.uint8]))]


def reduce_window(random):
    rank, longest = random.integers(1, 4), pick(random, [2, 3, 9])
    initial, combine = pick(random, [(0.0, lax.add), (-np.inf, lax.max)])
    window, strides = numbers(random, rank, 1, longest), numbers(random, rank, 1, 3)
    padding = [tuple(numbers(random, 2, 0, 3)) for _ in window]
    settings = window, strides, padding, numbers(random, rank, 1, 2), numbers(random, rank, 1, 2)
    x = array(random, numbers(random, rank, longest, 3 * longest), np.float64, 50)
    return lambda x: lax.reduce_window(x, initial, combine, *settings), [x]


def select_and_scatter(random):
    rank = random.integers(1, 4)
    window, strides = numbers(random, rank, 1, 3), numbers(random, rank, 1, 3)
    padding = pick(random, ["SAME", "VALID"])

    def pooled(x):
        return (lax.reduce_window(x, -np.inf, lax.max, window, strides, padding) ** 2).sum()

    return jax.grad(pooled), [array(random, numbers(random, rank, 3, 6), np.float32)]


def sort(random):
    shape, count = sizes(random, random.integers(1, 4), 9), random.integers(1, 4)
    axis, keys = int(random.integers(len(shape))), int(random.integers(1, count + 1))
    operands = [array(random, shape, pick(random, [*DTYPES, bool])) for _ in range(count)]
    if operands[0].dtype.kind == "f":
        specials = random.choice([np.nan, -np.nan, -0.0, np.inf], shape)
        operands[0] = np.where(operands[0] > 1, specials, operands[0]).astype(operands[0].dtype)
    return lambda *x: lax.sort(x, axis, num_keys=keys), operands


def top_k(random):
    x = array(random, numbers(random, random.integers(1, 3), 3, 9), pick(random, REAL))
    return lambda x: lax.top_k(x, 3), [x]


def random_bits(random):
    shape, dtype = sizes(random, random.integers(4), 5), pick(random, ["u1", "u2", "u4", "u8"])
    algorithm = pick(random, list(lax.RandomAlgorithm))
    key = random.integers(0, 2**64, 2, np.uint64) | np.uint64(pick(random, [0, 2**64 - 2]))
    return lambda key: lax.rng_bit_generator(key, shape, dtype, algorithm), [key]


def bitcast(random):
    dtypes = ["int8", "uint16", "float32", "int64", ml_dtypes.int4, ml_dtypes.uint4]
    source, target = np.dtype(pick(random, dtypes)), np.dtype(pick(random, dtypes))
    ratio = _width(target) // _width(source)
    x = array(random, sizes(random, random.integers(3)) + [ratio] * (ratio > 1), source, 100)
    return lambda x: lax.bitcast_convert_type(x, target), [x]


def _width(dtype):
    return 4 if dtype.kind == "V" else 8 * dtype.itemsize


def fft(random):
    shape = numbers(random, random.integers(1, 4), 2, 5)
    axes = tuple(range(random.integers(len(shape)), len(shape)))

    def call(x):
        half = jnp.fft.rfftn(x.real, axes=axes)
        restored = jnp.fft.irfftn(half, [shape[axis] for axis in axes], axes)
        return jnp.fft.fftn(x, axes=axes), jnp.fft.ifftn(x, axes=axes), half, restored

    return call, [array(random, shape, np.complex64).astype(complex)]


def ragged_dot(random):
    rows, summed, columns, groups = numbers(random, 4, 1, [9, 4, 4, 4])
    group_sizes = random.multinomial(rows, np.ones(groups + 1) / (groups + 1))[:-1].astype("i4")

    def call(a, b):
        product, pull_back = jax.vjp(lambda a, b: lax.ragged_dot(a, b, group_sizes), a, b)
        return product, pull_back(product)

    shapes = (rows, summed), (groups, summed, columns)
    return call, [array(random, shape, np.float32) for shape in shapes]


def linear_algebra(random):
    batch, (rows, columns) = pick(random, [[], [2], [2, 1]]), numbers(random, 2, 2, 5)
    a, b = random.normal(size=(2, *batch, rows, rows)), random.normal(size=(*batch, rows, columns))
    a, b = pick(random, [(a[0], b), (a[0] + 1j * a[1], b * (1 + 2j))])
    flags = ["left_side", "lower", "transpose_a", "conjugate_a", "unit_diagonal"]
    settings = {flag: random.random() < 0.5 for flag in flags}

    def call(a, b):
        positive = a @ a.mT.conj() + np.eye(rows)
        values, vectors = jnp.linalg.eigh(positive)
        diagonals = a[..., 0].at[..., 0].set(0), a[..., 0, :], a[..., 1].at[..., -1].set(0)
        return [
            *(jnp.linalg.cholesky(positive), jnp.linalg.cholesky(-positive), jnp.linalg.det(a)),
            *(jnp.linalg.solve(a, b), lax.linalg.lu(b), jnp.linalg.qr(b, "complete")),
            *(jnp.linalg.pinv(b), jnp.linalg.svdvals(b), values, abs(vectors)),
            jnp.sort(abs(jnp.linalg.eig(a)[0])),
            lax.linalg.triangular_solve(a, b if settings["left_side"] else b.mT, **settings),
            lax.linalg.tridiagonal_solve(*diagonals, b),
        ]

    return call, [a, b]


CASES = [
    *(dot_general, convolution, gather, scatter, pad, dynamic_slices, reductions, reduce_window),
    *(select_and_scatter, sort, top_k, random_bits, bitcast, fft, ragged_dot, linear_algebra),
]
