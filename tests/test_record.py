"""The record dialect: its layout against ctypes, and its lowering against MLIR's own runner."""

import ctypes
import platform
import shutil
import subprocess
from pathlib import Path
from random import Random

import pytest
from record_programs import I386, X86_64, Program, as_ctype, random_record

import pyir
from pyir.dialects.builtin import Float80Type, f32, f64, i1, i8, i16, i32, i64, index
from pyir.dialects.dlti import DataLayout
from pyir.dialects.record import StructType
from pyir.interpreter import POISON, Interpreter, run
from pyir.ir.registry import temporary_definitions
from pyir.tools.scripts import loaded_script

ROOT = Path(__file__).parent.parent
RUNNER = shutil.which("mlir-runner-22")
TO_LLVM = [
    "--one-shot-bufferize=bufferize-function-boundaries", "--convert-linalg-to-loops",
    "--expand-realloc", "--expand-strided-metadata", "--lower-affine", "--convert-scf-to-cf",
    "--convert-to-llvm", "--reconcile-unrealized-casts",
]  # fmt: skip
C_TYPES = {
    i1: ctypes.c_bool, i8: ctypes.c_int8, i16: ctypes.c_int16, i32: ctypes.c_int32,
    i64: ctypes.c_int64, f32: ctypes.c_float, f64: ctypes.c_double, index: ctypes.c_size_t,
    Float80Type(): ctypes.c_longdouble,
}  # fmt: skip
C_TYPES_I386 = {**C_TYPES, index: ctypes.c_uint32, Float80Type(): ctypes.c_uint32 * 3}
on_x86_64 = pytest.mark.skipif(platform.machine() != "x86_64", reason="compares with the host")


def under(spec, text=""):
    return pyir.parse(f"module attributes {{dlti.dl_spec = {spec}}} {{\n{text}\n}}")


@pytest.fixture
def open_elements():
    with temporary_definitions(), loaded_script(str(ROOT / "examples/open_elements.py")):
        yield


@on_x86_64
@pytest.mark.parametrize(
    ("spec", "c_types", "limit"),
    [(X86_64, C_TYPES, 0), (I386, C_TYPES_I386, 4)],
    ids=["x86-64", "i386"],
)
def test_random_records_lie_as_in_c(spec, c_types, limit):
    layout = DataLayout(under(spec))
    for seed in range(300):
        record = random_record(Random(seed), list(c_types), depth=3)
        c = as_ctype(record, c_types, limit)
        assert pyir.parse_type(str(record)) is record
        assert layout.size(record) == ctypes.sizeof(c), record
        assert layout.abi_alignment(record) == ctypes.alignment(c), record
        for name in record.names:
            assert record.offset_of(name, layout) == getattr(c, name).offset, record


def test_the_spec_decides_the_layout():
    record = StructType.of(tag=i8, value=f64, count=index)
    sizes = [DataLayout(under(spec)).size(record) for spec in (X86_64, I386)]
    assert sizes == [24, 16]


def test_open_elements_have_a_layout(open_elements):
    layout = DataLayout(under(X86_64))
    pairs, pointers = map(pyir.parse_type, ["memref<4xtuple<i32, f32>>", "tensor<4xmemref<f32>>"])
    assert (layout.stride(pairs.element_type), layout.abi_alignment(pairs.element_type)) == (8, 4)
    assert (layout.size(pairs), layout.size(pointers), layout.abi_alignment(pointers)) == (
        40,
        96,
        8,
    )


def interpreted(module):
    printed = []

    def external(op, name, operands):
        printed.extend(operands)
        return ()

    Interpreter(module, external=external)["main"]()
    return printed


def compiled(module):
    def output(command, text):
        done = subprocess.run(command, input=text, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    library = Path(RUNNER).resolve().parent.parent / "lib/libmlir_c_runner_utils.so"
    output(["mlir-opt-22"], str(module))
    del module.attributes["dlti.dl_spec"]  # The runner does not know the dialect.
    llvm = output(["mlir-opt-22", *TO_LLVM], str(module))
    printed = output([RUNNER, "--entry-point-result=void", f"--shared-libs={library}"], llvm)
    return [int(line) for line in printed.split()]


def check_lowering(module, natively):
    """Padding is poison before the lowering, and may be anything after it."""
    before = interpreted(module)
    pyir.run_pipeline(module, "lower-records")
    assert not any(word in str(module) for word in ("record.", "tuple", "llvm", "unrealized"))
    after = compiled(module) if natively else interpreted(module)
    assert len(after) == len(before)
    assert [POISON if old is POISON else new for old, new in zip(before, after)] == before
    return before


both_ways = pytest.mark.parametrize(
    "natively",
    [
        False,
        pytest.param(True, marks=[on_x86_64, pytest.mark.skipif(not RUNNER, reason="no MLIR")]),
    ],
    ids=["pyir-run", "mlir-runner"],
)


@both_ways
@pytest.mark.parametrize("name", ["views", "values"])
def test_written_programs_keep_their_results(name, natively, open_elements):
    text = (ROOT / f"tests/data/records/{name}.mlir").read_text()
    module = pyir.parse(text)
    module.attributes["dlti.dl_spec"] = pyir.parse_attribute(X86_64)
    printed = check_lowering(module, natively)
    assert POISON not in printed
    if name == "views":
        assert printed[14:20] == [0, 4, 8, 1, 5, 9]
    else:
        assert printed == [9, 0, 1, 2, 9, 0, 1, 4, 14, 14, 70000, -3, 14, 0x40800000_40000000, 0]


@both_ways
@pytest.mark.parametrize("seed", range(8))
def test_random_programs_keep_their_results(seed, natively):
    program = Program(Random(seed), DataLayout(under(X86_64)).size)
    printed = check_lowering(under(X86_64, program), natively)
    assert printed.count(POISON) < len(printed) / 2


@pytest.mark.parametrize(("spec", "offset"), [(X86_64, 8), (I386, 4)], ids=["x86-64", "i386"])
def test_a_run_sees_the_layout_of_its_module(spec, offset):
    module = pyir.parse(f"""
    !s = !record.struct<a: i8, b: i64>
    !u = !record.union<s: !s, raw: tensor<12xi8>>
    func.func @main(%x: i64) -> i8 {{
      %m = memref.alloca() : memref<!u>
      %s = record.field %m[]["s"] : memref<!u> -> memref<!s>
      %b = record.field %s[]["b"] : memref<!s> -> memref<i64>
      memref.store %x, %b[] : memref<i64>
      %raw = record.field %m[]["raw"] : memref<!u> -> memref<12xi8>
      %low = affine.load %raw[{offset}] : memref<12xi8>
      return %low : i8
    }}""")
    module.attributes["dlti.dl_spec"] = pyir.parse_attribute(spec)
    assert run(module, "main", 0x2A07) == 7
    pyir.run_pipeline(module, "lower-records")
    assert run(module, "main", 0x2A07) == 7


def test_python_values_become_records():
    module = pyir.parse("""
    !u = !record.union<bits: i32, real: f32>
    !s = !record.struct<tag: i8, u: !u>
    func.func @main(%s: !s) -> (i8, i32) {
      %tag = record.get %s["tag"] : !s
      %u = record.get %s["u"] : !s
      %bits = record.get %u["bits"] : !u
      return %tag, %bits : i8, i32
    }""")
    assert run(module, "main", {"tag": 3, "u": {"real": 1.0}}) == (3, 0x3F800000)
    assert run(module, "main", (4, {"bits": 5})) == (4, 5)
