"""Annotations as run-time constraints: reading them, testing values, and explaining a miss."""

from __future__ import annotations

import typing
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from operator import index
from types import NoneType, UnionType
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeGuard, get_args, get_origin

from .codegen import Code
from .declarations import declaration_of, fields_of, generic_bases, own_member

if TYPE_CHECKING:
    from typing_extensions import TypeForm

Test = Callable[[Any], bool]
_Wanted = typing.TypeVar("_Wanted")


class Exactly:
    """`Annotated[IntegerType, Exactly(i1)]` admits one type, which syntax may then leave out."""

    def __init__(self, only: object) -> None:
        self.only = only

    def __call__(self, value: object) -> bool:
        return value is self.only


def sole_member(hint: Any) -> Any:
    """The only type that meets `hint`, or None if there are several."""
    hint, extras = split_annotated(hint)
    for extra in extras:
        if isinstance(extra, Exactly):
            return extra.only
    is_singleton = isinstance(hint, type) and getattr(hint, "mnemonic", "") and not fields_of(hint)
    return hint() if is_singleton else None


def _substitute(hint: Any, bindings: dict[Any, Any]) -> Any:
    if isinstance(hint, typing.TypeVar):
        return bindings.get(hint, hint)
    if get_origin(hint) and (parameters := getattr(hint, "__parameters__", ())):
        return hint[tuple(bindings.get(parameter, parameter) for parameter in parameters)]
    return hint


@cache
def hints_of(cls: Any) -> dict[str, Any]:
    """The field annotations of `cls`, in terms of its own type variables."""
    hints: dict[str, Any] = {}
    for base, bindings in reversed(generic_bases(cls)):
        hints |= {name: _substitute(hint, bindings) for name, hint in hints_of(base).items()}
    annotations, outer, local = declaration_of(cls)
    for name, hint in annotations.items():
        if name in fields_of(cls):
            hints[name] = eval(hint, outer, local) if isinstance(hint, str) else hint
    # A value is generic in its `type`, which is a field of few of its subclasses.
    if variable := own_member(cls, "__type_variable__"):
        hints["type"] = variable
    return hints


def is_union(hint: Any) -> bool:
    return get_origin(hint) in (typing.Union, UnionType)


def split_annotated(hint: Any) -> tuple[Any, tuple[Any, ...]]:
    """`Annotated[X, a, b]` gives `X, (a, b)`; any other hint has no extras."""
    return (hint.__origin__, hint.__metadata__) if get_origin(hint) is Annotated else (hint, ())


def split_optional(hint: Any) -> tuple[Any, bool]:
    """`X | None` gives `X, True`."""
    if is_union(hint) and NoneType in (options := get_args(hint)):
        rest: Any = tuple(option for option in options if option is not NoneType)
        return typing.Union[rest], True  # noqa: UP007
    return hint, False


def item_hint(hint: Any) -> Any:
    """`X` for `Sequence[X]`, otherwise None."""
    return get_args(hint)[0] if get_origin(hint) is Sequence else None


def class_of(hint: Any) -> Any:
    """The one class that every match of `hint` is an instance of, otherwise `object`."""
    hint = split_annotated(hint)[0]
    if isinstance(hint, typing.TypeVar):
        return class_of(hint.__bound__ or object)
    if is_union(hint):
        first, *rest = map(class_of, get_args(hint))
        return next(base for base in first.__mro__ if all(issubclass(c, base) for c in rest))
    if get_origin(hint) is Literal:
        return get_args(hint)[0].__class__
    origin = get_origin(hint) or hint or NoneType
    return origin if isinstance(origin, type) else object


def _arguments(hint: Any) -> Iterator[tuple[tuple[str, ...], Any]]:
    """Each type argument, with the fields that lead to it: `("element_type",)` for a memref's."""
    origin: Any = get_origin(hint)
    for parameter, argument in zip(getattr(origin, "__parameters__", ()), get_args(hint)):
        for name, own in hints_of(origin).items():
            if parameter is own or parameter in getattr(own, "__parameters__", ()):
                paths = variables(own, (name,))
                yield from ((path, argument) for found, path in paths if found is parameter)


def variables(hint: Any, path: tuple[str, ...] = ()) -> Iterator[tuple[Any, tuple[str, ...]]]:
    """Each type variable in `hint`, with the field names that lead to it."""
    hint = split_annotated(hint)[0]
    if isinstance(hint, typing.TypeVar):
        yield hint, path
    elif is_union(hint):
        first, *rest = (list(variables(option, path)) for option in get_args(hint))
        yield from (found for found in first if all(found in other for other in rest))
    else:
        for names, argument in _arguments(hint):
            yield from variables(argument, (*path, *names))


def condition(hint: Any, value: str, code: Code) -> str:
    """A Python expression that says whether `value` meets `hint`."""
    hint, extras = split_annotated(hint)
    origin, arguments = get_origin(hint), get_args(hint)
    if isinstance(hint, typing.TypeVar):
        parts = [condition(hint.__bound__ or object, value, code)]
    elif hint in (Any, object):
        parts = ["True"]
    elif hasattr(hint, "mnemonic") and not isinstance(origin or hint, type):
        raise TypeError(f"'{hint}' is one value, not a class; use Annotated[..., Exactly({hint})]")
    elif is_union(hint):
        parts = [" or ".join(condition(option, value, code) for option in arguments)]
    elif origin is Literal:
        parts = [f"{value} in {code.refer(arguments)}"]
    elif origin is Sequence or (origin is tuple and arguments[-1] is ...):
        item = code.fresh()
        each = condition(arguments[0], item, code)
        parts = [f"_isinstance({value}, (_tuple, _list))", f"_all([{each} for {item} in {value}])"]
    elif origin is tuple:
        parts = [f"_isinstance({value}, _tuple)", f"_len({value}) == {len(arguments)}"]
        parts += [condition(item, f"{value}[{i}]", code) for i, item in enumerate(arguments)]
    else:
        cls = class_of(hint)
        parts = [f"_isinstance({value}, {code.refer(cls)})"]
        if hasattr(cls, "holds_for") and not fields_of(cls) and not cls.mnemonic:
            parts[0] += f" or {code.refer(cls.holds_for)}({value})"  # A trait may be attached.
        parts += [
            condition(inner, ".".join((value, *path)), code) for path, inner in _arguments(hint)
        ]
    parts += [f"{code.refer(extra)}({value})" for extra in extras if callable(extra)]
    return "(" + " and ".join(f"({part})" for part in parts) + ")"


@cache
def test_for(hint: Any) -> Test:
    code = Code()
    code.add(f"def test(value): return {condition(hint, 'value', code)}")
    return code.define("test")


def isa(value: object, constraint: TypeForm[_Wanted]) -> TypeGuard[_Wanted]:
    """`isinstance` that also looks at type arguments, unions and `Annotated` predicates."""
    return test_for(constraint)(value)


def describe(hint: Any) -> str:
    """`hint` as an error message shows it."""
    hint, extras = split_annotated(hint)
    for extra in reversed(extras):
        if isinstance(extra, (str, Exactly)):
            return extra if isinstance(extra, str) else str(extra.only)
    if isinstance(hint, typing.TypeVar):
        text = describe(hint.__bound__ or object)
    elif is_union(hint):
        text = " or ".join(map(describe, get_args(hint)))
    elif get_origin(hint) is Literal:
        text = " or ".join(map(repr, get_args(hint)))
    elif origin := get_origin(hint):
        text = f"{origin.__name__}[{', '.join(map(describe, get_args(hint)))}]"
    else:
        text = "None" if hint is NoneType else getattr(hint, "__name__", str(hint))
    tests = [getattr(extra, "__name__", "") for extra in extras if callable(extra)]
    tests = [name.replace("_", " ") for name in tests if name.isidentifier()]
    return f"{text} ({', '.join(tests)})" if tests else text


def frozen(hint: Any, value: str, code: Code) -> str:
    """Source for `value` as a field stores it: lists become tuples and numbers plain ones."""
    hint, optional = split_optional(split_annotated(hint)[0])
    hint = split_annotated(hint)[0]
    if (inner := item_hint(hint)) is not None:
        item = code.fresh()
        each = frozen(inner, item, code)
        stored = f"_tuple({value})" if each == item else f"_tuple([{each} for {item} in {value}])"
    elif get_origin(hint) is tuple:
        stored = f"_tuple({value})"
    elif is_union(hint) and (lists := [each for each in get_args(hint) if item_hint(each)]):
        as_tuple = frozen(lists[0], value, code)
        stored = f"({as_tuple} if _isinstance({value}, (_list, _tuple)) else {value})"
    elif hint is int:
        stored = f"{code.refer(index)}({value})"
    elif hint is float:
        stored = f"({value} if _isinstance({value}, _float) else _float({value}))"
    else:
        return value
    return f"(None if {value} is None else {stored})" if optional else stored
