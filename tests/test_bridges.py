"""The `xdsl[...]` and `mlir-opt[...]` passes, and conversion to xDSL's IR and back."""

import sys
from importlib.util import find_spec

import pytest
from hypothesis import given
from hypothesis import strategies as st

import pyir
from pyir import DiagnosticError, PrintOptions, print_op, run_pipeline
from pyir.interop.mlir_opt import find_mlir_opt
from pyir.ir.diagnostics import handling_diagnostics
from pyir.testing import check_pipeline

needs_xdsl = pytest.mark.skipif(not find_spec("xdsl"), reason="needs xDSL")
needs_mlir = pytest.mark.skipif(not find_mlir_opt(), reason="needs mlir-opt")
both = pytest.mark.parametrize(
    "tool", [pytest.param("xdsl", marks=needs_xdsl), pytest.param("mlir-opt", marks=needs_mlir)]
)

LOOP = """\
memref.global "private" @table : memref<2xi32> = dense<[1, 2]>
func.func @twice(%x: i32) -> i32 {
  %a = arith.addi %x, %x : i32
  %b = arith.addi %x, %x : i32
  %c = arith.muli %a, %b : i32
  return %c : i32
}
func.func @sum(%n: index, %x: i32) -> i32 {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %table = memref.get_global @table : memref<2xi32>
  %total = scf.for %i = %zero to %n step %one iter_args(%t = %x) -> i32 {
    %next = func.call @twice(%t) : (i32) -> i32
    memref.store %next, %table[%zero] : memref<2xi32>
    scf.yield %next : i32
  }
  return %total : i32
}
"""

CONSTANTS = r"""
0x7F800000 : f32
0x7FC00123 : f32
0xFF800001 : f32
0x7FF0000000000001 : f64
-0.0 : f64
0x7C01 : f16
0xFFC1 : bf16
0x7F : f8E4M3FN
0x7D : f8E5M2
0x80 : f8E4M3FNUZ
4.9e-324 : f64
true
255 : ui8
-170141183460469231731687303715884105728 : i128
-9223372036854775808 : index
dense<[0x7F800000, 0xFF800000, 0x7F800001, -0.0, 0.1]> : tensor<5xf32>
dense<0xFFF0000000000123> : tensor<3x2xf64>
dense<[0x7C01, 0x8000]> : vector<2xf16>
dense<[0x7F81, 1.5]> : tensor<2xbf16>
dense<[1.5, -2.0]> : tensor<2xtf32>
dense<[1.5, -2.0]> : tensor<2xf4E2M1FN>
dense<[true, false, true]> : tensor<3xi1>
dense<true> : tensor<200xi1>
dense<[-1, 7]> : tensor<2xi4>
dense<[-1, 8388607]> : tensor<2xi24>
dense<[18446744073709551615, 0]> : tensor<2xui64>
dense<[(0x7FC00001, -0.0), (1.0, 2.0)]> : tensor<2xcomplex<f32>>
dense<> : tensor<0x3xi32>
array<f32: 0x7F800001, -0.0>
array<i1: true, false>
array<i64>
[{a = [dense<0x7F800000> : tensor<2xf32>], "é" = 0x7FC00001 : f32}]
"žluťoučký \22 \00 \0A 🐎"
"\FF\FE"
@"né"::@inner
affine_map<(d0, d1, d2)[s0] -> (d2 - (d0 + d1), d0 * s0, d1 floordiv s0)>
affine_set<(d0)[s0] : (-(d0 + s0) == 0, d0 - 1 >= 0)>
#other.empty<>
#stablehlo.dot<>
loc(fused<"why">["a.py":1:2, callsite("f" at "b.py":3:4)])
""".strip().splitlines()


def parse(text, **options):
    return pyir.parse(text, "in.mlir", allow_unregistered=True, **options)


def exactly(module):
    return print_op(module, PrintOptions(generic=True, debuginfo=True))


def failure(module, pipeline):
    before = exactly(module)
    with pytest.raises(DiagnosticError) as caught:
        run_pipeline(module, pipeline)
    assert exactly(module) == before
    return str(caught.value)


@both
def test_constants_survive_bit_for_bit(tool):
    flags = ", ".join(("true", "false", "false") * 67)
    values = [*CONSTANTS, f"dense<[{flags}]> : tensor<201xi1>"]
    module = parse("\n".join(f'"my.op"() {{value = {value}}} : () -> ()' for value in values))
    before = [op.attributes["value"] for op in module.ops]
    run_pipeline(module, f"{tool}[cse]")
    assert [op.attributes["value"] for op in module.ops] == before


@both
def test_nans_with_different_payloads_are_not_merged(tool):
    check_pipeline(
        f"{tool}[cse]",
        """
        // CHECK: 0x7FC00001
        // CHECK: 0x7FC00002
        // CHECK: return %cst, %cst_0, %cst
        func.func @f() -> (f32, f32, f32) {
          %0 = arith.constant 0x7FC00001 : f32
          %1 = arith.constant 0x7FC00002 : f32
          %2 = arith.constant 0x7FC00001 : f32
          return %0, %1, %2 : f32, f32, f32
        }""",
    )


@both
@pytest.mark.parametrize("pipeline", ["{}[cse]", "func.func({}[cse])"])
def test_resources_keep_their_data(tool, pipeline):
    for data in ("0100000002000000", "0300000004000000"):  # One name, in two files.
        module = parse(f"""
            func.func @f() -> tensor<2xi32> {{
              %0 = arith.constant dense_resource<blob> : tensor<2xi32>
              return %0 : tensor<2xi32>
            }}
            {{-# dialect_resources: {{ builtin: {{ blob: "0x08000000{data}" }} }} #-}}""")
        before = exactly(module)
        run_pipeline(module, pipeline.format(tool))
        assert exactly(module) == before


@both
def test_locations_names_and_source_lines_survive(tool):
    module = parse(
        """func.func @f(%x: i32 loc("é.py":1:2)) -> i32 {
          %sum = arith.addi %x, %x : i32 loc("name"("é.py":3:4 to 5:6))
          return %sum : i32
        }""",
        keep_names=True,
    )
    before = exactly(module)
    run_pipeline(module, f"{tool}[cse]")
    assert exactly(module) == before
    assert "return %sum" in str(list(module.walk())[-1].error("is here"))


@both
def test_differently_spelled_properties_return_as_they_were(tool):
    module = parse("""
        memref.global @g : memref<i32> = uninitialized
        func.func @f(%x: i32, %m: memref<4xf32>, %n: memref<4xf32, 1>, %t: memref<1xi32>) {
          %i = arith.constant 0 : index
          %0 = arith.trunci %x : i32 to i8
          %1 = arith.trunci %x overflow<nsw> : i32 to i8
          %2 = arith.divsi %x, %x exact : i32
          %3 = memref.load %m[%i] {alignment = 16} : memref<4xf32>
          memref.dma_start %m[%i], %n[%i], %i, %t[%i]
            : memref<4xf32>, memref<4xf32, 1>, memref<1xi32>
          "my.graph"() ({
            %4 = "my.node"(%5) <{p = 1}> : (i32) -> i32
            %5 = "my.node"(%4) : (i32) -> i32
          }) : () -> ()
          return
        }""")
    before = exactly(module)
    run_pipeline(module, f"{tool}[]")
    assert exactly(module) == before


@both
@pytest.mark.parametrize("pipeline", ["{}[convert-scf-to-cf]", "func.func({}[convert-scf-to-cf])"])
def test_runs_in_place(tool, pipeline):
    module = parse(LOOP)
    functions = module.ops
    run_pipeline(module, pipeline.format(tool))
    module.verify()
    names = {op.name for op in module.walk()}
    assert "cf.cond_br" in names and "scf.for" not in names
    assert len(module.ops) == 3 and (module.ops == functions) == pipeline.startswith("func")


@both
def test_runs_on_a_nested_module(tool):
    module = parse(f"module {{ module @inner {{ {LOOP} }} }}")
    run_pipeline(module.ops[0], f"{tool}[cse]")
    assert str(module).count("arith.addi") == 1


@both
def test_refuses_an_op_that_is_not_isolated(tool):
    loop = next(op for op in parse(LOOP).walk() if op.name == "scf.for")
    with pytest.raises(DiagnosticError, match="not self-contained"):
        run_pipeline(loop, f"{tool}[cse]")


@needs_mlir
def test_mlir_opt_may_return_dialects_that_pyir_lacks():
    module = parse(LOOP)
    passes = "convert-scf-to-cf,convert-to-llvm,ensure-debug-info-scope-on-llvm-func"
    run_pipeline(module, f"mlir-opt[{passes}]")
    assert {op.dialect for op in module.walk()} == {"builtin", "llvm"}
    assert "#llvm.di_file" in exactly(module)
    run_pipeline(module, "mlir-opt[cse]")  # No alias was left dangling.
    assert str(module).count('"llvm.add"') == 2


@needs_mlir
@pytest.mark.parametrize("text", ["cse", "builtin.module(func.func(cse))", " func.func(cse),cse"])
def test_mlir_opt_takes_pipelines_with_or_without_their_anchor(text):
    module = parse(LOOP)
    run_pipeline(module, f"mlir-opt[{text}]")
    assert str(module).count("arith.addi") == 1


@needs_mlir
def test_mlir_opt_never_meets_a_shell_or_a_second_argument(tmp_path):
    for text in (f"cse -o {tmp_path}/x", f"cse; touch {tmp_path}/x", f"$(touch {tmp_path}/x)"):
        assert "mlir-opt" in failure(parse(LOOP), f"mlir-opt[{text}]")
    assert list(tmp_path.iterdir()) == []


@needs_mlir
def test_mlir_opt_errors_point_at_the_users_line():
    assert "'no-such' does not refer to" in failure(parse(LOOP), "mlir-opt[no-such]")
    for op in ('"vector.step"() : () -> i32', '"my.op"() : () -> !llvm.nonsense'):
        message = failure(parse(f"func.func @f() {{\n  {op}\n  return\n}}"), "mlir-opt[cse]")
        assert message.startswith("in.mlir:2:3: error: mlir-opt: ")
        assert f"\n  {op}\n  ^" in message and "pyir-" not in message


@needs_mlir
def test_mlir_opt_remarks_are_passed_on():
    module = parse("""module attributes {transform.with_named_sequence} {
      transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
        transform.debug.emit_remark_at %root, "hello" : !transform.any_op
        transform.yield
      }
    }""")
    heard = []
    with handling_diagnostics(heard.append):
        run_pipeline(module, "mlir-opt[transform-interpreter]")
    assert [str(each).splitlines()[0] for each in heard] == ["in.mlir:1:1: remark: mlir-opt: hello"]


def test_missing_or_crashing_mlir_opt(monkeypatch, tmp_path):
    monkeypatch.setenv("PYIR_MLIR_OPT", str(program := tmp_path / "tool"))
    assert f"cannot find {program}" in failure(parse(LOOP), "mlir-opt[cse]")
    program.write_text("#!/bin/sh\necho out of luck >&2\nexit 3\n")
    program.chmod(0o755)
    message = failure(parse(LOOP), "mlir-opt[cse]")
    assert "failed with status 3" in message and "out of luck" in message
    program.write_text("#!/bin/sh\n")
    assert "mlir-opt wrote no IR" in failure(parse(LOOP), "mlir-opt[cse]")


def test_missing_xdsl(monkeypatch):
    monkeypatch.delitem(sys.modules, "pyir.interop.xdsl", raising=False)
    monkeypatch.setitem(sys.modules, "xdsl", None)
    assert "'xdsl' extra" in failure(parse(LOOP), "xdsl[cse]")


@needs_xdsl
@pytest.mark.parametrize(
    "value",
    [
        "dense<1> : tensor<2xi128>",
        "0x3FFF0000000000000000000000000001 : f128",
        "dense<1.0> : tensor<1000000x1000000xf32>",
        "sparse<[[0]], [1]> : tensor<2xi32>",
        '"typed" : i32',
        "distinct[0]<>",
    ],
)
def test_what_xdsl_cannot_hold_is_an_error(value):
    message = failure(parse(f'\n"my.op"() {{v = [{value}]}} : () -> ()'), "xdsl[cse]")
    assert message.startswith("in.mlir:2:1: error: 'my.op' op cannot cross: xDSL ")


@needs_xdsl
def test_xdsl_does_not_get_to_ignore_a_property_that_matters():
    module = parse(LOOP.replace("scf.for", "scf.for unsigned"))
    assert "'unsignedCmp'" in failure(module, "xdsl[convert-scf-to-cf]")


@needs_xdsl
def test_xdsl_errors():
    assert "did you mean 'canonicalize'" in failure(parse(LOOP), "xdsl[canonicalise]")
    assert "refuses the pipeline" in failure(parse(LOOP), "xdsl[cse{a=1}]")
    assert "refuses the pipeline" in failure(parse(LOOP), "xdsl[cse cse]")
    text = "func.func @f(%x: vector<2xi8>) {\n%0 = arith.cmpi eq, %x, %x : vector<2xi8>\nreturn }"
    assert failure(parse(text), "xdsl[cse]").startswith("in.mlir:2:6: error: xDSL rejects this")


@needs_xdsl
def test_a_users_own_xdsl_pass():
    from xdsl.dialects import arith, func
    from xdsl.passes import ModulePass

    from pyir.interop.xdsl import run_xdsl

    class Failing(ModulePass):
        name = "failing"

        def apply(self, ctx, module):
            op = next(op for op in module.walk() if isinstance(op, arith.MuliOp))
            op.attributes["oops"]

    class Breaking(ModulePass):
        name = "breaking"

        def apply(self, ctx, module):
            next(op for op in module.walk() if isinstance(op, func.ReturnOp)).operands = []

    class Declaring(ModulePass):
        name = "declaring"

        def apply(self, ctx, module):
            module.body.block.add_op(func.FuncOp.external("helper", [], []))

    module = parse(LOOP)
    with pytest.raises(
        DiagnosticError, match=r"in.mlir:5:8: .* 'failing' failed: KeyError: 'oops'"
    ):
        run_xdsl(module, Failing())
    with pytest.raises(DiagnosticError, match=r"in.mlir:6:3: .* 'breaking' left the IR invalid"):
        run_xdsl(module, Breaking())
    with pytest.raises(DiagnosticError, match="on the whole module"):
        run_xdsl(module.ops[1], Declaring())
    run_xdsl(module, [Declaring()])
    assert "func.func private @helper()" in str(module)


@needs_xdsl
def test_xdsl_may_return_dialects_that_pyir_lacks():
    module = parse("func.func @f(%x: i32) -> i32 { %0 = arith.addi %x, %x : i32 return %0 : i32 }")
    run_pipeline(module, "xdsl[convert-arith-to-riscv]")
    assert '"riscv.add"' in str(module)


@needs_xdsl
def test_conversion_both_ways():
    from xdsl.parser import Parser

    from pyir.interop.xdsl import from_xdsl, to_xdsl, xdsl_context

    text = """func.func @g(%m: memref<4xf32>) {
        "affine.for"() <{lowerBoundMap = affine_map<() -> (0)>, step = 1 : index,
            upperBoundMap = affine_map<() -> (4)>, operandSegmentSizes = array<i32: 0, 0, 0>}> ({
        ^body(%i: index):
          %0 = affine.load %m[%i] : memref<4xf32>
          "affine.yield"() : () -> ()
        }) : () -> ()
        func.return
      }"""
    module = parse(LOOP + text)
    assert exactly(from_xdsl(to_xdsl(module))) == exactly(module)
    assert from_xdsl(Parser(xdsl_context(), text).parse_module()).is_equivalent(parse(text))


@needs_xdsl
def test_xdsl_sees_the_same_numbers():
    from pyir.interop.xdsl import to_xdsl

    module = parse("""
        arith.constant dense<[0x7F800000, 1.5]> : tensor<2xf32>
        arith.constant dense<-1> : tensor<2xi4>
        arith.constant dense<[-2, 3]> : tensor<2xi24>""")
    values = [op.value.get_values() for op in to_xdsl(module).ops]
    assert values == [(float("inf"), 1.5), (-1, -1), (-2, 3)]


@needs_xdsl
@given(st.sampled_from([("f16", 16), ("bf16", 16), ("f32", 32), ("f64", 64)]), st.data())
def test_any_float_survives_xdsl(kind, data):
    from pyir.interop.xdsl import from_xdsl, to_xdsl

    name, width = kind
    exponent = data.draw(st.sampled_from([0, 0x7FF << width - 12]))
    bits = hex(data.draw(st.integers(0, 2**width - 1)) | exponent)
    module = parse(
        f"arith.constant {bits} : {name}\narith.constant dense<{bits}> : tensor<2x{name}>"
    )
    assert from_xdsl(to_xdsl(module)).is_equivalent(module)
