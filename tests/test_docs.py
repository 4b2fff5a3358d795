"""Runs every example in the README and under docs/, each page in a folder of its own.

A block opened with `file=NAME` is saved. Python blocks run in order, and a `text` block after one
is its output. A `console` block holds `$ command` lines with their output, where `...` skips lines.
An `mlir` block must verify. `<!-- needs: NAME -->` skips a page without that module or program.
"""

import importlib.util
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import pyir

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^```(\w*)(?: file=(\S+))?\n(.*?)^```$", re.M | re.S)
CODE = re.compile(r"```.*?```|`[^`\n]*`(?!\])", re.S)
SEPARATOR = "--- end of block ---\n"


def run(command, folder):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    return subprocess.run(
        command,
        cwd=folder,
        env={**os.environ, "PATH": path},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


def assert_output(expected, actual):
    lines = [line.rstrip() for line in expected.strip().splitlines()]
    pattern = "".join(r"(?:.*\n)*" if x.strip() == "..." else re.escape(x) + "\n" for x in lines)
    actual = "".join(line.rstrip() + "\n" for line in actual.strip().splitlines())
    assert re.fullmatch(pattern, actual), f"expected:\n{expected}\nactual:\n{actual}"


def run_console(block, folder):
    for command, expected in re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", block, re.M):
        assert_output(expected, run(["bash", "-c", command], folder).stdout)


def run_python(blocks, folder):
    """One process for the page, so that its dialects and passes stay out of other tests."""
    lines = [
        f"exec(compile({code!r}, 'docs', 'exec')); print(end={SEPARATOR!r})" for code in blocks
    ]
    (folder / "docs_page.py").write_text("\n".join(lines))
    done = run([sys.executable, "docs_page.py"], folder)
    assert done.returncode == 0, done.stdout
    return done.stdout.split(SEPARATOR)


def test_links_lead_somewhere():
    links = [
        page.parent / link
        for page in PAGES
        for link in re.findall(r"\]\((?!\w+:|#)([^)#]+)", CODE.sub("", page.read_text()))
    ]
    assert links and [link for link in links if not link.exists()] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_page(page, tmp_path):
    text = page.read_text()
    for name in re.findall(r"<!-- needs: (\S+) -->", text):
        if not (shutil.which(name) or importlib.util.find_spec(name.replace("-", "_"))):
            pytest.skip(f"needs {name}")
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    blocks = BLOCK.findall(text)
    scripts, outputs = [], []
    for (language, file, body), following in zip(blocks, [*blocks[1:], ("", "", "")]):
        if file:
            (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / file).write_text(body)
        elif language == "console":
            run_console(body, tmp_path)
        elif language == "mlir":
            pyir.parse(body, page.name, allow_unregistered=True)
        elif language == "python":
            scripts.append(body)
            outputs.append(following[2] if following[:2] == ("text", "") else None)
    for expected, actual in zip(outputs, run_python(scripts, tmp_path) if scripts else ()):
        if expected is not None:
            assert_output(expected, actual)
