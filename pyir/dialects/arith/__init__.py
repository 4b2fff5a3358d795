"""Integer and float arithmetic, on scalars and on any container with value semantics."""

from pyir.rewrite import defer_rewrites

from .cast_ops import (
    BitcastOp,
    CastOp,
    ExtFOp,
    ExtSIOp,
    ExtUIOp,
    FloatToInt,
    FPToSIOp,
    FPToUIOp,
    IndexCastOp,
    IndexCastUIOp,
    IndexConversion,
    IntExtension,
    IntToFloat,
    Narrowing,
    ScalingExtFOp,
    ScalingTruncFOp,
    SIToFPOp,
    TruncFOp,
    TruncIOp,
    UIToFPOp,
    Widening,
)
from .comparison_ops import CmpFOp, CmpIOp, SelectOp
from .constants import ConstantOp, as_value, constant
from .enums import AtomicRMWKind, CmpFPredicate, CmpIPredicate, FastMath, Overflow, RoundingMode
from .float_ops import (
    FASTMATH,
    AddFOp,
    DivFOp,
    FloatBinaryOp,
    FloatUnaryOp,
    MaximumFOp,
    MaxNumFOp,
    MinimumFOp,
    MinNumFOp,
    MulFOp,
    NegFOp,
    RemFOp,
    SubFOp,
)
from .integer_ops import (
    AddIOp,
    AddUIExtendedOp,
    AndIOp,
    CeilDivSIOp,
    CeilDivUIOp,
    Division,
    DivSIOp,
    DivUIOp,
    ExtendedOp,
    FloorDivSIOp,
    IntBinaryOp,
    MaxSIOp,
    MaxUIOp,
    MinSIOp,
    MinUIOp,
    MulExtendedOp,
    MulIOp,
    MulSIExtendedOp,
    MulUIExtendedOp,
    OrIOp,
    OverflowingOp,
    PossiblyExactOp,
    RemSIOp,
    RemUIOp,
    ShLIOp,
    ShRSIOp,
    ShRUIOp,
    SubIOp,
    XOrIOp,
)
from .traits import ScalarFunction, element_of, width_of

defer_rewrites(
    __name__,
    "bitwise_rewrites",
    "cast_rewrites",
    "comparison_rewrites",
    "float_rewrites",
    "integer_rewrites",
)

__all__ = [
    "FASTMATH", "AddFOp", "AddIOp", "AddUIExtendedOp", "AndIOp", "AtomicRMWKind", "BitcastOp",
    "CastOp", "CeilDivSIOp", "CeilDivUIOp", "CmpFOp", "CmpFPredicate", "CmpIOp", "CmpIPredicate",
    "ConstantOp", "DivFOp", "DivSIOp", "DivUIOp", "Division", "ExtFOp", "ExtSIOp", "ExtUIOp",
    "ExtendedOp", "FPToSIOp", "FPToUIOp", "FastMath", "FloatBinaryOp", "FloatToInt", "FloatUnaryOp",
    "FloorDivSIOp", "IndexCastOp", "IndexCastUIOp", "IndexConversion", "IntBinaryOp",
    "IntExtension", "IntToFloat", "MaxNumFOp", "MaxSIOp", "MaxUIOp", "MaximumFOp", "MinNumFOp",
    "MinSIOp", "MinUIOp", "MinimumFOp", "MulExtendedOp", "MulFOp", "MulIOp", "MulSIExtendedOp",
    "MulUIExtendedOp", "Narrowing", "NegFOp", "OrIOp", "Overflow", "OverflowingOp",
    "PossiblyExactOp", "RemFOp", "RemSIOp", "RemUIOp", "RoundingMode", "SIToFPOp", "ScalarFunction",
    "ScalingExtFOp", "ScalingTruncFOp", "SelectOp", "ShLIOp", "ShRSIOp", "ShRUIOp", "SubFOp",
    "SubIOp", "TruncFOp", "TruncIOp", "UIToFPOp", "Widening", "XOrIOp", "as_value", "constant",
    "element_of", "width_of",
]  # fmt: skip
