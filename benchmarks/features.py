"""Times each feature through the command and through Python, beside xDSL where it has the feature.

Times are CPU times. A command's time is less that of the same command on the smallest input, and
includes reading and printing. "Growth" is pyir's time per item at ten times the size, over that at
the size shown.
"""

import argparse
import re
import tempfile
from functools import partial
from pathlib import Path

import kernels
import programs
from api_jobs import Pyir, Xdsl
from measure import print_header, print_row, ratio, run_call, run_command, seconds, tool

PYIR, XDSL = Pyir(), Xdsl()
COMMANDS = {PYIR: tool("pyir-opt"), XDSL: tool("xdsl-opt")}
REPEATS = {PYIR: 3, XDSL: 1}
SMALLEST = 16


class Job:
    """A method of both sides, on a module that `program(size)` spells."""

    def __init__(self, program, method, size=3000, in_xdsl=True):
        self.program, self.method, self.size, self.in_xdsl = program, method, size, in_xdsl

    def arguments(self, side, text):
        return [side.parse(text) for _ in range(2 if self.method == "compare" else 1)]

    def flags(self, side):
        """None if no command does this job."""


class Building(Job):
    def __init__(self):
        super().__init__(int, "build")

    def arguments(self, side, count):
        return [count]


class RoundTrip(Job):
    def __init__(self, program, size=2000, in_xdsl=True, generic=False, debuginfo=False):
        super().__init__(program, "round_trip", size, in_xdsl)
        self.generic, self.debuginfo = generic, debuginfo

    def arguments(self, side, text):
        return text, self.generic, self.debuginfo

    def flags(self, side):
        return ["--print-op-generic"] * self.generic + ["--print-debuginfo"] * self.debuginfo


class Pass(Job):
    def __init__(self, program, name, size=2000, in_xdsl=True, xdsl_name=None):
        super().__init__(program, "run", size, in_xdsl)
        self.names = {PYIR: name, XDSL: xdsl_name or name}

    def arguments(self, side, text):
        return side.parse(text), self.names[side]

    def flags(self, side):
        return ["-p", self.names[side]]


def generic(program):
    return lambda count: PYIR.round_trip(program(count), generic=True)


def untidy_loops(count):
    """With something to simplify at every size, since a first change costs a second sweep."""
    return programs.loops(count) + "%unused = arith.constant 0 : i32"


def constant(type):
    return RoundTrip(partial(programs.constant, type=type), 50_000)


JOBS = {
    "`math`": RoundTrip(kernels.math),
    "`cf`": RoundTrip(kernels.cf),
    "`scf`": RoundTrip(kernels.scf),
    "`affine` accesses": RoundTrip(kernels.affine),
    "`affine` loops": RoundTrip(kernels.affine_loops, in_xdsl=False),
    "`memref`": RoundTrip(kernels.memref),
    "`tensor`": RoundTrip(kernels.tensor),
    "`linalg`": RoundTrip(kernels.linalg, 1000),
    "`transform`": RoundTrip(kernels.transform),
    "`dlti`": RoundTrip(kernels.dlti),
    "`func`: small functions and calls": RoundTrip(kernels.calls),
    "Unregistered ops": RoundTrip(kernels.unregistered),
    "Generic form with regions": RoundTrip(generic(programs.loops), generic=True),
    "Debug info": RoundTrip(kernels.located, debuginfo=True),
    "Distinct types": RoundTrip(kernels.distinct_types),
    "Distinct integers": RoundTrip(kernels.integers),
    "Distinct floats": RoundTrip(kernels.floats),
    "Distinct splats": RoundTrip(kernels.splats),
    "Distinct short dense lists": RoundTrip(kernels.small_lists),
    "Distinct strings": RoundTrip(kernels.strings),
    "Distinct arrays and dictionaries": RoundTrip(kernels.arrays),
    "Distinct affine maps": RoundTrip(kernels.affine_maps),
    **{f"Constant: {type}": constant(type) for type in ("f32", "f64", "bf16", "i32", "i1")},
    "Constant: nested f32": RoundTrip(programs.nested_constant, 50_000),
    "Constant: hex": RoundTrip(programs.hex_constant, 1_000_000),
    "Building": Building(),
    "Cloning": Job(programs.loops, "clone"),
    "Walking": Job(programs.loops, "walk"),
    "Replacing uses and erasing": Job(programs.arithmetic, "replace_uses"),
    "Verifying": Job(programs.loops, "verify"),
    "Structural equality": Job(programs.arithmetic, "compare"),
    "A user's pattern": Job(programs.loops, "rewrite"),
    "Type conversion": Job(kernels.scf, "convert"),
    "`canonicalize`: arithmetic": Pass(programs.arithmetic, "canonicalize"),
    "`canonicalize`: loops": Pass(untidy_loops, "canonicalize"),
    "`cse`": Pass(programs.arithmetic, "cse"),
    "`cse`: loops": Pass(programs.loops, "cse"),
    "`cse`: deep nests": Pass(kernels.deep_nest, "cse"),
    "`dce`": Pass(programs.arithmetic, "dce"),
    "`symbol-dce`": Pass(kernels.calls, "symbol-dce", in_xdsl=False),
    "`inline`": Pass(kernels.calls, "inline", in_xdsl=False),
    "`loop-invariant-code-motion`": Pass(
        kernels.invariants, "loop-invariant-code-motion", xdsl_name="licm"
    ),
    "`strip-debuginfo`": Pass(kernels.located, "strip-debuginfo", in_xdsl=False),
    "`reconcile-unrealized-casts`": Pass(kernels.casts, "reconcile-unrealized-casts"),
    "`convert-scf-to-cf`": Pass(programs.loops, "convert-scf-to-cf"),
    "`lower-affine`": Pass(generic(kernels.affine), "lower-affine", 1000),
    "`convert-linalg-to-loops`": Pass(kernels.linalg_on_memrefs, "convert-linalg-to-loops", 500),
    "`lower-records`": Pass(kernels.records, "lower-records", 500, in_xdsl=False),
}


def time_call(job, side, size, repeat=None):
    prepare = partial(job.arguments, side, job.program(size))
    return run_call(getattr(side, job.method), prepare, repeat or REPEATS[side], cpu=True)


def time_command(job, side, file):
    def whole(size):
        file.write_text(job.program(size))
        command = [COMMANDS[side], file, "--allow-unregistered-dialect", *job.flags(side)]
        return run_command(command, REPEATS[side], cpu=True)[0]

    return None if job.flags(side) is None else max(whole(job.size) - whole(SMALLEST), 1e-3)


def measure(job, file):
    """The cells of a row."""
    calls, commands = dict.fromkeys(COMMANDS), dict.fromkeys(COMMANDS)
    for side in [PYIR, XDSL] if job.in_xdsl and COMMANDS[XDSL] else [PYIR]:
        time_call(job, side, SMALLEST, 1)  # Imports what the job needs.
        calls[side], commands[side] = time_call(job, side, job.size), time_command(job, side, file)
    for times in commands, calls:
        yield from (seconds(times[PYIR]), seconds(times[XDSL]), ratio(times[XDSL], times[PYIR]))
    yield f"{time_call(job, PYIR, 10 * job.size, 1) / calls[PYIR] / 10:.1f}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="?", default="", help="a regex that picks rows by name")
    wanted = re.compile(parser.parse_args().rows, re.IGNORECASE)
    titles = ["pyir-opt", "xdsl-opt", "Ratio", "pyir in Python", "xDSL in Python", "Ratio"]
    print_header("Feature", "Size", *titles, "Growth")
    with tempfile.TemporaryDirectory() as folder:
        for name, job in JOBS.items():
            if wanted.search(name):
                print_row(name, f"{job.size:,}", *measure(job, Path(folder, "input.mlir")))
