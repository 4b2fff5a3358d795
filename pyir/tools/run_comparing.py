"""`pyir-run --compare`."""

from __future__ import annotations

from pyir.ir import Operation

from .checking import Checking
from .flags import text


class Comparing(Checking):
    """Comparing two files."""

    compare = text("OTHER", "Test that each function in OTHER does what its namesake in FILE does")

    def compare_modules(
        self, before: Operation, after: Operation, only: str | None, max_steps: int | None
    ) -> int:
        from pyir.checking import compare

        comparison = compare(
            before,
            after,
            only=only,
            tolerance=self.tolerance,
            seed=self.seed,
            on_progress=self.show_progress,
            **({} if max_steps is None else {"max_steps": max_steps}),
        )
        for line in comparison.summary():
            print(line, flush=True)
        labels = self.positional[0] if self.positional else "<stdin>", str(self.compare)
        self.report(*comparison.gaps.values(), *comparison.errors(*labels))
        return 0 if comparison else 1
