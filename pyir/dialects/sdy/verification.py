"""The `sdy.*` attributes that ops of any dialect may carry."""

from __future__ import annotations

from pyir.dialects.builtin import expect_kind
from pyir.ir import Attribute, Operation, Type, checks_attributes, checks_value_attributes, require

from .ops import check_outside_manual_axes, sharding_of
from .rules import OpShardingRule, PropagationEdges
from .shardings import TensorSharding, TensorShardingPerValue, layouts


@checks_attributes("sdy")
def check_attribute(op: Operation, name: str, value: Attribute) -> None:
    if name == "sdy.sharding":
        kind = "a #sdy.sharding_per_value in 'sdy.sharding'"
        shardings = expect_kind(value, TensorShardingPerValue, kind).shardings
        found = layouts(op, shardings, op.result_types)
        meshes = {layout.mesh.axes for layout in found if layout.mesh.axes}
        require(len(meshes) < 2, "needs all its shardings on one mesh")
        for layout in found:
            check_outside_manual_axes(op, layout)
    elif name == "sdy.sharding_rule":
        kind = "a #sdy.op_sharding_rule in 'sdy.sharding_rule'"
        expect_kind(value, OpShardingRule, kind).check_op(op)
    elif name == "sdy.propagation_edges":
        edges = expect_kind(value, PropagationEdges, "a #sdy.propagation_edges")
        stated = filter(None, map(sharding_of, (*op.operands, *op.results)))
        edges.check_op(op, [sharding.resolve_mesh(op) for sharding in stated])


@checks_value_attributes("sdy")
def check_value_attribute(function: Operation, name: str, value: Attribute, type: Type) -> None:
    if name == "sdy.sharding":
        expect_kind(value, TensorSharding, "a #sdy.sharding in 'sdy.sharding'").layout(
            function, type
        )
