"""What the pixel ops compute. A shade is a Python number from 0 to 255."""

import pixel

from pyir.interpreter import runs


@runs(pixel.FromByteOp, pixel.ToByteOp)
def convert(op, number):
    return number % 256


@runs(pixel.AddOp)
def add(op, a, b):
    return min(a + b, 255)


@runs(pixel.SubOp)
def subtract(op, a, b):
    return max(a - b, 0)


@runs(pixel.DarkestOp)
def darkest(op, a, b):
    return min(a, b)
