"""Removes locations."""

from __future__ import annotations

from pyir.ir import Operation, Source, UnknownLoc

from ._definition import Pass


class StripDebugInfo(Pass, name="strip-debuginfo"):
    """Makes the location of every op and block argument unknown."""

    def run(self, op: Operation) -> None:
        unknown, source = UnknownLoc(), op.source_file
        for inner in op.walk():
            inner.set_location(unknown)
            for block in (block for region in inner.regions for block in region.blocks):
                for argument in block.arguments:
                    argument.set_location(unknown)
        if source and source.external_resources:  # These travel with the root's source.
            blank = Source("", source.name)
            blank.locations[0], blank.external_resources = unknown, source.external_resources
            op.set_source(blank, 0)
