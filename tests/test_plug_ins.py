"""Plug-ins, installed into a folder of their own and found through their entry points."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLE = Path(__file__).parent.parent / "examples" / "plugin"

HALF_A_DIALECT = """
from pyir import Operation
class FirstOp(Operation, name="half.first"): ...
import missing_dependency
"""
WHOLE_PASS = """
from pyir import register_pass
@register_pass
def whole(op): ...
"""


def run(folder, program, *arguments, input=""):
    return subprocess.run(
        [Path(sys.executable).with_name(program), *arguments],
        env={**os.environ, "PYTHONPATH": str(folder)},
        input=input,
        capture_output=True,
        text=True,
    )


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plug-in")
    source = shutil.copytree(EXAMPLE, folder / "source")
    pip = [sys.executable, "-m", "pip", "install", "--no-deps", "--retries=0"]
    done = subprocess.run([*pip, "--target", folder / "site", source], capture_output=True)
    if done.returncode and b"No matching distribution" in done.stderr and "CI" not in os.environ:
        pytest.skip("needs a package index, for the build backend")
    assert done.returncode == 0, done.stderr
    return folder / "site"


@pytest.fixture
def broken(tmp_path):
    metadata = tmp_path / "shaky-1.0.dist-info"
    metadata.mkdir()
    (metadata / "METADATA").write_text("Metadata-Version: 2.1\nName: shaky\nVersion: 1.0\n")
    (metadata / "entry_points.txt").write_text(
        "[pyir.dialects]\nhalf = half\n[pyir.passes]\nquits = quits\nwhole = whole\n"
    )
    (tmp_path / "half.py").write_text(HALF_A_DIALECT)
    (tmp_path / "quits.py").write_text("raise SystemExit('no licence')")
    (tmp_path / "whole.py").write_text(WHOLE_PASS)
    return tmp_path


def test_the_example_passes_its_own_suite(installed):
    done = run(installed, "lit", "-v", installed.parent / "source" / "tests")
    assert done.returncode == 0 and "Passed: 2" in done.stdout, done.stdout + done.stderr


def test_the_example_is_listed_and_described(installed):
    assert ",bits," in run(installed, "pyir-opt", "--show-dialects").stdout
    assert "Replaces rotations" in run(installed, "pyir-opt", "--list-passes").stdout
    page = run(installed, "python", "-m", "pyir.tools.reference", "bits").stdout
    assert "RotateOp(input: Value[IntT], amount: int)" in page


def test_a_broken_plug_in_is_an_error_where_it_is_needed(broken):
    text = '"half.first"() : () -> ()\n// -----\n"my.op"() : () -> !half.type\n// -----\nhalf.first'
    flags = ("--split-input-file", "--allow-unregistered-dialect")
    done = run(broken, "pyir-opt", *flags, input=text)
    errors = [line for line in done.stderr.splitlines() if "error:" in line]
    assert done.returncode == 1 and "Traceback" not in done.stderr
    assert [line.split(":")[1] for line in errors] == ["1", "3", "5"]
    fault = "plug-in 'half' of package 'shaky': ModuleNotFoundError: No module named 'missing_dep"
    assert all(fault in line for line in errors)
    done = run(broken, "pyir-opt", "--quits")
    assert done.returncode == 1 and "'quits' of package 'shaky': SystemExit: no lic" in done.stderr


def test_a_broken_plug_in_does_not_stop_the_rest(broken):
    done = run(broken, "pyir-opt", "--whole", "--cse", input="func.func private @f()")
    assert (done.returncode, done.stderr) == (0, "")
    done = run(broken, "pyir-opt", "--list-passes")
    assert done.returncode == 0 and "--whole" in done.stdout
    assert done.stderr.startswith("warning: cannot load plug-in 'quits'")
    done = run(broken, "pyir-opt", "--show-dialects")
    assert done.returncode == 0 and "arith" in done.stdout and "half" not in done.stdout
    assert done.stderr.startswith("warning: cannot load plug-in 'half'")
