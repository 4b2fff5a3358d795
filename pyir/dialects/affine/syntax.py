"""The two ways to write a map with its operands: `#map(%i)[%n]` and `[%i + symbol(%n)]`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, TypeVar

from pyir.dialects.builtin import AffineExpr, AffineMap, Directive, IntegerSet
from pyir.ir import Value, require

if TYPE_CHECKING:
    from pyir.parser import Parser
    from pyir.printer import Printer

_MapT = TypeVar("_MapT", AffineMap, IntegerSet)


def parse_inputs(parser: Parser, map: AffineMap | IntegerSet) -> list[str]:
    """Reads `(%dimensions)[%symbols]`."""
    dims = parser.delimited("(", ")", parser.operand)
    symbols = parser.delimited("[", "]", parser.operand) if parser.peek("[") else []
    fits = (len(dims), len(symbols)) == (map.dim_count, map.symbol_count)
    require(fits, "needs one operand for each dimension and symbol of its map")
    return dims + symbols


def parse_applied(parser: Parser, kind: type[_MapT]) -> tuple[_MapT, list[str]]:
    at, map = parser.offset(), parser.attribute()
    if not isinstance(map, kind):
        raise parser.error(f"expected an {kind.mnemonic}", at)
    return map, parse_inputs(parser, map)


def spell_applied(printer: Printer, map: AffineMap | IntegerSet, operands: Sequence[Value]) -> str:
    dims, symbols = operands[: map.dim_count], operands[map.dim_count :]
    text = f"{printer.attribute(map)}({printer.values(dims)})"
    return f"{text}[{printer.values(symbols)}]" if symbols else text


def spell_inline(
    printer: Printer, exprs: Sequence[AffineExpr], dim_count: int, operands: Sequence[Value]
) -> str:
    """`exprs` between commas, with the names of values in the place of their inputs."""

    def dim(position: int) -> str:
        return printer.value(operands[position])

    def symbol(position: int) -> str:
        return f"symbol({dim(dim_count + position)})"

    return ", ".join([printer.affine_expr(expr, dim, symbol) for expr in exprs])


def name_only(name: str, offset: int) -> str:
    return name


class Applied(Directive):
    def parse(self, parser: Parser) -> tuple[AffineMap, list[str]]:
        return parse_applied(parser, AffineMap)

    def spell(self, printer: Printer, map: AffineMap, operands: Sequence[Value]) -> str:
        return spell_applied(printer, map, operands)


class Subscripts(Directive):
    def parse(self, parser: Parser) -> tuple[AffineMap, list[str]]:
        return parser.affine_map_of_values(name_only)

    def spell(self, printer: Printer, map: AffineMap, operands: Sequence[Value]) -> str:
        return f"[{spell_inline(printer, map.results, map.dim_count, operands)}]"
