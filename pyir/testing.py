"""Tests passes against CHECK lines, from lit or from pytest. Needs the `test` extra."""

from __future__ import annotations

import os
import re
import shutil
import sysconfig
from collections.abc import Iterable, Mapping, Sequence
from contextlib import redirect_stderr
from importlib import import_module
from importlib.util import find_spec
from io import StringIO
from typing import Any

from .interop.mlir_opt import find_mlir_opt
from .ir import DiagnosticError, Source
from .parser import decode, parse_source
from .passes import run_pipeline
from .passes._manager import Step
from .printer import PrintOptions, print_op
from .tools.opt_flags import SPLIT_MARKER

__all__ = ["check_pipeline", "configure_lit"]

_INHERITED = ("HOME", "PYIR_MLIR_OPT", "PYTHONPATH", "XDG_CACHE_HOME")
"""lit starts each test in an almost empty environment."""
_LONGEST_LISTING = 200


def configure_lit(scope: Mapping[str, Any], name: str | None = None) -> Any:
    """Sets up a suite of `.mlir` files: call `configure_lit(globals())` in `lit.cfg.py`.

    Returns lit's `config`, for any further settings.
    """
    config = scope["config"]
    config.name = name or os.path.basename(os.path.dirname(os.path.abspath(scope["__file__"])))
    config.test_format = import_module("lit.formats").ShTest()
    config.suffixes = [".mlir"]
    path = os.pathsep.join((sysconfig.get_path("scripts"), *os.get_exec_path()))
    config.environment.update({key: os.environ[key] for key in _INHERITED if key in os.environ})
    config.environment["PATH"] = path
    if not shutil.which("FileCheck", path=path):
        config.substitutions.append((r"(?<![\w./-])FileCheck(?![\w./-])", "filecheck"))
    present = {module: find_spec(module) for module in ("jax", "numpy", "xdsl")}
    present = {**present, "mlir-opt": find_mlir_opt()}
    config.available_features.update(feature for feature, found in present.items() if found)
    return config


def check_pipeline(
    passes: Step | Sequence[Step],
    source: str | os.PathLike[str],
    *,
    prefix: str = "CHECK",
    allow_unregistered: bool = False,
    print_options: PrintOptions | None = None,
) -> None:
    """Asserts that what `passes` make of `source` matches the CHECK lines in `source`.

    `source` is MLIR text or a `Path`. Parts between `// -----` lines are run one by one.
    """
    __tracebackhide__ = True  # Has pytest show the caller's line.
    whole = Source(source) if isinstance(source, str) else _read(source)
    outputs: list[str] = []
    try:
        for part in _parts(whole):
            module = parse_source(part, allow_unregistered=allow_unregistered)
            run_pipeline(module, passes)
            outputs.append(print_op(module, print_options) + "\n")
    except DiagnosticError as error:
        failure = str(error)
    else:
        failure = _mismatch(whole, f"{SPLIT_MARKER}\n".join(outputs), prefix)
    if failure:
        raise AssertionError(failure)


def _read(path: os.PathLike[str]) -> Source:
    with open(path, "rb") as file:
        return Source(decode(file.read()), os.fspath(path))


def _parts(source: Source) -> Iterable[Source]:
    line = 1
    for text in source.text.split(SPLIT_MARKER):
        yield Source(text, source.name, line)
        line += text.count("\n")


def _mismatch(checks: Source, output: str, prefix: str) -> str | None:
    """What filecheck says, with the CHECK line that it names and the numbered output."""
    from filecheck.finput import FInput
    from filecheck.matcher import Matcher
    from filecheck.options import Options
    from filecheck.parser import Parser, pattern_for_opts

    options = Options(checks.name, "output", check_prefixes=prefix.split(","))
    directives = Parser(options, StringIO(checks.text, newline=None), *pattern_for_opts(options))
    with redirect_stderr(StringIO()) as said:
        if not Matcher(options, FInput("output", output), directives).run():
            return None
    report = said.getvalue().rstrip().splitlines()
    if named := re.match(rf"{re.escape(checks.name)}:(\d+): ", report[0]):
        report[1:1] = [line.strip() for line in checks.text.split("\n")[int(named[1]) - 1 :][:1]]
    lines = output.splitlines()
    reached = re.search(r"output:(\d+)", said.getvalue())
    start = max(0, int(reached[1]) - _LONGEST_LISTING // 2) if reached else 0
    shown = enumerate(lines[start : start + _LONGEST_LISTING], start + 1)
    return "\n".join([*report, "", "The output:", *(f"{n:4}  {line}" for n, line in shown)])
