"""The ops of the builtin dialect."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Literal, Self

from pyir.ir import (
    KW_ONLY,
    Block,
    GraphRegions,
    IsolatedFromAbove,
    NoTerminator,
    Operation,
    Pure,
    Region,
    SingleBlock,
    SymbolTable,
    Type,
    Value,
    require,
)

from .codecs import SymbolName


class ModuleOp(
    SymbolTable, IsolatedFromAbove, GraphRegions, NoTerminator, SingleBlock, name="builtin.module"
):
    body: Region
    sym_name: SymbolName | None = None
    _: KW_ONLY
    sym_visibility: Literal["public", "private", "nested"] | None = None

    assembly_format = "($sym_name^)? attr-dict-with-keyword $body"
    default_dialect = "builtin"

    @classmethod
    def of(cls, ops: Iterable[Operation] = (), name: str | None = None) -> Self:
        return cls(Region(Block(ops=ops)), name)

    @property
    def ops(self) -> list[Operation]:
        return self.body.ops

    def check(self) -> None:
        require(not self.body.arguments, "region should have no arguments")
        for name in self.attributes:
            require("." in name, f"can only have attributes with a dialect prefix, not '{name}'")


class UnrealizedConversionCastOp(Pure, name="builtin.unrealized_conversion_cast"):
    """Stands for a conversion between types that a lowering has yet to remove."""

    inputs: Sequence[Value]
    result_types: Sequence[Type]

    assembly_format = "($inputs^ `:` type($inputs))? `to` type(results) attr-dict"

    def check(self) -> None:
        require(self.results, "expected at least one result for cast operation")
