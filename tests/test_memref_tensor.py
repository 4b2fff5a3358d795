import itertools
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

import pyir
from pyir.dialects import func, memref, tensor
from pyir.dialects.builtin import (
    DYNAMIC,
    FunctionType,
    MemRefElement,
    MemRefType,
    StridedLayoutAttr,
    TensorType,
    f32,
    index,
)
from pyir.dialects.common.indexing import join_mixed, split_mixed
from pyir.ir import Block, DiagnosticError, EffectKind, Type
from pyir.rewrite import canonical

shapes = st.lists(st.integers(1, 4), min_size=1, max_size=4)


def values(*types):
    return Block(types).arguments


def addresses(type):
    strides, offset = type.strides_and_offset()
    points = itertools.product(*map(range, type.shape))
    return [offset + sum(i * stride for i, stride in zip(point, strides)) for point in points]


@st.composite
def groupings(draw, rank):
    cuts = sorted(draw(st.sets(st.integers(1, rank))) | {0, rank})
    return [list(range(start, end)) for start, end in itertools.pairwise(cuts)]


def test_mixed_lists_split_and_join():
    [i] = values(index)
    assert split_mixed([4, i, 0]) == ([i], [4, None, 0])
    assert join_mixed([i], [4, None, 0]) == [4, i, 0]


def test_builders_infer_types_from_plain_values():
    m, t, i = values(MemRefType(f32, [8, 8]), TensorType(f32, [8, 8]), index)
    view = memref.SubViewOp.of(m, offsets=[i, 0], sizes=[1, i], strides=[1, 2], dropped=[0])
    assert str(view.type) == "memref<?xf32, strided<[2], offset: ?>>"
    assert (view.offsets, view.sizes, view.strides, view.dropped) == ([i, 0], [1, i], [1, 2], [0])
    part = tensor.ExtractSliceOp.of(t, [0, i], [i, 4])
    assert part.type is TensorType(f32, [DYNAMIC, 4])
    assert tensor.InsertSliceOp.of(part, t, *part.window).type is t.type
    assert memref.AllocOp.of(f32, [i, 3]).sizes == [i, 3]
    assert tensor.PadOp.of(t, [1, i], [2, 0], *values(f32)).type is TensorType(f32, [11, DYNAMIC])
    assert tensor.ConcatOp(1, [t, t]).type is TensorType(f32, [8, 16])


@given(shapes, st.data())
def test_a_subview_addresses_the_elements_of_its_window(shape, data):
    [m] = values(MemRefType(f32, shape))
    ranges = [
        range(data.draw(st.integers(0, size - 1)), size, data.draw(st.integers(1, 3)))
        for size in shape
    ]
    offsets, sizes, steps = zip(*[(each.start, len(each), each.step) for each in ranges])
    dropped = [i for i, size in enumerate(sizes) if size == 1 and data.draw(st.booleans())]
    view = memref.SubViewOp.of(m, offsets, sizes, steps, dropped=dropped)
    view.verify()
    address = dict(zip(itertools.product(*map(range, shape)), addresses(m.type)))
    assert addresses(view.type) == [address[point] for point in itertools.product(*ranges)]


@given(shapes, st.integers(1, 3), st.data())
def test_reshaping_a_memref_moves_no_element(shape, step, data):
    groups = data.draw(groupings(len(shape)))
    strides = [step * math.prod(shape[i + 1 :]) for i in range(len(shape))]
    [m] = values(MemRefType(f32, shape, StridedLayoutAttr(strides, 5)))
    collapsed = memref.CollapseShapeOp(m, groups)
    expanded = memref.ExpandShapeOp.of(collapsed, groups, shape)
    assert addresses(collapsed.type) == addresses(expanded.type) == addresses(m.type)


@given(shapes, st.booleans(), st.data())
def test_reshapes_compose_into_valid_ir(shape, on_memrefs, data):
    dialect, container = (memref, MemRefType) if on_memrefs else (tensor, TensorType)
    first, second, third = (data.draw(groupings(len(shape))) for _ in range(3))
    source_type = container(f32, [math.prod(shape[i] for i in group) for group in first])
    function = func.FuncOp("f", FunctionType([source_type], []))
    block = function.add_entry_block()
    value = dialect.ExpandShapeOp.of(block.arguments[0], first, shape)
    value = dialect.ExpandShapeOp.of(dialect.CollapseShapeOp(value, second), second, shape)
    value = dialect.CollapseShapeOp(value, third)
    block.append(func.ReturnOp([value]))
    function.update(function_type=FunctionType([source_type], [value.type]))
    canonical.apply(function)
    function.verify()
    assert len(block.ops) <= 3


def test_effects_and_speculation():
    module = pyir.parse("""
        func.func @f(%m: memref<?xf32>, %i: index) {
          %c0 = arith.constant 0 : index
          %known = memref.dim %m, %c0 : memref<?xf32>
          %unknown = memref.dim %m, %i : memref<?xf32>
          %grown = memref.realloc %m : memref<?xf32> to memref<9xf32>
          return
        }""")
    assert [op.is_speculatable() for op in module.walk(memref.DimOp)] == [True, False]
    [grown] = module.walk(memref.ReallocOp)
    assert list(grown.effects()) == [(EffectKind.FREE, grown.source), (EffectKind.ALLOCATE, grown)]


def test_elements_need_not_be_numbers():
    class HandleType(MemRefElement, name="buffers_test.handle"): ...

    handle: Type = HandleType()
    m, x = values(MemRefType(handle, []), handle)
    assert memref.LoadOp(m).type is handle
    memref.StoreOp(x, m).verify()
    tensor.SplatOp.of(x, [2]).verify()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("%0 = memref.alloc() : memref<?xf32>", "one size for each '\\?'"),
        ("%0 = memref.alloc() {alignment = 3} : memref<f32>", "power of two"),
        ("%0 = memref.load %m[%i] : memref<4x6xf32>", "needs 2 indices"),
        ("%0 = memref.cast %m : memref<4x6xf32> to memref<5x6xf32>", "cast incompatible"),
        ("%0 = memref.get_global @nowhere : memref<f32>", "valid global"),
        ("%0 = memref.atomic_rmw addi %x, %m[%i, %i] : (f32, memref<4x6xf32>) -> f32", "addi"),
        (
            "%0 = memref.subview %m[0, 0] [2, 2] [1, 1] : memref<4x6xf32> to memref<2x2xf32>",
            "layout",
        ),
        (
            "%0 = memref.collapse_shape %m [[1, 0]] : memref<4x6xf32> into memref<24xf32>",
            "in order",
        ),
        (
            "%0 = memref.transpose %m (i, j) -> (i, i) : memref<4x6xf32> to memref<4x4xf32>",
            "permut",
        ),
        ('%0 = "memref.dim"(%m, %x) : (memref<4x6xf32>, f32) -> index', "IndexType"),
        (
            "%0 = tensor.extract_slice %t[3] [2] [1] : tensor<4xf32> to tensor<2xf32>",
            "out-of-bounds",
        ),
        ("%0 = tensor.extract_slice %t[0] [2] [1] : tensor<4xf32> to tensor<f32>", "fewer 1s"),
        ("%0 = tensor.collapse_shape %t [] : tensor<4xf32> into tensor<f32>", "rank 0"),
        ("%0 = tensor.from_elements %x : tensor<2xf32>", "needs 2 elements"),
        ("%0 = tensor.bitcast %t : tensor<4xf32> to tensor<4xi8>", "cast incompatible"),
        ("%0 = tensor.generate { ^bb0(%k: index): } : tensor<2xf32>", "tensor.yield"),
    ],
)
def test_broken_ops_are_refused_where_they_stand(line, message):
    head = "func.func @f(%m: memref<4x6xf32>, %t: tensor<4xf32>, %i: index, %x: f32) {"
    with pytest.raises(DiagnosticError, match=f":2:.*error: .*{message}"):
        pyir.parse(f"{head}\n{line}\nreturn\n}}")
