"""Patterns are plain functions from an op to its replacement, kept in sets."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from importlib import import_module
from typing import Any, TypeAlias, TypeVar, get_args

from pyir.ir import Block, Builder, Operation, Type, Value, registry
from pyir.ir.constraints import class_of, is_union

Replacement: TypeAlias = Value | Operation | Sequence[Value] | None
"""None leaves the op in place; so does the op itself. `()` erases an op that has no results."""

_Rewrite = TypeVar("_Rewrite", bound=Callable[..., Replacement])


class Rewriter(Builder):
    """What a pattern gets as its second parameter: a builder that inserts before the matched op."""

    __slots__ = ()

    def replace(self, op: Operation, new: Value | Operation | Sequence[Value]) -> None:
        self._step_off(op)
        op.replace_with(new)

    def erase(self, op: Operation) -> None:
        self._step_off(op)
        op.erase()

    def inline(self, block: Block, arguments: Sequence[Value] = ()) -> tuple[Value, ...]:
        """Moves the ops of `block` here, less its terminator, and returns what that yielded."""
        terminator = block.terminator
        self.block.splice(block, arguments, before=self.anchor)
        yielded = terminator.operands
        terminator.erase()
        return yielded

    def _step_off(self, op: Operation) -> None:
        if op is self.anchor:
            self.anchor = op.next_op


def _parameters(function: Callable[..., object]) -> Sequence[str]:
    code = function.__code__
    return code.co_varnames[hasattr(function, "__self__") : code.co_argcount]


def first_annotation(function: Callable[..., object], default: type) -> Any:
    hint = function.__annotations__.get(_parameters(function)[0], default)
    return eval(hint, function.__globals__) if isinstance(hint, str) else hint


def _is_open(argument: object) -> bool:
    return argument is Any or argument is Type or isinstance(argument, TypeVar)


class Pattern:
    """A rewrite function. The annotation of its first parameter says which ops it is tried on."""

    def __init__(self, function: Callable[..., Replacement]) -> None:
        self.function = function
        self.name: str = function.__name__
        self.call: Callable[[Operation], Replacement] = function
        self.takes_rewriter = len(_parameters(function)) - len(function.__defaults__ or ()) > 1
        if self.takes_rewriter:
            self.call = lambda op: function(op, Rewriter.before(op))

    @cached_property
    def roots(self) -> tuple[type, ...]:
        hint = first_annotation(self.function, Operation)
        hints = get_args(hint) if is_union(hint) else (hint,)
        if narrowed := [each for each in hints if not all(map(_is_open, get_args(each)))]:
            raise TypeError(f"{self}: test for {narrowed[0]} with isa(); only its class is matched")
        return tuple(map(class_of, hints))

    @property
    def source(self) -> str:
        """`file.py:line`, where the function is defined."""
        code = self.function.__code__
        return f"{code.co_filename}:{code.co_firstlineno}"

    def __str__(self) -> str:
        return f"pattern '{self.name}' ({self.source})"


class Patterns:
    """A set of patterns, tried in order. Use it as a decorator to add one."""

    _edits = 0
    """Counts changes to all sets together, since one set may hold another."""

    def __init__(self, *members: Patterns | Callable[..., Replacement]) -> None:
        self._members = [each if isinstance(each, Patterns) else Pattern(each) for each in members]
        self._by_class: dict[type, list[Pattern]] = {}
        self._indexed_at = -1

    def __call__(self, function: _Rewrite) -> _Rewrite:
        if not function.__module__.startswith("pyir."):
            _import_deferred()  # A user's pattern comes after those of the dialects it imports.
        self._members.append(pattern := Pattern(function))
        Patterns._edits += 1
        registry.undo_later(function.__module__, lambda: self._remove(pattern))
        return function

    def _remove(self, pattern: Pattern) -> None:
        self._members.remove(pattern)
        Patterns._edits += 1

    def __iter__(self) -> Iterator[Pattern]:
        _import_deferred()
        for member in self._members:
            yield from member if isinstance(member, Patterns) else (member,)

    def for_class(self, cls: type) -> list[Pattern]:
        if self._indexed_at != Patterns._edits or _deferred:
            _import_deferred()
            self._by_class, self._indexed_at = {}, Patterns._edits
        if cls not in self._by_class:
            self._by_class[cls] = [pattern for pattern in self if issubclass(cls, pattern.roots)]
        return self._by_class[cls]

    def apply(self, root: Operation, **options: Any) -> bool:
        """Rewrites the ops within `root` until none changes; see `apply_patterns`."""
        from .greedy import apply_patterns

        return apply_patterns(root, self, **options)


_deferred: list[str] = []


def defer_rewrites(package: str, *modules: str) -> None:
    """Names modules of folds and canonicalizations, to be imported when a pattern is first needed.

    A run that only reads and prints IR then starts sooner.
    """
    _deferred.extend(f"{package}.{module}" for module in modules)


def _import_deferred() -> None:
    while _deferred:
        import_module(_deferred.pop(0))


folds = Patterns()
"""Rewrites to an existing value or a constant, or in place. Every greedy run tries them first."""

canonical = Patterns()
"""What `canonicalize` applies besides the folds."""
