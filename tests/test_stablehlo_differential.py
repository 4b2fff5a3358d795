"""pyir and jaxlib give the same verdict and the same text for changed copies of every op."""

from pathlib import Path
from random import Random

import pytest
from stablehlo_mutants import answer, mutant
from stablehlo_reference import Reference

import pyir
from pyir.dialects import func

pytest.importorskip("jaxlib")

PROGRAMS = sorted((Path(__file__).parent / "data" / "stablehlo").glob("*.mlir"))
MUTANTS_PER_OP = 8
REFUSED_ONLY_BY_PYIR = {
    "stablehlo.bitcast_convert": ["do not fit"],
    "stablehlo.dynamic_broadcast_in_dim": ["output shape must have", "same element type"],
    "stablehlo.dynamic_reshape": ["same element type"],
    "chlo.scan": ["the inferred type"],
}
"""Constraints of the specification that jaxlib does not check."""


@pytest.fixture(scope="module")
def reference():
    running = Reference()
    yield running
    running.close()


def is_known_difference(name, ours):
    if "error" not in ours:
        return '"stablehlo.while"' in ours["custom"]  # Its custom form would lose types.
    known = REFUSED_ONLY_BY_PYIR.get(name, ())
    return any(text in ours["error"] for text in (*known, "has no property"))


@pytest.mark.parametrize("path", PROGRAMS, ids=lambda path: path.stem)
def test_mutants(path, reference):
    random, verdicts = Random(path.stem), set()
    function = list(pyir.load(path).walk(func.FuncOp))[-1]
    for op in function.body.ops[:-1]:
        for text in [mutant(op, random) for _ in range(MUTANTS_PER_OP)]:
            ours, theirs = answer(text), reference(text)
            if theirs is None or ("error" not in theirs and is_known_difference(op.name, ours)):
                continue
            verdicts.add("error" in ours)
            assert ("error" in ours) == ("error" in theirs), (text, ours, theirs)
            if "error" not in ours:
                assert ours == {form: printed.strip() for form, printed in theirs.items()}
    assert verdicts == {True, False}
