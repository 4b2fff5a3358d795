"""Syntax that the prefetch ops of memref and affine share."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyir.dialects.builtin import Directive

if TYPE_CHECKING:
    from pyir.parser import Parser
    from pyir.printer import Printer


class Choice(Directive):
    """A flag that is spelt as one of two keywords."""

    def __init__(self, no: str, yes: str) -> None:
        self.words = no, yes

    def parse(self, parser: Parser) -> bool:
        at, word = parser.offset(), parser.keyword()
        if word not in self.words:
            raise parser.error(f"expected {' or '.join(map(repr, self.words))}", at)
        return word == self.words[True]

    def spell(self, printer: Printer, value: bool) -> str:
        return self.words[value]
