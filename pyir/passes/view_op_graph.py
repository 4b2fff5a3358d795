"""Draws IR as a Graphviz graph."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator, Sequence
from itertools import count, pairwise
from typing import Annotated
from zlib import crc32

from pyir.ir import Attribute, Block, Operation, Value
from pyir.printer import Printer, PrintOptions
from pyir.printer.names import name_values

from ._definition import Pass

_OPTIONS = PrintOptions(local_scope=True, elide_elements_above=16)
_STYLE = """compound=true; fontname="monospace"; fontsize=11; ranksep=0.35; color="#9aa4b2";
node [shape=Mrecord, style=filled, fillcolor=white, fontname="monospace", fontsize=10];
edge [color="#39424e", arrowsize=0.6];"""
_CONTROL = 'style=dashed, color="#d1495b"'


class ViewOpGraph(Pass, name="view-op-graph"):
    """Prints a Graphviz graph of data flow and control flow to stderr."""

    max_label_len: Annotated[int, "Cut types and attributes down to this many characters"] = 20
    print_attrs: Annotated[bool, "Show properties and attributes"] = True
    print_control_flow_edges: Annotated[bool, "Link each op to those that may run next"] = False
    print_data_flow_edges: Annotated[bool, "Link each value to its uses"] = True
    print_result_types: Annotated[bool, "Show the types of values"] = True

    def run(self, op: Operation) -> None:
        print(self.graph(op), file=sys.stderr)

    def graph(self, op: Operation) -> str:
        drawing = _Drawing(op, self)
        return "\n".join(["digraph G {", _STYLE, *drawing.lines, *drawing.edges(), "}"])


def _escaped(text: str) -> str:
    text = "".join(c if c.isprintable() else "?" for c in text).replace("&", "&amp;")
    return re.sub(r'[\\"{}|<>]', r"\\\g<0>", text)


class _Drawing:
    """An op is a record of operands, name and results. A block is a box, headed by its label."""

    def __init__(self, root: Operation, options: ViewOpGraph) -> None:
        self.options, self.names = options, name_values(root, _OPTIONS)
        self.printer = Printer(_OPTIONS)
        self.lines: list[str] = []
        self.nodes: dict[Operation | Block, str] = {}
        self.ports: dict[Value, str] = {}
        self.numbers = count()
        self._op(root)

    def _short(self, attribute: Attribute) -> str:
        text = "".join(self.printer.finish([self.printer.attribute(attribute)]))
        limit = self.options.max_label_len
        return _escaped(text if len(text) <= limit else f"{text[:limit]}...")

    def _node(
        self, item: Operation | Block, rows: list[str], values: Sequence[Value], style: str
    ) -> None:
        node = self.nodes[item] = f"v{next(self.numbers)}"
        cells: list[str] = []
        for position, value in enumerate(values):
            self.ports[value] = f"{node}:out{position}:s"
            type = f": {self._short(value.type)}" if self.options.print_result_types else ""
            cells.append(f"<out{position}> {self.names[value]}{type}")
        rows += [f"{{{'|'.join(cells)}}}"] if cells else []
        self.lines.append(f'{node} [label="{{{"|".join(rows)}}}", {style}];')

    def _op(self, op: Operation) -> None:
        text = _escaped(op.name)
        entries = self.printer.dictionary_entries(op) if self.options.print_attrs else []
        if entries:
            shown = (f"{_escaped(name)} = {self._short(each)}\\l" for name, each in entries)
            text += f"\\n{''.join(shown)}"
        inputs = "|".join(
            f"<in{position}> {self.names.get(value, '')}"
            for position, value in enumerate(op.operands)
        )
        style = f'fillcolor="{crc32(op.name.encode(errors="replace")) % 100 / 100} 0.18 1"'
        blocks = [block for region in op.regions for block in region.blocks]
        if blocks:
            self.lines.append(f'subgraph cluster_{next(self.numbers)} {{ style="rounded";')
        self._node(op, [f"{{{inputs}}}", text] if inputs else [text], op.results, style)
        for block in blocks:
            self.lines.append(f'subgraph cluster_{next(self.numbers)} {{ style="rounded,dotted";')
            self._node(block, [self.names[block]], block.arguments, 'fillcolor="#eef1f5"')
            for inner in block.ops:
                self._op(inner)
            self.lines.append("}")
        self.lines += ["}"] if blocks else []

    def edges(self) -> Iterator[str]:
        nodes, shows_control = self.nodes, self.options.print_control_flow_edges
        order = _CONTROL if shows_control else "style=invis"  # It still keeps blocks in order.
        for item, node in nodes.items():
            if isinstance(item, Block):
                chain = [item, *item.ops] if shows_control else [item, *item.ops[:1]]
                for first, second in pairwise(chain):
                    yield f"{nodes[first]} -> {nodes[second]} [{order}];"
                continue
            entries = [region.entry for region in item.regions if not region.is_empty]
            for block in (*entries, *item.successors):
                if block in nodes:
                    yield f"{node} -> {nodes[block]} [{order}];"
            for position, value in enumerate(item.operands):
                if self.options.print_data_flow_edges and value in self.ports:
                    yield f"{self.ports[value]} -> {node}:in{position}:n;"
