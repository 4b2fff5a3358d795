"""What every command does around its own work: flags, input, scripts, errors and exit status."""

from __future__ import annotations

import atexit
import gc
import os
import sys
from collections.abc import Callable
from contextlib import ExitStack

from pyir import __version__
from pyir.ir import Diagnostic, DiagnosticError, Source, registry
from pyir.ir.diagnostics import handling_diagnostics
from pyir.ir.limits import large_work
from pyir.parser import decode

from .flags import Flag, Flags, switch, texts

_CLOSED_PIPE, _INTERRUPTED = 141, 130
_MANY_OBJECTS = 100_000


def _colour_choice(text: str, _: bool | None) -> bool | None:
    if text not in ("auto", "always", "true", "1", "never", "false", "0"):
        raise ValueError(text)
    return None if text == "auto" else text in ("always", "true", "1")


class Command(Flags):
    """General."""

    load = texts("FILE.py", "Run a Python file first, for the dialects and passes that it defines")
    irdl_file = texts("FILE", "Load the dialects that an IRDL file defines")
    color = Flag[bool | None](
        "Colour messages; by default, only on a terminal and without NO_COLOR",
        None, _colour_choice, "always|never", "always",
    )  # fmt: skip
    version = switch("Print the version")
    help = switch("Print this help", "h")

    _source: Source | None = None

    def run(self) -> int:
        """Does the work, and returns the exit status. It may raise `DiagnosticError`."""
        raise NotImplementedError

    def read_input(self) -> Source:
        """The one file that the command line names, or else stdin."""
        if len(self.positional) > 1:
            raise DiagnosticError(f"expected one input file, got {', '.join(self.positional)}")
        self._source = read_source(self.positional[0] if self.positional else "-")
        return self._source

    @property
    def uses_colour(self) -> bool:
        wanted = not os.environ.get("NO_COLOR") and is_terminal()
        return wanted if self.color is None else self.color

    def report(self, *diagnostics: Diagnostic) -> None:
        for diagnostic in diagnostics:
            for part in (diagnostic, *diagnostic.notes):
                self._add_source_line(part)
            print(diagnostic.render(self.uses_colour), file=sys.stderr)

    def _add_source_line(self, diagnostic: Diagnostic) -> None:
        """An op that a pass gave a new location no longer knows the text that it came from."""
        place, source = diagnostic.position, self._source
        if place and source and place.text is None and place.file == source.name and place.line:
            lines = source.text.split("\n", place.line)
            place.text = lines[place.line - 1].rstrip("\r") if place.line <= len(lines) else None


def is_terminal() -> bool:
    """Whether stderr takes colours, and lines that are drawn again."""
    return sys.stderr.isatty() and os.environ.get("TERM") != "dumb"


def read_source(path: str) -> Source:
    """The text of a file, or of stdin if `path` is `-`."""
    if path == "-":
        return Source(decode(sys.stdin.buffer.read()), "<stdin>")
    with open(path, "rb") as file:
        return Source(decode(file.read()), path)


def run_command(make: Callable[[list[str]], Command]) -> int:
    """Runs a command on `sys.argv`, and leaves the interpreter as it was."""
    command: Command = Command([])
    try:
        with large_work, _unswept, registry.temporary_definitions():
            command = make(sys.argv[1:])
            status = _run(command)
            sys.stdout.flush()
            return status
    except DiagnosticError as error:
        command.report(*error.diagnostics)
    except BrokenPipeError:
        # Python would complain at exit, when it flushes what the pipe did not take.
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), sys.stdout.fileno())
        return _CLOSED_PIPE
    except OSError as error:
        subject = f"cannot open '{error.filename}': " if error.filename else ""
        command.report(*DiagnosticError(f"{subject}{error.strerror or error}").diagnostics)
    except MemoryError:
        command.report(*DiagnosticError("out of memory").diagnostics)
    except KeyboardInterrupt:
        return _INTERRUPTED
    return 1


def _run(command: Command) -> int:
    if command.help or command.version:
        print(command.help_text() if command.help else f"pyir {__version__}")
        return 0
    with handling_diagnostics(command.report), ExitStack() as scripts:
        for path in command.load:
            from .scripts import loaded_script

            scripts.enter_context(loaded_script(path))
        for path in command.irdl_file:
            from pyir.dialects.irdl import load_dialects

            load_dialects(path)
        return command.run()


class _Unswept:
    """Spares a process that is about to end the sweep of its IR, which takes as long as printing.

    For a caller that goes on, the garbage waits for a full collection or for the next command.
    """

    def __init__(self) -> None:
        self._owed = False
        atexit.register(gc.freeze)

    def __enter__(self) -> None:
        if self._owed:
            self._owed = False
            gc.collect()

    def __exit__(self, *_: object) -> None:
        if gc.get_count()[0] > _MANY_OBJECTS and not gc.get_freeze_count():
            self._owed = True
            gc.freeze()
            gc.unfreeze()  # Everything is in the oldest generation now.


_unswept = _Unswept()
