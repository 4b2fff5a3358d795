"""Removes locations."""

from __future__ import annotations

from pyir.ir import Operation, UnknownLoc

from ._definition import Pass


class StripDebugInfo(Pass, name="strip-debuginfo"):
    """Makes the location of every op and block argument unknown."""

    def run(self, op: Operation) -> None:
        unknown = UnknownLoc()
        for inner in op.walk():
            inner.set_location(unknown)
            for block in (block for region in inner.regions for block in region.blocks):
                for argument in block.arguments:
                    argument.set_location(unknown)
