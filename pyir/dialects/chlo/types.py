"""The constraints of CHLO, which unlike StableHLO takes tensors of unknown rank."""

from __future__ import annotations

from typing import Annotated, TypeAlias

from pyir.dialects.builtin import BaseTensorType
from pyir.dialects.stablehlo import Element

AnyTensor: TypeAlias = Annotated[BaseTensorType, Element.ANY | Element.PER_AXIS_QUANTIZED]
Bools: TypeAlias = Annotated[BaseTensorType, Element.BOOL]
Bits: TypeAlias = Annotated[BaseTensorType, Element.BOOL | Element.INTEGER]
Floats: TypeAlias = Annotated[BaseTensorType, Element.FLOAT]
Complexes: TypeAlias = Annotated[BaseTensorType, Element.COMPLEX]
FloatsOrComplexes: TypeAlias = Annotated[BaseTensorType, Element.FLOAT | Element.COMPLEX]
