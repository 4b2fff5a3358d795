"""Runs a function on one trial, and records all that can be seen of it from outside."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property, partial
from itertools import count, repeat
from typing import NamedTuple
from zlib import crc32

from pyir.dialects.builtin import BaseMemRefType, ElementsAttr, FunctionLike
from pyir.dialects.memref import GlobalOp
from pyir.interpreter import (
    POISON,
    Buffer,
    Datum,
    ExecutionError,
    Frame,
    Interpreter,
    MemRef,
    Tensor,
    UndefinedBehaviour,
    element_for,
    from_attribute,
    spell,
)
from pyir.ir import Operation, Type, is_effect_free, is_public, lookup_symbol, types_of

from .inputs import MAX_BYTES, Hints, Memory, Source
from .nesting import map_elements, map_memrefs
from .symbols import Dependencies
from .trials import Trial

_CALL_COST, _ELEMENTS_PER_STEP = 20, 100


class View(NamedTuple):
    """A memref as it was at one moment."""

    contents: Tensor | None
    """None if it cannot be read: it has been freed, say."""
    home: tuple[str, int] | None
    """Where it starts, if that is in memory that the outside world knows."""


class Seen(NamedTuple):
    datum: Datum
    """For a memref, a `View`."""
    type: Type


class Call(NamedTuple):
    """A call to a declaration, or a run of an unregistered op."""

    op: Operation
    name: str
    operands: Sequence[Seen]
    results: Sequence[Seen]
    globals: dict[str, Seen]
    """The public ones, as the callee found them."""


class Behaviour:
    def __init__(self) -> None:
        self.calls: list[Call] = []
        self.results: Sequence[Seen] = ()
        self.memory: dict[str, Seen] = {}
        """What arguments, globals and the memrefs that calls gave hold in the end."""
        self.initial: dict[str, Seen] = {}
        """The globals whose contents were made up."""
        self.error: ExecutionError | None = None
        self.has_pure_calls = False
        self.steps = 0

    @property
    def depends_on_seed(self) -> bool:
        return self.has_pure_calls or bool(self.initial) or any(call.results for call in self.calls)


class Subject:
    """A function, with all that it reaches. Its module must not change while this is used."""

    def __init__(self, function: FunctionLike, dependencies: Dependencies) -> None:
        self.function, self._symbols = function, dependencies.closure(function)
        self._interpreter = Interpreter(function, max_bytes=MAX_BYTES)

    @cached_property
    def ops(self) -> list[Operation]:
        return [op for symbol in self._symbols for op in symbol.walk()]

    def _variables(self, names: Sequence[str]) -> list[GlobalOp]:
        """The globals that can change, or whose contents the module does not give."""
        found = (lookup_symbol(self.function, name) for name in names)
        variables = (op for op in found if isinstance(op, GlobalOp))
        return [op for op in variables if not op.constant or op.initial_value is None]

    def run(self, trial: Trial, hints: Hints, max_steps: int) -> Behaviour:
        world = _World(self._interpreter, self.function, trial, hints)
        interpreter, behaviour, function = self._interpreter, world.behaviour, self.function
        interpreter.external = world.call
        interpreter.max_steps = interpreter.steps_left = max_steps
        try:
            variables = self._variables(hints.globals)
            interpreter.globals = {op: world.global_memory(op) for op in variables}
            results = Frame(interpreter).call(function, function, world.arguments())
            behaviour.results = world.see_all(results, function.function_type.results)
            behaviour.memory = {label: world.see(*each) for label, each in world.memory.items()}
        except ExecutionError as error:
            error.locate(function)
            behaviour.error = error.with_traceback(None)
        behaviour.steps = max_steps - interpreter.steps_left
        return behaviour


class _World:
    """What lies outside the function in one run."""

    def __init__(
        self, interpreter: Interpreter, function: FunctionLike, trial: Trial, hints: Hints
    ) -> None:
        self.interpreter, self.function = interpreter, function
        self.trial, self.hints = trial, hints
        self.behaviour = Behaviour()
        self.memory: dict[str, tuple[MemRef, Type]] = {}
        self._labels: dict[Buffer, str] = {}
        self._public: list[str] = []
        self._inner_count = count(1)

    @cached_property
    def _source(self) -> Source:
        return Source(self.hints, self.trial.seed, self.trial.mood)

    def _source_for(self, question: object) -> Source:
        """Its answers do not depend on what else the run has asked."""
        return Source(self.hints, self.trial.seed + crc32(repr(question).encode()), self.trial.mood)

    def _own(self, label: str, memref: MemRef, type: Type) -> MemRef:
        self.memory[label] = memref, type
        self._labels[memref.buffer] = label
        return memref

    def arguments(self) -> list[Datum]:
        """Each run gets memory of its own."""
        made: dict[int, MemRef] = {}
        data: list[Datum] = []
        for position, given in enumerate(self.trial.arguments):
            label, type = f"argument {position + 1}", self.function.arguments[position].type
            if isinstance(given, Memory):
                if id(given) not in made:
                    made[id(given)] = self._allocate(label, given)
                data.append(made[id(given)])
            else:
                data.append(map_memrefs(partial(self._copy_within, label), given, type))
        return data

    def _allocate(self, label: str, memory: Memory) -> MemRef:
        contents = map_elements(partial(self._copy_within, label), memory.contents, memory.type)
        memref = Memory(memory.type, contents).allocate(self.function)
        return self._own(label, memref, memory.type)

    def _copy_within(self, label: str, memref: MemRef, type: BaseMemRefType) -> MemRef:
        inner = f"memref {next(self._inner_count)}, in {label},"
        return self._allocate(inner, Memory(type, memref.read()))

    def global_memory(self, op: GlobalOp) -> MemRef:
        """Others may have written to a public global before the function starts."""
        label, type, given = f"@{op.sym_name}", op.memref_type, op.initial_value
        source = self._source_for(label)
        is_made_up = given is None or (is_public(op) and source.chance(0.5))
        if is_made_up:
            contents = source.tensor(type.element_type, type.shape)
        elif isinstance(given, ElementsAttr):
            contents = from_attribute(given)
        else:
            contents = element_for(type.element_type).splat(POISON, type.shape)
        memref = Memory(type, contents).allocate(op, "global")
        memref.buffer.is_constant = op.constant
        if is_made_up or is_public(op):
            self.behaviour.initial[label] = Seen(contents, type)
        if is_public(op) and not op.constant:
            self._public.append(label)
        return self._own(label, memref, type)

    def call(self, op: Operation, name: str, operands: Sequence[Datum]) -> Sequence[Datum]:
        """The callee may read and write any memref that it is given, and any public global."""
        if is_effect_free(op):
            return self._compute(op, name, operands)
        source, calls = self._source, self.behaviour.calls
        drawn, seen = source.count, self.see_all(operands, types_of(op.operands))
        public = {label: self.see(*self.memory[label]) for label in self._public}
        results = [source.datum(type) for type in op.result_types]
        for position, (result, type) in enumerate(zip(results, op.result_types), 1):
            if isinstance(result, MemRef):
                self._own(f"result {position} of call {len(calls) + 1}", result, type)
        for operand, (view, _) in zip(operands, seen):
            is_writable = isinstance(view, View) and view.contents is not None
            if is_writable and not operand.buffer.is_constant and source.chance(0.5):
                operand.write(source.tensor(operand.element.type, operand.shape))
        for label in public:
            (memref, _), own = self.memory[label], self._source_for((label, len(calls)))
            if own.chance(0.5):
                memref.write(own.tensor(memref.element.type, memref.shape))
        calls.append(Call(op, name, seen, self.see_all(results, op.result_types), public))
        self.interpreter.steps_left -= _CALL_COST + 4 * (source.count - drawn)
        return results

    def _compute(self, op: Operation, name: str, operands: Sequence[Datum]) -> Sequence[Datum]:
        """A call without effects may be dropped or moved: only its operands decide its results."""
        question = name, *map(spell, operands, types_of(op.operands), repeat(_ELEMENTS_PER_STEP))
        source = self._source_for(question)
        self.behaviour.has_pure_calls = True
        return [source.datum(type) for type in op.result_types]

    def see_all(self, data: Sequence[Datum], types: Sequence[Type]) -> list[Seen]:
        return list(map(self.see, data, types))

    def see(self, datum: Datum, type: Type) -> Seen:
        return Seen(map_memrefs(self._view, datum, type), type)

    def _view(self, datum: MemRef, type: BaseMemRefType) -> View:
        label = self._labels.get(datum.buffer)
        start = datum.start + datum.offset * datum.element.size
        try:
            contents = (
                None if datum.buffer.is_freed else map_elements(self._view, datum.read(), type)
            )
        except UndefinedBehaviour:
            contents = None
        self.interpreter.steps_left -= _CALL_COST + len(datum.buffer.data) // _ELEMENTS_PER_STEP
        return View(contents, (label, start) if label and all(datum.shape) else None)
