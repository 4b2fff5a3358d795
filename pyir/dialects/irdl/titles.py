"""Descriptive names for the aliases of constraints, such as `Tensor4DOfFloat`."""

from __future__ import annotations

import re
from collections.abc import Mapping

from pyir.dialects import builtin
from pyir.ir import Exactly, Type

from . import predicates
from .constraints import Case, Constraint, OwnClass, is_subclass
from .layout import camel_case
from .variables import Same

_SHORT = 28
_NOUNS: dict[object, str] = {
    Type: "Any",
    builtin.BaseTensorType: "AnyTensor",
    builtin.BaseMemRefType: "AnyMemRef",
    builtin.ValueSemantics: "Container",
    builtin.DenseArrayAttr: "DenseArray",
}
_SIZES = (predicates.Length, predicates.ElementCount, predicates.Width)
_FAMILIES = (builtin.IntegerType, builtin.FloatType)


def title(constraint: Constraint, classes: Mapping[OwnClass, str]) -> str:
    """In full if that is short, and otherwise in outline. `classes` names the file's own."""
    if any(case.cls is builtin.TensorType for case in constraint):
        constraint = Constraint(c for c in constraint if c.cls is not builtin.UnrankedTensorType)
    full = "Or".join(_case_title(case, classes) for case in constraint) or "Nothing"
    if len(full) <= _SHORT or len(constraint) == 1:
        return full
    scalars = Constraint(
        case for case in constraint if not is_subclass(case.cls, builtin.ShapedType)
    )
    if scalars and scalars != constraint:
        return f"{title(scalars, classes)}Like"
    if not scalars:
        nouns = "Or".join(dict.fromkeys(_outline(case, classes) for case in constraint))
        inner = {title(part, classes) for case in constraint for part in case.arguments}
        return f"{nouns}Of{inner.pop()}" if len(inner) == 1 else nouns
    nouns = list(dict.fromkeys(_outline(case, classes) for case in constraint))
    if {"Integer", "Float"} <= set(nouns):
        return "Number"
    return "Or".join(nouns[:2]) + ("Kind" if len(nouns) == 1 else "Etc" * (len(nouns) > 2))


def _outline(case: Case, classes: Mapping[OwnClass, str]) -> str:
    family = next((each for each in _FAMILIES if is_subclass(case.cls, each)), case.cls)
    return _case_title(Case(family), classes)


def _case_title(case: Case, classes: Mapping[OwnClass, str]) -> str:
    cls, parts = case.cls, list(case.arguments)
    name = classes[cls] if isinstance(cls, OwnClass) else cls.__name__
    noun = _NOUNS.get(cls) or name.removesuffix("Type")
    for test in case.tests:
        arguments = test.arguments or ()
        parts += [each for each in arguments if isinstance(each, Constraint)]
        first = camel_case("".join(str(each) for each in arguments[:1] if each not in parts))
        if test.function in (Exactly, predicates.named):
            return first if first[:1].isalpha() else f"Is{first}"
        if test.function is Same:
            return f"Same{first}"
        if test.function is predicates.Rank and test.method in ("of", "at_least"):
            noun = re.sub(r"\d+DPlus", "", noun)
            noun += f"{'Or'.join(map(str, arguments))}D{'Plus' * (test.method != 'of')}"
        elif test.function is predicates.Dimensions and test.method == "of":
            noun = f"Unit{noun}" if arguments == (1,) else noun
        elif test.function in _SIZES:
            noun += first
        elif test.name.startswith("is_") or test.function is predicates.Unchecked:
            adjective = camel_case(test.name.removeprefix("is_"))
            noun = noun if adjective in noun else adjective + noun
    inner = "And".join(title(part, classes) for part in parts)
    return f"{noun}Of{inner}" if inner else noun
