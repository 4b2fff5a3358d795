"""Python functions traced into IR. `python examples/kernels.py` prints their module."""

from typing import Annotated

from pyir.frontend import (
    F32,
    I32,
    U8,
    Index,
    MemRef,
    Tensor,
    for_range,
    if_else,
    math,
    module_of,
    trace,
    while_loop,
)

Square = Annotated[Tensor[F32], 4, 4]


@trace
def gcd(a: I32, b: I32) -> I32:
    @while_loop(lambda a, b: b != 0, carry=(a, b))
    def last(a: I32, b: I32) -> tuple[I32, I32]:
        return b, a % b

    return abs(last[0])


@trace
def fibonacci(n: I32) -> I32:
    return if_else(n < 2, lambda: n, lambda: fibonacci(n - 1) + fibonacci(n - 2))


@trace
def histogram(pixels: MemRef[U8], counts: Annotated[MemRef[I32], 16]) -> None:
    @for_range(pixels.shape[0])
    def _(i: Index) -> None:
        counts[pixels[i] >> 4] += 1


@trace
def attention(queries: Square, keys: Square, values: Square) -> Square:
    scores = queries @ keys.T / 2
    weights = math.exp(scores - scores.max(1).reshape(4, 1))
    return weights / weights.sum(1).reshape(4, 1) @ values


if __name__ == "__main__":
    print(module_of(gcd, fibonacci, histogram, attention))
