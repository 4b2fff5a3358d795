import shutil
import subprocess
from pathlib import Path

import pytest

import pyir
from pyir.dialects import linalg, tensor
from pyir.dialects.builtin import DYNAMIC, AffineMap, MemRefType, TensorType, f32, i8, i32
from pyir.ir import Block, DiagnosticError, EffectKind
from pyir.printer import PrintOptions, print_op
from pyir.rewrite import canonical


def tensors(*shapes, element=f32):
    return Block([TensorType(element, shape) for shape in shapes]).arguments


def test_a_matmul_describes_its_loops():
    a, b, c = tensors([2, DYNAMIC], [DYNAMIC, 5], [2, 5])
    op = linalg.MatmulOp.of([a, b], [c])
    assert op.result.type is c.type
    assert op.indexing_maps[1] is AffineMap.of(lambda i, j, k: (k, j))
    assert [each.name for each in op.iterator_types] == ["PARALLEL", "PARALLEL", "REDUCTION"]
    assert op.static_loop_ranges == [2, 5, DYNAMIC]
    *static, depth = op.loop_ranges()
    assert static == [2, 5]
    assert isinstance(depth, tensor.DimOp)
    assert (depth.source, depth.dimension) == (a, 1)


def test_the_body_converts_as_the_cast_says():
    op = linalg.MatmulOp.of(
        tensors([2, 2], [2, 2], element=i8),
        tensors([2, 2], element=i32),
        cast=linalg.TypeFn.CAST_UNSIGNED,
    )
    names = [each.name.partition(".")[2] for each in op.body.ops]
    assert names == ["extui", "extui", "muli", "addi", "yield"]


def test_copies_take_other_operands_or_the_generic_form():
    source, target, small, other = tensors([2, 3, 4], [3, 4, 2], [1, 2, 3], [2, 3, 1])
    op = linalg.TransposeOp.of([source], [target], permutation=[1, 2, 0])
    tile, generic = op.with_operands([small], [other]), op.generalized()
    tile.verify()
    generic.verify()
    assert (tile.result.type, op.result.type) == (other.type, target.type)
    assert generic.indexing_maps[0] is AffineMap.of(lambda i, j, k: (k, i, j))


def test_an_output_is_read_only_if_the_body_uses_it():
    x, v, total = Block([f32, MemRefType(f32, [4]), MemRefType(f32, [])]).arguments
    fill, dot = linalg.FillOp.of([x], [v]), linalg.DotOp.of([v, v], [total])
    assert fill.effects() == [(EffectKind.WRITE, v)]
    assert dot.effects()[2:] == [(EffectKind.READ, total), (EffectKind.WRITE, total)]
    assert not fill.is_speculatable()
    assert linalg.FillOp.of([x], tensors([4])).is_speculatable()


def test_trying_a_rewrite_leaves_no_stray_uses():
    module = pyir.parse("""
        func.func @f(%m: memref<4xf32>, %x: f32) {
          %vague = memref.cast %m : memref<4xf32> to memref<?xf32>
          linalg.map outs(%vague : memref<?xf32>) (%old: f32) { linalg.yield %x : f32 }
          return
        }""")
    canonical.apply(module)
    [last] = module.walk(linalg.YieldOp)
    assert list(last.values[0].users) == [last]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("linalg.fill ins(%n : i8) outs(%v : memref<4xf32>)", "cannot fill"),
        ("linalg.copy ins(%v : memref<4xf32>) outs(%w : memref<5xf32>)", "whose size is 5"),
        ("linalg.copy ins(%t : tensor<4xf32>) outs(%v : memref<4xf32>)", "not both"),
        ("linalg.copy ins(%t : tensor<4xf32>) outs(%t : tensor<4xf32>)", "result type"),
        (
            "linalg.transpose ins(%v : memref<4xf32>) outs(%v : memref<4xf32>) permutation = [1]",
            "permut",
        ),
        ("linalg.map outs(%v : memref<4xf32>) (%x: f32) { linalg.yield %n : i8 }", "must yield"),
        ("%0 = linalg.index 0 : index", "linalg op as its parent"),
    ],
)
def test_broken_ops_are_refused_where_they_stand(line, message):
    head = "func.func @f(%v: memref<4xf32>, %w: memref<5xf32>, %t: tensor<4xf32>, %n: i8) {"
    with pytest.raises(DiagnosticError, match=f":2:.*error: .*{message}"):
        pyir.parse(f"{head}\n{line}\nreturn\n}}")


def test_a_missing_operand_is_reported_where_the_op_ends():
    text = "func.func @f(%v: memref<4xf32>) {\nlinalg.copy ins(%v : memref<4xf32>)\nreturn\n}"
    with pytest.raises(DiagnosticError, match=r":3:1: error: .*needs 1 `ins` and 1 `outs`"):
        pyir.parse(text)


@pytest.mark.skipif(not shutil.which("mlir-opt-22"), reason="needs mlir-opt-22")
@pytest.mark.parametrize("generic", [False, True])
@pytest.mark.parametrize("dialect", ["memref", "tensor", "linalg"])
def test_syntax_is_that_of_mlir_opt(dialect, generic):
    path = Path(__file__).parent / "filecheck" / dialect / "syntax.mlir"
    command = ["mlir-opt-22", path, *["--mlir-print-op-generic"] * generic]
    expected = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    module = pyir.parse(path.read_text(), keep_names=False)
    assert print_op(module, PrintOptions(generic=generic)) == expected.strip()
