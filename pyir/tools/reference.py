"""`pyir-reference`: writes the reference of dialects and passes in Markdown."""

from __future__ import annotations

import os
import sys

from pyir.ir import DiagnosticError
from pyir.reference import dialect_reference, pass_reference, reference_pages

from .command import Command, run_command
from .flags import switch, text
from .output import Output


class Reference(Command):
    """Output."""

    usage = """pyir-reference [DIALECT]... [--passes] [--load FILE.py] [-o FILE]
       pyir-reference --all FOLDER

Writes the reference of dialects and passes in Markdown, from their declarations.

  pyir-reference arith
  pyir-reference --load fixed.py fixed -o fixed.md"""

    passes = switch("Describe every pass")
    output = text("FILE", "Write to this file instead of stdout", "o")
    all = text("FOLDER", "Write a page for each dialect, one for the passes, and an index")

    def run(self) -> int:
        if bool(self.all) == bool(self.positional or self.passes) or (self.all and self.output):
            raise DiagnosticError("name some dialects or give --passes; or give --all FOLDER alone")
        if self.all:
            os.makedirs(self.all, exist_ok=True)
            for name, page in reference_pages().items():
                _write(os.path.join(self.all, name), page)
        else:
            pages = [dialect_reference(name) for name in self.positional]
            _write(self.output, "\n".join([*pages, pass_reference()] if self.passes else pages))
        return 0


def _write(path: str | None, page: str) -> None:
    with Output(path) as output:
        output.write([page])
        output.keep()


def main() -> int:
    return run_command(Reference)


if __name__ == "__main__":
    sys.exit(main())
