"""Math functions on traced floats: ops of `math`, or of StableHLO and CHLO for tensors."""

from __future__ import annotations

from functools import partial
from typing import Any, Protocol, TypeVar, overload

from .operators import Numeric, apply
from .values import Traced

TracedT = TypeVar("TracedT", bound=Traced[Any])
MaskT = TypeVar("MaskT")


class _Unary(Protocol):
    def __call__(self, x: TracedT, /) -> TracedT: ...


class _Test(Protocol):
    def __call__(self, x: Numeric[Any, Any, MaskT], /) -> MaskT: ...


class _Binary(Protocol):
    @overload
    def __call__(self, x: TracedT, y: TracedT | float, /) -> TracedT: ...
    @overload
    def __call__(self, x: float, y: TracedT, /) -> TracedT: ...


acos: _Unary = partial(apply, "acos")
acosh: _Unary = partial(apply, "acosh")
asin: _Unary = partial(apply, "asin")
asinh: _Unary = partial(apply, "asinh")
atan: _Unary = partial(apply, "atan")
atanh: _Unary = partial(apply, "atanh")
cbrt: _Unary = partial(apply, "cbrt")
ceil: _Unary = partial(apply, "ceil")
cos: _Unary = partial(apply, "cos")
cosh: _Unary = partial(apply, "cosh")
erf: _Unary = partial(apply, "erf")
erfc: _Unary = partial(apply, "erfc")
exp: _Unary = partial(apply, "exp")
exp2: _Unary = partial(apply, "exp2")
expm1: _Unary = partial(apply, "expm1")
floor: _Unary = partial(apply, "floor")
log: _Unary = partial(apply, "log")
log10: _Unary = partial(apply, "log10")
log1p: _Unary = partial(apply, "log1p")
log2: _Unary = partial(apply, "log2")
rsqrt: _Unary = partial(apply, "rsqrt")
sin: _Unary = partial(apply, "sin")
sinh: _Unary = partial(apply, "sinh")
sqrt: _Unary = partial(apply, "sqrt")
tan: _Unary = partial(apply, "tan")
tanh: _Unary = partial(apply, "tanh")
trunc: _Unary = partial(apply, "trunc")
isfinite: _Test = partial(apply, "isfinite")
isinf: _Test = partial(apply, "isinf")
isnan: _Test = partial(apply, "isnan")
atan2: _Binary = partial(apply, "atan2")
fmod: _Binary = partial(apply, "fmod")
minimum: _Binary = partial(apply, "minimum")
maximum: _Binary = partial(apply, "maximum")
