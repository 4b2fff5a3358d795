"""Converts modules to xDSL's and back, and runs xDSL's passes on pyir's IR."""

from __future__ import annotations

from collections.abc import Generator, Sequence
from contextlib import contextmanager
from functools import cache
from traceback import walk_tb

from xdsl import ir as xir
from xdsl.context import Context
from xdsl.dialects import builtin as xbuiltin
from xdsl.passes import ModulePass, PassPipeline
from xdsl.universe import Universe
from xdsl.utils.arg_spec import parse_pipeline
from xdsl.utils.exceptions import ArgSpecParseError

from pyir.dialects.builtin import ModuleOp
from pyir.ir import Diagnostic, DiagnosticError, Operation, Severity, large_work, registry, unheard

from ._lending import lend, pipeline_error
from ._xdsl_attributes import explain
from ._xdsl_operations import Crossing

__all__ = ["from_xdsl", "run_xdsl", "to_xdsl", "xdsl_context"]

_universe = cache(Universe.get_multiverse)


def xdsl_context() -> Context:
    """A context that has the dialects of xDSL and its plug-ins, and admits any other."""
    context = Context(allow_unregistered=True)
    for name, load in _universe().all_dialects.items():
        context.register_dialect(name, load)
    return context


def to_xdsl(module: ModuleOp, context: Context | None = None) -> xbuiltin.ModuleOp:
    """A verified copy. Whatever xDSL cannot hold exactly raises `DiagnosticError`."""
    with large_work:
        return _export(module, Crossing(context or xdsl_context()))


def from_xdsl(module: xbuiltin.ModuleOp) -> ModuleOp:
    """A verified copy, in which ops of dialects that pyir lacks are unregistered ops."""
    with large_work, unheard():
        copy = _import(module, Crossing(Context()))
        copy.verify()
    return copy


def run_xdsl(
    op: Operation, passes: str | ModulePass | Sequence[ModulePass], context: Context | None = None
) -> None:
    """Runs xDSL's passes on `op`, in place. A `DiagnosticError` leaves `op` unchanged."""
    steps = _passes_in(passes) if isinstance(passes, str) else passes
    context = context or xdsl_context()
    crossing = Crossing(context)

    def transform(module: ModuleOp) -> ModuleOp:
        theirs = _export(module, crossing)
        for step in [steps] if isinstance(steps, ModulePass) else steps:
            with _blaming(f"xDSL's pass '{step.name}' failed", crossing):
                step.apply(context, theirs)
            with _blaming(f"xDSL's pass '{step.name}' left the IR invalid", crossing):
                theirs.verify()
        return _import(theirs, crossing)

    lend(op, "xDSL", transform)


def _passes_in(text: str) -> Sequence[ModulePass]:
    known = _universe().all_passes
    try:
        unknown = [spec.name for spec in parse_pipeline(text) if spec.name not in known]
        if not unknown:
            return PassPipeline.parse_spec(known, text).passes
    except (Exception, ArgSpecParseError) as error:
        raise pipeline_error(text, f"xDSL refuses the pipeline: {explain(error)}") from None
    suggestion = registry.did_you_mean(unknown[0], known)
    raise pipeline_error(text, f"xDSL has no pass '{unknown[0]}'{suggestion}")


def _export(module: ModuleOp, crossing: Crossing) -> xbuiltin.ModuleOp:
    theirs = crossing.to_xdsl(module)
    assert isinstance(theirs, xbuiltin.ModuleOp)
    with _blaming("xDSL rejects this", crossing):
        theirs.verify()
    return theirs


def _import(module: xbuiltin.ModuleOp, crossing: Crossing) -> ModuleOp:
    ours = crossing.from_xdsl(module)
    assert isinstance(ours, ModuleOp)
    return ours


@contextmanager
def _blaming(summary: str, crossing: Crossing) -> Generator[None]:
    """Reports an exception of xDSL's at the op that it was working on."""
    try:
        yield
    except Exception as error:
        # The exceptions do not say which op that was, but the frames that they passed do.
        scopes = [frame.f_locals for frame, _ in walk_tb(error.__traceback__)]
        held = [scope.get(name) for scope in scopes for name in ("op", "self")]
        ops = [each for each in held if isinstance(each, xir.Operation)]
        place = next(filter(None, map(crossing.position, reversed(ops))), None)
        message = f"{summary}: {explain(error)}"
        raise DiagnosticError(Diagnostic(Severity.ERROR, message, place)) from error
