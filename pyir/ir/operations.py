"""Operations: the base classes that declarations derive from, and what every op can do."""

# pyright: reportPrivateUsage=false
from __future__ import annotations

from collections.abc import (
    Hashable,
    Iterable,
    Iterator,
    Mapping,
    MutableMapping,
    Sequence,
)
from itertools import filterfalse
from operator import attrgetter
from typing import TYPE_CHECKING, Any, ClassVar, Self, dataclass_transform, overload

from . import registry
from .attributes import Attribute, Type
from .blocks import Block, Region, nested_ops
from .declarations import EMPTY, Declared, field, fields_of, result
from .diagnostics import Severity, VerifyError, emit
from .discardable import DiscardableAttributes
from .effects import Effect
from .erasure import destroy, erased_class
from .listeners import listeners
from .methods import DERIVED_MEMBERS, make_concrete
from .origins import Located
from .schema import Arity, Kind, Schema
from .typing import TypeVar
from .values import OwnT, Result, Value, types_of

if TYPE_CHECKING:
    from pyir.parser import Parser
    from pyir.printer import Printer

OpT = TypeVar("OpT", bound="Operation")
_is_erased = attrgetter("is_erased")
_STRUCTURAL = ("block", "location", "parent", "position", "region", "update")


@dataclass_transform(frozen_default=True, eq_default=False, field_specifiers=(field, result))
class Operation(Located, metaclass=Declared):
    """Building one has no side effects: its uses are recorded when a block takes it in."""

    __slots__ = ("_attributes", "_order", "block", "next_op", "prev_op")

    name: str
    schema: ClassVar[Schema]
    assembly_format: ClassVar[str | None] = None
    equal_variadic_sizes: ClassVar[bool] = False
    """Whether all variadic operands, or results, are as long, so that no sizes are stored."""
    default_dialect: ClassVar[str] = ""
    """The dialect whose prefix the ops directly inside may leave out."""
    implicit_terminator: ClassVar[type[Operation] | None] = None
    """The op that ends each region, and that custom syntax may leave out."""
    properties_as_attributes: ClassVar[bool] = False
    """Whether the generic form has the properties within `{...}`, and no `<{...}>`."""
    result_name: ClassVar[str] = ""
    """The name to print the first result under, in place of a number."""
    booleans_as_bytes: ClassVar[bool] = False
    """Whether its readers want a byte, not a bit, for each `i1` in the file's hex constants."""
    is_erased: ClassVar[bool] = False
    is_value: ClassVar[bool] = False

    block: Block | None
    prev_op: Operation | None
    next_op: Operation | None
    result_types: Sequence[Type] | Any  # Any lets a declaration narrow it.
    _attributes: dict[str, Attribute] | None  # Sorted, shared between ops, and never mutated.
    _order: int

    def __init_subclass__(cls, *, name: str = "") -> None:
        super().__init_subclass__()
        if cls.is_erased:
            return
        if taken := [field for field in fields_of(cls) if field in _RESERVED]:
            raise TypeError(
                f"{cls.__name__}: every op has '{min(taken)}'; call the field something else, "
                f"with field(name={min(taken)!r}) if that is its name in MLIR"
            )
        if hidden := [member for member in _STRUCTURAL if member in vars(cls)]:
            raise TypeError(f"{cls.__name__}: '{hidden[0]}' would hide what every op has")
        if name:
            make_concrete(cls, name)
            registry.register(registry.operations, name, cls, cls.__module__)

    if TYPE_CHECKING:  # Each op class compiles its own; see `methods.py`.

        @property
        def operands(self) -> tuple[Value, ...]: ...
        @property
        def results(self) -> tuple[Value, ...]: ...
        @property
        def regions(self) -> tuple[Region, ...]: ...
        @property
        def successors(self) -> tuple[Block, ...]: ...

        @classmethod
        def assemble(cls, *fields: Any) -> Self:
            """Builds an op from stored forms of all `schema.fields`, with types for results."""
            ...

        def fingerprint(self) -> Hashable:
            """Equal for ops that differ only in their operands, regions and successors."""
            ...

        def _copy(self) -> Self: ...
        def _remap(self, mapping: Mapping[Any, Any]) -> None: ...
        def _verify(self, seen: set[object]) -> None: ...

    else:
        result_types = property(lambda self: types_of(self.results))

        def __init__(self, *args, **kwargs):
            raise TypeError(f"{type(self).__name__} is abstract: it was declared without a name")

    # What a declaration may add. Checks of all bases run, most basic first.

    def check_types(self) -> None:
        """Invariants of operand types, result types and properties alone; run once for each mix."""

    def check(self) -> None:
        """Other invariants. Ops nested in this one are not verified yet."""

    def check_regions(self) -> None:
        """Invariants that rely on the nested ops being valid."""

    def accepts_type(self, inferred: Type, actual: Type) -> bool:
        """Whether a result may have type `actual` where `infer_type(s)` gives `inferred`."""
        return inferred is actual

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        """Reads what follows the name. Override, with `spell`, where no format string fits."""
        raise parser.error(f"'{cls.name}' has no custom syntax; write it in the generic form")

    def spell(self, printer: Printer) -> str | None:
        """The text that follows the name, or None to have the op printed in the generic form."""
        return None

    def result_names(self) -> Sequence[str | None]:
        """Names to print results under. None continues the group of the result before."""
        named = self.schema.results
        if len(named) < 2 or self.result_name:
            return (self.result_name,)
        groups = ((field.mlir_name, len(field.members(self))) for field in named)
        return [None if i else name for name, size in groups for i in range(size)]

    def argument_names(self, region: Region) -> Sequence[str | None]:
        """Names to print the entry arguments of `region` under."""
        return ()

    def effects(self) -> Sequence[Effect] | None:
        """What this does to memory, apart from its regions; None if that is unknown."""
        if not (marked := self.schema.effects):
            return None
        return [Effect(kind, value) for kind, field in marked for value in field.members(self)]

    def is_speculatable(self) -> bool:
        """Whether running this where it would not have run can neither trap nor hang."""
        return False

    # Reading.

    @property
    def result(self) -> Value:
        results = self.results
        if len(results) != 1:
            raise ValueError(f"'{self.name}' has {len(results)} results, not one")
        return results[0]

    @property
    def dialect(self) -> str:
        return self.name.partition(".")[0]

    @property
    def properties(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in self.schema.properties}

    @property
    def attributes(self) -> MutableMapping[str, Attribute]:
        """The discardable attributes: those that the declaration does not mention."""
        return DiscardableAttributes(self)

    @property
    def region(self) -> Region | None:
        """The region that holds this."""
        return self.block.region if self.block else None

    @property
    def parent(self) -> Operation | None:
        return self.block.parent if self.block else None

    def ancestors(self) -> Iterator[Operation]:
        op = self.parent
        while op:
            yield op
            op = op.parent

    def enclosing(self, kind: type[OpT]) -> OpT | None:
        """The nearest op of that class or trait around this one."""
        return next((op for op in self.ancestors() if isinstance(op, kind)), None)

    def contains(self, other: Operation) -> bool:
        """Whether `other` is this op or is nested in it."""
        return other is self or self in other.ancestors()

    def is_before(self, other: Operation) -> bool:
        """Whether this comes before `other`, which is in the same block."""
        if self.block is None or self.block is not other.block:
            raise ValueError(f"'{self.name}' and '{other.name}' are not in one block")
        if not (self._order and other._order):
            self.block._number(self)
            self.block._number(other)
        return self._order < other._order

    @overload
    def walk(self, *, post_order: bool = False) -> Iterator[Operation]: ...
    @overload
    def walk(self, kind: type[OpT], *, post_order: bool = False) -> Iterator[OpT]: ...
    def walk(self, kind: Any = None, *, post_order: bool = False) -> Iterator[Operation]:
        """This op and all that are nested in it now. Those erased along the way are skipped."""
        ops = nested_ops([self], post_order)
        if kind:
            classes = {cls for cls in set(map(type, ops)) if issubclass(cls, kind)}
            ops = [op for op in ops if type(op) in classes]
        return filterfalse(_is_erased, ops)

    def successor_operands(self, position: int) -> Sequence[Value] | None:
        """The values passed to a successor's arguments; None if the op does not say."""
        name, index = self._passing(position)
        if name is None:
            return None
        return getattr(self, name) if index is None else getattr(self, name)[index]

    def _passing(self, position: int) -> tuple[str | None, int | None]:
        for successor in self.schema.successors:
            count = len(successor.members(self))
            if position < count:
                return successor.options.passes, position if successor.arity is Arity.MANY else None
            position -= count
        raise IndexError(f"'{self.name}' has no such successor")

    # Changing.

    def update(self, **changes: Any) -> None:
        """Assigns operands, properties or successors by field name, and keeps uses right."""
        fields = {field.name: field for field in self.schema.fields}
        for name in changes:
            if name not in fields or fields[name].kind in (Kind.RESULT, Kind.REGION):
                raise TypeError(f"'{self.name}' has no operand, property or successor '{name}'")
        stored = {name: fields[name].freeze(value) for name, value in changes.items()}
        for name, held in stored.items():  # Before anything changes, so that a fault loses nothing.
            if fields[name].kind is Kind.OPERAND:
                for value in fields[name].flatten(held):
                    if not hasattr(value, "users"):
                        raise TypeError(f"'{name}' of '{self.name}' takes values, not {value!r}")
        block, operands, hearing = self.block, self.operands, listeners()
        if block:
            block._release(self)
        for name, value in stored.items():
            setattr(self, name, value)
        if block:
            block._register(self)
            block.insert_producers(self.operands, before=self, like=self)
            for listener in hearing:
                for operand in operands:
                    listener.use_dropped(operand)
                listener.modified(self)

    def set_operands(self, values: Sequence[Value]) -> None:
        """Gives the op as many new operands as it has now."""
        self._redistribute(Kind.OPERAND, values)

    def set_operand(self, position: int, value: Value) -> None:
        values = list(self.operands)
        values[position] = value
        self.set_operands(values)

    def set_successor(
        self, position: int, block: Block, operands: Sequence[Value] | None = None
    ) -> None:
        """Redirects one edge, and replaces the values passed along it if some are given."""
        blocks = list(self.successors)
        blocks[position] = block
        self._redistribute(Kind.SUCCESSOR, blocks)
        if operands is not None:
            name, index = self._passing(position)
            if name is None:
                raise TypeError(f"'{self.name}' passes no operands to successor #{position}")
            groups = list(getattr(self, name))
            if index is not None:
                groups[index] = operands
            self.update(**{name: operands if index is None else groups})

    def _redistribute(self, kind: Kind, members: Sequence[Any]) -> None:
        fields = self.schema.of_kind(kind)
        if len(members) != (count := sum(len(field.members(self)) for field in fields)):
            raise ValueError(f"'{self.name}' has {count} {kind.name.lower()}s, not {len(members)}")
        supply = iter(members)

        def refill(old: Any) -> Any:
            if isinstance(old, (Value, Block)):
                return next(supply)
            return None if old is None else [refill(member) for member in old]

        self.update(**{field.name: refill(getattr(self, field.name)) for field in fields})

    def add_results(self, types: Iterable[Type]) -> tuple[Value, ...]:
        """Appends results to an op whose results are one variadic field, and returns them."""
        old = len(self.results)
        self._set_results([*self.results, *(Result(type, self, 0) for type in types)])
        return self.results[old:]

    def erase_results(self, values: Iterable[Value]) -> None:
        """Removes unused results from an op whose results are one variadic field."""
        doomed = set(values)
        if any(value.users for value in doomed):
            raise self.error("cannot lose a result that is still used")
        self._set_results([value for value in self.results if value not in doomed])

    def _set_results(self, results: Sequence[Any]) -> None:
        if [field.arity for field in self.schema.results] != [Arity.MANY]:
            raise TypeError(f"'{self.name}' has a fixed number of results")
        for index, value in enumerate(results):
            value.index = index
        setattr(self, self.schema.results[0].name, tuple(results))
        for listener in listeners():
            listener.modified(self)

    def move_before(self, other: Operation) -> None:
        other._home().insert(self, before=other)

    def move_after(self, other: Operation) -> None:
        other._home().insert(self, before=other.next_op)

    def _home(self) -> Block:
        if self.block is None:
            self.operands  # noqa: B018 - says so if it was erased
            raise ValueError(f"'{self.name}' is not in a block")
        return self.block

    def detach(self) -> None:
        """Takes this out of its block. Its operands forget it until it is inserted again."""
        block = self.block or self._home()
        for listener in listeners():
            listener.removing(self)
        block._release(self)
        block._unlink(self)

    def erase(self) -> None:
        """Destroys this op and everything in it. Its results must be unused."""
        for value in self.results:
            if value.users and (users := [u for u in value.users if not self.contains(u)]):
                raise self.error(f"cannot be erased, since '{users[0].name}' still uses it")
        if self.block:
            self.detach()
        if self.regions:
            destroy(nested_ops([self], False))
        else:
            self.__class__ = erased_class(self.__class__)

    def replace_with(self, new: Value | Operation | Sequence[Value]) -> None:
        """Has `new` stand in for this op's results, and erases it. New ops go in its place."""
        block = self._home()
        if isinstance(new, Operation):
            successor, values = new, new.results
        else:
            successor, values = None, (new,) if isinstance(new, Value) else new
        results = self.results
        if len(values) != len(results):
            raise self.error(f"has {len(results)} results, but {len(values)} values replace them")
        if successor is None:
            block.insert_producers(values, before=self, like=self)
        elif successor.block is None:
            block.insert(successor, before=self, like=self)
        for listener in listeners():
            listener.replacing(self, values, successor)
        for old, value in zip(results, values):
            if old.name_hint and not value.name_hint and not value.users:
                value.name_hint = old.name_hint
            old.replace_all_uses_with(value)
        self.erase()

    def _own(self, region: Region | None) -> Region:
        if region is None or region is EMPTY:
            region = Region()
        elif region.parent is not None:
            raise ValueError(f"the region belongs to '{region.parent.name}'; pass region.take()")
        region.parent = self
        return region

    def clone(self, mapping: dict[Any, Any] | None = None) -> Self:
        """A detached deep copy. `mapping` substitutes values and blocks, and gains the copies."""
        from .cloning import clone_op

        return clone_op(self, {} if mapping is None else mapping)

    def __copy__(self) -> Self:
        return self.clone()

    def __deepcopy__(self, memo: object) -> Self:
        return self.clone()

    def is_equivalent(self, other: Operation) -> bool:
        """Whether both have the same structure and use the same outer values, locations aside."""
        from .cloning import are_equivalent

        return are_equivalent(self, other, {})

    def verify(self) -> None:
        """Raises `VerifyError` unless this op and everything in it is valid."""
        from .verifier import verify

        verify(self)

    # Reporting.

    def error(self, message: str) -> VerifyError:
        """An error at this op, to raise."""
        error = VerifyError(self.diagnostic(Severity.ERROR, f"'{self.name}' op {message}"))
        error.op = self
        return error

    def warning(self, message: str) -> None:
        emit(self.diagnostic(Severity.WARNING, message))

    def remark(self, message: str) -> None:
        emit(self.diagnostic(Severity.REMARK, message))

    def __str__(self) -> str:
        from pyir.printer import print_op

        return print_op(self)

    def _repr_html_(self) -> str:
        from pyir.tracing.display import highlighted

        return highlighted(self)

    def __repr__(self) -> str:
        place = self.position
        return f"<{'erased ' * self.is_erased}{self.name}{f' at {place}' if place else ''}>"


class Op(Operation, Value[OwnT]):
    """An operation with exactly one result. It is that result."""

    __slots__ = ("name_hint", "type", "users")
    is_value = True

    @property
    def result(self) -> Self:
        return self

    @property
    def owner(self) -> Self:
        return self

    @property
    def producer(self) -> Self:
        return self


_RESERVED = {*dir(Op), *DERIVED_MEMBERS, "name", "self"} - {"type", "result_types"}
