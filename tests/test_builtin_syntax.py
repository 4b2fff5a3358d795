"""Reading and printing builtin types and attributes."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import pyir
from pyir import Attribute, DiagnosticError, PrintOptions, Source, Type
from pyir.dialects import builtin as b
from pyir.ir.limits import MAX_NESTING
from pyir.parser.attributes import AttributeParser
from pyir.parser.cursor import Cursor


def read(text):
    return pyir.parse_attribute(text, allow_unregistered=True)


def module(attribute, before="", after=""):
    text = f"{before}module attributes {{x.a = {attribute}}} {{}}{after}"
    return pyir.parse(text, allow_unregistered=True)


names = st.binary(max_size=6).map(lambda data: data.decode(errors="surrogateescape"))
integer_types = st.just(b.index) | st.builds(
    b.IntegerType, st.sampled_from([1, 3, 8, 24, 64, 130]), st.sampled_from(b.Signedness)
)
float_types = st.sampled_from([cls() for cls in b.FLOAT_TYPES.values()])
number_types = integer_types | float_types
shapes = st.lists(st.integers(b.DYNAMIC, 4), max_size=3)
types = st.recursive(
    number_types
    | st.builds(b.TensorType, number_types, shapes)
    | st.builds(b.MemRefType, number_types, shapes)
    | st.builds(b.UnrankedTensorType, number_types),
    lambda inner: (
        st.builds(b.TupleType, st.lists(inner, max_size=3))
        | st.builds(b.FunctionType, st.lists(inner, max_size=2), st.lists(inner, max_size=2))
    ),
    max_leaves=5,
)
bits = st.integers(0, 2**130)


@st.composite
def dense_elements(draw):
    part = draw(number_types)
    number = bits.map(part.format.from_bits) if isinstance(part, b.FloatType) else bits
    is_complex = part is not b.index and draw(st.booleans())
    shape = draw(st.lists(st.integers(0, 3), max_size=3) | st.just([101]))
    type = b.TensorType(b.ComplexType(part) if is_complex else part, shape)
    some = draw(
        st.lists(st.tuples(number, number) if is_complex else number, min_size=1, max_size=4)
    )
    return b.DenseElementsAttr([some[i % len(some)] for i in range(type.element_count)], type)


attributes = st.recursive(
    types
    | st.builds(b.IntegerAttr, bits, integer_types)
    | st.builds(lambda n, type: b.FloatAttr(type.format.from_bits(n), type), bits, float_types)
    | st.builds(b.StringAttr, names)
    | st.builds(pyir.SymbolRefAttr, names, st.lists(names, max_size=2)),
    lambda inner: (
        st.builds(b.ArrayAttr, st.lists(inner, max_size=3))
        | st.builds(b.DictionaryAttr, st.dictionaries(names.filter(bool), inner, max_size=3))
    ),
    max_leaves=6,
)


@given(attributes)
def test_attributes_read_back(attribute):
    assert read(str(attribute)) is attribute


@given(dense_elements())
def test_dense_elements_read_back(dense):
    assert read(str(dense)) is dense


@given(attributes, st.data())
def test_damaged_text_is_read_or_refused(attribute, data):
    text = str(attribute)
    at = data.draw(st.integers(0, len(text) - 1))
    damaged = text[:at] + data.draw(st.sampled_from(["", *'<>[](),:"x-.?0#!é'])) + text[at + 1 :]
    try:
        found = read(damaged)
    except DiagnosticError as error:
        assert error.diagnostics[0].position is not None
    else:
        assert read(str(found)) is found


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("256 : i8", "out of range"),
        ("128 : si8", "out of range"),
        ("-1 : ui8", "out of range"),
        ("1 : f32", "decimal integer literal"),
        ("1.0 : i32", "floating point value not valid"),
        ("0x10000 : f16", "out of range"),
        ("i16777216", "limited to"),
        ("f8E4M3FNx2xi32", "unknown float type"),
        ('"\\q"', "unknown escape"),
        ('"open', "to end the string"),
        ("{a, a}", "duplicate key 'a'"),
        ("[1,]", "expected attribute value"),
        ("tensor<2x>", "expected type"),
        ("vector<0xf32>", "positive sizes"),
        ("complex<index>", "invalid element type"),
        ("memref<2xf32, strided<[1, 1]>>", "number of strides"),
        ("memref<2xf32, [1]>", "memory space"),
        ("array<i4: 1>", "multiple of 8"),
        ("array<i1: 1>", "'true' or 'false'"),
        ("dense<[1, 2]> : tensor<3xi8>", "does not match type"),
        ("dense<[[1], [2, 3]]> : tensor<2x1xi8>", "uneven"),
        ("dense<[[1] 2]> : tensor<1x1xi8>", "uneven"),
        ("dense<[[1] 2, [3]]> : tensor<2x1xi8>", "expected ','"),
        ("dense<[1_0, 2]> : tensor<2xi8>", "expected a number"),
        ("dense<[.5, 2.0]> : tensor<2xf32>", "expected a number"),
        ("dense<[1, 2.0]> : tensor<2xf32>", "decimal integer literal"),
        ("dense<1> : tensor<?xi8>", "static shape"),
        ("dense<1.0> : tensor<2xcomplex<f32>>", "pairs"),
        ('dense<"0x010"> : tensor<2xi8>', "hex digits"),
        ("sparse<[[2]], [1]> : tensor<2xi8>", "not contained"),
        ("affine_map<(i) -> (j)>", "undeclared identifier 'j'"),
        ("affine_map<(i, j) -> (i * j)>", "non-affine"),
        ("affine_map<(i, i) -> ()>", "redefinition"),
        ("[distinct[0]<1>, distinct[0]<2>]", "another attribute"),
        ("#nowhere", "undefined symbol alias"),
        ("#a.b<(]>", "unbalanced"),
    ],
)
def test_refusals(text, message):
    with pytest.raises(DiagnosticError) as caught:
        read(text)
    assert message in caught.value.message


@pytest.mark.parametrize(
    ("text", "line"),
    [("[1,\n\n]", 1), ("dense<[1,\n2,\n300]> : tensor<3xi8>", 3), ('\n"open', 2)],
)
def test_errors_name_the_line_at_fault(text, line):
    with pytest.raises(DiagnosticError) as caught:
        read(text)
    assert caught.value.diagnostics[0].position.line == line


@pytest.mark.parametrize("digits", ["05", "010001"])
def test_both_hex_layouts_of_i1(digits):
    assert list(read(f'dense<"0x{digits}"> : tensor<3xi1>')) == [1, 0, 1]


@pytest.mark.parametrize(
    "spellings",
    [
        ["1", "1 : i8", "1.5", "1.5e+3", "1 : i8", "1"],
        ["@a", "@a::@b", "@a ::@b", "@a"],
        ["!x.y", "!x.y<a>", "!x.y-z", "!x.y"],
        ["#x.y<a>", "#x.y<a> : i8", "#x.y<a>\n: i16"],
        ["i1", "i16", "(i1) -> i1", "(i1) -> i16", "(i1) -> tuple<i1>"],
    ],
)
def test_a_remembered_spelling_never_cuts_a_longer_one_short(spellings):
    parser = AttributeParser(Source(", ".join(spellings)), allow_unregistered=True)
    assert parser.comma_separated(parser.attribute) == [read(text) for text in spellings]


def test_a_given_type_replaces_the_suffix():
    parser = AttributeParser(Source("7 7 dense<7> : f32"))
    assert parser.attribute(b.i8) is b.IntegerAttr(7, b.i8)
    assert parser.attribute(b.i32) is b.IntegerAttr(7, b.i32)
    assert parser.attribute(b.TensorType(b.i8, [2])).tolist() == [7, 7]
    assert parser.peek(":")


def test_affine_expressions_of_values():
    parser = AttributeParser(Source("[%i + symbol(%n), %j#1 * 2, %i]"))
    map, operands = parser.affine_map_of_values(lambda name, offset: name)
    assert map is read("affine_map<(i, j)[n] -> (i + n, j * 2, i)>")
    assert operands == ["%i", "%j#1", "%n"]


def test_tokens():
    cursor = Cursor(Source('total to -> -0x10 // note\n "a // b" @"x y" (1, 2)'))
    assert not cursor.accept("to")
    assert (cursor.keyword(), cursor.accept("to")) == ("total", True)
    assert (cursor.accept("-"), cursor.accept("->")) == (False, True)
    assert (cursor.integer(), cursor.string(), cursor.symbol_name()) == (-16, "a // b", "x y")
    assert cursor.delimited("(", ")", cursor.integer) == [1, 2]


class Box(Type, name="boxes.box"):
    content: Type


class Label(Attribute, name="boxes.label"):
    content: Attribute

    def alias_name(self):
        return "label"


@pytest.mark.parametrize(("open", "close"), ["[]", ("tuple<", ">"), ("!boxes.box<", ">")])
def test_nesting_works_up_to_the_limit(open, close):
    text = open * MAX_NESTING + "i8" + close * MAX_NESTING
    assert str(read(text)) == text
    with pytest.raises(DiagnosticError, match="levels deep"):
        read(open + text + close)


def test_nesting_without_brackets_is_limited_too():
    chain = "".join(f"#a{i + 1} = [#a{i}]\n" for i in range(2 * MAX_NESTING))
    with pytest.raises(DiagnosticError, match="levels deep"):
        module("unit", before=f"#a0 = []\n{chain}")
    with pytest.raises(DiagnosticError, match="levels deep"):
        read(f"affine_map<(i, j) -> ({'i + j + ' * MAX_NESTING}1)>")


def test_dialect_mistakes_get_a_suggestion():
    with pytest.raises(DiagnosticError, match=r"did you mean 'boxes\.box'"):
        read("!boxes.bx<i8>")
    with pytest.raises(DiagnosticError, match="did you mean 'boxes'"):
        pyir.parse_type("!boxs.box<i8>")


def test_shared_aliases_print_once_each():
    doubling = "".join(f"#a{i + 1} = #boxes.label<[#a{i}, #a{i}]>\n" for i in range(50))
    text = str(module("#a50", before=f"#a0 = unit\n{doubling}"))
    assert text.count("\n") == 51
    assert "#label49 = #boxes.label<[#label48, #label48]>" in text


def test_an_opaque_body_may_hold_any_character():
    assert "#x.y<\0\x01u0\x02é>" in str(module("#x.y<\0\x01u0\x02é>"))


def test_resources_that_share_a_name_keep_their_own_data():
    type = b.TensorType(b.i8, [1])
    blobs = [b.DenseResourceAttr(b.Resource("w", data), type) for data in (b"\1", b"\2")]
    original = module("unit")
    original.attributes["x.a"] = b.ArrayAttr(blobs)
    copies = pyir.parse(str(original)).attributes["x.a"]
    assert [list(copy.to_dense()) for copy in copies] == [[1], [2]]


def test_large_constants_are_hex_or_elided():
    large = module(f"dense<{list(range(3000))}> : tensor<3000xi32>")
    assert 'dense<"0x0000000001000000' in str(large)
    assert pyir.parse(str(large)).attributes["x.a"] is large.attributes["x.a"]
    elided = pyir.print_op(large, PrintOptions(elide_elements_above=10))
    assert "dense_resource<__elided__> : tensor<3000xi32>" in elided


class Zero(b.TypedAttr, name="boxes.zero"):
    type: Type

    @classmethod
    def parse(cls, parser):
        return cls(parser.suffix_type)

    def spell(self, printer):
        return ""


def test_a_typed_dialect_attribute_takes_the_type_after_it():
    assert read("#boxes.zero : i8") is read("#boxes<zero> : i8") is Zero(b.i8)
    assert str(Zero(b.i8)) == "#boxes.zero : i8"


def test_sparse_indices_that_are_all_equal_read_back():
    attribute = pyir.parse_attribute("sparse<[[0, 0], [0, 0]], [1, 2]> : tensor<2x2xi8>")
    assert pyir.parse_attribute(str(attribute)) is attribute
