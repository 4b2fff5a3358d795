"""Runs IR, and tracks poison and undefined behaviour. It needs NumPy and ml_dtypes."""

from .conversion import from_attribute, from_python, to_datum, to_python
from .elements import Element, element_for, element_of, poison_of, represents
from .engine import External, Frame, Interpreter, run
from .errors import (
    CannotRun,
    ExecutionError,
    IndexOverflow,
    LimitExceeded,
    StepLimitExceeded,
    UndefinedBehaviour,
    expect,
)
from .memory import Buffer, MemRef
from .poison import (
    POISON,
    Array,
    Datum,
    PartlyPoison,
    Tensor,
    data_of,
    has_poison,
    mask_of,
    moved,
    poisoned,
)
from .rules import Kernel, prepares, runs
from .spelling import spell
from .steps import as_results

__all__ = [
    "POISON", "Array", "Buffer", "CannotRun", "Datum", "Element", "ExecutionError", "External",
    "Frame", "IndexOverflow", "Interpreter", "Kernel", "LimitExceeded", "MemRef", "PartlyPoison",
    "StepLimitExceeded", "Tensor", "UndefinedBehaviour", "as_results", "data_of", "element_for",
    "element_of", "expect", "from_attribute", "from_python", "has_poison", "mask_of", "moved",
    "poison_of", "poisoned", "prepares", "represents", "run", "runs", "spell", "to_datum",
    "to_python",
]  # fmt: skip
