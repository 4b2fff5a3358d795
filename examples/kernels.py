"""Python functions traced into IR. `python examples/kernels.py` prints their module."""

from typing import Annotated

from pyir import frontend as fe
from pyir.frontend import F32, I32, U8, Index, MemRef, Tensor

Square = Annotated[Tensor[F32], 4, 4]


@fe.trace
def gcd(a: I32, b: I32) -> I32:
    @fe.while_loop(lambda a, b: b != 0, carry=(a, b))
    def last(a: I32, b: I32) -> tuple[I32, I32]:
        return b, a % b

    return abs(last[0])


@fe.trace
def fibonacci(n: I32) -> I32:
    return fe.if_else(n < 2, lambda: n, lambda: fibonacci(n - 1) + fibonacci(n - 2))


@fe.trace
def histogram(pixels: MemRef[U8], counts: Annotated[MemRef[I32], 16]) -> None:
    @fe.for_range(pixels.shape[0])
    def _(i: Index) -> None:
        counts[pixels[i] >> 4] += 1


@fe.trace
def attention(queries: Square, keys: Square, values: Square) -> Square:
    scores = queries @ keys.T / 2
    weights = fe.math.exp(scores - scores.max(1).reshape(4, 1))
    return weights / weights.sum(1).reshape(4, 1) @ values


if __name__ == "__main__":
    print(fe.module_of(gcd, fibonacci, histogram, attention))
