"""Uniformly quantized types, whose integers stand for `scale * (integer - zero_point)`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Self

from pyir.dialects.builtin import FloatAttr, FloatType, IntegerType, NumberCodec, Signedness, f64
from pyir.ir import KW_ONLY, Type, require

if TYPE_CHECKING:
    from pyir.parser import Parser
    from pyir.printer import Printer

MAX_STORAGE_WIDTH = 32


def integer_range(type: IntegerType) -> tuple[int, int]:
    """The least and greatest value of a storage type. A signless one counts as signed."""
    count = 1 << type.width
    return (0, count - 1) if type.is_unsigned else (-count // 2, count // 2 - 1)


class UniformQuantizedType(Type, name="quant.uniform"):
    """Has one scale and zero point, or one of each for every index along `axis`."""

    storage_type: IntegerType
    expressed_type: FloatType
    scales: Sequence[float]
    zero_points: Sequence[int] = ()
    """All zero if left out."""
    _: KW_ONLY
    axis: int | None = None
    limits: Sequence[int] = ()
    """The least and greatest stored value; those of the storage type if left out."""
    is_signless: bool = False
    """Whether constants hold the unsigned values in signless integers: `u8` and not `ui8`."""

    @classmethod
    def normalize(cls, *fields: Any) -> tuple[Any, ...]:
        storage, expressed, scales, zero_points, axis, limits, is_signless = fields
        if isinstance(storage, IntegerType):
            require(0 < storage.width <= MAX_STORAGE_WIDTH, "storage must have 1 to 32 bits")
            is_signless = is_signless and storage.is_unsigned
            limits = limits or integer_range(storage)
        scales = [float(scale) for scale in scales]
        zero_points = zero_points or [0] * len(scales)
        return storage, expressed, scales, zero_points, axis, limits, is_signless

    def check(self) -> None:
        least, greatest = integer_range(self.storage_type)
        fits = len(self.limits) == 2 and least <= self.limits[0] < self.limits[1] <= greatest
        require(fits, f"storage limits must be an increasing pair in [{least}, {greatest}]")
        require(len(self.scales) == len(self.zero_points), "each scale needs one zero point")
        if self.axis is None:
            require(len(self.scales) == 1, "several scales need an axis")
        else:
            require(self.axis >= 0 and self.scales, "needs a non-negative axis, and a scale")
        for scale in self.scales:
            stored = FloatAttr(scale, self.expressed_type).value
            require(0 < stored < float("inf"), f"scale {scale} is out of the expressed range")

    @property
    def is_per_axis(self) -> bool:
        return self.axis is not None

    @property
    def constant_type(self) -> IntegerType:
        """The element type of the dense attribute that gives a constant of this type."""
        return IntegerType(self.storage_type.width) if self.is_signless else self.storage_type

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        def parameters() -> tuple[float, int]:
            return NumberCodec(f64).parse(parser), parser.integer() if parser.accept(":") else 0

        parser.expect("<")
        (storage, is_signless), limits = _storage_type(parser), ()
        if parser.accept("<"):
            least = parser.integer()
            parser.expect(":")
            limits = least, parser.integer()
            parser.expect(">")
        parser.expect(":")
        at, expressed = parser.offset(), parser.type()
        if not isinstance(expressed, FloatType):
            raise parser.error("expected a float type", at)
        axis = _axis(parser) if parser.accept(":") else None
        parser.expect(",")
        pairs = [parameters()] if axis is None else parser.delimited("{", "}", parameters)
        parser.expect(">")
        scales, zero_points = [scale for scale, _ in pairs], [zero for _, zero in pairs]
        return cls(
            storage,
            expressed,
            scales,
            zero_points,
            axis=axis,
            limits=limits,
            is_signless=is_signless,
        )

    def spell(self, printer: Printer) -> str:
        storage = f"u{self.storage_type.width}" if self.is_signless else str(self.storage_type)
        if self.limits != integer_range(self.storage_type):
            storage += f"<{self.limits[0]}:{self.limits[1]}>"
        parameters = ",".join(
            NumberCodec(f64).spell(printer, scale) + (f":{zero}" if zero else "")
            for scale, zero in zip(self.scales, self.zero_points)
        )
        tail = f":{self.axis}, {{{parameters}}}" if self.is_per_axis else f", {parameters}"
        return f"<{storage}:{printer.type(self.expressed_type)}{tail}>"


def _axis(parser: Parser) -> int:
    if parser.peek("{"):
        raise parser.error("pyir has no sub-channel quantization; expected one axis")
    return parser.integer()


def _storage_type(parser: Parser) -> tuple[IntegerType, bool]:
    """Reads `i8`, `si8`, `ui8` or `u8`, and says whether it was the last."""
    at, word = parser.offset(), parser.keyword()
    prefix = word.rstrip("0123456789")
    if prefix not in ("i", "si", "u", "ui") or not 0 < len(word) - len(prefix) <= 2:
        raise parser.error("expected a storage type, such as i8 or u8", at)
    signedness = Signedness.UNSIGNED if prefix == "u" else Signedness(prefix)
    return IntegerType(int(word.removeprefix(prefix)), signedness), prefix == "u"
