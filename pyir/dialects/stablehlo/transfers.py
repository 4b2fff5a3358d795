"""Tokens, and the ops that they order: those that move data to and from the outside."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

from pyir.dialects.builtin import Directive, FunctionType, IntList, ListCodec, codec_for
from pyir.ir import KW_ONLY, Op, Operation, Pure, Result, Type, Value, field, require, result

from .attributes import ChannelHandle, Pairs
from .shapes import require_length
from .types import PerAxisTensor, TokenType, is_static

if TYPE_CHECKING:
    from pyir.parser import Parser
    from pyir.printer import Printer

DEVICE_TO_DEVICE, DEVICE_TO_HOST, HOST_TO_DEVICE = 1, 2, 3


class CreateTokenOp(Op[TokenType], Pure, name="stablehlo.create_token"):
    assembly_format = "attr-dict `:` type($result)"


class TokenSignature(Directive):
    """The token type, alone or in a function type."""

    def parse(self, parser: Parser, inputs: Sequence[str]) -> tuple[Sequence[Type], Type]:
        type = parser.type()
        if isinstance(type, FunctionType) and len(type.results) == 1:
            return type.inputs, type.results[0]
        return [type] * len(inputs), type

    def spell(self, printer: Printer, inputs: object, input_types: object, type: Type) -> str:
        return printer.type(type)


class AfterAllOp(Op[TokenType], Pure, name="stablehlo.after_all"):
    """A token that is ready once all the inputs are."""

    inputs: Sequence[Value[TokenType]] = ()

    assembly_format = """
        $inputs attr-dict `:` custom<TokenSignature>(ref($inputs), type($inputs), type($result))
    """


class Sender(Op[TokenType]):
    inputs: Sequence[Value[PerAxisTensor]]
    token: Value[TokenType]


class Receiver(Operation):
    """Gives tensors, and then a token."""

    token: Value[TokenType]
    result_types: Sequence[Type]
    outputs: Sequence[Result[Annotated[PerAxisTensor, is_static] | TokenType]] = result()

    def check_types(self) -> None:
        tokens = [isinstance(type, TokenType) for type in self.result_types]
        require(tokens[-1:] == [True] and sum(tokens) == 1, "must give tensors, and then one token")


class InfeedOp(Receiver, name="stablehlo.infeed"):
    """Reads from the device's input queue."""

    _: KW_ONLY
    config: str = field(default="", name="infeed_config")
    layout: Annotated[Sequence[Sequence[int]], ListCodec(codec_for(IntList))] | None = None

    def check_types(self) -> None:
        if self.layout is not None:
            require_length(self.layout, len(self.results) - 1, "layout")


class OutfeedOp(Sender, name="stablehlo.outfeed"):
    """Writes to the device's output queue."""

    _: KW_ONLY
    config: str = field(default="", name="outfeed_config")


class ChannelTransfer(Operation):
    channel_handle: ChannelHandle
    _: KW_ONLY
    is_host_transfer: bool | None = None
    source_target_pairs: Pairs | None = None

    def _require_channel(self, host_type: int) -> None:
        wanted = host_type if self.is_host_transfer else DEVICE_TO_DEVICE
        whom = "the host" if self.is_host_transfer else "another device"
        require(self.channel_handle.type == wanted, f"needs a channel of type {wanted} for {whom}")


class SendOp(ChannelTransfer, Sender, name="stablehlo.send"):
    """Writes to a channel."""

    def check_types(self) -> None:
        self._require_channel(DEVICE_TO_HOST)


class RecvOp(ChannelTransfer, Receiver, name="stablehlo.recv"):
    """Reads from a channel."""

    def check_types(self) -> None:
        self._require_channel(HOST_TO_DEVICE)
