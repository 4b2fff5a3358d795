"""The greedy driver, with patterns written as a user would."""

import pytest

import pyir
from pyir import Const, DiagnosticError, Listener, Operation, Patterns, Rewriter, Value
from pyir.dialects.arith import AddIOp, ExtSIOp, MulIOp, ShLIOp, SubIOp, constant
from pyir.dialects.builtin import i64
from pyir.dialects.func import ReturnOp
from pyir.dialects.scf import ExecuteRegionOp


def function(body):
    text = f"func.func @f(%x: i32, %y: i32, %c: i1) -> i32 {{\n{body}\n}}"
    return pyir.parse(text, allow_unregistered=True)


def names(module):
    return [op.name for op in module.ops[0].body.walk()]


def double_by_shifting(op: MulIOp) -> Value | None:
    match op.lhs, op.rhs:
        case x, Const(2):
            return ShLIOp(x, constant(1, like=op))
        case _:
            return None


def test_constants_move_right_and_new_ops_are_inserted_with_the_old_location():
    module = function(
        '%two = arith.constant 2 : i32\n%r = arith.muli %two, %x : i32 loc("m.py":3:4)\n'
        "return %r : i32"
    )
    assert Patterns(double_by_shifting).apply(module)
    assert names(module) == ["arith.constant", "arith.shli", "func.return"]
    assert str(next(module.walk(ShLIOp)).location) == 'loc("m.py":3:4)'
    assert not Patterns(double_by_shifting).apply(module)


def test_a_rewriter_moves_regions():
    def unwrap(op: ExecuteRegionOp, rewriter: Rewriter):
        return rewriter.inline(op.regions[0].entry)

    module = function(
        "%r = scf.execute_region -> i32 { %s = arith.subi %x, %y : i32  scf.yield %s : i32 }\n"
        "return %r : i32"
    )
    pyir.apply_patterns(module, [unwrap])
    assert names(module) == ["arith.subi", "func.return"]


def test_a_change_in_place_is_noticed_without_being_announced():
    def return_first_argument(op: ReturnOp):
        if op.values[0].producer:
            op.update(values=op.parent.arguments[:1])

    module = function("%r = arith.subi %x, %y : i32\nreturn %r : i32")
    assert pyir.apply_patterns(module, [return_first_argument])
    assert names(module) == ["func.return"]


def test_unreachable_blocks_and_dead_cycles_go():
    module = function(
        "cf.br ^loop(%x : i32)\n^loop(%i: i32):\n%next = arith.addi %i, %y : i32\n"
        '"t.effect"() : () -> ()\ncf.cond_br %c, ^loop(%next : i32), ^done\n'
        "^never:\ncf.br ^done\n^done:\nreturn %x : i32"
    )
    pyir.apply_patterns(module, [])
    assert names(module) == ["cf.br", "t.effect", "cf.cond_br", "func.return"]


def to_sub(op: AddIOp):
    return SubIOp(op.lhs, op.rhs)


def to_add(op: SubIOp):
    return AddIOp(op.lhs, op.rhs)


def widen(op: AddIOp):
    return ExtSIOp(op.lhs, i64)


def mix_widths(op: AddIOp):
    return SubIOp(op.lhs, ExtSIOp(op.rhs, i64))


def use_too_early(op: AddIOp, rewriter: Rewriter):
    late = pyir.Builder.after(op)(SubIOp(op.lhs, op.rhs))
    return rewriter(MulIOp(late, late))


def answer(op: AddIOp):
    return 42


@pytest.mark.parametrize(
    ("patterns", "message"),
    [
        ([to_sub, to_add], "still being rewritten"),
        ([widen], "which 'i64' cannot replace"),
        ([mix_widths], "left the IR invalid"),
        ([use_too_early], "does not dominate"),
        ([answer], "cannot be replaced by 42"),
    ],
)
def test_a_faulty_pattern_is_named(patterns, message):
    module = function("%r = arith.addi %x, %y : i32\nreturn %r : i32")
    with pytest.raises(DiagnosticError, match=message) as caught:
        pyir.apply_patterns(module, patterns)
    assert all(f"'{each.__name__}' ({__file__}:" in str(caught.value) for each in patterns)


def test_a_listener_sees_each_rewrite_and_may_forbid_one():
    class Gate(Listener, list):
        def allows_rewrite(self, rewrite, op: Operation):
            return rewrite.name != "to_add"

        def rewritten(self, rewrite):
            self.append(rewrite.name)

    with Gate() as seen:
        module = function("%r = arith.addi %x, %y : i32\nreturn %r : i32")
        pyir.apply_patterns(module, [to_sub, to_add])
    assert seen == ["to_sub"]
