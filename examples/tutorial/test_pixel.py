"""Tests the pixel compiler."""

import meaning  # noqa: F401
from lower import lower_pixels
from program import flash
from simplify import simplify

from pyir.checking import check_rewrites
from pyir.interpreter import run


def test_flash_compiles_to_one_minimum():
    module = check_rewrites(flash.module(), [simplify, lower_pixels, "canonicalize"])
    names = [op.name for op in module.walk() if op.dialect == "arith"]
    assert names == ["arith.constant", "arith.minui"]
    assert all(run(module, "flash", x) % 256 == min(x, 215) for x in range(256))


if __name__ == "__main__":
    test_flash_compiles_to_one_minimum()
    print("passed")
