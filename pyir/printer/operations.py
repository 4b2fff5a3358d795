"""Spells operations, blocks and regions."""

# pyright: reportPrivateUsage=false
from __future__ import annotations

from collections.abc import Callable, Container, Iterable, Sequence
from typing import Any

from pyir.dialects.builtin.properties import codec_of, stored_properties
from pyir.ir import Argument, Attribute, Block, Operation, Region, Type, UnregisteredOp, Value

from .attributes import AttributePrinter, quote, symbol
from .format_compiler import compile_printer
from .names import Names
from .options import PrintOptions

_REGION = "\0"
"""Stands for a region within an op's text, so that nested text is never copied outwards."""
_Speller = Callable[[Any], str | None]


class Printer(AttributePrinter):
    """The API for handwritten syntax. Every method returns text; none writes it."""

    def __init__(self, options: PrintOptions, names: Names | None = None) -> None:
        super().__init__(options)
        self._names = Names() if names is None else names
        self._indent = ""
        self._regions: list[tuple[Region, bool, bool, bool, str]] = []
        self._chunks: list[str] = []
        self._declared: dict[type, Callable[[Any], str]] = {}
        self._syntaxes: dict[str, dict[type, tuple[str, _Speller]]] = {}
        """By default dialect, then by class: the op's name as written, and what spells the rest."""
        self._generic_tails: dict[object, tuple[str, str, str]] = {}

    # For handwritten syntax.

    symbol = staticmethod(symbol)
    string = staticmethod(quote)

    def value(self, value: Value) -> str:
        return self._names[value]

    def values(self, values: Iterable[Value]) -> str:
        names = self._names
        return ", ".join([names[value] for value in values])

    def types_of(self, values: Iterable[Value]) -> str:
        spelled = self.spelled
        return ", ".join([spelled[value.type] for value in values])

    def arrow_types(self, types: Sequence[Type]) -> str:
        """` -> type` or ` -> (types)`; nothing for no types."""
        return f" -> {self.result_types(types)}" if types else ""

    def block(self, block: Block) -> str:
        return self._names[block]

    def argument(self, argument: Argument, attributes: str = "", *, typed: bool = True) -> str:
        """`%name: type`, with its location under `debuginfo`."""
        type = f": {self.spelled[argument.type]}" if typed else ""
        text = f"{self._names[argument]}{type}{attributes}"
        if self.options.debuginfo:
            text += f" {self.location(argument.location, allow_alias=False)}"
        return text

    def newline(self, extra_indent: int = 0) -> str:
        return f"\n{self._indent}{' ' * extra_indent}"

    def entries(self, entries: Sequence[tuple[str, Attribute]], keyword: str | None = None) -> str:
        """` {name = value, ...}`; nothing for no entries."""
        if not entries:
            return ""
        return (
            f" {keyword} {self.dictionary(entries)}" if keyword else f" {self.dictionary(entries)}"
        )

    def dictionary_entries(
        self, op: Operation, elided: Container[str] = ()
    ) -> list[tuple[str, Attribute]]:
        """Discardable attributes, and the properties that are neither `elided` nor defaults."""
        found = list(op._attributes.items()) if op._attributes else []
        for field in op.schema.properties:
            if field.name not in elided and not field.is_default(value := getattr(op, field.name)):
                attribute = codec_of(field).to_attribute(value)
                found += [] if attribute is None else [(field.mlir_name, attribute)]
        return sorted(found)

    def attr_dict(
        self, op: Operation, elided: Container[str] = (), keyword: str | None = None
    ) -> str:
        """The `dictionary_entries` of `op`, after a space; `elided` holds field names."""
        return self.entries(self.dictionary_entries(op, elided), keyword)

    def region(
        self,
        region: Region,
        *,
        arguments: bool = True,
        terminators: bool | None = True,
        empty_block: bool = False,
        indent: int = 0,
    ) -> str:
        """A stand-in for `{ blocks }`. Use the stand-ins of an op in the order you ask for them.

        `terminators=None` leaves out only an implicit terminator that has nothing to say.
        """
        if self.options.skip_regions:
            return "{...}"
        if terminators is None:
            last = region.first_block and region.first_block.last_op
            is_implicit = region.parent and region.parent.implicit_terminator
            terminators = not (last and is_implicit) or bool(last.operands or last._attributes)
        self._regions.append(
            (region, arguments, terminators, empty_block, self._indent + " " * indent)
        )
        return _REGION

    def declared_attribute(self, attribute: Attribute) -> str:
        """Spells `attribute` by its assembly format."""
        return self._declared_speller(attribute.__class__)(attribute)

    def dialect_body(self, attribute: Attribute) -> str:
        return attribute.spell(self)

    # The structure of a file.

    def top_level(self, op: Operation) -> Iterable[str]:
        """The text of `op` in pieces, with the aliases and resources that it needs."""
        self._source = op.source_file
        self._operations([op], "", "builtin")
        return self.finish(
            self._chunks, op.source_file.external_resources if op.source_file else None
        )

    def _operations(self, ops: Sequence[Operation], indent: str, dialect: str) -> None:
        names, write, debuginfo = self._names, self._chunks.append, self.options.debuginfo
        syntaxes = self._syntaxes.setdefault(dialect, {})
        self._indent = indent
        for op in ops:
            name, spell = syntaxes.get(op.__class__) or self._syntax(op.__class__, dialect)
            text = spell(op)
            if text is None:
                name, text = quote(op.name), self._generic(op)
            if debuginfo:
                location = self.location(op.location)
                name, text = self.visit(location) + name, f"{text} {location}"
            head = names.get(op)
            line = f"{indent}{head} = {name}{text}\n" if head else f"{indent}{name}{text}\n"
            if not self._regions:
                write(line)
                continue
            regions, self._regions = self._regions, []
            *pieces, last = line.split(_REGION)
            for piece, region in zip(pieces, regions):
                write(piece + "{\n")
                self._region(*region, op.default_dialect)
            write(last)
            self._indent = indent

    def _region(
        self,
        region: Region,
        arguments: bool,
        terminators: bool,
        empty_block: bool,
        indent: str,
        dialect: str,
    ) -> None:
        blocks = region.blocks
        order = {block: position for position, block in enumerate(blocks)}
        for block in blocks:
            ops, is_entry = block.ops, block is blocks[0]
            if not is_entry or (arguments and block.arguments) or (empty_block and not ops):
                self._chunks.append(f"{indent}{self._label(block, order)}\n")
            if is_entry and not terminators:
                ops = ops[:-1]
            self._operations(ops, indent + "  ", dialect)
        self._chunks.append(indent + "}")

    def _label(self, block: Block, order: dict[Block, int]) -> str:
        text = self._names[block]
        if block.arguments:
            text += f"({', '.join(map(self.argument, block.arguments))})"
        sources = sorted(block.predecessors, key=lambda source: order.get(source, -1))
        listed = ", ".join(map(self.block, sources))
        if not sources:
            return f"{text}:  // no predecessors" if block.prev_block else f"{text}:"
        return f"{text}:  // {'pred' if len(sources) == 1 else f'{len(sources)} preds'}: {listed}"

    def _syntax(self, cls: type[Operation], dialect: str) -> tuple[str, _Speller]:
        name, speller = cls.name, self._generic
        self._booleans_as_bytes |= cls.booleans_as_bytes
        if self.options.generic or not (cls.assembly_format or cls.spell is not Operation.spell):
            name = quote(name)
        else:
            name = name.removeprefix(f"{dialect}.") if name.count(".") == 1 else name
            speller = self._declared_speller(cls) if cls.assembly_format else self._handwritten
        syntax = self._syntaxes[dialect][cls] = name, speller
        return syntax

    def _handwritten(self, op: Operation) -> str | None:
        return op.spell(self)

    def _declared_speller(self, cls: type) -> Callable[[Any], str]:
        if cls not in self._declared:
            self._declared[cls] = compile_printer(cls)(self)
        return self._declared[cls]

    def _generic(self, op: Operation) -> str:
        names, operands = self._names, op.operands
        used = [names[value] for value in operands]
        key = op.fingerprint(), *[value.type for value in operands]
        properties, tail, visits = self._generic_tails.get(key) or self._generic_tail(op, key)
        if op.successors:
            properties = f"[{', '.join(map(self.block, op.successors))}]{properties}"
        if op.regions:
            regions = [self.region(region, empty_block=True) for region in op.regions]
            properties += f" ({', '.join(regions)})"
        return f"({', '.join(used)}){properties}{tail}{visits}"

    def _generic_tail(self, op: Operation, key: object) -> tuple[str, str, str]:
        """The text before and after the regions, and the order in which aliases are numbered."""
        discardable = op._attributes or {}
        if isinstance(op, UnregisteredOp):
            stored, shown = {}, op.opaque_properties and self.attribute(op.opaque_properties)
        else:
            stored = stored_properties(op)
            if op.properties_as_attributes:
                stored, discardable = {}, dict(sorted({**stored, **discardable}.items()))
            shown = stored and self.dictionary(list(stored.items()))
        signature = self.function_type([value.type for value in op.operands], op.result_types)
        attributes = self.entries(list(discardable.items()))
        every = self.entries(sorted({**stored, **discardable}.items())) if stored else attributes
        found = self._generic_tails[key] = (
            self.unvisited(f" <{shown}>") if shown else "",
            self.unvisited(f"{attributes} : {signature}"),
            self.visit(signature + every),
        )
        return found
