"""What the ops of arith and math have in common."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, ClassVar

from pyir.dialects.builtin import Elementwise, element_type_of, index
from pyir.ir import Value


class ScalarFunction(Elementwise):
    """Computes each element of its result from the matching elements of its operands."""

    meaning: ClassVar[Callable[..., Any]]
    """The function of `pyir.numeric` that this op stands for."""

    def evaluate(self, /, *elements: Any, **_: Any) -> Any:
        """The result for one element of each operand; None where it is not defined."""
        return self.meaning(*elements)


def element_of(value: Value) -> Any:
    """The type of a scalar, or of each element of a container."""
    return element_type_of(value.type)


def width_of(value: Value) -> int:
    """The bits in a scalar, or in each element of a container."""
    return element_of(value).width


def possible_widths(value: Value) -> tuple[int, ...]:
    """As `width_of`, but for an index every width that a target may give it."""
    return (32, 64) if element_of(value) is index else (width_of(value),)
