"""Runs a transform script."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Annotated

from pyir.dialects.builtin import IntegerAttr, StringAttr, i64
from pyir.dialects.transform import ENTRY_POINT, TARGET_TAG, Payload, run_script
from pyir.ir import Operation

from ._definition import Pass
from .transform_preload_library import preloaded_library


class TransformInterpreter(Pass, name="transform-interpreter"):
    """Applies a named sequence of the transform dialect to the IR."""

    entry_point: Annotated[str, "The name of the sequence to start at"] = ENTRY_POINT
    debug_payload_root_tag: Annotated[str, f"Apply it to the op with this {TARGET_TAG}"] = ""
    debug_bind_trailing_args: Annotated[
        Sequence[str], "For each further argument: an op name, ^name for results, or #1;2"
    ] = ()
    disable_expensive_checks: Annotated[bool, "Has no effect: handles are always checked"] = False

    def run(self, op: Operation) -> None:
        payload = self._tagged(op) if self.debug_payload_root_tag else op
        run_script(
            payload,
            op,
            entry_point=self.entry_point,
            library=preloaded_library(),
            arguments=[_bound(payload, text) for text in self.debug_bind_trailing_args],
        )

    def _tagged(self, root: Operation) -> Operation:
        tag = StringAttr(self.debug_payload_root_tag)
        tagged = [op for op in root.walk() if op.attributes.get(TARGET_TAG) is tag]
        if not tagged:
            raise root.error(f"could not find the operation with {TARGET_TAG}={tag} attribute")
        if len(tagged) > 1:
            error = tagged[1].error(f"repeated operation with the target tag {tag}")
            raise error.with_note("previously seen operation", tagged[0].position)
        return tagged[0]


def _bound(payload: Operation, text: str) -> Sequence[Payload]:
    if text.startswith("#"):
        try:
            return [IntegerAttr(int(number), i64) for number in text[1:].split(";")]
        except ValueError:
            raise payload.error(f"cannot bind '{text}', which is no list of integers") from None
    ops = [op for op in payload.walk(post_order=True) if op.name == text.removeprefix("^")]
    return [value for op in ops for value in op.results] if text.startswith("^") else ops
