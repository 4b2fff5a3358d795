"""Mutates the project's own MLIR, formats and pipelines, and looks for anything but a clean answer.

Every input must end in IR or a located diagnostic, and whatever is accepted must print and read
back the same, before and after passes. Run it as `python tests/fuzz.py --minutes 30`.
"""

import argparse
import random
import re
import signal
import sys
import time
import traceback
from contextlib import redirect_stdout, suppress
from functools import cache
from io import StringIO
from pathlib import Path
from types import new_class

import pyir
from pyir.dialects import irdl
from pyir.ir import registry
from pyir.ir.diagnostics import handling_diagnostics
from pyir.parser.format_compiler import compile_parser
from pyir.passes import all_passes, parse_pipeline
from pyir.printer.format_compiler import compile_printer

ROOT = Path(__file__).parent.parent
TOKEN = re.compile(r'"(?:[^"\\\n]|\\.)*"|[%^@#!$]?[A-Za-z_][\w.$-]*|[%^]\d+|\d+(?:\.\d+)?|->|\s+|.')
ODD_WORDS = """
    0 1 -1 2 255 0x7FC00001 1.0e999 9223372036854775807 -9223372036854775808
    i0 i1 ui8 si64 f16 f8E8M0FNU index none tuple<> tensor<*xf32> tensor<?xi1> tensor<0xf32>
    vector<[2]xi8> memref<f32> complex<f32> unit true dense<> array<i32> loc(unknown)
"""
ODD_TOKENS = [
    *'()[]{}<>,:=?*-+"\\^%#!@`|x\0é\n',
    *ODD_WORDS.split(),
    "9" * 30,
]
GENERIC = pyir.PrintOptions(generic=True)
PASSES = ["canonicalize", "cse", "inline", "loop-invariant-code-motion"]
MAY_REFUSE = [
    "symbol-dce",
    "lower-records",
    "convert-linalg-to-loops",
    "lower-affine",
    "convert-scf-to-cf",
]
SECONDS_PER_INPUT = 20


class Hang(BaseException):
    pass


def parse(text):
    return pyir.parse(text, "fuzz.mlir", allow_unregistered=True)


@cache
def programs():
    """Each top-level op of the test files alone, in the custom and the generic form."""
    found = []
    for file in sorted([*ROOT.glob("tests/**/*.mlir"), *ROOT.glob("examples/*.[mi][lr][id][rl]")]):
        for part in re.split("// -----", file.read_text(errors="replace")):
            part = re.sub(r"(?m)^\s*//.*\n", "", part)
            aliases = "".join(re.findall(r"(?m)^[#!]\w+ = .*\n", part))
            pieces = re.split(r"(?m)^(?=func\.func)", re.sub(r"(?m)^[#!]\w+ = .*\n", "", part))
            whole = "transform." in part or "call @" in part or "sdy." in part
            found += [part] if whole else [aliases + piece for piece in pieces if piece.strip()]
    for text in list(found):
        with suppress(pyir.DiagnosticError):
            found.append(pyir.print_op(parse(text), GENERIC))
    return [text for text in found if len(text) < 8000]


def kind_of(token):
    return token[0].isdigit() or (
        token[0].isalpha() and "." in token,
        token[0].isalpha() or token[0],
    )


def mutate(text, donors, rng):
    tokens = TOKEN.findall(text) or [" "]
    for _ in range(rng.choice([1, 1, 1, 2, 4])):
        at = rng.choice([i for i, token in enumerate(tokens) if token.strip()] or [0])
        old, foreign = tokens[at] or " ", TOKEN.findall(rng.choice(donors)) or [" "]
        similar = [each for each in (*tokens, *foreign) if each and kind_of(each) == kind_of(old)]
        new = rng.choice(similar or ODD_TOKENS) if rng.random() < 0.7 else rng.choice(ODD_TOKENS)
        match rng.randrange(10):
            case 0:
                tokens[at : at + rng.randrange(1, 8)] = [""]
            case 1:
                tokens[at:at] = tokens[at : at + rng.randrange(1, 12)]
            case 2:
                start = rng.randrange(len(foreign))
                tokens[at:at] = foreign[start : start + rng.randrange(1, 12)]
            case 3 | 4 | 5:  # Changing a type or size throughout tends to keep the program valid.
                tokens = [new if token == old else token for token in tokens]
            case _:
                tokens[at] = new
    return "".join(tokens)


def assert_round_trips(module):
    exact = pyir.print_op(module, GENERIC)
    custom = str(module)
    assert pyir.print_op(parse(exact), GENERIC) == exact, "the generic form is unstable"
    if any(
        op.dialect == "affine" and len(set(op.operands)) < len(op.operands) for op in module.walk()
    ):
        custom = str(parse(custom))  # As in mlir-opt, `[%i + %i]` reads back as `[%i * 2]`.
    assert str(parse(custom)) == custom, "the custom form is unstable"


def try_program(text, rng):
    try:
        module = parse(text)
    except pyir.DiagnosticError as error:
        assert error.diagnostics[0].position, f"an error has no position: {error}"
        return
    assert_round_trips(module)
    if "irdl." in text:
        with registry.temporary_definitions(), suppress(pyir.DiagnosticError):
            irdl.load_dialects(module)
    pyir.run_pipeline(module, rng.sample(PASSES, 2))
    with suppress(pyir.DiagnosticError):  # A script or a lowering may rightly refuse.
        pyir.run_pipeline(
            module, "transform-interpreter" if "transform." in text else rng.choice(MAY_REFUSE)
        )
        assert_round_trips(module)


@cache
def formats():
    registry.load_all(registry.DIALECTS)
    return [cls for cls in registry.operations.values() if cls.assembly_format]


def try_format(cls, text):
    changed = new_class("Changed", (cls,), {"name": ""})
    pyir.ir.methods.make_concrete(changed, cls.name)
    changed.assembly_format = text
    try:
        compile_parser(changed), compile_printer(changed)
    except TypeError as error:
        assert "Changed" in str(error), error


@cache
def pipelines():
    options = [
        f"{name}{{{option.spell(option.default)}}}"
        for name, cls in all_passes().items()
        for option in cls.options.values()
        if isinstance(option.default, int | str)
    ]
    return [*options, "builtin.module(func.func(cse, canonicalize), any(dce))", "xdsl[a{b=1},c]"]


def try_pipeline(text):
    with suppress(pyir.DiagnosticError):
        printed = str(parse_pipeline(text))
        assert str(parse_pipeline(printed)) == printed, "the pipeline is unstable"


def one_input(seed):
    """The text for a seed, and the function that tries it."""
    rng = random.Random(seed)
    roll = rng.random()
    if roll < 0.02:
        cls = rng.choice(formats())
        text = mutate(cls.assembly_format, [each.assembly_format for each in formats()], rng)
        return text, lambda: try_format(cls, text)
    if roll < 0.04:
        text = mutate(rng.choice(pipelines()), pipelines(), rng)
        return text, lambda: try_pipeline(text)
    text = mutate(rng.choice(programs()), programs(), rng)
    return text, lambda: try_program(text, rng)


def run_seed(seed):
    with handling_diagnostics(lambda diagnostic: None), redirect_stdout(StringIO()):
        one_input(seed)[1]()


def hang(*_):
    raise Hang


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=1)
    parser.add_argument("--seed", type=int, default=0, help="the first seed")
    parser.add_argument("--show", type=int, metavar="SEED", help="print one input, and try it")
    options = parser.parse_args()
    if options.show is not None:
        print(one_input(options.show)[0], flush=True)
        return run_seed(options.show)
    signal.signal(signal.SIGALRM, hang)
    deadline, seed, faults = time.monotonic() + 60 * options.minutes, options.seed, set()
    while time.monotonic() < deadline:
        signal.alarm(SECONDS_PER_INPUT)
        try:
            run_seed(seed)
        except (Exception, Hang) as error:
            frame = traceback.extract_tb(error.__traceback__)[-1]
            what = re.sub(r"\d+", "N", f"{type(error).__name__}: {error}".partition("\n")[0])[:150]
            fault = f"{Path(frame.filename).name}:{frame.lineno}: {what}"
            if fault not in faults:
                print(f"seed {seed}: {fault}", flush=True)
            faults.add(fault)
        seed += 1
    print(f"{seed - options.seed} inputs, {len(faults)} distinct faults")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
