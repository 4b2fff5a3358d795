"""One declaration gives an op its constructor, verifier, parser and printer."""

from __future__ import annotations

from collections.abc import Sequence
from enum import Enum, Flag, auto
from typing import Annotated

import pytest

import pyir
from pyir import (
    EMPTY,
    INFERRED,
    KW_ONLY,
    Argument,
    Attribute,
    Block,
    EffectKind,
    Op,
    Operation,
    Region,
    Result,
    SingleBlock,
    T,
    Terminator,
    Type,
    Value,
    VerifyError,
    field,
    isa,
    result,
)
from pyir.dialects.builtin import (
    I32,
    Directive,
    ElemT,
    EnumAttr,
    Float32Type,
    FloatLike,
    FloatT,
    IndexType,
    IntegerType,
    MemRefType,
    TensorType,
    Unit,
    enum_syntax,
    f32,
    i32,
    index,
)


@enum_syntax("demo.mode")
class Mode(Flag):
    NONE = 0
    READ = 1
    WRITE = 2
    SYNC = 4
    ALL = 7


class Side(Enum):
    LEFT = auto()
    RIGHT = auto()


class Window(Attribute, name="demo.window"):
    _: KW_ONLY
    sizes: Sequence[int]
    side: Side = Side.LEFT
    scale: float = 1.0


class BoxType(Type, name="demo.box"):
    content: Type
    label: str = ""


class AddOp(Op[FloatT], name="demo.add"):
    lhs: Value[FloatT]
    rhs: Value[FloatT]
    mode: Mode = Mode.NONE
    count: I32 | None = None

    assembly_format = "$lhs `,` $rhs (`mode` `` $mode^)? attr-dict `:` type($result)"


class LoadOp(Op[ElemT], name="demo.load"):
    source: Annotated[Value[MemRefType[ElemT]], EffectKind.READ]
    indices: Sequence[Value[IndexType]]
    mask: Value | None = None
    window: Window | None = None
    eager: Unit = False

    assembly_format = """$source `[` $indices `]`
        oilist(`mask` $mask `:` type($mask) | `window` $window | `eager` $eager)
        attr-dict `:` type($source)"""


class SplitOp(Operation, name="demo.split"):
    input: Value[T]
    low: Result[T] = result()
    high: Result[T] = result()

    assembly_format = "$input attr-dict `:` type($input)"


class Doubled(Directive):
    def parse(self, parser):
        return parser.integer() // 2

    def spell(self, printer, value):
        return str(value * 2)


class WrapOp(Op[BoxType], name="demo.wrap"):
    input: Value
    depth: int
    type: BoxType = INFERRED

    assembly_format = (
        "$input custom<Doubled>($depth) attr-dict `:` functional-type(operands, results)"
    )

    def infer_type(self):
        return BoxType(self.input.type)


class EndOp(Terminator, name="demo.end"):
    assembly_format = "attr-dict"


class ScopeOp(SingleBlock, name="demo.scope"):
    body: Region = EMPTY
    result_types: Sequence[IntegerType] = ()

    assembly_format = "(`->` type(results)^)? $body attr-dict"
    implicit_terminator = EndOp


class JumpOp(Terminator, name="demo.jump"):
    passed: Sequence[Sequence[Value]] = field(segments="sizes")
    targets: Sequence[Block] = field(passes="passed")

    assembly_format = "$targets `with` $passed `:` type($passed) attr-dict"


def function(body):
    return f"func.func @f(%a: f32, %m: memref<4xf32>, %i: index) {{\n{body}\nreturn\n}}"


@pytest.mark.parametrize(
    "line",
    [
        "%x = demo.add %a, %a : f32",
        "%x = demo.add %a, %a mode<read, sync> {count = 3 : i32, note} : f32",
        "%x = demo.add %a, %a mode<all> : f32",
        "%x = demo.load %m[%i] : memref<4xf32>",
        "%x = demo.load %m[%i] mask %a : f32 window <sizes = [1, 2], side = right> : memref<4xf32>",
        "%x = demo.load %m[] eager : memref<4xf32>",
        "%x, %y = demo.split %a : f32",
        "%x = demo.wrap %a 14 : (f32) -> !demo.box<f32>",
        '%x:2 = demo.scope -> i32, i8 {\n    } {w = !demo.box<i1, "a">}',
        "demo.jump ^p, ^q with (%a), () : (f32), ()\n  ^p(%v: f32):  // pred: ^bb0\n"
        "    return\n  ^q:  // pred: ^bb0",
    ],
)
def test_custom_and_generic_forms_round_trip(line):
    module = pyir.parse(function(line), keep_names=True)
    assert line in str(module)
    generic = pyir.print_op(module, pyir.PrintOptions(generic=True))
    assert pyir.parse(generic).is_equivalent(module)


def test_a_remembered_stretch_does_not_hide_what_follows_it():
    lines = ["%x = demo.add %a, %a\n : f32", "%y = demo.add %a, %a\n mode<read> : f32"] * 2
    body = "\n".join(line.replace(" =", f"{n} =") for n, line in enumerate(lines))
    assert [op.mode for op in pyir.parse(function(body)).walk(AddOp)] == [Mode.NONE, Mode.READ] * 2


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("demo.add %a %a : f32", "2:12: error: expected ','"),
        ("demo.add %a, %i : f32", "2:14: error: use of value '%i' expects different type"),
        ("demo.add %i, %i : index", "operand 'lhs' must be FloatType or"),
        ("demo.add %a, %a mode<wirte> : f32", "expected one of: none, read"),
        ("demo.add %a, %a {count = 1} : f32", "attribute 'count' must be a number of type i32"),
        ("demo.load %m[] eager eager : memref<4xf32>", "may appear only once"),
        ("demo.load %m[] window <side = left> : memref<4xf32>", "expected parameter 'sizes'"),
        ("demo.wrap %a 2 : (f32) -> !demo.box<i1>", "the inferred type is '!demo.box<f32>'"),
        ("demo.wrap %a 2 : (f32, f32) -> i1", "expected 1 operands, but found 2"),
        ("%x = demo.split %a : f32", "defines 2 results but was provided 1"),
        ("demo.scope -> f32 {}", "result 'results' must be IntegerType"),
        ('"demo.wrap"(%a) : (f32) -> i1', "requires attribute 'depth'"),
        ('"demo.add"(%a) : (f32) -> f32', "expected 2 operands, but found 1"),
        ("demo.ad %a, %a : f32", "did you mean 'demo.add'"),
        ("demo.jump ^b, ^b with () : ()\n^b:", "needs one group of 'passed' for each of 'targets'"),
        ("demo.jump ^b with (%a) : (f32)\n^b:", "passes 1 operands to successor #0"),
    ],
)
def test_bad_text_gets_a_located_error(line, message):
    with pytest.raises(pyir.DiagnosticError) as caught:
        pyir.parse(function(line))
    assert message in str(caught.value) and ":2:" in str(caught.value)


def test_constructors_infer_types_and_take_plain_values():
    x, memory = Argument(f32), Argument(MemRefType(i32, [4]))
    assert AddOp(x, AddOp(x, x)).type is f32
    assert WrapOp(x, 1).type is BoxType(f32)
    assert SplitOp(x).high.type is f32
    load = LoadOp(memory, [Argument(index)], window=Window(sizes=[2]))
    assert load.type is i32 and load.window.sizes == (2,)
    assert load.effects() == [pyir.Effect(EffectKind.READ, memory)]


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda x: AddOp(x, x, Side.LEFT), "mode of 'demo.add' must be Mode"),
        (lambda x: AddOp(x, x, count=2**40), "a 32-bit integer"),
        (lambda x: AddOp(x, 1.0), "operand 'rhs' must be a value"),
        (lambda x: AddOp(x, Argument(TensorType(f32, [1]))), "same type for 'lhs' and 'rhs'"),
        (lambda x: WrapOp(x, "deep"), "depth of 'demo.wrap' must be int"),
        (lambda x: Window(sizes=[1.5]), "sizes of demo.window must be Sequence"),
    ],
)
def test_wrong_python_values_get_a_clear_error(build, message):
    with pytest.raises(VerifyError, match=message):
        build(Argument(f32)).verify()


def test_attributes_are_interned_exactly():
    assert Window(sizes=[1]) is Window(sizes=(1,), side=Side.LEFT)
    assert Window(sizes=[], scale=0.0) is not Window(sizes=[], scale=-0.0)
    assert pyir.parse_attribute("#demo.mode<write>") is EnumAttr(Mode.WRITE)
    assert isa(EnumAttr(Mode.WRITE), EnumAttr[Mode]) and not isa(EnumAttr(Mode.ALL), EnumAttr[Side])


def test_annotations_are_run_time_constraints():
    memref = MemRefType(f32, [2])
    assert isa(memref, MemRefType[Float32Type]) and not isa(memref, MemRefType[IntegerType])
    assert isa(TensorType(f32, [2]), FloatLike) and not isa(memref, FloatLike)


def test_mistakes_in_a_declaration_are_explained():
    with pytest.raises(TypeError, match="every op has 'location'"):

        class Clash(Operation, name="demo.clash"):
            location: int

    class Forgetful(Operation, name="demo.forgetful"):
        input: Value
        assembly_format = "$inptu attr-dict"

    with pytest.raises(TypeError, match="Forgetful: there is no field 'inptu'"):
        pyir.parse(function("demo.forgetful %a"))


def test_a_number_survives_its_attribute_or_is_refused():
    infinite = Window(sizes=[], scale=float("inf"))
    assert pyir.parse_attribute(str(infinite)) is infinite
    with pytest.raises(VerifyError, match="does not fit"):
        str(Window(sizes=[2**70]))


def test_file_metadata_is_not_taken_for_a_dictionary_or_a_body():
    module = pyir.parse('func.func private @f()\n{-# external_resources: { t: { k: "v" } } #-}')
    pyir.run_pipeline(module, "strip-debuginfo")
    assert 'k: "v"' in str(module)
