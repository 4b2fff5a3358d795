"""A container type of one's own, `!tile.tile<4x8xf32>`, on which arith and math work."""

from pyir.dialects.builtin import ElemT, ValueSemantics


class TileType(ValueSemantics[ElemT], name="tile.tile"):
    assembly_format = "`<` custom<Dimensions>($shape) `` $element_type `>`"
