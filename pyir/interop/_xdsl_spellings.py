"""Where xDSL and MLIR 22 store the same fact about an op in different ways."""

from __future__ import annotations

from typing import TypeAlias

from xdsl import ir as xir
from xdsl.irdl import IRDLOperation

from pyir.dialects import affine, memref
from pyir.dialects.builtin import (
    AffineDim,
    AffineExpr,
    AffineMap,
    AffineSymbol,
    DenseArrayAttr,
    StringAttr,
    i32,
)
from pyir.dialects.builtin.properties import OPERAND_SIZES
from pyir.ir import Attribute, Operation, require

Entries: TypeAlias = dict[str, Attribute]

_HINTS = frozenset((
    "alignment", "arg_attrs", "branch_weights", "fastmath", "isExact", "no_inline",
    "overflowFlags", "res_attrs",
))  # fmt: skip
"""Properties that a pass may ignore or drop and still be right. They travel as attributes."""

_PUBLIC = StringAttr("public")
_ACCESSES = (affine.LoadOp, affine.StoreOp, affine.VectorLoadOp, affine.VectorStoreOp)


def spell_for_xdsl(
    op: Operation, theirs: type[xir.Operation], properties: Entries, attributes: Entries
) -> None:
    if not issubclass(theirs, IRDLOperation):
        return
    known = theirs.get_irdl_definition()
    for name in [name for name in properties if name not in known.properties]:
        value, field = properties.pop(name), op.schema.stored_names.get(name)
        if name in known.attributes:
            attributes[name] = value
        elif not (field and field.is_default(getattr(op, field.name))):
            require(name in _HINTS, f"xDSL's op has no '{name}', and its passes would ignore it")
            attributes[name] = value
    if isinstance(op, memref.GlobalOp):
        properties.setdefault("sym_visibility", _PUBLIC)
    elif isinstance(op, memref.DmaStartOp):
        source, target, _, tag, striding = map(len, op.parts)
        require(not striding, "xDSL's op has no stride")
        sizes = (1, source - 1, 1, target - 1, 1, 1, tag - 1)
        attributes[OPERAND_SIZES] = DenseArrayAttr(sizes, i32)


def spell_for_pyir(ours: type[Operation], properties: Entries, attributes: Entries) -> None:
    if ours is memref.GlobalOp and properties.get("sym_visibility") is _PUBLIC:
        del properties["sym_visibility"]
    elif ours is memref.DmaStartOp:
        attributes.pop(OPERAND_SIZES, None)


def restore_dimensions(root: Operation) -> None:
    """xDSL reads every subscript as a symbol, which a loop's variable may not be."""
    for op in root.walk():
        if not isinstance(op, _ACCESSES) or op.map.dim_count:
            continue
        if not all(map(affine.is_symbol, op.indices)):
            count = op.map.symbol_count
            dims: dict[AffineExpr, AffineExpr] = {
                AffineSymbol(n): AffineDim(n) for n in range(count)
            }
            op.update(map=AffineMap(count, 0, [each.substitute(dims) for each in op.map.results]))
