"""Runs a traced function in the interpreter, which knows nothing of its unsigned types."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from pyir.dialects.builtin import IntegerType, ModuleOp, element_type_of
from pyir.interop.numpy import dtype_of
from pyir.interpreter import Interpreter
from pyir.ir import Type

from .bodies import as_list
from .casts import integer_range
from .values import stored_type


def runner(
    module: ModuleOp, name: str, inputs: Sequence[Type], results: Sequence[Type], is_tuple: bool
) -> Callable[[Sequence[Any]], Any]:
    function = Interpreter(module)[name]

    def run(arguments: Sequence[Any]) -> Any:
        for position, (argument, type) in enumerate(zip(arguments, inputs), 1):
            if not _is_in_range(argument, element_type_of(type)):
                raise ValueError(f"argument {position} of @{name} is out of range for '{type}'")
        returned = function(*arguments)
        found = tuple(
            map(_declared, [returned] if len(results) == 1 else as_list(returned), results)
        )
        return found if is_tuple else next(iter(found), None)

    return run


def _is_in_range(argument: Any, element: Type) -> bool:
    """The interpreter takes both -1 and 255 for an `i8`; here one of them would change meaning."""
    if not isinstance(element, IntegerType):
        return True
    array, allowed = np.asarray(argument), integer_range(element)
    if not array.size or array.dtype.kind not in "iu":
        return True
    return int(array.min()) in allowed and int(array.max()) in allowed


def _declared(result: Any, type: Type) -> Any:
    element = element_type_of(type)
    if stored_type(type) is type or not (isinstance(element, IntegerType) and element.is_unsigned):
        return result
    if isinstance(result, int):
        return result % (1 << element.width)
    return result.astype(dtype_of(element)) if hasattr(result, "astype") else result
