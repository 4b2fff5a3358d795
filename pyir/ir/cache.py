"""Keeps the results of slow start-up work, such as grammar tables, from one run to the next."""

from __future__ import annotations

import marshal
import os
import sys
from binascii import crc32
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

_T = TypeVar("_T")


def stored(key: str, make: Callable[[], _T]) -> _T:
    """What `make` gives, which must follow from `key` alone and be fit for `marshal`."""
    home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    path = f"{home}/pyir/{sys.implementation.cache_tag}-{crc32(key.encode()):08x}"
    with suppress(OSError, EOFError, ValueError, TypeError), open(path, "rb", buffering=0) as file:
        stored_key, value = marshal.loads(file.read())
        if stored_key == key:
            return value
    value = make()
    with suppress(OSError):  # Without a writable cache, each run does its own work.
        _write_atomically(path, marshal.dumps((key, value)))  # pyright: ignore[reportArgumentType]
    return value


def _write_atomically(path: str, data: bytes) -> None:
    os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
    with open(draft := f"{path}.{os.urandom(8).hex()}", "xb") as file:
        file.write(data)
    os.replace(draft, path)
