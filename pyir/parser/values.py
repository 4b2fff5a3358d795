"""The names of values and blocks while a file is read, including those used before definition."""

# pyright: reportPrivateUsage=false
from __future__ import annotations

import re
from collections.abc import Sequence

from pyir.ir import Argument, Block, DiagnosticError, Source, Type, Value

from .attributes import AttributeParser
from .format_compiler import VALUE_NAME, VALUE_NAMES, split_names

_OPERAND = re.compile(rf"\s*+({VALUE_NAME})", re.ASCII).match
_OPERANDS = re.compile(rf"\s*+({VALUE_NAMES})", re.ASCII).match
_BLOCK_NAME = re.compile(r"\s*+(\^[\w.$-]++)", re.ASCII).match


class ValueParser(AttributeParser):
    def __init__(self, source: Source, allow_unregistered: bool, keep_names: bool) -> None:
        super().__init__(source, allow_unregistered)
        self._keep_names = keep_names
        self._values: dict[str, Value] = {}
        """In order of definition, so that leaving a region pops its names off the end."""
        self._awaited: dict[str, tuple[Value, int]] = {}
        self._blocks: dict[str, tuple[Block, int]] = {}
        self._op_start = 0
        self._location_aliases: dict[int, str] = {}

    def operand(self) -> str:
        """The name of a value, such as `%x` or `%pair#1`, for `resolve` to look up."""
        found = _OPERAND(self.text, self.pos)
        if found is None:
            raise self.missing("expected SSA operand")
        self.pos = found.end()
        return found[1]

    def operands(self) -> list[str]:
        """Names between commas; possibly none."""
        found = _OPERANDS(self.text, self.pos)
        if not (found and found[1]):
            return []
        self.pos = found.end()
        return split_names(found[1])

    def resolve(self, name: str, type: Type) -> Value:
        """The value of that name, which must have that type. It may be defined further on."""
        key = name.removesuffix("#0")
        value = self._values.get(key)
        if value is None:
            if key not in self._awaited:
                if key.partition("#")[0] in self._values:
                    raise self.error(f"'{name}' is not one of the results", self._use_of(name))
                self._awaited[key] = Argument(type), self._op_start
            value = self._awaited[key][0]
        if value.type is not type:
            raise self.error(
                f"use of value '{name}' expects different type than prior uses: "
                f"'{type}' vs '{value.type}'",
                self._use_of(name),
            )
        return value

    def resolve_all(self, names: Sequence[str], types: Type | Sequence[Type]) -> tuple[Value, ...]:
        """`types` is one type for all, or one for each."""
        if isinstance(types, Type):
            types = [types] * len(names)
        elif len(names) != len(types):
            message = f"number of operands and types do not match: {len(names)} and {len(types)}"
            raise self.error(message, self._use_of(names[0]) if names else self._op_start)
        return tuple(map(self.resolve, names, types)) if names else ()

    def _use_of(self, name: str, start: int | None = None) -> int:
        start = self._op_start if start is None else start
        found = re.compile(re.escape(name) + r"(?![\w.$-])").search(self.text, start)
        return found.start() if found else start

    def argument(self, type: Type | None = None) -> Argument:
        """Reads `%name`, and `: type` unless one is given, for `region` to define."""
        at, name = self.offset(), self.operand()
        if "#" in name:
            raise self.error("result number not allowed in argument list", at)
        if type is None:
            self.expect(":")
            type = self.type()
        argument = Argument(type)
        argument.name_hint, argument._origin, argument._offset = name, self.source, at
        return argument

    def argument_location(self, argument: Argument) -> Argument:
        """Reads the `loc(...)` that may follow an argument."""
        if self.peek("loc"):
            self._location_at(argument._offset if argument._origin else -1)
        return argument

    def _location_at(self, offset: int) -> None:
        location = self.trailing_location()
        if isinstance(location, str):
            self._location_aliases[offset] = location
        else:
            self.source.locations[offset] = location

    def _adopt_arguments(self, block: Block, arguments: Sequence[Argument]) -> None:
        for index, argument in enumerate(arguments):
            name, argument.name_hint = argument.name_hint or "", None
            argument._block, argument.index = block, index
            self._define(name, argument, argument._offset)
        block.arguments = list(arguments)

    def _define(self, name: str, value: Value, at: int) -> None:
        if self._values.setdefault(name, value) is not value:
            raise self.error(f"redefinition of SSA value '{name}'", self._definition_of(name, at))
        if self._keep_names:
            value.name_hint = name[1:]
        if self._awaited and (awaited := self._awaited.pop(name, None)):
            stand_in = awaited[0]
            if stand_in.type is not value.type:
                raise self.error(
                    f"definition of SSA value '{name}' has type '{value.type}', "
                    f"but an earlier use expects '{stand_in.type}'",
                    self._definition_of(name, at),
                )
            stand_in.replace_all_uses_with(value)

    def _definition_of(self, name: str, at: int) -> int:
        name = name.partition("#")[0]
        return max(self.text.rfind(name, 0, at + len(name)), 0)

    def successor(self) -> Block:
        """Reads `^name`."""
        found = _BLOCK_NAME(self.text, self.pos)
        if found is None:
            raise self.missing("expected block name")
        self.pos = found.end()
        if found[1] not in self._blocks:
            block = Block()
            block.name_hint = found[1][1:] if self._keep_names else None
            self._blocks[found[1]] = block, found.start(1)
        return self._blocks[found[1]][0]

    def _undefined_block(self) -> DiagnosticError | None:
        for name, (block, at) in self._blocks.items():
            if block.region is None:
                return self.error(f"reference to an undefined block '{name}'", at)
        return None

    def _finish_names(self) -> None:
        if error := self._undefined_block():
            raise error
        if self._awaited:
            name, (_, start) = min(self._awaited.items(), key=lambda entry: entry[1][1])
            raise self.error(
                f"use of undeclared SSA value name '{name}'", self._use_of(name, start)
            )
        aliases = self._location_aliases
        first_uses = {name: offset for offset, name in reversed(aliases.items())}
        resolved = {name: self.resolve_location(name, at) for name, at in first_uses.items()}
        self.source.locations.update(zip(aliases, map(resolved.__getitem__, aliases.values())))
