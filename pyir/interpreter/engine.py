"""Runs blocks, regions and functions."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, TypeAlias
from weakref import WeakSet

import numpy as np

from pyir.dialects.builtin import FunctionLike
from pyir.ir import (
    Block,
    DiagnosticError,
    Operation,
    Region,
    SymbolRefAttr,
    SymbolTable,
    Terminator,
    UnregisteredOp,
    Value,
    large_work,
    registry,
    symbol_name,
)

from .calling import call_with_python_values
from .conversion import to_datum
from .elements import element_of
from .errors import (
    CannotRun,
    ExecutionError,
    LimitExceeded,
    StepLimitExceeded,
    UndefinedBehaviour,
)
from .memory import MAX_BYTES, Buffer, MemRef, check_size
from .poison import Datum
from .rules import prepares
from .steps import Step, Values, compile_step, failing, gatherer, is_container

MAX_CALL_DEPTH = 2500
_CALLS_SHOWN = 4

External: TypeAlias = Callable[[Operation, str, Sequence[Datum]], Sequence[Any] | None]
"""Takes an op, `@callee` or else the op's name, and the operands. Returns all the results."""


class _Code:
    """A block, ready to run."""

    __slots__ = ("arguments", "branch", "cost", "gather", "jumps", "ops", "steps")

    def __init__(self, block: Block, max_bytes: int) -> None:
        ops = block.ops
        last = ops[-1] if ops else None
        self.arguments, self.cost = tuple(block.arguments), len(ops) or 1
        self.gather = gatherer(last.operands if isinstance(last, Terminator) else ())
        self.jumps: list[tuple[Block, Callable[[Values], tuple[Datum, ...]]]] = [
            (target, gatherer(last.successor_operands(position) or ()))
            for position, target in enumerate(last.successors if last else ())
            if last
        ]
        self.ops: dict[Step, Operation] = {}
        self.steps: list[Step] = []
        last_uses = _last_uses(block, ops)
        for op in ops:
            if op is last and isinstance(op, UnregisteredOp):
                step = failing(CannotRun, "it is unregistered, and ends a block")
            elif isinstance(op, Terminator) and not (op.successors or prepares.find(op)):
                break
            else:
                step = compile_step(op, max_bytes)
            self.ops[step] = op
            self.steps.append(step)
            if op is not last and op in last_uses:
                self.steps.append(partial(_release, last_uses[op]))
        self.branch = self.steps.pop() if self.jumps else None


def _last_uses(block: Block, ops: list[Operation]) -> dict[Operation, list[Value]]:
    """By op, the arrays that are not needed after it. A long program would fill memory."""
    found: dict[Operation, list[Value]] = {}
    order = {op: position for position, op in enumerate(ops)}
    for op in ops:
        for result in filter(is_container, op.results):
            users = [block.ancestor_of(user) for user in result.users]
            if None not in users:
                last = max([op, *filter(None, users)], key=order.__getitem__)
                found.setdefault(last, []).append(result)
    return found


def _release(dead: list[Value], values: Values, frame: Frame) -> None:
    for value in dead:
        del values[value]


def _translated(error: Exception) -> ExecutionError | None:
    match error:
        case ExecutionError():
            return error
        case ZeroDivisionError():
            return UndefinedBehaviour("it divides by zero")
        case MemoryError():
            return LimitExceeded("runs out of memory")
        case RecursionError():
            return LimitExceeded("is nested too deeply in calls and regions")
        case _:
            return None


class Frame:
    """One call of a function. `frame[value]` is the datum of any value that is in scope."""

    __slots__ = ("depth", "interpreter", "stack", "values")

    def __init__(self, interpreter: Interpreter, depth: int = 0) -> None:
        self.interpreter, self.depth = interpreter, depth
        self.values: Values = {}
        self.stack: WeakSet[Buffer] | None = None
        """The memory to free on leaving the present scope."""

    def __getitem__(self, value: Value[Any]) -> Datum:
        return self.values[value]

    def integers(self, entries: Iterable[Value[Any] | int]) -> list[int]:
        """The numbers in a list of numbers and values, none of which may be poison."""
        return [entry if isinstance(entry, int) else int(self.values[entry]) for entry in entries]

    def check_size(self, shape: Sequence[int], value: Value[Any]) -> None:
        """Call it before making a container for `value` whose shape depends on data."""
        check_size(shape, element_of(value), self.interpreter.max_bytes)

    def spend(self, steps: int) -> None:
        """Counts work that runs no region, such as a large array operation, toward the limit."""
        self.interpreter.steps_left -= steps
        if self.interpreter.steps_left < 0:
            raise self.interpreter.out_of_steps()

    def run(self, region: Region, arguments: Sequence[Datum] = ()) -> tuple[Datum, ...]:
        """Runs a region, and returns the operands of the terminator that leaves it."""
        interpreter, values = self.interpreter, self.values
        code: _Code = interpreter.code.get(region) or interpreter.compile(region, region.entry)
        step: Step | None = None
        try:
            while True:
                interpreter.steps_left -= code.cost
                if interpreter.steps_left < 0:
                    raise interpreter.out_of_steps()
                for argument, datum in zip(code.arguments, arguments):
                    values[argument] = datum
                for step in code.steps:
                    step(values, self)
                if (step := code.branch) is None:
                    return code.gather(values)
                taken: int = step(values, self)
                block, gather = code.jumps[taken]
                arguments = gather(values)
                code = interpreter.code.get(block) or interpreter.compile(block, block)
        except Exception as error:
            if (found := _translated(error)) is None:
                raise
            if op := step and code.ops.get(step):
                found.locate(op)
            if found is error:
                raise
            raise found from None

    def call(
        self, op: Operation, function: FunctionLike, arguments: Sequence[Datum]
    ) -> Sequence[Datum]:
        """The results of `function`, which `op` calls."""
        if function.is_declaration:
            return self.call_external(op, f"@{function.sym_name}", arguments)
        if self.depth >= MAX_CALL_DEPTH:
            raise LimitExceeded(f"goes past the limit of {MAX_CALL_DEPTH:,} nested calls")
        callee = Frame(self.interpreter, self.depth + 1)
        try:
            return callee.run(function.body, arguments)
        except ExecutionError as error:
            if error.op and op is not function and len(error.diagnostics[0].notes) < _CALLS_SHOWN:
                error.with_note("called from here", op.position)
            raise
        finally:
            callee.free_stack()

    def call_external(self, op: Operation, name: str, operands: Sequence[Datum]) -> Sequence[Datum]:
        """Asks the interpreter's `external` hook for the results of `op`."""
        hook = self.interpreter.external
        if hook is None:
            raise CannotRun(f"{name} has no body" if name[:1] == "@" else "it is unregistered")
        given = hook(op, name, operands)
        results = () if given is None else given
        return [
            to_datum(each, type, op) for each, type in zip(results, op.result_types, strict=True)
        ]

    def free_stack(self) -> None:
        for buffer in self.stack or ():
            buffer.free()


class Interpreter:
    """Runs the functions of a module, which must be valid and must not change meanwhile.

    max_steps: about how many ops one call may run.
    max_bytes: the size of the largest tensor or allocation.
    external: stands in for functions without a body, and for unregistered ops.
    """

    def __init__(
        self,
        module: Operation,
        *,
        max_steps: int | None = None,
        max_bytes: int = MAX_BYTES,
        external: External | None = None,
    ) -> None:
        self.module, self.external = module, external
        self.max_steps, self.max_bytes = max_steps, max_bytes
        self.globals: dict[Operation, MemRef] = {}
        """The globals that have been used. They last from call to call, unless this is cleared."""
        self.state: dict[object, Any] = {}
        """Whatever else rules keep from op to op, each under a key of its own."""
        self.code: dict[Region | Block, _Code] = {}
        self.steps_left = 0

    def compile(self, key: Region | Block, block: Block) -> _Code:
        code = self.code[key] = _Code(block, self.max_bytes)
        return code

    def out_of_steps(self) -> StepLimitExceeded:
        return StepLimitExceeded(f"goes past the limit of {self.max_steps:,} steps")

    def functions(self) -> dict[str, FunctionLike]:
        """The functions that have a body. One in a named, nested module is `outer::inner`."""

        def within(op: Operation, prefix: str) -> Iterable[tuple[str, FunctionLike]]:
            if isinstance(op, FunctionLike):
                if not op.is_declaration:
                    yield prefix + op.sym_name, op
            elif isinstance(op, SymbolTable):
                name = None if op is self.module else symbol_name(op)
                for inner in op.regions[0].ops:
                    yield from within(inner, f"{prefix}{name}::" if name else prefix)

        return dict(within(self.module, ""))

    def function(self, name: str | None = None) -> FunctionLike:
        """The function with this name; by default `@main`, or else the only one."""
        module = self.module
        wanted = "main" if name is None else name.removeprefix("@").replace("::@", "::")
        direct = module.lookup(SymbolRefAttr(wanted)) if isinstance(module, SymbolTable) else None
        if isinstance(direct, FunctionLike) and not direct.is_declaration:
            return direct
        functions = self.functions()
        if wanted in functions:
            return functions[wanted]
        if name is not None:
            hint = registry.did_you_mean(f"@{wanted}", (f"@{each}" for each in functions))
            raise DiagnosticError(f"there is no function '@{wanted}' with a body{hint}")
        if len(functions) == 1:
            return next(iter(functions.values()))
        if not functions:
            raise DiagnosticError("there is no function to run")
        listed = ", ".join(f"@{each}" for each in list(functions)[:8]) + ", ..." * (
            len(functions) > 8
        )
        raise DiagnosticError(f"there is no @main; name the function to run: {listed}")

    def invoke(self, function: FunctionLike, arguments: Sequence[Datum]) -> Sequence[Datum]:
        """Calls a function with data as a run holds them, and returns all its results so."""
        outer = self.steps_left  # A hook may call back.
        self.steps_left = 2**62 if self.max_steps is None else self.max_steps
        try:
            with large_work, np.errstate(all="ignore"):
                return Frame(self).call(function, function, arguments)
        except ExecutionError as error:
            error.locate(function)
            raise
        finally:
            self.steps_left = outer

    def __getitem__(self, name: str | None) -> Callable[..., Any]:
        """A function as a Python callable, which takes and returns numbers and arrays."""
        function = self.function(name)
        return partial(call_with_python_values, partial(self.invoke, function), function)


def run(module: Operation, name: str | None = None, /, *arguments: Any, **options: Any) -> Any:
    """Calls one function with numbers and arrays. The options are those of `Interpreter`."""
    return Interpreter(module, **options)[name](*arguments)
