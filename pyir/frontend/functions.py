"""`@trace`, and the modules and calls of the functions that it decorates."""

from __future__ import annotations

import inspect
import sys
from collections.abc import Callable, Generator, Sequence
from contextlib import contextmanager
from functools import cached_property, update_wrapper
from typing import Any, Generic, ParamSpec, TypeVar, get_args, get_origin, overload

from pyir.dialects import func
from pyir.dialects.builtin import FunctionType, ModuleOp
from pyir.ir import DiagnosticError, Type, Value, large_work
from pyir.ir.origins import Located

from .bodies import Body, as_list, results_of
from .scopes import Trace, innermost
from .sites import Sites, TraceError, fixed_at
from .spellings import type_of
from .values import coerce, natural_type, stored_type

P = ParamSpec("P")
R = TypeVar("R", covariant=True)


class Callee:
    """A function as one module has it. Without an annotation, its results are known last."""

    def __init__(self, name: str, results: Sequence[Type] | None, is_tuple: bool) -> None:
        self.name, self.results, self.is_tuple = name, results, is_tuple


class Function(Generic[P, R]):
    """A Python function that stands for a `func.func`."""

    def __init__(self, python: Callable[P, R], names: dict[str, Any]) -> None:
        update_wrapper(self, python)
        self.python, self.name = python, python.__name__
        sites = Sites()
        site = sites.definition(inspect.unwrap(python))
        with fixed_at(site), _locating_errors(sites, site):
            self.signature = inspect.signature(python, locals=names, eval_str=True)
            self.inputs = [_parameter_type(each) for each in self.signature.parameters.values()]
            returns = self.signature.return_annotation
            self.returns_tuple = get_origin(returns) is tuple or isinstance(returns, tuple)
            parts = get_args(returns) if get_origin(returns) is tuple else as_list(returns)
            self.results = None if returns is self.signature.empty else list(map(type_of, parts))

    def module(self) -> ModuleOp:
        """Traces this afresh, into a module that also has everything it calls."""
        return module_of(self)

    def __str__(self) -> str:
        return str(self.module())

    def run(self, *args: Any, **kwargs: Any) -> Any:
        """Runs this in the interpreter, on numbers and NumPy arrays. It is traced once."""
        return self._runner(self._in_order(args, kwargs))

    @cached_property
    def _runner(self) -> Callable[[Sequence[Any]], Any]:
        from .running import runner

        trace = _trace_all([self])
        callee: Callee = trace.callees[self]
        return runner(trace.module, callee.name, self.inputs, callee.results or (), callee.is_tuple)

    @overload
    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R: ...
    @overload
    def __call__(self, *args: Value | float, **kwargs: Value | float) -> R: ...
    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        """A `func.call` within a trace; elsewhere the same as `run`."""
        scope = innermost.get()
        if scope is None:
            return self.run(*args, **kwargs)
        try:
            given = self._in_order(args, kwargs)
        except TypeError as error:
            raise TraceError(f"cannot call '{self.name}': {error}") from None
        arguments = [coerce(each, type).use() for each, type in zip(given, self.inputs)]
        callee = self.trace_into(scope.trace)
        if callee.results is None:
            raise TraceError(f"'{self.name}' is recursive, so it needs a return annotation")
        call = func.CallOp(callee.name, arguments, list(map(stored_type, callee.results)))
        return results_of(call, callee.results, callee.is_tuple)

    def _in_order(self, args: Sequence[Any], kwargs: dict[str, Any]) -> list[Any]:
        bound = self.signature.bind(*args, **kwargs)
        bound.apply_defaults()
        return list(bound.arguments.values())

    def trace_into(self, trace: Trace) -> Callee:
        if self in trace.callees:
            return trace.callees[self]
        callee = Callee(trace.unique_name(self.name), self.results, self.returns_tuple)
        trace.callees[self] = callee
        body = Body(trace, inspect.unwrap(self.python), self.inputs, parent=None)
        with _locating_errors(trace.sites, body.site):
            body.run(self._call_python)
        if callee.results is None:
            with fixed_at(body.site):
                callee.results = list(map(natural_type, as_list(body.returned)))
            callee.is_tuple = isinstance(body.returned, tuple | list)
        sides = (list(map(stored_type, types)) for types in (self.inputs, callee.results))
        region = body.close(func.ReturnOp, callee.results)
        op = func.FuncOp(callee.name, FunctionType(*sides), region, sym_visibility="private")
        op.copy_location(body.site)
        trace.module.body.entry.append(op)
        return callee

    def _call_python(self, *arguments: Any) -> Any:
        bound = self.signature.bind_partial()
        bound.arguments.update(zip(self.signature.parameters, arguments))
        return self.python(*bound.args, **bound.kwargs)


def _parameter_type(parameter: inspect.Parameter) -> Type:
    if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
        raise TraceError(f"a traced function has a fixed number of parameters, so no '{parameter}'")
    if parameter.annotation is parameter.empty:
        raise TraceError(f"parameter '{parameter.name}' needs an annotation, such as I32")
    return type_of(parameter.annotation)


@contextmanager
def _locating_errors(sites: Sites, default: Located) -> Generator[None]:
    """Gives a place to what the constructors of ops and types refuse."""
    try:
        yield
    except DiagnosticError as error:
        if error.diagnostics[0].position:
            raise
        raise TraceError(error.message, sites.raising(error) or default) from error


def trace(function: Callable[P, R]) -> Function[P, R]:
    """Makes a `func.func` of a function with annotated parameters. It is traced on demand."""
    names = sys._getframe(1).f_locals  # pyright: ignore[reportPrivateUsage]
    return Function(function, names)


def _trace_all(functions: Sequence[Function[..., Any]]) -> Trace:
    trace = Trace()
    with large_work:
        public = [function.trace_into(trace).name for function in functions]
        for op in filter(None, map(trace.module.body.entry.find_symbol, public)):
            op.update(sym_visibility=None)
        trace.module.verify()
    return trace


def module_of(*functions: Function[..., Any]) -> ModuleOp:
    """A new, verified module of these functions, and privately of all that they call."""
    return _trace_all(functions).module
