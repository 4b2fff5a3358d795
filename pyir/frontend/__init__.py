"""Traces Python functions into IR. Operators choose their op by the type of the value."""

from . import math
from .control import for_range, if_else, select, when, while_loop
from .functions import Function, module_of, trace
from .math import maximum, minimum
from .memory import MemRef, alloc, alloca, dealloc
from .operators import Numeric
from .scalars import (
    BF16,
    F16,
    F32,
    F64,
    I8,
    I16,
    I32,
    I64,
    U8,
    U16,
    U32,
    U64,
    Bool,
    Float,
    Index,
    Integer,
    Vector,
)
from .sites import TraceError
from .spellings import type_of
from .tensors import Tensor
from .values import Traced, emit

__all__ = [
    "BF16", "F16", "F32", "F64", "I8", "I16", "I32", "I64", "U8", "U16", "U32", "U64", "Bool",
    "Float", "Function", "Index", "Integer", "MemRef", "Numeric", "Tensor", "TraceError", "Traced",
    "Vector", "alloc", "alloca", "dealloc", "emit", "for_range", "if_else", "math", "maximum",
    "minimum", "module_of", "select", "trace", "type_of", "when", "while_loop",
]  # fmt: skip
