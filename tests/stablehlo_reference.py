"""Asks jaxlib what it makes of a program. It aborts on some, and so runs in its own process."""

import json
import os
import re
import subprocess
import sys


class Reference:
    def __init__(self):
        self.process = subprocess.Popen(
            [sys.executable, __file__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        )

    def __call__(self, text):
        """`custom` and `generic` text, or an `error` and its `line`; None after a crash."""
        print(json.dumps(text), file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline())

    def close(self):
        self.process.communicate()


def serve():
    from jaxlib.mlir import ir, passmanager
    from jaxlib.mlir._mlir_libs import _jax_mlir_ext
    from jaxlib.mlir.dialects import chlo, stablehlo

    context, registry = ir.Context(), ir.DialectRegistry()
    context.enable_multithreading(False)
    _jax_mlir_ext.register_dialects(registry)
    context.append_dialect_registry(registry)
    stablehlo.register_dialect(context)
    chlo.register_dialect(context)
    stablehlo.register_stablehlo_passes()
    # Running a pass that needs the quant dialect is the one way to have it loaded.
    loader = passmanager.PassManager.parse("builtin.module(vhlo-legalize-to-stablehlo)", context)
    loader.run(ir.Module.parse("", context).operation)

    def answer(text):
        try:
            module = ir.Module.parse(text, context)
        except ir.MLIRError as error:
            first = error.error_diagnostics[0]
            line = re.search(r":(\d+):", str(first.location))
            return {"error": first.message, "line": line and int(line[1])}
        generic = module.operation.get_asm(print_generic_op_form=True)
        return {"custom": str(module), "generic": generic}

    while os.fork():
        if os.wait()[1] == 0:
            return
        print("null", flush=True)
    for line in sys.stdin:
        print(json.dumps(answer(json.loads(line))), flush=True)
    os._exit(0)


if __name__ == "__main__":
    serve()
