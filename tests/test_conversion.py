"""Dialect conversion, on a lowering of tuples into their members."""

from __future__ import annotations

import pytest

import pyir
from pyir import Operation, UnregisteredOp
from pyir.conversion import ConversionTarget, TypeConverter, apply_conversion, retype
from pyir.dialects.arith import AddIOp, ExtSIOp, SubIOp, TruncIOp
from pyir.dialects.builtin import IntegerType, TupleType, UnrealizedConversionCastOp, i8, i32

flatten = TypeConverter()


@flatten
def members(type: TupleType):
    return flatten.convert_all(type.types)


def lower_tuple_ops(op: UnregisteredOp, rewriter):
    if op.name == "t.pack":
        return [rewriter.all_values(op.operands)]
    return rewriter.values(op.operands[0]) if op.name == "t.unpack" else None


def parse(text):
    return pyir.parse(text.replace("PAIR", "tuple<i32, tuple<>, f32>"), allow_unregistered=True)


def test_one_type_becomes_many_across_calls_loops_and_branches():
    module = parse("""
    func.func @f(%p: PAIR {a.b}, %n: index, %c: i1) -> PAIR {
      %q = scf.for %i = %n to %n step %n iter_args(%r = %p) -> PAIR {
        %s = func.call @f(%r, %i, %c) : (PAIR, index, i1) -> PAIR
        scf.yield %s : PAIR
      }
      cf.br ^first
    ^last(%t: PAIR):
      return %t : PAIR
    ^first:
      %a, %e, %b = "t.unpack"(%q) : (PAIR) -> (i32, tuple<>, f32)
      %u = "t.pack"(%a, %e, %b) : (i32, tuple<>, f32) -> PAIR
      cf.cond_br %c, ^last(%u : PAIR), ^last(%p : PAIR)
    }""")
    apply_conversion(module, ConversionTarget(types=flatten), [lower_tuple_ops, retype])
    assert module.is_equivalent(
        parse("""
    func.func @f(%p: i32 {a.b}, %pf: f32 {a.b}, %n: index, %c: i1) -> (i32, f32) {
      %q:2 = scf.for %i = %n to %n step %n iter_args(%r = %p, %rf = %pf) -> (i32, f32) {
        %s:2 = func.call @f(%r, %rf, %i, %c) : (i32, f32, index, i1) -> (i32, f32)
        scf.yield %s#0, %s#1 : i32, f32
      }
      cf.br ^first
    ^last(%t: i32, %tf: f32):
      return %t, %tf : i32, f32
    ^first:
      cf.cond_br %c, ^last(%q#0, %q#1 : i32, f32), ^last(%p, %pf : i32, f32)
    }""")
    )


BYTES = """func.func @f(%x: i8) -> i8 {
  %y = arith.addi %x, %x : i8
  %z = arith.addi %y, %x : i8
  return %z : i8
}"""


def widening(**target):
    def widen(type: IntegerType):
        return i32 if type is i8 else None

    types = TypeConverter(widen)
    result = ConversionTarget(types=types, **target)
    result.is_legal = lambda op: not (isinstance(op, AddIOp) and op.type is i8)
    return result


def names(module):
    return [op.name.partition(".")[2] for op in module.ops[0].body.walk()]


def test_casts_remain_only_at_the_edges_of_a_partial_conversion():
    module = parse(BYTES)
    apply_conversion(module, widening(), [retype])
    module.verify()
    casts = list(module.walk(UnrealizedConversionCastOp))
    assert {str(cast.result.type) for cast in casts} == {"i8", "i32"}
    first, second = module.walk(AddIOp)
    assert second.lhs is first


def test_materializations_replace_the_casts_that_remain():
    module, target = parse(BYTES), widening()

    @target.types.materialization
    def resize(builder, values, types):
        return [builder((ExtSIOp if types[0] is i32 else TruncIOp)(values[0], types[0]))]

    apply_conversion(module, target, [retype])
    pyir.run_pipeline(module, "cse")
    assert names(module) == ["extsi", "addi", "addi", "trunci", "return"]


def test_an_illegal_op_that_no_pattern_takes_is_an_error_at_that_op():
    with pytest.raises(pyir.DiagnosticError, match=r"2:8: error: failed to legalize .*addi"):
        apply_conversion(parse(BYTES), ConversionTarget(illegal=["arith"]), [])


def test_a_full_conversion_refuses_ops_of_unknown_legality():
    target = ConversionTarget(legal=["arith", "func.func"])
    apply_conversion(parse(BYTES), target, [])
    with pytest.raises(pyir.DiagnosticError, match=r"failed to legalize operation 'func\.return'"):
        apply_conversion(parse(BYTES), target, [], full=True)


def test_new_ops_are_legalized_too_and_a_cycle_is_named():
    def again(op: AddIOp | SubIOp) -> Operation:
        return (SubIOp if isinstance(op, AddIOp) else AddIOp)(op.lhs, op.rhs)

    module = parse(BYTES)
    apply_conversion(module, ConversionTarget(legal=[SubIOp], illegal=["arith"]), [again])
    assert names(module) == ["subi", "subi", "return"]
    with pytest.raises(pyir.DiagnosticError, match="the last: pattern 'again'"):
        apply_conversion(module, ConversionTarget(illegal=["arith"]), [again])


def test_reconciling_removes_round_trips_of_any_length():
    module = parse("""func.func @f(%x: i8) -> (i8, i64) {
      %a = builtin.unrealized_conversion_cast %x : i8 to i16
      %b:2 = builtin.unrealized_conversion_cast %a : i16 to i1, i1
      %c = builtin.unrealized_conversion_cast %b#0, %b#1 : i1, i1 to i8
      %d = builtin.unrealized_conversion_cast %c : i8 to i64
      return %c, %d : i8, i64
    }""")
    pyir.run_pipeline(module, "reconcile-unrealized-casts")
    assert names(module) == ["unrealized_conversion_cast", "return"]
