"""Numbers, strings and the attributes that hold other attributes."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from operator import index as as_integer
from operator import itemgetter
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeAlias

from pyir.ir import Attribute, Type, TypeVar, VerifyError
from pyir.ir.constraints import hints_of
from pyir.ir.declarations import fields_of
from pyir.numeric import Float

from .types import FloatType, IndexType, IntegerType, NoneType, Signedness, i1

AnyInteger: TypeAlias = IntegerType | IndexType

T = TypeVar("T", bound=Type, covariant=True, default=Type)
IntegerT = TypeVar("IntegerT", bound=AnyInteger, covariant=True, default=AnyInteger)
ScalarFloatT = TypeVar("ScalarFloatT", bound=FloatType, covariant=True, default=FloatType)


class _HasType(Generic[T]):
    __slots__ = ()
    type: T


class TypedAttr(Attribute, _HasType[T]):
    """An attribute that has a `type`, and so can be the value of a constant."""

    __type_variable__: ClassVar[object] = T


@cache
def _fields_with_parts(cls: type[Attribute]) -> list[str]:
    plain = (int, str, bytes, int | None, Sequence[int])
    return [name for name in fields_of(cls) if hints_of(cls)[name] not in plain]


def direct_parts(attribute: Attribute) -> list[Attribute]:
    """The attributes that `attribute` holds, without those that they hold in turn."""
    parts: list[Attribute] = []
    for name in _fields_with_parts(attribute.__class__):
        pending = [getattr(attribute, name)]
        for value in pending:
            if value.__class__ is tuple:
                pending += value
            elif isinstance(value, Attribute):
                parts.append(value)
    return parts


def reads_unsigned(type: AnyInteger) -> bool:
    """Whether constants of this type are held as non-negative numbers, as i1 and `uiN` are."""
    return type is i1 or (isinstance(type, IntegerType) and type.signedness is Signedness.UNSIGNED)


def wrap_integer(value: int, type: AnyInteger) -> int:
    """The constant of `type` that has the low bits of `value`."""
    width = type.width
    if value >= 0 and value.bit_length() < width:
        return value
    value &= (1 << width) - 1
    return (
        value - (1 << width) if value and value >> width - 1 and not reads_unsigned(type) else value
    )


class IntegerAttr(TypedAttr[IntegerT]):
    """The value wraps to the type: it is signed, except that i1 and `uiN` are unsigned."""

    value: int
    type: IntegerT

    @classmethod
    def normalize(cls, value: int, type: Any) -> tuple[int, Any]:
        if not isinstance(type, AnyInteger):
            raise VerifyError(f"an integer attribute needs an integer or index type, not {type}")
        return wrap_integer(as_integer(value), type), type


class FloatAttr(TypedAttr[ScalarFloatT]):
    """The value is rounded to the type, and keeps its exact bits."""

    if TYPE_CHECKING:
        value: Float

        def __init__(self, value: float, type: ScalarFloatT) -> None: ...
    else:
        value: float
    type: ScalarFloatT

    @classmethod
    def normalize(cls, value: float, type: Any) -> tuple[Float, Any]:
        if not isinstance(type, FloatType):
            raise VerifyError(f"a float attribute needs a float type, not {type}")
        return type.format.round(value), type


class StringAttr(Attribute):
    """Bytes that are not UTF-8 are held as `surrogateescape` holds them."""

    value: str
    type: Type | None = None

    @classmethod
    def normalize(cls, value: str, type: Type | None) -> tuple[str, Type | None]:
        return value, None if isinstance(type, NoneType) else type


class UnitAttr(Attribute, name="unit"): ...


class ArrayAttr(Attribute):
    elements: Sequence[Attribute] = ()

    def __len__(self) -> int:
        return len(self.elements)

    def __bool__(self) -> bool:
        return True

    def __iter__(self) -> Iterator[Attribute]:
        return iter(self.elements)

    def __getitem__(self, position: int) -> Attribute:
        return self.elements[position]


_name_of = itemgetter(0)


def _bytes_of_name(entry: tuple[str, Attribute]) -> bytes:
    return entry[0].encode(errors="surrogateescape")


class DictionaryAttr(Attribute):
    """Built from a mapping or from pairs, and read like a mapping that is sorted by name."""

    entries: Sequence[tuple[str, Attribute]] = ()

    if TYPE_CHECKING:

        def __init__(
            self, entries: Mapping[str, Attribute] | Iterable[tuple[str, Attribute]] = ()
        ) -> None: ...

    @classmethod
    def normalize(cls, entries: Any) -> tuple[Any]:
        by_name = dict(entries)
        key = None if "".join(by_name).isascii() else _bytes_of_name
        return (sorted(by_name.items(), key=key),)

    def get(self, name: str, default: Attribute | None = None) -> Attribute | None:
        entries = self.entries
        at = bisect_left(entries, name.encode(errors="surrogateescape"), key=_bytes_of_name)
        return entries[at][1] if at < len(entries) and entries[at][0] == name else default

    def __getitem__(self, name: str) -> Attribute:
        if (value := self.get(name)) is None:
            raise KeyError(name)
        return value

    def __contains__(self, name: str) -> bool:
        return self.get(name) is not None

    def __len__(self) -> int:
        return len(self.entries)

    def __bool__(self) -> bool:
        return True

    def __iter__(self) -> Iterator[str]:
        return map(_name_of, self.entries)

    def keys(self) -> list[str]:
        return list(self)

    def values(self) -> list[Attribute]:
        return [value for _, value in self.entries]

    def items(self) -> Sequence[tuple[str, Attribute]]:
        return self.entries


class DistinctAttr(Attribute, name="distinct"):
    """Equal only to itself: each construction that gives no `identity` makes a new one."""

    referenced: Attribute
    identity: object = None

    @classmethod
    def normalize(cls, referenced: Attribute, identity: object) -> tuple[Attribute, object]:
        return referenced, object() if identity is None else identity

    def alias_name(self) -> str | None:
        return None if isinstance(self.referenced, UnitAttr) else "distinct"


class OpaqueAttr(TypedAttr[Type]):
    """An attribute of an unregistered dialect, kept as text: `#dialect.data`, `#dialect<data>`."""

    dialect: str
    data: str
    type: Type = NoneType()
