import gc
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from pyir.passes import find_pass
from pyir.tools.opt import main

PROGRAM = """\
func.func @f(%x: i32) -> i32 {
  %sum = arith.addi %x, %x : i32
  %again = arith.addi %x, %x : i32
  return %again : i32
}
"""
PRINTED = """\
module {
  func.func @f(%arg0: i32) -> i32 {
    %0 = arith.addi %arg0, %arg0 : i32
    return %0 : i32
  }
}

"""
BROKEN = "func.func @f() -> i32 {\n  return %nothing : i32\n}\n"
needs_mlir_opt = pytest.mark.skipif(not shutil.which("mlir-opt-22"), reason="needs mlir-opt-22")


@pytest.fixture
def opt(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(*flags, source=PROGRAM):
        Path("in.mlir").write_text(source)
        monkeypatch.setattr(sys, "argv", ["pyir-opt", "in.mlir", *flags])
        return main(), *capsys.readouterr()

    return run


@pytest.mark.parametrize(
    "flags",
    [
        "--cse",
        "-cse -mlir-disable-threading",
        "-p cse,canonicalize{top-down=false}",
        "--pass-pipeline=builtin.module(func.func(cse))",
        "--canonicalize=max-iterations=1 --verify-roundtrip --verify-each=false -o -",
    ],
)
def test_ways_to_name_passes(opt, flags):
    assert opt(*flags.split()) == (0, PRINTED, "")


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--canonicalise", "did you mean '--canonicalize'?"),
        ("--split-input-files", "did you mean '--split-input-file'?"),
        ("--cse=x=1", "pass 'cse' has no option 'x'"),
        ("--mlir-print-ir-after=csee", "did you mean 'cse'?"),
        ("--mlir-elide-elementsattrs-if-larger=many", "cannot be 'many'"),
        ("-o", "needs a value"),
        ("-o missing/out.mlir", "cannot open 'missing/out.mlir'"),
        ("--load missing.py", "cannot open 'missing.py'"),
        ("other.mlir", "expected one input file"),
    ],
)
def test_bad_command_lines(opt, flags, message):
    status, out, err = opt(*flags.split())
    assert (status, out) == (1, "")
    assert message in err


def test_listings(opt):
    assert "--mlir-timing" in opt("--help")[1]
    assert "region-simplify=<disabled|normal|aggressive>" in opt("--list-passes")[1]
    assert ",builtin," in opt("--show-dialects")[1]
    assert opt("--version")[1].startswith("pyir ")


def test_names_colour_and_timing(opt):
    assert "%sum = arith.addi %x, %x" in opt("--keep-names")[1]
    assert "\x1b[" in opt("--color", source=BROKEN)[2]
    rows = opt("--cse", "--mlir-timing")[2].splitlines()[-5:]
    assert [row.split()[-1] for row in rows] == ["Parser", "CSE", "Output", "Rest", "Total"]


def test_each_part_of_a_split_file_stands_alone(opt):
    source = f"{BROKEN}// -----\n{PROGRAM}// -----\n{BROKEN}"
    status, out, err = opt("--split-input-file", "--cse", source=source)
    assert (status, out) == (1, f"// -----\n{PRINTED}// -----\n")
    assert [line[:10] for line in err.splitlines() if "error" in line] == [
        "in.mlir:2:",
        "in.mlir:12",
    ]


@pytest.mark.parametrize(
    ("before", "beside", "after", "complaint"),
    [
        ("", "// expected-error {{%nothing}}", "", ""),
        ("// expected-error @below {{%nothing}}\r", "", "", ""),
        ("// expected-error@+1 {{%nothing}}", "", "", ""),
        ("", "", "// expected-error-re @above {{%no{{[a-z]+}}g}}", ""),
        ("", "", "", "unexpected error"),
        ("", "// expected-error {{%no.*g}}", "", 'expected error "%no.*g" was not produced'),
        ("", "// expected-remark {{%nothing}}", "", "emitted when expecting a 'remark'"),
        ("", "// expected-error-re {{a{{(}}}}", "", "invalid regex"),
    ],
)
def test_verify_diagnostics(opt, before, beside, after, complaint):
    source = f"func.func @f() {{\n{before}\nreturn %nothing : i32 {beside}\n{after}\n}}"
    status, _, err = opt("--verify-diagnostics", source=source)
    assert (status, bool(err)) == (bool(complaint), bool(complaint))
    assert complaint in err


def test_notes_must_be_expected_too(opt):
    source = "func.func private @f()\nfunc.func private @f() // expected-error {{redefinition}}"
    assert "unexpected note" in opt("--verify-diagnostics", source=source)[2]
    assert opt("--verify-diagnostics=only-expected", source=source)[0] == 0
    announced = "// expected-note @below {{existing}}\n" + source
    assert opt("--verify-diagnostics", source=announced)[0] == 0


def test_output_replaces_a_file_only_on_success(opt):
    target = Path("out.mlir")
    target.write_text("old")
    target.chmod(0o640)
    Path("link.mlir").symlink_to(target)
    assert opt("-o", "link.mlir", "--split-input-file", source=f"{PROGRAM}// -----\n{BROKEN}")[0]
    assert target.read_text() == "old"
    assert opt("--cse", "-o", "link.mlir") == (0, "", "")
    assert (target.read_text(), target.stat().st_mode & 0o777) == (PRINTED, 0o640)
    assert sorted(os.listdir()) == ["in.mlir", "link.mlir", "out.mlir"]


SCRIPT = """\
from __future__ import annotations
from dataclasses import dataclass
from pyir.ir import Operation
from pyir.passes import Pass

@dataclass
class Note:
    text: str

class PingOp(Operation, name="scratch.ping"): ...

class Shout(Pass, name="shout"):
    times: int = 1

    def run(self, op: Operation) -> None:
        next(op.walk(PingOp)).remark(Note("hey" * (2 // self.times)).text)
"""
PING = '"scratch.ping"() : () -> ()'


def test_a_loaded_script_leaves_nothing_behind(opt):
    Path("mine.py").write_text(SCRIPT)
    settings = list(sys.path), sys.getrecursionlimit(), gc.isenabled()
    status, _, err = opt("--shout", "--load", "mine.py", source=PING)
    assert (status, err.splitlines()[0]) == (0, "in.mlir:1:1: remark: heyhey")
    assert (sys.path, sys.getrecursionlimit(), gc.isenabled()) == settings
    assert "mine" not in sys.modules
    assert find_pass("shout") is None
    assert opt(source=PING)[0] == 1


@pytest.mark.parametrize(
    ("script", "start"),
    [
        ("x = (", "mine.py:1:5: error: '(' was never closed"),
        ("\nimport no_such_module", "mine.py:2:1: error: ModuleNotFoundError"),
        (SCRIPT, "mine.py:16:52: error: ZeroDivisionError"),
    ],
)
def test_faults_in_a_script_are_located(opt, script, start):
    Path("mine.py").write_text(script)
    status, _, err = opt("--load", "mine.py", "--shout=times=0", source=PING)
    assert status == 1
    assert err.startswith(start)


def test_stdin_and_a_closed_pipe():
    command = [sys.executable, "-m", "pyir.tools.opt", "--cse"]
    assert subprocess.run(command, input=PROGRAM, capture_output=True, text=True).stdout == PRINTED
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(command, input=PROGRAM, stdout=writer, stderr=subprocess.PIPE, text=True)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, "")


def reference(*flags):
    done = subprocess.run(["mlir-opt-22", "in.mlir", *flags], capture_output=True, text=True)
    return done.returncode, done.stdout, done.stderr


@needs_mlir_opt
@pytest.mark.parametrize(
    "flags",
    [
        "--no-implicit-module",
        "--mlir-print-local-scope --mlir-print-debuginfo",
        "--mlir-print-op-generic --mlir-print-debuginfo",
        "--mlir-print-skip-regions",
        "--cse --canonicalize --mlir-print-ir-after-all --mlir-print-ir-after-change",
        "--inline --symbol-dce --strip-debuginfo --mlir-print-ir-before-all",
        "-p builtin.module(func.func(cse),canonicalize) --mlir-print-ir-after=cse,canonicalize",
        "-p builtin.module(any(cse)) --mlir-print-ir-after-all --mlir-print-ir-module-scope",
    ],
)
def test_flags_match_mlir_opt(opt, flags):
    flags = [*flags.split(), "--mlir-disable-threading"]
    assert opt(*flags) == reference(*flags)


@needs_mlir_opt
@pytest.mark.parametrize("name", ["cse", "inline", "symbol-dce", "loop-invariant-code-motion"])
def test_passes_match_mlir_opt(opt, name):
    source = (Path(__file__).parent / "filecheck" / "passes" / f"{name}.mlir").read_text()
    flags = f"--{name}", "--split-input-file", "--allow-unregistered-dialect"
    assert opt(*flags, source=source)[:2] == reference(*flags)[:2]
