"""Passes and pipelines. Each module here without an underscore holds the pass of its name."""

from ._definition import Pass, all_passes, find_pass, register_pass
from ._instruments import Instrument
from ._manager import run_pipeline
from ._pipeline import Nested, Pipeline, run_state
from ._reports import IRPrinter, Timing
from ._syntax import parse_pass, parse_pipeline

__all__ = [
    "IRPrinter", "Instrument", "Nested", "Pass", "Pipeline", "Timing", "all_passes", "find_pass",
    "parse_pass", "parse_pipeline", "register_pass", "run_pipeline", "run_state",
]  # fmt: skip
