"""Reads the `{-# ... #-}` section, which holds the blobs of `dense_resource` attributes."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeAlias

from pyir.dialects.builtin import Resource

from .cursor import Cursor
from .lalr import TextError
from .lexical import read_hex, string_end

ExternalResources: TypeAlias = dict[str, dict[str, str | bool]]
"""Entries that belong to other tools, by group and key. They are only carried along."""

_ALIGNMENT_DIGITS = 8


def read_file_metadata(
    cursor: Cursor, resource_named: Callable[[str], Resource], external: ExternalResources
) -> None:
    def section() -> None:
        at, kind = cursor.offset(), cursor.keyword()
        if kind not in ("dialect_resources", "external_resources"):
            raise cursor.error(f"unknown key '{kind}' in file metadata dictionary", at)
        _entries(cursor, dialect_group if kind == "dialect_resources" else external_group)

    def dialect_group(dialect: str, at: int) -> None:
        if dialect != "builtin":
            raise cursor.error(f"dialect '{dialect}' has no resources", at)
        _entries(cursor, lambda name, _: _read_blob(cursor, resource_named(name)))

    def external_group(group: str, at: int) -> None:
        values = external.setdefault(group, {})
        _entries(cursor, lambda key, _: values.update({key: _external_value(cursor)}))

    cursor.delimited("{-#", "#-}", section)


def _entries(cursor: Cursor, read_value: Callable[[str, int], None]) -> None:
    """Reads `: {key: ..., key: ...}`. Each value starts at its own colon."""

    def entry() -> None:
        at = cursor.offset()
        read_value(cursor.keyword_or_string(), at)

    cursor.expect(":")
    cursor.delimited("{", "}", entry)


def _external_value(cursor: Cursor) -> str | bool:
    cursor.expect(":")
    return cursor.accept("true") or (not cursor.accept("false") and cursor.string())


def _read_blob(cursor: Cursor, resource: Resource) -> None:
    cursor.expect(":")
    text, start = cursor.text, cursor.offset()
    if not text.startswith('"0x', start):
        raise cursor.error(f"expected hex string blob for key '{resource.name}'")
    data_start = start + len('"0x') + _ALIGNMENT_DIGITS
    try:
        end = string_end(text, start)
        if end <= data_start:
            raise TextError(start, "expected the blob to start with 4 bytes of alignment")
        alignment = int.from_bytes(read_hex(text, start + len('"0x'), data_start), "little")
        if alignment.bit_count() > 1:
            raise TextError(start, f"the blob's alignment, {alignment}, is not a power of 2")
        resource.data, resource.alignment = read_hex(text, data_start, end - 1), alignment
    except TextError as error:
        raise cursor.error(error.message, start) from None
    cursor.pos = end
