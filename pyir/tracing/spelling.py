"""Spells one op or block label at a time, without what is nested in it."""

# pyright: reportPrivateUsage=false
from __future__ import annotations

from typing import NamedTuple

from pyir.ir import Block, Operation, Region
from pyir.ir.verifier import verify_alone
from pyir.printer import Printer, PrintOptions
from pyir.printer.names import Names

_OPTIONS = PrintOptions(local_scope=True, elide_elements_above=64)
_GAP = "\0"


class Opening(NamedTuple):
    """A region that an op's text makes room for, and what of its entry block shows there."""

    position: int
    arguments: bool
    terminator: bool


class Spelling(NamedTuple):
    pieces: tuple[str, ...] = ()
    """The text before, between and after the regions. None at all if the syntax implies it."""
    openings: tuple[Opening, ...] = ()


class _ShallowPrinter(Printer):
    def shallow(self, op: Operation) -> Spelling:
        self._chunks, self._regions, self._openings = [], [], list[Opening]()
        self._operations([op], "", op.parent.default_dialect if op.parent else "builtin")
        text = "".join(self.finish(self._chunks)).removesuffix("\n")
        return Spelling(tuple(text.split(f"\n{_GAP}")), tuple(self._openings))

    def _region(
        self,
        region: Region,
        arguments: bool,
        terminators: bool,
        empty_block: bool,
        indent: str,
        dialect: str,
    ) -> None:
        assert region.parent
        self._openings.append(Opening(region.parent.regions.index(region), arguments, terminators))
        self._chunks.append(f"{_GAP}{indent}}}")


class Speller:
    def __init__(self, names: Names) -> None:
        self._custom = _ShallowPrinter(_OPTIONS, names)
        self._generic = _ShallowPrinter(_OPTIONS._replace(generic=True), names)
        self._verified: set[object] = set()

    def op(self, op: Operation) -> Spelling:
        try:
            verify_alone(op, self._verified)
            return self._custom.shallow(op)
        except Exception:  # Custom syntax may assume anything that a bad rewrite has broken.
            return self._generic.shallow(op)

    def label(self, block: Block) -> Spelling:
        printer = self._custom
        arguments = ", ".join(map(printer.argument, block.arguments))
        return Spelling((f"{printer.block(block)}{f'({arguments})' if arguments else ''}:",))
