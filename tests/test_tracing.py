import html
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import pyir
from pyir.dialects import arith
from pyir.tools.opt import main
from pyir.tracing import Trace
from pyir.tracing.spelling import Speller

PROGRAM = """\
func.func private @twice(%x: i32) -> i32 {
  %0 = arith.addi %x, %x : i32
  return %0 : i32
}
func.func @f(%x: i32, %n: index, %c: i1) -> i32 {
  %true = arith.constant true
  %zero = arith.constant 0 : i32
  %0 = arith.addi %x, %zero : i32
  %1:2 = scf.for %i = %n to %n step %n iter_args(%a = %0, %b = %0) -> (i32, i32) {
    scf.yield %b, %a : i32, i32
  }
  %2 = scf.if %true -> i32 {
    %3 = func.call @twice(%1#0) : (i32) -> i32
    scf.yield %3 : i32
  } else {
    scf.yield %x : i32
  }
  cf.cond_br %c, ^left, ^join(%2 : i32)
^left:
  %3 = arith.subi %2, %x : i32
  cf.br ^join(%3 : i32)
^join(%r: i32):
  return %r : i32
}
"""
SUM = """\
func.func @f(%x: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %same = arith.addi %x, %zero : i32
  %square = arith.muli %same, %same : i32
  return %square : i32
}
"""
HOSTILE = "</script><img src=x onerror=alert(1)><!-- {{script}} &amp;"
CHECK_FILES = sorted((Path(__file__).parent / "filecheck").glob("*/canonicalize.mlir"))


def traced(source, passes):
    module = pyir.parse(source, allow_unregistered=True, keep_names=True)
    with Trace(module) as trace:
        pyir.run_pipeline(module, passes)
    return module, trace


def chain(length):
    lines = ["func.func @f(%v0: i32) -> i32 {", "%zero = arith.constant 0 : i32"]
    lines += [f"%v{n + 1} = arith.addi %v{n}, %zero : i32" for n in range(length)]
    return "\n".join([*lines, f"return %v{length} : i32", "}"])


def final_text(trace):
    """What the edits of a trace add up to."""
    places, spellings = {}, {}
    for edit in (edit for edits in trace.versions for edit in edits):
        places[edit.id] = edit.place
        spellings[edit.id] = edit.spelling or spellings.get(edit.id)
    at = {place: id for id, place in places.items()}

    def siblings(place):
        while place in at:
            yield at[place]
            place = str(at[place])

    def lines(id):
        pieces, openings = spellings[id]
        yield from pieces[:1]
        for opening, piece in zip(openings, pieces[1:]):
            for block in siblings(f"{id}/{opening.position}"):
                yield from spellings[block].pieces
                yield from (line for op in siblings(f"{block}/0") for line in lines(op))
            yield piece

    return "\n".join(lines(at["root"]))


def test_each_rewrite_is_a_small_diff_under_its_name():
    _, trace = traced(SUM, "canonicalize")
    assert str(trace) == (
        "fold_addi on arith.addi at <string>:3:11\n"
        "  - %same = arith.addi %x, %zero : i32\n"
        "  - %square = arith.muli %same, %same : i32\n"
        "  + %square = arith.muli %x, %x : i32\n"
        "erase_dead_op on arith.constant at <string>:2:11\n"
        "  - %zero = arith.constant 0 : i32"
    )
    assert trace.counts == {"fold_addi": 1, "erase_dead_op": 1}


def test_a_replacement_takes_over_the_name():
    def to_sum(op: arith.MulIOp):
        return arith.AddIOp(op.lhs, op.rhs)

    module = pyir.parse(SUM)
    with Trace(module) as trace:
        pyir.Patterns(to_sum).apply(module, fold=False)
    assert trace.steps[0].diff == [
        "- %1 = arith.muli %0, %0 : i32",
        "+ %1 = arith.addi %0, %0 : i32",
    ]


@pytest.mark.parametrize(
    "source", [PROGRAM, *(path.read_text() for path in CHECK_FILES)], ids=lambda _: ""
)
def test_the_edits_add_up_to_the_result(source):
    for part in source.split("// -----"):
        module, trace = traced(part, "cse,inline,canonicalize,loop-invariant-code-motion")
        assert pyir.parse(final_text(trace), allow_unregistered=True).is_equivalent(module)


def test_a_rewrite_costs_what_it_touches(monkeypatch):
    spelled, spell = [], Speller.op
    monkeypatch.setattr(Speller, "op", lambda self, op: spelled.append(op) or spell(self, op))
    _, trace = traced(chain(500), "canonicalize")
    assert len(trace.steps) == 501 and len(spelled) < 3 * 500


def test_the_command_traces_each_part_and_prints_the_same_ir(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("in.mlir").write_text(f"{SUM}// -----\n{PROGRAM}")

    def opt(*flags):
        command = ["pyir-opt", "in.mlir", "--split-input-file", "--canonicalize", *flags]
        monkeypatch.setattr(sys, "argv", command)
        assert main() == 0
        return capsys.readouterr()

    output, errors = opt("--trace-rewrites", "--trace-html", "page.html")
    assert output == opt().out
    assert errors.startswith("// canonicalize\nfold_addi on arith.addi at in.mlir:3:11\n")
    assert errors.count("// canonicalize\n") == 2
    assert not re.search(r"https?:|src=|href=", Path("page.html").read_text())


def test_notebooks_get_highlighted_text():
    module, trace = traced(f'"t.op"() {{note = "{HOSTILE}"}} : () -> ()\n{SUM}', "cse")
    shown = module._repr_html_().partition("</style>")[2]
    assert '<span class="op">arith.addi</span> <span class="value">%x</span>' in shown
    assert html.unescape(re.sub(r"</?(span|pre)[^>]*>", "", shown)) == str(module)
    assert "<img" not in shown
    frame = re.fullmatch(
        r'<iframe sandbox="allow-scripts" .* srcdoc="([^"<]*)"></iframe>', trace._repr_html_()
    )
    assert html.unescape(frame[1]) == trace.html()


HARNESS = """<script type="module">
const all = (selector) => [...document.querySelectorAll(selector)];
const texts = (selector) => all(selector).map((each) => each.textContent.trim());
const press = (...keys) => keys
  .forEach((key) => dispatchEvent(new KeyboardEvent("keydown", {key})));
const hover = (name) => all(`[data-name="${name}"]`).at(-1)
  .dispatchEvent(new MouseEvent("mouseover", {bubbles: true}));
const seen = [];
SCRIPT
document.body.replaceChildren(Object.assign(document.createElement("output"), {
  textContent: JSON.stringify(seen),
}));
</script>"""


@pytest.fixture
def browse(tmp_path):
    """Runs a script in a trace's page, and returns what it has pushed onto `seen`."""
    chromium = shutil.which("chromium") or pytest.skip("needs chromium")

    def browse(trace, script):
        page = tmp_path / "page.html"
        page.write_text(trace.html() + HARNESS.replace("SCRIPT", script), encoding="utf-8")
        flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-sync --dump-dom"
        flags += (
            " --disable-background-networking --disable-component-update --window-size=1200,900"
        )
        flags += " --no-sandbox" * (hasattr(os, "geteuid") and os.geteuid() == 0)
        command = [
            chromium,
            *flags.split(),
            f"--user-data-dir={tmp_path / 'profile'}",
            page.as_uri(),
        ]
        shown = subprocess.run(command, capture_output=True, text=True, timeout=120).stdout
        return json.loads(html.unescape(re.search(r"<output>(.*)</output>", shown)[1]))

    return browse


def test_the_page_steps_by_keyboard_and_lights_uses(browse):
    source = f'{SUM}{SUM.replace("@f", "@g")}"t.op"() {{note = "{HOSTILE}"}} : () -> ()'
    module, trace = traced(source, "canonicalize,cse")
    script = """
    seen.push(texts(".line"), all("img").length, texts(".tally"));
    hover("%same");
    seen.push(all(".lit").length, all(".lit.definition").length, texts("#status"));
    press("ArrowRight", "ArrowRight");
    seen.push(texts("#title"), texts(".removed"), texts(".added"));
    press("n");
    seen.push(texts("#progress"));
    press("]");
    seen.push(texts("#title"), texts(".line"));
    press("Home");
    seen.push(texts(".line"));
    """
    first, *middle, last, first_again = browse(trace, script)
    assert f'"t.op"() {{note = "{HOSTILE}"}} : () -> ()' in first
    assert middle == [
        0, ["fold_addi2", "erase_dead_op2"],
        3, 1, ["%same is defined on line 10 and has 2 uses"],
        ["fold_addi"],
        ["%same = arith.addi %x, %zero : i32", "%square = arith.muli %same, %same : i32"],
        ["%square = arith.muli %x, %x : i32"],
        ["4 / 6"], ["cse"],
    ]  # fmt: skip
    assert last == [line.strip() for line in str(module).split("\n")]
    assert first_again == first


def test_the_page_draws_only_what_is_in_view_of_ten_thousand_rewrites(browse):
    _, trace = traced(chain(10_000), "canonicalize")
    script = """
    press("End", "k", "k");
    seen.push(texts(".added"));
    press("Home", "j", "j");
    seen.push(texts(".added"), texts(".tally")[0], all("*").length < 3000);
    """
    assert browse(trace, script) == [
        ["%v10000 = arith.addi %v0, %zero : i32"],
        ["%v2 = arith.addi %v0, %zero : i32"],
        "fold_addi10,000",
        True,
    ]
