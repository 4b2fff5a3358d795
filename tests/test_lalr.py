"""The driver that runs Lark's tables, and their cache."""

import re
import sys

import pytest

from pyir import VerifyError
from pyir.ir.cache import stored_regex
from pyir.parser.lalr import Grammar, TextError, UnexpectedText

GRAMMAR = r"""
?start: call | word | RAW_ISLAND
call: WORD "(" [NUMBER] (";" start)* ")"
word: WORD
WORD: /[a-z]+/
NUMBER: /\d+/
RAW_ISLAND: "$"
"""


class Builder:
    def call(self, *children):
        return children

    def word(self, text):
        if text == "bad":
            raise VerifyError("bad word")
        return text

    def raw_island(self, start, end, depth):
        return ("raw", depth), end + 2


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    (tmp_path / "calls.lark").write_text(GRAMMAR)
    return tmp_path / "calls.lark"


def parse(path, text, pos=0):
    return Grammar(path).parse("start", text, pos, Builder())


def test_it_starts_and_stops_in_the_middle_of_a_text(path):
    assert parse(path, "?? f(1; g(); $)( ) rest", 2) == (("f", "1", ("g", None), ("raw", 1)), 18)
    assert parse(path, "f ]") == ("f", 1)


def test_errors_carry_their_offset(path):
    with pytest.raises(UnexpectedText) as unexpected:
        parse(path, "f(1  ]")
    assert (unexpected.value.offset, sorted(unexpected.value.expected)) == (5, ["')'", "';'"])
    with pytest.raises(TextError, match="bad word") as refused:
        parse(path, "f(; bad)")
    assert refused.value.offset == 4


def test_cached_tables_need_no_lark(path, monkeypatch):
    parse(path, "f")
    monkeypatch.setitem(sys.modules, "lark", None)
    assert parse(path, "f") == ("f", 1)


def test_a_changed_grammar_is_built_again(path):
    parse(path, "f")
    path.write_text(GRAMMAR.replace("a-z", "A-Z"))
    assert parse(path, "F") == ("F", 1)


def test_a_damaged_or_unwritable_cache_does_no_harm(path, monkeypatch):
    parse(path, "f")
    [cached] = (path.parent / "cache" / "pyir").iterdir()
    cached.write_bytes(cached.read_bytes()[:50])
    assert parse(path, "f") == ("f", 1)
    monkeypatch.setenv("XDG_CACHE_HOME", str(path))
    assert parse(path, "f") == ("f", 1)


def test_a_stored_regex_is_the_one_that_re_compiles(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    pattern = r"\s*+(?P<word>\w++)(?=(\d)?)|(?P<other>.)"
    for _ in ("made", "read back"):
        assert stored_regex.__wrapped__(pattern) == re.compile(pattern, re.ASCII)
        assert stored_regex.__wrapped__(pattern).match("é").lastgroup == "other"
