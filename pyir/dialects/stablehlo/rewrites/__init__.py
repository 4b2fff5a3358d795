"""The rewrites of StableHLO. `canonicalize` applies those that keep every bit of the results."""

from pyir.rewrite import Patterns, canonical

from . import algebra, dynamism, movement, regions
from .empty import use_empty_constants
from .folding import ThriftyFolder

SIMPLIFICATIONS = Patterns(
    algebra.rules, movement.rules, dynamism.rules, use_empty_constants, regions.rules
)
EXACT = Patterns(
    ThriftyFolder().patterns(), regions.inline_taken_branch, regions.skip_idle_loop, SIMPLIFICATIONS
)

for function in dict.fromkeys(pattern.function for pattern in EXACT):
    canonical(function)
