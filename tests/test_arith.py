"""The Python API of arith, math and cf."""

import math

import pytest

import pyir
from pyir.dialects import arith, cf
from pyir.dialects import math as math_dialect
from pyir.dialects.arith import CmpFPredicate, CmpIPredicate
from pyir.dialects.builtin import (
    DenseElementsAttr,
    IntegerAttr,
    MemRefType,
    SparseElementsAttr,
    TensorType,
    ValueSemantics,
    VectorType,
    f16,
    f32,
    f64,
    i1,
    i8,
    i32,
    i64,
    index,
)
from pyir.ir import Block, VerifyError
from pyir.numeric import F32
from pyir.rewrite import fold_op
from pyir.rewrite.constants import map_elements


class TileType(ValueSemantics, name="test_arith.tile"): ...


def placed(op):
    Block().append(op).verify()
    return op


@pytest.mark.parametrize(
    ("number", "type", "text"),
    [
        (200, i8, "-56 : i8"),
        (-1, i1, "true"),
        (2**64 + 3, index, "3 : index"),
        (2049, f16, "2.048000e+03 : f16"),
        (-0.0, f32, "-0.000000e+00 : f32"),
        (math.inf, f32, "0x7F800000 : f32"),
        (257, VectorType(i8, [4]), "dense<1> : vector<4xi8>"),
    ],
)
def test_constant_fits_a_number_to_a_type_or_value(number, type, text):
    made = arith.constant(number, like=type)
    assert str(made.value) == text
    assert arith.constant(number, like=made).value is made.value


def test_ops_keep_a_users_container():
    x, n = Block([TileType(f32, [4]), TileType(i32, [4])]).arguments
    mask = placed(arith.CmpFOp(CmpFPredicate.OLT, x, math_dialect.ExpOp(x)))
    assert mask.type is TileType(i1, [4])
    assert placed(math_dialect.IsNaNOp(x)).type is mask.type
    assert placed(arith.AddUIExtendedOp(n, n)).overflow.type is mask.type
    assert placed(arith.SelectOp(mask, n, n)).type is n.type
    placed(arith.SIToFPOp(n, TileType(f64, [4])))
    with pytest.raises(VerifyError, match="same shape and base type"):
        placed(arith.SIToFPOp(n, VectorType(f64, [4])))


def test_constants_fold_in_a_users_container():
    tile = TileType(i8, [2])
    left = arith.ConstantOp(DenseElementsAttr([100, -3], tile))
    [total] = fold_op(placed(arith.AddIOp(left, arith.constant(100, like=tile))))
    assert total.value is DenseElementsAttr([-56, 97], tile)


def test_memrefs_are_not_values():
    [buffer] = Block([MemRefType(f32, [4])]).arguments
    with pytest.raises(VerifyError, match="operand 'lhs' must be"):
        placed(arith.AddFOp(buffer, buffer))


def test_a_splat_is_computed_once_whatever_its_size():
    huge, calls = TensorType(i32, [10**6, 10**6]), []
    operands = [DenseElementsAttr(6, huge), IntegerAttr(7, i32)]
    product = map_elements(lambda a, b: calls.append(a) or a * b, operands, huge)
    assert product is DenseElementsAttr(42, huge)
    assert calls == [6]


def test_mapping_reads_sparse_elements_and_gives_up_on_none():
    row = TensorType(i32, [3])
    indices = DenseElementsAttr([[1]], TensorType(i64, [1, 1]))
    sparse = SparseElementsAttr(indices, DenseElementsAttr([5], TensorType(i32, [1])), row)
    assert map_elements(lambda a: a + 1, [sparse], row).tolist() == [1, 6, 1]
    assert map_elements(lambda a: a or None, [sparse], row) is None


@pytest.mark.parametrize("predicate", CmpIPredicate)
def test_predicates_invert_and_swap(predicate):
    for a in range(-2, 2):
        for b in range(-2, 2):
            assert predicate.inverted.holds(a, b, 2) != predicate.holds(a, b, 2)
            assert predicate.swapped.holds(b, a, 2) == predicate.holds(a, b, 2)


@pytest.mark.parametrize(
    ("kind", "safe_divisors"),
    [
        *((kind, [2, -1]) for kind in (arith.DivUIOp, arith.CeilDivUIOp, arith.RemUIOp)),
        *((kind, [2]) for kind in (arith.DivSIOp, arith.CeilDivSIOp, arith.FloorDivSIOp)),
        (arith.RemSIOp, [2, -1]),
    ],
)
def test_only_divisions_that_cannot_trap_are_speculatable(kind, safe_divisors):
    [x] = Block([VectorType(i8, [2])]).arguments
    assert not kind(x, x).is_speculatable()
    for divisor in (2, 0, -1):
        lanes = arith.ConstantOp(DenseElementsAttr([3, divisor], x.type))
        assert kind(x, lanes).is_speculatable() == (divisor in safe_divisors)


def test_ops_that_never_fold_still_evaluate():
    [x] = Block([f32]).arguments
    two, three, nine = map(F32.round, (2, 3, 9))
    assert math_dialect.FmaOp(x, x, x).evaluate(two, three, nine) == 15
    assert math_dialect.ClampFOp(x, x, x).evaluate(nine, two, three) == 3
    assert math_dialect.SincosOp(x).evaluate(F32.zero) == (0, 1)


def test_a_switch_is_built_from_plain_numbers():
    [flag] = Block([i8]).arguments
    default, other = Block(), Block([i8])
    switch = cf.SwitchOp(flag, default, (), cf.case_values([255], i8), [other], [[flag]])
    assert list(switch.case_values) == [-1]
    assert list(switch.successor_operands(1)) == [flag]


@pytest.mark.parametrize("type", ["i64", "i128"])
def test_wide_switch_cases_read_back(type):
    module = pyir.parse(f"""
        func.func @f(%flag: {type}) {{
          cf.switch %flag : {type}, [default: ^end, -1: ^end]
        ^end:
          return
        }}""")
    [switch] = pyir.parse(str(module)).walk(cf.SwitchOp)
    assert list(switch.case_values) == [-1]
