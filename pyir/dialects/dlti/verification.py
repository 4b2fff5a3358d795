"""Which `dlti.*` attributes an op may carry, and what the spec of a module may say."""

from __future__ import annotations

from pyir.dialects.builtin import (
    DenseElementsAttr,
    FloatType,
    IndexType,
    IntegerAttr,
    IntegerType,
    ModuleOp,
    StringAttr,
    i64,
)
from pyir.ir import Attribute, Operation, Type, VerifyError, checks_attributes, isa, require

from .attributes import DataLayoutSpec, MapAttr, TargetSystemSpec
from .layout import DataLayout, HasDataLayout, entries_of_class

_CARRIED = {kind.mnemonic: kind for kind in (DataLayoutSpec, MapAttr, TargetSystemSpec)}
_PROPERTIES = {f"dlti.{name}" for name, it in vars(DataLayout).items() if isinstance(it, property)}


@checks_attributes("dlti")
def check_attribute(op: Operation, name: str, value: Attribute) -> None:
    require(name in _CARRIED, f"attribute '{name}' not supported by dialect")
    require(isinstance(value, _CARRIED[name]), f"'{name}' is expected to be a #{name} attribute")
    if isinstance(value, DataLayoutSpec) and isinstance(op, ModuleOp):
        specs = [each for each in op.attributes.values() if isinstance(each, DataLayoutSpec)]
        require(len(specs) == 1, "expects at most one data layout attribute")
        _check_spec(value, DataLayout(op.parent))


def _check_spec(spec: DataLayoutSpec, outer: DataLayout) -> None:
    conflict = "data layout does not combine with layouts of enclosing ops"
    for key, value in spec.items():
        if isinstance(key, str):
            _check_property(key, value)
            require(outer.entries.get(key, value) is value, conflict)
        elif isinstance(key, HasDataLayout):
            own = entries_of_class(dict(spec.items()), type(key))
            key.check_entries(own)
            inherited = outer.entries_like(key)
            require(not inherited or key.may_override(inherited, own), conflict)
        else:
            _check_builtin_entry(key, value)


def _check_property(key: str, value: Attribute) -> None:
    if key == "dlti.endianness":
        is_valid = value in (StringAttr("big"), StringAttr("little"))
        require(is_valid, f"'{key}' data layout entry is expected to be either 'big' or 'little'")
    elif key.startswith(("dlti.", "builtin.")):
        require(key in _PROPERTIES, f"unknown data layout entry name: {key}")


def _check_builtin_entry(key: Type, value: Attribute) -> None:
    where = f"in the data layout entry for '{key}'"
    if isinstance(key, IndexType):
        require(isinstance(value, IntegerAttr), f"expected integer attribute {where}")
    elif not isinstance(key, IntegerType | FloatType):
        require("." in key.mnemonic, "unexpected data layout for a built-in type")
        raise VerifyError("data layout specified for a type that does not support it")
    elif not isa(value, DenseElementsAttr) or value.element_type is not i64:
        raise VerifyError(f"expected a dense i64 elements attribute {where}")
    else:
        require(len(value) in (1, 2), f"expected 1 or 2 elements {where}")
        alignments = [bits % 2**64 for bits in value]
        require(
            alignments[0] <= alignments[-1],
            f"preferred alignment is expected to be at least the abi alignment {where}",
        )
