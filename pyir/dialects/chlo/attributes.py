"""The enums and structs of CHLO."""

from __future__ import annotations

from collections.abc import Sequence
from enum import Enum, auto

from pyir.dialects.builtin import enum_syntax
from pyir.ir import KW_ONLY, Attribute, field


@enum_syntax("chlo.precision", brackets=False, uppercase=True)
class Precision(Enum):
    DEFAULT = auto()
    HIGH = auto()
    HIGHEST = auto()


@enum_syntax("chlo.comparison_direction", brackets=False, uppercase=True)
class ComparisonDirection(Enum):
    EQ = auto()
    NE = auto()
    GE = auto()
    GT = auto()
    LE = auto()
    LT = auto()


@enum_syntax("chlo.comparison_type", brackets=False, uppercase=True)
class ComparisonType(Enum):
    NOTYPE = auto()
    FLOAT = auto()
    TOTALORDER = auto()
    SIGNED = auto()
    UNSIGNED = auto()


class RaggedDotDimensions(Attribute, name="chlo.ragged_dot"):
    """Those of a dot product, with the dimension that is cut into groups and the one per group."""

    _: KW_ONLY
    lhs_batching: Sequence[int] = field(default=(), name="lhs_batching_dimensions")
    rhs_batching: Sequence[int] = field(default=(), name="rhs_batching_dimensions")
    lhs_contracting: Sequence[int] = field(default=(), name="lhs_contracting_dimensions")
    rhs_contracting: Sequence[int] = field(default=(), name="rhs_contracting_dimensions")
    lhs_ragged: Sequence[int] = field(default=(), name="lhs_ragged_dimensions")
    rhs_group: Sequence[int] = field(default=(), name="rhs_group_dimensions")
