"""Blocks, uses, cloning, symbols and dominance, on ops of no particular dialect."""

import gc
import sys
import weakref

import pytest
from hypothesis import given
from hypothesis import strategies as st

import pyir
from pyir import Block, Builder, Dominance, ErasedError, Listener, Region, UnregisteredOp
from pyir.dialects.builtin import DenseElementsAttr, StringAttr, TensorType, i8, i32
from pyir.dialects.func import CallOp, FuncOp

Any = UnregisteredOp.named("t.any")


def parse(text):
    return pyir.parse(text, allow_unregistered=True)


def value(*inputs):
    return Any(inputs, [i32])


def test_uses_are_recorded_only_while_an_op_is_in_a_block():
    block = Block([i32])
    [x] = block.arguments
    op = value(x, x)
    assert not x.users
    block.append(op)
    assert [(use.operation, use.position) for use in x.uses] == [(op, 0), (op, 1)]
    op.detach()
    assert not x.users


def test_insertion_brings_along_new_producers_in_order():
    first = value()
    second = value(first.result)
    last = Any([second.result, first.result])
    assert Block(ops=[last]).ops == [first, second, last]


def test_an_erased_op_says_so():
    op = Block().append(value())
    op.erase()
    assert op.is_erased and op.name == "t.any"
    with pytest.raises(ErasedError, match=r"erased t\.any"):
        _ = op.operands


def test_a_used_op_cannot_be_erased():
    producer = value()
    Block(ops=[Any([producer.result])])
    with pytest.raises(pyir.VerifyError, match="still uses it"):
        producer.erase()


@pytest.mark.parametrize("count", [3, 200])
def test_replacing_values_in_long_operand_and_user_lists(count):
    block = Block([i32] * count + [i32])
    *old, new = block.arguments
    wide = block.append(Any([*old, *old]))
    narrow = [block.append(Any([old[0]])) for _ in range(count)]
    narrow[1].erase()
    for each in old:
        each.replace_all_uses_with(new)
    assert wide.operands == (new,) * (2 * count) and narrow[0].operands == (new,)
    assert len(new.users) == 3 * count - 1 and not any(each.users for each in old)
    assert wide.clone().operands == wide.operands


@given(st.lists(st.integers(0, 1000), max_size=150))
def test_order_queries_follow_insertions(places):
    block = Block(ops=[Any(), Any()])
    for place in places:
        ops = block.ops
        anchor = ops[-1] if place % 2 else ops[place % len(ops)]
        assert block.insert(Any(), before=anchor).is_before(anchor)
    ops = block.ops
    assert all(a.is_before(b) and not b.is_before(a) for a, b in zip(ops, ops[1:], strict=False))  # noqa: RUF007


@given(st.lists(st.lists(st.integers(1, 8), max_size=3), min_size=9, max_size=9))
def test_dominance_is_what_removing_a_block_cuts_off(edges):
    blocks = [Block() for _ in edges]
    Region(*blocks)
    for block, targets in zip(blocks, edges):
        block.append(Any(targets=[blocks[i] for i in targets]))

    def reached(without):
        found, pending = set(), [0]
        while pending:
            if (node := pending.pop()) != without and node not in found:
                found.add(node)
                pending += edges[node]
        return found

    dominance = Dominance()
    for a in reached(None):
        for b in reached(None):
            assert dominance.dominates(blocks[a], blocks[b]) == (b not in reached(a))


LOOP = """
func.func @f(%x: i32) {
  "t.br"()[^late] : () -> ()
^early:
  "t.nest"() ({ "t.use"(%y, %x) : (i32, i32) -> () }) {k = 1} : () -> ()
  return
^late:
  %y = "t.make"() : () -> i32
  "t.br"()[^early] : () -> ()
}"""


def test_a_clone_is_equivalent_and_independent():
    module = parse(LOOP)
    copy = module.clone()
    copy.verify()
    assert copy.is_equivalent(module) and str(copy) == str(module)
    next(op for op in copy.walk() if op.name == "t.nest").attributes["k"] = StringAttr("other")
    assert not copy.is_equivalent(module) and "other" not in str(module)


def test_walk_orders_and_skips_what_is_erased():
    module = parse('"t.a"() ({ "t.b"() : () -> () }) : () -> ()\n"t.c"() : () -> ()')
    assert [op.name for op in module.walk(post_order=True)][:3] == ["t.b", "t.a", "t.c"]
    met = []
    for op in module.body.walk():
        met.append(op.name)
        op.erase()
    assert met == ["t.a", "t.c"]


def test_symbol_lookup_follows_changes():
    module = parse("func.func private @a()\nmodule @m { func.func private @b() }")
    function = module.lookup("a")
    assert module.lookup(pyir.SymbolRefAttr("m", ["b"])).sym_name == "b"
    function.update(sym_name="c")
    assert module.lookup("a") is None and module.lookup("c") is function
    assert module.unused_name("c") == "c_0"
    function.erase()
    assert module.lookup("c") is None


def test_new_ops_take_the_location_of_the_op_they_stand_by():
    module = parse('func.func @f() {\n  return loc("model.py":7:1)\n}')
    function = next(module.walk(FuncOp))
    call = Builder.before(function.body.entry.terminator)(CallOp.to(function))
    assert str(call.location) == 'loc("model.py":7:1)'


def test_listeners_hear_changes_only_within_their_block():
    class Log(Listener, list):
        def inserted(self, op):
            self.append(("+", op.name))

        def removing(self, op):
            self.append(("-", op.name))

    block = Block()
    with Log() as log:
        block.append(Any()).replace_with(UnregisteredOp.named("t.new")())
    block.append(Any())
    assert log == [("+", "t.any"), ("+", "t.new"), ("-", "t.any")]


def test_interning_does_not_keep_weights_alive():
    module = parse('"t.w"() {w = dense<[1, 2, 3, 5]> : tensor<4xi8>} : () -> ()')
    str(module)
    weights = weakref.ref(DenseElementsAttr([1, 2, 3, 5], TensorType(i8, [4])))
    assert weights() is module.ops[0].attributes["w"]
    del module
    gc.collect()
    assert weights() is None


def test_interpreter_settings_are_restored_after_an_error():
    before = gc.isenabled(), sys.getrecursionlimit()
    with pytest.raises(pyir.DiagnosticError):
        parse("nonsense")
    assert (gc.isenabled(), sys.getrecursionlimit()) == before


def test_invalid_ir_prints_in_the_generic_form():
    module = parse("func.func @f(%x: i32) -> i32 { return %x : i32 }")
    module.ops[0].body.entry.terminator.update(values=[])
    assert '"func.return"() : () -> ()' in str(module)
