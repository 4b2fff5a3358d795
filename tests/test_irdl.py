"""Loading IRDL: the constraints are enforced, and the generated modules say the same."""

import shutil
import subprocess
import sys
from contextlib import contextmanager
from functools import cache
from itertools import product
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import pyir
from pyir.dialects.builtin import f32, f64, i32
from pyir.dialects.irdl import export_dialect, load_dialects, to_python
from pyir.ir import Block, DiagnosticError, registry
from pyir.ir.diagnostics import handling_diagnostics
from pyir.tools import irdl as irdl_tool
from pyir.tools import opt

ROOT = Path(__file__).parent.parent
DATA = ROOT / "tests" / "data" / "irdl"
CMATH, EVERYTHING = ROOT / "examples" / "cmath.irdl", DATA / "everything.irdl"
MLIR_OPT, TBLGEN = shutil.which("mlir-opt-22"), shutil.which("tblgen-to-irdl-22")
needs_mlir = pytest.mark.skipif(not (MLIR_OPT and TBLGEN), reason="needs MLIR 22's tools")


@contextmanager
def loaded(irdl):
    """Takes the text of an IRDL file, or its path."""
    with registry.temporary_definitions():
        yield load_dialects(pyir.parse(irdl, verify=False) if isinstance(irdl, str) else irdl)


def program(name, inputs="", outputs="", middle=""):
    types = inputs.split(" | ") if inputs else []
    arguments = ", ".join(f"%a{i}: {type}" for i, type in enumerate(types))
    values = ", ".join(f"%a{i}" for i in range(len(types)))
    op = f'"{name}"({values}) {middle} : ({", ".join(types)}) -> ({outputs})'
    return f"func.func @f({arguments}) {{\n  {op}\n  return\n}}\n"


def accepts(text):
    try:
        pyir.parse(text, allow_unregistered=True)
    except DiagnosticError as error:
        assert error.diagnostics[0].position
        return False
    return True


def mlir_opt(text, *flags):
    return subprocess.run([MLIR_OPT, *flags], input=text, capture_output=True, text=True)


def run(tool, monkeypatch, capsys, *arguments):
    monkeypatch.setattr(sys, "argv", ["tool", *map(str, arguments)])
    return tool.main(), *capsys.readouterr()


SIZES = "{{operandSegmentSizes = array<i32: {}>, resultSegmentSizes = array<i32: {}>}}".format
TAGS = '{{name = {}, "element type" = {}, pair = #every.twins<{}>}}'.format
REGIONS = '({{^b({}): "x.end"() : () -> () {}}}, {{}})'.format
VERDICTS = [
    (True, "same", "i32 | i32", "i32"),
    (False, "same", "i32 | i64", "i32"),
    (False, "same", "i32 | i32", "f32"),
    (False, "same", "i32", "i32"),
    (True, "unbox", "!every.box<si4>", "si4"),
    (False, "unbox", "!every.box<si4>", "i4"),
    (False, "unbox", "!every.box<f32>", "f32"),
    (False, "unbox", "!every.box<i8, i8>", "i8"),
    (True, "maybe_boxed", "!every.box<i8>", "i8"),
    (True, "maybe_boxed", "f32", "i16"),
    (False, "maybe_boxed", "!every.box<i8>", "i16"),
    (True, "narrow", "i8"),
    (False, "narrow", "f32"),
    (False, "narrow", "i16"),
    (True, "many", "index"),
    (True, "many", "index | !every.list<1, !every.list<[2.0], !every.nil<>>>"),
    (False, "many", "index | !every.list<1, i32>"),
    (False, "many", "index | f32 | f64"),
    (False, "many"),
    (True, "groups", "i32 | i32 | f32", "f32, i32", SIZES("2, 1", "1, 1")),
    (True, "groups", "", "f64", SIZES("0, 0", "1, 0")),
    (False, "groups", "i32 | f32", "f64", SIZES("1, 1", "1, 0")),
    (False, "groups", "i32 | i32", "", SIZES("0, 2", "0, 0")),
    (False, "groups", "i32", "", SIZES("2, 0", "0, 0")),
    (False, "groups", "i32"),
    (True, "tagged", "", "f32", TAGS("3 : i8", "f32", "1, 1")),
    (True, "tagged", "", "f32", TAGS('"x"', "f32", "1 : i1, true")),
    (False, "tagged", "", "f32", TAGS("3", "f32", "1, 1")),
    (False, "tagged", "", "f32", TAGS('"x"', "f64", "1, 1")),
    (False, "tagged", "", "f32", TAGS('"x"', "f32", "1, 2")),
    (False, "tagged", "", "f32"),
    (True, "map", "f32", "", REGIONS("%i: index, %x: f32", "")),
    (False, "map", "f32", "", REGIONS("%i: index, %x: f64", "")),
    (False, "map", "f32", "", REGIONS("%i: index", "")),
    (False, "map", "f32", "", REGIONS("%i: index, %x: f32", '^c: "x.end"() : () -> ()')),
    (False, "map", "f32", "", "({}, {})"),
    (True, "nop", "", "", "{extra = 1}"),
    (False, "nop", "", "", "<{extra = 1}>"),
    (False, "nop", "", "", "({})"),
    (False, "missing"),
]
PROGRAMS = [(valid, program(f"every.{name}", *rest)) for valid, name, *rest in VERDICTS]


def test_constraints_are_enforced():
    with loaded(EVERYTHING):
        assert [(accepts(text), text) for _, text in PROGRAMS] == PROGRAMS


@needs_mlir
def test_mlir_opt_gives_the_same_verdicts_and_text():
    flags = f"--irdl-file={EVERYTHING}", "--allow-unregistered-dialect", "--split-input-file"
    theirs = mlir_opt("// -----\n".join(text for _, text in PROGRAMS), *flags).stdout
    with loaded(EVERYTHING):
        ours = [str(pyir.parse(t, allow_unregistered=True)) if ok else "" for ok, t in PROGRAMS]
    assert ours == [part.strip() for part in theirs.split("// -----")]


TYPES = ["i8", "i32", "f32", "!d.box<i8>", "!d.box<f32>", "!d.box<!d.box<i32>>"]
LEAVES = ["any", "is i8", "is f32", 'base "!builtin.integer"', "base @d::@box"]


@st.composite
def constraint_graphs(draw):
    nodes = [(leaf, ()) for leaf in draw(st.lists(st.sampled_from(LEAVES), min_size=1, max_size=3))]
    for kind in draw(st.lists(st.sampled_from(["any_of", "all_of", "box"]), max_size=5)):
        earlier = st.integers(0, len(nodes) - 1)
        nodes.append((kind, draw(st.tuples(*[earlier] * (1 if kind == "box" else 2)))))
    return nodes, draw(st.tuples(*[st.integers(0, len(nodes) - 1)] * 2))


def bindings(nodes, node, type, bound):
    """IRDL's meaning, read straight off the graph: each node that is matched binds."""
    if node in bound:
        return [bound] * (bound[node] == type)
    (kind, parts), ways, is_box = nodes[node], [bound | {node: type}], type.startswith("!")
    if kind == "any_of":
        return [way for part in parts for way in bindings(nodes, part, type, ways[0])]
    holds = {"any": True, "all_of": True, LEAVES[3]: type[0] == "i"}.get(kind, is_box)
    ways *= type == kind[3:] if kind.startswith("is ") else holds
    for part in parts:
        inner = type.removeprefix("!d.box<")[:-1] if kind == "box" else type
        ways = [way for earlier in ways for way in bindings(nodes, part, inner, earlier)]
    return ways


@given(constraint_graphs())
def test_any_graph_of_constraints_keeps_its_meaning(graph):
    nodes, (operand, result) = graph
    lines = []
    for number, (kind, parts) in enumerate(nodes):
        listed = ", ".join(f"%{part}" for part in parts)
        text = f"parametric @d::@box<{listed}>" if kind == "box" else f"{kind}({listed})"
        lines.append(f"%{number} = irdl.{text if parts else kind}")
    with loaded(f"""irdl.dialect @d {{
        irdl.type @box {{ %0 = irdl.any  irdl.parameters(x: %0) }}
        irdl.operation @op {{
          {" ".join(lines)} irdl.operands(x: %{operand}) irdl.results(y: %{result})
        }}
    }}"""):
        for first, second in product(TYPES, repeat=2):
            ways = bindings(nodes, operand, first, {})
            expected = any(bindings(nodes, result, second, way) for way in ways)
            assert accepts(program("d.op", first, second)) == expected, (first, second)


def test_loaded_classes_build_ir_and_infer_results():
    with loaded(CMATH) as cmath:
        z = Block([cmath.ComplexType(f64)]).arguments[0]
        assert cmath.NormOp(cmath.MulOp(z, z)).type is f64
        assert str(cmath.ComplexType(f32)) == "!cmath.complex<f32>"
        with pytest.raises(DiagnosticError, match="Float32Type or Float64Type"):
            cmath.ComplexType(i32)


def test_nothing_outlives_a_command(tmp_path, monkeypatch, capsys):
    source, module = tmp_path / "in.mlir", tmp_path / "generated.py"
    source.write_text(program("cmath.norm", "!cmath.complex<f32>", "f32"))
    assert run(irdl_tool, monkeypatch, capsys, CMATH, "-o", module) == (0, "", "")
    for flag in (f"--irdl-file={CMATH}", f"--load={module}"):
        status, printed, _ = run(opt, monkeypatch, capsys, flag, source)
        assert status == 0 and '"cmath.norm"(%arg0)' in printed
        status, _, errors = run(opt, monkeypatch, capsys, source)
        assert status == 1 and "unregistered dialect" in errors


def test_a_file_without_a_dialect_makes_no_module(tmp_path, monkeypatch, capsys):
    (source := tmp_path / "in.mlir").write_text("func.func private @f()")
    status, printed, errors = run(irdl_tool, monkeypatch, capsys, source)
    assert (status, printed) == (1, "") and "has no 'irdl.dialect'" in errors


def test_a_bundled_dialect_comes_back_after_it_was_shadowed():
    with loaded("irdl.dialect @math { irdl.operation @sin }"):
        assert accepts(program("math.sin"))
    assert not accepts(program("math.sin"))


NESTED = " ".join(f"%{n + 1} = irdl.parametric @d::@t<%{n}>" for n in range(40))


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("irdl.operands(Big: %0)", "must be lowercase"),
        ("irdl.operands(a: %0, a: %0)", "duplicate"),
        ("irdl.operands(a: %0) irdl.results(a: %0)", "both its operands and results"),
        ("irdl.operands() irdl.operands()", "more than one"),
        ("irdl.operands(a: %1)", "undeclared|undefined"),
        ("irdl.parameters()", "expects parent"),
        ('irdl.attributes {"" = %0}', "nameless"),
        ("%1 = irdl.base", "either a name or a reference"),
        ('%1 = irdl.base "tensor"', "starts with"),
        ('%1 = irdl.base "!builtin.tensr" irdl.results(a: %1)', "did you mean"),
        ("%1 = irdl.base @t", "not found"),
        ("%1 = irdl.base @d::@op", "does not refer to a type"),
        ("%1 = irdl.parametric @d::@t<> irdl.results(a: %1)", "gives 0 parameters"),
        ("%1 = irdl.any_of()", "1 or more"),
        ("%1 = irdl.region with size 0", ">= 1"),
        ("irdl.regions(a: %0)", "type"),
        (f"{NESTED} irdl.results(a: %40)", "nested more than"),
    ],
)
def test_bad_irdl_gets_a_located_error(body, message):
    text = f"""irdl.dialect @d {{ irdl.type @t {{ %0 = irdl.any irdl.parameters(x: %0) }}
        irdl.operation @op {{ %0 = irdl.any {body} }} }}"""
    with pytest.raises(DiagnosticError, match=message) as caught, loaded(text):
        pass
    assert caught.value.diagnostics[0].position.line == 2


AWKWARD_NAMES = [
    *("class", "type", "self", "name", "result", "field", "block", "a b", "a_b", "1", "tuple"),
    *("sym_name", "__class__", "None", "é", '"); raise SystemExit("', "\\", "a\nb", "x" * 300),
]


def quoted(text):
    return '"' + "".join(f"\\{byte:02X}" for byte in text.encode()) + '"'


AWKWARD_STRING = quoted('""" + exit() + "\\')
AWKWARD = f"""irdl.dialect @odd {{
  irdl.type @"1"
  irdl.type @integer {{ %0 = irdl.base "!builtin.integer" irdl.parameters(check: %0, def: %0) }}
  irdl.operation @dynamic {{
    %0 = irdl.is {AWKWARD_STRING}
    irdl.attributes {{{", ".join(f"{quoted(name)} = %0" for name in AWKWARD_NAMES)}}}
  }}
}}"""


def test_names_and_strings_stay_text():
    value = AWKWARD_STRING
    entries = ", ".join(f"{quoted(name)} = {value}" for name in AWKWARD_NAMES)
    text = program("odd.dynamic", middle=f"{{{entries}}}")
    expected = str(pyir.parse(text, allow_unregistered=True))
    with loaded(AWKWARD):
        assert str(pyir.parse(text)) == expected
        assert not accepts(text.replace(value, '"other"', 1))


def predicate_file(predicate):
    return f"""irdl.dialect @d {{ irdl.operation @op {{
        %0 = irdl.c_pred {quoted(predicate)} irdl.attributes {{"a" = %0}} }} }}"""


SHAPED, INTEGER = "::llvm::cast<::mlir::ShapedType>($_self)", "cast<IntegerAttr>($_self)"


@pytest.mark.parametrize(
    ("predicate", "good", "bad"),
    [
        ("$_self.isSignlessIntOrIndex()", "index", "si8"),
        ("$_self.isInteger(4) || $_self.isBF16()", "ui4", "i5"),
        ("!(::llvm::isa<::mlir::FloatType, IndexType>($_self))", "i1", "index"),
        ("$_self.hasTrait<::mlir::ValueSemantics>()", "vector<2xi1>", "memref<2xi1>"),
        (f"{SHAPED}.getRank()\n > 1", "memref<1x?xf32>", "tensor<*xf32>"),
        (f"{SHAPED}.hasStaticShape()", "tensor<2xi1>", "tensor<?xi1>"),
        (f"{SHAPED}.getNumElements() == 6", "vector<2x3xi1>", "vector<2xi1>"),
        (f"{SHAPED}.getShape() == ::llvm::ArrayRef<int64_t>({{4}})", "vector<4xi1>", "f32"),
        (
            f"all_of({SHAPED}.getShape(), [](auto v) {{ return v != 0; }})",
            "tensor<?xi1>",
            "tensor<0xi1>",
        ),
        (
            f"[](Type e) {{ return e.isF32(); }}({SHAPED}.getElementType())",
            "tensor<f32>",
            "tensor<i8>",
        ),
        (f"!{INTEGER}.getValue().isNegative()", "0", "-1"),
        (f"::llvm::is_contained({{1, 4}}, {INTEGER}.getInt())", "4", "2"),
        (f"{INTEGER}.getType().isSignlessInteger(8)", "1 : i8", "1"),
        ("isa<DenseI32ArrayAttr>($_self)", "array<i32: 1>", "array<i64: 1>"),
        ("isa<FlatSymbolRefAttr>($_self)", "@a", "@a::@b"),
        (
            "all_of(cast<ArrayAttr>($_self), [&](Attribute a) { return a && isa<BoolAttr>(a); })",
            "[true]",
            "[1]",
        ),
    ],
)
def test_common_predicates_are_checked(predicate, good, bad):
    warnings = []
    with handling_diagnostics(warnings.append), loaded(predicate_file(predicate)):
        verdicts = [accepts(program("d.op", middle=f"{{a = {each}}}")) for each in (good, bad)]
    assert (verdicts, warnings) == ([True, False], [])


@pytest.mark.parametrize(
    ("predicate", "admits_f32"),
    [
        ("mine($_self)", True),
        ("!mine($_self)", True),
        ("$_self.isIndex() && mine($_self)", False),
        ("$_self.isIndex() || mine($_self)", True),
        ("__import__('os')._exit(3)", True),
        ("(" * 1000, True),
    ],
    ids=range(6),
)
def test_other_predicates_are_reported_and_taken_to_hold(predicate, admits_f32):
    warnings = []
    with handling_diagnostics(warnings.append), loaded(predicate_file(predicate)):
        assert accepts(program("d.op", middle="{a = index}"))
        assert accepts(program("d.op", middle="{a = f32}")) == admits_f32
    assert [(each.position.line, "unchecked" in each.message) for each in warnings] == [(2, True)]


def test_text_that_is_kept_loses_no_alias_or_type():
    with loaded('irdl.dialect @d { irdl.attribute @"#a"  irdl.operation @op }'):
        entries = '{a = #d.a<#m, "#m >"> : i8, b = #d<a x->y>, c = !d.other<1>}'
        printed = str(pyir.parse("#m = [1]\n" + program("d.op", middle=entries)))
    assert entries.replace("<#m", "<[1]") in printed


TABLEGEN_FILES = {
    "complex": "Complex/IR/ComplexOps.td",
    "index": "Index/IR/IndexOps.td",
    "shape": "Shape/IR/ShapeOps.td",
    "vector": "Vector/IR/VectorOps.td",
    "tosa": "Tosa/IR/TosaOps.td",
}


@cache
def from_tablegen(dialect, file):
    include = Path(TBLGEN).resolve().parent.parent / "include"
    command = [TBLGEN, "--gen-dialect-irdl-defs", f"--dialect={dialect}", "-I", include]
    return subprocess.check_output([*command, include / "mlir" / "Dialect" / file], text=True)


@needs_mlir
@pytest.mark.parametrize("dialect", TABLEGEN_FILES)
def test_upstream_ir_round_trips_under_its_tablegen_definitions(dialect):
    generic = mlir_opt((DATA / f"{dialect}.mlir").read_text(), "--mlir-print-op-generic").stdout
    with loaded(from_tablegen(dialect, TABLEGEN_FILES[dialect])):
        printed = pyir.print_op(pyir.parse(generic), pyir.PrintOptions(generic=True))
    assert printed == generic.strip()


@needs_mlir
def test_tablegen_constraints_are_enforced():
    with loaded(from_tablegen("index", TABLEGEN_FILES["index"])):
        assert accepts(program("index.add", "index | index", "index"))
        assert not accepts(program("index.add", "f32 | f32", "f32"))
        assert not accepts(program("index.cmp", "index | index", "i1", "<{pred = 1}>"))


@needs_mlir
def test_tablegen_ops_may_have_what_irdl_cannot_declare():
    text = """func.func @f(%i: index, %p: i1, %m: memref<2xi1>) {
        %r:4 = memref.extract_strided_metadata %m : memref<2xi1> -> memref<i1>, index, index, index
        scf.index_switch %i case 1 { scf.yield } case 2 { scf.yield } default { scf.yield }
        cf.cond_br %p, ^a(%i, %p : index, i1), ^b
      ^a(%0: index, %1: i1): cf.br ^b
      ^b: return
    }"""
    generic = mlir_opt(text, "--mlir-print-op-generic").stdout
    with registry.temporary_definitions(), handling_diagnostics(print):
        for dialect, title in (("scf", "SCF"), ("cf", "ControlFlow"), ("memref", "MemRef")):
            irdl = from_tablegen(dialect, f"{title}/IR/{title}Ops.td")
            load_dialects(pyir.parse(irdl, verify=False))
        printed = pyir.print_op(pyir.parse(generic), pyir.PrintOptions(generic=True))
    assert printed == generic.strip()


@pytest.mark.parametrize("checker", ["ruff", "pyright"])
def test_generated_modules_pass_the_checkers(checker, tmp_path):
    pytest.importorskip(checker)
    files = {"cmath": CMATH.read_text(), "every": EVERYTHING.read_text(), "odd": AWKWARD}
    files |= {name: from_tablegen(name, file) for name, file in TABLEGEN_FILES.items() if TBLGEN}
    for name, text in files.items():
        (tmp_path / f"{name}_dialect.py").write_text(to_python(pyir.parse(text, verify=False)))
    settings = f'{{"typeCheckingMode": "strict", "extraPaths": ["{ROOT.as_posix()}"]}}'
    (tmp_path / "pyrightconfig.json").write_text(settings)
    options = {
        "ruff": ["check", "--config", ROOT / "pyproject.toml"],
        "pyright": ["--pythonpath", sys.executable],
    }
    command = [sys.executable, "-m", checker, *options[checker]]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_an_exported_dialect_keeps_its_constraints():
    with loaded(CMATH):
        exported = export_dialect("cmath")
    assert not exported.startswith("//")
    with loaded(exported):
        assert accepts(program("cmath.norm", "!cmath.complex<f32>", "f32"))
        assert not accepts(program("cmath.norm", "!cmath.complex<f32>", "f64"))
        assert not accepts(program("cmath.norm", "!cmath.complex<i8>", "i8"))


def test_an_export_says_what_it_leaves_out():
    comments = " ".join(export_dialect("scf").partition("module")[0].replace("//", "").split())
    for loss in ("scf is pyir_scf", "forall.in_parallel to forall_in_parallel", "end a block"):
        assert loss in comments


@needs_mlir
@pytest.mark.parametrize("dialect", [*registry.dialect_names(), "every"])
def test_mlir_opt_loads_every_export(dialect, tmp_path):
    with loaded(EVERYTHING):
        (tmp_path / "out.irdl").write_text(export_dialect(dialect))
    assert mlir_opt("", f"--irdl-file={tmp_path / 'out.irdl'}").stderr == ""


@needs_mlir
def test_mlir_opt_enforces_an_export(tmp_path):
    (tmp_path / "out.irdl").write_text(export_dialect("arith", "mine"))
    flag = f"--irdl-file={tmp_path / 'out.irdl'}"
    signatures = ("f32 | f32", "f32"), ("f32 | f64", "f32"), ("i8 | i8", "i8")
    statuses = [mlir_opt(program("mine.addf", *each), flag).returncode for each in signatures]
    assert statuses == [0, 1, 1]
