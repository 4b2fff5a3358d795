"""A program in the pixel language."""

from language import gray

from pyir.frontend import U8, trace


@trace
def flash(x: U8) -> U8:
    lit = gray(x) + 40
    return (lit - 40).byte()


if __name__ == "__main__":
    print(flash)
