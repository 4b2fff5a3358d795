"""Strings, comments and bracketed bodies. The text may be huge, so this leans on `str.find`."""

from __future__ import annotations

import re
from binascii import a2b_hex
from io import BytesIO

from pyir.ir import VerifyError

from .lalr import TextError

_ESCAPES = {b"n": b"\n", b"t": b"\t", b'"': b'"', b"\\": b"\\"}
_CLOSERS = {"<": ">", "(": ")", "[": "]", "{": "}"}
_HEX_PIECE = 1 << 20


def string_end(text: str, start: int) -> int:
    """The offset just past the string whose opening quote is at `start`."""
    pos = start + 1
    while (quote := text.find('"', pos)) >= 0 and text.find("\n", pos, quote) < 0:
        before = quote
        while text[before - 1] == "\\":
            before -= 1
        pos = quote + 1
        if (quote - before) % 2 == 0:
            return pos
    raise TextError(start, "expected '\"' to end the string on this line")


def unquote(token: str) -> str:
    """The value of a string literal. A bare name is its own value."""
    if token[0] != '"':
        return token
    if "\\" not in token:
        return token[1:-1]
    spelled = token[1:-1].encode(errors="surrogateescape")
    return re.sub(rb"\\([0-9a-fA-F]{2}|.)", _unescape, spelled).decode(errors="surrogateescape")


def _unescape(found: re.Match[bytes]) -> bytes:
    if len(found[1]) == 2:
        return a2b_hex(found[1])
    if found[1] not in _ESCAPES:
        raise VerifyError("unknown escape in string literal")
    return _ESCAPES[found[1]]


def read_hex(text: str, start: int, end: int) -> bytes:
    """The bytes that the digits between two offsets spell, read without a whole copy of them."""
    data = BytesIO()
    try:
        for pos in range(start, end, _HEX_PIECE):
            data.write(a2b_hex(text[pos : min(pos + _HEX_PIECE, end)]))
    except ValueError:
        raise TextError(start, "expected an even number of hex digits after '0x'") from None
    return data.getvalue()


def body_end(text: str, start: int, limit: int) -> int:
    """The offset past the bracket that closes the one at `start`, apart from strings and arrows."""
    search = re.compile(r'->|[<>()\[\]{}"]').search
    closers: list[str] = []
    pos = start
    while found := search(text, pos, limit):
        token, pos = found[0], found.end()
        if token == '"':
            pos = string_end(text, found.start())
        elif token in _CLOSERS:
            closers.append(_CLOSERS[token])
        elif token != "->":
            if token != closers.pop():
                raise TextError(found.start(), f"unbalanced '{token}' in dialect body")
            if not closers:
                return pos
    raise TextError(start, f"unbalanced '{text[start]}' in dialect body")


def blank_comments(text: str) -> str:
    """`text` with spaces in place of its comments."""
    pieces: list[str] = []
    copied = pos = 0
    # Finding one character is fifty times as fast as finding two.
    while (slash := text.find("/", pos)) >= 0 and (slashes := text.find("//", slash)) >= 0:
        line_start = max(pos, text.rfind("\n", pos, slashes))
        pos = text.find("\n", slashes)
        pos = len(text) if pos < 0 else pos
        if (comment := _comment_start(text, line_start, slashes, pos)) >= 0:
            pieces += text[copied:comment], " " * (pos - comment)
            copied = pos
    return "".join([*pieces, text[copied:]]) if pieces else text


def _comment_start(text: str, pos: int, slashes: int, line_end: int) -> int:
    """Where the comment on this line starts, or -1: `//` is plain text in a string or a body."""
    if text.find('"', pos, slashes) < 0 and text.find("<", pos, slashes) < 0:
        return slashes
    search = re.compile(r'//|"|[#!][\w$.-]++<').search
    while found := search(text, pos, line_end):
        if found[0] == "//":
            return found.start()
        try:
            last = found.end() - 1
            pos = string_end(text, last) if found[0] == '"' else body_end(text, last, line_end)
        except TextError:
            # What is left open is the parser's to report; a body may go on past this line.
            return text.find("//", found.end(), line_end) if found[0] != '"' else -1
    return -1
