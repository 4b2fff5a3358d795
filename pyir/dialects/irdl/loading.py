"""IRDL files to Python source, and to dialects in the running process."""

from __future__ import annotations

import os
from types import ModuleType
from typing import TypeAlias

from pyir.ir import Operation, large_work

from .definitions import Definitions
from .generation import write_module
from .ops import DialectOp
from .tablegen import mend

IRDL: TypeAlias = str | os.PathLike[str] | Operation
"""The path of an IRDL file, or its IR."""

_FIXED = ("builtin", "irdl")


def _read(irdl: IRDL) -> Definitions:
    from pyir.parser import load

    root = irdl.clone() if isinstance(irdl, Operation) else load(irdl, verify=False)
    for dialect in root.walk(DialectOp):
        if dialect.sym_name in _FIXED:
            raise dialect.error(f"cannot redefine the '{dialect.sym_name}' dialect")
        mend(dialect)
    root.verify()
    return Definitions(root)


def to_python(irdl: IRDL) -> str:
    """The source of a module that declares the dialects. Warns of each unchecked predicate."""
    with large_work:
        definitions = _read(irdl)
        for op in definitions.unchecked.values():
            op.warning("this C++ predicate is not wholly understood; that part stays unchecked")
        return write_module(definitions)


def load_dialects(irdl: IRDL) -> ModuleType:
    """Declares the dialects, and returns the module that holds their classes."""
    module = ModuleType("<irdl>")
    exec(compile(to_python(irdl), module.__name__, "exec"), vars(module))
    return module
