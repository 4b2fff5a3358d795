"""Building scf ops from Python, trip counts, and canonicalization beside mlir-opt."""

import random
import re
import shutil
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

import pyir
from pyir.dialects import arith, func, scf, tensor
from pyir.dialects.builtin import FunctionType, IntegerType, TensorType, f32, i1, index
from pyir.ir import Builder


def function(*inputs):
    op = func.FuncOp("f", FunctionType(inputs, []))
    return op, Builder.before(op.add_entry_block().append(func.ReturnOp())), *op.arguments


def test_for_is_built_from_a_callback():
    op, builder, n, x = function(index, f32)
    loop = scf.ForOp.build(builder, 0, n, 2, [x], lambda _, i, carried: arith.AddFOp(*carried, x))
    op.verify()
    assert loop.result_types == (f32,)
    assert loop.yielded[0].operands == (*loop.iter_args, x)
    assert "scf.for %arg2 = %c0 to %arg0 step %c2 iter_args(%arg3 = %arg1)" in str(op)


def test_branches_are_built_from_callbacks():
    op, builder, c, n, x = function(i1, index, f32)
    choice = scf.IfOp.build(builder, c, lambda _: arith.NegFOp(x), lambda _: x, [f32])
    switch = scf.IndexSwitchOp.build(builder, n, {3: lambda _: choice.result}, lambda _: x, [f32])
    scf.ExecuteRegionOp.build(builder, lambda _: switch.results, [f32])
    assert scf.IfOp.build(builder, c).else_region.is_empty
    op.verify()
    assert switch.region_for(3).entry.terminator.operands == choice.results
    assert switch.region_for(4) is switch.default_region


def test_while_is_built_from_callbacks():
    op, builder, n = function(index)
    loop = scf.WhileOp.build(
        builder,
        [n],
        lambda _, values: arith.CmpIOp(arith.CmpIPredicate.SLT, values[0], n),
        lambda _, values: arith.AddIOp(values[0], n),
    )
    op.verify()
    assert list(loop.condition_op.values) == loop.before.arguments
    assert loop.yield_op.values[0].name == "arith.addi"


def test_parallel_loops_are_built_from_callbacks():
    op, builder, x, part, whole = function(f32, TensorType(f32, [1]), TensorType(f32, [4]))
    add = x, lambda _, a, b: arith.AddFOp(a, b)
    total = scf.ParallelOp.build(builder, [0], [4], [1], lambda _, i: arith.NegFOp(x), [add])

    def write(_, counters, outputs):
        return [tensor.ParallelInsertSliceOp.of(part, outputs[0], counters, [1])]

    threads = scf.ForallOp.build(builder, [0], [4], [1], [whole], write)
    op.verify()
    assert total.reduce_op.values[0].name == "arith.negf"
    assert threads.is_normalized
    assert [each.updated_output for each in threads.combining_ops] == threads.output_args


@given(st.data(), st.integers(2, 8), st.booleans())
def test_trip_count_counts_the_range(data, width, is_unsigned):
    least = 0 if is_unsigned else -(2 ** (width - 1))
    most = least + 2**width - 1
    numbers = [data.draw(st.integers(low, most)) for low in (least, least, 1)]
    bounds = [arith.constant(number, IntegerType(width)) for number in numbers]
    assert scf.trip_count(*bounds, is_unsigned) == len(range(*numbers))


class RandomNest:
    """Fills a function with loops and branches whose bounds and conditions often coincide."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.function, builder, *scope = function(index, index, i1, i1)
        self.numbers = [scope[0], *(builder(arith.constant(n, index)) for n in (0, 1, 2, 5))]
        self.fill(builder, [builder(arith.constant(True, i1)), *scope], [], 0)

    def pick(self, scope, types):
        return [self.random.choice([v for v in scope if v.type is type][-4:]) for type in types]

    def fill(self, builder, scope, yielded, depth):
        scope = list(scope)
        for _ in range(self.random.randrange(4) if depth else 3):
            scope += self.add_op(builder, scope, depth + 1).results
        if not depth:
            builder(func.CallOp("use", self.pick(scope, [index, i1])))
        return self.pick(scope, yielded)

    def add_op(self, builder, scope, depth):
        types = self.random.choices([index, index, i1], k=self.random.randrange(3))
        x, y, condition = self.pick(scope, [index, index, i1])
        lower, upper = self.random.choices(self.numbers, k=2)

        def branch(inside):
            return self.fill(inside, scope, types, depth)

        def body(inside, arguments, yielded=types):
            return self.fill(inside, [*scope, *arguments], yielded, depth)

        def test(inside, arguments):
            more, *forwarded = body(inside, arguments, [i1, *types])
            return scf.ConditionOp(more, forwarded)

        match self.random.randrange(10 if depth < 3 else 3):
            case 0:
                return builder(func.CallOp("use", [x, condition]))
            case 1:
                return builder(arith.CmpIOp(arith.CmpIPredicate.SLT, x, y))
            case 2:
                return builder(arith.MulIOp(x, y))
            case 3:
                inits, step = self.pick(scope, types), self.numbers[3]
                return scf.ForOp.build(
                    builder, lower, upper, step, inits, lambda b, i, rest: body(b, [i, *rest])
                )
            case 4:
                return scf.WhileOp.build(builder, self.pick(scope, types), test, body)
            case 5:
                return scf.IndexSwitchOp.build(builder, lower, {1: branch}, branch, types)
            case 6:
                return scf.ParallelOp.build(builder, [lower], [upper], [1], lambda *a: body(*a, []))
            case _:
                return scf.IfOp.build(builder, condition, branch, branch, types)


def without_constants(text):
    """Constants may stand in any order."""
    return re.sub(r".*arith\.constant.*\n", "", text).strip()


@pytest.mark.skipif(not shutil.which("mlir-opt-22"), reason="needs mlir-opt-22")
def test_random_nests_canonicalize_as_in_mlir():
    functions = [str(RandomNest(seed).function).replace("@f", f"@f{seed}") for seed in range(80)]
    text = "\n".join(["func.func private @use(index, i1)", *functions])
    expected = subprocess.check_output(["mlir-opt-22", "--canonicalize"], input=text, text=True)
    module = pyir.parse(text, keep_names=False)
    pyir.run_pipeline(module, "canonicalize")
    assert without_constants(str(module)) == without_constants(expected)
