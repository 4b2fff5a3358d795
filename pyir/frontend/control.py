"""Loops and conditionals. Their bodies are functions, so that no assignment escapes from one."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias, TypeVar, TypeVarTuple, overload

from pyir.dialects import scf
from pyir.dialects.builtin import i1, i64, index
from pyir.ir import Type, Value, isa

from .bodies import Body, as_list, results_of
from .operators import common_type, unify
from .scalars import Bool, Integer, Number
from .sites import TraceError
from .subscripts import Position
from .values import Traced, as_traced, coerce, stored_type

TracedT = TypeVar("TracedT", bound=Traced[Any])
AnyT = TypeVar("AnyT")
Carried = TypeVarTuple("Carried")
Condition: TypeAlias = Bool | bool


def _carried(carry: Any) -> tuple[list[Value], list[Type]]:
    traced = [as_traced(each) for each in as_list(carry)]
    return [each.use() for each in traced], [each.declared_type for each in traced]


def _is_tuple(values: object) -> bool:
    return isinstance(values, tuple | list)


@overload
def for_range(*bounds: Position) -> Callable[[Callable[[Any], None]], None]: ...
@overload
def for_range(
    *bounds: Position, carry: tuple[*Carried]
) -> Callable[[Callable[[Any, *Carried], tuple[*Carried]]], tuple[*Carried]]: ...
@overload
def for_range(
    *bounds: Position, carry: TracedT
) -> Callable[[Callable[[Any, TracedT], TracedT]], TracedT]: ...
@overload
def for_range(*bounds: Position, carry: float) -> Callable[[Callable[[Any, Any], Any]], Any]: ...
def for_range(*bounds: Position, carry: Any = None) -> Callable[[Any], Any]:
    """Decorates the body of a loop over `range(*bounds)`, and gives the last carried values.

    The body takes the counter and the carried values, and returns the next ones.
    """

    def loop(function: Callable[..., Any]) -> Any:
        lower, upper, step, counter = _count(bounds)
        inits, types = _carried(carry)

        def trip(number: Any, *carried: Any) -> Any:
            return function(counter(number), *carried)

        body = Body.nested(function, [lower.declared_type, *types]).run(trip)
        region = body.close(scf.YieldOp, types)
        op = scf.ForOp(
            lower.use(), upper.use(), step.use(), inits, region, is_unsigned=lower.is_unsigned
        )
        return results_of(op, types, _is_tuple(carry))

    return loop


def _count(bounds: Sequence[Any]) -> tuple[Any, Any, Any, Callable[[Any], Any]]:
    """The bounds and step of an `scf.for`, and the function from its counter to the range's."""
    if not 1 <= len(bounds) <= 3:
        raise TraceError("for_range takes a stop, or a start, a stop and perhaps a step")
    start, stop, step = (0, *bounds, 1) if len(bounds) == 1 else (*bounds, 1)[:3]
    traced = [bound for bound in bounds if isa(bound, Value)]
    type = unify(traced)[0].declared_type if traced else index
    first, last = coerce(start, type), coerce(stop, type)
    if not isa(first, Integer):
        raise TraceError(f"a range needs integers, not '{type}'")
    if isinstance(step, int) and step == 0:
        raise TraceError("the step of a range cannot be zero")
    if isinstance(step, int) and step > 0 and (step == 1 or type is index):
        return first, last, coerce(step, type), lambda counter: counter
    # scf.for only counts upward, and its counter must not wrap. So count the trips instead.
    wide = stored_type(type) if type.width >= 64 else i64
    first, last = first.astype(wide), last.astype(wide)
    stride = as_traced(step).cast_to(wide) if isinstance(step, Value) else coerce(step, wide)
    trips = -((first - last) // stride)
    return first.like(0), trips, first.like(1), lambda trip: (first + trip * stride).astype(type)


@overload
def while_loop(condition: Callable[[], Condition]) -> Callable[[Callable[[], None]], None]: ...
@overload
def while_loop(
    condition: Callable[[*Carried], Condition], *, carry: tuple[*Carried]
) -> Callable[[Callable[[*Carried], tuple[*Carried]]], tuple[*Carried]]: ...
@overload
def while_loop(
    condition: Callable[[TracedT], Condition], *, carry: TracedT
) -> Callable[[Callable[[TracedT], TracedT]], TracedT]: ...
@overload
def while_loop(
    condition: Callable[[Any], Condition], *, carry: float
) -> Callable[[Callable[[Any], Any]], Any]: ...
def while_loop(
    condition: Callable[..., Any], *, carry: Any = None
) -> Callable[[Callable[..., Any]], Any]:
    """Decorates a body that maps the carried values to the next ones while `condition` holds."""
    if not callable(condition):
        raise TraceError("the condition is tested on each trip, so it must be a function")

    def loop(function: Callable[..., Any]) -> Any:
        inits, types = _carried(carry)
        test = Body.nested(condition, types)
        test.run(lambda *carried: _as_condition(condition(*carried)))
        passed = test.scope.block.arguments
        before = test.close(lambda holds: scf.ConditionOp(holds[0], passed), [i1])
        after = Body.nested(function, types).run(function).close(scf.YieldOp, types)
        op = scf.WhileOp(inits, before, after, [value.type for value in inits])
        return results_of(op, types, _is_tuple(carry))

    return loop


def _as_condition(condition: object) -> Traced[Any]:
    traced = as_traced(condition)
    if traced.declared_type is not i1:
        raise TraceError(f"a condition must be one 'i1', not '{traced.declared_type}'")
    return traced


@overload
def if_else(
    condition: Condition, then: Callable[[], TracedT], otherwise: Callable[[], TracedT | float]
) -> TracedT: ...
@overload
def if_else(
    condition: Condition, then: Callable[[], float], otherwise: Callable[[], TracedT]
) -> TracedT: ...
@overload
def if_else(
    condition: Condition, then: Callable[[], float], otherwise: Callable[[], float]
) -> Any: ...
@overload
def if_else(
    condition: Condition, then: Callable[[], AnyT], otherwise: Callable[[], AnyT]
) -> AnyT: ...
def if_else(condition: Condition, then: Callable[[], Any], otherwise: Callable[[], Any]) -> Any:
    """What `then()` returns if `condition` holds, and what `otherwise()` returns if not."""
    if not (callable(then) and callable(otherwise)):
        raise TraceError("each branch must be a function, such as 'lambda: x'; or write select")
    holds = _as_condition(condition).use()
    branches = [Body.nested(branch).run(branch) for branch in (then, otherwise)]
    taken, other = (as_list(branch.returned) for branch in branches)
    types = [common_type([value, *other[at : at + 1]]) for at, value in enumerate(taken)]
    first, second = (branch.close(scf.YieldOp, types) for branch in branches)
    op = scf.IfOp(holds, first, second, list(map(stored_type, types)))
    return results_of(op, types, _is_tuple(branches[0].returned))


def when(condition: Condition) -> Callable[[Callable[[], None]], None]:
    """Decorates a function without results, which runs there if `condition` holds."""

    def branch(function: Callable[[], None]) -> None:
        holds = _as_condition(condition).use()
        region = Body.nested(function).run(function).close(scf.YieldOp, [])
        results_of(scf.IfOp(holds, region), [], is_tuple=False)

    return branch


@overload
def select(
    condition: Condition | Number[Any, Any, Any], if_true: TracedT, if_false: TracedT | float
) -> TracedT: ...
@overload
def select(
    condition: Condition | Number[Any, Any, Any], if_true: float, if_false: TracedT
) -> TracedT: ...
@overload
def select(condition: Condition | Number[Any, Any, Any], if_true: Any, if_false: Any) -> Any: ...
def select(condition: Any, if_true: Any, if_false: Any) -> Any:
    """One of two values that are both computed; element by element for a container of `Bool`."""
    mask = as_traced(condition)
    return (mask if isa(mask, Number) else Bool(mask)).select(if_true, if_false)
