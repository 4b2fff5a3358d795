"""The pass that tidies up after a series of lowerings."""

from __future__ import annotations

from pyir.conversion import reconcile_casts
from pyir.dialects.builtin import UnrealizedConversionCastOp
from pyir.ir import Operation

from ._definition import register_pass


@register_pass
def reconcile_unrealized_casts(op: Operation) -> None:
    """Removes chains of `unrealized_conversion_cast` that are unused or end where they began."""
    reconcile_casts(op.walk(UnrealizedConversionCastOp))
