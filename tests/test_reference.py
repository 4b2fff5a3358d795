"""The generated reference. Each run is a process, so that other tests' dialects stay out of it."""

import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent

AWKWARD = '''
from typing import Annotated, Literal
from pyir import Operation, register_pass

class OddOp(Operation, name="odd.op"):
    """Has <script>, *stars*, a [link](x) and `a<b`."""
    mode: Literal["a", "`b`"] = "a"

@register_pass
def odd(op, level: Annotated[Literal["x", "y"], "x | y"] = "x"): ...
'''


def reference(*arguments):
    command = [sys.executable, "-m", "pyir.tools.reference", *arguments]
    return subprocess.run(command, capture_output=True, text=True)


def pages(folder):
    return {page.name: page.read_text() for page in folder.iterdir()}


def test_the_committed_pages_are_current(tmp_path):
    assert reference("--all", tmp_path).stderr == ""
    fresh, committed = pages(tmp_path), pages(ROOT / "docs" / "reference")
    stale = sorted(name for name in {*fresh, *committed} if fresh.get(name) != committed.get(name))
    assert not stale, "regenerate with: rm -r docs/reference; pyir-reference --all docs/reference"


def test_a_users_dialect():
    page = reference("--load", ROOT / "examples" / "fixed.py", "fixed").stdout
    for fact in (
        "`ScaleOp(input: Value[QType], ratio: Ratio, rounding: Rounding = DOWN)`",
        "- Syntax: `` $input attr-dict `:` type($result) ``",
        "- Traits: Pure",
        "- Folds: `fold_round_trip`",
        "- Canonical: `merge_scales`",
        "### `!fixed.q`",
        "`Ratio(*, factor: int, shift: int = 0)`",
        "| `Rounding` | `#fixed.rounding` | `down`, `nearest` |",
        "| `Bits` | i32 |",
    ):
        assert fact in page


def test_a_dialect_from_irdl():
    page = reference("--irdl-file", ROOT / "examples" / "cmath.irdl", "cmath").stdout
    assert "### `cmath.mul`" in page and "### `!cmath.complex`" in page


def test_users_text_stays_text(tmp_path):
    (tmp_path / "odd.py").write_text(AWKWARD)
    page = reference("--load", tmp_path / "odd.py", "odd", "--passes").stdout
    assert r"Has \<script>, \*stars\*, a \[link\](x) and `a<b`." in page
    assert "`` OddOp(mode: 'a' | '`b`' = 'a') ``" in page
    assert r"| `level` | `x\|y` | `x` | x \| y |" in page


def test_an_unknown_dialect():
    done = reference("arit")
    assert done.returncode == 1
    assert done.stderr == "error: unknown dialect 'arit'; did you mean 'arith'?\n"
