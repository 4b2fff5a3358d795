"""The comparisons behind the `check` ops and custom calls."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from pyir.interop.numpy import type_of
from pyir.interpreter import Array, ExecutionError, element_for, spell

from .elements import kind_of, native, parts_of, precise, signed_magnitude


class CheckFailed(ExecutionError):
    """A program's own check of its results does not hold."""

    lead = "failed: "


def _expect(
    actual: Array, expected: Array, matches: Callable[[Array, Array], Array], margin: str = ""
) -> None:
    """Complex numbers are compared part by part."""
    if actual.shape != expected.shape:
        raise CheckFailed(f"the shape is {list(actual.shape)}, not {list(expected.shape)}")
    if actual.dtype != expected.dtype:
        types = type_of(actual.dtype), type_of(expected.dtype)
        raise CheckFailed(f"the element type is '{types[0]}', not '{types[1]}'")
    if kind_of(actual) == "c":
        holds = np.logical_and(*map(matches, parts_of(actual), parts_of(expected)))
    else:
        holds = matches(actual, expected)
    if holds.all():
        return
    at, type = tuple(map(int, np.unravel_index(holds.argmin(), holds.shape))), type_of(actual.dtype)
    found, wanted = (spell(element_for(type).item(x, at), type) for x in (actual, expected))
    message = f"is {found}, but {wanted} was expected{margin}"
    if not at:
        raise CheckFailed(f"the value {message}")
    count = holds.size - np.count_nonzero(holds)
    raise CheckFailed(f"element {list(at)} {message} ({count:,} of {holds.size:,} differ)")


def _are_same(a: Array, b: Array) -> Array:
    a, b = native(a), native(b)
    return (a == b) | ((a != a) & (b != b))


def expect_equal(actual: Array, expected: Array) -> None:
    """The two zeros are equal, and so are all NaNs."""
    _expect(actual, expected, _are_same)


def expect_almost_equal(actual: Array, expected: Array, tolerance: float) -> None:
    def matches(a: Array, b: Array) -> Array:
        return _are_same(a, b) | (abs(precise(a) - precise(b)) <= tolerance)

    _expect(actual, expected, matches, f" to within {tolerance:g}")


def _distance(a: Array, b: Array) -> Array:
    """How many steps from one number of the type to the next lead from `a` to `b`."""
    if kind_of(a) != "f":
        a, b = native(a), native(b)
        return np.maximum(a, b).astype(np.uint64) - np.minimum(a, b).astype(np.uint64)
    (a_sign, a_size), (b_sign, b_size) = signed_magnitude(a), signed_magnitude(b)
    steps = np.where(a_sign == b_sign, abs(a_size - b_size), a_size + b_size)
    endless = np.where(_are_same(a, b), np.uint64(0), ~np.uint64(0))
    return np.where(np.isfinite(a) & np.isfinite(b), steps.astype(np.uint64), endless)


def expect_close(actual: Array, expected: Array, most: int, least: int = 0) -> None:
    """The limits count units in the last place."""

    def matches(a: Array, b: Array) -> Array:
        distance = _distance(a, b)
        return (least <= distance) & (distance <= most)

    margin = f" at {least} to {most} ULPs" if least else f" to within {most} ULP{'s' * (most != 1)}"
    _expect(actual, expected, matches, margin)
