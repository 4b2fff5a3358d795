"""Writes transform scripts briefly, and runs them here and in mlir-opt."""

import re
import shutil
import subprocess

import pytest

import pyir
from pyir.dialects.transform import run_script
from pyir.ir import DiagnosticError, Severity
from pyir.ir.diagnostics import handling_diagnostics

needs_mlir_opt = pytest.mark.skipif(not shutil.which("mlir-opt-22"), reason="needs mlir-opt-22")

_SHORTHANDS = {
    r"MATCH\(([\w.]+)\)": r'transform.structured.match ops{["\1"]} in %root : (OP) -> OP',
    r"COUNT\(%([\w]+)\)": r"%count_\1 = transform.num_associations %\1 : (OP) -> I64\n"
    r"transform.debug.emit_param_as_remark %count_\1 : I64",
    r"SHOW\((%[\w#]+)\)": r'transform.debug.emit_remark_at \1, "here" : OP',
    r"\bOP\b": "!transform.any_op",
    r"\bVALUE\b": "!transform.any_value",
    r"\bANY\b": "!transform.any_param",
    r"\bI64\b": "!transform.param<i64>",
    r"\bREADS\b": "{transform.readonly}",
    r"\bCONSUMES\b": "{transform.consumed}",
    r"; ": "\n",
}


def module_text(contents):
    text = f"module attributes {{transform.with_named_sequence}} {{\n{contents}\n}}\n"
    for short, long in _SHORTHANDS.items():
        text = re.sub(short, long, text)
    return text


def script(payload, steps):
    main = "transform.named_sequence @__transform_main(%root: OP READS)"
    return module_text(f"{payload}\n{main} {{\n{steps}\ntransform.yield\n}}")


def run(text):
    """The module after its script has run, and the line and text of each remark."""
    heard = []
    with handling_diagnostics(heard.append):
        module = pyir.parse(text, allow_unregistered=True)
        run_script(module)
        module.verify()
    remarks = [each for each in heard if each.severity is Severity.REMARK]
    return module, [(each.position.line, each.message) for each in remarks]


def assert_same_as_mlir_opt(text):
    """Both print the same program and remarks, or both fail on the same line."""
    command = ["mlir-opt-22", "--allow-unregistered-dialect", "--transform-interpreter"]
    theirs = subprocess.run(command, input=text, capture_output=True, text=True)
    found = re.findall(r"^<stdin>:(\d+):\d+: (error|remark): (.*)$", theirs.stderr, re.MULTILINE)
    if theirs.returncode:
        with pytest.raises(DiagnosticError) as caught:
            run(text)
        lines = [int(line) for line, kind, _ in found if kind == "error"]
        assert caught.value.diagnostics[0].position.line == lines[0]
    else:
        module, remarks = run(text)
        assert str(module) == theirs.stdout.rstrip()
        assert remarks == [
            (int(line), message) for line, kind, message in found if kind == "remark"
        ]
