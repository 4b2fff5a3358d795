"""Times each lowering at two sizes, as a call and as a command, beside xDSL where it has one."""

import tempfile
from functools import partial
from pathlib import Path

from measure import print_row, ratio, run_call, run_command, seconds, tool

import pyir

BODIES = {
    "convert-scf-to-cf": """scf.for %i = %n to %n step %n {{
      scf.if %c {{ memref.store %x, %m[%i] : memref<?xf32> }}
    }}""",
    "lower-affine": """affine.for %i = 0 to 100 {{
      affine.store %x, %m[%i * 2 + {k}] : memref<?xf32>
    }}""",
    "convert-linalg-to-loops": "linalg.fill ins(%x : f32) outs(%m : memref<?xf32>)",
    "lower-records": """%s{k} = memref.load %r[%n] : memref<?x!s>
    %t{k} = record.set %x into %s{k}["x"] : !s
    memref.store %t{k}, %r[%n] : memref<?x!s>""",
}
IN_XDSL = "convert-scf-to-cf", "lower-affine"


def program(name, count):
    body = "\n".join(BODIES[name].format(k=k) for k in range(count))
    element = "!record.struct<tag: i8, x: f32>" if name == "lower-records" else "f32"
    return f"""!s = {element}
    func.func @f(%m: memref<?xf32>, %r: memref<?x!s>, %n: index, %c: i1, %x: f32) {{
      {body}
      return
    }}"""


def main(folder):
    print_row("Pass", "Copies", "Pass alone", "pyir-opt", "xdsl-opt", "Speed-up")
    for name in BODIES:
        for count in (100, 1_000):
            text, path = program(name, count), Path(folder, "input.mlir")
            lower = partial(pyir.run_pipeline, steps=name)
            alone = run_call(lower, lambda text=text: (pyir.parse(text),), cpu=True)
            # xDSL reads the affine ops only in the generic form.
            path.write_text(pyir.print_op(pyir.parse(text), pyir.PrintOptions(generic=True)))
            ours, theirs = run_command([tool("pyir-opt"), path, "-p", name], cpu=True)[0], None
            if name in IN_XDSL and (xdsl := tool("xdsl-opt")):
                theirs = run_command([xdsl, path, "-p", name], repeat=1, cpu=True)[0]
            print_row(name, count, *map(seconds, (alone, ours, theirs)), ratio(theirs, ours))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(folder)
