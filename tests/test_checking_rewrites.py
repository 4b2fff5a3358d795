import os
import subprocess
import sys

import pytest

import pyir
from pyir import Const, Patterns
from pyir.dialects import arith, func, memref, scf
from pyir.dialects.builtin import i1

pytest.importorskip("numpy")
from pyir.checking import BadRewrite, RewriteChecker, check_rewrites

PROGRAM = """
func.func private @log(i32)
func.func @f(%x: i32, %y: i32, %r: f32, %m: memref<4xi32>, %n: memref<4xi32>, %trips: index)
    -> (i32, i32, i32, i32, f32, i1, i1, i32, i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %four = arith.constant 4 : i32
  %nought = arith.constant 0.0 : f32
  %same = arith.addi %x, %zero : i32
  %eight = arith.addi %four, %four : i32
  %quotient = arith.divsi %same, %eight : i32
  %difference = arith.subi %x, %y : i32
  %product = arith.muli %x, %y : i32
  %byte = arith.trunci %y : i32 to i8
  %wide = arith.extsi %byte : i8 to i32
  %real = arith.addf %r, %nought : f32
  %is_number = arith.cmpf oeq, %r, %r : f32
  %next = arith.addi %x, %one : i32
  %grows = arith.cmpi sgt, %next, %x : i32
  memref.store %x, %m[%c0] : memref<4xi32>
  memref.store %y, %n[%c0] : memref<4xi32>
  %loaded = memref.load %m[%c0] : memref<4xi32>
  call @log(%loaded) : (i32) -> ()
  %last = scf.for %i = %c0 to %trips step %c1 iter_args(%a = %zero) -> i32 {
    %b = arith.addi %a, %four : i32
    scf.yield %b : i32
  }
  %again = arith.muli %last, %one : i32
  return %quotient, %difference, %product, %wide, %real, %is_number, %grows, %loaded, %again
    : i32, i32, i32, i32, f32, i1, i1, i32, i32
}
"""


def divide_by_shifting(op: arith.DivSIOp):
    match op.rhs:
        case Const(8):
            return arith.ShRSIOp(op.lhs, arith.constant(3, op.type))


def commute_subtraction(op: arith.SubIOp):
    if op.lhs.name_hint == "x":
        return arith.SubIOp(op.rhs, op.lhs)


def promise_no_overflow(op: arith.MulIOp):
    if not op.overflow:
        op.update(overflow=arith.Overflow.NSW)


def cancel_casts(op: arith.ExtSIOp):
    match op.input:
        case arith.TruncIOp(wide):
            return wide


def drop_float_zero(op: arith.AddFOp):
    return op.lhs


def equal_to_itself(op: arith.CmpFOp):
    return arith.constant(True, i1)


def successor_is_greater(op: arith.CmpIOp):
    return arith.constant(True, i1)


def forward_past_another_store(op: memref.LoadOp):
    return next(user for user in op.memref.users if isinstance(user, memref.StoreOp)).value


def drop_call(op: func.CallOp):
    return ()


def run_loop_once(op: scf.ForOp, rewriter):
    return rewriter.inline(op.body.entry, [op.lower_bound, *op.inits])


def drop_store(op: memref.StoreOp):
    if op.memref.name_hint == "n":
        return ()


def use_before_definition(op: arith.TruncIOp):
    if op.next_op in op.users:
        op.move_after(op.next_op)


WRONG = {
    divide_by_shifting: "result 1 differs",
    commute_subtraction: "result 2 differs",
    promise_no_overflow: "after: poison",
    cancel_casts: "result 4 differs",
    drop_float_zero: "%r = -0.0",
    equal_to_itself: "%r = nan",
    successor_is_greater: "%x = 2147483647",
    forward_past_another_store: "%n = the same memref as %m",
    drop_call: "call 1 differs",
    run_loop_once: "result 9 differs",
    drop_store: "what argument 5 holds afterwards differs",
    use_before_definition: "leaves the IR invalid",
}


@pytest.mark.parametrize("wrong", WRONG, ids=lambda wrong: wrong.__name__)
def test_names_the_wrong_pattern_among_right_ones(wrong):
    with pytest.raises(BadRewrite) as caught:
        check_rewrites(PROGRAM, ["cse", Patterns(pyir.canonical, wrong)])
    step, report = caught.value.step, str(caught.value)
    assert step.name == wrong.__name__
    assert step.source.endswith(f"test_checking_rewrites.py:{wrong.__code__.co_firstlineno}")
    assert f"pattern '{step.name}' ({step.source})" in report
    assert step.diff and all(line in report for line in step.diff)
    assert WRONG[wrong] in report


@pytest.mark.parametrize("passes", ["lower-affine", "canonicalize"])
@pytest.mark.parametrize(
    "body",
    [
        "%r = affine.min affine_map<(i) -> (i * 2, 16, 32)>(%a)",
        "%r = affine.linearize_index [%a, %b, %a] by (2, 3, 1) : index",
        """%s = affine.apply affine_map<(i, j) -> (i - j)>(%a, %b)
           %r = affine.apply affine_map<(i) -> (i * 8)>(%s)""",
        """%p = ub.poison : index
           %r, %s = affine.delinearize_index %p into (%b) : index, index""",
    ],
)
def test_undefined_index_arithmetic_is_no_fault_of_a_pass(body, passes):
    dead = "%unused = affine.apply affine_map<(i) -> (i)>(%a)"
    signature = "(%a: index, %b: index) -> index"
    text = f"func.func @f{signature} {{\n{dead}\n{body}\nreturn %r : index\n}}"
    assert "%unused" not in str(check_rewrites(text, passes))


def test_right_passes_go_through(capsys):
    module = check_rewrites(PROGRAM, "canonicalize,cse,loop-invariant-code-motion")
    assert "arith.constant 8 : i32" in str(module)
    assert capsys.readouterr() == ("", "")


def test_names_the_earlier_of_two_wrong_rewrites_though_it_is_harder_to_see():
    with pytest.raises(BadRewrite) as caught:
        check_rewrites(PROGRAM, Patterns(drop_call, drop_float_zero))
    assert caught.value.step.name == "drop_float_zero"


def test_blames_a_pass_that_uses_no_patterns():
    def forget_calls(function: func.FuncOp):
        for call in function.walk(func.CallOp):
            call.erase()

    with pytest.raises(BadRewrite, match=r"pass 'forget-calls' \(.*\.py:\d+\) changes") as caught:
        check_rewrites(PROGRAM, forget_calls)
    assert caught.value.step.diff == ["- call @log(%loaded) : (i32) -> ()"]


CALLER = """
func.func private @less(%x: i32, %y: i32) -> i32 {
  %r = arith.subi %x, %y : i32
  return %r : i32
}
func.func @f(%a: i32, %b: i32) -> i32 {
  %r = call @less(%a, %b) : (i32, i32) -> i32
  return %r : i32
}
"""


def test_a_pass_on_one_function_is_checked_with_its_callees():
    def swap_arguments(function: func.FuncOp):
        for call in function.walk(func.CallOp):
            call.set_operands(call.operands[::-1])

    with pytest.raises(BadRewrite, match="changes what @f does"):
        check_rewrites(CALLER, swap_arguments)


def test_inlining_may_remove_the_callee(capsys):
    assert "@less" not in str(check_rewrites(CALLER, "inline"))
    assert capsys.readouterr().err == ""


def test_looks_into_a_pass_that_another_runs():
    def outer(module: pyir.ModuleOp):
        pyir.run_pipeline(module, Patterns(commute_subtraction))

    with pytest.raises(BadRewrite, match="pattern 'commute_subtraction'"):
        check_rewrites(CALLER, outer)


SCRIPTED = """
module attributes {transform.with_named_sequence} {
  func.func private @log(i32)
  func.func @f(%x: i32) {
    %unused = arith.addi %x, %x : i32
    call @log(%x) : (i32) -> ()
    return
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root
      : (!transform.any_op) -> !transform.any_op
    transform.apply_cse to %f : !transform.any_op
    transform.apply_dce to %f : !transform.any_op
    transform.yield
  }
}
"""


def test_names_the_op_of_a_transform_script(monkeypatch):
    def erase_calls(op, state):
        for call in state.root.walk(func.CallOp):
            call.erase()

    monkeypatch.setattr(pyir.find_operation("transform.apply_dce"), "apply", erase_calls)
    with pytest.raises(BadRewrite, match=r":13:5: error: 'transform\.apply_dce' changes what @f"):
        check_rewrites(SCRIPTED, "transform-interpreter")


def test_only_what_changed_is_run():
    with RewriteChecker() as checker:
        pyir.run_pipeline(pyir.parse(CALLER.replace("@f", "@g") + PROGRAM), "canonicalize")
    assert (checker.compared, checker.skipped) == (1, 0)


def test_a_test_that_compares_nothing_fails(capsys):
    with pytest.raises(pyir.DiagnosticError, match="the passes changed none"):
        check_rewrites(CALLER, "cse")
    opaque = PROGRAM.replace("  %c0 =", '  "t.scope"() ({}) : () -> ()\n  %c0 =')
    with pytest.raises(pyir.DiagnosticError, match="none that changed could run"):
        check_rewrites(opaque, "canonicalize")
    assert "warning: after pass 'canonicalize', @f was not compared" in capsys.readouterr().err


SCRIPT = """
from pyir import canonical
from pyir.dialects import arith

@canonical
def keep_left(op: arith.SubIOp):
    return op.lhs
"""
OPT = [sys.executable, "-m", "pyir.tools.opt", "in.mlir", "--canonicalize", "--check-rewrites"]


def test_the_command_fails_and_still_writes_the_page(tmp_path):
    (tmp_path / "in.mlir").write_text(CALLER)
    (tmp_path / "bad.py").write_text(SCRIPT)
    flags = ["--load", "bad.py", "--trace-html", "page.html", "-o", "out.mlir"]
    done = subprocess.run([*OPT, *flags], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 1
    assert done.stderr.startswith("in.mlir:3:8: error: pattern 'keep_left' (bad.py:5) changes")
    assert "  - %r = arith.subi %x, %y : i32\n" in done.stderr and "inputs: %x = " in done.stderr
    assert "keep_left" in (tmp_path / "page.html").read_text()
    assert not (tmp_path / "out.mlir").exists()


def test_progress_shows_on_a_terminal_and_is_wiped(tmp_path, monkeypatch):
    from pyir.tools import opt

    leader, follower = pytest.importorskip("pty").openpty()
    (tmp_path / "in.mlir").write_text(PROGRAM)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys, "argv", OPT[2:])
    with open(follower, "w") as terminal, monkeypatch.context() as patch:
        patch.setattr(sys, "stderr", terminal)
        assert opt.main() == 0
        print("end", end="", file=terminal, flush=True)
        shown = ""
        while not shown.endswith("end"):
            shown += os.read(leader, 10_000).decode()
    os.close(leader)
    assert shown.startswith("\r\x1b[Kcanonicalize: @f: input 1") and shown.endswith("\r\x1b[Kend")
