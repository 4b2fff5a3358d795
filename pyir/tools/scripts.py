"""Runs the Python files that `--load` names, and reports their faults at their own lines."""

from __future__ import annotations

import os
import sys
from collections.abc import Generator
from contextlib import contextmanager
from types import ModuleType

from pyir.ir import Diagnostic, DiagnosticError, Severity
from pyir.ir.diagnostics import Position


@contextmanager
def loaded_script(path: str) -> Generator[None]:
    """Within the `with` block, the file is a module, and the files beside it can be imported."""
    with open(path, "rb") as file:
        code = file.read()
    name = os.path.splitext(os.path.basename(path))[0]
    while name in sys.modules or name in sys.stdlib_module_names:
        name += "_"
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = path
    sys.path.append(folder := os.path.dirname(os.path.abspath(path)))
    try:
        try:
            exec(compile(code, path, "exec", dont_inherit=True), vars(module))
        except SyntaxError as error:
            place = Position(error.filename or path, error.lineno or 1, error.offset or 1)
            place.text = error.text and error.text.rstrip("\r\n")
            raise DiagnosticError(Diagnostic(Severity.ERROR, error.msg, place)) from None
        yield
    except BrokenPipeError:
        raise
    except Exception as error:
        raise _blamed_on(path, error) from None
    finally:
        sys.path.remove(folder)
        del sys.modules[name]
        vars(module).clear()  # Closes any file that the script left open.


def _blamed_on(path: str, error: Exception) -> Exception:
    """`error` as a message at the script's line that led to it, if one did."""
    from linecache import getline
    from traceback import extract_tb

    frames = [frame for frame in extract_tb(error.__traceback__) if frame.filename == path]
    if not frames or (isinstance(error, DiagnosticError) and error.diagnostics[0].position):
        return error
    places = [
        Position(path, line, (frame.colno or 0) + 1, getline(path, line).rstrip("\r\n"))
        for frame in frames[:-6:-1]
        if (line := frame.lineno)
    ]
    message = error.message if isinstance(error, DiagnosticError) else _describe(error)
    notes = [Diagnostic(Severity.NOTE, "called from here", place) for place in places[1:]]
    return DiagnosticError(Diagnostic(Severity.ERROR, message, places[0], notes))


def _describe(error: Exception) -> str:
    return f"{type(error).__name__}: {error}".removesuffix(": ")
