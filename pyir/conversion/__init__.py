"""Dialect conversion: lowerings that state what may remain, and that may change types."""

from .casts import reconcile_casts
from .driver import ConversionRewriter, ConversionTarget, apply_conversion
from .retyping import retype
from .type_converter import CannotConvert, TypeConverter

__all__ = [
    "CannotConvert", "ConversionRewriter", "ConversionTarget", "TypeConverter", "apply_conversion",
    "reconcile_casts", "retype",
]  # fmt: skip
