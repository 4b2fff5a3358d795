"""Batch normalization, matrix factorization and Fourier transforms."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Annotated, TypeAlias

from pyir.dialects.builtin import F32, ComplexType, TensorType
from pyir.ir import INFERRED, KW_ONLY, Result, Type, Value, VerifyError, field, require, result

from .attributes import Axis
from .base import SIGNATURE, PureIfStatic, TensorOp
from .elementwise import is_of_f32_or_f64, real_part
from .enums import FftType, Transpose
from .shapes import (
    Dim,
    dims_of,
    require_axes,
    require_one_element,
    require_one_shape,
    shapes_agree,
    sizes_agree,
    tensor_of,
)
from .types import Element, FloatOrComplexTensor, InexactTensor, RealTensor, is_vector

FeatureVector: TypeAlias = Annotated[RealTensor, is_vector]


def _feature_type(operand: Value[TensorType], axis: int, *vectors: Value[TensorType]) -> TensorType:
    """The type with one element for each feature of `operand`, which all `vectors` must have."""
    require_axes([axis], operand.type.rank, "feature_index")
    features = tensor_of(operand.type.element_type, [dims_of(operand.type)[axis]])
    types = [features, *[vector.type for vector in vectors]]
    require_one_shape(types, "the features of the operand and the vectors")
    require_one_element(types, "operands")
    return features


class BatchNormInferenceOp(
    TensorOp[RealTensor], PureIfStatic, name="stablehlo.batch_norm_inference"
):
    """Normalizes each feature by a given mean and variance, then scales and shifts it."""

    operand: Value[RealTensor]
    scale: Value[FeatureVector]
    offset: Value[FeatureVector]
    mean: Value[FeatureVector]
    variance: Value[FeatureVector]
    epsilon: F32
    feature_index: Axis

    def infer_type(self) -> TensorType:
        vectors = self.scale, self.offset, self.mean, self.variance
        _feature_type(self.operand, self.feature_index, *vectors)
        return self.operand.type


class BatchNormTrainingOp(PureIfStatic, name="stablehlo.batch_norm_training"):
    """Normalizes each feature by its own mean and variance, then scales and shifts it."""

    operand: Value[RealTensor]
    scale: Value[FeatureVector]
    offset: Value[FeatureVector]
    epsilon: F32
    feature_index: Axis
    _: KW_ONLY
    result_types: Sequence[Type] = INFERRED
    output: Result[RealTensor] = result()
    batch_mean: Result[FeatureVector] = result()
    batch_var: Result[FeatureVector] = result()

    def infer_types(self) -> Sequence[TensorType]:
        features = _feature_type(self.operand, self.feature_index, self.scale, self.offset)
        return self.operand.type, features, features


class BatchNormGradOp(PureIfStatic, name="stablehlo.batch_norm_grad"):
    """The gradients of `batch_norm_training`."""

    operand: Value[RealTensor]
    scale: Value[FeatureVector]
    mean: Value[FeatureVector]
    variance: Value[FeatureVector]
    grad_output: Value[RealTensor]
    epsilon: F32
    feature_index: Axis
    _: KW_ONLY
    result_types: Sequence[Type] = INFERRED
    grad_operand: Result[RealTensor] = result()
    grad_scale: Result[FeatureVector] = result()
    grad_offset: Result[FeatureVector] = result()

    def infer_types(self) -> Sequence[TensorType]:
        pair = self.operand.type, self.grad_output.type
        require_one_shape(pair, "operand and grad_output")
        require_one_element(pair, "operand and grad_output")
        vectors = self.scale, self.mean, self.variance
        features = _feature_type(self.operand, self.feature_index, *vectors)
        return self.operand.type, features, features


def _require_square(a: TensorType) -> None:
    if a.rank < 2 or not sizes_agree(*a.shape[-2:]):
        raise VerifyError(f"'a' must hold square matrices, not '{a}'")


class CholeskyOp(TensorOp[InexactTensor], PureIfStatic, name="stablehlo.cholesky"):
    """The upper or lower triangular factor of each positive definite matrix."""

    a: Value[InexactTensor]
    _: KW_ONLY
    lower: bool | None = field(default=None, implied=False)

    assembly_format = """
        $a (`,` `lower` `=` $lower^)? attr-dict `:` custom<UnaryType>(type($a), type($result))
    """

    def infer_type(self) -> TensorType:
        _require_square(self.a.type)
        return self.a.type


class TriangularSolveOp(
    TensorOp[FloatOrComplexTensor], PureIfStatic, name="stablehlo.triangular_solve"
):
    """Solves `a @ x = b` on the `left_side`, and otherwise `x @ a = b`."""

    a: Value[FloatOrComplexTensor]
    b: Value[FloatOrComplexTensor]
    _: KW_ONLY
    left_side: bool
    lower: bool
    unit_diagonal: bool
    transpose_a: Transpose

    def infer_type(self) -> TensorType:
        a, b = self.a.type, self.b.type
        _require_square(a)
        require_one_element([a, b], "operands")
        require(self.transpose_a is not Transpose.TRANSPOSE_INVALID, "transpose_a must be valid")
        shared = -2 if self.left_side else -1
        batches_fit = a.rank == b.rank and shapes_agree(a.shape[:-2], b.shape[:-2])
        if not (batches_fit and sizes_agree(a.shape[-1], b.shape[shared])):
            raise VerifyError(f"the matrices of '{a}' do not fit those of '{b}'")
        return b


class FftOp(TensorOp[FloatOrComplexTensor], PureIfStatic, name="stablehlo.fft"):
    """A Fourier transform over the last one to three dimensions."""

    operand: Value[FloatOrComplexTensor]
    fft_type: FftType
    fft_length: Sequence[int]

    assembly_format = "$operand `,` `type` `=` $fft_type `,` `length` `=` $fft_length" + SIGNATURE

    def infer_type(self) -> TensorType:
        operand, lengths = self.operand.type, self.fft_length
        fits = 1 <= len(lengths) <= min(operand.rank, 3)
        require(fits, "fft_length must have 1 to 3 entries, and no more than the operand's rank")
        spectrum = [*lengths[:-1], lengths[-1] and lengths[-1] // 2 + 1]
        if self.fft_type is FftType.RFFT:
            require(is_of_f32_or_f64(operand), "RFFT needs an operand of f32 or f64")
            return self._resized(lengths, spectrum, ComplexType(operand.element_type))
        require(Element.COMPLEX(operand), f"{self.fft_type.name} needs a complex operand")
        if self.fft_type is FftType.IRFFT:
            return self._resized(spectrum, lengths, real_part(operand).element_type)
        return operand

    def _resized(self, before: Sequence[int], after: Sequence[int], element: Type) -> TensorType:
        operand = self.operand.type
        if min(self.fft_length) < 0 or not shapes_agree(operand.shape[-len(before) :], before):
            raise VerifyError(f"fft_length {list(self.fft_length)} does not fit '{operand}'")
        return tensor_of(element, [*dims_of(operand)[:-1], Dim(after[-1])])
