"""A short, seeded stretch of the fuzzer."""

import fuzz
import pytest


@pytest.mark.parametrize("first", range(0, 1200, 300))
def test_mutated_inputs_end_cleanly(first):
    for seed in range(first, first + 300):
        fuzz.run_seed(seed)  # To see one: python tests/fuzz.py --show SEED
