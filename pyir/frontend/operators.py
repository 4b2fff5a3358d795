"""Python's operators, which look their op up in a table that belongs to the value's type."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Generic, Self, TypeAlias

from typing_extensions import TypeVar

from pyir.dialects import arith
from pyir.dialects.builtin import element_type_of, i1, with_element
from pyir.ir import T, Type, Value, isa

from .sites import TraceError
from .values import Traced, as_traced, coerce, emit, natural_type, produce

OtherT = TypeVar("OtherT", default=float)
MaskT = TypeVar("MaskT", default=Any)

Operators: TypeAlias = Mapping[str, Callable[..., Any]]
"""For each of `+`, `negate`, `sqrt` and so on, an op class or a function of the operands."""


class Numeric(Traced[T], Generic[T, OtherT, MaskT]):
    """A traced value with operators. `OtherT` may stand beside it; comparisons give `MaskT`."""

    __slots__ = ()
    operators: Operators = {}

    def apply(self, name: str, *operands: Any) -> Any:
        """The operator or function `name` on `operands`, of which this is one."""
        type = self.declared_type
        for operand in operands:
            if operand.__class__ is not self.__class__ or operand.declared_type is not type:
                unified = unify(operands)
                return unified[0].compute(name, *unified)
        return self.compute(name, *operands)

    def compute(self, name: str, *operands: Traced[Any]) -> Any:
        """As `apply`, for operands that all have this type."""
        rule = self.rule(name)
        if isinstance(getattr(rule, "func", rule), type):
            op: Any = rule(*[operand.use() for operand in operands])
            return produce(op, self.declared_type if op.type is self.type else None)
        made = rule(*operands)
        if isa(made, Traced):
            return made
        return coerce(made, self.declared_type) if made.type is self.type else emit(made)

    def like(self, number: float) -> Self:
        """A constant of this type."""
        return coerce(number, self.declared_type)

    def rule(self, name: str) -> Any:
        if rule := self.operators.get(name):
            return rule
        raise TraceError(f"'{self.declared_type}' has no operator '{name}'")

    def select(self, if_true: Any, if_false: Any) -> Any:
        """What `select(self, if_true, if_false)` gives."""
        if element_type_of(self.type) is not i1:
            raise TraceError(f"a condition must be 'i1', not '{self.declared_type}'; compare it")
        if not (isinstance(if_true, Value) or isinstance(if_false, Value)):
            if_true = coerce(if_true, with_element(self.type, common_type([if_true, if_false])))
        first, second = unify([if_true, if_false])
        mask: Any = self.use()
        return produce(arith.SelectOp(mask, first.use(), second.use()), first.declared_type)

    def _binary(self, name: str, other: Any) -> Any:
        if other.__class__ is not self.__class__:
            if isinstance(other, int | float):
                return self.compute(name, self, self.like(other))
            if _is_foreign(other, self):
                return NotImplemented
        return self.apply(name, self, other)

    def _reflected(self, name: str, other: Any) -> Any:
        return self.apply(name, self.like(other) if isinstance(other, int | float) else other, self)

    def __add__(self, other: Self | OtherT) -> Self:
        return self._binary("+", other)

    def __radd__(self, other: OtherT) -> Self:
        return self._reflected("+", other)

    def __sub__(self, other: Self | OtherT) -> Self:
        return self._binary("-", other)

    def __rsub__(self, other: OtherT) -> Self:
        return self._reflected("-", other)

    def __mul__(self, other: Self | OtherT) -> Self:
        return self._binary("*", other)

    def __rmul__(self, other: OtherT) -> Self:
        return self._reflected("*", other)

    def __truediv__(self, other: Self | OtherT) -> Self:
        return self._binary("/", other)

    def __rtruediv__(self, other: OtherT) -> Self:
        return self._reflected("/", other)

    def __floordiv__(self, other: Self | OtherT) -> Self:
        return self._binary("//", other)

    def __rfloordiv__(self, other: OtherT) -> Self:
        return self._reflected("//", other)

    def __mod__(self, other: Self | OtherT) -> Self:
        return self._binary("%", other)

    def __rmod__(self, other: OtherT) -> Self:
        return self._reflected("%", other)

    def __pow__(self, other: Self | OtherT) -> Self:
        return self._binary("**", other)

    def __rpow__(self, other: OtherT) -> Self:
        return self._reflected("**", other)

    def __and__(self, other: Self | OtherT) -> Self:
        return self._binary("&", other)

    def __rand__(self, other: OtherT) -> Self:
        return self._reflected("&", other)

    def __or__(self, other: Self | OtherT) -> Self:
        return self._binary("|", other)

    def __ror__(self, other: OtherT) -> Self:
        return self._reflected("|", other)

    def __xor__(self, other: Self | OtherT) -> Self:
        return self._binary("^", other)

    def __rxor__(self, other: OtherT) -> Self:
        return self._reflected("^", other)

    def __lshift__(self, other: Self | OtherT) -> Self:
        return self._binary("<<", other)

    def __rlshift__(self, other: OtherT) -> Self:
        return self._reflected("<<", other)

    def __rshift__(self, other: Self | OtherT) -> Self:
        return self._binary(">>", other)

    def __rrshift__(self, other: OtherT) -> Self:
        return self._reflected(">>", other)

    def __divmod__(self, other: Self | OtherT) -> tuple[Self, Self]:
        return self // other, self % other

    def __rdivmod__(self, other: OtherT) -> tuple[Self, Self]:
        return self.__rfloordiv__(other), self.__rmod__(other)

    def __lt__(self, other: Self | OtherT) -> MaskT:
        return self._binary("<", other)

    def __le__(self, other: Self | OtherT) -> MaskT:
        return self._binary("<=", other)

    def __gt__(self, other: Self | OtherT) -> MaskT:
        return self._binary(">", other)

    def __ge__(self, other: Self | OtherT) -> MaskT:
        return self._binary(">=", other)

    def __eq__(self, other: object) -> MaskT:  # pyright: ignore[reportIncompatibleMethodOverride]
        return self._binary("==", other)

    def __ne__(self, other: object) -> MaskT:  # pyright: ignore[reportIncompatibleMethodOverride]
        return self._binary("!=", other)

    def __pos__(self) -> Self:
        return self

    def __neg__(self) -> Self:
        return self.compute("negate", self)

    def __invert__(self) -> Self:
        return self.compute("~", self)

    def __abs__(self) -> Self:
        return self.compute("abs", self)

    def __round__(self) -> Self:
        return self.compute("round", self)


def _is_foreign(other: object, operand: Traced[Any]) -> bool:
    """Whether `other` is of a user's class, which may have its own way to meet `operand`."""
    cls = type(other)
    if not isinstance(other, Traced) or isinstance(operand, cls):
        return False
    return cls.__module__.rpartition(".")[0] != __package__


def common_type(things: Sequence[Any]) -> Type:
    """The type of the first value; among Python numbers alone, that of the most general."""
    if values := [thing for thing in things if not isinstance(thing, int | float)]:
        return natural_type(values[0])
    return natural_type(max(things, key=lambda n: (isinstance(n, float), not isinstance(n, bool))))


def unify(operands: Sequence[Any]) -> list[Any]:
    """The operands as traced values of one type, which Python numbers take from the others."""
    leader: Any = None
    for operand in operands:
        if not isinstance(operand, int | float) and isa(operand, Value):
            traced: Any = as_traced(operand)
            if traced.broadcasts:
                return traced.broadcast(operands)
            if leader is not None and traced.declared_type is not leader.declared_type:
                raise mixed_types(leader.declared_type, traced.declared_type)
            leader = traced
    type = common_type(operands) if leader is None else leader.declared_type
    return [coerce(operand, type) for operand in operands]


def mixed_types(first: Type, second: Type) -> TraceError:
    return TraceError(f"mixed types '{first}' and '{second}'; cast one of them")


def apply(name: str, *operands: Any) -> Any:
    """The function `name` on operands of which none need be traced."""
    first, *others = unify(operands)
    if not isa(first, Numeric):
        raise TraceError(f"'{first.declared_type}' has no operator '{name}'")
    return first.compute(name, first, *others)
