"""Recognises the output of `tblgen-to-irdl`, which is often not valid IRDL, and mends it."""

from __future__ import annotations

import re

from pyir.dialects.builtin import UnitAttr
from pyir.ir import Operation, isa

from . import ops

OR_FEWER, VARIADIC = "irdl.or_fewer", "irdl.variadic"
"""Marks on an `irdl.region`, for what only TableGen can say."""


def _gives_away(op: Operation) -> bool:
    """Whether `op` is one that `tblgen-to-irdl` writes and that mlir-opt cannot use."""
    match op:
        case ops.CPredOp() | ops.BaseOp(base_name="!builtin.string"):
            return True
        case ops.Definition() if ops.has_sigil(op.sym_name):
            return True
        case ops.Definition():
            names = [op.sym_name]
        case ops.OperandsOp() | ops.ResultsOp() | ops.RegionsOp():
            names = op.names
        case _:
            return False
    # MLIR prints IR that does not verify in the generic form; people do not write it so.
    position = op.position
    is_generic = position and position.text and position.text[position.column - 1] == '"'
    return bool(is_generic) and not all(map(ops.is_valid_name, names))


def _rules_out(op: Operation) -> bool:
    """Whether `op` does what `tblgen-to-irdl` never does: declare parameters, or share a value."""
    return isinstance(op, ops.ParametersOp) or any(len(value.users) > 1 for value in op.results)


def _mend_regions(op: ops.RegionsOp) -> None:
    """Puts an `irdl.region` in place of each predicate that stands for a region."""
    for position, value in enumerate(op.args):
        if not (op.block and isa(predicate := value.producer, ops.CPredOp)):
            continue
        found = re.fullmatch(
            r"\((?:::llvm::)?hasNItems(OrLess)?\(\$_self, (\d{1,9})\)\)", predicate.pred
        )
        region = op.block.insert(ops.RegionOp((), int(found[2]) if found else None), op, like=op)
        if found and found[1]:
            region.attributes[OR_FEWER] = UnitAttr()
        elif position == len(op.args) - 1:  # A plain region would not have needed a predicate.
            region.attributes[VARIADIC] = UnitAttr()
        op.set_operand(position, region)


def mend(dialect: ops.DialectOp) -> None:
    """Marks the dialect if it comes from TableGen, so that it verifies and is read leniently."""
    within = list(dialect.walk())
    if any(map(_gives_away, within)) and not any(map(_rules_out, within)):
        dialect.attributes[ops.FROM_TABLEGEN] = UnitAttr()
    if ops.is_from_tablegen(dialect):
        for op in dialect.walk(ops.RegionsOp):
            _mend_regions(op)
