"""Keeps the results of slow start-up work, such as grammar tables, from one run to the next."""

from __future__ import annotations

import marshal
import os
import re
import sys
from binascii import crc32
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any, TypeVar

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


@cache
def stored_regex(pattern: str) -> re.Pattern[str]:
    """`re.compile(pattern, re.ASCII)`, whose work is otherwise a tenth of a small run."""
    if sys.implementation.name != "cpython" or sys.version_info >= (3, 14):
        return re.compile(pattern, re.ASCII)  # What follows uses internals, where they are known.
    compiler: Any = sys.modules["re._compiler"]

    def translate() -> tuple[list[int], int, dict[str, int]]:
        parsed = compiler._parser.parse(pattern, re.ASCII.value)
        program = list(map(int, compiler._code(parsed, re.ASCII.value)))
        return program, parsed.state.groups, parsed.state.groupdict

    program, groups, numbers = stored(f"regex {sys.version} {pattern}", translate)
    names = tuple(map({number: name for name, number in numbers.items()}.get, range(groups)))
    return compiler._sre.compile(pattern, re.ASCII.value, program, groups - 1, numbers, names)


def _write_atomically(path: str, data: bytes) -> None:
    os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
    with open(draft := f"{path}.{os.urandom(8).hex()}", "xb") as file:
        file.write(data)
    os.replace(draft, path)
