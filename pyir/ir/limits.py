"""How deep IR may nest, and the interpreter settings that work on large IR needs."""

from __future__ import annotations

import gc
import sys
from _thread import allocate_lock

MAX_NESTING = 2000
_FRAMES_PER_LEVEL = 16


class _LargeWork:
    """Pauses the cyclic collector and makes room for deep recursion, until the last user leaves."""

    def __init__(self) -> None:
        self._lock = allocate_lock()
        self._users = 0
        self._collecting = False
        self._recursion_limit = 0

    def __enter__(self) -> None:
        with self._lock:
            self._users += 1
            if self._users == 1:
                self._collecting, self._recursion_limit = gc.isenabled(), sys.getrecursionlimit()
                gc.disable()
                sys.setrecursionlimit(self._recursion_limit + MAX_NESTING * _FRAMES_PER_LEVEL)

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            if self._users == 0:
                sys.setrecursionlimit(self._recursion_limit)
                if self._collecting:
                    gc.enable()


large_work = _LargeWork()
