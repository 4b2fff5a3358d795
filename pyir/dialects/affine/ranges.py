"""Simplifies maps by what constant loop bounds say about their operands."""

from __future__ import annotations

from math import gcd, inf

from pyir.dialects.builtin import (
    AffineAdd,
    AffineBinaryExpr,
    AffineCeilDiv,
    AffineConstant,
    AffineDim,
    AffineExpr,
    AffineFloorDiv,
    AffineMod,
)
from pyir.ir import Argument, Value

from .bounds import Bound
from .control_ops import ForOp
from .flattening import ONE, ZERO, linear_terms

_Range = tuple[int | None, int | None]
"""The least and greatest value; None where that is unknown."""
_DIVISIONS = AffineFloorDiv, AffineCeilDiv, AffineMod


def _loop_counted_by(value: Value) -> ForOp | None:
    loop = value.owner.parent if isinstance(value, Argument) and not value.index else None
    return loop if isinstance(loop, ForOp) and loop.step > 0 else None


class Ranges:
    def __init__(self, bound: Bound) -> None:
        self.bound = bound
        loops = {input: _loop_counted_by(value) for input, value in bound.bindings.items()}
        self.loops = {input: loop for input, loop in loops.items() if loop}

    def simplified(self) -> Bound:
        return self.bound.with_results(map(self._simplify, self.bound.map.results))

    def contenders(self, sign: int) -> Bound:
        """The results that may be the greatest, or with a `sign` of -1 the least."""
        results = self.bound.map.results
        if not self.bound.operands:
            return self.bound
        ranges = [self._range(expr) for expr in results]
        exprs = [
            AffineConstant(low) if low is not None and low == high else expr
            for expr, (low, high) in zip(results, ranges)
        ]
        scores = [
            sorted([sign * (-inf if low is None else low), sign * (inf if high is None else high)])
            for low, high in ranges
        ]
        # Whichever is best at its worst beats all that are no better at their best.
        surest = max(range(len(scores)), key=scores.__getitem__)
        floor = scores[surest][0]
        return self.bound.with_results(
            expr for i, expr in enumerate(exprs) if i == surest or scores[i][1] > floor
        )

    def _range(self, expr: AffineExpr) -> _Range:
        if isinstance(expr, _DIVISIONS):
            if not isinstance(expr.rhs, AffineConstant) or (divisor := expr.rhs.value) < 1:
                return None, None
            low, high = self._range(expr.lhs)
            wraps = low is None or high is None or low // divisor != high // divisor
            if isinstance(expr, AffineMod) and wraps:
                return 0, divisor - 1
            low, high = (None if n is None else type(expr).compute(n, divisor) for n in (low, high))
            return low, high
        if (terms := linear_terms(expr)) is None:
            return None, None
        low = high = 0
        for term, factor in terms.items():
            least, most = self._input_range(term)[:: 1 if factor > 0 else -1]
            low = None if low is None or least is None else low + least * factor
            high = None if high is None or most is None else high + most * factor
        return low, high

    def _input_range(self, input: AffineExpr) -> _Range:
        if input is ONE:
            return 1, 1
        if (loop := self.loops.get(input)) is None:
            return None, None
        start, stop = loop.lower_bound.constant, loop.upper_bound.constant
        if start is None or stop is None:
            return start, None if stop is None else stop - 1
        return start, max(start, stop - 1 - (stop - start - 1) % loop.step)

    def _divisor(self, expr: AffineExpr) -> int:
        """A number of which `expr` is known to be a multiple."""
        if not isinstance(expr, AffineDim) or (loop := self.loops.get(expr)) is None:
            return expr.largest_known_divisor()
        return gcd(loop.step, *(start.largest_known_divisor() for start in loop.lower_map.results))

    def _is_digit(self, expr: AffineExpr, base: int) -> bool:
        """Whether `expr` is a constant or an induction variable, from 0 to short of `base`."""
        if isinstance(expr, AffineConstant):
            return 0 <= expr.value < base
        loop = self.loops.get(expr)
        start, stop = (loop.lower_bound.constant, loop.upper_bound.constant) if loop else (-1, 0)
        return start is not None and stop is not None and start >= 0 and stop <= base

    def _simplify(self, expr: AffineExpr) -> AffineExpr:
        if not isinstance(expr, AffineBinaryExpr):
            return expr
        expr = type(expr).compute(self._simplify(expr.lhs), self._simplify(expr.rhs))
        if isinstance(expr, _DIVISIONS) and isinstance(expr.rhs, AffineConstant):
            return self._simplify_division(expr, expr.rhs.value) if expr.rhs.value > 0 else expr
        return expr

    def _simplify_division(self, expr: AffineBinaryExpr, divisor: int) -> AffineExpr:
        dividend, is_mod = expr.lhs, isinstance(expr, AffineMod)
        low, high = self._range(dividend)
        if low is not None and high is not None:
            if is_mod and low >= 0 and high < divisor:
                return dividend
            if not is_mod and type(expr).compute(low, divisor) == type(expr).compute(high, divisor):
                return AffineConstant(type(expr).compute(low, divisor))
        if isinstance(dividend, AffineAdd):
            for multiple, rest in (dividend.lhs, dividend.rhs), (dividend.rhs, dividend.lhs):
                if (base := self._divisor(multiple)) and self._is_digit(rest, base):
                    if isinstance(expr, AffineFloorDiv) and divisor % base == 0:
                        return multiple // divisor
                    return rest % divisor if is_mod and base % divisor == 0 else expr
        return ZERO if is_mod and self._divisor(dividend) % divisor == 0 else expr
