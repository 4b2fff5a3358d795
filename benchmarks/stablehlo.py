"""Times StableHLO work in pyir beside jaxlib's C++ bindings, in CPU time. It needs JAX."""

import argparse
import gc
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.append(str(Path(__file__).parent.parent / "examples"))

import jax
import transformer
from fuse_transpose import fuse_transpose
from jax.interpreters.mlir import make_ir_context
from jaxlib.mlir import ir
from jaxlib.mlir.dialects import stablehlo
from measure import print_header, print_row, tool

import pyir


def walk_in_pyir(module):
    count = 0
    for op in module.walk():
        for operand in op.operands:
            count += operand.type is not None and operand.producer is not None
    return count


def walk_in_bindings(module):
    count = 0

    def visit(op):
        nonlocal count
        for operand in op.operands:
            count += operand.type is not None and not isinstance(operand.owner, ir.Block)
        return ir.WalkResult.ADVANCE

    module.operation.walk(visit)
    return count


def fuse_in_bindings(module):
    """The pass of examples/fuse_transpose.py."""
    dots = []

    def visit(op):
        if op.name == "stablehlo.dot_general":
            dots.append(op)
        return ir.WalkResult.ADVANCE

    module.operation.walk(visit)
    for dot in dots:
        numbers = stablehlo.DotDimensionNumbers(dot.attributes["dot_dimension_numbers"])
        batching = [numbers.lhs_batching_dimensions, numbers.rhs_batching_dimensions]
        summed = [numbers.lhs_contracting_dimensions, numbers.rhs_contracting_dimensions]
        fused = set()
        for side in (0, 1):
            producer = dot.operands[side].owner
            if getattr(producer, "name", None) == "stablehlo.transpose":
                order = list(producer.attributes["permutation"])
                used = [[order[axis] for axis in axes[side]] for axes in (batching, summed)]
                free = [axis for axis in order if axis not in used[0] and axis not in used[1]]
                if free == sorted(free):
                    dot.operands[side], batching[side], summed[side] = producer.operands[0], *used
                    fused.add(producer)
        if fused:
            numbers = stablehlo.DotDimensionNumbers.get(*batching, *summed)
            dot.attributes["dot_dimension_numbers"] = numbers
        for producer in fused:
            if next(iter(producer.result.uses), None) is None:
                producer.erase()


def cpu_times(jobs, repeat):
    """The least CPU time of each `(prepare, function)`. They take turns, to share any noise."""
    best = [float("inf")] * len(jobs)
    for _ in range(repeat):
        for position, (prepare, function) in enumerate(jobs):
            argument = prepare()
            gc.collect()
            start = time.process_time()
            result = function(argument)
            best[position] = min(best[position], time.process_time() - start)
            del result
    return best


def compare_in_process(text, debug_text, repeat):
    ours, theirs = pyir.parse(text), ir.Module.parse(text)
    assert walk_in_pyir(ours) == walk_in_bindings(theirs)
    fuse_transpose(ours), fuse_in_bindings(theirs)
    assert str(ours) == str(theirs).strip()
    fresh = (lambda: pyir.parse(text)), (lambda: ir.Module.parse(text))
    print_header(f"Job, {len(list(ours.walk())):,} ops", "pyir", "jaxlib", "pyir / jaxlib")
    for job, preparations, functions in [
        ("Parse and verify", [lambda: text] * 2, (pyir.parse, ir.Module.parse)),
        ("The same with debug info", [lambda: debug_text] * 2, (pyir.parse, ir.Module.parse)),
        ("Print", fresh, (str, str)),
        ("Visit operands, types and producers", fresh, (walk_in_pyir, walk_in_bindings)),
        ("Fuse transposes", fresh, (fuse_transpose, fuse_in_bindings)),
    ]:
        mine, other = cpu_times(list(zip(preparations, functions)), repeat)
        print_row(job, f"{mine * 1000:.1f} ms", f"{other * 1000:.1f} ms", f"{mine / other:.2f}")


def write_weights(file, megabytes, count=16):
    """A function that returns constants whose hex digits fill that many megabytes."""
    size = megabytes * 10**6 // count // 8
    type, generator = f"tensor<{size}xf32>", random.Random(0)
    with file.open("w") as out:
        out.write(f"func.func @main() -> ({', '.join([type] * count)}) {{\n")
        for number in range(count):
            digits = generator.randbytes(4 * size).hex().upper()
            out.write(f'  %{number} = stablehlo.constant dense<"0x{digits}"> : {type}\n')
        names = ", ".join(f"%{number}" for number in range(count))
        out.write(f"  return {names} : {', '.join([type] * count)}\n}}\n")


THROUGH_PYIR = "import sys, pyir; print(pyir.load(sys.argv[1]))"
THROUGH_BINDINGS = """
import sys
from jaxlib.mlir import ir
from jaxlib.mlir._mlir_libs import _jax_mlir_ext
from jaxlib.mlir.dialects import stablehlo
_jax_mlir_ext.register_dialects(registry := ir.DialectRegistry())
with ir.Context() as context:
    context.append_dialect_registry(registry)
    stablehlo.register_dialect(context)
    print(ir.Module.parseFile(sys.argv[1]))
"""


def cost_of(command):
    """The CPU time of a process in seconds, and its peak memory in bytes."""
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, process.returncode, usage = os.wait4(process.pid, 0)
    assert process.returncode == 0
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024


def compare_on_weights(megabytes):
    print_header(f"Round trip, {megabytes} MB of hex", "CPU time", "Peak memory / file size")
    with tempfile.TemporaryDirectory() as folder:
        write_weights(file := Path(folder, "weights.mlir"), megabytes)
        for name, command in [
            ("`pyir-opt`", [tool("pyir-opt")]),
            ("`print(pyir.load(...))`", [sys.executable, "-c", THROUGH_PYIR]),
            ("jaxlib", [sys.executable, "-c", THROUGH_BINDINGS]),
        ]:
            seconds, peak = min(cost_of([*command, file]) for _ in range(3))
            print_row(name, f"{seconds:.1f} s", f"{peak / file.stat().st_size:.1f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "files", nargs="*", type=Path, help="a model, then the same with debug info"
    )
    parser.add_argument("--layers", type=int, default=48, help="of the model, if none is given")
    parser.add_argument("--megabytes", type=int, default=500, help="of constants; 0 to skip them")
    parser.add_argument("--repeat", type=int, default=5)
    options = parser.parse_args()
    if options.megabytes:  # First, since a child's peak memory starts at its parent's.
        compare_on_weights(options.megabytes)
        print()
    if options.files:
        texts = options.files[0].read_text(), options.files[-1].read_text()
    else:
        lowered = jax.jit(transformer.step).lower(*transformer.inputs(options.layers))
        texts = lowered.as_text(), lowered.as_text(debug_info=True)
    with make_ir_context():
        compare_in_process(*texts, options.repeat)


if __name__ == "__main__":
    main()
