"""The interpreter against itself on scalars and arrays, our rewrites, and compiled code."""

import itertools
import math
import random
import shutil
import subprocess
from pathlib import Path

import pytest

pytest.importorskip("ml_dtypes")

from random_programs import DIVISIONS, FLOAT_PREDICATES, INTEGER_PREDICATES, PLAIN, Program, literal

import pyir
from pyir.dialects.builtin import FloatType
from pyir.interpreter import POISON, Interpreter, UndefinedBehaviour, element_for

FLAGGED = [
    *itertools.product(["addi", "subi", "muli", "shli"], ["", "overflow<nsw>", "overflow<nuw>"]),
    *itertools.product(["shrsi", "shrui", "divsi", "divui"], ["exact"]),
    *itertools.product(["shrsi", "shrui", *PLAIN, *DIVISIONS], [""]),
]
REAL_BINARY = "addf subf mulf divf remf maximumf minimumf maxnumf minnumf"
REAL_UNARY = """absf acos acosh asin asinh atan atanh cbrt ceil cos cosh erf erfc exp exp2
    expm1 floor log log10 log1p log2 round roundeven rsqrt sin sinh sqrt tan tanh trunc"""


def integer_cases(t):
    """Each is an op on `%a` and `%b`, the types of its operands, and those of its results."""
    for name, flags in FLAGGED:
        yield f"arith.{name} %a, %b {flags} : <{t}>", [t, t], [t]
    for predicate in INTEGER_PREDICATES:
        yield f"arith.cmpi {predicate}, %a, %b : <{t}>", [t, t], ["i1"]
    for name in ("absi", "ctlz", "cttz", "ctpop"):
        yield f"math.{name} %a : <{t}>", [t], [t]
    for name in ("mulsi_extended", "mului_extended"):
        yield f"arith.{name} %a, %b : <{t}>", [t, t], [t, t]
    yield f"arith.addui_extended %a, %b : <{t}>, <i1>", [t, t], [t, "i1"]
    casts = [
        ("extsi", "i200"),
        ("extui", "i200"),
        ("index_cast", "index"),
        ("index_castui", "index"),
    ]
    for name, target in [*casts, *itertools.product(["sitofp", "uitofp"], ["bf16", "f32", "f64"])]:
        yield f"arith.{name} %a : <{t}> to <{target}>", [t], [target]
    for flags in ("", "overflow<nsw>", "overflow<nuw>"):
        yield f"arith.trunci %a {flags} : <i200> to <{t}>", ["i200"], [t]
    for name in ("fptosi", "fptoui"):
        yield f"arith.{name} %a : <f32> to <{t}>", ["f32"], [t]


def real_cases(t):
    for name in REAL_BINARY.split():
        yield f"arith.{name} %a, %b : <{t}>", [t, t], [t]
    for name in ("atan2", "powf", "copysign"):
        yield f"math.{name} %a, %b : <{t}>", [t, t], [t]
    for name in REAL_UNARY.split():
        yield f"math.{name} %a : <{t}>", [t], [t]
    for name in ("isnan", "isinf", "isfinite", "isnormal"):
        yield f"math.{name} %a : <{t}>", [t], ["i1"]
    for predicate in [*FLOAT_PREDICATES, "true", "false"]:
        yield f"arith.cmpf {predicate}, %a, %b : <{t}>", [t, t], ["i1"]
    yield f"arith.negf %a : <{t}>", [t], [t]
    yield f"arith.mulf %a, %b fastmath<nnan,ninf> : <{t}>", [t, t], [t]
    yield f"math.fma %a, %b, %a : <{t}>", [t, t], [t]
    yield f"math.sincos %a : <{t}>", [t], [t, t]
    if t != "f64":
        yield f"arith.truncf %a : <f64> to <{t}>", ["f64"], [t]
        yield f"arith.extf %a : <{t}> to <f64>", [t], ["f64"]


CASES = {
    **{t: list(integer_cases(t)) for t in ("i1", "i4", "i7", "i8", "i32", "i33", "i64", "i65")},
    **{t: list(real_cases(t)) for t in ("f8E4M3FN", "f8E5M2FNUZ", "bf16", "f16", "f32", "f64")},
}


def edges(type):
    element = element_for(type)
    if isinstance(type, FloatType):
        values = [0.0, -0.0, 1, -1, 0.5, -2.5, 1 + 2**-8 + 2**-40, 2**31, math.inf, math.nan]
        values += [element.format.largest, element.format.smallest]
    else:
        half = 1 << type.width - 1
        values = [0, 1, -1, 2, -3, type.width - 1, half, half - 1, 0x5A5A5A5A5A5A5A5A5]
    return list({element.to_bits(x): x for x in map(element.convert, values)}.values())


def function(case, wrap):
    text, inputs, outputs = case
    for type in {*inputs, *outputs}:
        text = text.replace(f"<{type}>", wrap.format(type))
    names, types = ", ".join(["%x", "%y"][: len(outputs)]), ", ".join(map(wrap.format, outputs))
    parameters = ", ".join(f"%{name}: {wrap.format(type)}" for name, type in zip("ab", inputs))
    body = f"{names} = {text}\nreturn {names} : {types}"
    return f"func.func @main({parameters}) -> ({types}) {{ {body} }}"


def outcome(interpreter, function, arguments):
    try:
        return interpreter.invoke(function, arguments)
    except UndefinedBehaviour:
        return None


def same(first, second, tolerance=0.0):
    if first is POISON or second is POISON or isinstance(first, int):
        return first is second or first == second
    if math.isnan(first) or first == 0:
        return str(abs(first) if first else first) == str(abs(second) if first else second)
    return math.isclose(first, second, rel_tol=tolerance)


@pytest.mark.parametrize("element", CASES)
def test_arrays_give_what_scalars_give(element):
    for case in CASES[element]:
        scalar, array = (Interpreter(pyir.parse(function(case, w))) for w in ("{}", "tensor<?x{}>"))
        main = scalar.function()
        inputs, outputs = main.function_type.inputs, main.function_type.results
        rows = itertools.product(*([*edges(type), POISON] for type in inputs))
        expected = [(row, outcome(scalar, main, row)) for row in rows]

        def run_on(rows, inputs=inputs, array=array):
            columns = [element_for(t).array(c, [len(rows)]) for t, c in zip(inputs, zip(*rows))]
            return outcome(array, array.function(), columns)

        defined = [(row, results) for row, results in expected if results]
        found = run_on([row for row, _ in defined])
        tolerance = 1e-15 * (element == "f64" and case[0].startswith("math"))
        for at, (row, results) in enumerate(defined):
            for type, tensor, wanted in zip(outputs, found, results):
                assert same(wanted, element_for(type).item(tensor, (at,)), tolerance), (case, row)
        assert not any(run_on([row]) for row, results in expected if not results), case


def refines(before, after):
    if before is None:
        return True
    return after is not None and all(a is POISON or same(a, b) for a, b in zip(before, after))


def constant(name, value, type):
    is_real = isinstance(type, FloatType)
    text = (
        f"{element_for(type).to_bits(value):#x} : {type}" if is_real else literal(value, str(type))
    )
    return f"%{name} = arith.constant {text}"


@pytest.mark.parametrize("element", ["i1", "i8", "i65", "f16", "f32", "f64"])
def test_folds_give_what_running_gives(element):
    rng, functions = random.Random(element), []
    for case in CASES[element] * 3:
        types = map(pyir.parse_type, case[1])
        constants = [constant(n, rng.choice(edges(type)), type) for n, type in zip("ab", types)]
        head, body = function(case, "{}").split("{", 1)
        signature = f"func.func @f{len(functions)}() {head[head.index('->') :]}"
        functions.append("\n".join([f"{signature} {{", *constants, body]))
    check_canonicalization("\n".join(functions), lambda name: [()])


def check_canonicalization(text, inputs_for):
    canonical = pyir.parse(text)
    pyir.run_pipeline(canonical, "canonicalize,cse")
    before, after = Interpreter(pyir.parse(text)), Interpreter(canonical)
    compared = 0
    for name, original in before.functions().items():
        for given in inputs_for(name):
            types = original.function_type.inputs
            arguments = [element_for(type).convert(x) for type, x in zip(types, given)]
            expected = outcome(before, original, arguments)
            found = outcome(after, after.function(name), arguments)
            assert refines(expected, found), f"{given}\n{original}\n{after.function(name)}"
            compared += expected is not None
    assert compared > len(before.functions()) // 2


def test_canonicalization_refines_random_programs():
    programs = {program.name: program for program in map(Program, range(80))}
    text = "\n".join(program.text for program in programs.values())
    check_canonicalization(text, lambda name: [programs[name].arguments() for _ in range(6)])


LOWERING = """--convert-linalg-to-loops --lower-affine --convert-scf-to-cf --convert-arith-to-llvm
    --convert-to-llvm --reconcile-unrealized-casts"""


def run_compiled(text):
    """The numbers that `@main` prints when LLVM compiles it."""
    runner = Path(shutil.which("mlir-runner-22")).resolve()
    library = runner.parent.parent / "lib" / "libmlir_c_runner_utils.so"
    if not library.exists():
        pytest.skip("needs MLIR's runner library")
    for command in (
        ["mlir-opt-22", *LOWERING.split()],
        [runner, "--entry-point-result=void", f"--shared-libs={library}"],
    ):
        text = subprocess.run(
            command, input=text, stdout=subprocess.PIPE, text=True, check=True
        ).stdout
    return list(map(int, text.split()))


def printing(value, type):
    """Ops that print the bits of a value."""
    bits = f"i{type[1:]}"
    cast = "bitcast" if bits == "i64" else "extui"
    return f"""{value}b = arith.bitcast {value} : {type} to {bits}
        {value}w = arith.{cast} {value}b : {bits} to i64
        call @printI64({value}w) : (i64) -> ()
        call @printNewline() : () -> ()"""


@pytest.mark.skipif(not shutil.which("mlir-runner-22"), reason="needs mlir-runner-22")
def test_random_programs_give_what_compiled_code_gives():
    programs = list(map(Program, range(1000, 1060)))
    text = "\n".join(program.text for program in programs)
    interpreter, main, expected = Interpreter(pyir.parse(text)), [], []
    for call, program in enumerate(programs * 3):
        callee, given = interpreter.function(program.name), program.arguments()
        types = callee.function_type
        arguments = [element_for(type).convert(x) for type, x in zip(types.inputs, given)]
        if (results := outcome(interpreter, callee, arguments)) is None:
            continue
        names = [f"a{call}_{n}" for n in range(len(arguments))]
        main += map(constant, names, arguments, types.inputs)
        outputs = [f"%r{call}_{n}" for n in range(len(results))]
        main.append(f"{', '.join(outputs)} = call @{program.name}(%{', %'.join(names)}) : {types}")
        for output, result, type in zip(outputs, results, types.results):
            if result is not POISON:
                main.append(printing(output, str(type)))
                expected.append((result, type, f"{output} of {given} in\n{program.text}"))
    declarations = "func.func private @printI64(i64)\nfunc.func private @printNewline()"
    printed = run_compiled(
        "\n".join([text, declarations, "func.func @main() {", *main, "return }"])
    )
    assert len(printed) == len(expected) > 500
    for bits, (result, type, where) in zip(printed, expected):
        assert same(result, element_for(type).from_bits(bits)), where
