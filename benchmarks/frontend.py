"""Turns Python functions into verified IR: pyir's front end, and xDSL's front end and builder.

Usage: python benchmarks/frontend.py [OPS ...]
"""

import random
import sys
import tempfile
from pathlib import Path

from measure import print_header, print_row, ratio, run_call, run_command, seconds

PYIR = """\
from pyir.frontend import module_of, trace
def build():
    return module_of({names})
"""
XDSL = """\
from xdsl.dialects import arith, builtin
from xdsl.frontend.pyast.context import PyASTContext
context = PyASTContext()
context.register_type(float, builtin.f64)
context.register_function(float.__add__, arith.AddfOp)
context.register_function(float.__sub__, arith.SubfOp)
context.register_function(float.__mul__, arith.MulfOp)
trace = context.parse_program
def build():
    return [function.module for function in [{names}]]
"""
BUILDER = """\
from xdsl.builder import ImplicitBuilder
from xdsl.dialects import arith, builtin, func
from xdsl.ir import SSAValue
for name, op in dict(add=arith.AddfOp, sub=arith.SubfOp, mul=arith.MulfOp).items():
    setattr(SSAValue, f"__{{name}}__", lambda a, b, op=op: op(a, b).result)
def trace(python):
    function = func.FuncOp(python.__name__, ([builtin.f64] * 2, [builtin.f64]))
    with ImplicitBuilder(function.body) as arguments:
        func.ReturnOp(python(*arguments))
    return function
def build():
    module = builtin.ModuleOp([{names}])
    module.verify()
    return module
"""


def script(prelude, size):
    """Functions of up to 100 float ops each, in statements of five."""
    choose, lines, names = random.Random(0).choice, [], []
    for start in range(0, size, 100):
        names.append(f"f{start}")
        lines += ["@trace", f"def f{start}(a: float, b: float) -> float:"]
        for _ in range(0, min(100, size - start), 5):
            terms = "".join(f" {choose('+-*')} {choose('ab')}" for _ in range(5))
            lines.append(f"    {choose('ab')} = a{terms}")
        lines.append("    return a")
    return "\n".join([prelude.format(names=", ".join(names)), *lines, "build()"])


def compiled(path):
    return compile(path.read_text(), path, "exec"), {"__name__": "__main__"}


def main(sizes):
    print_header(
        "Ops", "Interface", "pyir", "xDSL front end", "Speed-up", "xDSL builder", "Speed-up"
    )
    with tempfile.TemporaryDirectory() as folder:
        timers = {
            "command": lambda path, repeat: run_command([sys.executable, path], repeat)[0],
            "Python": lambda path, repeat: run_call(exec, lambda: compiled(path), repeat),
        }
        for interface, time in timers.items():
            for size in sizes:
                times = []
                for name, prelude in {"pyir": PYIR, "ast": XDSL, "builder": BUILDER}.items():
                    (path := Path(folder) / f"with_{name}_{size}.py").write_text(
                        script(prelude, size)
                    )
                    is_slow = name != "pyir" and size > 40_000
                    times.append(
                        None if is_slow else time(path, 3 if size < 10_000 or name == "pyir" else 1)
                    )
                ours, *theirs = times
                cells = [cell for each in theirs for cell in (seconds(each), ratio(each, ours))]
                print_row(size, interface, seconds(ours), *cells)


if __name__ == "__main__":
    main(list(map(int, sys.argv[1:])) or [10, 4_000, 40_000, 400_000])
