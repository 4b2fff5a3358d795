"""`pyir.testing`, as a user's pytest and lit suites meet it."""

import subprocess
import sys
from pathlib import Path

import pytest

from pyir import Patterns
from pyir.dialects import arith
from pyir.testing import check_pipeline

SOURCE = """\
// CHECK-LABEL: @f
// CHECK-NEXT: return %arg0
// KEPT: arith.addi
func.func @f(%x: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %0 = arith.addi %x, %zero : i32
  return %0 : i32
}
"""


def failure(*arguments, **options):
    with pytest.raises(AssertionError) as caught:
        check_pipeline(*arguments, **options)
    return str(caught.value)


def test_passes_in_every_form():
    def drop_addition(op: arith.AddIOp):
        return op.lhs

    check_pipeline("canonicalize", SOURCE)
    check_pipeline(Patterns(drop_addition), SOURCE)
    check_pipeline(["cse", Patterns(drop_addition)], SOURCE)
    check_pipeline("cse", SOURCE, prefix="KEPT")


def test_failure_shows_the_check_line_and_the_output():
    message = failure("cse", SOURCE)
    assert message.startswith("<string>:2: error: ")
    assert "\n// CHECK-NEXT: return %arg0\n" in message
    assert "   4      %0 = arith.addi %arg0, %c0_i32 : i32" in message


def test_nothing_passes_unchecked():
    assert "No check strings" in failure("cse", SOURCE, prefix="ABSENT")
    assert "unknown pass 'nope'" in failure("nope", SOURCE)
    assert "arith.addi" in failure("cse", "// NO-NOT: arith.addi\n" + SOURCE, prefix="NO")


def test_a_file_as_windows_saves_it_with_several_parts(tmp_path):
    path = tmp_path / "case.mlir"
    path.write_text(f"{SOURCE}// -----\n{SOURCE}", encoding="utf-8-sig", newline="\r\n")
    check_pipeline("canonicalize", path)
    path.write_text(f"{SOURCE}// -----\nnonsense")
    assert failure("canonicalize", path).startswith(f"{path}:10:1: error: ")


def test_a_lit_suite_from_two_lines(tmp_path):
    config = "from pyir.testing import configure_lit\nconfigure_lit(globals())\n"
    (tmp_path / "lit.cfg.py").write_text(config)
    for name, line in {
        "good": "pyir-opt %s --canonicalize | filecheck %s",
        "upstream": "pyir-opt %s --canonicalize | FileCheck %s",
        "bad": "pyir-opt %s | filecheck %s",
    }.items():
        (tmp_path / f"{name}.mlir").write_text(f"// RUN: {line}\n{SOURCE}")
    lit = Path(sys.executable).with_name("lit")
    done = subprocess.run([lit, tmp_path], capture_output=True, text=True, env={"PATH": "/bin"})
    assert f"FAIL: {tmp_path.name} :: bad.mlir" in done.stdout
    assert "Passed: 2" in done.stdout
