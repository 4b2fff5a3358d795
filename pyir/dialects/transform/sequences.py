"""The ops that give a script its structure: sequences, calls, loops and alternatives."""

from __future__ import annotations

from collections.abc import Sequence
from enum import Enum
from typing import TYPE_CHECKING, Any

from pyir.dialects.builtin import (
    DictionaryAttr,
    Directive,
    FunctionLike,
    Unit,
    enum_syntax,
    i32,
)
from pyir.ir import (
    KW_ONLY,
    Block,
    Diagnostic,
    Effect,
    EffectKind,
    IsolatedFromAbove,
    Operation,
    Region,
    Severity,
    SingleBlock,
    SymbolRefAttr,
    SymbolTable,
    SymbolUser,
    Terminator,
    Type,
    Value,
    VerifyError,
    field,
    lookup_symbol,
    require,
    types_of,
)

from .base import Inspection, Matcher, Results, SilenceableError, TransformOp
from .state import TransformState
from .types import (
    ConsumedHandle,
    Handle,
    HandleType,
    OpHandle,
    OpHandleType,
    Payload,
    are_same_kind,
)

if TYPE_CHECKING:
    from pyir.parser import Parser
    from pyir.printer import Printer

CONSUMED, READONLY = "transform.consumed", "transform.readonly"
WITH_NAMED_SEQUENCE = "transform.with_named_sequence"


@enum_syntax(stored_as=i32)
class Failures(Enum):
    """What a sequence does when one of its steps fails silenceably."""

    PROPAGATE = 1
    SUPPRESS = 2

    def run(self, state: TransformState, block: Block, arguments: Results) -> Results:
        ignore = self is Failures.SUPPRESS
        return state.run(block, arguments, on_failure=(lambda _: None) if ignore else None)


class YieldOp(Terminator, name="transform.yield"):
    """Ends a block of steps, and gives its results."""

    handles: Sequence[Handle] = field(default=(), name="operands")

    assembly_format = "$handles attr-dict (`:` type($handles)^)?"

    def effects(self) -> Sequence[Effect] | None:
        return [Effect(EffectKind.READ, handle) for handle in self.handles]


def _steps(region: Region) -> list[TransformOp]:
    return [op for op in region.ops if isinstance(op, TransformOp)]


def _consumed_in(region: Region) -> set[Value]:
    return {handle for step in _steps(region) for handle in step.consumed_handles()}


def _check_steps(region: Region) -> None:
    require(region.has_one_block, "expects a single-block region")
    require(region.ops, "expected a non-empty body block")
    *steps, last = region.ops
    for step in steps:
        if not isinstance(step, TransformOp | Terminator):
            error = VerifyError("expected children ops to implement TransformOpInterface")
            raise error.with_note("op without interface", step.position)
    if not isinstance(last, YieldOp):
        error = VerifyError("expected 'transform.yield' as terminator")
        raise error.with_note("terminator", last.position)


def check_entry_arguments(arguments: Sequence[Value]) -> None:
    """The rules for a block that a script may start at."""
    require(arguments, "expects the entry block to have at least one argument")
    first, *others = types_of(arguments)
    require(isinstance(first, OpHandleType), "expects the first block argument to be an op handle")
    are_handles = all(isinstance(each, HandleType) for each in others)
    require(are_handles, "expects trailing block arguments to be handles or parameters")


class NamedSequenceOp(FunctionLike, TransformOp, name="transform.named_sequence"):
    """A function of a script. Arguments are marked `transform.readonly` or `transform.consumed`."""

    def effects(self) -> Sequence[Effect] | None:
        return ()

    def apply(self, state: TransformState) -> None:
        raise self.definite("a named sequence runs only as the entry point, or when it is called")

    def is_marked(self, position: int, mark: str) -> bool:
        return position < len(self.arg_attrs or ()) and mark in self.argument_attributes(position)

    def definition(self, user: TransformOp) -> Block:
        """The body, for `user` to run."""
        if self.is_declaration:
            raise user.definite(f"unresolved external named sequence @{self.sym_name}")
        return self.body.entry

    def check(self) -> None:
        table = self.enclosing(SymbolTable)
        if table and WITH_NAMED_SEQUENCE not in table.attributes:
            message = (
                f"expects the parent symbol table to have the '{WITH_NAMED_SEQUENCE}' attribute"
            )
            raise VerifyError(message).with_note("symbol table operation", table.position)
        if outer := self.enclosing(TransformOp):
            error = VerifyError("cannot be defined inside another transform op")
            raise error.with_note("ancestor transform op", outer.position)
        if self.is_declaration:
            self.check_marks(are_required=True)
            return
        _check_steps(self.body)
        terminator = self.body.entry.terminator
        if types_of(terminator.operands) != self.function_type.results:
            raise terminator.error(f"must yield the results of '{self.function_type}'")
        self.check_marks(are_required=False)
        consumed = _consumed_in(self.body)
        for position, argument in enumerate(self.arguments):
            name = f"argument #{position}"
            if argument in consumed and self.is_marked(position, READONLY):
                raise VerifyError(f"{name} is consumed in the body but is not marked as such")
            if argument not in consumed and self.is_marked(position, CONSUMED):
                self.warning(f"op {name} is not consumed in the body but is marked as consumed")

    def check_marks(self, are_required: bool) -> None:
        for position in range(len(self.function_type.inputs)):
            count = self.is_marked(position, CONSUMED) + self.is_marked(position, READONLY)
            if count == 2:
                raise self.error(f"argument #{position} cannot be both readonly and consumed")
            if are_required and not count:
                raise self.error(
                    "must provide consumed/readonly status for arguments of external or called ops"
                )


def find_sequence(user: Operation, name: SymbolRefAttr) -> NamedSequenceOp:
    found = lookup_symbol(user, name)
    if not isinstance(found, NamedSequenceOp):
        raise VerifyError(f"{name} does not reference a named transform sequence")
    return found


def check_kinds(what: str, given: Sequence[Type], wanted: Sequence[Type]) -> None:
    """Payload may pass between handles of different types, so long as they are of one kind."""
    require(len(given) == len(wanted), f"expected {len(wanted)} {what}s, but has {len(given)}")
    for position, (first, second) in enumerate(zip(given, wanted)):
        if not are_same_kind(first, second):
            raise VerifyError(f"{what} #{position} is a '{first}', where a '{second}' is needed")


class IncludeOp(Matcher, SymbolUser, name="transform.include"):
    """Runs a named sequence."""

    target: SymbolRefAttr
    failures: Failures = field(name="failure_propagation_mode")
    arguments: Sequence[Handle] = ()
    result_types: Sequence[HandleType] = ()
    _: KW_ONLY
    arg_attrs: Sequence[DictionaryAttr] | None = None
    res_attrs: Sequence[DictionaryAttr] | None = None

    assembly_format = """$target `failures` `(` $failures `)` `(` $arguments `)` attr-dict
        `:` functional-type(operands, results)"""

    def modifies_payload(self) -> bool:
        return True

    def _marked(self, mark: str) -> list[Value]:
        callee = lookup_symbol(self, self.target)
        if not isinstance(callee, NamedSequenceOp):
            return list(self.arguments) if mark == READONLY else []
        return [each for at, each in enumerate(self.arguments) if callee.is_marked(at, mark)]

    def consumed_handles(self) -> Sequence[Value]:
        return self._marked(CONSUMED)

    def check(self) -> None:
        require(
            {*self._marked(CONSUMED), *self._marked(READONLY)} == set(self.arguments),
            f"requires {self.target} to mark each argument as {READONLY} or {CONSUMED}",
        )

    def check_symbols(self) -> None:
        callee = find_sequence(self, self.target)
        signature = callee.function_type
        matches = types_of(self.arguments) == signature.inputs
        require(matches, f"operand type mismatch: the callee has type '{signature}'")
        check_kinds("result", self.result_types, signature.results)
        callee.check_marks(are_required=True)

    def apply(self, state: TransformState) -> Results:
        body = find_sequence(self, self.target).definition(self)
        return self.failures.run(state, body, [state[each] for each in self.arguments])


class Scripted(TransformOp, SingleBlock):
    """Each region is a block of steps, which yields the results."""

    implicit_terminator = YieldOp

    def check_yields(self) -> None:
        for region in self.regions:
            _check_steps(region)
            terminator = region.entry.terminator
            if types_of(terminator.operands) != tuple(self.result_types):
                error = VerifyError("expects the terminator's operands to have the result types")
                raise error.with_note("terminator", terminator.position)


class PassesOperands(Scripted, Inspection):
    """Hands its operands to its one region, and so does to them whatever that does."""

    def consumed_handles(self) -> Sequence[Value]:
        body = self.regions[0]
        consumed = _consumed_in(body)
        return [outer for outer, inner in zip(self.operands, body.arguments) if inner in consumed]

    def modifies_payload(self) -> bool:
        return any(step.modifies_payload() for step in _steps(self.regions[0]))


class MayStandAlone(Scripted):
    """Without operands, it applies to the whole payload."""

    def check(self) -> None:
        require(self.regions, "expects at least one region")
        for region in self.regions:
            check_entry_arguments(region.arguments)
        arguments = self.regions[0].arguments
        if self.operands and self.operands[0].type is not arguments[0].type:
            raise VerifyError("expects the block argument to have the type of the operand")
        outer = self.enclosing(MayStandAlone)
        if outer and len(self.operands) != len(arguments):
            error = VerifyError("expects operands to be provided for a nested op")
            raise error.with_note("nested in another possible top-level op", outer.position)
        if self.operands:
            check_kinds("operand", types_of(self.operands), types_of(arguments))

    def inputs(self, state: TransformState) -> Results:
        if not self.operands and len(self.regions[0].arguments) > 1:
            raise self.definite("has no operands for its trailing block arguments")
        return [state[operand] for operand in self.operands] or [[state.root]]


class SequenceOperands(Directive):
    """`%root : type`, `%root, %extra : (type, type)`, or nothing."""

    def parse(self, parser: Parser) -> tuple[Any, ...]:
        if not (names := parser.operands()):
            return None, None, (), ()
        parser.expect(":")
        is_bracketed = parser.accept("(")
        types = parser.types()
        if is_bracketed:
            parser.expect(")")
        require(len(types) == len(names), "expected types to be provided for all operands")
        return names[0], types[0], names[1:], types[1:]

    def spell(
        self, printer: Printer, root: Value | None, _: Any, extras: Sequence[Value], __: Any
    ) -> str:
        if root is None:
            return ""
        names, types = printer.values([root, *extras]), printer.types_of([root, *extras])
        return f"{names} : ({types})" if extras else f"{names} : {types}"


class SequenceOp(PassesOperands, MayStandAlone, Matcher, name="transform.sequence"):
    """Applies its steps in order."""

    failures: Failures = field(name="failure_propagation_mode")
    body: Region
    root: OpHandle | None = None
    extra_bindings: Sequence[Handle] = ()
    result_types: Sequence[OpHandleType] = ()

    assembly_format = """
        custom<SequenceOperands>($root, type($root), $extra_bindings, type($extra_bindings))
        (`->` type(results)^)? `failures` `(` $failures `)` attr-dict-with-keyword $body"""
    default_dialect = "transform"

    def effects(self) -> Sequence[Effect] | None:
        is_whole_script = self.root is None and any(step.results for step in self.body.ops)
        return [Effect(EffectKind.WRITE)] if is_whole_script else super().effects()

    def check(self) -> None:
        is_bound = self.root or not self.extra_bindings
        require(is_bound, "does not expect extra operands when used as top-level")
        for position, argument in enumerate(self.body.arguments):
            _check_one_consumer(argument, self, f"block argument #{position}")
        for step in self.body.ops:
            for position, handle in enumerate(step.results):
                _check_one_consumer(handle, step, f"result #{position}")
        self.check_yields()

    def apply(self, state: TransformState) -> Results:
        return self.failures.run(state, self.body.entry, self.inputs(state))


def _check_one_consumer(handle: Value, definer: Operation, name: str) -> None:
    consumers = [
        use
        for use in handle.uses
        if not isinstance(use.operation, TransformOp) or handle in use.operation.consumed_handles()
    ]
    if len(consumers) > 1:
        error = definer.error(f"{name} has more than one potential consumer")
        error.diagnostics[0].notes += [
            Diagnostic(Severity.NOTE, f"used here as operand #{position}", user.position)
            for user, position in consumers[:2]
        ]
        raise error


class ForeachOp(PassesOperands, name="transform.foreach"):
    """Runs its body for each payload of the targets, which it zips, and joins what that yields."""

    targets: Sequence[Handle]
    body: Region
    result_types: Sequence[HandleType] = ()
    with_zip_shortest: Unit = False

    assembly_format = """$targets oilist(`with_zip_shortest` $with_zip_shortest)
        `:` type($targets) (`->` type(results)^)? $body attr-dict"""

    def check(self) -> None:
        matches = types_of(self.targets) == types_of(self.body.arguments)
        require(matches, "expects a block argument of the same type for each target")
        self.check_yields()

    def apply(self, state: TransformState) -> Results:
        payloads = [state[target] for target in self.targets]
        sizes = list(map(len, payloads))
        if len(set(sizes)) > 1 and not self.with_zip_shortest:
            raise self.silenceable(f"the payload sizes of the targets differ: {sizes}")
        results: list[list[Payload]] = [[] for _ in self.results]
        for row in zip(*payloads):
            for joined, part in zip(results, state.run(self.body.entry, [[each] for each in row])):
                joined += part
        return results


class AlternativesOp(MayStandAlone, IsolatedFromAbove, name="transform.alternatives"):
    """Tries each region on a copy of the scope, and keeps the work of the first that succeeds."""

    scope: ConsumedHandle | None
    alternatives: Sequence[Region]
    result_types: Sequence[OpHandleType] = ()

    assembly_format = """($scope^ `:` type($scope))? (`->` type(results)^)?
        attr-dict-with-keyword $alternatives"""

    def check(self) -> None:
        self.check_yields()

    def apply(self, state: TransformState) -> Results:
        originals = state.ops(self.scope) if self.scope else [state.root]
        for original in originals:
            if original.contains(self):
                message = "scope must not contain the transforms being applied"
                raise self.definite(message, original, "scope")
            if not isinstance(original, IsolatedFromAbove):
                message = "only isolated-from-above ops can be alternative scopes"
                raise self.definite(message, original, "scope")
        for alternative in self.alternatives:
            copies = [original.clone() for original in originals]
            try:
                yielded = state.run(alternative.entry, [copies])
            except SilenceableError:
                continue
            for original, copy in zip(originals, copies):
                _become(original, copy)
            kept: dict[Payload, Payload] = dict(zip(copies, originals))
            return [[kept.get(op, op) for op in ops] for ops in yielded]
        raise self.silenceable("all alternatives failed")


def _become(original: Operation, copy: Operation) -> None:
    """In place, since the original may be the payload's root."""
    for old, new in zip(original.regions, copy.regions):
        old.clear()
        for block in new.blocks:
            old.append(block)
    original.update(**copy.properties)
    original.attributes.clear()
    original.attributes.update(copy.attributes)
