from collections.abc import Sequence
from enum import Enum, auto
from typing import Literal

import pytest
from hypothesis import given
from hypothesis import strategies as st

import pyir
from pyir.dialects.arith import AddIOp, MulIOp
from pyir.dialects.func import FuncOp
from pyir.ir import DiagnosticError, Operation, registry
from pyir.passes import (
    Instrument,
    Pass,
    find_pass,
    parse_pipeline,
    register_pass,
    run_pipeline,
    run_state,
)
from pyir.rewrite import Patterns

PROGRAM = """
func.func @f(%a: i32) -> i32 {
  %0 = arith.addi %a, %a : i32
  %1 = arith.addi %a, %a : i32
  %2 = arith.subi %0, %1 : i32
  return %2 : i32
}
module @inner {
  func.func private @g()
}
func.func @h(%a: i32) -> i32 {
  %0 = call @f(%a) : (i32) -> i32
  return %0 : i32
}
"""


class Mode(Enum):
    VERY_FAST = auto()
    SLOW = auto()


class Configured(Pass, name="test-configured"):
    label: str = ""
    flag: bool = False
    tile_sizes: Sequence[int] = ()
    words: Sequence[str] = ()
    ratio: float = 1.0
    limit: int | None = None
    mode: Mode = Mode.SLOW
    side: Literal["left", "right"] = "left"

    def run(self, op: Operation):
        run_state().setdefault("labels", []).append(self.label)


@pytest.fixture
def module():
    with registry.temporary_definitions():
        yield pyir.parse(PROGRAM)


@pytest.mark.parametrize(
    ("text", "field", "value"),
    [
        ("{flag}", "flag", True),
        ("{flag=false}", "flag", False),
        ("{ tile-sizes=1,-2,0x10 flag }", "tile_sizes", (1, -2, 16)),
        ("{tile_sizes={4, 5}}", "tile_sizes", (4, 5)),
        ("{words={a,b},'c d',e(f,g)}", "words", ("a,b", "c d", "e(f,g)")),
        ('{label="a } b"}', "label", "a } b"),
        ("{label=cse{a=1 b=2}}", "label", "cse{a=1 b=2}"),
        ("{label= flag}", "label", ""),
        ("{ratio=2.5e-1}", "ratio", 0.25),
        ("{limit=7}", "limit", 7),
        ("{mode=very-fast}", "mode", Mode.VERY_FAST),
        ("{side=right}", "side", "right"),
        ("[a,b{c=[1]} d]", "label", "a,b{c=[1]} d"),
    ],
)
def test_option_values(text, field, value):
    [step] = parse_pipeline(f"test-configured{text}").steps
    assert getattr(step, field) == value


@given(st.text("ab ,=(){}[]'"), st.lists(st.integers()), st.sampled_from(Mode))
def test_a_printed_pass_reads_back(label, sizes, mode):
    written = Configured(label=label, tile_sizes=tuple(sizes), mode=mode)
    [read] = parse_pipeline(str(written)).steps
    assert (read.label, read.tile_sizes, read.mode) == (label, tuple(sizes), mode)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "cse,canonicalise",
            "1:5: error: unknown pass 'canonicalise'; did you mean 'canonicalize'?",
        ),
        ("test-configured{flga}", "has no option 'flga'; did you mean 'flag'?"),
        ("test-configured{limit=x}", "1:23: error: option 'limit' of pass"),
        ("test-configured{limit}", "takes <int>"),
        ("test-configured{mode=fast}", "takes <very-fast|slow>, not 'fast'"),
        ("func.fun(cse)", "did you mean 'func.func'?"),
        ("func.func(cse", "1:14: error: expected"),
        ("cse)", "1:4: error: unexpected ')'"),
        ("cse[x]", "takes no text in brackets"),
        ("test-configured[x", "never closed"),
    ],
)
def test_bad_pipelines(text, message):
    with pytest.raises(DiagnosticError) as error:
        parse_pipeline(text)
    assert message in str(error.value)


@pytest.mark.parametrize(
    ("pipeline", "visited"),
    [
        ("test-visit", "f g h"),
        ("builtin.module(test-visit{suffix=1})", "f1 g1 h1"),
        ("func.func(test-visit)", "f h"),
        ("builtin.module(builtin.module(func.func(test-visit)))", "g"),
        ("builtin.module(any(test-visit,test-visit{suffix=2}))", "f f2 h h2"),
        ("builtin.module()", ""),
    ],
)
def test_nesting_and_anchors(module, pipeline, visited):
    names = []

    @register_pass
    def test_visit(op: FuncOp, *, suffix: str = ""):
        names.append(op.sym_name + suffix)

    run_pipeline(module, pipeline)
    assert names == visited.split()


def test_a_pass_on_the_wrong_op_is_refused(module):
    with pytest.raises(DiagnosticError, match="runs on SymbolTable"):
        run_pipeline(module, "func.func(symbol-dce)")


def test_patterns_functions_and_objects_are_steps(module):
    patterns = Patterns()

    @patterns
    def square(op: AddIOp):
        return MulIOp(op.lhs, op.rhs)

    register_pass("test-square", patterns)
    labels = []
    steps = [
        "test-square,cse",
        Configured(label="x"),
        lambda op: labels.extend(run_state()["labels"]),
    ]
    run_pipeline(module, steps)
    assert (str(module).count("arith.muli"), labels, run_state()) == (1, ["x"], {})


def test_a_required_option():
    @register_pass("test-needy")
    def needy(op: Operation, *, size: int): ...

    with pytest.raises(DiagnosticError, match="needs the option 'size'"):
        parse_pipeline("test-needy")
    assert find_pass("test-needy")(size=2).size == 2


def test_the_pass_that_breaks_the_ir_is_named(module):
    def rename(op: FuncOp):
        op.update(sym_name=op.sym_name + "_new")

    with pytest.raises(DiagnosticError, match="pass 'rename' left the IR invalid"):
        run_pipeline(module.clone(), rename)
    run_pipeline(module, rename, verify_each=False)
    assert module.lookup("f_new")


def test_an_instrument_can_repeat_a_pass_unheard(module):
    events = []

    class Rehearsal(Instrument):
        def before_pass(self, step, op):
            self.copy = op.clone()
            run_pipeline(self.copy, step)
            events.append(step.name)

        def after_pass(self, step, op):
            events.append(op.is_equivalent(self.copy))

    with Rehearsal():
        run_pipeline(module, "cse,canonicalize")
    assert events == ["cse", True, "canonicalize", True]


INDIRECT = """
func.func @f() {
  %f = constant @f : () -> ()
  call_indirect %f() : () -> ()
  return
}"""


@pytest.mark.parametrize(
    ("options", "rewritten"),
    [
        ("top-down=false max-iterations=-1 test-convergence", True),
        ("disable-patterns=call_directly", False),
        ("enable-patterns=call_directly", True),
        ("max-num-rewrites=0", False),
    ],
)
def test_canonicalize_options(options, rewritten):
    module = pyir.parse(INDIRECT)
    run_pipeline(module, f"canonicalize{{{options}}}")
    assert ("call_indirect" not in str(module)) == rewritten


@pytest.mark.parametrize(
    ("options", "calls", "sums"),
    [
        ("default-pipeline=", 0, 4),
        ("op-pipelines=func.func(cse)", 0, 2),
        ("default-pipeline= inlining-threshold=199", 1, 2),
        ("default-pipeline= inlining-threshold=200", 0, 4),
    ],
)
def test_inline_options(module, options, calls, sums):
    run_pipeline(module, f"inline{{{options}}}")
    assert (str(module).count("call @f"), str(module).count("arith.addi")) == (calls, sums)


def test_inlining_a_deep_call_chain():
    caller = "func.func private @f{}() {{ call @f{}() : () -> () \n return }}\n"
    chain = "".join(caller.format(i, i + 1) for i in range(1500))
    module = pyir.parse(f"{chain.replace('private', '', 1)}func.func private @f1500()")
    run_pipeline(module, "inline")
    assert [op.sym_name for op in module.ops] == ["f0", "f1500"]
