"""Python syntax for the pixel dialect."""

import pixel

from pyir.frontend import U8, Numeric


class Gray(Numeric[pixel.GrayType]):
    operators = {"+": pixel.AddOp, "-": pixel.SubOp, "minimum": pixel.DarkestOp}

    @classmethod
    def constant(cls, number, type):
        return pixel.FromByteOp(U8(number))

    def byte(self) -> U8:
        return U8(pixel.ToByteOp(self))


def gray(byte: U8) -> Gray:
    return Gray(pixel.FromByteOp(byte))
