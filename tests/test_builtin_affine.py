"""Affine expressions, maps and sets."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pyir import VerifyError, parse_attribute
from pyir.dialects.builtin import (
    AffineAdd,
    AffineBinaryExpr,
    AffineCeilDiv,
    AffineConstant,
    AffineDim,
    AffineFloorDiv,
    AffineMap,
    AffineMod,
    AffineMul,
    AffineSymbol,
)

d0, d1, s0 = AffineDim(0), AffineDim(1), AffineSymbol(0)
factors = st.builds(AffineConstant, st.integers(-6, 6)) | st.just(s0)
divisors = st.builds(AffineConstant, st.integers(1, 6)) | st.just(s0)
unsimplified = st.recursive(
    st.sampled_from([d0, d1]) | factors,
    lambda inner: st.one_of(
        st.builds(AffineAdd, inner, inner),
        st.builds(AffineMul, inner, factors),
        *(st.builds(kind, inner, divisors) for kind in (AffineFloorDiv, AffineCeilDiv, AffineMod)),
    ),
    max_leaves=8,
)
points = st.tuples(
    st.tuples(st.integers(-30, 30), st.integers(-30, 30)), st.tuples(st.integers(1, 9))
)


def simplified(expr):
    if isinstance(expr, AffineBinaryExpr):
        return type(expr).compute(simplified(expr.lhs), simplified(expr.rhs))
    return expr


@settings(max_examples=300)
@given(unsimplified, points)
def test_simplifying_keeps_the_value(expr, point):
    assert simplified(expr).evaluate(*point) == expr.evaluate(*point)


@given(unsimplified, points)
def test_printing_and_reading_keep_the_value(expr, point):
    read = parse_attribute(str(AffineMap(2, 1, [expr])))
    assert read.evaluate(*point) == (expr.evaluate(*point),)


@pytest.mark.parametrize(
    ("expr", "text"),
    [
        (4 + d1 + d0, "d0 + d1 + 4"),
        (d0 * 2 + d0, "d0 * 3"),
        (1 - d0, "-d0 + 1"),
        (d0 - d0 // 4 * 4, "d0 mod 4"),
        (d0 + d1 - d1 // 4 * 4, "d0 + d1 mod 4"),
        (d0 - d0 // s0 * s0, "d0 mod s0"),
        (d0 + (d0 // 6 - 6), "d0 + d0 floordiv 6 - 6"),
        (d0 + d0 // -2 * 2, "d0 + (d0 floordiv -2) * 2"),
        ((d0 * 8 + d1) // 4, "d0 * 2 + d1 floordiv 4"),
        ((d0 * 8 + d1).ceildiv(4), "(d0 * 8 + d1) ceildiv 4"),
        ((d0 * 8 + d1) % 4, "d1 mod 4"),
        (d0 // 0, "d0 floordiv 0"),
        (d0 * 2**62 * 4, "(d0 * 4611686018427387904) * 4"),
    ],
)
def test_simplifications(expr, text):
    assert str(expr) == text


def test_the_lowest_constant_reads_back():
    lowest = AffineMap(1, 0, [d0 + -(2**63)])
    assert parse_attribute(str(lowest)) is lowest


def test_composition_appends_the_inner_symbols():
    outer = AffineMap.of(lambda i, j, n: [i + j * n], symbol_count=1)
    inner = AffineMap.of(lambda i, m: [i + m, 2], symbol_count=1)
    assert outer.compose(inner).evaluate([1], [10, 100]) == (121,)


def test_permutations():
    rotation = AffineMap.permutation([1, 2, 0])
    assert rotation.is_permutation and not rotation.is_identity
    assert rotation.inverse_permutation().compose(rotation) is AffineMap.identity(3)
    projection = AffineMap.of(lambda i, j: [j])
    assert projection.is_projected_permutation and not projection.is_permutation
    assert projection.inverse_permutation() is None


def test_a_map_declares_what_it_uses():
    with pytest.raises(VerifyError, match="undeclared"):
        AffineMap(1, 0, [d1])


def test_set_membership():
    evens = parse_attribute("affine_set<(i)[n] : (i <= n, i mod 2 == 0)>")
    assert [i for i in range(9) if evens.contains([i], [5])] == [0, 2, 4]
