"""Runs `--check-rewrites` over the inputs of conformance suites, and fails if it finds anything.

usage: python .ci/check_rewrites.py CASES_FOLDER [SUITE]... [--passes PIPELINE] [--verbose]
"""

import argparse
import json
import sys
import time
import traceback
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from contextlib import redirect_stderr, redirect_stdout
from io import StringIO
from pathlib import Path

import pyir
from pyir.checking import BadRewrite, RewriteChecker
from pyir.ir.diagnostics import handling_diagnostics
from pyir.passes import parse_pass
from pyir.tools.opt import Opt

SUITES = ["canonicalize", "canonicalize-scf", "fold", "transform"]
FAULTS = ["bad rewrite", "crashed"]
FLAGS = Opt([]).declared


def passes_of(arguments):
    for argument in arguments:
        name, _, value = argument.lstrip("-").partition("=")
        if name == "pass-pipeline":
            yield value
        elif name not in FLAGS:
            yield parse_pass(name, value)


def check(job):
    """The verdict on one case, and what there is to say about it."""
    case, pipeline = job
    said, quiet = [], StringIO()
    try:
        with (
            RewriteChecker() as checker,
            handling_diagnostics(said.append),
            redirect_stdout(quiet),
            redirect_stderr(quiet),
        ):
            module = pyir.parse(case["input"], allow_unregistered=True, keep_names=True)
            pyir.run_pipeline(module, pipeline or list(passes_of(case["args"])))
    except BadRewrite as error:
        return "bad rewrite", str(error)
    except pyir.DiagnosticError as error:
        return "refused", error.message
    except Exception:
        return "crashed", traceback.format_exc()
    if checker.compared:
        return "ran", ""
    if checker.skipped:
        return "skipped", next(each.message for each in said if "not compared" in each.message)
    return "unchanged", ""


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("cases", type=Path)
    parser.add_argument("suites", nargs="*", default=SUITES)
    parser.add_argument("--passes", help="run these in place of each case's own")
    parser.add_argument("--verbose", action="store_true", help="say why each case was skipped")
    options = parser.parse_args()
    faults = 0
    with ProcessPoolExecutor(2) as pool:
        for suite in options.suites:
            start, tally = time.monotonic(), Counter()
            lines = (options.cases / f"{suite}.jsonl").read_text(encoding="utf-8").split("\n")
            cases = [json.loads(line) for line in lines if line]
            jobs = [(case, options.passes) for case in cases]
            for case, (verdict, details) in zip(cases, pool.map(check, jobs, chunksize=4)):
                tally[verdict] += 1
                if verdict in FAULTS or (options.verbose and verdict == "skipped"):
                    print(f"{case['id']}: {verdict}: {details}")
            faults += sum(tally[fault] for fault in FAULTS)
            counts = ", ".join(f"{count} {verdict}" for verdict, count in tally.most_common())
            print(f"{suite}: {counts} ({time.monotonic() - start:.0f} s)", flush=True)
    return int(faults > 0)


if __name__ == "__main__":
    sys.exit(main())
