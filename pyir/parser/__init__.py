"""Text to IR."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import TypeVar

from pyir.dialects.builtin import ModuleOp
from pyir.ir import Attribute, FileLineColLoc, Operation, Region, Source, Type
from pyir.ir.limits import large_work
from pyir.ir.listeners import unheard

from .operations import Parser

__all__ = ["Parser", "decode", "load", "parse", "parse_attribute", "parse_source", "parse_type"]

_T = TypeVar("_T")


def decode(data: bytes) -> str:
    """A file's bytes as text. Bytes that are not UTF-8 survive, since MLIR strings may hold any."""
    return data.decode("utf-8-sig", "surrogateescape")


def parse_source(
    source: Source,
    *,
    allow_unregistered: bool = False,
    keep_names: bool = False,
    implicit_module: bool = True,
    verify: bool = True,
) -> Operation:
    """The top-level ops in a module, unless they are one already or `implicit_module` is off."""
    if source.text.startswith("ML\udcefR"):
        is_jax = "StableHLO" in source.text[:32]
        way = (
            "jax.export.deserialize(data).mlir_module()" if is_jax else "mlir-opt FILE -o FILE.mlir"
        )
        message = f"this is MLIR bytecode; convert it to text with `{way}`"
        raise Source("", source.name).error(0, message)
    with large_work, unheard():
        block = Parser(source, allow_unregistered, keep_names).top_level()
        root = block.first_op if block.first_op is block.last_op else None
        if root and (isinstance(root, ModuleOp) or not implicit_module):
            root.detach()
        elif implicit_module:
            root = ModuleOp(Region(block))
            root.set_source(source, len(source.text))
            source.locations[len(source.text)] = FileLineColLoc(source.name, 0, 0)
        else:
            raise source.error(0, f"expected one top-level operation, found {len(block.ops)}")
        if verify:
            root.verify()
    return root


def parse(
    text: str,
    name: str = "<string>",
    *,
    allow_unregistered: bool = False,
    keep_names: bool = False,
    verify: bool = True,
) -> ModuleOp:
    """Reads and verifies a module. Bad input raises `DiagnosticError`."""
    source = Source(text.removeprefix("\ufeff"), name)
    module = parse_source(
        source, allow_unregistered=allow_unregistered, keep_names=keep_names, verify=verify
    )
    assert isinstance(module, ModuleOp)
    return module


def load(
    path: str | os.PathLike[str],
    *,
    allow_unregistered: bool = False,
    keep_names: bool = False,
    verify: bool = True,
) -> ModuleOp:
    """As `parse`, from a file."""
    with open(path, "rb") as file:
        text = decode(file.read())
    return parse(
        text,
        os.fspath(path),
        allow_unregistered=allow_unregistered,
        keep_names=keep_names,
        verify=verify,
    )


def _parse_whole(text: str, allow_unregistered: bool, read: Callable[[Parser], _T]) -> _T:
    with large_work:
        parser = Parser(Source(text), allow_unregistered)
        found = read(parser)
    if parser.offset() < len(text):
        raise parser.error("unexpected text at the end", parser.offset())
    return found


def parse_type(text: str, *, allow_unregistered: bool = False) -> Type:
    return _parse_whole(text, allow_unregistered, Parser.type)


def parse_attribute(text: str, *, allow_unregistered: bool = False) -> Attribute:
    return _parse_whole(text, allow_unregistered, Parser.attribute)
