"""Which op each operator and math function is, for each kind of element."""

from __future__ import annotations

from enum import Enum, auto
from functools import partial
from typing import Any

from pyir.dialects import arith, chlo, math
from pyir.dialects import stablehlo as hlo
from pyir.dialects.builtin import ComplexType, FloatType, IndexType, IntegerType, i1
from pyir.ir import Type

from . import formulas
from .operators import Operators


class Kind(Enum):
    BOOL = auto()
    SIGNED = auto()
    UNSIGNED = auto()
    FLOAT = auto()
    COMPLEX = auto()
    OTHER = auto()

    __hash__ = object.__hash__  # Enum's own is written in Python, and this is looked up per op.

    @staticmethod
    def of(element: Type) -> Kind:
        if isinstance(element, IntegerType):
            unsigned = element.is_unsigned
            return Kind.BOOL if element is i1 else Kind.UNSIGNED if unsigned else Kind.SIGNED
        if isinstance(element, FloatType):
            return Kind.FLOAT
        if isinstance(element, IndexType):
            return Kind.SIGNED
        return Kind.COMPLEX if isinstance(element, ComplexType) else Kind.OTHER


_COMPARISONS = "==", "!=", "<", "<=", ">", ">="


def _comparing(op: Any, predicates: type[Enum], names: str) -> Operators:
    return {sign: partial(op, predicates[name]) for sign, name in zip(_COMPARISONS, names.split())}


_MATH: dict[str, tuple[Any, Any]] = {
    "abs": (math.AbsFOp, hlo.AbsOp),
    "acos": (math.AcosOp, chlo.AcosOp),
    "acosh": (math.AcoshOp, chlo.AcoshOp),
    "asin": (math.AsinOp, chlo.AsinOp),
    "asinh": (math.AsinhOp, chlo.AsinhOp),
    "atan": (math.AtanOp, chlo.AtanOp),
    "atan2": (math.Atan2Op, hlo.Atan2Op),
    "atanh": (math.AtanhOp, chlo.AtanhOp),
    "cbrt": (math.CbrtOp, hlo.CbrtOp),
    "ceil": (math.CeilOp, hlo.CeilOp),
    "cos": (math.CosOp, hlo.CosineOp),
    "cosh": (math.CoshOp, chlo.CoshOp),
    "erf": (math.ErfOp, chlo.ErfOp),
    "erfc": (math.ErfcOp, chlo.ErfcOp),
    "exp": (math.ExpOp, hlo.ExpOp),
    "exp2": (math.Exp2Op, formulas.exp2),
    "expm1": (math.ExpM1Op, hlo.Expm1Op),
    "floor": (math.FloorOp, hlo.FloorOp),
    "fmod": (arith.RemFOp, hlo.RemOp),
    "isfinite": (math.IsFiniteOp, hlo.IsFiniteOp),
    "isinf": (math.IsInfOp, chlo.IsInfOp),
    "isnan": (math.IsNaNOp, formulas.isnan),
    "log": (math.LogOp, hlo.LogOp),
    "log10": (math.Log10Op, partial(formulas.logarithm, 10)),
    "log1p": (math.Log1pOp, hlo.Log1pOp),
    "log2": (math.Log2Op, partial(formulas.logarithm, 2)),
    "round": (math.RoundEvenOp, hlo.RoundNearestEvenOp),
    "rsqrt": (math.RsqrtOp, hlo.RsqrtOp),
    "sin": (math.SinOp, hlo.SineOp),
    "sinh": (math.SinhOp, chlo.SinhOp),
    "sqrt": (math.SqrtOp, hlo.SqrtOp),
    "tan": (math.TanOp, hlo.TanOp),
    "tanh": (math.TanhOp, hlo.TanhOp),
    "trunc": (math.TruncOp, formulas.trunc),
}

_INTEGER_FORMULAS: Operators = {
    "/": formulas.true_divide,
    "<<": formulas.shift_left,
    **dict.fromkeys(["round", "floor", "ceil", "trunc"], formulas.unchanged),
}
_SIGNED_FORMULAS: Operators = {
    **_INTEGER_FORMULAS,
    "%": formulas.modulo,
    "**": formulas.power,
    ">>": formulas.shift_right,
}
_UNSIGNED_FORMULAS: Operators = {
    **_INTEGER_FORMULAS,
    ">>": formulas.unsigned_shift_right,
    "abs": formulas.unchanged,
}
_FLOAT_FORMULAS: Operators = {"//": formulas.float_floor_divide, "%": formulas.float_modulo}

_BITS: Operators = {"&": arith.AndIOp, "|": arith.OrIOp, "^": arith.XOrIOp, "~": formulas.invert}
_INTEGERS: Operators = {
    **_BITS,
    "+": arith.AddIOp,
    "-": arith.SubIOp,
    "*": arith.MulIOp,
    "negate": formulas.negate,
    "short <<": arith.ShLIOp,
    "signed power": math.IPowIOp,
}
_UNSIGNED_ORDER: Operators = {
    **_comparing(arith.CmpIOp, arith.CmpIPredicate, "EQ NE ULT ULE UGT UGE"),
    "minimum": arith.MinUIOp,
    "maximum": arith.MaxUIOp,
}

ARITH: dict[Kind, Operators] = {
    Kind.BOOL: {**_BITS, **_UNSIGNED_ORDER},
    Kind.SIGNED: {
        **_INTEGERS,
        **_SIGNED_FORMULAS,
        **_comparing(arith.CmpIOp, arith.CmpIPredicate, "EQ NE SLT SLE SGT SGE"),
        "//": arith.FloorDivSIOp,
        "short >>": arith.ShRSIOp,
        "abs": math.AbsIOp,
        "minimum": arith.MinSIOp,
        "maximum": arith.MaxSIOp,
    },
    Kind.UNSIGNED: {
        **_INTEGERS,
        **_UNSIGNED_FORMULAS,
        **_UNSIGNED_ORDER,
        "//": arith.DivUIOp,
        "%": arith.RemUIOp,
        "**": formulas.unsigned_power,
        "short >>": arith.ShRUIOp,
    },
    Kind.FLOAT: {
        **{name: op for name, (op, _) in _MATH.items()},
        **_FLOAT_FORMULAS,
        **_comparing(arith.CmpFOp, arith.CmpFPredicate, "OEQ UNE OLT OLE OGT OGE"),
        "+": arith.AddFOp,
        "-": arith.SubFOp,
        "*": arith.MulFOp,
        "/": arith.DivFOp,
        "**": math.PowFOp,
        "negate": arith.NegFOp,
        "minimum": arith.MinimumFOp,
        "maximum": arith.MaximumFOp,
    },
    Kind.COMPLEX: {},
    Kind.OTHER: {},
}

_TENSOR_ORDER: Operators = {
    **{
        sign: partial(hlo.CompareOp, direction=hlo.ComparisonDirection[name])
        for sign, name in zip(_COMPARISONS, ["EQ", "NE", "LT", "LE", "GT", "GE"])
    },
    "minimum": hlo.MinOp,
    "maximum": hlo.MaxOp,
}
_TENSOR_BITS: Operators = {"&": hlo.AndOp, "|": hlo.OrOp, "^": hlo.XorOp, "~": hlo.NotOp}
_TENSOR_RING: Operators = {
    "+": hlo.AddOp,
    "-": hlo.SubtractOp,
    "*": hlo.MulOp,
    "negate": hlo.NegOp,
    "abs": hlo.AbsOp,
}
_TENSOR_INTEGERS: Operators = {
    **_TENSOR_ORDER,
    **_TENSOR_BITS,
    **_TENSOR_RING,
    "short <<": hlo.ShiftLeftOp,
}
_TENSOR_FIELD: Operators = {
    **{name: op for name, (_, op) in _MATH.items()},
    **_TENSOR_RING,
    "/": hlo.DivOp,
    "**": hlo.PowOp,
}

STABLEHLO: dict[Kind, Operators] = {
    Kind.BOOL: {**_TENSOR_ORDER, **_TENSOR_BITS},
    Kind.SIGNED: {
        **_TENSOR_INTEGERS,
        **_SIGNED_FORMULAS,
        "//": formulas.floor_divide,
        "quotient": hlo.DivOp,
        "signed power": hlo.PowOp,
        "short >>": hlo.ShiftRightArithmeticOp,
    },
    Kind.UNSIGNED: {
        **_TENSOR_INTEGERS,
        **_UNSIGNED_FORMULAS,
        "//": hlo.DivOp,
        "%": hlo.RemOp,
        "**": hlo.PowOp,
        "short >>": hlo.ShiftRightLogicalOp,
    },
    Kind.FLOAT: {**_TENSOR_FIELD, **_TENSOR_ORDER, **_FLOAT_FORMULAS},
    Kind.COMPLEX: {**_TENSOR_FIELD, "==": _TENSOR_ORDER["=="], "!=": _TENSOR_ORDER["!="]},
    Kind.OTHER: {**_TENSOR_FIELD, **_TENSOR_ORDER},
}
