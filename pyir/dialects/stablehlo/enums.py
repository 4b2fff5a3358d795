"""The enums of StableHLO."""

from __future__ import annotations

from enum import Enum, auto

from pyir.dialects.builtin import enum_syntax, i32


@enum_syntax("stablehlo.precision", brackets=False, uppercase=True)
class Precision(Enum):
    DEFAULT = auto()
    HIGH = auto()
    HIGHEST = auto()


@enum_syntax("stablehlo.comparison_direction", brackets=False, uppercase=True)
class ComparisonDirection(Enum):
    EQ = auto()
    NE = auto()
    GE = auto()
    GT = auto()
    LE = auto()
    LT = auto()


@enum_syntax("stablehlo.comparison_type", brackets=False, uppercase=True)
class ComparisonType(Enum):
    NOTYPE = auto()
    FLOAT = auto()
    TOTALORDER = auto()
    SIGNED = auto()
    UNSIGNED = auto()


@enum_syntax("stablehlo.fft_type", brackets=False, uppercase=True)
class FftType(Enum):
    FFT = auto()
    IFFT = auto()
    RFFT = auto()
    IRFFT = auto()


@enum_syntax("stablehlo.transpose", brackets=False, uppercase=True)
class Transpose(Enum):
    TRANSPOSE_INVALID = auto()
    NO_TRANSPOSE = auto()
    TRANSPOSE = auto()
    ADJOINT = auto()


@enum_syntax("stablehlo.rng_distribution", brackets=False, uppercase=True)
class RngDistribution(Enum):
    UNIFORM = auto()
    NORMAL = auto()


@enum_syntax("stablehlo.rng_algorithm", brackets=False, uppercase=True)
class RngAlgorithm(Enum):
    DEFAULT = auto()
    THREE_FRY = auto()
    PHILOX = auto()


@enum_syntax("stablehlo.result_accuracy_mode", uppercase=True)
class ResultAccuracyMode(Enum):
    DEFAULT = auto()
    HIGHEST = auto()
    TOLERANCE = auto()


@enum_syntax(stored_as=i32)
class ApiVersion(Enum):
    """The calling convention of a custom call."""

    UNSPECIFIED = 0
    ORIGINAL = 1
    STATUS_RETURNING = 2
    STATUS_RETURNING_UNIFIED = 3
    TYPED_FFI = 4
