"""Scripts that transform IR, their interpreter, and the API for adding ops to them."""

from . import (
    debug,
    dlti,
    handles,
    loop,
    matching,
    passes,
    pattern_sets,
    rewriting,
    sequences,
    structured,
    tilers,
)
from .base import (
    SIGNATURE,
    ApplyToEach,
    Inspection,
    Matcher,
    PatternsOp,
    Results,
    SilenceableError,
    TransformOp,
)
from .interpreter import ENTRY_POINT, TARGET_TAG, run_script
from .library import merge_library
from .outlining import outline
from .sequences import WITH_NAMED_SEQUENCE, NamedSequenceOp
from .state import TransformState
from .structured import generalize
from .tiling import Tile, Tiled, Tiler, tile
from .types import (
    AffineMapParamType,
    AnyOpType,
    AnyParamType,
    AnyValueType,
    ConsumedHandle,
    Handle,
    HandleType,
    IntegerParamType,
    OperationType,
    OpHandle,
    OpHandleType,
    Param,
    ParamHandleType,
    Payload,
    TypeParamType,
    ValueHandle,
    ValueHandleType,
)
from .unrolling import unroll

__all__ = [
    "ENTRY_POINT", "SIGNATURE", "TARGET_TAG", "WITH_NAMED_SEQUENCE", "AffineMapParamType",
    "AnyOpType", "AnyParamType", "AnyValueType", "ApplyToEach", "ConsumedHandle", "Handle",
    "HandleType", "Inspection", "IntegerParamType", "Matcher", "NamedSequenceOp", "OpHandle",
    "OpHandleType", "OperationType", "Param", "ParamHandleType", "PatternsOp", "Payload", "Results",
    "SilenceableError", "Tile", "Tiled", "Tiler", "TransformOp", "TransformState", "TypeParamType",
    "ValueHandle", "ValueHandleType", "debug", "dlti", "generalize", "handles", "loop", "matching",
    "merge_library", "outline", "passes", "pattern_sets", "rewriting", "run_script", "sequences",
    "structured", "tile", "tilers", "unroll",
]  # fmt: skip
