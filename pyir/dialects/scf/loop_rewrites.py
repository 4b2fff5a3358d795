"""Canonical forms of `scf.for` and `scf.while`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from pyir.dialects import arith
from pyir.dialects.builtin import i1
from pyir.dialects.common.structured import only_yields, yielded_by
from pyir.ir import Builder, Type, Value, types_of
from pyir.rewrite import Rewriter, canonical

from .editing import merge_into, more_static_tensor, replace_in, retype, users_within
from .ops import ForOp, IfOp, WhileOp


@canonical
def erase_trivial_loop(op: ForOp, rewriter: Rewriter) -> Sequence[Value] | None:
    count, body = op.trip_count, op.body.entry
    if count == 0:
        return op.inits
    if count == 1:
        return rewriter.inline(body, [op.lower_bound, *op.inits])
    is_idle = count and only_yields(op.body) and all(v.owner is not body for v in op.yielded)
    return op.yielded if is_idle else None


@canonical
def carry_uncast_tensor(op: ForOp) -> None:
    """Carries the more static type around the loop, in the hope that the casts cancel inside."""
    for position, (init, result) in enumerate(zip(op.inits, op.results)):
        source = more_static_tensor(init) if len(result.users) == 1 else None
        if source and _keeps_sizes(op, position, source.type):
            from pyir.dialects import tensor

            body = op.body.entry
            op.set_operand(len(op.operands) - len(op.inits) + position, source)
            retype([op.iter_args[position]], [source], Builder.at_start(body))
            body.terminator.set_operand(position, tensor.CastOp(op.yielded[position], source.type))
            retype([result], [source], Builder.after(op))
            return


def _keeps_sizes(loop: ForOp, position: int, known: Type | None = None) -> bool:
    """Whether a tensor goes round as large as it came, or else as the `known` type says."""
    value: Value | None = loop.yielded[position]
    while value and value is not loop.iter_args[position] and value.type is not known:
        value = _same_sized(value)
    return value is not None


def _same_sized(tensor: Value) -> Value | None:
    """The operand of its producer that `tensor` is always as large as."""
    maker: Any = tensor.producer
    if maker is None:
        return None
    if maker.name in ("tensor.cast", "tensor.insert", "tensor.insert_slice"):
        return maker.source if maker.name == "tensor.cast" else maker.dest
    position: int = maker.results.index(tensor)
    if maker.dialect in ("linalg", "scf") and hasattr(maker, "outputs"):
        return maker.outputs[position]
    is_steady = isinstance(maker, ForOp) and _keeps_sizes(maker, position)
    return maker.inits[position] if is_steady else None


@canonical
def assume_condition(op: WhileOp, rewriter: Rewriter) -> None:
    """The condition is true wherever it is forwarded to the body."""
    test = op.condition_op
    for value, argument in zip(test.values, op.after.arguments):
        if value is test.condition and argument.users:
            argument.replace_all_uses_with(rewriter(arith.constant(True, i1)))


@canonical
def assume_comparison(op: WhileOp) -> None:
    """The body need not repeat the comparison that led there, or its opposite."""
    test: Value = op.condition_op.condition
    if not isinstance(test, arith.CmpIOp):
        return
    lhs, rhs = test.operands
    outcomes = {test.predicate: True, test.predicate.inverted: False}
    for value, argument in zip(op.condition_op.values, op.after.arguments):
        repeats: list[tuple[Value, Value]] = [(argument, rhs)] if value is lhs else []
        repeats += [(lhs, argument)] if value is rhs else []
        for user in dict.fromkeys(argument.users) if repeats else ():
            outcome = outcomes.get(user.predicate) if isinstance(user, arith.CmpIOp) else None
            if outcome is not None and user.operands in repeats:
                user.replace_with(arith.constant(outcome, i1))


@canonical
def align_forwarded_arguments(op: WhileOp) -> None:
    """A condition that forwards all arguments of its block does so in their order."""
    test, arguments = op.condition_op, op.before.arguments
    forwarded = list(test.values)
    if len(forwarded) != len(arguments) or forwarded == arguments:
        return
    if set(forwarded) != set(arguments):
        return
    old_arguments, old_results = list(op.after.arguments), op.results
    test.update(values=arguments)
    for old, new in zip((old_arguments, old_results), _forward_more(op, arguments)):
        by_source = dict[Value, Value](zip(arguments, new))
        for value, source in zip(old, forwarded):
            value.replace_all_uses_with(by_source[source])
    op.after.entry.erase_arguments(old_arguments)
    op.erase_results(old_results)
    op.attributes.clear()


def _forward_more(op: WhileOp, values: Sequence[Value]) -> tuple[Sequence[Value], Sequence[Value]]:
    """New arguments of the body, and new results, with the types of `values`."""
    types = types_of(values)
    return [op.after.entry.add_argument(type) for type in types], op.add_results(types)


@canonical
def sink_guarded_work(op: WhileOp) -> None:
    """What runs last before the test, and only if that will pass, belongs in the body."""
    test, body = op.condition_op, op.after.entry
    guard = test.prev_op
    if not isinstance(guard, IfOp) or guard.condition is not test.condition:
        return
    if not only_yields(guard.else_region):
        return
    region = guard.then_region
    needed: list[Value[Any]] = [
        value for value in region.captured_values() if value.defining_block is test.block
    ]
    for value, argument in zip(needed, _forward_more(op, needed)[0]):
        replace_in(users_within(value, region), value, argument)
    on_exit = yielded_by(guard.else_region) if guard.results else ()
    on_entry = dict(zip(guard.results, merge_into(body, region.entry, body.first_op)))
    for value, argument in zip(test.values, body.arguments):
        argument.replace_all_uses_with(on_entry.get(value, argument))
    guard.replace_with(on_exit)
    test.update(values=[*test.values, *needed])
    op.attributes.clear()
