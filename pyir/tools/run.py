"""`pyir-run`: calls one function of an IR file, and prints or saves its results."""

from __future__ import annotations

from pyir.ir import DiagnosticError, Operation, Source
from pyir.parser import parse_source

from .checking import require_interpreter
from .command import read_source, run_command
from .flags import number, switch, text, texts
from .run_comparing import Comparing


class RunCommand(Comparing):
    """Running."""

    usage = "pyir-run [FILE] [--entry NAME] [--arg VALUE]... [--compare OTHER] [options]"

    entry = text("NAME", "The function to run; by default @main, or else the only one")
    arg = texts("VALUE", "The next argument: 3, 1.5, true, [[1, 2], [3, 4]] or FILE.npy")
    output = texts("FILE.npy", "Save the next result in a file instead of printing it")
    max_steps = number("Stop with an error after about this many ops")
    allow_unregistered_dialect = switch("Accept ops, types and attributes of unknown dialects")

    def parse(self, source: Source) -> Operation:
        return parse_source(
            source,
            allow_unregistered=self.allow_unregistered_dialect,
            keep_names=self.compare is not None,
        )

    def run(self) -> int:
        require_interpreter()
        module = self.parse(self.read_input())
        if self.compare is None:
            return self.run_module(module)
        if self.arg or self.output:
            raise DiagnosticError("--compare makes up its own inputs, and saves no results")
        return self.compare_modules(
            module, self.parse(read_source(self.compare)), self.entry, self.max_steps
        )

    def run_module(self, module: Operation) -> int:
        from pyir.interpreter import Interpreter

        from .run_values import read_arguments, write_results

        interpreter = Interpreter(module, max_steps=self.max_steps)
        function = interpreter.function(self.entry)
        arguments = read_arguments(function, self.arg, len(self.output))
        write_results(function, arguments, interpreter.invoke(function, arguments), self.output)
        return 0


def main() -> int:
    return run_command(RunCommand)
