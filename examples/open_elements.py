"""Lets memrefs and tensors hold tuples, and tensors hold memrefs, all of which MLIR refuses."""

from pyir.dialects.builtin import BaseMemRefType, MemRefElement, TensorElement, TupleType

MemRefElement.attach(TupleType)
TensorElement.attach(TupleType)
TensorElement.attach(BaseMemRefType)
