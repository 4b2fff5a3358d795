"""The extension for unrolling and outlining loops."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import count

from pyir.dialects import affine, scf
from pyir.ir import Operation, Result, SymbolTable, VerifyError, result

from .base import SIGNATURE, ApplyToEach, Results, TransformOp
from .handles import Positive
from .outlining import outline
from .state import TransformState
from .types import ConsumedHandle, OpHandleType
from .unrolling import unroll


class UnrollOp(ApplyToEach, name="transform.loop.unroll"):
    """Unrolls each `scf.for` or `affine.for`."""

    target: ConsumedHandle
    factor: Positive

    assembly_format = "$target attr-dict `:` type($target)"
    reports_lost_handles = False

    def apply_to(self, op: scf.ForOp | affine.ForOp, /) -> None:
        try:
            unroll(op, self.factor)
        except VerifyError as error:
            raise self.silenceable(f"failed to unroll: {error.message}", op) from None


class OutlineOp(TransformOp, name="transform.loop.outline"):
    """Moves each target, which has one region, into a new function."""

    target: ConsumedHandle
    func_name: str
    result_types: Sequence[OpHandleType]
    function: Result[OpHandleType] = result()
    call: Result[OpHandleType] = result()

    assembly_format = f"$target {SIGNATURE}"
    reports_lost_handles = False

    def apply(self, state: TransformState) -> Results:
        functions: list[Operation] = []
        calls: list[Operation] = []
        numbers: dict[SymbolTable | None, count[int]] = {}
        for target in state.ops(self.target):
            name, table = self.func_name, target.enclosing(SymbolTable)
            while table and table.lookup(name):
                name = f"{self.func_name}_{next(numbers.setdefault(table, count()))}"
            try:
                if len(target.regions) != 1:
                    raise target.error("must have one region to be outlined")
                function, call = outline(target, name)
            except VerifyError as error:
                raise self.silenceable(f"failed to outline: {error.message}", target) from None
            functions.append(function)
            calls.append(call)
        return functions, calls
