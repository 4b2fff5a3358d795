"""A position in a source text, and the tokens that can be read there."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any, TypeVar

from pyir.ir import DiagnosticError, Source, VerifyError
from pyir.numeric.spelling import read_integer

from .lalr import TextError
from .lexical import blank_comments, string_end, unquote

_Item = TypeVar("_Item")

_skip_space: Callable[[str, int], Any] = re.compile(r"\s*", re.ASCII).match
_match_keyword = re.compile(r"[A-Za-z_][\w$.]*", re.ASCII).match
_match_integer = re.compile(r"(-?)\s*(0x[0-9a-fA-F]+|\d++(?!\.))", re.ASCII).match
_MALFORMED_TOKEN = (
    r"""(?a)[%^#!](?![\w$.-])|@(?![A-Za-z_"])|\.(?!\.\.)|[^\s\w%^#!@."(-?\[\]{|}]|[/;]"""
)
_WORD = frozenset("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_$.")
_WORD_START = _WORD - {"."}
_LONGER = {"-": "->", "{": "{-#"}


class Cursor:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.text = blank_comments(source.text)
        """The source with spaces in place of comments, so that offsets stay the same."""
        self.pos: int = 0
        self._skipped_from: int = -1
        self._skipped_to: int = -1

    def offset(self) -> int:
        """Where the next token starts."""
        pos = self.pos
        if pos != self._skipped_from:
            self._skipped_from, self._skipped_to = pos, _skip_space(self.text, pos).end()
        return self._skipped_to

    def error(self, message: str, at: int | None = None) -> DiagnosticError:
        """An error at an offset; by default, at the next token."""
        at = self.offset() if at is None else at
        return self.source.error(self._previous_end(at) if at >= len(self.text) else at, message)

    def missing(self, message: str, before: int | None = None) -> DiagnosticError:
        """An error just after the previous token, which is where something was left out."""
        at = _skip_space(self.text, self.pos if before is None else before).end()
        is_malformed = re.compile(_MALFORMED_TOKEN).match(self.text, at)
        return self.error(message, at if is_malformed else self._previous_end(at))

    def _previous_end(self, offset: int) -> int:
        end = min(offset, len(self.text))
        while end and self.text[end - 1].isspace():
            end -= 1
        return end or min(offset, len(self.text))

    def peek(self, token: str) -> bool:
        """Whether this punctuation, or this whole keyword, comes next."""
        text, pos = self.text, self.pos
        if pos != self._skipped_from:  # `offset`, in line: this is the parser's hottest path.
            self._skipped_from, self._skipped_to = pos, _skip_space(text, pos).end()
        if not text.startswith(token, start := self._skipped_to):
            return False
        if token[0] not in _WORD_START:
            return token not in _LONGER or not text.startswith(_LONGER[token], start)
        end = start + len(token)
        return text[end : end + 1] not in _WORD

    def accept(self, token: str) -> bool:
        """Reads this punctuation or keyword if it comes next."""
        if not self.peek(token):
            return False
        self.pos = self._skipped_to + len(token)
        return True

    def expect(self, token: str) -> None:
        if not self.peek(token):
            raise (self.error if token[0].isalpha() else self.missing)(f"expected '{token}'")
        self.pos = self._skipped_to + len(token)

    def _required(self, value: _Item | None, what: str) -> _Item:
        if value is None:
            raise self.error(f"expected {what}")
        return value

    def optional_keyword(self) -> str | None:
        if found := _match_keyword(self.text, self.offset()):
            self.pos = found.end()
            return found[0]
        return None

    def keyword(self) -> str:
        return self._required(self.optional_keyword(), "valid keyword")

    def optional_integer(self) -> int | None:
        if found := _match_integer(self.text, self.offset()):
            self.pos = found.end()
            return read_integer(found[1] + found[2])
        return None

    def integer(self) -> int:
        return self._required(self.optional_integer(), "integer value")

    def optional_string(self) -> str | None:
        if not self.text.startswith('"', start := self.offset()):
            return None
        try:
            self.pos = string_end(self.text, start)
            return unquote(self.text[start : self.pos])
        except (TextError, VerifyError) as error:
            raise self.error(error.message, start) from None

    def string(self) -> str:
        return self._required(self.optional_string(), "string")

    def keyword_or_string(self) -> str:
        name = self.optional_keyword() or self.optional_string()
        return self._required(name, "valid keyword or string")

    def optional_symbol_name(self) -> str | None:
        """The name in `@name` or `@"name"`."""
        if not self.accept("@"):
            return None
        if self.offset() != self.pos:
            raise self.error("expected a name straight after '@'", self.pos)
        return self.keyword_or_string()

    def symbol_name(self) -> str:
        return self._required(self.optional_symbol_name(), "valid '@'-identifier for symbol name")

    def comma_separated(self, item: Callable[[], _Item]) -> list[_Item]:
        """One item or more."""
        items = [item()]
        while self.accept(","):
            items.append(item())
        return items

    def delimited(self, open: str, close: str, item: Callable[[], _Item]) -> list[_Item]:
        """Any number of items, with commas between them and brackets around them."""
        self.expect(open)
        if self.accept(close):
            return []
        items = self.comma_separated(item)
        self.expect(close)
        return items
