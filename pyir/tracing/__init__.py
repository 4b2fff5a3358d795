"""Watching passes and patterns at work: as diffs, as a page, and in notebooks."""

from .trace import Chapter, Step, Trace, source_of

__all__ = ["Chapter", "Step", "Trace", "source_of"]
