"""Ops that show and check the payload."""

from __future__ import annotations

from collections.abc import Sequence

from pyir.dialects.builtin import Unit
from pyir.ir import (
    KW_ONLY,
    DiagnosticError,
    Effect,
    EffectKind,
    Operation,
    Severity,
    Value,
    emit,
    field,
)
from pyir.printer import PrintOptions, print_op

from .base import ApplyToEach, Inspection, Matcher
from .state import TransformState, located
from .types import OpHandle, OpHandleType, Param, ValueHandleType


class PrintOp(Matcher, name="transform.print"):
    """Writes the target ops, or else the whole payload, to standard output."""

    target: OpHandle | None = None
    title: str | None = field(default=None, name="name")
    _: KW_ONLY
    assume_verified: Unit = False
    use_local_scope: Unit = False
    skip_regions: Unit = False

    assembly_format = "$target attr-dict (`:` type($target)^)?"

    def effects(self) -> Sequence[Effect] | None:
        return [Effect(EffectKind.WRITE)]

    def apply(self, state: TransformState) -> None:
        title = "" if self.title is None else f"{self.title} "
        lines = [f"[[[ IR printer: {title}{'' if self.target else 'top-level '}]]]"]
        options = PrintOptions(local_scope=self.use_local_scope, skip_regions=self.skip_regions)
        for op in state.ops(self.target) if self.target else [state.root]:
            is_whole_file = op.block is None and not self.use_local_scope
            lines.append(print_op(op, options) + "\n" * is_whole_file)
        print(*lines, sep="\n", flush=True)


class VerifyOp(ApplyToEach, Inspection, name="transform.verify"):
    """Ends the script if a target is invalid."""

    target: OpHandle

    assembly_format = "$target attr-dict `:` type($target)"

    def apply_to(self, op: Operation, /) -> None:
        try:
            op.verify()
        except DiagnosticError as error:
            failure = self.definite("failed to verify payload op", op, "payload op")
            raise DiagnosticError(*error.diagnostics, *failure.diagnostics) from None


class EmitRemarkAtOp(Matcher, name="transform.debug.emit_remark_at"):
    """Emits the message at each op or value of the handle."""

    at: Value[OpHandleType | ValueHandleType]
    message: str

    assembly_format = "$at `,` $message attr-dict `:` type($at)"

    def apply(self, state: TransformState) -> None:
        if isinstance(self.at.type, OpHandleType):
            for op in state.ops(self.at):
                op.remark(self.message)
            return
        for value in state.values(self.at):
            remark = located(value).diagnostic(Severity.REMARK, self.message)
            note = f"value handle points to {_describe(value)}"
            remark.notes.append(located(value).diagnostic(Severity.NOTE, note))
            emit(remark)


def _describe(value: Value) -> str:
    if isinstance(owner := value.owner, Operation):
        return f"an op result #{owner.results.index(value)}"
    region, holder = owner.region, owner.parent
    assert region and holder
    position = [each is value for each in owner.arguments].index(True)
    return (
        f"a block argument #{position} in block "
        f"#{region.blocks.index(owner)} in region #{holder.regions.index(region)}"
    )


class EmitParamAsRemarkOp(Matcher, name="transform.debug.emit_param_as_remark"):
    """Emits the message and the attributes of a parameter, at each anchor op or else here."""

    param: Param
    message: str | None = None
    anchor: OpHandle | None = None

    assembly_format = """$param (`,` $message^)? (`at` $anchor^)? attr-dict
        `:` type($param) (`,` type($anchor)^)?"""

    def apply(self, state: TransformState) -> None:
        lead = "" if self.message is None else f"{self.message} "
        text = lead + ", ".join(map(str, state.params(self.param)))
        for op in state.ops(self.anchor) if self.anchor else [self]:
            op.remark(text)
