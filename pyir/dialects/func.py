"""Functions and calls."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Self

from pyir.dialects.builtin import CallLike, Const, DictionaryAttr, FunctionLike, FunctionType, Unit
from pyir.ir import (
    KW_ONLY,
    Attribute,
    Block,
    HasParent,
    Op,
    Operation,
    Pure,
    Result,
    ReturnLike,
    SymbolRef,
    SymbolRefAttr,
    SymbolUser,
    Type,
    Value,
    VerifyError,
    field,
    lookup_symbol,
    require,
    result,
    types_of,
)
from pyir.rewrite import canonical


class FuncOp(FunctionLike, name="func.func"):
    _: KW_ONLY
    no_inline: Unit = False

    default_dialect = "func"


class ReturnOp(ReturnLike, Pure, HasParent, name="func.return"):
    values: Sequence[Value] = field(default=(), name="operands")

    assembly_format = "attr-dict ($values^ `:` type($values))?"
    parent_names = ("func.func",)

    def as_branch(self, dest: Block) -> Operation:
        from .cf import BranchOp

        return BranchOp(dest, self.values)

    def check(self) -> None:
        function, returned = self.parent, types_of(self.values)
        if isinstance(function, FuncOp) and returned != function.function_type.results:
            raise VerifyError(
                f"returns ({', '.join(map(str, returned))}), but the enclosing function "
                f"@{function.sym_name} has type '{function.function_type}'"
            )


class CallOp(CallLike, name="func.call"):
    callee: SymbolRef
    arguments: Sequence[Value] = ()
    result_types: Sequence[Type] = ()
    _: KW_ONLY
    arg_attrs: Sequence[DictionaryAttr] | None = None
    res_attrs: Sequence[DictionaryAttr] | None = None
    no_inline: Unit = False

    assembly_format = "$callee `(` $arguments `)` attr-dict `:` functional-type(operands, results)"

    @classmethod
    def to(cls, function: FuncOp, arguments: Sequence[Value] = ()) -> Self:
        return cls(function.sym_name, arguments, function.function_type.results)

    def check_symbols(self) -> None:
        super().check_symbols()
        require(isinstance(self.resolve_callee(), FuncOp), "must call a 'func.func'")


class CallIndirectOp(Operation, name="func.call_indirect"):
    callee: Value[FunctionType]
    arguments: Sequence[Value] = ()
    _: KW_ONLY
    arg_attrs: Sequence[DictionaryAttr] | None = None
    res_attrs: Sequence[DictionaryAttr] | None = None
    outputs: Sequence[Result] = result()

    assembly_format = "$callee `(` $arguments `)` attr-dict `:` type($callee)"

    @staticmethod
    def type_of_arguments(callee: Type) -> Sequence[Type]:
        if not isinstance(callee, FunctionType):
            raise VerifyError(f"needs a function type, not '{callee}'")
        return callee.inputs

    def infer_types(self) -> Sequence[Type]:
        return self.callee.type.results

    def check_types(self) -> None:
        matches = types_of(self.arguments) == self.callee.type.inputs
        require(matches, "argument types must match the callee's input types")


class ConstantOp(Op[FunctionType], Const[FunctionType], Pure, SymbolUser, name="func.constant"):
    """A function as a value."""

    value: SymbolRef
    type: FunctionType

    assembly_format = "attr-dict $value `:` type(results)"
    result_name = "f"

    @property
    def attribute(self) -> Attribute:
        return SymbolRefAttr(self.value)

    def check_symbols(self) -> None:
        function = lookup_symbol(self, self.value)
        if not isinstance(function, FuncOp):
            raise VerifyError(f"reference to undefined function '{self.value}'")
        require(function.function_type is self.type, "reference to function with mismatched type")


@canonical
def call_directly(op: CallIndirectOp) -> Operation | None:
    match op.callee:
        case ConstantOp(name):
            return CallOp(name, op.arguments, op.result_types)
        case _:
            return None
