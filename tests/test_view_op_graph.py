import json
import shutil
import subprocess

import pytest

import pyir

pytestmark = pytest.mark.skipif(not shutil.which("dot"), reason="needs Graphviz")

PROGRAM = r"""
func.func @f(%a: i32, %c: i1) -> i32 {
  %0 = "t.op"(%a) {note = "\\N|{<&lt;>}"} : (i32) -> i32
  cf.cond_br %c, ^exit(%0 : i32), ^exit(%a : i32)
^exit(%x: i32):
  return %x : i32
}
"""


def drawn(capsys, options=""):
    """The texts of each node, and the visible edges between the nodes' titles, as dot lays out."""
    pyir.run_pipeline(pyir.parse(PROGRAM, allow_unregistered=True), f"view-op-graph{{{options}}}")
    dot = subprocess.run(
        ["dot", "-Tjson"], input=capsys.readouterr().err, capture_output=True, text=True
    )
    assert dot.returncode == 0 and not dot.stderr
    graph = json.loads(dot.stdout)
    texts = {
        node["_gvid"]: [step["text"] for step in node.get("_ldraw_", ()) if "text" in step]
        for node in graph["objects"]
    }
    titles = {id: next((t for t in texts[id] if t[0] != "%"), None) for id in texts}
    edges = [
        (titles[edge["tail"]], titles[edge["head"]], edge.get("style", "solid"))
        for edge in graph["edges"]
        if edge.get("style") != "invis"
    ]
    return {titles[id]: texts[id] for id in texts}, sorted(edges)


def test_data_flow(capsys):
    nodes, edges = drawn(capsys)
    assert nodes["t.op"] == ["%arg0", "t.op", r'note = "\\N|{<&lt;>}"', "%0: i32"]
    assert [edge[:2] for edge in edges] == [
        ("^bb0", "cf.cond_br"), ("^bb0", "cf.cond_br"), ("^bb0", "t.op"),
        ("^bb1", "func.return"), ("t.op", "cf.cond_br"),
    ]  # fmt: skip


def test_control_flow(capsys):
    _, edges = drawn(capsys, "print-control-flow-edges print-data-flow-edges=false")
    assert {style for *_, style in edges} == {"dashed"}
    assert edges.count(("cf.cond_br", "^bb1", "dashed")) == 2
    assert ("t.op", "cf.cond_br", "dashed") in edges


def test_labels_can_be_cut_down(capsys):
    assert drawn(capsys, "max-label-len=2")[0]["t.op"][2:] == ['note = "\\...', "%0: i3..."]
    bare, _ = drawn(capsys, "print-attrs=false print-result-types=false")
    assert bare["t.op"] == ["%arg0", "t.op", "%0"]
