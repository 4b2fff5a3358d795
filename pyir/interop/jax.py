"""From a JAX function to a module, and from a module to a function that XLA compiles."""

# JAX leaves most of what is used here without annotations, so it is imported as `Any`.
from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from functools import cache, lru_cache
from importlib import import_module
from typing import Any

import numpy as np

from pyir.dialects import func, sdy, stablehlo
from pyir.dialects.builtin import DYNAMIC, FunctionType, IntegerAttr, ModuleOp, TensorType
from pyir.ir import Builder, Type, Value, isa
from pyir.parser import parse, parse_type
from pyir.printer import PrintOptions, print_op

from .numpy import dtype_of

__all__ = ["from_jax", "to_jax"]

jax: Any = import_module("jax")
_extend: Any = import_module("jax.extend")
_lowering: Any = import_module("jax.interpreters.mlir")
_ir: Any = import_module("jaxlib.mlir.ir")


def from_jax(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> ModuleOp:
    """The StableHLO of `function` on arguments like these, with its source locations.

    `@main` takes the arrays within the arguments, in the order of `jax.tree.leaves`. An argument
    may be a `jax.ShapeDtypeStruct`, and its shape may be symbolic.
    """
    jitted = function if hasattr(function, "lower") else jax.jit(function, keep_unused=True)
    shapes = (getattr(leaf, "shape", ()) for leaf in jax.tree.leaves((args, kwargs)))
    lowerable: Any = jitted
    if any(jax.export.is_symbolic_dim(size) for shape in shapes for size in shape):
        text = jax.export.export(jitted)(*args, **kwargs).mlir_module()
    else:
        text = lowerable.lower(*args, **kwargs).as_text(debug_info=True)
    return parse(text, f"<jax {getattr(function, '__name__', 'function')}>")


def to_jax(module: ModuleOp, entry: str = "main", *, like: Any = None) -> Callable[..., Any]:
    """A function that runs `entry` as it is now. XLA compiles it on the first call.

    The function takes arrays, or trees of them. It returns the one result or a tuple of the
    results, or a tree with the structure of `like`.
    """
    program = _Program(module, entry)
    structure = None if like is None else jax.tree.structure(like)

    def call(*args: Any, **kwargs: Any) -> Any:
        results = program.run(jax.tree.leaves((args, kwargs)))
        if structure is not None:
            return jax.tree.unflatten(structure, results)
        return results[0] if len(results) == 1 else tuple(results)

    return call


def _tensors(types: Sequence[Type]) -> list[TensorType]:
    for type in types:
        if not isa(type, TensorType):
            raise TypeError(f"JAX passes only tensors in and out, not '{type}'")
    return [type for type in types if isa(type, TensorType)]


class _Program:
    def __init__(self, module: ModuleOp, entry: str) -> None:
        module.verify()
        function = module.lookup(entry)
        if not isinstance(function, func.FuncOp) or function.is_declaration:
            raise ValueError(f"the module defines no function @{entry}")
        self.module, self.entry = module.clone(), entry
        self.inputs = _tensors(function.function_type.inputs)
        dtypes = map(dtype_of, (t.element_type for t in _tensors(function.function_type.results)))
        dtypes = [*dtypes, *(dtype_of(type.element_type) for type in self.inputs)]
        self.is_wide = any(dtype.name in _WIDE_DTYPES for dtype in dtypes)
        self.mesh = _device_mesh(module)
        self.specialized = lru_cache(maxsize=64)(self._specialize)
        _prepare_custom_calls(module)

    def run(self, leaves: Sequence[Any]) -> Sequence[Any]:
        if len(leaves) != len(self.inputs):
            raise TypeError(f"@{self.entry} takes {len(self.inputs)} arrays, not {len(leaves)}")
        with jax.enable_x64(True) if self.is_wide else nullcontext():
            arrays = list(map(_argument, range(len(leaves)), leaves, self.inputs))
            compiled = self.specialized(tuple(array.shape for array in arrays))
            return compiled(self._device_anchor(arrays), *arrays)

    def _device_anchor(self, arrays: Sequence[Any]) -> Any:
        """JAX runs a call where its arguments are, so some argument must span the mesh."""
        spans = (getattr(getattr(array, "sharding", None), "num_devices", 1) for array in arrays)
        if self.mesh is None or any(count > 1 for count in spans):
            return None
        return jax.device_put(np.int32(0), jax.NamedSharding(self.mesh, jax.P()))

    def _specialize(self, shapes: Sequence[Sequence[int]]) -> Callable[..., Any]:
        types = [TensorType(type.element_type, shape) for type, shape in zip(self.inputs, shapes)]
        code = print_op(_with_main(self.module, self.entry, types), PrintOptions(debuginfo=True))
        with _lowering.make_ir_context():
            module = _ir.Module.parse(code)
            if types != self.inputs or "jax.uses_shape_polymorphism = true" in code:
                refined = _extend.mlir.refine_polymorphic_shapes(
                    _lowering.module_to_bytecode(module), enable_shardy=self.mesh is not None
                )
                module = _ir.Module.parse(refined)
            results = map(str, _ir.SymbolTable(module.operation)["main"].type.results)
            code = _lowering.module_to_bytecode(module)
        outputs = tuple(
            jax.core.ShapedArray(type.shape, dtype_of(type.element_type))
            for type in _tensors([parse_type(text) for text in results])
        )

        def module_call(anchor: Any, *arrays: Any) -> Any:
            return _call_primitive().bind(*arrays, code=code, outputs=outputs)

        return jax.jit(module_call, keep_unused=True)


_WIDE_DTYPES = ("int64", "uint64", "float64", "complex128")
"""Those that JAX narrows unless told not to."""


def _argument(position: int, leaf: Any, type: TensorType) -> Any:
    dtype = dtype_of(type.element_type)
    if not hasattr(leaf, "dtype"):
        leaf = np.asarray(leaf).astype(dtype, casting="same_kind")
    elif jax.dtypes.issubdtype(leaf.dtype, jax.dtypes.prng_key):
        leaf = jax.random.key_data(leaf)
    elif leaf.dtype != dtype and leaf.dtype.name in _WIDE_DTYPES and leaf.dtype.kind == dtype.kind:
        leaf = leaf.astype(dtype) if 2 * dtype.itemsize == leaf.dtype.itemsize else leaf
    sizes = zip(leaf.shape, type.shape)
    if (
        leaf.dtype != dtype
        or leaf.ndim != type.rank
        or any(b not in (a, DYNAMIC) for a, b in sizes)
    ):
        raise TypeError(f"array #{position} must be '{type}', not {leaf.dtype}{list(leaf.shape)}")
    return leaf


def _with_main(original: ModuleOp, entry: str, types: Sequence[TensorType]) -> ModuleOp:
    """A copy whose one public function, `@main`, calls `entry` on arguments of these types."""
    module = original.clone()
    callee, clash = module.lookup(entry), module.lookup("main")
    assert isinstance(callee, func.FuncOp)
    if isinstance(clash, func.FuncOp):
        clash.update(sym_name=(name := module.unused_name("main")))
        for call in module.walk(func.CallOp):
            call.update(callee=name if call.callee == "main" else call.callee)
    for function in module.walk(func.FuncOp):
        function.update(sym_visibility="private")
    main = func.FuncOp("main", FunctionType(types, callee.function_type.results))
    build = Builder.at_end(module.body.entry.append(main).add_entry_block())
    arguments = list(map(_as_type, main.arguments, _tensors(callee.function_type.inputs)))
    build(func.ReturnOp(build(func.CallOp.to(callee, arguments)).results))
    return module


def _as_type(value: Value[Any], type: TensorType) -> Value:
    return value if value.type is type else stablehlo.ConvertOp(value, type)


def _device_mesh(module: ModuleOp) -> Any:
    """The devices that a sharded module needs; None if it needs just one."""
    partitions = module.attributes.get("mhlo.num_partitions")
    axes = [sdy.MeshAxis("devices", partitions.value if isa(partitions, IntegerAttr) else 1)]
    meshes = [op.mesh for op in module.body.ops if isinstance(op, sdy.MeshOp)]
    mesh = max([*meshes, sdy.Mesh(axes)], key=lambda mesh: mesh.size)
    if mesh.size == 1:
        return None
    if mesh.size > jax.device_count():
        raise ValueError(f"the module needs {mesh.size} devices, but JAX has {jax.device_count()}")
    devices = np.array(jax.devices()[: mesh.size]).reshape([axis.size for axis in mesh.axes])
    return jax.sharding.Mesh(devices, [axis.name for axis in mesh.axes])


def _prepare_custom_calls(module: ModuleOp) -> None:
    for call in module.walk(stablehlo.CustomCallOp):
        if "python" in call.target and "callback" in call.target:
            raise call.error("calls back into Python, which only the original function can do")
        if call.target.startswith("lapack_"):
            _load_lapack()


@cache
def _load_lapack() -> None:
    """JAX loads LAPACK when it first lowers a call to it. XLA crashes without that."""
    jax.jit(jax.numpy.linalg.cholesky).lower(np.eye(1, dtype=np.float32))


@cache
def _call_primitive() -> Any:
    """The JAX op that stands for a module, and lowers to a call into it."""

    def result_types(*arrays: Any, code: bytes, outputs: Any) -> Any:
        return outputs

    def lower(context: Any, *operands: Any, code: bytes, outputs: Any) -> Any:
        outer, module = context.module_context, _ir.Module.parse(code)
        types = _ir.SymbolTable(module.operation)["main"].type.results
        name = _lowering.merge_mlir_modules(
            outer.module, "pyir_main", module, dst_symtab=outer.symbol_table
        )
        callee = {"callee": _ir.FlatSymbolRefAttr.get(name)}
        return _ir.Operation.create("func.call", types, operands, callee).results

    primitive = _extend.core.Primitive("pyir_module")
    primitive.multiple_results = True
    primitive.def_abstract_eval(result_types)
    _lowering.register_lowering(primitive, lower)
    return primitive
