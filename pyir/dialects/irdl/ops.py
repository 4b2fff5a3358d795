"""The ops, types and attributes that IRDL files are written in."""

from __future__ import annotations

import re
from collections.abc import Sequence
from enum import Enum, auto
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Self

from pyir.dialects.builtin import I32, Directive, SymbolName, Unit, enum_syntax
from pyir.ir import (
    Attribute,
    Block,
    HasParent,
    IsolatedFromAbove,
    NoTerminator,
    Op,
    Operation,
    Pure,
    Region,
    Symbol,
    SymbolRefAttr,
    SymbolTable,
    SymbolUser,
    Type,
    Value,
    VerifyError,
    field,
    lookup_symbol,
    require,
)

if TYPE_CHECKING:
    from pyir.parser import Parser
    from pyir.printer import Printer

FROM_TABLEGEN = "irdl.from_tablegen"
"""Marks a dialect as a sketch of one that TableGen defines, which IRDL's rules do not bind."""


class AttributeType(Type, name="irdl.attribute"):
    """The type of a constraint on a type or attribute."""


class RegionType(Type, name="irdl.region"):
    """The type of a constraint on a region."""


@enum_syntax("irdl.variadicity", brackets=False)
class Variadicity(Enum):
    SINGLE = auto()
    OPTIONAL = auto()
    VARIADIC = auto()


_VARIADICITIES = {kind.name.lower(): kind for kind in Variadicity}


def _parse_variadicity(parser: Parser) -> Variadicity | None:
    return next((kind for word, kind in _VARIADICITIES.items() if parser.accept(word)), None)


class VariadicityArrayAttr(Attribute, name="irdl.variadicity_array"):
    kinds: Sequence[Variadicity]

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        def kind() -> Variadicity:
            if found := _parse_variadicity(parser):
                return found
            raise parser.error(f"expected one of: {', '.join(_VARIADICITIES)}")

        return cls(parser.delimited("[", "]", kind))

    def spell(self, printer: Printer) -> str:
        return f"[{', '.join(f' {kind.name.lower()}' for kind in self.kinds)}]"


def is_valid_name(name: str) -> bool:
    return bool(re.fullmatch(r"(?:[a-z0-9]_?)+", name))


def is_from_tablegen(op: Operation) -> bool:
    dialect = op if isinstance(op, DialectOp) else op.enclosing(DialectOp)
    return dialect is not None and FROM_TABLEGEN in dialect.attributes


def _check_name(op: Operation, name: str, what: str) -> None:
    require(
        is_valid_name(name) or (name and is_from_tablegen(op)),
        f"name of {what} must be lowercase letters and digits, with single underscores after them",
    )


class Body(Directive):
    """One block, left out if it is empty."""

    def parse(self, parser: Parser) -> Region:
        region = parser.region() if parser.peek("{") else Region()
        if region.is_empty:
            region.append(Block())
        return region

    def spell(self, printer: Printer, body: Region) -> str:
        return printer.region(body) if body.entry.first_op else ""


class _Named(Symbol, NoTerminator):
    sym_name: SymbolName
    body: Region

    assembly_format = "$sym_name attr-dict-with-keyword custom<Body>($body)"

    def check(self) -> None:
        require(self.body.has_one_block, "region 'body' must have one block")


class DialectOp(_Named, SymbolTable, IsolatedFromAbove, name="irdl.dialect"):
    """Defines a dialect."""

    def check(self) -> None:
        require(re.fullmatch(r"(?a)[A-Za-z_][\w$]*", self.sym_name), "invalid dialect name")
        _check_name(self, self.sym_name, "dialect")


class Definition(_Named, HasParent):
    sigil: ClassVar[str] = ""
    """What `tblgen-to-irdl` puts before the name."""

    parent_names = ("irdl.dialect",)

    @property
    def short_name(self) -> str:
        return self.sym_name.removeprefix(self.sigil)

    @property
    def listings(self) -> list[Listing]:
        return [op for op in self.body.ops if isinstance(op, Listing)]

    def check(self) -> None:
        require(not self.body.arguments, "region should have no arguments")
        kinds = [op.name for op in self.listings]
        for kind in set(kinds):
            require(kinds.count(kind) == 1, f"contains more than one '{kind}'")
        _check_name(self, self.short_name, self.name.removeprefix("irdl."))


class TypeOp(Definition, name="irdl.type"):
    """Defines a type."""

    sigil = "!"


class AttributeOp(Definition, name="irdl.attribute"):
    """Defines an attribute."""

    sigil = "#"


class OperationOp(Definition, name="irdl.operation"):
    """Defines an op."""

    def check_regions(self) -> None:
        first: dict[str, Listing] = {}
        for op in self.listings:
            for name in op.names if isinstance(op, _NameList) else ():
                if first.setdefault(name, op) is not op:
                    both = f"{first[name].noun}s and {op.noun}s"
                    raise VerifyError(f"contains a value named '{name}' for both its {both}")


class NamedValues(Directive):
    """`(name: %value, ...)`."""

    def parse(self, parser: Parser) -> tuple[Any, ...]:
        return self.columns(parser, variadic=False)[:2]

    def columns(self, parser: Parser, variadic: bool) -> tuple[Any, ...]:
        def entry() -> tuple[str, Variadicity | None, str]:
            name = parser.keyword()
            parser.expect(":")
            return name, _parse_variadicity(parser) if variadic else None, parser.operand()

        entries = parser.delimited("(", ")", entry)
        return (
            [value for _, _, value in entries],
            tuple(name for name, _, _ in entries),
            VariadicityArrayAttr([kind or Variadicity.SINGLE for _, kind, _ in entries]),
        )

    def spell(
        self,
        printer: Printer,
        values: Sequence[Value],
        names: Sequence[str],
        variadicity: VariadicityArrayAttr | None = None,
    ) -> str:
        kinds = variadicity.kinds if variadicity else [Variadicity.SINGLE] * len(names)
        words = ("" if kind is Variadicity.SINGLE else f"{kind.name.lower()} " for kind in kinds)
        entries = zip(names, words, map(printer.value, values))
        return f"({', '.join(f'{name}: {word}{value}' for name, word, value in entries)})"


class NamedGroups(NamedValues):
    """`(name: variadic %value, ...)`."""

    def parse(self, parser: Parser) -> tuple[Any, ...]:
        return self.columns(parser, variadic=True)


class QuotedValues(Directive):
    """`{"name" = %value, ...}`, left out if it is empty."""

    def parse(self, parser: Parser) -> tuple[list[str], tuple[str, ...]]:
        def entry() -> tuple[str, str]:
            name = parser.string()
            parser.expect("=")
            return name, parser.operand()

        entries: list[tuple[str, str]] = []
        if parser.accept("{"):
            entries = parser.comma_separated(entry)
            parser.expect("}")
        return [value for _, value in entries], tuple(name for name, _ in entries)

    def spell(self, printer: Printer, values: Sequence[Value], names: Sequence[str]) -> str:
        entries = [f"{printer.string(n)} = {printer.value(v)}" for n, v in zip(names, values)]
        return f"{{{', '.join(entries)}}}" if entries else ""


class Listing(HasParent):
    """Gives names and constraints to one kind of part of a definition."""

    args: Sequence[Value]
    names: Sequence[str]

    parent_names = ("irdl.operation",)

    @property
    def noun(self) -> str:
        return self.name.removeprefix("irdl.").removesuffix("s")

    @property
    def kinds(self) -> Sequence[Variadicity]:
        return [Variadicity.SINGLE] * len(self.args)

    def check(self) -> None:
        count = len(self.args)
        require(len(self.names) == count, f"needs as many names as {self.noun}s")
        require(len(self.kinds) == count, f"needs as many variadicities as {self.noun}s")


class _NameList(Listing):
    assembly_format = "`` custom<NamedValues>($args, $names) attr-dict"

    def check(self) -> None:
        first: dict[str, int] = {}
        for position, name in enumerate(self.names):
            _check_name(self, name, what := f"{self.noun} #{position}")
            earlier = first.setdefault(name, position)
            require(earlier == position, f"name of {what} is a duplicate of that of #{earlier}")


class _ValueList(_NameList):
    args: Sequence[Value[AttributeType]]
    variadicity: VariadicityArrayAttr

    assembly_format = "`` custom<NamedGroups>($args, $names, $variadicity) attr-dict"

    @property
    def kinds(self) -> Sequence[Variadicity]:
        return self.variadicity.kinds


class ParametersOp(_NameList, name="irdl.parameters"):
    """Lists the parameters of a type or attribute."""

    args: Sequence[Value[AttributeType]]

    parent_names = ("irdl.attribute", "irdl.type")


class OperandsOp(_ValueList, name="irdl.operands"):
    """Lists the operands of an op."""


class ResultsOp(_ValueList, name="irdl.results"):
    """Lists the results of an op."""


class AttributesOp(Listing, name="irdl.attributes"):
    """Lists the attributes that an op must have."""

    args: Sequence[Value[AttributeType]] = field(name="attributeValues")
    names: Sequence[str] = field(name="attributeValueNames")

    assembly_format = "custom<QuotedValues>($args, $names) attr-dict"


class RegionsOp(_NameList, name="irdl.regions"):
    """Lists the regions of an op."""

    args: Sequence[Value[RegionType]]


class RegionOp(Op[RegionType], HasParent, name="irdl.region"):
    """Constrains the entry arguments of a region, and how many blocks it has."""

    arguments: Sequence[Value[AttributeType]] = field(default=(), name="entryBlockArgs")
    block_count: I32 | None = field(default=None, name="numberOfBlocks")
    has_arguments: Unit = field(default=False, name="constrainedArguments")

    assembly_format = (
        "`` (`(` $arguments $has_arguments^ `)`)? `` (` ` `with` `size` $block_count^)? attr-dict"
    )
    parent_names = ("irdl.operation",)

    def check_types(self) -> None:
        count = self.block_count
        require(count is None or count >= 1, f"the number of blocks must be >= 1, not {count}")


class _Constraint(Op[AttributeType], HasParent):
    parent_names = ("irdl.type", "irdl.attribute", "irdl.operation")


class IsOp(_Constraint, Pure, name="irdl.is"):
    """Admits one type or attribute."""

    expected: Attribute

    assembly_format = "$expected ` ` attr-dict"


class AnyOp(_Constraint, name="irdl.any"):
    """Admits every type and attribute."""

    assembly_format = "attr-dict"


def resolve(user: Operation, reference: SymbolRefAttr) -> TypeOp | AttributeOp:
    """The definition that `reference` names, looked up beside the dialect of `user`."""
    found = lookup_symbol(user.enclosing(DialectOp) or user, reference)
    if found is None:
        raise VerifyError(f"symbol '{reference}' not found; write it as @dialect::@name")
    if not isinstance(found, TypeOp | AttributeOp):
        raise VerifyError(f"symbol '{reference}' does not refer to a type or attribute definition")
    return found


def has_sigil(name: str) -> bool:
    return name.startswith(("!", "#"))


class BaseOp(_Constraint, SymbolUser, name="irdl.base"):
    """Admits a type or attribute with any parameters."""

    base_ref: SymbolRefAttr | None = None
    base_name: Annotated[str, has_sigil, "a name that starts with '!' or '#'"] | None = None

    assembly_format = "($base_ref^)? ($base_name^)? ` ` attr-dict"

    def check_types(self) -> None:
        is_clear = (self.base_ref is None) != (self.base_name is None)
        require(is_clear, "the base should be specified by either a name or a reference")

    def check_symbols(self) -> None:
        if self.base_ref:
            resolve(self, self.base_ref)


class ParametricOp(_Constraint, SymbolUser, Pure, name="irdl.parametric"):
    """Admits a type or attribute whose parameters meet the given constraints."""

    base_type: SymbolRefAttr
    args: Sequence[Value[AttributeType]] = ()

    assembly_format = "$base_type `<` $args `>` ` ` attr-dict"

    def check_symbols(self) -> None:
        resolve(self, self.base_type)


class _Combination(_Constraint):
    args: Sequence[Value[AttributeType]]

    assembly_format = "`(` $args `)` ` ` attr-dict"

    def check_types(self) -> None:
        require(self.args, "expected 1 or more operands, but found 0")


class AnyOfOp(_Combination, name="irdl.any_of"):
    """Admits what at least one of its operands admits."""


class AllOfOp(_Combination, name="irdl.all_of"):
    """Admits what all of its operands admit."""


class CPredOp(Op[AttributeType], name="irdl.c_pred"):
    """Admits what a C++ expression of `$_self` holds for."""

    pred: str

    assembly_format = "$pred ` ` attr-dict"
