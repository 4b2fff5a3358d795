"""IR to text."""

from __future__ import annotations

from collections.abc import Iterable

from pyir.ir import Attribute, DiagnosticError, IsolatedFromAbove, Operation
from pyir.ir.limits import large_work
from pyir.ir.verifier import is_known_valid

from .names import name_values
from .operations import Printer
from .options import PrintOptions

__all__ = ["PrintOptions", "Printer", "print_attribute", "print_op", "print_pieces"]


def print_pieces(op: Operation, options: PrintOptions) -> Iterable[str]:
    """The text of a valid `op`, ending in a line break, in pieces to write out one by one."""
    scope = op
    if op.block:  # Part of something larger: name values as there, and define no aliases.
        options = options._replace(local_scope=True)
        while scope.parent and not isinstance(scope, IsolatedFromAbove):
            scope = scope.parent
    with large_work:
        return Printer(options, name_values(scope, options)).top_level(op)


def print_op(op: Operation, options: PrintOptions | None = None) -> str:
    """The text of `op`. Invalid IR comes out in the generic form, which hides nothing."""
    options = options or PrintOptions()
    with large_work:
        if not (options.generic or is_known_valid(op)):
            try:
                op.verify()
            except DiagnosticError:
                options = options._replace(generic=True)
        pieces = [piece for piece in print_pieces(op, options) if piece]
        pieces[-1] = pieces[-1].removesuffix("\n")
        return "".join(pieces)


def print_attribute(attribute: Attribute) -> str:
    with large_work:
        printer = Printer(PrintOptions(local_scope=True))
        return "".join(printer.finish([printer.attribute(attribute)]))
