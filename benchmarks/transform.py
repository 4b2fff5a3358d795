"""Times a script that matches, queries and tiles many matmuls, beside mlir-opt."""

import tempfile
from pathlib import Path

from measure import print_header, print_row, ratio, run_call, run_command, seconds, tool

import pyir
from pyir.dialects.transform import run_script

OP, SIZE = "!transform.any_op", "!transform.param<i64>"
STEPS = f"""
    %m = transform.dlti.query ["CPU", "tile_m"] at %matmul : ({OP}) -> {SIZE}
    %n = transform.dlti.query ["CPU", "tile_n"] at %matmul : ({OP}) -> {SIZE}
    %tiled, %loops:3 = transform.structured.tile_using_for %matmul tile_sizes [%m, %n, 8]
      : ({OP}, {SIZE}, {SIZE}) -> ({OP}, {OP}, {OP}, {OP})
"""
MATCH = f'transform.structured.match ops{{["linalg.matmul"]}} in %root : ({OP}) -> {OP}'
SCRIPTS = {
    "one handle": f"%matmul = {MATCH} {STEPS}",
    "foreach": f"%all = {MATCH} transform.foreach %all : {OP} {{ ^bb0(%matmul: {OP}): {STEPS} }}",
}


def program(count, script):
    functions = []
    for number in range(count):
        m, n, k = 64 + number % 37, 96 + number % 11 * 16, 128 + number % 5
        a, b, c = (f"tensor<{rows}x{columns}xf32>" for rows, columns in ((m, k), (k, n), (m, n)))
        functions.append(f"""
          func.func @layer{number}(%a: {a}, %b: {b}, %c: {c}) -> {c} {{
            %0 = linalg.matmul ins(%a, %b : {a}, {b}) outs(%c : {c}) -> {c}
            return %0 : {c}
          }}""")
    return f"""
      module attributes {{transform.with_named_sequence, dlti.target_system_spec =
        #dlti.target_system_spec<"CPU" = #dlti.target_device_spec<"tile_m" = 32, "tile_n" = 16>>
      }} {{
        {"".join(functions)}
        transform.named_sequence @__transform_main(%root: {OP} {{transform.readonly}}) {{
          {script}
          transform.yield
        }}
      }}"""


def main():
    print_header("Script", "Matmuls", "pyir-opt", "Memory", "run_script", "mlir-opt", "Slowdown")
    reference = tool("mlir-opt-22")
    with tempfile.TemporaryDirectory() as folder:
        for name, script in SCRIPTS.items():
            for count in (1, 500, 5000):
                text, path = program(count, script), Path(folder, "input.mlir")
                path.write_text(text)
                ours, memory = run_command([tool("pyir-opt"), path, "--transform-interpreter"])
                call = run_call(run_script, lambda text=text: [pyir.parse(text)])
                theirs = reference and run_command([reference, path, "--transform-interpreter"])[0]
                times = seconds(ours), f"{memory:.0f} MB", seconds(call), seconds(theirs)
                print_row(name, count, *times, ratio(ours, theirs) if theirs else "-")


if __name__ == "__main__":
    main()
