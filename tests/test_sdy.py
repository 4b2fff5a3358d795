import pytest

import pyir
from pyir.dialects import sdy

T = "tensor<8x6xf32>"


def program(body="", sharding='<@m, [{"x"}, {}]>'):
    return f"""sdy.mesh @m = <["x"=2, "y"=4]>
    func.func @f(%a: {T} {{sdy.sharding = #sdy.sharding{sharding}}}) {{
      {body}
      return
    }}"""


def manual(inputs='[{"x"}, {}]', local="tensor<4x6xf32>", axes='"x"', body=""):
    return f"""sdy.manual_computation(%a) in_shardings=[<@m, {inputs}>] out_shardings=[]
        manual_axes={{{axes}}} (%b: {local}) {{ {body}
        sdy.return }} : ({T}) -> ()"""


def collective(head, dimensions, rest=""):
    return f"%0 = sdy.{head} %a out_sharding=<@m, {dimensions}{rest}> : {T}"


def ruled(rule):
    return f"%0 = stablehlo.abs %a {{sdy.sharding_rule = #sdy.op_sharding_rule<{rule}>}} : {T}"


@pytest.mark.parametrize(
    ("sharding", "message"),
    [
        ("<@none, [{}, {}]>", "unknown mesh @none"),
        ("<@m, [{}]>", "sharding of rank 2"),
        ('<@m, [{"z"}, {}]>', 'unknown axis name "z"'),
        ('<@m, [{"y"}, {"y":(1)2}]>', "use an axis twice"),
        ('<@m, [{"y":(1)2, "y":(2)2}, {}]>', "written as one"),
        ('<@m, [{"y":(1)3}, {}]>', "not a proper part"),
        ('<@m, [{}, {}], replicated={"y", "x"}>', "order of the mesh"),
        ("<@m, [{}p1, {}]>", "has a priority"),
        ('<@m, [{?, "x"}, {}]>', "after all axes"),
        ('<mesh<["x"=2], device_ids=[1, 2]>, [{}, {}]>', "in any order"),
        ('<mesh<["x"=2, "x"=2]>, [{}, {}]>', "distinct names"),
    ],
)
def test_bad_shardings(sharding, message):
    with pytest.raises(pyir.DiagnosticError, match=message):
        pyir.parse(program(sharding=sharding))


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (manual(local=T), r"body to take \(tensor<4x6xf32>\)"),
        (manual('[{"y", "x"}, {}]'), "before free axes"),
        (manual('[{}, {"y"}]', axes='"y"'), "divide dimension 1"),
        (manual(body='%c = sdy.reshard %b <@m, [{"x"}, {}]> : tensor<4x6xf32>'), "manual here"),
        (collective('all_gather [{"y"}, {}]', "[{}, {}]"), "its axes do not give"),
        (collective('all_slice [{"y"}, {}]', '[{"y", "x"}, {}]'), "its axes do not give"),
        (collective('all_to_all [{"x"}: 0->0]', '[{"x"}, {}]'), "dimension twice"),
        (collective('all_reduce {"x"}', '[{"x"}, {}]'), "in use"),
        (collective("collective_permute", '[{"y"}, {}]'), "as many parts"),
        (collective('sharded_to_unreduced [{"x"}, {}]', "[{}, {}]"), "unreduced ones"),
        (ruled("([i, j])->([i, j]) {i=8, j=6, k=1}"), "unused factor"),
        (ruled("([i, j])->([i, j]) {i=8, j=6} reduction={j}"), "cannot be in a result"),
        (f"%0 = stablehlo.abs %a {{sdy.sharding = 1}} : {T}", "sharding_per_value"),
        (f"%0 = sdy.propagation_barrier %a allowed_direction=BOTH : {T}", "both directions"),
    ],
)
def test_bad_ops(body, message):
    with pytest.raises(pyir.DiagnosticError, match=message):
        pyir.parse(program(body))


def test_meshes_agree_in_size():
    with pytest.raises(pyir.DiagnosticError, match="must have 8 devices"):
        pyir.parse(program() + 'sdy.mesh @n = <["x"=2]>')


def test_building_and_reading_shardings():
    module = pyir.parse(program(manual()))
    argument = module.lookup("f").arguments[0]
    rows = [sdy.DimensionSharding([sdy.AxisRef("x")]), sdy.DimensionSharding()]
    sharding = sdy.TensorSharding(pyir.SymbolRefAttr("m"), rows)
    assert sdy.sharding_of(argument) is sharding
    assert next(module.walk(sdy.ManualComputationOp)).in_shardings == (sharding,)
    assert sdy.sharding_of(sdy.ReshardOp(argument, sharding)) is sharding
