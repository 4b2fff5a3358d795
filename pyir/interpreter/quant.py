"""A quantized tensor is held as its stored integers."""

from __future__ import annotations

from pyir.dialects.quant import UniformQuantizedType

from . import represents
from .elements import Integer


@represents(UniformQuantizedType)
class Quantized(Integer):
    def __init__(self, type: UniformQuantizedType) -> None:
        super().__init__(type.storage_type)
