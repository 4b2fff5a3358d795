"""The lowerings of scf, affine and linalg keep results, and give what mlir-opt gives."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import pyir
from pyir.interpreter import run

DATA = Path(__file__).parent / "data/lowering"
PASSES = {"scf": "convert-scf-to-cf", "affine": "lower-affine", "linalg": "convert-linalg-to-loops"}


def lowered(text, pipeline):
    module = pyir.parse(text, keep_names=False)
    pyir.run_pipeline(module, pipeline)
    return module


@pytest.mark.parametrize("dialect", PASSES)
def test_the_checker_finds_no_difference(dialect):
    command = [Path(sys.executable).with_name("pyir-opt"), DATA / f"{dialect}.mlir"]
    done = subprocess.run(
        [*command, f"--{PASSES[dialect]}", "--check-rewrites"], capture_output=True, text=True
    )
    assert (done.returncode, done.stderr) == (0, "")
    assert f"{dialect}." not in done.stdout


@pytest.mark.skipif(not shutil.which("mlir-opt-22"), reason="no mlir-opt")
@pytest.mark.parametrize("dialect", PASSES)
def test_the_output_is_that_of_mlir_opt(dialect):
    path = DATA / f"{dialect}.mlir"
    theirs = subprocess.check_output(["mlir-opt-22", path, f"--{PASSES[dialect]}"], text=True)
    assert str(lowered(path.read_text(), PASSES[dialect])).strip() == theirs.strip()


def test_a_switch_looks_at_every_bit_of_its_index():
    module = lowered(
        """func.func @f(%i: index) -> index {
          %r = scf.index_switch %i -> index
          case 1 { %zero = arith.constant 0 : index  scf.yield %zero : index }
          default { scf.yield %i : index }
          return %r : index
        }""",
        "convert-scf-to-cf",
    )
    assert [run(module, "f", i) for i in (1, 2, 2**32 + 1)] == [0, 2, 2**32 + 1]


@pytest.mark.parametrize(("sign", "upper", "last"), [("", 127, 100), ("unsigned", 255, 200)])
@pytest.mark.parametrize("bound", ["%upper", "%constant"])
def test_a_counter_does_not_wrap_around(sign, upper, last, bound):
    text = f"""func.func @f(%upper: i8) -> i8 {{
      %zero = arith.constant 0 : i8
      %step = arith.constant 100 : i8
      %constant = arith.constant {upper} : i8
      %r = scf.for {sign} %i = %zero to {bound} step %step iter_args(%a = %zero) -> i8 : i8 {{
        scf.yield %i : i8
      }}
      return %r : i8
    }}"""
    assert run(lowered(text, "convert-scf-to-cf"), "f", upper, max_steps=100) % 256 == last


@pytest.mark.parametrize(
    ("pipeline", "body", "message"),
    [
        (
            "convert-scf-to-cf",
            "affine.for %i = 0 to 2 { scf.execute_region { scf.yield } }",
            "one block",
        ),
        (
            "convert-scf-to-cf",
            "scf.forall (%i) in (2) shared_outs(%o = %t) -> tensor<2xf32> {}",
            "shared outputs",
        ),
        (
            "lower-affine",
            "affine.vector_load %m[0] : memref<2xf32>, vector<2xf32>",
            "vector dialect",
        ),
        ("lower-affine", "affine.load %m[%n mod -2] : memref<2xf32>", "positive divisor"),
    ],
)
def test_what_cannot_be_lowered_is_refused_with_a_reason(pipeline, body, message):
    text = f"func.func @f(%t: tensor<2xf32>, %m: memref<2xf32>, %n: index) {{\n{body}\nreturn }}"
    with pytest.raises(pyir.DiagnosticError, match=f":2:.*failed to legalize.*{message}"):
        lowered(text, pipeline)


def test_a_deep_nest_is_no_cycle_of_patterns():
    depth = 200
    loops = "".join(f"affine.for %i{level} = 0 to %n {{" for level in range(depth))
    text = f"func.func @f(%n: index) {{ {loops} {'}' * depth} return }}"
    module = lowered(text, "lower-affine,convert-scf-to-cf")
    assert len(module.ops[0].body.blocks) == 3 * depth + 1
