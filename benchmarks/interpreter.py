"""Times the interpreter on scalar loops, beside xDSL's, and on whole tensors.

python benchmarks/interpreter.py [STEPS]
"""

import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from measure import print_header, print_row, ratio, run_call, run_command, seconds, tool

import pyir
from pyir.interpreter import run

LOOP = """
func.func @main() -> {type} {{
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %steps = arith.constant {steps} : index
  %start = arith.constant {start} : {type}
  {before}
  %r = scf.for %i = %zero to %steps step %one iter_args(%x = %start) -> ({type}) {{
    {body}
    scf.yield %y : {type}
  }}
  func.return %r : {type}
}}
"""
LOOPS = {
    "integers": {
        "type": "i64",
        "start": "3",
        "before": "",
        "body": """%n = arith.index_cast %i : index to i64
            %p = arith.muli %x, %start : i64
            %s = arith.addi %p, %n : i64
            %y = arith.xori %s, %start : i64""",
    },
    "floats": {
        "type": "f64",
        "start": "0.5",
        "before": "",
        "body": "%p = arith.mulf %x, %start : f64\n%y = arith.addf %p, %start : f64",
    },
    "branches": {
        "type": "i32",
        "start": "7",
        "before": "%limit = arith.constant 1000 : i32",
        "body": """%small = arith.cmpi slt, %x, %limit : i32
            %y = scf.if %small -> (i32) {
              %up = arith.addi %x, %start : i32
              scf.yield %up : i32
            } else {
              %down = arith.subi %x, %limit : i32
              scf.yield %down : i32
            }""",
    },
    "memory": {
        "type": "i32",
        "start": "7",
        "before": "%cell = memref.alloc() : memref<2xi32>",
        "body": """memref.store %x, %cell[%one] : memref<2xi32>
            %v = memref.load %cell[%one] : memref<2xi32>
            %y = arith.addi %v, %start : i32""",
    },
}
MATRIX = "tensor<?x?xf32>"
TENSORS = {
    "arith.mulf": f"arith.mulf %a, %a : {MATRIX}",
    "linalg.matmul": f"""linalg.matmul ins(%a, %a : {MATRIX}, {MATRIX})
        outs(%a : {MATRIX}) -> {MATRIX}""",
}


def run_in_xdsl(text):
    from xdsl.context import Context
    from xdsl.dialects import get_all_dialects
    from xdsl.interpreter import Interpreter
    from xdsl.interpreters import register_implementations
    from xdsl.parser import Parser

    context = Context()
    for name, load in get_all_dialects().items():
        context.register_dialect(name, load)
    interpreter = Interpreter(Parser(context, text).parse_module(), index_bitwidth=64)
    register_implementations(interpreter, context)
    return interpreter.call_op("main", ())[0].value.data


def time_loop(name, steps, folder):
    text = LOOP.format(steps=steps, **LOOPS[name])
    path = Path(folder, "loop.mlir")
    path.write_text(text)
    ours, theirs = run_call(lambda: run(pyir.parse(text))), None
    command, _ = run_command([tool("pyir-run"), path], repeat=1)
    if find_spec("xdsl"):
        short = LOOP.format(steps=20, **LOOPS[name])
        assert run_in_xdsl(short) == run(pyir.parse(short))
        theirs = run_call(lambda: run_in_xdsl(text), repeat=1)
    cells = seconds(ours), seconds(command), seconds(theirs), ratio(theirs, ours)
    print_row(f"{name}, {steps:,} steps", *cells)


def time_tensor(name, size):
    signature = f"func.func @main(%a: {MATRIX}) -> {MATRIX}"
    module = pyir.parse(f"{signature} {{ %r = {TENSORS[name]}\nreturn %r : {MATRIX} }}")
    matrix = np.random.default_rng(0).random((size, size), np.float32)
    print_row(f"{name}, {size}x{size}", seconds(run_call(lambda: run(module, "main", matrix))))


def main():
    steps = int(sys.argv[1]) if sys.argv[1:] else 1_000_000
    print_header("scf.for", "Python API", "pyir-run", "xDSL", "ratio")
    with tempfile.TemporaryDirectory() as folder:
        for name in LOOPS:
            time_loop(name, steps, folder)
    print()
    print_header("tensors", "Python API")
    for name in TENSORS:
        time_tensor(name, 512)


if __name__ == "__main__":
    main()
