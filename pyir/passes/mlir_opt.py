"""Hands IR to an installed mlir-opt."""

from __future__ import annotations

from typing import Annotated

from pyir.ir import Operation

from ._definition import Pass


class MlirOpt(Pass, name="mlir-opt"):
    """Runs passes of an installed mlir-opt: mlir-opt[sccp,func.func(cse)]."""

    pipeline: Annotated[str, "The passes, as mlir-opt's --pass-pipeline takes them"]

    verifies_itself = True

    def run(self, op: Operation) -> None:
        from pyir.interop.mlir_opt import run_mlir_opt

        run_mlir_opt(op, self.pipeline)
