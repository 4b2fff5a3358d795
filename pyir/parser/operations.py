"""Reads operations, blocks, regions and whole files."""

# pyright: reportPrivateUsage=false
from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeVar

from pyir.dialects.builtin import DictionaryAttr, FunctionType
from pyir.dialects.builtin.properties import sort_entries
from pyir.ir import (
    Argument,
    Attribute,
    Block,
    DiagnosticError,
    Operation,
    Region,
    Source,
    Type,
    UnregisteredOp,
    ensure_terminator,
    registry,
)
from pyir.ir.limits import MAX_NESTING
from pyir.ir.schema import Kind

from .format_compiler import compile_parser
from .generic import generic_reader
from .values import ValueParser

_T = TypeVar("_T")
_OpT = TypeVar("_OpT", bound=Operation)
_AttributeT = TypeVar("_AttributeT", bound=Attribute)
_Reader = Callable[[], Operation]

_NAME = r'([A-Za-z_][\w.$]*+|"(?:[^"\\\n]|\\.)*+")'
_HEAD = re.compile(
    rf"\s*+(?:loc\((#[\w.$]++)\)\s*+)?+(?:(%[\w.$-]++)\s*+=\s*+)?+(?:{_NAME}|(?=(.?)))", re.ASCII
).match
"""The location alias that ends one op, then the sole result and the name of the next."""
_OP_NAME = re.compile(rf"\s*+{_NAME}", re.ASCII).match


class Parser(ValueParser):
    """The reader of one file, and the API for handwritten syntax."""

    def __init__(
        self, source: Source, allow_unregistered: bool = False, keep_names: bool = False
    ) -> None:
        super().__init__(source, allow_unregistered, keep_names)
        self._dialect = "builtin"
        self._readers: dict[str, dict[str, _Reader]] = {}
        """By default dialect, then by an op's name as it is written."""
        self._declared: dict[type, Callable[[], Any]] = {}
        self._region_depth = 0

    # For handwritten syntax.

    def attr_dict(self, keyword: str | None = None) -> DictionaryAttr | None:
        """Reads `{...}` if it comes next, or `keyword {...}` if one is given."""
        return self.dictionary() if (self.accept(keyword) if keyword else self.peek("{")) else None

    def types(self) -> list[Type]:
        return self.comma_separated(self.type)

    def type_of_kind(self, kind: type[_T]) -> _T:
        at, found = self.offset(), self.type()
        if not isinstance(found, kind):
            raise self.error(f"invalid kind of type: expected {kind.__name__}, not '{found}'", at)
        return found

    def function_type(self) -> FunctionType:
        return self.type_of_kind(FunctionType)

    def arrow_types(self) -> list[Type]:
        """Reads `-> type` or `-> (types)` if it comes next."""
        if not self.accept("->"):
            return []
        return self.delimited("(", ")", self.type) if self.peek("(") else [self.type()]

    def delimited_groups(self, group: Callable[[], _T]) -> list[_T]:
        """Reads `(group), (group), ...`; possibly none."""

        def one() -> _T:
            self.expect("(")
            found = group()
            self.expect(")")
            return found

        return self.comma_separated(one) if self.peek("(") else []

    def build(self, cls: type[_OpT], attributes: DictionaryAttr | None, /, **fields: Any) -> _OpT:
        """Constructs an op from the fields that were read, and what its `attr_dict` gave."""
        given, discardable = self._entries(cls, None, attributes) or ({}, None)
        for field in cls.schema.properties:
            if field.name in given:
                fields[field.name] = given[field.name]
            elif field.name not in fields and field.is_required:
                raise DiagnosticError(f"requires attribute '{field.mlir_name}'")
        op = cls(**fields)
        op._attributes = discardable
        if cls.implicit_terminator:
            for region in fields.values():
                if isinstance(region, Region):
                    ensure_terminator(region, cls.implicit_terminator)
        return op

    def region(self, arguments: Sequence[Argument] = ()) -> Region:
        """Reads `{ blocks }`. If `arguments` are given, the entry block has those and no label."""
        at, op_start = self.offset(), self._op_start
        self.expect("{")
        self._region_depth += 1
        if self._region_depth > MAX_NESTING + 2:  # A module and a function come free.
            raise self.error(f"regions are nested more than {MAX_NESTING} levels deep", at)
        values, outer_count, outer_blocks = self._values, len(self._values), self._blocks
        self._blocks = {}
        region = Region()
        if self.peek("^"):
            if arguments:
                raise self.error("invalid block name in region with named arguments")
        elif arguments or not self.peek("}"):
            entry = region.append(Block())
            for argument in arguments if self._awaited else ():
                if argument.name_hint in self._awaited:
                    message = f"region entry argument '{argument.name_hint}' is already in use"
                    raise self.error(message, argument._offset)
            if arguments:
                self._adopt_arguments(entry, arguments)
            self._operations(entry)
        while not self.accept("}"):
            if not self.peek("^"):
                raise self.missing("expected an operation, or '}'")
            self._labelled_block(region)
        if self._blocks and (error := self._undefined_block()):
            raise error
        for _ in range(len(values) - outer_count):
            values.popitem()
        self._blocks, self._op_start = outer_blocks, op_start
        self._region_depth -= 1
        return region

    def declared_attribute(self, cls: type[_AttributeT]) -> _AttributeT:
        """Reads a `cls` by its assembly format."""
        return self._declared_reader(cls)()

    def dialect_body(self, cls: type[Attribute]) -> Attribute:
        return cls.parse(self)

    # The structure of a file.

    def top_level(self) -> Block:
        """Reads the whole text, and returns a block with its ops."""
        block = Block()
        while True:
            self._operations(block)
            if self.peek("#") or self.peek("!"):
                self.alias_definition()
            elif self.peek("{-#"):
                self.file_metadata()
            elif self.offset() < len(self.text):
                raise self.missing("expected an operation")
            else:
                self._finish_names()
                self.source.external_resources = self.external_resources
                self.source.hex_digits = self._builder.hex_digits
                return block

    def _labelled_block(self, region: Region) -> None:
        at, block = self.offset(), self.successor()
        if block.region:
            raise self.error(f"redefinition of block '{self.text[at : self.pos]}'", at)
        region.append(block)
        if self.peek("("):
            arguments = self.delimited("(", ")", lambda: self.argument_location(self.argument()))
            self._adopt_arguments(block, arguments)
        self.expect(":")
        self._operations(block)

    def _operations(self, block: Block) -> None:
        """Reads ops into `block` until something else comes."""
        text, source, define = self.text, self.source, self._define
        readers = self._readers.setdefault(self._dialect, {})
        link, register = block._link, block._register
        unlocated = -1  # The offset of the last op, for as long as a location may follow it.
        while True:
            head: Any = _HEAD(text, self.pos)
            alias, result, name, other = head.groups()
            if alias:
                if unlocated < 0:
                    raise self.error("a location must follow an operation", head.start(1))
                self._location_aliases[unlocated], unlocated = alias[1:], -1
            groups = None
            if name is None:
                self.pos = head.end() if alias or result else self.pos
                if other != "%" and not result:
                    return
                groups = [] if result else self._result_groups()
                head = _OP_NAME(text, self.pos)
                if head is None:
                    raise self.missing("expected operation name")
                name = head[1]
            end: int = head.end()
            self.pos = self._op_start = end
            start = end - len(name)
            read = readers.get(name)
            if read is None and name == "loc" and unlocated >= 0 and not (result or groups):
                self.pos = start
                self._location_at(unlocated)
                unlocated = -1
                continue
            try:
                if read is None:
                    read = readers[name] = self._reader(name, start)
                op: Any = read()
            except DiagnosticError as error:
                raise self._placed(error, name, start) from None
            op._origin = source
            op._offset = unlocated = start
            link(op, None)
            register(op)
            if result and op.is_value:
                define(result, op, start)
            elif result and len(results := op.results) == 1:
                define(result, results[0], start)
            elif result or groups:
                self._define_results(op, groups or [(result, 1)], start)

    def _placed(self, error: DiagnosticError, name: str, at: int) -> DiagnosticError:
        if error.diagnostics[0].position:
            return error
        return self.error(f"'{name.strip(chr(34))}' op {error.message}", at)

    def _result_groups(self) -> list[tuple[str, int]]:
        """Reads `%a, %b:2 =`."""

        def group() -> tuple[str, int]:
            at, name = self.offset(), self.operand()
            count = self.integer() if self.accept(":") else 1
            if count < 1 or "#" in name:
                raise self.error("expected a name for one or more results", at)
            return name, count

        groups = self.comma_separated(group)
        self.expect("=")
        return groups

    def _define_results(self, op: Operation, groups: list[tuple[str, int]], at: int) -> None:
        results, bound = op.results, sum(count for _, count in groups)
        if bound != len(results):
            message = f"operation defines {len(results)} results but was provided {bound} to bind"
            raise self.error(message, self._definition_of(groups[0][0], at))
        names = (f"{name}#{i}" if i else name for name, count in groups for i in range(count))
        for name, value in zip(names, results):
            self._define(name, value, at)

    # Finding the syntax of an op.

    def _reader(self, written: str, at: int) -> _Reader:
        if written[0] == '"':
            self.pos = at
            name = self.string()
            return generic_reader(self, self._generic_class(name, at))
        name = written if "." in written or not self._dialect else f"{self._dialect}.{written}"
        cls = registry.find_operation(name)
        if cls is None:
            raise self.error(f"custom op '{written}' is unknown{_suggestion(name)}", at)
        read = self._declared_reader(cls) if cls.assembly_format else partial(cls.parse, self)
        if not cls.schema.of_kind(Kind.REGION):
            return read

        def read_with_regions() -> Operation:
            outer, self._dialect = self._dialect, cls.default_dialect
            start = self._op_start - len(written)
            op = read()
            self._dialect = outer
            for region in op.regions:
                if (block := region.last_block) and block.last_op and not block.last_op._origin:
                    self._locate_implied(block, start)
            return op

        return read_with_regions

    def _locate_implied(self, block: Block, offset: int) -> None:
        """Ops and arguments that the text only implies are located at the op that holds them."""
        for implied in (*block.arguments, *block.ops):
            if not implied.has_location:
                implied.set_source(self.source, offset)

    def _generic_class(self, name: str, at: int) -> type[Operation]:
        if cls := registry.find_operation(name):
            return cls
        dialect = name.partition(".")[0]
        if not name or "\0" in name:
            raise self.error("an operation name can be neither empty nor hold a null", at)
        if registry.is_registered_dialect(dialect):
            raise self.error(f"dialect '{dialect}' has no op '{name}'{_suggestion(name)}", at)
        if not self.allow_unregistered:
            raise self.error(
                f"op '{name}' is of an unregistered dialect; if that is intended, "
                "use --allow-unregistered-dialect, or allow_unregistered=True in Python",
                at,
            )
        return UnregisteredOp.named(name)

    def _declared_reader(self, cls: type) -> Callable[[], Any]:
        if cls not in self._declared:
            self._declared[cls] = compile_parser(cls)(self)
        return self._declared[cls]

    def _entries(
        self, cls: type[Operation], at: int | None, attributes: DictionaryAttr | None
    ) -> tuple[dict[str, Any], dict[str, Attribute] | None] | None:
        """Sorts what `attr_dict` gave. A fault is reported at `at`, or else at the op."""
        try:
            return sort_entries(cls.schema, attributes.items()) if attributes else None
        except DiagnosticError as error:
            raise (error if at is None else self._placed(error, cls.name, at)) from None


def _suggestion(name: str) -> str:
    dialect, _, short = name.rpartition(".")
    if not registry.is_registered_dialect(dialect.partition(".")[0]) or dialect in (
        "builtin",
        "func",
    ):
        registry.load_all(registry.DIALECTS)
    known = registry.operations
    unprefixed = [each for each in known if each.partition(".")[2] == short]
    close = registry.did_you_mean(name, known)
    return close or (f"; did you mean '{unprefixed[0]}'?" if unprefixed else "")
