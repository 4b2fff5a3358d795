"""Tracing functions, control flow, memory and users' types, and what mistakes are told."""

import json
import re
import runpy
import shutil
import subprocess
import sys
import threading
from pathlib import Path
from typing import Annotated

import pytest

import pyir
from pyir import Block, Op, Pure, Region, Type, Value
from pyir.dialects import arith, memref, scf
from pyir.dialects.builtin import ElemT, IntegerType, TensorType, ValueSemantics, f32, f64, i8, i32
from pyir.frontend import (
    F16,
    F32,
    F64,
    I8,
    I32,
    I64,
    U8,
    U64,
    Bool,
    Index,
    MemRef,
    Numeric,
    Tensor,
    Traced,
    TraceError,
    Vector,
    alloc,
    alloca,
    dealloc,
    emit,
    for_range,
    if_else,
    math,
    module_of,
    select,
    trace,
    type_of,
    when,
    while_loop,
)

np = pytest.importorskip("numpy")

ROOT = Path(__file__).parent.parent


class TileType(ValueSemantics[ElemT], name="traced.tile"): ...


class MoneyType(Type, name="traced.money"): ...


class CentsOp(Op[MoneyType], Pure, name="traced.cents"):
    cents: int


class PayOp(Op[MoneyType], Pure, name="traced.pay"):
    lhs: Value[MoneyType]
    rhs: Value[MoneyType]


class ScaleOp(Op[MoneyType], Pure, name="traced.scale"):
    money: Value[MoneyType]
    factor: Value


class Money(Numeric[MoneyType]):
    operators = {"+": PayOp}

    @classmethod
    def constant(cls, number, type):
        return CentsOp(round(number * 100))

    def __rmul__(self, factor):
        return emit(ScaleOp(self, F64(factor)))


def op_names(function):
    return [op.name for op in function.module().ops[-1].body.ops[:-1]]


def marked(position):
    """The source line from the caret on."""
    return position.text[position.column - 1 :]


@pytest.mark.parametrize(
    "type, name",
    [
        (I8, "arith.addi"),
        (i8, "arith.addi"),
        (Index, "arith.addi"),
        (IntegerType(7), "arith.addi"),
        (F64, "arith.addf"),
        (TensorType(f32, [2]), "stablehlo.add"),
        (Annotated[Vector[F32], 4], "arith.addf"),
        (TileType(i32, [4, 4]), "arith.addi"),
        (Money, "traced.pay"),
    ],
)
def test_the_type_chooses_the_op(type, name):
    @trace
    def add(a: type, b: type) -> type:
        return a + b

    assert op_names(add) == [name]


@pytest.mark.parametrize(
    "annotation, spelling",
    [
        (int, "i64"),
        (float, "f64"),
        (bool, "i1"),
        (U8, "ui8"),
        (MemRef[F32], "memref<?xf32>"),
        (Annotated[MemRef[int], 4, None], "memref<4x?xi64>"),
        (Annotated[Tensor[F32], ()], "tensor<f32>"),
        (Annotated[Traced, f64], "f64"),
        (Annotated[MemRef[F32], "memref<4xf32, 1>"], "memref<4xf32, 1>"),
    ],
)
def test_spellings(annotation, spelling):
    assert str(type_of(annotation)) == spelling


def test_annotations_as_text_see_local_names():
    size = 3

    @trace
    def first(xs: "Annotated[MemRef[I32], size]") -> "I32":
        return xs[0]

    assert "(%xs: memref<3xi32>) -> i32" in str(first) and size


def test_any_python_name_prints_and_reads_back():
    @trace
    def größe(länge: I32, _: I32, arg0: I32):
        return länge + _ + arg0

    assert pyir.parse(str(größe)).is_equivalent(größe.module())


@trace
def is_even(n: I32) -> Bool:
    return if_else(n == 0, lambda: True, lambda: is_odd(n - 1))


@trace
def is_odd(n: I32) -> Bool:
    return if_else(n == 0, lambda: False, lambda: is_even(n - 1))


def test_mutual_recursion():
    assert [is_even(n) for n in range(4)] == [True, False, True, False]
    visibility = {op.sym_name: op.sym_visibility for op in is_even.module().ops}
    assert visibility == {"is_even": None, "is_odd": "private"}
    assert [op.sym_visibility for op in module_of(is_even, is_odd).ops] == [None, None]


def test_calls_take_keywords_defaults_and_numbers():
    @trace
    def split(a: I32, *, by: I32 = 10) -> tuple[I32, I32]:
        return divmod(a, by)

    @trace
    def caller(a: I32):
        return *split(a), *split(by=a, a=100)

    assert caller(a=42) == (4, 2, 2, 16)
    assert len(caller.module().ops) == 2


def test_functions_of_one_name_stay_apart():
    def adder(n):
        @trace
        def add(x: I32):
            return x + n

        return add

    @trace
    def add(x: I32):
        return adder(1)(adder(10)(x))

    assert add(0) == 11
    assert sorted(op.sym_name for op in add.module().ops) == ["add", "add_1", "add_2"]


def test_each_module_is_new():
    is_even.module().ops[0].erase()
    assert len(is_even.module().ops) == 2


def test_arguments_out_of_range_are_refused():
    @trace
    def both(signed: I8, unsigned: U8):
        return signed, unsigned

    assert both(-1, 255) == (-1, 255)
    for arguments in [(200, 0), (0, -1)]:
        with pytest.raises(ValueError, match="out of range"):
            both(*arguments)


@pytest.mark.parametrize(
    "type, bounds",
    [
        *((Index, b) for b in [(5,), (2, 9), (9, 2), (1, 10, 3), (9, -3, -4), (0, 5, -1)]),
        *((I8, b) for b in [(-100, 127, 50), (127, -128, -100), (-3, 3)]),
        *((U8, b) for b in [(120, 140), (0, 255, 100), (250, 0, -100)]),
        (U64, (2**64 - 9, 2**64 - 1, 3)),
    ],
)
def test_for_range_counts_as_range_does(type, bounds):
    def digits(*bounds):
        @for_range(*bounds, carry=(0, 0))
        def last(i, count, total):
            return count + 1, (total * 31 + I64(i % 97)) % 10007

        return last

    @trace
    def constant_step():
        return digits(*map(type, bounds[:2]), *bounds[2:])

    @trace
    def traced_step():
        return digits(*map(type, bounds))

    total = 0
    for i in range(*bounds):
        total = (total * 31 + i % 97) % 10007
    assert constant_step() == (len(range(*bounds)), total)
    if type is not U8 or min(bounds) >= 0:
        assert traced_step() == constant_step()


def test_while_loop():
    @trace
    def gcd(a: U8, b: U8):
        @while_loop(lambda a, b: b != 0, carry=(a, b))
        def last(a, b):
            return b, a % b

        return last[0]

    assert gcd(250, 200) == 50


def test_a_sort_in_place():
    @trace
    def sort(xs: MemRef[U8]) -> None:
        @for_range(xs.shape[0])
        def _(end):
            @for_range(end, 0, -1)
            def _(i):
                @when(xs[i - 1] > xs[i])
                def _():
                    xs[i - 1], xs[i] = xs[i], xs[i - 1]

    xs = np.array([200, 3, 255, 0, 128], np.uint8)
    assert sort(xs) is None
    assert xs.tolist() == [0, 3, 128, 200, 255]


def test_branches_run_only_when_taken():
    @trace
    def safe(a: I32, b: I32):
        return if_else(b == 0, lambda: (0, a), lambda: (a // b, -1))

    assert (safe(7, 0), safe(7, 2)) == ((0, 7), (3, -1))


def test_allocation():
    @trace
    def squares(n: I32) -> I32:
        table, total = alloc(I32, n, 2), alloca(I32)
        table[...], total[()] = 1, 0

        @for_range(n)
        def _(i):
            table[i, 1] = i * i
            total[()] += sum(table[i])

        last = table[-1, -1]
        dealloc(table)
        return total[()] + last * len(table[0])

    assert squares(4) == 14 + 4 + 9 * 2


@pytest.mark.parametrize("size", [6, None])
@pytest.mark.parametrize("start, stop", [(1, 4), (-4, -1), (2, 99), (-99, 3), (4, 2)])
@pytest.mark.parametrize("bound", [int, Index])
def test_slices_clamp_as_in_python(size, start, stop, bound):
    @trace
    def clear(xs: Annotated[MemRef[I32], size]):
        xs[bound(start) : bound(stop) : 2] = 0

    xs, expected = np.ones(6, np.int32), np.ones(6, np.int32)
    expected[start:stop:2] = 0
    clear(xs)
    assert xs.tolist() == expected.tolist()


def test_overlapping_slices_copy_as_in_python():
    @trace
    def shift(xs: MemRef[I32]):
        xs[1:] = xs[:-1]

    shift(xs := np.arange(4, dtype=np.int32))
    assert xs.tolist() == [0, 0, 1, 2]


def test_a_static_shape_passes_as_a_dynamic_one():
    @trace
    def last(xs: MemRef[F32]):
        return xs[-1]

    @trace
    def caller(xs: Annotated[MemRef[F32], 3]):
        return last(xs)

    assert caller([1, 2, 3]) == 3


def test_any_op_can_be_emitted():
    @trace
    def ops(a: I8, cell: Annotated[MemRef[I8], ()]):
        low, high = emit(arith.MulSIExtendedOp(a, arith.AddIOp(a, a)))
        assert emit(memref.StoreOp(high, cell)) is None
        inside = emit(scf.ExecuteRegionOp(Region(Block(ops=[scf.YieldOp([low])])), [i8]))
        return inside + arith.MaxSIOp(a, low), U8(arith.SubIOp(low, a)), cell[()]

    assert ops(20, np.zeros((), np.int8)) == (64, 12, 3)
    module = ops.module()
    pyir.run_pipeline(module, "canonicalize")
    assert "execute_region" not in str(module)


def test_a_users_type_has_constants_and_operators():
    @trace
    def bill(price: Money, count: F64) -> Money:
        return 0.5 + count * price

    scale, cents, pay, _ = bill.module().ops[0].body.ops
    assert (cents.cents, pay.lhs, pay.rhs) == (50, cents, scale)
    assert marked(scale.position) == "count * price"


def test_locations_point_at_the_expression():
    @trace
    def located(é: F32) -> F32:
        return é - math.sqrt(é)

    function = located.module().ops[0]
    root, difference, _ = function.body.ops
    assert marked(function.position).startswith("def located")
    assert marked(difference.position) == "é - math.sqrt(é)"
    assert marked(root.position) == "math.sqrt(é)"
    line = located.python.__code__.co_firstlineno + 2
    assert root.location is pyir.FileLineColLoc(__file__, line, len("        return é - ") + 2)


def test_code_without_a_file_still_has_lines():
    names = {"trace": trace, "I32": I32}
    exec("@trace\ndef f(x: I32):\n    return x * x", names)
    assert str(names["f"].module().ops[0].body.ops[0].position) == "<string>:3:12"


def test_errors_of_a_run_show_the_python_line():
    @trace
    def divide(a: I32, b: I32):
        return a // b

    with pytest.raises(pyir.DiagnosticError) as caught:
        divide(1, 0)
    assert marked(caught.value.diagnostics[0].position) == "a // b"


def leak_from_loop(i, x, m, t):
    leaked = []
    for_range(3)(lambda k: leaked.append(k + 1))
    return leaked[0] * 2


def capture(i, x, m, t):
    return trace(lambda: x + 1)()


def python_if(i, x, m, t):
    if i > 0:
        return i


@pytest.mark.parametrize(
    "body, message, place",
    [
        (python_if, "write if_else", "i > 0"),
        (lambda i, x, m, t: (i > 0) and (x > 0), "& | ~ for 'and'", "i > 0) and"),
        (lambda i, x, m, t: max(i, 0), "minimum and maximum", "max("),
        (lambda i, x, m, t: range(i), "for_range for range", "range("),
        (lambda i, x, m, t: int(i), "I64(x) for int()", "int("),
        (lambda i, x, m, t: float(x), "F64(x) for float()", "float("),
        (lambda i, x, m, t: len(m), "x.shape[0]", "len("),
        (lambda i, x, m, t: i + x, "mixed types 'i8' and 'f32'", "i + x"),
        (lambda i, x, m, t: i + U8(i), "mixed types 'i8' and 'ui8'", "i + U8"),
        (lambda i, x, m, t: t * i, "mixed types 'f32' and 'i8'", "t * i"),
        (lambda i, x, m, t: t * np.ones(2), "mixed types 'f32' and 'f64'", "t * np"),
        (lambda i, x, m, t: i + 1 + 1.0, "mixed types: 1.0 is no 'i8'", "i + 1 +"),
        (lambda i, x, m, t: 128 + i, "128 is out of range for 'i8'", "128"),
        (lambda i, x, m, t: U8(i) < -1, "-1 is out of range for 'ui8'", "U8(i) <"),
        (lambda i, x, m, t: F16(x) * 1e5, "out of range for 'f16'", "F16(x) *"),
        (lambda i, x, m, t: x * 10**400, "out of range for 'f32'", "x * 10"),
        (lambda i, x, m, t: i + "1", "'1' cannot be a constant", "i + "),
        (lambda i, x, m, t: x << 1, "'f32' has no operator '<<'", "x << 1"),
        (lambda i, x, m, t: (i > 0) + (i > 1), "'i1' has no operator '+'", "(i > 0) +"),
        (lambda i, x, m, t: math.sin(i), "'i8' has no operator 'sin'", "math.sin"),
        (lambda i, x, m, t: m == m, "has no operator '=='", "m == m"),
        (lambda i, x, m, t: i**-1, "negative power", "i**-1"),
        (lambda i, x, m, t: m[x], "must be an integer", "m[x]"),
        (lambda i, x, m, t: m[0, 0], "too many subscripts", "m[0, 0]"),
        (lambda i, x, m, t: t[2], "index 2 is out of range", "t[2]"),
        (lambda i, x, m, t: t + Tensor(np.ones(3, "f")), "do not broadcast", "t + T"),
        (lambda i, x, m, t: t @ np.ones(3, "f"), "inner sizes differ", "t @"),
        (lambda i, x, m, t: t.reshape(3), "'stablehlo.reshape' op", "t.reshape"),
        (lambda i, x, m, t: F32(t), "expected 'f32'", "F32(t)"),
        (lambda i, x, m, t: select(i, x, x), "must be 'i1'", "select("),
        (lambda i, x, m, t: emit(arith.AddIOp(x, x)), "'arith.addi' op operand", "emit("),
        (lambda i, x, m, t: emit(arith.AddIOp(i, 1)), "needs values, not 1", "emit("),
        (lambda i, x, m, t: TensorType(f32, [-5]), "invalid dimension", "TensorType("),
        (lambda i, x, m, t: is_even(i), "expected 'i32', but this is 'i8'", "is_even("),
        (lambda i, x, m, t: is_even(), "missing a required argument", "is_even("),
        (lambda i, x, m, t: for_range(x)(print), "needs integers", "for_range("),
        (lambda i, x, m, t: for_range(0, 1, 0)(print), "cannot be zero", "for_range("),
        (lambda i, x, m, t: for_range(3, carry=x)(lambda k, y: k), "expected 'f32'", "k)"),
        (lambda i, x, m, t: for_range(3, carry=x)(lambda k, y: None), "return 1 value", "None"),
        (lambda i, x, m, t: while_loop(i > 0), "must be a function", "while_loop("),
        (lambda i, x, m, t: if_else(i > 0, i, i), "must be a function", "if_else("),
        (lambda i, x, m, t: if_else(i, print, print), "must be one 'i1'", "if_else("),
        (lambda i, x, m, t: if_else(i > 0, lambda: i, lambda: x), "expected 'i8'", "x)"),
        (lambda i, x, m, t: if_else(i > 0, lambda: i, lambda: ()), "1 value, not 0", "())"),
        (leak_from_loop, "outside the loop or branch", "leaked[0] * 2"),
        (capture, "outside the trace", "x + 1"),
    ],
)
def test_mistakes(body, message, place):
    @trace
    def wrong(i: I8, x: F32, m: MemRef[F32], t: Annotated[Tensor[F32], 2]):
        return body(i, x, m, t)

    with pytest.raises(pyir.DiagnosticError) as caught:
        wrong.module()
    assert message in caught.value.message
    position = caught.value.diagnostics[0].position
    assert marked(position).removeprefix("if ").lstrip("(").startswith(place.lstrip("("))
    assert is_even(2)


def test_a_value_cannot_outlive_its_trace():
    kept = []

    @trace
    def keep(x: I32):
        kept.append(x)
        return kept[0]

    keep.module()
    with pytest.raises(TraceError, match="outside the trace"):
        keep.module()
    with pytest.raises(TraceError, match="outside the trace"):
        kept[0] + kept[0]


def test_mistakes_in_signatures():
    with pytest.raises(TraceError, match=r"'x' needs an annotation.*\n.*trace\(lambda x"):
        trace(lambda x: x)
    with pytest.raises(TraceError, match="Tensor does not name one type"):

        @trace
        def vague(x: Tensor): ...

    @trace
    def forever(x: I32):
        return forever(x)

    with pytest.raises(TraceError, match="needs a return annotation"):
        forever.module()


def test_endless_inlining_is_refused():
    def countdown(n):
        return if_else(n == 0, lambda: n, lambda: countdown(n - 1))

    with pytest.raises(TraceError, match="a function that calls itself needs @trace"):
        trace(lambda: countdown(I32(3))).module()


def test_the_example_runs_and_mlir_opt_accepts_it():
    kernels = runpy.run_path(str(ROOT / "examples" / "kernels.py"))
    assert (kernels["gcd"](-12, 18), kernels["fibonacci"](10)) == (6, 55)
    counts = np.zeros(16, np.int32)
    kernels["histogram"]([0, 15, 255], counts)
    assert counts.tolist() == [2, *[0] * 14, 1]
    values = np.arange(16).reshape(4, 4)
    assert kernels["attention"](0 * values, values, values).tolist() == [[6, 7, 8, 9]] * 4
    if not shutil.which("mlir-opt-22"):
        pytest.skip("needs mlir-opt-22")
    module = module_of(*(kernels[name] for name in ("gcd", "fibonacci", "histogram")))
    text = pyir.print_op(module, pyir.PrintOptions(debuginfo=True))
    assert subprocess.run(["mlir-opt-22"], input=text, text=True).returncode == 0


def test_the_tutorial_ends_with_the_files_in_examples():
    page = (ROOT / "docs" / "tutorial.md").read_text()
    shown = dict(re.findall(r"```python file=(\S+)\n(.*?)```", page, re.S))
    kept = (ROOT / "examples" / "tutorial").glob("*.py")
    assert shown == {path.name: path.read_text() for path in kept}


def test_threads_trace_apart():
    barrier, found = threading.Barrier(2), []

    @trace
    def meet(x: I32):
        barrier.wait()
        y = x * x
        barrier.wait()
        return y + y

    threads = [threading.Thread(target=lambda: found.append(op_names(meet))) for _ in range(2)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert found == [["arith.muli", "arith.addi"]] * 2


TYPED = """\
from typing import Annotated, assert_type

from pyir.dialects import arith
from pyir.frontend import (
    F32, F64, I32, U8, Bool, Index, MemRef, Tensor, alloc, emit, for_range, if_else, math, maximum,
    select, trace, when, while_loop,
)

@trace
def fib(n: I32) -> I32:
    return if_else(n < 2, lambda: n, lambda: fib(n - 1) + fib(n - 2))

@trace
def typed(n: I32, x: F32, m: MemRef[U8], t: Annotated[Tensor[F32], 2, 2]) -> None:
    assert_type(1 + n % 3 << n, I32)
    assert_type(n / 2, F64)
    assert_type((x > 0.5) & ~(n == 1), Bool)
    assert_type(maximum(math.sqrt(x), 0), F32)
    assert_type(math.isnan(x), Bool)
    assert_type(x * (t @ t.T) + 1, Tensor[F32])
    assert_type(t < x, Tensor[Bool])
    assert_type(select(t < 0, 0, t).astype(I32) / 2, Tensor[F64])
    assert_type(m[n] + m[1:][0], U8)
    assert_type(alloc(F32, n, m.shape[0]), MemRef[F32])
    assert_type(fib(3) + I32(arith.AddIOp(n, n)), I32)

    @for_range(m.shape[0], carry=(n, x))
    def pair(i: Index, a: I32, b: F32) -> tuple[I32, F32]:
        return a + I32(m[i]), b

    @while_loop(lambda y: y > 1, carry=x)
    def halved(y: F32) -> F32:
        return y / 2

    @when(pair[0] > 0)
    def _() -> None:
        m[0] = U8(halved)

    assert_type(pair, tuple[I32, F32])
    assert_type(halved, F32)
    print(n + x)  # wrong: mixed types
    print(n * 0.5)  # wrong: a float for an integer
    print(m + 1)  # wrong: memrefs have no arithmetic
    m[0] = x  # wrong: another element type
    emit(arith.AddFOp(n, n))  # wrong: integers
    when(n)  # wrong: not a condition
"""


def test_pyright_finds_exactly_the_marked_mistakes(tmp_path):
    pytest.importorskip("pyright")
    (tmp_path / "program.py").write_text(TYPED)
    (tmp_path / "example.py").write_text((ROOT / "examples" / "kernels.py").read_text())
    (tmp_path / "pyrightconfig.json").write_text(json.dumps({"extraPaths": [str(ROOT)]}))
    command = [sys.executable, "-m", "pyright", "--outputjson", "--pythonpath", sys.executable]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    flagged = {
        Path(each["file"]).read_text().splitlines()[each["range"]["start"]["line"]]
        for each in json.loads(done.stdout)["generalDiagnostics"]
    }
    assert flagged == {line for line in TYPED.splitlines() if "# wrong" in line}
