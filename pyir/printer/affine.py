"""Spells affine expressions, maps and sets."""

from __future__ import annotations

from collections.abc import Callable

from pyir.dialects.builtin import (
    AffineAdd,
    AffineBinaryExpr,
    AffineConstant,
    AffineDim,
    AffineExpr,
    AffineMap,
    AffineMul,
    AffineSymbol,
    IntegerSet,
)

Namer = Callable[[int], str]


def spell_expr(
    expr: AffineExpr, dim_name: Namer = "d{}".format, symbol_name: Namer = "s{}".format
) -> str:
    def operand(expr: AffineExpr) -> str:
        return f"({spell(expr)})" if isinstance(expr, AffineBinaryExpr) else spell(expr)

    def spell(expr: AffineExpr) -> str:
        match expr:
            case AffineDim(position):
                return dim_name(position)
            case AffineSymbol(position):
                return symbol_name(position)
            case AffineAdd(lhs, AffineMul(rhs, AffineConstant(-1))):
                subtracted = operand(rhs) if isinstance(rhs, AffineAdd) else spell(rhs)
                return f"{spell(lhs)} - {subtracted}"
            case AffineAdd(lhs, AffineMul(rhs, AffineConstant(factor))) if factor < 0:
                return f"{spell(lhs)} - {operand(rhs)} * {-factor}"
            case AffineAdd(lhs, AffineConstant(value)) if value < 0:
                return f"{spell(lhs)} - {-value}"
            case AffineAdd(lhs, rhs):
                return f"{spell(lhs)} + {spell(rhs)}"
            case AffineMul(lhs, AffineConstant(-1)):
                return f"-{operand(lhs)}"
            case AffineBinaryExpr(lhs, rhs):
                return f"{operand(lhs)} {expr.spelling} {operand(rhs)}"
            case _:
                return str(expr.evaluate())

    return spell(expr)


def _inputs(owner: AffineMap | IntegerSet) -> str:
    dims = ", ".join([f"d{i}" for i in range(owner.dim_count)])
    symbols = ", ".join([f"s{i}" for i in range(owner.symbol_count)])
    return f"({dims})[{symbols}]" if symbols else f"({dims})"


def spell_map(map: AffineMap) -> str:
    return f"{_inputs(map)} -> ({', '.join([spell_expr(result) for result in map.results])})"


def spell_set(set: IntegerSet) -> str:
    rows = zip(set.constraints, set.equalities)
    constraints = [f"{spell_expr(expr)} {'==' if equal else '>='} 0" for expr, equal in rows]
    return f"{_inputs(set)} : ({', '.join(constraints)})"
