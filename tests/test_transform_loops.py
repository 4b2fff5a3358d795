"""Tiling, unrolling and outlining: against mlir-opt, and against what the loops compute."""

import itertools
import operator

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from transform_scripts import assert_same_as_mlir_opt, needs_mlir_opt, script

import pyir
from pyir.dialects import affine, func, linalg, scf, tensor, transform
from pyir.ir import Loop, VerifyError


def wrapped(number, width, is_unsigned=False):
    least = 0 if is_unsigned else -(1 << width - 1)
    return (number - least) % (1 << width) + least


class Machine:
    """Runs counted loops over integers, and records the operands of each `test.visit`."""

    def __init__(self, function, *arguments):
        self.values, self.visits = {}, []
        self.returned = self.run(function.body.entry, arguments)

    def run(self, block, arguments):
        self.values.update(zip(block.arguments, arguments))
        for op in block.ops[:-1]:
            self.values.update(zip(op.results, self.evaluate(op, *self.read(op.operands))))
        return self.read(block.terminator.operands)

    def read(self, values):
        return [self.values[value] for value in values]

    def apply(self, map, operands):
        inputs = self.read(operands)
        return map.evaluate(inputs[: map.dim_count], inputs[map.dim_count :])

    def evaluate(self, op, *inputs):
        if isinstance(op, Loop):
            if isinstance(op, scf.ForOp):
                trips = range(*(wrapped(n, op.step.type.width, op.is_unsigned) for n in inputs[:3]))
            else:
                bounds = max(self.apply(*op.lower_bound)), min(self.apply(*op.upper_bound))
                trips = range(*bounds, op.step)
            carried = self.read(op.inits)
            for counter in trips:
                carried = self.run(op.body.entry, [counter, *carried])
            return carried
        if isinstance(op, affine.ApplyOp):
            return self.apply(op.map, op.operands)
        name = op.name.partition(".")[2]
        if name == "constant":
            return [op.scalar]
        if name == "select":
            return [inputs[1] if inputs[0] else inputs[2]]
        is_unsigned = name.endswith("ui") or (name == "cmpi" and op.predicate.name == "ULT")
        numbers = [wrapped(n, op.operands[0].type.width, is_unsigned) for n in inputs]
        if name == "visit":
            self.visits.append(numbers)
            return []
        return [ARITHMETIC[name](*numbers)]


ARITHMETIC = {
    "addi": operator.add,
    "subi": operator.sub,
    "muli": operator.mul,
    "divui": operator.floordiv,
    "remui": operator.mod,
    "cmpi": operator.lt,
    "ceildivui": lambda a, b: -(-a // b),
    "remsi": lambda a, b: abs(a) % b * (-1 if a < 0 else 1),
}


def assert_unrolling_keeps_the_visits(text, factor, *arguments):
    [function] = pyir.parse(text, allow_unregistered=True).ops
    before = Machine(function, *arguments).visits
    transform.unroll(next(function.walk(Loop)), factor)
    function.verify()
    assert Machine(function, *arguments).visits == before


@settings(max_examples=300)
@given(
    bounds=st.tuples(st.integers(-128, 100), st.integers(-128, 100), st.integers(1, 7)),
    are_constant=st.tuples(*[st.booleans()] * 3),
    type=st.sampled_from(["index", "i8"]),
    factor=st.integers(1, 5),
    is_unsigned=st.booleans(),
)
def test_unrolling_scf_for_keeps_its_trips(bounds, are_constant, type, factor, is_unsigned):
    if is_unsigned:
        bounds = bounds[0] + 128, bounds[1] + 128, bounds[2]
    constants = [f"%c{at} = arith.constant {bound} : {type}" for at, bound in enumerate(bounds)]
    lower, upper, step = (f"%{'c' if known else 'a'}{at}" for at, known in enumerate(are_constant))
    text = f"""func.func @f(%a0: {type}, %a1: {type}, %a2: {type}) {{ {" ".join(constants)}
      %r:2 = scf.for {"unsigned" * is_unsigned} %i = {lower} to {upper} step {step}
          iter_args(%x = %a0, %y = %a1) -> ({type}, {type}) : {type} {{
        "test.visit"(%i) : ({type}) -> ()
        %sum = arith.addi %x, %i : {type}
        scf.yield %y, %sum : {type}, {type}
      }}
      "test.visit"(%r#0, %r#1) : ({type}, {type}) -> ()
      return }}"""
    assert_unrolling_keeps_the_visits(text, factor, *bounds)


@given(
    lower=st.integers(-9, 9),
    upper=st.integers(-9, 30),
    bounds=st.sampled_from(["%lower to %upper", "0 to %upper", "%lower to #ahead()[%lower]"]),
    step=st.integers(1, 3),
    factor=st.integers(1, 4),
)
def test_unrolling_affine_for_keeps_its_trips(lower, upper, bounds, step, factor):
    text = f"""#ahead = affine_map<()[s] -> (s + 13)>
    func.func @f(%lower: index, %upper: index) {{
      %r = affine.for %i = {bounds} step {step} iter_args(%x = %lower) -> index {{
        %sum = arith.addi %x, %i : index
        "test.visit"(%sum) : (index) -> ()
        affine.yield %sum : index
      }}
      "test.visit"(%r) : (index) -> ()
      return }}"""
    assert_unrolling_keeps_the_visits(text, factor, lower, upper)


@needs_mlir_opt
@pytest.mark.parametrize("factor", [1, 2, 4])
@pytest.mark.parametrize(
    "loop",
    [
        "scf.for %i = %c0 to %c9 step %c2",
        "scf.for %i = %c9 to %c2 step %c1",
        "scf.for %i = %c2 to %n step %c1",
        "affine.for %i = 0 to 9 step 2",
        "affine.for %i = 0 to 3",
        "affine.for %i = 0 to affine_map<()[s] -> (s * 4)>()[%n]",
    ],
)
def test_unrolling_is_that_of_mlir_opt(loop, factor):
    dialect = loop.partition(".")[0]
    constants = "; ".join(f"%c{n} = arith.constant {n} : index" for n in (0, 1, 2, 9))
    payload = f"""func.func @f(%n: index) -> index {{ {constants}
      %r = {loop} iter_args(%x = %n) -> index {{
        %sum = arith.addi %x, %i : index; {dialect}.yield %sum : index }}
      return %r : index }}"""
    steps = f"%loop = MATCH({dialect}.for); transform.loop.unroll %loop {{factor = {factor}}} : OP"
    assert_same_as_mlir_opt(script(payload, steps))


def generic(*maps, body="linalg.yield %x : f32", arguments="%x: f32, %y: f32"):
    listed = ", ".join(f"affine_map<(i, j) -> ({each})>" for each in maps)
    head = (
        f'linalg.generic {{indexing_maps = [{listed}], iterator_types = ["parallel", "parallel"]}}'
    )
    return f"{head} OPERANDS {{ ^bb0({arguments}): {body} }} RESULT"


INDEXED = """%i = linalg.index 1 : index; %n = arith.index_cast %i : index to i32
  %v = arith.sitofp %n : i32 to f32; linalg.yield %v : f32"""
STRUCTURED = [
    ("linalg.matmul OPERANDS RESULT", ["6x5", "5x8", "6x8"]),
    ("linalg.batch_matmul OPERANDS RESULT", ["2x6x5", "2x5x8", "2x6x8"]),
    ("linalg.matvec OPERANDS RESULT", ["6x5", "5", "6"]),
    ("linalg.copy OPERANDS RESULT", ["6x5", "6x5"]),
    ("linalg.transpose OPERANDS permutation = [1, 0]", ["6x5", "5x6"]),
    ("linalg.broadcast OPERANDS dimensions = [1]", ["6", "6x5"]),
    ("linalg.reduce { arith.addf } OPERANDS dimensions = [0]", ["6x5", "5"]),
    ("linalg.map { math.exp } OPERANDS", ["6x5", "6x5"]),
    (generic("2 * i + j + 1, 3", "i, j"), ["16x4", "6x5"]),
    (generic("i floordiv 2, j", "i, j", body=INDEXED), ["3x5", "6x5"]),
]


def function_of(op, shapes, container="tensor", is_dynamic=False):
    sizes = [["?" if is_dynamic else n for n in shape.split("x")] for shape in shapes]
    types = [f"{container}<{'x'.join(each)}xf32>" for each in sizes]
    names = [f"%a{at}" for at in range(len(types))]
    operands = (
        f"ins({', '.join(names[:-1])} : {', '.join(types[:-1])}) outs({names[-1]} : {types[-1]})"
    )
    op = op.replace("OPERANDS", operands).replace(
        "RESULT", f"-> {types[-1]}" * (container == "tensor")
    )
    parameters = ", ".join(f"{name}: {type}" for name, type in zip(names, types))
    return f"func.func @f({parameters}) {{ {op}; return }}".replace("; ", "\n")


@needs_mlir_opt
@pytest.mark.parametrize(("op", "shapes"), STRUCTURED, ids=lambda each: str(each)[:20])
@pytest.mark.parametrize(
    ("container", "is_dynamic"), [("tensor", False), ("tensor", True), ("memref", True)]
)
def test_tiling_and_generalizing_are_those_of_mlir_opt(op, shapes, container, is_dynamic):
    steps = """%op = transform.structured.match interface{LinalgOp} in %root : (OP) -> OP
      %size = transform.param.constant 3 -> I64
      %outer:3 = transform.structured.tile_using_for %op tile_sizes [4, %size] interchange = [1, 0]
        : (OP, I64) -> (OP, OP, OP)
      %inner:2 = transform.structured.tile_using_for %outer#0 tile_sizes [0, 1] : (OP) -> (OP, OP)
      %generic = transform.structured.generalize %inner#0 : (OP) -> OP"""
    assert_same_as_mlir_opt(script(function_of(op, shapes, container, is_dynamic), steps))


@pytest.mark.parametrize(
    ("subscript", "sizes", "interchange", "message"),
    [
        ("5 - i", [2], [], "not slices"),
        ("i floordiv 2", [3], [], "not slices"),
        ("i mod 4", [3], [], "not slices"),
        ("i", [-1], [], "negative"),
        ("i", [1, 1, 1], [], "too many"),
        ("i", [1], [1, 1], "no permutation"),
    ],
)
def test_tiling_that_would_be_wrong_changes_nothing(subscript, sizes, interchange, message):
    module = pyir.parse(function_of(generic(subscript, "i, j"), ["6", "6x5"]))
    before = str(module)
    with pytest.raises(VerifyError, match=message):
        transform.tile(next(module.walk(linalg.GenericOp)), sizes, interchange)
    assert str(module) == before


@pytest.mark.parametrize(("subscript", "sizes"), [("5 - i", [0, 2]), ("i mod 4", [4])])
def test_a_subscript_that_no_tile_shifts_takes_its_whole_operand(subscript, sizes):
    module = pyir.parse(function_of(generic(subscript, "i, j"), ["6", "6x5"]))
    tiled, _ = transform.tile(next(module.walk(linalg.GenericOp)), sizes)
    module.verify()
    assert tiled.inputs[0] is module.ops[0].arguments[0]


@pytest.mark.parametrize(("low", "high", "size"), [*itertools.product([0, 3], [0, 4], [1, 2, 5])])
def test_tiles_of_a_pad_hold_each_element_once(low, high, size):
    module = pyir.parse(f"""func.func @f(%source: tensor<5xf32>, %fill: f32) {{
      tensor.pad %source low[{low}] high[{high}] {{ ^bb0(%i: index): tensor.yield %fill : f32 }}
        : tensor<5xf32> to tensor<{low + 5 + high}xf32>
      return }}""")
    pad, [loop] = transform.tile(next(module.walk(tensor.PadOp)), [size])
    module.verify()

    def at(entry, offset):
        if isinstance(entry, int) or entry is loop.induction_variable:
            return entry if isinstance(entry, int) else offset
        inputs = [at(operand, offset) for operand in entry.operands]
        results = entry.map.evaluate(inputs[: entry.map.dim_count], inputs[entry.map.dim_count :])
        return (max if isinstance(entry, affine.MaxOp) else min)(results)

    elements = []
    for offset in range(0, low + 5 + high, size):
        entries = pad.low[0], pad.source.offsets[0], pad.source.sizes[0], pad.high[0]
        before, start, length, after = (at(entry, offset) for entry in entries)
        piece = [None] * before + list(range(start, start + length)) + [None] * after
        elements += piece if length else [None] * min(size, low + 5 + high - offset)
    assert elements == [None] * low + list(range(5)) + [None] * high


NESTED_LOOPS = """func.func @f(%n: index, %x: f32) -> f32 {
  %c0 = arith.constant 0 : index; %c1 = arith.constant 1 : index
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%a = %x) -> f32 {
    scf.for %j = %c0 to %i step %c1 { "test.visit"(%a, %j) : (f32, index) -> () }
    scf.yield %a : f32 }
  return %r : f32 }""".replace("; ", "\n")


@needs_mlir_opt
def test_outlining_is_that_of_mlir_opt():
    steps = """%loops = MATCH(scf.for)
      %made:2 = transform.loop.outline %loops {func_name = "g"} : (OP) -> (OP, OP); SHOW(%made#1)"""
    assert_same_as_mlir_opt(script(NESTED_LOOPS, steps))


def test_outlining_avoids_a_name_that_is_taken():
    module = pyir.parse(NESTED_LOOPS, allow_unregistered=True)
    function, call = transform.outline(next(module.walk(scf.ForOp)), "f")
    module.verify()
    assert [each.sym_name for each in module.walk(func.FuncOp)] == ["f_0", "f"]
    assert call.resolve_callee() is function
