"""The IR, and the machinery that turns annotations into classes."""

from .attributes import Attribute, Type
from .blocks import Block, Region, erase_blocks, symbol_name
from .builder import Builder
from .constraints import Exactly, isa
from .declarations import EMPTY, INFERRED, field, result
from .diagnostics import Diagnostic, DiagnosticError, Severity, VerifyError, emit, require
from .dominance import Dominance
from .effects import Effect, EffectKind
from .erasure import ErasedError, erase_together
from .limits import large_work
from .listeners import Listener, unheard
from .locations import CallSiteLoc, FileLineColLoc, FusedLoc, Location, NameLoc, UnknownLoc
from .operations import Op, Operation
from .registry import allow_undeclared, checks_attributes, checks_value_attributes, find_operation
from .signatures import check_inferred_types
from .source import Source
from .symbol_refs import SymbolRef, SymbolRefAttr
from .symbols import (
    Symbol,
    SymbolTable,
    SymbolUser,
    is_public,
    lookup_symbol,
    symbol_references,
    visibility,
)
from .traits import (
    Commutative,
    GraphRegions,
    HasParent,
    IsolatedFromAbove,
    Loop,
    NoMemoryEffect,
    NoTerminator,
    Pure,
    RecursiveEffects,
    RecursivelyPure,
    ReturnLike,
    SingleBlock,
    Terminator,
    all_effects,
    ensure_terminator,
    is_dead,
    is_effect_free,
    is_removable,
)
from .typing import KW_ONLY, TypeVar
from .unregistered import PartlyDeclared, UnregisteredOp
from .values import Argument, Result, T, Use, Value, types_of

__all__ = [
    "EMPTY", "INFERRED", "KW_ONLY", "Argument", "Attribute", "Block", "Builder", "CallSiteLoc",
    "Commutative", "Diagnostic", "DiagnosticError", "Dominance", "Effect", "EffectKind",
    "ErasedError", "Exactly", "FileLineColLoc", "FusedLoc", "GraphRegions", "HasParent",
    "IsolatedFromAbove", "Listener", "Location", "Loop", "NameLoc", "NoMemoryEffect",
    "NoTerminator", "Op", "Operation", "PartlyDeclared", "Pure", "RecursiveEffects",
    "RecursivelyPure", "Region", "Result", "ReturnLike", "Severity", "SingleBlock", "Source",
    "Symbol", "SymbolRef", "SymbolRefAttr", "SymbolTable", "SymbolUser", "T", "Terminator", "Type",
    "TypeVar", "UnknownLoc", "UnregisteredOp", "Use", "Value", "VerifyError", "all_effects",
    "allow_undeclared", "check_inferred_types", "checks_attributes", "checks_value_attributes",
    "emit", "ensure_terminator", "erase_blocks", "erase_together", "field", "find_operation",
    "is_dead", "is_effect_free", "is_public", "is_removable", "isa", "large_work", "lookup_symbol",
    "require", "result", "symbol_name", "symbol_references", "types_of", "unheard", "visibility",
]  # fmt: skip
