import sys
from pathlib import Path

import pytest
from transform_scripts import assert_same_as_mlir_opt, module_text, needs_mlir_opt, run, script

import pyir
from pyir.dialects import arith, func, transform
from pyir.dialects.transform import ApplyToEach, ConsumedHandle, OpHandle, TransformOp
from pyir.ir import DiagnosticError, Operation
from pyir.tools import opt

PAYLOAD = """func.func @f(%a: tensor<8x8xf32>, %x: i32, %n: index) -> (tensor<8x8xf32>, i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %p = arith.addi %x, %zero : i32
  %q = arith.muli %p, %p : i32
  %r = arith.muli %p, %p : i32
  %l = scf.for %i = %c0 to %n step %c1 iter_args(%s = %q) -> i32 {
    %k = arith.xori %x, %r : i32
    %t = arith.addi %s, %k : i32
    scf.yield %t : i32
  }
  %m = linalg.matmul ins(%a, %a : tensor<8x8xf32>, tensor<8x8xf32>)
                     outs(%a : tensor<8x8xf32>) -> tensor<8x8xf32>
  return %m, %l : tensor<8x8xf32>, i32
}
transform.named_sequence @is_add(%op: OP READS) -> OP {
  transform.match.operation_name %op ["arith.addi"] : OP
  transform.yield %op : OP
}
transform.named_sequence @show(%op: OP READS) { SHOW(%op); transform.yield }
transform.named_sequence @lower(%op: OP CONSUMES) -> OP {
  %generic = transform.structured.generalize %op : (OP) -> OP
  transform.yield %generic : OP
}
transform.named_sequence private @declared(OP READS)"""
HANDLES = """%f = MATCH(func.func); %adds = MATCH(arith.addi); %muls = MATCH(arith.muli)
%loop = MATCH(scf.for); %matmul = MATCH(linalg.matmul); %none = MATCH(no.op)
%one = transform.param.constant 1 -> I64
"""


def with_steps(steps):
    return script(PAYLOAD, HANDLES + steps)


def counts(steps):
    return [int(message.split()[0]) for _, message in run(with_steps(steps))[1]]


SUCCEEDING = [
    ("%h = transform.get_parent_op %adds {isolated_from_above, deduplicate} : (OP) -> OP", 1),
    ("%h = transform.get_parent_op %adds {nth_parent = 2} : (OP) -> OP", 2),
    ("%h = transform.get_producer_of_operand %muls[0] : (OP) -> OP", 2),
    ("%h = transform.get_consumers_of_result %loop[0] : (OP) -> OP", 1),
    (
        "%v = transform.get_operand %loop[except(1)] : (OP) -> VALUE; "
        "%h = transform.get_defining_op %v : (VALUE) -> OP",
        3,
    ),
    ("%h = transform.merge_handles deduplicate %adds, %adds, %muls : OP", 4),
    ("%h = transform.replicate num(%adds) %muls : OP, OP", 4),
    ("%h = transform.split_handle %adds {overflow_result = 0} : (OP) -> OP", 2),
    ('%h = transform.select "arith.muli" in %adds : (OP) -> OP', 0),
    ("%h = transform.collect_matching @is_add in %f : (OP) -> OP", 2),
    ("%h = transform.include @is_add failures(suppress) (%f) : (OP) -> OP", 1),
    ("%h = transform.structured.match interface{LoopLikeInterface} in %f : (OP) -> OP", 1),
    ("%h = transform.structured.match attributes{value = 0 : i32} in %f : (OP) -> OP", 1),
    ("%h = transform.structured.match filter_result_type = index in %f : (OP) -> OP", 2),
    ("transform.apply_cse to %f : OP; %h = transform.merge_handles deduplicate %muls : OP", 1),
    (
        "transform.apply_patterns to %f {} {transform.silence_tracking_failures} : OP; "
        "%h = transform.merge_handles %adds : OP",
        1,
    ),
    (
        "transform.apply_licm to %loop : OP; %h = transform.structured.match in %loop : (OP) -> OP",
        3,
    ),
    (
        '%g = transform.apply_registered_pass "cse" to %f : (OP) -> OP; %h = MATCH(arith.muli)',
        1,
    ),
    (
        "%h = transform.foreach %adds, %muls : OP, OP -> OP { ^bb0(%x: OP, %y: OP): "
        "%both = transform.merge_handles %x, %y : OP; transform.yield %both : OP }",
        4,
    ),
    (
        "%h = transform.sequence %f : OP -> OP failures(suppress) { ^bb0(%x: OP): "
        "%mixed = transform.merge_handles %adds, %matmul : OP; "
        "%done = transform.structured.generalize %mixed : (OP) -> OP; transform.yield %done : OP }",
        1,
    ),
    (
        'transform.alternatives %f : OP { ^bb0(%x: OP): transform.annotate %x "tried" : OP; '
        "transform.match.operation_empty %x : OP }, { ^bb0(%x: OP): }; "
        "%h = transform.structured.match attributes{tried} in %root : (OP) -> OP",
        0,
    ),
]
FAILING = [
    ("transform.match.operation_empty %f : OP", "not empty"),
    ('transform.match.operation_name %adds ["a.b"] : OP', "single payload op"),
    ("transform.match.param.cmpi gt %one, %one : I64", "greater than 1, got 1"),
    ("%h = transform.get_result %loop[1] : (OP) -> VALUE", "out of range"),
    ('%h = transform.cast %adds : OP to !transform.op<"arith.muli">', "incompatible payload"),
    ("%h = transform.split_handle %adds : (OP) -> OP", "contains 2 payloads"),
    ("transform.apply_licm to %f : OP", "wrong op kind"),
    ("transform.apply_cse to %root : OP", "to itself"),
    ("transform.apply_patterns to %f {} : OP; SHOW(%adds)", "failed to find replacement"),
    ("transform.apply_patterns to %f {} {max_iterations = 1} : OP", "greedy pattern application"),
    ('%h = transform.apply_registered_pass "nope" to %f : (OP) -> OP', "unknown pass"),
    ("transform.include @declared failures(suppress) (%f) : (OP) -> ()", "unresolved external"),
    ("transform.include @__transform_main failures(suppress) (%f) : (OP) -> ()", "recursion"),
    (
        "%h = transform.foreach_match in %f @is_add -> @show : (OP) -> OP; SHOW(%adds)",
        "invalidated",
    ),
    (
        "%h = transform.include @lower failures(suppress) (%none) : (OP) -> OP; SHOW(%none)",
        "invalid",
    ),
    ("%h:2 = transform.foreach_match in %f @is_add -> @lower : (OP) -> (OP, OP)", "flattening"),
    ("%h = transform.structured.generalize %root : (OP) -> OP", "not marked as such"),
    (
        "%h = transform.merge_handles %f, %loop : OP; transform.loop.unroll %h {factor = 2} : OP",
        "ancestor",
    ),
    ('%h = transform.dlti.query ["key"] at %f : (OP) -> ANY', "failed DLTI query"),
    ('transform.annotate %f "sym_name" = %one : OP, I64', "must be a string"),
]


@pytest.mark.parametrize(("steps", "size"), SUCCEEDING)
def test_size_of_the_resulting_handle(steps, size):
    assert counts(f"{steps}; COUNT(%h)") == [size]


@pytest.mark.parametrize(("steps", "message"), FAILING)
def test_failure(steps, message):
    with pytest.raises(DiagnosticError, match=message):
        run(with_steps(steps))


@needs_mlir_opt
@pytest.mark.parametrize(
    "steps", [f"{steps}; SHOW(%h)" for steps, _ in SUCCEEDING] + [steps for steps, _ in FAILING]
)
def test_same_outcome_as_mlir_opt(steps):
    assert_same_as_mlir_opt(with_steps(steps))


def test_a_consumed_handle_cannot_be_yielded():
    stale = """transform.named_sequence @stale(%op: OP CONSUMES) -> OP {
      %new = transform.structured.generalize %op : (OP) -> OP; transform.yield %op : OP }"""
    steps = """%m = MATCH(linalg.matmul)
      %h = transform.include @stale failures(suppress) (%m) : (OP) -> OP"""
    with pytest.raises(DiagnosticError, match="invalidated"):
        run(script(f"{PAYLOAD}\n{stale}", steps))


def test_alternatives_may_rewrite_the_root_of_a_separate_payload():
    payload = pyir.parse("func.func private @f()")
    steps = """transform.alternatives { ^bb0(%x: OP): transform.annotate %x "a.first" : OP
      transform.match.operation_empty %x : OP
    }, { ^bb0(%x: OP): transform.annotate %x "a.second" : OP }"""
    transform.run_script(payload, pyir.parse(script("", steps)))
    assert list(payload.attributes) == ["a.second"]
    assert [op.sym_name for op in payload.ops] == ["f"]


class EraseOp(ApplyToEach, name="transform.test.erase"):
    target: OpHandle
    assembly_format = "$target attr-dict `:` type($target)"

    def apply_to(self, op: Operation) -> None:
        op.erase()


class MisbehaveOp(TransformOp, name="transform.test.misbehave"):
    target: ConsumedHandle
    assembly_format = "$target attr-dict `:` type($target)"

    def apply(self, state):
        return [state.ops(self.target)[1]]


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        ("transform.test.erase %adds : OP", "still uses it"),
        ("transform.test.misbehave %f : OP", r"raised IndexError.*test_transform.py:\d+"),
        (
            "%own = MATCH(transform.named_sequence); transform.test.erase %own : OP",
            "erased a part of itself",
        ),
        (
            "%own = MATCH(transform.named_sequence); "
            '%h:2 = transform.loop.outline %own {func_name = "g"} : (OP) -> (OP, OP)',
            "must be in a function",
        ),
        (
            "%maps = transform.param.constant [] -> ANY; "
            'transform.annotate %matmul "indexing_maps" = %maps : OP, ANY; '
            "%h:2 = transform.structured.tile_using_for %matmul tile_sizes [2] : (OP) -> (OP, OP)",
            "error: ",
        ),
        ("transform.loop.unroll %loop {factor = 1000000000} : OP", "more than 1000000 ops"),
    ],
)
def test_whatever_a_script_does_ends_in_a_diagnostic(steps, message):
    with pytest.raises(DiagnosticError, match=message) as caught:
        run(with_steps(steps))
    assert caught.value.diagnostics[0].position


def test_endless_recursion_through_actions_is_refused():
    sequences = """
      transform.named_sequence @all(%op: OP READS) -> OP { transform.yield %op : OP }
      transform.named_sequence @again(%op: OP CONSUMES) {
        %same = transform.foreach_match restrict_root in %op @all -> @again : (OP) -> OP
        transform.yield
      }
      func.func private @f()"""
    steps = "%f = MATCH(func.func); transform.include @again failures(suppress) (%f) : (OP) -> ()"
    with pytest.raises(DiagnosticError, match="more than 100 deep"):
        run(script(sequences, steps))


def test_erased_ops_leave_their_handles():
    assert counts("transform.test.erase %f : OP; COUNT(%adds); COUNT(%f)") == [0, 0]


@pytest.fixture
def pyir_opt(tmp_path, monkeypatch, capfd):
    def call(text, *flags):
        (tmp_path / "input.mlir").write_text(text)
        monkeypatch.setattr(sys, "argv", ["pyir-opt", str(tmp_path / "input.mlir"), *flags])
        return opt.main(), *capfd.readouterr()

    return call


def marking(name, mark, visibility="", then=""):
    call = then and f"transform.include @{then} failures(propagate) (%op) : (OP) -> ()"
    return f"""transform.named_sequence {visibility} @{name}(%op: OP READS) {{
      transform.annotate %op "by.{mark}" : OP; {call}; transform.yield }}\n"""


def test_libraries_define_declarations_for_one_call_only(pyir_opt, tmp_path):
    (folder := tmp_path / "library").mkdir()
    for name in ("first", "second"):
        sequences = marking(name, name, then="helper") + marking(
            "helper", f"{name}_helper", "private"
        )
        (folder / f"{name}.mlir").write_text(module_text(sequences))
    text = script(
        "; ".join(f"transform.named_sequence private @{n}(OP READS)" for n in ("first", "second")),
        "; ".join(
            f"transform.include @{n} failures(propagate) (%root) : (OP) -> ()"
            for n in ("first", "second")
        ),
    )
    preload = f"--transform-preload-library=transform-library-paths={folder}"
    status, out, _ = pyir_opt(text, preload, "--transform-interpreter")
    assert status == 0
    assert "by.first, by.first_helper, by.second, by.second_helper" in out
    status, _, err = pyir_opt(text, "--transform-interpreter")
    assert (status, "unresolved external" in err) == (1, True)


def test_the_entry_point_may_be_in_a_library(pyir_opt, tmp_path):
    (path := tmp_path / "schedule.mlir").write_text(module_text(marking("start", "library")))
    preload = f"--transform-preload-library=transform-library-paths={path}"
    _, out, _ = pyir_opt("module {}", preload, "--transform-interpreter=entry-point=start")
    assert out.strip() == "module attributes {by.library} {\n}"
    status, _, err = pyir_opt("module {}", f"{preload}.missing")
    assert (status, "cannot load library" in err) == (1, True)


@pytest.mark.parametrize(
    ("own", "message"),
    [
        (marking("step", "own"), "doubly defined"),
        ("transform.named_sequence private @step()", "mismatching signature"),
        ("transform.named_sequence private @step(OP CONSUMES)", "mismatching consumption"),
    ],
)
def test_a_library_must_agree_with_the_script(own, message):
    library = pyir.parse(module_text(marking("step", "library")))
    with pytest.raises(DiagnosticError, match=message):
        transform.run_script(pyir.parse(script(own, "")), library=library)


def test_the_example_extension(pyir_opt):
    payload = """func.func @f(%x: i32) {
      %c0 = arith.constant 0 : index; %c2 = arith.constant 2 : index
      %c9 = arith.constant 9 : index; scf.for %i = %c0 to %c9 step %c2 {}; return }"""
    steps = """%loop = MATCH(scf.for); %trips = transform.mine.trip_count %loop : (OP) -> I64
      transform.annotate %loop "trips" = %trips : OP, I64"""
    extension = Path(__file__).parent.parent / "examples" / "transform_extension.py"
    _, out, _ = pyir_opt(script(payload, steps), f"--load={extension}", "--transform-interpreter")
    assert "{trips = 5 : i64}" in out


def test_run_script_takes_arguments_and_gives_what_is_yielded():
    module = pyir.parse(
        module_text(f"""{PAYLOAD}
        transform.named_sequence @owners(%root: OP READS, %ops: OP READS) -> OP {{
          %found = transform.get_parent_op %ops : (OP) -> OP; transform.yield %found : OP }}""")
    )
    products = list(module.walk(arith.MulIOp))
    [owners] = transform.run_script(module, entry_point="owners", arguments=[products])
    assert owners == [next(module.walk(func.FuncOp))] * 2
