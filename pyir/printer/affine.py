"""Spells affine expressions, maps and sets."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache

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
    if type(expr) is AffineDim:
        return dim_name(expr.position)
    if type(expr) is AffineSymbol:
        return symbol_name(expr.position)
    if not isinstance(expr, AffineBinaryExpr):
        return str(expr.evaluate())
    lhs, rhs = spell_expr(expr.lhs, dim_name, symbol_name), expr.rhs
    if type(expr) is not AffineAdd:
        lhs = _as_operand(expr.lhs, lhs)
        if type(expr) is AffineMul and _negated(rhs) == 1:
            return f"-{lhs}"
        return f"{lhs} {expr.spelling} {_as_operand(rhs, spell_expr(rhs, dim_name, symbol_name))}"
    if value := _negated(rhs):
        return f"{lhs} - {value}"
    if type(rhs) is AffineMul and (factor := _negated(rhs.rhs)):
        term = spell_expr(rhs.lhs, dim_name, symbol_name)
        if factor > 1:
            return f"{lhs} - {_as_operand(rhs.lhs, term)} * {factor}"
        return f"{lhs} - ({term})" if type(rhs.lhs) is AffineAdd else f"{lhs} - {term}"
    return f"{lhs} + {spell_expr(rhs, dim_name, symbol_name)}"


def _as_operand(expr: AffineExpr, text: str) -> str:
    return f"({text})" if isinstance(expr, AffineBinaryExpr) else text


def _negated(expr: AffineExpr) -> int:
    """The magnitude of a negative constant; 0 for anything else."""
    return -expr.value if type(expr) is AffineConstant and expr.value < 0 else 0


@lru_cache
def _inputs(dim_count: int, symbol_count: int) -> str:
    dims = ", ".join([f"d{i}" for i in range(dim_count)])
    symbols = ", ".join([f"s{i}" for i in range(symbol_count)])
    return f"({dims})[{symbols}]" if symbols else f"({dims})"


def spell_map(map: AffineMap) -> str:
    results = ", ".join([spell_expr(result) for result in map.results])
    return f"{_inputs(map.dim_count, map.symbol_count)} -> ({results})"


def spell_set(set: IntegerSet) -> str:
    rows = zip(set.constraints, set.equalities)
    constraints = [f"{spell_expr(expr)} {'==' if equal else '>='} 0" for expr, equal in rows]
    return f"{_inputs(set.dim_count, set.symbol_count)} : ({', '.join(constraints)})"
