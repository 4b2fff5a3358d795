"""The extension that lets a script ask about its target."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyir.dialects import dlti
from pyir.dialects.builtin import ArrayAttr, Directive, StringAttr
from pyir.ir import Attribute, Op, Operation, Type

from .base import SIGNATURE, ApplyToEach, Inspection, SilenceableError
from .types import OpHandle, ParamHandleType

if TYPE_CHECKING:
    from pyir.parser import Parser
    from pyir.printer import Printer


class Keys(Directive):
    """`["CPU", "key"]`. The first published spellings, `::"CPU"::"key"` and `"key"`, read too."""

    def parse(self, parser: Parser) -> ArrayAttr:
        at = parser.offset()
        keys = [] if (first := parser.optional_string()) is None else [first]
        while parser.accept("::"):
            keys.append(parser.string())
        found = ArrayAttr(list(map(StringAttr, keys))) if keys else parser.attribute()
        if not isinstance(found, ArrayAttr):
            raise parser.error("expected a list of keys", at)
        return found

    def spell(self, printer: Printer, keys: ArrayAttr) -> str:
        return printer.attribute(keys)


class QueryOp(Op[ParamHandleType], ApplyToEach, Inspection, name="transform.dlti.query"):
    """For each target, what the DLTI attributes on it or around it hold under the keys."""

    keys: ArrayAttr
    target: OpHandle
    type: ParamHandleType

    assembly_format = f"custom<Keys>($keys) `at` $target {SIGNATURE}"

    def _key(self, key: Attribute) -> dlti.Key:
        if not isinstance(key, StringAttr | Type):
            raise self.definite(
                f"'{self.name}' keys of wrong type: only strings and types are allowed"
            )
        return key.value if isinstance(key, StringAttr) else key

    def apply_to(self, op: Operation, /) -> Attribute:
        try:
            return dlti.query(op, list(map(self._key, self.keys)))
        except dlti.QueryError as error:
            failure = self.silenceable(f"'{self.name}' op failed to apply")
            raise SilenceableError(*error.diagnostics, *failure.diagnostics) from None
