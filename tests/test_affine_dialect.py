"""Building affine ops from Python, and that simplifying a map never changes its value."""

import itertools
import operator

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pyir
from pyir.dialects import affine, arith, func
from pyir.dialects.builtin import (
    AffineConstant,
    AffineDim,
    AffineExpr,
    AffineMap,
    AffineSymbol,
    FunctionType,
    IntegerSet,
    MemRefType,
    f32,
    index,
)
from pyir.ir import Builder


def function(*inputs):
    op = func.FuncOp("f", FunctionType(inputs, []))
    return op, Builder.before(op.add_entry_block().append(func.ReturnOp())), *op.arguments


def test_apply_inserts_nothing_for_a_known_result():
    op, builder, n = function(index)
    assert affine.apply(builder, lambda a, b: a * 2 + b, [3, 4]) == 10
    assert affine.apply(builder, lambda a, b: a + b - a, [5, n]) is n
    assert affine.apply(builder, AffineSymbol(0) * AffineSymbol(1), [n, 0]) == 0
    assert affine.minimum(builder, lambda a: (a, 7), [arith.constant(9, index)]) == 7
    assert affine.maximum(builder, lambda a: a, [n]) is n
    assert len(op.body.ops) == 1


def test_builders_compose_earlier_applications():
    op, builder, n = function(index)
    loop = affine.ForOp.build(builder, 0, n, 4)
    inside, i = Builder.at_start(loop.body.entry), loop.induction_variable
    left = affine.apply(inside, lambda stop, start: stop - start, [n, i])
    size = affine.minimum(inside, lambda tile, rest: (tile, rest), [4, left])
    op.verify()
    assert size.map is AffineMap.of(lambda i, n: (4, -i + n), symbol_count=1)
    assert size.inputs == (i, n)
    assert affine.apply(inside, operator.add, [left, i]) is n
    assert affine.is_dimension(left)
    assert not affine.is_symbol(left)


def test_apply_refuses_a_wrong_number_of_operands_or_results():
    _, builder, n = function(index)
    with pytest.raises(ValueError, match="needs 2 operands"):
        affine.apply(builder, AffineMap.identity(2), [n])
    with pytest.raises(ValueError, match="needs one result"):
        affine.apply(builder, AffineMap.identity(2), [n, n])


def test_regions_are_built_from_callbacks():
    op, builder, n, buffer = function(index, MemRefType(f32, [8]))
    is_positive = IntegerSet(1, 0, [AffineDim(0) - 1], [False])

    def body(inside, counters):
        x = inside(affine.LoadOp(buffer, AffineMap.identity(1), counters))
        negate, keep = (lambda _: arith.NegFOp(x)), (lambda _: x)
        return affine.IfOp.build(inside, is_positive, counters, negate, keep, [f32]).results

    affine.ParallelOp.build(builder, [0], [n], [2], body, [(arith.AtomicRMWKind.ADDF, f32)])
    op.verify()
    assert '= (0) to (symbol(%arg0)) step (2) reduce ("addf") -> (f32)' in str(op)


_SIZES = st.sampled_from([*map(AffineConstant, (1, 2, 3, 4, 8)), AffineSymbol(0)])
_SCALINGS = st.sampled_from([operator.mul, operator.floordiv, operator.mod, AffineExpr.ceildiv])
expressions = st.recursive(
    st.sampled_from([AffineDim(0), AffineDim(1)]) | _SIZES,
    lambda inner: (
        st.builds(operator.call, st.sampled_from([operator.add, operator.sub]), inner, inner)
        | st.builds(operator.call, _SCALINGS, inner, _SIZES)
    ),
    max_leaves=6,
)


@settings(max_examples=300)
@given(expressions)
def test_simplifying_keeps_the_value(expr):
    simplified = affine.simplify(expr)
    for *dims, symbol in itertools.product((-7, 0, 5), (-2, 3, 16), (1, 3, 4)):
        assert simplified.evaluate(dims, [symbol]) == expr.evaluate(dims, [symbol])


@given(expressions, st.integers(-4, 4), st.integers(1, 12), st.sampled_from([1, 2, 4]))
def test_simplifying_by_loop_ranges_keeps_the_value(expr, start, length, step):
    module = pyir.parse(
        f"""func.func @f(%m: memref<?xindex>, %n: index) {{
          affine.for %i = {start} to {start + length} step {step} {{
            affine.for %j = 0 to {step} {{
              %k = affine.apply {AffineMap(2, 1, [expr])}(%i, %j)[%n]
              affine.store %n, %m[%k] : memref<?xindex>
            }}
          }}
          return
        }}"""
    )
    pyir.run_pipeline(module, "canonicalize")
    [store] = module.walk(affine.StoreOp)
    inputs = [loop.induction_variable for loop in module.walk(affine.ForOp)] + [store.value]
    for point in itertools.product(range(start, start + length, step), range(step), (1, 3)):
        values = [point[inputs.index(operand)] for operand in store.indices]
        dims, symbols = values[: store.map.dim_count], values[store.map.dim_count :]
        assert store.map.evaluate(dims, symbols) == (expr.evaluate(point[:2], point[2:]),)
