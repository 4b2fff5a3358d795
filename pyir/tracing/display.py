"""IR as HTML, for notebooks."""

from __future__ import annotations

import re
from html import escape
from importlib.resources import files

from pyir.ir import Operation
from pyir.printer import PrintOptions, print_op

TOKENS = {
    "generic": r'"[\w$]+\.[\w$.]+"(?=\()',
    "string": r'"(?:[^"\\]|\\.)*"',
    "comment": r"//.*",
    "value": r"%[\w$.-]+(?:#\d+)?",
    "block": r"\^[\w$.-]+",
    "symbol": r'@(?:[\w$.-]+|"(?:[^"\\]|\\.)*")',
    "attribute": r"#[\w$.]+",
    "type": r"![\w$.]+|\b(?:[su]?i\d+|[bt]?f\d+\w*|index|none|tensor|memref|vector|complex|tuple)\b"
    r"(?!\.)|(?<=<)[\d?*][\d?x*]*x(?:\w+)?",
    "number": r"-?\b(?:0x[\da-fA-F]+|\d+(?:\.\d*)?(?:[eE][-+]?\d+)?|true|false)\b",
    "op": r"\b[a-zA-Z_][\w$]*\.[\w$.]+|\b(?:module|return|call)\b",
}
"""CSS classes and what they colour, in a syntax that Python and JavaScript read alike."""

_MOST_LINES = 2000


def asset(name: str) -> str:
    return files(__package__ or __name__).joinpath(name).read_text(encoding="utf-8")


def highlighted(op: Operation) -> str:
    """The text of `op` in colour. A very long one is cut short, to keep the notebook quick."""
    lines = print_op(op, PrintOptions(elide_elements_above=1000)).split("\n")
    if len(lines) > _MOST_LINES:
        lines[_MOST_LINES:] = [f"// ... and {len(lines) - _MOST_LINES:,} more lines"]
    kinds = list(TOKENS)

    def coloured(found: re.Match[str]) -> str:
        text = escape(found[0])
        return (
            f'<span class="{kinds[found.lastindex - 1]}">{text}</span>' if found.lastindex else text
        )

    pattern = "|".join(f"({token})" for token in TOKENS.values()) + r"""|[<>&"']"""
    body = re.sub(pattern, coloured, "\n".join(lines))
    return f'<style>{asset("code.css")}</style><pre class="pyir">{body}</pre>'


def framed(page: str) -> str:
    """A whole page within another, unable to reach it."""
    style = "width: 100%; height: 560px; border: 1px solid #8884; border-radius: 6px"
    return f'<iframe sandbox="allow-scripts" style="{style}" srcdoc="{escape(page)}"></iframe>'
