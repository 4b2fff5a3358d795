"""Says what each type becomes in a lowering: one type, several, or none."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeAlias, TypeVar

from pyir.dialects.builtin import FunctionLike, FunctionType
from pyir.ir import Builder, Operation, Type, Value, VerifyError, isa, types_of
from pyir.rewrite.patterns import first_annotation

Converted: TypeAlias = Type | Sequence[Type] | None
Materialization: TypeAlias = Callable[
    [Builder, Sequence[Value], Sequence[Type]], Sequence[Value] | None
]
_Item = TypeVar("_Item")
_Rule = TypeVar("_Rule", bound=Callable[[Any], Converted])


class CannotConvert(VerifyError):
    """Raise it in a rule or a pattern. Its message says why the op at hand fails to legalize."""


class TypeConverter:
    """A set of rules, added by using it as a decorator. A type that no rule takes stays as it is.

    The annotation of a rule's parameter says which types it takes. Later rules are asked first,
    and one that returns None passes.
    """

    def __init__(self, *rules: Callable[[Any], Converted]) -> None:
        self._rules: list[Callable[[Any], Converted]] = [self._convert_function_type, *rules]
        self._known: dict[Type, tuple[Type, ...]] = {}
        self.materializations: list[Materialization] = []

    def __call__(self, rule: _Rule) -> _Rule:
        self._rules.append(rule)
        self._known.clear()
        return rule

    def materialization(self, build: Materialization) -> Materialization:
        """Adds `build(builder, values, types)`, which may bridge old and new types with real ops.

        It is asked, once the conversion is over, for each cast that has not cancelled out.
        """
        self.materializations.append(build)
        return build

    def convert(self, type: Type) -> tuple[Type, ...]:
        if type not in self._known:
            rules = (
                rule for rule in reversed(self._rules) if isa(type, first_annotation(rule, Type))
            )
            found = next((new for rule in rules if (new := rule(type)) is not None), type)
            self._known[type] = (found,) if isinstance(found, Type) else tuple(found)
        return self._known[type]

    def convert_one(self, type: Type) -> Type:
        converted = self.convert(type)
        if len(converted) != 1:
            raise CannotConvert(f"'{type}' becomes {len(converted)} values where one must stand")
        return converted[0]

    def convert_all(self, types: Iterable[Type]) -> tuple[Type, ...]:
        return tuple([new for type in types for new in self.convert(type)])

    def spread(self, items: Iterable[_Item], types: Iterable[Type]) -> list[_Item]:
        """Each item, once for each type that its partner in `types` becomes."""
        return [item for item, type in zip(items, types) for _ in self.convert(type)]

    def _convert_function_type(self, type: FunctionType) -> FunctionType:
        return FunctionType(self.convert_all(type.inputs), self.convert_all(type.results))

    def keeps(self, type: Type) -> bool:
        return self.convert(type) == (type,)

    def is_legal(self, op: Operation) -> bool:
        """Whether no type of the operands, results, block arguments or signature would change."""
        types = [*types_of(op.operands), *op.result_types]
        for region in op.regions:
            types += [argument.type for block in region.blocks for argument in block.arguments]
        if isinstance(op, FunctionLike):
            types.append(op.function_type)
        return all(map(self.keeps, types))
