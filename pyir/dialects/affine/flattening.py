"""Simplifies affine expressions by writing them as sums of terms, in MLIR's order."""

from __future__ import annotations

from functools import lru_cache
from itertools import count
from math import gcd
from typing import TypeAlias

from pyir.dialects.builtin import (
    AffineAdd,
    AffineBinaryExpr,
    AffineCeilDiv,
    AffineConstant,
    AffineDim,
    AffineExpr,
    AffineFloorDiv,
    AffineMap,
    AffineMod,
    AffineMul,
    AffineSymbol,
)

ZERO, ONE = AffineConstant(0), AffineConstant(1)
Sum: TypeAlias = dict[AffineExpr, int]
"""The factor of each term. A term is an input, `ONE`, or a product, quotient or remainder."""


class _NoFlatForm(Exception):
    """The expression divides by a constant below one, or a factor is past 64 bits."""


class _Flattener:
    def __init__(self) -> None:
        self.compounds: dict[AffineExpr, int] = {}
        """The terms that are not inputs, numbered in the order in which they were met."""

    def flatten(self, expr: AffineExpr) -> Sum:
        terms = self._terms(expr)
        if not all(-(2**63) <= factor < 2**63 for factor in terms.values()):
            raise _NoFlatForm
        return {term: factor for term, factor in terms.items() if factor}

    def _terms(self, expr: AffineExpr) -> Sum:
        match expr:
            case AffineConstant(value):
                return {ONE: value}
            case AffineAdd(lhs, rhs):
                return _added(self._terms(lhs), self._terms(rhs))
            case AffineMul(lhs, AffineConstant(scale)):
                return {term: factor * scale for term, factor in self._terms(lhs).items()}
            case AffineBinaryExpr(lhs, AffineConstant(divisor)):
                return self._divide(expr, self.flatten(lhs), divisor)
            case AffineBinaryExpr(lhs, rhs):
                left, right = self.flatten(lhs), self.flatten(rhs)
                return {self._compound(type(expr).compute(self.join(left), self.join(right))): 1}
            case _:
                return {expr: 1}

    def _divide(self, expr: AffineBinaryExpr, dividend: Sum, divisor: int) -> Sum:
        if divisor < 1:
            raise _NoFlatForm
        common = gcd(divisor, *dividend.values())
        quotient = {term: factor // common for term, factor in dividend.items()}
        if common != divisor:
            kind = AffineCeilDiv if isinstance(expr, AffineCeilDiv) else AffineFloorDiv
            term = kind.compute(self.join(quotient), AffineConstant(divisor // common))
            quotient = {self._compound(term): 1}
        if not isinstance(expr, AffineMod):
            return quotient
        return _added(dividend, {term: -divisor * factor for term, factor in quotient.items()})

    def _compound(self, term: AffineExpr) -> AffineExpr:
        self.compounds.setdefault(term, len(self.compounds))
        return term

    def _rank(self, term: AffineExpr) -> tuple[int, int]:
        match term:
            case AffineDim(position):
                return 0, position
            case AffineSymbol(position):
                return 1, position
            case _:
                return (3, 0) if term is ONE else (2, self.compounds[term])

    def join(self, terms: Sum) -> AffineExpr:
        """Dimensions come first, then symbols, compound terms and the constant."""
        return _total(terms, sorted(terms, key=self._rank))

    def join_by_input(self, terms: Sum) -> AffineExpr:
        """The order for semi-affine sums, which keeps each simple compound near its first input."""
        early, late = count(-1, -1), count(1 << 32)
        keys: dict[AffineExpr, tuple[int, int]] = {}
        ordered = sorted(terms, key=self._rank)
        for term in sorted(ordered, key=lambda term: isinstance(term, AffineDim)):
            match term:
                case AffineDim(position) | AffineBinaryExpr(AffineDim(position), AffineConstant()):
                    keys[term] = position, next(early)
                case AffineBinaryExpr(AffineDim(position), AffineSymbol(other)):
                    keys[term] = position, other
                case AffineSymbol(position) | AffineBinaryExpr(
                    AffineSymbol(position), AffineSymbol() | AffineConstant()
                ):
                    keys[term] = position, next(late)
                case _:
                    pass
        rest = [term for term in ordered if term not in keys]
        return _total(terms, [*sorted(keys, key=keys.__getitem__), *rest])


def _added(total: Sum, more: Sum) -> Sum:
    for term, factor in more.items():
        total[term] = total.get(term, 0) + factor
    return total


def _total(terms: Sum, order: list[AffineExpr]) -> AffineExpr:
    return sum((term * terms[term] for term in order), ZERO)


def linear_terms(expr: AffineExpr) -> Sum | None:
    """`expr` as a sum of inputs and `ONE`; None if it also needs other terms."""
    flattener = _Flattener()
    try:
        terms = flattener.flatten(expr)
    except _NoFlatForm:
        return None
    return None if flattener.compounds else terms


def simplify(expr: AffineExpr) -> AffineExpr:
    """An equal expression with like terms gathered and common factors cancelled."""
    if not expr.is_pure_affine:
        expr = _cancel_symbols(expr)
    flattener = _Flattener()
    try:
        terms = flattener.flatten(expr)
    except _NoFlatForm:
        return expr
    joined = flattener.join(terms)
    return joined if joined is expr or expr.is_pure_affine else flattener.join_by_input(terms)


@lru_cache(1024)
def simplify_map(map: AffineMap) -> AffineMap:
    return AffineMap(map.dim_count, map.symbol_count, [simplify(expr) for expr in map.results])


def summands(expr: AffineExpr) -> list[AffineExpr]:
    return summands(expr.lhs) + summands(expr.rhs) if isinstance(expr, AffineAdd) else [expr]


def _cancel_symbols(expr: AffineExpr) -> AffineExpr:
    if not isinstance(expr, AffineBinaryExpr):
        return expr
    lhs, rhs = _cancel_symbols(expr.lhs), _cancel_symbols(expr.rhs)
    if isinstance(expr, AffineMod) and (_exact_quotient(lhs, rhs) or _is_rounded_down(lhs, rhs)):
        return ZERO
    divides = isinstance(expr, (AffineFloorDiv, AffineCeilDiv))
    return (divides and _quotient(type(expr), lhs, rhs)) or type(expr).compute(lhs, rhs)


def _quotient(kind: type, dividend: AffineExpr, symbol: AffineExpr) -> AffineExpr | None:
    """Divisions that round the same way may swap places."""
    if isinstance(dividend, AffineBinaryExpr) and type(dividend) is kind:
        inner = _quotient(kind, dividend.lhs, symbol)
        return inner and type(dividend).compute(inner, dividend.rhs)
    return _exact_quotient(dividend, symbol)


def _exact_quotient(dividend: AffineExpr, symbol: AffineExpr) -> AffineExpr | None:
    match dividend:
        case _ if not isinstance(symbol, AffineSymbol):
            return None
        case AffineAdd(lhs, rhs) | AffineMod(lhs, rhs):
            left, right = _exact_quotient(lhs, symbol), _exact_quotient(rhs, symbol)
            return left and right and type(dividend).compute(left, right)
        case AffineMul(lhs, rhs):
            if left := _exact_quotient(lhs, symbol):
                return left * rhs
            return (right := _exact_quotient(rhs, symbol)) and lhs * right
        case _:
            return ONE if dividend is symbol else ZERO if dividend is ZERO else None


def _is_rounded_down(expr: AffineExpr, modulus: AffineExpr) -> bool:
    """Whether `expr` is `x - x mod modulus`."""
    parts = summands(expr)
    for position, part in enumerate(parts):
        match part:
            case AffineMul(AffineMod(x, other), AffineConstant(-1)) if other is modulus:
                if simplify(sum(parts[:position] + parts[position + 1 :], ZERO) - x) is ZERO:
                    return True
            case _:
                pass
    return False
