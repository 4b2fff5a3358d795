"""Building and reading builtin types and attributes from Python."""

import gc
import weakref

import pytest

from pyir import Type, VerifyError, isa, parse_attribute, parse_type
from pyir.dialects.builtin import (
    DYNAMIC,
    ArrayAttr,
    BoolLike,
    ComplexType,
    DenseArrayAttr,
    DenseElementsAttr,
    DenseResourceAttr,
    DenseStringsAttr,
    DictionaryAttr,
    DistinctAttr,
    FloatAttr,
    FloatLike,
    IntegerAttr,
    IntegerType,
    IntLike,
    MemRefElement,
    MemRefType,
    OpaqueType,
    Resource,
    Signedness,
    TensorType,
    TupleType,
    UnitAttr,
    UnrankedTensorType,
    ValueSemantics,
    VectorElement,
    VectorType,
    element_type_of,
    f16,
    f32,
    i1,
    i8,
    i32,
    index,
)

ui8 = IntegerType(8, Signedness.UNSIGNED)


@pytest.mark.parametrize(
    ("given", "type", "held"),
    [(255, i8, -1), (128, i8, -128), (-1, ui8, 255), (-1, i1, 1), (2**64 + 3, index, 3)],
)
def test_integers_wrap_to_their_type(given, type, held):
    assert IntegerAttr(given, type).value == held
    assert IntegerAttr(given, type) is IntegerAttr(held, type)


def test_floats_round_and_are_told_apart_by_their_bits():
    assert FloatAttr(0.1, f16).value.bits == 0x2E66
    assert FloatAttr(0.0, f32) is not FloatAttr(-0.0, f32)
    assert parse_attribute("0x7FC00001 : f32") is parse_attribute("0x7FC00001 : f32")
    assert parse_attribute("0x7FC00001 : f32") is not parse_attribute("0x7FC00002 : f32")


def test_numbers_refuse_types_of_the_other_kind():
    with pytest.raises(VerifyError, match="integer or index type"):
        IntegerAttr(1, f32)
    with pytest.raises(VerifyError, match="float type"):
        FloatAttr(1.0, i32)


def test_a_dictionary_is_sorted_and_reads_like_a_mapping():
    dictionary = DictionaryAttr({"b": i32, "a": UnitAttr()})
    assert dictionary is DictionaryAttr([("a", UnitAttr()), ("b", i32)])
    assert list(dictionary) == ["a", "b"]
    assert dict(dictionary) == {"a": UnitAttr(), "b": i32}
    assert "c" not in dictionary
    with pytest.raises(KeyError):
        dictionary["c"]


def test_empty_containers_are_not_mistaken_for_absent_ones():
    assert ArrayAttr() and DictionaryAttr() and DenseArrayAttr([], i32)


def test_each_distinct_attribute_is_new():
    assert DistinctAttr(UnitAttr()) is not DistinctAttr(UnitAttr())


def test_shapes():
    tensor = TensorType(f32, [2, DYNAMIC], UnitAttr())
    assert (tensor.rank, tensor.has_static_shape, tensor.dynamic_count) == (2, False, 1)
    assert str(tensor.with_element_type(i1)) == "tensor<2x?xi1, unit>"
    assert tensor.with_shape([2, 3]).element_count == 6
    assert UnrankedTensorType(f32).with_shape([4]) is TensorType(f32, [4])
    assert element_type_of(tensor) is element_type_of(f32) is f32
    with pytest.raises(VerifyError, match="no rank"):
        _ = UnrankedTensorType(f32).rank


@pytest.mark.parametrize(
    ("type", "constraint", "holds"),
    [
        ("tensor<*xf32>", FloatLike, True),
        ("memref<2xf32>", FloatLike, False),
        ("vector<2xindex>", IntLike, True),
        ("ui8", IntLike, False),
        ("tensor<2xi1>", BoolLike, True),
        ("i2", BoolLike, False),
    ],
)
def test_constraints(type, constraint, holds):
    assert isa(parse_type(type), constraint) is holds


def test_a_user_container_joins_value_semantics():
    class TileType(ValueSemantics, name="tiles.tile"): ...

    tile = TileType(f32, [4, 4])
    assert isa(tile, FloatLike)
    assert tile.with_element_type(i1) is TileType(i1, [4, 4])
    assert DenseElementsAttr(1.0, tile).splat_value == 1.0


def test_element_traits_are_open():
    class Lane(VectorElement, name="lanes.lane"): ...

    class Handle(Type, name="lanes.handle"): ...

    assert VectorType(Lane(), [2]).element_type is Lane()
    assert TensorType(Handle(), [2]).element_type is Handle()
    with pytest.raises(VerifyError, match=r"MemRefElement\.attach\(Handle\)"):
        MemRefType(Handle(), [2])
    MemRefElement.attach(Handle)
    assert MemRefType(Handle(), [2]).element_type is Handle()
    with pytest.raises(VerifyError, match="TensorElement"):
        TensorType(TupleType(), [2])


@pytest.mark.parametrize(
    ("memref", "expected"),
    [
        ("memref<2x3x4xf32>", ((12, 4, 1), 0)),
        ("memref<2x?x4xf32>", ((None, 4, 1), 0)),
        ("memref<2xf32, strided<[?], offset: 3>>", ((None,), 3)),
        ("memref<2x3xf32, affine_map<(i, j)[s] -> (i * 8 + j * s + 5)>>", ((8, None), 5)),
        ("memref<2x3xf32, affine_map<(i, j) -> (j, i)>>", None),
        ("memref<8xf32, affine_map<(i) -> (i mod 4)>>", None),
    ],
)
def test_strides(memref, expected):
    assert parse_type(memref).strides_and_offset() == expected


def test_a_strided_layout_as_a_map():
    expected = parse_attribute("affine_map<(i, j)[a, b] -> (a + i * b + j * 2)>")
    assert parse_attribute("strided<[?, 2], offset: ?>").affine_map() is expected


def test_dense_elements_build_from_any_form():
    type = TensorType(i8, [2, 2])
    dense = DenseElementsAttr([[1, 2], [3, 255]], type)
    assert dense is DenseElementsAttr([1, 2, 3, -1], type)
    assert dense is DenseElementsAttr(b"\x01\x02\x03\xff", type)
    assert (len(dense), list(dense), dense[-1], dense[1, 0]) == (4, [1, 2, 3, -1], -1, 3)
    assert dense.reshape([4, 1]).tolist() == [[1], [2], [3], [-1]]
    with pytest.raises(IndexError):
        dense[0, 2]


@pytest.mark.parametrize("values", [[1, 2, 3], [[1, 2], [3]], [[1, 2, 3, 4]], b"\0\0"])
def test_dense_elements_must_fit_their_type(values):
    with pytest.raises(VerifyError):
        DenseElementsAttr(values, TensorType(i8, [2, 2]))


def test_a_splat_stays_one_element():
    huge = DenseElementsAttr(1.5, TensorType(f32, [10**6, 10**6]))
    assert (len(huge.data), huge[999_999, 5], huge.splat_value) == (4, 1.5, 1.5)
    assert DenseElementsAttr([7, 7, 7], TensorType(i32, [3])).is_splat
    assert not DenseElementsAttr([0.0, -0.0], TensorType(f32, [2])).is_splat


def test_complex_elements_are_pairs():
    type = TensorType(ComplexType(f32), [2])
    assert list(DenseElementsAttr([1 + 2j, (3.0, 4.0)], type)) == [(1.0, 2.0), (3.0, 4.0)]
    assert DenseElementsAttr((1.0, 2.0), type).splat_value == (1.0, 2.0)


def test_other_elements_convert_to_dense():
    sparse = parse_attribute("sparse<[[0, 1], [1, 0]], [5, 6]> : tensor<2x2xi8>")
    assert sparse.to_dense().tolist() == [[0, 5], [6, 0]]
    blob = DenseResourceAttr(Resource("weights", b"\1\2"), TensorType(i8, [2]))
    assert list(blob.to_dense()) == [1, 2]
    assert DenseStringsAttr(["a", "a"], TensorType(OpaqueType("text", "s"), [2])).is_splat


def test_dense_arrays_read_as_sequences():
    array = DenseArrayAttr([1, -2, 3], i32)
    assert (array.values, array[-2], len(array)) == ((1, -2, 3), -2, 3)


def test_dropped_weights_are_freed():
    weights = weakref.ref(parse_attribute("dense<[11, 12, 13]> : tensor<3xi32>"))
    gc.collect()
    assert weights() is None
