"""Spells strings, and names that need quotes unless they are identifiers."""

from __future__ import annotations

import re

_is_identifier = re.compile(r"[A-Za-z_][\w$.]*", re.ASCII).fullmatch
_is_plain = re.compile(r"[ !#-\[\]-~]*").fullmatch
_ESCAPES = {byte: f"\\{byte:02X}" for byte in (*range(32), ord('"'), *range(127, 256))}
_ESCAPES[ord("\\")] = "\\\\"


def quote(text: str) -> str:
    if not _is_plain(text):  # Latin-1 gives one character for each byte.
        text = text.encode(errors="surrogateescape").decode("latin-1").translate(_ESCAPES)
    return f'"{text}"'


def keyword_or_string(name: str) -> str:
    return name if _is_identifier(name) else quote(name)


def symbol(name: str) -> str:
    return "@" + keyword_or_string(name)
