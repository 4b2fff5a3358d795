"""Lowers records: a conversion in which one type becomes many."""

from __future__ import annotations

from collections.abc import Iterator

from pyir.conversion import ConversionRewriter, ConversionTarget, apply_conversion, retype
from pyir.dialects import affine, linalg, memref, record, scf
from pyir.dialects.builtin import (
    FunctionLike,
    ModuleOp,
    ShapedType,
    TupleType,
    UnrealizedConversionCastOp,
)
from pyir.dialects.dlti import DataLayout
from pyir.dialects.record.lowering import memrefs, values
from pyir.dialects.record.lowering.alignment import PackedViews
from pyir.dialects.record.lowering.types import RecordTypes, holds_records
from pyir.ir import Operation, Type, isa, types_of
from pyir.ir.attributes import attributes_within
from pyir.rewrite import Patterns

from . import convert_scf_to_cf, lower_affine
from ._definition import register_pass
from .convert_linalg_to_loops import lower_to_loops

_CARRYING_DIALECTS = "func", "cf", "scf"
_CARRYING_OPS = (
    FunctionLike, affine.ForOp, affine.IfOp, affine.YieldOp, linalg.YieldOp, memref.AllocaScopeOp,
    memref.AllocaScopeReturnOp,
)  # fmt: skip


@register_pass
def lower_records(root: ModuleOp) -> None:
    """Lowers structs, unions and tuples in memory to scalars and memrefs of bytes."""
    tuples = _tuples_used_as_records(root)
    _expose_accesses(root)
    patterns = Patterns(memrefs.patterns, values.patterns, serialize_reductions, carry_parts)
    for module in root.walk(ModuleOp, post_order=True):  # Each may have a layout of its own.
        types = RecordTypes(DataLayout(module), tuples)
        target = ConversionTarget(legal=[Operation], illegal=["record"], types=types)
        target.legal_if(UnrealizedConversionCastOp, types.is_legal)
        target.legal_if(memref.GlobalOp, lambda op, types=types: types.keeps(op.memref_type))
        apply_conversion(module, target, patterns, fold=True)


def carry_parts(op: Operation, rewriter: ConversionRewriter) -> Operation | None:
    """Only for ops that are known to pass values on, since any other might look into them."""
    passes_on = op.dialect in _CARRYING_DIALECTS or isinstance(op, _CARRYING_OPS)
    return retype(op, rewriter) if passes_on else None


def serialize_reductions(op: scf.ParallelOp, rewriter: ConversionRewriter) -> None:
    """A reduction can combine only one value, so the parts of a record need `scf.for`."""
    op.replace_with(convert_scf_to_cf.lower_parallel(op, rewriter))


def _types_in(op: Operation) -> Iterator[Type]:
    yield from op.result_types
    yield from (type for type in op.properties.values() if isinstance(type, Type))
    for block in (block for region in op.regions for block in region.blocks):
        yield from types_of(block.arguments)


def _tuples_used_as_records(root: Operation) -> set[Type]:
    """Those in containers, in records and at record ops. Others belong to other dialects."""
    ops = list(root.walk())
    used = attributes_within({type for op in ops for type in _types_in(op)})
    holders = [type for type in used if isa(type, ShapedType | record.RecordType)]
    touched = [v.type for op in ops if op.dialect == "record" for v in (*op.operands, *op.results)]
    return {each for each in attributes_within([*holders, *touched]) if isinstance(each, TupleType)}


def _expose_accesses(root: Operation) -> None:
    """Leaves each access to a record, or into a packed one, to a load or store that says so."""
    packed = PackedViews(root)

    def is_ordinary(op: Operation) -> bool:
        return not any(holds_records(v.type) or packed.includes(v) for v in op.operands)

    target = ConversionTarget(legal=[Operation])
    for kind in (
        affine.LoadOp, affine.StoreOp, affine.PrefetchOp, affine.VectorLoadOp, affine.VectorStoreOp,
        linalg.Structured, memref.AtomicRMWOp, memref.GenericAtomicRMWOp,
    ):  # fmt: skip
        target.legal_if(kind, is_ordinary)
    apply_conversion(root, target, Patterns(lower_affine.patterns, lower_to_loops))
    for op in root.walk() if packed.suspects else ():
        if isa(op, memref.LoadOp | memref.StoreOp) and packed.includes(op.memref):
            op.update(alignment=op.alignment or 1)
