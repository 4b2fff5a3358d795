"""Gives values and blocks the names that MLIR would."""

from __future__ import annotations

import re
from collections.abc import Sequence, Set
from itertools import islice
from typing import Any

from pyir.ir import Block, Op, Operation, Region, Value

from .options import PrintOptions


class Names(dict[object, str]):
    """`%name` for a value and `^name` for a block. An op maps to what stands before its `=`."""

    def __missing__(self, key: object) -> str:
        return "^INVALIDBLOCK" if isinstance(key, Block) else "<<UNKNOWN SSA VALUE>>"


def name_values(root: Operation, options: PrintOptions) -> Names:
    # Most IR has no hints, so a first run does without them and only collects those it meets.
    namer = _Namer(options.generic, frozenset())
    names = namer.run(root)
    if namer.hints and options.keep_names:
        return _Namer(options.generic, namer.hints).run(root)
    return names


def _is_number(name: str) -> bool:
    return name.isascii() and name.isdecimal()


def _sanitized(name: str) -> str:
    if name.isascii() and name.isidentifier():
        return name
    name = re.sub(r"(?a)[^\w$.-]", lambda c: c[0].encode().hex().upper(), name.replace(" ", "_"))
    return f"_{name}" if name[0].isdigit() else name


class _Namer:
    """Each region continues from where its parent region ended, so siblings reuse names.

    The generic form instead numbers straight through, and ignores the names that ops suggest.
    """

    def __init__(self, generic: bool, kept: Set[str]) -> None:
        self.generic = generic
        self.kept = kept
        """The hints to honour. No made-up name takes one of them."""
        self.hints: set[str] = set()
        self.names = Names()
        self.used: dict[str, None] = {}
        self.number = self.argument = self.conflict = 0
        self.is_just_numbered: dict[type, bool] = {}
        self.suggesting: set[type] = set()

    def run(self, root: Operation) -> Names:
        self._name_results(root)
        pending = [(region, self._state()) for region in root.regions]
        used = self.used
        while pending:
            region, (number, argument, conflict, depth) = pending.pop()
            if not self.generic:
                self.number, self.argument, self.conflict = number, argument, conflict
            for _ in range(len(used) - depth):
                used.popitem()
            if nested := self._name_region(region):
                state = self._state()
                pending += [(inner, state) for inner in nested]
        return self.names

    def _state(self) -> tuple[int, int, int, int]:
        return self.number, self.argument, self.conflict, len(self.used)

    def _name_region(self, region: Region) -> list[Region]:
        names, is_just_numbered = self.names, self.is_just_numbered.get
        nested: list[Region] = []
        blocks = region.blocks
        self._name_blocks(blocks)
        if region.arguments and region.parent and not self.generic:
            for argument, name in zip(region.arguments, region.parent.argument_names(region)):
                if name and not self._hint(argument):
                    names[argument] = self._unique(name)
        for block in blocks:
            self._name_arguments(block, block is blocks[0])
            op: Any = block.first_op
            while op is not None:
                if is_just_numbered(op.__class__) and op.name_hint is None:
                    names[op] = f"%{self.number}"
                    self.number += 1
                elif op.results:
                    self._name_results(op)
                if op.regions:
                    nested += op.regions
                op = op.next_op
        return nested

    def _name_blocks(self, blocks: list[Block]) -> None:
        taken: dict[str, Block] = {}
        for block in blocks:
            if block.name_hint and (hint := self._hint(block)):
                name = hint if _is_number(hint) else _sanitized(hint)
                if taken.setdefault(name, block) is block:
                    self.names[block] = f"^{name}"
        for number, block in enumerate(blocks):
            if block not in self.names:
                name = f"bb{number}"
                while name in taken:
                    name += "_"
                self.names[block] = f"^{name}"

    def _name_arguments(self, block: Block, is_entry: bool) -> None:
        for argument in block.arguments:
            if argument.name_hint and (hint := self._hint(argument)):
                self.names[argument] = self._unique(hint, is_hint=True)
            elif not is_entry:
                self.names[argument] = self._next_number()
            elif argument not in self.names:
                self.names[argument] = self._unique(f"arg{self.argument}")
                self.argument += 1

    def _name_results(self, op: Operation) -> None:
        cls, results = op.__class__, op.results
        if cls not in self.is_just_numbered:
            has_own = cls.result_name or cls.result_names is not Operation.result_names
            if suggests := (has_own or len(cls.schema.results) > 1) and not self.generic:
                self.suggesting.add(cls)
            self.is_just_numbered[cls] = issubclass(cls, Op) and not (suggests or self.kept)
        if not results:
            return
        if len(results) == 1 and not (results[0].name_hint or cls in self.suggesting):
            self.names[op] = self.names[results[0]] = self._next_number()
            return
        wanted: Sequence[str | None]
        hints = [self._hint(value) for value in results] if results[0].name_hint else [None]
        if is_hint := bool(hints[0]):
            wanted = [hints[0], *(None if "#" in (hint or "#") else hint for hint in hints[1:])]
        else:
            wanted = () if self.generic else op.result_names()
        first = self._unique(wanted[0], is_hint) if wanted and wanted[0] else self._next_number()
        if len(results) == 1:
            self.names[op] = self.names[results[0]] = first
            return
        later = islice(enumerate(wanted), 1, None)
        groups = [(first, 0), *((self._unique(name, is_hint), i) for i, name in later if name)]
        heads: list[str] = []
        for (name, start), (_, end) in zip(groups, [*groups[1:], ("", len(results))]):
            heads.append(f"{name}:{end - start}" if end - start > 1 else name)
            for i, value in enumerate(results[start:end]):
                self.names[value] = f"{name}#{i}" if end - start > 1 else name
        self.names[op] = ", ".join(heads)

    def _hint(self, named: Value | Block) -> str | None:
        if named.name_hint:
            self.hints.add(named.name_hint)
        return named.name_hint if self.kept else None

    def _next_number(self) -> str:
        while self.kept and str(self.number) in self.kept:
            self.number += 1
        self.number += 1
        return f"%{self.number - 1}"

    def _unique(self, wanted: str, is_hint: bool = False) -> str:
        used = self.used
        if not (is_hint and _is_number(wanted)):
            wanted = _sanitized(wanted.replace("#", "_") if is_hint else wanted)
        elif wanted in used:
            return self._next_number()
        name = wanted
        while name in used or (name in self.kept and not (is_hint and name is wanted)):
            name = f"{wanted}_{self.conflict}"
            self.conflict += 1
        used[name] = None
        return f"%{name}"
