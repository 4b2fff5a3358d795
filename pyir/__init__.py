"""MLIR in pure Python. This package gathers what passes and dialects use most."""

from . import ir, rewrite
from .dialects.builtin import Const, ModuleOp
from .ir import *  # noqa: F403
from .parser import Parser, load, parse, parse_attribute, parse_type
from .passes import Pass, register_pass, run_pipeline
from .printer import Printer, PrintOptions, print_op
from .rewrite import *  # noqa: F403

__version__ = "0.1.0"

__all__ = [
    "Const", "ModuleOp", "Parser", "Pass", "PrintOptions", "Printer", "load", "parse",
    "parse_attribute", "parse_type", "print_op", "register_pass", "run_pipeline",
]  # fmt: skip
__all__ += ir.__all__
__all__ += rewrite.__all__
