"""What the interpreter makes of StableHLO and CHLO, in the cases that XLA cannot judge."""

import math
from importlib import import_module

import ml_dtypes
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pyir
from pyir.interpreter import CannotRun, UndefinedBehaviour, prepares, run
from pyir.interpreter.stablehlo import CheckFailed
from pyir.ir import Operation, Terminator

pytestmark = pytest.mark.filterwarnings("error")


def evaluate(body, inputs, outputs, *arguments, **options):
    """`body` takes %a, %b, %c and %d, and defines %r. Types are given without `tensor<>`."""
    inputs, outputs = ([f"tensor<{each}>" for each in side.split()] for side in (inputs, outputs))
    parameters = ", ".join(f"%{name}: {type}" for name, type in zip("abcd", inputs))
    results = ", ".join(outputs)
    body = body.replace("SIGNATURE", f": ({', '.join(inputs)}) -> ({results})")
    returned = ", ".join(f"%r#{position}" for position in range(len(outputs)))
    text = f"""func.func @main({parameters}) -> ({results}) {{
        {body}
        return {returned and f"{returned} : {results}"}
    }}"""
    found = run(pyir.parse(text), "main", *arguments, **options)
    return [x.tolist() for x in found] if len(outputs) > 1 else outputs and found.tolist()


def region(type, *lines, result=None):
    body, result = "\n".join(lines), result or type
    arguments = f"%x: tensor<{type}>, %y: tensor<{type}>"
    return f"({{^bb0({arguments}): {body} stablehlo.return %z : tensor<{result}>}})"


@pytest.mark.parametrize("dialect", ["stablehlo", "chlo", "sdy", "shape", "check"])
def test_every_op_has_a_rule(dialect):
    members = vars(import_module(f"pyir.dialects.{dialect}")).values()
    classes = [c for c in members if isinstance(c, type) and issubclass(c, Operation)]
    named = [c for c in classes if "name" in vars(c) and not issubclass(c, Terminator)]
    missing = {cls.name for cls in named if not prepares.find(object.__new__(cls))}
    assert named and missing <= {"sdy.mesh", "check.expect_serialized_eq"}


@pytest.mark.parametrize(
    ("op", "type", "a", "b", "expected"),
    [
        ("stablehlo.shift_right_arithmetic", "i4", [-8, 7, -8], [1, -1, 4], [-4, 0, -1]),
        ("stablehlo.shift_right_logical", "i4", [-8, -1, -1], [1, 3, -1], [4, 1, 0]),
        ("stablehlo.shift_right_arithmetic", "ui2", [2, 1], [1, 1], [3, 0]),
        ("stablehlo.power", "i8", [-1, -1, 2, 2, -128], [-3, -2, -1, 7, -1], [-1, 1, 0, -128, 0]),
        ("stablehlo.add", "i1", [True, True], [True, False], [True, True]),
        ("stablehlo.multiply", "f4E2M1FN", [1.5, 6], [1.5, 6], [2, 6]),
        ("chlo.mulhi", "i4", [-8, 7], [-8, -1], [4, -1]),
        ("chlo.next_after", "bf16", [1, 0], [2, -1], [1 + 2**-7, -(2.0**-133)]),
    ],
)
def test_unusual_element_types(op, type, a, b, expected):
    type = f"{len(a)}x{type}"
    assert evaluate(f'%r = "{op}"(%a, %b) SIGNATURE', f"{type} {type}", type, a, b) == expected


@pytest.mark.parametrize(("op", "sign"), [("maximum", 1), ("minimum", -1)])
def test_negative_zero_is_less_than_zero(op, sign):
    applied = f"%z = stablehlo.{op} %x, %y : tensor<f32>"
    numbers = (
        "<inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], index_vector_dim = 1>"
    )
    body = f"""%r = "stablehlo.scatter"(%a, %b, %c) {region("f32", applied)}
        {{scatter_dimension_numbers = #stablehlo.scatter{numbers}}} SIGNATURE"""
    found = evaluate(body, "2xf32 2xi32 2xf32", "2xf32", [0.0, -0.0], [0, 1], [-0.0, 0.0])
    assert [math.copysign(1, x) for x in found] == [sign, sign]


def test_scatter_drops_only_the_part_of_a_window_that_is_outside():
    numbers = "<update_window_dims = [1], scatter_dims_to_operand_dims = [0], index_vector_dim = 1>"
    twice = "%t = stablehlo.add %x, %x : tensor<i32>", "%z = stablehlo.add %t, %y : tensor<i32>"
    body = f"""%r = "stablehlo.scatter"(%a, %b, %c) {region("i32", *twice)}
        {{scatter_dimension_numbers = #stablehlo.scatter{numbers}}} SIGNATURE"""
    arguments = [0, 0, 0], [2, -1, 1], [[1, 2], [3, 4], [5, 6]]
    assert evaluate(body, "3xi32 3xi32 3x2xi32", "3xi32", *arguments) == [4, 5, 8]


@given(st.lists(st.integers(0, 99), max_size=40))
def test_sort_by_a_comparator_that_is_no_plain_key(values):
    comparator = region(
        "i32",
        "%p = stablehlo.remainder %x, %b : tensor<i32>",
        "%q = stablehlo.remainder %y, %b : tensor<i32>",
        "%z = stablehlo.compare GT, %p, %q : (tensor<i32>, tensor<i32>) -> tensor<i1>",
        result="i1",
    )
    body = f'%r = "stablehlo.sort"(%a) {comparator} : (tensor<?xi32>) -> tensor<?xi32>'
    found = evaluate(body, "?xi32 i32", "?xi32", np.array(values, "i4"), 7)
    assert found == sorted(values, key=lambda value: -(value % 7))


@given(st.lists(st.integers(0, 5), max_size=20), st.sampled_from(["NE", "LE", "EQ"]))
def test_sort_loses_nothing_whatever_the_comparator(values, direction):
    line = f"%z = stablehlo.compare {direction}, %x, %y : (tensor<i32>, tensor<i32>) -> tensor<i1>"
    body = f'%r = "stablehlo.sort"(%a) {region("i32", line, result="i1")} SIGNATURE'
    assert sorted(evaluate(body, "?xi32", "?xi32", np.array(values, "i4"))) == sorted(values)


FIRST_NONZERO = region(
    "i32",
    "%p = stablehlo.convert %x : (tensor<i32>) -> tensor<i1>",
    """%z = "stablehlo.if"(%p) ({stablehlo.return %x : tensor<i32>},
        {stablehlo.return %y : tensor<i32>}) : (tensor<i1>) -> tensor<i32>""",
)


@given(st.lists(st.sampled_from([0, 0, 0, 0, 0, 1, 2, 3]), min_size=70, max_size=70), st.data())
def test_a_body_with_control_flow_sees_the_elements_in_order(values, data):
    size = data.draw(st.integers(1, 70))
    expected = [next(filter(None, values[at : at + size]), 0) for at in range(71 - size)]
    settings = f"{{window_dimensions = array<i64: {size}>}}"
    body = f'%r = "stablehlo.reduce_window"(%a, %b) {FIRST_NONZERO} {settings} SIGNATURE'
    assert evaluate(body, "70xi32 i32", "?xi32", values, 0) == expected
    body = (
        f'%r = "stablehlo.reduce"(%a, %b) {FIRST_NONZERO} {{dimensions = array<i64: 0>}} SIGNATURE'
    )
    assert evaluate(body, "?xi32 i32", "i32", values[:size], 0) == expected[0]


def test_a_reduction_sums_in_the_type_of_its_body():
    adding = region("i32", "%z = stablehlo.add %x, %y : tensor<i32>")
    body = f'%r = "stablehlo.reduce"(%a, %b) {adding} {{dimensions = array<i64: 0>}} SIGNATURE'
    assert evaluate(body, "3xi8 i8", "i32", [100, 100, 100], 1) == 301


def test_large_integer_products_are_exact():
    for high in 100, 2**40:
        a = np.random.default_rng(0).integers(-high, high, (40, 40))
        found = evaluate("%r = stablehlo.dot %a, %b SIGNATURE", "40x40xi64 " * 2, "40x40xi64", a, a)
        assert found == (a @ a).tolist()


def test_quantized_tensors_compute_on_the_numbers_they_stand_for():
    halves, per_row = (
        "2x2x!quant.uniform<i8:f32,0.5:-3>",
        "2x2x!quant.uniform<u8:f32:0,{1.0,0.1:5}>",
    )
    stored, numbers = [[-1, 127], [-3, -4]], [[1, 65], [0, -0.5]]
    dequantize, quantize = (f"%r = stablehlo.uniform_{n}quantize %a SIGNATURE" for n in ("de", ""))
    assert evaluate(dequantize, halves, "2x2xf32", stored) == numbers
    assert evaluate(quantize, halves, per_row, stored) == [[1, 65], [5, 0]]
    add = "%r = stablehlo.add %a, %b SIGNATURE"
    assert evaluate(add, f"{halves} {halves}", halves, stored, stored) == [[1, 127], [-3, -5]]
    dot = "%r = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] SIGNATURE"
    weights = "2x2x!quant.uniform<i4:f32,0.25>"
    assert evaluate(dot, f"1x2xf32 {weights}", "1x2xf32", [[1, 2]], [[1, 2], [3, -8]]) == [
        [1.75, -3.5]
    ]


def test_batch_norm_grad_is_the_derivative_of_training():
    settings = "{epsilon = 0.01 : f32, feature_index = 1 : i64} SIGNATURE"
    x, gradient, direction = np.random.default_rng(0).normal(size=(3, 5, 2))
    scale, step = np.array([2.0, -1]), 1e-6

    def train(x):
        body = f'%r:3 = "stablehlo.batch_norm_training"(%a, %b, %c) {settings}'
        return evaluate(body, "5x2xf64 2xf64 2xf64", "5x2xf64 2xf64 2xf64", x, scale, [1, 3])

    output, mean, variance = train(x)
    np.testing.assert_allclose([mean, variance], [x.mean(0), x.var(0)])
    body = f"""%g = stablehlo.constant dense<{gradient.tolist()}> : tensor<5x2xf64>
        %r:3 = "stablehlo.batch_norm_grad"(%a, %b, %c, %d, %g) {settings.removesuffix("SIGNATURE")}
        : (tensor<5x2xf64>, tensor<2xf64>, tensor<2xf64>, tensor<2xf64>, tensor<5x2xf64>)
        -> (tensor<5x2xf64>, tensor<2xf64>, tensor<2xf64>)"""
    types = "5x2xf64 2xf64 2xf64 2xf64", "5x2xf64 2xf64 2xf64"
    of_x, of_scale, of_offset = evaluate(body, *types, x, scale, mean, variance)
    change = np.subtract(train(x + step * direction)[0], output) / step
    assert (of_x * direction).sum() == pytest.approx((change * gradient).sum(), rel=1e-4)
    np.testing.assert_allclose(of_scale, (gradient * np.subtract(output, [1, 3]) / scale).sum(0))
    np.testing.assert_allclose(of_offset, gradient.sum(0))


@pytest.mark.parametrize(
    ("body", "inputs", "output", "arguments", "expected"),
    [
        (
            "stablehlo.cholesky %a, lower = false",
            "2x2xf32",
            "2x2xf32",
            [[[4, 2], [9, 10]]],
            [[2, 1], [0, 3]],
        ),
        (
            'stablehlo.unary_einsum %a, config = "ab->b"',
            "2x2xi8",
            "2xi8",
            [[[1, 2], [3, 4]]],
            [4, 6],
        ),
        (
            '"stablehlo.torch_index_select"(%a, %b) {dim = 1, batch_dims = 1}',
            "2x2xi8 2xi32",
            "2xi8",
            [[[1, 2], [3, 4]], [1, 0]],
            [2, 3],
        ),
        (
            "stablehlo.set_dimension_size %a, %b, dim = 0",
            "3xi8 i32",
            "?xi8,#stablehlo.bounds<3>",
            [[1, 2, 3], 2],
            [1, 2],
        ),
        ("stablehlo.bitcast_convert %a", "ui8", "8xi1", [5], [1, 0, 1, 0, 0, 0, 0, 0]),
        (
            "chlo.broadcast_subtract %a, %b {broadcast_dimensions = array<i64: 0>}",
            "2xi8 2x2xi8",
            "*xi8",
            [[10, 20], [[1, 2], [3, 4]]],
            [[9, 8], [17, 16]],
        ),
        ('"chlo.constant_like"(%a) {value = 1.5 : f32}', "?xi8", "?xf32", [[1, 2]], [1.5, 1.5]),
        (
            '"stablehlo.collective_permute"(%a) '
            "{source_target_pairs = dense<[[0, 1]]> : tensor<1x2xi64>}",
            "1xi8",
            "1xi8",
            [[3]],
            [0],
        ),
        ("stablehlo.custom_call @Sharding(%a)", "1xi8", "1xi8", [[3]], [3]),
    ],
)
def test_ops_that_jax_does_not_make(body, inputs, output, arguments, expected):
    assert evaluate(f"%r = {body} SIGNATURE", inputs, output, *arguments) == expected


def test_scan_backwards():
    body = """%r:2 = chlo.scan(%a) inits (%b) dimension=0 attributes {is_reverse = true} {
      ^bb0(%x: tensor<i8>, %sum: tensor<i8>):
        %next = stablehlo.add %x, %sum : tensor<i8>
        stablehlo.return %sum, %next : tensor<i8>, tensor<i8>
    } SIGNATURE"""
    assert evaluate(body, "3xi8 i8", "3xi8 i8", [1, 2, 4], 10) == [[16, 14, 10], 17]


def test_ragged_dot_over_a_summed_dimension_with_batches():
    numbers = """#chlo.ragged_dot<lhs_batching_dimensions = [0], rhs_batching_dimensions = [0],
        lhs_contracting_dimensions = [1], rhs_contracting_dimensions = [1],
        lhs_ragged_dimensions = [1]>"""
    body = (
        f'%r = "chlo.ragged_dot"(%a, %b, %c) {{ragged_dot_dimension_numbers = {numbers}}} SIGNATURE'
    )
    arguments = [[1, 2, 4], [8, 16, 32]], np.ones((2, 3), int), [[1, 2], [2, 0]]
    assert evaluate(body, "2x3xi32 2x3xi32 2x2xi32", "2x2xi32", *arguments) == [[1, 24], [6, 0]]


def test_ragged_dot_over_rows():
    numbers = """#chlo.ragged_dot<lhs_contracting_dimensions = [1],
        rhs_contracting_dimensions = [2], lhs_ragged_dimensions = [0],
        rhs_group_dimensions = [1]>"""
    body = f'%r = "chlo.ragged_dot"(%a, %b, %c) {{ragged_dot_dimension_numbers = {numbers}}}'
    types = "4x1xi32 2x3x1xi32 3xi32", "4x2xi32"
    arguments = [[1], [2], [3], [4]], [[[1], [5], [10]], [[-1], [5], [100]]], [2, 0, 1]
    assert evaluate(body + " SIGNATURE", *types, *arguments) == [
        [1, -1],
        [2, -2],
        [30, 300],
        [0, 0],
    ]


def test_the_kernel_of_asin_and_acos():
    z, type = np.array([0.3 + 2j, -4 - 0.1j, 0.5, 3 + 1e-9j]), "4xcomplex<f64>"
    w = np.array(evaluate('%r = "chlo._asin_acos_kernel"(%a) SIGNATURE', type, type, z))
    asin = np.arctan2(z.real, w.real) + 1j * np.sign(z.imag) * w.imag
    np.testing.assert_allclose(asin, np.arcsin(z))


def test_rng_keeps_to_its_limits_and_repeats():
    body = "%r = stablehlo.rng %a, %b, %c, distribution = UNIFORM SIGNATURE"
    first, second = (evaluate(body, "bf16 bf16 1xi64", "?xbf16", 2, 3, [999]) for _ in range(2))
    assert first == second and min(first) == 2 and 2.9 < max(first) < 3


def test_error_functions_are_accurate_far_out():
    x = np.concatenate([np.linspace(-6, 26, 999), np.geomspace(1e-300, 1, 99)])
    for name in "erf", "erfc":
        found = evaluate(
            f"%r = chlo.{name} %a : tensor<?xf64> -> tensor<?xf64>", "?xf64", "?xf64", x
        )
        np.testing.assert_allclose(found, [*map(getattr(math, name), x)], 2e-14)


def loop_that_shifts(read_before, read_after):
    """Three times, writes the count over the first element, and adds the old one to a sum."""
    read = """%old = stablehlo.dynamic_slice %x, %c, sizes = [1]
        : (tensor<2xi8>, tensor<i8>) -> tensor<1xi8>"""
    return f"""%r:3 = stablehlo.while(%x = %a, %sum = %b, %i = %c)
        : tensor<2xi8>, tensor<1xi8>, tensor<i8>
    cond {{
      %more = stablehlo.compare LT, %i, %d : (tensor<i8>, tensor<i8>) -> tensor<i1>
      stablehlo.return %more : tensor<i1>
    }} do {{
      %one = stablehlo.constant dense<1> : tensor<i8>
      %next = stablehlo.add %i, %one : tensor<i8>
      %new = stablehlo.reshape %next : (tensor<i8>) -> tensor<1xi8>
      {read * read_before}
      %y = stablehlo.dynamic_update_slice %x, %new, %c
        : (tensor<2xi8>, tensor<1xi8>, tensor<i8>) -> tensor<2xi8>
      {read * read_after}
      %total = stablehlo.add %sum, %old : tensor<1xi8>
      stablehlo.return %y, %total, %next : tensor<2xi8>, tensor<1xi8>, tensor<i8>
    }}"""


@pytest.mark.parametrize("is_read_first", [True, False])
def test_updates_within_a_loop_leave_older_values_alone(is_read_first):
    x, body = np.array([50, 9], "i1"), loop_that_shifts(is_read_first, not is_read_first)
    assert evaluate(body, "2xi8 1xi8 i8 i8", "2xi8 1xi8 i8", x, [0], 0, 3) == [[3, 9], [53], 3]
    assert x.tolist() == [50, 9]


@pytest.mark.parametrize(
    ("body", "inputs", "arguments", "error", "message"),
    [
        ("stablehlo.add %a, %b", "?xi8 ?xi8", [[1], [1, 2]], UndefinedBehaviour, "same shape"),
        (
            "stablehlo.dynamic_reshape %a, %b",
            "?xi8 1xi32",
            [[1], [2]],
            UndefinedBehaviour,
            "arrange",
        ),
        ("stablehlo.dynamic_iota %a, dim = 0", "1xi32", [[-2]], UndefinedBehaviour, "-2"),
        ("stablehlo.custom_call @mine(%a)", "1xi8", [[1]], CannotRun, "@mine is not known"),
        ("stablehlo.custom_call @mhlo.topk(%a)", "1xi8", [[1]], CannotRun, "not a valid call"),
    ],
)
def test_errors_name_the_op(body, inputs, arguments, error, message):
    with pytest.raises(error, match=message) as raised:
        evaluate(f"%r = {body} SIGNATURE", inputs, "?xi8", *arguments)
    assert raised.value.op.name == body.split()[0]


def test_the_hook_stands_in_for_an_unknown_custom_call():
    def hook(op, name, operands):
        return [operands[0] + len(name)]

    body = "%r = stablehlo.custom_call @mine(%a) SIGNATURE"
    assert evaluate(body, "1xi8", "1xi8", [1], external=hook) == [6]


def ulps(x, count, dtype):
    return (np.array(x, dtype).view(f"u{np.dtype(dtype).itemsize}") + count).view(dtype)


@pytest.mark.parametrize(("type", "dtype"), [("f64", "f8"), ("bf16", ml_dtypes.bfloat16)])
def test_expect_close_counts_units_in_the_last_place(type, dtype):
    def check(a, b):
        body = "stablehlo.custom_call @check.expect_close(%a, %b) SIGNATURE"
        evaluate(body, f"?x{type} ?x{type}", "", np.array(a, dtype), np.array(b, dtype))

    check(
        [np.nan, np.inf, 1, ulps(0.0, 1, dtype)],
        [-np.nan, np.inf, ulps(1, 3, dtype), ulps(-0.0, 2, dtype)],
    )
    largest = ml_dtypes.finfo(dtype).max
    for a, b in (1, ulps(1, 4, dtype)), (largest, np.inf), (largest, -largest), (np.nan, 0):
        with pytest.raises(CheckFailed, match=r"element \[1\]"):
            check([5, a], [5, b])


def test_a_type_without_zero_takes_its_least_value_for_one():
    least = 2.0**-127
    convert = "%r = stablehlo.convert %a SIGNATURE"
    assert evaluate(convert, "2xi16", "2xf8E8M0FNU", [0, 8]) == [least, 8]
    assert evaluate(convert, "2xf64", "2xf8E8M0FNU", [0, 1e-300]) == [least, least]
    assert np.isnan(evaluate(convert, "3xf32", "3xf8E8M0FNU", [-0.0, -4, np.nan])).all()
    square = "%r = stablehlo.multiply %a, %a : tensor<2xf8E8M0FNU>"
    assert evaluate(square, "2xf8E8M0FNU", "2xf8E8M0FNU", [least, 4]) == [least, 16]
