"""Traced operators compute what Python computes, on scalars, vectors and tensors alike."""

import math
import operator
from typing import Annotated

import pytest

from pyir import frontend as fe
from pyir.frontend import BF16, F16, F32, F64, I8, I32, I64, U8, U64, Bool, Index, Tensor, Vector

np = pytest.importorskip("numpy")

SIGNED = [-128, -127, -9, -8, -7, -1, 0, 1, 2, 3, 7, 8, 9, 100, 127]
UNSIGNED = [0, 1, 2, 3, 7, 8, 9, 127, 128, 129, 200, 255]
FLOATS = [-math.inf, -1e300, -7.5, -2.0, -0.1, -0.0, 0.0, 0.1, 1.0, 2.0, 7.5, math.inf, math.nan]
COMPARISONS = [operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge]
ARITHMETIC = [operator.add, operator.sub, operator.mul, operator.floordiv, operator.mod]
BITWISE = [operator.and_, operator.or_, operator.xor]
PYTHON = {fe.minimum: min, fe.maximum: max}
CONTAINERS = [None, Vector, Tensor]


def compute(function, element, container, rows):
    """`function` of each row of numbers: one by one, or all at once in a container."""
    type = Annotated[container[element], len(rows)] if container else element

    @fe.trace
    def traced(a: type, b: type):
        return function(a, b)

    if container:
        return traced(*map(list, zip(*rows))).tolist()
    return [traced(*row) for row in rows]


def wrapped(number, element):
    if isinstance(number, bool | float):
        return number
    return number % 256 if element is U8 else (number + 128) % 256 - 128


def is_defined(function, a, b):
    if function in (operator.floordiv, operator.mod, operator.truediv):
        return b != 0 and (a, b) != (-128, -1)
    return b >= 0 or function not in (operator.lshift, operator.rshift, operator.pow)


def spelt(numbers):
    """Tells the zeros apart, and equates NaNs."""
    return list(map(repr, numbers))


@pytest.mark.parametrize("container", CONTAINERS)
@pytest.mark.parametrize("element, numbers", [(I8, SIGNED), (U8, UNSIGNED)])
@pytest.mark.parametrize(
    "function",
    [
        *(*ARITHMETIC, *BITWISE, *COMPARISONS, *PYTHON),
        *(operator.truediv, operator.pow, operator.lshift, operator.rshift),
        *(lambda a, b: -a, lambda a, b: abs(a), lambda a, b: +a, lambda a, b: ~a),
    ],
)
def test_integers(function, element, numbers, container):
    rows = [(a, b) for a in numbers for b in numbers if is_defined(function, a, b)]
    expected = [wrapped(PYTHON.get(function, function)(*row), element) for row in rows]
    assert compute(function, element, container, rows) == expected


@pytest.mark.parametrize("container", CONTAINERS)
@pytest.mark.parametrize("function", [*ARITHMETIC, *COMPARISONS, operator.truediv])
def test_floats(function, container):
    rows = [(a, b) for a in FLOATS for b in FLOATS if is_defined(function, a, b)]
    expected = [function(*row) for row in rows]
    assert spelt(compute(function, F64, container, rows)) == spelt(expected)


@pytest.mark.parametrize("container", CONTAINERS)
@pytest.mark.parametrize("function", [*BITWISE, *COMPARISONS])
def test_booleans(function, container):
    rows = [(a, b) for a in (False, True) for b in (False, True)]
    assert compute(function, Bool, container, rows) == [function(*row) for row in rows]
    assert compute(lambda a, b: ~a, Bool, container, rows) == [not a for a, _ in rows]


@pytest.mark.parametrize("container", CONTAINERS)
@pytest.mark.parametrize("function", [*ARITHMETIC, operator.lshift, operator.rshift, operator.lt])
@pytest.mark.parametrize("constant", [-7, 3, 8, 100])
@pytest.mark.parametrize("order", [1, -1])
def test_python_numbers_on_either_side(function, constant, order, container):
    def mixed(a, _):
        return function(*(a, constant)[::order])

    rows = [(a, a) for a in SIGNED if is_defined(function, *(a, constant)[::order])]
    if rows:
        assert compute(mixed, I8, container, rows) == [wrapped(mixed(*row), I8) for row in rows]
    else:
        with pytest.raises(fe.TraceError, match="negative shift count"):
            compute(mixed, I8, container, [(1, 1)])


@pytest.mark.parametrize("container", CONTAINERS)
@pytest.mark.parametrize(
    "name", [name for name in vars(fe.math) if name[0] != "_" and hasattr(math, name)]
)
def test_math_functions(name, container):
    rows = [(1.5, 0.7), (2.25, -3.0)] if name == "acosh" else [(0.25, 0.7), (0.75, -3.0)]
    count = 2 if name in ("atan2", "fmod") else 1
    found = compute(lambda *xs: getattr(fe.math, name)(*xs[:count]), F64, container, rows)
    assert found == pytest.approx([getattr(math, name)(*row[:count]) for row in rows])


@pytest.mark.parametrize("container", CONTAINERS)
def test_round_divmod_and_select(container):
    rows = [(2.5, 2.0), (-3.5, 2.0), (0.4, -1.0)]

    def run(function):
        return compute(function, F64, container, rows)

    assert run(lambda a, b: round(a)) == [2, -4, 0]
    assert run(lambda a, b: fe.math.trunc(a)) == [2, -3, 0]
    assert run(lambda a, b: divmod(a, b)[1]) == [0.5, 0.5, -0.6]
    assert run(lambda a, b: fe.select(a < b, a, 9)) == [9, -3.5, 9]
    assert spelt(run(lambda a, b: fe.select(a < b, 1, 0.5))) == spelt([0.5, 1.0, 0.5])


@pytest.mark.parametrize("container", CONTAINERS)
@pytest.mark.parametrize(
    "source, number, target, expected",
    [
        (I8, -3, I32, -3),
        (U8, 200, I32, 200),
        (I8, -1, U8, 255),
        (I8, -1, U64, 2**64 - 1),
        (I32, 300, I8, 44),
        (U8, 200, F32, 200.0),
        (I8, -3, F64, -3.0),
        (F64, -2.9, I32, -2),
        (F64, 200.9, U8, 200),
        (F64, 0.1, F32, float(np.float32(0.1))),
        (F16, 1.5, BF16, 1.5),
        (Bool, True, I32, 1),
        (Bool, True, F32, 1.0),
        (I32, 2, Bool, True),
        (F64, 0.5, Bool, True),
    ],
)
def test_casts(source, number, target, expected, container):
    assert compute(lambda a, _: a.astype(target), source, container, [(number,) * 2]) == [expected]


def test_casts_of_indices():
    @fe.trace
    def through_index(x: F32, byte: U8):
        return F64(Index(x)), I64(Index(byte))

    assert through_index(-2.5, 200) == (-2.0, 200)


def test_zeros_of_both_signs_are_different_constants():
    @fe.trace
    def zeros(x: F64):
        return x * 0.0, x * -0.0

    assert spelt(zeros(1.0)) == ["0.0", "-0.0"]


def array(shape):
    return np.arange(math.prod(shape), dtype=np.float32).reshape(shape) - 3


def on_tensors(function, *shapes, dynamic=False):
    """Checks `function` against NumPy; if `dynamic`, sizes other than 1 are unknown in the IR."""
    first, second = (
        Annotated[Tensor[F32], [None if dynamic and size != 1 else size for size in shape]]
        for shape in shapes
    )

    @fe.trace
    def traced(a: first, b: second):
        return function(a, b)

    arrays = list(map(array, shapes))
    np.testing.assert_array_equal(traced(*arrays), function(*arrays), strict=True)


@pytest.mark.parametrize("dynamic", [False, True])
@pytest.mark.parametrize(
    "shapes", [((2, 3), (2, 3)), ((2, 3), (3,)), ((2, 1), (1, 3)), ((), (2,)), ((4, 1, 3), (2, 1))]
)
def test_broadcasting(shapes, dynamic):
    on_tensors(lambda a, b: (2 - a) * b >= a % 4, *shapes, dynamic=dynamic)


@pytest.mark.parametrize("dynamic", [False, True])
@pytest.mark.parametrize(
    "shapes",
    [
        *(((3,), (3,)), ((2, 3), (3,)), ((3,), (3, 4)), ((2, 3), (3, 4)), ((5, 2, 3), (3, 4))),
        *(((3,), (5, 3, 4)), ((2, 3), (5, 3, 4)), ((6, 1, 2, 3), (5, 3, 4))),
    ],
)
def test_matmul(shapes, dynamic):
    on_tensors(operator.matmul, *shapes, dynamic=dynamic)


@pytest.mark.parametrize(
    "function",
    [
        lambda a, b: a.T @ a,
        lambda a, b: a.reshape(-1, 2).transpose(1, 0),
        lambda a, b: a.sum(0) + a.max(-1).sum() - a.min(),
        lambda a, b: a[1, 2] * b + a[-1],
        lambda a, b: a[..., 1:] - b[::2],
        lambda a, b: array((3, 2)) @ a + array((3,)),
        lambda a, b: np.float32(2) * a,
    ],
)
def test_tensors_behave_as_arrays(function):
    on_tensors(function, (2, 3), (3,))


def test_unsigned_scalars_meet_unsigned_tensors():
    @fe.trace
    def scale(xs: Annotated[Tensor[U8], 2], by: U8):
        return xs // by, xs[1] // 2

    scaled, half = scale([100, 250], 200)
    assert (scaled.tolist(), half) == ([0, 1], 125)


def test_complex_tensors():
    @fe.trace
    def turn(z: Annotated[Tensor, "tensor<2xcomplex<f32>>"]):
        return z * 1j, abs(z)

    turned, size = turn([3 + 4j, 1])
    assert (turned.tolist(), size.tolist()) == ([-4 + 3j, 1j], [5, 1])
