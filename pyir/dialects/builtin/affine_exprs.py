"""Affine expressions. Their operators simplify as MLIR's do; their constructors do not."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from math import gcd
from typing import Any, ClassVar

from pyir.ir import Attribute


class AffineExpr(Attribute):
    """Combine these with `+`, `-`, `*`, `//`, `%` and `ceildiv`; plain integers mix in."""

    def __add__(self, other: AffineExpr | int) -> AffineExpr:
        return _add(self, as_affine(other))

    def __radd__(self, other: int) -> AffineExpr:
        return _add(as_affine(other), self)

    def __mul__(self, other: AffineExpr | int) -> AffineExpr:
        return _multiply(self, as_affine(other))

    def __rmul__(self, other: int) -> AffineExpr:
        return _multiply(as_affine(other), self)

    def __neg__(self) -> AffineExpr:
        return self * -1

    def __sub__(self, other: AffineExpr | int) -> AffineExpr:
        return self + -other

    def __rsub__(self, other: int) -> AffineExpr:
        return -self + other

    def __floordiv__(self, other: AffineExpr | int) -> AffineExpr:
        return _divide(AffineFloorDiv, self, as_affine(other))

    def ceildiv(self, other: AffineExpr | int) -> AffineExpr:
        return _divide(AffineCeilDiv, self, as_affine(other))

    def __mod__(self, other: AffineExpr | int) -> AffineExpr:
        return _modulo(self, as_affine(other))

    def walk(self) -> Iterator[AffineExpr]:
        """This expression and all within it, outermost first and left to right."""
        stack: list[AffineExpr] = [self]
        while stack:
            yield (expr := stack.pop())
            if isinstance(expr, AffineBinaryExpr):
                stack += expr.rhs, expr.lhs

    @property
    def is_symbolic(self) -> bool:
        """Whether it is made of symbols and constants alone."""
        return True

    @property
    def is_pure_affine(self) -> bool:
        """Whether it multiplies and divides by constants only."""
        return all(
            isinstance(expr, AffineAdd)
            or isinstance(expr.rhs, AffineConstant)
            or (isinstance(expr, AffineMul) and isinstance(expr.lhs, AffineConstant))
            for expr in self.walk()
            if isinstance(expr, AffineBinaryExpr)
        )

    def largest_known_divisor(self) -> int:
        match self:
            case AffineConstant(value):
                return abs(value)
            case AffineMul(lhs, rhs):
                return lhs.largest_known_divisor() * rhs.largest_known_divisor()
            case AffineAdd(lhs, rhs) | AffineMod(lhs, rhs):
                return gcd(lhs.largest_known_divisor(), rhs.largest_known_divisor())
            case AffineBinaryExpr(lhs, AffineConstant(divisor)) if divisor:
                quotient, remainder = divmod(lhs.largest_known_divisor(), abs(divisor))
                return 1 if remainder else quotient
            case _:
                return 1

    def evaluate(self, dims: Sequence[int] = (), symbols: Sequence[int] = ()) -> int:
        raise NotImplementedError

    def substitute(self, replacements: Mapping[AffineExpr, AffineExpr | int]) -> AffineExpr:
        """Replaces dimensions, symbols or larger parts, all at once, and simplifies."""
        if self in replacements:
            return as_affine(replacements[self])
        if not isinstance(self, AffineBinaryExpr):
            return self
        lhs, rhs = self.lhs.substitute(replacements), self.rhs.substitute(replacements)
        return self if lhs is self.lhs and rhs is self.rhs else type(self).compute(lhs, rhs)


class AffineConstant(AffineExpr):
    value: int

    def evaluate(self, dims: Sequence[int] = (), symbols: Sequence[int] = ()) -> int:
        return self.value


class AffineDim(AffineExpr):
    position: int

    @property
    def is_symbolic(self) -> bool:
        return False

    def evaluate(self, dims: Sequence[int] = (), symbols: Sequence[int] = ()) -> int:
        return dims[self.position]


class AffineSymbol(AffineExpr):
    position: int

    def evaluate(self, dims: Sequence[int] = (), symbols: Sequence[int] = ()) -> int:
        return symbols[self.position]


class AffineBinaryExpr(AffineExpr):
    lhs: AffineExpr
    rhs: AffineExpr

    spelling: ClassVar[str]
    compute: ClassVar[Callable[[Any, Any], Any]]
    """The operator, for two integers or two expressions. Call it on the class."""

    @property
    def is_symbolic(self) -> bool:
        # Sums lean left, and may be too long to recurse down.
        expr: AffineExpr = self
        while isinstance(expr, AffineBinaryExpr):
            if not expr.rhs.is_symbolic:
                return False
            expr = expr.lhs
        return expr.is_symbolic

    def evaluate(self, dims: Sequence[int] = (), symbols: Sequence[int] = ()) -> int:
        return type(self).compute(
            self.lhs.evaluate(dims, symbols), self.rhs.evaluate(dims, symbols)
        )


class AffineAdd(AffineBinaryExpr):
    spelling = "+"
    compute = operator.add


class AffineMul(AffineBinaryExpr):
    spelling = "*"
    compute = operator.mul


class AffineFloorDiv(AffineBinaryExpr):
    spelling = "floordiv"
    compute = operator.floordiv  # pyright: ignore[reportUnknownVariableType, reportUnknownMemberType]


def _ceildiv(lhs: Any, rhs: Any) -> Any:
    return lhs.ceildiv(rhs) if hasattr(lhs, "ceildiv") else -(-lhs // rhs)


class AffineCeilDiv(AffineBinaryExpr):
    spelling = "ceildiv"
    compute = _ceildiv


class AffineMod(AffineBinaryExpr):
    spelling = "mod"
    compute = operator.mod


def as_affine(value: AffineExpr | int) -> AffineExpr:
    return value if isinstance(value, AffineExpr) else AffineConstant(value)


def _fits(value: int) -> bool:
    """Constants are 64 bits wide: a result past that stays unfolded."""
    return -(2**63) <= value < 2**63


def _in_order(lhs: AffineExpr, rhs: AffineExpr) -> tuple[AffineExpr, AffineExpr]:
    if type(lhs) is type(rhs) and getattr(lhs, "position", 0) > getattr(rhs, "position", 0):
        return rhs, lhs
    return lhs, rhs


def _term_and_factor(expr: AffineExpr) -> tuple[AffineExpr, int]:
    if type(expr) is AffineMul and type(expr.rhs) is AffineConstant:
        return expr.lhs, expr.rhs.value
    return expr, 1


# Programs repeat a few small expressions, and simplifying one tries many patterns.
_remembered = lru_cache(maxsize=4096)


@_remembered
def _add(lhs: AffineExpr, rhs: AffineExpr) -> AffineExpr:
    return _simplified_sum(lhs, rhs) or AffineAdd(*_in_order(lhs, rhs))


def _simplified_sum(lhs: AffineExpr, rhs: AffineExpr) -> AffineExpr | None:
    (left, left_factor), (right, right_factor) = _term_and_factor(lhs), _term_and_factor(rhs)
    match lhs, rhs:
        case AffineConstant(a), AffineConstant(b):
            return AffineConstant(a + b) if _fits(a + b) else None
        case _ if isinstance(lhs, AffineConstant) or (not rhs.is_symbolic and lhs.is_symbolic):
            return rhs + lhs
        case _, AffineConstant(0):
            return lhs
        case AffineAdd(x, AffineConstant(a)), AffineConstant(b):
            return x + (a + b) if _fits(a + b) else None
        case _ if left is right and _fits(left_factor + right_factor):
            return left * (left_factor + right_factor)
        case AffineAdd(x, AffineConstant(a)), _:
            return x + rhs + a
        case x, AffineMul(AffineMul(AffineFloorDiv(y, q), r), AffineConstant(-1)):
            return x % q if x is y and q is r else None
        case x, AffineMul(AffineFloorDiv(y, AffineConstant(q)), AffineConstant(r)) if (
            x is y and q == -r > 0
        ):
            return x % q
        case AffineAdd(x, y), AffineMul(AffineFloorDiv()):
            return (tail := _simplified_sum(y, rhs)) and x + tail
        case _:
            return None


@_remembered
def _multiply(lhs: AffineExpr, rhs: AffineExpr) -> AffineExpr:
    match lhs, rhs:
        case AffineConstant(a), AffineConstant(b):
            return AffineConstant(a * b) if _fits(a * b) else AffineMul(lhs, rhs)
        case _ if not rhs.is_symbolic:
            return rhs * lhs if lhs.is_symbolic else AffineMul(*_in_order(lhs, rhs))
        case AffineConstant(), _:
            return rhs * lhs
        case _, AffineConstant(1):
            return lhs
        case _, AffineConstant(0):
            return rhs
        case AffineMul(x, AffineConstant(a)), AffineConstant(b):
            return x * (a * b) if _fits(a * b) else AffineMul(lhs, rhs)
        case AffineMul(x, AffineConstant(a)), _:
            return x * rhs * a
        case _:
            return AffineMul(*_in_order(lhs, rhs))


def _is_multiple(expr: AffineExpr, divisor: int) -> bool:
    return expr.largest_known_divisor() % divisor == 0


@_remembered
def _divide(kind: type[AffineBinaryExpr], lhs: AffineExpr, rhs: AffineExpr) -> AffineExpr:
    match lhs, rhs:
        case _, AffineConstant(0):
            return kind(lhs, rhs)
        case _, AffineConstant(1):
            return lhs
        case AffineConstant(a), AffineConstant(c) if _fits(quotient := kind.compute(a, c)):
            return AffineConstant(quotient)
        case AffineMul(x, AffineConstant(a)), AffineConstant(c) if a % c == 0 and _fits(a // c):
            return x * (a // c)
        case AffineAdd(x, y), AffineConstant(c) if kind is AffineFloorDiv and (
            _is_multiple(x, c) or _is_multiple(y, c)
        ):
            return x // c + y // c
        case _:
            return kind(lhs, rhs)


@_remembered
def _modulo(lhs: AffineExpr, rhs: AffineExpr) -> AffineExpr:
    if not isinstance(rhs, AffineConstant) or (c := rhs.value) < 1:
        return AffineMod(lhs, rhs)
    match lhs:
        case AffineConstant(a):
            return AffineConstant(a % c)
        case _ if _is_multiple(lhs, c):
            return AffineConstant(0)
        case AffineAdd(x, y) if _is_multiple(x, c):
            return y % c
        case AffineAdd(x, y) if _is_multiple(y, c):
            return x % c
        case AffineMod(x, AffineConstant(a)) if a >= 1 and a % c == 0:
            return x % c
        case _:
            return AffineMod(lhs, rhs)
