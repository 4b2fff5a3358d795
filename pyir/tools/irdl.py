"""`pyir-irdl`: writes an IRDL file as a Python module, or a Python dialect as IRDL."""

from __future__ import annotations

from pyir.dialects.irdl import DialectOp, export_dialect, to_python
from pyir.ir import DiagnosticError
from pyir.parser import parse_source

from .command import Command, run_command
from .flags import text
from .output import Output


class Irdl(Command):
    """Output."""

    usage = """pyir-irdl [FILE] [-o FILE]
       pyir-irdl --export DIALECT [--load FILE.py] [--rename NAME] [-o FILE]

Writes the dialects in an IRDL file, or stdin, as a typed Python module; or the reverse.

  pyir-irdl cmath.irdl -o cmath.py
  pyir-irdl --load tile.py --export tile -o tile.irdl"""

    output = text("FILE", "Write to this file instead of stdout", "o")
    export = text("DIALECT", "Write a dialect that is declared in Python as IRDL")
    rename = text("NAME", "Give the exported dialect this name")

    def run(self) -> int:
        written = self._translate()
        with Output(self.output) as output:
            output.write([written])
            output.keep()
        return 0

    def _translate(self) -> str:
        if self.export is not None:
            if self.positional:
                raise DiagnosticError("--export takes no input file; use --load for a Python one")
            return export_dialect(self.export, self.rename)
        if self.rename is not None:
            raise DiagnosticError("--rename needs --export")
        irdl = parse_source(self.read_input(), verify=False)
        if not any(irdl.walk(DialectOp)):
            raise DiagnosticError("the input has no 'irdl.dialect'")
        return to_python(irdl)


def main() -> int:
    return run_command(Irdl)
