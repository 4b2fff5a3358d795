"""Times whole processes of pyir-opt beside xdsl-opt and mlir-opt-22, where they are installed."""

import argparse
import subprocess
import tempfile
from pathlib import Path

import programs
from measure import print_header, print_row, ratio, run_command, seconds, tool

PYIR, XDSL, MLIR = map(tool, ["pyir-opt", "xdsl-opt", "mlir-opt-22"])
PLAIN = [], [], []
GENERIC = ["--print-op-generic"], ["--print-op-generic"], ["--mlir-print-op-generic"]
OPTIMIZE = ["-p", "canonicalize,cse"], ["-p", "canonicalize,cse"], ["--canonicalize", "--cse"]


def generic(text):
    command = [PYIR, "--print-op-generic"]
    return subprocess.run(command, input=text, text=True, capture_output=True, check=True).stdout


def measure(file, text, flags, repeats):
    file.write_text(text)
    return [
        run_command([command, file, *own], repeat) if command and repeat else (None, None)
        for command, own, repeat in zip((PYIR, XDSL, MLIR), flags, repeats)
    ]


def compare_times(file, ops, seed):
    arithmetic = programs.arithmetic(ops, seed)
    print_header("Job", "pyir", "xDSL", "mlir-opt", "xDSL / pyir")
    for job, text, flags in [
        (f"Custom round trip, {ops:,} ops", arithmetic, PLAIN),
        (f"Generic round trip, {ops:,} ops", generic(arithmetic), GENERIC),
        (f"Small functions with loops, {ops:,} ops", programs.loops(ops, seed), PLAIN),
        (f"`canonicalize,cse`, {ops:,} ops", arithmetic, OPTIMIZE),
        ("Decimal constant, 500,000 f32", programs.constant(500_000, "f32", seed), PLAIN),
        ("Decimal constant, 500,000 i32", programs.constant(500_000, "i32", seed), PLAIN),
        ("Ten ops", programs.arithmetic(10, seed), PLAIN),
        ("Ten ops, `canonicalize,cse`", programs.arithmetic(10, seed), OPTIMIZE),
    ]:
        repeats = (20, 10, 10) if job.startswith("Ten") else (5, 2, 3)
        ours, xdsl, mlir = (time for time, _ in measure(file, text, flags, repeats))
        print_row(job, seconds(ours), seconds(xdsl), seconds(mlir), ratio(xdsl, ours))


def compare_growth(file, seed):
    print_header("Custom round trip", "pyir per op", "pyir memory", "xDSL memory")
    start_up = measure(file, programs.arithmetic(10, seed), PLAIN, (10, 0, 0))[0][0]
    for ops in (20_000, 200_000):
        results = measure(file, programs.arithmetic(ops, seed), PLAIN, (3, 1, 0))
        (time, ours), (_, xdsl), _ = results
        per_op = f"{(time - start_up) / ops * 1e6:.1f} µs"
        print_row(f"{ops:,} ops", per_op, f"{ours:.0f} MB", f"{xdsl:.0f} MB" if xdsl else "-")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ops", type=int, default=40_000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        compare_times(Path(folder, "input.mlir"), options.ops, options.seed)
        print()
        compare_growth(Path(folder, "input.mlir"), options.seed)
