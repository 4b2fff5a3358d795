"""Canonicalization keeps the meaning of arith programs, and agrees with mlir-opt."""

import random
import re
import shutil
import subprocess
from itertools import product

import pytest

import pyir
from pyir.dialects import arith, func
from pyir.dialects.arith import CmpFPredicate, CmpIPredicate, Overflow
from pyir.dialects.builtin import FLOAT_TYPES, FloatType, FunctionType, IntegerType, i1
from pyir.ir import Block, Region
from pyir.numeric import integers
from pyir.rewrite import canonical

i2, i3, i4, i6 = map(IntegerType, (2, 3, 4, 6))
FLAGS = [Overflow.NONE, Overflow.NSW, Overflow.NUW, Overflow.NSW | Overflow.NUW]
BINARY = [
    kind
    for name in arith.__all__
    if isinstance(kind := getattr(arith, name), type)
    and issubclass(kind, arith.IntBinaryOp)
    and name.endswith("IOp")
]


def function_of(types, body):
    block = Block(types)
    result = body(*block.arguments)
    block.append(func.ReturnOp([result]))
    return func.FuncOp("f", FunctionType(types, [result.type]), Region(block))


def breaks_promise(op, operands):
    for flag in getattr(op, "overflow", ()):
        read = integers.signed if flag is Overflow.NSW else integers.unsigned
        numbers = [read(number, op.operands[0].type.width) for number in operands]
        if isinstance(op, arith.ShLIOp):
            numbers[1] = operands[1]
        exact = op.evaluate(*numbers)
        if exact != read(exact, op.type.width):
            return True
    return False


def run(value, inputs):
    """What `value` comes to, as its bits; None for poison and undefined behaviour."""
    if value in inputs:
        return inputs[value]
    if isinstance(value, arith.ConstantOp):
        result = value.scalar
    else:
        operands = [run(operand, inputs) for operand in value.operands]
        if isinstance(value, arith.SelectOp) and operands[0] is not None:
            return value.evaluate(*operands)
        result = None if None in operands else value.evaluate(*operands)
        if result is None or breaks_promise(value, operands):
            return None
    return result if isinstance(value.type, FloatType) else result % (1 << value.type.width)


def outcomes(function):
    def values(type):
        every = range(1 << type.width)
        return map(type.format.from_bits, every) if isinstance(type, FloatType) else every

    arguments = function.body.arguments
    [result] = function.body.entry.terminator.operands
    rows = product(*(values(argument.type) for argument in arguments))
    found = [run(result, dict(zip(arguments, row))) for row in rows]
    return [getattr(each, "bits", each) for each in found]


def assert_meaning_kept(types, body):
    """Tries every input, and says whether canonicalization changed anything."""
    function = function_of(types, body)
    before, original = outcomes(function), function.clone()
    canonical.apply(function)
    for expected, actual in zip(before, outcomes(function)):
        assert expected in (None, actual), f"{original}\nbecame\n{function}"
    return len(function.body.ops) < len(original.body.ops)


@pytest.mark.parametrize(
    ("first", "second"),
    [*product([arith.AddIOp, arith.SubIOp], repeat=2), (arith.MulIOp, arith.MulIOp)],
)
def test_merged_constants_keep_only_the_flags_that_still_hold(first, second):
    for a, b, flags, inner, outer in product(range(8), range(8), FLAGS[1:3], (1, -1), (1, -1)):

        def body(x, a=a, b=b, flags=flags, inner=inner, outer=outer):
            step = first(*[x, arith.constant(a, x)][::inner], flags)
            return second(*[step, arith.constant(b, x)][::outer], flags)

        assert assert_meaning_kept([i3], body)


def random_expression(rng, leaves, type, depth):
    def grow(type):
        return random_expression(rng, leaves, type, depth - 1)

    fitting = [leaf for leaf in leaves if leaf.type is type]
    if not depth or rng.random() < 0.15:
        is_reused = fitting and rng.random() < 0.65
        return rng.choice(fitting) if is_reused else arith.constant(rng.randrange(-2, 3), type)
    other = rng.choice([each for each in (i1, i2, i4) if each is not type])
    match rng.choice("bbbbccs"):
        case "b":
            kind = rng.choice([*BINARY, *[arith.AndIOp, arith.OrIOp, arith.XOrIOp] * 3])
            flags = [rng.choice(FLAGS)] * issubclass(kind, arith.OverflowingOp)
            made = kind(grow(type), grow(type), *flags)
        case "s":
            made = arith.SelectOp(grow(i1), grow(type), grow(type))
        case _ if type is i1:
            made = arith.CmpIOp(rng.choice(list(CmpIPredicate)), grow(other), grow(other))
        case _ if other.width > type.width:
            made = arith.TruncIOp(grow(other), type, rng.choice(FLAGS))
        case _:
            made = rng.choice([arith.ExtSIOp, arith.ExtUIOp])(grow(other), type)
    leaves.append(made)
    return made


def random_body(seed):
    rng = random.Random(seed)
    return lambda *leaves: random_expression(rng, list(leaves), rng.choice([i1, i2, i4]), 3)


def test_random_integer_programs_keep_their_meaning():
    shrunk = [assert_meaning_kept([i1, i2, i4], random_body(seed)) for seed in range(300)]
    assert sum(shrunk) > 150


@pytest.mark.parametrize("flags", FLAGS)
def test_truncations_keep_only_the_flags_that_still_hold(flags):
    for inner in FLAGS:
        assert assert_meaning_kept(
            [i6], lambda x, inner=inner: arith.TruncIOp(arith.TruncIOp(x, i4, inner), i2, flags)
        )
    assert_meaning_kept(
        [i6], lambda x: arith.TruncIOp(arith.ShRSIOp(x, arith.constant(2, x)), i4, flags)
    )


@pytest.mark.parametrize("convert", [arith.SIToFPOp, arith.UIToFPOp])
@pytest.mark.parametrize("name", ["f8E5M2", "f8E3M4", "f8E4M3FN", "f4E2M1FN"])
def test_comparing_a_converted_integer(convert, name):
    type, rng = FLOAT_TYPES[name](), random.Random(name)
    for _ in range(120):
        bound = arith.constant(type.format.from_bits(rng.getrandbits(type.width)), type)
        predicate = rng.choice(list(CmpFPredicate))
        assert_meaning_kept(
            [rng.choice([i2, i4, i6])],
            lambda x, p=predicate, bound=bound: arith.CmpFOp(p, convert(x, type), bound),
        )


def test_float_cast_chains_keep_their_meaning():
    names = ["f4E2M1FN", "f6E3M2FN", "f8E5M2", "f8E4M3FNUZ", "bf16"]
    for narrow, wide in product([FLOAT_TYPES[name]() for name in names], repeat=2):
        if narrow.width < wide.width:
            for convert in (arith.SIToFPOp, arith.UIToFPOp):
                assert_meaning_kept(
                    [IntegerType(10)],
                    lambda x, c=convert, n=narrow, w=wide: arith.TruncFOp(c(x, w), n),
                )
        if narrow.width < min(wide.width, 8):
            assert_meaning_kept(
                [narrow], lambda x, w=wide: arith.TruncFOp(arith.ExtFOp(x, w), x.type)
            )


def without_names(text):
    """Each function's ops, with constants at their uses and without overflow flags."""
    names, lines = {}, []
    for line in re.sub(r" overflow<.*?>", "", text).strip().splitlines():
        name, _, rest = line.strip().rpartition(" = ")
        rest = re.sub(r"%[\w-]+", lambda use: names.get(use[0], use[0]), rest)
        if rest.startswith("arith.constant"):
            names[name] = rest
        else:
            names[name] = f"%{len(lines)}"
            lines.append(rest)
        names.pop("", None)
    return lines


@pytest.mark.skipif(not shutil.which("mlir-opt-22"), reason="needs mlir-opt 22")
def test_random_integer_programs_come_out_as_from_mlir_opt():
    module = pyir.ModuleOp.of(function_of([i1, i2, i4], random_body(seed)) for seed in range(400))
    for number, function in enumerate(module.ops):
        function.update(sym_name=f"f{number}")
    command = ["mlir-opt-22", "--canonicalize"]
    expected = subprocess.run(
        command, input=str(module), capture_output=True, text=True, check=True
    )
    canonical.apply(module)
    assert without_names(str(module)) == without_names(expected.stdout)
