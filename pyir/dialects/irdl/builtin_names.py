"""What MLIR calls the builtin types and attributes: in `irdl.base`, and in C++."""

from __future__ import annotations

from pyir import ir
from pyir.dialects import builtin as b

from . import predicates as p
from .constraints import Constraint, exactly, instance_of

BASES: dict[str, type[ir.Attribute]] = {
    **{f"!builtin.{name}": cls for name, cls in b.FLOAT_TYPES.items()},
    "!builtin.complex": b.ComplexType,
    "!builtin.function": b.FunctionType,
    "!builtin.index": b.IndexType,
    "!builtin.integer": b.IntegerType,
    "!builtin.memref": b.MemRefType,
    "!builtin.none": b.NoneType,
    "!builtin.opaque": b.OpaqueType,
    "!builtin.tensor": b.TensorType,
    "!builtin.tuple": b.TupleType,
    "!builtin.unranked_memref": b.UnrankedMemRefType,
    "!builtin.unranked_tensor": b.UnrankedTensorType,
    "!builtin.vector": b.VectorType,
    "#builtin.affine_map": b.AffineMap,
    "#builtin.array": b.ArrayAttr,
    "#builtin.call_site_loc": ir.CallSiteLoc,
    "#builtin.dense_array": b.DenseArrayAttr,
    "#builtin.dense_int_or_fp_elements": b.DenseElementsAttr,
    "#builtin.dense_resource_elements": b.DenseResourceAttr,
    "#builtin.dense_string_elements": b.DenseStringsAttr,
    "#builtin.dictionary": b.DictionaryAttr,
    "#builtin.distinct": b.DistinctAttr,
    "#builtin.file_line_range": ir.FileLineColLoc,
    "#builtin.float": b.FloatAttr,
    "#builtin.fused_loc": ir.FusedLoc,
    "#builtin.integer": b.IntegerAttr,
    "#builtin.integer_set": b.IntegerSet,
    "#builtin.name_loc": ir.NameLoc,
    "#builtin.opaque": b.OpaqueAttr,
    "#builtin.sparse_elements": b.SparseElementsAttr,
    "#builtin.strided_layout": b.StridedLayoutAttr,
    "#builtin.string": b.StringAttr,
    "#builtin.symbol_ref": ir.SymbolRefAttr,
    "#builtin.type": ir.Type,
    "#builtin.unit": b.UnitAttr,
    "#builtin.unknown_loc": ir.UnknownLoc,
}


def _dense(element: Constraint) -> Constraint:
    return instance_of(b.DenseElementsAttr).where(p.has_type, instance_of(b.ShapedType, element))


_SAME_IN_CPP = (
    *BASES.values(),
    *(ir.Attribute, b.FloatType, b.ShapedType, b.BaseMemRefType, b.ElementsAttr, b.ValueSemantics),
)
_ARRAY_ELEMENTS = {"Bool": b.i1, "I8": b.i8, "I16": b.i16, "I32": b.i32, "I64": b.i64}

CPP_CLASSES: dict[str, Constraint] = {
    **{cls.__name__: instance_of(cls) for cls in _SAME_IN_CPP},
    **{
        f"Dense{name}ArrayAttr": instance_of(b.DenseArrayAttr).where(p.has_elements, exactly(type))
        for name, type in (_ARRAY_ELEMENTS | {"F32": b.f32, "F64": b.f64}).items()
    },
    "AffineMapAttr": instance_of(b.AffineMap),
    "BoolAttr": instance_of(b.IntegerAttr).where(p.has_type, exactly(b.i1)),
    "DenseElementsAttr": instance_of(b.BaseDenseAttr),
    "DenseFPElementsAttr": _dense(instance_of(b.FloatType)),
    "DenseIntElementsAttr": _dense(instance_of(b.IntegerType) | instance_of(b.IndexType)),
    "DenseResourceElementsAttr": instance_of(b.DenseResourceAttr),
    "DenseStringElementsAttr": instance_of(b.DenseStringsAttr),
    "FixedVectorType": instance_of(b.VectorType).where(p.is_fixed),
    "FlatSymbolRefAttr": instance_of(ir.SymbolRefAttr).where(p.is_flat),
    "IntegerSetAttr": instance_of(b.IntegerSet),
    "LocationAttr": instance_of(ir.Location),
    "RankedTensorType": instance_of(b.TensorType),
    "ScalableVectorType": instance_of(b.VectorType).where(p.is_scalable),
    "TensorType": instance_of(b.BaseTensorType),
    "TypeAttr": instance_of(ir.Type),
    "TypedAttr": instance_of(b.TypedAttr) | instance_of(b.StringAttr),
    "quant.QuantizedType": instance_of(ir.Type).where(p.named, "quant"),
}
