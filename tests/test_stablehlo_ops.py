"""Building StableHLO from Python, and one use of every op in `data/stablehlo`."""

from pathlib import Path

import pytest

import pyir
from pyir.dialects import chlo, stablehlo
from pyir.dialects.builtin import DYNAMIC, DenseElementsAttr, TensorType, f32, i1, i8, i32
from pyir.dialects.quant import UniformQuantizedType
from pyir.dialects.stablehlo import (
    AddOp,
    Bounds,
    ConstantOp,
    ConvDimensions,
    ConvolutionOp,
    DotDimensions,
    DotGeneralOp,
    GatherDimensions,
    Precision,
    ReduceOp,
)
from pyir.ir import INFERRED, Block, VerifyError, registry

PROGRAMS = sorted((Path(__file__).parent / "data" / "stablehlo").glob("*.mlir"))
MATMUL = DotDimensions(lhs_contracting=[1], rhs_contracting=[0])


def values(*types):
    return Block([pyir.parse_type(f"tensor<{type}>") for type in types]).arguments


@pytest.mark.parametrize("path", PROGRAMS, ids=lambda path: path.stem)
def test_both_forms_read_back(path):
    module = pyir.load(path)
    generic = pyir.print_op(module, pyir.PrintOptions(generic=True))
    assert str(module) == str(pyir.parse(generic)) == path.read_text().strip()


def test_the_programs_use_every_op():
    used = {op.name for path in PROGRAMS for op in pyir.load(path).walk()}
    declared = {name for name in registry.operations if name.startswith(("stablehlo.", "chlo."))}
    assert declared <= used
    assert sum(name.startswith("stablehlo.") for name in declared) == 117


@pytest.mark.parametrize("path", PROGRAMS, ids=lambda path: path.stem)
def test_constructors_infer_what_the_programs_say(path):
    for op in pyir.load(path).walk():
        given = op.__fields__.get(op.schema.type_field)
        if given and given.default is INFERRED:
            fields = {
                f.name: getattr(op, f.name) for f in (*op.schema.operands, *op.schema.properties)
            }
            for field in op.schema.regions:
                held = getattr(op, field.name)
                fields[field.name] = (
                    [r.clone() for r in held] if isinstance(held, tuple) else held.clone()
                )
            inferred = type(op)(**fields).result_types
            assert len(inferred) == len(op.results), op
            assert all(map(op.accepts_type, inferred, op.result_types)), op


def test_dot_general():
    op = DotGeneralOp(*values("2x3xf32", "3x5xf32"), MATMUL, precision=[Precision.HIGH] * 2)
    assert op.type is TensorType(f32, [2, 5])
    assert op.precision == (Precision.HIGH, Precision.HIGH)
    wider = DotGeneralOp(*values("2x3xi8", "3x5xi8"), MATMUL, type=TensorType(i32, [2, 5]))
    wider.verify()


def test_convolution_takes_nested_lists():
    layouts = pyir.parse_attribute("#stablehlo.conv<[b, 0, f]x[0, i, o]->[b, 0, f]>")
    assert isinstance(layouts, ConvDimensions)
    assert (layouts.input_feature, layouts.kernel_spatial) == (2, (0,))
    image, kernel = values("1x9x4xf32", "3x4x6xf32")
    op = ConvolutionOp(image, kernel, layouts, padding=[[1, 2]], window_strides=[2])
    assert op.type is TensorType(f32, [1, 5, 6])
    assert op.padding == ((1, 2),)
    with pytest.raises(VerifyError, match=r"padding.* must be a list of integer pairs"):
        ConvolutionOp(image, kernel, layouts, padding=[[1, 2, 3]])


def test_wrong_kinds_of_attribute_are_named():
    operands = values("2x3xf32", "3x5xf32")
    with pytest.raises(VerifyError, match=r"dimension_numbers of .* must be DotDimensions"):
        DotGeneralOp(*operands, GatherDimensions())
    with pytest.raises(VerifyError, match=r"precision.* must be Sequence.Precision."):
        DotGeneralOp(*operands, MATMUL, precision=Precision.HIGH)
    with pytest.raises(VerifyError, match=r"precision.* must be Sequence.Precision."):
        DotGeneralOp(*operands, MATMUL, precision=[chlo.Precision.HIGH]).verify()


def test_reduce_applying():
    op = ReduceOp.applying(AddOp, *values("2x3xf32", "f32"), [1])
    op.verify()
    assert op.outputs[0].type is TensorType(f32, [2])
    assert isinstance(op.applied_op, AddOp)


def test_inference_keeps_bounds():
    bounded, fixed, scalar = values("?x4xf32, #stablehlo.bounds<5, ?>", "3x4xf32", "f32")

    def bounded_by(bound, width):
        return TensorType(f32, [DYNAMIC, width], Bounds([bound, DYNAMIC]))

    assert AddOp(bounded, fixed).type is fixed.type
    assert stablehlo.ConcatenateOp([bounded, fixed], 0).type is bounded_by(8, 4)
    assert stablehlo.PadOp(bounded, scalar, [1, 0], [0, 1], [1, 0]).type is bounded_by(10, 5)
    compared = stablehlo.CompareOp(bounded, bounded, stablehlo.ComparisonDirection.LT)
    assert compared.type is bounded.type.with_element_type(i1)


def test_quantized_constants_and_transposes():
    element = UniformQuantizedType(i8, f32, [0.5, 2.0], axis=0)
    stored = DenseElementsAttr([[1, 2, 3], [4, 5, 6]], TensorType(i8, [2, 3]))
    constant = ConstantOp(stored, type=TensorType(element, [2, 3]))
    constant.verify()
    assert stablehlo.TransposeOp(constant, [1, 0]).type.element_type is element.replace(axis=1)


def test_dynamic_shapes_and_promises_prevent_speculation():
    fixed, dynamic, indices = values("4xf32", "?xf32", "2x1xi32")
    assert AddOp(fixed, fixed).is_speculatable()
    assert not AddOp(fixed, dynamic).is_speculatable()
    numbers = GatherDimensions(collapsed_slice_dims=[0], start_index_map=[0], index_vector_dim=1)
    gather = stablehlo.GatherOp(fixed, indices, numbers, [1])
    assert gather.is_speculatable()
    gather.update(indices_are_sorted=True)
    assert not gather.is_speculatable()
