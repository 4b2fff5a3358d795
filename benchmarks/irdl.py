"""Parses, verifies and prints IR of a dialect that is loaded from IRDL, in pyir and in xDSL.

Usage: python benchmarks/irdl.py [OPS ...]
"""

import random
import sys
import tempfile
from pathlib import Path

from measure import print_header, print_row, ratio, run_call, run_command, seconds, tool

CMATH = Path(__file__).parent.parent / "examples" / "cmath.irdl"


def program(size):
    choose, lines = random.Random(0).choice, []
    for start in range(0, size, 100):
        part = choose(["f32", "f64"])
        type, values = f"!cmath.complex<{part}>", ["%a", "%b"]
        lines.append(f"func.func @f{start}(%a: {type}, %b: {type}) {{")
        for n in range(min(100, size - start)):
            if n % 4 == 3:
                lines.append(f'  %{n} = "cmath.norm"({choose(values)}) : ({type}) -> {part}')
            else:
                operands = f"{choose(values)}, {choose(values)}"
                lines.append(f'  %{n} = "cmath.mul"({operands}) : ({type}, {type}) -> {type}')
                values.append(f"%{n}")
        lines += ["  func.return", "}"]
    return "\n".join(lines)


def with_pyir(text):
    import pyir
    from pyir.dialects.irdl import load_dialects

    load_dialects(CMATH)
    return str(pyir.parse(text))


def with_xdsl(text):
    from xdsl.context import Context
    from xdsl.dialects import builtin, func, irdl
    from xdsl.interpreters.irdl import make_dialect
    from xdsl.parser import Parser

    context = Context()
    for dialect in (builtin.Builtin, func.Func, irdl.IRDL):
        context.load_dialect(dialect)
    local = CMATH.read_text().replace("@cmath::", "")  # xDSL looks symbols up within the dialect.
    definitions = Parser(context, local).parse_module()
    context.load_dialect(make_dialect(definitions.body.block.first_op))
    module = Parser(context, text).parse_module()
    module.verify()
    return str(module)


def main(sizes):
    print_header("Ops", "Interface", "pyir", "xDSL", "Speed-up", "pyir memory", "xDSL memory")
    for size in sizes:
        text, repeat = program(size), 1 if size > 20_000 else 3
        with tempfile.TemporaryDirectory() as folder:
            (path := Path(folder) / "in.mlir").write_text(text)
            ours, our_peak = run_command([tool("pyir-opt"), f"--irdl-file={CMATH}", path])
            theirs, their_peak = run_command([sys.executable, __file__, "--xdsl", path], repeat)
        times = seconds(ours), seconds(theirs), ratio(theirs, ours)
        print_row(size, "command", *times, f"{our_peak:.0f} MB", f"{their_peak:.0f} MB")
    for size in sizes:
        text, repeat = program(size), 1 if size > 20_000 else 3
        ours = run_call(with_pyir, lambda text=text: [text])
        theirs = run_call(with_xdsl, lambda text=text: [text], repeat)
        print_row(size, "Python", seconds(ours), seconds(theirs), ratio(theirs, ours), "-", "-")


if __name__ == "__main__":
    if sys.argv[1:2] == ["--xdsl"]:  # xdsl-opt has no flag that loads IRDL.
        print(with_xdsl(Path(sys.argv[2]).read_text()))
    else:
        main(list(map(int, sys.argv[1:])) or [10, 10_000, 100_000])
