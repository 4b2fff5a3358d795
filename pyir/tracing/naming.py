"""Names for values and blocks that hold still while the IR around them changes."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import count, groupby

from pyir.ir import Block, Operation, Value
from pyir.printer import PrintOptions
from pyir.printer.names import Names, name_values


class StableNames(Names):
    """Starts from the names that the IR prints with, but uses none twice within one scope."""

    def __init__(self, root: Operation) -> None:
        super().__init__()
        self._wanted: dict[object, str] = dict(name_values(root, PrintOptions()))
        self._owners: dict[tuple[Operation, str], object] = {}
        self._counters: dict[tuple[Operation, str], Iterator[int]] = {}

    def reserve(self, value: Value, scope: Operation) -> None:
        """Keeps a printed name from being made up for a value that comes earlier."""
        name = self._wanted[value].partition("#")[0]
        self._owners.setdefault((scope, name), value.producer or value)

    def pass_on(self, old: Value, new: Value) -> None:
        """A fresh value takes the name of the one that it replaces, so its users read the same."""
        name = self.get(old, "#")
        if "#" in name or new in self or not (maker := new.producer) or len(maker.results) > 1:
            return
        if not any(any(op.result_names()) for op in (maker, old.producer) if op):
            self._wanted[new] = name

    def name_results(self, op: Operation, scope: Operation) -> None:
        suggestions, stems = iter(op.result_names()), dict[Value, str]()
        stem = "%"
        for value in op.results:
            suggested = next(suggestions, None)
            wanted = self._wanted.get(value) or _spelled("%", value.name_hint or suggested)
            stem = stems[value] = wanted.partition("#")[0] if wanted else stem
        heads: list[str] = []
        for stem, members in groupby(op.results, stems.__getitem__):
            values, name = list(members), self._claim(stem, op, scope)
            heads.append(f"{name}:{len(values)}" if len(values) > 1 else name)
            for position, value in enumerate(values):
                self[value] = self._wanted[value] = f"{name}#{position}" if values[1:] else name
        self[op] = ", ".join(heads)

    def name_block(self, block: Block, scope: Operation) -> None:
        stem = "%" if block.prev_block else "%arg"
        twins: dict[object, Value] = dict(zip(block.arguments, _namesakes(block)))
        for each, sigil, fallback in (
            (block, "^", "^bb"),
            *((argument, "%", stem) for argument in block.arguments),
        ):
            wanted = self._wanted.get(each) or _spelled(sigil, each.name_hint) or fallback
            shared = self.get(twins.get(each))
            self[each] = self._wanted[each] = shared or self._claim(wanted, each, scope)

    def _claim(self, wanted: str, owner: object, scope: Operation) -> str:
        numbered = re.fullmatch(r"(%|%arg|\^bb)(\d*)", wanted)
        if not numbered or numbered[2]:
            holder = self._owners.get((scope, wanted), owner)
            if holder is owner or (isinstance(holder, Operation) and holder.is_erased):
                self._owners[scope, wanted] = owner
                return wanted
        stem = numbered[1] if numbered else f"{wanted}_"
        numbers = self._counters.setdefault((scope, stem), count())
        name = next(name for n in numbers if (scope, name := f"{stem}{n}") not in self._owners)
        self._owners[scope, name] = owner
        return name


def _namesakes(block: Block) -> Sequence[Value]:
    """An op that suggests the same names for all its regions may print them only once."""
    op, region = block.parent, block.region
    if not (op and region) or block.prev_block or region is op.regions[0]:
        return ()
    suggested = op.argument_names(region)
    is_shared = suggested and suggested == op.argument_names(op.regions[0])
    return op.regions[0].arguments if is_shared else ()


def _spelled(sigil: str, hint: str | None) -> str | None:
    return hint and sigil + re.sub(r"(?a)[^\w$.#-]", "_", hint)
