"""Runs the lit suite, one folder at a time."""

import subprocess
import sys
from pathlib import Path

import pytest

SUITE = Path(__file__).parent / "filecheck"
FOLDERS = sorted({file.relative_to(SUITE).parts[0] for file in SUITE.rglob("*.mlir")})


@pytest.mark.parametrize("folder", FOLDERS)
def test_lit(folder):
    lit = Path(sys.executable).with_name("lit")
    done = subprocess.run([lit, "-v", SUITE / folder], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
