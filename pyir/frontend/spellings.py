"""The type that an annotation spells."""

from __future__ import annotations

from numbers import Integral
from typing import Annotated, Any, get_args, get_origin

from pyir.dialects.builtin import (
    DYNAMIC,
    ShapedType,
    ValueSemantics,
    VectorType,
    f64,
    i1,
    i64,
)
from pyir.ir import Type
from pyir.parser import parse_type

from .sites import TraceError
from .values import Traced

_PYTHON_TYPES: dict[object, Type] = {bool: i1, int: i64, float: f64}


def type_of(annotation: Any) -> Type:
    """Reads `I32`, `float`, a pyir type, `MemRef[F32]`, or `Annotated[Tensor[F32], 4, None]`."""
    if isinstance(annotation, Type):
        return annotation
    if get_origin(annotation) is not Annotated:
        return _shaped(annotation, [None]) if get_origin(annotation) else _scalar(annotation)
    base, *details = get_args(annotation)
    match details:
        case [Type() as given]:
            return given
        case [str(text)]:
            return parse_type(text)
        case [[*sizes]] | [*sizes]:
            return _shaped(base, sizes)


def _scalar(annotation: Any) -> Type:
    found = None
    if isinstance(annotation, type):
        found = _PYTHON_TYPES.get(annotation)
        if Traced in annotation.__mro__:
            traced: Any = annotation
            found = traced.sole_type()
    return found or _refuse(annotation)


def _shaped(annotation: Any, sizes: list[Any]) -> Type:
    container: Any = getattr(get_origin(annotation), "stands_for", None)
    if ShapedType not in getattr(container, "__mro__", ()):
        return _refuse(annotation)
    if not all(size is None or (isinstance(size, Integral) and int(size) >= 0) for size in sizes):
        raise TraceError(f"sizes must be natural numbers or None, not {sizes}")
    shape = [DYNAMIC if size is None else int(size) for size in sizes]
    return (VectorType if container is ValueSemantics else container)(
        type_of(get_args(annotation)[0]), shape
    )


def _refuse(annotation: object) -> Type:
    name = annotation.__name__ if isinstance(annotation, type) else repr(annotation)
    raise TraceError(
        f"{name} does not name one type; take such as I32 from pyir.frontend, or write "
        "Annotated[Tensor[F32], 4, 8] or Annotated[Traced, some_type]"
    )
