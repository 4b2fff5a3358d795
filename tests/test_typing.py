"""pyright rejects the mistakes that it should, and nothing else."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

pytest.importorskip("pyright")

PROGRAM = """\
from typing import assert_type

from pyir import Argument, Value, isa
from pyir.dialects.arith import AddFOp, AddIOp, CmpIPredicate, ExtFOp, FastMath, MulSIExtendedOp
from pyir.dialects.builtin import (
    DenseElementsAttr, Float32Type, Float64Type, IntegerAttr, IntegerType, MemRefType, TensorType,
    ValueSemantics, ElemT, f32, f64, i32,
)

class TileType(ValueSemantics[ElemT], name="mine.tile"): ...

x, n, memory = Argument(f32), Argument(i32), Argument(MemRefType(f32, [4]))
tile, integer_tile = Argument(TileType(f32, [4])), Argument(TileType(i32, [4]))

assert_type(memory.type.element_type, Float32Type)
assert_type(AddFOp(x, AddFOp(x, x), FastMath.NNAN).type, Float32Type)
assert_type(AddFOp(tile, tile).type, TileType[Float32Type])
assert_type(ExtFOp(x, f64).type, Float64Type)
assert_type(MulSIExtendedOp(n, n).high.type, IntegerType)
assert_type(IntegerAttr(1, i32).type, IntegerType)
assert_type(DenseElementsAttr([1.0], TensorType(f32, [1])).element_type, Float32Type)

def narrow(value: Value) -> None:
    if isa(value.type, MemRefType[Float32Type]):
        assert_type(value.type.element_type, Float32Type)
    AddFOp(value, value)  # wrong: not known to be a float

AddFOp(n, n)  # wrong: integers
AddFOp(memory, memory)  # wrong: memrefs
AddFOp(integer_tile, integer_tile)  # wrong: a container of integers
AddFOp(x, x, CmpIPredicate.EQ)  # wrong: another enum
AddFOp(x)  # wrong: an operand is missing
AddFOp(x, x, fast_math=FastMath.NNAN)  # wrong: misspelt
AddIOp(MulSIExtendedOp(n, n), n)  # wrong: two results are not a value
AddFOp(x, x).lhs = x  # wrong: operands change through update()
MemRefType([4], f32)  # wrong: swapped
"""


def test_pyright_finds_exactly_the_marked_mistakes(tmp_path):
    (tmp_path / "program.py").write_text(PROGRAM)
    settings = {"extraPaths": [str(Path(__file__).parent.parent)]}
    (tmp_path / "pyrightconfig.json").write_text(json.dumps(settings))
    command = [sys.executable, "-m", "pyright", "--outputjson", "--pythonpath", sys.executable]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    lines = PROGRAM.splitlines()
    found = json.loads(done.stdout)["generalDiagnostics"]
    flagged = {lines[each["range"]["start"]["line"]] for each in found}
    assert flagged == {line for line in lines if "# wrong" in line}
