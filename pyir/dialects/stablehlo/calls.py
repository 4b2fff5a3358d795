"""Calls to what StableHLO does not define: custom calls and composites."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Annotated, TypeAlias

from pyir.dialects.builtin import (
    I32,
    UNRANKED,
    BaseMemRefType,
    BaseTensorType,
    Codec,
    DenseElementsAttr,
    DictionaryAttr,
    FunctionLike,
    ListCodec,
    ShapedType,
    StringAttr,
    SymbolName,
    TensorType,
    TupleType,
    expect_kind,
    index,
)
from pyir.ir import (
    KW_ONLY,
    Attribute,
    Effect,
    Operation,
    Region,
    Result,
    SymbolRef,
    SymbolUser,
    Type,
    Value,
    VerifyError,
    field,
    isa,
    lookup_symbol,
    require,
    result,
    types_of,
)

from .attributes import OutputOperandAlias, dense_integers
from .base import SIGNATURE
from .enums import ApiVersion
from .shapes import listed, require_length, types_agree
from .types import CustomCallValue, HloTuple, PerAxisTensor, TokenType


class LayoutCodec(Codec):
    """Dimensions from minor to major, stored as a dense vector of indices."""

    def to_attribute(self, value: Sequence[int]) -> Attribute:
        return DenseElementsAttr(value, TensorType(index, [len(value)]))

    def from_attribute(self, attribute: Attribute) -> Sequence[int]:
        return tuple(dense_integers(attribute, index, 1))


class ConfigCodec(Codec):
    def to_attribute(self, value: str | DictionaryAttr) -> Attribute:
        return StringAttr(value) if isinstance(value, str) else value

    def from_attribute(self, attribute: Attribute) -> str | DictionaryAttr:
        if isinstance(attribute, StringAttr):
            return attribute.value
        return expect_kind(attribute, DictionaryAttr, "a string or a dictionary")


Layouts: TypeAlias = Annotated[Sequence[Sequence[int]], ListCodec(LayoutCodec())]

_BUFFER_CALLS: dict[str, tuple[list[type], type]] = {
    "CreateBuffer": ([], BaseMemRefType),
    "Pin": ([BaseTensorType], BaseMemRefType),
    "Unpin": ([BaseMemRefType], BaseTensorType),
}
"""The targets that make and read buffers, with the kinds of their operands and their result."""


class CustomCallOp(Operation, name="stablehlo.custom_call"):
    """Calls a function of the backend. It has effects if it says so, or uses tokens or buffers."""

    target: SymbolName = field(name="call_target_name")
    inputs: Sequence[Value[CustomCallValue]] = ()
    result_types: Sequence[Type] = ()
    outputs: Sequence[Result[CustomCallValue]] = result()
    _: KW_ONLY
    has_side_effect: bool | None = field(default=None, implied=False)
    backend_config: Annotated[str | DictionaryAttr, ConfigCodec()] | None = None
    api_version: ApiVersion | None = field(default=None, implied=ApiVersion.ORIGINAL)
    called_computations: Sequence[SymbolRef] | None = field(default=None, implied=())
    operand_layouts: Layouts | None = None
    result_layouts: Layouts | None = None
    output_operand_aliases: Sequence[OutputOperandAlias] | None = field(default=None, implied=())

    assembly_format = "$target `(` $inputs `)`" + SIGNATURE

    def effects(self) -> Sequence[Effect] | None:
        types = [*types_of(self.inputs), *self.result_types]
        is_ordered = any(isinstance(type, TokenType | BaseMemRefType) for type in types)
        return None if self.has_side_effect or is_ordered else ()

    def check_types(self) -> None:
        if self.backend_config is not None:
            is_typed = self.api_version is ApiVersion.TYPED_FFI
            fits = isinstance(self.backend_config, DictionaryAttr) == is_typed
            require(fits, f"backend_config must be a {'dictionary' if is_typed else 'string'}")
        self._check_layouts()
        for alias in self.output_operand_aliases or ():
            self._check_alias(alias)
        if self.target in _BUFFER_CALLS:
            self._check_buffer_call(*_BUFFER_CALLS[self.target])
        else:
            aliased = {alias.output_tuple_indices for alias in self.output_operand_aliases or ()}
            is_shared = aliased.issuperset(_buffer_paths(self._output))
            require(is_shared, "each buffer that it gives must alias an operand")

    @property
    def _output(self) -> Type:
        """All results as one type, which is what an alias indexes."""
        return self.result_types[0] if len(self.results) == 1 else TupleType(self.result_types)

    def _check_layouts(self) -> None:
        if self.operand_layouts is None or self.result_layouts is None:
            neither = self.operand_layouts is self.result_layouts
            require(neither, "needs layouts for both operands and results, or for neither")
            return
        output = self._output
        outputs = output.types if isinstance(output, TupleType) else [output]
        require_length(self.operand_layouts, len(self.inputs), "operand_layouts")
        require_length(self.result_layouts, len(outputs), "result_layouts")
        layouts = *self.operand_layouts, *self.result_layouts
        for type, layout in zip((*types_of(self.inputs), *outputs), layouts):
            require(not isinstance(type, TupleType), "cannot give a layout to a tuple")
            shape = type.shape if isa(type, ShapedType) else ()
            if shape != UNRANKED and sorted(layout) != list(range(len(shape))):
                raise VerifyError(f"{list(layout)} is not an order of the dimensions of '{type}'")

    def _check_alias(self, alias: OutputOperandAlias) -> None:
        inputs = TupleType(types_of(self.inputs))
        shared = (
            _member(inputs, [alias.operand_index, *alias.operand_tuple_indices]),
            _member(self._output, alias.output_tuple_indices),
        )
        if shared[0] is not shared[1]:
            raise VerifyError(f"aliases values of different types: {listed(shared)}")

    def _check_buffer_call(self, inputs: Sequence[type], output: type) -> None:
        types, kinds = [*types_of(self.inputs), *self.result_types], [*inputs, output]
        counted = len(self.inputs) == len(inputs) and len(self.results) == 1
        if not (
            counted and all(map(isinstance, types, kinds)) and types_agree(types[0], types[-1])
        ):
            raise VerifyError(f"@{self.target} cannot have the operands and result {listed(types)}")


def _buffer_paths(type: Type, path: tuple[int, ...] = ()) -> Iterator[Sequence[int]]:
    if isinstance(type, TupleType):
        for position, member in enumerate(type.types):
            yield from _buffer_paths(member, (*path, position))
    elif isinstance(type, BaseMemRefType):
        yield path


def _member(type: Type, path: Sequence[int]) -> Type:
    for position in path:
        if not (isinstance(type, TupleType) and 0 <= position < len(type.types)):
            raise VerifyError(f"an alias refers to element {position} of '{type}'")
        type = type.types[position]
    return type


class CompositeOp(SymbolUser, name="stablehlo.composite"):
    """A named op that means the same as calling the function `decomposition`."""

    composite_name: str = field(name="name")
    inputs: Sequence[Value[PerAxisTensor | TokenType | HloTuple]]
    decomposition: SymbolRef
    result_types: Sequence[Type]
    outputs: Sequence[Result[PerAxisTensor | TokenType | HloTuple]] = result()
    _: KW_ONLY
    composite_attributes: DictionaryAttr | None = field(default=None, implied=DictionaryAttr())
    version: I32 | None = field(default=None, implied=0)
    composite_regions: Sequence[Region] = ()

    assembly_format = "$composite_name $inputs (` ` `(` $composite_regions^ `)`)?" + SIGNATURE

    def check_symbols(self) -> None:
        is_qualified = re.fullmatch(r"(?a)[a-zA-Z]\w*(\.[\w$]+)+", self.composite_name)
        require(is_qualified, "needs a name with a namespace, such as 'my.op'")
        function = lookup_symbol(self, self.decomposition)
        if not isinstance(function, FunctionLike):
            raise VerifyError(f"the decomposition @{self.decomposition} is not a function")
        type = function.function_type
        if (type.inputs, type.results) != (types_of(self.inputs), self.result_types):
            raise VerifyError(f"must have the type of @{self.decomposition}, which is '{type}'")
