"""Random numbers. The bits are those of XLA on a CPU.

Both generators are from Salmon and others, "Parallel random numbers: as easy as 1, 2, 3" (2011).
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from weakref import WeakKeyDictionary

import numpy as np

from pyir.dialects import stablehlo as hlo
from pyir.interpreter import Array, CannotRun, Frame, Interpreter, expect

from .elements import DType, bits_of, convert, from_bits, kind_of, native, precise, stored_dtype
from .rules import checked_shape, computes, listed

_WORD = (1 << 32) - 1


def _words(x: Array) -> tuple[Array, Array]:
    return x.astype(np.uint32), (x >> 32).astype(np.uint32)


def _threefry(key: int, counters: Array) -> list[Array]:
    """Threefry 2x32, with 20 rounds."""
    keys = key & _WORD, key >> 32, (key ^ key >> 32 ^ 0x1BD11BDA) & _WORD
    a, b = _words(counters)
    for group in range(6):
        a, b = a + keys[group % 3], b + (keys[(group + 1) % 3] + group & _WORD)
        for turn in ((13, 15, 26, 6), (17, 29, 16, 24))[group % 2] if group < 5 else ():
            a = a + b
            b = a ^ (b << turn | b >> 32 - turn)
    return [a, b]


def _philox(key: int, low: Array, high: Array) -> list[Array]:
    """Philox 4x32, with 10 rounds."""
    a, b, c, d = *_words(low), *_words(high)
    for turn in range(10):
        a_low, a_high = _words(a * np.uint64(0xD2511F53))
        c_low, c_high = _words(c * np.uint64(0xCD9E8D57))
        keys = key + turn * 0x9E3779B9 & _WORD, (key >> 32) + turn * 0xBB67AE85 & _WORD
        a, b, c, d = c_high ^ b ^ keys[0], c_low, a_high ^ d ^ keys[1], a_low
    return [a, b, c, d]


def _threefry_bits(state: Array, shape: Sequence[int], is_wide: bool) -> tuple[Array, Array]:
    halved, axis = [*shape] or [1], len(shape)
    if not is_wide:
        # The two words of a block are neighbours along the first even axis, or else the longest.
        even = (position for position, size in enumerate(halved) if size % 2 == 0)
        axis = next(even, halved.index(max(halved)))
        halved[axis] = (halved[axis] + 1) // 2
    counters = state[1] + np.arange(math.prod(halved), dtype=np.uint64)
    words = [word.reshape(halved) for word in _threefry(int(state[0]), counters)]
    if is_wide:
        bits = np.stack(words, -1).view(np.uint64)
    else:
        halved[axis] *= 2
        bits = np.stack(words, axis + 1).reshape(halved)[tuple(map(slice, shape or [1]))]
    return np.array([state[0], state[1] + counters.size, *state[2:]]), bits.reshape(shape)


def _philox_bits(state: Array, shape: Sequence[int], is_wide: bool) -> tuple[Array, Array]:
    count = math.prod(shape)
    # The counter has 128 bits. In a state of two words, the key is also its upper half.
    low = state[1] + np.arange(-(-count // (2 if is_wide else 4)) + 1, dtype=np.uint64)
    high = state[2 % len(state)] + (low < state[1])
    words = np.stack(_philox(int(state[0]), low[:-1], high[:-1]), -1).ravel()
    bits = (words.view(np.uint64) if is_wide else words)[:count]
    return np.array([state[0], low[-1], high[-1]][: len(state)]), bits.reshape(shape)


def random_bits(
    algorithm: hlo.RngAlgorithm, state: Array, shape: Sequence[int], dtype: DType
) -> list[Array]:
    """The next state, and an array of random bits."""
    if state.itemsize < 4 or state.nbytes not in (16, 24):
        raise CannotRun("its state must have two or three words of 64 bits")
    generate = _threefry_bits if algorithm is hlo.RngAlgorithm.THREE_FRY else _philox_bits
    advanced, bits = generate(bits_of(state).flatten().view(np.uint64), shape, dtype.itemsize == 8)
    return [advanced.view(state.dtype).reshape(state.shape), from_bits(bits, dtype)]


@computes(hlo.RngBitGeneratorOp)
def rng_bit_generator(op: hlo.RngBitGeneratorOp, state: Array) -> list[Array]:
    return random_bits(op.algorithm, state, op.output.type.shape, stored_dtype(op.output.type))


_generators: WeakKeyDictionary[Interpreter, np.random.Generator] = WeakKeyDictionary()
"""Each interpreter draws the same sequence, so that a run can be repeated."""


@computes(hlo.RngOp)
def rng(op: hlo.RngOp, a: Array, b: Array, sizes: Array, *, frame: Frame) -> Array:
    shape = tuple(checked_shape(listed(sizes), op, frame))
    generator = _generators.setdefault(frame.interpreter, np.random.default_rng(0))
    if op.distribution is hlo.RngDistribution.NORMAL:
        expect(b >= 0, "the standard deviation is negative")
        return precise(a) + precise(b) * generator.standard_normal(shape)
    expect(a < b, "there is no number between its limits")
    if kind_of(a) != "f":
        return generator.integers(int(a), int(b), shape, native(a).dtype)
    share = generator.random(shape)
    samples = convert(np.asarray(precise(a) * (1 - share) + precise(b) * share), a.dtype)
    return np.where((a <= samples) & (samples < b), samples, a)
