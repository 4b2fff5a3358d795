"""Canonicalization keeps every bit that StableHLO's reference interpreter computes."""

from math import prod

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

pytest.importorskip("jax")

import numpy as np
from jax.interpreters.mlir import make_ir_context
from jaxlib.mlir import ir
from jaxlib.mlir.dialects.stablehlo import eval_module

import pyir
from pyir.dialects import func
from pyir.dialects import stablehlo as hlo
from pyir.dialects.builtin import DenseElementsAttr, FunctionType, ModuleOp, TensorType, f32, i32
from pyir.interop.numpy import to_numpy

CONTEXT = make_ir_context()
ELEMENTS = st.sampled_from(["i1", "i4", "ui8", "i32", "f16", "bf16", "f32"]).map(pyir.parse_type)
NUMBERS = [0, 1, -1, 2, -7, 100, -(2**31)]
FLOATS = [*NUMBERS, -0.0, 0.5, -2.5, 0.1, float("inf"), float("nan")]
UNARY = [hlo.AbsOp, hlo.NegOp, hlo.NotOp, hlo.SignOp, hlo.SqrtOp, hlo.RoundOp, hlo.FloorOp]
BINARY = [
    hlo.AddOp, hlo.SubtractOp, hlo.MulOp, hlo.DivOp, hlo.RemOp, hlo.MinOp, hlo.MaxOp, hlo.AndOp,
    hlo.OrOp, hlo.XorOp,
]  # fmt: skip


def interpret(module, argument):
    with CONTEXT:
        (result,) = eval_module(ir.Module.parse(str(module)), [ir.Attribute.parse(str(argument))])
        elements = to_numpy(pyir.parse_attribute(str(result))).astype(float)
    return elements.shape, [str(element) for element in elements.flat]


def assert_kept(argument, build):
    main = func.FuncOp("main", FunctionType([argument.type]))
    block = main.add_entry_block()
    try:
        result = build(block.arguments[0])
        block.append(func.ReturnOp([result]))
        main.update(function_type=FunctionType([argument.type], [result.type]))
        (module := ModuleOp.of([main])).verify()
    except pyir.VerifyError:
        assume(False)
    expected = interpret(module, argument)
    pyir.run_pipeline(module, "canonicalize")
    assert interpret(module, argument) == expected, module


@settings(max_examples=300)
@given(st.data(), ELEMENTS, st.booleans())
def test_elementwise_ops(data, element, all_constant):
    def elements(numbers):
        values = data.draw(st.sampled_from([1, 4]).flatmap(lambda n: st.tuples(*[numbers] * n)))
        return DenseElementsAttr(values, TensorType(element, [4]))

    def build(argument):
        kind = data.draw(st.sampled_from([*UNARY, *BINARY, hlo.CompareOp, hlo.ConvertOp, None]))
        x, y, z = (
            hlo.ConstantOp(elements(numbers))
            if all_constant or data.draw(st.booleans())
            else argument
            for _ in range(3)
        )
        if kind in (hlo.DivOp, hlo.RemOp) and not is_float:  # The interpreter would crash.
            assume(y is not argument and 0 not in y.value)
        if kind is hlo.CompareOp:
            return kind(x, y, data.draw(st.sampled_from(hlo.ComparisonDirection)), order)
        if kind is hlo.ConvertOp:
            return kind.to(x, data.draw(ELEMENTS))
        return hlo.ClampOp(x, y, z) if kind is None else kind(x) if kind in UNARY else kind(x, y)

    is_float, is_signed = hasattr(element, "format"), str(element) in ("i4", "i32")
    order = hlo.ComparisonType["FLOAT" if is_float else "SIGNED" if is_signed else "UNSIGNED"]
    numbers = st.sampled_from(FLOATS if is_float else NUMBERS)
    assert_kept(elements(numbers), build)


def moved(draw, x):
    shape, rank = list(x.type.shape), x.type.rank
    small, order = st.integers(0, 2), draw(st.permutations(range(rank)))
    corner = [hlo.ConstantOp(DenseElementsAttr(draw(small), TensorType(i32, ()))) for _ in shape]
    sizes = [draw(st.integers(min(size, 1), size)) for size in shape]
    match draw(st.integers(0, 8)):
        case 0:
            return hlo.TransposeOp(x, order)
        case 1:
            return hlo.ReshapeOp.to(x, [shape[axis] for axis in order])
        case 2:
            return hlo.ReverseOp(x, order[: draw(small)])
        case 3:
            axes = draw(st.permutations(range(rank + draw(st.integers(0, rank < 4)))))
            grown = dict(zip(axes, [*shape, draw(small) + 1]))
            type = TensorType(f32, [grown[axis] for axis in sorted(axes)])
            return hlo.BroadcastInDimOp(x, axes[:rank], type)
        case 4:
            starts = [draw(st.integers(0, size)) // 2 for size in sizes]
            return hlo.SliceOp(x, starts, sizes, [draw(small) or 1 for _ in shape])
        case 5:
            return hlo.ConcatenateOp([x, hlo.NegOp(x), x][: draw(small) + 1], order[0])
        case 6:
            return hlo.DynamicSliceOp(x, corner, sizes)
        case 7:
            return hlo.DynamicUpdateSliceOp(
                x, hlo.DynamicSliceOp(hlo.NegOp(x), corner, sizes), corner
            )
        case _:
            filler = hlo.ConstantOp(DenseElementsAttr(9, TensorType(f32, ())))
            return hlo.PadOp(x, filler, *[[draw(small) // 2 for _ in shape] for _ in range(3)])


@settings(max_examples=150)
@given(st.data(), st.lists(st.sampled_from([1, 1, 2, 2, 3]), min_size=1, max_size=3), st.booleans())
def test_chains_of_movement(data, shape, is_constant):
    def build(argument):
        value = hlo.ConstantOp(elements) if is_constant else argument
        for _ in range(3):
            value = moved(data.draw, value)
        return value

    elements = DenseElementsAttr(range(prod(shape)), TensorType(f32, shape))
    assert_kept(elements, build)


def test_a_large_shared_constant_is_not_copied():
    text = f"""func.func @main() -> (tensor<999xi32>, tensor<999xi32>) {{
      %c = stablehlo.constant dense<{np.arange(999).tolist()}> : tensor<999xi32>
      %0 = stablehlo.negate %c : tensor<999xi32>
      %1 = stablehlo.not %0 : tensor<999xi32>
      return %RESULT, %1 : tensor<999xi32>, tensor<999xi32>
    }}"""
    for result, remaining in (("c", 1), ("1", 0)):
        pyir.run_pipeline(module := pyir.parse(text.replace("RESULT", result)), "canonicalize")
        assert len(list(module.walk(hlo.NegOp))) == remaining
        assert len(list(module.walk(hlo.ConstantOp))) == 1
