"""What programs compute, where they stop, and how Python calls and extends the interpreter."""

from __future__ import annotations

import re
import textwrap

import pytest

pytest.importorskip("ml_dtypes")

import numpy as np

import pyir
from pyir.dialects.builtin import IntegerType
from pyir.interpreter import (
    POISON,
    CannotRun,
    Interpreter,
    LimitExceeded,
    StepLimitExceeded,
    UndefinedBehaviour,
    linalg,
    run,
    runs,
    spell,
)
from pyir.ir import Op, Pure, Region, Terminator, Value, find_operation, registry


def module(body, type="", parameters="", before=""):
    """`%r` is returned. `%cN` is the index N, and `%iN` and `%fN` are N as i8 and as f32."""
    kinds = {"c": "{} : index", "i": "{} : i8", "f": "{}.0 : f32"}
    constants = [
        f"%{kind}{number} = arith.constant {kinds[kind].format(number)}"
        for kind, number in sorted(set(re.findall(r"%([cif])(\d+)\b", body)))
    ]
    end = f"return %r : {type}" if type else "return"
    head = f"func.func @main({parameters}) -> ({type}) {{"
    lines = [before, head, *constants, textwrap.dedent(body), end, "}"]
    return pyir.parse("\n".join(lines), allow_unregistered=True)


SQUARE = "%t = arith.constant dense<[[1, 2], [3, 4]]> : tensor<2x2xi8>\n"
TABLE = """memref.global @table : memref<2x3xi8> = dense<[[1, 2, 3], [4, 5, 6]]>
    memref.global constant @fixed : memref<i8> = dense<1>"""
GRID = "%m = memref.get_global @table : memref<2x3xi8>\n"
ALLOC = "%m = memref.alloc() : memref<2xi8>\n"
FREE = "memref.dealloc %m : memref<2xi8>\n"

# fmt: off
RESULTS = [
    ("-128", "i8", "%r = arith.addi %i127, %i1 : i8"),
    ("poison", "i8", "%r = arith.addi %i127, %i1 overflow<nsw> : i8"),
    ("poison", "i8", "%r = arith.subi %i0, %i1 overflow<nuw> : i8"),
    ("poison", "i8", "%r = arith.shli %i1, %i8 : i8"),
    ("poison", "i8", "%r = arith.divsi %i7, %i2 exact : i8"),
    ("poison", "i8", "%r = arith.fptosi %f128 : f32 to i8"),
    ("poison", "f32", "%r = arith.divf %f1, %f0 fastmath<ninf> : f32"),
    ("0.33333334", "f32", "%r = arith.divf %f1, %f3 : f32"),
    ("0.125", "f32", "%n = arith.subi %i0, %i3 : i8\n%r = math.fpowi %f2, %n : f32, i8"),
    ("12.0", "f64", "%r = arith.scaling_extf %f3, %f4 : f32, f32 to f64"),
    ("0.75", "f16", "%r = arith.scaling_truncf %f3, %f4 : f32, f32 to f16"),
    ("1", "i8", """%p = ub.poison : i8
        %yes = arith.constant true
        %r = arith.select %yes, %i1, %p : i8"""),
    ("255", "ui8", """%n = arith.subi %i0, %i1 : i8
        %r = builtin.unrealized_conversion_cast %n : i8 to ui8"""),
    ("5", "i8", """%o = builtin.unrealized_conversion_cast %i5 : i8 to !other.box
        %r = builtin.unrealized_conversion_cast %o : !other.box to i8"""),
    ("7", "i8", """cf.switch %i2 : i8, [default: ^end(%i1 : i8), 2: ^end(%i7 : i8)]
        ^end(%r: i8):"""),
    ("16", "i8", """%r = scf.while (%x = %i1) : (i8) -> i8 {
          %more = arith.cmpi slt, %x, %i9 : i8
          scf.condition(%more) %x : i8
        } do { ^bb0(%y: i8):
          %z = arith.addi %y, %y : i8
          scf.yield %z : i8
        }"""),
    ("-106", "i8", """%r = scf.for unsigned %n = %i100 to %i200 step %i50
            iter_args(%x = %i0) -> i8 : i8 { scf.yield %n : i8 }"""),
    ("3", "i8", """%r = scf.index_switch %c2 -> i8
        case 2 { scf.yield %i3 : i8 } default { scf.yield %i4 : i8 }"""),
    ("7", "index", """%r = scf.parallel (%n) = (%c0) to (%c4) step (%c1) init (%c1) -> index {
          scf.reduce(%n : index) { ^bb0(%a: index, %b: index):
            %s = arith.addi %a, %b : index
            scf.reduce.return %s : index
          }
        }"""),
    ("[[3, 4], [1, 2]]", "tensor<2x2xi8>", SQUARE + """
        %r = scf.forall (%n) in (2) shared_outs(%o = %t) -> tensor<2x2xi8> {
          %k = affine.apply affine_map<(n) -> (1 - n)>(%n)
          %row = tensor.extract_slice %t[%k, 0] [1, 2] [1, 1] : tensor<2x2xi8> to tensor<2xi8>
          scf.forall.in_parallel {
            tensor.parallel_insert_slice %row into %o[%n, 0] [1, 2] [1, 1]
                : tensor<2xi8> into tensor<2x2xi8>
          }
        }"""),
    ("21", "i8", GRID + """%r = affine.parallel (%x, %y) = (0, 0) to (2, 3) reduce ("addi") -> i8 {
          %v = affine.load %m[%x, %y] : memref<2x3xi8>
          affine.yield %v : i8
        }"""),
    ("2", "i8", """%r = affine.if affine_set<(n) : (n - 4 >= 0)>(%c3) -> i8 {
        affine.yield %i1 : i8 } else { affine.yield %i2 : i8 }"""),
    ("35", "index", """%d:2 = affine.delinearize_index %c23 into (6) : index, index
        %r = affine.linearize_index [%d#0, %d#1] by (10) : index"""),
    ("[5, 6]", "vector<2xi8>",
        GRID + "%r = affine.vector_load %m[1, 1] : memref<2x3xi8>, vector<2xi8>"),
    ("[poison, 3]", "memref<2xi8>",
        "%r = memref.alloc() : memref<2xi8>\nmemref.store %i3, %r[%c1] : memref<2xi8>"),
    ("[4, 6]", "memref<2xi8, strided<[2], offset: 3>>", GRID + """
        %r = memref.subview %m[1, 0] [1, 2] [1, 2]
            : memref<2x3xi8> to memref<2xi8, strided<[2], offset: 3>>"""),
    ("[[1, 4], [2, 5], [3, 6]]", "memref<3x2xi8, strided<[1, 3]>>", GRID + """
        %r = memref.transpose %m (a, b) -> (b, a)
            : memref<2x3xi8> to memref<3x2xi8, strided<[1, 3]>>"""),
    ("[1027, 1541]", "memref<2xi16>", GRID + """
        %flat = memref.collapse_shape %m [[0, 1]] : memref<2x3xi8> into memref<6xi8>
        %r = memref.view %flat[%c2][] : memref<6xi8> to memref<2xi16>"""),
    ("[1, 2, poison]", "memref<3xi8>", ALLOC + GRID.replace("%m", "%g") + """
        %tag = memref.alloc() : memref<i32>
        memref.dma_start %g[%c0, %c0], %m[%c0], %c2, %tag[]
            : memref<2x3xi8>, memref<2xi8>, memref<i32>
        %r = memref.realloc %m : memref<2xi8> to memref<3xi8>"""),
    ("8", "i8", GRID + """
        %old = memref.atomic_rmw muli %i3, %m[%c0, %c1] : (i8, memref<2x3xi8>) -> i8
        %new = memref.load %m[%c0, %c1] : memref<2x3xi8>
        %r = arith.addi %old, %new : i8"""),
    ("[poison, [1, 2]]", "tensor<2xvector<2xi7>>", """%e = tensor.empty() : tensor<2xvector<2xi7>>
        %v = arith.constant dense<[1, 2]> : vector<2xi7>
        %r = tensor.insert %v into %e[%c1] : tensor<2xvector<2xi7>>"""),
    ("[[9, 1, 2], [9, 3, 4]]", "tensor<2x3xi8>", SQUARE + """
        %r = tensor.pad %t low[0, 1] high[0, 0] {
        ^bb0(%x: index, %y: index): tensor.yield %i9 : i8 } : tensor<2x2xi8> to tensor<2x3xi8>"""),
    ("[[0, 0], [0, 1], [0, 2]]", "tensor<3x2xindex>", """%r = tensor.generate {
        ^bb0(%x: index, %y: index):
          %p = arith.muli %x, %y : index
          tensor.yield %p : index
        } : tensor<3x2xindex>"""),
    ("[[2, 4]]", "tensor<1x2xi8>", SQUARE + """%at = arith.constant dense<[[1]]> : tensor<1x1xindex>
        %r = tensor.gather %t[%at] gather_dims([1])
            : (tensor<2x2xi8>, tensor<1x1xindex>) -> tensor<1x2xi8>"""),
    ("[[1, 7], [3, 8]]", "tensor<2x2xi8>", SQUARE + """
        %at = arith.constant dense<[[1]]> : tensor<1x1xindex>
        %new = tensor.from_elements %i7, %i8 : tensor<1x2xi8>
        %r = tensor.scatter %new into %t[%at] scatter_dims([1]) unique
            : (tensor<1x2xi8>, tensor<2x2xi8>, tensor<1x1xindex>) -> tensor<2x2xi8>"""),
    ("[1, 2, 3, 4, poison]", "tensor<5xi8>", SQUARE + """%e = tensor.empty() : tensor<1xi8>
        %flat = tensor.collapse_shape %t [[0, 1]] : tensor<2x2xi8> into tensor<4xi8>
        %r = tensor.concat dim(0) %flat, %e : (tensor<4xi8>, tensor<1xi8>) -> tensor<5xi8>"""),
    ("[[8, 12], [18, 26]]", "tensor<2x2xi8>", SQUARE + """%r = linalg.matmul
        ins(%t, %t : tensor<2x2xi8>, tensor<2x2xi8>)
        outs(%t : tensor<2x2xi8>) -> tensor<2x2xi8>"""),
    # The loop writes in place, but not into the tensor that it starts from.
    ("[[0, 2], [-4, 4]]", "tensor<2x2xi8>", SQUARE + """
        %u = tensor.insert %i5 into %t[%c1, %c0] : tensor<2x2xi8>
        %w = scf.for %n = %c0 to %c2 step %c1 iter_args(%x = %u) -> tensor<2x2xi8> {
          %y = tensor.insert %i1 into %x[%n, %c0] : tensor<2x2xi8>
          scf.yield %y : tensor<2x2xi8>
        }
        %d = arith.subi %w, %u : tensor<2x2xi8>
        %row = tensor.extract_slice %t[0, 1] [2, 1] [1, 1] : tensor<2x2xi8> to tensor<2xi8>
        %r = tensor.insert_slice %row into %d[0, 1] [2, 1] [1, 1]
            : tensor<2xi8> into tensor<2x2xi8>"""),
]

UNDEFINED = [
    ("arith.remui", "divides by zero", "%r = arith.remui %i1, %i0 : i8"),
    ("arith.divsi", "smallest integer by -1", "%r = arith.divsi %i128, %i255 : i8"),
    ("arith.divui", "by poison", "%p = ub.poison : i8\n%r = arith.divui %i1, %p : i8"),
    ("scf.if", "condition is poison", "%p = ub.poison : i1\nscf.if %p {}"),
    ("cf.cond_br", "condition is poison", "%p = ub.poison : i1\ncf.cond_br %p, ^a, ^a\n^a:"),
    ("ub.unreachable", "reached", "ub.unreachable\n^after:"),
    ("scf.for", "step", "%s = arith.subi %c1, %c1 : index\nscf.for %n = %c0 to %c1 step %s {}"),
    ("affine.apply", "not positive", """%p = ub.poison : index
        affine.apply affine_map<(a)[b] -> (a floordiv b)>(%p)[%c0]"""),
    ("affine.apply", "overflows", """%n = arith.constant 0x4000000000000000 : index
        affine.apply affine_map<(a) -> ((a * 2) floordiv 3)>(%n)"""),
    ("affine.delinearize_index", "overflows", """
        affine.delinearize_index %c1 into (4611686018427387904, 4) : index, index, index"""),
    ("affine.linearize_index", "overflows", """%n = arith.constant 0x4000000000000000 : index
        affine.linearize_index [%n, %c0] by (2) : index"""),
    ("memref.load", r"\[2\] is out of bounds", ALLOC + "memref.load %m[%c2] : memref<2xi8>"),
    ("memref.load", "freed", ALLOC + FREE + "memref.load %m[%c0] : memref<2xi8>"),
    ("memref.dealloc", "already been freed", ALLOC + FREE + FREE),
    ("memref.dealloc", "stack", "%m = memref.alloca() : memref<2xi8>\n" + FREE),
    ("memref.load", "freed", """%m = memref.alloca_scope -> memref<i8> {
          %a = memref.alloca() : memref<i8>
          memref.alloca_scope.return %a : memref<i8>
        }
        memref.load %m[] : memref<i8>"""),
    ("memref.store", "constant", """%m = memref.get_global @fixed : memref<i8>
        memref.store %i1, %m[] : memref<i8>"""),
    ("memref.load", "allocation", ALLOC + """%v = memref.reinterpret_cast %m
            to offset: [0], sizes: [4], strides: [1] : memref<2xi8> to memref<4xi8>
        memref.load %v[%c3] : memref<4xi8>"""),
    ("memref.cast", "does not fit", """%m = memref.alloc(%c3) : memref<?xi8>
        memref.cast %m : memref<?xi8> to memref<2xi8>"""),
    ("tensor.extract", "out of bounds", SQUARE + "tensor.extract %t[%c0, %c2] : tensor<2x2xi8>"),
    ("arith.addi", "shapes", """%a = tensor.splat %i1[%c1] : tensor<?xi8>
        %b = tensor.splat %i1[%c2] : tensor<?xi8>
        arith.addi %a, %b : tensor<?xi8>"""),
    ("arith.divsi", "divides by zero", SQUARE + """linalg.map ins(%t : tensor<2x2xi8>)
        outs(%t : tensor<2x2xi8>) (%x: i8, %old: i8) {
          %q = arith.divsi %x, %i0 : i8
          linalg.yield %q : i8
        }"""),
]
# fmt: on


@pytest.mark.parametrize(("expected", "type", "body"), RESULTS, ids=range(len(RESULTS)))
def test_results(expected, type, body):
    interpreter = Interpreter(module(body, type, before=TABLE))
    (result,) = interpreter.invoke(interpreter.function(), [])
    assert spell(result, pyir.parse_type(type)).replace("[poison, poison]", "poison") == expected


@pytest.mark.parametrize(("name", "message", "body"), UNDEFINED, ids=range(len(UNDEFINED)))
def test_undefined_behaviour_is_reported_at_its_op(name, message, body):
    with pytest.raises(UndefinedBehaviour, match=message) as caught:
        run(module(body, before=TABLE))
    assert caught.value.op.name == name
    assert name in caught.value.diagnostics[0].position.text


def test_every_op_has_a_rule():
    from pyir.interpreter.rules import prepares

    dialects = ("func", "arith", "math", "ub", "cf", "scf", "affine", "memref", "tensor", "linalg")
    for dialect in dialects:
        find_operation(f"{dialect}.any")
    classes = [cls for name, cls in registry.operations.items() if name.startswith(dialects)]
    needed = [cls for cls in classes if not issubclass(cls, Terminator | pyir.Symbol)]
    assert len(needed) > 150
    assert [cls.name for cls in needed if not prepares.find(object.__new__(cls))] == []


STRUCTURED = {
    "product": ("(i, k)", "(k, j)", "(i, j)", "arith.mulf", "arith.addf"),
    "transposed": ("(k, i)", "(j)", "(j, i)", "arith.subf", "arith.maximumf"),
    "window": ("(i floordiv 2 + k mod 3, j)", "(k, i)", "(i, j)", "arith.mulf", "arith.addf"),
    "total": ("(i, k)", "(j, k)", "()", "arith.mulf", "arith.addf"),
    "recurrence": ("(i, k)", "(k, j)", "(i, j)", "arith.addf", "arith.subf"),
    "parallel": ("(i, k)", "(k, j)", "(k, j, i)", "arith.divf", "arith.minnumf"),
}


@pytest.mark.parametrize("size", [5, 17])
@pytest.mark.parametrize("name", STRUCTURED)
def test_structured_ops_give_on_arrays_what_they_give_in_loops(name, size, monkeypatch):
    *maps, first, second = STRUCTURED[name]
    shapes = [(size,) * (each.count(",") + (each != "()")) for each in maps]
    a, b, c = (f"tensor<{'?x' * len(shape)}f32>" for shape in shapes)
    kinds = [f'"{"parallel" if loop in maps[2] else "reduction"}"' for loop in "ijk"]
    program = module(
        f"""%r = linalg.generic {{
          indexing_maps = [{", ".join(f"affine_map<(i, j, k) -> {each}>" for each in maps)}],
          iterator_types = [{", ".join(kinds)}]
        }} ins(%a, %b : {a}, {b}) outs(%c : {c}) {{ ^bb0(%x: f32, %y: f32, %z: f32):
          %k = linalg.index 2 : index
          %n = arith.index_cast %k : index to i32
          %w = arith.sitofp %n : i32 to f32
          %u = arith.addf %x, %w : f32
          %p = {first} %u, %y : f32
          %s = {second} %z, %p : f32
          linalg.yield %s : f32
        }} -> {c}""",
        c,
        f"%a: {a}, %b: {b}, %c: {c}",
    )
    rng = np.random.default_rng(size)
    arrays = [rng.normal(size=shape) for shape in shapes]
    if shapes[2]:
        arrays[0] = np.ma.masked_equal(arrays[0], arrays[0][1, 2])
    on_arrays = run(program, "main", *arrays)
    monkeypatch.setattr(linalg.Arrays, "suits", lambda op: False)
    assert on_arrays.tolist() == run(program, "main", *arrays).tolist()


SCALE = """%v = memref.load %a[%c0] : memref<?xf32>
    %w = arith.addf %v, %f1 : f32
    memref.store %w, %a[%c0] : memref<?xf32>
    %r = memref.load %b[%c0] : memref<?xf32>"""


def test_memrefs_are_updated_in_place_and_may_alias():
    program = module(SCALE, "f32", "%a: memref<?xf32>, %b: memref<?xf32>")
    array = np.array([1, 5], np.float32)
    assert run(program, "main", array, [7]) == 7
    assert run(program, "main", array, array) == 3
    assert array.tolist() == [3, 5]
    with pytest.raises(ValueError, match="overlap"):
        run(program, "main", array, array[:1])


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ((), TypeError, "given 0 arguments"),
        (([1.5, 2],), TypeError, "1.5 is not an integer"),
        (([1, 300],), ValueError, "300 is out of range"),
        (([1, 2, 3],), ValueError, r"its shape is \[3\]"),
    ],
)
def test_arguments_must_fit(arguments, error, message):
    with pytest.raises(error, match=message):
        run(module("", parameters="%a: tensor<2xi8>"), "main", *arguments)


def test_poison_comes_back_masked():
    program = module("%r = arith.shli %a, %a : tensor<2xi8>", "tensor<2xi8>", "%a: tensor<2xi8>")
    assert run(program, "main", [1, 9]).tolist() == [2, None]
    assert run(module("%r = ub.poison : i8", "i8")) is POISON


def test_globals_last_from_call_to_call():
    update = "%r = memref.atomic_rmw addi %i1, %m[%c0, %c0] : (i8, memref<2x3xi8>) -> i8"
    count = Interpreter(module(GRID + update, "i8", before=TABLE))["main"]
    assert [count(), count()] == [1, 2]


def test_the_hook_stands_in_for_declarations_and_unregistered_ops():
    body = '%x = call @next(%i1) : (i8) -> i8\n%r = "other.next"(%x) : (i8) -> i8'
    program, calls = module(body, "i8", before="func.func private @next(i8) -> i8"), []

    def hook(op, name, operands):
        calls.append((name, *operands))
        return [operands[0] + 1]

    assert run(program, external=hook) == 3
    assert calls == [("@next", 1), ("other.next", 2)]
    with pytest.raises(CannotRun, match="@next has no body"):
        run(program)


def test_limits():
    with pytest.raises(StepLimitExceeded, match="100 steps"):
        run(module("cf.br ^a\n^a: cf.br ^a\n^b:"), max_steps=100)
    with pytest.raises(LimitExceeded, match="bytes"):
        run(module("memref.alloc(%c9999999999999) : memref<?xf32>"))
    nest = "scf.execute_region {\n" * 30 + "func.call @main() : () -> ()" + "\nscf.yield }" * 30
    for body in ("call @main() : () -> ()", nest):
        with pytest.raises(LimitExceeded, match="nested"):
            run(module(body))


def test_a_dialect_gives_its_ops_a_meaning():
    with registry.temporary_definitions():

        class TwiceOp(Op[IntegerType], Pure, name="running.twice"):
            input: Value[IntegerType]
            type: IntegerType
            body: Region

        class YieldOp(Terminator, name="running.yield"):
            value: Value

        body = """%r = "running.twice"(%a) ({ ^bb0(%x: i8):
              %y = arith.muli %x, %x : i8
              "running.yield"(%y) : (i8) -> ()
            }) : (i8) -> i8"""
        program = module(body, "i8", "%a: i8")
        with pytest.raises(CannotRun, match=r"running\.twice"):
            run(program, "main", 3)

        @runs(TwiceOp)
        def twice(op, input, *, frame):
            return frame.run(op.body, frame.run(op.body, [input]))[0] + 256

        assert run(program, "main", 3) == 81
