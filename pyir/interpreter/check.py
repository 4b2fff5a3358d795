"""A program's checks of its own results."""

from __future__ import annotations

from pyir.dialects import check

from . import Array, from_attribute, runs
from .stablehlo.expectations import expect_almost_equal, expect_close, expect_equal


@runs(check.ExpectEqOp)
def equal(op: check.ExpectEqOp, actual: Array, expected: Array) -> None:
    expect_equal(actual, expected)


@runs(check.ExpectEqConstOp)
def equal_to_constant(op: check.ExpectEqConstOp, actual: Array) -> None:
    expect_equal(actual, from_attribute(op.expected))


@runs(check.ExpectAlmostEqOp)
def almost_equal(
    op: check.ExpectAlmostEqOp | check.ExpectAlmostEqConstOp, actual: Array, expected: Array
) -> None:
    tolerance = check.DEFAULT_TOLERANCE if op.tolerance is None else op.tolerance
    expect_almost_equal(actual, expected, tolerance)


@runs(check.ExpectAlmostEqConstOp)
def almost_equal_to_constant(op: check.ExpectAlmostEqConstOp, actual: Array) -> None:
    almost_equal(op, actual, from_attribute(op.expected))


@runs(check.ExpectCloseOp)
def close(op: check.ExpectCloseOp, actual: Array, expected: Array) -> None:
    expect_close(actual, expected, op.max_ulp_difference, op.min_ulp_difference or 0)
