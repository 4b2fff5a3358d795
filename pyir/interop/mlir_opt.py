"""Runs the passes of an installed `mlir-opt` on pyir's IR."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from functools import cached_property
from tempfile import TemporaryDirectory

from pyir.dialects.builtin import ModuleOp
from pyir.ir import Argument, Diagnostic, DiagnosticError, Location, Operation, Severity, require
from pyir.ir.diagnostics import Position, emit
from pyir.parser import decode, parse
from pyir.printer import PrintOptions, print_pieces

from ._lending import lend, pipeline_error

__all__ = ["find_mlir_opt", "run_mlir_opt"]

_PROGRAMS = ("mlir-opt-22", "mlir-opt")
_FLAGS = (
    "--allow-unregistered-dialect",
    "--mlir-print-op-generic",
    "--mlir-print-debuginfo",
    "--mlir-print-op-on-diagnostic=false",
)
_MESSAGE = re.compile(
    r"^(?:(?:(.*?):(\d+)(?::(\d+))?|.*?): )??(error|warning|remark|note): (.*)\n?"
    r"(?:.*\n *~*\^~*(?:\n|\Z))?",
    re.MULTILINE,
)
"""`file:line:column: severity: text`, and the excerpt that follows if the file can be read."""
_ALIAS = r"[#!](?!loc\d*\b)[A-Za-z_][\w$-]*+(?![.<])"


def find_mlir_opt() -> str | None:
    """The program that `PYIR_MLIR_OPT` names, or else `mlir-opt-22` or `mlir-opt` on the PATH."""
    chosen = os.environ.get("PYIR_MLIR_OPT")
    return next(filter(None, map(shutil.which, [chosen] if chosen else _PROGRAMS)), None)


def run_mlir_opt(op: Operation, pipeline: str) -> None:
    """Runs `sccp,func.func(cse)` on `op`, in place. A `DiagnosticError` leaves `op` unchanged."""
    program = find_mlir_opt()
    if program is None:
        wanted = os.environ.get("PYIR_MLIR_OPT") or " or ".join(_PROGRAMS)
        message = f"cannot find {wanted}; install MLIR, or set PYIR_MLIR_OPT to its path"
        raise pipeline_error(pipeline, message)
    # As in pyir's own pipelines, the text may name the op itself as its outermost level.
    pipeline = pipeline.strip()
    if not _is_anchored(pipeline, op.name):
        pipeline = f"{op.name}({pipeline})"
    if not isinstance(op, ModuleOp):
        pipeline = f"{ModuleOp.name}({pipeline})"
    lend(op, "mlir-opt", lambda module: _Run(op, module, pipeline).result(program))


def _is_anchored(pipeline: str, name: str) -> bool:
    """Whether all of `pipeline` is one `name(...)`."""
    inside = pipeline.removeprefix(name).lstrip()
    depth = 0
    for at, character in enumerate(inside):
        depth += (character == "(") - (character == ")")
        if not depth:
            return 0 < at == len(inside) - 1
    return False


def _located_parts(root: Operation) -> Iterator[Operation | Argument]:
    for op in root.walk():
        yield op
        for region in op.regions:
            for block in region.blocks:
                yield from block.arguments


def _without_aliases(text: str) -> str:
    """Spells aliases out, since pyir keeps attributes that it does not know as plain text."""
    values: dict[str, str] = {}
    uses = re.compile(rf'"(?:[^"\\]++|\\.)*+"|{_ALIAS}')

    def expanded(piece: str) -> str:
        return uses.sub(lambda use: values.get(use[0], use[0]), piece)

    definition = re.compile(rf"^({_ALIAS}) = (.*)\n", re.MULTILINE)
    for name, value in definition.findall(text):
        values[name] = expanded(value)
    return expanded(definition.sub("", text)) if values else text


class _Run:
    """One run of the program on `module`, which is `root` or stands in for it."""

    def __init__(self, root: Operation, module: ModuleOp, pipeline: str) -> None:
        self._root, self._module, self._pipeline = root, module, pipeline
        self._sent_path = self._sent = ""

    def result(self, program: str) -> ModuleOp:
        options = PrintOptions(generic=True, debuginfo=True, keep_names=False)
        self._sent = "".join(print_pieces(self._module, options))
        with TemporaryDirectory(prefix="pyir-") as folder:
            self._sent_path, returned_path = (os.path.join(folder, name) for name in ("in", "out"))
            with open(self._sent_path, "wb") as file:
                file.write(self._sent.encode(errors="surrogateescape"))
            done = subprocess.run(
                [
                    program,
                    *_FLAGS,
                    f"--pass-pipeline={self._pipeline}",
                    self._sent_path,
                    "-o",
                    returned_path,
                ],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
            )
            self._report(decode(done.stdout), done.returncode)
            require(os.path.exists(returned_path), "mlir-opt wrote no IR")
            with open(returned_path, "rb") as file:
                return self._read(decode(file.read()))

    def _read(self, text: str) -> ModuleOp:
        if self._root.parent and re.search(r"^#distinct|= distinct\[", text, re.MULTILINE):
            raise self._root.error(
                "holds distinct attributes, which would lose their identity; "
                "run mlir-opt on the whole module"
            )
        try:
            name = "<output of mlir-opt>"
            returned = parse(_without_aliases(text), name, allow_unregistered=True, verify=False)
        except DiagnosticError as error:
            raise error.with_note("pyir cannot read this result of mlir-opt") from None
        origins: dict[Location, Operation | Argument | None] = {}
        for part in _located_parts(self._module):
            location = part.location
            origins[location] = None if location in origins else part
        for part in _located_parts(returned):
            if origin := origins.get(part.location):
                _inherit(part, origin)
            else:
                part.set_location(part.location)  # Messages must not quote the exchanged text.
        return returned

    def _report(self, output: str, status: int) -> None:
        """Passes on what the program said, and raises `DiagnosticError` if it failed."""
        found: list[Diagnostic] = []
        for file, line, column, label, text in _MESSAGE.findall(output):
            place = self._place(file, int(line or 0), int(column or 0))
            if label == "note" and found:
                found[-1].notes.append(Diagnostic(Severity.NOTE, text, place))
            else:
                found.append(Diagnostic(Severity[label.upper()], f"mlir-opt: {text}", place))
        rest = _MESSAGE.sub("", output)
        errors = [each for each in found if status and each.severity is Severity.ERROR]
        for each in found:
            if each not in errors:
                emit(each)
        if not status:
            sys.stderr.write(rest)
            return
        ending = f"was killed by signal {-status}" if status < 0 else f"failed with status {status}"
        error = DiagnosticError(*errors) if errors else DiagnosticError(f"mlir-opt {ending}")
        first = error.diagnostics[0]
        first.position = first.position or Position("<pipeline>", 1, 1, self._pipeline)
        raise error.with_note(rest.strip()) if rest.strip() else error

    def _place(self, file: str, line: int, column: int) -> Position | None:
        """The place in the user's own text, whichever text the program points into."""
        if file == self._sent_path:
            return self._sent_place(line)
        if not line or file.endswith("-pipeline parser"):
            return None
        return self._places.get(f"{file}:{line}:{column}") or Position(file, line, column)

    @cached_property
    def _places(self) -> dict[str, Position | None]:
        return {str(op.location.position()): op.position for op in self._module.walk()}

    def _sent_place(self, line: int) -> Position | None:
        copy = parse(self._sent, allow_unregistered=True, verify=False)
        above = [
            op
            for op, sent in zip(self._module.walk(), copy.walk())
            if sent.position and sent.position.line <= line
        ]
        return above[-1].position if above else None


def _inherit(part: Operation | Argument, origin: Operation | Argument) -> None:
    """Gives what came back the source line of what was sent, and its names if it is the same."""
    part.copy_location(origin)
    if isinstance(part, Argument) and isinstance(origin, Argument):
        part.name_hint = origin.name_hint
    elif isinstance(part, Operation) and isinstance(origin, Operation) and part.name == origin.name:
        for new, old in zip(part.results, origin.results):
            new.name_hint = old.name_hint
