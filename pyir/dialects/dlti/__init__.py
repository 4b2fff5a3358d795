"""Data layout and target information."""

from .attributes import (
    DataLayoutSpec,
    EntryAttr,
    FunctionPointerAlignment,
    Key,
    MapAttr,
    Queryable,
    TargetDeviceSpec,
    TargetSystemSpec,
)
from .layout import DataLayout, HasDataLayout, Placement, TypeEntries
from .queries import QueryError, query
from .verification import check_attribute

__all__ = [
    "DataLayout", "DataLayoutSpec", "EntryAttr", "FunctionPointerAlignment", "HasDataLayout", "Key",
    "MapAttr", "Placement", "QueryError", "Queryable", "TargetDeviceSpec", "TargetSystemSpec",
    "TypeEntries", "check_attribute", "query",
]  # fmt: skip
