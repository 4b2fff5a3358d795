"""Traced values: what stands for an IR value in a Python function."""

from __future__ import annotations

import builtins
from collections.abc import Sequence
from functools import lru_cache
from numbers import Complex, Integral, Real
from types import FunctionType
from typing import TYPE_CHECKING, Any, ClassVar, NoReturn, Self, get_args, get_origin

from pyir.dialects.builtin import (
    BaseTensorType,
    ComplexType,
    IntegerType,
    ShapedType,
    TensorType,
    element_type_of,
    f64,
    i1,
    i64,
)
from pyir.ir import Argument, Operation, T, Type, Value, isa
from pyir.ir.verifier import verify_alone

from .scopes import Scope, current_scope, innermost
from .sites import TraceError, hide

_classes: dict[object, type[Traced[Any]]] = {}


class Traced(Value[T]):
    """A value in a traced function. `class Mine(Traced[MyType])` gives that type its class."""

    __slots__ = ("declared_type", "scope", "type", "value")
    __array_ufunc__ = None  # Has NumPy leave `array + traced` to us.

    stands_for: ClassVar[Type | builtins.type[Type] | None] = None
    broadcasts: ClassVar[bool] = False
    """Whether this decides what an operator does when it meets a value of another class."""

    value: Value[T]
    declared_type: Any
    """As `type`, but with the signedness that arith's integers leave out."""
    scope: Scope

    def __init_subclass__(cls, *, type: Type | builtins.type[Type] | None = None) -> None:
        super().__init_subclass__()
        if type := type or _type_argument(cls):
            cls.stands_for, _classes[type] = type, cls
            _representation.cache_clear()
        cls.__hash__ = object.__hash__  # Python takes it from a class that defines `==`.
        for member in vars(cls).values():
            if isinstance(member, FunctionType):
                hide(member.__code__)

    def __new__(cls, value: object) -> Self:
        """A constant, a cast, or the result of an op, as in `F32(0)` and `I64(x)`."""
        type = cls.sole_type()
        if type and not isinstance(value, Value):
            traced = coerce(value, type)
        else:
            traced = as_traced(value).cast_to(type) if type else as_traced(value)
        if not isinstance(traced, cls):
            raise TraceError(f"a value of type '{traced.declared_type}' is no {cls.__name__}")
        return traced

    @classmethod
    def sole_type(cls) -> Type | None:
        """The type of all values of this class, if there is just one."""
        type = cls.stands_for
        if not isinstance(type, builtins.type):
            return type
        return type() if type.mnemonic and not type.__match_args__ else None

    @classmethod
    def constant(cls, number: Any, type: Any) -> Value:
        """Override to have Python numbers stand for constants of `type`."""
        raise TraceError(f"{number!r} cannot be a constant of type '{type}'")

    def cast_to(self, type: Type) -> Traced[Any]:
        """What `Class(self)` gives."""
        return coerce(self, type)

    def pass_as(self, type: Type) -> Traced[Any]:
        """This value where another type is needed, as an argument or a result."""
        raise TraceError(f"expected '{type}', but this is '{self.declared_type}'; cast it")

    def use(self) -> Value[T]:
        """The IR value, as long as the code being traced can see it."""
        here, home = innermost.get(), self.scope
        if home is here or (here and home.is_open and home.function is here.function):
            return self.value
        if here and home.function is here.function:
            problem = "outside the loop or branch that made it; return it from there"
        else:
            problem = "outside the trace of the function that made it; pass or return it"
        origin = self.value if isinstance(self.value, Argument) else self.value.producer
        error = TraceError(f"a traced value is used {problem}")
        raise error.with_note("it was made here", origin and origin.position)

    if not TYPE_CHECKING:  # With these, op constructors and blocks take this for its IR value.
        owner = property(lambda self: self.value.owner)
        producer = property(lambda self: self.value.producer)
        users = property(
            lambda self: self.value.users, lambda self, users: setattr(self.value, "users", users)
        )

        def __eq__(self, other):
            if not isinstance(other, Value | Complex):
                return NotImplemented
            raise TraceError(f"'{self.declared_type}' has no operator '=='")

        __hash__ = object.__hash__

    def __bool__(self) -> NoReturn:
        raise TraceError(
            "Python cannot test a traced value, which is known only when the IR runs; write "
            "if_else, when or select for 'if', while_loop for 'while', & | ~ for 'and', 'or' "
            "and 'not', and minimum and maximum for min() and max()"
        )

    def __index__(self) -> NoReturn:
        raise TraceError(
            "Python cannot count with a traced value, which is known only when the IR runs; write "
            "for_range for range(), a cast such as I64(x) for int(), and a memref for a list"
        )

    def __float__(self) -> NoReturn:
        raise TraceError(
            "Python cannot compute with a traced value, which is known only when the IR runs; "
            "write a cast such as F64(x) for float(), and take math from pyir.frontend"
        )

    def __repr__(self) -> str:
        return f"<traced {self.declared_type}>"


_classes[Type] = Traced


def _type_argument(cls: type) -> type[Type] | None:
    for base in vars(cls).get("__orig_bases__", ()):
        first = next(iter(get_args(base)), None)
        first = get_origin(first) or first
        if isinstance(first, type) and issubclass(first, Type):
            return first
    return None


@lru_cache(maxsize=4096)
def _representation(declared: Type) -> tuple[type[Traced[Any]], Type]:
    keys = (declared, *type(declared).__mro__)
    cls = next(_classes[key] for key in keys if key in _classes)
    element = element_type_of(declared)
    if not isinstance(element, IntegerType) or isa(declared, BaseTensorType):
        return cls, declared
    signless = IntegerType(element.width)
    return cls, declared.with_element_type(signless) if isa(declared, ShapedType) else signless


def stored_type(declared: Type) -> Any:
    """The type in the IR. Only StableHLO has signedness in its types; arith has it in its ops."""
    return _representation(declared)[1]


def wrap(value: Value, declared: Type, scope: Scope) -> Any:
    traced = object.__new__(_representation(declared)[0])
    traced.value, traced.type, traced.declared_type = value, value.type, declared
    traced.scope = scope
    return traced


def produce(op: Any, declared: Type | None = None) -> Any:
    """Adds an op with one result, whose operands are plain IR values."""
    scope = current_scope()
    return wrap(scope.add(op), declared or op.type, scope)


def emit(op: Operation) -> Any:
    """Adds any op, with the new ops among its operands. Returns None, its result, or a tuple."""
    scope = current_scope()
    if op.block is None:
        _adopt(op, scope)
    results = [wrap(value, value.type, scope) for value in op.results]
    return results[0] if len(results) == 1 else tuple(results) or None


def _adopt(op: Operation, scope: Scope) -> None:
    for user in op.walk() if op.regions else (op,):
        plain: dict[Value, Value] = {}
        operands: Sequence[object] = user.operands
        for operand in operands:
            if isa(operand, Traced):
                plain[operand] = operand.use()
            elif not isa(operand, Value):
                raise TraceError(f"'{user.name}' needs values, not {operand!r}; write I32(1) for 1")
            elif (producer := operand.producer) and producer.block is None:
                _adopt(producer, scope)
        user._remap(plain)  # pyright: ignore[reportPrivateUsage]
    if not op.has_location:
        op.copy_location(scope.trace.sites.here())
    scope.block.insert(op, like=op)
    if not op.regions:
        verify_alone(op, scope.trace.signatures)


def natural_type(thing: Any) -> Type:
    """The type that a value has, or that a Python number or NumPy array gets by itself."""
    if isa(thing, Traced):
        return thing.declared_type
    if isa(thing, Value):
        return thing.type
    if hasattr(thing, "__array_interface__"):
        from pyir.interop.numpy import type_of

        element = type_of(thing.dtype)
        return element if isinstance(thing, Complex) else TensorType(element, thing.shape)
    for kind, type in ((bool, i1), (Integral, i64), (Real, f64), (Complex, ComplexType(f64))):
        if isinstance(thing, kind):
            return type
    raise TraceError(f"expected a traced value or a number, not {thing!r}")


def as_traced(thing: Any) -> Traced[Any]:
    return coerce(thing, natural_type(thing))


def coerce(thing: Any, type: Type) -> Any:
    """A traced value of exactly `type`, from a traced value, an op or a Python number."""
    if isinstance(thing, (int, float)):
        constants = current_scope().constants
        key = type, thing.__class__, thing or repr(thing)  # Python equates 0.0 with -0.0.
        if key not in constants:
            constants[key] = _constant(thing, type)
        return constants[key]
    if isa(thing, Traced):
        return thing if thing.declared_type is type else thing.pass_as(type)
    if not isa(thing, Value):
        return _constant(thing, type)
    scope = current_scope()
    if (producer := thing.producer) and producer.block is None:
        _adopt(producer, scope)
    if thing.type is stored_type(type) or thing.type is type:
        return wrap(thing, type, scope)
    return wrap(thing, thing.type, scope).pass_as(type)


def _constant(number: object, type: Type) -> Any:
    return coerce(_representation(type)[0].constant(number, type), type)
