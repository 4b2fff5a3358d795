import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import pyir

pytest.importorskip("numpy")
from pyir.checking import compare
from pyir.tools.run import main

needs_mlir_opt = pytest.mark.skipif(not shutil.which("mlir-opt-22"), reason="needs mlir-opt-22")


def function(signature, body, prelude=""):
    return f"{prelude}\nfunc.func @f{signature} {{\n{body.replace(';', chr(10))}\n}}\n"


def compared(before, after, **settings):
    old, new = (
        pyir.parse(each, allow_unregistered=True, keep_names=True) for each in (before, after)
    )
    return compare(old, new, **{"effort": 200_000} | settings)


def topic(before, after, **settings):
    """What differs, or None if the second passes."""
    comparison = compared(before, after, **settings)
    assert not comparison.gaps
    return None if comparison else comparison.differences[0].mismatch.topic


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(before, after, *flags):
        Path("a.mlir").write_text(before)
        Path("b.mlir").write_text(after)
        monkeypatch.setattr(sys, "argv", ["pyir-run", "a.mlir", "--compare", "b.mlir", *flags])
        return main(), *capsys.readouterr()

    return run


MISCOMPILED = {
    "index to i8 and back": function(
        "(%x: index) -> index",
        "%n = arith.index_cast %x : index to i8; %w = arith.index_cast %n : i8 to index;"
        "return %w : index",
    ),
    "merged offsets keep nsw": function(
        "(%x: i8) -> i8",
        "%a = arith.constant 100 : i8; %b = arith.constant 80 : i8;"
        "%s = arith.addi %x, %a overflow<nsw> : i8; %t = arith.addi %s, %b overflow<nsw> : i8;"
        "return %t : i8",
    ),
    "atan2 of zeros": function(
        "() -> f32", "%z = arith.constant 0.0 : f32; %r = math.atan2 %z, %z : f32; return %r : f32"
    ),
}


@needs_mlir_opt
@pytest.mark.parametrize("source", MISCOMPILED.values(), ids=MISCOMPILED)
def test_catches_what_mlir_opt_gets_wrong_and_pyir_does_not(run, source):
    theirs = subprocess.check_output(["mlir-opt-22", "--canonicalize"], input=source, text=True)
    status, _, errors = run(source, theirs)
    assert status == 1 and "@f behaves differently: the result differs" in errors
    pyir.run_pipeline(ours := pyir.parse(source), "canonicalize")
    assert run(source, str(ours))[0] == 0


def needle(type, value):
    """Two functions that differ on one input."""
    test = "cmpf oeq" if type.startswith("f") else "cmpi eq"
    return (
        function(f"(%x: {type}) -> i1", "%no = arith.constant false; return %no : i1"),
        function(
            f"(%x: {type}) -> i1", f"{value}; %r = arith.{test}, %x, %k : {type}; return %r : i1"
        ),
    )


@pytest.mark.parametrize(
    ("type", "value", "found"),
    [
        ("i64", "%k = arith.constant 123456789 : i64", "123456789"),
        ("f32", "%k = arith.constant 1234.5 : f32", "1234.5"),
        ("i32", "%a = arith.constant 70001 : i32; %b = arith.constant 513 : i32;"
                "%k = arith.subi %a, %b : i32", "69488"),
        ("i12", "%a = arith.constant 37 : i12; %b = arith.muli %a, %a : i12;"
                "%k = arith.muli %a, %b : i12", "1501"),
    ],
)  # fmt: skip
def test_finds_the_one_input_that_differs(type, value, found):
    (difference,) = compared(*needle(type, value)).differences
    assert difference.inputs == [f"%x = {found}"]


def test_tries_every_input_of_a_small_function(run):
    source = function("(%x: i4, %y: i3, %z: tensor<2xi1>) -> i4", "return %x : i4")
    assert run(source, source) == (0, "@f: no difference on 512 inputs (all were tried)\n", "")


def test_prints_the_inputs_and_both_results(run):
    status, output, errors = run(*needle("i32", "%k = arith.constant 99 : i32"))
    assert (status, output) == (1, "")
    assert errors.startswith("a.mlir:2:1: error: @f behaves differently")
    assert errors.endswith("note: inputs: %x = 99\nnote: a.mlir: false\nnote: b.mlir: true\n")


def binary(op, type="i32", flags=""):
    body = f"%r = arith.{op} %x, %y {flags} : {type}; return %r : {type}"
    return function(f"(%x: {type}, %y: {type}) -> {type}", body)


@pytest.mark.parametrize("type", ["i32", "tensor<?x3xi32>", "vector<2xi32>"])
def test_poison_may_go_but_not_come(type):
    strict, wrapping = binary("addi", type, "overflow<nsw>"), binary("addi", type)
    assert topic(strict, wrapping) is None
    assert topic(wrapping, strict) == "the result differs"


def test_undefined_behaviour_may_go_but_not_come():
    safe = function("(%x: i32) -> i32", "return %x : i32")
    risky = function("(%x: i32) -> i32", "%q = arith.divui %x, %x : i32; return %x : i32")
    assert topic(risky, safe) is None
    assert topic(safe, risky) == "it has new undefined behaviour"


def test_a_failed_assertion_is_behaviour():
    checked = function("(%c: i1)", 'cf.assert %c, "no"; return')
    assert topic(checked, checked) is None
    assert topic(checked, function("(%c: i1)", "return")) == "it no longer fails"
    report = repr(compared(function("(%c: i1)", "return"), checked))
    assert "it now fails" in report and "after: 'cf.assert' op fails: no" in report


def scaled(op, constant, flags="", type="f32"):
    body = f"%k = arith.constant {constant} : {type}; %r = arith.{op} %x, %k {flags} : {type};"
    return function(f"(%x: {type}) -> {type}", f"{body} return %r : {type}")


@pytest.mark.parametrize(
    ("before", "after", "settings", "passes"),
    [
        (scaled("addf", 0.0), scaled("mulf", 1.0), {}, False),
        (scaled("addf", -0.0), scaled("mulf", 1.0), {}, True),
        (scaled("addf", 0.0, "fastmath<nsz>"), scaled("mulf", 1.0), {}, True),
        (scaled("divf", 3.0), scaled("mulf", 0.33333334), {}, False),
        (scaled("divf", 3.0), scaled("mulf", 0.33333334), {"tolerance": 1e-6}, True),
        (scaled("divf", 3.0), scaled("mulf", 0.3334), {"tolerance": 1e-6}, False),
        (scaled("divf", 3.0, "fastmath<arcp>"), scaled("mulf", 0.33333334), {}, True),
        (scaled("divf", 3.0, "fastmath<nsz>"), scaled("mulf", 0.33333334), {}, False),
        (scaled("divf", 3.0, "fastmath<fast>"), scaled("mulf", 0.334), {}, False),
        (scaled("mulf", 1.0), scaled("mulf", 1.0, "fastmath<nnan>"), {}, False),
        (scaled("addf", 1.0, "fastmath<reassoc>"),
         scaled("addf", 1.0, "fastmath<reassoc,nnan>"), {}, False),
        (scaled("maximumf", 1.0, "fastmath<contract>"), scaled("maxnumf", 1.0), {}, False),
        (scaled("addf", "0x7FC00000"), scaled("addf", "0xFFC00001"), {}, True),
        (scaled("addf", "0x7FC00000"), scaled("addf", 1.0), {"tolerance": 1e9}, False),
        (scaled("divf", "dense<3.0>", type="tensor<4xf64>"),
         scaled("mulf", "dense<0.3333333333333333>", type="tensor<4xf64>"), {}, False),
    ],
)  # fmt: skip
def test_floats_are_exact_unless_flags_or_a_tolerance_allow(before, after, settings, passes):
    assert (topic(before, after, **settings) is None) == passes


RECORDS = """!union = !record.union<bits: i32, real: f32>
!item = !record.struct<tag: i8, xs: tensor<2xf32>, word: !union, value: f64>"""


@pytest.mark.parametrize(
    ("key", "type"), [("value", "f64"), ("xs", "tensor<2xf32>"), ("word", "!union")]
)
def test_every_field_of_a_record_is_compared(key, type):
    def storing(field):
        body = f"""%s = memref.load %m[] : memref<!item>; %old = record.get %s["{key}"] : !item
            %poison = ub.poison : {type}; %t = record.set {field} into %s["{key}"] : !item
            memref.store %t, %m[] : memref<!item>; return"""
        return function(f"(%m: memref<!item>, %new: {type})", body, RECORDS)

    assert topic(storing("%new"), storing("%new")) is None
    assert topic(storing("%poison"), storing("%old")) is None
    for wrong in "%new", "%poison":
        assert topic(storing("%old"), storing(wrong)) == "what argument 1 holds afterwards differs"


@pytest.mark.parametrize(
    ("type", "fetch"),
    [
        ("memref<memref<i8>>", "memref.load %x[]"),
        ("tensor<!record.struct<p: memref<i8>>>", "tensor.extract %x[]"),
    ],
)
def test_memrefs_within_arguments_are_memory_too(type, fetch):
    body = f"%p = {fetch} : {type};"
    if "struct" in type:
        body = body.replace("%p", "%s") + '%p = record.get %s["p"] : !record.struct<p: memref<i8>>;'
    body += "%old = memref.load %p[] : memref<i8>;"
    reads, swaps = (
        function(f"(%x: {type}, %new: i8) -> i8", f"{body} {store} return %old : i8")
        for store in ("", "memref.store %new, %p[] : memref<i8>;")
    )
    assert topic(swaps, swaps) is None
    assert "what memref 1, in argument 1, holds afterwards" in repr(compared(swaps, reads))


def test_a_callee_may_read_and_write_public_globals():
    def ordered(*steps):
        body = f"%g = memref.get_global @g : memref<i32>; {';'.join(steps)}; return %r : i32"
        prelude = "memref.global @g : memref<i32> = dense<1>\nfunc.func private @outside()"
        return function("(%x: i32) -> i32", body, prelude)

    load, store = "%r = memref.load %g[] : memref<i32>", "memref.store %x, %g[] : memref<i32>"
    call = "call @outside() : () -> ()"
    assert topic(ordered(call, load), ordered(call, load)) is None
    assert topic(ordered(call, load), ordered(load, call)) == "the result differs"
    moved = topic(ordered(load, store, call), ordered(load, call, store))
    assert moved == "what @g holds at call 1 differs"


def test_an_unregistered_op_keeps_its_properties_but_may_be_marked():
    def using(properties, mark):
        return function("()", f'"a.b"() <{{k = {properties}}}> {{m = {mark}}} : () -> (); return')

    assert topic(using(1, 1), using(2, 1)) == "call 1 differs"
    assert topic(using(1, 1), using(1, 2)) is None


def test_reassociation_may_cancel_a_nan():
    signature = "(%x: f32, %y: f32) -> f32"
    body = "%s = arith.addf %x, %y fastmath<reassoc,nsz> : f32;"
    body += "%r = arith.subf %s, %y fastmath<reassoc,nsz> : f32; return %r : f32"
    assert topic(function(signature, body), function(signature, "return %x : f32")) is None


def test_finds_several_arguments_that_must_each_equal_a_constant():
    signature = "(%x: i32, %y: i64, %z: i32) -> i1"
    body = """%a = arith.constant 1234 : i32; %p = arith.cmpi eq, %x, %a : i32
        %b = arith.constant 98765 : i64; %q = arith.cmpi eq, %y, %b : i64
        %c = arith.constant -77 : i32; %r = arith.cmpi eq, %z, %c : i32
        %pq = arith.andi %p, %q : i1; %all = arith.andi %pq, %r : i1; return %all : i1"""
    never = function(signature, "%no = arith.constant false; return %no : i1")
    (found,) = compared(function(signature, body), never).differences
    assert found.inputs == ["%x = 1234", "%y = 98765", "%z = -77"]


def test_a_flag_excuses_only_what_is_computed_from_its_op():
    def pair(second):
        body = "%k = arith.constant 0.0 : f32; %a = arith.addf %x, %k fastmath<fast> : f32;"
        body += f"%b = arith.addf %x, %k : f32; return %a, {second} : f32, f32"
        return function("(%x: f32) -> (f32, f32)", body)

    assert topic(pair("%b"), pair("%x")) == "result 2 differs"


ROW = "memref<?xi32, strided<[?], offset: ?>>"
MEMORY = "%i = arith.constant 0 : index; %k = arith.constant 7 : i32;"


def test_compares_what_memrefs_hold():
    stores = function(f"(%m: {ROW})", f"{MEMORY} memref.store %k, %m[%i] : {ROW}; return")
    assert topic(stores, stores) is None
    assert "argument 1 holds" in topic(stores, function(f"(%m: {ROW})", "return"))


def test_memrefs_may_be_one_and_the_same():
    load, store = f"%v = memref.load %a[%i] : {ROW};", f"memref.store %k, %b[%i] : {ROW};"
    before, after = (
        function(f"(%a: {ROW}, %b: {ROW}) -> i32", f"{MEMORY} {order} return %v : i32")
        for order in (store + load, load + store)
    )
    assert "%b = the same memref as %a" in compared(before, after).differences[0].inputs
    apart = before.replace(f"%a: {ROW}", f"%a: {ROW} {{llvm.noalias}}")
    assert topic(apart, after) is None


def test_open_layouts_get_gaps_and_offsets():
    parts = f"%b, %o, %n, %s = memref.extract_strided_metadata %m : {ROW} "
    parts += "-> memref<i32>, index, index, index;"
    for part, usual in (("%o", 0), ("%s", 1)):
        assert topic(
            function(f"(%m: {ROW}) -> index", f"{parts} return {part} : index"),
            function(
                f"(%m: {ROW}) -> index", f"%k = arith.constant {usual} : index; return %k : index"
            ),
        )


def test_globals_start_out_unknown_and_are_compared_afterwards():
    prelude, get = (
        "memref.global @g : memref<i32> = dense<7>",
        "%g = memref.get_global @g : memref<i32>;",
    )

    def user(body):
        return function("() -> i32", f"{MEMORY} {get} {body}", prelude)

    constant = user("return %k : i32")
    assert topic(user("%v = memref.load %g[] : memref<i32>; return %v : i32"), constant)
    stores = user("memref.store %k, %g[] : memref<i32>; return %k : i32")
    assert topic(stores, constant) == "what @g holds afterwards differs"
    assert (
        topic(stores, constant.replace(get.rstrip(";"), "")) == "what @g holds afterwards differs"
    )


def test_compares_calls_to_the_outside():
    ask, tell = "%v = call @ask() : () -> i32;", '"t.tell"(%v) : (i32) -> ();'
    other = '"t.other"() : () -> ();'

    def talker(body):
        return function("(%x: i32)", f"{body} return", "func.func private @ask() -> i32")

    original = talker(ask + tell + other)
    assert topic(original, original) is None
    assert topic(original, talker(ask + other + tell)) == "call 2 differs"
    assert topic(original, talker(ask + tell)) == "call 3 differs"
    changed = talker(ask + tell.replace("%v", "%x") + other)
    assert topic(original, changed) == "operand 1 of call 2, to t.tell, differs"


def test_a_callee_may_write_to_a_memref():
    call, load = '"t.touch"(%m) : (memref<i32>) -> ();', "%v = memref.load %m[] : memref<i32>;"
    before, after = (
        function("(%m: memref<i32>) -> i32", f"{order} return %v : i32")
        for order in (call + load, load + call)
    )
    assert topic(before, after) == "the result differs"


def test_a_call_without_effects_may_go():
    def caller(*arguments):
        calls = [
            f"%r{n} = stablehlo.custom_call @pure({argument}) : (tensor<i32>) -> tensor<i32>;"
            for n, argument in enumerate(arguments)
        ]
        signature = "(%x: tensor<i32>, %y: tensor<i32>) -> tensor<i32>"
        return function(signature, f"{''.join(calls[::-1])} return %r0 : tensor<i32>")

    assert topic(caller("%x", "%y"), caller("%x")) is None
    assert topic(caller("%x"), caller("%y")) == "the result differs"


ENDLESS = function("(%x: i32)", "cf.br ^again; ^again: cf.br ^again")


def test_a_function_that_stops_ending_is_different():
    assert topic(function("(%x: i32)", "return"), ENDLESS, max_steps=20_000) == "it no longer ends"


@pytest.mark.parametrize(
    ("before", "after", "reason"),
    [
        (ENDLESS, ENDLESS, "limit of"),
        (function("()", '"t.scope"() ({}) : () -> (); return'), None, "'t.scope' op cannot run"),
        (function("()", "ub.unreachable"), None, "every input that was tried is undefined"),
        (function("()", "return"), "", "no counterpart"),
        (function("()", "return"), function("(%x: i1)", "return"), "its type was"),
        (function("(%m: memref<1000000000xf32>)", "return"), None, "bytes"),
        ("", "", ""),
    ],
)
def test_comparing_nothing_is_a_failure(run, before, after, reason):
    flags = "--allow-unregistered-dialect", "--max-steps=100"
    status, output, errors = run(before, before if after is None else after, *flags)
    assert (status, output) == (1, "")
    assert reason in errors and errors.endswith("error: no function could be compared\n")


def test_a_private_function_may_go(run):
    helper = "func.func private @id(%x: i2) -> i2 { return %x : i2 }"
    caller = function("(%x: i2) -> i2", "%r = call @id(%x) : (i2) -> i2; return %r : i2", helper)
    status, _, errors = run(caller, function("(%x: i2) -> i2", "return %x : i2"))
    assert (status, errors) == (0, "")


def test_entry_picks_one_function(run):
    before, after = needle("i32", "%k = arith.constant 99 : i32")
    same = "func.func @g() { return }"
    status, output, _ = run(before + same, after + same, "--entry", "g")
    assert (status, output) == (0, "@g: no difference on 1 input (all were tried)\n")


def test_the_seed_decides_the_inputs():
    def inputs(seed):
        pair = binary("addi", "tensor<9xi32>"), binary("subi", "tensor<9xi32>")
        return compared(*pair, seed=seed).differences[0].inputs

    assert inputs(1) == inputs(1) != inputs(2)
