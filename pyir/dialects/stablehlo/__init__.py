"""StableHLO 1.17: the ops that JAX and other frameworks export, and that XLA compiles."""

from pyir.rewrite import defer_rewrites

from .attributes import (
    AxisRef,
    ChannelHandle,
    ConvDimensions,
    DotAlgorithm,
    DotDimensions,
    GatherDimensions,
    Mesh,
    MeshAxis,
    OutputOperandAlias,
    ReplicaGroupMeshAxes,
    ResultAccuracy,
    ScatterDimensions,
    SubAxisInfo,
)
from .base import HloOp, ReturnOp, TensorOp
from .calls import CompositeOp, CustomCallOp
from .collectives import (
    AllGatherOp,
    AllReduceOp,
    AllToAllOp,
    AsyncDoneOp,
    AsyncStartOp,
    CollectiveBroadcastOp,
    CollectiveOp,
    CollectivePermuteOp,
    CrossReplicaSumOp,
    GloballyGroupedOp,
    GroupedOp,
    PartitionIdOp,
    ProcessIdOp,
    ReduceScatterOp,
    ReplicaIdOp,
)
from .control import (
    CaseOp,
    ConditionalOp,
    GetTupleElementOp,
    IfOp,
    OptimizationBarrierOp,
    TupleOp,
    WhileOp,
)
from .convolution import BaseConvolutionOp, ConvolutionOp, DynamicConvOp
from .creation import ConstantOp, DynamicIotaOp, IotaOp, RngBitGeneratorOp, RngOp
from .elementwise import (
    AbsOp,
    AddOp,
    AndOp,
    Atan2Op,
    BinaryOp,
    CbrtOp,
    CeilOp,
    ClampOp,
    ClzOp,
    CompareOp,
    ComplexOp,
    ComplexPartOp,
    ConversionOp,
    ConvertOp,
    CosineOp,
    DivOp,
    ElementwiseOp,
    Expm1Op,
    ExpOp,
    FloorOp,
    ImagOp,
    IsFiniteOp,
    Log1pOp,
    LogisticOp,
    LogOp,
    MaxOp,
    MinOp,
    MulOp,
    NegOp,
    NotOp,
    OrOp,
    PopulationCountOp,
    PowOp,
    RealOp,
    ReducePrecisionOp,
    RemOp,
    RoundNearestEvenOp,
    RoundOp,
    RsqrtOp,
    SelectOp,
    ShiftLeftOp,
    ShiftRightArithmeticOp,
    ShiftRightLogicalOp,
    SignOp,
    SineOp,
    SqrtOp,
    SubtractOp,
    TanhOp,
    TanOp,
    TranscendentalOp,
    UnaryOp,
    UniformDequantizeOp,
    UniformQuantizeOp,
    XorOp,
)
from .enums import (
    ApiVersion,
    ComparisonDirection,
    ComparisonType,
    FftType,
    Precision,
    ResultAccuracyMode,
    RngAlgorithm,
    RngDistribution,
    Transpose,
)
from .indexing import DynamicGatherOp, GatherOp, ScatterOp, TorchIndexSelectOp
from .numerics import (
    BatchNormGradOp,
    BatchNormInferenceOp,
    BatchNormTrainingOp,
    CholeskyOp,
    FftOp,
    TriangularSolveOp,
)
from .products import DotGeneralOp, DotOp, EinsumOp, ProductOp, UnaryEinsumOp
from .reducers import region_applying
from .reductions import MapOp, ReduceOp, ReduceWindowOp, SelectAndScatterOp, SortOp
from .shapes import Dim, constant_integers, dims_of, tensor_of
from .shaping import (
    BitcastConvertOp,
    BroadcastInDimOp,
    BroadcastOp,
    ConcatenateOp,
    DynamicBroadcastInDimOp,
    DynamicReshapeOp,
    GetDimensionSizeOp,
    ReshapeOp,
    ReverseOp,
    SetDimensionSizeOp,
    TransposeOp,
    bit_width,
)
from .slicing import (
    DynamicPadOp,
    DynamicSliceOp,
    DynamicUpdateSliceOp,
    PadOp,
    RealDynamicSliceOp,
    SliceOp,
)
from .transfers import AfterAllOp, CreateTokenOp, InfeedOp, OutfeedOp, RecvOp, SendOp
from .types import Bounds, Element, FutureType, TokenType, element_kind
from .windows import Window

defer_rewrites(__name__, "rewrites")

__all__ = [
    "AbsOp", "AddOp", "AfterAllOp", "AllGatherOp", "AllReduceOp", "AllToAllOp", "AndOp",
    "ApiVersion", "AsyncDoneOp", "AsyncStartOp", "Atan2Op", "AxisRef", "BaseConvolutionOp",
    "BatchNormGradOp", "BatchNormInferenceOp", "BatchNormTrainingOp", "BinaryOp",
    "BitcastConvertOp", "Bounds", "BroadcastInDimOp", "BroadcastOp", "CaseOp", "CbrtOp", "CeilOp",
    "ChannelHandle", "CholeskyOp", "ClampOp", "ClzOp", "CollectiveBroadcastOp", "CollectiveOp",
    "CollectivePermuteOp", "CompareOp", "ComparisonDirection", "ComparisonType", "ComplexOp",
    "ComplexPartOp", "CompositeOp", "ConcatenateOp", "ConditionalOp", "ConstantOp",
    "ConvDimensions", "ConversionOp", "ConvertOp", "ConvolutionOp", "CosineOp", "CreateTokenOp",
    "CrossReplicaSumOp", "CustomCallOp", "Dim", "DivOp", "DotAlgorithm", "DotDimensions",
    "DotGeneralOp", "DotOp", "DynamicBroadcastInDimOp", "DynamicConvOp", "DynamicGatherOp",
    "DynamicIotaOp", "DynamicPadOp", "DynamicReshapeOp", "DynamicSliceOp", "DynamicUpdateSliceOp",
    "EinsumOp", "Element", "ElementwiseOp", "ExpOp", "Expm1Op", "FftOp", "FftType", "FloorOp",
    "FutureType", "GatherDimensions", "GatherOp", "GetDimensionSizeOp", "GetTupleElementOp",
    "GloballyGroupedOp", "GroupedOp", "HloOp", "IfOp", "ImagOp", "InfeedOp", "IotaOp", "IsFiniteOp",
    "Log1pOp", "LogOp", "LogisticOp", "MapOp", "MaxOp", "Mesh", "MeshAxis", "MinOp", "MulOp",
    "NegOp", "NotOp", "OptimizationBarrierOp", "OrOp", "OutfeedOp", "OutputOperandAlias", "PadOp",
    "PartitionIdOp", "PopulationCountOp", "PowOp", "Precision", "ProcessIdOp", "ProductOp",
    "RealDynamicSliceOp", "RealOp", "RecvOp", "ReduceOp", "ReducePrecisionOp", "ReduceScatterOp",
    "ReduceWindowOp", "RemOp", "ReplicaGroupMeshAxes", "ReplicaIdOp", "ReshapeOp", "ResultAccuracy",
    "ResultAccuracyMode", "ReturnOp", "ReverseOp", "RngAlgorithm", "RngBitGeneratorOp",
    "RngDistribution", "RngOp", "RoundNearestEvenOp", "RoundOp", "RsqrtOp", "ScatterDimensions",
    "ScatterOp", "SelectAndScatterOp", "SelectOp", "SendOp", "SetDimensionSizeOp", "ShiftLeftOp",
    "ShiftRightArithmeticOp", "ShiftRightLogicalOp", "SignOp", "SineOp", "SliceOp", "SortOp",
    "SqrtOp", "SubAxisInfo", "SubtractOp", "TanOp", "TanhOp", "TensorOp", "TokenType",
    "TorchIndexSelectOp", "TranscendentalOp", "Transpose", "TransposeOp", "TriangularSolveOp",
    "TupleOp", "UnaryEinsumOp", "UnaryOp", "UniformDequantizeOp", "UniformQuantizeOp", "WhileOp",
    "Window", "XorOp", "bit_width", "constant_integers", "dims_of", "element_kind",
    "region_applying", "tensor_of",
]  # fmt: skip
