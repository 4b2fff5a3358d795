"""IRDL, in which dialects are defined as IR: its ops, and ways to and from Python dialects."""

from .bases import (
    DynamicAttr,
    DynamicOp,
    DynamicType,
    RegionConstraints,
    SharedConstraints,
    TableGenOp,
    VerbatimAttr,
    VerbatimType,
)
from .export import export_dialect
from .loading import load_dialects, to_python
from .ops import (
    AllOfOp,
    AnyOfOp,
    AnyOp,
    AttributeOp,
    AttributesOp,
    AttributeType,
    BaseOp,
    CPredOp,
    DialectOp,
    IsOp,
    OperandsOp,
    OperationOp,
    ParametersOp,
    ParametricOp,
    RegionOp,
    RegionsOp,
    RegionType,
    ResultsOp,
    TypeOp,
    Variadicity,
    VariadicityArrayAttr,
)
from .variables import Arguments, Blocks, Same

__all__ = [
    "AllOfOp", "AnyOfOp", "AnyOp", "Arguments", "AttributeOp", "AttributeType", "AttributesOp",
    "BaseOp", "Blocks", "CPredOp", "DialectOp", "DynamicAttr", "DynamicOp", "DynamicType", "IsOp",
    "OperandsOp", "OperationOp", "ParametersOp", "ParametricOp", "RegionConstraints", "RegionOp",
    "RegionType", "RegionsOp", "ResultsOp", "Same", "SharedConstraints", "TableGenOp", "TypeOp",
    "Variadicity", "VariadicityArrayAttr", "VerbatimAttr", "VerbatimType", "export_dialect",
    "load_dialects", "to_python",
]  # fmt: skip
