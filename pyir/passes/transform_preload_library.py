"""Loads named sequences from files, for the interpreter passes that follow."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import Annotated

from pyir.dialects.builtin import ModuleOp, UnitAttr
from pyir.dialects.transform import WITH_NAMED_SEQUENCE, merge_library
from pyir.ir import Operation
from pyir.parser import load

from ._definition import Pass
from ._pipeline import run_state


class PreloadLibrary(Pass, name="transform-preload-library"):
    """Loads libraries that define the named sequences which scripts only declare."""

    transform_library_paths: Annotated[Sequence[str], "Files, or folders of .mlir files"] = ()

    verifies_itself = True

    def run(self, op: Operation) -> None:
        library = run_state().setdefault(PreloadLibrary, ModuleOp.of())
        library.attributes[WITH_NAMED_SEQUENCE] = UnitAttr()
        try:
            for path in (file for given in self.transform_library_paths for file in _files(given)):
                merge_library(library, load(path, allow_unregistered=True))
        except OSError as error:
            raise op.error(f"cannot load library '{error.filename}': {error.strerror}") from None


def _files(path: str) -> list[str]:
    if not os.path.isdir(path):
        return [path]
    return [os.path.join(path, name) for name in sorted(os.listdir(path)) if name.endswith(".mlir")]


def preloaded_library() -> ModuleOp | None:
    """All that the running pipeline has loaded so far."""
    return run_state().get(PreloadLibrary)
