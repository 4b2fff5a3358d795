from .attributes import Attribute, Type
from .constraints import isa
from .declarations import field
from .diagnostics import DiagnosticError, VerifyError, require
from .locations import CallSiteLoc, FileLineColLoc, FusedLoc, Location, NameLoc, UnknownLoc
from .source import Source
from .symbol_refs import SymbolRefAttr
from .typing import KW_ONLY, TypeVar
