"""What crossing to xDSL or mlir-opt and back costs, beside that tool reading and printing alone."""

import tempfile
from pathlib import Path

from measure import print_header, print_row, run_call, run_command, seconds, tool
from programs import arithmetic, hex_constant, loops

import pyir
from pyir.interop.mlir_opt import find_mlir_opt

INPUTS = {
    "10 ops": arithmetic(10),
    "2,000 arith ops": arithmetic(2_000),
    "20,000 arith ops": arithmetic(20_000),
    "20,000 ops in loops": loops(20_000),
    "4 MB constant": hex_constant(1_000_000),
}


def measure(name, peer, text, path):
    """CPU seconds for commands; wall time for the call, which may wait for a process."""
    path.write_text(text)
    pipeline = f"{name}[]"
    command, _ = run_command([tool("pyir-opt"), path, "-p", pipeline], repeat=1, cpu=True)
    call = run_call(pyir.run_pipeline, lambda: (pyir.parse(text), pipeline), repeat=1)
    alone, _ = run_command([peer, path], repeat=1, cpu=True)
    return map(seconds, (command, call, alone))


if __name__ == "__main__":
    print_header("Bridge", "Input", "pyir-opt", "run_pipeline", "The tool alone")
    with tempfile.TemporaryDirectory() as folder:
        for name, peer in (("xdsl", tool("xdsl-opt")), ("mlir-opt", find_mlir_opt())):
            for title, text in INPUTS.items() if peer else ():
                print_row(name, title, *measure(name, peer, text, Path(folder, "in.mlir")))
