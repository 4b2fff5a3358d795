"""Writes a command's result, without ever leaving half of it in a file."""

from __future__ import annotations

import errno
import os
import stat
import sys
from collections.abc import Iterable
from typing import BinaryIO, Self

_BATCH_SIZE = 1 << 16


class Output:
    """Stdout for None or `-`. A regular file changes only when `keep` is called, and at once."""

    def __init__(self, path: str | None) -> None:
        self._path = None if path == "-" else path
        self._draft: str | None = None

    def __enter__(self) -> Self:
        sys.stdout.flush()
        self._file = sys.stdout.buffer if self._path is None else self._open(self._path)
        return self

    def _open(self, path: str) -> BinaryIO:
        exists = os.path.exists(path)
        if (exists and not os.path.isfile(path)) or path.startswith(("/dev/std", "/dev/fd/")):
            return open(path, "ab")
        if exists and not os.access(path, os.W_OK):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), path)
        self._target = os.path.realpath(path)  # A symbolic link stays one.
        draft = os.path.join(os.path.dirname(self._target), f".pyir-{os.urandom(6).hex()}")
        try:
            file = open(draft, "xb")  # noqa: SIM115 - closed on leaving
        except OSError as error:
            raise OSError(error.errno, error.strerror, path) from None
        self._draft = draft
        if exists:
            os.chmod(draft, stat.S_IMODE(os.stat(path).st_mode))
        return file

    def write(self, pieces: Iterable[str]) -> None:
        batch: list[str] = []
        size = 0
        for piece in pieces:
            batch.append(piece)
            if (size := size + len(piece)) > _BATCH_SIZE:
                self._write("".join(batch))
                batch, size = [], 0
        self._write("".join(batch))

    def _write(self, text: str) -> None:
        self._file.write(text.encode(errors="surrogateescape"))
        self._file.flush()

    def keep(self) -> None:
        if self._draft:
            self._file.close()
            os.replace(self._draft, self._target)
            self._draft = None

    def __exit__(self, *_: object) -> None:
        try:
            if self._path is not None:
                self._file.close()
        finally:
            if self._draft:
                os.remove(self._draft)
